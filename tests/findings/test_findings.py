"""Expected figures are worked by hand from the rule files. The upland example has an HMS of 0."""

import json
import re

import pytest

from fieldkit.findings.context import context
from fieldkit.findings.measures import measures_for
from fieldkit.findings.rank import rank
from fieldkit.findings.what_if import rank_measures
from fieldkit.store.forms import find_form
from fieldkit.survey.survey import Survey
from tests.conftest import ROOT, RULEBOOK, along, stored, survey_of, write_csv
from tests.examples import COOL, FULL_RHS, QHEI_A, UPLAND

WEIR = {"structure.weirs.major": "1", "spot.3.channel_mods": "DA", "impounded": "lt33"}  # 2 + 1
WALLS = along("left.mods", "RI", "RI", "RI") | {
    "profile.left.reinforced_toe": "P",
    "profile.right.reinforced_top": "P",
}  # 6 + 1
MODIFIED = UPLAND | WEIR | WALLS | {"site": "Mill"}


def ranked(form, *surveys, **options):
    [ranking] = rank([survey_of(form, answers) for answers in surveys], RULEBOOK, **options)
    return ranking.sites


def test_rank_is_worst_first_by_the_latest_visit_with_pressures_by_cause(run):
    earlier = UPLAND | {"site": "Mill", "date": "2020-01-01"}
    run("import", "rhs", write_csv("in.csv", UPLAND, MODIFIED, earlier, {"site": "Blank", "date": "2026-01-01"}))
    mill, upland, blank = run("rank", "--json").json
    assert (mill["site"], mill["value"], mill["class"], mill["to_next_class"]) == ("Mill", 10, "3", 2)
    assert mill["pressures"] == [{"name": "reinforced banks", "points": 7}, {"name": "weirs", "points": 3}]
    assert (upland["to_next_class"], blank["value"], blank["basis"]) == (None, None, "withheld")
    assert "Mill (draft)" in run("rank").out
    run("settings", "headline=hms-2003")
    assert {row["score"] for row in run("rank", "--json").json} == {"hms-2003"}
    assert list(run("what-if", "Mill", "--json").json["before"])[:1] == ["hms-2003"]
    assert "There is no score 'hsm'" in run("rank", "--by", "hsm", status=1).err


def test_an_archive_is_ranked_by_what_it_recorded():
    [site] = ranked(
        "rhs", {"site": "EA", "recorded.hqa": 43, "recorded.hms_2003": 740, "recorded.hms_2003.poaching": 10}
    )
    assert (site.score.value, site.score.grade, site.to_next_class, bool(site.score.recorded)) == (740, "4", 241, True)
    assert dict(site.pressures) == {"not itemised in the record": 730, "trampled banks": 10}


def test_habitat_pressures_are_in_plain_words():
    silty = QHEI_A | {"substrate.type1": "gravel", "substrate.type2": "sand", "substrate.silt": "heavy"}
    assert dict(ranked("qhei", silty)[0].pressures)["silt"] == 2
    [site] = ranked("trout", COOL | {"temperature": 19, "hiding": "none", "pools": "absent"})
    assert site.pressures[:3] == [("warm water", 0.8), ("few hiding places", 0.75), ("no pools", 0.65)]
    assert (site.score.grade, site.next_class) == ("low, but trout caught", "suitable")
    assert site.to_next_class == pytest.approx(0.6 - site.score.value)


def test_an_inferred_score_keeps_its_interval_everywhere(run):
    key = "spot.8.left.mods"
    guess = {f"inferred.{key}": "0.60", f"inferred.chances.{key}": json.dumps({"NO": 0.4, "RI": 0.6})}
    run("import", "rhs", write_csv("in.csv", MODIFIED | {"date": "2020-01-01"}, MODIFIED | guess))
    [row] = run("rank", "--json").json
    assert (row["value"], row["low"], row["high"], sum(each["points"] for each in row["pressures"])) == (12, 10, 12, 12)
    assert re.search(r"~12 \(3\) +10 to 12", run("rank").out)
    assert "~9 [7 to 9] (2 to 3)" in run("what-if", "Mill", "--do", "remove-weir").out
    assert re.search(r"10 \(3\) -> ~12 \[10 to 12\] \(3\), \+2 unclear", run("trend").out)


def test_what_if_leaves_the_survey_alone_and_set_gives_the_same(run):
    run("import", "rhs", write_csv("in.csv", MODIFIED))
    [before] = stored()
    found = run("what-if", "Mill", "realigned=lt33", "--do", "remove-weir", "--json").json
    assert (found["before"]["hms-1998"], found["after"]["hms-1998"], stored()) == (10, 12, [before])
    cleared = {"structure.weirs.major": "0", "spot.3.channel_mods": "NO", "impounded": "no"}
    assert found["changes"] == cleared | {"realigned": "lt33"}
    said = run("what-if", "Mill")
    assert (said.out + said.err).count("not a forecast") == 1
    assert "new check, X7.CV" in run("what-if", "Mill", "spot.2.channel_mods=CV").out
    assert "nothing here to change" in run("what-if", "Mill", "--do", "open-culvert").out
    assert "Did you mean remove-weir?" in run("what-if", "Mill", "--do", "remove-wier", status=1).err
    assert "--do" in run("what-if", "Mill", "remove-weir", status=2).err
    run("set", "Mill", *(f"{key}={value}" for key, value in found["changes"].items()))
    assert {name: each["value"] for name, each in run("score", "--json").json[0]["scores"].items()} == found["after"]


