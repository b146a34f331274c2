"""A table of results, described once. The terminal, JSON, CSV, workbooks, GeoJSON and pandas all show this."""

import datetime
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import TYPE_CHECKING, Any, Literal

from fieldkit.survey.numbers import format_number

if TYPE_CHECKING:
    import pandas as pd

Cell = str | float | Sequence[str] | None  # None and NaN are empty. A list of names stays a list in JSON
Kind = Literal["text", "number", "date"]


class Basis(StrEnum):
    """What a value rests on."""

    OBSERVED = "observed"
    RECORDED = "recorded"
    INFERRED = "inferred"
    PREDICTED = "predicted"
    WITHHELD = "withheld"


@dataclass(frozen=True)
class Column:
    """A number may be given as text, as a user's file had it. CSV and JSON then keep that spelling."""

    name: str  # for programs: the key in JSON, and the heading in CSV and pandas
    cells: Sequence[Cell]
    kind: Kind = "text"
    heading: str | None = None  # for people, if not the name. In the terminal it may have two lines
    unit: str = ""
    shown_as: str = ""  # a number's format for people, such as ".2f", "+.1f", ".0%" or ",.0f". Files keep all of it
    if_empty: str = ""  # what people are shown for an empty cell
    basis: Basis | Sequence[Basis] = Basis.OBSERVED
    classes: Sequence[str] = ()  # best first, for their colours
    grades: Sequence[str | None] = ()  # each number's class, which the terminal shows beside it

    @property
    def label(self) -> str:
        heading = self.name if self.heading is None else self.heading
        return f"{heading} ({self.unit})" if self.unit else heading

    @property
    def bases(self) -> Sequence[Basis]:
        return [self.basis] * len(self.cells) if isinstance(self.basis, Basis) else self.basis

    def for_people(self) -> list[str]:
        return [self._for_people(cell) if not is_empty(cell) else self.if_empty for cell in self.cells]

    def _for_people(self, cell: Cell) -> str:
        if isinstance(cell, int | float) and not isinstance(cell, bool):
            return format(cell, self.shown_as or "g") if self.shown_as or isinstance(cell, float) else str(cell)
        return as_text(cell)

    def typed(self) -> list[str | float | datetime.date | None]:
        """Numbers as numbers and dates as dates, for the formats that tell them apart. Text always stays text."""
        return [self._typed(cell) for cell in self.cells]

    def _typed(self, cell: Cell) -> str | float | datetime.date | None:
        if is_empty(cell):
            return None
        if self.kind == "number" and isinstance(cell, str):
            return int(cell) if cell.lstrip("-").isdecimal() else float(cell)
        if self.kind == "date" and isinstance(cell, str):
            try:
                return datetime.date.fromisoformat(cell)
            except ValueError:
                return cell
        return cell if isinstance(cell, int | float) else as_text(cell)

    def at(self, rows: Sequence[int]) -> "Column":
        return replace(
            self,
            cells=[self.cells[row] for row in rows],
            basis=self.basis if isinstance(self.basis, Basis) else [self.basis[row] for row in rows],
            grades=[self.grades[row] for row in rows] if self.grades else (),
        )


@dataclass(frozen=True)
class ResultTable:
    title: str  # it names the sheet of a workbook, and the kind of output for the overwrite guard
    columns: Sequence[Column]

    @classmethod
    def of_text(cls, title: str, headings: Sequence[str], rows: Sequence[Sequence[str | None]]) -> "ResultTable":
        """A table that is all words, given row by row."""
        return cls(title, [Column(name, [row[place] for row in rows]) for place, name in enumerate(headings)])

    def __len__(self) -> int:
        return len(self.columns[0].cells) if self.columns else 0

    def __getitem__(self, name: str) -> Column:
        return {column.name: column for column in self.columns}[name]

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    def only(self, *names: str) -> "ResultTable":
        """These columns, in this order. A name that the table lacks is passed over."""
        return replace(self, columns=[self[name] for name in names if name in self.names])

    def without(self, *names: str) -> "ResultTable":
        return replace(self, columns=[column for column in self.columns if column.name not in names])

    def without_empty_columns(self) -> "ResultTable":
        return replace(self, columns=[column for column in self.columns if not all(map(is_empty, column.cells))])

    def at(self, rows: Iterable[int]) -> "ResultTable":
        """These rows, in this order."""
        wanted = list(rows)
        return replace(self, columns=[column.at(wanted) for column in self.columns])

    def for_programs(self) -> list[Column]:
        """The columns, and after each that has inferred values a `NAME_basis`, since plain data has no italics."""
        columns = []
        for column in self.columns:
            columns.append(column)
            if not isinstance(column.basis, Basis) and Basis.INFERRED in column.basis:
                columns.append(Column(f"{column.name}_basis", [basis.value for basis in column.basis]))
        return columns

    def records(self) -> list[dict[str, Any]]:
        """The rows for JSON, with null for an empty cell."""
        columns = self.for_programs()
        names, cells = [column.name for column in columns], [map(_for_json, column.cells) for column in columns]
        return [dict(zip(names, row, strict=True)) for row in zip(*cells, strict=True)]

    def frame(self) -> "pd.DataFrame":
        import pandas as pd

        data: dict[str, Any] = {}
        for column in self.for_programs():
            values = pd.Series(column.typed(), dtype=None if column.kind == "text" else object)
            if column.kind == "number":
                values = pd.to_numeric(values)
            elif column.kind == "date" and not any(isinstance(value, str) for value in values):
                values = pd.to_datetime(values)
            data[column.name] = values
        return pd.DataFrame(data)


def is_empty(cell: Cell) -> bool:
    return not math.isfinite(cell) if isinstance(cell, int | float) else not cell


def as_text(cell: Cell) -> str:
    """A cell in full, as CSV holds it."""
    if cell is None or isinstance(cell, str):
        return cell or ""
    if isinstance(cell, int | float):
        return format_number(float(f"{cell:.12g}")) if math.isfinite(cell) else ""
    return ", ".join(cell)


def _for_json(cell: Cell) -> Cell:
    return None if is_empty(cell) and not isinstance(cell, list | tuple) else cell
