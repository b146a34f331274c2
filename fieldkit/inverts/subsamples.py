"""What each count is multiplied by, where only part of a sample was sorted."""

import math
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import permutations

from fieldkit.errors import FileError
from fieldkit.importers.datatable import DataTable
from fieldkit.importers.roles import Role, has_role, is_numbering, words_of
from fieldkit.inverts.columns import Columns, counts_in, is_blank, option, refuse_rows
from fieldkit.survey.numbers import is_number
from fieldkit.survey.wording import quoted, some_of

SCALES = ("factor", "fraction", "percent")

_USE = "the sub-sample"
_NUMBER = r"(\d+(?:[.,]\d+)?)"
_PART = re.compile(rf"{_NUMBER}\s*(?:/|:|in|of)\s*{_NUMBER}")
_PERCENT = re.compile(rf"{_NUMBER}\s*%")
_TIMES = re.compile(rf"[x\u00d7]\s*{_NUMBER}|{_NUMBER}\s*[x\u00d7]")
_WHOLE = ("all", "whole", "full", "none")


def _stated_factor(cell: str) -> float | None:
    """The factor of a cell that needs no heading to explain it: 1/8, 12.5% or x8."""
    text = cell.casefold()
    figures = [float(each.replace(",", ".")) for each in re.findall(_NUMBER, text)]
    if _PART.fullmatch(text):
        return figures[1] / figures[0] if figures[0] else 0
    if _PERCENT.fullmatch(text):
        return 100 / figures[0] if figures[0] else 0
    if _TIMES.fullmatch(text):
        return figures[0]
    return 1 if text in _WHOLE else None


def _is_share(heading: str) -> bool:
    return "%" in heading or has_role(heading, Role.SHARE)


def _beside_share(heading: str) -> str:
    return " ".join(word for word in words_of(heading) if not has_role(word, Role.SHARE))


def is_about_subsampling(heading: str) -> bool:
    """`Subsample 2` and `Subsample ID` name a sub-sample, and do not give its size."""
    heading = re.sub(r"(?i)sub[\W_]+s", "subs", heading)
    words = words_of(heading)
    if has_role(heading, Role.FACTOR):
        return True
    if not words or any(map(str.isdigit, heading)) or is_numbering(words[-1]) or has_role(heading, Role.DATE):
        return False
    if _is_share(heading):
        return not _beside_share(heading) or has_role(_beside_share(heading), Role.SUBSAMPLE)
    return has_role(heading, Role.SUBSAMPLE) and not has_role(heading, Role.SAMPLE)


def _may_be_a_taxons_share(heading: str) -> bool:
    """As `Percent` and `% of sample` may be, and `% sorted` may not."""
    rest = _beside_share(heading)
    is_bare = not rest or has_role(rest.removeprefix("of "), Role.SAMPLE)
    return _is_share(heading) and is_bare and "fraction" not in words_of(heading)


def _part_and_whole(headings: Sequence[str]) -> tuple[str, str] | None:
    """As `Grids sorted` and `Total grids`."""
    for part, whole in permutations(headings, 2):
        if has_role(whole, Role.TOTAL) and not _is_share(part) and set(words_of(part)) & set(words_of(whole)):
            return part, whole
    return None


def take_subsample_columns(columns: Columns) -> list[str]:
    found = []
    for heading in filter(is_about_subsampling, columns.spare):
        cells = set(columns.table.columns[heading])
        has_figures = any(is_number(cell) or _stated_factor(cell) for cell in cells)
        differs_by_taxon = len(cells) > max(2, len(columns.table) / 2)
        if has_figures and not (_may_be_a_taxons_share(heading) and differs_by_taxon):
            found.append(heading)
    if not _part_and_whole(found):
        found = [heading for heading in found if not has_role(heading, Role.TOTAL)]  # such as Total counted
    return columns.take(_USE, [name for scale in SCALES for name in columns.told(scale)] or found)


