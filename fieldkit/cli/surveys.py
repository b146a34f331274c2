"""Commands that look at and change surveys from the shell."""

from dataclasses import asdict
from typing import Annotated

import typer

from fieldkit.cli.filters import Chosen, with_filters
from fieldkit.shell import completion
from fieldkit.shell.options import (
    DayFirst,
    Db,
    DecimalComma,
    FormName,
    Json,
    Reason,
    SurveyName,
    SurveyNames,
    key_values,
    rulebook_for,
)
from fieldkit.shell.printing import done, print_json, print_json_list, print_table, print_text, say, tracked
from fieldkit.shell.stores import existing_store, store_path
from fieldkit.writers.text import Line

app = typer.Typer()


@app.command("list")
@with_filters
def list_(
    chosen: Chosen,
    deleted: Annotated[bool, typer.Option("--deleted", help="List the deleted surveys instead.")] = False,
    as_json: Json = False,
) -> None:
    """List the surveys.

    Example: fieldkit list --form rhs
    """
    from fieldkit.reports.listings import survey_list

    entries = chosen.filter.entries(chosen.store, deleted=deleted)
    if entries or as_json:
        print_table(survey_list(entries, for_programs=as_json), as_json)
        if not as_json and any(entry.in_conflict for entry in entries):
            say("'fieldkit resolve SURVEY' settles a conflict.")
    else:
        say("No surveys.")


@app.command()
def show(context: typer.Context, name: SurveyName, db: Db = None, as_json: Json = False) -> None:
    """Show a survey's answers.

    Example: fieldkit show example-upland
    """
    from fieldkit.reports.survey_text import survey_lines
    from fieldkit.scoring.wording import estimates_json, survey_json

    with existing_store(context, db) as store:
        survey = store.survey(name)
        scores = rulebook_for(store.path).score(survey) if survey.inferred else {}
    if as_json:
        answers = {
            cell.key: survey.answers[cell.key]
            for cell in survey.form.fields_for(survey.answers)
            if cell.key in survey.answers
        }
        held = {"answers": answers, "conflicts": survey.conflicts, "inferred": survey.inferred}
        print_json(survey_json(survey) | held | estimates_json(survey, scores))
    else:
        print_text(survey_lines(survey, scores))


@app.command("set")
def set_(
    context: typer.Context,
    name: SurveyName,
    pairs: Annotated[
        list[str],
        typer.Argument(
            metavar="KEY=VALUE", help="An empty value clears the cell.", autocompletion=completion.assignments
        ),
    ],
    reason: Reason = None,
    day_first: DayFirst = None,
    decimal_comma: DecimalComma = None,
    db: Db = None,
    as_json: Json = False,
) -> None:
    """Change some answers: all of them, or none.

    Example: fieldkit set example-upland spot.3.flow=RP count.pools=5
    """
    from fieldkit.store.settings import read_settings
    from fieldkit.survey.fields import Conventions
    from fieldkit.survey.photos import with_links
    from fieldkit.survey.survey import parse_edits

    texts = key_values(pairs)
    with existing_store(context, db) as store:
        before = store.survey(name)
        if day_first is None:
            day_first = read_settings(store).day_first_when_typed
        values = with_links(
            before, parse_edits(before, texts, Conventions.chosen(day_first, decimal_comma)), store.folder
        )
        after = store.edit(before, values, origin="set", reason=reason)
    changed = {
        key: after.answers.get(key)
        for key in values
        if values[key] != before.answers.get(key) or key in before.conflicts
    }
    for key, value in changed.items():
        say(f"{key}: {before.answers.get(key, '(empty)')} -> {value or '(empty)'}")
    confirmed = [key for key in before.inferred if key not in after.inferred and key not in changed]
    for key in confirmed:
        say(f"{key}: confirmed, so no longer marked as inferred")
    if not (changed or confirmed):
        say("Those are the values already.")
    if before.approved and not after.approved:
        say("It is no longer approved, and goes back to review.")
    known = before.review.findings
    for finding in after.review.open_findings:
        if finding not in known:
            say(f"{finding.level} {finding.id}: {finding.message}")
    if as_json:
        print_json({"id": after.id, "changed": changed, "status": after.status})


