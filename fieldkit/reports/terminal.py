"""Text for the shell. Users' words are always passed as `Text`, so that `[/]` in a note is never markup."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import TYPE_CHECKING

from fieldkit.scoring import Score
from fieldkit.scoring.wording import recorded_text, score_lines, summary_cell, why_withheld
from fieldkit.survey.checks import Review, label_of
from fieldkit.survey.definition import SITES
from fieldkit.survey.fields import Field
from fieldkit.survey.form import INFERRED, Section
from fieldkit.survey.survey import Survey
from fieldkit.survey.wording import counted, one_line, some_of
from fieldkit.writers.temporary import table_lines
from fieldkit.writers.text import BLANK, Line, aside, heading, strong

if TYPE_CHECKING:
    from fieldkit.importers import ImportResult


_WIDEST_CELL = 40
_MOST_OUTDATED = 10
_WINDOW = 80  # columns are set closer when that makes a table fit it


class ScoreTable:
    """A line for each survey of one form, and under them why any score or class is missing."""

    def __init__(self) -> None:
        self.headings: dict[str, None] = {}
        self.rows: list[dict[str, str]] = []
        self.missing: dict[str, list[str]] = {}

    def add(self, survey: Survey, scores: Mapping[str, Score]) -> None:
        row = {"site": survey.site or survey.id, "date": survey.date or ""}
        for score in scores.values():
            rules = score.rules
            under = rules.marks.strip() if rules.name == rules.score else rules.label
            row[f"{rules.score}\n{under}".strip()] = summary_cell(score)
            if rules.is_suitability:
                row[f"{rules.short} limited by"] = ", ".join(score.limiting)
            for caveat in score.caveats:
                self.missing.setdefault(caveat, []).append(row["site"])
        if withheld := [score for score in scores.values() if score.value is None]:
            reason = why_withheld(survey, *withheld, limit=3)
            self.missing.setdefault(f"Withheld. {reason}", []).append(row["site"])
        if survey.recorded:
            row["recorded, not computed"] = recorded_text(survey)
        self.headings |= dict.fromkeys(row)
        self.rows.append(row)

    def lines(self) -> Iterator[Line]:
        yield from table_lines(list(self.headings), [[row.get(h, "") for h in self.headings] for row in self.rows])
        for reason, sites in self.missing.items():
            yield aside(f"{some_of(sites, 2) if len(sites) < 3 else counted(len(sites), 'survey')}: {reason}")


def overview_lines(scored: Iterable[tuple[Survey, Mapping[str, Score]]]) -> Iterator[Line]:
    tables: dict[str, ScoreTable] = {}
    for survey, scores in scored:
        tables.setdefault(survey.form.title, ScoreTable()).add(survey, scores)
    for title, table in tables.items():
        yield heading(title)
        yield from table.lines()
        yield BLANK


def detail_lines(survey: Survey, scores: Mapping[str, Score], *, explain: bool) -> Iterator[Line]:
    yield heading(survey.title)
    yield from score_lines(survey, scores, explain=explain)
    yield BLANK


def import_lines(result: "ImportResult") -> Iterator[Line]:
    keep, add, update = ("Would keep", "Would add", "would update") if result.dry_run else ("Kept", "Added", "updated")
    if result.extras:
        yield Line(f"{keep} {counted(len(result.extras), 'column')} that the form lacks: {', '.join(result.extras)}")
    for difference in (*result.updated, *result.differing):
        deleted = ", which was deleted" if difference.deleted else ""
        yield strong(f"{difference.place} {update if result.updated else 'differs from'} {difference.title}{deleted}")
        added = [key for key, (stored, _) in difference.cells.items() if stored is None]
        for key, (stored, new) in difference.cells.items():
            if stored is not None or len(added) <= 6:
                yield Line(one_line(f"{key}: {stored or '(empty)'} -> {new or '(empty)'}"), indent=2)
        if len(added) > 6:
            yield Line(f"new answers: {some_of(added)}", indent=2)
    for difference in result.outdated[:_MOST_OUTDATED]:
        since = "was deleted" if difference.deleted else f"has changed in {some_of(list(difference.cells), 3)}"
        yield Line(f"{difference.place} is older than {difference.title}, which {since}. That stands.")
    counts = [f"{add} {counted(len(result.added), 'site' if result.form == SITES else f'{result.form} survey')}"]
    counts[0] += f" ({result.drafts:,} in draft)" * bool(result.drafts)
    counts += [f"{update} {len(result.updated):,}"] * bool(result.updated)
    counts += [f"{result.unchanged:,} already stored"] * bool(result.unchanged)
    if result.outdated:
        counts.append(f"kept later work in {len(result.outdated):,}")
    yield strong("; ".join(counts) + ".")
    if clashing := [difference for difference in result.updated if difference.conflicts]:
        both = f"{counted(len(clashing), 'survey')} changed both in the file and in the store."
        yield strong(f"{both} Both sides are kept: 'fieldkit conflicts' shows them.")
    if result.differing:
        yield strong(f"Not applied: {len(result.differing):,} that differ from the store. To apply them, add --update.")
    if result.dry_run:
        yield Line("That was a dry run: nothing was changed.")


def shown(survey: Survey, field: Field | None) -> str:
    if field is None:
        return ""
    if field.key in survey.conflicts:
        return "conflict: " + " or ".join(value or "(empty)" for value in survey.conflicts[field.key])
    return "~" * (field.key in survey.inferred) + survey.answers.get(field.key, ".")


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


def survey_lines(survey: Survey) -> Iterator[Line]:
    """The answers, laid out as on the form. Lines with no answer are left out."""
    review = survey.review
    yield strong(survey.title)
    yield Line(f"{survey.form.title}; {survey.status}; {review.percent}% of required cells answered")
    if survey.inferred:
        yield Line(f"~ marks the {counted(len(survey.inferred), 'value')} inferred rather than observed.")
    for section in survey.form.sections:
        columns, rows = _section_rows(survey, section)
        if rows:
            yield BLANK
            yield from table_lines([section.heading, *columns], rows)
    held = survey.answers.keys() | survey.conflicts.keys()
    if others := sorted(key for key in held if not survey.form.section_of(key) and not key.startswith(INFERRED)):
        yield BLANK
        yield from table_lines(["Beyond the form", ""], [[key, shown(survey, Field(key, key))] for key in others])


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
