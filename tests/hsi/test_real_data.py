"""Published figures, and accuracy on real surveys."""

from functools import cache

import numpy as np
import pandas as pd
import pytest

from fieldkit import hsi
from fieldkit.hsi.arithmetic.curves import Trapezoid
from fieldkit.hsi.arithmetic.ensemble import Ensemble, draw_samples, fit_ensemble
from fieldkit.hsi.arithmetic.metrics import auc, mean_and_sd
from fieldkit.hsi.arithmetic.model import suitabilities
from fieldkit.hsi.arithmetic.search import aicc, exact_search, genetic_search, geometric_means
from fieldkit.hsi.arithmetic.validation import held_out
from fieldkit.hsi.curve_tables import read_curves
from fieldkit.importers.datatable import read_data_table
from tests.conftest import read_csv, shared, write_csv
from tests.hsi.examples import SWEDISH_VARIABLES, every_variable, held_out_limits, swedish_benchmark, widened
from tests.hsi.test_commands import QUICK


@cache
def swedish():
    return swedish_benchmark(shared("hsi/sers_trout_visits.csv"))


def baetidae():
    table, curves = read_data_table(shared("hsi/baetidae_samples.csv")), shared("hsi/baetidae_curves.csv")
    curves = read_curves(read_data_table(curves))
    suitability = suitabilities(curves, {name: np.array(table.numbers(name)) for name in curves})
    return [name.partition("_")[0] for name in curves], suitability, np.array(table.numbers("present")) == 1


@pytest.mark.parametrize(
    ("variables", "expected"),
    [
        ("temperature elevation", (40.5095, 0.5795, -126.212)),
        ("oxygen cod", (53.5339, 0.4941, -92.759)),
        ("temperature chlorophyll elevation", (36.7864, 0.6452, -135.677)),
        ("temperature nitrate elevation", (35.2431, 0.6168, -140.820)),
    ],
)
def test_the_reference_values_of_sdmit_s_example(variables, expected):
    names, suitability, present = baetidae()
    subset = np.isin(names, variables.split())
    index = geometric_means(suitability, subset[None])[:, 0]
    sse = np.square(index - present).sum()
    assert (sse, auc(index, present), aicc(sse, 120, subset.sum())) == pytest.approx(expected, abs=1e-3)


def test_the_best_subset_of_sdmit_s_example():
    names, suitability, present = baetidae()
    subsets = np.arange(1, 4096)[:, None] >> np.arange(12) & 1
    sse = np.square(geometric_means(suitability, subsets) - present[:, None]).sum(axis=0)
    best = subsets[np.nanargmin(aicc(sse, 120, subsets.sum(axis=1)))]
    assert np.array(names)[best == 1].tolist() == ["temperature", "nitrate", "elevation"]


def test_every_row_of_table_3_is_the_worst_case_of_five_subsets():
    table = read_data_table(shared("hsi/boets2018_table3.csv"))
    columns = {name[3:]: np.array(table.numbers(name)) for name in table.columns if name.startswith("si_")}
    subsets = [
        "river_width hiding temperature",
        "hiding velocity",
        "pools riffles velocity",
        "river_width hiding velocity temperature",
        "velocity substrate temperature",
    ]
    flags = np.array([np.isin(list(columns), subset.split()) for subset in subsets])
    worst = Ensemble(dict.fromkeys(columns, Trapezoid((0, 1, 1, 1))), 0.6, flags).assess(columns).worst
    assert len(worst) == 30
    assert worst == pytest.approx(table.numbers("hsi"), abs=0.01)


def test_the_ensemble_s_accuracy_on_the_swedish_catchment_folds():
    ensemble, unselected = (mean_and_sd(held_out(*swedish(), fit))["mean"] for fit in (fit_ensemble, every_variable))
    assert 0.64 <= ensemble["auc"] <= 0.72 and ensemble["tss"] >= 0.22
    assert ensemble["auc"] >= unselected["auc"] + 0.04


