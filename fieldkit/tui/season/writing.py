"""Every report and export, each with an offer to open it."""

import os
import subprocess
import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Literal

from fieldkit.errors import FileError
from fieldkit.overwrite import check_outputs
from fieldkit.store import Store
from fieldkit.survey.form import Form
from fieldkit.survey.wording import counted, some_of
from fieldkit.tui.jobs import Job, run_job
from fieldkit.tui.picker import PickerScreen
from fieldkit.tui.screens import Host, PageScreen
from fieldkit.tui.season.context import Home, ask_form, on_screen
from fieldkit.writers.endings import DOCUMENTS, GIS_POINTS, WORKBOOKS
from fieldkit.writers.text import BLANK, Line, strong

Write = Callable[[Job, Store, Path], Sequence[str]]  # it returns any notes

TABLES = (".xlsx", ".csv")


def launch(path: Path) -> None:
    """Open a file or a folder in the program that the desktop has for it."""
    try:
        if sys.platform == "win32":
            os.startfile(path)
        else:
            quiet = subprocess.DEVNULL
            opener = "open" if sys.platform == "darwin" else "xdg-open"
            subprocess.Popen([opener, path], stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True)
    except OSError:
        raise FileError(f"this computer has no program set to open {path.name}") from None


def offer_to_open(app: Host, path: Path, what: str, notes: Sequence[str] = ()) -> None:
    def opened(target: Path) -> None:
        launch(target)
        app.close_screen()
        app.top.tell(f"Opening {target}")

    lines = [BLANK, strong(f"Wrote {what} to {path.name}"), Line(f"It is in {path.parent}"), BLANK, *map(Line, notes)]
    keys = {"Enter": ("open it", partial(opened, path)), "F": ("open its folder", partial(opened, path.parent))}
    app.open_screen(page := PageScreen("Written", on_screen(lines), keys))
    page.hints = page.hints[:3]


def save(home: Home, what: str, name: str, endings: Sequence[str], write: Write, intro: str = "") -> None:
    """Ask where, write it there, and offer to open it. If it fails, the picker is still there to try another name."""
    app = home.fieldkit

    def work(path: Path, job: Job) -> Sequence[str]:
        check_outputs([path], [job.path])
        with job.store() as store:
            return write(job, store, path)

    def written(path: Path, notes: Sequence[str]) -> None:
        app.finish(picker)
        offer_to_open(app, path, what, notes)

    def chosen(path: Path) -> None:
        run_job(app, f"Writing {path.name}", partial(work, path), partial(written, path))

    picker = PickerScreen(
        f"Write {what}", chosen, start=home.folder, mode="save", name=name, endings=endings, intro=intro, stays=True
    )
    app.open_screen(picker)


def _save_listed(home: Home, ids: Sequence[str], name: str, endings: Sequence[str], write: Write) -> None:
    chosen = f"The surveys are those listed: {home.chosen_by()}." if home.chosen_by() else "It holds every survey."
    kinds = f" The name may end in {', '.join(endings[:-1])} or {endings[-1]}." if len(endings) > 1 else ""
    save(home, counted(len(ids), "survey"), name, endings, write, chosen + kinds)


def report(home: Home, *, as_pdf: bool) -> None:
    ids, chosen_by = home.listed_ids(), home.chosen_by()

    def write(job: Job, store: Store, path: Path) -> Sequence[str]:
        from fieldkit.reports.client import write_report
        from fieldkit.reports.pdf import write_pdf

        writer = write_pdf if as_pdf else write_report
        return writer(store, path, ids=ids, chosen_by=chosen_by, rulebook=job.rulebook(), progress=job.step).notes

    endings = DOCUMENTS if as_pdf else WORKBOOKS
    _save_listed(home, ids, f"report{endings[0]}", endings, write)


def export(home: Home, layout: Literal["table", "rhs", "fish"]) -> None:
    """The worksheet is for RHS surveys alone, so any others that are listed are left out of it."""
    ids = home.listed_ids()
    if layout == "rhs":
        of_rhs = {entry.id for entry in home.fieldkit.store().entries("rhs")}
        if not (ids := [id_ for id_ in ids if id_ in of_rhs]):
            raise FileError("none of the surveys listed is an RHS survey")

    def write(job: Job, store: Store, path: Path) -> Sequence[str]:
        from fieldkit.reports.export import export_file

        export_file(store, path, ids=ids, layout=layout, rulebook=job.rulebook(), progress=job.step)
        return []

    _save_listed(
        home, ids, {"table": "surveys.xlsx", "rhs": "worksheet.xlsx", "fish": "fish.xlsx"}[layout], TABLES, write
    )


def site_points(home: Home, ending: str) -> None:
    ids = home.listed_ids()

    def write(job: Job, store: Store, path: Path) -> Sequence[str]:
        from fieldkit.overwrite import together
        from fieldkit.reports.site_points import write_site_points

        with together():
            unplaced = write_site_points(store, path, ids, job.rulebook())
            job.step(1, 1)
        note = f"No position, so no point on the map, for {counted(len(unplaced), 'survey')}: {some_of(unplaced, 3)}."
        return [note] if unplaced else []

    _save_listed(home, ids, f"sites{ending}", sorted(GIS_POINTS, key=lambda each: each != ending), write)


def forms_to_print(home: Home, *, only_selected: bool) -> None:
    ids = [home.survey().id] if only_selected else home.listed_ids()

    def write(job: Job, store: Store, path: Path) -> Sequence[str]:
        from fieldkit.reports.paper import write_forms
        from fieldkit.reports.template import template_beside

        write_forms(store, path, ids, job.rulebook(), template_beside(job.path), job.step)
        return []

    save(home, f"{counted(len(ids), 'form')} to print", "forms.xlsx", WORKBOOKS, write)


def blank(home: Home, *, printable: bool) -> None:
    def write(form: Form, job: Job, store: Store, path: Path) -> Sequence[str]:
        from fieldkit.reports.blank import write_blank_workbook
        from fieldkit.reports.paper import write_blank_form
        from fieldkit.reports.template import template_beside

        if printable:
            write_blank_form(form, path, template_beside(job.path))
            return ["Print its first sheet for each site, and the second once."]
        write_blank_workbook(form, path)
        return ["Once it is filled in, 'Import surveys' in the menu brings it in."]

    def chosen(form: Form) -> None:
        name = f"{form.name}-{'blank-form' if printable else 'template'}.xlsx"
        save(home, f"a blank {form.name} {'form' if printable else 'workbook'}", name, WORKBOOKS, partial(write, form))

    ask_form(home.fieldkit, "Which form?", chosen)
