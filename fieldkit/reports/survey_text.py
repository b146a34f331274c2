"""One survey in the terminal: its answers, its scores, and what its checks found."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

from fieldkit.scoring import Score
from fieldkit.scoring.wording import estimate_lines, score_lines
from fieldkit.survey.checks import Review, label_of
from fieldkit.survey.fields import Field
from fieldkit.survey.form import INFERRED, Section
from fieldkit.survey.survey import Survey
from fieldkit.survey.wording import counted, some_of
from fieldkit.writers.results import ResultTable
from fieldkit.writers.text import BLANK, Line, heading, strong


def detail_lines(survey: Survey, scores: Mapping[str, Score], *, explain: bool, juvenile_cm: float) -> Iterator[Line]:
    yield heading(survey.title)
    yield from score_lines(survey, scores, explain=explain, juvenile_cm=juvenile_cm)
    yield BLANK


def shown(survey: Survey, field: Field | None) -> str:
    if field is None:
        return ""
    if field.key in survey.conflicts:
        return "conflict: " + " or ".join(value or "(empty)" for value in survey.conflicts[field.key])
    answer = survey.answers.get(field.key, ".")
    return f"~{answer}" if field.key in survey.inferred else answer


def _described(survey: Survey, field: Field) -> str:
    answer = shown(survey, field)
    meaning = field.codes.meanings.get(answer) if field.codes and len(answer) <= 2 else None
    return f"{answer} ({meaning.partition(' (')[0]})" if meaning else f"{answer} {field.unit}".rstrip()


def _section_rows(survey: Survey, section: Section) -> tuple[Sequence[str], list[list[str]]]:
    form, held = survey.form, survey.answers.keys() | survey.conflicts.keys()
    if section.repeats:
        rows = [(str(number), form.row(section, number)) for number in form.rows_in(section, held)]
        return section.columns, [[label, *(shown(survey, cell) for cell in cells)] for label, cells in rows]
    lines = [line for line in section.lines if any(cell and cell.key in held for cell in line.fields)]
    if section.columns:
        return section.columns, [[line.label, *(shown(survey, cell) for cell in line.fields)] for line in lines]
    return ("", ""), [
        [line.label, cell.key, _described(survey, cell)] for line in lines for cell in line.fields if cell
    ]


def survey_lines(survey: Survey, scores: Mapping[str, Score] | None = None) -> Iterator[Line | ResultTable]:
    """The answers, laid out as on the form. Lines with no answer are left out. Of `scores`, estimates are shown."""
    review = survey.review
    yield strong(survey.title)
    yield Line(f"{survey.form.title}; {survey.status}; {review.percent}% of required cells answered")
    if survey.inferred:
        yield Line(f"~ marks the {counted(len(survey.inferred), 'value')} inferred rather than observed.")
        yield from estimate_lines(scores or {})
    for section in survey.form.sections:
        columns, rows = _section_rows(survey, section)
        if rows:
            yield BLANK
            yield ResultTable.of_text(section.title, [section.heading, *columns], rows)
    held = survey.answers.keys() | survey.conflicts.keys()
    if others := sorted(key for key in held if not survey.form.section_of(key) and not key.startswith(INFERRED)):
        yield BLANK
        yield ResultTable.of_text(
            "Beyond the form", ["Beyond the form", ""], [[key, shown(survey, Field(key, key))] for key in others]
        )


def review_lines(survey: Survey, review: Review, *, every_gap: bool) -> Iterator[Line]:
    yield strong(f"{survey.title}: {survey.status}")
    for finding in review.findings:
        accepted = f" Accepted: {finding.reason}" if finding.reason else ""
        yield Line(
            f"{finding.level} {finding.id}: {finding.message}{accepted}", indent=2, style="dim" if accepted else ""
        )
    if not every_gap and len(review.gaps) > 12:
        yield Line(f"{len(review.gaps)} gaps: {some_of(review.gaps, 4)}", indent=2)
        return
    for section, keys in groupby(review.gaps, survey.form.section_of):
        rule = f" {section.gap_check}" if section and section.gap_check else ""
        yield from (Line(f"gap{rule}: {key} ({label_of(survey.form, key)})", indent=2) for key in keys)
