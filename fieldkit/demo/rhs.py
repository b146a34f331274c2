"""Constructed River Habitat Surveys, with features that run along the river. None describes a real one.

Each site has a gradient and a degree of modification. Those set how likely each code is, and a spot-check tends to
repeat the one before it. The sweep-up holds what the spot-checks saw, and sometimes more.
"""

import math
import random
from collections import Counter
from collections.abc import Iterator, Mapping

from fieldkit.survey.form import Form

_SPOTS, _BANKS = range(1, 11), ("left", "right")
_PERSISTENCE = 0.6

# Where along the scale from lowland (0) to upland (1) each code is most at home.
_FLOWS = {"NP": 0, "SM": 0.15, "RP": 0.45, "UW": 0.65, "BW": 0.85, "CH": 1}
_BEDS = {"SI": 0, "SA": 0.2, "GP": 0.45, "CO": 0.7, "BO": 0.9, "BE": 1}
_MATERIALS = {"CL": 0, "EA": 0.3, "GS": 0.65, "CO": 0.8, "BO": 0.95}
_LAND = {"TL": 0, "IG": 0.25, "TH": 0.35, "BL": 0.55, "SH": 0.6, "RP": 0.75, "MH": 1}
_BANK_FEATURES = {"VS": 0.2, "EC": 0.45, "SC": 0.5, "VP": 0.5, "PB": 0.6, "SB": 0.75}
_CHANNEL_FEATURES = {"VB": 0.3, "MB": 0.6, "RO": 0.9, "EB": 1}
_PLANTS = {"free_floating": 0, "floating_rooted": 0.05, "emergent_reeds": 0.15, "emergent_herbs": 0.25, "mosses": 0.95}
_PLANTS |= {"submerged_linear": 0.2, "submerged_broad": 0.2, "submerged_fine": 0.45, "amphibious": 0.35, "algae": 0.3}
_SPECIAL = {
    "reed_fringe": 0.1,
    "backwater": 0.3,
    "debris_dam": 0.6,
    "cascade": 0.95,
    "large_boulders": 0.9,
    "flush": 0.9,
}
_PROFILES = {"RS": "resectioned", "RI": "reinforced_toe", "EM": "embanked", "PC": "poached"}
_TREES = ("none", "isolated", "regular", "clumps", "semi_continuous", "continuous")


