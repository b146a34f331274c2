"""Keeping repeating rows apart. Two laptops both call their first fish `catch.1`, and those are two fish.

A row is known by the change that started it, and its number is only its place in someone's view. Each change is read
in the view that its writer had, which follows from its parents alone. Where views join, rows that want one number
are put one after another. This is part of the store's format: a stored change means what its writer saw.
"""

import itertools
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from fieldkit.store.change import IMPORT, ROWS_APART, Change
from fieldkit.store.descent import Descent, Write, heads_of
from fieldkit.survey.form import ROW, Form


class Place(NamedTuple):
    section: str
    number: int


class Start(NamedTuple):
    """Where a row began. These sort into the order in which rows keep their numbers."""

    at: str
    change: str
    place: Place


Row = frozenset[Start]  # more than one start where two turned out to be the same row
View = dict[Place, Row]  # the rows that hold anything
Cells = dict[str, frozenset[str | None]]  # by pattern; several values where they are in conflict


def has_branches(changes: Sequence[Change]) -> bool:
    """Without any, every change saw all before it, and rows keep the numbers that they were given."""
    return len({change.parents for change in changes}) < len(changes) or any(len(c.parents) > 1 for c in changes)


class RowNumbers:
    def __init__(self, changes: Sequence[Change], form: Form) -> None:
        self._form, self._descent = form, Descent(changes)
        self._writes: dict[Start, dict[str, list[Write]]] = {}
        self._rows_written: dict[str, View] = {}  # by change
        self._views: dict[str, View] = {}  # after each change
        for id_ in self._descent.order:
            self._read(self._descent.changes[id_])
        self.now = self.view_at(heads_of(changes))
        self._numbers = {start: place.number for place, row in self.now.items() for start in row}
        for start in sorted(self._writes.keys() - self._numbers.keys()):
            self._numbers[start] = self._number_for_emptied(start)

    def renumbered(self, change: Change) -> Change:
        """The change, with its rows under the numbers that they have now."""
        if change.id not in self._rows_written:
            return change
        values: dict[str, str | None] = {}
        for key, value in change.values.items():
            values |= dict.fromkeys(self.keys_now(key, self._rows_written[change.id]), value)
        return change.with_values(values)

    def keys_now(self, key: str, view: View) -> list[str]:
        """What a key of an earlier view is called now."""
        parts = self._form.row_key(key)
        row = view.get(Place(parts.section, parts.number)) if parts else None
        if not (parts and row):
            return [key]
        return [parts.pattern.replace(ROW, str(number)) for number in sorted({self._numbers[start] for start in row})]

    def view_at(self, heads: Sequence[str], *, apart: bool = True) -> View:
        """The rows as they are seen by someone who has these changes."""
        views = [self._views[head] for head in heads]
        if len(views) < 2:
            return views[0] if views else {}
        seen = self._descent.seen_by(heads)
        wanted: dict[Row, Place] = {}
        for place, row in dict.fromkeys(item for view in views for item in view.items()):
            same = [other for other in wanted if other & row or (not apart and wanted[other] == place)]
            wanted[row.union(*same)] = min([place, *(wanted.pop(other) for other in same)])
        wanted = {row: place for row, place in wanted.items() if self._cells(row, seen)}
        if apart:
            self._join_copies(wanted, views, seen)
        view: View = {}
        displaced = []
        for row in sorted(wanted, key=min):
            if view.setdefault(wanted[row], row) is not row:
                displaced.append(row)
        for row in displaced:
            section = wanted[row].section
            view[Place(section, _after_last(section, view))] = row
        return view

    def _read(self, change: Change) -> None:
        values = change.values
        # In format 1 rows of one number were fused, so that is how a change from then saw them.
        view = self.view_at(change.parents, apart=ROWS_APART in values)
        written: View = {}
        for key, value in values.items():
            if parts := self._form.row_key(key):
                place = Place(parts.section, parts.number)
                written[place] = view.get(place) or frozenset([Start(change.at, change.id, place)])
                for start in written[place]:
                    self._writes.setdefault(start, {}).setdefault(parts.pattern, []).append((change.id, value))
        if written:
            self._rows_written[change.id] = written
            seen = self._descent.lineage[change.id]
            emptied = {place for place, row in written.items() if not self._cells(row, seen)}
            if emptied or not written.keys() <= view.keys():
                view = {place: row for place, row in (view | written).items() if place not in emptied}
        self._views[change.id] = view

    def _cells(self, row: Row, seen: int) -> Cells:
        """What a row holds, going by a set of changes."""
        cells = {}
        for pattern in {pattern for start in row for pattern in self._writes[start]}:
            writes = {write for start in row for write in self._writes[start].get(pattern, ())}
            in_order = sorted(writes, key=lambda write: self._descent.bits[write[0]])
            values = frozenset(value for _, value in self._descent.latest(in_order, seen))
            if values - {None}:
                cells[pattern] = values
        return cells

    def _writers(self, row: Row) -> set[str]:
        return {id_ for start in row for writes in self._writes[start].values() for id_, _ in writes}

    def _join_copies(self, wanted: dict[Row, Place], views: Sequence[View], seen: int) -> None:
        """An imported row may be a copy of one that is here already, and must not be counted twice."""
        starts_in = [frozenset().union(*view.values()) for view in views]
        sides = {row: {n for n, starts in enumerate(starts_in) if starts & row} for row in wanted}
        new = sorted((row for row in wanted if len(sides[row]) < len(views)), key=min)
        imported = [row for row in new if self._descent.changes[min(row).change].origin.startswith(IMPORT)]
        past = {row: self._past(row, seen) for row in new} if imported else {}
        for row in imported:
            if row not in wanted:
                continue
            others = [other for other in new if other in wanted and not sides[other] & sides[row]]
            others.sort(key=lambda other: wanted[other] != wanted[row])
            first = self._cells(row, self._descent.lineage[min(row).change])
            is_whole_survey = not self._descent.changes[min(row).change].parents
            for other in others:
                if wanted[other] == wanted[row]:
                    is_copy = any(_alike(first, cells, but_for_one=is_whole_survey) for cells in past[other])
                else:
                    is_copy = is_whole_survey and first in past[other]
                if is_copy:
                    both = row | other
                    wanted[both] = min(wanted.pop(row), wanted.pop(other))
                    sides[both], past[both] = sides[row] | sides[other], past[row] + past[other]
                    new.append(both)
                    break

    def _past(self, row: Row, seen: int) -> list[Cells]:
        descent = self._descent
        return [self._cells(row, descent.lineage[id_]) for id_ in self._writers(row) if descent.bits[id_] & seen]

    def _number_for_emptied(self, start: Start) -> int:
        """An emptied row's history stays under its number, unless it would then be at odds with the row now there."""
        descent, section = self._descent, start.place.section
        emptied_by = descent.seen_by(self._writers(frozenset([start])))
        successors = (descent.changes[each.change] for each in self.now.get(start.place, ()))
        if all(not emptied_by & ~descent.seen_by(change.parents) for change in successors):
            return start.place.number
        taken = (Place(other.place.section, number) for other, number in self._numbers.items())
        return _after_last(section, itertools.chain(taken, (other.place for other in self._writes)))


def _after_last(section: str, places: Iterable[Place]) -> int:
    return max(place.number for place in places if place.section == section) + 1


def _alike(one: Cells, other: Cells, *, but_for_one: bool) -> bool:
    """A copy of a whole survey may have had a cell corrected, which then shows as a conflict."""
    if one.keys() != other.keys():
        return False
    differing = sum(one[pattern] != other[pattern] for pattern in one)
    return differing == 0 or (but_for_one and differing == 1 and len(one) > 1)
