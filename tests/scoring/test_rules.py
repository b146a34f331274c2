from pathlib import Path

import pytest

from tests.conftest import scores_of
from tests.examples import COOL, QHEI_A, UPLAND, path_of


def edit_rules(run, name, old, new):
    run("rules", "--copy", name)
    path = Path("rules", f"{name}.toml")
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new), encoding="utf-8")


def test_replaced_points_are_used_marked_and_inherited(run):
    run("import", "rhs", path_of("demo-rhs.csv"))
    edit_rules(run, "hqa-1998", "wholly_natural = 7", "wholly_natural = 9")
    [scores] = (row["scores"] for row in run("score", "example-upland", "--json").json)
    assert [scores[name]["value"] for name in ("hqa-1998", "hqa-ea")] == [81, 81]
    assert [scores[name]["own_rules"] for name in ("hqa-1998", "hms-1998")] == ["hqa-1998.toml", None]
    assert "hqa-ea (estimate, own rules): 81" in run("score", "example-upland").out
    assert "there already" in run("rules", "--copy", "hqa-1998", status=1).err


def test_replaced_limits_change_the_status(run):
    run("import", "rhs", path_of("demo-rhs.csv"))
    edit_rules(run, "hqa-1998", "from = 57", "from = 109")
    Path("rules").rename("elsewhere")
    assert run("score", "--json").json[0]["scores"]["rhs-status"]["value"] == "I"
    assert run("score", "--json", "--rules", "elsewhere").json[0]["scores"]["rhs-status"]["value"] == "II"


def test_the_qhei_floor_can_be_switched_off(run):
    run("import", "qhei", path_of("demo-qhei.csv"))
    edit_rules(run, "qhei", "floor = 0", "")
    assert run("score", "example-ditch", "--json").json[0]["scores"]["qhei"]["value"] == 12


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("hqa-1998", '"FF", "CH"', '"FX", "CH"', "flow: 'codes' has FX, but the codes of spot.1.flow are"),
        ("hqa-1998", '"waterfall_high"', '"waterfal_high"', "Did you mean special.waterfall_high?"),
        (
            "hqa-1998",
            "[[3, 1], [9, 2]]",
            "[[9, 1], [3, 2]]",
            "point_bars: 'count' is [[9, 1], [3, 2]]; it should be pairs",
        ),
        ("hms-1998", "reinforced_bed = 2", 'reinforced_bed = "2"', "spot_checks: 'reinforced_bed' is '2'"),
        ("hms-2003", "bank = { RS = 40 }", "banks = { RS = 40 }", "resectioning: 'banks' is not a setting"),
        ("rhs-status", 'rows = "hms-1998"', 'rows = "hms"', "must be scores of this form"),
    ],
)
def test_a_faulty_rule_file_is_located_and_nothing_is_scored(run, name, old, new, message):
    run("import", "rhs", path_of("demo-rhs.csv"))
    edit_rules(run, name, old, new)
    result = run("score", "--json", status=1)
    assert (message in result.err, f"{name}.toml" in result.err, result.out) == (True, True, "")


def test_raleigh_is_scored_only_on_request(run):
    run("import", "trout", path_of("demo-trout.csv"))
    assert list(run("score", "--json").json[0]["scores"]) == ["hsi"]
    scores = run("score", "--json", "--with", "raleigh1986").json[0]["scores"]
    assert (scores["hsi-raleigh"]["value"], scores["hsi"]["rule_set"]) == (pytest.approx(0.8), "boets2018-approx")
    assert "no rule set" in run("score", "--with", "rally", status=1).err


def test_a_users_edited_qhei_file_of_format_1_still_scores(run):
    """The fixture is the file as `rules --copy qhei` first wrote it. It must never be brought up to date."""
    run("import", "qhei", path_of("demo-qhei.csv"))
    shipped = run("score", "--explain", "--json").json
    text = Path(__file__).with_name("qhei-format-1.toml").read_text(encoding="utf-8")
    Path("rules").mkdir()
    Path("rules/qhei.toml").write_text(text, encoding="utf-8")
    assert run("score", "--explain", "--json").json == shipped
    Path("rules/qhei.toml").write_text(text.replace("cap = 12", "cap = 5"), encoding="utf-8")
    scores = [row["scores"]["qhei"] for row in run("score", "--json").json]
    # The worked examples total 98.5, 14 and 73, with pools of 12, 1 and 7.
    assert sorted(score["value"] for score in scores) == [14, 71, 91.5]
    assert {score["own_rules"] for score in scores} == {"qhei.toml"}


@pytest.mark.parametrize(
    ("form", "answers", "name", "scale"),
    [
        ("rhs", UPLAND, "hqa-1998", ["1", "2", "3", "4", "5"]),
        ("rhs", UPLAND, "hms-1998", ["1", "2", "3", "4", "5"]),
        ("rhs", UPLAND, "hms-2003", ["1", "2", "3", "4", "5"]),
        ("rhs", UPLAND, "rhs-status", ["I", "II", "III", "IV", "V"]),
        ("rhs", UPLAND, "hqa-ea", []),
        ("qhei", QHEI_A, "qhei", ["Excellent", "Good", "Fair", "Poor", "Very poor"]),
        ("trout", COOL, "hsi", ["suitable", "low, but trout caught", "unsuitable"]),
    ],
)
def test_a_score_lists_its_classes_best_first_even_when_withheld(form, answers, name, scale):
    assert list(scores_of(form, answers)[name].scale) == list(scores_of(form, {})[name].scale) == scale
