"""Habitat Quality Assessment: Raven et al. 1998 on the 2003 form. The sum of ten parts, with no cap.

Every number, with its evidence, is in forms/rules/hqa-1998.toml. Letters name the sections of the form.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache

from fieldkit.scoring.method import stepped
from fieldkit.scoring.result import Award, Part, Score, tally
from fieldkit.scoring.rhs import (
    BANKS,
    SEEN,
    SPOT_CHECKS,
    RhsMethod,
    RowKeys,
    any_seen,
    at,
    count_of,
    row_of,
    seen_among,
)
from fieldkit.survey.conditions import Answers
from fieldkit.survey.tomlfile import TomlTable


@dataclass(frozen=True)
class CountedPart:
    """A part that counts the spot-checks with each of its codes, such as the flow types."""

    rows: Mapping[str, RowKeys]  # by where they are: "channel", or "left bank" and "right bank"
    names: Mapping[str, str]  # of each code that scores: "RP (rippled)"
    sweep_up_keys: Mapping[str, str]  # of the codes that also have an item in section K


@dataclass(frozen=True)
class VegetationGroup:
    """Types of channel vegetation (section G) that score as one."""

    name: str
    spot_check_of: Mapping[str, int]  # the number of the spot-check, for each of its keys in the grid
    column_11_keys: Sequence[str]


class Hqa(RhsMethod):
    def score(self, answers: Answers, earlier: Mapping[str, Score]) -> Score:
        known = self._inherited_parts(earlier)
        parts = [
            known.get(name) or tally(name, title, awards_for(answers))
            for name, title, awards_for in (
                ("flow", "Flow types", self._flow_types),
                ("substrates", "Substrates", self._substrates),
                ("channel_features", "Channel features", self._channel_features),
                ("bank_features", "Bank features", self._bank_features),
                ("bank_veg", "Bank vegetation", self._bank_vegetation),
                ("point_bars", "Point bars", self._point_bars),
                ("channel_veg", "Channel vegetation", self._channel_vegetation),
                ("land_use", "Land use", self._land_use),
                ("trees", "Trees", self._trees),
                ("special", "Special features", self._special_features),
            )
        ]
        return self.total(parts, answers)

    def _inherited_parts(self, earlier: Mapping[str, Score]) -> dict[str, Part]:
        """The parts that the rule set which this one extends has scored already, by the same rules."""
        base = earlier.get(self.rules.extends or "")
        if not base or base.rules.name != self.rules.extends or base.gaps or base.faults:
            return {}
        inherited = self.rules.inherited if "counting" in self.rules.inherited else ()
        return {part.name: part for part in base.parts if part.name in inherited}

    def _by_spot_checks(self, part: CountedPart, answers: Answers) -> list[Award]:
        """Points by the number of spot-checks with a code (E), or once for the site if only the sweep-up (K) has it."""
        awards = []
        at_a_spot_check: set[str] = set()
        for place, keys in part.rows.items():
            counts = row_of(answers, keys).counts
            at_a_spot_check.update(counts)
            for code, name in part.names.items():
                if code in counts:
                    awards.append(self._for_spot_checks(place, name, counts[code]))
        for code, key in part.sweep_up_keys.items():
            if code not in at_a_spot_check and answers.get(key) in SEEN:
                awards.append(Award(self.sweep_up_only, f"{part.names[code]} in section K only"))
        return awards

    def _counted(self, place: str, what: str, count: int) -> Award:
        """The points for something at this many spot-checks."""
        reason = f"{what} {at(count)}" if place == "channel" else f"{place} {what} {at(count)}"
        return Award(self.points_by_count[count], reason)

    def _flow_types(self, answers: Answers) -> list[Award]:
        """Counted by spot-checks, with further points for items that only section K has, such as deadwater."""
        awards = self._by_spot_checks(self.flow_types, answers)
        for item, points in self.flow_item_points.items():
            if answers.get(f"feature.{item}") in SEEN:
                awards.append(Award(points, f"{item} in section K"))
        return awards

    def _substrates(self, answers: Answers) -> list[Award]:
        """Counted by spot-checks. A bed that is mostly not visible scores too."""
        awards = self._by_spot_checks(self.substrates, answers)
        hidden = list(map(answers.get, self.substrates.rows["channel"])).count("NV")
        if points := stepped(self.not_visible_steps, hidden):
            awards.append(Award(points, f"bed not visible {at(hidden)}"))
        return awards

    def _channel_features(self, answers: Answers) -> list[Award]:
        return self._by_spot_checks(self.channel_features, answers)

    def _bank_features(self, answers: Answers) -> list[Award]:
        return self._by_spot_checks(self.bank_features, answers)

    def _bank_vegetation(self, answers: Answers) -> list[Award]:
        """Section F. For each bank's face and top, the spot-checks with any scoring structure, counted together."""
        awards = []
        for place, keys in self.bank_veg_rows.items():
            if count := sum(map(self.bank_veg_codes.__contains__, map(answers.get, keys))):
                awards.append(self._for_spot_checks(place, self.bank_veg_name, count))
        return awards

    def _point_bars(self, answers: Answers) -> list[Award]:
        """Section C. Vegetated and unvegetated bars are added."""
        count = count_of(answers, self.point_bar_keys)
        if not count:
            return []
        return [Award(stepped(self.point_bar_steps, count), f"{count} counted in section C")]

    def _channel_vegetation(self, answers: Answers) -> list[Award]:
        """Section G. A spot-check counts once for a group, however many of the group's types it has."""
        awards = []
        for group in self.vegetation_groups:
            count = len({group.spot_check_of[key] for key in seen_among(answers, group.spot_check_of)})
            if count:
                awards.append(Award(stepped(self.channel_veg_steps, count), f"{group.name} {at(count)}"))
            elif any_seen(answers, group.column_11_keys):
                awards.append(Award(self.column_11_only, f"{group.name} in column 11 only"))
        return awards

    def _land_use(self, answers: Answers) -> list[Award]:
        return self._land_use_on("left", answers) + self._land_use_on("right", answers)

    def _land_use_on(self, bank: str, answers: Answers) -> list[Award]:
        """Section H. A wholly natural bank has a fixed score. Any other has that of the best use in each group."""
        extents = {use: answers[key] for use, key in self.land_use_keys[bank].items() if answers.get(key) in SEEN}
        uses = extents.keys()
        if uses and uses <= self.natural:
            return [Award(self.wholly_natural, f"{bank} bank has only {', '.join(uses)}")]
        if uses and answers.get(f"trees.{bank}") == "none" and uses <= self.natural | self.natural_if_treeless:
            return [Award(self.wholly_natural, f"{bank} bank has only {', '.join(uses)}, and is treeless")]
        awards = []
        for group, members in self.land_use_groups.items():
            if scored := [(self.land_use_points.get(extents[use], 0), use) for use in members if use in extents]:
                points, use = max(scored)
                awards.append(Award(points, f"{bank} bank {group}: {use} is {extents[use]}"))
        return awards

    def _trees(self, answers: Answers) -> list[Award]:
        """Section J. The extent of trees on each bank, then their features for the whole site."""
        awards = []
        for bank in BANKS:
            extent = answers.get(f"trees.{bank}", "")
            if points := self.tree_points.get(extent):
                awards.append(Award(points, f"{bank} bank trees: {extent}"))
        for item, points_by_extent in self.tree_feature_points.items():
            extent = answers.get(f"tree_feature.{item}", "")
            if points := points_by_extent.get(extent):
                awards.append(Award(points, f"{item} is {extent}"))
        return awards

    def _special_features(self, answers: Answers) -> list[Award]:
        """Section M. One score however many there are; or, in hqa-ea, points for each."""
        extents = {item: answers[key] for item, key in self.special_keys.items() if answers.get(key) in SEEN}
        if not extents:
            return []
        if self.special_each is None:
            return [Award(self.special_once, f"qualifies through {', '.join(extents)}")]
        return [Award(self.special_each.get(extent, 0), f"{item} is {extent}") for item, extent in extents.items()]

    # The rest reads the rule file, in the same order.

    def prepare(self, table: TomlTable) -> None:
        self.scale = self.classes.best_first(high_is_good=True)
        counting = table.table("counting")
        self.points_by_count = {count: stepped(counting.steps("spot_checks"), count) for count in SPOT_CHECKS}
        self._for_spot_checks = cache(self._counted)  # the same few lines of working serve every survey
        self.sweep_up_only = counting.number("sweep_up_only")
        self._read_counted_parts(table)
        self._read_bank_vegetation(table.table("bank_veg"))
        self.point_bar_keys = self.keys(["count.unveg_point_bars", "count.veg_point_bars"], numeric=True)
        self.point_bar_steps = table.table("point_bars").steps("count")
        self._read_channel_vegetation(table.table("channel_veg"))
        self._read_land_use(table.table("land_use"))
        self._read_trees(table.table("trees"))
        self._read_special_features(table.table("special"))

    def _read_counted_parts(self, table: TomlTable) -> None:
        flow, substrates = table.table("flow"), table.table("substrates")
        self.flow_types = self._counted_part(flow, {"channel": "flow"})
        self.flow_item_points = flow.each("sweep_up", TomlTable.number)
        self.keys(f"feature.{item}" for item in self.flow_item_points)
        self.substrates = self._counted_part(substrates, {"channel": "substrate"}, in_sweep_up=False)
        self.not_visible_steps = substrates.steps("not_visible")
        self.channel_features = self._counted_part(table.table("channel_features"), {"channel": "channel_features"})
        banks = {f"{bank} bank": f"{bank}.features" for bank in BANKS}
        self.bank_features = self._counted_part(table.table("bank_features"), banks)

    def _counted_part(self, table: TomlTable, row_names: Mapping[str, str], *, in_sweep_up: bool = True) -> CountedPart:
        rows = {place: self.row(name) for place, name in row_names.items()}
        first_key = f"spot.1.{next(iter(row_names.values()))}"
        meanings = self.codes_of(first_key)
        names = {code: f"{code} ({meanings[code]})" for code in self.codes(table, "codes", first_key)}
        sweep_up_keys = {}
        for code in names:
            if in_sweep_up and f"feature.{code}" in self.form.fields:  # chaotic flow has no item in section K
                sweep_up_keys[code] = self.field(f"feature.{code}").key
        return CountedPart(rows, names, sweep_up_keys)

    def _read_bank_vegetation(self, table: TomlTable) -> None:
        self.bank_veg_rows = {
            f"{bank} bank{zone}": self.row(f"{bank}.{zone}_veg") for bank in BANKS for zone in ("face", "top")
        }
        self.bank_veg_codes = self.codes(table, "codes", "spot.1.left.face_veg")
        self.bank_veg_name = " or ".join(self.bank_veg_codes)

    def _read_channel_vegetation(self, table: TomlTable) -> None:
        self.vegetation_groups = []
        for name, kinds in table.each("groups", TomlTable.texts).items():
            spot_check_of: dict[str, int] = {}
            for kind in kinds:
                spot_check_of.update(zip(self.row(f"veg.{kind}"), SPOT_CHECKS, strict=True))
            column_11_keys = self.keys(f"veg.{kind}" for kind in kinds)
            self.vegetation_groups.append(VegetationGroup(name, spot_check_of, column_11_keys))
        self.channel_veg_steps = table.steps("spot_checks")
        self.column_11_only = table.number("column_11_only")

    def _read_land_use(self, table: TomlTable) -> None:
        self.land_use_keys: dict[str, dict[str, str]] = {}  # by bank, then by use
        for bank in BANKS:
            start = f"land_use.{bank}."
            keys = self.keys(key for key in self.form.fields if key.startswith(start))
            self.land_use_keys[bank] = {key.removeprefix(start): key for key in keys}
        self.land_use_points = self.points(table, "points", "land_use.left.BL")
        self.land_use_groups = table.each("groups", TomlTable.texts)
        self.natural = set(table.texts("natural"))
        self.natural_if_treeless = set(table.texts("natural_if_treeless"))
        self.wholly_natural = table.number("wholly_natural")
        named = self.natural.union(self.natural_if_treeless, *self.land_use_groups.values())
        self.keys(f"land_use.left.{use}" for use in named)  # refuses a use that the form lacks

    def _read_trees(self, table: TomlTable) -> None:
        self.keys(f"trees.{bank}" for bank in BANKS)
        self.tree_points = self.points(table, "banks", "trees.left")
        features = table.table("features")
        self.tree_feature_points = {item: self.points(features, item, f"tree_feature.{item}") for item in features}

    def _read_special_features(self, table: TomlTable) -> None:
        self.special_keys = {item: self.field(f"special.{item}").key for item in table.texts("items")}
        self.special_each = table.each("each", TomlTable.number) if "each" in table else None
        if self.special_each is None:
            self.special_once = table.number("once")
