"""Any table, from a file or from the store, as the models see it: named columns of text, with rows in order."""

import datetime
import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from fieldkit.errors import AmbiguousError, AnswerError, FileError
from fieldkit.importers.headings import NOT_A_NUMBER, with_decimal_points
from fieldkit.importers.parsing import ImportOptions, conventions_for
from fieldkit.importers.roles import NAMES, Role, has_role, heading_for
from fieldkit.importers.sheets import Rows, read_sheet
from fieldkit.importers.table import by_row
from fieldkit.survey.dates import parse_date, settle_day_order
from fieldkit.survey.fields import NO_GUESSING, Conventions
from fieldkit.survey.form import EXTRA
from fieldkit.survey.numbers import parse_number
from fieldkit.survey.survey import Survey
from fieldkit.survey.wording import counted, quoted, some_of, squash, suggestion
from fieldkit.writers.cells import date_or_text, number_or_text
from fieldkit.writers.results import Column

_FIXED_POINT = re.compile(r"-?(0|[1-9][0-9]{0,8})\.[0-9]{1,6}")


@dataclass(frozen=True)
class DataTable:
    source: str  # what to call it in a message
    columns: dict[str, list[str]]  # an empty cell is ""
    places: list[str]  # what to call each row in a message
    conventions: Conventions = NO_GUESSING
    notes: list[str] = field(default_factory=list)  # how the file was read

    def __len__(self) -> int:
        return len(self.places)

    def find(self, name: str) -> str | None:
        """The column that a name means, whatever its case and punctuation. `extra.` may be left off."""
        if name in self.columns:
            return name
        by_squashed = {squash(heading): heading for heading in reversed(self.columns)}
        return by_squashed.get(squash(name)) or by_squashed.get(squash(EXTRA + name))

    def heading_for(self, role: Role, *, whole: bool = False) -> str | None:
        """The column that is likeliest to have a role."""
        return heading_for(role, self.columns, whole=whole)

    def require(self, name: str) -> str:
        found = self.find(name)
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
        cells, day_first = self.columns[name], self.conventions.day_first
        day_first = settle_day_order(cells) if day_first is None else day_first
        values: list[str | AnswerError | None] = []
        for text in cells:
            try:
                values.append(parse_date(text, day_first=day_first) if text else None)
            except AnswerError as error:
                values.append(error)
        self._refuse(name, values, "--day-first or --month-first")
        return [value for value in values if not isinstance(value, AnswerError)]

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
    """Read a CSV or XLSX table whose headings are not known beforehand. They are its first row that is nearly full."""
    options = options or ImportOptions()
    sheet = read_sheet(path, _fit, encoding=options.encoding, sheet=options.sheet)
    filled = [sum(map(bool, row)) for row in sheet.rows[:200]]
    if not any(filled):
        raise FileError(f"{path} is empty.")
    most = max(filled)  # R and pandas leave the first heading empty
    header = next(
        n for n, count in enumerate(filled) if 1.25 * count >= most or len(sheet.rows[n]) > count == most - 1 > 0
    )
    table = by_row(path, sheet, header)
    if not table.places:
        raise FileError(f"{path} has headings, but no rows.")
    if twice := [name for name, count in Counter(column.heading for column in table.columns).items() if count > 1]:
        raise FileError(f"{path} has more than one column headed {quoted(twice[0])}. Rename or remove one.")
    conventions = conventions_for(
        (text for column in table.columns for text in set(column.cells)), table.separator, options
    )
    respell = with_decimal_points if conventions.comma == "decimal" else list
    columns = {column.heading: respell(column.cells) for column in table.columns}
    if conventions.comma == "decimal" and conventions.point is None:
        conventions = replace(conventions, point="decimal")
    places = [table.record_at(record) for record in range(len(table.places))]
    return DataTable(str(path), columns, places, conventions, [f"Read {path} ({table.source}).", *table.notes])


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
