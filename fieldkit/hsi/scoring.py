"""Scoring reaches with a fitted model or with the one that needs no training, and trying a restoration."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from fieldkit.errors import AnswerError, FileError, ModelError
from fieldkit.hsi.arithmetic.curves import ClassCurve, Column, Floats, Spline, observed
from fieldkit.hsi.arithmetic.model import Assessment
from fieldkit.hsi.arithmetic.saved import SavedModel
from fieldkit.hsi.reaches import Source
from fieldkit.hsi.scorer import TOO_LITTLE, beyond_training, class_name, unseen_class, verdicts
from fieldkit.importers.datatable import DataTable
from fieldkit.scoring.suitability import GeometricMean
from fieldkit.survey.fields import Field
from fieldkit.survey.form import EXTRA
from fieldkit.survey.numbers import format_number, parse_number
from fieldkit.survey.wording import counted, quoted, some_of, suggestion

Scorer = SavedModel | GeometricMean
Cells = Sequence[str | float | None]


@dataclass(frozen=True)
class Scored:
    source: Source
    name: str  # of the model
    trust: str
    threshold: float
    variables: list[str]
    support: dict[str, float] | None
    well_supported: list[str]
    inputs: list[str]  # the headings that were read
    figures: Assessment
    verdicts: list[str]
    limiting: list[list[str]]
    not_observed: list[list[str]]
    remarks: list[list[str]]  # on each row
    notes: list[str] = field(default_factory=list)  # on them all
    changes: dict[str, str] = field(default_factory=dict)
    restored: "Scored | None" = None  # with the changes made
    own_rules: str | None = None  # the project's rule file, when that replaces the shipped model

    @cached_property
    def gain(self) -> Floats:
        after = self.restored.figures.hsi if self.restored else np.nan
        gain: Floats = np.round(after - self.figures.hsi, 12)
        return gain

    @cached_property
    def ranks(self) -> Floats:
        """1 for the greatest gain. Equal gains share a rank."""
        ahead = np.searchsorted(np.sort(-self.gain), -self.gain)
        return np.where(np.isnan(self.gain), np.nan, ahead + 1)

    @cached_property
    def names(self) -> list[str]:
        source = self.source
        cells = source.cells(source.site_heading or source.first_of(("id", "sample_id", "sample")))
        return [name or place for name, place in zip(cells, source.table.places, strict=True)]

    @property
    def remark_counts(self) -> Counter[str]:
        return Counter(remark for remarks in self.remarks for remark in remarks)

    def results(self) -> dict[str, Cells]:
        figures = self.figures
        columns: dict[str, Cells] = {
            "hsi": figures.hsi.tolist(),
            "hsi_uncertainty": figures.uncertainty.round(6).tolist(),
            "hsi_worst": figures.worst.round(6).tolist(),
            "hsi_models": figures.models.tolist(),
            "hsi_verdict": self.verdicts,
            "hsi_limiting": [", ".join(names) for names in self.limiting],
            "hsi_not_observed": [", ".join(names) for names in self.not_observed],
        }
        if self.own_rules:
            columns["hsi_own_rules"] = [self.own_rules] * len(self.verdicts)
        if self.restored:
            columns["hsi_after"], columns["hsi_verdict_after"] = (
                self.restored.figures.hsi.tolist(),
                self.restored.verdicts,
            )
            columns["hsi_gain"], columns["hsi_gain_rank"] = self.gain.tolist(), self.ranks.tolist()
        for name, suitability in zip(self.variables, figures.suitability.T, strict=True):
            columns[f"si_{name}"] = suitability.round(6).tolist()
        return columns | {"hsi_notes": [" ".join(remarks) for remarks in self.remarks]}

    def columns(self) -> dict[str, Cells]:
        """A table's own columns, or what identifies each survey and what was read from it; then the results."""
        table = self.source.table
        kept = {"id", "site", "date", "river", "position", *self.inputs} if self.source.surveys else table.columns
        earlier = "hsi_verdict" in table.columns  # a restoration tried on an earlier run must not pass for this one's
        own = {name: cells for name, cells in table.columns.items() if name in kept}
        return {name: own[name] for name in own if not (earlier and name.startswith(("hsi_", "si_")))} | self.results()


def variables_of(scorer: Scorer) -> dict[str, list[str]]:
    """Each input of a model, with the keys under which a survey may hold it."""
    if isinstance(scorer, SavedModel):
        return scorer.keys
    modelled = [variable for variable in scorer.variables if not variable.advice_only]
    return {key: [key] for variable in modelled for key in (variable.key, variable.stand_in) if key}


