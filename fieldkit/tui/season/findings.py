"""Scores, checks and findings, of the selected survey or of all that are listed."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from fieldkit.errors import StoreError
from fieldkit.findings import report
from fieldkit.findings.compare import compare as compare_visits
from fieldkit.findings.context import context as among_like_sites
from fieldkit.findings.holding import all_at_once
from fieldkit.findings.rank import rank as rank_sites
from fieldkit.findings.trend import trends
from fieldkit.findings.verify import verify as verify_rules
from fieldkit.scoring.wording import NOT_OFFICIAL, score_lines
from fieldkit.store import Entry, Store
from fieldkit.store.settings import read_settings
from fieldkit.survey.checks import label_of
from fieldkit.survey.survey import Survey
from fieldkit.survey.wording import counted, folded
from fieldkit.team.sites import far_from_site, site_list
from fieldkit.tui.jobs import Job, run_job
from fieldkit.tui.screens import Host, Item, PageScreen
from fieldkit.tui.season.context import Blocks, Home, choose, labelled, on_screen
from fieldkit.tui.season.writing import TABLES, save
from fieldkit.writers.results import ResultTable
from fieldkit.writers.text import Line, aside, strong

_MOST_GAPS = 12  # that are listed for one survey among many

Find = Callable[[Job, Store, Sequence[str]], Iterable[Line | ResultTable]]  # given the ids of the surveys listed


def _of_listed(home: Home, title: str, find: Find, nothing: str) -> None:
    app, ids = home.fieldkit, home.listed_ids()
    heading = " · ".join(filter(None, (title, counted(len(ids), "survey"), home.chosen_by())))

    def work(job: Job) -> Blocks:
        with job.store() as store:
            return on_screen(find(job, store, ids), store) or [Line(nothing)]

    run_job(app, title, work, lambda blocks: app.open_screen(PageScreen(heading, blocks)), only_reads=True)


def scored_survey(home: Home) -> Survey:
    survey = home.survey()
    if not home.fieldkit.rulebook.methods(survey.form):
        raise StoreError(f"the {survey.form.name} form has no score")
    return survey


def working(home: Home) -> None:
    app, survey = home.fieldkit, home.survey()
    juvenile_cm = read_settings(app.store()).juvenile_cm
    lines = score_lines(survey, app.rulebook.score(survey), explain=True, juvenile_cm=juvenile_cm)
    app.open_screen(PageScreen(f"Scores: {survey.title}", [*labelled(lines, survey.form), aside(NOT_OFFICIAL)]))


def answers(home: Home) -> None:
    from fieldkit.reports.survey_text import survey_lines

    survey = home.survey()
    _title, *blocks = survey_lines(survey)
    home.fieldkit.open_screen(PageScreen(f"Answers: {survey.title}", map(_without_keys, blocks)))


def _without_keys(block: Line | ResultTable) -> Line | ResultTable:
    """A section that is not a grid has three columns: label, key and answer. The last two have no headings."""
    if isinstance(block, ResultTable) and block.names[1:] == ["", ""]:
        label, _key, answer = block.columns
        return replace(block, columns=[label, answer])
    return block


def scores(home: Home) -> None:
    def find(job: Job, store: Store, ids: Sequence[str]) -> Iterator[Line | ResultTable]:
        from fieldkit.reports.listings import score_overview

        rulebook = job.rulebook()
        for block in score_overview((survey, rulebook.score(survey)) for survey in job.surveys(store, ids)):
            yield block.without("id") if isinstance(block, ResultTable) else block
        yield aside(NOT_OFFICIAL)

    _of_listed(home, "Scores", find, "")


def rank(home: Home) -> None:
    def find(job: Job, store: Store, ids: Sequence[str]) -> Iterator[Line | ResultTable]:
        surveys = all_at_once(job.surveys(store, ids))
        return report.rank_lines(rank_sites(surveys, job.rulebook(), headline=read_settings(store).headline))

    _of_listed(home, "Sites, worst first", find, "None of these surveys has a score.")


def trend(home: Home) -> None:
    def find(job: Job, store: Store, ids: Sequence[str]) -> Iterator[Line | ResultTable]:
        surveys = all_at_once(job.surveys(store, ids))
        return report.trend_lines(trends(surveys, job.rulebook(), headline=read_settings(store).headline))

    _of_listed(home, "Change between visits", find, "No site has two dated visits of one form among these surveys.")


def context(home: Home) -> None:
    """It is set among every site of the project, whatever was typed to find it."""
    app, survey = home.fieldkit, scored_survey(home)

    def work(job: Job) -> Blocks:
        with job.store() as store:
            others = all_at_once(job.surveys(store, [entry.id for entry in store.entries(survey.form.name)]))
            found = among_like_sites(survey, others, job.rulebook(), headline=read_settings(store).headline)
        return on_screen(labelled(report.context_lines(found), survey.form))

    def show(blocks: Blocks) -> None:
        app.open_screen(PageScreen("Among like sites", blocks))

    run_job(app, "Finding like sites", work, show, only_reads=True)


def verify(home: Home) -> None:
    def find(job: Job, store: Store, ids: Sequence[str]) -> Iterable[Line | ResultTable]:
        found = verify_rules(job.surveys(store, ids), job.rulebook(), headline=read_settings(store).headline)
        return report.verify_lines(found) if any(each.compared for each in found) else []

    nothing = "None of these surveys has both full observations and recorded scores."
    _of_listed(home, "Computed against recorded scores", find, nothing)


def _review_lines(survey: Survey, *, every_gap: bool) -> Iterator[Line]:
    yield strong(f"{survey.title}: {survey.status}")
    for finding in survey.review.findings:
        said = f"{finding.level}: {finding.message}"
        yield aside(f"{said} Accepted: {finding.reason}", indent=2) if finding.reason else Line(said, indent=2)
    gaps = [label_of(survey.form, key) for key in survey.review.gaps]
    if every_gap or len(gaps) <= _MOST_GAPS:
        yield from (Line(f"gap: {label}", indent=2) for label in gaps)
    else:
        yield Line(f"{counted(len(gaps), 'gap')}, from {gaps[0]}", indent=2)


def check(home: Home) -> None:
    def find(job: Job, store: Store, ids: Sequence[str]) -> Iterator[Line]:
        sites = site_list(store)
        for survey in job.surveys(store, ids):
            review, far = survey.review, far_from_site(survey, sites)
            if review.gaps or review.findings or far:
                yield from _review_lines(survey, every_gap=len(ids) == 1)
            if far:
                yield Line(f"note: {far}", indent=2)

    _of_listed(home, "Checks", find, "None of these surveys has a gap, an error or a warning.")


def compare(home: Home) -> None:
    app, survey = home.fieldkit, home.survey()
    others = [entry for entry in app.store().entries(survey.form.name) if entry.id != survey.id]
    if not others:
        raise StoreError(f"there is no other {survey.form.name} survey to compare it with")

    def about(entry: Entry) -> str:
        return f"{entry.status}, the same site" if folded(entry.site) == folded(survey.site) else entry.status

    others.sort(key=lambda entry: entry.date or "", reverse=True)
    others.sort(key=lambda entry: (folded(entry.site) != folded(survey.site), folded(entry.site)))
    items = [
        Item(f"{e.site or '(no site)'} {e.date or ''}", partial(show_comparison, app, survey.id, e.id), about=about(e))
        for e in others
    ]
    choose(app, f"Compare {survey.title} with", items)


def show_comparison(app: Host, *ids: str) -> None:
    before, after = sorted(app.store().surveys(ids), key=lambda survey: survey.date or "")
    comparison = compare_visits(before, after, app.rulebook, headline=read_settings(app.store()).headline)
    app.open_screen(PageScreen("Compare two visits", labelled(report.compare_lines(comparison), after.form)))


def fish(home: Home) -> None:
    from fieldkit.fish.populations import Census, take_census
    from fieldkit.fish.report import census_lines, left_out
    from fieldkit.fish.saving import save_census

    app, ids = home.fieldkit, home.listed_ids()

    def work(job: Job) -> Census:
        with job.store() as store:
            return take_census(store, ids)

    def write(census: Census, job: Job, store: Store, path: Path, *, plots: bool) -> Sequence[str]:
        folder = path.with_name(f"{path.stem} lengths") if plots else None
        pictures = save_census(census, path, folder, "png", job.path)
        return [f"It has {counted(len(pictures), 'plot')} beside it, in {folder}"] if pictures else []

    def show(census: Census) -> None:
        if not census.visits:
            raise StoreError(left_out(census) or "none of the surveys listed has a catch")
        lines = [*census_lines(census, lengths=len(census.visits) == 1), strong(left_out(census) or "")]
        saving = partial(save, home, "the fish results", "fish-results.xlsx", TABLES)
        keys: dict[str, tuple[str, Callable[[], None]]] = {
            "^S": ("save", partial(saving, partial(write, census, plots=False))),
            "^L": ("save with length plots", partial(saving, partial(write, census, plots=True))),
        }
        app.open_screen(PageScreen("Fish numbers", on_screen(lines), keys))

    run_job(app, "Counting the fish", work, show, only_reads=True)
