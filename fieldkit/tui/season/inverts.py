"""Invertebrate indices from a file of taxon counts."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from fieldkit.errors import FieldkitError, StoreError
from fieldkit.importers.datatable import read_data_table
from fieldkit.importers.files import sheets_in
from fieldkit.importers.outline import Outline
from fieldkit.inverts.arithmetic.british import british_names
from fieldkit.inverts.assessment import Assessed, assess_counts
from fieldkit.inverts.columns import CountColumns
from fieldkit.inverts.report import assessed_lines, attached_lines
from fieldkit.inverts.saving import save_results
from fieldkit.inverts.tolerances import find_tolerances
from fieldkit.store import Store
from fieldkit.store.settings import settings_at
from fieldkit.survey.wording import quoted
from fieldkit.tui.jobs import Job, run_job
from fieldkit.tui.picker import PickerScreen
from fieldkit.tui.screens import Item, PageScreen
from fieldkit.tui.season.context import Blocks, Home, choose, on_screen, with_reason
from fieldkit.tui.season.importing import TABLE_FILES
from fieldkit.tui.season.questions import FilePreview
from fieldkit.tui.season.writing import TABLES, save

_ROLES = {
    "taxon": "the names of the taxa",
    "count": "the counts, in a long table",
    "counts": "one sample's counts",
    "sample": "what tells samples apart",
    "site": "the site",
    "date": "the date",
    "factor": "a subsample's factor",
    "fraction": "a subsample's fraction",
    "percent": "a subsample's percentage",
    "exclude": "a mark on rows to exclude",
    "not-distinct": "a mark on taxa that are not distinct",
    "ignore": "left out",
}
_TOLERANCES = (None, "hilsenhoff-1988", "nysdec-2009")


def indices(home: Home) -> None:
    def chosen(path: Path) -> None:
        home.fieldkit.open_screen(preview := CountsScreen(home, path))
        preview.read_again()

    heading, intro = "Invertebrate indices", "Choose a file of taxon counts, long or wide."
    picker = PickerScreen(heading, chosen, start=home.folder, endings=TABLE_FILES, intro=intro, stays=True)
    home.fieldkit.open_screen(picker)


class CountsScreen(FilePreview):
    def __init__(self, home: Home, path: Path) -> None:
        super().__init__(f"Invertebrate indices from {path.name}", path)
        self.home, self.path = home, path
        self.assessed: Assessed | None = None
        self.tolerances: str | None = None
        self.with_british = False

    def read(self) -> None:
        outline = self.outline = Outline()

        def work(job: Job) -> Assessed:
            options = replace(self.options, project=settings_at(job.path))
            with suppress(FieldkitError), sheets_in(self.path, len, options) as sheets:
                outline.sheets = [sheet.title for sheet in sheets]
            table = read_data_table(self.path, replace(options, columns={}))
            outline.examples = {
                name: list(dict.fromkeys(filter(None, cells)))[:3] for name, cells in table.columns.items()
            }
            by_role = {role: heading for heading, role in options.columns.items()}
            uses = {heading: role for heading, role in options.columns.items() if role not in ("taxon", "count")}
            return assess_counts(
                table,
                find_tolerances(self.tolerances, None, self.path, options) if self.tolerances else None,
                CountColumns(by_role.get("taxon"), by_role.get("count"), uses=uses),
                convention="scored",
                ten_max=False,
                index=None,
                also=british_names(["bmwp", "whpt"] if self.with_british else []),
            )

        def show(assessed: Assessed) -> None:
            self.assessed = assessed
            self.was_read(None)

        self.assessed = None
        run_job(self.fieldkit, f"Reading {self.path.name}", work, show, failed=self.was_read, only_reads=True)

    def summary(self) -> Sequence[str]:
        return ["The file was read.", *self.assessed.how_read] if self.assessed else []

    def details(self) -> Blocks:
        return on_screen(assessed_lines(self.assessed, explain=True)) if self.assessed else []

    def next_step(self) -> tuple[str, Callable[[], None]]:
        return "Show the indices", self._show

    def _show(self) -> None:
        app, assessed = self.fieldkit, self.assessed
        assert assessed

        def write(job: Job, store: Store, path: Path) -> Sequence[str]:
            save_results(assessed, path, None, update=False, reason=None)
            return []

        keys: dict[str, tuple[str, Callable[[], None]]] = {
            "^S": ("save", partial(save, self.home, "the indices", "indices.xlsx", TABLES, write)),
            "^A": ("store in the QHEI surveys", partial(self._store_indices, assessed, None, replaces=False)),
        }
        app.open_screen(PageScreen(self.heading, on_screen(assessed_lines(assessed, explain=False)), keys))

    def _store_indices(self, assessed: Assessed, reason: str | None, *, replaces: bool) -> None:
        app = self.fieldkit
        try:
            attached = save_results(assessed, None, app.store(), update=replaces, reason=reason)
        except StoreError as error:
            if "--reason" not in str(error):
                raise
            with_reason(app, partial(self._store_indices, assessed, replaces=replaces), is_approved=True)
            return

        def replace_them() -> None:
            app.close_screen()
            self._store_indices(assessed, reason, replaces=True)

        differ = any(each.outcome == "differing" for each in attached)
        keys = {"^R": ("replace their results", replace_them)} if differ else {}
        app.open_screen(PageScreen("Stored in the QHEI surveys", on_screen(attached_lines(attached)), keys))

    def own_items(self) -> Iterator[Item]:
        usual = "the file's own, or else hilsenhoff-1988"

        def use(name: str | None) -> None:
            self.tolerances = name
            self.read_again()

        def toggle() -> None:
            self.with_british = not self.with_british
            self.read_again()

        tables = [Item(name or usual, partial(use, name)) for name in _TOLERANCES]
        ask = partial(choose, self.fieldkit, "Tolerances", tables)
        yield Item("Tolerances…", ask, "setting", "faint", self.tolerances or usual)
        yield Item("BMWP and WHPT", toggle, "setting", "faint", "are given" if self.with_british else "Enter adds them")
        for heading in self.outline.examples:
            roles = [Item(words, partial(self.say_of, "columns", heading, role)) for role, words in _ROLES.items()]
            roles.append(Item("as fieldkit finds it", partial(self.say_of, "columns", heading, None)))
            ask = partial(choose, self.fieldkit, f"What is the column {quoted(heading)}?", roles)
            said = (_ROLES.get(self.options.columns.get(heading, "")), self.examples_of(heading))
            yield Item(heading, ask, "column", "faint", " · ".join(filter(None, said)))

    def column_answer(self, option: str, argument: str) -> Item | None:
        heading, _, role = argument.rpartition("=") if option == "column" else (argument, "", option)
        if role not in _ROLES or not heading:
            return None
        return Item(f"{quoted(heading)} is {_ROLES[role]}", partial(self.say_of, "columns", heading, role))
