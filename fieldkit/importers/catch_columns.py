"""A catch with a column of counts for each pass, or for each species, turned into a row for each count."""

import re
from collections.abc import Sequence
from dataclasses import replace

from fieldkit.importers.catches import holds_counts
from fieldkit.importers.repeats import section_in
from fieldkit.importers.spellings import key_for
from fieldkit.importers.table import FileColumn, FileTable
from fieldkit.survey.form import SPECIES, Form
from fieldkit.survey.species import BROWN_TROUT, NO_FISH, identify
from fieldkit.survey.wording import quoted, some_of

_PASS = re.compile(r"(?i)(?:pass|run|sweep|catch|p|r|c)[ _.]*([1-9])|([1-9])(?:st|nd|rd|th)[ _.]*(?:pass|run)")


def with_a_row_for_each_count(table: FileTable, form: Form, told: Sequence[FileColumn]) -> FileTable:
    """Any other table is left as it is, and so are the columns that the user has `told` of."""
    headings = [column.heading for column in table.columns]
    if any(form.row_key(key_for(heading, [form]) or "") for heading in headings) or "form" in headings:
        return table
    counts = [
        each for each in table.columns if each not in told and holds_counts(each) and not key_for(each.heading, [form])
    ]
    if section_in(headings, form):
        passes = {each: named[1] or named[2] for each in counts if (named := _PASS.fullmatch(each.heading))}
        return _stacked(table, "pass", passes) if "1" in passes.values() else table
    fish = {each: species for each in counts if (species := identify(each.heading)) and species != NO_FISH}
    listed = form.require(SPECIES.format(n=1)).codes
    if not any(species.is_salmonid or (listed and species.name in listed.meanings) for species in fish.values()):
        return table
    [(first, species), *others] = fish.items()
    if (
        not others
        and species.name == BROWN_TROUT
        and set(first.cells) <= {"0", "1", ""}
        and "trout_recorded" in form.fields
    ):
        present = replace(first, heading="trout_recorded")
        note = f"Took {quoted(first.heading)}, which is 0 or 1, as whether trout were recorded."
        return replace(
            table, columns=[present if each is first else each for each in table.columns], notes=[*table.notes, note]
        )
    return _stacked(table, "species", {column: column.heading for column in fish})


def _stacked(table: FileTable, heading: str, names: dict[FileColumn, str]) -> FileTable:
    """An empty count gives no fish, but its visit still has a row."""
    rows = [(row, column) for row in range(len(table)) for column in names]
    counts = [column.cells[row].replace("NA", "").replace("-", "0") for row, column in rows]
    is_counted = {row for (row, _), count in zip(rows, counts, strict=True) if count}
    kept = [
        n
        for n, (row, column) in enumerate(rows)
        if counts[n] or (row not in is_counted and column is next(iter(names)))
    ]
    columns = [
        replace(each, cells=[each.cells[rows[n][0]] for n in kept]) for each in table.columns if each not in names
    ]
    columns.append(FileColumn(heading, [names[rows[n][1]] if counts[n] else "" for n in kept], 0))
    columns.append(FileColumn("count", [counts[n] or ("0" if heading == "pass" else "") for n in kept], 0))
    note = f"Took {some_of([quoted(column.heading) for column in names], 12)} as the counts of a {heading} each."
    return replace(table, columns=columns, places=[table.places[rows[n][0]] for n in kept], notes=[*table.notes, note])
