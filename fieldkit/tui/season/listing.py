"""One of the home screen's views: its rows, and how they are filtered and sorted. Nothing here draws."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import lru_cache
from operator import attrgetter
from typing import NamedTuple

from fieldkit.team.attention import KINDS
from fieldkit.team.sites import STATES
from fieldkit.tui.line import TypedLine
from fieldkit.tui.wording import searchable

FACETS = ("state", "river", "surveyor", "form", "year")

_ORDER_OF_STATES = {
    state: f"{n:02}" for n, state in enumerate((*KINDS[:3], *STATES, *KINDS[4:], "complete", "approved"))
}
_OF_ANY_LENGTH = ("site", "river", "form", "surveyor", "note")
_FIGURES = re.compile(r"\d+")
_SHORTEST_ID = 4  # fewer letters would match the ids of surveys that nobody was looking for


class Row(NamedTuple):
    key: str  # what keeps the cursor on it when the rows are read again
    id: str  # of its survey, or of what is in conflict; for a site, of its latest survey, if any
    site: str
    river: str
    date: str
    form: str
    surveyor: str
    state: str
    note: str
    touched: int
    text: str  # all that typing searches, without case or accents

    @property
    def year(self) -> str:
        return self.date[:4]


@lru_cache(maxsize=100_000)
def natural(text: str) -> str:
    """Wye 2 comes before Wye 10, and what is empty comes last."""
    return _FIGURES.sub(lambda figures: figures[0].zfill(12), searchable(text)) or "\U0010ffff"


def _sort_key(name: str) -> Callable[[Row], str]:
    if name == "state":
        return lambda row: _ORDER_OF_STATES[row.state] + (row.note.zfill(4) if row.note.endswith("%") else "")
    value = attrgetter(name)
    return value if name == "date" else lambda row: natural(value(row))


class Listing:
    def __init__(self) -> None:
        self.rows: Sequence[Row] = []
        self.matches: list[Row] = []
        self.longest: dict[str, int] = {}  # by column
        self.typed = TypedLine()
        self.facets: dict[str, set[str]] = {}  # a row must have one of the values of each
        self.order, self.is_reversed = "", False  # with no order, the rows stay as they were given
        self.place = self.top = 0
        self._sorted: Sequence[Row] = []

    @property
    def current(self) -> Row | None:
        return self.matches[self.place] if self.matches else None

    @property
    def is_filtered(self) -> bool:
        return bool(self.typed.text.strip() or self.facets)

    def set_rows(self, rows: Sequence[Row], wanted: str | None = None) -> None:
        """The cursor stays on its row, or goes to the one that is `wanted`."""
        self.rows = rows
        self.longest = {name: max(map(len, map(attrgetter(name), rows)), default=0) for name in _OF_ANY_LENGTH}
        self._sort()
        self._filter(wanted or (self.current and self.current.key))

    def sort_by(self, name: str) -> None:
        """Choosing the same order again turns it round."""
        self.is_reversed = not self.is_reversed if name == self.order else name == "date"
        self.order, self.place = name, 0
        self._sort()
        self._filter()

    def type(self, key: str) -> None:
        before = self.typed.text
        self.typed.press(key)
        if self.typed.text != before:
            self.place = 0
            self._filter()

    def toggle(self, facet: str, value: str) -> None:
        values = self.facets.pop(facet, set()) ^ {value}
        if values:
            self.facets[facet] = values
        self.place = 0
        self._filter()

    def clear(self) -> None:
        self.typed, self.facets = TypedLine(), {}
        self._filter(self.current and self.current.key)

    def values_of(self, facet: str) -> list[tuple[str, int]]:
        """Each with its number of rows. Spellings that differ only in case are one."""
        counts: Counter[str] = Counter()
        spellings: dict[str, str] = {}
        for value, count in Counter(map(attrgetter(facet), self.rows)).most_common():
            counts[spellings.setdefault(value.casefold(), value)] += count
        order = _ORDER_OF_STATES.__getitem__ if facet == "state" else natural
        return [(value, counts[value]) for value in sorted(filter(None, counts), key=order)]

    def description(self) -> str:
        said = [f"{facet} {', '.join(sorted(values))}" for facet, values in self.facets.items()]
        return "; ".join([*said, f"matching '{self.typed.text.strip()}'"] if self.typed.text.strip() else said)

    def _sort(self) -> None:
        if self.order:
            self._sorted = sorted(self.rows, key=_sort_key(self.order), reverse=self.is_reversed)
        else:
            self._sorted = self.rows[::-1] if self.is_reversed else self.rows

    def _filter(self, wanted: str | None = None) -> None:
        rows, typed = self._sorted, searchable(self.typed.text).strip()
        for facet, values in self.facets.items():
            value_of, allowed = attrgetter(facet), {value.casefold() for value in values}
            rows = [row for row in rows if value_of(row).casefold() in allowed]
        for word in typed.split():
            may_be_id = len(word) >= _SHORTEST_ID
            rows = [row for row in rows if word in row.text or (may_be_id and row.id.startswith(word))]
        self.matches = list(rows)
        if typed and not self.order:  # wye-1 is wanted before wye-12
            self.matches.sort(key=lambda row: searchable(row.site) != typed)
        places = (place for place, row in enumerate(self.matches) if row.key == wanted)
        self.place = max(min(next(places, self.place) if wanted else self.place, len(self.matches) - 1), 0)
