"""Result tables on a screen. They are laid out as in the shell, and take the screen's colours."""

import io

from rich.console import Console
from rich.text import Text

from fieldkit.tui.colours import class_style
from fieldkit.tui.paint import Spans
from fieldkit.writers.results import ResultTable

_CLASS_COLOURS = ("4", "2", "3", "208", "1")  # the terminal's numbers for the five that the shell uses, best first


def table_lines(table: ResultTable, width: int) -> list[str]:
    """With the terminal's codes for colour, which `spans_of` reads for the few lines that are in view."""
    from fieldkit.writers.terminal import print_blocks

    file = io.StringIO()
    console = Console(
        file=file, width=width, height=25, force_terminal=True, color_system="256", legacy_windows=False, _environ={}
    )
    print_blocks(console, [table])
    return file.getvalue().splitlines()


def spans_of(line: str) -> Spans:
    spans = []
    for text, style, _ in Text.from_ansi(line, end="").render(Console(_environ={})):
        name = "faint" if "─" in text or (style and style.dim) else "title" if style and style.bold else ""
        if style and style.color and text.strip():
            figure = text.rstrip()
            spans += [(figure, class_style(str(style.color.number), _CLASS_COLOURS)), (text[len(figure) :], "")]
        else:
            spans.append((text, "inferred" if style and style.italic else name))
    return spans
