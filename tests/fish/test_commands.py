from pathlib import Path

import openpyxl
import pandas as pd
import pytest

from fieldkit.errors import ModelError
from fieldkit.fish import fish
from fieldkit.fish.plots import length_figure
from fieldkit.fish.populations import take_census
from fieldkit.fish.tables import histograms
from fieldkit.store import open_store
from fieldkit.store.forms import find_form
from fieldkit.survey.definition import parse_form
from tests.conftest import colliding_labels, read_csv, shared, survey_of
from tests.fish.examples import VISIT, add_visit, batches, catch_of


def weighed(length_cm, k=1.0, species="brown trout"):
    return {"species": species, "length_cm": length_cm, "weight_g": round(k * length_cm**3 / 100, 4), "pass": 1}


def sheet_rows(path, title):
    heading, *rows = openpyxl.load_workbook(path)[title].values
    return [dict(zip(heading, row, strict=True)) for row in rows]


def test_the_estimate_density_and_biomass_agree_in_fish_score_and_report(run):
    survey = add_visit(*batches(38, 26, 12, length_cm=10, weight_g=12), passes=3)
    [row] = run("fish", "--json").json
    expected = {"id": survey.id, "site": "Wye", "date": "2026-08-03", "species": "brown_trout", "catches": [38, 26, 12]}
    assert row.items() >= (expected | {"estimate": 91, "per_100m2": 45.5, "biomass_g_per_100m2": 546}).items()
    assert (row["biomass_g_basis"], "mean_weight_g_basis" in row) == ("inferred", False)
    assert (row["se"], row["condition"]) == pytest.approx((9.69, 1.2), abs=0.01)
    catch = run("score", "--json").json[0]["catch"]
    assert all(catch[key] == row[key] for key in ("catches", "estimate", "low", "high", "per_100m2", "basis"))
    assert "estimate 91" in run("score").out
    run("report", "r.xlsx", "--no-printable")
    whole, _ = sheet_rows("r.xlsx", "trout fish")
    assert (whole["Estimate"], whole["Fish per 100 m2"], whole["Catch by pass"]) == (91, 45.5, "38, 26, 12")
    summary = " ".join(str(row[0]) for row in openpyxl.load_workbook("r.xlsx")["Summary"].values)
    assert "76 brown trout" in summary and "from 1 firm estimate: 45.5." in summary


@pytest.mark.parametrize(
    ("fish_rows", "passes", "why"),
    [
        (batches(40), 1, "single pass"),
        ([{"species": "brown trout", "count": 40}], 1, "single pass"),
        ([{"species": "brown trout", "count": 40}], 3, "not recorded"),
        (batches(10, 14, 16), 3, "do not fall"),
        (batches(8, 26, 6), 3, "pass 2 caught clearly more than pass 1"),
        (batches(30, 8, 2), 2, "a fish is in pass 3"),
    ],
)
def test_with_no_estimate_the_catch_is_called_a_minimum_everywhere(run, fish_rows, passes, why):
    add_visit(*fish_rows, passes=passes)
    [row] = run("fish", "--json").json
    assert (row["estimate"], row["low"], row["basis"], row["per_100m2"]) == (None, None, "minimum", 20)
    assert why in row["notes"]
    said = run("fish").out
    assert "min 20" in said and "Carle-Strub" not in said
    assert "a minimum of 20 per 100 m2" in run("score").out


def test_a_pass_with_no_rows_is_a_zero_and_no_fish_is_said_plainly(run):
    add_visit(*batches(9, 0, 1), *batches(4, species="eel"), passes=3)
    add_visit(site="Empty", passes=2)
    add_visit(site="Dry", fished="no")
    rows = run("fish", "--json").json
    assert [(row["species"], row["catches"]) for row in rows] == [
        ("brown_trout", [9, 0, 1]),
        ("eel", [4, 0, 0]),
        (None, [0, 0]),
    ]
    said = run("fish", "--site", "empty,dry")
    assert "No fish were caught." in said.out
    assert "not fished or not counted: Dry" in said.err
    assert [row["species"] for row in run("fish", "Wye", "--species", "Anguilla anguilla", "--json").json] == ["eel"]
    assert "There are: brown trout, eel" in run("fish", "--species", "pike", status=1).err


def test_the_papers_methods_are_options(run):
    add_visit(*batches(72, 56, 46), passes=3)
    add_visit(*batches(5, 7, 8), site="Rising", passes=3)
    assert run("fish", "Wye", "--method", "zippin", "--json").json[0]["estimate"] == pytest.approx(353, abs=0.5)
    assert "is for two passes, and there were 3" in run("fish", "Wye", "--method", "seber-lecren").out
    assert run("fish", "Rising", "--allow-rising", "--json").json[0]["estimate"] == 44


