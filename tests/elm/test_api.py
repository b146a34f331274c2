"""The Python interface gives what the commands give."""

import inspect
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from fieldkit import elm
from fieldkit.elm.api import SharedOptions
from fieldkit.elm.options import _fit_options
from fieldkit.errors import FieldkitError
from tests.elm.examples import NEW, sites

QUICK = {"neurons": 10, "repeats": 1}


def test_a_path_and_a_frame_train_the_commands_model(model, capsys):
    from_path, from_frame = (elm.train(data, **QUICK) for data in (Path("sites.csv"), pd.DataFrame(sites())))
    from_path.save("same.json")
    assert Path("same.json").read_bytes() == Path("m.json").read_bytes()
    pd.testing.assert_frame_equal(from_frame.errors, from_path.errors)
    assert list(from_frame.errors["model"]) == ["ELM ensemble", "mean predictor", "ridge"]
    assert list(from_frame.held_out["observed"]) == [row["hbi"] for row in sites()]
    assert list(from_frame.split["rows"]) == [28, 12] and "sigmoid" in from_frame.sweep
    assert from_frame.features == {"hbi": ["silt", "shade", "depth"]} and "40 rows" in repr(from_frame)
    assert any("beats the mean" in note for note in from_frame.notes)
    assert capsys.readouterr() == ("", "")


def test_predict_takes_a_model_or_its_path():
    model = elm.train(pd.DataFrame(sites()), target="hbi", features=["silt", "shade"], out="m.json", **QUICK)
    new = pd.DataFrame([{"reach": "1.1"} | NEW, {"reach": "1.10"} | NEW])
    found = elm.predict(new, model, set={"silt": 3.5})
    pd.testing.assert_frame_equal(found, elm.predict(new, "m.json", set={"silt": "3.5"}))
    assert list(found["reach"]) == ["1.1", "1.10"]
    assert (found["hbi_before"][0], found["hbi_change"][0]) == pytest.approx((5, -1.5 * 0.8), abs=0.3)
    assert "association, not cause" in found.attrs["notes"][-1]


def test_compare_and_explain():
    frame = pd.DataFrame(sites())
    errors = elm.compare(frame, elm.train(frame, **QUICK))
    assert len(errors) == 11 and errors["model"].iloc[-1] == "mean predictor"
    explanation = elm.explain(frame, **QUICK)
    assert list(explanation.inputs["input"]) == ["silt", "shade", "depth"]
    assert explanation.inputs["sc"][0] == pytest.approx(0.8, abs=0.15) and explanation.reduced_sensitivity.empty
    expected = np.corrcoef(frame[["silt", "shade", "depth", "hbi"]], rowvar=False)
    assert explanation.correlations.loc["hbi"].to_numpy() == pytest.approx(expected)
    assert list(explanation.inputs["r"]) == pytest.approx(expected[-1, :3])


def test_the_keywords_are_the_commands_options():
    shared = set(inspect.signature(_fit_options).parameters) - {"context", "db", "table", "picture_format"}
    assert shared | {"format"} == set(SharedOptions.__annotations__)
    with pytest.raises(TypeError, match="'neuron'"):
        elm.train(pd.DataFrame(sites()), neuron=5)


def test_a_store_open_or_by_its_path(run, season, store):
    model = elm.train(store, **QUICK)
    printed = run("elm", "predict", "m.json", "season-01", "--json").json[0]["predictions"]["hbi"]["predicted"]
    assert list(elm.predict("fieldkit.db", model, surveys="season-01")["hbi_predicted"]) == [printed]
    assert elm.use(store, model) == elm.use("fieldkit.db") == ["elm-hbi", "elm-richness"]
    assert elm.use(store, off=True) == []


@pytest.mark.parametrize(
    "options",
    [
        {"method": "deep"},
        {"activation": "relu"},
        {"neurons": 0},
        {"seed": 1.5},
        {"index": "bmwp"},
        {"report": "r.txt"},
        {"format": "jpg"},
        {"reduce": "best"},
    ],
)
def test_a_bad_option_is_a_fieldkit_error(options):
    with pytest.raises(FieldkitError):
        elm.train(pd.DataFrame(sites()), **options)
