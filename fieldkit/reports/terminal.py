"""Text for the shell. Users' words are always passed as `Text`, so that `[/]` in a note is never markup."""

import textwrap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import TYPE_CHECKING

from rich.cells import cell_len, set_cell_size
from rich.console import Console
from rich.text import Text

from fieldkit.reports.scores import recorded_text, score_lines, summary_cell, why_withheld
from fieldkit.scoring import Score
from fieldkit.survey.checks import Review, label_of
from fieldkit.survey.definition import SITES
from fieldkit.survey.fields import Field
from fieldkit.survey.form import INFERRED, Section
from fieldkit.survey.survey import Survey
from fieldkit.survey.wording import counted, printable, some_of

if TYPE_CHECKING:
    from fieldkit.importers import ImportResult

Line = tuple[int, str, str]  # indent, text, style

_WIDEST_CELL = 40
_MOST_OUTDATED = 10
_WINDOW = 80  # columns are set closer when that makes a table fit it


def one_line(text: str) -> str:
    return " ".join(text.split())


def print_lines(console: Console, lines: Iterable[Line]) -> None:
    """Wrap to the window, keeping each line's indent. Piped output is not wrapped, so that it can be searched."""
    page = Text()
    for indent, text, style in lines:
        margin, text = " " * indent, printable(text)
        if console.is_terminal and indent + len(text) > console.width:
            text = textwrap.fill(text, console.width, initial_indent=margin, subsequent_indent=margin + "  ")
        else:
            text = margin + text
        page.append(text + "\n", style)
    console.print(page, end="", soft_wrap=True)


def table_lines(headings: Sequence[str], rows: Sequence[Sequence[str]], indent: int = 0) -> Iterator[Line]:
    """Aligned columns. A heading may have two lines. Rich's own table takes seconds to lay out 10,000 rows."""
    depth = max(heading.count("\n") for heading in headings) + 1
    top = list(zip(*([*heading.split("\n"), ""][:depth] for heading in headings), strict=True))
    body = [[printable(one_line(cell)) for cell in row] for row in rows]
    widths = [min(_WIDEST_CELL, max(map(cell_len, column))) for column in zip(*top, *body, strict=True)]
    gap = " " if sum(widths) + len(widths) <= _WINDOW < sum(widths) + 2 * len(widths) - 2 else "  "
    for number, row in enumerate([*top, *body]):
        cells = (
            cell if cell_len(cell) > width else set_cell_size(cell, width)
            for cell, width in zip(row, widths, strict=True)
        )
        yield indent, gap.join(cells).rstrip(), "bold" if number < depth else ""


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
            if rules.decimals:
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
            yield 0, f"{some_of(sites, 2) if len(sites) < 3 else counted(len(sites), 'survey')}: {reason}", "dim"


def overview_lines(scored: Iterable[tuple[Survey, Mapping[str, Score]]]) -> Iterator[Line]:
    tables: dict[str, ScoreTable] = {}
    for survey, scores in scored:
        tables.setdefault(survey.form.title, ScoreTable()).add(survey, scores)
    for title, table in tables.items():
        yield 0, title, "bold underline"
        yield from table.lines()
        yield 0, "", ""


def detail_lines(survey: Survey, scores: Mapping[str, Score], *, explain: bool) -> Iterator[Line]:
    yield 0, survey.title, "bold underline"
    yield from score_lines(survey, scores, explain=explain)
    yield 0, "", ""


def import_lines(result: "ImportResult") -> Iterator[Line]:
    keep, add, update = ("Would keep", "Would add", "would update") if result.dry_run else ("Kept", "Added", "updated")
    if result.extras:
        yield 0, f"{keep} {counted(len(result.extras), 'column')} that the form lacks: {', '.join(result.extras)}", ""
    for difference in (*result.updated, *result.differing):
        deleted = ", which was deleted" if difference.deleted else ""
        yield (
            0,
            f"{difference.place} {update if result.updated else 'differs from'} {difference.title}{deleted}",
            "bold",
        )
        added = [key for key, (stored, _) in difference.cells.items() if stored is None]
        for key, (stored, new) in difference.cells.items():
            if stored is not None or len(added) <= 6:
                yield 2, one_line(f"{key}: {stored or '(empty)'} -> {new or '(empty)'}"), ""
        if len(added) > 6:
            yield 2, f"new answers: {some_of(added)}", ""
    for difference in result.outdated[:_MOST_OUTDATED]:
        since = "was deleted" if difference.deleted else f"has changed in {some_of(list(difference.cells), 3)}"
        yield 0, f"{difference.place} is older than {difference.title}, which {since}. That stands.", ""
    counts = [f"{add} {counted(len(result.added), 'site' if result.form == SITES else f'{result.form} survey')}"]
    counts[0] += f" ({result.drafts:,} in draft)" * bool(result.drafts)
    counts += [f"{update} {len(result.updated):,}"] * bool(result.updated)
    counts += [f"{result.unchanged:,} already stored"] * bool(result.unchanged)
    if result.outdated:
        counts.append(f"kept later work in {len(result.outdated):,}")
    yield 0, "; ".join(counts) + ".", "bold"
    if clashing := [difference for difference in result.updated if difference.conflicts]:
        both = f"{counted(len(clashing), 'survey')} changed both in the file and in the store."
        yield 0, f"{both} Both sides are kept: 'fieldkit conflicts' shows them.", "bold"
    if result.differing:
        yield (
            0,
            f"Not applied: {len(result.differing):,} that differ from the store. To apply them, add --update.",
            "bold",
        )
    if result.dry_run:
        yield 0, "That was a dry run: nothing was changed.", ""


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
    yield 0, survey.title, "bold"
    yield 0, f"{survey.form.title}; {survey.status}; {review.percent}% of required cells answered", ""
    if survey.inferred:
        yield 0, f"~ marks the {counted(len(survey.inferred), 'value')} inferred rather than observed.", ""
    for section in survey.form.sections:
        columns, rows = _section_rows(survey, section)
        if rows:
            yield 0, "", ""
            yield from table_lines([section.heading, *columns], rows)
    held = survey.answers.keys() | survey.conflicts.keys()
    if others := sorted(key for key in held if not survey.form.section_of(key) and not key.startswith(INFERRED)):
        yield 0, "", ""
        yield from table_lines(["Beyond the form", ""], [[key, shown(survey, Field(key, key))] for key in others])


def review_lines(survey: Survey, review: Review, *, every_gap: bool) -> Iterator[Line]:
    yield 0, f"{survey.title}: {survey.status}", "bold"
    for finding in review.findings:
        accepted = f" Accepted: {finding.reason}" if finding.reason else ""
        yield 2, f"{finding.level} {finding.id}: {finding.message}{accepted}", "dim" if accepted else ""
    if not every_gap and len(review.gaps) > 12:
        yield 2, f"{len(review.gaps)} gaps: {some_of(review.gaps, 4)}", ""
        return
    for section, keys in groupby(review.gaps, survey.form.section_of):
        rule = f" {section.gap_check}" if section and section.gap_check else ""
        yield from ((2, f"gap{rule}: {key} ({label_of(survey.form, key)})", "") for key in keys)
