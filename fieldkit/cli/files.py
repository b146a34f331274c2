"""Commands that read and write files."""

from dataclasses import asdict
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from fieldkit.cli.common import (
    DayFirst,
    Db,
    DecimalComma,
    Encoding,
    FormFilter,
    FormName,
    Json,
    Reason,
    Rules,
    Sheet,
    With,
    existing_store,
    print_json,
    print_text,
    rulebook_for,
    say,
    store_path,
)

if TYPE_CHECKING:
    from fieldkit.importers import ImportOptions

app = typer.Typer()


MapName = Annotated[
    str | None,
    typer.Option(
        "--map", metavar="FILE", help="Renames columns and values. Known sources need none; 'none' stops that."
    ),
]
Update = Annotated[bool, typer.Option("--update", help="Apply rows that differ from what is stored.")]


class Layout(StrEnum):
    table = "table"
    rhs = "rhs"


@app.command("import")
def import_(
    context: typer.Context,
    form: FormName,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="CSV or XLSX, with a survey in each row or column.")],
    map_: MapName = None,
    update: Update = False,
    reason: Reason = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    day_first: DayFirst = None,
    decimal_comma: DecimalComma = None,
    db: Db = None,
    as_json: Json = False,
) -> None:
    """Import surveys: all of the file, or none.

    Example: fieldkit import rhs season.xlsx
    """
    from fieldkit.importers import ImportOptions

    options = ImportOptions(map_, encoding, sheet, day_first, decimal_comma)
    run_import(store_path(context, db), form, file, options, update=update, reason=reason, as_json=as_json)


def run_import(
    store: Path, form: str, file: Path, options: "ImportOptions", *, update: bool, reason: str | None, as_json: bool
) -> None:
    from fieldkit.importers import import_file
    from fieldkit.reports.terminal import import_lines

    result = import_file(store, form, file, options, update=update, reason=reason)
    say(f"Read {file} ({result.source}){f' with the map {result.map}' if result.map else ''}.")
    for note in result.notes:
        say(note)
    if as_json:
        print_json(asdict(result))
    else:
        print_text(import_lines(result))


def _written(file: Path, counts: dict[str, int], as_json: bool) -> None:
    if as_json:
        print_json({"file": str(file), "surveys": counts})
    else:
        say(f"Wrote {file}: {', '.join(f'{count:,} {form}' for form, count in counts.items())}.")


@app.command()
def export(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Ends in .csv (UTF-8) or .xlsx.")],
    form: FormFilter = None,
    layout: Annotated[
        Layout, typer.Option(help="table: a survey in each row. rhs: one in each column.")
    ] = Layout.table,
    db: Db = None,
    as_json: Json = False,
) -> None:
    """Write data that 'import' reads back.

    Example: fieldkit export season.xlsx --layout rhs
    """
    from fieldkit.reports.export import export_file

    with existing_store(context, db) as store:
        _written(file, export_file(store, file, form=form, layout="rhs" if layout is Layout.rhs else "table"), as_json)


@app.command()
def report(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(metavar="FILE.xlsx")],
    form: FormFilter = None,
    also: With = "",
    rules: Rules = None,
    db: Db = None,
    as_json: Json = False,
) -> None:
    """Write the workbook for a client.

    Example: fieldkit report season.xlsx
    """
    from fieldkit.reports.workbook import write_report

    with existing_store(context, db) as store:
        _written(file, write_report(store, file, form=form, rulebook=rulebook_for(store.path, rules, also)), as_json)


@app.command()
def demo(
    folder: Annotated[Path, typer.Argument(metavar="[DIR]", help="Where to build it.")] = Path("fieldkit-demo"),
    as_json: Json = False,
) -> None:
    """Build, score and report a sample project.

    Example: fieldkit demo
    """
    from fieldkit.demo import build_demo, tour_lines

    built = build_demo(folder)
    if as_json:
        print_json({"store": str(built.store), "files": [str(file) for file in built.files], "constructed": True})
    else:
        print_text(tour_lines(built))
