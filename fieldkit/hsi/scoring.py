"""Scoring reaches with a fitted model or with the one that needs no training, and trying a restoration."""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from fieldkit.errors import AnswerError, FileError, ModelError
from fieldkit.hsi.arithmetic.curves import ClassCurve, Values, ValuesByName, observed
from fieldkit.hsi.arithmetic.evidence import Spread
from fieldkit.hsi.arithmetic.likeness import out_of_reach
from fieldkit.hsi.arithmetic.model import Assessment
from fieldkit.hsi.arithmetic.saved import SavedModel
from fieldkit.hsi.estimates import put_in_estimates
from fieldkit.hsi.fitted import WEAK_SUPPORT, Rater, Ratings, ScoreOptions, labels_of, unseen_class
from fieldkit.hsi.occupancy import PRESENT, PRESENT_CAVEAT, find_occupancy
from fieldkit.hsi.reaches import Reaches
from fieldkit.hsi.restoration import why_no_gain
from fieldkit.hsi.scored import ModelSummary, Scored
from fieldkit.hsi.spelling import class_name
from fieldkit.hsi.units import converted, unit_under
from fieldkit.importers.datatable import DataTable
from fieldkit.scoring import Score
from fieldkit.scoring.suitability import CAUGHT_CAVEAT, GeometricMean, lowest
from fieldkit.survey.fields import Field
from fieldkit.survey.form import EXTRA
from fieldkit.survey.numbers import format_number, parse_number
from fieldkit.survey.wording import counted, quoted, some_of, suggestion

AnyModel = SavedModel | GeometricMean  # fitted, or needing no training
HeadingsByInput = Mapping[str, list[str]]


def inputs_of(model: AnyModel) -> dict[str, list[str]]:
    """Each input of a model, with the keys under which a survey may hold it."""
    if isinstance(model, SavedModel):
        return model.keys
    modelled = [variable for variable in model.variables if not variable.advice_only]
    return {key: [key] for variable in modelled for key in (variable.key, variable.stand_in) if key}


def _variable_of(model: AnyModel) -> dict[str, str]:
    """The variable that each input gives. A velocity class stands in for the velocity, for instance."""
    if isinstance(model, SavedModel):
        return labels_of(model.model)
    stands_for = {variable.stand_in: variable.key for variable in model.variables}
    return {name: stands_for.get(name, name) for name in inputs_of(model)}


def score_reaches(
    reaches: Reaches, model: AnyModel, changes: Mapping[str, str] | None = None, options: ScoreOptions | None = None
) -> Scored:
    options = options or ScoreOptions()
    headings = {name: reaches.headings_for(name, keys) for name, keys in inputs_of(model).items()}
    if not any(headings.values()):
        wanted = some_of([name.removeprefix(EXTRA) for name in headings], 10)
        raise FileError(f"{reaches.table.source} has none of the model's variables: {wanted}.")
    scored = _score(reaches, model, headings, {}, options)
    if changes:
        settled = dict(_parse_change(reaches, model, name, text) for name, text in changes.items())
        scored = replace(scored, changes=settled, restored=_score(reaches, model, headings, settled, options))
        if isinstance(model, SavedModel) and not options.extrapolate:
            _claim_gains_only_where_supported(scored, model)
            if not scored.no_gain:
                _claim_gains_only_within_reach(scored, model, _fitted_values(reaches, model, headings, {}))
        _claim_gains_only_where_observed(scored, model)
    _allow_for_the_catch(scored, model)
    if "hsi" in reaches.table.columns:
        scored.notes.append(f"{reaches.table.source} has a column 'hsi' already. The results replace it.")
    return scored


def _score(
    reaches: Reaches, model: AnyModel, headings: HeadingsByInput, changes: dict[str, str], options: ScoreOptions
) -> Scored:
    def rate(some: Reaches) -> Ratings:
        if isinstance(model, SavedModel):
            return Rater(model, options).rate(_fitted_values(some, model, headings, changes))
        return _apply_untrained(some, model, headings, changes, options)

    ratings = rate(reaches)
    summary = _summary(model)
    scored = Scored(
        reaches,
        summary,
        ratings,
        inputs=[heading for found in headings.values() for heading in found],
        inferred=_inferred_inputs(reaches, model, headings, changes),
        notes=_model_notes(reaches, model, headings, summary),
    )
    read = {key for keys in inputs_of(model).values() for key in keys}
    for row, survey in enumerate(reaches.surveys):
        if disputed := [key for key in survey.conflicts if key in read]:
            scored.withhold(row, f"In conflict: {some_of(disputed)}.")
    for remarks, names in zip(ratings.remarks, scored.rests_on, strict=True):
        if names:
            remarks.append(f"Rests on inferred values, not on observations alone: {', '.join(names)}.")
    rows = {row for row, names in enumerate(scored.rests_on) if names}
    scored.estimates.update(put_in_estimates(ratings, reaches, scored.inputs, rows, rate))
    return scored


