"""The methods, and how far each is confirmed. Nothing here is said again elsewhere in the report."""

from collections.abc import Iterator

from fieldkit import __version__
from fieldkit.findings.scores import high_is_good, methods_of
from fieldkit.findings.summary import class_names
from fieldkit.findings.tables import basis_of
from fieldkit.findings.wording import NOT_A_FORECAST
from fieldkit.fish.report import how_estimated
from fieldkit.reports.pdf.study import Study, Topic
from fieldkit.reports.pdf.wording import title_of
from fieldkit.scoring.method import Method
from fieldkit.scoring.wording import NOT_OFFICIAL
from fieldkit.writers.blocks import Block, Fact, Facts, Heading, Prose, Table, Together
from fieldkit.writers.pdf import shortened
from fieldkit.writers.results import Basis, ResultTable
from fieldkit.writers.styles import KINDS_OF_VALUE
from fieldkit.writers.text import Line

ON_MEASURES = f"A measure's score is that of a copy of the survey, changed as if the work were done. {NOT_A_FORECAST}"

_ON_RANKING = "Each site is ranked by its latest visit. A change is from the visit before that, with the same form."
_ON_INFERENCE = (
    "Some missing answers were inferred from similar surveys. A score that reads them is the middle of many draws of"
    " what they may really be, with a 90% interval, and has a class only if that is at least 80% likely. The accuracy"
    " of inference has not been measured on real River Habitat Surveys."
)
_ON_FISH = "Where the passes give no estimate, the catch is given as a minimum."
_MARKS = {
    **{kind: meaning for kind, meaning in KINDS_OF_VALUE.items() if kind != Basis.OBSERVED},
    "estimate": "The rules of this score are only partly known, so it may differ from the official figure.",
    "own rules": "Scored by the project's own rules, in place of or beside those that come with fieldkit.",
}


def method_blocks(study: Study) -> Iterator[Block]:
    yield Heading("Methods")
    yield Line(" ".join([NOT_OFFICIAL, _ON_RANKING, f"The scores were worked out by fieldkit {__version__}."]))
    if study.has_measures:
        yield Line(ON_MEASURES)
    if any(survey.inferred for survey in study.surveys):
        yield Line(_ON_INFERENCE)
    if study.census and study.census.visits:
        estimates = how_estimated(study.census).partition(". ")[0] if study.census.has_estimates else ""
        yield Line(f"Fish: {estimates[:1].lower()}{estimates[1:]}. {_ON_FISH}" if estimates else f"Fish: {_ON_FISH}")
    for topic in study.topics:
        yield Heading(topic.form.title, 2)
        yield _table(study, topic) if topic.summary else Prose("This form has no score.")
    used = _marks_used(study)
    if marks := [Fact(mark.capitalize(), meaning) for mark, meaning in _MARKS.items() if mark in used]:
        yield Together([Heading("Marks", 2), Facts(marks)])


def _marks_used(study: Study) -> set[str]:
    scores = [*study.scores_read, *(site.score for topic in study.topics for site in topic.ranked.values())]
    marks = {mark for score in scores for mark in (basis_of(score), *score.rules.mark_words)}
    marks |= {Basis.INFERRED for survey in study.surveys if survey.inferred}
    return marks | {survey.status for survey in study.surveys}


def _table(study: Study, topic: Topic) -> Table:
    methods, rows, sources = methods_of(topic.form, study.rulebook), [], []
    for name in dict.fromkeys([*topic.leading, *methods]):
        rules = methods[name].rules
        own = f", from the project's {rules.own_rules}" if rules.own_rules else ""
        sources.append(f"Rules: {rules.name}{own}")
        rows.append([title_of(rules), _classes(methods[name]), shortened(rules.trust, 1500)])
    headings = ["Score", "Classes", "How far it is confirmed"]
    return Table(ResultTable.of_text("Methods", headings, rows).without_empty_columns(), beneath={"Score": sources})


def _classes(method: Method) -> str:
    """Best first, each with the figure that it starts from, where the rules have one set of limits."""
    limits = list(zip(method.classes.limits, method.classes.classes, strict=True))
    lines = []
    for grade, name in class_names(method).items():
        starts = [limit for limit, each in limits if each.grade == grade]
        lines.append(f"{name}: from {min(starts):g}" if starts else name)
    if not lines:
        return "none; higher is better" if high_is_good(method) else "none; lower is better"
    return "\n".join(lines)
