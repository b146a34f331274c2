"""A model's results in words and as JSON. The shell and the workbook say the same thing."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from fieldkit.elm.arithmetic.baselines import MEAN, RIDGE
from fieldkit.elm.arithmetic.explain import Sensitivity
from fieldkit.elm.arithmetic.measures import Errors
from fieldkit.elm.training import Assessment
from fieldkit.survey.wording import counted, one_line, some_of
from fieldkit.writers.temporary import table_lines
from fieldkit.writers.text import BLANK, Line, aside, heading, strong

ASSOCIATION = "This is association, not cause: it shows how the model responds, and not what a stream would do."
RANKINGS = {"slope": "the model's mean slope", "paper": "the paper's ranking"}
BLANK: Line = BLANK

_HIGH_VIF = 5
_NOISE = 0.5  # about the SD of the HBI between two samples of one site in one year


def figure(value: float | None, digits: int = 3) -> str:
    if value is None or math.isnan(value):
        return "-"
    if math.isinf(value):
        return "infinite"
    return f"{value:,.0f}" if 10 ** (digits - 1) <= abs(value) < 1e9 else f"{value + 0.0:#.{digits}g}"


def number(value: float) -> float | None:
    """For JSON, which has no NaN."""
    return float(value) if math.isfinite(value) else None


def title(each: Assessment) -> str:
    study = each.study
    rows = f"{counted(len(study.observed), 'row')} at {counted(study.site_count, 'site')}"
    return one_line(f"{study.target}: {rows}, {counted(len(study.features), 'predictor')}")


def data_sentences(each: Assessment) -> list[str]:
    study = each.study
    said = [f"Left out as {reason}: {some_of(names, 10)}." for reason, names in study.left_out.items()] + study.notes
    if gaps := study.gaps:
        where = some_of([f"{name} {count}" for name, count in sorted(gaps.items(), key=lambda gap: -gap[1])])
        said.append(f"Filled {counted(sum(gaps.values()), 'gap')} with each training fold's median: {where}.")
    repeats = f", repeated {each.trial.repeats} times" * (each.trial.repeats > 1)
    sites = f"Rows with the same {study.group} stay in one fold." if study.group else "Each row counts as a site."
    advice = " If some are visits to one place, name its column with --group." * (not study.group)
    return [*said, f"5-fold cross-validation{repeats}. {sites}{advice}"]


def verdict_sentence(each: Assessment, rival: str, *, every: bool = False) -> str:
    measured = each.errors(every=every)
    ours, theirs = measured[each.name].rmse, measured[rival].rmse
    named = f"the best baseline, {rival}" if every else "the mean predictor" if rival == MEAN else rival
    margin = f"{figure(ours, 4)} against {figure(theirs, 4)}"
    return {
        "better": f"The ELM beats {named}: RMSE {margin}.",
        "level": f"The ELM does not clearly beat {named}: RMSE {margin} could be chance.",
        "not better": f"The ELM does not beat {named}: RMSE {margin}.",
    }[each.verdict(rival)]


def verdict_sentences(each: Assessment) -> list[str]:
    said = [verdict_sentence(each, MEAN), verdict_sentence(each, RIDGE)]
    if each.verdict(MEAN) != "better":
        said.append("Do not rely on this model's predictions.")
    if each.study.classes and each.errors()[each.name].rmse < _NOISE:
        said.append(
            f"An RMSE under {_NOISE} is less than two real samples of one site differ by. Check that no predictor is"
            " worked out from the invertebrates, and that --group names the sites."
        )
    return said


def interval_sentence(each: Assessment) -> str:
    width = figure(each.fitted.half_width_)
    return f"90% interval: +/- {width}. In cross-validation it held {each.coverage:.0%} of the held-out rows."


def _error_lines(corner: str, measured: Mapping[str, Errors]) -> Iterator[Line]:
    rows = [[name, figure(e.mae, 4), figure(e.mape), figure(e.rmse, 4), figure(e.si)] for name, e in measured.items()]
    return table_lines([corner, "MAE", "MAPE %", "RMSE", "SI"], rows, 2)


def _opening(each: Assessment) -> Iterator[Line]:
    yield heading(title(each))
    yield from (Line(one_line(sentence), indent=2) for sentence in data_sentences(each))
    yield BLANK


def _zeros(each: Assessment) -> int:
    return int((each.study.observed == 0).sum())


def _measures(each: Assessment, measured: Mapping[str, Errors]) -> Iterator[Line]:
    yield from _error_lines("held out", measured)
    if zeros := _zeros(each):
        yield aside(f"MAPE skips {counted(zeros, 'row')} whose observed value is 0.", indent=2)
    yield BLANK


def training_lines(each: Assessment, *, split: bool) -> Iterator[Line]:
    yield from _opening(each)
    yield from _measures(each, each.errors())
    yield from (strong(sentence, indent=2) for sentence in verdict_sentences(each))
    yield Line(interval_sentence(each), indent=2)
    if each.settings.method == "plain":
        yield from _sweep_lines(each)
    if split:
        yield BLANK
        yield from _error_lines("70/30 split", {f"{side}, {n:,} rows": e for side, (n, e) in each.split.items()})
        yield aside("One split is a noisy guide, and errors on training rows are no guide at all.", indent=2)
    yield BLANK


def _sweep_lines(each: Assessment) -> Iterator[Line]:
    network = each.fitted.network_
    if each.settings.neurons is None:
        yield BLANK
        yield strong("Sweep: MAE on folds inside the training rows", indent=2)
        curves = each.sweep
        rows = [[str(size), *(figure(curve[size]) for curve in curves.values())] for size in curves["sigmoid"]]
        yield from table_lines(["neurons", *curves], rows, 2)
    yield Line(f"The model has {counted(len(network.biases), f'{network.activation} neuron')}.", indent=2)


def ranked_errors(each: Assessment) -> dict[str, Errors]:
    return dict(sorted(each.errors(every=True).items(), key=lambda item: item[1].rmse))


def comparison_lines(each: Assessment) -> Iterator[Line]:
    yield from _opening(each)
    yield from _measures(each, ranked_errors(each))
    yield strong(verdict_sentence(each, each.best_baseline, every=True), indent=2)
    yield BLANK


def sensitivity_rows(each: Assessment, found: Sensitivity, columns: Sequence[int]) -> list[dict[str, Any]]:
    study, names = each.study, ("median", "step", "change", "sc", "sn")
    return [
        {"input": study.features[column], "label": study.labels[column]}
        | dict(zip(names, map(number, figures), strict=True))
        for column, *figures in zip(columns, *found, strict=True)
    ]


def input_rows(each: Assessment) -> list[dict[str, Any]]:
    """A row for each input, the most important first. An infinite VIF is null, with `collinear` true."""
    rows = sensitivity_rows(each, each.sensitivity, range(len(each.study.features)))
    ranks = np.argsort(np.argsort(-each.paper_scores, kind="stable")) + 1
    for n, row in enumerate(rows):
        row |= {
            "importance": number(each.importance.rise[n]),
            "importance_se": number(each.importance.standard_error[n]),
            "vif": number(each.vif[n]),
            "collinear": bool(np.isinf(each.vif[n])),
            "paper_score": number(each.paper_scores[n]),
            "paper_rank": int(ranks[n]),
        }
    return sorted(rows, key=lambda row: -row["importance"])


def explanation_sentences(each: Assessment) -> list[str]:
    study = each.study

    def named(chosen: np.ndarray) -> str:
        return some_of([study.features[n] for n in np.flatnonzero(chosen)])

    said = [
        "Importance is the rise in held-out RMSE when the input is shuffled; SE is its standard error.",
        "The paper's rank comes from one plain ELM, and changes a good deal with the seed.",
        "Sc is the change in the prediction for each unit of the input, and Sn the % change for each 1%, from a step"
        " of 10% with every input at its median.",
    ]
    if high := named(each.vif >= _HIGH_VIF):
        said.append(f"VIF is {_HIGH_VIF} or more for {high}. These overlap with other inputs, and share importance.")
    if signed := named(np.nanmin(study.inputs, axis=0) < 0):
        said.append(f"The paper's rank and Sn mean little for inputs that can be negative: {signed}.")
    if unranked := named(each.paper_scores == 0):
        said.append(f"The paper's score is 0 for an input that is constant, or has a mean of 0: {unranked}.")
    return [*said, ASSOCIATION]


def explanation_lines(each: Assessment) -> Iterator[Line]:
    yield from _opening(each)
    places = each.target_model().decimals + 1
    rows = [
        [
            row["label"],
            *(f"{row[name]:z.{places}f}" for name in ("importance", "importance_se")),
            figure(math.inf if row["collinear"] else row["vif"]),
            str(row["paper_rank"]),
            *(figure(row[name], 2) for name in ("sc", "sn")),
        ]
        for row in input_rows(each)
    ]
    yield from table_lines(["input", "importance", "SE", "VIF", "paper's\nrank", "Sc", "Sn"], rows, 2)
    yield from (Line(one_line(sentence), indent=2) for sentence in explanation_sentences(each))
    if each.verdict(MEAN) != "better":
        yield strong(f"{verdict_sentence(each, MEAN)} So none of this says much about the streams.", indent=2)
    yield BLANK
    yield from _reduced_lines(each)
    yield BLANK


def reduced_errors(each: Assessment) -> dict[str, Errors]:
    everything = {f"all {len(each.study.features)} inputs": each.errors()[each.name]}
    return everything | {f"ten, by {RANKINGS[model.ranking]}": model.errors for model in each.reduced}


def _reduced_lines(each: Assessment) -> Iterator[Line]:
    if not each.reduced:
        yield Line("There is no reduced model, since this one has no more than ten inputs.", indent=2)
        return
    yield strong("Reduced model, with its ten inputs chosen afresh inside each fold", indent=2)
    yield from _error_lines("held out", reduced_errors(each))
    yield Line("On all the rows they choose these. To train on them, give them to --features.", indent=2)
    for model in each.reduced:
        chosen = ", ".join(each.study.features[n] for n in model.columns)
        yield Line(one_line(f"By {RANKINGS[model.ranking]}: {chosen}"), indent=4)
    yield BLANK
    rows = sensitivity_rows(each, each.reduced_sensitivity, each.reduced[0].columns)
    cells = [[row["label"], *(figure(row[n]) for n in ("median", "change", "sc", "sn"))] for row in rows]
    yield from table_lines(["the ten by slope", "median", "change", "Sc", "Sn"], cells, 2)


def _by_name(measured: Mapping[str, Errors]) -> dict[str, Any]:
    return {name: errors._asdict() for name, errors in measured.items()}


def training_json(each: Assessment, *, split: bool = False) -> dict[str, Any]:
    study, network = each.study, each.fitted.network_
    data = {
        "target": study.target,
        "rows": len(study.observed),
        "sites": study.site_count,
        "group": study.group,
        "features": study.features,
        "left_out": {name: reason for reason, names in study.left_out.items() for name in names},
        "gaps_filled": study.gaps,
        "repeats": each.trial.repeats,
        "model": each.name,
        "activation": network.activation,
        "neurons": len(network.biases),
        "errors": _by_name(each.errors()),
        "mape_skipped": _zeros(each),
        "beats_mean": each.verdict(MEAN) == "better",
        "beats_ridge": each.verdict(RIDGE) == "better",
        "half_width": each.fitted.half_width_,
        "coverage": each.coverage,
        "normality_p": number(each.normality_p),
        "notes": [*study.notes, *verdict_sentences(each)],
    }
    if each.settings.method == "plain" and each.settings.neurons is None:
        data["sweep"] = each.sweep
    if split:
        data["split"] = {side: {"rows": rows, **errors._asdict()} for side, (rows, errors) in each.split.items()}
    return data


def comparison_json(each: Assessment) -> dict[str, Any]:
    return training_json(each) | {
        "errors": _by_name(ranked_errors(each)),
        "best_baseline": each.best_baseline,
        "beats_best_baseline": each.verdict(each.best_baseline) == "better",
    }


def explanation_json(each: Assessment) -> dict[str, Any]:
    reduced: list[dict[str, Any]] = [
        {"ranking": m.ranking, "features": [each.study.features[n] for n in m.columns], "errors": m.errors._asdict()}
        for m in each.reduced
    ]
    if reduced:
        reduced[0]["sensitivity"] = sensitivity_rows(each, each.reduced_sensitivity, each.reduced[0].columns)
    return training_json(each) | {"inputs": input_rows(each), "reduced": reduced, "caution": ASSOCIATION}
