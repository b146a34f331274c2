"""Questions that commands ask. In a pipe or a script nothing is asked, so nothing waits."""

import sys

import typer

from fieldkit.survey.wording import printable


def can_ask() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def agrees(question: str, *, default: bool) -> bool:
    return typer.confirm(printable(question), default=default, err=True)


def confirm(question: str) -> None:
    """End the command, with nothing changed, unless the answer is yes."""
    if not agrees(question, default=True):
        raise typer.Abort
