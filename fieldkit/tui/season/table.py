"""The columns of each view, and their drawing. A narrow window leaves out those that matter least."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from rich.cells import cell_len

from fieldkit.tui.colours import state_style
from fieldkit.tui.paint import Spans, fit, flow, width_of
from fieldkit.tui.season.listing import Listing, Row


class Column(NamedTuple):
    name: str  # of a row's field, or "scores"
    title: str
    least: int  # its width
    most: int
    need: int  # 0 is always shown; the highest goes first


_SITE, _DATE = Column("site", "Site", 17, 32, 0), Column("date", "Date", 10, 10, 0)
_OF_SURVEYS = [
    _SITE,
    Column("river", "River", 12, 24, 1),
    _DATE,
    Column("form", "Form", 5, 10, 0),
    Column("surveyor", "Surveyor", 10, 20, 3),
    Column("state", "State", 10, 10, 0),
    Column("scores", "Scores", 18, 24, 2),
]
COLUMNS = {
    "surveys": _OF_SURVEYS,
    "deleted": _OF_SURVEYS,
    "sites": [
        _SITE,
        Column("river", "River", 12, 24, 1),
        Column("surveyor", "Surveyor", 10, 20, 2),
        Column("date", "Last visit", 11, 11, 0),
        Column("state", "This season", 14, 14, 0),
        Column("note", "", 15, 15, 3),
    ],
    "attention": [
        _SITE,
        Column("river", "River", 12, 24, 3),
        _DATE,
        Column("form", "Form", 5, 10, 1),
        Column("surveyor", "Surveyor", 10, 20, 2),
        Column("state", "Needs", 13, 13, 0),
        Column("note", "", 30, 50, 0),
    ],
}


def _no_wider_than_needed(column: Column, listing: Listing) -> Column:
    longest = max(listing.longest.get(column.name, column.most), len(column.title) + 1)
    return column._replace(least=min(column.least, longest), most=min(column.most, longest))


def fitted(columns: Sequence[Column], listing: Listing, width: int) -> list[tuple[Column, int]]:
    """The columns that there is room for, with their widths. The one that the rows are sorted by is always there."""
    kept = [_no_wider_than_needed(column, listing) for column in columns]
    spare = sorted((each for each in kept if each.need and each.name != listing.order), key=lambda each: each.need)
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


def _fit_ends(name: str, width: int) -> str:
    """A long name loses its middle, since neighbours often differ only at the end."""
    end = name[len(name) - width // 3 :] if cell_len(name) > width else ""
    return fit(name, width - cell_len(end)) + end


def row_line(
    row: Row, columns: Sequence[tuple[Column, int]], scores: Mapping[str, list[Spans]], *, current: bool
) -> Spans:
    line: Spans = []
    has_notes = any(column.name == "note" for column, _ in columns)
    for column, width in columns:
        if column.name == "scores":
            cells = next(iter(flow(scores.get(row.id, ()), width, " ")), [])
            cells = cells if width_of(cells) <= width else [("…", "faint")]  # a figure is never cut
            line += [(" ", ""), *cells, (" " * (width - width_of(cells)), "")]
        elif column.name == "state":
            state = row.state if has_notes else f"{row.state} {row.note}"
            line.append((f" {fit(state, width)}", state_style(row.state)))
        elif column.name == "site":
            line.append((f" {_fit_ends(row.site or '(none)', width)}", "value"))
        elif column.name == "river":
            line.append((f" {_fit_ends(row.river, width)}", "faint"))
        else:
            line.append((f" {fit(getattr(row, column.name), width)}", "" if column.name == "date" else "faint"))
    return [(">", "key"), ("".join(text for text, _ in line), "cursor")] if current else [(" ", ""), *line]
