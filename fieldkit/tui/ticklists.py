"""Lists of ticks or counts that are mostly absent, and the short name of each entry.

Both are worked out from the form, so that a team's own form has them, and so does a survey on an earlier definition.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import groupby, product, zip_longest
from string import ascii_uppercase

from fieldkit.survey.codes import CodeList
from fieldkit.survey.fields import Field
from fieldkit.survey.form import Form
from fieldkit.tui.layout import Cell, Layout, shape_of

_SHORTEST = 4  # fewer cells than this are no trouble to key in order
_CODE_ON_PAPER = re.compile(r"[A-Z][A-Z0-9]{0,3}")


@dataclass(frozen=True)
class Entry:
    name: str
    label: str
    brief: str  # its part of the key, in words; nothing if the name is that part


@dataclass(frozen=True, eq=False)
class TickList:
    keys: tuple[str, ...]  # in keying order
    keys_by_name: dict[str, str]  # in a grid that is keyed across, a name is the row's and then the column's
    rows: dict[str, Entry]  # by the key of each cell
    columns: dict[str, Entry]  # likewise, for the cells of such a grid
    codes: CodeList | None  # None for counts
    present: str  # what a name enters by itself

    def could_start(self, run: str) -> bool:
        return any(name.startswith(run) for name in self.keys_by_name)

    @property
    def entries(self) -> list[Entry]:
        """Each row, and then each column."""
        return list(dict.fromkeys((*self.rows.values(), *self.columns.values())))

    @property
    def noun(self) -> str:
        return "tick" if self.codes else "count"


@cache
def tick_lists(form: Form) -> dict[str, TickList]:
    """The list that each cell belongs to, by the cell's key."""
    cells = [cell for cell in Layout(form, shape_of(form, ())).order if not cell.section.repeats]
    runs = groupby(cells, key=lambda cell: (cell.group, cell.field.codes, _is_tick(cell.field)))
    found = [_tick_list(run) for (_, _, is_tick), each in runs if is_tick and len(run := list(each)) >= _SHORTEST]
    return {key: ticks for ticks in found for key in ticks.keys}


def _is_tick(field: Field) -> bool:
    if field.codes:
        return bool(field.absent) and len(field.codes.codes) > 1 and field.most == 1 and not field.extendable
    return bool(field.absent) and field.kind == "integer" and not field.other_units


def _tick_list(cells: Sequence[Cell]) -> TickList:
    codes = cells[0].field.codes
    lines = [list(line) for _, line in groupby(cells, key=lambda cell: cell.row)]
    everywhere = _shared_parts(cells)
    own_parts = [
        [part for part in _shared_parts(line) if part not in everywhere] or _shared_parts(line)[-1:] for line in lines
    ]
    labels = [line[0].row.label for line in lines]
    row_entries = _entries(["_".join(parts) for parts in own_parts], labels, codes)
    rows = {cell.key: entry for line, entry in zip(lines, row_entries, strict=True) for cell in line}
    columns: dict[str, Entry] = {}
    for line in (line for line in lines if len(line) > 1):
        headings = [cell.section.columns[cell.column] for cell in line]
        columns |= dict(zip((cell.key for cell in line), _entries(headings, headings, None), strict=True))
    by_name = {rows[key].name + (columns[key].name if key in columns else ""): key for key in rows}
    present = next(code.value for code in codes.codes if code.value != codes.absent) if codes else "1"
    return TickList(tuple(rows), by_name, rows, columns, codes, present)


def _shared_parts(cells: Sequence[Cell]) -> list[str]:
    """The parts between the dots that the keys of these cells have in common."""
    return [parts[0] for parts in zip_longest(*(cell.key.split(".") for cell in cells)) if len(set(parts)) == 1]


def _entries(sources: Sequence[str], labels: Sequence[str], codes: CodeList | None) -> list[Entry]:
    """A code in capitals is its own name. Any other gets two letters, and none gets letters that suit two alike."""
    names: dict[int, str] = {}

    def is_free(name: str) -> bool:
        overlaps = any(name.startswith(other) or other.startswith(name) for other in names.values())
        return not overlaps and not (codes and _could_be_answers(name, codes))

    for place, source in enumerate(sources):
        if _CODE_ON_PAPER.fullmatch(source) and is_free(source):
            names[place] = source
    choices = {place: _candidates(sources[place], labels[place], codes) for place in range(len(sources))}
    while waiting := [place for place in choices if place not in names]:
        wishes = {place: next(filter(is_free, choices[place]), "") for place in waiting}
        rivals = Counter(wishes.values())
        names |= {place: wish for place, wish in wishes.items() if wish and rivals[wish] == 1}
        for place in (place for place, wish in wishes.items() if not wish):
            spare = ("".join(letters) for size in (2, 3) for letters in product(ascii_uppercase, repeat=size))
            names[place] = next(filter(is_free, spare), f"#{place}.")
    return [
        Entry(names[place], label, "" if names[place] == source else source.replace("_", " "))
        for place, (source, label) in enumerate(zip(sources, labels, strict=True))
    ]


def _candidates(source: str, label: str, codes: CodeList | None) -> Iterator[str]:
    """Initials, then beginnings, then first and later letters. Those that start as an answer does come second."""
    words = re.findall("[A-Z]{2,}", source.upper()) or re.findall("[A-Z]{2,}", label.upper())
    plain = [words[0][0] + words[1][0]] if len(words) > 1 else []
    plain += [word[:2] for word in words]
    plain.sort(key=lambda name: bool(codes and name[0] in codes.by_keys))
    return iter(plain + [word[0] + letter for word in reversed(words) for letter in reversed(word[1:])])


def _could_be_answers(name: str, codes: CodeList) -> bool:
    """Whether someone who keys the cells in order might type these letters, as with PE, NO or the start of present."""
    if codes.could_start(name) or any(value.upper().startswith(name) for value in codes.meanings):
        return True
    return any(name.startswith(run) and codes.could_start(name[len(run)]) for run in codes.by_keys)
