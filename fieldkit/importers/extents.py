"""Empty cells among ticks. On paper an empty box means "absent"; to fieldkit it means "not answered"."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from fieldkit.survey.codes import is_tick
from fieldkit.survey.fields import Field

EmptyExtent = Literal["absent", "unanswered"]
ADVICE = "--empty-extent absent or --empty-extent unanswered"


class EmptyCell(NamedTuple):
    record: int
    key: str


def is_extent(cell: Field) -> bool:
    """On paper it is a tick, an E, or nothing."""
    return bool(cell.codes and cell.absent == "-" and cell.most == 1 and "P" in cell.codes.meanings)


def is_left_empty_for_none(cell: Field) -> bool:
    """An extent, a list of things to ring, or a box for present."""
    return cell.codes is not None and cell.absent in ("-", "absent")


def among_ticks(written: Mapping[str, Sequence[str]]) -> list[EmptyCell]:
    """The first empty cell of each column that holds ticks, and never a word or a dash."""
    return [
        EmptyCell(list(cells).index(""), key)
        for key, cells in written.items()
        if "" in (texts := set(cells)) and any(map(is_tick, texts)) and all(map(is_tick, texts - {"", "E", "e"}))
    ]


def find_empty(extents: Mapping[str, Sequence[str | None]]) -> tuple[list[EmptyCell], list[EmptyCell]]:
    """The first empty cell of each record that has both extents and empty cells.

    In the first list are records that never write "absent", and so may be in the paper's style. Those in the second
    write it somewhere, so their empty cells are gaps.
    """
    doubtful: list[EmptyCell] = []
    gaps: list[EmptyCell] = []
    keys = list(extents)
    for record, cells in enumerate(zip(*extents.values(), strict=True)):
        if None in cells and any(cells):
            (gaps if "-" in cells else doubtful).append(EmptyCell(record, keys[cells.index(None)]))
    if not any("-" in cells for cells in extents.values()):
        doubtful += [EmptyCell(list(c).index(None), key) for key, c in extents.items() if None in c and any(c)]
    return doubtful, gaps
