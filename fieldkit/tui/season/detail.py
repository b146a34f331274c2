"""What the home screen says of the selected survey: its scores, pressures, change and best measures."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest

from fieldkit.findings.compare import ScoreChange
from fieldkit.findings.rank import Ranking, rank
from fieldkit.findings.scores import leading_first, scores_or_recorded
from fieldkit.findings.trend import trends
from fieldkit.findings.what_if import rank_measures
from fieldkit.findings.wording import change_text, pressures_text, score_cell
from fieldkit.scoring import Rulebook, Score
from fieldkit.scoring.wording import summary_cell
from fieldkit.survey.checks import label_of
from fieldkit.survey.survey import Survey
from fieldkit.survey.wording import counted, some_of
from fieldkit.tui.colours import class_style
from fieldkit.tui.paint import Spans, fit, flow, width_of, wrap

Gain = tuple[str, str]  # a measure's title, and what it would do to the score

_LABEL_WIDTH = 11
_BAR_WIDTH = 12


@dataclass(frozen=True)
class Facts:
    survey: Survey
    scores: list[Score]  # the leading ones first
    ranking: Ranking | None  # of this survey alone, for its pressures
    earlier: Survey | None
    change: ScoreChange | None


def facts_of(survey: Survey, earlier: Survey | None, rulebook: Rulebook, headline: Sequence[str]) -> Facts:
    scores = scores_or_recorded(survey, rulebook)
    ranking = next(iter(rank([survey], rulebook, headline=headline)), None)
    found = trends([earlier, survey], rulebook, by=ranking.rules.score) if earlier and ranking else []
    change = found[0].visits[-1].changes[found[0].leading[0]] if found else None
    in_order = [scores[name] for name in leading_first(survey.form, rulebook, headline)]
    return Facts(survey, in_order, ranking, earlier, change)


def best_measures(survey: Survey, rulebook: Rulebook, headline: Sequence[str]) -> list[Gain]:
    """Those that move the leading score, the best first."""
    if not rulebook.methods(survey.form):
        return []
    options = rank_measures(survey, rulebook, headline=headline)
    before = options.before[options.by]
    gains = [(each.measures[0].title, gain_text(before, each.after[options.by])) for each in options.ranked]
    return [(title, gain) for title, gain in gains if gain]


def gain_text(before: Score, after: Score) -> str:
    """What a measure would do to a score, if anything."""
    if change := change_text(before, after):
        return f"{before.rules.short} {change}"
    return f"{before.rules.short} to {score_cell(after)}" if score_cell(before) != score_cell(after) else ""


def score_cells(survey: Survey, rulebook: Rulebook, headline: Sequence[str]) -> list[Spans]:
    """For a line of the list: the headline scores, or else all that are not estimates."""
    every = scores_or_recorded(survey, rulebook)
    scores = [every[name] for name in headline if name in every]
    scores = scores or [score for score in every.values() if not score.rules.estimate]
    cells: list[Spans] = []
    for score in (score for score in scores if score.value is not None):
        words = " recorded" if score.recorded else " no verdict" if score.skipped and not score.grade_text else ""
        figure = summary_cell(score, graded=False)
        cells.append([(score.rules.short_label + " ", ""), (f" {figure:>2} ", class_style(score.grade, score.scale))])
        cells[-1] += [(words, "faint")] if words else []
        if len(scores) == 1 and score.short_grade:
            cells.append([(score.short_grade, "faint")])
    return cells or ([[("withheld", "faint")]] if scores else [])


def _chip(score: Score) -> Spans:
    return [(f"{score.rules.short_label} ", ""), (f" {score_cell(score)} ", class_style(score.grade, score.scale))]


def _lacking(survey: Survey) -> Iterator[str]:
    if survey.conflicts:
        yield f"In conflict: {some_of([label_of(survey.form, key) for key in survey.conflicts], 2)}."
    review = survey.review
    if gaps := [key for key in review.gaps if key not in survey.conflicts]:
        yield f"{counted(len(gaps), 'gap')}, from {label_of(survey.form, gaps[0])}."
    yield from (finding.message for finding in review.open_findings[: 0 if survey.conflicts else 2])


def _change(facts: Facts) -> Spans:
    if not (facts.earlier and (change := facts.change)):
        return [("no earlier visit", "faint")]
    verdict = "unclear" if change.could_be_inference else change.direction or ""
    figures = f"{change.after.rules.short} {score_cell(change.before)} -> {score_cell(change.after)}"
    style = {"worse": "bad", "better": "good"}.get(verdict, "")
    return [(f"{verdict} " if verdict else "", style), (f"since {facts.earlier.date}: {figures}", "")]


def _cut(spans: Spans, width: int) -> Spans:
    """Whole figures or none: the last span is cut between words."""
    if width_of(spans) <= width:
        return spans
    *start, (text, style) = spans
    return [*start, (text[: max(width - width_of(start) - 1, 0)].rpartition(" ")[0] + "…", style)]


def _labelled(label: str, lines: Sequence[Spans]) -> list[Spans]:
    return [
        [(fit(f" {name}", _LABEL_WIDTH), "title"), *line] for name, line in zip_longest([label], lines, fillvalue="")
    ]


def _remarks(facts: Facts) -> list[str]:
    """What must be read beside the scores."""
    caveats = (caveat for score in facts.scores if score.value is not None for caveat in score.caveats)
    return [*(_lacking(facts.survey) if facts.survey.status == "draft" else ()), *dict.fromkeys(caveats)]


def brief_lines(facts: Facts, gains: Sequence[Gain] | None, width: int, height: int) -> list[Spans]:
    """For the foot of a narrow window. `gains` is None while they are being worked out."""
    room, scored = width - _LABEL_WIDTH - 1, [score for score in facts.scores if score.value is not None]
    lines: list[Spans] = []
    if scored and facts.ranking:
        pressures = pressures_text(facts.ranking.sites[0].pressures, facts.ranking.pressure_rules)
        best = "; ".join(f"{title} ({gain})" for title, gain in gains or ())
        lines += _labelled("Pressures", [_cut([(pressures, "") if pressures else ("none", "faint")], room)])
        lines += _labelled("Change", [_cut(_change(facts), room)])
        nothing = "…" if gains is None else f"none would change its {facts.ranking.rules.short}"
        lines += _labelled("Measures", [_cut([(best, "") if best else (nothing, "faint")], room)])
    if remarks := " ".join(_remarks(facts)):
        wrapped = wrap(remarks, room, "due") if not lines else [_cut([(remarks, "due")], room)]
        lines += _labelled("Note", wrapped)
    chips = flow(map(_chip, scored), room) or [[("withheld" if facts.scores else "this form has none", "faint")]]
    return [*_labelled("Scores", chips[: max(height - len(lines), 1)]), *lines][:height]


def full_lines(facts: Facts, gains: Sequence[Gain] | None, width: int, *, ascii_only: bool) -> list[Spans]:
    """For the side of a wide window."""
    lines: list[Spans] = []
    label_width = max((len(score.rules.short_label) for score in facts.scores), default=0) + 1
    for score in facts.scores:
        cell, style = score_cell(score), "faint" if score.value is None else class_style(score.grade, score.scale)
        name = score.grade_name if score.grade_name and score.grade_name not in cell else ""
        spans = [(fit(score.rules.short_label, label_width), ""), (f" {cell} ", style), (f" {name}", "faint")]
        lines.append(_cut(spans, width))
    lines += wrap(" ".join(_remarks(facts)), width, "due")[:4]
    if not facts.ranking or facts.ranking.sites[0].score.value is None:
        return lines
    rules, pressures = facts.ranking.pressure_rules, facts.ranking.sites[0].pressures[:4]
    lines += [[], [("Pressures", "title"), (f"  on {rules.short}" if pressures else "  none", "faint")]]
    for name, points in pressures:
        bar = (
            ("=" if ascii_only else "■") * max(round(_BAR_WIDTH * points / pressures[0].points), 1)
            if points > 0
            else ""
        )
        lines.append([(fit(name, width - _BAR_WIDTH - 7), ""), (f"{rules.show(points):>6} ", "value"), (bar, "due")])
    lines += [[], [("Change", "title")], _cut(_change(facts), width)]
    if facts.change and facts.change.pressures:
        lines += wrap(pressures_text(facts.change.pressures, rules, as_change=True), width, "faint")[:1]
    lines += [[], [("Best measures", "title"), ("  F6 tries them", "faint")]]
    for title, gain in (gains or ())[:3]:
        lines.append([(fit(title, width - len(gain) - 1), ""), (f" {gain}", "good")])
    nothing = "…" if gains is None else f"None would change its {facts.ranking.rules.short}."
    return lines if gains else [*lines, [(nothing, "faint")]]
