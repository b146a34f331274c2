"""A prediction says when the project's own QHEI rules scored its inputs."""

from pathlib import Path

import openpyxl
import pytest

from tests.conftest import read_csv
from tests.elm.examples import QUICK

ASK = ("elm", "predict", "m.json", "season-01")


@pytest.fixture
def own_rules(run, season):
    run("rules", "--copy", "qhei")
    rules = Path("rules/qhei.toml")
    text = rules.read_text(encoding="utf-8")
    rules.write_text(text.replace("headwater_up_to_mi2 = 20", "headwater_up_to_mi2 = 21"), encoding="utf-8")


def test_every_output_of_predict_is_marked(run, own_rules):
    assert "hbi (predicted, own rules)" in run(*ASK).out
    assert run(*ASK, "--json").json[0]["predictions"]["hbi"]["own_rules"] == "qhei.toml"
    run(*ASK, "--out", "out.csv")
    run("elm", "predict", "m.json", "--table", "out.csv", "--out", "again.csv")
    assert read_csv("out.csv")[0]["hbi_own_rules"] == read_csv("again.csv")[0]["hbi_own_rules"] == "qhei.toml"


def test_scores_and_reports_are_marked(run, own_rules):
    run("elm", "use", "m.json")
    assert "elm-hbi (predicted, own rules)" in run("score", "season-01").out
    assert run("score", "season-01", "--json").json[0]["scores"]["elm-hbi"]["own_rules"] == "qhei.toml"
    run("report", "r.xlsx", "--site", "season-01")
    assert "HBI\nelm-hbi (predicted, own rules)" in next(openpyxl.load_workbook("r.xlsx")["qhei scores"].values)


def test_only_a_model_that_reads_points_is_marked(run, own_rules):
    train = ("elm", "train", "--out", "m.json", "--target", "hbi", *QUICK, "--features")
    assert "hbi (own rules): 60 rows" in run(*train, "qhei").out
    assert "own rules" not in run(*train, "X26,X28").out + run(*ASK).out
    run("elm", "use", "m.json")
    assert "elm-hbi (predicted):" in run("score", "season-01").out
    assert run("score", "season-01", "--json").json[0]["scores"]["elm-hbi"]["own_rules"] is None
