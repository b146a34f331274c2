"""A constructed season of trout visits, to try the habitat models on. Trout were made to like cool, stony cover."""

import datetime
import math
from random import Random

from fieldkit.demo.catchment import TROUT_STREAMS
from fieldkit.store import Store
from fieldkit.store.forms import find_form
from fieldkit.survey.survey import Survey, parse_edits

_ON_A_STREAM = 18
_HIDING = ("none", "rare", "average", "plenty", "many")


def add_trout_season(store: Store) -> None:
    form, chance = find_form("trout", store), Random(2026)
    for number in range(len(TROUT_STREAMS) * _ON_A_STREAM):
        values = parse_edits(Survey("", form, {}), _visit(number, chance))
        store.add(form, {key: value for key, value in values.items() if value}, origin="demo")


def _visit(number: int, chance: Random) -> dict[str, str]:
    stream, reach = divmod(number, _ON_A_STREAM)
    river = TROUT_STREAMS[stream]
    temperature = 10 + 0.55 * reach + chance.gauss(0, 1.5)
    velocity = max(0.05, 0.6 - 0.02 * reach + chance.gauss(0, 0.15))
    hiding, riffles, width = chance.randrange(5), chance.random() < 0.3 + velocity, 1.5 + 0.2 * reach
    odds = math.exp(0.9 * (hiding - 2) - 0.45 * (temperature - 14.5) + 1.2 * riffles - 0.6)
    catch = {"species": "brown_trout", "count": str(chance.randint(2, 14)), "length_cm": str(chance.randint(7, 24))}
    if chance.random() > odds / (1 + odds):
        catch = {"species": "stickleback", "count": str(chance.randint(3, 30))}
    is_measured = number == 0
    rows = _at_the_board((19, 8, 3), Random(number)) if is_measured else _in_batches(catch)
    return {
        "site": f"trout-{number + 1:02}",
        "date": (datetime.date(2026, 8, 3) + datetime.timedelta(days=number // 4)).isoformat(),
        "surveyor": "demo",
        **river.place("trout", river.length_km * (reach + 1) / (_ON_A_STREAM + 2)),
        "temperature": f"{temperature:.1f}",
        "velocity": f"{velocity:.2f}",
        "width": f"{width:.1f}",
        "hiding": _HIDING[hiding],
        "pools": "present" if chance.random() < 0.7 else "absent",
        "riffles": "present" if riffles else "absent",
        "notes": "Constructed example; not a real survey.",
        **_fishing(rows, 3 if is_measured else 2, width),
    }


def fished_reach(quality: float, temperature: float, width_m: float, chance: Random) -> dict[str, str]:
    """The habitat and the catch of three passes, at a reach whose quality runs from 0 to 1."""
    trout = max(round(40 * (quality - 0.3) * chance.uniform(0.9, 1.1)), 0)
    rows = _at_the_board((trout, trout * 2 // 5, trout // 7), chance)
    other, count = "bullhead" if quality > 0.5 else "stickleback", chance.randint(8, 24)
    rows += _in_batches({"species": other, "count": str(count)})
    habitat = {
        "temperature": f"{temperature:.1f}",
        "velocity": f"{max(0.7 * quality - 0.1, 0.05):.2f}",
        "width": f"{width_m:.1f}",
        "hiding": _HIDING[max(round(5 * quality) - 1, 0)],
        "pools": "present" if quality > 0.35 else "absent",
        "riffles": "present" if quality > 0.65 else "absent",
    }
    return habitat | _fishing(rows, 3, width_m)


def _fishing(rows: list[dict[str, str]], passes: int, width_m: float) -> dict[str, str]:
    return {
        "sampled_length": "100",
        "sampled_area": f"{100 * width_m:.0f}",
        "fished": "yes",
        "method": "electrofishing",
        "passes": str(passes),
        **{f"catch.{row}.{name}": value for row, fish in enumerate(rows, 1) for name, value in fish.items()},
    }


def _in_batches(catch: dict[str, str]) -> list[dict[str, str]]:
    """A row for each of two passes, of which the first took most."""
    second = int(catch["count"]) // 4
    counts = {"1": int(catch["count"]) - second, "2": second}
    return [catch | {"count": str(count), "pass": pass_} for pass_, count in counts.items() if count]


def _at_the_board(catches: tuple[int, ...], chance: Random) -> list[dict[str, str]]:
    """The catch of each pass, with each trout measured and most of them weighed. There are three year classes."""
    rows = []
    for pass_, caught in enumerate(catches, 1):
        for _ in range(caught):
            length_cm = chance.choices((7, 13.5, 20), (5, 3, 2))[0] * chance.gauss(1, 0.09)
            weight_g = length_cm**3 * chance.gauss(1.1, 0.07) / 100
            weighed = {"weight_g": f"{weight_g:.1f}"} if chance.random() < 0.8 else {}
            rows.append({"species": "brown_trout", "length_cm": f"{length_cm:.1f}", "pass": str(pass_)} | weighed)
    return rows
