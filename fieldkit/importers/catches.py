"""What is particular to a table with a fish in each row."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise

from fieldkit.errors import FileError
from fieldkit.importers.answers import Cells, ParsedCells
from fieldkit.importers.footers import is_summary
from fieldkit.importers.headings import Assignment
from fieldkit.importers.repeats import Row
from fieldkit.importers.table import FileColumn
from fieldkit.survey.form import Form
from fieldkit.survey.numbers import NOT_A_NUMBER, is_number
from fieldkit.survey.species import NO_FISH, identify
from fieldkit.survey.wording import as_argument, quoted, squash

_ROMAN = ("I", "II", "III", "IV", "V", "VI")

START = "catch."
SPECIES, COUNT, LENGTH, WEIGHT, PASS = (
    f"{START}1.{name}" for name in ("species", "count", "length_cm", "weight_g", "pass")
)


def settle_columns(assignment: Assignment, spare: Sequence[FileColumn], form: Form, *, is_from_a_phone: bool) -> None:
    """Give up the columns that only resemble a fish's, and ask about what is missing."""
    columns = assignment.columns
    if COUNT in columns and squash(columns[COUNT].heading) != "count" and _numbers_the_rows(columns[COUNT]):
        del columns[COUNT]
    if assignment.units.get(LENGTH) in ("m", "km", "ft", "yd") and max(_plain_numbers(columns[LENGTH]), default=0) > 5:
        del columns[LENGTH], assignment.units[LENGTH]  # it is the reach's
    counts = [column for column in spare if holds_counts(column) and not _numbers_the_rows(column)]
    if counts and SPECIES in columns and columns.keys().isdisjoint((COUNT, LENGTH, WEIGHT)):
        is_count, is_not = (as_argument(f"{counts[0].heading}={key}") for key in ("count", "extra"))
        raise FileError(
            f"{quoted(counts[0].heading)} may be the number of fish. If it is, add --column {is_count}. If not, add"
            f" --column {is_not}."
        )
    _settle_length_unit(assignment, form, is_from_a_phone=is_from_a_phone)


def holds_counts(column: FileColumn) -> bool:
    return any(column.cells) and all(re.fullmatch(r"[0-9]+(\.0)?|-?|NA", cell) for cell in set(column.cells))


def _plain_numbers(column: FileColumn) -> list[float]:
    return [float(text) for text in column.cells if re.fullmatch(r"[0-9]+(\.[0-9]+)?", text)]


def _numbers_the_rows(column: FileColumn) -> bool:
    """Whether it runs 1, 2, 3, perhaps starting again at each visit or pass."""
    numbers = _plain_numbers(column)
    return 3 in numbers and all(number in (1, before + 1) for before, number in pairwise([0, *numbers]))


def _settle_length_unit(assignment: Assignment, form: Form, *, is_from_a_phone: bool) -> None:
    """Crews measure in millimetres as often as in centimetres, so lengths with no unit are asked about.

    A phone's form has one unit for every fish, so there it is enough that none could be in centimetres.
    """
    column, cell = assignment.columns.get(LENGTH), form.find(LENGTH)
    if not (column and cell) or LENGTH in assignment.units:
        return
    bare = [text for text in column.cells if is_number(text)]
    lengths = _plain_numbers(column)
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


def tidy_cells(assignment: Assignment) -> None:
    """A row of `no fish`, `Total` or a count of 0 tells only that its pass was run. A size of 0 was not measured."""
    columns = assignment.columns
    if SPECIES not in columns:
        return
    assignment.forgiving = (LENGTH, WEIGHT)  # a fish whose size is a slip was still caught
    counts = columns[COUNT].cells if COUNT in columns else [""] * len(columns[SPECIES].cells)
    none = {
        name for name in set(columns[SPECIES].cells) if name == "-" or identify(name) == NO_FISH or is_summary(name)
    }
    is_empty = [name in none or _is_zero(count) for name, count in zip(columns[SPECIES].cells, counts, strict=True)]
    if PASS in columns:
        columns[PASS] = replace(columns[PASS], cells=list(map(_pass_number, columns[PASS].cells)))
    for key in (SPECIES, COUNT, LENGTH, WEIGHT):
        if key in columns and (any(is_empty) or any(map(_is_zero, set(columns[key].cells)))):
            pairs = zip(columns[key].cells, is_empty, strict=True)
            columns[key] = replace(
                columns[key], cells=["" if empty or _is_zero(text) else text for text, empty in pairs]
            )


@lru_cache(maxsize=256)
def _pass_number(text: str) -> str:
    """`Run 2`, `2nd` and `II` are 2."""
    if number := re.fullmatch(r"(?i)(?:pass|run|sweep|p|r)?[ _#]*([0-9]+)(?:st|nd|rd|th)?", text):
        return number[1]
    return str(_ROMAN.index(text.upper()) + 1) if text.upper() in _ROMAN else text


def carry_passes_down(visits: Sequence[Sequence[Row]]) -> None:
    """A crew writes the pass beside its first fish alone."""
    for rows in visits:
        for above, row in pairwise(rows):
            if row and PASS in above:
                row.setdefault(PASS, above[PASS])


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
