"""A first look at a file, which does not depend on its being fit to import: its sheets, headings and a few values."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from pathlib import Path

from fieldkit.errors import FileError
from fieldkit.importers.files import sheets_in
from fieldkit.importers.headings import meaning_for
from fieldkit.importers.layout import Meaning
from fieldkit.importers.maps import maps_to_try
from fieldkit.importers.options import ImportOptions
from fieldkit.importers.sheets import Sheet
from fieldkit.importers.survey_layout import headings_found, survey_table
from fieldkit.survey.form import Form

_EXAMPLES = 3


@dataclass
class Outline:
    sheets: list[str] = field(default_factory=list)
    examples: dict[str, list[str]] = field(default_factory=dict)  # by heading, in the file's order


def outline_of(paths: Sequence[Path], form: Form, options: ImportOptions) -> Outline:
    """What cannot be read is left out. The import itself says why."""
    known, outline = meaning_for([form], maps_to_try(options.map, form), options), Outline()
    for path in paths:
        with suppress(FileError), sheets_in(path, partial(headings_found, known=known), options) as sheets:
            outline.sheets += [sheet.title for sheet in sheets]
            asked = [sheet for sheet in sheets if sheet.title in (options.sheet, *(options.sheet or "").split(","))]
            for sheet in asked or [sheet for sheet in sheets if not sheet.is_aside]:
                for heading, cells in _columns(sheet, known):
                    outline.examples.setdefault(heading, list(islice(dict.fromkeys(filter(None, cells)), _EXAMPLES)))
    return outline


def _columns(sheet: Sheet, known: Meaning) -> list[tuple[str, Sequence[str]]]:
    """Where no heading is known, the first row is taken for them, so that the user can say what each is."""
    try:
        return [(column.heading, column.cells) for column in survey_table(sheet, known).columns]
    except FileError:
        headings, *rows = [row for row in sheet.first_rows if any(row)] or [[]]
        return [(name, [row[n] for row in rows if n < len(row)]) for n, name in enumerate(headings) if name]