def factors(columns: Columns, headings: Sequence[str], samples: Iterable[Sequence[int]] = ()) -> list[float]:
    """Each row's factor. An empty cell means that the whole was counted. `samples` gives the rows of each sample."""
    table = columns.table
    if not headings:
        return [1] * len(table)
    if pair := _part_and_whole(headings):
        parts = zip(*(table.columns[heading] for heading in pair), strict=True)
        table = table.with_columns({pair[0]: ["/".join(each) if any(each) else "" for each in parts]})
        headings = [heading for heading in headings if heading != pair[1]]
    found, *others = (_factors_in(table, name, columns.chosen.use_of(name)) for name in headings)
    if any(not all(math.isclose(a, b, rel_tol=0.02) for a, b in zip(found, each, strict=True)) for each in others):
        raise FileError(
            f"{table.source} gives sub-samples in {some_of(list(map(quoted, headings)))}, which differ. To take the"
            f" first, add {' '.join(option(name, 'ignore') for name in headings[1:])}."
        )
    cells = table.columns[headings[0]]
    for first, *rest in samples:
        if found[first] != 1 and all(is_blank(cells[row]) for row in rest):
            fault = f"no {headings[0]}, though the sample's first row has one. Fill it in, with x1 for a whole count"
            refuse_rows(table, rest, fault)
    if scaled := sorted(set(found) - {1}):
        by = some_of([f"{factor:.4g}" for factor in scaled])
        columns.notes.append(f"Multiplied the counts of sub-samples by {by}, as {quoted(headings[0])} gives.")
        if empty := [place for place, cell in zip(table.places, cells, strict=True) if is_blank(cell)]:
            columns.notes.append(f"Took counts as whole where it is empty: {some_of(empty)}.")
    return found


def unscaled_column(columns: Columns, count: str, scale: Sequence[float]) -> str | None:
    """The column of which `count` is the scaled-up copy, if the file has done the multiplying already."""
    table = columns.table
    if set(scale) == {1}:
        return None
    counts = counts_in(table, count)
    for heading in columns.spare:
        with suppress(FileError):
            rows = zip(counts_in(table, heading), scale, counts, strict=True)
            if all(math.isclose(raw * factor, scaled, abs_tol=0.5) for raw, factor, scaled in rows):
                return heading
    return None


def _factors_in(table: DataTable, heading: str, told: str | None) -> list[float]:
    cells = table.columns[heading]
    stated = {cell: _stated_factor(cell) for cell in set(cells)}
    plain = table.with_columns({heading: [cell if stated[cell] is None else "" for cell in cells]}).numbers(heading)
    refuse_rows(table, [row for row, number in enumerate(plain) if number <= 0], f"{heading} should be over 0")
    scale = told or _scale(table, heading, {number for number in plain if not math.isnan(number)})
    found = []
    for cell, number in zip(cells, plain, strict=True):
        if (factor := stated[cell]) is not None:
            found.append(factor)
        elif math.isnan(number):
            found.append(1)
        else:
            found.append({"factor": number, "fraction": 1 / number, "percent": 100 / number}[scale])
    impossible = [row for row, factor in enumerate(found) if factor <= 0 or (factor < 1 and told != "factor")]
    refuse_rows(table, impossible, f"{heading} should give a part of the sample, and no more than the whole")
    return found


def _scale(table: DataTable, heading: str, numbers: set[float]) -> str:
    """What a column's bare numbers are. It is asked unless the heading and the numbers agree."""
    if not numbers or (has_role(heading, Role.FACTOR) and min(numbers) >= 1):
        return "factor"
    says_percent = "%" in heading or any(word.startswith(("perc", "pc")) for word in words_of(heading))
    if not (has_role(heading, Role.FACTOR) or _may_be_a_taxons_share(heading)):
        if says_percent and 1 < max(numbers) <= 100:
            return "percent"
        if not says_percent and max(numbers) <= 1:
            return "fraction"
    choices = [f"{option(heading, 'factor')} if counts are multiplied by it"]
    if max(numbers) <= 1:
        choices.append(f"{option(heading, 'fraction')} if it is the fraction that was sorted")
    if max(numbers) <= 100:
        choices.append(f"{option(heading, 'percent')} if it is the percentage that was sorted")
    found = some_of([f"{number:g}" for number in sorted(numbers)], 3)
    raise FileError(
        f"{table.source}: {quoted(heading)} may give a sub-sample, as {found}."
        f" Add {'; '.join(choices)}; or {option(heading, 'ignore')} to take the counts as they are."
    )
