"""Keying a list of ticks by name: IG marks that entry present, an E after it makes it extensive, and * ends the list.

A slip then spoils one entry, where a slip in a run such as ----e--e would shift the rest. Such runs still work, so a
key can have two readings: P is an answer, but PG is a name. The likelier is entered at once, and taken back if the
next key shows that the other was meant.
"""

from dataclasses import dataclass
from itertools import dropwhile

from fieldkit.survey.wording import quoted
from fieldkit.tui.cell_keyer import CellKeyer
from fieldkit.tui.line import TypedLine
from fieldkit.tui.ticklists import TickList

_OPEN_TO_DOUBT = 2  # of the latest words, which a further key may show to have been misread


@dataclass(frozen=True)
class _Word:
    """A name or an answer that has been entered, with how things stood before it."""

    keys: str
    at: str
    was_named: bool
    depth: int


class Naming:
    def __init__(self, keyer: CellKeyer) -> None:
        self._keyer = keyer
        self.used_in: set[str] = set()  # the cells of every list in which a name has been keyed
        self._words: list[_Word] = []
        self._left_at = ("", 0)  # the cursor and the draft's depth after the last word
        self._has_ended_entry = False  # the last key was Enter

    def press(self, key: str, *, may_take_back: bool) -> bool:
        """False for a key that means the same here as anywhere."""
        keyer, ticks = self._keyer, self._keyer.cursor.ticks
        had_ended_entry, self._has_ended_entry = self._has_ended_entry, False
        if not ticks or keyer.editing or keyer.adding:
            return False
        if not keyer.is_named and self._left_at != (keyer.cursor.key, keyer.draft.depth):
            self._words = []
        begun = keyer.typed.text if keyer.typed else ""
        is_number = bool(begun) and not (ticks.codes or begun[0].isalpha())
        if keyer.is_named and is_number and (key in ("*", "!") or (len(key) == 1 and key.isalpha())):
            if not keyer.settle():
                keyer.held.append(key)
                return True
            begun, is_number = "", False
        if keyer.is_named and not begun and self._press_after_name(key, ticks, had_ended_entry, may_take_back):
            return True
        self._has_ended_entry = keyer.is_named and key == "enter"
        is_word = bool(begun) or key.isalpha() or bool(ticks.codes and ticks.codes.could_start(key))
        if len(key) != 1 or is_number or not is_word:
            return False
        if key != " ":
            self._read(begun.upper() + key.upper(), ticks)
        return True

    def _press_after_name(self, key: str, ticks: TickList, had_ended_entry: bool, may_take_back: bool) -> bool:
        keyer = self._keyer
        names = [place for place, word in enumerate(self._words) if word.keys in ticks.keys_by_name]
        if key == "backspace" and may_take_back and names:
            keyer.message = f"Took back {self._words[names[-1]].keys}."
            self._take_back(names[-1])
        elif key == "enter" and had_ended_entry:
            keyer.is_named = False
            return False
        elif key == "enter":
            self._has_ended_entry = True
        elif key == '"' or (key.isdigit() and had_ended_entry and not ticks.codes):
            keyer.refuse(f"this list is still open: name its next {ticks.noun}, or end it with *")
        else:
            return False
        return True

    def _read(self, begun: str, ticks: TickList) -> None:
        keyer, first = self._keyer, max(len(self._words) - _OPEN_TO_DOUBT, 0)
        recent = [word.keys for word in self._words[first:]]
        vocabulary = [*ticks.keys_by_name, *(ticks.codes.by_keys if ticks.codes else ())]
        readings = _readings("".join(recent) + begun, vocabulary)
        if not readings:
            keyer.typed = TypedLine(begun)
            # The whole width of a name is taken first, so that the keys held after it start at a name.
            if len(begun) > 1 or not keyer.is_named:
                keyer.refuse(f"{quoted(begun)} is not a {'code or a name' if ticks.codes else 'name'} here")
            return
        words, rest = min(readings, key=lambda reading: (len(reading[1]), len(reading[0])))
        kept = next((n for n, word in enumerate(recent) if words[n : n + 1] != [word]), len(recent))
        with keyer.draft.batch():
            self._take_back(first + kept)
            keyer.typed = None
            for word in words[kept:]:
                self._enter(word, ticks)
        if rest:
            keyer.typed = TypedLine(rest)

    def _enter(self, word: str, ticks: TickList) -> None:
        keyer = self._keyer
        self._words.append(_Word(word, keyer.cursor.key, keyer.is_named, keyer.draft.depth))
        if word in ticks.keys_by_name:
            keyer.go(keyer.cursor.layout.cells[ticks.keys_by_name[word]])
            keyer.is_named = True
            self.used_in.update(ticks.keys)
            keyer.enter(ticks.present)
        elif ticks.codes:
            keyer.enter_code(word, ticks.codes)
        self._left_at = (keyer.cursor.key, keyer.draft.depth) if keyer.cursor.ticks is ticks else ("", 0)

    def _take_back(self, place: int) -> None:
        """That word, and all after it."""
        if place < len(self._words):
            keyer, word = self._keyer, self._words[place]
            keyer.draft.rewind(word.depth)
            keyer.go(keyer.cursor.layout.cells[word.at])
            keyer.is_named = word.was_named
            del self._words[place:]
            self._left_at = (word.at, word.depth)


def without_its_answer(held: list[str], ticks: TickList) -> list[str]:
    """The keys held after a refused name. The answer that was meant for that name must not go to another."""
    held = [key for key in held if key != " "]
    if not ticks.codes:
        return list(dropwhile(str.isdigit, held))
    text = "".join(key if len(key) == 1 else "\n" for key in held).upper()
    names = tuple(ticks.keys_by_name)
    for answer in filter(text.startswith, ticks.codes.by_keys):
        if not text.startswith(names) or text[len(answer) :].startswith(names):
            return held[len(answer) :]
    return held


def _readings(text: str, vocabulary: list[str]) -> list[tuple[list[str], str]]:
    """Every way to split a text into whole words, and the start of one more."""
    if not text:
        return [([], "")]
    readings: list[tuple[list[str], str]] = []
    for word in filter(text.startswith, vocabulary):
        readings += [([word, *words], rest) for words, rest in _readings(text[len(word) :], vocabulary)]
    if any(word.startswith(text) and word != text for word in vocabulary):
        readings.append(([], text))
    return readings
