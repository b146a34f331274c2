"""Habitat Modification Score, 1998 rules: spot-checks, what only the sweep-up saw, and the whole site."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from fieldkit.scoring.method import stepped
from fieldkit.scoring.result import Award, Score, tally
from fieldkit.scoring.rhs import BANKS, SEEN, ModificationMethod, Modifications, at, count_of
from fieldkit.survey.codes import codes_in
from fieldkit.survey.conditions import Answers
from fieldkit.survey.tomlfile import TomlTable
from fieldkit.survey.wording import counted

_FOOTBRIDGES = "structure.footbridges"  # not on the paper form, so an empty cell means none
_SPOT_CHECK_CODES = {"culverts": "CV", "weirs": "DA", "fords": "FO"}


class _Profile(NamedTuple):
    name: str
    keys: dict[str, tuple[str, ...]]
    blocked_by: tuple[str, ...]
    points: tuple[float, float]


class Hms1998(ModificationMethod):
    def prepare(self, table: TomlTable) -> None:
        super().prepare(table)
        spots, sweep_up, site = table.table("spot_checks"), table.table("sweep_up"), table.table("whole_site")
        self.bank_points = self.points(spots, "bank", "spot.1.left.mods")
        self.channel_points = self.points(spots, "channel", "spot.1.channel_mods")
        self.reinforced_bed = spots.number("reinforced_bed")
        self.poached = spots.steps("poached")
        self.profiles = [
            _Profile(
                entry.text("name"),
                {bank: self.keys(f"profile.{bank}.{item}" for item in entry.texts("items")) for bank in BANKS},
                self.codes(entry, "blocked_by", "spot.1.left.mods"),
                (entry.number("one_bank"), entry.number("both_banks")),
            )
            for entry in sweep_up.tables("profiles")
        ]
        self.field("extra_substrates")
        self.artificial_bed = sweep_up.number("artificial_bed")
        self.management = self.points(sweep_up, "management", "management")
        self.structures = {
            name: (
                self.keys(["structure.culverts"], numeric=True) if name == "culverts" else self.sizes(name),
                sweep_up.table("structures").number(name),
            )
            for name in _SPOT_CHECK_CODES
        }
        self.field(_FOOTBRIDGES, numeric=True)
        self.bridges, self.bridge_steps = self.sizes("bridges"), site.steps("bridges")
        self.deflectors, self.deflector_steps = self.sizes("deflectors"), site.steps("deflectors")
        self.shares = {key: self.points(site, key, key) for key in ("impounded", "realigned")}

    def score(self, answers: Answers, earlier: Mapping[str, Score]) -> Score:
        mods = self.modifications(answers)
        parts = [
            tally("spot_checks", "Spot-checks", [*self._spot_checks(mods)]),
            tally("sweep_up", "Sweep-up only", [*self._profiles(answers, mods), *self._sweep_up(answers, mods)]),
            tally("whole_site", "Whole site", [*self._whole_site(answers)]),
        ]
        return self.total(parts, answers, optional=_FOOTBRIDGES)

    def _spot_checks(self, mods: Modifications) -> Iterator[Award]:
        yield from mods.on_banks(self.bank_points)
        if beds := sum(mods.reinforced_beds):
            yield Award(beds * self.reinforced_bed, f"bed reinforced {at(beds)}, {self.reinforced_bed} each")
        yield from mods.in_channel(self.channel_points)
        if poached := sum(["PC" in left or "PC" in right for left, right in zip(*mods.banks.values(), strict=True)]):
            yield Award(stepped(self.poached, poached), f"poached {at(poached)}")

    def _profiles(self, answers: Answers, mods: Modifications) -> Iterator[Award]:
        for profile in self.profiles:
            banks = [
                bank
                for bank, keys in profile.keys.items()
                if not SEEN.isdisjoint(map(answers.get, keys)) and mods.missed(bank, profile.blocked_by)
            ]
            if banks:
                where = "both banks" if len(banks) == 2 else f"the {banks[0]} bank"
                yield Award(profile.points[len(banks) - 1], f"{profile.name} on {where}")

    def _sweep_up(self, answers: Answers, mods: Modifications) -> Iterator[Award]:
        if "AR" in codes_in(answers.get("extra_substrates")) and not any(mods.reinforced_beds):
            yield Award(self.artificial_bed, "artificial bed in column 11")
        for work in codes_in(answers.get("management")):
            if work in self.management:
                yield Award(self.management[work], work.replace("_", " "))
        for name, (keys, points) in self.structures.items():
            code = _SPOT_CHECK_CODES[name]
            total, scored = count_of(answers, keys), mods.channel_counts.get(code, 0)
            if total > scored:
                yield Award(
                    (total - scored) * points,
                    f"{name}: {total} in section D less {scored} {code}, {points} each",
                )

    def _whole_site(self, answers: Answers) -> Iterator[Award]:
        bridges, footbridges = count_of(answers, self.bridges), count_of(answers, [_FOOTBRIDGES])
        if bridges:
            reason = f"{counted(bridges, 'bridge')} less {counted(footbridges, 'footbridge')}"
            yield Award(stepped(self.bridge_steps, bridges - footbridges), reason)
        if deflectors := count_of(answers, self.deflectors):
            yield Award(stepped(self.deflector_steps, deflectors), counted(deflectors, "deflector"))
        for key, points in self.shares.items():
            if (share := answers.get(key, "")) in points:
                yield Award(points[share], f"{key}: {self.codes_of(key)[share]}")
