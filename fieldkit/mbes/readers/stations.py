"""Ground-truth stations from a table: a position and a substrate for each, placed in the survey's own CRS."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fieldkit.errors import FileError
from fieldkit.importers.datatable import DataTable
from fieldkit.importers.roles import Role, has_role, headings_for, what_was_taken
from fieldkit.mbes.arithmetic.classes import clean_label
from fieldkit.mbes.arithmetic.compiled import Array
from fieldkit.mbes.readers.columns import IN_DEGREES, IN_METRES, position_headings
from fieldkit.survey.coordinates import WGS84, convert, looks_like_degrees, parse_crs
from fieldkit.survey.wording import quoted, some_of


@dataclass(frozen=True)
class Stations:
    source: str  # the path of their file, or what to call a table that has none
    names: list[str]
    labels: list[str | None]
    x: Array  # as the table gives them; NaN where it gives none
    y: Array
    x_heading: str
    y_heading: str
    columns_taken: str  # a sentence on which columns were used

    def possible_positions(self, survey_crs: str, source_crs: str, given_crs: str | None) -> list[tuple[Array, Array]]:
        """The positions in the survey's CRS, for each CRS that the table might be in."""
        in_degrees = has_role(self.x_heading, *IN_DEGREES)
        if not survey_crs:
            if in_degrees or given_crs:
                raise FileError(
                    f"The soundings have no CRS, so the stations of {self.source} cannot be placed on them. Import them"
                    " again with --crs and --replace, or give the stations x and y in the soundings' own coordinates."
                )
            return [(self.x, self.y)]
        target, known = parse_crs(survey_crs, "The survey"), np.isfinite(self.x + self.y)
        if given_crs:
            systems = [parse_crs(given_crs, "--stations-crs")]
        elif looks_like_degrees(np.median(self.x[known], keepdims=True), np.median(self.y[known], keepdims=True)):
            systems = [WGS84] if in_degrees else [WGS84, target]
        else:
            systems = [parse_crs(source_crs, "The survey"), target]
        return [convert(system, target, self.x, self.y) for system in systems]


def _position_headings(table: DataTable, asked: Sequence[str]) -> tuple[str, str]:
    if len(asked) == 2:
        return table.require(asked[0]), table.require(asked[1])
    if not asked and (found := position_headings(list(table.columns), IN_DEGREES, IN_METRES)):
        return found
    raise FileError(
        f"Cannot tell where the stations of {table.source} lie. Head two columns longitude and latitude, or x and y,"
        f" or name them with --columns X,Y. It has {some_of([*map(quoted, table.columns)], 12)}."
    )


def _label_heading(table: DataTable, asked: str | None, unexplained: Sequence[str]) -> str:
    """The column asked for, else one headed as a substrate, else the only one that is neither position nor name."""
    if asked:
        return table.require(asked)
    if headed := table.heading_for(Role.SUBSTRATE):
        return headed
    if len(unexplained) == 1:
        return unexplained[0]
    raise FileError(
        f"Cannot tell which column of {table.source} holds the substrate. Name it with --label. It has"
        f" {some_of([*map(quoted, table.columns)], 12)}."
    )


def _names(table: DataTable, heading: str | None) -> list[str]:
    """A station with no name is called by its row."""
    names = table.columns[heading] if heading else table.places
    shown = [name if name.isprintable() else quoted(name) for name in names]
    return [name or place for name, place in zip(shown, table.places, strict=True)]


def read_stations(table: DataTable, label: str | None = None, columns: Sequence[str] = ()) -> Stations:
    x, y = _position_headings(table, columns)
    others = [heading for heading in table.columns if heading not in (x, y)]
    naming = [heading for role in (Role.SITE, Role.ID, Role.SAMPLE) for heading in headings_for(role, others)]
    label = _label_heading(table, label, [heading for heading in others if heading not in naming])
    # A column headed site may name the whole bay, so the names come from the column that tells most rows apart.
    name = max(
        (heading for heading in naming if heading != label),
        key=lambda heading: len(set(table.columns[heading])),
        default=None,
    )
    stations = Stations(
        source=table.source,
        names=_names(table, name),
        labels=[clean_label(text) for text in table.columns[label]],
        x=np.array(table.numbers(x)),
        y=np.array(table.numbers(y)),
        x_heading=x,
        y_heading=y,
        columns_taken=what_was_taken(table.columns, {"position": [x, y], "substrate": [label], "name": [name]}),
    )
    has_position = np.isfinite(stations.x + stations.y)
    if not any(substrate and placed for substrate, placed in zip(stations.labels, has_position, strict=True)):
        raise FileError(f"No row of {table.source} has both a position and a substrate in {quoted(label)}.")
    return stations
