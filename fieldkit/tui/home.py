"""The home screen: every survey, and what can be done with one."""

from collections.abc import Callable
from contextlib import suppress
from typing import cast

from fieldkit.errors import FieldkitError, FileError, StoreError
from fieldkit.scoring.wording import NOT_OFFICIAL, recorded_text, score_lines, summary_cell
from fieldkit.store import Entry, Store
from fieldkit.store.forms import find_form, form_names
from fieldkit.store.settings import read_settings
from fieldkit.survey.survey import Survey
from fieldkit.survey.wording import counted
from fieldkit.tui.draft import Draft
from fieldkit.tui.keys import HOME_KEYS, key_lines
from fieldkit.tui.paint import Spans, fit, wrap
from fieldkit.tui.screens import AskScreen, Item, ListScreen, PageScreen
from fieldkit.tui.starting import ask_site
from fieldkit.writers.text import aside

WELCOME = """fieldkit is for keying River Habitat Surveys, QHEI sheets and trout-reach visits, with no network.

Type a code and the cursor moves on. Each cell is saved as you enter it, so you can stop at any moment. Scores \
appear as you go, with their working.

On the next screen, Ctrl+N starts a survey and ? lists every key. Your surveys will be in {path}

Your name is offered as the surveyor, and recorded with each change. You are asked only once."""

_EMPTY = (
    "No surveys yet. Ctrl+N starts one. From the shell, 'fieldkit import' brings in a file, and 'fieldkit demo'"
    " builds a sample project."
)
_OUTPUTS = {
    "Report: a workbook of scores and data, for a client": ("report.xlsx", None),
    "Data: a survey in each row (.xlsx or .csv)": ("surveys.xlsx", "table"),
    "Data: the RHS worksheet, a survey in each column (.xlsx or .csv)": ("worksheet.xlsx", "rhs"),
}


