"""What an inferred cell may really hold, and draws from that.

Accepting a suggestion stores the chance of each answer beside it, as JSON: `{"RP": 0.4, "SM": 0.2, "as spot.8.flow":
0.4}`. The last is the chance that it repeats that cell, whatever that holds, which ties a stretch of missing
spot-checks together. No score is stored, so any rules can be applied later, and no other survey is needed.
"""

import json
import random
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from itertools import accumulate

from fieldkit.errors import AnswerError
from fieldkit.survey.fields import Field
from fieldkit.survey.form import INFERRED
from fieldkit.survey.numbers import format_number, parse_number
from fieldkit.survey.survey import CHANCES, Survey

DRAWS = 200
SAME_AS = "as "

Chances = dict[str, float]  # by answer, or by SAME_AS and the key of another cell

_PLACE = re.compile(r"(?<=\.)\d+(?=\.)")  # the 3 of spot.3.flow
_UNSTATED_CONFIDENCE = 0.5


def chances_text(chances: Mapping[str, float]) -> str:
    """The chances as they are stored: to three places, and the likeliest first."""
    total = sum(chances.values())
    rounded = {answer: round(chance / total, 3) for answer, chance in chances.items()}
    likeliest = sorted(filter(rounded.get, rounded), key=lambda answer: (-rounded[answer], answer))
    return json.dumps({answer: rounded[answer] for answer in likeliest}, ensure_ascii=False)


def draw_fillings(survey: Survey) -> list[dict[str, str]]:
    """Many ways in which the inferred cells may really be. They depend on the survey's answers and on nothing else."""
    drawn = {key: _draw(key, chances_of(survey, key)) for key in survey.inferred}
    repeated = {SAME_AS + key: key for key in survey.answers}

    def answer(key: str, draw: int) -> str:
        passed = set()
        while key in drawn and key not in passed:
            passed.add(key)
            outcome = drawn[key][draw]
            if outcome not in repeated:
                return outcome
            key = repeated[outcome]
        return survey.answers[key]

    return [{key: answer(key, draw) for key in drawn} for draw in range(DRAWS)]


def chances_of(survey: Survey, key: str) -> Chances:
    """The stored chances of an inferred cell; or where there are none to read, those that its confidence implies."""
    cell = survey.form.find(key) or Field(key, key)
    return _stored(survey, cell) or _from_confidence(survey, cell)


def _stored(survey: Survey, cell: Field) -> Chances:
    """The note may have been through a spreadsheet, so whatever the cell could not hold is passed over."""
    try:
        written = json.loads(survey.note(CHANCES + cell.key) or "{}")
    except ValueError:
        return {}
    chances: Chances = {}
    for outcome, chance in written.items() if isinstance(written, dict) else ():
        if not (isinstance(chance, int | float) and 0 < chance <= 1):
            continue
        other = outcome.removeprefix(SAME_AS)
        if other != outcome and _row(other) == _row(cell.key):
            answer: str | None = outcome if other in survey.answers else survey.answers[cell.key]
        else:
            answer = _parsed(cell, outcome)
        if answer:
            chances[answer] = chances.get(answer, 0) + chance
    return chances


def confidence_in(mark: str | None) -> float:
    """The confidence that the mark of an inferred cell states, if it states one."""
    with suppress(ValueError):
        if 0 <= (stated := float(mark or "")) <= 1:
            return stated
    return _UNSTATED_CONFIDENCE


def _from_confidence(survey: Survey, cell: Field) -> Chances:
    """[Choice] The accepted answer has its confidence, and the other answers share the rest."""
    accepted, confidence = survey.answers[cell.key], confidence_in(survey.note(INFERRED + cell.key))
    is_numeric = cell.is_numeric or not cell.codes  # a column that no form describes may hold numbers
    others = _other_numbers(cell, accepted) if is_numeric else _other_codes(survey, cell)
    others.pop(accepted, None)
    total = sum(others.values())
    if not total:
        return {accepted: 1}
    return {accepted: confidence} | {answer: (1 - confidence) * weight / total for answer, weight in others.items()}


def _other_codes(survey: Survey, cell: Field) -> dict[str, float]:
    """Each answer seen along the cell's row counts once, and all the field's codes together count as one more."""
    codes = list(cell.codes.meanings) if cell.codes else []
    weights = dict.fromkeys(codes, 1 / max(len(codes), 1))
    along = (_PLACE.sub(str(place), cell.key, count=1) for place in range(1, 100)) if _PLACE.search(cell.key) else ()
    observed = survey.observed
    for answer, count in Counter(observed[key] for key in along if key in observed).items():
        weights[answer] = weights.get(answer, 0) + count
    return weights


def _other_numbers(cell: Field, accepted: str) -> dict[str, float]:
    """From half to twice the accepted number. A count may also be one more or one less."""
    try:
        number = float(parse_number(accepted))
    except AnswerError:
        return {}
    near = [number * factor for factor in (0.5, 0.75, 1.33, 2)]
    if cell.kind == "integer":
        near = [round(each) for each in (*near, number - 1, number + 1)]
    return {answer: 1 for each in near if (answer := _parsed(cell, format_number(float(f"{each:.3g}"))))}


def _parsed(cell: Field, text: str) -> str | None:
    try:
        return cell.parse(text)
    except AnswerError:
        return None


def _row(key: str) -> str:
    return _PLACE.sub("*", key, count=1)


def _draw(key: str, chances: Chances) -> list[str]:
    outcomes, reached = list(chances), list(accumulate(chances.values()))
    return [outcomes[bisect_left(reached, point * reached[-1])] for point in _points(key)]


@lru_cache(maxsize=1024)
def _points(key: str) -> list[float]:
    """A cell's own random numbers from 0 to 1. They are evenly spread, so that few draws are needed.

    Only `random()` is promised to give the same numbers in every version of Python, so it does the shuffling too.
    """
    generator = random.Random(key)
    spread = [(draw + generator.random()) / DRAWS for draw in range(DRAWS)]
    return sorted(spread, key=lambda _: generator.random())
