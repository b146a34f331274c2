"""A constructed season of QHEI surveys with invertebrate results, to try the stream-health model on.

None of it was observed. Each site has a hidden habitat quality and land use, which its ticks and its HBI both follow.
"""

import datetime
import math
from random import Random

from fieldkit.demo.catchment import FARM_STREAMS
from fieldkit.store import Store
from fieldkit.store.forms import find_form
from fieldkit.survey.form import Form
from fieldkit.survey.survey import Survey, parse_edits

_SITES, _ON_A_RIVER = 60, 20
_NOTE = "Constructed example; not a real survey. Its HBI and richness are made up too."
_SUBSTRATES = "silt hardpan sand gravel cobble boulder"
# Each list runs from the worst habitat to the best.
_TICKS = {
    "substrate.type1": _SUBSTRATES,
    "substrate.type2": _SUBSTRATES,
    "substrate.best_types": "3_or_fewer 4_or_more",
    "substrate.origin": "shale hardpan tills limestone",
    "substrate.silt": "heavy moderate normal free",
    "substrate.embeddedness": "extensive moderate normal none",
    "cover.amount": "nearly_absent sparse moderate extensive",
    "channel.sinuosity": "none low moderate high",
    "channel.development": "poor fair good excellent",
    "channel.channelization": "recent recovering recovered none",
    "channel.stability": "low moderate high",
    "pool.depth": "20_40cm 40_70cm 70_100cm over_100cm",
    "pool.width": "narrower equal wider",
    "pool.velocity": "slow+intermittent slow moderate+slow fast+moderate+slow very_fast+fast+moderate+slow+eddies",
}
_BANK_TICKS = {
    "erosion": "heavy moderate none",
    "width": "none very_narrow narrow moderate wide",
    "flood_plain": "row_crop fenced_pasture shrub forest",
}
_RIFFLE_TICKS = {
    "riffle.depth": "5_10cm over_10cm",
    "riffle.run_depth": "under_50cm over_50cm",
    "riffle.substrate": "unstable moderately_stable stable",
    "riffle.embeddedness": "extensive moderate low none",
}


def add_qhei_season(store: Store) -> None:
    """Add 60 complete surveys, season-01 to season-60. They are the same every time."""
    form, chance = find_form("qhei", store), Random(2026)
    with store.transaction():
        for number in range(1, _SITES + 1):
            values = parse_edits(Survey("", form, {}), _survey(number, form, chance))
            store.add(form, {key: value for key, value in values.items() if value}, origin="demo")


def _survey(number: int, form: Form, chance: Random) -> dict[str, str]:
    farmed = chance.uniform(0.1, 0.9)
    quality = 0.85 - 0.55 * farmed + chance.gauss(0, 0.17)
    stream, reach = divmod(number - 1, _ON_A_RIVER)
    river = FARM_STREAMS[stream]
    return {
        "site": f"season-{number:02}",
        "date": (datetime.date(2026, 6, 1) + datetime.timedelta(days=number // 2)).isoformat(),
        "surveyor": "demo",
        **river.place("qhei", river.length_km * (reach + 1) / (_ON_A_RIVER + 2)),
        **qhei_answers(form, farmed, quality, chance),
        "notes": _NOTE,
    }


def qhei_answers(form: Form, farmed: float, quality: float, chance: Random) -> dict[str, str]:
    """The ticks, watershed and invertebrates of a site. `farmed` and `quality` run from 0 to 1."""
    covers = [key for key in form.fields if key.startswith("cover.") and key not in _TICKS]
    ticks = _TICKS | {f"riparian.{bank}.{k}": v for bank in ("left", "right") for k, v in _BANK_TICKS.items()}
    ticks |= dict.fromkeys(covers, "0 0 0 1 2 3")
    has_riffle = quality + chance.gauss(0, 0.1) > 0.25
    ticks |= _RIFFLE_TICKS if has_riffle else {}
    hbi = 5.9 - 3.2 * quality + 1.6 * farmed + chance.gauss(0, 0.65)
    richness = 14 + 24 * quality - 6 * farmed + chance.gauss(0, 4)
    return {
        **{key: _tick(codes.split(), quality, chance) for key, codes in ticks.items()},
        "riffle.none": "no" if has_riffle else "yes",
        **_watershed(farmed, chance),
        "hbi": f"{min(max(hbi, 0), 10):.2f}",
        "richness": str(max(round(richness), 3)),
    }


def _tick(codes: list[str], quality: float, chance: Random) -> str:
    return codes[min(max(int((quality + chance.gauss(0, 0.2)) * len(codes)), 0), len(codes) - 1)]


def _watershed(farmed: float, chance: Random) -> dict[str, str]:
    area_mi2 = round(math.exp(chance.uniform(0.5, 5)), 1)
    slope_pct = 0.6 * area_mi2**-0.3 * math.exp(chance.gauss(0, 0.5))
    rest_pct, wet, built = (
        chance.uniform(96, 99.9) - 100 * farmed,
        chance.uniform(0.02, 0.25),
        chance.uniform(0.03, 0.35),
    )
    base_flow = chance.uniform(0.2, 0.7)
    figures = {
        "drainage_ha": area_mi2 * 259,
        "shape_factor": chance.uniform(3, 25),
        "slope_pct": slope_pct,
        "water_pct": rest_pct * wet,
        "treed_pct": rest_pct * (1 - wet - built),
        "community_pct": rest_pct * built,
        "agriculture_pct": 100 * farmed,
        "base_flow_index": base_flow,
        "flood_2yr_m3s": 1.1 * area_mi2**0.75 * math.exp(chance.gauss(0, 0.3)),
        "low_flow_7q2_m3s": 0.02 * base_flow * area_mi2**0.9 * math.exp(chance.gauss(0, 0.3)),
    }
    sheet = {"gradient.ft_mi": f"{52.8 * slope_pct:.1f}", "gradient.drainage_mi2": str(area_mi2)}
    return sheet | {f"watershed.{name}": f"{value:.2f}" for name, value in figures.items()}
