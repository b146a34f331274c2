"""The report's sheets of scores: all of a form's together, each method's in full, and the working."""

from collections.abc import Iterator, Sequence

from fieldkit.reports.client.results import FIGURE_WIDTH, FormResults, Result, survey_table
from fieldkit.reports.styled_cells import answer_cell, class_cell, interval_cells, score_basis, score_cell
from fieldkit.scoring import Score
from fieldkit.scoring.catch import Catch
from fieldkit.scoring.wording import recorded_text, remarks, why_withheld
from fieldkit.writers.workbook import Book, Row, SheetWriter, Styled

Sheets = Iterator[tuple[SheetWriter, str]]  # each with what it holds

ROUGH_ESTIMATE = "rough estimate"

_REMARKS = "Remarks", 50
_CATCH = [("Brown trout", 10), ("Juveniles", 12), ("Adults", 10), ("Not measured", 13)]
_CATCH += [("Brown trout per 100 m2", 12), ("Estimate or minimum", FIGURE_WIDTH)]


def _score_headings(each: FormResults, name: str) -> list[tuple[str, float]]:
    rules = each.examples[name].rules
    headings: list[tuple[str, float]] = [(f"{rules.short}\n{rules.label}", FIGURE_WIDTH)]
    if name in each.estimated:
        headings += [(f"{rules.short} 90% {end}", FIGURE_WIDTH) for end in ("low", "high")]
    if rules.graded:
        headings.append((rules.class_label, 32))
    if rules.is_suitability:
        headings.append((f"{rules.short} limiting factor", 22))
    return headings


def _score_cells(each: FormResults, name: str, score: Score | None) -> Row:
    if score is None:  # it was entered with a version of the form that these rules do not score
        return [None] * len(_score_headings(each, name))
    rules = each.examples[name].rules
    row: Row = [score_cell(score)]
    if name in each.estimated:
        row += interval_cells(score)
    if rules.graded:
        row.append(class_cell(score))
    if rules.is_suitability:
        row.append(", ".join(score.limiting) or None)
    return row


def _catch_cells(catch: Catch | None) -> Row:
    catch = catch or Catch("unknown")
    counts = (catch.trout, catch.juveniles, catch.adults, catch.unmeasured)
    return [
        *(Styled(value, "figure") for value in counts),
        Styled(catch.per_100m2, "index"),
        Styled(ROUGH_ESTIMATE if catch.why_rough else catch.basis, "figure"),
    ]


def _all_remarks(result: Result) -> str | None:
    scores, said = result.scores.values(), []
    if withheld := [score for score in scores if score.value is None]:
        said.append(f"Withheld. {why_withheld(result.survey, *withheld, limit=5)}")
    said += dict.fromkeys(caveat for score in scores if score.value is not None for caveat in score.caveats)
    said += result.catch.remarks() if result.catch else ()
    return " ".join(said) or None


def score_sheets(book: Book, forms: Sequence[FormResults]) -> Sheets:
    for each in forms:
        yield _overview(book, each), f"{each.form.title}: each survey's scores and classes, or why it has none."
        keys = each.data.answered.intersection(each.form.recorded_keys)
        if recorded := [cell for cell in each.data.fields if cell.key in keys]:
            rows = (
                [*result.who, *(answer_cell(result.survey, cell) for cell in recorded)]
                for result in each.results
                if result.survey.recorded
            )
            headings = [(cell.label, FIGURE_WIDTH) for cell in recorded]
            sheet = survey_table(book, f"{each.form.name} recorded", headings, rows)
            yield sheet, "Published scores that came with the surveys. fieldkit did not work them out."


def _overview(book: Book, each: FormResults) -> SheetWriter:
    has_catch = any(result.catch for result in each.results)
    has_recorded = any(result.survey.recorded for result in each.results)
    headings = [heading for name in each.examples for heading in _score_headings(each, name)]
    headings += [(cell.label, FIGURE_WIDTH) for cell in each.beside]
    if has_catch:
        headings += _CATCH
    if has_recorded:
        headings.append(("Recorded, not computed", 36))

    def row(result: Result) -> Row:
        cells = result.who
        cells += [cell for name in each.examples for cell in _score_cells(each, name, result.scores.get(name))]
        cells += [answer_cell(result.survey, cell) for cell in each.beside]
        if has_catch:
            cells += _catch_cells(result.catch)
        if has_recorded:
            cells.append(Styled(text, "words+recorded") if (text := recorded_text(result.survey)) else None)
        return [*cells, _all_remarks(result)]

    return survey_table(book, f"{each.form.name} scores", [*headings, _REMARKS], map(row, each.results))


def method_sheets(book: Book, forms: Sequence[FormResults]) -> Sheets:
    """A sheet for each method that has sub-scores, and gave some survey a score."""
    for each in forms:
        for name, example in each.examples.items():
            if example.parts and any(each.scored(name)):
                rules = example.rules
                title = f"{name} (estimate)" if rules.estimate else f"{name} (predicted)" if rules.predicted else name
                yield _method_sheet(book, title, each, name), f"{rules.title}, {rules.label}: in full."


def _method_sheet(book: Book, title: str, each: FormResults, name: str) -> SheetWriter:
    parts = each.examples[name].parts

    def row(result: Result, score: Score) -> Row:
        by_name = {part.name: part for part in score.parts}
        cells = [score_cell(score, by_name[part.name]) if part.name in by_name else None for part in parts]
        said = [why_withheld(result.survey, score, limit=3)] if score.value is None else remarks(score)
        return [*result.who, *_score_cells(each, name, score), *cells, " ".join(said) or None]

    headings = [*_score_headings(each, name), *((part.title, FIGURE_WIDTH) for part in parts), _REMARKS]
    rows = (row(result, result.scores[name]) for result in each.results if name in result.scores)
    return survey_table(book, title, headings, rows)


def working_sheets(book: Book, forms: Sequence[FormResults]) -> Sheets:
    headings = [("Score", 22), ("Part", 24), ("Points, or suitability", 13), ("Why", 80)]
    for each in forms:
        if any(any(each.scored(name)) for name in each.examples):
            rows = (row for result in each.results for row in _working(result))
            yield (
                survey_table(book, f"{each.form.name} working", headings, rows),
                "A line for every point of every score.",
            )


def _working(result: Result) -> Iterator[Row]:
    who = result.who
    for score in result.scores.values():
        if score.value is None:
            continue
        rules, total = score.rules, score_cell(score)
        for part in score.parts:
            style = f"{'index' if rules.is_suitability else 'figure'}+{score_basis(score, part)}"
            for award in part.awards:
                yield [*who, rules.label, part.title, Styled(round(award.points, 9), style), award.reason]
        interval = f"90% interval {score.interval_text}" if score.interval_text else ""
        results = [f"{text[0].upper()}{text[1:]}." for text in (interval, score.grade_text) if text]
        said = " ".join([*results, *remarks(score)])
        label = [Styled(text, "words+bold") for text in (rules.label, "Result")]
        yield [*who, *label, Styled(total.value, f"{total.style}+bold"), said or None]