class HomeScreen(ListScreen):
    hints = (
        ("?", "keys"),
        ("Enter", "open"),
        ("^N", "new"),
        ("F3", "scores"),
        ("^E", "export"),
        ("Del", "delete"),
        ("^Q", "quit"),
        ("^D", "duplicate header"),
        ("^R", "deleted"),
    )

    def __init__(self) -> None:
        super().__init__("", [], lambda item: None)
        self.showing_deleted = False
        self._last_deleted: str | None = None
        self._summaries: dict[tuple[str, int], str] = {}
        self._version: object = None

    def resume(self) -> None:
        """Read the list again, newest first, staying on the same survey."""
        app, before = self.fieldkit, self.current
        store = app.existing_store()
        self._version = store and store.version()
        self._summaries.clear()
        entries = [e for e in store.entries(deleted=True) if bool(e.deleted) == self.showing_deleted] if store else []
        entries.sort(key=lambda entry: -entry.touched)
        self.set_items([Item(f"{e.site or ''} {e.date or ''} {e.form} {e.status} {e.id}", e) for e in entries])
        wanted = app.last_opened or (before and _entry(before).id)
        self.place = next((n for n, item in enumerate(self.matches) if _entry(item).id == wanted), self.place)
        app.last_opened = None
        self.heading = (
            f"fieldkit · {counted(len(entries), 'deleted survey' if self.showing_deleted else 'survey')} · {app.path}"
        )

    def tick(self) -> None:
        with suppress(StoreError):
            store = self.fieldkit.existing_store()
            if (store and store.version()) != self._version:
                self.resume()

    def press(self, key: str) -> None:
        on_survey: dict[str, Callable[[Store, Survey], None]] = {
            "ctrl+d": self._duplicate,
            "delete": self._delete,
            "f3": self._working,
            "ctrl+w": self._working,
        }
        self.message = ""
        if key in ("?", "f1"):
            self.fieldkit.open_screen(PageScreen("Keys", key_lines(HOME_KEYS)))
        elif key == "ctrl+n":
            self._ask_form()
        elif key == "ctrl+e":
            self._ask_output()
        elif key == "ctrl+r" or (key == "escape" and self.showing_deleted and not self.filter.text):
            self.showing_deleted = not self.showing_deleted
            self.resume()
        elif key == "ctrl+z" and self._last_deleted:
            store = self.fieldkit.store()
            self._delete(store, store.survey(self._last_deleted, deleted=True))
        elif key == "escape":
            self.filter.text, self.filter.caret = "", 0
            self.resume()
        elif key in on_survey:
            if self.current:
                store = self.fieldkit.store()
                on_survey[key](store, store.survey(_entry(self.current).id, deleted=True))
        else:
            super().press(key)

    def choose(self, item: Item) -> None:
        if self.showing_deleted:
            self.message = "This survey is deleted. The Delete key restores it."
        else:
            store = self.fieldkit.store()
            self.fieldkit.open_form(Draft(store, store.survey(_entry(item).id)))

    def _duplicate(self, store: Store, survey: Survey) -> None:
        self.fieldkit.start_survey(find_form(survey.form.name, store), header_of=survey)

    def _delete(self, store: Store, survey: Survey) -> None:
        store.set_deleted(survey, not survey.deleted)
        self._last_deleted = None if survey.deleted else survey.id
        self.resume()
        self.message = (
            f"Restored {survey.title}."
            if survey.deleted
            else f"Deleted {survey.title}. ^Z restores it; ^R shows all deleted."
        )

    def _working(self, store: Store, survey: Survey) -> None:
        juvenile_cm = read_settings(self.fieldkit.store()).juvenile_cm
        lines = score_lines(survey, self.fieldkit.rulebook.score(survey), explain=True, juvenile_cm=juvenile_cm)
        self.fieldkit.open_screen(PageScreen(f"Scores: {survey.title}", [*lines, aside(NOT_OFFICIAL)]))

    def _ask_form(self) -> None:
        app = self.fieldkit
        store = app.existing_store()
        forms = {name: find_form(name, store) for name in form_names(store)}
        items = [Item(f"{name:<7} {form.title}", name) for name, form in forms.items()]

        def start(item: Item) -> None:
            form = forms[str(item.value)]
            if not ask_site(app, form, lambda site: app.start_survey(form, site)):
                app.start_survey(form)

        app.open_screen(ListScreen("Start a survey", items, start))

    def _ask_output(self) -> None:
        if not self.matches or self.showing_deleted:
            raise FileError("there are no surveys here to write")
        heading = f"Write {counted(len(self.matches), 'survey')}"
        self.fieldkit.open_screen(ListScreen(heading, [Item(text) for text in _OUTPUTS], self._ask_file))

    def _ask_file(self, item: Item) -> None:
        app = self.fieldkit
        name, layout = _OUTPUTS[item.text]
        ids = [_entry(match).id for match in self.matches]

        def write(answer: str) -> None:
            from fieldkit.reports.client import write_report
            from fieldkit.reports.export import export_file

            path = app.path.parent / answer.strip('"')
            if layout:
                export_file(
                    app.store(), path, ids=ids, layout="rhs" if layout == "rhs" else "table", rulebook=app.rulebook
                )
            else:
                write_report(app.store(), path, ids=ids, rulebook=app.rulebook)
            self.message = f"Wrote {counted(len(ids), 'survey')} to {path.resolve()}"

        text = f"A plain name goes beside the store, in {app.path.resolve().parent}"
        app.open_screen(AskScreen(item.text, text, "File", write, name))

    # Drawing

    @staticmethod
    def _columns(width: int, site: str, date: str, form: str, done: str, status: str, scores: str) -> str:
        site_width = max(12, min(40, width - 60))
        return fit(f"{fit(site, site_width)} {date:<10} {fit(form, 5)} {done:>4} {status:<8} {scores}", width - 3)

    def head_lines(self, width: int) -> list[Spans]:
        if not self.items:
            text = "No deleted surveys. Esc goes back." if self.showing_deleted else _EMPTY
            return [[], *([(" ", ""), *line] for line in wrap(text, width - 2))]
        filtering = super().head_lines(width)[-1] or [(" Type to filter", "faint")]
        return [
            filtering,
            [("  ", ""), (self._columns(width, "Site", "Date", "Form", "Done", "Status", "Scores"), "title")],
        ]

    def item_lines(self, item: Item, width: int, *, current: bool) -> list[Spans]:
        entry = _entry(item)
        cells = (
            entry.site or "(no site)",
            entry.date or "",
            entry.form,
            f"{entry.percent}%",
            entry.status,
            self._summary(entry),
        )
        return [
            [(">" if current else " ", "key"), (" ", ""), (self._columns(width, *cells), "cursor" if current else "")]
        ]

    def _summary(self, entry: Entry) -> str:
        """Scores are worked out only for the lines in view."""
        if (entry.id, entry.touched) not in self._summaries:
            try:
                survey = self.fieldkit.store().survey(entry.id, deleted=True)
                every = self.fieldkit.rulebook.score(survey)
                headline = [every[name] for name in read_settings(self.fieldkit.store()).headline if name in every]
                scores = headline or [score for score in every.values() if not score.rules.estimate]
            except FieldkitError as error:
                return str(error)
            cells = [
                f"{s.rules.short_label} {summary_cell(s, graded=len(scores) == 1)}"
                + (" no verdict" if s.skipped and not s.grade_text else "")
                for s in scores
                if s.value is not None
            ]
            recorded = f"recorded: {recorded_text(survey)}" if survey.recorded else "withheld" if scores else ""
            self._summaries[entry.id, entry.touched] = " ".join(cells) or recorded
        return self._summaries[entry.id, entry.touched]


def _entry(item: Item) -> Entry:
    return cast(Entry, item.value)
