"""Commands that say which sites are worst, what would mend them, and what has changed."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from fieldkit.cli.filters import Chosen, with_filters
from fieldkit.errors import StoreError
from fieldkit.shell import completion
from fieldkit.shell.options import Json, Rules, With, key_values, listed, rulebook_for
from fieldkit.shell.printing import print_json, print_json_list, print_text, progress, say
from fieldkit.survey.wording import counted, folded, quoted

if TYPE_CHECKING:
    from fieldkit.scoring import Rulebook
    from fieldkit.survey.form import Form
    from fieldkit.survey.survey import Survey

app = typer.Typer()

By = Annotated[
    str | None, typer.Option(metavar="SCORE", help="Such as hms-2003. Default: the project's headline setting.")
]
Visit = Annotated[
    str,
    typer.Argument(metavar="SURVEY", help="An id; or a site, for its latest visit.", autocompletion=completion.surveys),
]


def _headline(chosen: Chosen) -> list[str]:
    from fieldkit.store.settings import read_settings

    return read_settings(chosen.store).headline


def _surveys(chosen: Chosen) -> list["Survey"]:
    from fieldkit.findings.holding import all_at_once

    return all_at_once(chosen.store.surveys(entry.id for entry in chosen.filter.entries(chosen.store)))


def _rulebook(chosen: Chosen, rules: Path | None, also: str, by: str | None) -> "Rulebook":
    """Naming a score with --by is a request for it."""
    rulebook = rulebook_for(chosen.store.path, rules, also)
    score = _score_named(rulebook, by)
    requested = [each.name for each in rulebook.rule_sets if each.on_request and each.score == score]
    return rulebook_for(chosen.store.path, rules, ",".join([also, *requested])) if requested else rulebook


def _score_named(rulebook: "Rulebook", by: str | None, form: "Form | None" = None) -> str | None:
    from fieldkit.findings.scores import score_named

    return score_named(rulebook, by, form) if by else None


def _visits_to(chosen: Chosen, site: str, *, or_any: bool = False) -> list["Survey"]:
    """A site's surveys that pass the filters, earliest first. With `or_any`, all of them if none passes."""
    every = [entry for entry in chosen.store.entries() if folded(entry.site) == folded(site)]
    passing = {entry.id for entry in chosen.filter.entries(chosen.store)}
    entries = [entry for entry in every if entry.id in passing] or (every if or_any else [])
    if every and not entries:
        raise StoreError(f"No visit to {quoted(site)} has {chosen.filter}.")
    return list(chosen.store.surveys(entry.id for entry in sorted(entries, key=lambda entry: entry.date or "")))


def _one_survey(chosen: Chosen, name: str, rulebook: "Rulebook", *, or_any: bool = False) -> "Survey":
    visits = _visits_to(chosen, name, or_any=or_any) or [chosen.store.survey(name)]
    if len(forms := sorted({visit.form.name for visit in visits})) > 1:
        raise StoreError(f"{quoted(name)} has surveys of {' and '.join(forms)}. Choose with --form, or give an id.")
    if visits[-1].kind != "survey":
        raise StoreError(f"{visits[-1].site} has no survey yet.")
    if not rulebook.methods(visits[-1].form):
        raise StoreError(f"The {forms[0]} form has no score. 'fieldkit rules' lists the scores that there are.")
    if len(visits) > 1:
        say(f"This is the latest of {len(visits)} visits. For another, give --date or its id.")
    return visits[-1]


@app.command()
@with_filters
def rank(chosen: Chosen, by: By = None, also: With = "", rules: Rules = None, as_json: Json = False) -> None:
    """List sites worst first, with the pressures on each.

    Example: fieldkit rank --by hms-2003
    """
    from fieldkit.findings import data, report
    from fieldkit.findings.rank import rank as rank_sites

    rulebook = _rulebook(chosen, rules, also, by)
    score = _score_named(rulebook, by)
    with progress("Ranking"):
        rankings = rank_sites(_surveys(chosen), rulebook, by=score, headline=_headline(chosen))
    if as_json:
        print_json_list(data.rank_json(rankings))
    else:
        print_text(report.rank_lines(rankings))
    if not rankings:
        say(f"None of these surveys has {score or 'a score'}.")


