"""The PDF's maps, as shapes."""

import io
import json
import re
from contextlib import ExitStack
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
import rasterio
from PIL import Image
from pyproj import Geod, Transformer

from fieldkit.errors import FileError
from fieldkit.importers.gis_lines import read_lines
from fieldkit.reports.pdf.maps import map_of
from fieldkit.reports.pdf.points import Point
from fieldkit.reports.pdf.underlay import Underlay
from fieldkit.reports.pdf.view import View
from fieldkit.reports.template import MapPlan
from fieldkit.writers.drawing import Label, Marker, Stroke, Symbol, class_symbol, text_width

NOTHING = Underlay(MapPlan(Path(), "", "", ""), ExitStack())
TO_POLISH_GRID = Transformer.from_crs(4326, 2180, always_xy=True).transform


def panels(places):
    sites = [Point(x, y, f"site {number}", Symbol("dot"), False) for number, (x, y) in enumerate(places)]
    return map_of(sites, 500, 300, NOTHING).drawing.shapes


def shapes(panel, kind):
    return [shape for shape in panel.shapes if isinstance(shape, kind)]


def names(panel):
    return [label for label in shapes(panel, Label) if label.text.startswith("site")]


@pytest.mark.parametrize("places", [[(19.4, 51.7), (19.5, 51.76)], [(179.98, -16.8), (-179.95, -16.83)]])
def test_the_scale_bar_gives_the_distance_on_the_ellipsoid(places):
    (panel,) = panels(places)
    one, other = shapes(panel, Marker)
    bar = shapes(panel, Stroke)[-1].points
    (km,) = [float(label.text.split()[0]) for label in shapes(panel, Label) if label.text.endswith(" km")]
    by_the_bar = np.hypot(one.x - other.x, one.y - other.y) / (bar[-1][0] - bar[0][0]) * km * 1000
    assert by_the_bar == pytest.approx(Geod(ellps="WGS84").inv(*places[0], *places[1])[2], rel=0.006)


@pytest.mark.parametrize("count", [1, 60, 200])
def test_names_do_not_collide_and_the_worst_site_has_one(count):
    (panel,) = panels(np.random.default_rng(0).normal((-3, 52), 0.01, (count, 2)).tolist())
    assert len(shapes(panel, Marker)) == count and names(panel)[0].text == "site 0"
    for one, other in combinations(names(panel), 2):
        half_widths = (text_width(one.text, one.size) + text_width(other.text, other.size)) / 2
        assert abs(one.x - other.x) > half_widths or abs(one.y - other.y) > one.size


def test_groups_far_apart_have_close_ups_and_a_lone_site_is_named_on_the_whole():
    near = [(0, 0), (0.01, 0.02), (0.03, 0.01)]
    places = [(x + east, y + north) for x, y in ((19, 51), (-3, 52)) for east, north in near]
    whole, *close_ups = panels([*places, (-83, 40)])
    assert [label.text for label in names(whole)] == ["site 6"]
    assert sorted(len(names(panel)) for panel in close_ups) == [3, 3]


def test_each_of_five_classes_has_its_own_shape():
    assert len({class_symbol(grade, "12345").shape for grade in "12345"}) == 5


@pytest.mark.parametrize("kind", ["colour", "palette", "heights"])
def test_a_background_in_a_national_grid_lies_where_it_should(kind):
    """It is dark only to the north-east of the view's middle."""
    x, y = TO_POLISH_GRID(19.45, 51.76)
    cells = np.full((3 if kind == "colour" else 1, 100, 100), 200, "float32" if kind == "heights" else "uint8")
    cells[:, :50, 50:] = 0
    place = {"crs": "EPSG:2180", "transform": rasterio.Affine(20, 0, x - 1000, 0, -20, y + 1000)}
    with rasterio.open("b.tif", "w", "GTiff", 100, 100, len(cells), dtype=cells.dtype, **place) as file:
        file.write(cells)
        if kind == "palette":
            file.write_colormap(1, {0: (0, 0, 0), 200: (200, 255, 200)})
    with ExitStack() as files:
        underlay = Underlay(MapPlan(Path(), "", "b.tif", ""), files)
        assert underlay.under(View(0, 0, 20, 200, 200)) == []
        assert "lies near the sites" in next(underlay.notes())
        (backdrop,) = underlay.under(View(19.45, 51.76, 20, 200, 200))
    dark = Image.open(io.BytesIO(backdrop.picture)).convert("L").resize((200, 200)).point(lambda shade: shade < 150)
    assert dark.getbbox() == pytest.approx((100, 50, 150, 100), abs=2)


def write_lines(geometry, crs):
    feature = {"type": "Feature", "properties": {}, "geometry": geometry}
    system = {"crs": {"type": "name", "properties": {"name": crs}}} if crs else {}
    Path("r.geojson").write_text(json.dumps({"type": "FeatureCollection", "features": [feature], **system}))


def test_river_lines_in_a_national_grid_lie_where_they_should():
    line = [[*TO_POLISH_GRID(19.45, latitude), 7] for latitude in (51.76, 51.769)]  # a kilometre due north
    parts = [{"type": "Point", "coordinates": line[0]}, {"type": "MultiLineString", "coordinates": [line]}]
    write_lines({"type": "GeometryCollection", "geometries": parts}, "EPSG:2180")
    (backdrop,) = Underlay(MapPlan(Path(), "r.geojson", "", ""), ExitStack()).under(View(19.45, 51.76, 20, 200, 200))
    assert re.search(r'viewBox="0 0 800 800".* d="M400 400 400 200"', backdrop.picture.decode())


def test_lines_in_metres_that_name_no_system_are_refused():
    write_lines({"type": "Polygon", "coordinates": [[[5e5, 4e5], [6e5, 4e5], [5e5, 5e5], [5e5, 4e5]]]}, None)
    with pytest.raises(FileError, match="does not say what coordinate system"):
        read_lines(Path("r.geojson"))
