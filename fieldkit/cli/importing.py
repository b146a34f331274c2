"""`fieldkit import`."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from fieldkit.shell.options import (
    DayFirst,
    Db,
    DecimalComma,
    DryRun,
    Encoding,
    FormName,
    Json,
    Reason,
    Sheet,
    key_values,
    matching_files,
    sharing,
)
from fieldkit.shell.printing import print_json, print_text, progress, say
from fieldkit.shell.stores import store_path, warn_of_syncing

if TYPE_CHECKING:
    from fieldkit.importers import ImportOptions

app = typer.Typer()


@dataclass(frozen=True)
class Importing:
    """What `import` and `sites import` were both told."""

    store: Path
    options: "ImportOptions"
    update: bool
    dry_run: bool

    def run(self, form: str, files: Sequence[Path], *, reason: str | None, as_json: bool) -> None:
        from fieldkit.importers import import_file
        from fieldkit.importers.report import import_lines

        with progress("Importing") as step:
            result = import_file(
                self.store,
                form,
                files,
                self.options,
                update=self.update,
                dry_run=self.dry_run,
                reason=reason,
                progress=step,
            )
        with_map = f" with the map {result.map}" if result.map else ""
        say(f"Read {' and '.join(map(str, files))} ({result.source}){with_map}.")
        if not self.dry_run:
            warn_of_syncing(self.store)
        for note in result.notes:
            say(note)
        if as_json:
            print_json(asdict(result))
        else:
            print_text(import_lines(result))


@contextmanager
def _importing(
    context: typer.Context,
    update: Annotated[bool, typer.Option("--update", help="Apply what was edited in the file.")] = False,
    dry_run: DryRun = False,
    column: Annotated[
        list[str] | None,
        typer.Option(
            metavar="HEADING=KEY", help="What a column is. 'extra' keeps it aside, and nothing leaves it out."
        ),
    ] = None,
    unit: Annotated[list[str] | None, typer.Option(metavar="HEADING=UNIT", help="The unit of a column.")] = None,
    crs: Annotated[
        str | None, typer.Option(metavar="CODE", help="The grid of eastings and northings: EPSG:27700.")
    ] = None,
    x_is: Annotated[
        Literal["easting", "northing"] | None, typer.Option(help="What a column headed X is, as on Poland's grid.")
    ] = None,
    keep_as_extras: Annotated[
        bool, typer.Option("--keep-as-extras", help="Keep cells that their fields refuse as written, in extra columns.")
    ] = False,
    map_: Annotated[
        str | None,
        typer.Option(
            "--map", metavar="FILE", help="Renames columns and values. Known sources need none; 'none' stops that."
        ),
    ] = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    decimal_comma: DecimalComma = None,
    db: Db = None,
) -> Iterator[Importing]:
    from fieldkit.importers import ImportOptions

    options = ImportOptions(
        map_,
        encoding,
        sheet,
        decimal_comma=decimal_comma,
        crs=crs,
        x_is=x_is,
        units=key_values(unit or ()),
        columns=key_values(column or ()),
        keep_as_extras=keep_as_extras,
    )
    yield Importing(store_path(context, db), options, update, dry_run)


with_import_options = sharing(_importing)


@app.command("import")
@with_import_options
def import_(
    importing: Importing,
    form: FormName,
    files: Annotated[
        list[Path],
        typer.Argument(
            metavar="FILE",
            help="CSV or a workbook. Name two if the catch and its visits are apart.",
            callback=matching_files,
        ),
    ],
    reason: Reason = None,
    empty_extent: Annotated[
        Literal["absent", "unanswered"] | None,
        typer.Option(help="What an empty cell among ticks and Es means. On paper it is absent."),
    ] = None,
    day_first: DayFirst = None,
    year_first: Annotated[bool, typer.Option("--year-first", help="26-06-15 is in 2026.")] = False,
    as_json: Json = False,
) -> None:
    """Import surveys: all of the file, or none.

    Example: fieldkit import rhs season.xlsx
    """
    options = replace(importing.options, day_first=day_first, year_first=year_first, empty_extent=empty_extent)
    replace(importing, options=options).run(form, files, reason=reason, as_json=as_json)