@app.command("what-if")
@with_filters
def what_if(
    chosen: Chosen,
    name: Visit,
    pairs: Annotated[
        list[str] | None, typer.Argument(metavar="KEY=VALUE", help="Answers to change, after any measures.")
    ] = None,
    do: Annotated[
        list[str] | None, typer.Option(metavar="MEASURES", help="Measures to carry out, such as plant-trees.")
    ] = None,
    by: By = None,
    also: With = "",
    rules: Rules = None,
    as_json: Json = False,
) -> None:
    """Score a changed copy of a survey, or rank the measures.

    Example: fieldkit what-if example-urban --do open-culvert,plant-trees
    """
    from fieldkit.findings import data, report
    from fieldkit.findings import what_if as copies
    from fieldkit.findings.measures import measures_named
    from fieldkit.findings.scores import leading_scores
    from fieldkit.findings.wording import NOT_A_FORECAST

    if bare := [pair for pair in pairs or () if "=" not in pair]:
        raise typer.BadParameter(f"{quoted(bare[0])} should be KEY=VALUE. A measure goes after --do.")
    rulebook = _rulebook(chosen, rules, also, by)
    survey = _one_survey(chosen, name, rulebook)
    score, headline = _score_named(rulebook, by, survey.form), _headline(chosen)
    measures = measures_named(listed(",".join(do or ())), survey.form, rulebook)
    if measures or pairs:
        texts = key_values(pairs or ())
        result = copies.what_if(survey, rulebook, measures, texts, headline=[score] if score else headline)
        found, lines = data.what_if_json(result), report.what_if_lines(result)
    else:
        options = copies.rank_measures(survey, rulebook, by=score, headline=headline)
        shown = list(dict.fromkeys([options.by, *leading_scores(survey.form, rulebook, headline)]))
        found, lines = data.options_json(options), report.options_lines(options, shown)
    if as_json:
        print_json(found)
    else:
        print_text(lines)
        say(NOT_A_FORECAST)


@app.command()
@with_filters
def trend(chosen: Chosen, by: By = None, also: With = "", rules: Rules = None, as_json: Json = False) -> None:
    """Show every site's change between visits, and why.

    Example: fieldkit trend --form rhs
    """
    from fieldkit.findings import data, report
    from fieldkit.findings.trend import trends

    rulebook, surveys = _rulebook(chosen, rules, also, by), _surveys(chosen)
    score = _score_named(rulebook, by)
    with progress("Comparing visits"):
        found = trends(surveys, rulebook, by=score, headline=_headline(chosen))
    if as_json:
        print_json_list(map(data.trend_json, found))
    else:
        print_text(report.trend_lines(found))
    if not found:
        say(f"No site has two dated visits of one form{f' with {score}' if score else ''} among these surveys.")
    if undated := sum(not survey.date for survey in surveys):
        say(f"Left out: {counted(undated, 'survey')} with no date.")


@app.command()
@with_filters
def compare(
    chosen: Chosen,
    name: Annotated[
        str, typer.Argument(metavar="SURVEY", help="The earlier visit; or alone, a site, for its last two.")
    ],
    other: Annotated[str | None, typer.Argument(metavar="LATER", help="The later visit.")] = None,
    also: With = "",
    rules: Rules = None,
    as_json: Json = False,
) -> None:
    """Show how scores changed between two visits, and why.

    Example: fieldkit compare example-lowland example-urban
    """
    from fieldkit.findings import compare as visits
    from fieldkit.findings import data, report

    store = chosen.store
    if other:
        before, after = (_only_visit(chosen, each) for each in (name, other))
    else:
        before, after = visits.last_two_visits(name, _visits_to(chosen, name) or [store.survey(name)])
    comparison = visits.compare(before, after, rulebook_for(store.path, rules, also), headline=_headline(chosen))
    if as_json:
        print_json(data.compare_json(comparison))
    else:
        print_text(report.compare_lines(comparison))


def _only_visit(chosen: Chosen, name: str) -> "Survey":
    visits = _visits_to(chosen, name)
    return visits[0] if len(visits) == 1 else chosen.store.survey(name)


@app.command()
@with_filters
def context(
    chosen: Chosen, name: Visit, by: By = None, also: With = "", rules: Rules = None, as_json: Json = False
) -> None:
    """Give a site's percentile among the sites most like it.

    The filters choose the sites to set it among.

    Example: fieldkit context example-lowland
    """
    from fieldkit.findings import data, report
    from fieldkit.findings.context import context as among_like_sites

    rulebook = _rulebook(chosen, rules, also, by)
    survey = _one_survey(chosen, name, rulebook, or_any=True)
    score = _score_named(rulebook, by, survey.form)
    with progress("Finding like sites"):
        found = among_like_sites(survey, _surveys(chosen), rulebook, by=score, headline=_headline(chosen))
    if as_json:
        print_json(data.context_json(found))
    else:
        print_text(report.context_lines(found))
