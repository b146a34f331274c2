"""Expected values are those of the specification's worked examples and rule tables."""

import pytest

from tests.conftest import RULEBOOK, along, parts_of, scores_of, survey_of
from tests.examples import LOWLAND, RHS, UPLAND, URBAN

# Everything answered, and nothing that scores.
BARE = {key: "-" if value in ("P", "E") else value for key, value in UPLAND.items()}
BARE |= {key: "0" for key in UPLAND if key.startswith("count.")}
BARE |= {"extra_substrates": "-", "trees.left": "none", "trees.right": "none"}
BARE |= along("flow", *["DR"] * 10) | along("substrate", *["SA"] * 10) | along("channel_features", *["NO"] * 10)
for _bank in ("left", "right"):
    for _row, _code in (("mods", "NO"), ("features", "NO"), ("top_veg", "B"), ("face_veg", "U"), ("material", "EA")):
        BARE |= along(f"{_bank}.{_row}", *[_code] * 10)


def part(score, name, changes):
    return parts_of(scores_of("rhs", BARE | changes)[score])[name]


@pytest.mark.parametrize(
    ("answers", "name", "total", "grade", "parts"),
    [
        (UPLAND, "hqa-1998", 79, "1", [12, 9, 7, 11, 11, 1, 3, 10, 10, 5]),
        (LOWLAND, "hqa-1998", 37, "3", [9, 7, 0, 2, 7, 0, 7, 1, 4, 0]),
        (URBAN, "hqa-1998", 21, "5", [5, 5, 0, 1, 8, 0, 1, 0, 1, 0]),
        (UPLAND, "hqa-ea", 79, None, [12, 9, 7, 11, 11, 1, 3, 10, 10, 5]),
        (LOWLAND, "hqa-ea", 38, None, [9, 7, 0, 2, 7, 0, 7, 1, 4, 1]),
        (URBAN, "hqa-ea", 21, None, [5, 5, 0, 1, 8, 0, 1, 0, 1, 0]),
        (UPLAND, "hms-1998", 0, "1", [0, 0, 0]),
        (LOWLAND, "hms-1998", 40, "4", [26, 7, 7]),
        (URBAN, "hms-1998", 93, "5", [71, 10, 12]),
        (UPLAND, "hms-2003", 10, "1", [0, 0, 0, 0, 0, 0, 10, 0, 0]),
        (LOWLAND, "hms-2003", 2411, "5", [0, 20, 1840, 76, 255, 100, 30, 40, 50]),
        (URBAN, "hms-2003", 4915, "5", [1550, 760, 1960, 20, 0, 450, 0, 0, 175]),
        (UPLAND, "rhs-status", "I", "I", []),
        (LOWLAND, "rhs-status", "IV", "IV", []),
        (URBAN, "rhs-status", "V", "V", []),
    ],
)
def test_worked_examples(answers, name, total, grade, parts):
    score = scores_of("rhs", answers)[name]
    assert (score.value, score.grade, list(parts_of(score).values())) == (total, grade, parts)
    assert [sum(award.points for award in each.awards) for each in score.parts] == parts
    assert score.rules.estimate == (name in ("hqa-ea", "hms-2003"))


@pytest.mark.parametrize(("rippled", "points"), [(0, 0), (1, 1), (2, 2), (3, 2), (4, 3), (10, 3)])
def test_flow_type_points_rise_with_its_extent(rippled, points):
    assert part("hqa-1998", "flow", along("flow", *["RP"] * rippled)) == points