class _Site:
    def __init__(self, form: Form, random_state: random.Random, upland: float, modified: float) -> None:
        self.form, self.random, self.upland, self.modified = form, random_state, upland, modified
        self.answers: dict[str, str] = {}

    def suited(self, homes: Mapping[str, float], scale: float = 1) -> dict[str, float]:
        return {code: scale * math.exp(-(((self.upland - home) / 0.25) ** 2)) + 0.005 for code, home in homes.items()}

    def pick(self, odds: Mapping[str, float]) -> str:
        return self.random.choices(list(odds), list(odds.values()))[0]

    def run(self, row: str, odds: Mapping[str, float], persistence: float = _PERSISTENCE) -> Counter[str]:
        codes = [self.pick(odds)]
        for _ in _SPOTS[1:]:
            codes.append(codes[-1] if self.random.random() < persistence else self.pick(odds))
        self.answers |= {f"spot.{spot}.{row}": code for spot, code in zip(_SPOTS, codes, strict=True)}
        return Counter(part for code in codes for part in code.split("+"))

    def extent(self, key: str, spot_checks: int, chance: float) -> None:
        if key in self.form.fields:
            seen = spot_checks or self.random.random() < chance
            self.answers[key] = "E" if spot_checks > 3 else "P" if seen else "-"

    def count(self, mean: float) -> str:
        return str(sum(self.random.random() < mean / 20 for _ in range(20)))

    def bank(self, bank: str) -> Counter[str]:
        modified = self.modified
        mods = self.run(
            f"{bank}.mods",
            {"NO": 1 - modified, "RS": modified, "RS+RI": modified**2, "RS+EM": modified / 4, "PC": 0.06},
            0.7,
        )
        self.run(f"{bank}.material", self.suited(_MATERIALS), 0.7)
        for spot in _SPOTS:
            if "RI" in self.answers[f"spot.{spot}.{bank}.mods"]:
                self.answers[f"spot.{spot}.{bank}.material"] = self.pick({"CC": 2, "BR": 1, "GA": 1})
        land = self.run(f"{bank}.land_use", self.suited(_LAND) | {"SU": 2 * modified**2}, 0.8)
        wooded = (land["BL"] + land["SH"]) / 10
        for zone in ("top", "face"):
            self.run(
                f"{bank}.{zone}_veg",
                {"B": 0.05 + modified / 2, "U": 1.1 - wooded, "S": 0.6 + wooded, "C": 0.05 + wooded},
            )
        for use in (*_LAND, "SU", "WL"):
            self.extent(f"land_use.{bank}.{use}", land[use], 0.15)
        for code, profile in _PROFILES.items():
            self.extent(f"profile.{bank}.{profile}", mods[code], modified / 3)
        for profile in ("vertical", "steep", "gentle"):
            self.extent(f"profile.{bank}.{profile}", self.random.randint(0, 5) + (profile == "steep"), 0)
        self.answers[f"trees.{bank}"] = _TREES[
            min(5, int(1 + 4 * wooded + 2.2 * self.random.random() - self.upland / 2))
        ]
        return self.run(f"{bank}.features", {"NO": 2 + 9 * modified} | self.suited(_BANK_FEATURES, 0.3), 0.25)

    def survey(self) -> dict[str, str]:
        modified, answers = self.modified, self.answers
        seen = self.run("flow", self.suited(_FLOWS), 0.4) + self.bank("left") + self.bank("right")
        seen += self.run("channel_features", {"NO": 1.5} | self.suited(_CHANNEL_FEATURES, 0.4), 0.3)
        self.run("substrate", self.suited(_BEDS))
        channel = self.run("channel_mods", {"NO": 1 - modified, "RS": modified**1.5}, 0.8)
        for code, odds in self.suited(_FLOWS | _BANK_FEATURES | _CHANNEL_FEATURES | {"deadwater": 0.3}, 0.4).items():
            self.extent(f"feature.{code}", seen[code], odds)
        for plant, odds in self.suited(_PLANTS).items():
            odds *= self.random.random()
            found = self.run(f"veg.{plant}", {"-": 0.6, "P": odds, "E": odds / 4}, 0.5)
            self.extent(f"veg.{plant}", min(found["P"], 1) + found["E"], odds / 2)
        for item, odds in self.suited(_SPECIAL, 0.35).items():
            self.extent(f"special.{item}", 0, odds)
        trees = sum(_TREES.index(answers[f"trees.{bank}"]) for bank in _BANKS)
        for item in ("shading", "boughs", "bank_roots", "underwater_roots", "fallen_trees", "woody_debris"):
            self.extent(f"tree_feature.{item}", int(self.random.random() * trees * 0.6), 0)
        for key, mean in {
            "bridges.minor": 0.3 + modified,
            "outfalls.minor": 2 * modified,
            "weirs.intermediate": modified / 2,
        }.items():
            answers[f"structure.{key}"] = self.count(mean)
        answers["count.riffles"], answers["count.pools"] = self.count(6 * self.upland), self.count(3 * self.upland)
        answers["count.unveg_point_bars"] = str(seen["PB"] + (answers["feature.PB"] != "-"))
        answers["count.veg_point_bars"] = str(seen["VP"] + (answers["feature.VP"] != "-"))
        answers["realigned"] = self.pick({"no": 1 - modified, "lt33": modified / 3, "ge33": modified**2})
        answers["overdeepened"] = "ge33" if channel["RS"] > 5 else "no"
        answers["impounded"] = "lt33" if answers["structure.weirs.intermediate"] != "0" else "no"
        answers["management"] = self.pick({"-": 1, "weed_cutting": modified / 2, "bank_mowing": modified / 2})
        return answers


def constructed_survey(form: Form, random_state: random.Random, upland: float, modified: float) -> dict[str, str]:
    """Every field that a score reads. `upland` and `modified` run from 0 to 1, and all else is absent."""
    scored = ("structure.", "land_use.", "profile.", "feature.", "special.", "extra_substrates")
    absent = {key: cell.absent for key, cell in form.fields.items() if key.startswith(scored) and cell.absent}
    return absent | _Site(form, random_state, upland, modified).survey()


def constructed_surveys(form: Form, count: int, random_state: int = 0, name: str = "reach") -> Iterator[dict[str, str]]:
    """Surveys of sites of every character. The lowland ones are the more modified."""
    generator = random.Random(random_state)
    for number in range(1, count + 1):
        header = {"site": f"{name}-{number:02}", "date": "2026-06-20", "notes": "Constructed; not a real survey."}
        upland = generator.random()
        yield header | constructed_survey(form, generator, upland, generator.random() ** 2 * (1.1 - upland))
