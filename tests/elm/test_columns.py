"""What each column of a table is taken for, and how it comes out again."""

import openpyxl
import pytest

from fieldkit.elm.inputs import key_of
from fieldkit.store.forms import find_form
from tests.conftest import write_csv
from tests.elm.examples import NEW, PREDICT, TRAIN, sites


def trained(run, rows, *options):
    write_csv("sites.csv", *({name: cell for name, cell in row.items() if cell is not None} for row in rows))
    result = run(*TRAIN, *options, "--json")
    return result.json["targets"]["hbi"], result.err


@pytest.mark.parametrize("heading", ["site_id", "station_id", "Reach", "Sampling point", "BIO_SITE_ID", "stanowisko"])
def test_any_usual_heading_groups_the_visits_and_is_no_predictor(run, heading):
    found, said = trained(
        run, [row | {"site": None, heading: n // 2, "year": 2000 + n} for n, row in enumerate(sites())]
    )
    assert (found["sites"], found["group"], found["features"]) == (20, heading, ["silt", "shade", "depth"])
    assert f"{heading} as the site" in said and "Not used: year." in said


def test_every_site_column_joins_visits_unless_it_leaves_too_few_sites(run):
    rows = [row | {"station": n // 4, "plot": n % 4} for n, row in enumerate(sites())]
    found, _ = trained(run, rows)
    assert (found["sites"], found["group"], found["features"]) == (10, "site,station", ["silt", "shade", "depth"])
    assert run("elm", "explain", "m.json", "--table", "sites.csv", "--json").json["targets"]["hbi"]["sites"] == 10
    assert trained(run, rows, "--group", "site")[0]["sites"] == 40


def test_cells_marked_as_inferred_are_not_learnt_from(run):
    found, _ = trained(run, [row | {"inferred.silt": "0.9" if n < 3 else ""} for n, row in enumerate(sites())])
    assert (found["gaps_filled"], found["features"]) == ({"silt": 3}, ["silt", "shade", "depth"])


@pytest.mark.parametrize("heading", ["reach", "section"])
def test_a_workbook_keeps_reaches_apart(run, model, heading):
    write_csv("new.csv", {heading: "1.1"} | NEW, {heading: "1.10"} | NEW)
    assert "silt, shade, depth as predictors" in run(*PREDICT, "--out", "out.xlsx").err
    _, *rows = openpyxl.load_workbook("out.xlsx").active.values
    assert [row[:2] for row in rows] == [("1.1", 5), ("1.10", 5)]


@pytest.mark.parametrize(("unit", "is_the_field"), [("", True), (" (%)", True), (" (‰)", False), (" (°)", False)])
def test_a_predictor_in_another_unit_is_not_the_forms_field(unit, is_the_field):
    form = find_form("qhei", None)
    slope = form.fields["watershed.slope_pct"]
    assert (key_of(slope.label + unit, form) == slope.key) == is_the_field


@pytest.mark.parametrize(("heading", "status"), [("Silt [%]", 0), ("silt (‰)", 1), ("silt (cm)", 1)])
def test_a_column_in_another_unit_is_not_the_models_predictor(run, heading, status):
    write_csv("sites.csv", *({name.replace("silt", "silt (%)"): row[name] for name in row} for row in sites()))
    run(*TRAIN)
    write_csv("new.csv", {heading: 5, "shade": 5, "depth": 5})
    assert ("lacks 1 predictor" in run(*PREDICT, status=status).err) == bool(status)
