"""Empty cells in extent rows. On paper an empty box means "absent"; to fieldkit it means "not answered"."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from fieldkit.survey.form import Form

EmptyExtent = Literal["absent", "unanswered"]
ABSENT = "-"
ADVICE = "--empty-extent absent or --empty-extent unanswered"


class EmptyCell(NamedTuple):
    record: int
    key: str


def extent_keys(form: Form) -> list[str]:
    """The fields that on paper are a tick, an E, or nothing."""
    return [
        key
        for key, cell in form.fields.items()
        if cell.codes and cell.absent == ABSENT and cell.most == 1 and "P" in cell.codes.meanings
    ]


def find_empty(columns: Mapping[str, Sequence[str | None]]) -> tuple[list[EmptyCell], list[EmptyCell]]:
    """Among these extent columns, the first empty cell of each record that has both ticks and empty cells.

    In the first list are records that never write "absent", and so may be in the paper's style. Those in the second
    write it somewhere, so their empty cells are gaps.
    """
    doubtful: list[EmptyCell] = []
    gaps: list[EmptyCell] = []
    keys = list(columns)
    for record, cells in enumerate(zip(*columns.values(), strict=True)):
        if None in cells and any(cells):
            (gaps if ABSENT in cells else doubtful).append(EmptyCell(record, keys[cells.index(None)]))
    return doubtful, gaps
