"""A stack of screens, whose top one is handed every key the moment it arrives."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

from textual import events
from textual.app import App

from fieldkit.errors import FieldkitError
from fieldkit.notices import listening
from fieldkit.preferences import load_preferences, save_preferences
from fieldkit.tui.jobs import explained
from fieldkit.tui.paint import Look
from fieldkit.tui.screens import KeyScreen
from fieldkit.tui.wording import for_screen


class KeyApp(App[None], inherit_bindings=False):
    """The stack is its own. Textual's follows a moment later, when the next key may have been handled already."""

    ENABLE_COMMAND_PALETTE = False

    def __init__(self) -> None:
        super().__init__()
        self.preferences = load_preferences()
        self.look = Look(sunlight=self.preferences.sunlight, ascii_only=self.preferences.ascii)
        self._screens: list[KeyScreen] = []

    def _quit(self) -> None:
        raise NotImplementedError

    def _after_action(self) -> None:
        self.top.redraw()

    # Screens

    @property
    def top(self) -> KeyScreen:
        return self._screens[-1]

    def open_screen(self, screen: KeyScreen) -> None:
        self._screens.append(screen)
        self.push_screen(screen)

    def _pop(self) -> None:
        self._screens.pop()
        self.pop_screen()

    def close_screen(self) -> None:
        self.finish(self.top)

    def finish(self, screen: KeyScreen) -> None:
        """Close a screen now; or if it has opened others, when they have closed."""
        screen.is_finished = True
        if screen is self.top:
            while self.top.is_finished:
                self._pop()
            self.top.resume()

    # Keys

    async def on_event(self, event: events.Event) -> None:
        # Textual would queue a key for whichever widget has focus now. The next key could then reach a screen that
        # this one is about to close, so keys are taken here, in order.
        if isinstance(event, events.Key) and self._screens:
            self.route(event.character if event.is_printable and event.character else event.key)
        elif isinstance(event, events.Paste) and self._screens:
            self.route_paste(event.text.replace("\r\n", "\n").replace("\r", "\n"))
        else:
            await super().on_event(event)

    def route(self, key: str) -> None:
        if key == "ctrl+@":  # how an older Windows console reports Shift on its own
            return
        if key in ("ctrl+q", "ctrl+c"):
            self.act(self._quit)
        elif key in ("ctrl+t", "f9"):
            self.look.sunlight ^= key == "ctrl+t"
            self.look.ascii_only ^= key == "f9"
            self.act(partial(save_preferences, sunlight=self.look.sunlight, ascii=self.look.ascii_only))
        else:
            self.act(partial(self.top.press, {"ctrl+j": "enter"}.get(key, key)))

    def route_paste(self, text: str) -> None:
        self.act(partial(self.top.paste, text))

    def post(self, action: Callable[[], None]) -> None:
        """From any thread: do something between two keys. An error that is being shown stays."""
        with suppress(RuntimeError):  # the application has ended
            self.call_later(self._carry_out, action)

    def act(self, action: Callable[[], None]) -> None:
        """Do what the user asked."""
        self.top.complaint = ""
        self._carry_out(action)

    def _carry_out(self, action: Callable[[], None]) -> None:
        """Any error or notice is shown on the screen that is on top afterwards."""
        notices: list[str] = []
        try:
            with listening(notices.append):
                action()
        except (FieldkitError, OSError) as error:
            self.top.complain(explained(error))
            self.bell()
        for notice in notices:
            self.top.tell(for_screen(notice))
        self._after_action()
