"""What is particular to a table with a fish in each row."""

import re
from collections.abc import Sequence
from dataclasses import replace

from fieldkit.errors import FileError
from fieldkit.importers.answers import Cells, ParsedCells
from fieldkit.importers.headings import Assignment
from fieldkit.importers.repeats import Row
from fieldkit.survey.form import Form
from fieldkit.survey.numbers import NOT_A_NUMBER, is_number
from fieldkit.survey.wording import as_argument, quoted, squash

START = "catch."
SPECIES, COUNT, LENGTH, WEIGHT, PASS = (
    f"{START}1.{name}" for name in ("species", "count", "length_cm", "weight_g", "pass")
)

_NO_FISH = ("none", "nofish", "nocatch", "nil", "nofishcaught", "nothing", "nothingcaught", "brak")


def settle_length_unit(assignment: Assignment, form: Form, *, is_from_a_phone: bool) -> None:
    """Crews measure in millimetres as often as in centimetres, so lengths with no unit are asked about.

    A phone's form has one unit for every fish, so there it is enough that none could be in centimetres.
    """
    column, cell = assignment.columns.get(LENGTH), form.find(LENGTH)
    if not (column and cell) or LENGTH in assignment.units:
        return
    bare = [text for text in column.cells if is_number(text)]
    lengths = [float(text) for text in bare if re.fullmatch(r"[0-9]+(\.[0-9]+)?", text)]
    if is_from_a_phone and lengths and cell.usual and min(lengths) > (cell.usual.high or 0):
        assignment.units[LENGTH] = "mm"
        assignment.notes.append(
            f"Took {quoted(column.heading)} as mm: in cm, every fish would be over {cell.usual.high:g}."
        )
    elif bare:
        in_mm, in_cm = (as_argument(f"{column.heading}={unit}") for unit in ("mm", "cm"))
        raise FileError(
            f"{quoted(column.heading)} gives no unit. Is {bare[0]} in mm or cm? Add --unit {in_mm} or --unit {in_cm}."
        )


def clear_empty_catches(assignment: Assignment) -> None:
    """A row that says `no fish`, or counts none, tells only that its pass was run. A size of 0 was not measured."""
    columns = assignment.columns
    if SPECIES not in columns:
        return
    assignment.forgiving = (LENGTH, WEIGHT)  # a fish whose size is a slip was still caught
    counts = columns[COUNT].cells if COUNT in columns else [""] * len(columns[SPECIES].cells)
    none = {name for name in set(columns[SPECIES].cells) if name and squash(name) in (*_NO_FISH, "")}
    is_empty = [name in none or _is_zero(count) for name, count in zip(columns[SPECIES].cells, counts, strict=True)]
    for key in (SPECIES, COUNT, LENGTH, WEIGHT):
        if key in columns and (any(is_empty) or any(map(_is_zero, set(columns[key].cells)))):
            pairs = zip(columns[key].cells, is_empty, strict=True)
            columns[key] = replace(
                columns[key], cells=["" if empty or _is_zero(text) else text for text, empty in pairs]
            )


def _is_zero(text: str) -> bool:
    return re.fullmatch(r"0+([.,]0*)?", text) is not None


def count_listed_passes(assignment: Assignment) -> None:
    """`1 2 3` lists the passes that were run, and is three."""
    if column := assignment.columns.get("passes"):
        lists = {text: re.split(r"[ ,;|+/]+", text) for text in set(column.cells) if text.lower() not in NOT_A_NUMBER}
        counts = {text: each[-1] for text, each in lists.items() if each == [str(n + 1) for n in range(len(each))]}
        assignment.columns["passes"] = replace(column, cells=[counts.get(text, text) for text in column.cells])


def note_the_fishing(visits: ParsedCells, rows: Sequence[Sequence[Row]], form: Form) -> None:
    """A catch means that the visit was fished, and a pass that has a row was run. `rows` include the empty catches."""
    if not {"fished", "passes"} <= form.fields.keys():
        return
    nothing: Cells = [None] * len(rows)
    passes = visits.columns.get("passes", nothing)
    highest = [max((int(row[PASS]) for row in each if PASS in row), default=0) for each in rows]
    (visits.columns if "passes" in visits.columns else visits.defaults)["passes"] = [
        said or (str(number) if number else None) for said, number in zip(passes, highest, strict=True)
    ]
    visits.columns["fished"] = [
        said or ("yes" if each or run else None)
        for said, each, run in zip(visits.columns.get("fished", nothing), rows, passes, strict=True)
    ]


def note_fishing_across(visits: ParsedCells, form: Form) -> None:
    """The same, for a new survey whose catch is in columns beside it."""
    catch = [cells for key, cells in visits.columns.items() if key.startswith(START)]
    if catch and "fished" in form.fields and "fished" not in (*visits.columns, *visits.defaults):
        visits.defaults["fished"] = ["yes" if any(cells) else None for cells in zip(*catch, strict=True)]
