"""The findings in words, for a terminal or a screen."""

from collections import Counter
from collections.abc import Iterator, Sequence

from fieldkit.findings import tables
from fieldkit.findings.compare import Comparison, ScoreChange
from fieldkit.findings.context import Context
from fieldkit.findings.pressures import ALLOWANCE
from fieldkit.findings.rank import Ranking
from fieldkit.findings.trend import Trend
from fieldkit.findings.verify import Verification
from fieldkit.findings.what_if import Options, WhatIf
from fieldkit.findings.wording import (
    change_text,
    counts_in_words,
    footnotes,
    pressures_text,
    score_cell,
    signed,
    survey_title,
)
from fieldkit.scoring import Score
from fieldkit.scoring.wording import why_withheld
from fieldkit.survey.wording import counted, shown, some_of
from fieldkit.writers.results import ResultTable
from fieldkit.writers.text import BLANK, Line, aside, heading, strong

Blocks = Iterator[Line | ResultTable]

_NEAREST_SHOWN = 5


def rank_lines(rankings: Sequence[Ranking]) -> Blocks:
    for ranking in rankings:
        yield heading(f"{ranking.rules.title}, {ranking.rules.label}: worst first")
        yield tables.rank_table(ranking)
        if any(site.pressures for site in ranking.sites):
            yield aside(f"Pressures: {ranking.pressures_are}.")
        yield from footnotes((site.survey, site.score) for site in ranking.sites)
        yield BLANK


def _change_line(before: Score, after: Score) -> Line:
    change = f", {text}" if (text := change_text(before, after)) else ""
    return strong(f"{after.rules.label}: {score_cell(before)} -> {score_cell(after)}{change}")


def _new_check_lines(result: WhatIf) -> Iterator[Line]:
    for finding in result.new_checks:
        yield Line(f"The copy raises a new check, {finding.id}: {finding.message}")


def what_if_lines(result: WhatIf) -> Blocks:
    yield heading(f"What if: {survey_title(result.survey)}")
    for measure in result.measures:
        own = f" (own measure, from {measure.own_file})" if measure.own_file else ""
        yield Line(f"{measure.title}{own}{': there is nothing here to change' if measure in result.idle else ''}.")
    for name, before in result.before.items():
        yield _change_line(before, result.after[name])
    yield from footnotes((result.copy, score) for score in result.after.values())
    yield from _new_check_lines(result)
    yield BLANK
    yield strong(f"{counted(len(result.changes), 'answer')} changed in the copy. The survey is as it was.")
    if result.changes:
        yield tables.changes_table(result)


def options_lines(options: Options, names: Sequence[str]) -> Blocks:
    """`names` are the scores to show."""
    yield heading(f"Measures for {survey_title(options.survey)}")
    for name in names:
        yield strong(f"{options.before[name].rules.label}: {score_cell(options.before[name])}")
    yield from footnotes((options.survey, options.before[name]) for name in names)
    if options.before[options.by].value is None:
        yield Line("Measures cannot be ranked while the score is withheld.")
        return
    yield Line(fewest_sentence(options))
    if options.ranked:
        yield BLANK
        yield tables.measures_table(options, names)
    for result in options.ranked:
        if checks := [finding.id for finding in result.new_checks]:
            yield Line(f"{result.measures[0].name} raises a new check: {some_of(checks)}.")


def fewest_sentence(options: Options) -> str:
    score = options.before[options.by]
    if not options.ranked:
        return "No measure applies to what was observed here."
    if options.next_class is None:
        has_class = score.grade or score.class_range
        return f"It is in the best class of {score.rules.name} already." if has_class else "It has no class to better."
    goal = f"class {options.next_class}" if options.next_class[0].isdigit() else options.next_class
    if options.fewest is None:
        return f"These measures do not reach {goal}, even together."
    names = ", ".join(measure.name for measure in options.fewest.measures)
    return f"To reach {goal}: {names}, giving {score.rules.label} {score_cell(options.fewest.after[options.by])}."


def trend_lines(trends: Sequence[Trend]) -> Blocks:
    groups: dict[tuple[str, str], list[Trend]] = {}
    for trend in trends:
        for name in trend.leading:
            groups.setdefault((trend.visits[-1].survey.form.name, name), []).append(trend)
    for (_, name), group in groups.items():
        latest = [trend.visits[-1].changes[name] for trend in group]
        rules = latest[0].after.rules
        yield heading(f"{rules.title}, {rules.label}")
        yield Line(trend_sentence(latest))
        for row in tables.trend_table(group, name).records():
            yield strong(", ".join(filter(None, (f"{row['site']}, {row['visits']}: {row['score']}", row["change"]))))
            for why in ("pressures", "sub-scores"):
                if row[why]:
                    yield Line(f"{why.capitalize()}: {row[why]}.", indent=2)
        yield from footnotes((visit.survey, visit.scores[name]) for trend in group for visit in trend.visits)
        yield BLANK


def trend_sentence(changes: Sequence[ScoreChange]) -> str:
    found = Counter("unclear" if each.could_be_inference else each.direction for each in changes)
    counts = {
        "worse": found["worse"],
        "better": found["better"],
        "unchanged": found["no change"],
        "unclear (within the 90% interval)": found["unclear"],
        "without a score to compare": found[None],
    }
    if len(changes) == 1:
        return f"The one site that was surveyed before is {max(counts, key=counts.__getitem__)}."
    return f"Of {len(changes):,} sites that were surveyed before, {counts_in_words(counts)}."


