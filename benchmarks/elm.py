"""The ELM's speed and memory, and its accuracy on real sites. Run: python -m benchmarks.elm [FOLDER]

FOLDER holds wsa_sites.csv, ohio_qhei_sites.csv and indiana_qhei_ibi.csv. Without it, only speed and memory are
measured, on constructed rows.
"""

import statistics
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.common import FIELDKIT, measure, verdict
from fieldkit.elm.arithmetic.baselines import BASELINES, MEAN, RIDGE, forest
from fieldkit.elm.arithmetic.measures import errors
from fieldkit.elm.arithmetic.model import ElmSettings
from fieldkit.elm.arithmetic.validation import Trial
from fieldkit.elm.calibration import calibration
from fieldkit.elm.estimators import EnsembleElm
from fieldkit.elm.studies import Choice, studies
from fieldkit.elm.training import Assessment
from fieldkit.importers.datatable import read_data_table

ELM = "ELM ensemble"


def constructed(rows):
    chance = np.random.default_rng(0)
    inputs = chance.normal(size=(rows, 31))
    return inputs, np.clip(5 + 0.3 * inputs[:, :6].sum(axis=1) + chance.normal(0, 0.8, rows), 0, 10)


def real_sites(folder):
    """Inputs and target by name: 935 US sites, and the first row of each of 96 Ohio sites."""
    found = studies(read_data_table(folder / "wsa_sites.csv"), Choice())
    found += studies(read_data_table(folder / "ohio_qhei_sites.csv"), Choice(["ept_richness"]))
    firsts = [np.unique(study.sites, return_index=True)[1] for study in found]
    return {s.target: (s.inputs[rows], s.observed[rows]) for s, rows in zip(found, firsts, strict=True)}


def rmse(inputs, target, rivals, *, repeats=1, seed=0):
    trial = Trial(inputs, target, np.arange(len(target)), seed, repeats)
    held_out = {name: trial.held_out(BASELINES[name]) for name in rivals}
    held_out[ELM] = trial.held_out_elm(EnsembleElm(random_state=seed)).predicted
    return {name: errors(target, predicted).rmse for name, predicted in held_out.items()}


def indiana(folder, **settings):
    """The fish index of 48 sites from their QHEI totals, as `elm train` assesses it."""
    [study] = studies(read_data_table(folder / "indiana_qhei_ibi.csv"), Choice(["fish_ibi"]))
    return Assessment(study, ElmSettings(**settings))


def draws(count=20):
    """Draws of 112 of the 935 sites, each with the other 823."""
    return [np.split(np.random.default_rng(seed).permutation(935), [112]) for seed in range(count)]


def rmse_of_draws(inputs, target, rivals, *, shuffled=False, count=20):
    """Each model's RMSE in each draw. `shuffled` gives every site the target of another."""
    each = [
        rmse(inputs[rows], target[others[:112] if shuffled else rows], rivals, seed=seed)
        for seed, (rows, others) in enumerate(draws(count))
    ]
    return {name: np.array([draw[name] for draw in each]) for name in each[0]}


def coverage(inputs, target, count=20):
    fits = [(EnsembleElm().fit(inputs[rows], target[rows]), others) for rows, others in draws(count)]
    return np.mean([np.abs(fit.predict(inputs[rest]) - target[rest]) <= fit.half_width_ for fit, rest in fits])


def cpu_seconds(estimator, inputs, target):
    started = time.process_time()
    estimator.fit(inputs, target)
    return time.process_time() - started


def speed(inputs, target):
    pairs = [[cpu_seconds(each, inputs, target) for each in (EnsembleElm(), forest(0))] for _ in range(7)]
    ours, theirs = (statistics.median(times) for times in zip(*pairs, strict=True))
    figures = f"ELM {ours:.3f} s, 100-tree forest {theirs:.3f} s, ratio {ours / theirs:.2f}"
    print(f"Fit of 935 sites, CPU time: {figures}; target 1: {verdict(ours <= theirs)}")


