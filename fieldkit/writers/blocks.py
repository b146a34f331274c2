"""The parts of a PDF, besides lines, result tables and drawings. `templates/pdf/` has the look of each."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from fieldkit.writers.drawing import Drawing, Symbol
from fieldkit.writers.results import Basis, ResultTable
from fieldkit.writers.text import Line

TEXT_WIDTH, GUTTER = 500, 16  # points, on any paper
HALF_WIDTH = (TEXT_WIDTH - GUTTER) / 2


@dataclass(frozen=True)
class Masthead:
    title: str
    subtitle: str = ""
    remark: str = ""
    logo: bytes | None = None
    size: float = 25  # of a title that is short


@dataclass(frozen=True)
class Heading:
    text: str
    level: int = 1  # 1 to 3. The first level is listed in the contents
    aside: str = ""


@dataclass(frozen=True)
class Prose:
    text: str
    size: float = 9.5
    leads: bool = False  # it stays with what follows


@dataclass(frozen=True)
class Bullets:
    items: Sequence[str]
    size: float = 10.5


@dataclass(frozen=True)
class Table:
    table: ResultTable
    anchors: Sequence[str | None] = ()  # for a last column, of each row's page
    shaded: Collection[tuple[str, int]] = ()  # cells, by column name and row
    beneath: Mapping[str, Sequence[str]] = field(default_factory=dict)  # a line of small print for a column's cells
    note: str = ""  # at its foot, on every page


@dataclass(frozen=True)
class Fact:
    name: str
    text: str
    basis: Basis = Basis.OBSERVED


@dataclass(frozen=True)
class Facts:
    facts: Sequence[Fact]
    abreast: int = 1


@dataclass(frozen=True)
class Bar:
    name: str
    share: float  # of the full length
    text: str
    basis: Basis


@dataclass(frozen=True)
class Bars:
    bars: Sequence[Bar]


@dataclass(frozen=True)
class Tile:
    """One figure, set large."""

    name: str
    title: str
    value: str
    basis: Basis
    grade: str
    symbol: Symbol | None
    remark: str


@dataclass(frozen=True)
class Tiles:
    tiles: Sequence[Tile]


@dataclass(frozen=True)
class Stretch:
    text: str
    length: int  # in columns
    colour: str
    text_colour: str
    basis: Basis


@dataclass(frozen=True)
class StripRow:
    name: str
    stretches: Sequence[Stretch]


@dataclass(frozen=True)
class Strip:
    headings: Sequence[str]
    rows: Sequence[StripRow]


@dataclass(frozen=True)
class Legend:
    title: str
    entries: Sequence[tuple[Symbol, str]]
    leads: bool = False  # it belongs with what follows


@dataclass(frozen=True)
class Picture:
    picture: bytes  # PNG or JPEG, which is shown as wide as it can be
    most_height: float = 400


@dataclass(frozen=True)
class Together:
    """Blocks that stay on one page."""

    blocks: "Sequence[Block]"
    floats: bool = False  # to the foot of this page or the next, so that what follows fills any gap


@dataclass(frozen=True)
class Columns:
    columns: "Sequence[Sequence[Block]]"
    last_width: float | None = None  # the others are all alike


Block = (Line | Prose | Bullets | Heading | Masthead | ResultTable | Table | Facts | Bars | Tiles | Strip) | (
    Legend | Drawing | Picture | Together | Columns
)


@dataclass(frozen=True)
class Photo:
    picture: bytes  # a JPEG
    aspect: float  # its width over its height
    caption: str


@dataclass(frozen=True)
class Bookmark:
    title: str
    anchor: str  # by which a table can give its page
    section: str = ""  # the name, for the contents, of a section that starts here


@dataclass(frozen=True)
class Page:
    """Exactly one page, which is shrunk if it holds too much. Its photos take the room that is left."""

    blocks: Sequence[Block]
    photos: Sequence[Photo] = ()
    contents: bool = False  # at its foot
    bookmark: Bookmark | None = None  # others refer to a page that has one, but it can refer to no other