def compare_lines(comparison: Comparison) -> Iterator[Line]:
    yield heading(f"From {survey_title(comparison.before)} to {survey_title(comparison.after)}")
    if comparison.walked_the_other_way:
        yield Line("The reach was walked the other way, so spot-checks are matched by place: 1 with 10, 2 with 9.")
    yield Line(habitat_sentence(comparison))
    for change in comparison.scores.values():
        yield _change_line(change.before, change.after)
        if change.could_be_inference:
            yield Line("That is within the 90% interval, so there may be no real change.", indent=2)
        for survey, score in ((comparison.before, change.before), (comparison.after, change.after)):
            if score.value is None:
                yield Line(f"{survey.date or survey.id}: {why_withheld(survey, score, limit=3)}", indent=2)
        if change.pressures and change.after.rules.score in comparison.leading:
            said = pressures_text(change.pressures, change.after.rules, limit=5, as_change=True)
            yield Line(f"Pressures: {said}.", indent=2)
    yield from _cell_lines(comparison)


def habitat_sentence(comparison: Comparison) -> str:
    if not (cells := comparison.habitat_cells):
        return "No change of habitat."
    sections = Counter(section.title.lower() for key in cells if (section := comparison.after.form.section_of(key)))
    where = some_of([f"{title} {count}" for title, count in sections.most_common()], 4)
    return f"{counted(len(cells), 'observation')} changed{f': {where}' if where else ''}."


def _cell_lines(comparison: Comparison) -> Iterator[Line]:
    """The cells behind each leading score, then the other observations, then the details of the visit."""
    listed = set()
    for name in comparison.leading:
        change = comparison.scores[name]
        if change.causes:
            yield BLANK
            yield strong(f"The cells that moved {change.after.rules.label}:")
        for cause in change.causes:
            answers = "" if cause.key == ALLOWANCE else f": {shown(cause.before)} -> {shown(cause.after)}"
            yield Line(f"{signed(cause.points, change.after.rules):>6}  {cause.key}{answers}", indent=2)
            listed.add(cause.key)
    habitat = comparison.habitat_cells
    others = [key for key in habitat if key not in listed]
    details = [key for key in comparison.cells if key not in habitat]
    for title, keys in (("Other observations:", others), ("Details of the visit:", details)):
        if keys:
            yield BLANK
            yield strong(title)
        for key in keys:
            old, new = comparison.cells[key]
            yield Line(f"{key}: {shown(old)} -> {shown(new)}", indent=2)


def context_lines(contexts: Sequence[Context]) -> Blocks:
    yield heading(f"{survey_title(contexts[0].survey)} among sites like it")
    for found in contexts:
        yield strong(f"{found.score.rules.label}: {score_cell(found.score)}")
        if found.sites:
            yield Line(context_sentence(found), indent=2)
    if lacking := next((found for found in contexts if found.needs), None):
        yield Line(f"No percentile for {lacking.score.rules.name}. {lacking.needs}")
    if contexts[0].sites:
        yield BLANK
        yield strong(f"The {_NEAREST_SHOWN} most like it:")
        yield tables.like_sites_table(contexts[0]).at(range(_NEAREST_SHOWN))


def context_sentence(found: Context) -> str:
    assert found.likeness and found.percentile is not None
    score, count = found.score, len(found.sites)
    percentile = f"{found.percentile:.0f}"
    if score.low is not None:
        low, high = found.percentile_of(score.low), found.percentile_of(score.high)
        percentile = f"about {percentile} (90% interval {low:.0f} to {high:.0f})"
    among = f"the {count} sites most like it in" if count < found.candidates else f"all {count} other sites that have"
    marks = {
        "recorded": sum(bool(site.score.recorded) for site in found.sites),
        "partly inferred": sum(bool(site.score.inferred) for site in found.sites),
        "draft": sum(site.survey.status == "draft" for site in found.sites),
    }
    of_those = ", ".join(f"{number} {mark}" for mark, number in marks.items() if number)
    better = found.percentile if found.high_is_good else 100 - found.percentile
    return (
        f"Percentile {percentile} among {among} {found.likeness.title}{f' ({of_those})' if of_those else ''}."
        f" Their median is {score.rules.show(found.median)}, and it is better than {better:.0f}% of them."
    )


def verify_lines(verifications: Sequence[Verification]) -> Blocks:
    for each in verifications:
        yield heading(f"{each.rules.label} against the recorded scores of {counted(len(each.compared), 'survey')}")
        if each.agreements:
            yield tables.agreement_table(each)
        missed = [agreement for agreement in each.agreements.values() if agreement.misses]
        for agreement in missed:
            misses = [f"{miss.site or miss.id} ({miss.difference:+g})" for miss in agreement.misses]
            yield strong(f"{agreement.title} differs at {some_of(misses, 4)}.")
            for shared in agreement.shared_rules:
                differing = f"{shared.misses} of {len(misses)} that differ"
                agreeing = f", and {shared.agreements} of {agreement.agreed} that agree" if agreement.agreed else ""
                yield Line(f"{shared.rule}: in {differing}{agreeing}", indent=2)
        if drafts := sum(survey.status == "draft" for survey in each.compared):
            yield aside(f"Among them: {counted(drafts, 'draft')}.")
        for why, count in each.left_out.items():
            yield aside(f"Left out: {counted(count, 'survey')} with {why}.")
        yield BLANK
