"""What lies under the sites on a map: the team's own background and river lines. A fault in either costs only that."""

import io
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from fieldkit.errors import FileError
from fieldkit.importers.gis_lines import read_lines
from fieldkit.reports.pdf.view import Degrees, View
from fieldkit.reports.template import MapPlan
from fieldkit.survey.photos import linked_file
from fieldkit.survey.wording import quoted
from fieldkit.writers.drawing import Backdrop

if TYPE_CHECKING:
    from fieldkit.reports.pdf.background import Background

T = TypeVar("T")

_RIVER = 'fill="none" stroke="#5B9BC8" stroke-width="3.2" stroke-linecap="round" stroke-linejoin="round"'
_STEPS_A_POINT = 4  # lines are drawn no finer than this


class Underlay:
    def __init__(self, plan: MapPlan, files: ExitStack) -> None:
        self._plan, self._faults = plan, dict[str, str]()
        self._shown: set[str] = set()
        self._rivers = self._opened("rivers", plan.rivers, read_lines)
        self._background = self._opened("background", plan.background, lambda path: _background(path, files))
        self._asked = False

    def _opened(self, setting: str, name: str, read: Callable[[Path], T]) -> T | None:
        """The template may have come from another laptop, so a name leads nowhere but under its folder."""
        with self._forgiven(setting):
            if name and (path := linked_file(name, self._plan.folder)):
                return read(path.absolute())
            if name:
                raise FileError(f"There is no file {quoted(name, 80)} in or under the template's folder.")
        return None

    @contextmanager
    def _forgiven(self, setting: str) -> Iterator[None]:
        try:
            yield
        except (FileError, OSError) as error:
            self._faults[setting] = str(error)

    def under(self, view: View) -> list[Backdrop]:
        self._asked, pictures = True, {}
        if self._background and "background" not in self._faults:
            with self._forgiven("background"):
                pictures["background"] = self._background.picture(view)
        if self._rivers is not None:
            pictures["rivers"] = _lines_picture(self._rivers, view)
        self._shown |= {setting for setting, picture in pictures.items() if picture}
        return [Backdrop(picture) for picture in pictures.values() if picture]

    @property
    def credit(self) -> str:
        return self._plan.credit if self._background or self._rivers is not None else ""

    def notes(self) -> Iterator[str]:
        for setting, name in {"rivers": self._plan.rivers, "background": self._plan.background}.items():
            if setting in self._faults:
                yield f"The maps are drawn without their {setting}. {self._faults[setting]}"
            elif name and self._asked and setting not in self._shown:
                yield f"Nothing in {name} lies near the sites. Check its coordinate system."


def _background(path: Path, files: ExitStack) -> "Background":
    from fieldkit.reports.pdf.background import open_background  # rasterio is slow to load

    return files.enter_context(open_background(path))


def _lines_picture(lines: Degrees, view: View) -> bytes | None:
    """An SVG of the pieces that cross the view."""
    west, south, east, north = view.bounds
    starts, ends = lines[:-1], lines[1:]
    crosses = np.ones(len(starts), bool)
    for axis, (low, high) in enumerate([(west, east), (south, north)]):
        crosses &= np.maximum(starts[:, axis], ends[:, axis]) >= low
        crosses &= np.minimum(starts[:, axis], ends[:, axis]) <= high
    pieces = np.hstack([view.on_page(starts[crosses]), view.on_page(ends[crosses])])
    pieces = (pieces * _STEPS_A_POINT).round().astype(int)
    pieces = pieces[(pieces[:, :2] != pieces[:, 2:]).any(axis=1)]
    if not len(pieces):
        return None
    path, pen = io.StringIO(), None
    for x, y, to_x, to_y in pieces.tolist():
        path.write(f" {to_x} {to_y}" if pen == (x, y) else f"M{x} {y} {to_x} {to_y}")
        pen = to_x, to_y
    box = f"0 0 {view.width * _STEPS_A_POINT} {view.height * _STEPS_A_POINT}"
    svg = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{box}"><path {_RIVER} d="{path.getvalue()}"/></svg>'
    return svg.encode()
