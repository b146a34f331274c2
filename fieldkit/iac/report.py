"""What the IAC commands say, in words and as JSON. An inferred value is always called so."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from typing import Any

from fieldkit.iac import tables
from fieldkit.iac.arithmetic.suggestions import Suggestion
from fieldkit.iac.checking import CheckedRecords, Evaluated
from fieldkit.iac.datasets import Dataset
from fieldkit.iac.estimates import Estimate, Outlook
from fieldkit.iac.filling import LOW_CONFIDENCE, NO_BASIS, Filling, StillWithheld
from fieldkit.iac.searching import Similar
from fieldkit.iac.self_recall import SelfRecall
from fieldkit.iac.tables import METHOD_NAMES, alternative, percent
from fieldkit.survey.wording import counted, some_of
from fieldkit.writers.results import Column, ResultTable
from fieldkit.writers.text import BLANK, Line, aside, heading, strong

_WORTH_SHOWN = 5
_SUPPORTERS_SHOWN = 2
_RECALLS_SHOWN = 20


def suggestion_text(dataset: Dataset, record: int, suggestion: Suggestion) -> str:
    parts = [f"{suggestion.value}, {percent(suggestion.confidence)} sure"]
    if other := alternative(suggestion):
        parts.append(f"or {other}" if suggestion.runner_up else f"probably {other}")
    names = ["this survey" if each == record else dataset.short_name(each) for each in suggestion.supporters]
    if names:
        parts.append(f"as at {', '.join(list(dict.fromkeys(names))[:_SUPPORTERS_SHOWN])}")
    return "; ".join(parts)


def filling_json(dataset: Dataset, filling: Filling, min_confidence: float) -> dict[str, Any]:
    confident = filling.confident(min_confidence)
    suggestions = tables.suggestion_table(dataset, list(confident.values())).records()
    data: dict[str, Any] = {
        "id": dataset.ids[filling.record],
        "site": dataset.sites[filling.record] or None,
        "suggestions": dict(zip(confident, suggestions, strict=True)),
        "declined": filling.declined(min_confidence),
    }
    if outlook := filling.outlook:
        data["estimates"] = {name: _estimate_json(each) for name, each in outlook.estimates.items()}
        data["go_back_for"] = [{"key": key, "points": points} for key, points in outlook.worth.items()]
    return data


def _estimate_json(estimate: Estimate) -> dict[str, Any]:
    return {"class" if name == "grade" else name: value for name, value in asdict(estimate).items()}


def filling_lines(dataset: Dataset, filling: Filling, min_confidence: float, *, cells: bool) -> Iterator[Line]:
    """With `cells`, every suggestion; otherwise only how many there are."""
    confident, declined = filling.confident(min_confidence), filling.declined(min_confidence)
    yield strong(
        f"{dataset.names[filling.record]}: {counted(len(filling.gaps), 'gap')}, {len(confident):,} with a suggestion"
    )
    if cells:
        for key, each in confident.items():
            yield Line(f"{key} inferred: {suggestion_text(dataset, filling.record, each)}", indent=2)
    in_words = {NO_BASIS: "No similar record to go by", LOW_CONFIDENCE: f"Under {min_confidence:.0%} sure"}
    for reason, words in in_words.items():
        if keys := [key for key, why in declined.items() if why == reason]:
            yield Line(f"{words}, so left empty: {some_of(keys, 4)}.", indent=2)
    if filling.outlook:
        yield from _outlook_lines(filling.outlook)
    yield BLANK


def withheld_sentences(withheld: Sequence[StillWithheld], min_confidence: float) -> Iterator[str]:
    """After accepting: the estimated scores that the surveys still lack, and what would give them."""
    doubt = (
        f"some gaps were under {min_confidence:.0%} sure. --accept --min-confidence 0 accepts the rest, and each"
        " score's interval then carries the doubt."
    )
    for has_suggestions, why in ((True, doubt), (False, "some gaps have no suggestion, and must be entered.")):
        sites_by_score: dict[str, list[str]] = {}
        for each in withheld:
            if each.has_suggestions == has_suggestions:
                sites_by_score.setdefault(each.rule_set, []).append(each.survey)
        if scores := [f"{score} ({some_of(sites, 3)})" for score, sites in sites_by_score.items()]:
            yield f"Still withheld: {'; '.join(scores)}."
            yield f"That is because {why}"


def _outlook_lines(outlook: Outlook) -> Iterator[Line]:
    if outlook.estimates:
        yield strong("Estimates, not scores:", indent=2)
    for estimate in outlook.estimates.values():
        yield Line(_estimate_text(estimate), indent=4)
    if outlook.worth:
        yield strong("Most worth going back for, with the points expected to be at stake:", indent=2)
    for key, stakes in list(outlook.worth.items())[:_WORTH_SHOWN]:
        yield Line(f"{key}: {', '.join(f'{name} {points:.2f}' for name, points in stakes.items() if points)}", indent=4)


def _estimate_text(estimate: Estimate) -> str:
    if isinstance(estimate.value, str):
        parts = [f"{estimate.rule_set} {estimate.value}"]
    else:
        parts = [f"{estimate.rule_set} about {estimate.value:g} (90% interval {estimate.low:g} to {estimate.high:g})"]
    if classes := [f"{grade}: {percent(share)}" for grade, share in estimate.classes.items() if share > 0.005]:
        if not isinstance(estimate.value, str):
            parts.append(f"class {estimate.grade or estimate.class_range}")
        parts[-1] += f" ({', '.join(classes)})" if estimate.class_range else ""
    if estimate.basis != "draws":
        parts.append("read from similar surveys, as too little was observed")
    return "; ".join(parts)


def suspects_json(checked: CheckedRecords) -> list[dict[str, Any]]:
    entries = tables.suspect_table(checked.dataset, checked.suspects).records()
    expected = tables.suggestion_table(checked.dataset, [each.expected for each in checked.suspects]).records()
    return [entry | {"expected": instead} for entry, instead in zip(entries, expected, strict=True)]


def suspect_lines(checked: CheckedRecords, top: int) -> Iterator[Line | ResultTable]:
    dataset, shown = checked.dataset, checked.suspects[:top]
    if dataset.form:
        yield heading(dataset.form.title)
    if not shown:
        yield Line("The other records contradict nothing with that much confidence.")
        return
    expected: list[str] = []
    confidences: list[float | None] = []
    for suspect in shown:
        if dataset.database.clusters[suspect.key].is_continuous:  # a measurement is judged by its range
            expected.append(f"{suspect.expected.low} to {suspect.expected.high}")
            confidences.append(None)
        else:
            expected.append(suspect.expected.value)
            confidences.append(suspect.expected.confidence)
    entries = tables.suspect_table(dataset, shown).only("key", "entered")
    names = Column("record", [dataset.short_name(suspect.record) for suspect in shown])
    instead = [Column("expected", expected), Column("sure", confidences, "number", shown_as=".1%")]
    yield replace(entries, columns=[names, *entries.columns, *instead])
    if len(checked.suspects) > top:
        yield aside(f"These are the first {top} of {len(checked.suspects):,}; --top shows more.")
    yield aside("Check them against the paper: a rare feature looks just like a slip.")


def similar_json(similar: Similar) -> dict[str, Any]:
    return {
        "similar": tables.similar_table(similar).records(),
        "goes_with": tables.companion_table(similar.companions).records(),
    }


def similar_lines(similar: Similar) -> Iterator[Line | ResultTable]:
    if not similar.records:
        yield Line("No other record shares any of those values.")
        return
    figures = tables.similar_table(similar).only("match", "activation")
    names = Column("most similar", [similar.dataset.names[each.record] for each in similar.records])
    yield replace(figures, columns=[names, *figures.columns])
    if similar.companions:
        yield BLANK
        yield tables.companion_table(similar.companions)


def self_recall_lines(dataset: Dataset, recalls: Sequence[SelfRecall]) -> Iterator[Line | ResultTable]:
    """Of many records, only those whose node did not win are listed."""
    others = [each for each in recalls if each.result != "wins"]
    yield heading(f"Given its own values, a record's node won in {len(recalls) - len(others):,} of {len(recalls):,}")
    if shown := recalls if len(recalls) <= _RECALLS_SHOWN else others:
        table = tables.self_recall_table(dataset, shown).without("id", "site")
        names = Column("record", [dataset.short_name(each.record) for each in shown])
        yield replace(table, columns=[names, *table.columns])
    if others:
        yield aside("A record ties with any that has all its values: look for a duplicate, or for too few answers.")
    yield aside("This shows that the network tells records apart. 'iac evaluate' measures how well it fills gaps.")


def visits_text(evaluated: Evaluated) -> str:
    if evaluated.site_columns:
        return f"Other visits to a site were left out, going by {' and '.join(evaluated.site_columns)}."
    return "No record names its site, so repeat visits would flatter these figures. In a table, use --group."


def evaluation_lines(evaluated: Evaluated, *, by_field: bool) -> Iterator[Line | ResultTable]:
    figures = evaluated.figures
    yield heading(f"Share of {figures.cells:,} hidden cells recovered")
    accuracy = tables.accuracy_table(figures)
    yield accuracy if by_field else accuracy.at([0])
    best_guess = max((method for method in METHOD_NAMES if method != "iac"), key=figures.accuracy.__getitem__)
    if figures.accuracy[best_guess] > figures.accuracy["iac"]:
        yield Line(f"On these data the network does worse than '{METHOD_NAMES[best_guess]}'.")
    if figures.declined:
        yield Line(f"It declined {counted(figures.declined, 'cell')}; those count as wrong.")
    if figures.calibration:
        yield BLANK
        yield heading("Calibration")
        yield tables.calibration_table(figures)
    yield aside(visits_text(evaluated)) if evaluated.site_columns else strong(visits_text(evaluated))
    yield aside("A measurement is right if it is in the same fifth of the data.")
