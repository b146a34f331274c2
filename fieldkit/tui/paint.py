"""Drawing. A line is a list of (text, style name), so a user's text is never read as markup."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby
from operator import itemgetter

from rich.cells import cell_len, set_cell_size
from rich.segment import Segment
from rich.style import Style
from textual import events
from textual.color import BLACK
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from fieldkit.writers.styles import CLASS_COLOURS, text_colour_on

Span = tuple[str, str]
Spans = list[Span]


def _palette(paper: str, **styles: str) -> dict[str, Style]:
    base = Style.parse(paper)
    return {"": base} | {name: base + Style.parse(style) for name, style in styles.items()}


# Colour only ever repeats what a mark or a word already says.
INDOORS = _palette(
    "#d8dee4 on #14191e",
    bar="bold #ffffff on #1f4e5f",
    title="bold #7fd1e0",
    value="bold #ffffff",
    faint="#8a96a0",
    key="bold #f2c94c",
    line="on #232c35",
    cursor="bold #000000 on #f2c94c",
    error="bold #ffffff on #b3261e",
    warning="bold #000000 on #f0b45a",
    good="bold #8fd694",
    inferred="italic #d7b4f3",
    bad="bold #ff8a80",
    due="#f0b45a",
    **{colour: f"{text_colour_on(colour)} on {colour}" for colour in CLASS_COLOURS},
)
SUNLIGHT = _palette(
    "#000000 on #ffffff",
    bar="bold #ffffff on #000000",
    title="bold underline",
    value="bold",
    faint="#000000",
    key="bold #00008b",
    line="bold",
    cursor="bold #ffffff on #000000",
    error="bold #ffffff on #900000",
    warning="bold #000000 on #ffff00",
    good="bold",
    inferred="italic #4b0082",
    bad="bold #900000",
    due="none",
    **dict.fromkeys(CLASS_COLOURS, "bold"),  # no fill of theirs has the contrast for full sun
)

# A line break in a note must not break the screen's line. Each replacement keeps the width.
_FLAT = {ord("\n"): "¶"} | dict.fromkeys((*range(10), *range(11, 32), *range(127, 160)), " ")
_ASCII = _FLAT | {ord("\n"): "/"} | str.maketrans("·…│─°µ¶", ".~|- u/")


@lru_cache(maxsize=4096)
def fit(text: str, width: int) -> str:
    """Exactly `width` columns, with a mark where anything was cut."""
    text = text[: 2 * width + 2].translate(_FLAT)
    return set_cell_size(text, width) if cell_len(text) <= width else set_cell_size(text, max(width - 1, 0)) + "…"


def width_of(spans: Iterable[Span]) -> int:
    return cell_len("".join([text for text, _ in spans]))


def flow(items: Iterable[Spans], width: int, gap: str = "  ") -> list[Spans]:
    """Items side by side, going on to a new line rather than splitting one."""
    lines: list[Spans] = []
    used = 0
    for item in items:
        size = width_of(item)
        if lines and used + len(gap) + size <= width:
            lines[-1] += [(gap, item[0][1] if gap == " " else ""), *item]
            used += len(gap) + size
        else:
            lines.append(list(item))
            used = size
    return lines


def wrap(text: str, width: int, style: str = "") -> list[Spans]:
    return [[(line, style)] for line in _wrapped(text, max(width, 8))]


@lru_cache(maxsize=256)
def _wrapped(text: str, width: int) -> tuple[str, ...]:
    words = [word[start : start + width] for word in text.split() for start in range(0, len(word), width)]
    return tuple("".join(part for part, _ in line) for line in flow(([(word, "")] for word in words), width, " "))


def banner(text: str, width: int, style: str) -> list[Spans]:
    """Wrapped text on a band of colour."""
    return [[(fit(" " + "".join(part for part, _ in line), width), style)] for line in wrap(text, width - 2)]


def key_hints(hints: Iterable[tuple[str, str]], width: int) -> Spans:
    """As many as fit on a line, from the first."""
    return [(" ", ""), *flow(([(key, "key"), (f" {does}", "faint")] for key, does in hints), width - 1)[0]]


@dataclass
class Look:
    """The palette and character set in use, shared by every panel."""

    sunlight: bool
    ascii_only: bool


@lru_cache(maxsize=512)  # scrolling shows the same lines again, one row up
def _strip(spans: tuple[Span, ...], width: int, sunlight: bool, ascii_only: bool) -> Strip:
    styles, table = SUNLIGHT if sunlight else INDOORS, _ASCII if ascii_only else _FLAT
    runs = groupby(spans, key=itemgetter(1))
    segments = [Segment("".join([text for text, _ in run]).translate(table), styles[style]) for style, run in runs]
    return Strip(segments).adjust_cell_length(width, styles[""])


class Panel(Widget):
    """A rectangle drawn through Textual's Line API, of which only the lines that change are repainted."""

    ALLOW_SELECT = False

    def __init__(
        self,
        look: Look,
        draw: Callable[[int, int], list[Spans]],
        *,
        clicked: Callable[[int, int], None] | None = None,
        scrolled: Callable[[int], None] | None = None,
        id: str,
    ) -> None:
        super().__init__(id=id)
        self._look, self._draw, self._clicked, self._scrolled = look, draw, clicked, scrolled
        self._lines: list[Spans] = []
        self._strips: dict[int, Strip] = {}  # the lines as Textual was last given them
        self._width = 0
        self._drawn_as: tuple[object, ...] = ()

    def redraw(self) -> None:
        width, height = size = self.size
        if not width or not height:
            return
        lines = (self._draw(width, height) + [[]] * height)[:height]
        drawn_as = (size, self._look.sunlight, self._look.ascii_only)
        if drawn_as != self._drawn_as:
            self._strips = {}
            self.refresh()
        elif changed := [y for y in range(height) if lines[y] != self._lines[y]]:
            for y in changed:
                self._strips.pop(y, None)
            self.refresh(*(Region(0, y, width, 1) for y in changed))
        self._lines, self._drawn_as, self._width = lines, drawn_as, width

    def render_line(self, y: int) -> Strip:
        spans = tuple(self._lines[y]) if y < len(self._lines) else ()
        return _strip(spans, self._width, self._look.sunlight, self._look.ascii_only)

    def render_lines(self, crop: Region) -> list[Strip]:
        """A panel has no border or padding, so its lines skip the pass in which Textual would add those."""
        for y in (y for y in crop.line_range if y not in self._strips):
            self._strips[y] = self.render_line(y)
            for each in self.get_line_filters():  # such as the one for NO_COLOR
                self._strips[y] = self._strips[y].apply_filter(each, BLACK)  # every style has its own background
        strips = [self._strips[y] for y in crop.line_range]
        if crop.column_span == (0, self._width):
            return strips
        return [strip.crop_extend(crop.x, crop.right, None) for strip in strips]

    def on_resize(self) -> None:
        self.redraw()

    def on_click(self, event: events.Click) -> None:
        if self._clicked:
            self._clicked(event.x, event.y)

    def on_mouse_scroll_down(self) -> None:
        if self._scrolled:
            self._scrolled(1)

    def on_mouse_scroll_up(self) -> None:
        if self._scrolled:
            self._scrolled(-1)
