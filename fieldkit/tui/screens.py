"""What all screens share, and the three plain kinds: a list to choose from, a page to read, and a question."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple, Protocol, cast

from textual.app import ComposeResult
from textual.screen import Screen

from fieldkit.errors import FieldkitError
from fieldkit.preferences import Preferences
from fieldkit.scoring import Rulebook
from fieldkit.store import Store
from fieldkit.store.auto_backup import AutoBackup
from fieldkit.survey.form import Form
from fieldkit.survey.survey import Survey
from fieldkit.tui.draft import Draft
from fieldkit.tui.line import TypedLine
from fieldkit.tui.paint import Look, Panel, Spans, banner, fit, key_hints, width_of, wrap
from fieldkit.tui.tables import spans_of, table_lines
from fieldkit.tui.wording import for_screen, without_ids
from fieldkit.writers.results import ResultTable
from fieldkit.writers.text import Line

Hints = Sequence[tuple[str, str]]

_KEYS_OF_HINTS = {"Enter": "enter", "Esc": "escape", "Tab": "tab", "Del": "delete", "Left": "left", "Space": " "}


class Host(Protocol):
    """What the application does for its screens."""

    path: Path
    look: Look
    preferences: Preferences
    backups: AutoBackup
    has_home: bool
    last_opened: str | None
    partings: list[str]
    loaded: Callable[[], None]
    build_demo: Callable[[Path], Path] | None

    @property
    def rulebook(self) -> Rulebook: ...
    @property
    def top(self) -> "KeyScreen": ...
    def release_store(self) -> None: ...
    def ask_name(self) -> None: ...
    def forget_rules(self) -> None: ...
    def open_project(self, path: Path, *, create: bool = False) -> None: ...
    def store(self, *, create: bool = False) -> Store: ...
    def existing_store(self) -> Store | None: ...
    def open_screen(self, screen: "KeyScreen") -> None: ...
    def close_screen(self) -> None: ...
    def finish(self, screen: "KeyScreen") -> None: ...
    def start_survey(self, form: Form, header_of: Survey | None = None) -> None: ...
    def open_form(self, draft: Draft, at: str | None = None) -> "KeyScreen": ...
    def open_survey(self, survey: Survey, task: str | None = None, at: str | None = None) -> None: ...
    def route(self, key: str) -> None: ...
    def route_paste(self, text: str) -> None: ...
    def post(self, action: Callable[[], None]) -> None: ...
    def act(self, action: Callable[[], None]) -> None: ...


class KeyScreen(Screen[None]):
    """A screen whose state is its own, not its widgets', so that it can take keys before it has been drawn."""

    def __init__(self) -> None:
        super().__init__()
        self.panels: list[Panel] = []
        self.complaint = ""
        self.is_finished = False  # it closes as soon as it is on top
        self._stale = False

    @property
    def fieldkit(self) -> Host:
        return cast(Host, self.app)

    def press(self, key: str) -> None:
        raise NotImplementedError

    def paste(self, text: str) -> None:
        for character in " ".join(text.split()):
            self.press(character)

    def tick(self) -> None:
        """Called once a second."""

    def resume(self) -> None:
        """Called when the screen above this one closes."""

    def may_leave(self, then: Callable[[], None]) -> None:
        """Call `then` if nothing would be lost by closing this screen."""
        then()

    def tell(self, notice: str) -> None:
        """Show something that the user must hear of."""
        raise NotImplementedError

    def complain(self, error: FieldkitError) -> None:
        text = for_screen(str(error))
        self.complaint = text[0].upper() + text[1:].removesuffix(".") + "."

    def redraw(self) -> None:
        """Draw once the keys that are already waiting have been handled."""
        if not self._stale:
            self._stale = self.app.call_later(self._draw_panels)

    def _draw_panels(self) -> None:
        self._stale = False
        for panel in self.panels:
            panel.redraw()


class _Target(NamedTuple):
    y: int
    columns: range
    clicked: Callable[[], None]


