"""Habitat Modification Score, an estimate under the 2003 rules: the sum of nine sub-scores.

Every number, with its evidence, is in forms/rules/hms-2003.toml. Letters name the sections of the form.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from fieldkit.scoring.result import Award, Score, tally
from fieldkit.scoring.rhs import BANKS, SIZES, ModificationMethod, Modifications, count_of
from fieldkit.survey.conditions import Answers
from fieldkit.survey.tomlfile import TomlTable

# Culverts and reinforcement come first, and have rules of their own.
_OTHER_SUB_SCORES = {
    "resectioning": "Resectioning",
    "berms_embankments": "Berms, embankments",
    "weirs": "Weirs",
    "bridges": "Bridges",
    "poaching": "Poaching",
    "fords": "Fords",
    "outfalls_deflectors": "Outfalls, deflectors",
}
_UNSEEN = {"NV", "NK"}  # not visible, not known


@dataclass(frozen=True)
class BankProfile:
    """An item of section I on one bank. It scores if no spot-check on that bank has a code in `blocked_by`."""

    bank: str
    item: str
    key: str
    blocked_by: Sequence[str]
    points_by_extent: Mapping[str, float]


@dataclass(frozen=True)
class Structure:
    """One size of a structure that is counted in section D."""

    name: str  # "major weirs"
    kind: str  # "weirs"
    key: str
    points_each: float


class SubScore:
    """Any mix of spot-check codes (E), bank profiles (I), structures (D) and impoundment (D)."""

    def __init__(self, method: ModificationMethod, table: TomlTable) -> None:
        def points_if_any(name: str, key: str) -> dict[str, float]:
            return method.points(table, name, key) if name in table else {}

        self.bank_points = points_if_any("bank", "spot.1.left.mods")
        self.channel_points = points_if_any("channel", "spot.1.channel_mods")
        self.impounded_points = points_if_any("impounded", "impounded")
        self.profiles = []
        for entry in table.tables("profiles"):
            item = entry.text("item")
            blocked_by = method.codes(entry, "blocked_by", "spot.1.left.mods")
            for bank in BANKS:
                key = f"profile.{bank}.{item}"
                self.profiles.append(BankProfile(bank, item, key, blocked_by, method.points(entry, "points", key)))
        self.structures = []
        structures = table.table("structures", required=False)
        for name in structures:
            for size, key in zip(SIZES, method.sizes(name), strict=True):
                self.structures.append(Structure(f"{size} {name}", name, key, structures.table(name).number(size)))

    def awards(self, answers: Answers, mods: Modifications) -> list[Award]:
        awards: list[Award] = []
        if self.bank_points:
            awards += mods.on_banks(self.bank_points)
        if self.channel_points:
            awards += mods.in_channel(self.channel_points)
        for profile in self.profiles:
            extent = answers.get(profile.key, "")
            if extent in profile.points_by_extent and mods.missed(profile.bank, profile.blocked_by):
                reason = f"{profile.bank} bank {profile.item} is {extent}, in the sweep-up only"
                awards.append(Award(profile.points_by_extent[extent], reason, profile.item))
        for structure in self.structures:
            if count := int(answers.get(structure.key, 0)):
                each = structure.points_each
                awards.append(Award(count * each, f"{structure.name}: {count}, {each} each", structure.kind))
        share = answers.get("impounded", "")
        if share in self.impounded_points:
            awards.append(Award(self.impounded_points[share], f"impounded: {share}", "impounded"))
        return awards


class Reinforced(NamedTuple):
    """One bank, or the bed, at one spot-check."""

    what: str
    points: float
    cause: str = "bank.RI"


class Hms2003(ModificationMethod):
    def prepare(self, table: TomlTable) -> None:
        super().prepare(table)
        culverts = table.table("culverts")
        self.unseen_culvert = culverts.number("unseen")
        self.seen_culvert_extra = culverts.number("seen_extra")
        self.culvert_between_spot_checks = culverts.number("between_spot_checks")
        self.culvert_count_keys = self.keys(["structure.culverts"], numeric=True)
        reinforcement = table.table("reinforcement")
        self.material_rows = {bank: self.row(f"{bank}.material") for bank in BANKS}
        self.material_points = self.points(reinforcement, "materials", "spot.1.left.material")
        self.other_material = reinforcement.number("other_material")
        self.reinforced_bed = reinforcement.number("bed")
        self.reinforcement_sweep_up = SubScore(self, reinforcement)
        self.sub_scores = {name: SubScore(self, table.table(name)) for name in _OTHER_SUB_SCORES}

    def score(self, answers: Answers, earlier: Mapping[str, Score]) -> Score:
        mods = self.modifications(answers)
        parts = [
            tally("culverts", "Culverts", self._culverts(answers, mods)),
            tally("reinforcement", "Reinforcement", self._reinforcement(answers, mods)),
        ]
        for name, title in _OTHER_SUB_SCORES.items():
            parts.append(tally(name, title, self.sub_scores[name].awards(answers, mods)))
        return self.total(parts, answers)

    def _culverts(self, answers: Answers, mods: Modifications) -> list[Award]:
        """Each CV spot-check, and then any further culverts that section D counts."""
        awards = [self._culvert_at(index, answers, mods) for index, codes in enumerate(mods.channel) if "CV" in codes]
        at_spot_checks = len(awards)
        in_section_d = count_of(answers, self.culvert_count_keys)
        if in_section_d > at_spot_checks:
            each = self.culvert_between_spot_checks
            reason = f"{in_section_d} in section D less {at_spot_checks} CV, {each} each"
            awards.append(Award((in_section_d - at_spot_checks) * each, reason, "culverts"))
        return awards

    def _culvert_at(self, index: int, answers: Answers, mods: Modifications) -> Award:
        """A culvert that cannot be seen into has a fixed score. Any other has its reinforcement's, and extra."""
        entries = {mods.substrate[index]}
        for bank in BANKS:
            entries.add(answers.get(self.material_rows[bank][index]))
            entries.update(mods.banks[bank][index])
        if entries <= _UNSEEN:
            return Award(self.unseen_culvert, f"spot-check {index + 1}, not seen", "culverts")
        items = [*self._reinforced_at(index, answers, mods), Reinforced("culvert", self.seen_culvert_extra)]
        working = " + ".join(f"{item.what} {item.points}" for item in items)
        return Award(sum(item.points for item in items), f"spot-check {index + 1}, seen: {working}", "culverts")

    def _reinforcement(self, answers: Answers, mods: Modifications) -> list[Award]:
        """The spot-checks, except those in a culvert, which have scored there; and then the sweep-up."""
        counts: dict[Reinforced, int] = {}
        for index, codes in enumerate(mods.channel):
            if "CV" not in codes:
                for item in self._reinforced_at(index, answers, mods):
                    counts[item] = counts.get(item, 0) + 1
        awards = [
            Award(n * item.points, f"{item.what}: {n}, {item.points} each", item.cause) for item, n in counts.items()
        ]
        return awards + self.reinforcement_sweep_up.awards(answers, mods)

    def _reinforced_at(self, index: int, answers: Answers, mods: Modifications) -> list[Reinforced]:
        """What is reinforced at one spot-check, out of its two banks and its bed. The first has the index 0."""
        items = []
        for bank, keys in self.material_rows.items():
            material = answers.get(keys[index], "")
            if material in self.material_points:
                items.append(Reinforced(f"bank of {material}", self.material_points[material]))
            elif "RI" in mods.banks[bank][index]:
                items.append(Reinforced("RI on a bank not of artificial material", self.other_material))
        if mods.reinforced_beds[index]:
            items.append(Reinforced("reinforced bed", self.reinforced_bed, "bed"))
        return items