def score(source: Source, scorer: Scorer, changes: Mapping[str, str] | None = None) -> Scored:
    headings = {name: source.headings_for(name, keys) for name, keys in variables_of(scorer).items()}
    if not any(headings.values()):
        wanted = some_of([name.removeprefix(EXTRA) for name in headings], 10)
        raise FileError(f"{source.table.source} has none of the model's variables: {wanted}.")
    scored = _score(source, scorer, headings, {})
    if changes:
        settled = dict(_change(source, scorer, name, text) for name, text in changes.items())
        scored = replace(scored, changes=settled, restored=_score(source, scorer, headings, settled))
        _judge_restoration(scored, scorer)
    if "hsi" in source.table.columns:
        scored.notes.append(f"{source.table.source} has a column 'hsi' already. The results replace it.")
    return scored


def _score(source: Source, scorer: Scorer, headings: dict[str, list[str]], changes: dict[str, str]) -> Scored:
    if isinstance(scorer, SavedModel):
        scored = _fitted(source, scorer, headings, changes)
    else:
        scored = replace(_untrained(source, scorer, headings, changes), own_rules=scorer.rules.own_file)
    read = {key for keys in variables_of(scorer).values() for key in keys}
    for row, survey in enumerate(source.surveys):
        if disputed := [key for key in survey.conflicts if key in read]:
            for figure in scored.figures:
                figure[row] = np.nan
            scored.verdicts[row], scored.limiting[row] = "", []
            scored.remarks[row] = [f"Withheld. In conflict: {some_of(disputed)}."]
    return scored


def _change(source: Source, scorer: Scorer, name: str, text: str) -> tuple[str, str]:
    """The variable that a --set means, and its value as the model spells it."""
    variables = variables_of(scorer)
    asked = replace(source, table=DataTable("", {name: []}, []), surveys=[])
    found = next((each for each, keys in variables.items() if asked.headings_for(each, keys)), None)
    if found is None:
        names = [each.removeprefix(EXTRA) for each in variables]
        raise ModelError(
            f"The model has no variable {quoted(name)}.{suggestion(name, names)} It has {some_of(names, 20)}."
        )
    own, curve = (
        source.field_for(variables[found]),
        scorer.model.curves[found] if isinstance(scorer, SavedModel) else None,
    )
    try:
        if isinstance(curve, ClassCurve):
            if (value := class_name(text, curve.classes, own)) not in curve.classes:
                raise AnswerError(f"the model has never seen {quoted(text)}; it knows {some_of(curve.classes, 12)}")
            return found, value
        return found, (own and own.parse(text)) or format_number(parse_number(text))
    except AnswerError as error:
        raise AnswerError(f"--set {name}: {error}.") from None


def _judge_restoration(scored: Scored, scorer: Scorer) -> None:
    """A gain is claimed only for a variable that was observed. Filling a blank would be news, not restoration."""
    stand_ins = {} if isinstance(scorer, SavedModel) else {each.stand_in: each.key for each in scorer.variables}
    changed = [stand_ins.get(name, name).removeprefix(EXTRA) for name in scored.changes]
    blank = np.isnan(scored.figures.suitability[:, [scored.variables.index(name) for name in changed]])
    assert scored.restored is not None
    unused = [name for name in changed if scored.support and not scored.support[name]]
    scored.notes.extend(f"None of the models holds {name}, so changing it gains nothing." for name in unused)
    for row in np.flatnonzero(blank.any(axis=1)):
        names = [name for name, lacking in zip(changed, blank[row], strict=True) if lacking]
        scored.remarks[row].append(f"No gain is claimed for {', '.join(names)}, which was not observed.")
        if blank[row].all():
            scored.restored.figures.hsi[row], scored.restored.verdicts[row] = np.nan, ""