@pytest.mark.parametrize(
    ("answers", "area_m2", "said"),
    [
        ({"sampled_length": 50, "transect_width": 2, "width": 4}, 100, "by the transect's width"),
        ({"sampled_length": 50, "width": 4}, 200, "by the river's width"),
        ({"width": 4}, None, "No density: it needs sampled_area, or else sampled_length."),
    ],
)
def test_the_area_and_where_it_came_from(run, answers, area_m2, said):
    add_visit(*batches(10, 0), passes=2, sampled_area="", **answers)
    assert fish("fieldkit.db")["area_m2"].fillna(0).tolist() == [area_m2 or 0]
    assert said in run("fish").out


def test_size_classes_part_at_the_option_or_the_projects_limit(run):
    add_visit(*batches(38, 26, 12, length_cm=12), *batches(10, 0, 0, length_cm=15), passes=3)

    def sizes(*options):
        return {each["size"]: each["caught"] for each in run("fish", *options, "--json").json[0]["sizes"]}

    assert fish("fieldkit.db", sizes=True)["estimate"].tolist()[1:] == [91, 10]
    assert sizes() == {"<15 cm": 76, "15+ cm": 10}
    run("settings", "juvenile_cm=12")
    assert (sizes(), sizes("--juvenile-cm", "15.5")) == ({"12+ cm": 86}, {"<15.5 cm": 86})
    assert "centimetres" in run("settings", "juvenile_cm=120", status=1).err
    assert "centimetres" in run("fish", "--juvenile-cm", "120", status=1).err


def test_size_classes_are_minima_where_many_fish_were_only_counted():
    add_visit(*batches(30, 20, length_cm=8), *batches(100), passes=2)
    table = fish("fieldkit.db", sizes=True).set_index("size")
    assert table["basis"].to_dict() == {"all": "estimate", "<15 cm": "minimum", "not measured": "minimum"}
    assert "100 of the 150 had no length" in table.loc["<15 cm", "notes"]


@pytest.mark.parametrize(("elsewhere", "biomass_g"), [(9, None), (10, 3 * 88)])
def test_a_weight_is_fitted_on_ten_of_the_projects_fish_and_marked(run, elsewhere, biomass_g):
    add_visit(*(weighed(6 + n, 1.1, "Salmo trutta") for n in range(elsewhere)), site="Other", passes=1)
    add_visit({"species": "brown trout", "length_cm": 20, "count": 3}, passes=1)
    [row] = run("fish", "Wye", "--json").json
    assert row["biomass_g"] == (biomass_g and pytest.approx(biomass_g))
    assert (row.get("biomass_g_basis"), row["condition"]) == (biomass_g and "inferred", None)


def test_a_slip_in_a_weight_spoils_nothing_and_an_eel_is_no_slip():
    eels = [weighed(length, 0.17, "eel") for length in (30, 40, 50)]
    add_visit(*[weighed(10), weighed(20)] * 5, weighed(10, k=100), *eels, passes=1)
    trout, eel = fish("fieldkit.db").itertuples()
    assert (trout.biomass_g, trout.condition, eel.condition) == pytest.approx((6 * 10 + 5 * 80, 1, 0.17))
    assert ("disagree in catch row 11" in trout.notes, "disagree" in eel.notes) == (True, False)


def test_lengths_in_the_wrong_unit_are_not_measured_and_give_no_biomass(run):
    add_visit(*(weighed(6 + n) for n in range(10)), site="Other", passes=1)
    add_visit(*[weighed(1.3, k=1000)] * 4, weighed(13), *batches(1, length_cm=1.6), passes=1)
    assert fish("fieldkit.db", "Wye", lengths=True)["from_cm"].tolist() == [13]
    assert "look like centimetres" in run("fish", "Wye").out
    assert "1 juvenile, 0 adult, 5 not measured" in run("score", "Wye").out
    [row] = fish("fieldkit.db", "Wye").itertuples()
    assert (pd.isna(row.biomass_g), "too many lengths and weights disagree" in row.notes) == (True, True)


