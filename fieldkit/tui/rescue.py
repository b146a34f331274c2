"""Work that is not in the store: text being typed, held keys, and cells under NOT SAVED.

It is noted outside the store after every key, and offered back at the next start if the window never saved it.
"""

import datetime
import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from fieldkit.errors import FieldkitError, FileError
from fieldkit.store import Store
from fieldkit.store.identity import version_mark
from fieldkit.store.unsaved import UnsavedFile, rescue_folders
from fieldkit.survey.checks import label_of
from fieldkit.survey.definition import parse_form
from fieldkit.survey.form import VERSION, Form
from fieldkit.survey.survey import Survey
from fieldkit.survey.wording import counted, quoted
from fieldkit.tui.board import BoardKeyer, BoardState
from fieldkit.tui.draft import Draft
from fieldkit.tui.keyer import Keyer
from fieldkit.tui.line import TypedLine


@dataclass
class Work:
    """This is written as JSON, so it holds only plain values."""

    store: str
    id: str
    kind: str
    title: str
    heads: list[str]
    answers: dict[str, str]  # those that were saved or offered, for a store that turns out not to have the survey
    pending: list[tuple[str, dict[str, str | None]]]
    reason: str | None
    at: str
    typed: str
    held: list[str]
    board: BoardState | None = None


class Safekeeper:
    """Keeps a note of one form's unsaved work."""

    def __init__(self, keyer: Keyer) -> None:
        self._keyer, self._file = keyer, UnsavedFile.new()
        self._store = str(keyer.draft.store.path.resolve())
        if self._file:
            self._file.write("form", keyer.draft.survey.form.definition)

    def note(self) -> None:
        keyer, draft = self._keyer, self._keyer.draft
        text = ""
        if draft.pending or keyer.unfinished or keyer.held:
            survey = draft.survey
            work = Work(
                store=self._store,
                id=survey.id,
                kind=survey.kind,
                title=survey.title,
                heads=list(draft.saved.heads),
                answers=survey.answers if draft.pending or not draft.saved.heads else {},
                pending=[(origin, dict(values)) for origin, values in draft.pending],
                reason=draft.reason,
                at=keyer.cursor.key,
                typed=keyer.unfinished,
                held=keyer.held,
                board=keyer.state if isinstance(keyer, BoardKeyer) else None,
            )
            text = json.dumps(vars(work))
        if self._file:
            self._file.write("work", text)

    def close(self, *, keep: bool) -> None:
        if self._file:
            self._file.close(keep=keep and bool(self._file.notes.get("work")))
        self._file = None


@dataclass
class Leftover:
    file: UnsavedFile
    work: Work
    form: Form

    def __str__(self) -> str:
        work, things = self.work, []
        if cells := {key for _, values in work.pending for key in values}:
            things.append(f"{counted(len(cells), 'cell')} that could not be saved")
        if work.typed:
            things.append(f"{quoted(work.typed)}, being typed in {label_of(self.form, work.at)}")
        if work.held:
            things.append(counted(len(work.held), "held key"))
        return f"{work.title} was closed with {', and '.join(things)}."

    def draft(self, store: Store) -> Draft:
        """The survey with its cells entered again. One that has been changed meanwhile becomes a conflict."""
        work = self.work
        stored = next(store.surveys([work.id]), None)
        if stored is None:
            draft = Draft(store, Survey(work.id, self.form, {}, kind=work.kind), work.answers)
        elif stored.deleted:
            draft = Draft(store, store.set_deleted(stored, False, work.reason))
        elif work.pending and work.heads and {change.id for change in store.changes(stored.id)} >= set(work.heads):
            draft = Draft(store, store.as_at(stored, work.heads))
        else:
            draft = Draft(store, stored)
        draft.reason = work.reason or ("Put back after the window was closed" if stored and stored.approved else None)
        with draft.batch():
            for origin, values in work.pending:
                draft.put(values, work.at, origin=origin)
        draft.poll()
        return draft

    def resume(self, keyer: Keyer) -> None:
        keyer.message = "Put back."
        board = self.work.board
        is_at_board = keyer.restore(board) if board and isinstance(keyer, BoardKeyer) else False
        if is_at_board or keyer.cursor.key == self.work.at:
            keyer.take_up(TypedLine(self.work.typed) if self.work.typed else None, self.work.held)
            if self.work.typed:
                keyer.message = "Put back. Go on typing; Enter ends it."


def leftovers(store_path: Path, store: Store | None) -> Iterator[Leftover]:
    """What closed windows left for this store, even if it has since been moved. Each holds its file until closed."""
    for file in UnsavedFile.left_behind():
        found = None
        with suppress(KeyError, TypeError, ValueError, FieldkitError):
            work = Work(**json.loads(file.notes["work"]))
            has_moved = store and not Path(work.store).exists() and store.record(work.id)
            if work.store == str(store_path.resolve()) or has_moved:
                found = Leftover(file, work, parse_form(file.notes["form"], "the unsaved survey's form"))
        if found:
            yield found
        else:
            file.close(keep=bool(file.notes.get("work")))


def rescue_to_csv(draft: Draft) -> str:
    """For a store that may never work again. Returns what to tell the user; if no disk will do, that holds them."""
    from fieldkit.writers.cells import write_csv

    survey = draft.survey
    cells = {"id": survey.id, "form": survey.form.name, "site": survey.site, **draft.unsaved}
    cells[VERSION] = version_mark(draft.saved.heads)
    name = f"unsaved-{survey.form.name}-{datetime.datetime.now():%Y%m%d-%H%M%S}.csv"
    for folder in rescue_folders():
        with suppress(FileError):
            write_csv(folder / name, [list(cells), list(cells.values())], "unsaved cells")
            command = f'fieldkit import {survey.form.name} "{folder / name}" --update --db "{draft.store.path}"'
            return (
                f"The unsaved cells of {survey.title} will be offered back when fieldkit next starts."
                f" They are also in a file:\n  {command}"
            )
    lines = [f"  {key}={value or ''}" for key, value in draft.unsaved.items()]
    return "\n".join([f"No disk would take the unsaved cells of {survey.title}. Copy them from here:", *lines])
