"""Habitat Modification Score, an estimate under the 2003 rules: the sum of nine sub-scores."""

from collections.abc import Iterator, Mapping, Sequence

from fieldkit.scoring.result import Award, Score, tally
from fieldkit.scoring.rhs import BANKS, SIZES, ModificationMethod, Modifications, count_of
from fieldkit.survey.conditions import Answers
from fieldkit.survey.tomlfile import TomlTable

_TITLES = {
    "reinforcement": "Reinforcement",
    "resectioning": "Resectioning",
    "berms_embankments": "Berms, embankments",
    "weirs": "Weirs",
    "bridges": "Bridges",
    "poaching": "Poaching",
    "fords": "Fords",
    "outfalls_deflectors": "Outfalls, deflectors",
}
_UNSEEN = {"NV", "NK"}


class _SubScore:
    """Any mix of spot-check codes, section I profiles, section D structures and impoundment."""

    def __init__(self, method: ModificationMethod, table: TomlTable) -> None:
        def points(name: str, key: str) -> dict[str, float]:
            return method.points(table, name, key) if name in table else {}

        self.bank, self.channel = points("bank", "spot.1.left.mods"), points("channel", "spot.1.channel_mods")
        self.impounded = points("impounded", "impounded")
        self.profiles = []
        for entry in table.tables("profiles"):
            item, blocked_by = entry.text("item"), method.codes(entry, "blocked_by", "spot.1.left.mods")
            for bank in BANKS:
                key = f"profile.{bank}.{item}"
                self.profiles.append((bank, item, key, blocked_by, method.points(entry, "points", key)))
        structures = table.table("structures", required=False)
        self.structures = [
            (key, f"{size} {name}", structures.table(name).number(size))
            for name in structures
            for size, key in zip(SIZES, method.sizes(name), strict=True)
        ]

    def awards(self, answers: Answers, mods: Modifications) -> Iterator[Award]:
        if self.bank or self.channel:
            yield from mods.on_banks(self.bank)
            yield from mods.in_channel(self.channel)
        for bank, item, key, blocked_by, points in self.profiles:
            if (extent := answers.get(key, "")) in points and mods.missed(bank, blocked_by):
                yield Award(points[extent], f"{bank} bank {item} is {extent}, in the sweep-up only")
        for key, name, each in self.structures:
            if count := int(answers.get(key, 0)):
                yield Award(count * each, f"{name}: {count}, {each} each")
        if (share := answers.get("impounded", "")) in self.impounded:
            yield Award(self.impounded[share], f"impounded: {share}")


class Hms2003(ModificationMethod):
    def prepare(self, table: TomlTable) -> None:
        super().prepare(table)
        culverts, reinforcement = table.table("culverts"), table.table("reinforcement")
        self.unseen, self.seen_extra = culverts.number("unseen"), culverts.number("seen_extra")
        self.between = culverts.number("between_spot_checks")
        self.culvert_count = self.keys(["structure.culverts"], numeric=True)
        self.materials = {bank: self.row(f"{bank}.material") for bank in BANKS}
        self.material_points = self.points(reinforcement, "materials", "spot.1.left.material")
        self.other_material, self.bed = reinforcement.number("other_material"), reinforcement.number("bed")
        self.sub_scores = {name: _SubScore(self, table.table(name)) for name in _TITLES}

    def score(self, answers: Answers, earlier: Mapping[str, Score]) -> Score:
        mods = self.modifications(answers)
        culverts: list[Award] = []
        open_channel: dict[tuple[str, float], int] = {}
        for spot, channel in enumerate(mods.channel):
            items = self._reinforcement(answers, mods, spot)
            if "CV" in channel:
                culverts.append(self._culvert(answers, mods, spot, items))
            else:
                for item in items:
                    open_channel[item] = open_channel.get(item, 0) + 1
        total, at_spots = count_of(answers, self.culvert_count), len(culverts)
        if total > at_spots:
            reason = f"{total} in section D less {at_spots} CV, {self.between} each"
            culverts.append(Award((total - at_spots) * self.between, reason))
        parts = [tally("culverts", "Culverts", culverts)]
        for name, sub_score in self.sub_scores.items():
            awards = list(sub_score.awards(answers, mods))
            if name == "reinforcement":
                awards[:0] = [Award(n * each, f"{item}: {n}, {each} each") for (item, each), n in open_channel.items()]
            parts.append(tally(name, _TITLES[name], awards))
        return self.total(parts, answers)

    def _reinforcement(self, answers: Answers, mods: Modifications, spot: int) -> list[tuple[str, float]]:
        """What is reinforced at one spot-check, out of its two banks and its bed."""
        items = []
        for bank, keys in self.materials.items():
            material = answers.get(keys[spot], "")
            if material in self.material_points:
                items.append((f"bank of {material}", self.material_points[material]))
            elif "RI" in mods.banks[bank][spot]:
                items.append(("RI on a bank not of artificial material", self.other_material))
        if mods.reinforced_beds[spot]:
            items.append(("reinforced bed", self.bed))
        return items

    def _culvert(self, answers: Answers, mods: Modifications, spot: int, items: Sequence[tuple[str, float]]) -> Award:
        """A culvert that can be seen into takes its reinforcement with it, out of the other sub-score."""
        entries = {mods.substrate[spot], *(answers.get(keys[spot]) for keys in self.materials.values())}
        entries.update(code for row in mods.banks.values() for code in row[spot])
        if entries <= _UNSEEN:
            return Award(self.unseen, f"spot-check {spot + 1}, not seen")
        items = [*items, ("culvert", self.seen_extra)]
        working = " + ".join(f"{item} {points}" for item, points in items)
        return Award(sum(points for _, points in items), f"spot-check {spot + 1}, seen: {working}")
