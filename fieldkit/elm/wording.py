"""What is said about a model's data and results. The terminal, JSON and the workbook share these sentences."""

from itertools import combinations

import numpy as np

from fieldkit.elm.arithmetic.baselines import MEAN, RIDGE
from fieldkit.elm.chances import POOR
from fieldkit.elm.training import Assessment
from fieldkit.survey.wording import counted, one_line, some_of

ASSOCIATION = "This is association, not cause: it shows how the model responds, and not what a stream would do."
RANKINGS = {"slope": "the model's mean slope", "paper": "the paper's ranking"}

_HIGH_VIF = 5
_HIGH_CORRELATION = 0.7
_NOISE = 0.5  # about the SD of the HBI between two samples of one site in one year


def significant(value: float, digits: int = 3) -> str:
    """A number to so many significant figures, or as a whole number if it has more than that."""
    return f"{value:,.0f}" if 10 ** (digits - 1) <= abs(value) < 1e9 else f"{value:z#.{digits}g}"


def title(each: Assessment) -> str:
    study = each.study
    rows = f"{counted(len(study.observed), 'row')} at {counted(study.site_count, 'site')}"
    return one_line(f"{marked_target(each)}: {rows}, {counted(len(study.features), 'predictor')}")


def marked_target(each: Assessment, name: str | None = None) -> str:
    """The target, or a shorter name for it, with whatever sets this model of it apart."""
    marks = []
    if each.reduction:
        marks.append("reduced")
    if each.study.own_rules:
        marks.append("own rules")
    return f"{name or each.study.target} ({', '.join(marks)})" if marks else name or each.study.target


def data_sentences(each: Assessment) -> list[str]:
    study = each.study
    said = [f"Left out as {reason}: {some_of(names, 10)}." for reason, names in study.left_out.items()] + study.notes
    if study.own_rules:
        said.append(f"The QHEI points follow the project's own rules, {study.own_rules}.")
    if each.reduction:
        by = RANKINGS[each.reduction.ranking]
        said.append(f"Reduced by {by} to {', '.join(study.features)}. Each fold chose its own ten afresh.")
    if gaps := study.gaps:
        where = some_of([f"{name} {count}" for name, count in sorted(gaps.items(), key=lambda gap: -gap[1])])
        said.append(f"Filled {counted(sum(gaps.values()), 'gap')} with each training fold's median: {where}.")
    repeats = f", repeated {each.trial.repeats} times" if each.trial.repeats > 1 else ""
    if study.site_columns:
        sites = f"Rows with the same {' or '.join(study.site_columns)} stay in one fold."
    else:
        sites = "Each row counts as a site. If some are visits to one place, name its column with --group."
    return [*said, f"5-fold cross-validation{repeats}. {sites}"]


def verdict_sentence(each: Assessment, rival: str, *, every: bool = False) -> str:
    measured = each.errors(every=every)
    ours, theirs = measured[each.name].rmse, measured[rival].rmse
    named = "the mean predictor" if rival == MEAN else rival
    if every:
        named = f"the best baseline, {rival}"
    margin = f"{significant(ours, 4)} against {significant(theirs, 4)}"
    return {
        "better": f"The ELM beats {named}: RMSE {margin}.",
        "level": f"The ELM does not clearly beat {named}: RMSE {margin} could be chance.",
        "not better": f"The ELM does not beat {named}: RMSE {margin}.",
    }[each.verdict(rival)]


def verdict_sentences(each: Assessment) -> list[str]:
    said = [verdict_sentence(each, MEAN), verdict_sentence(each, RIDGE)]
    if each.shrinks:
        said.append(_what_is_kept(each))
    if each.verdict(MEAN) != "better":
        said.append("Do not rely on this model to tell sites apart.")
    if each.study.classes and each.errors()[each.name].rmse < _NOISE:
        said.append(
            f"An RMSE under {_NOISE} is less than two real samples of one site differ by. Check that no predictor is"
            " worked out from the invertebrates, and that --group names the sites."
        )
    return said


def _what_is_kept(each: Assessment) -> str:
    if each.saves_the_mean:
        return f"So the model gives the mean, {significant(each.study.observed.mean())}, at every site."
    if not (share := each.fitted.nonlinear_share_):
        return "The data support no more than a linear fit, so the saved model is ridge regression."
    return f"The data support more than a linear fit: the model is {share:.0%} ensemble and {1 - share:.0%} ridge."


def interval_sentence(each: Assessment) -> str:
    width = significant(each.target_model.half_width)
    return f"90% interval: +/- {width}. In cross-validation it held {each.coverage:.0%} of the held-out rows."


def calibration_sentences(each: Assessment) -> list[str]:
    if not (found := each.calibration):
        return []
    rows = len(found.observed)
    classes = (
        f"Held out, {found.named:,} of {rows:,} rows were sure enough for one class; the rest had a range. The class or"
        f" range held the observed class in {found.class_coverage:.0%}."
    )
    if not np.ptp(found.is_poor):
        return [classes, f"{'Every' if found.is_poor[0] else 'No'} row is {POOR}, so that chance cannot be tested."]
    margin = f"Brier score {found.brier:.3f} against {found.base_rate_brier:.3f}"
    verdict = {
        "better": f"beats the base rate: {margin}",
        "level": f"does not clearly beat the base rate: {margin} could be chance",
        "not better": f"does not beat the base rate: {margin}",
    }[found.verdict]
    return [classes, f"The chance of {POOR} {verdict}."]


def correlation_sentence(each: Assessment) -> str:
    """The pairs of inputs that say much the same, the closest first."""
    names = each.study.features
    matrix = each.correlations.to_numpy()
    pairs = [(matrix[a, b], names[a], names[b]) for a, b in combinations(range(len(names)), 2)]
    close = sorted((pair for pair in pairs if abs(pair[0]) >= _HIGH_CORRELATION), key=lambda pair: -abs(pair[0]))
    if not close:
        return f"No two inputs correlate at {_HIGH_CORRELATION} or more."
    listed = some_of([f"{first} with {second} ({r:.2f})" for r, first, second in close])
    return f"Inputs that correlate at {_HIGH_CORRELATION} or more, either way: {listed}."


def explanation_sentences(each: Assessment) -> list[str]:
    study = each.study

    def named(chosen: np.ndarray) -> str:
        return some_of([study.features[n] for n in np.flatnonzero(chosen)])

    said = [
        "Importance is the rise in held-out RMSE when the input is shuffled; SE is its standard error.",
        "r is Pearson's correlation with the target. " + correlation_sentence(each),
        "The paper's rank comes from one plain ELM, and changes a good deal with the seed.",
        "Sc is the change in the prediction for each unit of the input, and Sn the % change for each 1%, from a step"
        " of 10% with every input at its median.",
    ]
    if high := named(each.vif >= _HIGH_VIF):
        said.append(f"VIF is {_HIGH_VIF} or more for {high}. These overlap with other inputs, and share importance.")
    if collinear := named(np.isinf(each.vif)):
        said.append(f"VIF is infinite for an input that can be worked out exactly from the others: {collinear}.")
    if signed := named(np.nanmin(study.inputs, axis=0) < 0):
        said.append(f"The paper's rank and Sn mean little for inputs that can be negative: {signed}.")
    if unranked := named(each.paper_scores == 0):
        said.append(f"The paper's score is 0 for an input that is constant, or has a mean of 0: {unranked}.")
    return [*said, ASSOCIATION]
