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
    key_values,
    listed,
    read_table_file,
)
from fieldkit.shell.printing import print_json, print_text, say
from fieldkit.shell.stores import existing_store, store_path

app = typer.Typer()


@app.command()
def hbi(
    context: typer.Context,
    file: Annotated[Path, input_file("Taxon counts, long or wide, as CSV or a workbook.")],
    also: Annotated[str, typer.Option("--with", metavar="NAMES", help="Add the British indices bmwp, whpt.")] = "",
    tolerances: Annotated[
        str | None,
        typer.Option(
            metavar="TABLE",
            help="hilsenhoff-1988, nysdec-2009, or a file or a sheet of FILE with the columns taxon and tolerance."
            " Default: FILE's own tolerance column, else hilsenhoff-1988.",
        ),
    ] = None,
    tolerances_sheet: Annotated[
        str | None, typer.Option(metavar="NAME", help="The sheet that holds the tolerances.")
    ] = None,
    min_scored: Annotated[
        float,
        typer.Option(min=0, max=100, metavar="PCT", help="Withhold the index if fewer individuals have a tolerance."),
    ] = 50,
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
    column: Annotated[
        list[str] | None,
        typer.Option(
            metavar="HEADING=USE",
            help="What a column is: counts, sample, site, date, factor, fraction, percent, exclude, not-distinct or"
            " ignore. May be repeated.",
        ),
    ] = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    day_first: DayFirst = None,
    decimal_comma: DecimalComma = None,
    db: Db = None,
    as_json: Json = False,
) -> None:
    """Work out HBI, BMWP and other indices from taxon counts.

    Example: fieldkit hbi kick-samples.xlsx --attach
    """
    from fieldkit.importers.options import ImportOptions
    from fieldkit.inverts.arithmetic.british import british_names
    from fieldkit.inverts.assessment import assess_counts
    from fieldkit.inverts.columns import CountColumns
    from fieldkit.inverts.report import assessed_json, assessed_lines, attached_lines, attached_titles
    from fieldkit.inverts.saving import check_output, save_results
    from fieldkit.inverts.tolerances import find_tolerances

    if update and not attach:
        raise typer.BadParameter("--update goes with --attach.")
    check_output(out, [file, Path(tolerances) if tolerances else None])
    british = british_names(listed(also))
    table = read_table_file(file, store_path(context, db), sheet, encoding, decimal_comma, day_first)
    options = ImportOptions(encoding=encoding, decimal_comma=decimal_comma, project=table.project)
    assessed = assess_counts(
        table,
        find_tolerances(tolerances, tolerances_sheet, file, options) if tolerances or tolerances_sheet else None,
        CountColumns(taxon, count, listed(sample), listed(ignore), key_values(column or ())),
        convention=convention,
        ten_max=ten_max,
        index=index,
        min_scored=min_scored,
        also=british,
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
