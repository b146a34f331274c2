"""The survey being keyed: saved at every cell, with undo, and holding on to whatever the store would not take."""

import copy
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import NamedTuple

from fieldkit.errors import StoreError
from fieldkit.store import Store
from fieldkit.store.settings import read_settings
from fieldkit.survey.checks import label_of
from fieldkit.survey.survey import Survey, Values, effective
from fieldkit.survey.wording import some_of


class _Step(NamedTuple):
    at: str  # where the cursor was
    before: dict[str, str | None]
    after: dict[str, str | None]


class Draft:
    def __init__(self, store: Store, survey: Survey, offered: Mapping[str, str] | None = None) -> None:
        """`offered` answers, carried over from another survey, are saved only once a cell is entered."""
        self.store = store
        self.settings = read_settings(store)
        self.saved = survey
        self._offered = dict(offered or {})
        self.survey = survey.with_values(self._offered) if offered else survey
        self.pending: list[tuple[str, Values]] = []
        self.reason: str | None = None  # for changing an approved survey
        self.error: str | None = None  # why `pending` is not saved
        self.notice: str | None = None  # what another window has done
        self._foreign: set[str] = set()  # cells that another window changed, and this one has not since
        self._undo: list[_Step] = []
        self._redo: list[_Step] = []
        self._batching = False
        self.on_rows_moved: Callable[[Callable[[str], str]], None] = lambda renamed: None

    @property
    def answers(self) -> dict[str, str]:
        return self.survey.answers

    @property
    def needs_reason(self) -> bool:
        return self.saved.approved and not self.reason

    @property
    def unsaved(self) -> dict[str, str | None]:
        return {key: value for _, values in self.pending for key, value in values.items()}

    def put(self, values: Values, at: str, *, amend: bool = False, origin: str = "keyed") -> bool:
        """Enter some answers as one step; with `amend`, as part of the last one. False if they change nothing."""
        changes = effective(self.survey, values)
        if changes and self.needs_reason:
            raise StoreError("this survey is approved, so changing it needs a reason")
        if changes:
            step = _Step(at, {key: self.answers.get(key) for key in changes}, changes)
            if amend and self.is_last_step(at):
                last = self._undo.pop()
                step = _Step(at, step.before | last.before, last.after | changes)
            self._undo.append(step)
            self._redo.clear()
            self._apply(origin, changes)
        return bool(changes)

    def is_last_step(self, key: str) -> bool:
        """Whether undoing would take back an entry in this cell, and not some other."""
        return bool(self._undo) and self._undo[-1].at == key and key in self._undo[-1].after

    @property
    def depth(self) -> int:
        """How many steps could be undone."""
        return len(self._undo)

    def before_step(self, depth: int) -> dict[str, str | None]:
        """What the cells that have changed since there were `depth` steps held then."""
        return {key: value for step in reversed(self._undo[depth:]) for key, value in step.before.items()}

    def latest_steps(self) -> Iterator[Values]:
        """What each step entered, the latest first."""
        return (step.after for step in reversed(self._undo))

    def rewind(self, depth: int) -> None:
        """Take back every step after the first `depth`, with nothing left to redo."""
        if values := self.before_step(depth):
            del self._undo[depth:]
            self._apply("undo", values)

    def trial(self) -> "Draft":
        """A copy to try keys on. It never saves."""
        trial = copy.copy(self)
        trial.pending, trial._undo, trial._redo, trial._foreign = [], list(self._undo), [], set()
        trial._batching = True
        return trial

    def undo(self) -> str | None:
        """Take back the last step, as a new change. Returns where it was made."""
        if not self._undo:
            return None
        self._redo.append(step := self._undo.pop())
        self._apply("undo", step.before)
        return step.at

    def redo(self) -> str | None:
        if not self._redo:
            return None
        self._undo.append(step := self._redo.pop())
        self._apply("redo", step.after)
        return step.at

    def _apply(self, origin: str, values: Values) -> None:
        if replaced := [key for key in values if key in self._foreign and key in self.answers]:
            was = some_of([f"{self.answers[key]} in {label_of(self.survey.form, key)}" for key in replaced], 2)
            self.notice = f"That replaced {was}, from another window. {'^Y' if origin == 'undo' else '^Z'} reverses it."
        self._foreign.difference_update(values)
        self.pending.append((origin, values))
        if carried := {key: value for key, value in self._offered.items() if key not in values}:
            self.pending.append(("carried", carried))
        self._offered = {}
        self.survey = self.survey.with_values(values)
        # After a failure, waiting on the store at every cell would make typing crawl. The screen retries instead.
        if not self.error and not self._batching:
            self.flush()

    @contextmanager
    def batch(self) -> Iterator[None]:
        """Save a run of cells together. Nothing is drawn until it ends, so nothing unsaved is ever shown as saved."""
        is_nested, self._batching = self._batching, True
        try:
            yield
        finally:
            self._batching = is_nested
            if not is_nested and not self.error:
                self.flush()

    def flush(self) -> bool:
        """Save what is pending. If that fails it stays pending, and `error` says why."""
        if self.pending:
            try:
                stored = self.store.write(self.saved, self.pending, self.reason)
            except StoreError as error:
                self.error = str(error)
                return False
            self.pending, self.error = [], None
            self._adopt(stored, wrote=True)
        return True

    def poll(self) -> bool:
        """Take in what other windows have saved. True if there was anything."""
        with suppress(StoreError):  # a lock only delays the news
            if not self.pending and self.saved.heads and not self.store.is_up_to_date(self.saved):
                stored = self.store.survey(self.saved.id, deleted=True)
                if not stored.deleted:
                    self._adopt(stored)
                    return True
                self.notice = "This survey was deleted in another window. Entering a cell here brings it back."
                return True
        return False

    def _adopt(self, stored: Survey, *, wrote: bool = False) -> None:
        mine, form = self.survey, stored.form
        self.saved = self.survey = stored
        if stored.answers != mine.answers or stored.conflicts != mine.conflicts:
            with suppress(StoreError):
                self._follow_rows([self.store.last_written] if wrote else mine.heads)
            changed = [key for key in mine.answers | stored.answers if mine.answers.get(key) != stored.answers.get(key)]
            self._foreign.update(changed)
            if clashes := [label_of(form, key) for key in stored.conflicts if key not in mine.conflicts]:
                self.notice = f"Another window also changed {some_of(clashes, 2)}. Both are kept: F7 shows both."
            elif changed:
                self.notice = f"Another window changed {some_of([label_of(form, key) for key in changed], 2)}."

    def _follow_rows(self, heads: Sequence[str]) -> None:
        """Another window's new rows can move this one's. The cursor and the undo steps go with them."""
        renamed = self.store.renaming(heads, self.saved)

        def moved(values: Values) -> dict[str, str | None]:
            return {renamed(key): value for key, value in values.items()}

        for steps in (self._undo, self._redo):
            steps[:] = [_Step(renamed(step.at), moved(step.before), moved(step.after)) for step in steps]
        self.on_rows_moved(renamed)
