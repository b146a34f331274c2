"""Every site's change from visit to visit, by sub-score and by cause."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from fieldkit.findings.compare import ScoreChange, score_changes
from fieldkit.findings.scores import Known, leading_first, leading_scores, scores_or_recorded, visits_by_site
from fieldkit.scoring import Rulebook, Score
from fieldkit.survey.survey import Survey


@dataclass(frozen=True)
class Visit:
    survey: Survey
    scores: dict[str, Score]  # the leading ones first
    changes: Mapping[str, ScoreChange]  # since the visit before; none for the first


@dataclass(frozen=True)
class Trend:
    visits: list[Visit]  # earliest first
    leading: list[str]  # the scores to tell of


_Scored = tuple[Survey, Mapping[str, Score]]


class _Changes(Mapping[str, ScoreChange]):
    """Each is worked out when it is first wanted, since a habitat score's pressures take many scorings."""

    def __init__(self, earlier: _Scored, later: _Scored, rulebook: Rulebook, names: Sequence[str]) -> None:
        self.earlier, self.later, self.rulebook, self.names = earlier, later, rulebook, names
        self.found: dict[str, ScoreChange] = {}

    def __getitem__(self, name: str) -> ScoreChange:
        if name in self.names and name not in self.found:
            self.found |= score_changes(*self.earlier, *self.later, self.rulebook, [name])
        return self.found[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.names)

    def __len__(self) -> int:
        return len(self.names)


def trends(
    surveys: Iterable[Survey],
    rulebook: Rulebook,
    *,
    by: str | None = None,
    headline: Sequence[str] = (),
    known: Known | None = None,
) -> list[Trend]:
    """One for each site and form with two dated visits or more. With `by`, only for forms that have that score."""
    found = []
    for visits in visits_by_site(survey for survey in surveys if survey.date):
        form = visits[-1].form
        names = leading_first(form, rulebook, [by] if by else headline)
        if len(visits) < 2 or not names or (by and by not in names):
            continue
        scored = [(survey, scores_or_recorded(survey, rulebook, known)) for survey in visits]
        changes: list[Mapping[str, ScoreChange]] = [{}]
        changes += [_Changes(earlier, later, rulebook, names) for earlier, later in pairwise(scored)]
        history = [
            Visit(survey, {name: scores[name] for name in names}, since)
            for (survey, scores), since in zip(scored, changes, strict=True)
        ]
        leading = [by] if by else leading_scores(form, rulebook, headline)
        held = [name for name in names if any(visit.scores[name].value is not None for visit in history)]
        found.append(Trend(history, [name for name in leading if name in held] or held[:1] or leading[:1]))
    return found
