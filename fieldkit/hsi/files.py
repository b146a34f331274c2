"""The files that scoring can write. Names and positions are checked before any of them is written."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from fieldkit.errors import FileError
from fieldkit.hsi.places import find_places
from fieldkit.hsi.scoring import Cells, Scored
from fieldkit.hsi.workbook import write_limiting_factors
from fieldkit.overwrite import check_outputs, together
from fieldkit.writers.cells import number_or_text
from fieldkit.writers.temporary import write_points, write_table


@dataclass(frozen=True)
class ScoreFiles:
    table: Path | None = None
    report: Path | None = None
    map: Path | None = None
    geojson: Path | None = None

    @property
    def paths(self) -> list[Path]:
        return [path for path in (self.table, self.report, self.map, self.geojson) if path]

    def check(self, inputs: Iterable[Path | None]) -> None:
        for path, endings in (
            (self.table, (".csv", ".xlsx")),
            (self.report, (".xlsx",)),
            (self.map, (".png", ".svg", ".pdf")),
            (self.geojson, (".geojson", ".json")),
        ):
            if path and path.suffix.lower() not in endings:
                raise FileError(f"Cannot tell what to write for {path}. End its name with {' or '.join(endings)}.")
        check_outputs(self.paths, inputs)

    def write(self, scored: Scored, crs: str | None = None) -> None:
        with together():
            if self.report or self.map or self.geojson:
                self._write_placed(scored, crs)
            if self.table:
                write_table(self.table, scored.columns(), "HSI")

    def _write_placed(self, scored: Scored, crs: str | None) -> None:
        places = find_places(scored.source, crs)
        if self.map or self.geojson:
            places.require("A map")
        if self.geojson:
            longitude, latitude = places.longitude_latitude()
            properties = {name: _for_gis(cells) for name, cells in scored.columns().items()}
            write_points(self.geojson, longitude.tolist(), latitude.tolist(), properties, "HSI")
        if self.map:
            from fieldkit.hsi.plots import map_figure
            from fieldkit.writers.plots import save_figure

            save_figure(map_figure(scored, places), self.map, "hsi map")
        if self.report:
            write_limiting_factors(self.report, scored, places)


def _for_gis(cells: Cells) -> Cells:
    """A column that is all numbers becomes numbers, so that a GIS can style by it."""
    parsed = {cell: number_or_text(cell) for cell in set(cells) if cell and isinstance(cell, str)}
    numbers = {text: value for text, value in parsed.items() if isinstance(value, int | float)}
    if len(numbers) < len(parsed):
        return cells
    return [numbers.get(cell) if isinstance(cell, str) else cell for cell in cells]
