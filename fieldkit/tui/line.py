"""One line of text being typed."""

from fieldkit.tui.paint import Spans


class TypedLine:
    def __init__(self, text: str = "") -> None:
        self.text, self.caret = text, len(text)

    def press(self, key: str) -> bool:
        """Apply a character or an editing key. False if the key is neither."""
        head, tail = self.text[: self.caret], self.text[self.caret :]
        if len(key) == 1:
            self.text, self.caret = head + key + tail, self.caret + 1
        elif key == "backspace":
            self.text, self.caret = head[:-1] + tail, len(head[:-1])
        elif key == "delete":
            self.text = head + tail[1:]
        elif key in ("left", "right", "home", "end"):
            caret = {"left": self.caret - 1, "right": self.caret + 1, "home": 0, "end": len(self.text)}[key]
            self.caret = min(max(caret, 0), len(self.text))
        else:
            return False
        return True

    def spans(self, width: int) -> Spans:
        """The part around the caret that fits."""
        start = max(0, self.caret - max(width, 4) + 2)
        under = self.text[self.caret : self.caret + 1] or " "
        return [(self.text[start : self.caret], "value"), (under, "cursor"), (self.text[self.caret + 1 :], "value")]
