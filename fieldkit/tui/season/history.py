"""Who changed a survey and when, and putting it or one of its cells back."""

from collections.abc import Sequence
from functools import partial

from fieldkit.store.history import Event, history, revert
from fieldkit.store.settings import read_settings
from fieldkit.survey.checks import label_of
from fieldkit.survey.survey import Survey
from fieldkit.survey.wording import counted, shown
from fieldkit.team.report import side_source
from fieldkit.tui.jobs import Job, run_job
from fieldkit.tui.screens import Item, PageScreen
from fieldkit.tui.season.context import Home, choose, with_reason
from fieldkit.tui.season.lists import ActionList
from fieldkit.writers.text import Line

_MOST_IN_A_LINE = 3  # cells of one change


def show_history(home: Home) -> None:
    app, survey = home.fieldkit, home.survey()

    def work(job: Job) -> list[Event]:
        with job.store() as store:
            return history(store, survey)

    def show(events: list[Event]) -> None:
        app.open_screen(HistoryScreen(home, survey, events))

    run_job(app, "Reading the history", work, show, only_reads=True)


def _old(event: Event) -> str | None:
    return event.old[0] if event.old else None


class HistoryScreen(ActionList):
    def __init__(self, home: Home, survey: Survey, events: Sequence[Event]) -> None:
        self.home, self.survey = home, survey
        self.zone = read_settings(home.fieldkit.store()).time_zone
        self.changes: dict[str, list[Event]] = {}
        for event in events:
            self.changes.setdefault(event.change, []).append(event)
        items = [
            Item(self._what(cells), partial(self._offer, id_), about=self._who(cells[0]))
            for id_, cells in reversed(self.changes.items())
        ]
        intro = "The latest change is first. Enter shows a change, and offers to go back to it."
        super().__init__(f"History of {survey.title}", lambda: items, intro)

    def _cell(self, event: Event) -> str:
        if event.key.startswith("@"):
            return event.key[1:] if event.new else f"no longer {event.key[1:]}"
        old = " or ".join(map(shown, event.old or [None]))
        return f"{label_of(self.survey.form, event.key)}: {old} -> {shown(event.new)}"

    def _what(self, cells: Sequence[Event]) -> str:
        if len(cells) <= _MOST_IN_A_LINE:
            return "; ".join(map(self._cell, cells))
        return f"{counted(len(cells), 'cell')} at once ({cells[0].origin})"

    def _who(self, event: Event) -> str:
        when = side_source(event, self.zone).rpartition(", ")[2]
        return ", ".join(filter(None, (when, event.author, event.reason)))

    def _offer(self, id_: str) -> None:
        cells, ids = self.changes[id_], list(self.changes)
        items = [Item("Leave it as it is", self.resume)]
        if len(cells) > _MOST_IN_A_LINE:
            items.append(Item(f"Read its {counted(len(cells), 'cell')}", partial(self._read, cells)))
        if id_ != ids[-1]:
            items.append(Item("Put the whole survey back as it was just after this", partial(self._revert, id_, None)))
        for event in (event for event in cells if not event.key.startswith("@")):
            label = label_of(self.survey.form, event.key)
            if event.new != self.survey.answers.get(event.key):
                items.append(Item(f"{label}: back to {shown(event.new)}", partial(self._revert, id_, event.key)))
            if (earlier := self._before(event)) and _old(event) != self.survey.answers.get(event.key):
                words = f"{label}: back to {shown(_old(event))}, as before this"
                items.append(Item(words, partial(self._revert, earlier, event.key)))
        reason = f" Reason: {cells[0].reason}." if cells[0].reason else ""
        intro = f"{self._what(cells)}. By {side_source(cells[0], self.zone)}.{reason} Going back erases no history."
        choose(self.fieldkit, f"A change to {self.survey.title}", items, intro)

    def _read(self, cells: Sequence[Event]) -> None:
        lines = [Line(self._cell(event)) for event in cells]
        self.fieldkit.open_screen(PageScreen(f"A change to {self.survey.title}", lines))

    def _before(self, event: Event) -> str | None:
        """The change after which a cell had the one value, or none, that this event replaced."""
        earlier = list(self.changes)[: list(self.changes).index(event.change)]
        if len(event.old) > 1 or not earlier:
            return None
        writes = [each for id_ in earlier for each in self.changes[id_] if each.key == event.key]
        if not writes:
            return earlier[-1]
        return next((each.change for each in reversed(writes) if each.new == _old(event)), None)

    def _revert(self, change: str, key: str | None) -> None:
        def go_back(reason: str | None) -> None:
            store = self.fieldkit.store()
            before = store.survey(self.survey.id, deleted=True)
            after = revert(store, before, change, key, reason=reason)
            self.fieldkit.finish(self)
            changed = after.heads != before.heads
            self.home.message = (
                f"Put {after.title} back. Its history keeps what it held." if changed else "It is so already."
            )

        with_reason(self.fieldkit, go_back, is_approved=self.survey.approved)