class PlainScreen(KeyScreen):
    """A title bar, a body, and a line of keys."""

    heading = ""
    hints: Hints = ()
    message = ""

    def __init__(self) -> None:
        super().__init__()
        self._targets: list[_Target] = []

    def compose(self) -> ComposeResult:
        self.panels = [Panel(self.fieldkit.look, self._draw, clicked=self._click, scrolled=self._scroll, id="whole")]
        yield from self.panels

    def tell(self, notice: str) -> None:
        self.message = f"{notice} {self.message}".strip()

    def body(self, width: int, height: int) -> list[Spans]:
        raise NotImplementedError

    def click(self, y: int) -> None:
        """A click on a line of the body."""

    def on_click_at(self, y: int, clicked: Callable[[], None], start: int = 0, end: int = 10_000) -> None:
        """While the body is drawn, say what a click on this part of one of its lines will do."""
        self._targets.append(_Target(y, range(start, end), clicked))

    def _click(self, x: int, y: int) -> None:
        hit = [target.clicked for target in self._targets if target.y == y - 1 and x in target.columns]
        self.fieldkit.act(hit[-1] if hit else lambda: self.click(y - 1))

    def _scroll(self, step: int) -> None:
        for _ in range(3):
            self.fieldkit.route("down" if step > 0 else "up")

    def _draw(self, width: int, height: int) -> list[Spans]:
        self._targets = []
        said = banner(self.complaint, width, "error") or paragraph(without_ids(self.message), width, "good")
        foot = [*said[:4], key_hints(self.hints, width)]
        room = max(height - 1 - len(foot), 1)
        body = (self.body(width, room) + [[]] * room)[:room]
        self._let_hints_be_clicked(room + len(foot) - 1, foot[-1])
        return [self.title_bar(width), *body, *foot]

    def title_bar(self, width: int) -> Spans:
        return [(fit(f" {without_ids(self.heading)}", width), "bar")]

    def _let_hints_be_clicked(self, y: int, spans: Spans) -> None:
        for place, (hint, style) in enumerate(spans):
            if style == "key" and (hint in _KEYS_OF_HINTS or len(hint) <= 2):
                start, end = width_of(spans[:place]), width_of(spans[: place + 2])
                self.on_click_at(y, partial(self.fieldkit.route, key_of_hint(hint)), start, end)


def key_of_hint(hint: str) -> str:
    return _KEYS_OF_HINTS.get(hint) or hint.lower().replace("^", "ctrl+")


def paragraph(text: str, width: int, style: str = "") -> list[Spans]:
    """Wrapped, with a margin on each side."""
    return [[(" ", ""), *line] for line in wrap(text, width - 2, style)]


def moved(key: str, place: int, page: int, last: int) -> int | None:
    steps = {"up": -1, "down": 1, "pageup": -page, "pagedown": page, "home": -place, "end": last}
    return max(0, min(place + steps[key], last)) if key in steps else None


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
    return f"{item.text} {item.about} {item.mark}".casefold() if item.about else item.text.casefold()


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
        wanted = self.filter.text.casefold()
        words = wanted.split()
        self._text_width = max((len(item.text) for item in items if item.about), default=0)
        self.matches = list(items)
        for word in words:
            self.matches = [item for item in self.matches if word in _searched(item)]
        if words:
            self.matches.sort(key=lambda item: _fit_of(words, item.text.casefold()), reverse=True)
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
        first = [(">" if current else " ", "key"), (" ", ""), *mark, (fit(texts[0], room), "cursor" if current else "")]
        return [
            first,
            *([(" " * (width - 1 - room), ""), (fit(text, room), "cursor" if current else "")] for text in texts[1:3]),
        ]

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


class AskScreen(PlainScreen):
    """One question. If `answered` raises a FieldkitError, the question stays open and shows it."""

    hints = (("Enter", "done"), ("Esc", "back"))

    def __init__(
        self, heading: str, text: str, question: str, answered: Callable[[str], None], answer: str = ""
    ) -> None:
        super().__init__()
        self.heading, self.text, self.question, self.answered = heading, text, question, answered
        self.line, self._untouched = TypedLine(answer), True

    def press(self, key: str) -> None:
        if key == "enter":
            self.answered(self.line.text.strip())
        if key in ("enter", "escape"):
            self.fieldkit.finish(self)
            return
        if self._untouched and len(key) == 1:
            self.line = TypedLine()  # typing replaces the suggestion; an arrow key edits it
        self._untouched = False
        self.line.press(key)

    def body(self, width: int, height: int) -> list[Spans]:
        lines = [[(" ", ""), *line] for part in self.text.split("\n") for line in wrap(part, width - 2) or [[]]]
        asking = [(f" {self.question}: ", "title"), *self.line.spans(width - len(self.question) - 4)]
        return [[], *lines[: max(height - 3, 0)], [], asking]
