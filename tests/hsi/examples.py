"""Reaches for the habitat models' tests and benchmark: constructed ones, and the Swedish benchmark."""

from collections import Counter
from dataclasses import replace

import numpy as np

from fieldkit.hsi.arithmetic.additive import fit_additive
from fieldkit.hsi.arithmetic.ensemble import Ensemble, fit_ensemble
from fieldkit.hsi.arithmetic.evidence import evidence_of
from fieldkit.hsi.arithmetic.model import Records
from fieldkit.hsi.fitted import Rater
from fieldkit.hsi.places import Grid, find_places
from fieldkit.hsi.reaches import Reaches
from fieldkit.importers.datatable import read_data_table

SWEDISH_VARIABLES = [
    *("altitude_m", "width_m", "depth_m", "max_depth_m", "slope_cm_m", "water_temp_c", "shade_pct"),
    *("wood_per_100m2", "velocity_class", "substrate"),
]


def reaches(count=240, seed=0):
    """Constructed, not real: trout like 8 to 15 degrees, and pools. Depth and substrate are noise."""
    generator, rows = np.random.default_rng(seed), []
    for number in range(count):
        temperature, pools = round(generator.uniform(3, 25), 1), generator.random() < 0.6
        chance = (0.95 if 8 <= temperature <= 15 else 0.3 * (temperature < 19)) * (1 if pools else 0.3)
        rows.append(
            {
                "site": f"reach-{number}",
                "date": f"2026-{5 + number % 4:02}-{1 + number % 28:02}",
                "river": f"river {number % 6}",
                "position": f"{100_000 + generator.integers(9000)} {165_000 + generator.integers(9000)} EPSG:31370",
                "temperature": temperature,
                "depth": round(generator.uniform(0.1, 0.9), 2),
                "pools": "present" if pools else "absent",
                "substrate": str(generator.choice(["fine", "sand", "stone"])),
                "present": int(generator.random() < chance),
            }
        )
    return rows


def swedish_benchmark(path):
    """Its records, and their catchment folds."""
    source = Reaches.of_table(read_data_table(path))
    columns = {name: source.column(name) for name in SWEDISH_VARIABLES}
    present, rows = source.numbers(["present"]) == 1, source.numbers(["benchmark"]) == 1
    records = Records(columns, present, np.arange(len(present)), find_places(source, Grid()).points_m())
    return records[rows], source.numbers(["fold"])[rows].astype(int)


def held_out_limits(records, folds, saved):
    """For the limits that can be restored, and for all: how often trout are at reaches with one and without, and the
    share of reaches at which the commonest is named. Each fold is rated by `saved`, refitted to the other folds.
    """
    present, named = [], {"restorable": [], "any": []}
    for fold in np.unique(folds):
        training, test = records[folds != fold], records[folds == fold]
        refitted = replace(saved, model=fit_additive(training)[0], evidence=evidence_of(training))
        ratings = Rater(refitted).rate(test.columns)
        present += test.present.tolist()
        named["restorable"] += ratings.limiting
        named["any"] += [one + other for one, other in zip(ratings.limiting, ratings.unrestorable, strict=True)]
    figures = {}
    for kind, rows in named.items():
        has_one = np.array(list(map(bool, rows)))
        [(commonest, count)] = Counter(name for names in rows for name in names).most_common(1)
        figures[kind] = {"with": np.mean(present, where=has_one), "without": np.mean(present, where=~has_one)}
        figures[kind] |= {"commonest": commonest, "share": count / len(rows)}
    return figures


def every_variable(records):
    """The baseline with no selection: one geometric mean of all the curves."""
    curves = fit_ensemble(records, models=2)[0].curves
    return Ensemble(curves, 0.5, np.ones((1, len(curves)), dtype=bool)), []


def widened(records, variables):
    """The records with shuffled copies of their columns, up to this many variables."""
    generator, columns = np.random.default_rng(0), dict(records.columns)
    for name in list(columns)[: variables - len(columns)]:
        columns[f"shuffled {name}"] = generator.permutation(columns[name])
    return Records(columns, records.present, records.sites, records.points_m)