@pytest.mark.parametrize(
    ("name", "changes", "points"),
    [
        ("flow", {"feature.DR": "E", "spot.1.flow": "NV"}, 0),
        ("flow", {"feature.RP": "E", "spot.1.flow": "RP"}, 1),
        ("flow", {"spot.1.flow": "CF", "feature.UP": "P", "feature.deadwater": "E"}, 3),
        ("substrates", along("substrate", *["NV"] * 5, *["AR"] * 5) | {"extra_substrates": "BO"}, 0),
        ("substrates", along("substrate", *["NV"] * 6, *["EA"] * 4), 4),
        ("channel_features", {"spot.1.channel_features": "VR+TR"}, 1),
        ("bank_features", {"spot.1.left.features": "EC+NB", "spot.1.right.features": "EC", "feature.EC": "P"}, 2),
        ("bank_features", {"feature.SC": "E"}, 1),
        ("bank_veg", along("left.top_veg", "S", "C", "S", "C"), 3),
        *(
            ("point_bars", {"count.unveg_point_bars": n - 1, "count.veg_point_bars": 1}, p)
            for n, p in [(2, 0), (3, 1), (8, 1), (9, 2)]
        ),
        ("channel_veg", along("veg.amphibious", "P", "P", "P") | along("veg.free_floating", "E", "E", "E"), 1),
        ("channel_veg", along("veg.amphibious", "P", "P", "-", "P") | along("veg.free_floating", "-", "-", "E"), 2),
        ("channel_veg", {"veg.mosses": "P", "veg.algae": "E", "spot.1.veg.emergent_herbs": "NV"}, 1),
        ("land_use", {}, 0),
        ("land_use", {"land_use.left.BL": "P", "land_use.left.CW": "E", "land_use.left.SU": "P"}, 2),
        ("land_use", {"land_use.left.CW": "P", "land_use.right.WL": "E"}, 14),
        ("land_use", {"land_use.left.BL": "E", "land_use.left.NV": "P"}, 2),
        ("land_use", {"land_use.left.MH": "E"}, 7),
        ("land_use", {"land_use.left.MH": "E", "trees.left": "isolated"}, 2),
        (
            "trees",
            {key: "E" for key in BARE if key.startswith("tree_f")}
            | {"trees.left": "continuous", "trees.right": "semi_continuous"},
            19,
        ),
        ("special", {"special.fen": "E", "special.bog": "P"}, 5),
        ("special", {"special.cascade": "E"}, 0),
    ],
)
def test_hqa_rules(name, changes, points):
    assert part("hqa-1998", name, changes) == points


@pytest.mark.parametrize(
    ("name", "changes", "points"),
    [
        *(("spot_checks", along("left.mods", *["PC(B)"] * n), p) for n, p in [(2, 0), (3, 1), (5, 1), (6, 2)]),
        ("spot_checks", along("left.mods", "PC", "PC") | along("right.mods", "PC", "PC"), 0),
        ("spot_checks", {"spot.1.substrate": "AR", "spot.1.channel_mods": "RI", "spot.2.substrate": "AR"}, 4),
        ("spot_checks", {"spot.1.channel_mods": "DA+FO", "spot.1.left.mods": "BM+EM"}, 6),
        ("sweep_up", {"profile.left.reinforced_whole": "P", "profile.right.reinforced_whole": "E"}, 3),
        (
            "sweep_up",
            {"profile.left.reinforced_whole": "P", "profile.right.reinforced_whole": "E", "spot.1.left.mods": "RI"},
            2,
        ),
        ("sweep_up", {"profile.left.reinforced_top": "P", "profile.left.reinforced_toe": "P"}, 1),
        ("sweep_up", {"profile.left.two_stage": "P", "profile.right.two_stage": "P"}, 3),
        ("sweep_up", {"profile.left.embanked": "P", "profile.right.embanked": "P"}, 1),
        ("sweep_up", {"extra_substrates": "AR"}, 1),
        ("sweep_up", {"extra_substrates": "AR", "spot.1.channel_mods": "RI"}, 0),
        ("sweep_up", {"structure.weirs.major": 1, "structure.weirs.minor": 2, "spot.1.channel_mods": "DA"}, 4),
        ("sweep_up", {"structure.culverts": 1} | along("channel_mods", "CV", "CV"), 0),
        ("whole_site", {"structure.bridges.minor": 5, "structure.deflectors.major": 2, "impounded": "ge33"}, 6),
        ("whole_site", {"structure.bridges.minor": 2, "structure.footbridges": 2, "overdeepened": "ge33"}, 0),
        ("whole_site", {"structure.bridges.minor": 2, "structure.footbridges": ""}, 2),
    ],
)
def test_hms_1998_rules(name, changes, points):
    assert part("hms-1998", name, changes) == points


