"""What must hold for any survey. SURVEYS=1000 tries that many of each form."""

import os
import random

import pytest

from fieldkit.demo.rhs import constructed_surveys
from fieldkit.findings.measures import measures_for
from fieldkit.findings.pressures import NOT_ITEMISED, pressures
from fieldkit.findings.what_if import rank_measures, what_if
from fieldkit.store.forms import find_form
from fieldkit.survey.survey import Survey, parse_edits
from tests.conftest import RULEBOOK, survey_of
from tests.examples import COOL, FULL_RHS, QHEI_A, QHEI_B, SLOW

COUNT = int(os.environ.get("SURVEYS", "8"))
EXAMPLES = {"rhs": FULL_RHS, "qhei": [QHEI_A, QHEI_B], "trout": [COOL, SLOW]}


def random_answer(cell, chance):
    if cell.codes:
        codes = chance.sample(list(cell.codes.meanings), 1 if cell.most == 1 else chance.randint(1, 2))
        return cell.codes.join(codes if cell.codes.alone.isdisjoint(codes) else codes[:1], most=0)
    if cell.key.startswith("structure.") and cell.is_numeric and cell.key != "structure.footbridges":
        return str(chance.choice([0, 0, 1, 1, 2, 3]))
    return {"temperature": str(chance.randint(2, 25)), "velocity": str(chance.randint(1, 15) / 10)}.get(cell.key)


def random_surveys(name):
    """From believable surveys, with none, some or all of their answers drawn at random."""
    form, chance = find_form(name, None), random.Random(17)
    bases = [survey_of(name, answers).answers for answers in EXAMPLES[name]]
    constructed = constructed_surveys(form, COUNT) if name == "rhs" else None
    for _ in range(COUNT):
        answers = chance.choice(bases) | {"structure.footbridges": "0"} if constructed else dict(chance.choice(bases))
        if constructed and chance.random() < 0.5:
            answers |= next(constructed)
        share = chance.choice([0, 0.05, 0.3, 1])
        for key in [key for key in answers if key != "fished" and chance.random() < share]:
            answers[key] = (
                random_answer(form.fields[key], chance) or answers[key] if key in form.fields else answers[key]
            )
        yield Survey("random", form, answers)


def test_the_pressures_of_an_hms_add_up_to_it():
    for survey in random_surveys("rhs"):
        scores = RULEBOOK.score(survey)
        for name in ("hms-1998", "hms-2003"):
            found = dict(pressures(survey, scores, name, RULEBOOK))
            assert sum(found.values()) == scores[name].value
            assert NOT_ITEMISED not in found and not any("." in cause for cause in found)


@pytest.mark.parametrize("form", EXAMPLES)
def test_each_what_if_is_the_score_of_a_survey_edited_that_way_and_raises_no_new_check(form):
    tried = 0
    for survey in random_surveys(form):
        options = rank_measures(survey, RULEBOOK)
        together = what_if(survey, RULEBOOK, measures_for(survey.form, RULEBOOK))
        for result in filter(None, [*options.ranked, options.fewest, together]):
            edited = Survey("edited", survey.form, survey.answers | parse_edits(survey, result.changes))
            scores = RULEBOOK.score(edited)
            assert {name: (each.value, each.grade) for name, each in result.after.items()} == {
                name: (each.value, each.grade) for name, each in scores.items()
            }
            new = {finding.id for finding in edited.review.findings} - {each.id for each in survey.review.findings}
            assert not new | (set(edited.review.gaps) - set(survey.review.gaps)), [m.name for m in result.measures]
            tried += 1
    assert tried > COUNT
