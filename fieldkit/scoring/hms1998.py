"""Habitat Modification Score, 1998 rules: spot-checks, what only the sweep-up saw, and the whole site.

Every number, with its evidence, is in forms/rules/hms-1998.toml. Letters name the sections of the form.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from fieldkit.scoring.method import stepped
from fieldkit.scoring.result import Award, Score, tally
from fieldkit.scoring.rhs import BANKS, ModificationMethod, Modifications, any_seen, at, count_of
from fieldkit.survey.codes import codes_in
from fieldkit.survey.conditions import Answers
from fieldkit.survey.tomlfile import TomlTable
from fieldkit.survey.wording import counted

_FOOTBRIDGES = "structure.footbridges"  # not on the paper form, so an empty cell means none


@dataclass(frozen=True)
class BankProfile:
    """An artificial profile of section I. It scores on a bank where no spot-check has a code in `blocked_by`."""

    name: str
    cause: str  # its first item
    keys_by_bank: Mapping[str, Sequence[str]]
    blocked_by: Sequence[str]
    one_bank: float
    both_banks: float


@dataclass(frozen=True)
class Structure:
    """A structure that is counted in section D, and may also have been scored at a spot-check under its code."""

    name: str
    code: str
    count_keys: Sequence[str]
    points_each: float


class Hms1998(ModificationMethod):
    def score(self, answers: Answers, earlier: Mapping[str, Score]) -> Score:
        mods = self.modifications(answers)
        sweep_up = [
            *self._bank_profiles(answers, mods),
            *self._bed_and_management(answers, mods),
            *self._structures(answers, mods),
        ]
        parts = [
            tally("spot_checks", "Spot-checks", list(self._spot_checks(mods))),
            tally("sweep_up", "Sweep-up only", sweep_up),
            tally("whole_site", "Whole site", list(self._whole_site(answers))),
        ]
        return self.total(parts, answers, optional=_FOOTBRIDGES)

    def _spot_checks(self, mods: Modifications) -> Iterator[Award]:
        """Section E. Points for each record, except that poaching scores once, by its extent on either bank."""
        yield from mods.on_banks(self.bank_points)
        if beds := mods.reinforced_beds.count(True):
            yield Award(beds * self.reinforced_bed, f"bed reinforced {at(beds)}, {self.reinforced_bed} each", "bed")
        yield from mods.in_channel(self.channel_points)
        poached = 0
        for left, right in zip(mods.banks["left"], mods.banks["right"], strict=True):
            if "PC" in left or "PC" in right:
                poached += 1
        if poached:
            yield Award(stepped(self.poached_steps, poached), f"poached {at(poached)}", "bank.PC")

    def _bank_profiles(self, answers: Answers, mods: Modifications) -> Iterator[Award]:
        for profile in self.profiles:
            banks = [
                bank
                for bank, keys in profile.keys_by_bank.items()
                if any_seen(answers, keys) and mods.missed(bank, profile.blocked_by)
            ]
            if len(banks) == 2:
                yield Award(profile.both_banks, f"{profile.name} on both banks", profile.cause)
            elif banks:
                yield Award(profile.one_bank, f"{profile.name} on the {banks[0]} bank", profile.cause)

    def _bed_and_management(self, answers: Answers, mods: Modifications) -> Iterator[Award]:
        """An artificial bed that no spot-check had, and recent management (section P)."""
        if "AR" in codes_in(answers.get("extra_substrates")) and not any(mods.reinforced_beds):
            yield Award(self.artificial_bed, "artificial bed in column 11", "bed")
        for work in codes_in(answers.get("management")):
            if work in self.management_points:
                yield Award(self.management_points[work], work.replace("_", " "), work)

    def _structures(self, answers: Answers, mods: Modifications) -> Iterator[Award]:
        """Culverts, weirs and fords, less those that have scored at a spot-check."""
        for each in self.structures:
            in_section_d = count_of(answers, each.count_keys)
            at_spot_checks = mods.channel_counts.get(each.code, 0)
            if in_section_d > at_spot_checks:
                counts = f"{in_section_d} in section D less {at_spot_checks} {each.code}"
                points = (in_section_d - at_spot_checks) * each.points_each
                yield Award(points, f"{each.name}: {counts}, {each.points_each} each", each.name)

    def _whole_site(self, answers: Answers) -> Iterator[Award]:
        """Section D. Bridges, deflectors, and the share of the site that is impounded or realigned."""
        if bridges := count_of(answers, self.bridge_keys):
            footbridges = count_of(answers, [_FOOTBRIDGES])
            reason = f"{counted(bridges, 'bridge')} less {counted(footbridges, 'footbridge')}"
            yield Award(stepped(self.bridge_steps, bridges - footbridges), reason, "bridges")
        if deflectors := count_of(answers, self.deflector_keys):
            yield Award(stepped(self.deflector_steps, deflectors), counted(deflectors, "deflector"), "deflectors")
        for key, points_by_share in self.share_points.items():
            share = answers.get(key, "")
            if share in points_by_share:
                yield Award(points_by_share[share], f"{key}: {self.codes_of(key)[share]}", key)

    # The rest reads the rule file, in the same order.

    def prepare(self, table: TomlTable) -> None:
        super().prepare(table)
        self._read_spot_checks(table.table("spot_checks"))
        self._read_sweep_up(table.table("sweep_up"))
        self._read_whole_site(table.table("whole_site"))

    def _read_spot_checks(self, table: TomlTable) -> None:
        self.bank_points = self.points(table, "bank", "spot.1.left.mods")
        self.channel_points = self.points(table, "channel", "spot.1.channel_mods")
        self.reinforced_bed = table.number("reinforced_bed")
        self.poached_steps = table.steps("poached")

    def _read_sweep_up(self, table: TomlTable) -> None:
        self.profiles = [self._read_profile(entry) for entry in table.tables("profiles")]
        self.field("extra_substrates")
        self.artificial_bed = table.number("artificial_bed")
        self.management_points = self.points(table, "management", "management")
        points = table.table("structures")
        self.structures = [
            Structure("culverts", "CV", self.keys(["structure.culverts"], numeric=True), points.number("culverts")),
            Structure("weirs", "DA", self.sizes("weirs"), points.number("weirs")),
            Structure("fords", "FO", self.sizes("fords"), points.number("fords")),
        ]

    def _read_profile(self, table: TomlTable) -> BankProfile:
        items = table.texts("items")
        return BankProfile(
            name=table.text("name"),
            cause=next(iter(items), ""),
            keys_by_bank={bank: self.keys(f"profile.{bank}.{item}" for item in items) for bank in BANKS},
            blocked_by=self.codes(table, "blocked_by", "spot.1.left.mods"),
            one_bank=table.number("one_bank"),
            both_banks=table.number("both_banks"),
        )

    def _read_whole_site(self, table: TomlTable) -> None:
        self.field(_FOOTBRIDGES, numeric=True)
        self.bridge_keys = self.sizes("bridges")
        self.bridge_steps = table.steps("bridges")
        self.deflector_keys = self.sizes("deflectors")
        self.deflector_steps = table.steps("deflectors")
        self.share_points = {key: self.points(table, key, key) for key in ("impounded", "realigned")}
