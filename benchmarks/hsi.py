"""Speed and accuracy of the fitted habitat models, beside a random forest. Run: python -m benchmarks.hsi [FILE]

FILE is the Swedish Electrofishing Register extract. Times are CPU seconds on one thread, without start-up.
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from threadpoolctl import threadpool_limits

from benchmarks.common import verdict
from fieldkit.hsi.arithmetic.additive import fit_additive
from fieldkit.hsi.arithmetic.curves import holds_numbers
from fieldkit.hsi.arithmetic.ensemble import draw_samples, fit_ensemble
from fieldkit.hsi.arithmetic.metrics import auc, mean_and_sd
from fieldkit.hsi.arithmetic.model import suitabilities
from fieldkit.hsi.arithmetic.search import exact_search, genetic_search
from fieldkit.hsi.arithmetic.validation import held_out
from fieldkit.hsi.in_use import switch_on
from fieldkit.hsi.reaches import Reaches
from fieldkit.hsi.scoring import score_reaches
from fieldkit.hsi.training import TrainOptions, train_model
from fieldkit.importers.datatable import DataTable, read_data_table
from fieldkit.scoring import Rulebook
from fieldkit.survey.survey import Survey
from tests.hsi.examples import SWEDISH_VARIABLES, every_variable, held_out_limits, swedish_benchmark, widened

SWEDISH = Path(__file__).parents[2] / "shared" / "data" / "hsi" / "sers_trout_visits.csv"


def timed(function, *arguments):
    started = time.process_time()
    result = function(*arguments)
    return time.process_time() - started, result


def matrix(records):
    columns = records.columns.values()
    return np.column_stack([c if holds_numbers(c) else np.unique(c, return_inverse=True)[1] for c in columns])


def forest(inputs, present):
    return RandomForestClassifier(200, min_samples_leaf=5, class_weight="balanced", random_state=0).fit(inputs, present)


def accuracy(records, folds):
    print("Held out, on the five catchment folds")
    for name, fit, least in (("ensemble", fit_ensemble, 0.64), ("additive", fit_additive, 0.695)):
        mean = mean_and_sd(held_out(records, folds, fit))["mean"]
        print(f"  {name:16}AUC {mean['auc']:.3f}  TSS {mean['tss']:.3f}  AUC {least}: {verdict(mean['auc'] >= least)}")
    print(f"  {'no selection':16}AUC {mean_and_sd(held_out(records, folds, every_variable))['mean']['auc']:.3f}")
    inputs, present = matrix(records), records.present
    aucs = [
        auc(forest(inputs[~test], present[~test]).predict_proba(inputs[test])[:, 1], present[test])
        for test in (folds == fold for fold in range(5))
    ]
    print(f"  {'random forest':16}AUC {np.mean(aucs):.3f}")


def defaults(path, records, folds):
    whole = read_data_table(path)
    rows = [row for row, flag in enumerate(whole.columns["benchmark"]) if flag == "1"]
    columns = {name: [cells[row] for row in rows] for name, cells in whole.columns.items()}
    source = Reaches.of_table(DataTable("sites", columns, [whole.places[row] for row in rows]))
    print("What 'hsi train' saves")
    for name, options in (
        ("by site", {}),
        ("by catchment, --drop-correlated", {"group": "catchment", "drop_correlated": True}),
        ("by catchment", {"group": "catchment"}),
    ):
        saved = train_model(source, TrainOptions(features=SWEDISH_VARIABLES, **options)).saved
        print(f"  {name:32}{saved.model.method}, AUC {saved.auc:.3f}")
    print("Limiting factors, held out")
    for kind, each in held_out_limits(records, folds, saved).items():
        is_met = each["without"] - each["with"] >= 0.1 and each["share"] <= 0.4
        trout = f"trout at {each['with']:.1%} of reaches with one, {each['without']:.1%} without"
        print(f"  {kind:11}{trout}; {each['commonest']} at {each['share']:.1%}: {verdict(is_met)}")


def fitting(records):
    print("Fitting 200 models, and the ratio to a forest of 200 trees")
    for name, fit, variables, limit in (
        ("ensemble", fit_ensemble, 10, 2),
        ("ensemble", fit_ensemble, 14, 5),
        ("ensemble", fit_ensemble, 19, 5),
        ("additive", fit_additive, 10, 2),
    ):
        wide = widened(records, variables)
        ours, peer = timed(fit, wide)[0], timed(forest, matrix(wide), wide.present)[0]
        print(f"  {name}, {variables} variables {ours:6.2f} s  x{ours / peer:.2f}  {limit} s: {verdict(ours <= limit)}")


def searching(records):
    wide, generator = widened(records, 19), np.random.default_rng(0)
    suitability = suitabilities(fit_ensemble(wide, models=2)[0].curves, wide.columns)
    samples = draw_samples(wide, np.ones(len(suitability), dtype=bool), 200, generator)
    slow, exact = timed(exact_search, suitability, wide.present, samples)
    quick, evolved = timed(genetic_search, suitability, wide.present, samples, generator)
    same, gap = (exact == evolved).all(axis=1).mean(), np.abs(exact.mean(axis=0) - evolved.mean(axis=0)).max()
    print(f"Genetic search of 19 variables: {quick:.2f} s, x{quick / slow:.3f} of the exact search")
    print(f"  optimum in {same:.1%} of models, support within {gap:.3f}: {verdict(same >= 0.9 and gap <= 0.05)}")


def scoring(path):
    whole = read_data_table(path)
    columns = {name: cells[:10_000] for name, cells in whole.columns.items()}
    source = Reaches.of_table(DataTable("visits", columns, whole.places[:10_000]))
    survey = Survey("", source.form, {"temperature": "12", "width": "3", "slope": "1", "substrate": "stone"})

    def rescoring_ms(rulebook):
        rulebook.score(survey)
        return timed(lambda: [rulebook.score(survey) for _ in range(1000)])[0]

    print(f"Scoring 10,000 rows, and one survey on the form (no-training model: {rescoring_ms(Rulebook()):.2f} ms)")
    for method in ("ensemble", "additive"):
        saved = train_model(source, TrainOptions(method, folds=2)).saved
        seconds = timed(score_reaches, source, saved)[0]
        with tempfile.TemporaryDirectory() as folder:
            switch_on(store := Path(folder, "fieldkit.db"), saved)
            one_ms = rescoring_ms(Rulebook.beside(store))
        print(f"  {method} {seconds:.2f} s  1 s: {verdict(seconds <= 1)}; one survey {one_ms:.2f} ms")


def main():
    path = Path(sys.argv[1]) if sys.argv[1:] else SWEDISH
    if not path.is_file():
        sys.exit(f"There is no file {path}. Name the Swedish Electrofishing Register extract.")
    records, folds = swedish_benchmark(path)
    with threadpool_limits(1):
        accuracy(records, folds)
        defaults(path, records, folds)
        fitting(records)
        scoring(path)
        searching(records)


if __name__ == "__main__":
    main()
