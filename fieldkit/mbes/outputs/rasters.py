"""GeoTIFFs for QGIS, with their styles and legends. A map's files appear together, and only when all are whole."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree import ElementTree

import numpy as np
from rasterio.errors import RasterioError
from rasterio.windows import Window

from fieldkit.importers.rasters import open_raster
from fieldkit.mbes.arithmetic.compiled import Array
from fieldkit.mbes.arithmetic.patches import transform_of
from fieldkit.mbes.arithmetic.rasters import NO_DATA, Band, bands, has_id, map_frame
from fieldkit.mbes.maps import SeabedFeatures, SeabedMap
from fieldkit.mbes.outputs.report import CAUTION
from fieldkit.mbes.outputs.tables import area_table, colours_of
from fieldkit.mbes.surveys import Seabed
from fieldkit.overwrite import replacing, together
from fieldkit.writers.results import Column, ResultTable
from fieldkit.writers.tables import write_table


class Companions(NamedTuple):
    """The files that go with a map."""

    confidence: Path
    style: Path
    legend: Path


def companions(path: Path) -> Companions:
    return Companions(
        confidence=path.with_name(f"{path.stem}-confidence{path.suffix}"),
        style=path.with_suffix(".qml"),
        legend=path.with_name(f"{path.stem}-legend.csv"),
    )


@contextmanager
def _geotiff(draft: Path, seabed: Seabed, names: Sequence[str], dtype: str, nodata: float) -> Iterator[Any]:
    frame = map_frame(seabed.soundings)
    profile = {
        "width": frame.columns,
        "height": frame.rows,
        "count": len(names),
        "transform": transform_of(frame),
        "crs": seabed.survey.crs or None,
        "interleave": "band",
        "compress": "deflate",
        "zlevel": 1 if dtype == "float32" else 6,
        "bigtiff": "if_safer",
    }
    try:
        with open_raster(draft, "GTiff", "w", dtype=dtype, nodata=nodata, **profile) as dataset:
            dataset.descriptions = tuple(names)
            yield dataset
        # GDAL does not report a disk that fills as the file is closed, so the file is read back.
        with open_raster(draft, "GTiff") as dataset:
            step = 2**22 // (frame.columns * len(names)) + 1
            for top in range(0, frame.rows, step):
                dataset.read(window=Window(0, top, frame.columns, min(step, frame.rows - top)))
    except RasterioError as error:
        raise OSError("the GeoTIFF could not be finished; the disk may be full") from error


def _fill(dataset: Any, seabed: Seabed, layers: Callable[[Band], Sequence[Array]]) -> None:
    for band in bands(seabed.soundings, map_frame(seabed.soundings), dataset.count // 8 + 1):
        dataset.write(np.stack(layers(band)), window=Window(0, band.top, band.shape[1], band.shape[0]))


def _style(map_: SeabedMap) -> bytes:
    """A QGIS style, which QGIS loads by itself from beside a raster with the same base name."""
    root = ElementTree.Element("qgis", version="3.22", styleCategories="Symbology")
    pipe = ElementTree.SubElement(root, "pipe")
    renderer = ElementTree.SubElement(pipe, "rasterrenderer", type="paletted", band="1", opacity="1", alphaBand="-1")
    palette = ElementTree.SubElement(renderer, "colorPalette")
    for id_, (name, colour) in enumerate(zip(map_.names, colours_of(map_), strict=True)):
        ElementTree.SubElement(palette, "paletteEntry", value=str(id_), color=colour, alpha="255", label=name)
    ElementTree.indent(root)
    return bytes(ElementTree.tostring(root, encoding="utf-8"))


def write_map(path: Path, map_: SeabedMap, verdict: str) -> list[Path]:
    """The ids with their colour table, a second raster of confidence and edge flag, a QGIS style and a legend."""
    seabed, labels, beside = map_.seabed, map_.labels, companions(path)

    def ids(band: Band) -> list[Array]:
        cells = band.commonest(labels.ids)
        cells[~has_id(cells)] = NO_DATA
        return [cells]

    def quality(band: Band) -> list[Array]:
        edge = band.commonest(labels.edge).astype(np.float32)
        return [band.mean(labels.confidence[band.numbers]), np.where(edge == NO_DATA, np.nan, edge)]

    kind = f"map of {map_.kind}"
    with together():
        with replacing(path, kind) as draft, _geotiff(draft, seabed, [map_.kind], "uint8", NO_DATA) as dataset:
            colours = {id_: (*bytes.fromhex(colour[1:]), 255) for id_, colour in enumerate(colours_of(map_))}
            dataset.write_colormap(1, colours | {NO_DATA: (0, 0, 0, 0)})
            dataset.update_tags(TIFFTAG_IMAGEDESCRIPTION=f"{CAUTION} {verdict}", VERDICT=verdict)
            dataset.update_tags(1, **{f"CLASS_{id_}": name for id_, name in enumerate(map_.names)})
            _fill(dataset, seabed, ids)
        with (
            replacing(beside.confidence, f"confidence of the {kind}") as draft,
            _geotiff(draft, seabed, ["confidence", "edge"], "float32", np.nan) as dataset,
        ):
            _fill(dataset, seabed, quality)
        with replacing(beside.style, kind) as draft:
            draft.write_bytes(_style(map_))
        areas = area_table(map_)
        columns = [*areas.columns, Column("verdict", [verdict] * len(areas))]
        write_table(beside.legend, ResultTable(f"Legend of the {kind}", columns))
    return [path, *beside]


def write_feature_raster(path: Path, features: SeabedFeatures) -> None:
    """A named float32 band for each feature. For scattered soundings, a cell holds their mean."""
    seabed = features.seabed
    with (
        replacing(path, "seabed features") as draft,
        _geotiff(draft, seabed, features.headings, "float32", np.nan) as dataset,
    ):
        _fill(dataset, seabed, lambda band: [band.mean(values) for values in features.rows(band.numbers).T])