def _allow_for_the_catch(scored: Scored, model: AnyModel) -> None:
    occupancy = find_occupancy(scored.reaches, model.training.target if isinstance(model, SavedModel) else "")
    scored.catch_headings.extend(occupancy.headings)
    for each in filter(None, (scored, scored.restored)):
        shown = each.verdicts_or_ranges()
        for row, verdict in occupancy.low_verdicts.items():
            if shown[row].endswith("unsuitable"):
                each.rename_low_verdict(row, verdict)
                each.ratings.remarks[row].insert(0, PRESENT_CAVEAT if verdict == PRESENT else CAUGHT_CAVEAT)


def _summary(model: AnyModel) -> ModelSummary:
    if not isinstance(model, SavedModel):
        return ModelSummary(
            name=model.rules.label,
            trust=model.rules.trust,
            threshold=model.threshold,
            variables=model.modelled,
            used=model.modelled,
            own_rules=model.rules.own_file,
        )
    fitted, labels = model.model, labels_of(model.model)
    return ModelSummary(
        name=f"fitted {fitted.method} model",
        trust=model.trust,
        threshold=fitted.threshold,
        variables=list(labels.values()),
        used=[labels[name] for name in fitted.used],
        support={labels[name]: share for name, share in (fitted.support or {}).items()},
        is_fitted=True,
    )


def _model_notes(reaches: Reaches, model: AnyModel, headings: HeadingsByInput, summary: ModelSummary) -> list[str]:
    notes = []
    found = {variable for name, variable in _variable_of(model).items() if headings[name]}
    if lacking := [variable for variable in summary.used if variable not in found]:
        notes.append(f"{reaches.table.source} has no {', '.join(lacking)}, which the model reads.")
    if isinstance(model, SavedModel) and not model.model.well_supported:
        notes.append(WEAK_SUPPORT)
    return notes


def _inferred_inputs(
    reaches: Reaches, model: AnyModel, headings: HeadingsByInput, changes: dict[str, str]
) -> list[dict[str, str]]:
    """For each row, the variables that were read from an inferred cell, each with the name of that input."""
    inferred: list[dict[str, str]] = [{} for _ in reaches.table.places]
    for name, variable in _variable_of(model).items():
        is_stand_in = not isinstance(model, SavedModel) and name != variable
        if name in changes or (is_stand_in and variable in changes):
            continue
        rows = reaches.inferred_rows(headings[name])
        if is_stand_in and rows.any():  # it is read only where the variable itself is blank
            rows = rows & ~observed(reaches.numbers(headings[variable]))
        for row in np.flatnonzero(rows):
            inferred[row][variable] = name if is_stand_in else variable
    return inferred


def _parse_change(reaches: Reaches, model: AnyModel, name: str, text: str) -> tuple[str, str]:
    """The input that a --set means, and its value in the model's spelling and unit."""
    inputs = inputs_of(model)
    as_heading = Reaches(DataTable("", {name: []}, []), reaches.form)
    found = next((each for each, keys in inputs.items() if as_heading.headings_for(each, keys)), None)
    if found is None:
        names = [each.removeprefix(EXTRA) for each in inputs]
        raise ModelError(
            f"The model has no variable {quoted(name)}.{suggestion(name, names)} It has {some_of(names, 20)}."
        )
    own = reaches.field_for(inputs[found])
    curve = model.model.curves[found] if isinstance(model, SavedModel) else None
    try:
        if isinstance(curve, ClassCurve):
            if (value := class_name(text, curve.classes, own)) not in curve.classes:
                raise AnswerError(f"the model has never seen {quoted(text)}; it knows {some_of(curve.classes, 12)}")
            return found, value
        is_in_own_unit = own is not None and unit_under(name, own) == unit_under(own.key, own)
        value = (own and is_in_own_unit and own.parse(text)) or format_number(parse_number(text))
        if unit_under(name, own) != unit_under(found, own):
            value = format_number(converted(np.array([float(value)]), own, name, found).item())
        return found, value
    except AnswerError as error:
        raise AnswerError(f"--set {name}: {error}.") from None


def _claim_gains_only_where_supported(scored: Scored, saved: SavedModel) -> None:
    """The changes are made together, so one that the model cannot speak for leaves no gain at all."""
    assert scored.restored is not None
    reasons = dict.fromkeys(filter(None, (why_no_gain(saved, name, value) for name, value in scored.changes.items())))
    if reasons:
        scored.no_gain.extend(f"No gain is claimed: {reason}." for reason in reasons)
        for row, remarks in enumerate(scored.ratings.remarks):
            scored.restored.withhold(row, scored.no_gain[0])
            remarks.extend(scored.no_gain)


def _claim_gains_only_within_reach(scored: Scored, saved: SavedModel, values: ValuesByName) -> None:
    """A value that some reaches have is no restoration for a reach of quite another kind."""
    assert scored.restored is not None
    has_index, left_out, reasons = ~np.isnan(scored.ratings.figures.hsi), set(), []
    for name, value in scored.changes.items():
        if not isinstance(saved.evidence.get(name), Spread):
            continue
        seldom = out_of_reach(saved.evidence, saved.training.correlations, values, name, float(value), scored.changes)
        change, rows = f"{name.removeprefix(EXTRA)}={value}", np.flatnonzero(seldom & has_index).tolist()
        remark = f"No gain is claimed: reaches like this one seldom have {change}."
        for row in rows:
            scored.restored.withhold(row, remark)
            scored.ratings.remarks[row].append(remark)
        if rows:
            left_out.update(rows)
            reasons.append(change)
    if left_out:
        said = scored.no_gain if len(left_out) == has_index.sum() else scored.left_out
        said.append(
            f"No gain is claimed at {len(left_out):,} of {counted(len(has_index), 'row')}: in the training"
            f" data, reaches that are otherwise alike seldom have {' or '.join(reasons)}."
        )


