"""The paper's tables and figures of the training data, and every plot's labels."""

from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

from fieldkit import hsi
from fieldkit.hsi.places import Grid, find_places
from fieldkit.hsi.plots import model_figures
from fieldkit.hsi.reaches import read_reaches
from fieldkit.hsi.scoring import score_reaches
from fieldkit.hsi.site_map import map_figure
from fieldkit.scoring.suitability import GeometricMean
from tests.conftest import ROOT, RULEBOOK, colliding_labels
from tests.hsi.examples import reaches


def with_a_twin(count):
    """Transparency follows depth, as in the paper, and has a few gaps."""
    frame = pd.DataFrame(reaches(count))
    frame["transparency"] = (frame["depth"] + np.random.default_rng(0).normal(0, 0.1, count)).round(1)
    frame.loc[:4, "transparency"] = np.nan
    return frame


@pytest.mark.parametrize("count", [60, 400])
def test_the_tables_agree_with_pandas(count):
    frame = with_a_twin(count)
    model = hsi.train(frame, models=5, folds=2)
    spreads = model.spreads.set_index(["variable", "at"])
    for side, present in (("presences", 1), ("absences", 0)):
        values = frame.loc[frame["present"] == present, "transparency"]
        expected = [values.count(), *values.quantile([0, 0.25, 0.5, 0.75, 1])]
        assert list(spreads.loc[("transparency", side), "records":"maximum"]) == pytest.approx(expected)
    counts = model.class_counts.query("variable == 'substrate'")[["absences", "presences"]]
    assert counts.to_numpy().tolist() == pd.crosstab(frame["substrate"], frame["present"]).to_numpy().tolist()
    expected = frame.assign(pools=frame["pools"] == "present").corr("spearman", numeric_only=True)
    pairs = model.correlations
    assert len(pairs) == 6 and list(pairs["correlated"]) == ["yes"] + ["no"] * 5
    between = [expected.loc[pair] for pair in zip(pairs["variable"], pairs["with"], strict=True)]
    assert list(pairs["r"]) == pytest.approx(between, abs=1e-6)


def test_screening_drops_the_twin_with_more_gaps(run):
    with_a_twin(60).to_csv("t.csv", index=False)
    out = run("hsi", "train", "--table", "t.csv", "--drop-correlated", "--models", 5, "--out", "m.json").out
    assert "Correlated variables" in out and "correlated with depth: transparency" in out
    assert hsi.show("m.json").features == ["temperature", "depth", "pools", "substrate"]
    run("hsi", "show", "m.json", "--out", "tables.xlsx")
    book = openpyxl.load_workbook("tables.xlsx")
    assert book.sheetnames == ["Accuracy", "Variables", "Presence and absence", "Classes", "Correlations"]
    assert (book["Accuracy"]["C1"].value, book["Accuracy"]["C2"].number_format) == ("AUC SD", "0.00")
    assert book["Correlations"]["F2"].value == "transparency"


def test_every_plot_is_written(run):
    hsi.train(pd.DataFrame(reaches(60)), features=["temperature", "pools"], models=5, folds=2, out="m.json")
    run("hsi", "plot", "m.json", "--out", "plots", "--format", "svg")
    texts = {"curves": "absences", "support": "pools", "metrics": "kappa", "boxplots": "n = ", "correlations": "pools"}
    for name, text in texts.items():
        assert text in Path(f"plots/{name}.svg").read_text(encoding="utf-8")
    assert list(model_figures(hsi.show(ROOT / "tests/stores/hsi-ensemble-format-1.json").saved)) == list(texts)[:3]


def test_no_labels_collide():
    frame, random = pd.DataFrame(reaches(100)), np.random.default_rng(0)
    awkward = {
        "Dissolved oxygen at dawn in $ummer, mg per litre $": random.normal(1234567, 9, 100),
        "A WIDE NAME WITH MANY CAPITALS": random.lognormal(0, 4, 100),
        "Dominant land use within fifty metres": [f"mixed woodland of kind {n % 20}" for n in range(100)],
    }
    frame = frame.assign(**awkward, site=[f"Long Preston Beck, reach {n}" for n in range(100)])
    saved = hsi.train(frame, features=["temperature", *awkward], method="ensemble", models=5, folds=2).saved
    crowd = read_reaches(frame[:30].assign(position=[f"{400000 + n**3} 5654321 EPSG:32630" for n in range(30)]))
    figures = model_figures(saved) | {"map": map_figure(score_reaches(crowd, saved), find_places(crowd, Grid()))}
    assert {name: colliding_labels(figure) for name, figure in figures.items()} == {name: [] for name in figures}


def test_a_low_reach_with_trout_is_a_triangle_in_its_own_colour():
    reach = {"hiding": "many", "pools": "present", "trout_per_100m2": 3}
    rows = [reach | {"temperature": degrees, "position": f"54.{degrees} -2"} for degrees in (12, 25)]
    both = read_reaches(pd.DataFrame(rows))
    [untrained] = (each for each in RULEBOOK.methods(both.form) if isinstance(each, GeometricMean))
    marks, *keys = map_figure(score_reaches(both, untrained), find_places(both, Grid())).axes[0].collections
    assert marks.get_array().tolist() == [1, 0] and len(marks.get_paths()[1].vertices) == 4
    assert [len(key.get_offsets()) for key in keys] == [0]  # nothing is drawn over the marks
