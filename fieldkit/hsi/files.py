"""The files that scoring can write. Their names are checked before the calculation, and they change together."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from fieldkit.hsi.places import Grid, Places, find_places
from fieldkit.hsi.scored import Scored
from fieldkit.hsi.workbook import write_limiting_factors
from fieldkit.overwrite import check_outputs, together
from fieldkit.writers.endings import DOCUMENTS, GIS_POINTS, PICTURES, REPORTS, check_ending, has_ending
from fieldkit.writers.gis import write_points
from fieldkit.writers.results import ResultTable
from fieldkit.writers.tables import TABLE_FORMATS, write_table


@dataclass(frozen=True)
class ScoreFiles:
    table: Path | None = None
    report: Path | None = None
    figure: Path | None = None
    geojson: Path | None = None

    @property
    def paths(self) -> list[Path]:
        return [path for path in (self.table, self.report, self.figure, self.geojson) if path]

    def check(self, inputs: Iterable[Path | None]) -> None:
        check_ending(self.table, TABLE_FORMATS)
        check_ending(self.report, REPORTS)
        check_ending(self.figure, PICTURES)
        check_ending(self.geojson, GIS_POINTS)
        check_outputs(self.paths, inputs)

    def write(self, scored: Scored, grid: Grid) -> list[str]:
        """Gives the headings that positions were read from, if any file needs them."""
        places = find_places(scored.reaches, grid) if self.report or self.figure or self.geojson else None
        with together():
            if places:
                self._write_with_positions(scored, places)
            if self.table:
                write_table(self.table, scored.table)
        return places.headings if places else []

    def _write_with_positions(self, scored: Scored, places: Places) -> None:
        if self.figure or self.geojson:
            places.require("A map")
        if self.geojson:
            longitude, latitude = places.longitude_latitude()
            write_points(self.geojson, longitude.tolist(), latitude.tolist(), _named_first(scored))
        if self.figure:
            from fieldkit.hsi.site_map import map_figure
            from fieldkit.writers.plots import save_figure

            save_figure(map_figure(scored, places), self.figure, "hsi map")
        if self.report and has_ending(self.report, DOCUMENTS):
            from fieldkit.hsi.document import write_pdf_report

            write_pdf_report(self.report, scored, places)
        elif self.report:
            write_limiting_factors(self.report, scored, places)


def _named_first(scored: Scored) -> ResultTable:
    """KML labels a point by its first column."""
    name = scored.reaches.name_heading
    return replace(scored.table, columns=sorted(scored.table.columns, key=lambda column: column.name != name))
