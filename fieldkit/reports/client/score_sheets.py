"""The report's tables of scores: each form's, with their sub-scores, and the working."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from fieldkit.reports.client.results import FIGURE_WIDTH, FormResults, Result, score_heading, survey_table
from fieldkit.reports.client.tab_plan import SCORES, Tab
from fieldkit.reports.styled_cells import answer_cell, class_cell, interval_cells, score_cell
from fieldkit.scoring import Part, Score
from fieldkit.scoring.catch import Catch
from fieldkit.scoring.wording import remarks, why_withheld
from fieldkit.writers.tabs import Table
from fieldkit.writers.workbook import Row, Styled

ROUGH_ESTIMATE = "rough estimate"

_REMARKS = "Remarks", 50
_CATCH = [("Brown trout", 10), ("Juveniles", 12), ("Adults", 10), ("Not measured", 13)]
_CATCH += [("Brown trout per 100 m2", 12), ("Estimate or minimum", FIGURE_WIDTH)]


def _score_headings(each: FormResults, name: str) -> list[tuple[str, float]]:
    rules = each.examples[name].rules
    headings: list[tuple[str, float]] = [(score_heading(rules), FIGURE_WIDTH)]
    if name in each.estimated:
        headings += [(score_heading(rules, f" 90% {end}"), FIGURE_WIDTH) for end in ("low", "high")]
    if rules.graded:
        headings.append((score_heading(rules, " class"), 32))
    if rules.is_suitability:
        headings.append((score_heading(rules, " limiting factor"), 22))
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


def score_tabs(forms: Sequence[FormResults], *, sub_scores: bool) -> Iterator[Tab]:
    return (Tab(SCORES, [_scores(each, sub_scores)]) for each in forms)


def _scores(each: FormResults, sub_scores: bool) -> Table:
    """The scores and remarks are printed. Sub-scores, and the parts of recorded scores, follow them to the right."""
    has_catch = any(result.catch for result in each.results)
    keys = each.data.answered.intersection(each.form.recorded_keys)
    recorded = [cell for cell in each.data.fields if cell.key in keys]
    beside = [*each.beside, *(cell for cell in recorded if cell.key.count(".") == 1)]
    further = [cell for cell in recorded if cell not in beside]
    parts = _parts_given(each) if sub_scores else {}
    headings = [heading for name in each.examples for heading in _score_headings(each, name)]
    headings += [(cell.label, FIGURE_WIDTH) for cell in beside]
    headings += [*(_CATCH if has_catch else ()), _REMARKS]
    printed = len(headings)
    for name, titles in parts.items():
        headings += [
            (score_heading(each.examples[name].rules, f": {title}"), FIGURE_WIDTH) for title in titles.values()
        ]
    headings += [(cell.label, FIGURE_WIDTH) for cell in further]

    def row(result: Result) -> Row:
        cells = [*result.who]
        cells += [cell for name in each.examples for cell in _score_cells(each, name, result.scores.get(name))]
        cells += [answer_cell(result.survey, cell) for cell in beside]
        cells += [*(_catch_cells(result.catch) if has_catch else ()), _all_remarks(result)]
        for name, titles in parts.items():
            score = result.scores.get(name)
            own = {part.name: score_cell(score, part) for part in score.parts} if score else {}
            cells += map(own.get, titles)
        return cells + [answer_cell(result.survey, cell) for cell in further]

    holds = f"{each.form.title}: every visit's scores and classes, or why it has none."
    holds += " The sub-scores are to the right." if parts else ""
    return survey_table(f"{each.form.name} scores", holds, headings, map(row, each.results), printed=printed)


def _parts_given(each: FormResults) -> dict[str, dict[str, str]]:
    """For each score, the titles of the sub-scores that some survey has a value for, by their names."""
    parts: dict[str, dict[str, str]] = {}
    for result in each.results:
        for name, score in result.scores.items():
            if given := {part.name: part.title for part in score.parts if part.value is not None}:
                parts.setdefault(name, {}).update(given)
    return {name: parts[name] for name in each.examples if name in parts}


def working_tabs(forms: Sequence[FormResults]) -> Iterator[Tab]:
    results = [result for each in forms for result in each.results]
    if any(score.value is not None for result in results for score in result.scores.values()):
        headings = [("Score", 22), ("Part", 24), ("Points, or suitability", 13), ("Why", 80)]
        rows = (row for result in results for row in _working(result))
        yield Tab("", [survey_table("Working", "Where every point of every score came from.", headings, rows)])


@lru_cache(maxsize=4096)
def _part_cells(part: Part, style: str, is_suitability: bool) -> Row:
    """A sub-score, and a line for each of its points unless it has only the one."""
    shown = ".2f" if is_suitability else "+g"
    lines = [f"{award.points:{shown}}  {award.reason}" for award in part.awards]
    is_whole = len(part.awards) == 1 and part.awards[0].points == part.value
    value = None if part.value is None else round(part.value, 9)
    return [part.title, Styled(value, style), part.awards[0].reason if is_whole else "\n".join(lines)]


def _working(result: Result) -> Iterator[Row]:
    who = result.who
    for score in result.scores.values():
        if score.value is None:
            continue
        rules, label, total = score.rules, score.rules.label, score_cell(score)
        for part in score.parts:
            if part.awards:
                style = score_cell(score, part).style if score.recorded else total.style
                yield [*who, label, *_part_cells(part, style, rules.is_suitability)]
        interval = f"90% interval {score.interval_text}" if score.interval_text else ""
        results = [f"{text[0].upper()}{text[1:]}." for text in (interval, score.grade_text) if text]
        said = " ".join([*results, *remarks(score)])
        names = [Styled(text, "words+bold") for text in (label, "Result")]
        yield [*who, *names, Styled(total.value, f"{total.style}+bold"), said or None]
