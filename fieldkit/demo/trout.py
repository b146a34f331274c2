"""A constructed season of trout visits, to try the habitat models on. Trout were made to like cool, stony cover."""

import datetime
import math
from random import Random

from fieldkit.store import Store
from fieldkit.store.forms import find_form
from fieldkit.survey.survey import Survey, parse_edits

_STREAMS, _ON_A_STREAM = ("Constructed Gill", "Constructed Dike", "Constructed Sike", "Constructed Leat"), 18
_HIDING = ("none", "rare", "average", "plenty", "many")


def add_trout_season(store: Store) -> None:
    form, chance = find_form("trout", store), Random(2026)
    for number in range(len(_STREAMS) * _ON_A_STREAM):
        values = parse_edits(Survey("", form, {}), _visit(number, chance))
        store.add(form, {key: value for key, value in values.items() if value}, origin="demo")


def _visit(number: int, chance: Random) -> dict[str, str]:
    stream, reach = divmod(number, _ON_A_STREAM)
    temperature = 10 + 0.55 * reach + chance.gauss(0, 1.5)
    velocity = max(0.05, 0.6 - 0.02 * reach + chance.gauss(0, 0.15))
    hiding, riffles, width = chance.randrange(5), chance.random() < 0.3 + velocity, 1.5 + 0.2 * reach
    odds = math.exp(0.9 * (hiding - 2) - 0.45 * (temperature - 14.5) + 1.2 * riffles - 0.6)
    catch = {"species": "brown_trout", "count": str(chance.randint(2, 14)), "length_cm": str(chance.randint(7, 24))}
    if chance.random() > odds / (1 + odds):
        catch = {"species": "stickleback", "count": str(chance.randint(3, 30))}
    return {
        "site": f"trout-{number + 1:02}",
        "date": (datetime.date(2026, 8, 3) + datetime.timedelta(days=number // 4)).isoformat(),
        "surveyor": "demo",
        "river": _STREAMS[stream],
        "position": f"{54.2 + 0.04 * stream + 0.01 * math.sin(reach / 2):.4f} {-2.4 + 0.02 * reach:.4f}",
        "distance_from_spring": f"{1 + 1.5 * reach:g}",
        "temperature": f"{temperature:.1f}",
        "velocity": f"{velocity:.2f}",
        "width": f"{width:.1f}",
        "hiding": _HIDING[hiding],
        "pools": "present" if chance.random() < 0.7 else "absent",
        "riffles": "present" if riffles else "absent",
        "notes": "Constructed example; not a real survey.",
        "sampled_length": "100",
        "sampled_area": f"{100 * width:.0f}",
        "fished": "yes",
        "method": "electrofishing",
        "passes": "2",
        **{f"catch.1.{name}": value for name, value in catch.items()},
    }
