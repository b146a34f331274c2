"""Maps and charts for a PDF, as shapes. All is in points, from the top left corner.

Typst draws them, so their words can be searched for, and 200 maps take no longer than a few of matplotlib's.
"""

import math
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from fieldkit.writers.styles import CLASS_COLOURS, class_colour

if TYPE_CHECKING:
    from PIL.ImageFont import FreeTypeFont

BLACK, GREY, FAINT = "#1A1A1A", "#555555", "#DCDCDC"

_CLASS_SHAPES = ("up", "circle", "square", "diamond", "down")  # best first, as the colours are
_MEASURED_AT = 200


@dataclass(frozen=True)
class Symbol:
    shape: str  # one of a class's; or dot, cross, plus, ring or halo
    colour: str = BLACK


@dataclass(frozen=True)
class Marker:
    x: float
    y: float
    symbol: Symbol
    radius: float


@dataclass(frozen=True)
class Stroke:
    points: Sequence[tuple[float, float]]
    colour: str = BLACK
    thickness: float = 0.5


@dataclass(frozen=True)
class Label:
    x: float
    y: float  # of its middle
    text: str
    size: float = 6
    anchor: Literal["start", "middle", "end"] = "middle"
    colour: str = BLACK
    bold: bool = False
    backed: bool = False  # by a pale box, to be read over a map


@dataclass(frozen=True)
class Backdrop:
    picture: bytes  # JPEG, PNG or SVG, which fills the drawing


@dataclass(frozen=True)
class Drawing:
    width: float
    height: float
    shapes: "Sequence[Shape]"  # the lowest first
    framed: bool = False  # which also cuts off whatever lies outside
    x: float = 0  # where it lies, if it is within another
    y: float = 0


Shape = Marker | Stroke | Label | Backdrop | Drawing


def class_symbol(grade: str | None, scale: Sequence[str]) -> Symbol | None:
    """A shape as well as a colour, so that a class can be read in grey. None for what is not one of the classes."""
    colour = class_colour(grade, scale)
    return Symbol(_CLASS_SHAPES[CLASS_COLOURS.index(colour)], colour) if colour else None


def font_folder() -> Path:
    """The fonts that come with matplotlib, and so are the same on every laptop."""
    import matplotlib

    return Path(matplotlib.get_data_path(), "fonts", "ttf")


@cache
def _font(bold: bool) -> "FreeTypeFont":
    from PIL import ImageFont

    return ImageFont.truetype(font_folder() / ("DejaVuSans-Bold.ttf" if bold else "DejaVuSans.ttf"), _MEASURED_AT)


@lru_cache(maxsize=20_000)
def text_width(text: str, size: float, bold: bool = False) -> float:
    """In the type of tables and drawings."""
    # A Chinese or Japanese letter comes from another font, and is 1 em wide. This one measures it as a box of 0.6.
    wide = sum(unicodedata.east_asian_width(letter) in "WF" for letter in text)
    return (_font(bold).getlength(text) / _MEASURED_AT + 0.4 * wide) * size


def round_step(most: float) -> float:
    """The largest of 1, 2, 5, 10, 20 and so on, or of their tenths, that is no more than this."""
    power = 10.0 ** math.floor(math.log10(most))
    return max(step * power for step in (0.5, 1, 2, 5) if step * power <= most)


def round_numbers(low: float, high: float, most: float) -> list[float]:
    """Evenly spaced round numbers within a range, and about `most` of them at the most."""
    step = round_step(2.5 * (high - low) / most)
    return [round(n * step, 10) for n in range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)]