def test_the_swedish_default_names_limits_that_matter_and_claims_no_gain_beyond_its_data():
    records, folds = swedish()
    sites = pd.DataFrame({**records.columns, "fold": folds, "present": records.present})
    model = hsi.train(sites, group="fold", models=10)
    assert model.method == "additive" and 0.695 <= model.accuracy.loc["additive", "auc"] <= 0.72
    for figures in held_out_limits(records, folds, model.saved).values():
        assert figures["without"] - figures["with"] >= 0.1 and figures["share"] <= 0.4
    scored = hsi.score(sites[::10], model, set={"depth_m": 0.01})
    assert scored["hsi_gain"].isna().all() and "altitude_m" not in set(scored["hsi_limiting"])
    assert (scored["hsi_unrestorable"] == "altitude_m").mean() < 0.1
    assert set(scored[records.present[::10]]["hsi_verdict"]) == {"suitable", "low, but present"}


@pytest.mark.parametrize(("method", "saved"), [("best", "additive"), ("ensemble", "ensemble")])
def test_the_doubs_is_not_limited_by_its_highest_oxygen(method, saved):
    model = hsi.train(shared("hsi/doubs_trout.csv"), method=method)
    scored = hsi.score(shared("hsi/doubs_trout.csv"), model)
    assert model.method == saved
    assert "oxygen_mg_l" not in set(scored.query("oxygen_mg_l > 10")["hsi_limiting"])
    assert set(scored.query("oxygen_mg_l < 7")["hsi_limiting"]) == {"oxygen_mg_l"}


def test_width_and_slope_have_the_swedish_support():
    support = fit_ensemble(swedish()[0])[0].support
    assert min(support["width_m"], support["slope_cm_m"]) > 0.8


def test_the_genetic_search_finds_the_exact_optimum_among_15_variables():
    records, generator = widened(swedish()[0], 15), np.random.default_rng(0)
    records = records[np.arange(len(records.present)) % 40 == 0]  # few distinct records keep the exact search short
    suitability = suitabilities(fit_ensemble(records, models=2)[0].curves, records.columns)
    samples = draw_samples(records, np.ones(len(suitability), dtype=bool), 200, generator)
    exact = exact_search(suitability, records.present, samples)
    evolved = genetic_search(suitability, records.present, samples, generator)
    assert (exact == evolved).all(axis=1).mean() >= 0.9
    assert evolved.mean(axis=0) == pytest.approx(exact.mean(axis=0), abs=0.05)


@pytest.mark.parametrize(
    ("name", "left_out"),
    [
        ("doubs_trout.csv", {"site_id", "x", "y", "trout_abundance_class"}),
        ("baetidae_samples.csv", {"sample_id", "x", "y", "abundance"}),
    ],
)
def test_default_features_of_the_small_tables(run, name, left_out):
    trained = run("hsi", "train", "--table", shared(f"hsi/{name}"), "--out", "m.json", "--models", 5, "--json").json
    assert set(trained["left_out"]) == left_out


def test_swedish_visits_go_through_the_store_to_a_report(run):
    write_csv("visits.csv", *read_csv(shared("hsi/sers_trout_visits.csv"))[::80])
    trained = run("hsi", "train", "--table", "visits.csv", *QUICK, "--out", "table.json", "--json").json
    assert trained["features"] == SWEDISH_VARIABLES
    run("import", "trout", "visits.csv")
    trained = run("hsi", "train", "--group", "catchment", *QUICK, "--out", "store.json", "--json").json
    extras = {f"extra.{name}" for name in ("altitude_m", "max_depth_m", "wood_per_100m2", "shade_pct")}
    assert set(trained["features"]) == {"temperature", "velocity_band", "depth", "width", "slope", "substrate", *extras}

    def by_visit(rows, index=lambda row: row["hsi"]):
        return {(row["site"], row["date"]): index(row) for row in rows}

    for model in ("table.json", "store.json"):  # either model reads both the file's headings and the form's keys
        expected = by_visit(run("hsi", "score", "--model", model, "--table", "visits.csv", "--json").json)
        assert by_visit(run("hsi", "score", "--model", model, "--json").json) == pytest.approx(expected)
        run("hsi", "use", model)
        assert by_visit(run("score", "--json").json, lambda row: row["scores"]["hsi"]["value"]) == pytest.approx(
            expected
        )
    assert run("report", "report.xlsx", "--json").json["surveys"] == {"trout": len(expected)}
