"""What an IAC command or function works on: a store or a table, with the settings of the network."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from fieldkit.errors import ModelError
from fieldkit.iac.datasets import Dataset, NetworkSettings, store_dataset, table_dataset
from fieldkit.importers.datatable import DataTable
from fieldkit.importers.roles import what_was_taken
from fieldkit.overwrite import check_outputs
from fieldkit.scoring import Rulebook
from fieldkit.scoring.marks import inferred_marks
from fieldkit.store import Store
from fieldkit.store.forms import find_form
from fieldkit.store.selection import ids_by_form
from fieldkit.writers.endings import check_ending
from fieldkit.writers.tables import TABLE_FORMATS

Query = str | Mapping[str, str]  # the name of a record, or some values by their fields


@dataclass(frozen=True)
class StoreInput:
    store: Store
    settings: NetworkSettings
    form: str | None = None

    @cached_property
    def rulebook(self) -> Rulebook:
        return Rulebook.beside(self.store.path)

    def dataset(self, form: str | None = None) -> Dataset:
        return store_dataset(self.store, form or self._only_form(), self.settings)

    def with_query(self, query: Query) -> tuple[Dataset, int]:
        """The records to search, and the one among them that is the query."""
        if isinstance(query, str):
            survey = self.store.survey(query)
            dataset = self.dataset(survey.form.name)
            return dataset, dataset.ids.index(survey.id)
        dataset = store_dataset(self.store, self._only_form(list(query)), self.settings, query)
        return dataset, len(dataset.ids) - 1

    def ids_by_form(self, names: Sequence[str] = ()) -> dict[str, list[str]]:
        """The ids of the named surveys, or of all."""
        return ids_by_form(self.store, self.form, [self.store.survey(name).id for name in names] if names else None)

    def _only_form(self, keys: Sequence[str] = ()) -> str:
        """The store's one form, or the one that has all these keys."""
        forms = list(self.ids_by_form())
        fitting = [name for name in forms if all(map(find_form(name, self.store).match, keys))] or forms
        if len(fitting) > 1:
            raise ModelError(f"The store has surveys of several forms ({', '.join(fitting)}). Choose one with --form.")
        return fitting[0]


@dataclass(frozen=True)
class TableInput:
    table: DataTable
    settings: NetworkSettings
    group: str | None = None  # the column of sites, if the user has named it
    path: Path | None = None
    tell: Callable[[str], None] | None = None  # is told what each column was taken for

    def dataset(self, query: Mapping[str, str] | None = None) -> Dataset:
        dataset = table_dataset(self.table, self.settings, query, self.group)
        if self.tell:
            taken = {"the site": list(dataset.site_columns), "fields": list(dataset.database.clusters)}
            taken["marks of inferred values"] = list(inferred_marks(self.table))
            self.tell(what_was_taken(self.table.columns, taken))
        return dataset

    def with_query(self, query: Query) -> tuple[Dataset, int]:
        """The records to search, and the one among them that is the query."""
        if isinstance(query, str):
            dataset = self.dataset()
            return dataset, dataset.row(query)
        dataset = self.dataset(query)
        return dataset, len(dataset.ids) - 1


NetworkInput = StoreInput | TableInput


def check_table_output(data: NetworkInput, out: Path) -> None:
    """Before the work starts: the file is named as a table is, and would not replace the input."""
    check_ending(out, TABLE_FORMATS)
    check_outputs([out], [data.path] if isinstance(data, TableInput) else [])
