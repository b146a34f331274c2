"""The methods, and how far each is confirmed. Nothing here is said again elsewhere in the report."""

from collections.abc import Iterator

from fieldkit import __version__
from fieldkit.findings.scores import methods_of
from fieldkit.findings.wording import ON_MEASURES, score_title
from fieldkit.fish.report import how_estimated
from fieldkit.reports.class_limits import class_limits
from fieldkit.reports.pdf.study import Study, Topic
from fieldkit.scoring.hqa import Hqa
from fieldkit.scoring.matrix import Matrix
from fieldkit.scoring.qhei import Qhei
from fieldkit.scoring.rhs import ModificationMethod
from fieldkit.scoring.suitability import GeometricMean
from fieldkit.scoring.wording import NOT_OFFICIAL, basis_of
from fieldkit.writers.blocks import Block, Fact, Facts, Heading, Prose, Table, Together
from fieldkit.writers.pdf import shortened
from fieldkit.writers.results import Basis, ResultTable
from fieldkit.writers.styles import KINDS_OF_VALUE
from fieldkit.writers.text import Line

_ON_RANKING = "Each site is ranked by its latest visit. A change is from the visit before that, with the same form."
_ON_INFERENCE = (
    "Some missing answers were inferred from similar surveys. A score that reads them is the middle of many draws of"
    " what they may really be, with a 90% interval, and has a class only if that is at least 80% likely. The accuracy"
    " of inference has not been measured on real River Habitat Surveys."
)
_ON_FISH = "Where the passes give no estimate, the catch is given as a minimum."
_ON_EVIDENCE = 'Below, a rule is "sourced" if it was checked against a source, and "recalled" if it was not.'
_WHAT_IT_MEASURES = {
    ModificationMethod: "How much people have altered the channel and its banks.",
    Hqa: "How varied and natural the habitat is.",
    Matrix: "One class, looked up from those of two other scores.",
    Qhei: "How good the stream's physical habitat is for fish, out of 100.",
    GeometricMean: "How well the habitat suits the fish, from 0 to 1.",
}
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
    trusts = (method.rules.trust for topic in study.topics for method in study.rulebook.methods(topic.form))
    if any("recalled" in trust.lower() for trust in trusts):
        yield Line(_ON_EVIDENCE)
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
    scores = [*(site.score for site in topic.ranked.values()), *study.scores_read]
    for name in dict.fromkeys([*topic.leading, *methods]):
        rules = methods[name].rules
        own = f", from the project's {rules.own_rules}" if rules.own_rules else ""
        about = [words for kind, words in _WHAT_IT_MEASURES.items() if isinstance(methods[name], kind)]
        sources.append(" ".join([*about, f"Rules: {rules.name}{own}"]))
        rows.append([score_title(rules), class_limits(methods[name], scores), shortened(rules.trust, 1500)])
    headings = ["Score", "Classes", "How far it is confirmed"]
    return Table(ResultTable.of_text("Methods", headings, rows).without_empty_columns(), beneath={"Score": sources})
