"""Importing surveys or a site list, after a preview in which each column's role can be corrected."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from fieldkit.errors import AnswerError, FieldkitError
from fieldkit.importers import ImportOptions, ImportResult, import_file
from fieldkit.importers.headings import AS_EXTRA
from fieldkit.importers.maps import packaged_maps
from fieldkit.importers.outline import Outline, outline_of
from fieldkit.importers.places import AXES
from fieldkit.importers.report import outcome_lines, totals_sentence, unit_read
from fieldkit.importers.saved_answers import MAPS, save_map, saved_map_for, with_saved_answers
from fieldkit.importers.uses import ColumnUse
from fieldkit.store.forms import find_form
from fieldkit.store.settings import settings_at
from fieldkit.survey.definition import SITES
from fieldkit.survey.form import EXTRA, ROW, Form
from fieldkit.survey.wording import counted, quoted
from fieldkit.tui.jobs import Job, run_job
from fieldkit.tui.picker import PickerScreen
from fieldkit.tui.screens import AskScreen, Item, PageScreen
from fieldkit.tui.season.context import Home, ask_form, choose, on_screen, with_reason
from fieldkit.tui.season.questions import OF_SURVEYS, READING, FilePreview
from fieldkit.writers.text import Line

TABLE_FILES = (".csv", ".xlsx", ".xls", ".xlsm", ".xlsb", ".ods", ".tsv", ".txt", ".zip")
_GIS_FILES = (".gpx", ".kml", ".kmz", ".gpkg", ".shp", ".geojson", ".json")
_PLAIN_ROLES = {
    AS_EXTRA: "kept aside, as written",
    "": "left out",
    "id": "the survey's id in this file",
    **{axis: f"the {axis}" for axis in AXES},
}


def import_surveys(home: Home) -> None:
    ask_form(home.fieldkit, "Import surveys of which form?", partial(_ask_file, home))


def import_sites(home: Home) -> None:
    _ask_file(home, find_form(SITES, home.fieldkit.store()))


def _ask_file(home: Home, form: Form) -> None:
    def chosen(path: Path) -> None:
        home.fieldkit.open_screen(preview := ImportScreen(home, form, path, picker))
        preview.read_again()

    is_list = form.name == SITES
    heading = "Import a site list" if is_list else f"Import {form.name} surveys"
    intro = "A table of names, rivers and positions, or a GPS or GIS file. " if is_list else ""
    intro += "You will see a preview before anything is stored."
    endings = (*TABLE_FILES, *_GIS_FILES)
    picker = PickerScreen(heading, chosen, start=home.folder, endings=endings, intro=intro, stays=True)
    home.fieldkit.open_screen(picker)


class ImportScreen(FilePreview):
    settings = (*READING, *OF_SURVEYS)

    def __init__(self, home: Home, form: Form, path: Path, picker: PickerScreen) -> None:
        super().__init__(f"Preview of {path.name}", path)
        self.home, self.form, self.picker = home, form, picker
        self.result: ImportResult | None = None
        self.applies_edits, self.reason = False, ""
        self._is_first_reading = True
        self._outlined: object = None  # what the outline rests on

    # Reading

    def _import(self, job: Job, options: ImportOptions, *, dry_run: bool) -> ImportResult:
        return import_file(
            job.path,
            self.form.name,
            self.paths,
            options,
            update=self.applies_edits,
            dry_run=dry_run,
            reason=self.reason or None,
            progress=job.step,
        )

    def read(self) -> None:
        def work(job: Job) -> tuple[Outline, ImportOptions, ImportResult | FieldkitError]:
            options, outline = self.options, self.outline
            if self._outlined != self._outline_rests_on():
                outline = outline_of(self.paths, self.form, replace(options, project=settings_at(job.path)))
            if self._is_first_reading and (saved := saved_map_for(job.path.parent, self.form.name, outline.examples)):
                options = with_saved_answers(replace(options, map=str(saved)))
            job.step(0, 0)
            try:
                return outline, options, self._import(job, options, dry_run=True)
            except FieldkitError as error:
                return outline, options, error

        def show(found: tuple[Outline, ImportOptions, ImportResult | FieldkitError]) -> None:
            self.outline, self.options, outcome = found
            self._is_first_reading, self._outlined = False, self._outline_rests_on()
            self.result = outcome if isinstance(outcome, ImportResult) else None
            self.was_read(outcome if isinstance(outcome, FieldkitError) else None)

        self.result = None
        run_job(self.fieldkit, f"Reading {self.paths[-1].name}", work, show, failed=self.was_read)

    def _outline_rests_on(self) -> object:
        return tuple(self.paths), self.options.sheet, self.options.encoding

    def press(self, key: str) -> None:
        if key == "ctrl+r":
            self._outlined = None  # the file may have been corrected meanwhile
        super().press(key)

    def summary(self) -> Sequence[str]:
        if not (result := self.result):
            return []
        said = [totals_sentence(result)]
        said += [f"Read with the map {result.map}."] if result.map else []
        said += [f"{counted(len(result.differing), 'row')} unlike what is stored."] if result.differing else []
        said += [f"{counted(len(result.unusual), 'unusual value')}: F3 lists them."] if result.unusual else []
        return [*said, *result.notes]

    def details(self) -> Sequence[Line]:
        return [*map(Line, self.result.notes), *outcome_lines(self.result)] if self.result else []

    def next_step(self) -> tuple[str, Callable[[], None]]:
        def imported(result: ImportResult) -> None:
            self.fieldkit.finish(self.picker)
            self.fieldkit.finish(self)
            self.home.show("sites" if self.form.name == SITES else "surveys")
            self.home.message = totals_sentence(result)
            if result.differing or any(each.conflicts for each in result.updated):
                self.fieldkit.open_screen(PageScreen("Imported", on_screen(outcome_lines(result))))

        work = partial(self._import, options=self.options, dry_run=False)
        return "Import", partial(run_job, self.fieldkit, "Importing", work, imported, failed=self.was_read)

    # The list

    def own_items(self) -> Iterator[Item]:
        if self.applies_edits or (self.result and self.result.differing):
            now = "are applied" if self.applies_edits else "are not applied; Enter applies them"
            yield Item("The file's edits", self._toggle_edits, "setting", "key", now)
        if any(section.repeats for section in self.form.sections) and self.form.catch:
            files = " and ".join(path.name for path in self.paths[1:]) or "if the catch and its visits are apart"
            yield Item("A second file…", self._ask_second_file, "setting", "faint", files)
        yield Item("Use a map…", self._ask_map, "map", "faint", Path(self.options.map or "").stem or "or none")
        yield Item("Save as a map…", self._ask_map_name, "map", "faint", "to read the next such file in the same way")
        columns = [self._column_item(heading, use) for heading, use in self._columns()]
        yield from sorted(columns, key=lambda item: item.style != "due") if len(columns) > 15 else columns

    def _columns(self) -> list[tuple[str, ColumnUse | None]]:
        """Where several tables are read, a use's heading starts with the name of its table."""
        if not self.result:
            return [(heading, None) for heading in self.outline.examples]
        known = self.outline.examples
        return [
            (use.heading if use.heading in known else use.heading.partition(", ")[2] or use.heading, use)
            for use in self.result.columns
        ]

    def _role(self, key: str) -> str:
        if key.startswith(EXTRA):
            return _PLAIN_ROLES[AS_EXTRA]
        cell = self.form.find(key.replace(ROW, "1")) or self.form.find(f"catch.1.{key}")
        if key in _PLAIN_ROLES or not cell:
            return _PLAIN_ROLES.get(key, key)
        return cell.label if cell.key == key else cell.label.replace(" 1,", ",")  # it fills every row

    def _column_item(self, heading: str, use: ColumnUse | None) -> Item:
        is_aside = False
        if use:
            is_aside = not use.is_empty and all(key.startswith(EXTRA) for key in use.keys)
            role = ", ".join(map(self._role, use.keys)) or ("empty" if use.is_empty else "not used")
            role += f" ({unit})" if (unit := unit_read(use)) else ""
        else:
            role = self._role(self.options.columns[heading]) if heading in self.options.columns else ""
        about = " · ".join(filter(None, (role, self.examples_of(heading))))
        return Item(heading, partial(self._ask_role, heading), "column", "due" if is_aside else "faint", about)

    def column_answer(self, option: str, argument: str) -> Item | None:
        heading, _, said = argument.rpartition("=")
        if option == "reason":
            return Item("Give a reason…", partial(with_reason, self.fieldkit, self._give_reason, is_approved=True))
        if option == "map":
            return Item("Import it all the same", partial(self.change, map="none"))
        if option == "column" and heading not in ("", "HEADING") and said != "KEY":
            return Item(f"{quoted(heading)} is {self._role(said)}", partial(self.say_of, "columns", heading, said))
        if option == "unit" and heading:
            return Item(f"{quoted(heading)} is in {said}", partial(self.say_of, "units", heading, said))
        return None

    # Corrections

    def _ask_role(self, heading: str) -> None:
        say = partial(self.say_of, "columns", heading)

        def ask_unit() -> None:
            def answered(unit: str) -> None:
                self.say_of("units", heading, unit or None)

            text = f"It holds {self.examples_of(heading)}. Give their unit, such as mm, cm, m, ft or F."
            self.fieldkit.open_screen(AskScreen(f"The unit of {quoted(heading)}", text, "Unit", answered))

        items = [Item("Its unit…", ask_unit, about=self.options.units.get(heading, ""))]
        items += [Item(words.capitalize(), partial(say, key), about=key) for key, words in _PLAIN_ROLES.items()]
        items += [Item("As fieldkit finds it", partial(say, None))]
        for cell in self.form.row(self.form.catch, 1) if self.form.catch else ():
            name = cell.key.rpartition(".")[2]
            items.append(Item(f"Each fish's {name.replace('_', ' ')}", partial(say, name), about=name))
        items += [Item(cell.label, partial(say, key), about=key) for key, cell in self.form.fields.items()]
        intro = f"It holds {self.examples_of(heading) or 'nothing'}. Type a few words of a field's name."
        choose(self.fieldkit, f"What is the column {quoted(heading)}?", items, intro)

    def _toggle_edits(self) -> None:
        self.applies_edits = not self.applies_edits
        self.read_again()

    def _give_reason(self, reason: str | None) -> None:
        self.reason = reason or ""
        self.read_again()

    def _ask_second_file(self) -> None:
        def chosen(path: Path) -> None:
            self.paths = list(dict.fromkeys([self.paths[0], path]))
            self.read_again()

        picker = PickerScreen("The second file", chosen, start=self.paths[0].parent, endings=TABLE_FILES)
        self.fieldkit.open_screen(picker)

    def _use_map(self, name: str | Path | None) -> None:
        self.options = with_saved_answers(ImportOptions(map=(name and str(name)) or None))
        self.read_again()

    def _ask_map(self) -> None:
        def browse() -> None:
            self.fieldkit.open_screen(PickerScreen("A map", self._use_map, start=self.home.folder, endings=[".toml"]))

        own = sorted((self.home.folder / MAPS).glob("*.toml"))
        items = [Item(path.stem, partial(self._use_map, path), about="this project's") for path in own]
        items += [Item(name, partial(self._use_map, name), about="comes with fieldkit") for name in packaged_maps()]
        items += [
            Item("Another file…", browse),
            Item("No map", partial(self._use_map, "none"), about="not even for a source that fieldkit knows"),
        ]
        choose(self.fieldkit, "Read it with a map", items, "A map says what another source's columns and values are.")

    def _ask_map_name(self) -> None:
        def save(name: str) -> None:
            if not name or Path(name).name != name or name.startswith("."):
                raise AnswerError("give a plain name, such as county-survey")
            path = self.home.folder / MAPS / f"{name.removesuffix('.toml')}.toml"
            base = self.options.map or (self.result.map if self.result else None)
            save_map(path, self.form.name, self.options, self.outline.examples, base)
            self.message = f"Saved as {MAPS}/{path.name}. It will be used for any file with these headings."

        text = "The map holds your corrections and answers. It goes in the project's folder of maps."
        self.fieldkit.open_screen(AskScreen("Save as a map", text, "Name", save, self.paths[0].stem))