def _claim_gains_only_where_observed(scored: Scored, model: AnyModel) -> None:
    """Setting a variable that was blank adds knowledge of a reach and does not restore it, so it gains nothing."""
    assert scored.restored is not None
    variable_of, after = _variable_of(model), scored.restored.ratings
    changed = [variable_of[name] for name in scored.changes]
    blank = np.isnan(scored.ratings.figures.suitability[:, [scored.model.variables.index(name) for name in changed]])
    unused = [name for name in changed if name not in scored.model.used]
    scored.notes.extend(f"None of the models holds {name}, so changing it gains nothing." for name in unused)
    for row in np.flatnonzero(blank.any(axis=1)):
        names = [name for name, lacking in zip(changed, blank[row], strict=True) if lacking]
        scored.ratings.remarks[row].append(f"No gain is claimed for {', '.join(names)}, which was not observed.")
        if blank[row].all():
            after.figures.hsi[row], after.verdicts[row] = np.nan, ""
            scored.restored.estimates.pop(int(row), None)


def _fitted_values(
    reaches: Reaches, saved: SavedModel, headings: HeadingsByInput, changes: dict[str, str]
) -> dict[str, Values]:
    values = {}
    for name, curve in saved.model.curves.items():
        own = reaches.field_for(saved.keys[name])
        if isinstance(curve, ClassCurve):
            column = reaches.classes(headings[name], curve.classes, own, as_imported=saved.training.from_store)
        else:
            column = reaches.numbers_as(name, headings[name], own)
        if name in changes:
            value = changes[name] if isinstance(curve, ClassCurve) else float(changes[name])
            column = np.where(np.isnan(curve(column)), column, value)
        values[name] = column
    return values


def _answers(reaches: Reaches, headings: list[str], own: Field, remarks: list[list[str]]) -> list[str]:
    """A column as the form would store it."""
    if own.codes:
        classes = reaches.classes(headings, own.codes.meanings, own, as_imported=True).tolist()
        for row, name in enumerate(classes):
            if name and name not in own.codes.meanings:
                remarks[row].append(unseen_class(own.key, name, own.codes.meanings))
        return [name if name in own.codes.meanings else "" for name in classes]
    numbers = reaches.numbers_as(own.key, headings, own).tolist()
    rows = zip(reaches.table.places, numbers, strict=True)
    if bad := [f"{place}: {number:g}" for place, number in rows if not math.isnan(number) and number not in own.limits]:
        raise FileError(
            f"{reaches.table.source}, column {quoted(headings[0])}, has {counted(len(bad), 'bad cell')}."
            f" {some_of(bad, 5)}. It takes {own.accepts}."
        )
    return ["" if math.isnan(number) else format_number(number) for number in numbers]


def _under(limit: float, score: Score) -> list[str]:
    return [part.name for part in score.parts if part.value is not None and part.value < limit]


def _apply_untrained(
    reaches: Reaches, method: GeometricMean, headings: HeadingsByInput, changes: dict[str, str], options: ScoreOptions
) -> Ratings:
    remarks: list[list[str]] = [[] for _ in reaches.table.places]
    columns = {key: _answers(reaches, found, method.form.fields[key], remarks) for key, found in headings.items()}
    stand_ins = {variable.key: variable.stand_in for variable in method.variables}
    scores = []
    for row, cells in enumerate(zip(*columns.values(), strict=True)):
        answers = {key: cell for key, cell in zip(columns, cells, strict=True) if cell}
        answers |= {key: value for key, value in changes.items() if key in answers or stand_ins.get(key) in answers}
        score = method.score(answers, {})
        scores.append(score)
        remarks[row] += [*(f"Withheld. {fault}" for fault in score.faults), *score.caveats, *score.notes]
        if options.limiting == "lowest" and score.value is not None:
            score.limiting = lowest({part.name: part.value for part in score.parts if part.value is not None})
    suitability = np.array([[part.value for part in score.parts] for score in scores], dtype=float)
    hsi = np.array([score.value for score in scores], dtype=float)
    no_spread = np.full(len(hsi), np.nan)  # there is only one model
    return Ratings(
        Assessment(suitability, hsi, uncertainty=no_spread, worst=no_spread, models=no_spread),
        verdicts=[score.grade or "" for score in scores],
        holding_back=[_under(method.limiting_below, score) for score in scores],
        limiting=[list(score.limiting) for score in scores],
        unrestorable=[[] for _ in scores],
        not_observed=[list(score.skipped) for score in scores],
        remarks=remarks,
    )
