"""The report: a summary, each form's scores and data, and how far each rule set can be trusted."""

import datetime
import math
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path
from statistics import median

from openpyxl import Workbook

from fieldkit import __version__
from fieldkit.errors import FileError
from fieldkit.reports.cells import SheetWriter, Styled, Value, new_workbook, typed
from fieldkit.reports.export import write_data_sheet
from fieldkit.reports.scores import NOT_OFFICIAL, recorded_text, remarks, why_withheld
from fieldkit.reports.selection import Dataset, datasets
from fieldkit.scoring import Rulebook, RuleSet, Score
from fieldkit.scoring.catch import summarise_catch
from fieldkit.store import Store
from fieldkit.survey.survey import Survey
from fieldkit.survey.wording import counted

Row = list[Value | Styled]

_WIDEST_FIGURE, _REMARKS_WIDTH = 22, 100
_SUMMARY = {
    "Score": 34,
    "Scored": 11,
    "Withheld": 11,
    "No class": 11,
    "Lowest": 11,
    "Median": 11,
    "Highest": 11,
    "Classes": 44,
}
_WHO = {"Site": 24, "Date": 12, "State": 10, "Id": 13}


def write_report(
    store: Store,
    path: Path,
    *,
    form: str | None = None,
    ids: Iterable[str] | None = None,
    rulebook: Rulebook | None = None,
) -> dict[str, int]:
    """Write the workbook, and return how many surveys of each form it holds."""
    if path.suffix.lower() != ".xlsx":
        raise FileError(f"A report is a workbook. End the name {path} with .xlsx.")
    chosen = datasets(store, form, ids)
    rulebook = rulebook or Rulebook.beside(store.path)
    with new_workbook(path) as book:
        summary = SheetWriter(book, "Summary", list(_SUMMARY.values()))
        forms = [_FormReport(book, data, rulebook) for data in chosen]
        _write_summary(summary, store, forms)
        for data in chosen:
            write_data_sheet(book, f"{data.form.name} data", data)
        _write_methods(book, [tally.rules for each in forms for tally in each.tallies.values()])
    return {data.form.name: len(data.ids) for data in chosen}


def _who(survey: Survey) -> Row:
    return [survey.site, typed(survey.form.fields["date"], survey.date), survey.status, survey.id]


def _headings(widths: Mapping[str, int]) -> Row:
    """Narrow columns hold figures, which are centred."""
    return [
        Styled(text, "heading" if width > _WIDEST_FIGURE or text in _WHO else "figure heading")
        for text, width in widths.items()
    ]


def _figures(*values: Value) -> Row:
    return [Styled(value, "figure") for value in values]


def _value(rules: RuleSet, value: Value) -> Styled:
    return Styled(value, "index" if rules.decimals else "figure")


class _Tally:
    """How one score came out across the surveys."""

    def __init__(self, rules: RuleSet) -> None:
        self.rules = rules
        self.values: list[float] = []
        self.scored = self.withheld = 0
        self.classes: Counter[str] = Counter()
        self.notes: Counter[str] = Counter()

    def add(self, score: Score) -> None:
        if score.value is None:
            self.withheld += 1
            return
        self.scored += 1
        if not isinstance(score.value, str):
            self.values.append(score.value)
        if score.grade:
            self.classes[f"{score.grade} {score.grade_name}" if score.grade == score.value else score.grade_text] += 1
        self.notes.update(score.caveats)


