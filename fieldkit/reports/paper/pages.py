"""Setting blocks on pages, in two lanes, in the form's order."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from fieldkit.reports.paper.blocks import LANE, PAGE, Block, Blocks, score_block
from fieldkit.reports.template import Pages
from fieldkit.scoring import Score
from fieldkit.survey.form import Form, Section
from fieldkit.survey.survey import Survey

MOST_LINES = 84  # a fuller page would have to be printed at under three quarters of its size
SCORES = "scores"


class Placed(NamedTuple):
    line: int
    column: int
    block: Block


class Page(NamedTuple):
    lines: int
    blocks: list[Placed]


def _height(blocks: Sequence[Block]) -> int:
    return sum(block.lines for block in blocks)


def _arrange(blocks: Sequence[Block]) -> Page:
    """A wide block takes both lanes. A run of narrow ones is split where the two lanes come out most even."""
    placed, top = [], 0
    for width, group in groupby(blocks, lambda block: block.columns):
        run = list(group)
        splits = [len(run)] if width == PAGE else range(len(run), 0, -1)
        split = min(splits, key=lambda n: max(_height(run[:n]), _height(run[n:])))
        for column, lane in ((0, run[:split]), (LANE, run[split:])):
            placed += [Placed(top + _height(lane[:n]), column, block) for n, block in enumerate(lane)]
        top += max(_height(run[:split]), _height(run[split:]))
    return Page(top, placed)


def _paginate(blocks: list[Block]) -> Iterator[Page]:
    while blocks:
        fitting = next(n for n in range(len(blocks), 0, -1) if n == 1 or _arrange(blocks[:n]).lines <= MOST_LINES)
        yield _arrange(blocks[:fitting])
        blocks = blocks[fitting:]


def _is_required(section: Section, form: Form) -> bool:
    return not section.repeats and any(cell.need == "required" and form.is_asked(cell, {}) for cell in section.fields)


def lay_out(survey: Survey, scores: Mapping[str, Score], plan: Pages | None, *, blank: bool = False) -> list[Page]:
    sections, blocks = survey.form.sections, Blocks(survey, blank=blank)
    names = list(dict.fromkeys(section.page for section in sections))
    plan = plan or [[*names, SCORES]]

    def contents(name: str) -> Iterable[Block]:
        if name == SCORES:
            return [score_block(scores)] if scores else []
        return [block for section in sections if section.page == name for block in blocks.of(section)]

    pages = [[block for name in page for block in contents(name)] for page in plan]
    # Photos, plants, and any pages of a team's own that the plan does not know follow on its last page.
    planned = {name for page in plan for name in page}
    wanted = [
        section
        for section in sections
        if section.page not in planned and (blocks.has_answers(section) or _is_required(section, survey.form))
    ]
    pages = [page for page in pages if page] or [[]]
    pages[-1] += [block for section in wanted for block in blocks.of(section)]
    pages[-1] += blocks.in_full()
    return [page for held in pages for page in _paginate(held)]
