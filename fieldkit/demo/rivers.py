"""Two constructed seasons on the two main rivers, with what was done to some reaches in between. Neither river exists.

Every reach has a River Habitat Survey. Some were also fished, and sampled for invertebrates with a QHEI.
"""

import csv
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from importlib.resources import files
from random import Random

from fieldkit.demo.catchment import BURN, WATER, River
from fieldkit.demo.pictures import photo_links
from fieldkit.demo.qhei import qhei_answers
from fieldkit.demo.rhs import constructed_survey
from fieldkit.demo.trout import fished_reach
from fieldkit.findings.measures import measures_named
from fieldkit.scoring import Rulebook
from fieldkit.store import Store
from fieldkit.store.forms import find_form
from fieldkit.survey.checks import review
from fieldkit.survey.form import Form
from fieldkit.survey.survey import Survey, parse_edits

SMUDGED = "water-05"  # a sheet with cells that cannot be read, for the tour to infer
UNVISITED = "water-10"  # on the list of sites, and still to do
EARLIER, LATEST = 2024, 2026

_UNREADABLE = ("spot.4.substrate", "spot.4.left.material", "spot.5.right.land_use")
_NOTE = "Constructed example; not a real survey."
_WEIR = {"structure.weirs.major": "1", "impounded": "ge33", "spot.5.channel_mods": "DA"}
_CULVERT = {"structure.culverts": "1", "spot.8.channel_mods": "CV"}
_POACHING = {f"spot.{spot}.{bank}.mods": "PC" for spot in range(2, 10) for bank in ("left", "right")}
_POACHING |= {"profile.left.poached": "E", "profile.right.poached": "E"}
_WALL = {f"spot.{spot}.left.{row}": code for spot in range(3, 9) for row, code in (("mods", "RI"), ("material", "CC"))}
_WALL |= {"profile.left.reinforced_whole": "E"}


@dataclass(frozen=True)
class _Reach:
    site: str
    river: River
    km: float
    modified: float  # from 0 to 1
    works: Mapping[str, str] = field(default_factory=dict)  # answers that record a weir, a wall or the like
    undone_by: str = ""  # the measure that takes those works away
    works_in: tuple[int, ...] = (EARLIER, LATEST)
    story: str = ""
    is_sampled: bool = False

    @property
    def upland(self) -> float:
        return 0.95 - 0.85 * self.km / self.river.length_km


_REACHES = (
    _Reach("water-01", WATER, 5, 0),
    _Reach("water-02", WATER, 9, 0.03, is_sampled=True),
    _Reach("water-03", WATER, 13, 0.03, _WEIR, "remove-weir", (EARLIER,), "The weir was removed in 2025.", True),
    _Reach("water-04", WATER, 17.5, 0.1),
    _Reach(SMUDGED, WATER, 21, 0.15),
    _Reach(
        "water-06", WATER, 25, 0.05, _WALL, "remove-reinforcement", (LATEST,), "The left bank was walled in 2025.", True
    ),
    _Reach("water-07", WATER, 29, 0.45, _WEIR, is_sampled=True),
    _Reach("water-08", WATER, 33, 0.4),
    _Reach("water-09", WATER, 36, 0.5, is_sampled=True),
    _Reach("burn-01", BURN, 3.5, 0),
    _Reach("burn-02", BURN, 5.5, 0.02, _POACHING, "fence-stock", (EARLIER,), "Stock were fenced out in 2025."),
    _Reach("burn-03", BURN, 7.5, 0, is_sampled=True),
    _Reach("burn-04", BURN, 9.5, 0.05, _CULVERT, "open-culvert", (LATEST,), "A new track crosses on a culvert."),
    _Reach("burn-05", BURN, 11.5, 0.08),
    _Reach("burn-06", BURN, 13.5, 0.12, _WALL, "remove-reinforcement", (EARLIER,), "The wall was taken out.", True),
    _Reach("burn-07", BURN, 15.5, 0.2),
    _Reach("burn-08", BURN, 17.5, 0.3, _WEIR),
    _Reach("burn-09", BURN, 19.5, 0.55, is_sampled=True),
)


