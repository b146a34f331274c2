"""Keeping the home screen's knowledge of its project up to date, without holding up a key."""

from collections.abc import Callable
from concurrent.futures import Future, wait
from functools import partial
from typing import Any

from fieldkit.errors import FieldkitError
from fieldkit.store import Entry
from fieldkit.tui.jobs import Job, explained, in_background, run_job
from fieldkit.tui.screens import Host
from fieldkit.tui.season.overview import Names, Overview, read_names, read_overview

_FREEZE_S = 0.3  # a key that needs what is still being read waits this long, and then behind a bar


class Loader:
    """The names are read first, and then the overview. `changed` is called on the screen's thread after each."""

    def __init__(self, app: Host, changed: Callable[[], None]) -> None:
        self.app, self.changed = app, changed
        self.entries: list[Entry] = []
        self.names, self.overview = Names(), Overview()
        self.has_names = self.has_overview = False  # as the store now stands
        self.fault: FieldkitError | None = None  # why the last reading failed
        self.version: object = None
        self._job = Job(app.path)
        self._reading: Future[Any] | None = None

    def read_entries(self) -> None:
        store = self.app.store()
        version, self.entries = store.version(), store.entries(deleted=True)
        self.stop()
        self.version, self._job, self._reading = version, Job(self.app.path), None
        self.has_names = self.has_overview = False

    def stop(self) -> None:
        self._job.is_stopped = True

    def go_on(self) -> None:
        if self._reading or self.has_overview or self.version is None:
            return
        read = read_overview if self.has_names else read_names
        self._reading = reading = in_background(partial(read, self._job, self.entries, self.names))
        reading.add_done_callback(lambda _: self.app.post(partial(self._take, reading)))

    def _take(self, reading: Future[Any]) -> None:
        """What cannot be read is left as it last was."""
        if reading is not self._reading or self._job.is_stopped:
            return
        self._reading = None
        if error := reading.exception():
            self.has_names = self.has_overview = True
            self.fault = explained(error)
        elif self.has_names:
            if not self.overview.season:
                self.app.loaded()
            self.overview, self.has_overview, self.fault = reading.result(), True, None
        else:
            self.names, self.has_names = reading.result(), True
        self.changed()

    def when_read(self, then: Callable[[], None], *, whole: bool) -> None:
        """Call `then` once the names are up to date, or with `whole` the overview too. Later keys wait their turn."""
        while self.version is not None and not (self.has_overview if whole else self.has_names):
            self.go_on()
            reading = self._reading
            assert reading
            if not wait([reading], _FREEZE_S).done:
                run_job(
                    self.app,
                    "Reading the project",
                    partial(_waited_for, reading),
                    lambda _: self.when_read(then, whole=whole),
                    only_reads=True,
                )
                return
            self._take(reading)
        then()


def _waited_for(reading: Future[Any], job: Job) -> None:
    wait([reading])
