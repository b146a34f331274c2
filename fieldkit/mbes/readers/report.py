"""What an import of soundings says of each column and band, and of unusual values."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from fieldkit.mbes.readers.common import FileSoundings
from fieldkit.survey.wording import printable
from fieldkit.writers.results import ResultTable
from fieldkit.writers.text import Line, strong


class ColumnUse(NamedTuple):
    column: str  # or band
    taken_for: str | None  # None if it was not used
    unit: str | None  # that it was read in


def _uses(source: FileSoundings) -> Iterator[ColumnUse]:
    across = ["longitude", "latitude"] if source.map_units["x"] == "degrees" else ["easting", "northing"]
    x, y = reversed(across) if source.is_swapped else across
    names = {"x": x, "y": y, "z": f"z, positive {source.z}"}
    units = source.map_units | {"z": source.z_unit.name + (" (assumed)" if source.is_z_unit_assumed else "")}
    use_at = {place: use for use, place in source.uses.items()}
    for place, part in enumerate(source.parts):
        use = use_at.get(place, "")
        yield ColumnUse(printable(part), names.get(use, use) or None, units.get(use))


def column_uses(sources: Sequence[FileSoundings]) -> list[ColumnUse]:
    """Files that are laid out alike are described once. If there are several layouts, each names its first file."""
    layouts: dict[tuple[ColumnUse, ...], str] = {}
    for source in sources:
        layouts.setdefault(tuple(_uses(source)), source.path.name)
    if len(layouts) == 1:
        return list(next(iter(layouts)))
    return [use._replace(column=f"{file}: {use.column}") for uses, file in layouts.items() for use in uses]


def reading_lines(uses: Sequence[ColumnUse], unusual: Sequence[str]) -> Iterator[Line | ResultTable]:
    rows = [use for use in uses if use.taken_for]
    yield ResultTable.of_text("Columns", ("Column or band", "Taken for", "Unit"), rows)
    if unused := [use.column for use in uses if not use.taken_for]:
        yield Line(f"Not used: {'; '.join(unused)}.")
    if unusual:
        yield strong(f"Unusual, so worth a look ({len(unusual):,}):")
        yield from (Line(each, indent=2) for each in unusual)
