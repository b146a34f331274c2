"""Two visits compared, in words and as JSON."""

from collections.abc import Iterator, Mapping

from fieldkit.findings.compare import ALLOWANCE, ScoreChange
from fieldkit.scoring import RuleSet
from fieldkit.scoring.wording import summary_cell, why_withheld
from fieldkit.survey.survey import Survey
from fieldkit.survey.wording import counted, shown
from fieldkit.writers.text import Line, heading, strong


def _signed(points: float, rules: RuleSet) -> str:
    return f"+{rules.show(points)}" if points > 0 else rules.show(points)


def estimates_json(change: ScoreChange) -> dict[str, object]:
    """What --json adds for whichever of the two scores reads inferred cells."""
    data: dict[str, object] = {}
    for when, score in (("before", change.before), ("after", change.after)):
        if score.low is not None:
            data |= {f"{when}_low": score.low, f"{when}_high": score.high}
    return data


def compare_lines(
    before: Survey,
    after: Survey,
    changes: Mapping[str, ScoreChange],
    cells: Mapping[str, tuple[str | None, str | None]],
) -> Iterator[Line]:
    yield heading(f"From {before.title} to {after.title}")
    for each in changes.values():
        rules, values = each.after.rules, f"{summary_cell(each.before)} -> {summary_cell(each.after)}"
        change = f", {_signed(each.change, rules)}" if each.change else ""
        yield strong(f"{rules.label}: {values}{change}")
        if each.could_be_inference:
            yield Line("That is within the 90% interval, so there may be no real change.", indent=2)
        for survey, score in ((before, each.before), (after, each.after)):
            if score.value is None:
                yield Line(f"{survey.date or survey.id}: {why_withheld(survey, score, limit=3)}", indent=2)
        for cause in each.causes:
            what = (
                cause.key if cause.key == ALLOWANCE else f"{cause.key}: {shown(cause.before)} -> {shown(cause.after)}"
            )
            yield Line(f"{_signed(cause.points, rules):>6}  {what}", indent=2)
    causes = {cause.key for each in changes.values() for cause in each.causes}
    others = [f"{key}: {shown(old)} -> {shown(new)}" for key, (old, new) in cells.items() if key not in causes]
    yield strong(f"{counted(len(others), 'other cell')} changed{':' if others else '.'}")
    yield from (Line(text, indent=2) for text in others)
