"""The plots and the workbook."""

from pathlib import Path

import numpy as np
import openpyxl
import pytest

from fieldkit.elm import plots, workbook
from fieldkit.elm.arithmetic.model import ElmSettings
from fieldkit.elm.plan import make_plan
from fieldkit.elm.studies import Choice
from fieldkit.elm.training import Assessment
from fieldkit.importers.datatable import read_data_table
from fieldkit.writers.plots import new_figure
from tests.conftest import colliding_labels, write_csv
from tests.elm.examples import TRAIN, sites

LONG = "=$Width_{$ OF THE WOODED MARGIN, MEASURED FROM THE WATER'S EDGE "


def wide_sites():
    """Eleven predictors, of which eight are noise with long names and large values."""
    noise = np.random.default_rng(1).normal(1e7, 1e5, (20, 8))
    return [
        row | {f"{LONG}{name}": v for name, v in zip("ABCDEFGH", values, strict=True)}
        for row, values in zip(sites(20), noise, strict=True)
    ]


@pytest.fixture
def blank_plots(monkeypatch):
    """Drawing is slow, and is tested apart."""
    for module in (plots, workbook):
        monkeypatch.setattr(module, "figures", lambda each: [("observed", new_figure(1, 1))])


def test_both_models_are_plotted_and_no_labels_collide():
    table = read_data_table(Path(write_csv("sites.csv", *wide_sites())))
    plan = make_plan(table, Choice(), ElmSettings(neurons=5, repeats=1))
    figures = dict(plots.figures(Assessment(plan.studies[0], plan.settings)))
    either = {"observed", "residuals", "residual-distribution", "sensitivity"}
    whole = either | {"importance", "correlations", "sweep", "violins", "calibration"}
    assert set(figures) == whole | {f"reduced-{name}" for name in either}
    assert len(figures["reduced-sensitivity"].axes[0].patches) == 10
    for name in whole - either | {f"reduced-{name}" for name in either}:
        assert colliding_labels(figures[name]) == [], name


@pytest.mark.parametrize(("ending", "start"), [("png", b"\x89PNG"), ("svg", b"<?xml"), ("pdf", b"%PDF")])
def test_plots_come_in_each_format(run, blank_plots, ending, start):
    write_csv("sites.csv", *sites())
    run(*TRAIN, "--plots", "plots", "--format", ending)
    assert Path(f"plots/hbi-observed.{ending}").read_bytes().startswith(start)


def test_the_workbook_has_the_tables_of_both_models(run, blank_plots):
    rows = wide_sites()
    write_csv("sites.csv", *rows)
    run(*TRAIN, "--report", "m.xlsx")
    book = openpyxl.load_workbook("m.xlsx")
    assert len(book["hbi plots"]._images) == 1
    assert {cell.data_type for cell in book["Inputs"]["B"] if cell.value.startswith(LONG)} == {"s"}
    for sheet in ("Held out", "Reduced, held out"):
        assert [row[2] for row in book[sheet].values][1:] == [row["hbi"] for row in rows]
    assert [row[0] for row in book["Summary"].values].count("random forest") == 2
    assert book["Reduced model"].max_row == 11
    headings, silt, *_, last = book["hbi matrix"].values
    assert (f"{headings[-1]}. hbi", silt[0]) == (last[0], "1. silt")
    assert (book["hbi matrix"].page_setup.scale, book["hbi matrix"].print_title_cols) == (80, "$A:$A")
    assert silt[-1] == pytest.approx(np.corrcoef([[row["silt"], row["hbi"]] for row in rows], rowvar=False)[0, 1])
