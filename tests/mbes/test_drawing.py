"""Figures, colours, patches and polygons."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import rasterio
from pyogrio import raw
from scipy.ndimage import label

from fieldkit import mbes
from fieldkit.mbes.arithmetic.classes import Classes
from fieldkit.mbes.arithmetic.mapping import Labels
from fieldkit.mbes.arithmetic.patches import merge_small_patches
from fieldkit.mbes.arithmetic.rasters import OUTSIDE, TOO_SMALL
from fieldkit.mbes.arithmetic.soundings import Frame, Grid
from fieldkit.mbes.outputs.figure import hillshade, map_figure, station_figure
from fieldkit.mbes.outputs.tables import class_colours
from tests.conftest import colliding_labels
from tests.mbes.test_maps import MODEL, bed, stations
from tests.mbes.test_readers import write_tiff

DB = "fieldkit.db"
pytestmark = pytest.mark.usefixtures("small_forests")


def test_polygons_have_the_maps_areas_and_none_is_under_the_least(run):
    mbes.import_(DB, write_tiff("bay.tif", bed(), cell=5), "bay")
    files = ("--out", "m.tif", "--polygons", "m.gpkg")
    found = run("mbes", "classify", "bay", "--model", MODEL, "--min-patch", 500, *files, "--json").json
    about, _, _, fields = raw.read("m.gpkg")
    patches = pd.DataFrame(dict(zip(about["fields"], fields, strict=True)))
    assert (about["crs"], set(patches["verdict"])) == ("EPSG:32619", {found["verdict"]})
    assert patches.groupby("class_name")["area_m2"].sum().tolist() == [each["area_m2"] for each in found["areas"][:2]]
    with rasterio.open("m.tif") as map_:
        cells = [count for id_ in (0, 1) for count in np.bincount(label(map_.read(1) == id_)[0].ravel())[1:]]
    assert patches["area_m2"].tolist() == sorted(25 * np.array(cells), reverse=True)
    assert min(cells) >= 20


def test_small_patches_join_a_neighbour_and_never_fill_what_is_outside_the_model():
    o, s = OUTSIDE, TOO_SMALL
    ids = np.array([[0, 0, 0, o, o], [0, 1, 0, o, 1], [0, o, 0, o, o]], "uint8")
    labels = Labels(ids.ravel(), np.ones(15), np.zeros(15))
    merge_small_patches(Grid(np.zeros((3, 5)), Frame(0, 0, 2, 2, 3, 5)), labels, 8)
    assert labels.ids.reshape(3, 5).tolist() == [[0, 0, 0, o, o], [0, 0, 0, o, s], [0, o, 0, o, o]]
    assert np.flatnonzero(np.isnan(labels.confidence)).tolist() == [6, 9]


def test_usual_substrates_have_natural_colours_and_no_two_classes_share_one():
    names = ["sand", "muddy sand", "sandy mud", "boulders with sand", "type 7", *(f"sand {n}" for n in range(35))]
    colours = class_colours(names)
    assert (colours[0], colours[2], colours[3], colours[4]) == ("#F2DC8C", "#7A5C3E", "#6E2F3B", "#56B4E9")
    assert len(set(colours)) == 40


def test_slopes_that_face_north_west_are_lit():
    rising_to_south_east, frame = np.indices((3, 3)).sum(axis=0) * 0.5, Frame(0, 0, 1, 1, 3, 3)
    lit, level, dark = (hillshade(sign * rising_to_south_east, frame)[1, 1] for sign in (1, 0, -1))
    assert lit > level == pytest.approx(1)
    assert dark < level


@pytest.mark.parametrize(
    ("rows", "columns", "classes", "draw"), [(14, 160, 9, station_figure), (120, 14, 20, map_figure)]
)
def test_no_labels_collide(rows, columns, classes, draw):
    name = "The long bay under the north cliffs, as it was surveyed in the spring"
    mbes.import_(DB, write_tiff("bay.tif", bed()[:rows, :columns], cell=5), name)
    table = pd.DataFrame(stations())
    found = mbes.compare(DB, name, stations=table, classifiers="none", clusters=2, radius=10, block=5000).findings
    names = tuple(f"Mixed coarse sediment with $hell and weed, type {n}" for n in range(classes))
    found = replace(
        found, model=replace(found.model, classes=Classes(names)), classes=replace(found.classes, names=names)
    )
    assert colliding_labels(draw(found)) == []


def test_the_station_map_is_written_as_its_name_asks():
    mbes.import_(DB, write_tiff("bay.tif", bed(), cell=5), "bay")
    [path] = mbes.train(DB, "bay", pd.DataFrame(stations()[:4]), radius=10, figure="stations.pdf").written
    assert path.read_bytes().startswith(b"%PDF")


def test_a_small_classed_area_is_shown_close_up_on_hatching():
    z = bed()
    mbes.import_(DB, write_tiff("bay.tif", z, cell=5), "bay")
    found = mbes.classify(DB, "bay", model=MODEL).findings
    ids = np.full(z.shape, OUTSIDE, "uint8")
    ids[10:30, 10:30] = 0
    classes = replace(found.classes, labels=replace(found.classes.labels, ids=ids.ravel()))
    close_up, whole = map_figure(replace(found, classes=classes)).axes[:2]
    assert 100 <= np.ptp(close_up.get_xlim()) <= 160 < np.ptp(whole.get_xlim())
    opacity = close_up.images[0].get_array()[..., 3]
    assert (opacity > 0).sum() == 400 < opacity.size
