"""A last resort for cells that the store will not take: a small CSV, elsewhere, that `import` reads."""

import datetime
import tempfile
from contextlib import suppress
from pathlib import Path

from fieldkit.errors import FileError
from fieldkit.folders import profile_folder
from fieldkit.tui.draft import Draft


def rescue(draft: Draft) -> str:
    """Put the unsaved cells somewhere, and return what to tell the user. If no disk will do, that holds them."""
    from fieldkit.reports.cells import write_csv

    survey = draft.survey
    cells = {"id": survey.id, "form": survey.form.name, "site": survey.site, **draft.unsaved}
    name = f"unsaved-{survey.form.name}-{datetime.datetime.now():%Y%m%d-%H%M%S}.csv"
    for folder in (profile_folder(), Path(tempfile.gettempdir())):
        with suppress(FileError, OSError):
            folder.mkdir(parents=True, exist_ok=True)
            write_csv(folder / name, [list(cells), list(cells.values())], "unsaved cells")
            command = f'fieldkit import {survey.form.name} "{folder / name}" --update --db "{draft.store.path}"'
            return f"The unsaved cells of {survey.title} are in a file. Once the store works again:\n  {command}"
    lines = [f"  {key}={value or ''}" for key, value in draft.unsaved.items()]
    return "\n".join([f"No disk would take the unsaved cells of {survey.title}. Copy them from here:", *lines])
