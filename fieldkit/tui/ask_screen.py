"""A question with a typed answer."""

from collections.abc import Callable

from fieldkit.tui.base_screens import PlainScreen
from fieldkit.tui.line import TypedLine
from fieldkit.tui.paint import Spans, wrap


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
