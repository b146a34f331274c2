"""The scores that the home screen shows. Only the selected survey is scored as the cursor moves.

Its measures, and the scores in the list, are worked out behind the screen once the keys pause.
"""

from collections.abc import Callable, Sequence
from typing import TypeVar

from fieldkit.errors import FieldkitError
from fieldkit.scoring import Rulebook
from fieldkit.store import Entry
from fieldkit.store.settings import read_settings
from fieldkit.survey.survey import Survey
from fieldkit.tui.jobs import in_background
from fieldkit.tui.paint import Spans, wrap
from fieldkit.tui.screens import Host, paragraph
from fieldkit.tui.season import detail
from fieldkit.tui.season.detail import Facts, Gain, best_measures, facts_of, score_cells
from fieldkit.tui.wording import for_screen

T = TypeVar("T")


class Scored:
    """It holds for one state of the store."""

    def __init__(self, app: Host, entries: Sequence[Entry]) -> None:
        self.app = app
        self.cells: dict[str, list[Spans]] = {}  # by id
        self.gains: dict[str, list[Gain]] = {}
        self._visits: dict[str, list[Entry]] = {}  # by the site's name in lower case
        for entry in entries:
            if entry.site and not entry.deleted:
                self._visits.setdefault(entry.site.casefold(), []).append(entry)
        self._headline = read_settings(app.store()).headline if entries else []
        self._facts: dict[str, Facts | str] = {}
        self._is_working = False

    def brief_lines(self, id_: str, width: int, height: int) -> list[Spans]:
        if isinstance(facts := self._facts_of(id_), str):
            return paragraph(facts, width, "due")
        return detail.brief_lines(facts, self.gains.get(id_), width, height)

    def full_lines(self, id_: str, width: int) -> list[Spans]:
        if isinstance(facts := self._facts_of(id_), str):
            return wrap(facts, width, "due")
        return detail.full_lines(facts, self.gains.get(id_), width, ascii_only=self.app.look.ascii_only)

    def _facts_of(self, id_: str) -> Facts | str:
        """Or why there are none."""
        if id_ not in self._facts:
            try:
                survey = self.app.store().survey(id_, deleted=True)
                found = facts_of(survey, self._earlier(survey), self.app.rulebook, self._headline)
            except FieldkitError as error:
                return for_screen(str(error))
            self._facts = {id_: found}
        return self._facts[id_]

    def _earlier(self, survey: Survey) -> Survey | None:
        if not (survey.site and (date := survey.date)):
            return None
        visits = self._visits.get(survey.site.casefold(), ())
        before = {e.date: e.id for e in visits if e.form == survey.form.name and e.date and e.date < date}
        return self.app.store().survey(before[max(before)]) if before else None

    def work_out(self, selected: str, in_view: Sequence[str]) -> None:
        """One lot at a time. Drawing its results asks for the next."""
        if self._is_working:
            return
        if unscored := [id_ for id_ in in_view if id_ not in self.cells]:
            self._start(score_cells, unscored, self.cells, if_failed=[])
        elif selected and selected not in self.gains:
            self._start(best_measures, [selected], self.gains, [("They could not be worked out", "F6 says why")])

    def _start(
        self, work: Callable[[Survey, Rulebook, Sequence[str]], T], ids: list[str], results: dict[str, T], if_failed: T
    ) -> None:
        """The results are stored on the screen's thread. What failed is not tried again."""
        try:
            surveys, rulebook = list(self.app.store().surveys(ids)), self.app.rulebook
        except FieldkitError:
            return  # the selected survey's lines say why

        def end() -> None:
            self._is_working = False
            results.update(dict.fromkeys(ids, if_failed) | ({} if working.exception() else working.result()))

        self._is_working = True
        working = in_background(lambda: {survey.id: work(survey, rulebook, self._headline) for survey in surveys})
        working.add_done_callback(lambda _: self.app.post(end))
