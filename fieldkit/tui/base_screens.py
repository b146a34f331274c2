"""What all screens share: what they may ask of the application, how they take keys, and their frame."""

from collections.abc import Callable, Sequence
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
from fieldkit.tui.paint import Look, Panel, Spans, banner, fit, key_hints, width_of, wrap
from fieldkit.tui.wording import for_screen, sentence, without_ids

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
        self.complaint = sentence(for_screen(str(error)))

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
