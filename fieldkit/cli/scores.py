"""Commands that score surveys, and that show or copy the rules."""

from typing import Annotated

import typer

from fieldkit.cli.filters import Chosen, Date, End, River, Site, Start, Status, with_filters
from fieldkit.shell.options import Db, FormFilter, Json, Rules, SurveyNames, With, rulebook_for
from fieldkit.shell.printing import done, print_json_list, print_text, say, tracked
from fieldkit.shell.stores import existing_store, store_path
from fieldkit.writers.text import Line, strong

app = typer.Typer()


@app.command()
@with_filters
def score(
    chosen: Chosen,
    names: SurveyNames = None,
    explain: Annotated[bool, typer.Option("--explain", help="Give the working behind every point.")] = False,
    also: With = "",
    rules: Rules = None,
    as_json: Json = False,
) -> None:
    """Score surveys with every index that fits.

    Example: fieldkit score example-lowland --explain
    """
    from fieldkit.reports.listings import score_overview
    from fieldkit.reports.survey_text import detail_lines
    from fieldkit.scoring.wording import NOT_OFFICIAL, scored_json
    from fieldkit.store.settings import read_settings

    store = chosen.store
    juvenile_cm = read_settings(store).juvenile_cm
    rulebook = rulebook_for(store.path, rules, also)
    ids = [entry.id for entry in chosen.filter.entries(store, names or ())]
    scored = ((survey, rulebook.score(survey)) for survey in store.surveys(ids))
    if as_json:
        rows = (scored_json(survey, scores, explain=explain, juvenile_cm=juvenile_cm) for survey, scores in scored)
        print_json_list(tracked(rows, len(ids), "Scoring"))
    elif names or explain or len(ids) == 1:
        for survey, scores in scored:  # printed as they come, so there is no bar
            print_text(detail_lines(survey, scores, explain=explain, juvenile_cm=juvenile_cm))
    else:
        print_text(score_overview(tracked(scored, len(ids), "Scoring")))
    if not (as_json or ids):
        say("No surveys.")
    elif explain and not as_json:
        say(NOT_OFFICIAL)


@app.command()
def rules(
    context: typer.Context,
    copy: Annotated[str | None, typer.Option(metavar="NAME", help="Copy a rule set beside the store, to edit.")] = None,
    verify: Annotated[
        bool, typer.Option("--verify", help="Set computed scores against recorded ones. The filters go with this.")
    ] = False,
    form: FormFilter = None,
    river: River = None,
    site: Site = None,
    date: Date = None,
    start: Start = None,
    end: End = None,
    status: Status = None,
    db: Db = None,
    as_json: Json = False,
) -> None:
    """List the rule sets, copy one to edit, or verify them.

    Example: fieldkit rules --copy qhei
    """
    from fieldkit.scoring.own_rules import copy_rules
    from fieldkit.scoring.wording import NOT_OFFICIAL, rule_set_json
    from fieldkit.team.forms import check_rules

    filters = (form, river, site, date, start, end, status)
    if verify and copy:
        raise typer.BadParameter("Give --copy or --verify, not both.")
    if verify:
        from fieldkit.reports.filters import Filter

        with existing_store(context, db) as store:
            _verify(Chosen(store, Filter(*filters)), as_json)
        return
    if any(filters):
        raise typer.BadParameter("The filters choose surveys for --verify.")
    path = store_path(context, db)
    if copy:
        copied = copy_rules(copy, path)
        used = "Once you edit it, it is used for this store, and its scores are marked 'own rules'."
        done(f"Wrote {copied}. {used}", as_json, file=str(copied))
        return
    rulebook = rulebook_for(path)
    for warning in check_rules(rulebook, path):
        say(warning)
    if as_json:
        print_json_list(map(rule_set_json, rulebook.rule_sets))
        return
    for each in rulebook.rule_sets:
        request = f"; only with --with {each.name}" if each.on_request else ""
        print_text([strong(f"{each.label}: {each.title} ({each.form} form{request})"), Line(each.trust, indent=2)])
    say(NOT_OFFICIAL)


def _verify(chosen: Chosen, as_json: bool) -> None:
    from fieldkit.findings.data import verification_json
    from fieldkit.findings.report import verify_lines
    from fieldkit.findings.verify import verify
    from fieldkit.store.settings import read_settings

    store = chosen.store
    ids = [entry.id for entry in chosen.filter.entries(store)]
    surveys = tracked(store.surveys(ids), len(ids), "Scoring")
    found = verify(surveys, rulebook_for(store.path), headline=read_settings(store).headline)
    if as_json:
        print_json_list(map(verification_json, found))
    if any(each.compared for each in found):
        if not as_json:
            print_text(verify_lines(found))
    else:
        say(
            "None of these surveys has both full observations and recorded scores. Import or set them under keys such"
            " as recorded.hqa, recorded.hms_2003.weirs or recorded.qhei."
        )
