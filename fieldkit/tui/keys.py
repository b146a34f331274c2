"""The keys, as `?` lists them. A test holds docs/keys.md to this."""

from collections.abc import Iterator, Mapping, Sequence

from fieldkit.writers.text import BLANK, Line, strong

Keys = Mapping[str, Sequence[tuple[str, str]]]

_EVERYWHERE = (
    ("? or F1", "this list (only F1 in the middle of a text)"),
    ("Ctrl+T", "sunlight theme on or off"),
    ("F9", "ASCII mode on or off"),
    ("Ctrl+Q", "quit"),
)

FORM_KEYS: Keys = {
    "Entering": (
        ("a code", "fills the cell and moves on; no Enter, either case"),
        ("P E -", "present, extensive, absent"),
        ("+", "then a code: adds it to the cell just filled"),
        ("Enter", "ends a number or a text; moves to the next cell to be keyed"),
        ("F2", "edits the cell's whole text"),
        ("Delete", "clears the cell"),
        ("Ctrl+Z", "undo"),
        ("Ctrl+Y", "redo"),
        ("Ctrl+P", "links a photo to this spot-check, or to the survey"),
    ),
    "In a list of ticks or counts": (
        ("a name", "marks that entry present, or counts 1: IG; the page shows the names"),
        ("IG E or RI 6", "the same, with another answer"),
        ("*", "marks all the others absent, or 0, and ends the list"),
        ("Backspace", "takes back the last name"),
    ),
    "Filling (answers already there are kept)": (
        ('"', "ditto: the previous spot-check's, bank's or row's answer, or the usual one"),
        ("=", "copies the rest of the previous spot-check or row"),
        (">", "repeats the cell just filled along its row"),
        ("*", "marks the rest of the section absent, or 0"),
        ("!", "marks the rest of the section not visible"),
    ),
    "At the measuring board (the catch's blank row)": (
        ("letters", "a species' code, which carries on; F2 takes any other name"),
        ("112 Enter", "a fish of that length"),
        ("112 15", "the same, weighing 15 g; + does for the space"),
        ("112x6 or x20", "six of that length, or twenty not measured; * does for x"),
        ("/", "starts the next pass; \\ goes back one"),
        ("Ctrl+Z", "takes back the last fish; Delete on its species removes an earlier one"),
        ("F8", "lengths in mm or in cm"),
        ("Enter Enter", "ends the catch, and asks whether an empty last pass was run"),
    ),
    "Moving": (
        ("Tab", "next cell, optional ones too; Shift+Tab goes back"),
        ("Backspace", "edits a number or text; from an empty cell or a code, goes back"),
        ("arrows", "move about the page; so does a click"),
        ("PgUp PgDn", "previous or next page"),
        ("Home End", "first or last cell of the page"),
        ("Ctrl+G", "goes to any field by name"),
        ("Ctrl+N", "goes to the next gap"),
        ("Ctrl+E", "makes keying stop at optional fields too, or skip them again"),
    ),
    "After a refused or unusual value": (
        ("Backspace", "corrects it, and stays in its cell"),
        ("Ctrl+K", "goes on, and enters the keys that were held meanwhile"),
        ("Ctrl+R", "shifts the cells just keyed by one, after a dropped or doubled key"),
        ("Esc", "gives up on it, and drops the held keys"),
    ),
    "The survey": (
        ("F3 or Ctrl+W", "the scores' working"),
        ("F4 or Ctrl+L", "before you leave the site: gaps and failed checks"),
        ("F5", "shows or hides suggestions for the gaps, in brackets"),
        ("F6", "accepts this cell's suggestion, marked ~ as inferred, and goes to the next"),
        ("F7", "conflicts, side by side"),
        ("Ctrl+O", "picks the site from the team's list"),
        ("Ctrl+S", "tries again after NOT SAVED; otherwise each cell is saved as it is entered"),
        ("Esc", "back to the home screen, if the form was opened from it"),
        *_EVERYWHERE,
    ),
}


def key_lines(keys: Keys) -> Iterator[Line]:
    for heading, entries in keys.items():
        yield strong(heading)
        yield from (Line(f"{key:<12}  {does}", indent=1) for key, does in entries)
        yield BLANK
