from pathlib import Path

import pandas as pd
import pytest

from fieldkit import hsi
from fieldkit.errors import FieldkitError
from fieldkit.store import open_store
from tests.conftest import write_csv
from tests.hsi.examples import reaches
from tests.hsi.test_commands import BARE, GOOD, HOT, surveyed
from tests.hsi.test_scenarios import HABITAT, STATIONS


def test_a_frame_a_path_a_store_and_the_command_give_one_model(run, capsys):
    rows = reaches(80)
    run("hsi", "train", "--table", write_csv("t.csv", *rows), "--models", 10, "--out", "m.json")
    run("import", "trout", write_csv("visits.csv", *map(surveyed, rows)))
    expected = hsi.show("m.json")
    for data in (pd.DataFrame(rows), "t.csv", Path("t.csv")):
        model = hsi.train(data, presence="present", models=10)
        assert model.accuracy.equals(expected.accuracy) and model.curves.equals(expected.curves)
    with open_store("fieldkit.db") as store:
        stored = hsi.train(store, features=["temperature", "pools"], method="ensemble", models=10)
        assert hsi.score(store, stored).equals(hsi.score("fieldkit.db", stored))
        assert list(hsi.score(store, surveys="reach-7")["site"]) == ["reach-7"]
    assert stored.features == ["temperature", "pools"] and "ensemble of temperature, pools" in repr(stored)
    assert capsys.readouterr() == ("", "")


def test_a_model_is_saved_edited_and_used(store):
    frame = pd.DataFrame(reaches())
    model = hsi.train(frame, method="additive", models=10)
    assert model.accuracy.loc["additive", "auc"] > 0.8 and model.variables["variable"][0] == "temperature"
    assert "site" in list(model.left_out["column"])
    model.save("m.json")
    scores = hsi.score(pd.DataFrame([GOOD, HOT]), "m.json")
    assert list(scores["hsi_verdict"]) == ["suitable", "unsuitable"]
    edited = hsi.curves(model).query("variable == 'pools'").assign(si=0.5)
    given = hsi.train(frame, curves=edited, models=10)
    assert hsi.score(pd.DataFrame([GOOD]), given)["si_pools"][0] == 0.5
    assert hsi.use(store, model).trust == model.trust
    assert hsi.use(store, off=True).model is None


def test_scoring_and_coupling_need_no_model():
    gain = hsi.score(pd.DataFrame([BARE]), set={"pools": "present"})["hsi_gain"][0]
    assert gain == pytest.approx(1 - 0.35 ** (1 / 3))
    scenario = hsi.couple(pd.DataFrame(HABITAT), pd.DataFrame(STATIONS), crs=31370)
    assert scenario.attrs["unmatched_stations"] == ["W2", "W3"]
    assert hsi.score(scenario)["hsi"][0] == pytest.approx(0.35 ** (1 / 3))


@pytest.mark.parametrize(
    "options", [{"method": "forest"}, {"stage": "adult"}, {"stage": "egg"}, {"models": 0}, {"folds": 2.5}, {"seed": -1}]
)
def test_a_wrong_option_is_a_fieldkit_error(options):
    with pytest.raises(FieldkitError, match=next(iter(options))):
        hsi.train(pd.DataFrame(reaches(60)), **options)


@pytest.mark.parametrize("heading", ["site_id", "station_id", "Sampling point", "STORET", "plot"])
def test_every_site_column_groups_visits_and_is_never_a_variable(heading):
    visits = pd.DataFrame(reaches(60) * 3).drop(columns="position")
    expected = hsi.train(visits, models=5, folds=2)
    numbered = visits.assign(**{heading: [n % 60 * 1.5 for n in range(180)]}, site=[f"v{n}" for n in range(180)])
    for frame in (numbered, numbered.drop(columns="site")):
        model = hsi.train(frame, models=5, folds=2)
        assert model.features == expected.features and model.accuracy.equals(expected.accuracy)


def test_commands_say_what_each_column_was_taken_for(run):
    table = write_csv("t.csv", *reaches(60))
    said = run("hsi", "train", "--table", table, "--models", 5, "--out", "m.json").err
    assert "Took present as presence; site as the site;" in said and "Not used: date, river." in said
    assert "temperature, pools as variables" in run("hsi", "score", "--table", table).err
    assert "river as the river" in run("hsi", "couple", "--table", table).err
