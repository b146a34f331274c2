"""The options that commands share, and the reading of what they name."""

import glob
import inspect
import os
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from fieldkit.shell import completion
from fieldkit.shell.printing import say

if TYPE_CHECKING:
    from fieldkit.importers.datatable import DataTable
    from fieldkit.scoring import Rulebook


def matching_files(paths: list[Path]) -> list[Path]:
    """Input files, with * and ? expanded, which Windows leaves to the program. Nothing else is ever expanded."""
    found: list[Path] = []
    for path in paths:
        pattern = str(path).replace("[", "[[]")
        matches = [] if os.path.exists(path) else sorted(glob.glob(pattern))  # noqa: PTH110, PTH207  (any text will do)
        found += map(Path, matches or [str(path)])
    return found


def matching_file(path: Path | None) -> Path | None:
    found = matching_files([path]) if path else []
    if len(found) > 1:
        raise typer.BadParameter(f"{path} fits {len(found)} files, and this takes one.")
    return found[0] if found else None


def input_file(help_: str, metavar: str = "FILE") -> Any:
    return typer.Argument(metavar=metavar, help=help_, callback=matching_file)


Db = Annotated[Path | None, typer.Option(metavar="PATH", help="The store. Default: FIELDKIT_DB, else ./fieldkit.db.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON alone on standard output.")]
FormFilter = Annotated[
    str | None,
    typer.Option("--form", metavar="FORM", help="Only surveys of this form.", autocompletion=completion.forms),
]
FormName = Annotated[
    str,
    typer.Argument(
        metavar="FORM", help="rhs, qhei, trout, or your own form's name or .toml file.", autocompletion=completion.forms
    ),
]
_SURVEY = "A site, SITE@YEAR, SITE@DATE, or an id or its start."
SurveyName = Annotated[str, typer.Argument(metavar="SURVEY", help=_SURVEY, autocompletion=completion.surveys)]
SurveyNames = Annotated[
    list[str] | None,
    typer.Argument(metavar="SURVEY", help=f"{_SURVEY} Default: all.", autocompletion=completion.surveys),
]
Rules = Annotated[
    Path | None,
    typer.Option(metavar="PATH", help="Your own rule file, or a folder of them. Default: 'rules' beside the store."),
]
With = Annotated[
    str, typer.Option("--with", metavar="NAMES", help="Rule sets that are scored only on request: raleigh1986.")
]
Reason = Annotated[str | None, typer.Option(metavar="TEXT", help="Why; needed to change an approved survey.")]
DayFirst = Annotated[bool | None, typer.Option("--day-first/--month-first", help="How to read 03/04/2026.")]
DecimalComma = Annotated[bool | None, typer.Option("--decimal-comma/--decimal-point", help="How to read 1,500.")]
TableFile = Annotated[
    Path | None,
    typer.Option(
        "--table",
        metavar="FILE",
        help="Work on this CSV file or workbook instead of the store.",
        callback=matching_file,
    ),
]
Sheet = Annotated[str | None, typer.Option(metavar="NAME", help="The workbook's sheet.")]
Encoding = Annotated[str | None, typer.Option(metavar="NAME", help="The CSV's encoding, such as cp1250.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Show what would happen, and change nothing.")]
PictureFormat = Annotated[Literal["png", "svg", "pdf"], typer.Option("--format", help="Of the pictures.")]
Seed = Annotated[int, typer.Option(min=0, max=2**32 - 1, metavar="N", help="The same seed gives the same result.")]


Command = Callable[..., None]


def sharing(opened: Callable[..., AbstractContextManager[object]]) -> Callable[[Command], Command]:
    """A decorator that gives a command the options of `opened`, and what they open as its first argument."""
    context, *shared = inspect.signature(opened).parameters.values()

    def decorate(command: Command) -> Command:
        own = list(inspect.signature(command).parameters.values())[1:]

        def run(**given: Any) -> None:
            with opened(**{each.name: given.pop(each.name) for each in (context, *shared)}) as first:
                command(first, **given)

        every = [context, *sorted([*own, *shared], key=lambda each: each.name == "as_json")]
        run.__name__, run.__doc__ = command.__name__, command.__doc__
        run.__signature__ = inspect.Signature(every)  # type: ignore[attr-defined]
        run.__annotations__ = {each.name: each.annotation for each in every}
        return run

    return decorate


def listed(text: str | None) -> list[str]:
    """The items of a comma-separated option."""
    return [item.strip() for item in (text or "").split(",") if item.strip()]


def key_values(pairs: Iterable[str]) -> dict[str, str]:
    for pair in (pairs := list(pairs)):
        if "=" not in pair:
            raise typer.BadParameter(f"'{pair}' should be KEY=VALUE.")
    return {key.strip(): value for key, _, value in (pair.partition("=") for pair in pairs)}


def read_table_file(
    path: Path,
    store: Path,
    sheet: str | None,
    encoding: str | None,
    decimal_comma: bool | None,
    day_first: bool | None = None,
) -> "DataTable":
    """The project's settings settle what the file cannot, if there is a store."""
    from fieldkit.importers import ImportOptions
    from fieldkit.importers.datatable import read_data_table
    from fieldkit.store.settings import settings_at

    options = ImportOptions(None, encoding, sheet, day_first, decimal_comma, project=settings_at(store))
    table = read_data_table(path, options)
    for note in table.notes:
        say(note)
    return table


def rulebook_for(path: Path, rules: Path | None = None, also: str = "") -> "Rulebook":
    from fieldkit.scoring import Rulebook

    names = listed(also)
    return Rulebook(rules, names) if rules else Rulebook.beside(path, names)
