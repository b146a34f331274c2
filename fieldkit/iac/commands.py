"""`fieldkit iac`: infer missing values with the IAC network."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from fieldkit.iac.options import Data, Fields, Query, Top, with_data
from fieldkit.shell.options import Json, SurveyNames, listed, rulebook_for
from fieldkit.shell.printing import done, print_json, print_json_list, print_text, progress, say
from fieldkit.writers.text import heading

app = typer.Typer(help="Infer missing values from similar records.\n\nExample: fieldkit iac fill example-draft")


@app.command()
@with_data
def fill(
    data: Data,
    names: SurveyNames = None,
    accept: Annotated[bool, typer.Option("--accept", help="Store the suggestions, marked as inferred.")] = False,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="With --table: write it with its gaps filled.")
    ] = None,
    min_confidence: Annotated[float, typer.Option(min=0, max=1, metavar="P", help="Leave less sure gaps empty.")] = 0.5,
    fields: Fields = "",
    as_json: Json = False,
) -> None:
    """Suggest values for gaps, and estimate withheld scores.

    Example: fieldkit iac fill example-draft
    """
    if (data.table is None and out) or (data.store is None and (accept or names)):
        raise typer.BadParameter("--out goes with --table; SURVEY and --accept go with a store.")
    if data.store:
        _fill_store(data, names or [], listed(fields), min_confidence, accept=accept, as_json=as_json)
    else:
        _fill_table(data, out, listed(fields), min_confidence, as_json=as_json)


def _fill_store(
    data: Data, names: list[str], fields: list[str], min_confidence: float, *, accept: bool, as_json: bool
) -> None:
    from fieldkit.iac.filling import accepted_values, fill_surveys
    from fieldkit.iac.report import filling_json, filling_lines
    from fieldkit.survey.wording import counted

    assert data.store is not None
    rulebook, chosen, results = rulebook_for(data.store.path), data.chosen(names), []
    with progress("Inferring") as advance:
        for form, ids in chosen.items():
            source = data.source(form)
            for number, (survey, filling) in enumerate(fill_surveys(data.store, source, ids, rulebook, fields), 1):
                advance(number, len(ids))
                if filling.gaps or names:
                    results.append((source, survey, filling))
    if as_json:
        print_json_list(filling_json(source, filling, min_confidence) for source, _, filling in results)
    else:
        cells = bool(names) or len(results) == 1
        print_text(
            line
            for source, _, filling in results
            for line in filling_lines(source, filling, min_confidence, cells=cells)
        )
    edits = [(s, accepted_values(s, filling.confident(min_confidence))) for _, s, filling in results if not s.approved]
    count = sum(len(values) // 2 for _, values in edits)  # each value has its mark
    if accept:
        with data.store.transaction():
            for survey, values in edits:
                data.store.edit(survey, values, origin="inferred")
        say(f"Stored {counted(count, 'value')}, marked as inferred.")
    elif count:
        say("Nothing was changed. Name a survey to see each suggestion; --accept stores them, marked as inferred.")
    elif not results:
        say("No survey has a gap that could be inferred.")


def _fill_table(data: Data, out: Path | None, fields: list[str], min_confidence: float, *, as_json: bool) -> None:
    from fieldkit.iac.filling import fill_table
    from fieldkit.iac.report import filled_cells, filling_json, filling_lines
    from fieldkit.overwrite import together
    from fieldkit.survey.wording import some_of
    from fieldkit.writers.temporary import write_table

    assert data.table is not None
    if out:
        data.check_output(out)
    source = data.source()
    with progress("Inferring"):
        filled, fillings = fill_table(source, data.table, fields, min_confidence)
    if blank := [name for name, cluster in source.database.clusters.items() if not cluster.values]:
        say(f"Entirely blank, so with no basis for an answer: {some_of(blank)}.")
    if as_json:
        print_json_list(filling_json(source, filling, min_confidence) for filling in fillings)
    elif not out:
        print_text(line for filling in fillings for line in filling_lines(source, filling, min_confidence, cells=True))
    if out:
        cells, marks = filled_cells(source, fillings, min_confidence), out.with_stem(f"{out.stem}-inferred")
        data.check_output(marks)
        with together():
            write_table(marks, cells, "Inferred")
            write_table(out, filled.columns, "Results")
        gaps = sum(len(filling.gaps) for filling in fillings)
        say(f"Wrote {out}, with {len(cells['row']):,} of {gaps:,} gaps filled. {marks} lists the inferred cells.")


@app.command()
@with_data
def similar(data: Data, query: Query, top: Top = 10, as_json: Json = False) -> None:
    """Rank records by likeness to a survey, or to some values.

    Example: fieldkit iac similar trees.left=continuous feature.CH=P
    """
    from fieldkit.iac import searching as iac_search
    from fieldkit.iac.report import similar_json, similar_lines

    source, record = data.query(query)
    matches, usual = iac_search.similar(source, record, top)
    if as_json:
        print_json(similar_json(source, matches, usual))
    else:
        print_text(similar_lines(source, matches, usual))


@app.command()
@with_data
def suspects(
    data: Data,
    names: SurveyNames = None,
    min_confidence: Annotated[float, typer.Option(min=0, max=1, metavar="P", help="How sure of another value.")] = 0.9,
    fields: Fields = "",
    top: Top = 30,
    as_json: Json = False,
) -> None:
    """Find entries that the other records contradict.

    Example: fieldkit iac suspects --form rhs
    """
    from fieldkit.iac.filling import find_suspects
    from fieldkit.iac.report import suspect_json, suspect_lines

    results = []
    with progress("Checking"):
        for form, ids in (data.chosen(names or ()) if data.store else {"": []}).items():
            source = data.source(form)
            records = (
                source.records(ids) if data.store else [source.row(n) for n in names or ()] or range(len(source.ids))
            )
            results.append((source, find_suspects(source, records, listed(fields), min_confidence)))
    if as_json:
        print_json_list(suspect_json(source, *each) for source, found in results for each in found)
        return
    for source, found in results:
        print_text([heading(source.form.title)] if source.form else [])
        print_text(suspect_lines(source, found, top))


@app.command()
@with_data
def evaluate(
    data: Data,
    hide: Annotated[
        float, typer.Option(min=0.01, max=1, metavar="P", help="The share of a record's cells to hide.")
    ] = 0.2,
    rounds: Annotated[int, typer.Option(min=1, max=100, metavar="N", help="Each hides cells of other records.")] = 5,
    fields: Fields = "",
    by_field: Annotated[bool, typer.Option("--by-field", help="Give each field's figures too.")] = False,
    as_json: Json = False,
) -> None:
    """Measure the network on your own data, beside simple guesses.

    Example: fieldkit iac evaluate --form rhs --rounds 2
    """
    from fieldkit.iac import filling as iac
    from fieldkit.iac.report import evaluation_lines

    source = data.source()
    with progress("Hiding and recalling") as advance:
        evaluation = iac.evaluate(source, listed(fields), hide=hide, rounds=rounds, progress=advance)
    if as_json:
        print_json(asdict(evaluation))
    else:
        print_text(evaluation_lines(evaluation, by_field=by_field or bool(fields)))


@app.command()
@with_data
def plot(
    data: Data,
    query: Query,
    out: Annotated[Path, typer.Option(metavar="FILE", help="Ends in .png, .svg or .pdf.")],
    nodes: Annotated[str, typer.Option(metavar="NAMES", help="Sites, ids, fields, or FIELD=VALUE.")] = "",
    cycles: Annotated[int, typer.Option(min=1, max=500, metavar="N", help="How many to run.")] = 20,
    as_json: Json = False,
) -> None:
    """Plot activation against cycle for a search.

    Example: fieldkit iac plot example-draft --nodes trees.left --out cycles.png
    """
    from fieldkit.iac.report import plot_activations
    from fieldkit.iac.searching import activations

    plot_activations(activations(*data.query(query), listed(nodes), cycles), cycles, out)
    done(f"Wrote {out}.", as_json, file=str(out))


@app.command()
@with_data
def export(
    data: Data,
    out: Annotated[Path, typer.Argument(metavar="FILE", help="Ends in .csv or .xlsx.")],
    as_json: Json = False,
) -> None:
    """Write the network's table, whose cells read 'field = value'.

    Example: fieldkit iac export network.xlsx --form rhs
    """
    from fieldkit.iac.searching import attribute_table
    from fieldkit.writers.temporary import write_table

    data.check_output(out)
    write_table(
        out,
        attribute_table(data.source(), data.store, rulebook_for(data.store.path) if data.store else None),
        "Network",
    )
    done(f"Wrote {out}.", as_json, file=str(out))
