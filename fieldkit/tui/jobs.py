"""Long work. It runs in a thread, with a store connection of its own, while a screen shows how far it has got."""

import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from fieldkit.errors import FieldkitError
from fieldkit.notices import listening
from fieldkit.scoring import Rulebook
from fieldkit.store import Store, open_store
from fieldkit.survey.survey import Survey
from fieldkit.survey.wording import counted
from fieldkit.tui.paint import Spans
from fieldkit.tui.screens import Host, PageScreen, PlainScreen, paragraph
from fieldkit.tui.wording import for_screen
from fieldkit.writers.text import Line

T = TypeVar("T")

_LONGEST_COMPLAINT = 280  # what the foot of a screen has room for


class Stopped(BaseException):
    """Raised in the work at its next step, so that its transaction or its files are undone on the way out."""


@dataclass
class Job:
    """What the work is given."""

    path: Path
    done: int = 0
    total: int = 0
    is_stopped: bool = False
    notices: list[str] = field(default_factory=list)

    def step(self, done: int, total: int) -> None:
        if self.is_stopped:
            raise Stopped
        self.done, self.total = done, total

    def tracked(self, items: Iterable[T], total: int) -> Iterator[T]:
        for number, item in enumerate(items):
            self.step(number, total)
            yield item

    def store(self) -> Store:
        return open_store(self.path)

    def surveys(self, store: Store, ids: Sequence[str]) -> Iterator[Survey]:
        return self.tracked(store.surveys(ids), len(ids))

    def rulebook(self) -> Rulebook:
        return Rulebook.beside(self.path)


def in_background(work: Callable[[], T]) -> Future[T]:
    """The thread does not keep fieldkit from quitting, as those of an executor would."""
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future


def explained(error: BaseException) -> FieldkitError:
    if isinstance(error, FieldkitError):
        return error
    if isinstance(error, OSError):
        return FieldkitError(f"{error.filename or 'A file'} could not be used: {error.strerror or error}.")
    return FieldkitError(f"This failed, through a fault in fieldkit ({type(error).__name__}: {error}).")


def run_job(
    app: Host,
    doing: str,
    work: Callable[[Job], T],
    then: Callable[[T], None],
    *,
    failed: Callable[[FieldkitError], None] | None = None,
    only_reads: bool = False,
    can_be_cancelled: bool = True,
    if_cancelled: str = "Cancelled. Nothing was changed.",
) -> None:
    """Work that `only_reads` is given up at once when it is cancelled. Other work is waited for, until it is undone."""
    screen = JobScreen(
        doing, Job(app.path), then, failed, if_cancelled if can_be_cancelled else None, only_reads=only_reads
    )
    app.open_screen(screen)

    def listened_to() -> T:
        with listening(screen.job.notices.append):
            return work(screen.job)

    in_background(listened_to).add_done_callback(lambda future: app.post(partial(screen.end, future)))


class JobScreen(PlainScreen):
    """Keys that arrive meanwhile are kept, and go to the screen that follows if the work succeeds."""

    def __init__(
        self,
        doing: str,
        job: Job,
        then: Callable[[Any], None],
        failed: Callable[[FieldkitError], None] | None,
        if_cancelled: str | None,  # None if it cannot be
        *,
        only_reads: bool,
    ) -> None:
        super().__init__()
        self.heading, self.job, self.then, self.failed, self.only_reads = doing, job, then, failed, only_reads
        self.if_cancelled = if_cancelled
        self.hints = (("Esc", "cancel"),) if if_cancelled else (("", "This cannot be cancelled."),)
        self._host, self._started = self.fieldkit, time.monotonic()
        self._held: list[Callable[[], None]] = []
        self._leaving: Callable[[], None] | None = None

    def on_mount(self) -> None:
        self.set_interval(0.1, self.redraw)

    def press(self, key: str) -> None:
        if key == "escape":
            self._cancel()
        else:
            self._held.append(partial(self._host.route, key))

    def paste(self, text: str) -> None:
        self._held.append(partial(self._host.route_paste, text))

    def may_leave(self, then: Callable[[], None]) -> None:
        self._leaving = then
        self._cancel()

    def _cancel(self) -> None:
        self.job.is_stopped = bool(self.if_cancelled)
        if self.only_reads:
            given_up: Future[None] = Future()
            given_up.set_exception(Stopped())
            self.end(given_up)

    def end(self, future: Future[Any]) -> None:
        if self.is_finished:
            return
        app, error = self._host, future.exception()
        app.finish(self)
        if error is None:
            app.act(partial(self.then, future.result()))
        elif isinstance(error, Stopped):
            app.top.tell(self.if_cancelled or "")
        else:
            app.act(partial(self.failed or self._show, explained(error)))
        for notice in self.job.notices:
            app.top.tell(for_screen(notice))
        if error is None and self.job.is_stopped:
            app.top.tell("It was too late to cancel.")
        if self._leaving:
            self._leaving()
        elif error is None and not self.job.is_stopped:
            for key in self._held:
                key()
        elif self._held:
            app.top.tell(f"Dropped {counted(len(self._held), 'key')} typed meanwhile.")

    def _show(self, error: FieldkitError) -> None:
        if len(str(error)) <= _LONGEST_COMPLAINT:
            raise error
        lines = [Line(for_screen(line)) for line in str(error).splitlines()]
        self._host.open_screen(PageScreen(f"{self.heading}: not done", lines))

    def body(self, width: int, height: int) -> list[Spans]:
        job, seconds, length = self.job, time.monotonic() - self._started, min(width - 12, 80)
        if job.total:
            start, end = 0, round(length * min(job.done / job.total, 1))
        else:
            start = int(seconds * 20) % length
            end = min(start + 8, length)
        full, empty = "#-" if self.fieldkit.look.ascii_only else "█░"
        bar = [("  ", ""), (empty * start, "faint"), (full * (end - start), "key"), (empty * (length - end), "faint")]
        share = f" {min(job.done / job.total, 1):.0%}" if job.total else ""
        doing = "Cancelling, and undoing what was begun" if job.is_stopped else self.heading
        waiting = f", with {counted(len(self._held), 'key')} waiting" if self._held else ""
        return [
            *[[]] * (height // 3),
            *([(" ", ""), *line] for line in paragraph(f"{doing}…", width - 1, "title")),
            [*bar, (share, "value")],
            [(f"  {seconds:.0f} s{waiting}", "faint")],
        ]
