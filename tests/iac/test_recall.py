"""The self-recall test, and the plots of activation."""

from pathlib import Path

import numpy as np
import pytest

from fieldkit import iac
from fieldkit.iac.plotting import activation_figure
from fieldkit.iac.searching import Activations
from tests.conftest import colliding_labels, write_csv

ROWS = [dict(zip(("site", "flow", "bed", "bank"), row, strict=True)) for row in ("aFRE", "bFRC", "cSME", "dSME")]


def test_a_record_wins_unless_another_has_all_its_values(run):
    found = run("iac", "recall", "--table", write_csv("in.csv", *ROWS), "--json").json
    assert [(each["site"], each["result"], each["rival"]) for each in found] == [
        ("a", "wins", "row 3 (b)"),
        ("b", "wins", "row 2 (a)"),
        ("c", "ties", "row 5 (d)"),
        ("d", "ties", "row 4 (c)"),
    ]
    assert found[0]["rival_match"] == pytest.approx(2 / 3)
    assert found[0]["activation"] > found[0]["rival_activation"]
    assert "won in 2 of 4" in run("iac", "recall", "--table", "in.csv").out
    assert iac.recall("in.csv", "c")["result"].tolist() == ["ties"]


@pytest.mark.parametrize(("ending", "start"), [("png", b"\x89PNG"), ("svg", b"<?xml"), ("pdf", b"%PDF")])
def test_a_named_record_is_plotted(run, ending, start):
    run("iac", "recall", "a", "--table", write_csv("in.csv", *ROWS), "--out", f"a.{ending}", "--cycles", "2")
    assert Path(f"a.{ending}").read_bytes().startswith(start)


def test_a_plot_needs_a_record(run):
    assert (
        "Name a survey" in run("iac", "recall", "--table", write_csv("in.csv", *ROWS), "--out", "a.png", status=1).err
    )


def test_long_names_and_many_nodes_do_not_collide():
    long, cycles = "Upper Wye above the confluence with the Afon Marteg near Rhayader, left bank " * 2, np.arange(3.0)
    curves = {long: {f"{long}{n}": cycles / n for n in range(1, 5)}, "flow": {f"code {n}": cycles for n in range(20)}}
    assert colliding_labels(activation_figure(Activations(cycles, curves))) == []
