"""A team's GeoTIFF as the background of a map: in colour, with a palette, or one band such as heights."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from rasterio.enums import ColorInterp
from rasterio.errors import RasterioError
from rasterio.windows import Window

from fieldkit.errors import FileError
from fieldkit.importers.rasters import open_raster
from fieldkit.reports.pdf.view import View
from fieldkit.survey.coordinates import WGS84, convert, crs_beside, parse_crs

_PIXELS_A_POINT = 2.2
_STRENGTH = 0.6  # it is faded, so that the sites stand out
_SAMPLE = 400  # cells each way, from which the range of shades is found
_MESH = 12  # the map is cut into this many pieces each way, within which its projection is taken to be even


class Background:
    def __init__(self, path: Path, dataset: Any) -> None:
        if dataset.tags(ns="OVERVIEWS"):
            raise FileError(f"{path} refers to another file for its overviews. Export it again as a plain GeoTIFF.")
        system = parse_crs(dataset.crs.to_wkt(), path) if dataset.crs else crs_beside(path)
        if not system or system.is_engineering or dataset.transform.is_identity or dataset.transform.is_degenerate:
            raise FileError(f"{path} does not say where on earth it lies. Export it from a GIS as a GeoTIFF.")
        self._path, self._dataset, self._system = path, dataset, system
        self._bands = [1, 2, 3] if dataset.count >= 3 else [1]
        self._palette, self._darkest, self._lightest = None, 0.0, 255.0
        if dataset.colorinterp[0] == ColorInterp.palette:
            self._palette = np.array(list(dataset.colormap(1).values()), np.uint8)
        elif dataset.dtypes[0] != "uint8":
            sample = dataset.read(self._bands, out_shape=(len(self._bands), _SAMPLE, _SAMPLE), masked=True)
            if (known := np.ma.masked_invalid(sample).compressed()).size:
                self._darkest, self._lightest = np.percentile(known, [2, 98]).tolist()

    def picture(self, view: View) -> bytes | None:
        """A JPEG that fills the view. None if the file has nothing there."""
        size = round(view.width * _PIXELS_A_POINT), round(view.height * _PIXELS_A_POINT)
        west, south, east, north = view.bounds
        mesh = np.meshgrid(np.linspace(west, east, _MESH + 1), np.linspace(north, south, _MESH + 1))
        to_cells = np.reshape(~self._dataset.transform, (3, 3))[:2]
        with np.errstate(invalid="ignore"):
            cells = np.dstack(convert(WGS84, self._system, *mesh)) @ to_cells[:, :2].T + to_cells[:, 2]
        known = cells[np.isfinite(cells).all(axis=-1)]
        whole = self._dataset.width, self._dataset.height
        start = np.floor(known.min(axis=0, initial=np.inf)).clip(0, whole)
        extent = np.ceil(known.max(axis=0, initial=0)).clip(0, whole) - start
        if (extent < 1).any():
            return None
        part = self._read(Window(*start, *extent), np.minimum(extent, 1.5 * max(size)).astype(int).tolist())
        pieces = list(_pieces((cells - start) * part.size / extent, size))
        warped = part.transform(size, Image.Transform.MESH, pieces, Image.Resampling.BILINEAR)
        page = Image.new("RGB", size, "white")
        page.paste(warped, mask=warped.getchannel("A").point(lambda opacity: opacity * _STRENGTH))
        page.save(jpeg := io.BytesIO(), "JPEG", quality=65)
        return jpeg.getvalue()

    def _read(self, window: Window, size: list[int]) -> Image.Image:
        try:
            read = self._dataset.read(
                self._bands, window=window, out_shape=(len(self._bands), *size[::-1]), masked=True
            )
        except RasterioError:
            raise FileError(f"{self._path} is damaged.") from None
        read = np.ma.masked_invalid(read)
        if self._palette is not None:
            colours = self._palette[read[0].filled(0), :3]
        else:
            shades = (read.filled(0) - self._darkest) / (self._lightest - self._darkest or 1)
            colours = np.broadcast_to(np.moveaxis(255 * shades.clip(0, 1), 0, -1), (*size[::-1], 3))
        opacity = np.where(np.ma.getmaskarray(read).all(axis=0), 0, 255)
        return Image.fromarray(np.dstack([colours, opacity]).astype(np.uint8))


def _pieces(corners: NDArray[np.float64], size: tuple[int, int]) -> Iterator[tuple[list[int], list[float]]]:
    """Each box of the map, with its four corners in the picture, as Pillow's mesh takes them."""
    xs, ys = (np.linspace(0, side, _MESH + 1).round().astype(int).tolist() for side in size)
    for row, column in np.ndindex(_MESH, _MESH):
        quad = corners[[row, row + 1, row + 1, row], [column, column, column + 1, column + 1]]
        if np.isfinite(quad).all():
            yield [xs[column], ys[row], xs[column + 1], ys[row + 1]], quad.ravel().tolist()


@contextmanager
def open_background(path: Path) -> Iterator[Background]:
    try:
        with open_raster(path, "GTiff") as dataset:
            yield Background(path, dataset)
    except RasterioError:
        raise FileError(f"{path} is not a sound GeoTIFF.") from None
