"""A constructed RHS season: two rivers, surveyed from their sources down. Neither exists."""

import csv
from collections.abc import Iterator
from importlib.resources import files
from itertools import islice

from fieldkit.demo.rhs import constructed_surveys
from fieldkit.store import Store
from fieldkit.store.forms import find_form
from fieldkit.survey.checks import review
from fieldkit.survey.form import Form

SMUDGED = "water-05"  # a sheet with cells that cannot be read, for the tour to infer

_RIVERS = {"water": ("Constructed Water", "NY"), "burn": ("Constructed Burn", "NT")}  # with their grid squares
_ON_A_RIVER = 9
_UNREADABLE = ("spot.4.substrate", "spot.4.left.material", "spot.5.right.land_use")


def add_rhs_season(store: Store) -> None:
    form = find_form("rhs", store)
    whole = _complete_surveys(form)
    for prefix, (river, square) in _RIVERS.items():
        reaches = sorted(islice(whole, _ON_A_RIVER), key=lambda answers: -int(answers["count.riffles"]))
        for number, answers in enumerate(reaches, 1):
            site, east = f"{prefix}-{number:02}", 2000 + 400 * number
            answers |= {"site": site, "river": river, "date": f"2026-06-{number + 1:02}"}
            answers |= {"map.source_distance_km": str(4 * number)}
            answers |= {
                f"position.{at}": f"{square} {east + 25 * n} 4000" for n, at in enumerate(("spot1", "spot6", "end"))
            }
            kept = {key: value for key, value in answers.items() if site != SMUDGED or key not in _UNREADABLE}
            store.add(form, kept, origin="demo")


def _complete_surveys(form: Form) -> Iterator[dict[str, str]]:
    """Those that pass every check, with the unscored answers of the lowland example."""
    rows = csv.reader((files(__package__) / "demo-rhs-details.csv").read_text(encoding="utf-8").splitlines())
    details = {key: lowland for key, _, lowland, _ in rows if lowland} | {"impacts": "-"}
    for answers in constructed_surveys(form, 10_000, random_state=2026):
        if review(form, details | answers).status == "complete":
            yield details | answers
