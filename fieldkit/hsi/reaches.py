"""The store's trout surveys, or any table, as the columns that a habitat model reads."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

import numpy as np

from fieldkit.errors import AnswerError, FileError, StoreError
from fieldkit.hsi.arithmetic.curves import Column, Floats
from fieldkit.hsi.scorer import bare_name, class_name
from fieldkit.importers.datatable import DataTable, survey_table
from fieldkit.importers.maps import ImportMap, maps_to_try, recognise
from fieldkit.scoring.catch import summarise_catch
from fieldkit.store import Store
from fieldkit.store.forms import find_form
from fieldkit.survey.fields import Field
from fieldkit.survey.form import EXTRA, Form, extra_key
from fieldkit.survey.numbers import parse_number
from fieldkit.survey.survey import Survey
from fieldkit.survey.wording import counted, quoted, some_of, squash

FORM = "trout"

Stage = Literal["pooled", "juvenile", "adult"]

_SITE = [
    place + ending
    for place in ("site", "station", "reach", "location", "point")
    for ending in ("", "_id", "_code", "_name", "_no", "_number")
]
_PRESENCE = ("present", "presence", "presence_absence", "occurrence", "trout_present", "trout_recorded", "trout")
_ANSWERS = {
    **dict.fromkeys(("present", "presence", "yes", "y", "true", "t", "p", "x", "+", "✓", "✔", "√", "☑"), 1.0),
    **dict.fromkeys(("absent", "absence", "no", "n", "false", "f", "a", "-", "none"), 0.0),
    **dict.fromkeys(("", "na", "n/a", "?", "unknown", "not fished", "unfished", "not sampled", "nv"), np.nan),
}
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")


def words_of(heading: str) -> list[str]:
    """`siteID_2` is site and id."""
    return [word.lower() for word in _WORD.findall(heading.removeprefix(EXTRA))]


@dataclass(frozen=True)
class Source:
    table: DataTable
    form: Form
    surveys: list[Survey] = field(default_factory=list)  # one for each row, if it comes from the store

    @classmethod
    def of_table(cls, table: DataTable) -> "Source":
        return cls(table, find_form(FORM, None))

    @classmethod
    def of_store(cls, store: Store, names: Sequence[str] = (), *, inferred: bool = False) -> "Source":
        found = map(store.survey, names) if names else store.surveys([entry.id for entry in store.entries(FORM)])
        surveys = list(found)
        if other := next((survey for survey in surveys if survey.form.name != FORM), None):
            raise StoreError(f"{other.title} is not a trout survey.")
        if not surveys:
            raise StoreError(f"{store.path} has no trout surveys yet. Import some, or give --table FILE.")
        return cls(survey_table(surveys, str(store.path), inferred=inferred), surveys[-1].form, surveys)

    @cached_property
    def _maps(self) -> list[ImportMap]:
        return maps_to_try(None, self.form)

    def field_of(self, heading: str) -> Field | None:
        """The form's field that a heading stands for: by key, by label, or as a known source names it."""
        if heading.startswith(EXTRA):
            return None
        mapped = [key for each in self._maps for key in each.columns.get(squash(heading), ())]
        named = self.form.match(heading)
        return self.field_for([named.key] if named else mapped)

    def field_for(self, keys: Iterable[str]) -> Field | None:
        return next((self.form.fields[key] for key in keys if key in self.form.fields), None)

    def first_of(self, names: Iterable[str]) -> str | None:
        return next(filter(None, map(self.table.find, names)), None)

    @cached_property
    def site_heading(self) -> str | None:
        ending = (name for name in self.table.columns if words_of(name)[-2:] in (["site", "id"], ["station", "id"]))
        return self.first_of(_SITE) or next(ending, None)

    @cached_property
    def date_heading(self) -> str | None:
        return self.table.find("date") or next((name for name in self.table.columns if "date" in words_of(name)), None)

    @cached_property
    def dates(self) -> list[str]:
        return self.table.dates_to_show(self.date_heading) if self.date_heading else self.cells(None)

    def cells(self, heading: str | None) -> list[str]:
        return self.table.columns.get(heading or "", [""] * len(self.table))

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
        found = self.first_of([*extras, name, name.removeprefix(EXTRA)]) or next(same_field, None)
        return [found] if found else []

    def gathered(self, headings: Sequence[str]) -> tuple[DataTable, str]:
        """A table of one column, which holds the first answer that each row has under these headings."""
        columns = [self.cells(heading) for heading in headings] or [self.cells(None)]
        cells = columns[0] if len(columns) == 1 else [next(filter(None, row), "") for row in zip(*columns, strict=True)]
        name = " or ".join(headings)
        return replace(self.table, columns={name: cells}), name

    def numbers(self, headings: Sequence[str]) -> Floats:
        table, name = self.gathered(headings)
        return np.array(table.numbers(name), dtype=float)

    def classes(
        self, headings: Sequence[str], known: Collection[str], own: Field | None, *, as_imported: bool = False
    ) -> Column:
        """With `as_imported`, a known source's classes are recoded as `import` would recode them."""
        table, name = self.gathered(headings)
        recoded = recognise(self._maps, self.table.columns).replacements(own.key) if own and as_imported else {}
        cells = table.columns[name]
        names = {text: class_name(recoded.get(text.casefold(), text), known, own) for text in set(cells)}
        return np.array([names[text] for text in cells])

    def column(self, heading: str, *, as_classes: bool = False) -> Column:
        """A column as its cells suggest. Classes take the form's spelling if it knows them all; 0 and 1 are classes."""
        own = self.field_of(heading)
        if not as_classes and self.table.is_numeric(heading):
            numbers = self.numbers([heading])
            if (own and own.is_numeric) or not set(numbers[~np.isnan(numbers)].tolist()) <= {0, 1}:
                return numbers
        codes = list(own.codes.meanings) if own and own.codes else []
        classes = self.classes([heading], codes, own)
        return classes if not codes or set(classes.tolist()) <= {"", *codes} else self.classes([heading], (), None)

    def outcomes(self, heading: str | None, stage: Stage = "pooled") -> tuple[Floats, str | None]:
        """1 for present, 0 for absent and NaN for unknown, with the column that says so; or none, for the catch."""
        if self.surveys and heading is None:
            return np.array([_caught(survey, stage) for survey in self.surveys]), None
        heading = self.table.require(heading) if heading else self.first_of(_PRESENCE)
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
        values = {text: _yes_or_no(text) for text in set(cells)}
        rows = zip(self.table.places, cells, strict=True)
        if bad := [f"{place}: {quoted(text)}" for place, text in rows if values[text] is None]:
            raise FileError(
                f"{self.table.source}, column {quoted(heading)}, has {counted(len(bad), 'bad cell')}."
                f" {some_of(bad, 5)}. It takes 1 or 0, yes or no, present or absent, or a count; empty if unknown."
            )
        return np.array([values[text] for text in cells], dtype=float)


def _yes_or_no(text: str) -> float | None:
    word = bare_name(text).replace("_", " ")
    if word in _ANSWERS:
        return _ANSWERS[word]
    try:
        count = parse_number(text, comma="decimal")  # whichever the mark means, the count is above 0 or it is not
    except AnswerError:
        return None
    return float(count > 0) if count >= 0 else None


def _caught(survey: Survey, stage: Stage) -> float:
    """A stage is absent only if every trout was measured and none was of that stage."""
    catch = summarise_catch(replace(survey, answers=survey.observed))
    if catch is None or catch.trout == "unknown" or survey.answers.get("fished") == "no":
        return np.nan
    if stage == "pooled" or catch.trout == "absent":
        return float(catch.trout == "present")
    if catch.juveniles if stage == "juvenile" else catch.adults:
        return 1.0
    return 0.0 if catch.unmeasured == 0 else np.nan
