"""The scores that the home screen shows. Only the selected survey is scored as the cursor moves.

Its measures, and the scores in the list, are worked out behind the screen once the keys pause.
"""

from collections.abc import Sequence
from concurrent.futures import Future
from functools import partial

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
        listed, chosen = (
            [id_ for id_ in in_view if id_ not in self.cells],
            selected if selected not in self.gains else "",
        )
        if self._is_working or not (listed or chosen):
            return
        try:
            surveys, rulebook = list(self.app.store().surveys(listed or [chosen])), self.app.rulebook
        except FieldkitError:
            return  # the selected survey's lines say why
        self._is_working = True
        work = partial(self._score, surveys, rulebook) if listed else partial(self._try_measures, surveys, rulebook)
        in_background(work).add_done_callback(lambda done: self.app.post(partial(self._end, done, listed, chosen)))

    def _score(self, surveys: Sequence[Survey], rulebook: Rulebook) -> None:
        self.cells |= {survey.id: score_cells(survey, rulebook, self._headline) for survey in surveys}

    def _try_measures(self, surveys: Sequence[Survey], rulebook: Rulebook) -> None:
        self.gains |= {survey.id: best_measures(survey, rulebook, self._headline) for survey in surveys}

    def _end(self, done: Future[None], listed: Sequence[str], chosen: str) -> None:
        """What failed is not tried again."""
        self._is_working = False
        for id_ in listed:
            self.cells.setdefault(id_, [])
        if not listed:
            self.gains.setdefault(chosen, [("They could not be worked out", "F6 says why")] if done.exception() else [])
