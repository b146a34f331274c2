"""Any table, from a file or from the store, as the models see it: named columns of text, with rows in order."""

import datetime
import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from fieldkit.errors import AmbiguousError, AmbiguousYearError, AnswerError, FileError
from fieldkit.importers.conventions import conventions_for, day_order_for, local_times, utc_note, with_decimal_points
from fieldkit.importers.files import sheets_in
from fieldkit.importers.layout import by_row, first_full_row
from fieldkit.importers.options import ImportOptions
from fieldkit.importers.roles import NAMES, Role, has_role, heading_for, readings_of
from fieldkit.importers.sheets import Rows, choose_sheet, sheets_not_used
from fieldkit.importers.table import FileColumn
from fieldkit.store.settings import ProjectSettings
from fieldkit.survey.dates import is_in_utc, parse_date
from fieldkit.survey.fields import NO_GUESSING, Conventions
from fieldkit.survey.form import EXTRA
from fieldkit.survey.numbers import NOT_A_NUMBER, parse_number
from fieldkit.survey.survey import Survey
from fieldkit.survey.units import find_unit
from fieldkit.survey.wording import counted, quoted, some_of, squash, suggestion
from fieldkit.writers.cells import date_or_text, number_or_text
from fieldkit.writers.results import Column

_UNIT_SIGNS = set("%‰°")
_POINT_OF_THOUSANDS = re.compile(r"[+-]?[1-9][0-9]{0,2}\.[0-9]{3}")
_FIXED_POINT = re.compile(r"-?(0|[1-9][0-9]{0,8})\.[0-9]{1,6}")


@dataclass(frozen=True)
class DataTable:
    source: str  # what to call it in a message
    columns: dict[str, list[str]]  # an empty cell is ""
    places: list[str]  # what to call each row in a message
    conventions: Conventions = NO_GUESSING
    notes: list[str] = field(default_factory=list)  # how the file was read
    units: dict[str, str] = field(default_factory=dict)  # by heading, from a row of units
    above: dict[str, str] = field(default_factory=dict)  # by heading, the one over it where headings take two rows
    dates_below: dict[str, str] = field(default_factory=dict)  # by heading, from a row of dates, as they are written
    project: ProjectSettings = field(default_factory=ProjectSettings)

    def __len__(self) -> int:
        return len(self.places)

    def find(self, name: str) -> str | None:
        """The column that a name means, whatever its case and punctuation. `extra.` may be left off.

        A unit is no punctuation: `slope (%)` does not mean `slope (°)`.
        """
        if name in self.columns:
            return name
        by_squashed = {squash(heading): heading for heading in reversed(self.columns)}
        found = by_squashed.get(squash(name)) or by_squashed.get(squash(EXTRA + name))
        wanted, held = set(name) & _UNIT_SIGNS, set(found or "") & _UNIT_SIGNS
        return None if wanted and held and wanted != held else found

    def heading_for(self, role: Role, *, whole: bool = False) -> str | None:
        """The column that is likeliest to have a role."""
        return heading_for(role, self.columns, whole=whole)

    def require(self, name: str) -> str:
        """The column that a user names. A unit that came from a row of units may be left off too."""
        with_units = (each for each, unit in self.units.items() if squash(each) == squash(name + unit))
        found = self.find(name) or next(with_units, None)
        if found is None:
            hint = suggestion(name, self.columns) or f" It has {some_of(list(self.columns), 12)}."
            raise FileError(f"{self.source} has no column {quoted(name)}.{hint}")
        return found

    def _parsed(self, name: str) -> dict[str, float | AnswerError]:
        parsed: dict[str, float | AnswerError] = {}
        for text in set(self.columns[name]):
            try:
                missing = not text or text.lower() in NOT_A_NUMBER
                comma, point = self.conventions.comma, self.conventions.point
                parsed[text] = math.nan if missing else float(parse_number(text, comma=comma, point=point))
            except AnswerError as error:
                parsed[text] = error
        return parsed

    def is_numeric(self, name: str) -> bool:
        """Whether most of a column's values are numbers. `numbers` then names the cells that are not."""
        parsed, counts = self._parsed(name), Counter(self.columns[name])
        words = sum(counts[text] for text, value in parsed.items() if type(value) is AnswerError)
        filled = sum(count for text, count in counts.items() if text and text.lower() not in NOT_A_NUMBER)
        return filled > 2 * words

    def numbers(self, name: str) -> list[float]:
        """A column's numbers, with NaN for an empty cell or NA. Anything else is an error that names its rows."""
        parsed = self._parsed(name)
        values = [parsed[text] for text in self.columns[name]]
        self._refuse(name, values, "--decimal-comma or --decimal-point")
        return [value for value in values if isinstance(value, float)]

    def dates(self, name: str) -> list[str | None]:
        """A column's ISO dates."""
        cells = self.columns[name]
        options = ImportOptions(day_first=self.conventions.day_first, project=self.project)
        order = day_order_for(cells, f"{name} {self.units.get(name, '')}", options)
        values: list[str | AnswerError | None] = []
        for text in cells:
            try:
                values.append(
                    parse_date(text, day_first=order.day_first, year_first=order.year_first) if text else None
                )
            except AnswerError as error:
                values.append(error)
        self._refuse(name, values, "--day-first or --month-first")
        dates = [value for value in values if not isinstance(value, AnswerError)]
        return local_times(cells, dates, self.project.time_zone).dates

    def dates_to_show(self, name: str) -> list[str]:
        """A column's ISO dates, for labelling results; or its cells as written, if any cannot be read."""
        try:
            return [date or "" for date in self.dates(name)]
        except FileError:
            return self.columns[name]

    def _refuse(self, name: str, values: Sequence[object], flags: str) -> None:
        bad = [
            (place, value) for place, value in zip(self.places, values, strict=True) if isinstance(value, AnswerError)
        ]
        if bad:
            advice = f" Settle it with {flags}." if any(isinstance(error, AmbiguousError) for _, error in bad) else ""
            if isinstance(bad[0][1], AmbiguousYearError):
                advice = " Write the years with four figures; or if they come last, add --day-first."
            cells = some_of([f"{place}: {error}" for place, error in bad], 5)
            raise FileError(
                f"{self.source}, column {quoted(name)}, has {counted(len(bad), 'bad cell')}. {cells}.{advice}"
            )

    def as_result(self, name: str) -> Column:
        """One of the user's own columns, to stand beside results. It is numbers or dates only if that loses nothing."""
        cells = self.columns[name]
        texts = set(cells) - {""}
        if has_role(name, *NAMES) or not texts:
            return Column(name, cells)
        if all(isinstance(date_or_text(text), datetime.date) for text in texts):
            return Column(name, cells, "date")
        places = {len(text.partition(".")[2]) for text in texts}
        if len(places) == 1 and all(_FIXED_POINT.fullmatch(text) for text in texts):  # 1.10 beside 1.25
            return Column(name, cells, "number", shown_as=f".{places.pop()}f")
        numbers = {number_or_text(text.removesuffix(".0")) for text in texts}  # other programs write 18.0 for 18
        is_exact = len(numbers) == len(texts) and not any(isinstance(number, str) for number in numbers)
        return Column(name, cells, "number" if is_exact else "text")

    def with_columns(self, columns: Mapping[str, Sequence[str]]) -> "DataTable":
        """The table with these columns replaced, or added at its end."""
        return replace(self, columns=self.columns | {name: list(cells) for name, cells in columns.items()})


