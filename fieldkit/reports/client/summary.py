"""The report's first sheet: what it covers, how the scores came out, and where to find the rest."""

import datetime
from collections import Counter
from collections.abc import Iterator, Sequence
from statistics import median

from fieldkit import __version__
from fieldkit.reports.client.charts import Charts
from fieldkit.reports.client.quality_sheets import add_key
from fieldkit.reports.client.results import FormResults, Result
from fieldkit.reports.styled_cells import score_basis, score_cell
from fieldkit.reports.template import Template
from fieldkit.scoring import Score
from fieldkit.scoring.catch import figure
from fieldkit.scoring.wording import NOT_OFFICIAL, summary_cell
from fieldkit.survey.wording import counted, some_of
from fieldkit.writers.workbook import Book, Row, SheetWriter, Styled

_WIDTHS = (27, 11, 11, 12, 12, 12, 12, 12, 12)
_LOGO_PX, _LOGO_WIDTH_PX = 64, 230
_MOST_CAVEATS = 8


def start_summary(book: Book) -> SheetWriter:
    sheet = SheetWriter(book, "Summary", _WIDTHS)
    sheet.fit_page_width(portrait=True)
    sheet.sheet.hide_gridlines(2)
    return sheet


def write_summary(
    sheet: SheetWriter, forms: Sequence[FormResults], template: Template, scope: str, notes: Sequence[str]
) -> list[str]:
    """Returns a sentence for each chart that was left out."""
    if template.logo:
        sheet.picture(template.logo, height_px=_LOGO_PX, most_width_px=_LOGO_WIDTH_PX, in_flow=False)
    sheet.sheet.set_row(0, 52)
    sheet.merge(0, 0, 1, len(_WIDTHS) - 3 if template.logo else len(_WIDTHS), template.title, "title")
    sheet.rows += 1
    if template.subtitle:
        sheet.say(template.subtitle, "bold")
    dates = sorted(filter(None, (result.survey.date for each in forms for result in each.results)))
    span = f" Surveyed {' to '.join(dict.fromkeys([dates[0], dates[-1]]))}." if dates else ""
    sheet.say(f"{scope}{span} Written on {datetime.date.today().isoformat()} by fieldkit {__version__}.", "")
    for note in (NOT_OFFICIAL, *notes):
        sheet.say(note)
    sheet.append([])
    add_key(sheet)
    charts, left_out = Charts(sheet), []
    for each in forms:
        sheet.append([])
        with sheet.kept_together():
            sheet.append([each.form.title], "section")
            sheet.say(_states(each.results), "")
            _add_spread(sheet, each)
            _add_caveats(sheet, each)
            for sentence in _fish_results(each):
                sheet.say(sentence, "")
        if len(each.results) <= template.most_listed and each.examples:
            sheet.append([])
            with sheet.kept_together():
                _add_surveys(sheet, each)
        sheet.append([])
        left_out += charts.draw(template.charts, each)
    return left_out


def add_contents(sheet: SheetWriter, contents: Sequence[tuple[SheetWriter, str]]) -> None:
    if contents:
        sheet.append([])
        with sheet.kept_together():
            sheet.append(["The other sheets"], "section")
            for other, holds in contents:
                sheet.link(other, holds)


def _states(results: Sequence[Result]) -> str:
    states = Counter(result.survey.status for result in results)
    sites = len({(result.survey.site or "").casefold() for result in results})
    words = {"approved": "approved", "complete": "complete", "draft": "in draft"}
    listed = ", ".join(f"{states[state]:,} {word}" for state, word in words.items() if states[state])
    return f"{counted(len(results), 'survey')} at {counted(sites, 'site')}: {listed}."


def _add_spread(sheet: SheetWriter, each: FormResults) -> None:
    """A line for each score, and beside it how many surveys are in each class."""
    if not each.examples:
        return
    figures = [Styled(name, "figure heading") for name in ("Scored", "Withheld", "Lowest", "Median", "Highest")]
    sheet.append(["Score", *figures, "Class", None, Styled("Surveys", "figure heading")], "heading")
    for name, example in each.examples.items():
        rules, scores = example.rules, [score for _, score in each.scored(name)]
        values = sorted(score.value for score in scores if isinstance(score.value, int | float))
        kinds = {score_basis(score) for score in scores}
        style = f"{'index' if rules.is_suitability else 'figure'}+{kinds.pop() if len(kinds) == 1 else ''}"
        row = _spread(rules.full_label, len(scores), len(each.results) - len(scores), values, style)
        for number, (grade, count) in enumerate(_class_counts(scores) if rules.graded and scores else [("", None)]):
            rule = "+ruled off" if number == 0 else ""
            sheet.merge(sheet.rows, 6, 1, 2, grade, f"shrunk{rule}")
            sheet.append([*([None] * 6 if number else row), None, None, Styled(count, f"figure{rule}")])
    for key in (key for key in each.form.recorded_keys if key.count(".") == 1 and key in each.data.answered):
        totals = [float(result.survey.answers[key]) for result in each.results if key in result.survey.answers]
        row = _spread(each.form.fields[key].label, len(totals), None, sorted(totals), "figure+recorded")
        sheet.append([*row, *[Styled(None, "ruled off")] * 3])


