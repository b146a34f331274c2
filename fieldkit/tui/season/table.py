"""The columns of each view, and their drawing. A narrow window leaves out those that matter least."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from fieldkit.tui.colours import state_style
from fieldkit.tui.paint import Spans, fit, flow, width_of
from fieldkit.tui.season.listing import Listing, Row


class Column(NamedTuple):
    name: str  # of a row's field, or "scores"
    title: str
    least: int  # its width
    most: int
    need: int  # 0 is always shown; the highest goes first


def _columns(date: str, surveyor: str, state: Column, last: Column, *, rivers: int = 1) -> list[Column]:
    return [
        Column("site", "Site", 17, 30, 0),
        Column("river", "River", 12, 20, rivers),
        Column("date", date, 11, 11, 0),
        Column("form", "Form", 5, 7, rivers + 1 if last.name == "note" else 0),
        Column("surveyor", surveyor, 10, 16, 1 if last.need == 3 else 4),
        state,
        last,
    ]


_OF_SURVEYS = _columns("Date", "Surveyor", Column("state", "State", 10, 10, 0), Column("scores", "Scores", 16, 30, 2))
COLUMNS = {
    "surveys": _OF_SURVEYS,
    "deleted": _OF_SURVEYS,
    "sites": _columns("Last visit", "Who", Column("state", "This season", 14, 14, 0), Column("note", "", 15, 15, 3)),
    "attention": _columns("Date", "Surveyor", Column("state", "Needs", 13, 13, 0), Column("note", "", 30, 50, 0), rivers=2),
}


def fitted(columns: Sequence[Column], listing: Listing, width: int) -> list[tuple[Column, int]]:
    """The columns that there is room for, with their widths. The one that the rows are sorted by is always there."""
    kept = list(columns)
    spare = sorted((each for each in columns if each.need and each.name != listing.order), key=lambda each: each.need)
    while spare and sum(each.least + 1 for each in kept) + 1 > width:
        kept.remove(spare.pop())
    widths = {each: each.least for each in kept}
    room = width - 1 - sum(each.least + 1 for each in kept)
    while room > 0 and (growing := [each for each in kept if widths[each] < each.most][:room]):
        widths |= {each: widths[each] + 1 for each in growing}
        room -= len(growing)
    widths[kept[-1]] = max(widths[kept[-1]] + room, 1)
    return list(widths.items())


def heading_line(columns: Sequence[tuple[Column, int]], listing: Listing) -> Spans:
    line: Spans = [(" ", "")]
    for column, width in columns:
        is_order = column.name == listing.order
        arrow = (" v" if listing.is_reversed else " ^") if is_order else ""
        title = (column.title + arrow)[:width] if len(column.title + arrow) <= width else column.title + arrow.strip()
        line += [(" ", ""), (title, "key" if is_order else "title"), (" " * (width - len(title)), "")]
    return line


def row_line(row: Row, columns: Sequence[tuple[Column, int]], scores: Mapping[str, list[Spans]], *, current: bool) -> Spans:
    line: Spans = []
    has_notes = any(column.name == "note" for column, _ in columns)
    for column, width in columns:
        if column.name == "scores":
            cells = next(iter(flow(scores.get(row.id, ()), width)), [])
            cells = cells if width_of(cells) <= width else [("…", "faint")]  # a figure is never cut
            line += [(" ", ""), *cells, (" " * (width - width_of(cells)), "")]
        elif column.name == "state":
            line += [(" ", ""), (fit(row.state if has_notes else f"{row.state} {row.note}", width), state_style(row.state))]
        elif column.name == "site":
            line += [(" ", ""), (fit(row.site or "(no site)", width), "value")]
        else:
            line += [(" ", ""), (fit(getattr(row, column.name), width), "" if column.name == "date" else "faint")]
    return [(">", "key"), *((text, "cursor") for text, _ in line)] if current else [(" ", ""), *line]