def test_length_frequencies_in_the_terminal_as_files_and_in_python(run):
    site = "Afon $Gwy$ / " + "a very long name " * 8
    add_visit(*map(weighed, (6.9, 7, 7.9, 25)), {"species": "brown trout", "count": 2, "pass": 1}, site=site)
    assert "4 of 6 measured\n      6 cm |# 1\n      7 cm |## 2\n      8 cm |\n" in run("fish").out
    table = fish("fieldkit.db", lengths=True, plots="plots", format="svg", out="fish.csv")
    assert table[table["fish"] > 0][["from_cm", "fish"]].to_numpy().tolist() == [[6, 1], [7, 2], [25, 1]]
    [plot] = Path("plots").iterdir()
    assert "<svg" in plot.read_text(encoding="utf-8")
    assert [row["size"] for row in read_csv("fish.csv")] == ["all", "<15 cm", "15+ cm", "not measured"]
    assert "--plots one --format png" in run("fish", "--plots", "one.png", status=1).err
    with open_store("fieldkit.db") as store:
        [visit] = take_census(store, [entry.id for entry in store.entries()]).visits
    assert colliding_labels(length_figure(next(histograms(visit)), 15)) == []


def test_python_takes_a_table_and_checks_its_keywords():
    table = pd.DataFrame([VISIT | {"passes": 3} | catch_of(*batches(38, 26, 12))])
    assert fish(table)[["catches", "estimate"]].to_numpy().tolist() == [[[38, 26, 12], 91]]
    with pytest.raises(ModelError, match="carle-strub, zippin"):
        fish(table, method="leslie")


def test_export_writes_a_fish_in_each_row(run):
    first = add_visit(weighed(10, species="sea trout"), {"species": "eel", "count": 3}, passes=2)
    add_visit(site="Empty")
    run("export", "fish.csv", "--layout", "fish")
    run("export", "fish.xlsx", "--layout", "fish")
    rows = [list(row.values()) for row in read_csv("fish.csv")]
    visit_keys = ["site", "date", "surveyor", "sampled_area", "fished", "passes"]
    fish_keys = ["pass", "species", "count", "length_cm", "weight_g"]
    assert list(read_csv("fish.csv")[0]) == ["id", "form", *visit_keys, "export.version", *fish_keys]
    assert [row[:3] for row in rows[:2]] == [[first.id, "trout", "Wye"]] * 2
    assert [row[-5:] for row in rows] == [["1", "SEA TROUT", "", "10", "10"], ["", "eel", "3", "", ""], [""] * 5]
    assert [row["length_cm"] for row in sheet_rows("fish.xlsx", "trout")] == [10, None, None]


def test_neons_files_go_from_import_to_densities(run):
    run("import", "trout", shared("fish/neon_trout_fish.csv"), shared("fish/neon_trout_visits.csv"))
    rows = run("fish", "--json").json
    assert sum(row["caught"] for row in rows) == sum(
        int(r["count"]) for r in read_csv(shared("fish/neon_trout_fish.csv"))
    )
    assert [row["id"] for row in rows if row["per_100m2"] is None] == []
    assert all(row["estimate"] is None for row in rows if len(row["catches"]) == 1)
    assert rows[0]["per_100m2"] == pytest.approx(100 * rows[0]["estimate"] / (100 * 3.88))


def test_a_visit_of_over_a_thousand_fish_is_checked_and_reported(run, monkeypatch):
    monkeypatch.setattr("fieldkit.reports.export.MOST_COLUMNS", 5000)
    add_visit(*[{"species": "minnow", "pass": 1}] * 1000, {"species": "trout", "pass": 1}, trout_recorded="absent")
    assert "the catch has brown trout" in run("check", status=1).out
    assert "--layout fish" in run("export", "wide.xlsx", status=1).err
    run("report", "r.xlsx", "--no-printable")
    assert openpyxl.load_workbook("r.xlsx", read_only=True)["trout catch"].max_row == 1002


def test_a_survey_of_the_first_version_gives_a_minimum_and_still_needs_its_counts(run, store):
    lines = find_form("trout", None).definition.replace("version = 2", "version = 1").splitlines()
    text = "\n".join(line for line in lines if "catch.{n}.pass" not in line)
    first = parse_form(text.replace('need = "asked", help = "Empty is one fish."', 'need = "required"'), "trout.toml")
    for site, count in (("Counted", 40), ("Gap", "")):
        answers = VISIT | {"site": site, "passes": 2} | catch_of({"species": "trout", "count": count})
        store.add(first, survey_of("trout", answers).answers, origin="test")
    counted, gap = (row["catch"] for row in run("score", "--json").json)
    assert (counted["basis"], counted["per_100m2"], gap["trout"], gap["per_100m2"]) == ("minimum", 20, "present", None)
