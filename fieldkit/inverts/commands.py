"""The command that turns counts of invertebrates into indices."""

from contextlib import ExitStack
from dataclasses import asdict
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
from fieldkit.shell.stores import existing_store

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
    from fieldkit.inverts import assessment as workflow
    from fieldkit.inverts import report as words
    from fieldkit.inverts.counts import CountColumns
    from fieldkit.overwrite import check_outputs
    from fieldkit.writers.temporary import check_table_name, write_table

    if update and not attach:
        raise typer.BadParameter("--update goes with --attach.")
    if out:
        check_table_name(out)
    check_outputs([out], [file, Path(tolerances) if tolerances else None])
    assessed = workflow.assess_counts(
        read_table_file(file, sheet, encoding, decimal_comma, day_first),
        workflow.find_tolerances(tolerances) if tolerances else None,
        columns=CountColumns(taxon, count, listed(sample), listed(ignore)),
        convention=convention,
        ten_max=ten_max,
        index=index.upper() if index else None,
    )
    say(f"Layout: {assessed.layout}.")
    attached = None
    # The results are attached only if the file can be written, and it is written only if they can be attached.
    with ExitStack() as stack:
        if attach:
            store = stack.enter_context(existing_store(context, db))
            stack.enter_context(store.transaction())
            attached = workflow.attach(store, assessed, update=update, reason=reason)
        if out:
            rows = words.sample_rows(assessed)
            write_table(out, {name: [row[name] for row in rows] for name in rows[0]}, "Invertebrate indices")
    if out:
        say(f"Wrote {out}.")
    if as_json:
        data = words.assessed_json(assessed, explain=explain)
        print_json(data | ({"attached": asdict(attached)} if attached else {}))
    else:
        print_text(words.assessed_lines(assessed, explain=explain))
        print_text(words.attached_lines(attached) if attached else ())
