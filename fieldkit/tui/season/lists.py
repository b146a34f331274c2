"""Two more kinds of list: one that stays open while its items act, and one whose items are ticked."""

from collections.abc import Callable, Sequence
from functools import partial

from fieldkit.errors import AnswerError
from fieldkit.tui.line import TypedLine
from fieldkit.tui.paint import Spans
from fieldkit.tui.screens import Item, ListScreen, paragraph
from fieldkit.tui.season.context import do


class StayingList(ListScreen):
    """A list that holds work which leaving would lose, so Esc clears its filter before it goes back."""

    def press(self, key: str) -> None:
        if key == "escape" and self.filter.text:
            self.clear_filter(self.current)
        else:
            super().press(key)

    def body(self, width: int, height: int) -> list[Spans]:
        """The two lines at the foot give the whole of what the selected line had to cut short."""
        lines = super().body(width, room := max(height - 2, 1))
        item = self.current
        chosen = [lines[y] for y, place in self._places.items() if place == self.place]
        if not (item and any(text.rstrip().endswith("…") for line in chosen for text, _ in line[-2:])):
            return lines
        return [*(lines + [[]] * room)[:room], *paragraph(item.about, width, "faint")]

    def clear_filter(self, staying_on: Item | None) -> None:
        self.filter = TypedLine()
        self.set_items(self.items)
        self.place = next((place for place, each in enumerate(self.matches) if each is staying_on), 0)


class ActionList(StayingList):
    """Each item's value is what choosing it does. The items are found again whenever the list comes back into view."""

    def __init__(self, heading: str, find: Callable[[], Sequence[Item]], intro: str = "") -> None:
        super().__init__(heading, find(), do, intro)
        self.find = find

    def choose(self, item: Item) -> None:
        self.clear_filter(item)
        do(item)

    def resume(self) -> None:
        self.set_items(self.find())


class TickList(StayingList):
    """Enter ticks or unticks, and Ctrl+S goes on with the values of those that are ticked.

    An item with no value cannot be ticked. `doing` names the next step, given how many are ticked.
    """

    def __init__(
        self,
        heading: str,
        items: Sequence[Item],
        doing: Callable[[int], str],
        then: Callable[[list[object]], None],
        *,
        ticked: bool,
        intro: str = "",
    ) -> None:
        super().__init__(heading, items, self.choose, intro)
        self.doing, self.then = doing, then
        self.ticked = {item.value for item in items if ticked and item.value is not None}
        self.hints = (("^S", "go on"), ("Enter", "tick"), ("^A", "all or none"), ("Esc", "back"), ("type", "to filter"))

    def _going_on(self) -> list[object]:
        """What the filter hides is left out, so that nothing is done unseen."""
        return [item.value for item in self.matches if item.value in self.ticked]

    def press(self, key: str) -> None:
        if key == "ctrl+s":
            if not (values := self._going_on()):
                raise AnswerError("nothing is ticked")
            self.then(values)
        elif key == "ctrl+a":
            shown = {item.value for item in self.matches} - {None}
            self.ticked = self.ticked - shown if shown <= self.ticked else self.ticked | shown
        elif key == " " and not self.filter.text:
            super().press("enter")
        else:
            super().press(key)

    def choose(self, item: Item) -> None:
        if item.value is None:
            raise AnswerError(item.about)
        self.ticked ^= {item.value}

    def head_lines(self, width: int) -> list[Spans]:
        *intro, filtering = super().head_lines(width)
        self.on_click_at(len(intro), partial(self.press, "ctrl+s"))
        return [*intro, button(self.doing(len(self._going_on()))), filtering]

    def item_lines(self, item: Item, width: int, *, current: bool) -> list[Spans]:
        box = "   " if item.value is None else "[x]" if item.value in self.ticked else "[ ]"
        (pointer, *rest), *_ = super().item_lines(item, width - 4, current=current)
        return [[pointer, (f" {box}", "good" if item.value in self.ticked else "faint"), *rest]]


def button(words: str) -> Spans:
    """The step that changes something is never on Enter, which a tired hand presses twice."""
    return [(" ", ""), (f" Ctrl+S  {words} ", "bar")]