@app.command()
@with_filters
def check(
    chosen: Chosen,
    names: SurveyNames = None,
    strict: Annotated[bool, typer.Option("--strict", help="Fail on any survey that is still a draft.")] = False,
    as_json: Json = False,
) -> None:
    """List gaps, errors and warnings.

    Fails when there is an error, or a gap that withholds a score. To accept a warning:
    fieldkit set SURVEY "accepted.X17=weir is downstream"

    Example: fieldkit check example-urban
    """
    from fieldkit.reports.survey_text import review_lines
    from fieldkit.scoring.wording import estimate_lines, estimates_json, survey_json
    from fieldkit.survey.wording import counted
    from fieldkit.team.sites import far_from_site, site_list

    results, failed, drafts = [], 0, 0
    lines: list[Line] = []
    store = chosen.store
    ids = [entry.id for entry in chosen.filter.entries(store, names or ())]
    rulebook, sites = rulebook_for(store.path), site_list(store)
    for survey in tracked(store.surveys(ids), len(ids), "Checking"):
        review, far = survey.review, far_from_site(survey, sites)
        scores = rulebook.score(survey)
        withheld = [each.rules.label for each in scores.values() if each.value is None and not each.rules.predicted]
        errors = any(finding.level == "error" for finding in review.findings)
        fails = bool(withheld or errors or (strict and review.status == "draft"))
        failed, drafts = failed + fails, drafts + (review.status == "draft")
        if as_json:
            found = {
                "gaps": review.gaps,
                "findings": [asdict(finding) | {"keys": finding.keys[:20]} for finding in review.findings],
            }
            verdict = {"passed": not fails, "far_from_site": far}
            results.append(survey_json(survey) | verdict | found | estimates_json(survey, scores))
        elif review.gaps or review.findings or withheld or far or survey.inferred:
            lines += review_lines(survey, review, every_gap=bool(names))
            lines += estimate_lines(scores)
            if far:
                lines.append(Line(f"note: {far}", indent=2))
            if withheld:
                lines.append(Line(f"withheld: {', '.join(withheld)}", indent=2))
    if as_json:
        print_json_list(results)
    else:
        print_text(lines)
    states = f"{len(ids) - drafts:,} complete, {drafts:,} in draft, {failed:,} failed"
    say(f"Checked {counted(len(ids), 'survey')}: {states}.")
    raise typer.Exit(1 if failed else 0)


@app.command()
def delete(
    context: typer.Context, name: SurveyName, reason: Reason = None, db: Db = None, as_json: Json = False
) -> None:
    """Hide a survey. Nothing is erased.

    Example: fieldkit delete example-draft
    """
    with existing_store(context, db) as store:
        survey = store.set_deleted(store.survey(name), True, reason)
    done(f"Deleted {survey.title}. 'fieldkit undelete {survey.id}' brings it back.", as_json, id=survey.id)


@app.command()
def undelete(context: typer.Context, name: SurveyName, db: Db = None, as_json: Json = False) -> None:
    """Bring back a deleted survey.

    Example: fieldkit undelete example-draft
    """
    with existing_store(context, db) as store:
        survey = store.set_deleted(store.survey(name, deleted=True), False)
    done(f"{survey.title} is back.", as_json, id=survey.id)


@app.command()
def fields(context: typer.Context, form_name: FormName, db: Db = None, as_json: Json = False) -> None:
    """List a form's keys, and what each accepts.

    Example: fieldkit fields qhei
    """
    from fieldkit.reports.listings import field_list, listed_fields
    from fieldkit.store.forms import find_form_at

    form = find_form_at(form_name, store_path(context, db))
    table = field_list(form)
    if as_json:
        codes = (cell.codes and cell.codes.meanings for cell in listed_fields(form))
        print_json_list(row | {"codes": meanings} for row, meanings in zip(table.records(), codes, strict=True))
    else:
        print_text([table.without("type")])
