"""A list to choose from."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from fieldkit.tui.base_screens import Hints, PlainScreen, moved
from fieldkit.tui.line import TypedLine
from fieldkit.tui.paint import Spans, fit, wrap
from fieldkit.tui.wording import searchable


def _fit_of(words: Sequence[str], text: str) -> tuple[bool, int, bool, int]:
    """A field's own key comes first. Then whole words, so `flow 1` is spot-check 1 before 10; and then beginnings,
    so `t` is trout before habitat.
    """
    own = text.replace(",", " ").split()
    begun = sum(any(each.startswith(word) for each in own) for word in words)
    return text.endswith(f"  {' '.join(words)}"), len(set(words) & set(own)), text.startswith(words[0]), begun


@dataclass(frozen=True)
class Item:
    text: str  # what is shown, and what the filter searches
    value: object = None
    mark: str = ""
    style: str = ""
    about: str = ""  # shown in a second column, and searched too
    key: str = ""  # a key that does the same, shown at the end of the line


def _searched(item: Item) -> str:
    return searchable(f"{item.text} {item.about} {item.mark}" if item.about else item.text)


class ListScreen(PlainScreen):
    """A list that narrows as you type. Only the lines in view are drawn, however long it is."""

    hints: Hints = (("Enter", "choose"), ("Esc", "back"), ("type", "to filter"))

    def __init__(self, heading: str, items: Sequence[Item], chosen: Callable[[Item], None], intro: str = "") -> None:
        super().__init__()
        self.heading, self.chosen, self.intro = heading, chosen, intro
        self.filter = TypedLine()
        self.place = self.top = 0
        self._page = 10
        self._places: dict[int, int] = {}  # which item each line of the body shows
        self.set_items(items)

    def set_items(self, items: Sequence[Item]) -> None:
        self.items = items
        words = searchable(self.filter.text).split()
        self._text_width = max((len(item.text) for item in items if item.about), default=0)
        self.matches = list(items)
        for word in words:
            self.matches = [item for item in self.matches if word in _searched(item)]
        if words:
            self.matches.sort(key=lambda item: _fit_of(words, searchable(item.text)), reverse=True)
        self.place = max(0, min(self.place, len(self.matches) - 1))

    @property
    def current(self) -> Item | None:
        return self.matches[self.place] if self.matches else None

    def press(self, key: str) -> None:
        self.message = ""
        if (place := moved(key, self.place, self._page, len(self.matches) - 1)) is not None:
            self.place = place
        elif key == "enter" and self.current:
            self.choose(self.current)
        elif key == "escape":
            self.fieldkit.close_screen()
        elif self.filter.press(key):
            self.place = 0
            self.set_items(self.items)

    def choose(self, item: Item) -> None:
        self.fieldkit.close_screen()
        self.chosen(item)

    def click(self, y: int) -> None:
        if y in self._places:
            self.place = self._places[y]
            self.choose(self.matches[self.place])

    def item_lines(self, item: Item, width: int, *, current: bool) -> list[Spans]:
        mark = [(fit(item.mark, 9), item.style), (" ", "")] if item.mark else []
        room = width - 3 - (10 if item.mark else 0)
        if item.about:
            left, key = min(self._text_width + 2, room * 3 // 5), f" {item.key}" if item.key else ""
            cells = [(fit(item.text, left - 1) + " ", "value"), (fit(item.about, room - left - len(key)), "faint")]
            cells = [(text, "cursor" if current else style) for text, style in (*cells, (key, "key"))]
            return [[(">" if current else " ", "key"), (" ", ""), *mark, *cells]]
        texts = (
            ["".join(text for text, _ in line) for line in wrap(item.text, room)]
            if len(item.text) > room
            else [item.text]
        )
        style = "cursor" if current else "value" if self._text_width else ""  # as those that have a second column
        first = [(">" if current else " ", "key"), (" ", ""), *mark, (fit(texts[0], room), style)]
        return [first, *([(" " * (width - 1 - room), ""), (fit(text, room), style)] for text in texts[1:3])]

    def head_lines(self, width: int) -> list[Spans]:
        lines = [[(" ", ""), *line] for line in wrap(self.intro, width - 2)]
        count = f"  {len(self.matches):,} of {len(self.items):,}"
        return [
            *lines,
            [(" Filter: ", "faint"), *self.filter.spans(width - 30), (count, "faint")] if self.filter.text else [],
        ]

    def body(self, width: int, height: int) -> list[Spans]:
        head = self.head_lines(width)
        self._page = max(height - len(head), 1)
        self.top = max(min(self.top, self.place), self.place - self._page + 1)
        while True:
            lines, self._places = list(head), {}
            for place in range(self.top, min(self.top + self._page, len(self.matches))):
                drawn = self.item_lines(self.matches[place], width, current=place == self.place)
                if len(lines) + len(drawn) > height and self._places:
                    break
                self._places |= dict.fromkeys(range(len(lines), len(lines) + len(drawn)), place)
                lines += drawn
            if self.place in self._places.values() or self.top >= self.place:
                if self.filter.text and not self.matches:
                    lines.append([("  Nothing fits that. Backspace takes a letter back.", "faint")])
                return lines
            self.top += 1