def memory():
    with tempfile.TemporaryDirectory() as folder:
        table, model, out = (Path(folder, name) for name in ("sites.csv", "model.json", "out.csv"))
        headings = ",".join([*(f"v{n}" for n in range(31)), "hbi"])
        np.savetxt(table, np.column_stack(constructed(10_000)), "%.4f", ",", header=headings, comments="")
        for command, *arguments in (("train", "--out", model), ("predict", model, "--out", out)):
            seconds, _, megabytes = measure(*FIELDKIT, "elm", command, *arguments, "--table", table)
            figures = f"{seconds:.1f} s, {megabytes:.0f} MB"
            print(f"elm {command} on 10,000 sites: {figures}; target 1 GB: {verdict(megabytes <= 1000)}")


def accuracy(sites):
    columns = {f"{name}, 935": rmse(*sites[name], BASELINES, repeats=5) for name in ("hbi", "richness")}
    small = {name: rmse_of_draws(*sites[name], BASELINES) for name in ("hbi", "richness")}
    columns |= {f"{name}, 112": {model: each.mean() for model, each in small[name].items()} for name in small}
    columns["Ohio EPT, 96"] = rmse(*sites["ept_richness"], BASELINES, repeats=20)
    print(f"{'RMSE':18}", *(f"{heading:>14}" for heading in columns))
    for model in (*BASELINES, ELM):
        print(f"{model:18}", *(f"{column[model]:14.3f}" for column in columns.values()))
    for name, each in small.items():
        ratios = [np.mean(each[ELM] / each[rival]) for rival in (RIDGE, MEAN)]
        print(f"{name}, 112 sites: {ratios[0]:.3f} of ridge's RMSE, {ratios[1]:.3f} of the mean's;", end=" ")
        print(f"the 90% interval covers {coverage(*sites[name]):.1%}")
    shuffled = rmse_of_draws(*sites["hbi"], [MEAN], shuffled=True)
    print(f"Shuffled HBI, 112 sites: {np.mean(shuffled[ELM] / shuffled[MEAN]):.3f} of the mean's RMSE")


def chances(inputs, target):
    def calibrated(rows, seed):
        trial = Trial(inputs[rows], target[rows], np.arange(len(rows)), seed)
        return calibration(trial, trial.held_out_elm(EnsembleElm(random_state=seed)), "HBI")

    whole = calibrated(np.arange(len(target)), 0)
    figures = f"Brier {whole.brier:.3f}, base rate {whole.base_rate_brier:.3f}"
    print(f"Fairly poor or worse, 935 sites: {figures}: {verdict(whole.brier < whole.base_rate_brier)}")
    print(f"One class for {whole.named} sites; the class or range holds {whole.class_coverage:.1%}")
    for size in (112, 48):
        each = [calibrated(rows[:size], seed) for seed, (rows, _) in enumerate(draws())]
        ours, base, held = np.mean([[c.brier, c.base_rate_brier, c.class_coverage] for c in each], axis=0)
        print(f"{size} sites, mean of 20 draws: Brier {ours:.3f}, base rate {base:.3f}; the range holds {held:.1%}")


def few_sites(folder):
    for shrink in (True, False):
        each = [indiana(folder, seed=seed, shrink=shrink).errors() for seed in range(10)]
        ratios = [measured[ELM].rmse / measured[RIDGE].rmse for measured in each]
        figures = ", ".join(f"{name} {measured.rmse:.2f}" for name, measured in each[0].items())
        print(f"Indiana, shrink={shrink}: {figures}; {min(ratios):.3f}-{max(ratios):.3f} of ridge's over ten seeds")


def main():
    sites = real_sites(Path(sys.argv[1])) if sys.argv[1:] else None
    memory()
    with threadpool_limits(1):
        speed(*(sites["hbi"] if sites else constructed(935)))
        if sites:
            accuracy(sites)
            chances(*sites["hbi"])
            few_sites(Path(sys.argv[1]))


if __name__ == "__main__":
    main()
