"""A map's patches as polygons in a GeoPackage, with their areas."""

from pathlib import Path

from fieldkit.mbes.arithmetic.patches import patches_of
from fieldkit.mbes.maps import SeabedMap
from fieldkit.mbes.outputs.tables import colours_of
from fieldkit.writers.gis import write_polygons
from fieldkit.writers.results import Column, ResultTable

_TITLES = {"class": "Seabed classes", "cluster": "Terrain clusters", "agreement": "Seabed agreement"}


def write_patches(path: Path, map_: SeabedMap, verdict: str) -> None:
    """Largest first, in the survey's own CRS. What has no class has no polygon."""
    patches = sorted(patches_of(map_.seabed.soundings, map_.labels.ids), key=lambda patch: -patch.area_m2)
    colours = colours_of(map_)
    columns = [
        Column(f"{map_.kind}_id", [patch.id for patch in patches], "number"),
        Column(f"{map_.kind}_name", [map_.names[patch.id] for patch in patches]),
        Column("colour", [colours[patch.id] for patch in patches]),
        Column("area_m2", [round(patch.area_m2, 4) for patch in patches], "number"),
        Column("area_ha", [round(patch.area_m2 / 1e4, 8) for patch in patches], "number"),
        Column("verdict", [verdict] * len(patches)),
    ]
    table = ResultTable(_TITLES[map_.kind], columns)
    write_polygons(path, (patch.rings for patch in patches), map_.seabed.survey.crs, table)
