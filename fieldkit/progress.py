"""How a long calculation says how far it has got."""

from collections.abc import Callable

Progress = Callable[[int, int], None]  # told the steps done, and their total


def unwatched(done: int, total: int) -> None:
    """The progress of work that nobody is watching."""


def stage(progress: Progress, from_percent: int, to_percent: int) -> Progress:
    def step(done: int, total: int) -> None:
        progress(round(10 * (from_percent + (to_percent - from_percent) * done / max(total, 1))), 1000)

    return step
