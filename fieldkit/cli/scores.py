"""Commands that score surveys, and that show or copy the rules."""

from typing import Annotated

import typer

from fieldkit.cli.common import (
    Db,
    FormFilter,
    Json,
    Rules,
    SurveyNames,
    With,
    existing_store,
    print_json_list,
    print_text,
    rulebook_for,
    say,
    store_path,
)

app = typer.Typer()


@app.command()
def score(
    context: typer.Context,
    names: SurveyNames = None,
    form: FormFilter = None,
    explain: Annotated[bool, typer.Option("--explain", help="Give the working behind every point.")] = False,
    also: With = "",
    rules: Rules = None,
    db: Db = None,
    as_json: Json = False,
) -> None:
    """Score surveys with every index that fits.

    Example: fieldkit score example-lowland --explain
    """
    from fieldkit.reports.scores import NOT_OFFICIAL, scored_json
    from fieldkit.reports.selection import choose
    from fieldkit.reports.terminal import detail_lines, overview_lines

    with existing_store(context, db) as store:
        rulebook, ids = rulebook_for(store.path, rules, also), choose(store, names or (), form)
        scored = ((survey, rulebook.score(survey)) for survey in store.surveys(ids))
        if as_json:
            print_json_list(scored_json(survey, scores, explain=explain) for survey, scores in scored)
        elif names or explain or len(ids) == 1:
            for survey, scores in scored:
                print_text(detail_lines(survey, scores, explain=explain))
        else:
            print_text(overview_lines(scored))
    if not as_json:
        say(NOT_OFFICIAL if ids else "No surveys.")


@app.command()
def rules(
    context: typer.Context,
    copy: Annotated[str | None, typer.Option(metavar="NAME", help="Copy a rule set beside the store, to edit.")] = None,
    db: Db = None,
    as_json: Json = False,
) -> None:
    """List the rule sets, or copy one to edit.

    Example: fieldkit rules --copy qhei
    """
    from dataclasses import asdict

    from fieldkit.scoring.rulebook import copy_rules

    path = store_path(context, db)
    if copy:
        copied = copy_rules(copy, path)
        say(f"Wrote {copied}. Once you edit it, it is used for this store, and its scores are marked 'own rules'.")
        return
    rule_sets = rulebook_for(path).rule_sets
    if as_json:
        print_json_list(map(asdict, rule_sets))
        return
    for each in rule_sets:
        request = f"; only with --with {each.name}" if each.on_request else ""
        print_text([(0, f"{each.label}: {each.title} ({each.form} form{request})", "bold"), (2, each.trust, "")])
