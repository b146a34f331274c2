"""The store's trout surveys, or any table, as the columns that a habitat model reads."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from fieldkit.errors import AnswerError, FileError, StoreError
from fieldkit.hsi.arithmetic.curves import Flags, Floats, Values
from fieldkit.hsi.spelling import class_name
from fieldkit.hsi.units import converted, field_with_unit
from fieldkit.importers import ImportOptions
from fieldkit.importers.datatable import DataTable, survey_table
from fieldkit.importers.maps import ImportMap, maps_to_try, recognise
from fieldkit.importers.roles import Role, headings_for, what_was_taken
from fieldkit.importers.sources import as_table, store_or_table
from fieldkit.scoring.catch import summarise_catch
from fieldkit.scoring.marks import inferred_marks, inferred_rows, without_inferred
from fieldkit.store import Store
from fieldkit.store.forms import find_form
from fieldkit.survey.fields import Field
from fieldkit.survey.form import EXTRA, Form, extra_key
from fieldkit.survey.numbers import parse_number
from fieldkit.survey.survey import Survey
from fieldkit.survey.wording import bare_name, counted, quoted, some_of, squash
from fieldkit.writers.results import Basis, Column

if TYPE_CHECKING:
    from fieldkit.importers.sources import Data, TableData

FORM = "trout"
STAGES = ("pooled", "juvenile", "adult")

_ANSWERS = {
    **dict.fromkeys(("present", "presence", "yes", "y", "true", "t", "p", "x", "+", "✓", "✔", "√", "☑"), 1.0),
    **dict.fromkeys(("absent", "absence", "no", "n", "false", "f", "a", "-", "none"), 0.0),
    **dict.fromkeys(("", "na", "n/a", "?", "unknown", "not fished", "unfished", "not sampled", "nv"), np.nan),
}


@dataclass(frozen=True)
class Reaches:
    """A row for each visit to a reach."""

    table: DataTable
    form: Form
    surveys: list[Survey] = field(default_factory=list)  # one for each row, if they come from a store
    store_path: Path | None = None

    @classmethod
    def of_table(cls, table: DataTable) -> "Reaches":
        return cls(table, find_form(FORM, None))

    @classmethod
    def of_store(cls, store: Store, names: Sequence[str] = ()) -> "Reaches":
        found = map(store.survey, names) if names else store.surveys([entry.id for entry in store.entries(FORM)])
        surveys = list(found)
        if other := next((survey for survey in surveys if survey.form.name != FORM), None):
            raise StoreError(f"{other.title} is not a trout survey.")
        if not surveys:
            raise StoreError(f"{store.path} has no trout surveys yet. Import some, or give --table FILE.")
        return cls(survey_table(surveys, str(store.path), inferred=True), surveys[-1].form, surveys, store.path)

    @cached_property
    def inferred_marks(self) -> dict[str, str]:
        return inferred_marks(self.table)

    def inferred_rows(self, headings: Sequence[str]) -> Flags:
        """Whether each row's first answer under these headings was inferred rather than observed."""
        inferred = np.zeros(len(self.table), dtype=bool)
        if set(headings).isdisjoint(self.inferred_marks.values()):
            return inferred
        unanswered = ~inferred
        for heading in headings:
            answered = np.array(self.cells(heading)) != ""
            rows = list(inferred_rows(self.table, heading))
            inferred[rows] |= unanswered[rows]
            unanswered &= ~answered
        return inferred

    def observed_only(self) -> "Reaches":
        """The reaches without their inferred values: all that a model may learn from."""
        if not self.inferred_marks:
            return self
        if self.surveys:
            return replace(self, table=survey_table(self.surveys, self.table.source))
        return replace(self, table=without_inferred(self.table))

    def as_result(self, heading: str) -> Column:
        """One of the table's own columns, with its inferred cells marked."""
        column, inferred = self.table.as_result(heading), self.inferred_rows([heading])
        if not inferred.any():
            return column
        return replace(column, basis=[Basis.INFERRED if flag else Basis.OBSERVED for flag in inferred])

    def columns_taken(self, headings_by_use: Mapping[str, Iterable[str | None]]) -> list[str]:
        """A sentence on what each column of a table was taken for. The fields of surveys need none."""
        if self.surveys:
            return []
        return [
            what_was_taken(self.table.columns, {**headings_by_use, "marks of inferred values": self.inferred_marks})
        ]

    @cached_property
    def _maps(self) -> list[ImportMap]:
        return maps_to_try(None, self.form)

    def field_of(self, heading: str) -> Field | None:
        """The form's field that a heading stands for: by key or label, in any unit, or as a known source names it."""
        if heading.startswith(EXTRA):
            return None
        mapped = [key for each in self._maps for key in each.columns.get(squash(heading), ())]
        named = field_with_unit(self.form, heading)
        return self.field_for([named.key] if named else mapped)

    def field_for(self, keys: Iterable[str]) -> Field | None:
        return next((self.form.fields[key] for key in keys if key in self.form.fields), None)

    @cached_property
    def site_headings(self) -> list[str]:
        """Every column that names the site, likeliest first."""
        return headings_for(Role.SITE, self.table.columns)

    @property
    def site_heading(self) -> str | None:
        return next(iter(self.site_headings), None)

    @property
    def name_heading(self) -> str | None:
        return self.site_heading or self.table.heading_for(Role.ID) or self.table.heading_for(Role.SAMPLE)

    @cached_property
    def names(self) -> list[str]:
        """What to call each row in results."""
        return [name or place for name, place in zip(self.cells(self.name_heading), self.table.places, strict=True)]

    @cached_property
    def date_heading(self) -> str | None:
        return self.table.heading_for(Role.DATE)

    @cached_property
    def dates(self) -> list[str]:
        return self.table.dates_to_show(self.date_heading) if self.date_heading else self.cells(None)

    def cells(self, heading: str | None) -> list[str]:
        return self.table.columns[heading] if heading else [""] * len(self.table)

    def keys_of(self, heading: str, *, numeric: bool) -> list[str]:
        """Where a survey would hold this column. An import keeps the original as an extra when it recodes one."""
        if self.surveys:
            return [heading]
        extra, own = extra_key(heading), self.field_of(heading)
        keys = [extra] if extra == heading or extra not in self.table.columns else []
        return [*keys, own.key] if own and own.is_numeric == numeric else keys

    def headings_for(self, name: str, keys: Sequence[str]) -> list[str]:
        """The columns that hold a model's variable."""
        table = self.table
        if self.surveys:
            return [key for key in keys if key in table.columns]
        extras = [key for key in keys if key.startswith(EXTRA) and key in table.columns]
        same_field = (heading for heading in table.columns if (own := self.field_of(heading)) and own.key in keys)
        same_name = filter(None, map(table.find, [*extras, name, name.removeprefix(EXTRA)]))
        found = next(same_name, None) or next(same_field, None)
        return [found] if found else []

    def _first_answers(self, headings: Sequence[str]) -> tuple[DataTable, str]:
        """A table of one column, which holds the first answer that each row has under these headings."""
        columns = [self.cells(heading) for heading in headings] or [self.cells(None)]
        cells = columns[0] if len(columns) == 1 else [next(filter(None, row), "") for row in zip(*columns, strict=True)]
        name = " or ".join(headings)
        return replace(self.table, columns={name: cells}), name

    def numbers(self, headings: Sequence[str]) -> Floats:
        table, name = self._first_answers(headings)
        return np.array(table.numbers(name), dtype=float)

    def numbers_as(self, name: str, headings: Sequence[str], own: Field | None) -> Floats:
        """The first number that each row has under these headings, in the unit that `name` has."""
        numbers = np.full(len(self.table), np.nan)
        for heading in headings:
            numbers = np.where(np.isnan(numbers), converted(self.numbers([heading]), own, heading, name), numbers)
        return numbers

    def classes(
        self, headings: Sequence[str], known: Collection[str], own: Field | None, *, as_imported: bool = False
    ) -> Values:
        """With `as_imported`, a known source's classes are recoded as `import` would recode them."""
        table, name = self._first_answers(headings)
        recoded = recognise(self._maps, self.table.columns).replacements(own.key) if own and as_imported else {}
        cells = table.columns[name]
        names = {text: class_name(recoded.get(text.casefold(), text), known, own) for text in set(cells)}
        return np.array([names[text] for text in cells])

    def column(self, heading: str, *, as_classes: bool = False) -> Values:
        """A column as numbers or as classes. One of only 0 and 1 is classes, unless the form has it as a number.

        Classes take the form's spelling if the form knows all of them.
        """
        own = self.field_of(heading)
        if not as_classes and self.table.is_numeric(heading):
            numbers = self.numbers([heading])
            if (own and own.is_numeric) or not set(numbers[~np.isnan(numbers)].tolist()) <= {0, 1}:
                return numbers
        codes = list(own.codes.meanings) if own and own.codes else []
        classes = self.classes([heading], codes, own)
        return classes if not codes or set(classes.tolist()) <= {"", *codes} else self.classes([heading], (), None)

    def outcomes(self, heading: str | None, stage: str = "pooled") -> tuple[Floats, str | None]:
        """1 for present, 0 for absent and NaN for unknown; and the column read, which is None for a store's catch."""
        if self.surveys and heading is None:
            return np.array([_caught(survey, stage) for survey in self.surveys]), None
        heading = self.table.require(heading) if heading else self.table.heading_for(Role.PRESENCE)
        if heading is None:
            raise FileError(
                f"Which column of {self.table.source} says whether the species was found? Name it with --presence."
                f" It has {some_of(list(self.table.columns), 12)}."
            )
        outcomes = self._yes_or_no(heading)
        if fished := self.table.find("fished"):
            effort = self._yes_or_no(fished)
            outcomes[(effort == 0) | (np.isnan(effort) & (outcomes == 0))] = np.nan
        return outcomes, heading

    def _yes_or_no(self, heading: str) -> Floats:
        cells = self.table.columns[heading]
        values = {text: yes_or_no(text) for text in set(cells)}
        rows = zip(self.table.places, cells, strict=True)
        if bad := [f"{place}: {quoted(text)}" for place, text in rows if values[text] is None]:
            raise FileError(
                f"{self.table.source}, column {quoted(heading)}, has {counted(len(bad), 'bad cell')}."
                f" {some_of(bad, 5)}. It takes 1 or 0, yes or no, present or absent, or a count; empty if unknown."
            )
        return np.array([values[text] for text in cells], dtype=float)