def _spread(label: str, scored: int, withheld: int | None, values: Sequence[float], style: str) -> Row:
    spread = [round(value, 6) for value in (values[0], median(values), values[-1])] if values else [None] * 3
    counts = (Styled(count, "figure+ruled off") for count in (scored, withheld))
    return [Styled(label, "bold+shrunk+ruled off"), *counts, *(Styled(each, f"{style}+ruled off") for each in spread)]


def _class_counts(scores: Sequence[Score]) -> list[tuple[str, int]]:
    """Numbered classes in their own order, and named ones from the highest values down."""
    counts = Counter(score.grade or score.class_range for score in scores)
    examples = {score.grade or score.class_range: score for score in scores}

    def place(grade: str | None) -> tuple[bool, str, float]:
        value = examples[grade].value
        numbered = isinstance(value, str) or (grade or "")[:1].isdigit()
        return grade is None, (grade or "") if numbered else "", -value if isinstance(value, int | float) else 0

    def words(score: Score) -> str:
        if score.class_range:
            return f"{score.class_range} (not sure which)"
        if score.grade and score.grade == score.value:
            return f"{score.grade}, {score.grade_name}"
        numbered = score.grade and score.grade.isdigit()
        return (score.grade_text.removeprefix("class ") if numbered else score.grade) or "no class"

    return [(words(examples[grade]), counts[grade]) for grade in sorted(counts, key=place)]


def _add_caveats(sheet: SheetWriter, each: FormResults) -> None:
    sites: dict[str, list[str]] = {}
    for result in each.results:
        for caveat in dict.fromkeys(caveat for score in result.scores.values() for caveat in score.caveats):
            sites.setdefault(caveat, []).append(result.survey.site or result.survey.id)
    for caveat in sorted(sites, key=lambda caveat: -len(sites[caveat]))[:_MOST_CAVEATS]:
        which = sites[caveat]
        sheet.say(f"{some_of(which) if len(which) < 3 else counted(len(which), 'survey')}: {caveat}")
    if recorded := sum(bool(result.survey.recorded) for result in each.results):
        sheet.say(f"{counted(recorded, 'survey')} came with published scores, which are shown apart as recorded.")


def _fish_results(each: FormResults) -> Iterator[str]:
    """All the fish in a sentence, and brown trout in another. Only firm estimates go into the range of densities."""
    if census := each.census:
        caught: Counter[str] = Counter()
        for found in (found for visit in census.visits for found in visit.populations):
            if found.catch:
                caught[found.catch.title] += found.abundance.caught
        commonest = some_of([f"{number:,} {title}" for title, number in caught.most_common()], 3)
        total = f"Fish caught in {counted(len(census.visits), 'visit')}: {caught.total():,}."
        yield f"{total} By species: {commonest}." if caught else total
    if known := [result.catch for result in each.results if result.catch and result.catch.trout != "unknown"]:
        present = sum(catch.trout == "present" for catch in known)
        said = f"Brown trout were found in {counted(present, 'visit')}, and not in {len(known) - present:,}."
        if firm := sorted(c.per_100m2 for c in known if c.per_100m2 and c.estimate and not c.why_rough):
            said += f" Per 100 m2, from {counted(len(firm), 'firm estimate')}: "
            spread = f"{figure(firm[0])} to {figure(firm[-1])}, with a median of " if len(firm) > 1 else ""
            said += f"{spread}{figure(median(firm))}."
        if weak := sum(catch.trout == "present" and bool(catch.why_rough or catch.why_minimum) for catch in known):
            said += f" In {counted(weak, 'visit')} the number is rough, or only a minimum."
        yield said


def _add_surveys(sheet: SheetWriter, each: FormResults) -> None:
    """Each survey's main scores, as many as there is room for."""
    shown = [(name, score.rules) for name, score in each.examples.items() if not score.rules.estimate][:3]
    headings = [text for _, rules in shown for text in (rules.short_label, "Class" if rules.graded else "")]
    sheet.append_wrapped(["Site", "Date", "State", *(Styled(text, "figure heading") for text in headings)], "heading")
    for result in each.results:
        date, state = result.who[2:4]
        row: Row = [Styled(result.survey.site or result.survey.id, "shrunk"), date, state]
        for score in (result.scores.get(name) for name, _ in shown):
            if score:
                grade, cell = score.short_grade, score_cell(score)
                if score.interval_text:
                    cell = Styled(summary_cell(score, graded=False), f"{cell.style}+shrunk")
                row += [cell, Styled(grade, f"figure+shrunk+{score_basis(score)}" if grade else "")]
            else:
                row += [None, None]
        sheet.append(row)
