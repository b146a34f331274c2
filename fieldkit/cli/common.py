"""Options and output that the commands share."""

import json
import os
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from fieldkit.reports.terminal import Line
    from fieldkit.scoring import Rulebook
    from fieldkit.store import Store

Db = Annotated[Path | None, typer.Option(metavar="PATH", help="The store. Default: FIELDKIT_DB, else ./fieldkit.db.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON alone on standard output.")]
FormFilter = Annotated[str | None, typer.Option("--form", metavar="FORM", help="Only surveys of this form.")]
FormName = Annotated[
    str, typer.Argument(metavar="FORM", help="rhs, qhei, trout, or your own form's name or .toml file.")
]
_SURVEY = "An id, the start of one, or a site with one survey."
SurveyName = Annotated[str, typer.Argument(metavar="SURVEY", help=_SURVEY)]
SurveyNames = Annotated[list[str] | None, typer.Argument(metavar="[SURVEY]...", help=f"{_SURVEY} Default: all.")]
Rules = Annotated[
    Path | None,
    typer.Option(metavar="PATH", help="Your own rule file, or a folder of them. Default: 'rules' beside the store."),
]
With = Annotated[
    str, typer.Option("--with", metavar="NAMES", help="Rule sets that are scored only on request: raleigh1986.")
]
DayFirst = Annotated[bool | None, typer.Option("--day-first/--month-first", help="How to read 03/04/2026.")]
DecimalComma = Annotated[bool | None, typer.Option("--decimal-comma/--decimal-point", help="How to read 1,500.")]


def store_path(context: typer.Context, db: Path | None) -> Path:
    """`--db` may come before or after the command's name."""
    return db or context.find_root().obj or Path(os.environ.get("FIELDKIT_DB") or "fieldkit.db")


def existing_store(context: typer.Context, db: Path | None) -> "Store":
    from fieldkit.store import open_store

    return open_store(store_path(context, db))


def rulebook_for(path: Path, rules: Path | None = None, also: str = "") -> "Rulebook":
    from fieldkit.scoring import Rulebook

    names = [name.strip() for name in also.split(",") if name.strip()]
    return Rulebook(rules, names) if rules else Rulebook.beside(path, names)


def say(message: str) -> None:
    """Progress and messages go to standard error."""
    print(message, file=sys.stderr)


def print_json(data: object) -> None:
    print(json.dumps(data, indent=2))


def print_json_list(items: Iterable[object]) -> None:
    """One item to a line. Nothing is printed until all is done, so that an error never leaves half a list."""
    lines = [json.dumps(item) for item in items]
    print("[", *(f"{line}," for line in lines[:-1]), *lines[-1:], "]", sep="\n")


def print_text(lines: Iterable["Line"]) -> None:
    from rich.console import Console

    from fieldkit.reports.terminal import print_lines

    print_lines(Console(highlight=False), lines)
