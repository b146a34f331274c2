"""The checks of the RHS, QHEI and trout forms. Each case breaks one rule in a survey that breaks none."""

import random

import pytest

from fieldkit.survey.checks import review
from tests.conftest import along, survey_of
from tests.examples import COOL, FULL_RHS, QHEI_A, QHEI_B, QHEI_C

UPLAND = FULL_RHS[0]


def findings(form, answers):
    return {finding.id for finding in survey_of(form, answers).review.findings}


@pytest.mark.parametrize(
    ("form", "answers"),
    [*(("rhs", each) for each in FULL_RHS), *(("qhei", each) for each in (QHEI_A, QHEI_B, QHEI_C)), ("trout", COOL)],
)
def test_the_examples_are_complete(form, answers):
    found = survey_of(form, answers).review
    assert (found.gaps, found.findings, found.status, found.percent) == ([], [], "complete", 100)


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"photo_count": 1}, "Q1"),
        ({"qc.Q7": "no"}, "R.Q7"),
        ({"structure.footbridges": 1}, "X3"),
        ({"spot.2.right.material": "GA"}, "X4.2.right"),
        ({"spot.2.right.mods": "RI", "profile.right.reinforced_toe": "P"}, ""),  # toe-only work is normal
        ({"spot.3.substrate": "AR"}, "X5.3"),
        ({"spot.3.substrate": "AR", "spot.3.channel_mods": "RI"}, ""),
        ({"spot.4.channel_mods": "RS"}, "X6.4"),
        ({"spot.4.channel_mods": "RS", "spot.4.left.mods": "NK"}, ""),
        ({"spot.4.channel_mods": "CV"}, "X7.CV"),
        ({"spot.4.channel_mods": "CV", "spot.5.channel_mods": "CV", "structure.culverts": 1}, ""),
        ({"spot.4.channel_mods": "DA+FO"}, "X7.DA X7.FO"),
        ({"spot.5.flow": "NV"}, "X8.5"),
        ({"spot.5.flow": "UP"}, "X9.UP"),
        ({"spot.5.flow": "CF"}, ""),  # section K has no chaotic flow
        ({"spot.5.left.features": "VS", "spot.5.channel_features": "MI+TR"}, "X9.VS X9.MI"),
        ({"spot.6.left.mods": "RS+RI+BM+EM"}, "X10.left.RS X10.left.RI X10.left.BM X10.left.EM"),
        ({"spot.6.left.mods": "RS+RI", "profile.left.reinforced_whole": "P"}, ""),
        ({"spot.6.right.mods": "PC(B)", "spot.6.right.features": "NB"}, "X10.right.PC X10.right.NB"),
        ({"spot.7.right.land_use": "MH"}, "X11.right.MH"),
        ({"spot.8.veg.amphibious": "P", "extra_substrates": "SA+CO"}, "X12.amphibious X12.CO"),
        ({"count.unveg_point_bars": 0}, "X13.PB.count"),
        ({"feature.VP": "-"}, "X13.VP.K"),
        ({"land_use.left.SH": "E"}, ""),
        ({"land_use.left.SH": "E", "land_use.left.WL": "E"}, "X14.H.left.many"),
        ({f"profile.right.{p}": "E" for p in ("vertical", "gentle", "composite")}, "X14.I.right.many"),
        ({f"profile.right.{p}": "E" for p in ("vertical", "gentle", "embanked")}, ""),
        ({f"profile.right.{p}": "-" for p in ("vertical", "gentle", "steep")}, "X14.I.right.none"),
        ({"trees.left": "none", "trees.right": "none"}, "X15 X15.right"),
        ({"dimension.water_width_m": 5.5}, ""),
        ({"dimension.water_width_m": 5.6, "dimension.water_depth_m": 0}, "X16.width X16.depth"),
        ({"dimension.water_depth_m": 0, "feature.DR": "P"}, ""),
        ({"impounded": "lt33"}, "X17"),
        ({"overdeepened": "ge33", "choked": "yes"}, "X18.overdeepened X18.choked"),
        ({"alders": "-", "diseased_alders": "P", "spot.2.sub_channels": 2}, "X18.alders X18.braided.2"),
        ({"adverse_details": "wind"}, "unasked.adverse_details"),
    ],
)
def test_rhs_checks(changes, expected):
    assert findings("rhs", UPLAND | changes) == set(expected.split())


def test_a_gap_is_reported_once_and_not_again_as_a_warning():
    answers = UPLAND | along("left.material", "CC") | along("left.mods", "") | {"feature.BW": ""}
    review = survey_of("rhs", answers).review
    assert (review.gaps, review.findings, review.status) == (["spot.1.left.mods", "feature.BW"], [], "draft")


def test_conditional_fields_and_started_rows_become_required():
    review = survey_of("rhs", UPLAND | {"adverse": "yes", "macrophyte.2.species": "Ranunculus"}).review
    assert review.gaps == ["adverse_details", "macrophyte.2.cover"]


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"channel.sinuosity": "high+low"}, "unusual.channel.sinuosity"),
        ({"substrate.origin": "limestone+shale"}, ""),  # not an ordered list
        ({"riffle.none": "yes"}, "no_riffle"),
        ({"percent.riffle": 0}, "riffle_share"),
        ({f"percent.{unit}": 30 for unit in ("pool", "glide", "run", "riffle")}, "shares.over"),
        ({"gradient.drainage_mi2": 0.9, "pool.depth": "20_40cm"}, "headwater.mi2"),
        ({"watershed.drainage_ha": 38850}, ""),
        ({"watershed.drainage_ha": 150}, "drainage.smaller"),
    ],
)
def test_qhei_checks(changes, expected):
    assert findings("qhei", QHEI_A | changes) == set(expected.split())


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"temperature": 25}, ""),
        ({"temperature": 25.1}, "unusual.temperature"),
        ({"catch.2.length_cm": 81}, "unusual.catch.2.length_cm"),
        ({"transect_width": 3.3, "tidal": "yes"}, "transect tidal"),
        ({"fished": "no", "method": "", "passes": ""}, "not_fished"),
        ({"trout_recorded": "absent"}, "trout_recorded"),
        ({"hiding": ""}, "unobserved.hiding"),
    ],
)
def test_trout_checks(changes, expected):
    assert findings("trout", COOL | changes) == set(expected.split())


def test_an_accepted_warning_lets_a_survey_complete_but_an_error_cannot_be_accepted():
    warned = survey_of("rhs", UPLAND | {"impounded": "lt33"})
    assert warned.status == "draft"
    assert warned.with_values({"accepted.X17": "weir downstream"}).status == "complete"
    assert survey_of("rhs", UPLAND | {"structure.footbridges": 1}).with_values({"accepted.X3": "x"}).status == "draft"


@pytest.mark.parametrize("name", ["rhs", "qhei", "trout"])
def test_no_check_that_holds_is_passed_over(name):
    form, chance = survey_of(name, {}).form, random.Random(1)
    coded = {key: list(cell.codes.meanings) for key, cell in form.fields.items() if cell.codes}
    for _ in range(30):
        answers = {
            key: "+".join(chance.sample(codes, 1 if form.fields[key].most == 1 else chance.randint(1, 2)))
            for key, codes in coded.items()
            if chance.random() < 0.9
        }
        holding = [check.id for check in form.checks if check.condition.holds(answers)]
        raised = [finding.id for finding in review(form, answers).findings]
        assert set(holding) == {check.id for check in form.checks}.intersection(raised)
