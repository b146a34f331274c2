"""What is said about a model's data and results. The terminal, JSON and the workbook share these sentences."""

import numpy as np

from fieldkit.elm.arithmetic.baselines import MEAN, RIDGE
from fieldkit.elm.training import Assessment
from fieldkit.survey.wording import counted, one_line, some_of

ASSOCIATION = "This is association, not cause: it shows how the model responds, and not what a stream would do."
RANKINGS = {"slope": "the model's mean slope", "paper": "the paper's ranking"}

_HIGH_VIF = 5
_NOISE = 0.5  # about the SD of the HBI between two samples of one site in one year


def significant(value: float, digits: int = 3) -> str:
    """A number to so many significant figures, or as a whole number if it has more than that."""
    return f"{value:,.0f}" if 10 ** (digits - 1) <= abs(value) < 1e9 else f"{value:z#.{digits}g}"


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
    if each.verdict(MEAN) != "better":
        said.append("Do not rely on this model's predictions.")
    if each.study.classes and each.errors()[each.name].rmse < _NOISE:
        said.append(
            f"An RMSE under {_NOISE} is less than two real samples of one site differ by. Check that no predictor is"
            " worked out from the invertebrates, and that --group names the sites."
        )
    return said


def interval_sentence(each: Assessment) -> str:
    width = significant(each.fitted.half_width_)
    return f"90% interval: +/- {width}. In cross-validation it held {each.coverage:.0%} of the held-out rows."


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
    if collinear := named(np.isinf(each.vif)):
        said.append(f"VIF is infinite for an input that can be worked out exactly from the others: {collinear}.")
    if signed := named(np.nanmin(study.inputs, axis=0) < 0):
        said.append(f"The paper's rank and Sn mean little for inputs that can be negative: {signed}.")
    if unranked := named(each.paper_scores == 0):
        said.append(f"The paper's score is 0 for an input that is constant, or has a mean of 0: {unranked}.")
    return [*said, ASSOCIATION]
