"""A page to read."""

from collections.abc import Callable, Iterable, Mapping

from fieldkit.tui.base_screens import PlainScreen, key_of_hint, moved
from fieldkit.tui.paint import Spans, width_of, wrap
from fieldkit.tui.tables import spans_of, table_lines
from fieldkit.tui.wording import without_ids
from fieldkit.writers.results import ResultTable
from fieldkit.writers.text import Line


class PageScreen(PlainScreen):
    """Text and tables to read. `keys` are what else can be done here: by hint, such as ^S, its words and its action."""

    def __init__(
        self,
        heading: str,
        lines: Iterable[Line | ResultTable],
        keys: Mapping[str, tuple[str, Callable[[], None]]] | None = None,
    ) -> None:
        super().__init__()
        self.heading, self.lines = heading, list(lines)
        own = (keys or {}).items()
        self.hints = (*((hint, words) for hint, (words, _) in own), ("Esc", "back"), ("arrows PgUp PgDn", "scroll"))
        self._keys = {key_of_hint(hint): action for hint, (_, action) in own}
        self.top = self._last = self._left = 0
        self._page = 10
        self._laid_out: tuple[int, list[Spans | str]] = (0, [])

    def press(self, key: str) -> None:
        if key in self._keys:
            self._keys[key]()
        elif (top := moved(key, self.top, self._page, self._last)) is not None:
            self.top = top
        elif key in ("left", "right"):
            self._left = max(self._left + (20 if key == "right" else -20), 0)
        elif key in ("escape", "enter", "q", "?", "f1", "f3"):
            self.fieldkit.close_screen()

    def _lay_out(self, width: int) -> list[Spans | str]:
        """A table's lines stay as text until they come into view."""
        lines: list[Spans | str] = []
        for each in self.lines:
            if isinstance(each, ResultTable):
                lines += table_lines(each, width - 2)
                continue
            indent, text, style = each.indent, without_ids(each.text), each.style
            style = "title" if "bold" in style and not indent else {"bold": "value", "dim": "faint"}.get(style, "")
            # Whatever stands before a double space is a column of keys or points; the rest wraps beside it.
            lead = text[: text.rindex("  ", 0, 24) + 2] if "  " in text[:24].lstrip() else ""
            for number, line in enumerate(wrap(text[len(lead) :], width - 2 - indent - len(lead), style) or [[]]):
                lines.append([(" " * (indent + 1), ""), (" " * len(lead) if number else lead, "key"), *line])
        return lines

    def body(self, width: int, height: int) -> list[Spans]:
        if self._laid_out[0] != width:
            self._laid_out = width, self._lay_out(width)
        lines = self._laid_out[1]
        self._page, self._last = height - 1, max(len(lines) - height, 0)
        self.top = min(self.top, self._last)
        in_view = lines[self.top : self.top + height - (self.top < self._last)]
        rows = {y: spans_of(line) for y, line in enumerate(in_view) if isinstance(line, str)}
        self._left = min(self._left, max(max(map(width_of, rows.values()), default=0) - width + 2, 0))
        shown = [
            [(" ", ""), *_window(rows[y], self._left, width - 2)] if isinstance(line, str) else line
            for y, line in enumerate(in_view)
        ]
        return [*shown, [(f" … {self._last - self.top + 1} more lines", "faint")]] if self.top < self._last else shown


def _window(spans: Spans, left: int, width: int) -> Spans:
    """Part of a line that is too wide, with an arrow where it goes on."""
    letters = [(letter, style) for text, style in spans for letter in text][left:]
    goes_on = any(letter != " " for letter, _ in letters[width:])
    return [*letters[:width], (">", "key")] if goes_on else letters
