"""What each column of a table is taken for."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache

from fieldkit.errors import AnswerError, FileError
from fieldkit.importers.layout import Meaning
from fieldkit.importers.made_columns import dates_of, from_template, marked_as_utc, summed
from fieldkit.importers.maps import PLACEHOLDER, ImportMap
from fieldkit.importers.options import ImportOptions
from fieldkit.importers.places import AXES, find_positions, with_easting_first
from fieldkit.importers.roles import COORDINATES, NAMES, Role, has_role, heading_for, likeliest, readings_of, words_of
from fieldkit.importers.spellings import (
    ID,
    Lookup,
    Named,
    field_named,
    fields_of,
    is_from_a_phone,
    key_for,
    row_fields_of,
    without_groups,
)
from fieldkit.importers.table import FileColumn, FileTable
from fieldkit.survey.dates import is_date
from fieldkit.survey.fields import Field
from fieldkit.survey.form import COMPUTED, EXTRA, ROW, Form, Section, extra_key
from fieldkit.survey.numbers import is_number
from fieldkit.survey.units import find_unit
from fieldkit.survey.wording import as_argument, quoted, some_of, squash, suggestion

AS_EXTRA = "extra"  # what --column is given, to keep a column out of the form's fields

_KEYS_BY_ROLE = {
    "site": Role.SITE,
    "date": Role.DATE,
    "river": Role.RIVER,
    "surveyor": Role.SURVEYOR,
    "notes": Role.NOTE,
}


def meaning_for(forms: Sequence[Form], maps: Iterable[ImportMap], options: ImportOptions) -> Meaning:
    """How headings are told from other cells."""
    mapped = set(map(squash, options.columns)).union(*(each.headings for each in maps))
    lookups = [fields_of(forms[0]), *(row_fields_of(forms[0], each) for each in forms[0].sections if each.repeats)]

    @cache
    def meaning(heading: str) -> str | None:
        if not 0 < len(heading) < 200 or heading[0].isdigit():
            return squash(heading) if squash(heading) in mapped else None
        if key := key_for(heading, forms):
            return key
        names = [heading, *without_groups(heading)[-1:]]
        if named := next(filter(None, (field_named(name, lookup) for name in names for lookup in lookups)), None):
            return named.field.key
        is_known = has_role(names[-1], Role.SITE, Role.KEY, Role.PARENT_KEY, Role.DATE, *COORDINATES, whole=True)
        return squash(heading) if is_known or squash(heading) in mapped or has_role(heading, Role.SITE) else None

    return meaning


@dataclass
class Assignment:
    columns: dict[str, FileColumn] = field(default_factory=dict)  # by key
    defaults: dict[str, FileColumn] = field(default_factory=dict)
    units: dict[str, str] = field(default_factory=dict)  # by key, where the file or an option gives one
    parts: dict[str, list[FileColumn]] = field(default_factory=dict)  # by key, the columns that one was made from
    extras: list[str] = field(default_factory=list)  # the keys of columns that nothing accounts for
    notes: list[str] = field(default_factory=list)
    forgiving: tuple[str, ...] = ()  # keys whose rare impossible numbers are kept as written, and not refused


def said_of(column: FileColumn, settings: Iterable[tuple[str, str]]) -> str | None:
    """What an option that goes by headings says of a column."""
    return next((value for heading, value in settings if squash(heading) == squash(column.heading)), None)


class Assigner:
    """Gives a table's columns to keys, the surest first. `spare` holds those that have none yet."""

    def __init__(self, table: FileTable, forms: Sequence[Form], options: ImportOptions) -> None:
        self.table, self.forms, self.form, self.options = table, forms, forms[0], options
        self.result = Assignment()
        self.spare = [column for column in table.columns if said_of(column, options.columns.items()) is None]
        self.has_groups = is_from_a_phone([column.heading for column in table.columns])

    def rows(self, section: Section) -> Assignment:
        """The columns that hold a repeating section's cells, under the keys of its first row."""
        lookup = row_fields_of(self.form, section)
        for column in self.table.columns:
            if (told := said_of(column, self.options.columns.items())) and (named := field_named(told, lookup)):
                self._claim(named.field.key.replace(ROW, "1"), column, _unit_in_heading(column))
        self._by_spelling(lookup)
        self._check_units()
        return self.result

    def unexplained(self) -> list[FileColumn]:
        """The spare columns that are neither a field of the form nor have any role."""
        roles = (*NAMES, *COORDINATES, Role.KEY, Role.PARENT_KEY, Role.PERIOD, Role.TIME, Role.REPLICATE, Role.LABEL)
        names = {column: self._names(column)[-1] for column in self.spare}
        return [
            column
            for column, name in names.items()
            if not (has_role(name, *roles, Role.GROUPING) or field_named(name, fields_of(self.form)))
        ]

    def names(self) -> Assignment:
        """The site and the date alone."""
        for column in self.table.columns:
            key = said_of(column, self.options.columns.items()) or key_for(column.heading, self.forms)
            if key in ("site", "date"):
                self._claim(key, column)
        self._by_role(("site", "date"))
        return self.result

    def visits(self, mapping: ImportMap) -> Assignment:
        """Every column. Those that nothing accounts for are extras."""
        self._as_told()
        self._by_map(mapping)
        for column in list(self.spare):
            if key := key_for(column.heading, self.forms):
                self.spare.remove(column)
                if not key.startswith(COMPUTED):
                    self._claim(key, column)
        self._by_spelling(fields_of(self.form))
        self._positions()
        self._by_role(_KEYS_BY_ROLE)
        self._date_from_time()
        self._date_from_parts()
        self._mark_times_in_utc()
        self._name_the_records()
        self._check_units()
        for column in self.spare if mapping.keep_other_columns else ():
            self._keep_as_extra(column)
        return self.result

    def _has(self, key: str) -> bool:
        return key in self.result.columns or key in self.result.defaults

    def _names(self, column: FileColumn) -> list[str]:
        return [column.heading, *(without_groups(column.heading) if self.has_groups else ())]

    def _claim(self, key: str, column: FileColumn, unit: str = "") -> None:
        other = self.result.columns.setdefault(key, column)
        if other.cells != column.cells:
            raise self._either(key, [other, column])
        if column in self.spare:
            self.spare.remove(column)
        if unit := said_of(column, self.options.units.items()) or column.unit or unit:
            self.result.units[key] = unit

    def _either(self, key: str, columns: Sequence[FileColumn]) -> FileError:
        one, other = columns[0].heading, columns[1].heading
        advice = "Rename or remove one"
        if squash(one) != squash(other):
            advice = f"To take the first, add --column {as_argument(f'{other}={AS_EXTRA}')}"
        headings = f"{quoted(one)} and {quoted(other)}"
        return FileError(f"The headings {headings} both mean {key}, and their values differ. {advice}.")

    def _as_told(self) -> None:
        for column in self.table.columns:
            told = said_of(column, self.options.columns.items())
            if told == AS_EXTRA:
                self._keep_as_extra(column)
            elif told in AXES:
                self.spare.append(replace(column, heading=told))
            elif told:
                try:
                    key = ID if told == ID else self.form.require(told).key
                except AnswerError as error:
                    raise FileError(f"--column {column.heading}={told}: {error}") from None
                self._claim(key, column, _unit_in_heading(column))

    def _by_map(self, mapping: ImportMap) -> None:
        names = mapping.respelt(column.heading for column in self.table.columns)
        by_name = dict(zip(names, self.table.columns, strict=True))
        added_up = {squash(heading) for headings in mapping.sums.values() for heading in headings}
        for name, column in zip(names, self.table.columns, strict=True):
            if column in self.spare and (name in mapping.columns or name in added_up):
                self.spare.remove(column)
                for key in mapping.columns.get(name, ()):
                    self._claim(key, column)

        def sources(headings: Iterable[str]) -> dict[str, FileColumn]:
            if lacking := [heading for heading in headings if squash(heading) not in by_name]:
                raise FileError(f"The map {mapping.name} needs a column {quoted(lacking[0])}, which the file lacks.")
            return {heading: by_name[squash(heading)] for heading in headings}

        for made, templates in ((self.result.columns, mapping.build), (self.result.defaults, mapping.defaults)):
            for key, template in templates.items():
                parts = sources(PLACEHOLDER.findall(template))
                self.result.parts[key] = list(parts.values())
                in_order = with_easting_first(template, parts, self.options)
                made[key] = from_template(key, in_order, parts, mapping, len(self.table))
        for key, headings in mapping.sums.items():
            self.result.parts[key] = list(sources(headings).values())
            self.result.columns[key] = summed(key, self.result.parts[key])

    def _by_spelling(self, lookup: Lookup) -> None:
        found: dict[str, dict[FileColumn, Named]] = {}
        for column in self.spare:
            named = next(filter(None, (field_named(name, lookup) for name in self._names(column))), None)
            if named and any(column.cells) and not self._has(key := named.field.key.replace(ROW, "1")):
                found.setdefault(key, {})[column] = named
        for key, columns in found.items():
            ranks = {column: self._rank(column, named) for column, named in columns.items()}
            best = [column for column in columns if ranks[column] == min(ranks.values())]
            if len({columns[column].unit for column in best}) < len(best) and best[0].cells != best[1].cells:
                raise self._either(key, best)
            self._claim(key, best[0], columns[best[0]].unit)

    @staticmethod
    def _rank(column: FileColumn, named: Named) -> tuple[bool, int]:
        unit = column.unit or named.unit
        return bool(unit) and not named.field.takes_unit(unit), named.rank

    def _check_units(self) -> None:
        """A column in a unit that cannot be converted is another measurement. One that is not known is asked about."""
        for key, unit in list(self.result.units.items()):
            cell, column = self.form.find(key), self.result.columns[key]
            if not (cell and cell.unit):
                del self.result.units[key]
            elif not cell.takes_unit(unit):
                if said_of(column, self.options.units.items()) or not (find_unit(unit) or self.options.keep_as_extras):
                    raise _unknown_unit(column, cell, unit)
                del self.result.units[key], self.result.columns[key]
                self.spare.append(column)
                self.result.notes.append(f"{quoted(column.heading)} is not taken as {key}, which is in {cell.unit}.")

    def _positions(self) -> None:
        keys = [key for key, cell in self.form.fields.items() if cell.kind == "position"]
        given = {key: self.result.columns[key] for key in keys if key in self.result.columns}
        found, notes = find_positions(keys, given, self.spare, self.options)
        self.result.notes += notes
        for key, (column, parts) in found.items():
            self.result.columns[key] = column
            self.result.parts[key] = [*self.result.parts.get(key, ()), *parts]
            self.spare = [each for each in self.spare if each not in parts]

    def _by_role(self, keys: Iterable[str]) -> None:
        for key in keys:
            if key in self.form.fields and not self._has(key):
                spare = [column for column in self.spare if any(column.cells) and (key != "date" or _has_dates(column))]
                by_name = {name: column for column in spare for name in self._names(column)}
                names = likeliest(_KEYS_BY_ROLE[key], by_name, whole=key == "notes")
                best = list(dict.fromkeys(by_name[name] for name in names))
                if key == "date" and len(best) > 1 and best[0].cells != best[1].cells:
                    raise self._either(key, best)
                if best:
                    self._claim(key, best[0])

    def _date_from_time(self) -> None:
        """A GPS waypoint's `time` holds its date too."""
        times = set(self.result.columns["time"].cells) - {""} if "time" in self.result.columns else set()
        if times and "date" in self.form.fields and not self._has("date") and all(map(is_date, times)):
            self.result.columns["date"] = self.result.columns.pop("time")

    def _date_from_parts(self) -> None:
        by_name = {squash(column.heading): column for column in self.spare}
        parts = [by_name[name] for name in ("year", "month", "day") if name in by_name]
        if len(parts) == 3 and "date" in self.form.fields and not self._has("date"):
            self.result.columns["date"], self.result.parts["date"] = dates_of(*parts), parts
            self.spare = [column for column in self.spare if column not in parts]

    def _mark_times_in_utc(self) -> None:
        """A heading may say so. ArcGIS keeps every date and time in UTC, and Survey123's exports do not say so."""
        is_survey123 = {"objectid", "globalid"} <= {squash(column.heading) for column in self.table.columns}
        for key in self.result.columns.keys() & {"date", "time"}:
            column = self.result.columns[key]
            if "utc" in words_of(f"{column.heading} {column.unit}") or (is_survey123 and key == "date"):
                self.result.columns[key] = marked_as_utc(column)

    def _take_an_id(self) -> None:
        """A phone's key; or a sample's name, where the site and date do not tell the records apart."""
        naming = [self.result.columns[key].cells for key in ("site", "date") if key in self.result.columns]
        is_needed = not self._has("site") or len(set(zip(*naming, strict=True))) < len(self.table)
        for column in filter(_names_each_record, self.spare):
            is_a_key = has_role(column.heading, Role.KEY) and all(re.search(r"\d", cell) for cell in column.cells)
            if is_a_key or (is_needed and has_role(column.heading, Role.KEY, Role.SAMPLE)):
                self._claim(ID, column)
                return

    def _name_the_records(self) -> None:
        if not self._has(ID) and self.form.kind == "survey":
            self._take_an_id()
        spare = {column.heading: column for column in self.spare}
        if not self._has("site") and (name := heading_for(Role.ID, spare)) and squash(name) == "name":
            self._claim("site", spare[name])
        if not (self._has("site") or self._has(ID)):
            found = some_of([quoted(column.heading) for column in self.table.columns])
            raise FileError(f"There is no heading 'site' or 'id' among {found}. Say which with --column HEADING=site.")

    def _keep_as_extra(self, column: FileColumn) -> None:
        if not any(column.cells):
            return
        key = extra_key(f"{column.heading} ({column.unit})" if column.unit else column.heading)
        if self.result.columns.setdefault(key, column).cells != column.cells:
            raise self._either(key, [self.result.columns[key], column])
        self.result.extras.append(key)
        hint = suggestion(key.removeprefix(EXTRA), self.form.fields.keys() - self.result.columns.keys(), 0.86)
        if hint and column in self.spare and not field_named(column.heading, fields_of(self.form)):
            self.result.notes.append(f"{quoted(column.heading)} is not a field of the form.{hint}")


def _unit_in_heading(column: FileColumn) -> str:
    return next((each.unit.name if each.unit else each.written_unit for each in readings_of(column.heading)), "")


def _unknown_unit(column: FileColumn, cell: Field, unit: str) -> FileError:
    say_which = as_argument(f"{column.heading}={cell.unit}")
    return FileError(
        f"{quoted(column.heading)} is in {quoted(unit)}, which is not a unit that {cell.key} can be converted from."
        f" Say what it is, as in --unit {say_which}, or keep the column as written with --keep-as-extras."
    )


def _has_dates(column: FileColumn) -> bool:
    """A heading that is plainly the date's is believed. One that only may be needs a date under it."""
    return has_role(column.heading, Role.DATE, whole=True) or any(map(is_date, column.cells[:200]))


def _names_each_record(column: FileColumn) -> bool:
    """Not a visit's number, which every other site and file has too."""
    names = set(column.cells)
    return len(names) == len(column.cells) and all(len(name) > 1 and not is_number(name) for name in names)