def test_a_wholly_lined_resectioned_and_realigned_site_scores_the_stated_maximum():
    lined = {"realigned": "ge33"}
    for row in ("left.mods", "right.mods", "channel_mods"):
        lined |= along(row, *["RS+RI"] * 10)
    scores = scores_of("rhs", BARE | lined)
    assert scores["hms-1998"].value == 100
    assert parts_of(scores["hms-2003"])["resectioning"] == 2800  # the largest that the Agency has published


@pytest.mark.parametrize(
    ("name", "changes", "points"),
    [
        ("culverts", {"spot.1.channel_mods": "CV"}, 50),
        ("culverts", {"spot.1.channel_mods": "CV", "spot.1.left.material": "BR", "structure.culverts": 1}, 100),
        ("reinforcement", {"spot.1.channel_mods": "CV", "spot.1.left.material": "BR"}, 0),
        ("reinforcement", {"spot.1.left.material": "RR", "profile.right.reinforced_whole": "E"}, 200),
        ("poaching", {"spot.1.left.mods": "PC+PC(B)", "profile.left.poached": "E", "profile.right.poached": "E"}, 50),
        ("weirs", {"impounded": "ge33", "spot.1.channel_mods": "DA"}, 300),
    ],
)
def test_hms_2003_rules(name, changes, points):
    assert part("hms-2003", name, changes) == points


@pytest.mark.parametrize(
    ("name", "limits"),
    [
        ("hms-1998", {0: "1", 2: "1", 3: "2", 8: "2", 9: "3", 20: "3", 21: "4", 44: "4", 45: "5"}),
        ("hms-2003", {16: "1", 17: "2", 199: "2", 200: "3", 499: "3", 500: "4", 1399: "4", 1400: "5", 1740: "5"}),
        ("hqa-1998", {30: "5", 31: "4", 36: "4", 37: "3", 49: "3", 50: "2", 56: "2", 57: "1"}),
    ],
)
def test_class_limits(name, limits):
    [method] = (m for m in RULEBOOK.methods(survey_of("rhs", {}).form) if m.rules.name == name)
    assert {value: method.classes.of(value)[0] for value in limits} == limits


@pytest.mark.parametrize("answers", RHS, ids=lambda answers: answers["site"])
def test_no_missing_answer_ever_changes_a_score_silently(answers):
    survey = survey_of("rhs", answers)
    whole = RULEBOOK.score(survey)
    for key in answers.keys() - {"structure.footbridges"}:  # the one field that the method gives a default
        for name, score in RULEBOOK.score(survey.with_values({key: None})).items():
            if score.value is None:
                assert (score.gaps, score.grade, set(parts_of(score).values()) - {None}) == ([key], None, set())
            else:
                assert score.value == whole[name].value


def test_a_gap_withholds_only_the_scores_that_read_it():
    def withheld(changes):
        return {name for name, score in scores_of("rhs", UPLAND | changes).items() if score.value is None}

    assert withheld({"spot.1.left.land_use": "", "tree_feature.shading": "", "spot.1.veg.algae": ""}) == set()
    assert withheld({"special.cascade": ""}) == {"hqa-ea"}
    assert withheld({"spot.1.left.material": ""}) == {"hms-2003"}
    assert withheld({"management": ""}) == {"hms-1998", "rhs-status"}
    assert withheld({"structure.footbridges": 9}) == {"hms-1998", "hms-2003", "rhs-status"}  # an error


def test_an_empty_survey_is_not_pristine():
    assert {(score.value, score.grade) for score in scores_of("rhs", {"site": "x"}).values()} == {(None, None)}


def test_provisional_scores_have_figures_but_never_a_class():
    scores = RULEBOOK.score(survey_of("rhs", LOWLAND | {"realigned": ""}), provisional=True)
    assert (scores["hms-1998"].value, scores["hms-1998"].provisional, scores["hms-1998"].grade) == (35, True, None)
    assert (scores["hqa-1998"].provisional, scores["rhs-status"].value) == (False, None)