def add_main_rivers(store: Store) -> None:
    forms, rulebook = {name: find_form(name, store) for name in ("rhs", "qhei", "trout")}, Rulebook()
    for day, reach in enumerate(_REACHES, 2):
        for year, habitat in _habitat_by_year(reach, forms["rhs"], rulebook).items():
            visit = {"site": reach.site, "date": f"{year}-06-{day:02}", "surveyor": "demo"}
            visit["notes"] = f"{_NOTE} {reach.story if year == LATEST else ''}".strip()
            habitat |= visit | reach.river.place("rhs", reach.km)
            if year == LATEST:
                habitat |= photo_links(habitat)
            kept = {key: value for key, value in habitat.items() if reach.site != SMUDGED or key not in _UNREADABLE}
            store.add(forms["rhs"], kept, origin="demo")
            for name, texts in _samples(reach, year, forms["qhei"]):
                texts |= visit | {"date": f"{year}-08-{day:02}"} | reach.river.place(name, reach.km)
                values = parse_edits(Survey("", forms[name], {}), texts)
                store.add(forms[name], {key: value for key, value in values.items() if value}, origin="demo")


def _habitat_by_year(reach: _Reach, form: Form, rulebook: Rulebook) -> dict[int, dict[str, str]]:
    """The first constructed survey that passes every check in both years. The smudged sheet is its site's only one."""
    chance, details = Random(reach.site), _unscored_answers(reach)
    measures = measures_named([reach.undone_by], form, rulebook) if reach.undone_by else []
    while True:
        built = details | constructed_survey(form, chance, reach.upland, reach.modified) | dict(reach.works)
        undone = built | {key: value for each in measures for key, value in each.edit.changes(built).items()}
        by_year = {year: dict(built if year in reach.works_in else undone) for year in (EARLIER, LATEST)}
        # The plants of the channel are never quite the same twice.
        other_summer = constructed_survey(form, chance, reach.upland, reach.modified)
        by_year[EARLIER] |= {key: value for key, value in other_summer.items() if "veg" in key.split(".")}
        if all(review(form, answers).status == "complete" for answers in by_year.values()):
            return {LATEST: by_year[LATEST]} if reach.site == SMUDGED else by_year


def _unscored_answers(reach: _Reach) -> dict[str, str]:
    """Those of the upland or the lowland example, with a channel that grows downstream."""
    rows = csv.reader((files(__package__) / "demo-rhs-details.csv").read_text(encoding="utf-8").splitlines())
    details = {key: upland if reach.upland > 0.5 else lowland for key, upland, lowland, _ in rows}
    fall_m = 480 * math.exp(-reach.km / 14)
    figures = {
        "dimension.water_width_m": _width_m(reach),
        "dimension.bankfull_width_m": 1.4 * _width_m(reach),
        "map.altitude_m": round(40 + fall_m),
        "map.slope_m_km": fall_m / 14,
        "map.source_altitude_m": 520,
    }
    answered = {key: value for key, value in details.items() if value}
    return answered | {key: f"{round(value, 1):g}" for key, value in figures.items()} | {"impacts": "-"}


def _width_m(reach: _Reach) -> float:
    return 2 + 0.2 * reach.km


def _samples(reach: _Reach, year: int, qhei: Form) -> Iterator[tuple[str, dict[str, str]]]:
    """A QHEI with invertebrates, and a fishing. Both are poorer where the reach is modified."""
    if not reach.is_sampled:
        return
    has_works = bool(reach.works) and year in reach.works_in
    quality = 0.85 - 0.9 * reach.modified - (0.2 if has_works else 0)
    yield "qhei", qhei_answers(qhei, 0.9 - 0.8 * reach.upland, quality, Random(reach.site))
    fishing = fished_reach(quality, 18 - 8 * reach.upland, _width_m(reach), Random(f"{reach.site} {year}"))
    yield "trout", fishing | {"barriers": "present" if has_works and reach.works == _WEIR else "absent"}
