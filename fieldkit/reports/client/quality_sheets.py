"""The report's sheets on how far to trust it: what was inferred, what the checks found, and the methods."""

from collections.abc import Iterator, Sequence
from itertools import chain

from fieldkit import __version__
from fieldkit.reports.class_limits import class_limits
from fieldkit.reports.client.results import WHO, FormResults, Result, survey_table
from fieldkit.reports.client.tab_plan import CHECKS, Tab
from fieldkit.reports.styled_cells import answer_cell
from fieldkit.scoring import Rulebook
from fieldkit.scoring.wording import NOT_OFFICIAL
from fieldkit.survey.checks import review
from fieldkit.survey.form import INFERRED
from fieldkit.survey.wording import counted, some_of
from fieldkit.writers.cells import number_or_text
from fieldkit.writers.styles import KINDS_OF_VALUE
from fieldkit.writers.workbook import Book, Row, SheetWriter, Styled

_IAC = (
    "Suggested by an Interactive Activation and Competition network from the other surveys, and then accepted. Its"
    " accuracy has not been measured on real RHS observations. A score that reads such values is the median of many"
    " draws of what they may really be, with a 90% interval. It has a class only if that is at least 80% likely."
)


def add_key(sheet: SheetWriter) -> None:
    sheet.append(["Key"], "subtitle", height=20)
    for kind, meaning in KINDS_OF_VALUE.items():
        sheet.say(meaning, "", first=Styled(kind.capitalize(), f"left+{kind}"))


def inferred_tabs(forms: Sequence[FormResults]) -> Iterator[Tab]:
    rows: list[Row] = []
    for result in (result for each in forms for result in each.results):
        survey = result.survey
        for cell in filter(None, map(survey.form.find, survey.inferred)):
            confidence = Styled(number_or_text(survey.note(INFERRED + cell.key) or ""), "index")
            rows.append([*result.who, cell.label, answer_cell(survey, cell), confidence])
    if rows:
        headings = [("Field", 56), ("Value", 15), ("Confidence", 14)]
        holds = "Each value that was inferred rather than observed."
        yield Tab(CHECKS, [survey_table("Inferred", holds, headings, rows, printed=len(headings))])


def check_tabs(forms: Sequence[FormResults]) -> Iterator[Tab]:
    headings = [("Form", 8), ("Kind", 11), ("Check", 22), ("Finding", 70), ("Accepted because", 36)]
    rows = (row for each in forms for result in each.results for row in _findings(result))
    nothing: Row = [
        Styled("The checks found no gaps, errors or warnings.", "left"),
        *[None] * (len(WHO) + len(headings) - 1),
    ]
    holds = "The gaps, errors and warnings that the checks found."
    yield Tab(CHECKS, [survey_table("Checks", holds, headings, chain([next(rows, nothing)], rows))])


def _findings(result: Result) -> Iterator[Row]:
    survey = result.survey
    start = [*result.who, Styled(survey.form.name, "figure")]

    def row(kind: str, check: str | None, message: str, reason: str | None = None) -> Row:
        return [*start, Styled(kind, "figure+bold" if kind == "error" else "figure"), check, message, reason]

    found = review(survey.form, survey.answers, survey.conflicts)  # the survey's own would stay in memory
    if gaps := found.gaps:
        yield row("gaps", None, f"{counted(len(gaps), 'required cell')} not answered: {some_of(gaps, 8)}.")
    for finding in found.findings:
        yield row("accepted" if finding.reason else finding.level, finding.id, finding.message, finding.reason)
    if result.far:
        yield row("note", None, result.far)


def add_methods_sheet(book: Book, forms: Sequence[FormResults], rulebook: Rulebook) -> SheetWriter:
    sheet, shipped = SheetWriter(book, "Methods", [24, 34, 62, 38, 22], freeze="A2"), f"fieldkit {__version__}"
    sheet.fit_page_width()
    sheet.append(["Rule set", "What it gives", "How far it is confirmed", "Classes", "Version"], "heading")
    for each in forms:
        for method in rulebook.methods(each.form):
            rules = method.rules
            own_files = " and ".join(filter(None, (rules.own_file, rules.own_inputs)))
            version = f"{shipped}, with the project's own {own_files}" if own_files else shipped
            limits = class_limits(method, (score for result in each.results for score in result.scores.values()))
            sheet.append_wrapped([rules.label, rules.title, rules.trust, limits, version], "words+ruled off")
    if any(result.survey.inferred for each in forms for result in each.results):
        sheet.append_wrapped(["iac", "Inferred values", _IAC, None, shipped], "words+ruled off")
    sheet.append([])
    sheet.say(NOT_OFFICIAL)
    for each in forms:
        versions = ", ".join(map(str, sorted({result.survey.form.version for result in each.results})))
        sheet.say(f"{each.form.title}: entered with version {versions} of the {each.form.name} form.")
    sheet.say("In the data, an empty cell is unanswered, - or NO is absent, NV is not visible, and 0 is zero.")
    sheet.append([])
    add_key(sheet)
    return sheet
