"""Surveys or a table as an IAC database, with the names that its records and fields go by."""

import math
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain

import numpy as np

from fieldkit.errors import ModelError
from fieldkit.iac.arithmetic.database import Cell, Database
from fieldkit.iac.arithmetic.dynamics import Parameters
from fieldkit.iac.arithmetic.records import UNKNOWN, Kind, clusters_from
from fieldkit.importers.datatable import DataTable
from fieldkit.importers.roles import COORDINATES, NAMES, Role, has_role, headings_for
from fieldkit.scoring.marks import inferred_marks, without_inferred
from fieldkit.store import Store
from fieldkit.store.forms import find_form
from fieldkit.survey.dates import is_date
from fieldkit.survey.fields import Field
from fieldkit.survey.form import EXTRA, INFERRED, RECORDED, Form, Section
from fieldkit.survey.numbers import format_number
from fieldkit.survey.survey import Survey, parse_edits
from fieldkit.survey.wording import quoted, squash, suggestion

_MOST_CATEGORIES = 200


@dataclass(frozen=True)
class NetworkSettings:
    parameters: Parameters = field(default_factory=Parameters)
    ignore: Sequence[str] = ()  # fields that take no part
    random_state: int = 0


@dataclass(frozen=True, eq=False)
class Dataset:
    """The records of one form or table, which are numbered from 0 in every list here."""

    database: Database
    names: list[str]  # what to call each record
    ids: list[str]
    sites: list[str]  # "" where unknown
    site_columns: Mapping[str, Sequence[str]]  # every column that names sites, by its heading
    form: Form | None = None

    @classmethod
    def empty(cls) -> "Dataset":
        return cls(Database({}), [], [], [], {})

    def short_name(self, record: int) -> str:
        return self.sites[record] or self.ids[record]

    def field(self, name: str) -> str:
        """The field that a user means."""
        clusters = self.database.clusters
        cell = self.form.match(name) if self.form else None
        by_squashed = {squash(key): key for key in clusters}
        key = cell.key if cell else by_squashed.get(squash(name)) or by_squashed.get(squash(EXTRA + name))
        if key is None or key not in clusters:
            reason = "Names, dates, positions, notes and details of procedure take no part."
            raise ModelError(f"The network has no field {quoted(name)}.{suggestion(name, clusters) or f' {reason}'}")
        return key

    def value(self, cell: Cell) -> str:
        record, key = cell
        return self.database.clusters[key].value_at(record) or ""

    def records(self, ids: Iterable[str]) -> list[int]:
        numbers = {id_: record for record, id_ in enumerate(self.ids)}
        return [numbers[id_] for id_ in ids]

    def row(self, name: str) -> int:
        """A table's record, by its site or by its row in the file."""
        for found in (
            [n for n, site in enumerate(self.sites) if site == name],
            [n for n, id_ in enumerate(self.ids) if id_ == f"row {name}"],
        ):
            if len(found) == 1:
                return found[0]
        raise ModelError(f"{quoted(name)} is neither a site with one row nor a row number. Or give KEY=VALUE pairs.")

    def cells(self, records: Iterable[int], fields: Sequence[str] = (), *, known: bool) -> list[Cell]:
        """The answered cells of some records, or else their empty ones, in the named fields or in all."""
        chosen = np.fromiter(records, np.intp)
        clusters = [self.database.clusters[self.field(name)] for name in fields] or self.database.clusters.values()
        return [(r, c.name) for c in clusters for r in chosen[(c.answers[chosen] != UNKNOWN) == known].tolist()]


def _is_label(table: DataTable, heading: str) -> bool:
    """Whether a column says which record this is, or where or by whom it was made, and not what was found."""
    if heading.startswith(INFERRED):  # an export's notes on its inferred cells
        return True
    if has_role(heading, *NAMES, Role.LABEL, Role.SURVEYOR, Role.NOTE) or has_role(heading, *COORDINATES, whole=True):
        return True
    return has_role(heading, *COORDINATES) and table.is_numeric(heading)


def _site_columns(table: DataTable) -> dict[str, Sequence[str]]:
    """The columns that name sites, likeliest first. An empty one names none."""
    return {name: table.columns[name] for name in headings_for(Role.SITE, table.columns) if any(table.columns[name])}


def _column_kind(table: DataTable, name: str) -> Kind | None:
    """None for names, dates, coordinates and notes, which take no part."""
    counts = Counter(filter(None, table.columns[name]))
    if _is_label(table, name) or (counts and all(map(is_date, list(counts)[:20]))):
        return None
    if table.is_numeric(name):
        return "number"
    mostly_unique = counts.total() >= 20 and len(counts) > 0.8 * counts.total()
    return None if mostly_unique or len(counts) > _MOST_CATEGORIES else "category"


def _columns(table: DataTable, ignored: Collection[str]) -> tuple[dict[str, Kind], list[Sequence[str]]]:
    """The columns that take part, each with one spelling for each of its values."""
    kinds = {name: kind for name in table.columns if name not in ignored and (kind := _column_kind(table, name))}
    columns: list[Sequence[str]] = []
    for name, kind in kinds.items():
        if kind == "number":
            numbers = table.numbers(name)
            texts = {number: format_number(number) for number in set(numbers) if not math.isnan(number)}
            columns.append([texts.get(number, "") for number in numbers])
        else:
            commonest = {text.casefold(): text for text, _ in reversed(Counter(table.columns[name]).most_common())}
            columns.append([commonest[text.casefold()] for text in table.columns[name]])
    return kinds, columns


