"""The surveys that a file holds, once it has been read and before anything is stored."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from fieldkit.errors import FieldkitError
from fieldkit.importers import repeats
from fieldkit.importers.answers import Cells, ParsedCells
from fieldkit.importers.maps import ImportMap
from fieldkit.importers.repeats import Row
from fieldkit.importers.spellings import FORM, ID
from fieldkit.importers.table import FileTable
from fieldkit.importers.uses import ColumnUse
from fieldkit.store.identity import heads_in, is_issued
from fieldkit.survey.form import CONFLICT, VERSION, Section
from fieldkit.survey.wording import counted

_NAMING = (ID, FORM, VERSION, "site", "date")


class ImportRefusedError(FieldkitError):
    def __init__(self, path: Path, problems: list[str], advice: str = "") -> None:
        lines = [f"Nothing was imported. {path} has {counted(len(problems), 'problem')}:", *problems, advice]
        super().__init__("\n".join(filter(None, lines)))
        self.problems = problems


@dataclass(frozen=True)
class Incoming:
    """One survey of a file. `values` has a key for each of the file's columns, with None for an empty cell."""

    place: str
    id: str | None
    values: dict[str, str | None]
    defaults: dict[str, str | None]
    conflicts: dict[str, list[str | None]]
    has_issued_id: bool  # rather than a reference of the source's own
    is_export: bool
    version: tuple[str, ...]  # of an export: how the ids of the survey's latest changes started
    whole_sections: tuple[str, ...] = ()  # how the keys start of the repeating sections that it gives every row of


@dataclass
class ParsedFile:
    table: FileTable  # of the visits
    mapping: ImportMap
    cells: ParsedCells
    extras: list[str]
    uses: list[ColumnUse]
    rows: dict[Section, list[list[Row]]] = field(default_factory=dict)  # of each visit, from tables of their own

    def __len__(self) -> int:
        return len(self.table)

    def __iter__(self) -> Iterator[Incoming]:
        return self._records(self.cells.columns)

    def outlines(self) -> Iterator[Incoming]:
        """The records with only what says which survey each one is."""
        return self._records({key: cells for key, cells in self.cells.columns.items() if key in _NAMING})

    def are_alike(self, record: int, other: int) -> bool:
        lists: Sequence[Sequence[object]] = (*self.cells.columns.values(), *self.rows.values())
        return all(each[record] == each[other] for each in lists)

    def _records(self, columns: Mapping[str, Cells]) -> Iterator[Incoming]:
        disputed = [key for key in columns if key.startswith(CONFLICT)]
        blank: dict[str, str | None] = dict.fromkeys(columns)
        for record, (_, *cells) in enumerate(zip(self.table.places, *columns.values(), strict=True)):
            values = blank.copy()  # filling a copy is quicker than growing a new one
            values.update(zip(columns, cells, strict=True))
            id_, names_its_form = values.pop(ID, None), bool(values.pop(FORM, None))
            version = heads_in(values.pop(VERSION, None) or "")
            conflicts = {key.removeprefix(CONFLICT): json.loads(both) for key in disputed if (both := values.pop(key))}
            conflicts = {key: both for key, both in conflicts.items() if not values.get(key)}  # a value settles one
            for section, rows in self.rows.items():
                values.update(repeats.numbered(rows[record], section))
            vouched_for = names_its_form or ID in self.mapping.build
            yield Incoming(
                self.table.record_at(record),
                id_,
                values,
                {key: cells[record] for key, cells in self.cells.defaults.items()},
                conflicts,
                has_issued_id=bool(id_ and vouched_for and is_issued(id_)),
                is_export=bool(id_ and names_its_form),
                version=version,
                whole_sections=tuple(map(repeats.start_of, self.rows)),
            )
