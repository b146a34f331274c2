"""The IAC network on constructed RHS surveys: speed beside KNNImputer, and how often its intervals hold.

Run: python -m benchmarks.iac [PART...]
"""

import random
import resource
import statistics
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.common import verdict
from fieldkit.demo.rhs import constructed_surveys
from fieldkit.iac.datasets import NetworkSettings, store_dataset
from fieldkit.iac.filling import MIN_CONFIDENCE, accepted_values, fill_surveys
from fieldkit.scoring import Rulebook
from fieldkit.store import open_store
from fieldkit.store.forms import find_form
from fieldkit.survey.survey import Survey

RHS = find_form("rhs", None)


def season(store, whole, gappy, seed):
    """Add complete surveys, then some with a fifth of their cells hidden. Returns the truth of those, by id."""
    random_state, truths = random.Random(seed), {}
    with store.transaction():
        for number, answers in enumerate(constructed_surveys(RHS, whole + gappy, seed)):
            kept = {key: value for key, value in answers.items() if number < whole or random_state.random() > 0.2}
            survey = store.add(RHS, kept, origin="benchmark")
            if number >= whole:
                truths[survey.id] = answers
    return truths


def timed(action):
    started = time.perf_counter()
    result = action()
    return time.perf_counter() - started, result


def speed(store):
    ids = list(season(store, 10_000, 200, seed=0))
    reading, dataset = timed(lambda: store_dataset(store, "rhs", NetworkSettings()))
    weighing = timed(dataset.database.prepare)[0]
    rulebook = Rulebook()
    one = statistics.median(
        timed(lambda id_=id_: list(fill_surveys(store, dataset, [id_], rulebook)))[0] for id_ in ids[:7]
    )
    batch = timed(lambda: list(fill_surveys(store, dataset, ids, None)))[0]
    memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"loading 10,200 surveys: {reading:.1f} s to read them, {weighing:.1f} s to weigh every field")
    met = verdict(one < 1 and memory < 1000)
    print(f"one survey, with its estimates: {one:.2f} s; peak {memory:.0f} MB; target 1 s, 1 GB: {met}")

    from sklearn.impute import KNNImputer

    clusters = [cluster for cluster in dataset.database.clusters.values() if cluster.size]
    one_hot = np.hstack(
        [np.vstack([np.eye(c.size), np.full(c.size, np.nan)]).astype(np.float32)[c.nodes] for c in clusters]
    )
    peer = timed(lambda: KNNImputer(n_neighbors=5).fit(one_hot).transform(one_hot[-len(ids) :]))[0]
    ours = weighing + batch
    print(
        f"200 surveys: {batch:.1f} s, or {ours:.1f} s with the weighing; KNNImputer on {one_hot.shape[1]:,} one-hot"
        f" columns {peer:.1f} s; {peer / ours:.2f} x its speed; target 1: {verdict(ours <= peer)}"
    )


def coverage(store):
    truths, rulebook = season(store, 200, 400, seed=1), Rulebook()
    outcomes = {"hqa-1998": [], "hms-1998": []}
    for survey, filling in fill_surveys(store, store_dataset(store, "rhs", NetworkSettings()), list(truths), rulebook):
        scores = rulebook.score(Survey("", RHS, truths[survey.id]))
        for name, results in outcomes.items():
            estimate = filling.outlook.estimates[name]
            results.append((estimate.low <= scores[name].value <= estimate.high, estimate.high - estimate.low))
    for name, results in outcomes.items():
        held, width = np.mean(results, axis=0)
        met = verdict(0.85 <= held <= 0.95)
        print(f"{name}: 90% intervals held {held:.1%} of 400, mean width {width:.1f}; target 85-95%: {met}")


def lacking_spot_checks(store, count):
    """Add 100 whole surveys, and 400 that lack so many spot-checks in a row. Returns their true scores, by id."""
    random_state, truths, rulebook = random.Random(2), {}, Rulebook()
    with store.transaction():
        for number, answers in enumerate(constructed_surveys(RHS, 500, 2)):
            first = random_state.randint(1, 11 - count)
            missing = tuple(f"spot.{spot}." for spot in range(first, first + count)) if number >= 100 else ()
            survey = store.add(RHS, {k: v for k, v in answers.items() if not k.startswith(missing)}, origin="benchmark")
            if missing:
                truths[survey.id] = rulebook.score(Survey("", RHS, answers))
    return truths


def by_default(store, count):
    """What `fill --accept` gives as it stands, which leaves the less sure gaps empty."""
    truths, rulebook, errors, held = lacking_spot_checks(store, count), Rulebook(), [], []
    for survey, filling in fill_surveys(store, store_dataset(store, "rhs", NetworkSettings()), list(truths), None):
        score = rulebook.score(survey.with_values(accepted_values(survey, filling.confident(MIN_CONFIDENCE))))[
            "hqa-1998"
        ]
        if score.value is not None:
            truth = truths[survey.id]["hqa-1998"].value
            errors.append(score.value - truth)
            held.append(score.low <= truth <= score.high)
    figures = f"; mean error {np.mean(errors):+.2f}, intervals held {np.mean(held):.1%}" if errors else ""
    print(f"by default, lacking {count} of the spot-checks: {len(errors)} of {len(truths)} get an HQA{figures}")


def default_lacking_one(store):
    by_default(store, 1)


def default_lacking_three(store):
    by_default(store, 3)


def after_accepting(store):
    """Three spot-checks in a row are missing from each of 400 surveys, and every suggestion is accepted."""
    truths, rulebook = lacking_spot_checks(store, 3), Rulebook()
    outcomes = {"hqa-1998": [], "hms-1998": []}
    for survey, filling in fill_surveys(store, store_dataset(store, "rhs", NetworkSettings()), list(truths), None):
        scores = rulebook.score(survey.with_values(accepted_values(survey, filling.suggestions)))
        for name, results in outcomes.items():
            score, truth = scores[name], truths[survey.id][name]
            sure = all(filling.suggestions[key].confidence >= MIN_CONFIDENCE for key in score.inferred)
            held = score.low <= truth.value <= score.high
            results.append((score.value - truth.value, held, score.grade is not None, score.grade == truth.grade, sure))
    for name, results in outcomes.items():
        for which, some in (("all", results), ("with no cell under 50% sure", [each for each in results if each[-1]])):
            error, held, classed, right, _ = np.mean(some, axis=0)
            print(
                f"{name} after accepting, {which} ({len(some)}): mean error {error:+.2f}, intervals held {held:.1%};"
                f" {classed:.0%} have a class, {right / classed:.0%} of those right;"
                f" target 1 point, 85-95%: {verdict(abs(error) <= 1 and 0.85 <= held <= 0.95)}"
            )


def main():
    parts = {
        part.__name__: part for part in (speed, coverage, after_accepting, default_lacking_one, default_lacking_three)
    }
    if unknown := set(sys.argv[1:]) - parts.keys():
        sys.exit(f"There is no part {min(unknown)}. The parts are {', '.join(parts)}.")
    with tempfile.TemporaryDirectory() as folder:
        for name in sys.argv[1:] or parts:
            with open_store(Path(folder, f"{name}.db"), create=True) as store:
                parts[name](store)


if __name__ == "__main__":
    main()