def table_dataset(
    table: DataTable, settings: NetworkSettings, query: Mapping[str, str] | None = None, group: str | None = None
) -> Dataset:
    """`query`, if given, becomes the last record. `group` names the column of sites, in place of the usual ones.

    Cells that are marked as inferred are left out, as they are from surveys.
    """
    table, marks = without_inferred(table), inferred_marks(table)
    if query:
        asked = {table.require(name): text.strip() for name, text in query.items()}
        columns = {name: [*cells, asked.get(name, "")] for name, cells in table.columns.items()}
        table = DataTable(table.source, columns, [*table.places, "the query"], table.conventions)
    if group:
        heading = table.require(group)
        site_columns: Mapping[str, Sequence[str]] = {heading: table.columns[heading]}
    else:
        site_columns = _site_columns(table)
    kinds, texts = _columns(table, {*map(table.require, settings.ignore), *site_columns, *marks})
    if not kinds:
        raise ModelError(
            f"{table.source} has only names, dates, coordinates or notes, so there is nothing to infer from."
        )
    database = Database(
        clusters_from(kinds, zip(*texts, strict=True)), {}, settings.parameters, None, settings.random_state
    )
    sites = list(next(iter(site_columns.values()), [""] * len(table)))
    names = [f"{place} ({site})" if site else place for place, site in zip(table.places, sites, strict=True)]
    return Dataset(database, names, table.places, sites, site_columns)


def _field_kind(cell: Field) -> Kind | None:
    if cell.procedural or cell.key.startswith(RECORDED):
        return None
    if cell.codes:
        return "category" if cell.most == 1 else "set"
    return "number" if cell.is_numeric else None


def _places(section: Section) -> int:
    """How many places along the river a section has. A last column for the whole site is not one."""
    return len(section.columns) - 1 if section.has_last else len(section.columns)


def _grid(form: Form, keys_in_network: Collection[str]) -> dict[str, list[str]]:
    """The keys along each row of the RHS spot-checks, or of another form's widest section that is laid out like them.

    A row is named with * for the spot-check's number, as in `spot.*.flow`.
    """
    sections = [section for section in form.sections if not section.across and _places(section) > 2]
    if not sections:
        return {}
    section = max(sections, key=lambda section: len(section.columns))
    grid = {}
    for line in section.lines:
        keys = [cell.key for cell in line.fields[: _places(section)] if cell]
        if all(key in keys_in_network for key in keys):
            grid[re.sub(r"(?<=\.)\d+(?=\.)", "*", keys[0], count=1)] = keys
    return grid


def survey_dataset(form: Form, surveys: Iterable[Survey], settings: NetworkSettings) -> Dataset:
    """The observations of some surveys, read one at a time. Values that were inferred are left out."""
    ignored = {cell.key if (cell := form.match(name)) else EXTRA + name.lower() for name in settings.ignore}
    kinds = {key: kind for key, cell in form.fields.items() if key not in ignored and (kind := _field_kind(cell))}
    ids: list[str] = []
    names, sites, extras = [], [], []

    def rows() -> Iterator[Iterable[str | None]]:
        for survey in surveys:
            answers = survey.observed
            ids.append(survey.id)
            names.append(survey.title)
            sites.append(survey.site or "")
            extras.append({key: answers[key] for key in answers.keys() - form.fields.keys() if key.startswith(EXTRA)})
            if survey.form.hash != form.hash:  # another version may use a key for something else
                answers = {
                    k: v
                    for k, v in answers.items()
                    if (cell := survey.form.fields.get(k)) and _field_kind(cell) == kinds.get(k)
                }
            yield map(answers.get, kinds)

    clusters = clusters_from(kinds, rows())
    columns = {key: [row.get(key, "") for row in extras] for key in sorted({key for row in extras for key in row})}
    extra_table = DataTable("The store", columns, names)
    extra_kinds, texts = _columns(extra_table, ignored)
    clusters |= clusters_from(extra_kinds, zip(*texts, strict=True))
    if unknown := ignored - form.fields.keys() - columns.keys():
        raise ModelError(f"There is no field {quoted(min(unknown).removeprefix(EXTRA))} to ignore.")
    database = Database(clusters, _grid(form, kinds), settings.parameters, None, settings.random_state)
    return Dataset(database, names, ids, sites, {"site": sites, **_site_columns(extra_table)}, form)


def store_dataset(
    store: Store, form: str, settings: NetworkSettings, query: Mapping[str, str] | None = None
) -> Dataset:
    """Every survey of a form. `query`, if given, becomes the last record."""
    latest = find_form(form, store)
    surveys: Iterable[Survey] = store.surveys(entry.id for entry in store.entries(latest.name))
    if query:
        blank = Survey("query", latest, {})
        surveys = chain(surveys, [blank.with_values(parse_edits(blank, query))])
    return survey_dataset(latest, surveys, settings)