def read_reaches(data: "Data", options: ImportOptions | None = None, names: Sequence[str] = ()) -> Reaches:
    """A table's rows, or a store's trout surveys: those that are named, or else all."""
    with store_or_table(data, options) as opened:
        if isinstance(opened, Store):
            return Reaches.of_store(opened, names)
        if names:
            raise FileError("Surveys can be named in a store, but not in a table.")
        return Reaches.of_table(opened)


def second_table(data: "TableData", name: str, options: ImportOptions) -> DataTable:
    """A table beside the main one, such as the stations. Advice on it names its own options, as --stations-sheet."""

    def reworded(message: str) -> str:
        return re.sub(r"(?<= )--(?=(sheet|encoding)\b)", f"--{name}-", message)

    try:
        table = as_table(data, options)
    except FileError as error:
        raise FileError(reworded(str(error))) from None
    return replace(table, notes=list(map(reworded, table.notes)))


def yes_or_no(text: str) -> float | None:
    """1 for a word of presence or a count above 0; 0 for an absence; NaN if unknown; None if it is not understood."""
    word = bare_name(text).replace("_", " ")
    if word in _ANSWERS:
        return _ANSWERS[word]
    try:
        count = parse_number(text, comma="decimal")  # whichever the mark means, the count is above 0 or it is not
    except AnswerError:
        return None
    return float(count > 0) if count >= 0 else None


def _caught(survey: Survey, stage: str) -> float:
    """A stage is absent only if every trout was measured and none was of that stage."""
    catch = summarise_catch(replace(survey, answers=survey.observed))
    if catch is None or catch.trout == "unknown" or survey.answers.get("fished") == "no":
        return np.nan
    if stage == "pooled" or catch.trout == "absent":
        return float(catch.trout == "present")
    if catch.juveniles if stage == "juvenile" else catch.adults:
        return 1.0
    return 0.0 if catch.unmeasured == 0 else np.nan
