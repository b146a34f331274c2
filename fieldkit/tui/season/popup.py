"""A list that is drawn over the home screen: the menu, the filters and the orders."""

from collections.abc import Callable, Sequence

from rich.segment import Segment

from fieldkit.tui.paint import Spans, fit, width_of
from fieldkit.tui.screens import Item, ListScreen
from fieldkit.tui.season.context import do

_WIDEST, _TOP = 92, 1


class Popup(ListScreen):
    """It is never a screen of its own, since changing screens takes longer than sorting 10,000 surveys."""

    def __init__(self, heading: str, items: Sequence[Item], close: Callable[[], None]) -> None:
        super().__init__(heading, items, do)
        self.close = close

    def press(self, key: str) -> None:
        if key == "escape":
            self.close()
        else:
            super().press(key)

    def choose(self, item: Item) -> None:
        self.close()
        do(item)

    def head_lines(self, width: int) -> list[Spans]:
        advice = "" if self.filter.text else " type a word to search"
        return [[(" Find: ", "title"), *self.filter.spans(width - 10), (advice, "faint")]]

    def click(self, y: int) -> None:
        super().click(y - _TOP - 1)

    def over(self, lines: list[Spans], width: int, height: int) -> tuple[list[Spans], range, range]:
        """The home screen's lines with the list on top, and the lines and columns that it covers."""
        edge: Spans = [("│", "title")] if width > _WIDEST + 2 else []
        inner = _WIDEST if edge else width
        room = max(min(len(self.items) + 1, height - _TOP - 2), 2)
        box = [[(fit(f" {self.heading}", inner + 2 * len(edge)), "bar")]]
        for line in (self.body(inner, room) + [[]] * room)[:room]:
            box.append([*edge, *_part(line, 0, inner), *edge])
        below = len(self.matches) - max(self._places.values(), default=0) - 1
        more = f" {below} more " if below > 0 else ""
        box.append([(f"{more}──".rjust(inner + 2 * len(edge), "─"), "title")])
        left = (width - width_of(box[0])) // 2
        right = left + width_of(box[0])
        covered = [[("".join(text for text, _ in line), "faint")] for line in (lines + [[]] * height)[:height]]
        for y, line in enumerate(box[: height - _TOP], _TOP):
            covered[y] = [*_part(covered[y], 0, left), *line, *_part(covered[y], right, width)]
        return covered, range(_TOP, _TOP + len(box)), range(left, right)


def _part(spans: Spans, start: int, end: int) -> Spans:
    """Just these columns of a line, filled out with spaces."""
    part, edge = [], 0
    for text, style in (*spans, (" " * end, "")):
        size = width_of([(text, style)])
        if edge < end and edge + size > start:
            kept, _ = Segment(text).split_cells(end - edge)
            part.append((kept.split_cells(max(start - edge, 0))[1].text, style))
        edge += size
    return part
