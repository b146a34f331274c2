"""The shape of the RHS form, as its three scoring methods read it."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import compress
from typing import NamedTuple

from fieldkit.scoring.method import Method
from fieldkit.scoring.result import Award
from fieldkit.survey.codes import codes_in
from fieldkit.survey.conditions import Answers
from fieldkit.survey.tomlfile import TomlTable

BANKS = ("left", "right")
SIZES = ("major", "intermediate", "minor")
SPOT_CHECKS = range(1, 11)
SEEN = frozenset(("P", "E"))  # present or extensive

RowKeys = tuple[str, ...]  # the keys of one row of the grid, at spot-checks 1 to 10
CellCodes = tuple[str, ...]  # the codes in one cell


class RhsMethod(Method):
    def row(self, name: str) -> RowKeys:
        """The keys of one row of the grid, such as `left.mods`, at the ten spot-checks."""
        return self.keys(f"spot.{number}.{name}" for number in SPOT_CHECKS)

    def sizes(self, structure: str) -> tuple[str, ...]:
        """The keys of a structure's counts in section D: major, intermediate and minor."""
        return self.keys((f"structure.{structure}.{size}" for size in SIZES), numeric=True)


class Row(NamedTuple):
    """One row of the grid, at the ten spot-checks."""

    cells: tuple[CellCodes, ...]
    counts: Mapping[str, int]  # in how many of the cells each code stands


@lru_cache(maxsize=1024)
def _scored_codes(answer: str | None) -> CellCodes:
    # Poached and bare is poached in every rule, and a cell that has both is poached once.
    return tuple(dict.fromkeys("PC" if code == "PC(B)" else code for code in codes_in(answer)))


@lru_cache(maxsize=1024)  # two editions of each score read the same rows
def _row(*answers: str | None) -> Row:
    cells = tuple(map(_scored_codes, answers))
    counts: dict[str, int] = {}
    for cell in cells:
        for code in cell:
            counts[code] = counts.get(code, 0) + 1
    return Row(cells, counts)


def row_of(answers: Answers, keys: RowKeys) -> Row:
    return _row(*map(answers.get, keys))


def count_of(answers: Answers, keys: Sequence[str]) -> int:
    """The sum of some counts, with 0 for any that is unanswered."""
    return sum([int(answers.get(key, 0)) for key in keys])


def any_seen(answers: Answers, keys: Sequence[str]) -> bool:
    """Whether any of these items is present or extensive."""
    return not SEEN.isdisjoint(map(answers.get, keys))


def seen_among(answers: Answers, keys: Collection[str]) -> Iterator[str]:
    """The keys of those items that are present or extensive."""
    return compress(keys, map(SEEN.__contains__, map(answers.get, keys)))


def at(spot_checks: int) -> str:
    return "at 1 spot-check" if spot_checks == 1 else f"at {spot_checks} spot-checks"


class Modifications:
    """The modification rows of one survey's spot-checks (section E), which both editions of the HMS start from."""

    def __init__(self, left: Row, right: Row, channel: Row, substrate: Sequence[str | None]) -> None:
        self.banks = {"left": left.cells, "right": right.cells}
        self.channel = channel.cells
        self.substrate = substrate
        self.bank_counts = {"left": left.counts, "right": right.counts}
        self.channel_counts = channel.counts
        self.reinforced_beds = ["RI" in mods or bed == "AR" for mods, bed in zip(self.channel, substrate, strict=True)]

    def missed(self, bank: str, codes: Sequence[str]) -> bool:
        """Whether no spot-check on this bank has any of the codes, so that the sweep-up may score instead."""
        return self.bank_counts[bank].keys().isdisjoint(codes)

    def on_banks(self, points: Mapping[str, float]) -> Iterator[Award]:
        """Points for a code at each spot-check, with each bank counted apart."""
        for code, each in points.items():
            left = self.bank_counts["left"].get(code, 0)
            right = self.bank_counts["right"].get(code, 0)
            if left or right:
                reason = f"bank {code} at {left} left and {right} right, {each} each"
                yield Award((left + right) * each, reason, f"bank.{code}")

    def in_channel(self, points: Mapping[str, float]) -> Iterator[Award]:
        """Points for a code in the channel at each spot-check."""
        for code, each in points.items():
            if count := self.channel_counts.get(code):
                yield Award(count * each, f"channel {code} {at(count)}, {each} each", f"channel.{code}")


class ModificationMethod(RhsMethod):
    """Either edition of the Habitat Modification Score."""

    def prepare(self, table: TomlTable) -> None:
        self.scale = self.classes.best_first(high_is_good=False)
        self._bank_mods = {bank: self.row(f"{bank}.mods") for bank in BANKS}
        self._channel_mods = self.row("channel_mods")
        self._substrate = self.row("substrate")

    def modifications(self, answers: Answers) -> Modifications:
        return Modifications(
            left=row_of(answers, self._bank_mods["left"]),
            right=row_of(answers, self._bank_mods["right"]),
            channel=row_of(answers, self._channel_mods),
            substrate=list(map(answers.get, self._substrate)),
        )
