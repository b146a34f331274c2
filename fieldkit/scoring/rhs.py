"""The shape of the RHS form, as its three scoring methods read it."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache

from fieldkit.scoring.method import Method
from fieldkit.scoring.result import Award
from fieldkit.survey.codes import codes_in
from fieldkit.survey.conditions import Answers
from fieldkit.survey.tomlfile import TomlTable

BANKS = ("left", "right")
SIZES = ("major", "intermediate", "minor")
SPOT_CHECKS = range(1, 11)
SEEN = frozenset(("P", "E"))


class RhsMethod(Method):
    def row(self, name: str) -> tuple[str, ...]:
        """The keys of one row of the grid, such as `left.mods`, at the ten spot-checks."""
        return self.keys(f"spot.{number}.{name}" for number in SPOT_CHECKS)

    def sizes(self, structure: str) -> tuple[str, ...]:
        return self.keys((f"structure.{structure}.{size}" for size in SIZES), numeric=True)


@lru_cache(maxsize=1024)
def _scored_codes(answer: str | None) -> tuple[str, ...]:
    # Poached and bare is poached in every rule, and a cell that has both is poached once.
    return tuple(dict.fromkeys("PC" if code == "PC(B)" else code for code in codes_in(answer)))


def cells(answers: Answers, keys: Sequence[str]) -> list[tuple[str, ...]]:
    """The codes in each cell of a row."""
    return list(map(_scored_codes, map(answers.get, keys)))


def count_codes(row: Sequence[tuple[str, ...]]) -> dict[str, int]:
    """In how many of these cells each code stands."""
    counts: dict[str, int] = {}
    for cell in row:
        for code in cell:
            counts[code] = counts.get(code, 0) + 1
    return counts


def count_of(answers: Answers, keys: Sequence[str]) -> int:
    return sum([int(answers.get(key, 0)) for key in keys])


def at(spot_checks: int) -> str:
    return "at 1 spot-check" if spot_checks == 1 else f"at {spot_checks} spot-checks"


class Modifications:
    """The modification rows of one survey's spot-checks, which both editions of the HMS start from."""

    def __init__(
        self,
        banks: dict[str, list[tuple[str, ...]]],
        channel: list[tuple[str, ...]],
        substrate: list[str | None],
    ) -> None:
        self.banks = banks
        self.channel = channel
        self.substrate = substrate
        self.bank_counts = {bank: count_codes(row) for bank, row in banks.items()}
        self.channel_counts = count_codes(channel)
        self.reinforced_beds = ["RI" in mods or bed == "AR" for mods, bed in zip(channel, substrate, strict=True)]

    def missed(self, bank: str, codes: Sequence[str]) -> bool:
        """Whether no spot-check on this bank has any of the codes, so that the sweep-up may score instead."""
        return self.bank_counts[bank].keys().isdisjoint(codes)

    def on_banks(self, points: Mapping[str, float]) -> Iterator[Award]:
        for code, each in points.items():
            left, right = self.bank_counts["left"].get(code, 0), self.bank_counts["right"].get(code, 0)
            if left or right:
                yield Award((left + right) * each, f"bank {code} at {left} left and {right} right, {each} each")

    def in_channel(self, points: Mapping[str, float]) -> Iterator[Award]:
        for code, each in points.items():
            if count := self.channel_counts.get(code):
                yield Award(count * each, f"channel {code} {at(count)}, {each} each")


class ModificationMethod(RhsMethod):
    def prepare(self, table: TomlTable) -> None:
        self._bank_mods = {bank: self.row(f"{bank}.mods") for bank in BANKS}
        self._channel_mods, self._substrate = self.row("channel_mods"), self.row("substrate")

    def modifications(self, answers: Answers) -> Modifications:
        banks = {bank: cells(answers, keys) for bank, keys in self._bank_mods.items()}
        return Modifications(banks, cells(answers, self._channel_mods), list(map(answers.get, self._substrate)))
