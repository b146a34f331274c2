"""Habitat Quality Assessment: Raven et al. 1998 on the 2003 form. The sum of ten parts, with no cap."""

from collections.abc import Iterator, Mapping, Sequence

from fieldkit.scoring.method import stepped
from fieldkit.scoring.result import Award, Score, tally
from fieldkit.scoring.rhs import BANKS, SEEN, SPOT_CHECKS, RhsMethod, at, cells, count_codes, count_of
from fieldkit.survey.conditions import Answers
from fieldkit.survey.tomlfile import TomlTable


class Hqa(RhsMethod):
    def prepare(self, table: TomlTable) -> None:
        counting = table.table("counting")
        self.band = [stepped(counting.steps("spot_checks"), n) for n in range(len(SPOT_CHECKS) + 1)]
        self.sweep_up_only = counting.number("sweep_up_only")
        self._prepare_spot_checks(table)
        self._prepare_vegetation(table.table("bank_veg"), table.table("channel_veg"))
        self._prepare_land_use(table.table("land_use"))
        self._prepare_trees(table.table("trees"))
        self.point_bar_keys = self.keys(["count.unveg_point_bars", "count.veg_point_bars"], numeric=True)
        self.point_bar_steps = table.table("point_bars").steps("count")
        special = table.table("special")
        self.special = {item: self.field(f"special.{item}").key for item in special.texts("items")}
        self.special_each = special.each("each", TomlTable.number) if "each" in special else None
        self.special_once = special.number("once") if self.special_each is None else 0

    def _prepare_spot_checks(self, table: TomlTable) -> None:
        # For each part: its rows of the grid by the bank they are on, and its codes with their section K keys.
        self.counted: dict[str, tuple[dict[str, tuple[str, ...]], dict[str, tuple[str, str | None]]]] = {}
        for part, rows in {
            "flow": {"": self.row("flow")},
            "substrates": {"": self.row("substrate")},
            "channel_features": {"": self.row("channel_features")},
            "bank_features": {f"{bank} bank ": self.row(f"{bank}.features") for bank in BANKS},
        }.items():
            first = next(iter(rows.values()))[0]
            codes = {}
            for code in self.codes(table.table(part), "codes", first):
                # Chaotic flow has no item in section K, and substrates have none at all.
                in_k = part != "substrates" and f"feature.{code}" in self.form.fields
                codes[code] = (
                    f"{code} ({self.codes_of(first)[code]})",
                    self.field(f"feature.{code}").key if in_k else None,
                )
            self.counted[part] = rows, codes
        items = table.table("flow").each("sweep_up", TomlTable.number)
        self.flow_items = [(item, self.field(f"feature.{item}").key, points) for item, points in items.items()]
        self.not_visible = table.table("substrates").steps("not_visible")

    def _prepare_vegetation(self, bank_veg: TomlTable, channel_veg: TomlTable) -> None:
        self.veg_rows = {
            f"{bank} bank{zone}": self.row(f"{bank}.{zone}_veg") for bank in BANKS for zone in ("face", "top")
        }
        self.veg_codes = self.codes(bank_veg, "codes", "spot.1.left.face_veg")
        self.veg_groups = {
            group: ([self.row(f"veg.{kind}") for kind in kinds], self.keys(f"veg.{kind}" for kind in kinds))
            for group, kinds in channel_veg.each("groups", TomlTable.texts).items()
        }
        self.veg_steps = channel_veg.steps("spot_checks")
        self.column_11_only = channel_veg.number("column_11_only")

    def _prepare_land_use(self, table: TomlTable) -> None:
        self.land_keys = {}
        for bank in BANKS:
            keys = self.keys(key for key in self.form.fields if key.startswith(f"land_use.{bank}."))
            self.land_keys[bank] = {key.rpartition(".")[2]: key for key in keys}
        self.land_points = self.points(table, "points", "land_use.left.BL")
        self.land_groups = table.each("groups", TomlTable.texts)
        self.natural, self.if_treeless = set(table.texts("natural")), set(table.texts("natural_if_treeless"))
        self.keys(f"land_use.left.{use}" for use in self.natural.union(self.if_treeless, *self.land_groups.values()))
        self.wholly_natural = table.number("wholly_natural")

    def _prepare_trees(self, table: TomlTable) -> None:
        self.keys(f"trees.{bank}" for bank in BANKS)
        self.tree_points = self.points(table, "banks", "trees.left")
        features = table.table("features")
        self.tree_features = {item: self.points(features, item, f"tree_feature.{item}") for item in features}

    def score(self, answers: Answers, earlier: Mapping[str, Score]) -> Score:
        parts = [
            tally("flow", "Flow types", [*self._by_spot_checks("flow", answers), *self._flow_items(answers)]),
            tally(
                "substrates",
                "Substrates",
                [*self._by_spot_checks("substrates", answers), *self._hidden_bed(answers)],
            ),
            tally("channel_features", "Channel features", [*self._by_spot_checks("channel_features", answers)]),
            tally("bank_features", "Bank features", [*self._by_spot_checks("bank_features", answers)]),
            tally("bank_veg", "Bank vegetation", [*self._bank_vegetation(answers)]),
            tally("point_bars", "Point bars", self._point_bars(answers)),
            tally("channel_veg", "Channel vegetation", [*self._channel_vegetation(answers)]),
            tally("land_use", "Land use", [award for bank in BANKS for award in self._land_use(answers, bank)]),
            tally("trees", "Trees", [*self._trees(answers)]),
            tally("special", "Special features", self._special(answers)),
        ]
        return self.total(parts, answers)

    def _by_spot_checks(self, part: str, answers: Answers) -> Iterator[Award]:
        """Points by the number of spot-checks with a code, or one for the site if only section K has it."""
        rows, codes = self.counted[part]
        found: set[str] = set()
        for bank, keys in rows.items():
            counts = count_codes(cells(answers, keys))
            found.update(counts)
            for code, (name, _) in codes.items():
                if code in counts:
                    yield Award(self.band[counts[code]], f"{bank}{name} {at(counts[code])}")
        for code, (name, in_k) in codes.items():
            if in_k and code not in found and answers.get(in_k) in SEEN:
                yield Award(self.sweep_up_only, f"{name} in section K only")

    def _flow_items(self, answers: Answers) -> Iterator[Award]:
        for item, key, points in self.flow_items:
            if answers.get(key) in SEEN:
                yield Award(points, f"{item} in section K")

    def _hidden_bed(self, answers: Answers) -> Iterator[Award]:
        hidden = list(map(answers.get, self.counted["substrates"][0][""])).count("NV")
        if points := stepped(self.not_visible, hidden):
            yield Award(points, f"bed not visible {at(hidden)}")

    def _bank_vegetation(self, answers: Answers) -> Iterator[Award]:
        for place, keys in self.veg_rows.items():
            row = list(map(answers.get, keys))
            if count := sum(map(row.count, self.veg_codes)):
                yield Award(self.band[count], f"{place} {' or '.join(self.veg_codes)} {at(count)}")

    def _point_bars(self, answers: Answers) -> list[Award]:
        count = count_of(answers, self.point_bar_keys)
        return [Award(stepped(self.point_bar_steps, count), f"{count} counted in section C")] if count else []

    def _channel_vegetation(self, answers: Answers) -> Iterator[Award]:
        for group, (rows, whole_site) in self.veg_groups.items():
            # A spot-check counts once, however many of the group's types it has.
            count = len({n for keys in rows for n, extent in enumerate(map(answers.get, keys)) if extent in SEEN})
            if count:
                yield Award(stepped(self.veg_steps, count), f"{group} {at(count)}")
            elif not SEEN.isdisjoint(map(answers.get, whole_site)):
                yield Award(self.column_11_only, f"{group} in column 11 only")

    def _land_use(self, answers: Answers, bank: str) -> Sequence[Award]:
        present = {use: answers[key] for use, key in self.land_keys[bank].items() if answers.get(key) in SEEN}
        treeless = answers.get(f"trees.{bank}") == "none"
        if present and present.keys() <= (self.natural | self.if_treeless if treeless else self.natural):
            because = "" if present.keys() <= self.natural else ", and is treeless"
            return [Award(self.wholly_natural, f"{bank} bank has only {', '.join(present)}{because}")]
        awards = []
        for group, uses in self.land_groups.items():
            if found := [(self.land_points.get(present[use], 0), use) for use in uses if use in present]:
                points, use = max(found)
                awards.append(Award(points, f"{bank} bank {group}: {use} is {present[use]}"))
        return awards

    def _trees(self, answers: Answers) -> Iterator[Award]:
        for bank in BANKS:
            extent = answers.get(f"trees.{bank}", "")
            if points := self.tree_points.get(extent):
                yield Award(points, f"{bank} bank trees: {extent}")
        for item, by_extent in self.tree_features.items():
            extent = answers.get(f"tree_feature.{item}", "")
            if points := by_extent.get(extent):
                yield Award(points, f"{item} is {extent}")

    def _special(self, answers: Answers) -> list[Award]:
        present = {item: answers[key] for item, key in self.special.items() if answers.get(key) in SEEN}
        if self.special_each is not None:
            return [Award(self.special_each.get(extent, 0), f"{item} is {extent}") for item, extent in present.items()]
        return [Award(self.special_once, f"qualifies through {', '.join(present)}")] if present else []
