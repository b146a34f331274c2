"""The scores of a changed copy of a survey. Nothing is stored."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

from fieldkit.findings.measures import Measure, measures_for
from fieldkit.findings.scores import class_place, leading_first, merit, methods_of, next_class, sources_of
from fieldkit.scoring import Rulebook, Score
from fieldkit.scoring.method import Method
from fieldkit.survey.checks import Finding
from fieldkit.survey.survey import Survey, effective, parse_edits


@dataclass(frozen=True)
class WhatIf:
    survey: Survey
    copy: Survey
    measures: Sequence[Measure]
    changes: dict[str, str | None]  # the copy's new answers, by key
    before: dict[str, Score]  # the leading scores first
    after: dict[str, Score]
    idle: Sequence[Measure]  # those of the measures that found nothing to change

    @property
    def new_checks(self) -> list[Finding]:
        known = {finding.id for finding in self.survey.review.findings}
        return [finding for finding in self.copy.review.open_findings if finding.id not in known]

    def gain(self, method: Method) -> float:
        """Above 0 for the better, whichever way the score runs. It is 0 if the score is withheld."""
        before, after = self.before[method.rules.score], self.after[method.rules.score]
        return 0 if None in (before.value, after.value) else merit(after, method) - merit(before, method)


@dataclass(frozen=True)
class Options:
    """What each measure would do for one survey."""

    survey: Survey
    by: str  # the score that they are ranked by
    before: dict[str, Score]
    ranked: list[WhatIf]  # one for each measure that applies, the best first
    next_class: str | None
    fewest: WhatIf | None  # the fewest measures that reach the next class, if any do

    def improving(self, names: Sequence[str], rulebook: Rulebook) -> list[WhatIf]:
        """Those of the measures that better any of the named scores, the best first."""
        methods = methods_of(self.survey.form, rulebook)
        return [result for result in self.ranked if any(result.gain(methods[name]) > 0 for name in names)]


def what_if(
    survey: Survey,
    rulebook: Rulebook,
    measures: Sequence[Measure] = (),
    texts: Mapping[str, str] | None = None,
    *,
    headline: Sequence[str] = (),
) -> WhatIf:
    """Carry out the measures in order, and then enter `texts`, as `fieldkit set` would."""
    return _what_if(survey, _scores(survey, rulebook, headline), rulebook, measures, texts or {})


def _scores(survey: Survey, rulebook: Rulebook, headline: Sequence[str]) -> dict[str, Score]:
    scores = rulebook.score(survey)
    return {name: scores[name] for name in leading_first(survey.form, rulebook, headline)}


def _what_if(
    survey: Survey, before: dict[str, Score], rulebook: Rulebook, measures: Sequence[Measure], texts: Mapping[str, str]
) -> WhatIf:
    answers, idle = dict(survey.answers), []
    for measure in measures:
        answers |= (changed := measure.edit.changes(answers))
        if not changed:
            idle.append(measure)
    values = {key: new for key, new in answers.items() if new != survey.answers[key]} | parse_edits(survey, texts)
    entered = effective(survey, values)
    copy = survey.with_values(entered)
    changes = {key: value for key, value in values.items() if key in entered}
    after = rulebook.score(copy)
    return WhatIf(survey, copy, measures, changes, before, {name: after[name] for name in before}, idle)


def rank_measures(
    survey: Survey, rulebook: Rulebook, *, by: str | None = None, headline: Sequence[str] = ()
) -> Options:
    """Try each measure alone, and then find the fewest that reach the next class. The form must have a score."""
    before, methods = _scores(survey, rulebook, headline), methods_of(survey.form, rulebook)
    name = by or next((name for name in before if before[name].value is not None), next(iter(before)))
    applying = [measure for measure in measures_for(survey.form, rulebook) if measure.edit.changes(survey.answers)]
    tried = [_what_if(survey, before, rulebook, [measure], {}) for measure in applying]
    deciding = list(dict.fromkeys([*sources_of(methods[name]), name]))
    ties = [name, *deciding, *(other for other in before if not before[other].rules.predicted)]
    tried.sort(key=lambda result: [-result.gain(methods[score]) for score in ties])
    # A suitability of 0 hides every gain until its own cause is lifted.
    helping = [
        result.measures[0]
        for result in tried
        if before[name].rules.is_suitability or any(result.gain(methods[score]) > 0 for score in deciding)
    ]
    fewest = None
    if better := next_class(before[name]):
        wanted = before[name].scale.index(better)
        if before[name].inferred or before[name].rules.predicted:
            choices: Iterator[Sequence[Measure]] = (helping[:count] for count in range(1, len(helping) + 1))
        else:
            choices = _sets_reaching(survey, helping, [methods[each] for each in deciding], wanted)
        results = (_what_if(survey, before, rulebook, choice, {}) for choice in choices)
        fewest = next((result for result in results if _reaches(result.after[name], wanted)), None)
    return Options(survey, name, before, tried, better, fewest)


def _reaches(score: Score, wanted: int) -> bool:
    place = class_place(score)
    return place is not None and place <= wanted


def _sets_reaching(
    survey: Survey, measures: Sequence[Measure], methods: Sequence[Method], wanted: int
) -> Iterator[Sequence[Measure]]:
    """The sets of measures that bring the last method's score to a class, smallest first, and then best first."""
    done: dict[tuple[int, ...], dict[str, str]] = {(): survey.answers}

    def answers_after(chosen: tuple[int, ...]) -> dict[str, str]:
        if chosen not in done:
            earlier = answers_after(chosen[:-1])
            done[chosen] = earlier | measures[chosen[-1]].edit.changes(earlier)
        return done[chosen]

    def is_enough(chosen: tuple[int, ...]) -> bool:
        scores: dict[str, Score] = {}
        for method in methods:
            scores[method.rules.score] = method.score(answers_after(chosen), scores)
        return _reaches(scores[methods[-1].rules.score], wanted)

    every = tuple(range(len(measures)))
    for count in range(1, len(measures) + 1):
        if count == 2 and not is_enough(every):
            return
        for chosen in filter(is_enough, combinations(every, count)):
            yield [measures[place] for place in chosen]