def _fitted(source: Source, saved: SavedModel, headings: dict[str, list[str]], changes: dict[str, str]) -> Scored:
    model, label = saved.model, {name: name.removeprefix(EXTRA) for name in saved.model.curves}
    if len(set(label.values())) < len(label):
        label = {name: name for name in label}
    columns: dict[str, Column] = {}
    remarks: list[list[str]] = [[] for _ in source.table.places]
    for name, curve in model.curves.items():
        if isinstance(curve, ClassCurve):
            own = source.field_for(saved.keys[name])
            column = source.classes(headings[name], curve.classes, own, as_imported=saved.training.from_store)
            for row in np.flatnonzero(observed(column) & ~np.isin(column, curve.classes)):
                remarks[row].append(unseen_class(label[name], column[row], curve.classes))
        else:
            column = source.numbers(headings[name])
        if isinstance(curve, Spline):
            for row in np.flatnonzero((column < curve.span[0]) | (column > curve.span[1])):
                remarks[row].append(beyond_training(label[name], curve))
        if name in changes:
            value = changes[name] if isinstance(curve, ClassCurve) else float(changes[name])
            column = np.where(np.isnan(curve(column)), column, value)
        columns[name] = column
    figures, used = model.assess(columns), set(model.used)
    rows = figures.suitability.tolist()
    skipped = [[label[n] for n, si in zip(label, row, strict=True) if math.isnan(si) and n in used] for row in rows]
    for said, names in zip(remarks, skipped, strict=True):
        if len(names) == len(used):
            said.append("No HSI: none of the model's variables was observed.")
        elif 2 * len(names) > len(used):
            said.append("Fewer than half of the model's variables were observed.")
    notes = _lacking(source, [label[name] for name in model.used if not headings[name]])
    if not model.well_supported:
        notes.append("No variable is in over half of the models, so any that is used may be named as limiting.")
    found_verdicts = verdicts(model, figures)
    for remark, verdict, hsi in zip(remarks, found_verdicts, figures.hsi, strict=True):
        remark += [TOO_LITTLE] * (not verdict and not np.isnan(hsi))
    return Scored(
        source,
        name=f"fitted {model.method} model",
        trust=saved.trust,
        threshold=model.threshold,
        variables=list(label.values()),
        support=model.support and {label[name]: share for name, share in model.support.items()},
        well_supported=[label[name] for name in model.well_supported or model.used],
        inputs=[heading for found in headings.values() for heading in found],
        figures=figures,
        verdicts=found_verdicts,
        limiting=[[label[name] for name in model.limiting(row)] for row in rows],
        not_observed=skipped,
        remarks=remarks,
        notes=notes,
    )


def _lacking(source: Source, names: list[str]) -> list[str]:
    lacks = f"{source.table.source} has no {', '.join(names)}. Skipping a variable can flatter a reach."
    return [lacks] * bool(names)


def _answers(source: Source, headings: list[str], own: Field, remarks: list[list[str]]) -> list[str]:
    """A column as the form would store it."""
    if own.codes:
        classes = source.classes(headings, own.codes.meanings, own, as_imported=True).tolist()
        for row, name in enumerate(classes):
            if name and name not in own.codes.meanings:
                remarks[row].append(unseen_class(own.key, name, own.codes.meanings))
        return [name if name in own.codes.meanings else "" for name in classes]
    numbers = source.numbers(headings).tolist()
    rows = zip(source.table.places, numbers, strict=True)
    if bad := [f"{place}: {number:g}" for place, number in rows if not math.isnan(number) and number not in own.limits]:
        raise FileError(
            f"{source.table.source}, column {quoted(headings[0])}, has {counted(len(bad), 'bad cell')}."
            f" {some_of(bad, 5)}. It takes {own.accepts}."
        )
    return ["" if math.isnan(number) else format_number(number) for number in numbers]


def _untrained(
    source: Source, method: GeometricMean, headings: dict[str, list[str]], changes: dict[str, str]
) -> Scored:
    remarks: list[list[str]] = [[] for _ in source.table.places]
    columns = {key: _answers(source, found, method.form.fields[key], remarks) for key, found in headings.items()}
    stand_ins = {variable.key: variable.stand_in for variable in method.variables}
    scores = []
    for row, cells in enumerate(zip(*columns.values(), strict=True)):
        answers = {key: cell for key, cell in zip(columns, cells, strict=True) if cell}
        answers |= {key: value for key, value in changes.items() if key in answers or stand_ins.get(key) in answers}
        scores.append(each := method.score(answers, {}))
        remarks[row] += [*each.caveats, *each.notes]
        remarks[row] += ["No HSI: none of the model's variables was observed."] * (each.value is None)
    suitability = np.array([[part.value for part in each.parts] for each in scores], dtype=float)
    hsi = np.array([each.value for each in scores], dtype=float)
    lacking = [key for key in method.modelled if not (headings[key] or headings.get(stand_ins[key]))]
    return Scored(
        source,
        name=method.rules.label,
        trust=method.rules.trust,
        threshold=method.threshold,
        variables=method.modelled,
        support=None,
        well_supported=method.modelled,
        inputs=[heading for found in headings.values() for heading in found],
        figures=Assessment(suitability, hsi, *np.full((3, len(hsi)), np.nan)),  # one model has no spread
        verdicts=[each.grade or "" for each in scores],
        limiting=[list(each.limiting) for each in scores],
        not_observed=[list(each.skipped) for each in scores],
        remarks=remarks,
        notes=_lacking(source, lacking),
    )
