"""How commands print. Results go to standard output; messages and progress go to standard error."""

import json
import shutil
import sys
import textwrap
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, TypeVar

from fieldkit.progress import Progress
from fieldkit.survey.wording import printable

if TYPE_CHECKING:
    from fieldkit.writers.results import ResultTable
    from fieldkit.writers.text import Line

T = TypeVar("T")


@contextmanager
def progress(doing: str) -> Iterator[Progress]:
    """A bar on standard error, drawn only in a terminal. Call what it gives with the steps done, and the total."""
    from rich.console import Console
    from rich.progress import Progress as Bar

    console = Console(stderr=True)
    with Bar(console=console, transient=True, redirect_stdout=False, disable=not console.is_terminal) as bar:
        task = bar.add_task(doing, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def tracked(items: Iterable[T], total: int, doing: str) -> Iterator[T]:
    """The items, with a bar while they are taken."""
    with progress(doing) as step:
        for number, item in enumerate(items):
            step(number, total)
            yield item


def say(message: str) -> None:
    text = printable(message)
    if sys.stderr.isatty():  # a terminal would break the line within a word
        wrapper = textwrap.TextWrapper(shutil.get_terminal_size().columns, subsequent_indent="  ")
        wrapper.break_long_words = wrapper.break_on_hyphens = False
        text = "\n".join(map(wrapper.fill, text.split("\n")))
    print(text, file=sys.stderr)


def print_json(data: object) -> None:
    print(json.dumps(data, indent=2))


def done(message: str, as_json: bool, **facts: object) -> None:
    """End a command whose only result is that it did something."""
    say(message)
    if as_json:
        print_json(facts)


def print_json_list(items: Iterable[object]) -> None:
    """One item to a line. Nothing is printed until all is done, so that an error never leaves half a list."""
    lines = [json.dumps(item) for item in items]
    print("[", *(f"{line}," for line in lines[:-1]), *lines[-1:], "]", sep="\n")


def print_table(table: "ResultTable", as_json: bool) -> None:
    if as_json:
        print_json_list(table.records())
    else:
        print_text([table])


def print_text(blocks: Iterable["Line | ResultTable"]) -> None:
    from rich.console import Console

    from fieldkit.writers.terminal import print_blocks

    print_blocks(Console(highlight=False), blocks)
