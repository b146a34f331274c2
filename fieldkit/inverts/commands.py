"""The command that turns counts of invertebrates into indices."""

from contextlib import nullcontext
from pathlib import Path
from typing import Annotated, Literal

import typer

from fieldkit.shell.options import (
    DayFirst,
    Db,
    DecimalComma,
    Encoding,
    Json,
    Reason,
    Sheet,
    input_file,
    listed,
    read_table_file,
)
from fieldkit.shell.printing import print_json, print_text, say
from fieldkit.shell.stores import existing_store, store_path

app = typer.Typer()


@app.command()
def hbi(
    context: typer.Context,
    file: Annotated[Path, input_file("Taxon counts, long or wide, as CSV or XLSX.")],
    tolerances: Annotated[
        str | None,
        typer.Option(
            metavar="TABLE",
            help="hilsenhoff-1988, nysdec-2009, or your own file with the columns taxon and tolerance. Default: FILE's"
            " own tolerance column, else hilsenhoff-1988.",
        ),
    ] = None,
    convention: Annotated[
        Literal["scored", "all"],
        typer.Option(help="Divide by the individuals that have a tolerance, or by all, as US EPA does."),
    ] = "scored",
    index: Annotated[
        Literal["hbi", "fbi"] | None,
        typer.Option(case_sensitive=False, help="Whose classes to use. Default: fbi for family tolerances, else hbi."),
    ] = None,
    ten_max: Annotated[bool, typer.Option("--ten-max", help="Cap each taxon's count at 10 in the index.")] = False,
    explain: Annotated[bool, typer.Option("--explain", help="Give the working, taxon by taxon.")] = False,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the results as CSV or XLSX.")] = None,
    attach: Annotated[
        bool, typer.Option("--attach", help="Store the results in the QHEI surveys of the same site and date.")
    ] = False,
    update: Annotated[bool, typer.Option("--update", help="With --attach, replace results that differ.")] = False,
    reason: Reason = None,
    taxon: Annotated[str | None, typer.Option(metavar="COL", help="The column of taxon names.")] = None,
    count: Annotated[str | None, typer.Option(metavar="COL", help="The column of counts, in a long table.")] = None,
    sample: Annotated[str, typer.Option(metavar="COLS", help="The columns that tell samples apart.")] = "",
    ignore: Annotated[str, typer.Option(metavar="COLS", help="Columns to pass over.")] = "",
    sheet: Sheet = None,
    encoding: Encoding = None,
    day_first: DayFirst = None,
    decimal_comma: DecimalComma = None,
    db: Db = None,
    as_json: Json = False,
) -> None:
    """HBI or FBI, richness and EPT from taxon counts.

    Example: fieldkit hbi kick-samples.xlsx --attach
    """
    from fieldkit.inverts.assessment import assess_counts
    from fieldkit.inverts.counts import CountColumns
    from fieldkit.inverts.report import assessed_json, assessed_lines, attached_lines, attached_titles
    from fieldkit.inverts.saving import check_output, save_results
    from fieldkit.inverts.tolerances import find_tolerances

    if update and not attach:
        raise typer.BadParameter("--update goes with --attach.")
    check_output(out, [file, Path(tolerances) if tolerances else None])
    assessed = assess_counts(
        read_table_file(file, store_path(context, db), sheet, encoding, decimal_comma, day_first),
        find_tolerances(tolerances, tell=say) if tolerances else None,
        CountColumns(taxon, count, listed(sample), listed(ignore)),
        convention=convention,
        ten_max=ten_max,
        index=index,
    )
    for sentence in assessed.how_read:
        say(sentence)
    with existing_store(context, db) if attach else nullcontext() as store:
        attachments = save_results(assessed, out, store, update=update, reason=reason)
    if out:
        say(f"Wrote {out}.")
    if as_json:
        data = assessed_json(assessed, explain=explain)
        if attach:
            data["attached"] = attached_titles(attachments)
        print_json(data)
    else:
        print_text(assessed_lines(assessed, explain=explain))
        if attach:
            print_text(attached_lines(attachments))
