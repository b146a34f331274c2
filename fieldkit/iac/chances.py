"""A suggestion as the chances that are stored with it, from which any score can be estimated."""

from collections import Counter
from collections.abc import Mapping
from functools import cache

import numpy as np

from fieldkit.iac.arithmetic.suggestions import Stretch, Suggestion
from fieldkit.scoring.chances import SAME_AS, Chances, chances_text
from fieldkit.survey.conditions import Condition
from fieldkit.survey.form import INFERRED, Form
from fieldkit.survey.survey import CHANCES, Survey

_QUANTILES = 20  # that stand for a measurement's many values

# These are our own choices, made on constructed surveys.
_IF_IT_FAILS_A_CHECK = 0.1  # of its chance is left to an answer that the rest of the form speaks against
_UNLIKE, _IMAGINED_SURVEYS = 0.01, 2


def notes_on(survey: Survey, suggestions: Mapping[str, Suggestion]) -> dict[str, str]:
    """The two notes that go with each accepted suggestion: its mark, which holds its confidence, and its chances."""
    notes: dict[str, str] = {}
    observed = dict(survey.observed)
    for key, suggestion in suggestions.items():
        chances = _chances(suggestion)
        stretch = suggestion.stretch
        if stretch:
            chances = _if_not_repeated(chances, stretch)
        for answer in _failing(survey.form, observed, key, chances):
            chances[answer] *= _IF_IT_FAILS_A_CHECK
        if stretch:
            scale = (1 - stretch.persistence) / sum(chances.values())
            chances = {answer: chance * scale for answer, chance in chances.items()}
            chances[SAME_AS + stretch.beside] = stretch.persistence
        notes |= {INFERRED + key: f"{suggestion.confidence:.2f}", CHANCES + key: chances_text(chances)}
    return notes


def _chances(suggestion: Suggestion) -> Chances:
    shares = suggestion.shares / suggestion.shares.sum()
    if suggestion.low is not None and np.count_nonzero(shares) > _QUANTILES:
        places = np.searchsorted(np.cumsum(shares), (np.arange(_QUANTILES) + 0.5) / _QUANTILES)
        return dict(Counter(suggestion.values[place] for place in places))
    return {value: share for value, share in zip(suggestion.values, shares.tolist(), strict=True) if share}


def _if_not_repeated(chances: Chances, stretch: Stretch) -> Chances:
    """The chances of a spot-check that does not simply repeat its neighbour, which the network's reading includes.

    The network goes mostly by the survey's own spot-checks. A stretch that nobody saw may be unlike them, and the
    fewer the surveys, the less it can tell: so some of the chance goes to what is usual anywhere.
    """
    total = sum(chances.values())
    fresh = {answer: chance / total for answer, chance in chances.items()}
    fresh[stretch.nearest_answer] = max(fresh.get(stretch.nearest_answer, 0) - stretch.persistence, 0)
    unlike = _UNLIKE + _IMAGINED_SURVEYS / (stretch.surveys + _IMAGINED_SURVEYS)
    return {answer: fresh.get(answer, 0) + unlike * share for answer, share in stretch.usual_shares.items()}


def _failing(form: Form, observed: dict[str, str], key: str, chances: Chances) -> list[str]:
    """The answers that would fail one more check, such as a flow type that the sweep-up says is absent."""
    passed = [condition for condition in _checks_by_key(form).get(key, ()) if not condition.holds(observed)]
    failing = []
    for answer in chances:
        observed[key] = answer
        if any(condition.holds(observed) for condition in passed):
            failing.append(answer)
        del observed[key]
    return failing


@cache
def _checks_by_key(form: Form) -> dict[str, list[Condition]]:
    conditions: dict[str, list[Condition]] = {}
    for check in form.checks:
        for key in check.condition.keys:
            conditions.setdefault(key, []).append(check.condition)
    return conditions