def test_the_fewest_measures_that_reach_the_next_class():
    """From 20 to 8 or less: the course gives 10 and the walls 7, so either alone is too little."""
    options = rank_measures(survey_of("rhs", MODIFIED | {"realigned": "ge33"}), RULEBOOK)
    assert [each.after["hms-1998"].value for each in options.ranked[:3]] == [10, 13, 17]
    assert [measure.name for measure in options.fewest.measures] == ["remeander", "remove-reinforcement"]
    bridged = UPLAND | {"structure.bridges.major": 2, "impounded": "lt33"}
    assert rank_measures(survey_of("rhs", bridged), RULEBOOK).fewest is None


@pytest.mark.parametrize("form", ["rhs", "qhei", "trout"])
def test_every_shipped_measure_fits_its_form_and_is_in_the_manual(form):
    names = [measure.name for measure in measures_for(find_form(form, None), RULEBOOK)]
    assert len(names) == (ROOT / "forms/findings/measures.toml").read_text("utf-8").count(f'form = "{form}"')
    assert f"| `{form}` | `{'`, `'.join(names)}` |" in (ROOT / "docs/findings.md").read_text("utf-8")


def test_trend_gives_the_change_by_sub_score_and_cause(run):
    run("import", "rhs", write_csv("in.csv", MODIFIED, UPLAND | WEIR | {"site": "mill", "date": "2027-06-01"}, UPLAND))
    [site] = run("trend", "--json").json
    change = site["visits"][1]["changes"]["hms-1998"]
    assert (site["form"], change["change"], change["direction"]) == ("rhs", -7, "better")
    assert change["sub_scores"] == {"spot_checks": -6, "sweep_up": -1}
    assert change["pressures"] == [{"name": "reinforced banks", "points": -7}]
    assert "The one site that was surveyed before is better." in run("trend").out
    assert "No site has two" in run("trend", "--to", "2026").err


@pytest.mark.parametrize("end", ["upstream", ""])
def test_compare_allows_for_a_reach_walked_the_other_way_and_picks_the_form_with_two_visits(run, end):
    first = FULL_RHS[1] | {"site": "REV", "spot1_end": "downstream"}
    turned = {re.sub(r"^spot\.(\d+)", lambda m: f"spot.{11 - int(m[1])}", key): value for key, value in first.items()}
    run("import", "rhs", write_csv("in.csv", first, turned | {"date": "2027-06-01", "spot1_end": end}))
    run("import", "trout", write_csv("fish.csv", COOL | {"site": "REV", "date": "2027-09-01"}))
    said = run("compare", "REV").out
    assert "other way" in said and "No change of habitat." in said and "spot.1" not in said
    run("set", stored()[1].id, "spot.1.flow=CF")
    found = run("compare", "REV", "--json").json
    assert (found["cells"]["spot.1.flow"], found["habitat_changes"]) == ([first["spot.10.flow"], "CF"], 1)
    assert "--form" in run("what-if", "REV", status=1).err


def archived(number, hqa, place):
    return Survey(f"{number:04}", find_form("rhs", None), {"site": f"s{number}", "recorded.hqa": str(hqa)} | place)


def on_the_map(altitude_m):
    return {"map.altitude_m": str(altitude_m), "map.slope_m_km": "5", "map.source_distance_km": "10"}


def test_context_is_among_the_most_alike_and_needs_30():
    uplands = [archived(n, 40 + n, on_the_map(400 + n)) for n in range(30)]
    lowlands = [archived(100 + n, 20, on_the_map(5 + n)) for n in range(60)]
    site = archived(999, 46, on_the_map(410))
    [found] = context(site, [site, *lowlands, *uplands], RULEBOOK)
    assert (len(found.sites), found.percentile) == (30, pytest.approx(100 * 6.5 / 30))
    [found] = context(site, [site, *uplands[1:]], RULEBOOK)
    assert found.percentile is None and "needs 30" in found.needs and "has 29" in found.needs


def test_context_in_an_archive_takes_the_nearest_150_by_pca():
    archive = [archived(n, n, {"extra.pca1": str(-n / 100), "extra.pca2": "0.5"}) for n in range(200)]
    [found] = context(archived(999, 30, {"extra.pca1": "0", "extra.pca2": "0.5"}), archive, RULEBOOK)
    assert (len(found.sites), found.percentile) == (150, pytest.approx(100 * 30.5 / 150))


def test_verify_names_the_rule_that_the_misses_share(run):
    def with_weirs(site, size, recorded):
        return UPLAND | {"site": site, f"structure.weirs.{size}": "1", "recorded.hms_2003.weirs": recorded}

    surveys = [with_weirs("a", "minor", 75), with_weirs("b", "minor", 75), with_weirs("c", "major", 300)]
    run("import", "rhs", write_csv("in.csv", *surveys, {"site": "d", "recorded.hms_2003": 5}))
    [found] = run("rules", "--verify", "--json").json
    weirs = found["parts"]["weirs"]
    assert (weirs["surveys"], weirs["agree"], found["left_out"]) == (3, 1, {"too few observations": 1})
    assert weirs["shared_rules"] == [{"rule": "minor weirs: N, 50 each", "misses": 2, "agreements": 0}]
    assert "Weirs differs at a (-25), b (-25)." in run("rules", "--verify").out
    assert "None of these" in run("rules", "--verify", "--site", "d").err