class _FormReport:
    """One form's sheets of scores, written in a single pass over its surveys."""

    def __init__(self, book: Workbook, data: Dataset, rulebook: Rulebook) -> None:
        self.data = data
        self.drafts = self.with_recorded = 0
        blank = Survey("", data.form, {})
        self.layout = rulebook.score(blank)  # an empty survey's scores name every column
        self.tallies = {name: _Tally(score.rules) for name, score in self.layout.items()}
        self.has_catch = summarise_catch(blank) is not None
        self.recorded = [data.form.fields[key] for key in data.form.recorded_keys if key in data.answered]
        sheets = [(self._sheet(book, "scores", self._score_headings()), self._score_row)]
        if parts := {
            f"{part.title}\n{score.rules.label}": 19 for score in self.layout.values() for part in score.parts
        }:
            sheets.append((self._sheet(book, "sub-scores", parts), self._sub_score_row))
        if self.recorded:
            sheets.append((self._sheet(book, "recorded", {f.label: 20 for f in self.recorded}), self._recorded_row))
        for survey in data.surveys():
            scores = rulebook.score(survey)
            self.drafts += survey.status == "draft"
            self.with_recorded += bool(survey.recorded)
            for name, score in scores.items():
                self.tallies[name].add(score)
            for sheet, row_of in sheets:
                if row := row_of(survey, scores):
                    lines = math.ceil(len(row[-1]) / _REMARKS_WIDTH) if isinstance(row[-1], str) else 1
                    sheet.append([*_who(survey), *row], "words", height=15 * lines + 2 if lines > 1 else None)
        for sheet, _ in sheets:
            sheet.filter_from(1)
        sheets[0][0].fit_page_width()

    def _sheet(self, book: Workbook, title: str, headings: Mapping[str, int]) -> SheetWriter:
        sheet = SheetWriter(book, f"{self.data.form.name} {title}", [*_WHO.values(), *headings.values()], freeze="B2")
        sheet.append(_headings({**_WHO, **headings}), height=34 if title == "scores" else 50)
        return sheet

    def _score_headings(self) -> dict[str, int]:
        headings: dict[str, int] = {}
        for score in self.layout.values():
            rules = score.rules
            headings[f"{rules.short}\n{rules.label}"] = min(max(len(rules.label) + 3, 12), _WIDEST_FIGURE)
            if rules.graded:
                headings[f"{rules.short} class{rules.marks}"] = 28
            if rules.decimals:
                headings[f"{rules.short} limiting factor"] = 24
        if self.has_catch:
            headings |= {"Trout": 10, "Juveniles": 11, "Adults": 9, "Not measured": 11, "Trout per 100 m2": 11}
        return headings | ({"Recorded, not computed": 44} if self.recorded else {}) | {"Remarks": _REMARKS_WIDTH}

    def _score_row(self, survey: Survey, scores: Mapping[str, Score]) -> Row:
        row: Row = []
        said = []
        if withheld := [score for score in scores.values() if score.value is None]:
            said.append(f"Withheld. {why_withheld(survey, *withheld, limit=5)}")
        for score in scores.values():
            value = Styled(score.value, "inferred") if score.inferred else _value(score.rules, score.value)
            row.append(Styled("withheld", "withheld") if score.value is None else value)
            if score.rules.graded:
                row.append(score.grade_text or ("none: see remarks" if score.caveats else None))
            if score.value is not None and (score.parts or score.inferred) and (text := " ".join(remarks(score))):
                said.append(text if len(scores) == 1 else f"{score.rules.label}: {text}")
            if score.rules.decimals:
                row.append(", ".join(score.limiting) or None)
        if self.has_catch and (catch := summarise_catch(survey)):
            row += _figures(catch.trout, catch.juveniles, catch.adults, catch.unmeasured)
            row.append(Styled(catch.per_100m2, "index"))
        if self.recorded:
            row.append(recorded_text(survey))
        return [*row, " ".join(said) or None]

    def _sub_score_row(self, survey: Survey, scores: Mapping[str, Score]) -> Row:
        row: Row = [_value(score.rules, part.value) for score in scores.values() for part in score.parts]
        return row if any(score.value is not None for score in scores.values()) else []

    def _recorded_row(self, survey: Survey, scores: Mapping[str, Score]) -> Row:
        return (
            _figures(*(typed(field, survey.answers.get(field.key)) for field in self.recorded))
            if survey.recorded
            else []
        )


def _write_summary(sheet: SheetWriter, store: Store, forms: Iterable[_FormReport]) -> None:
    sheet.fit_page_width()
    sheet.append(["River habitat survey report"], "section")
    sheet.append(
        [f"From {store.path.name}, on {datetime.date.today().isoformat()}, by fieldkit {__version__}."], "remark"
    )
    sheet.append([f"{NOT_OFFICIAL} See the Methods sheet."], "remark")
    for report in forms:
        name, total = report.data.form.name, len(report.data.ids)
        sheet.append([])
        sheet.append([report.data.form.title], "section")
        states = f"{total - report.drafts:,} complete or approved, {report.drafts:,} in draft"
        sheet.append([f"{counted(total, 'survey')}: {states}. Each is on the sheet '{name} scores'."])
        if report.tallies:
            sheet.append(_headings(_SUMMARY))
        for tally in report.tallies.values():
            values = sorted(tally.values)
            spread = [values[0], median(values), values[-1]] if values else [None] * 3
            classes = [f"{grade}: {count:,}" for grade, count in sorted(tally.classes.items())] or [""]
            counts = [tally.scored, tally.withheld, tally.scored - tally.classes.total()]
            label = Styled(f"{tally.rules.short}, {tally.rules.label}", "bold")
            sheet.append([label, *_figures(*counts), *(_value(tally.rules, value) for value in spread), classes[0]])
            for line in classes[1:]:
                sheet.append([*[None] * 7, line])
        for tally in report.tallies.values():
            for note, count in sorted(tally.notes.items()):
                sheet.append([f"{tally.rules.short}, {counted(count, 'survey')}. {note}"], "remark")
        if any(tally.withheld for tally in report.tallies.values()):
            sheet.append(
                [f"A score is withheld when answers that it needs are missing. '{name} scores' names them."], "remark"
            )
        if report.with_recorded:
            with_recorded = counted(report.with_recorded, "survey")
            sheet.append([f"{with_recorded} came with published scores, kept apart on '{name} recorded'."], "remark")


def _write_methods(book: Workbook, rule_sets: Iterable[RuleSet]) -> None:
    sheet = SheetWriter(book, "Methods", [26, 52, 90])
    sheet.fit_page_width()
    sheet.append(["Rule set", "What it gives", "How far it is confirmed"], "heading")
    for rules in rule_sets:
        trust = rules.trust + (f" The shipped rules were replaced by {rules.own_file}." if rules.own_file else "")
        sheet.append([rules.label, rules.title, trust], "words", height=15 * max(2, math.ceil(len(trust) / 90)) + 4)
    sheet.append([])
    sheet.append([NOT_OFFICIAL], "remark")
    sheet.append([Styled("Shaded, in italics", "inferred"), "Inferred, or resting on inferred values."])
    sheet.append(
        ["In the data, an empty cell is unanswered, - or NO is absent, NV is not visible, and 0 is zero."], "remark"
    )