def _width(rows: Rows) -> int:
    """How wide the table in these rows is: the commonest length among those with several cells."""
    lengths = Counter(len(row) for row in rows if sum(map(bool, row)) > 1)
    return max(lengths, key=lambda length: (lengths[length], length), default=1)


def read_data_table(path: Path, options: ImportOptions | None = None) -> DataTable:
    """Read a table whose headings are not known beforehand. They are its first row that is nearly full."""
    options = options or ImportOptions()
    with sheets_in(path, _fit, options) as sheets:
        sheet = choose_sheet(sheets, _fit, options.sheet)
        if not any(sheet.rows[:200]):
            raise FileError(f"{path} is empty.")
    table = by_row(sheet, first_full_row(sheet.rows))
    if not table.places:
        raise FileError(f"{path} has headings, but no rows.")
    read = [_with_its_unit(column) for column in table.columns if not _holds_stray_cells(column)]
    if twice := [name for name, count in Counter(column.heading for column in read).items() if count > 1]:
        raise FileError(f"{path} has more than one column headed {quoted(twice[0])}. Rename or remove one.")
    dates = [cell for column in read if has_role(column.heading, Role.DATE) for cell in column.cells]
    texts = [set(column.cells) for column in read]
    conventions = conventions_for(texts, dates, sheet.separator, options)
    # Once 2,500 is respelt, it cannot be told from a 2.500 whose point marks thousands.
    is_respelt = conventions.comma == "decimal" and (
        conventions.point == "decimal"
        or not any(_POINT_OF_THOUSANDS.fullmatch(text) for each in texts for text in each)
    )
    respell = with_decimal_points if is_respelt else list
    if is_respelt:
        conventions = replace(conventions, point="decimal")
    notes = [f"Read {path} ({sheet.source}).", *sheets_not_used(sheets, [sheet]), *table.notes]
    if strays := [column.heading for column in table.columns if _holds_stray_cells(column)]:
        notes.append(f"Not used: {some_of(strays)}.")
    if stamps := sum(map(is_in_utc, dates)):
        notes.append(utc_note(stamps, options.project.time_zone))
    return DataTable(
        str(path),
        {column.heading: respell(column.cells) for column in read},
        [table.record_at(record) for record in range(len(table))],
        conventions,
        notes,
        units={column.heading: column.unit for column in read if column.unit},
        above={column.heading: column.above for column in read if column.above},
        dates_below={column.heading: column.date for column in read if column.date},
        project=options.project,
    )


def _with_its_unit(column: FileColumn) -> FileColumn:
    """A row of units says what a heading could, and a model must remember it in the same way."""
    if not find_unit(column.unit) or any(reading.unit for reading in readings_of(column.heading)):
        return column
    return replace(column, heading=f"{column.heading} ({column.unit})")


def _holds_stray_cells(column: FileColumn) -> bool:
    return not column.has_heading and column.place > 1 and 2 * sum(map(bool, column.cells)) <= len(column.cells)


def _fit(rows: Rows) -> int:
    """A wrong separator, or a sheet of notes, has few cells in rows of one length."""
    width = _width(rows)
    header = next((row for row in rows if len(row) >= width), [])
    return sum(len(row) for row in rows if 1 < len(row) <= len(header) and 2 * len(row) > width) if width > 1 else 0


def survey_table(surveys: Iterable[Survey], source: str, *, inferred: bool = False) -> DataTable:
    """Surveys as a table: `id`, then every key that any of them answers, in the form's order.

    Values that were inferred and accepted are left out unless `inferred`, so that no model learns from a guess.
    """
    held = list(surveys)
    rows = [survey.answers if inferred else survey.observed for survey in held]
    keys = {key for row in rows for key in row}
    order = [cell.key for cell in held[-1].form.fields_for(keys) if cell.key in keys] if held else []
    columns = {"id": [survey.id for survey in held]} | {key: [row.get(key, "") for row in rows] for key in order}
    return DataTable(source, columns, [survey.title for survey in held])
