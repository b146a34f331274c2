"""Where the species was found at the visit itself. Such a reach is never called plainly unsuitable."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field

from fieldkit.errors import AnswerError
from fieldkit.hsi.reaches import Reaches, yes_or_no
from fieldkit.hsi.variables import CATCH, not_habitat
from fieldkit.importers.roles import Role, words_of
from fieldkit.scoring.suitability import TROUT_CAUGHT, caught_trout

PRESENT = "low, but present"  # for a column of presences, which may be of any species
PRESENT_CAVEAT = "The species was found here, whatever the index says of the habitat."

_TROUT, _OTHER_TROUT = {"trout", "trutta"}, {"rainbow", "brook", "bull", "lake", "cutthroat", "stocked"}
_SPECIES = "catch.1.species"


@dataclass(frozen=True)
class Occupancy:
    low_verdicts: dict[int, str] = field(default_factory=dict)  # what to call a low index, in each row that found it
    headings: list[str] = field(default_factory=list)  # that were read

    def add(self, rows: Iterable[int], verdict: str, *headings: str | None) -> None:
        self.low_verdicts.update(dict.fromkeys(rows, verdict))
        self.headings.extend(heading for heading in headings if heading and heading not in self.headings)


def find_occupancy(reaches: Reaches, target: str = "") -> Occupancy:
    """From the catch, and from a column of presences: the `target` that a model was trained on, if that is here."""
    table, found = reaches.table, Occupancy()
    presence = (target and table.find(target.strip("'"))) or table.heading_for(Role.PRESENCE)
    found.add(_rows_with_some(reaches, presence), PRESENT, presence)
    for heading in table.columns:
        words = set(words_of(heading))
        if words & _TROUT and not words & _OTHER_TROUT and not_habitat(reaches, heading) == CATCH:
            found.add(_rows_with_some(reaches, heading), TROUT_CAUGHT, heading)
    if reaches.surveys:
        surveys = enumerate(reaches.surveys)
        found.add((row for row, survey in surveys if caught_trout(survey.form, survey.answers)), TROUT_CAUGHT)
        return found
    for species, count in _catch_columns(reaches).items():
        trout = {name for name in set(reaches.cells(species)) if name and _is_trout(reaches, name)}
        rows = enumerate(zip(reaches.cells(species), reaches.cells(count), strict=True))
        caught = (row for row, (name, number) in rows if name in trout and yes_or_no(number) != 0)
        found.add(caught, TROUT_CAUGHT, species, count)
    return found


def _rows_with_some(reaches: Reaches, heading: str | None) -> list[int]:
    cells = reaches.cells(heading)
    some = {text for text in set(cells) if yes_or_no(text) == 1}
    return [row for row, text in enumerate(cells) if text in some]


def _catch_columns(reaches: Reaches) -> dict[str, str | None]:
    """Each of a table's columns of species, with its column of counts."""
    table, counts = reaches.table, {}
    if species := table.heading_for(Role.TAXON) or table.find("species"):
        counts[species] = table.heading_for(Role.COUNT)
    for heading in table.columns:
        if (own := reaches.form.match(heading)) and own.key.startswith("catch.") and own.key.endswith(".species"):
            counts[heading] = table.find(own.key.replace(".species", ".count"))
    return counts


def _is_trout(reaches: Reaches, name: str) -> bool:
    with suppress(AnswerError):
        return caught_trout(reaches.form, {_SPECIES: reaches.form.require(_SPECIES).parse(name) or ""})
    return False
