"""`fieldkit iac`: infer missing values with the IAC network."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from fieldkit.iac.options import Cycles, Fields, QueryWords, Top, query_from, with_data
from fieldkit.shell.options import Json, SurveyNames, listed
from fieldkit.shell.printing import done, print_json, print_json_list, print_text, progress, say

if TYPE_CHECKING:
    from fieldkit.iac.inputs import NetworkInput, StoreInput, TableInput

app = typer.Typer(help="Infer missing values from similar records.\n\nExample: fieldkit iac fill example-draft")


@app.command()
@with_data
def fill(
    data: "NetworkInput",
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
    from fieldkit.iac.inputs import StoreInput, TableInput

    if isinstance(data, StoreInput) and not out:
        _fill_store(data, names or [], listed(fields), min_confidence, accept=accept, as_json=as_json)
    elif isinstance(data, TableInput) and not (accept or names):
        _fill_table(data, out, listed(fields), min_confidence, as_json=as_json)
    else:
        raise typer.BadParameter("--out goes with --table; SURVEY and --accept go with a store.")


def _fill_store(
    data: "StoreInput", names: list[str], fields: list[str], min_confidence: float, *, accept: bool, as_json: bool
) -> None:
    from fieldkit.iac.filling import fill_store, still_withheld, store_suggestions
    from fieldkit.iac.report import filling_json, filling_lines, withheld_sentences
    from fieldkit.survey.wording import counted

    with progress("Inferring") as advance:
        filled = fill_store(data, names, fields, advance)
    if as_json:
        print_json_list(filling_json(each.dataset, each.filling, min_confidence) for each in filled)
    else:
        cells = bool(names) or len(filled) == 1
        print_text(
            line for each in filled for line in filling_lines(each.dataset, each.filling, min_confidence, cells=cells)
        )
    if accept:
        say(f"Stored {counted(store_suggestions(data.store, filled, min_confidence), 'value')}, marked as inferred.")
        for sentence in withheld_sentences(list(still_withheld(data, filled)), min_confidence):
            say(sentence)
    elif any(each.acceptable(min_confidence) for each in filled):
        say("Nothing was changed. Name a survey to see each suggestion; --accept stores them, marked as inferred.")
    elif not filled:
        say("No survey has a gap that could be inferred.")


def _fill_table(
    data: "TableInput", out: Path | None, fields: list[str], min_confidence: float, *, as_json: bool
) -> None:
    from fieldkit.iac.filling import fill_table
    from fieldkit.iac.report import filling_json, filling_lines
    from fieldkit.iac.tables import check_filled_outputs, inferred_list_beside, write_filled
    from fieldkit.survey.wording import some_of

    if out:
        check_filled_outputs(data, out)
    with progress("Inferring"):
        filled = fill_table(data, fields, min_confidence)
    dataset, fillings = filled.dataset, filled.fillings
    if blank := [name for name, cluster in dataset.database.clusters.items() if not cluster.values]:
        say(f"Entirely blank, so with no basis for an answer: {some_of(blank)}.")
    if as_json:
        print_json_list(filling_json(dataset, filling, min_confidence) for filling in fillings)
    elif not out:
        print_text(line for filling in fillings for line in filling_lines(dataset, filling, min_confidence, cells=True))
    if out:
        write_filled(filled, out)
        share = f"{len(filled.cells):,} of {sum(len(filling.gaps) for filling in fillings):,}"
        say(f"Wrote {out}, with {share} gaps filled. {inferred_list_beside(out)} lists the inferred cells.")


@app.command()
@with_data
def similar(data: "NetworkInput", query: QueryWords, top: Top = 10, as_json: Json = False) -> None:
    """Rank records by likeness to a survey, or to some values.

    Example: fieldkit iac similar trees.left=clumps feature.RP=E
    """
    from fieldkit.iac.report import similar_json, similar_lines
    from fieldkit.iac.searching import find_similar

    found = find_similar(data, query_from(query), top)
    if as_json:
        print_json(similar_json(found))
    else:
        print_text(similar_lines(found))


@app.command()
@with_data
def suspects(
    data: "NetworkInput",
    names: SurveyNames = None,
    min_confidence: Annotated[float, typer.Option(min=0, max=1, metavar="P", help="How sure of another value.")] = 0.9,
    fields: Fields = "",
    top: Top = 30,
    as_json: Json = False,
) -> None:
    """Find entries that the other records contradict.

    Example: fieldkit iac suspects --form rhs
    """
    from fieldkit.iac.checking import find_suspects
    from fieldkit.iac.report import suspect_lines, suspects_json

    with progress("Checking"):
        checked = find_suspects(data, names or [], listed(fields), min_confidence)
    if as_json:
        print_json_list(suspect for each in checked for suspect in suspects_json(each))
    else:
        print_text(block for each in checked for block in suspect_lines(each, top))


@app.command()
@with_data
def evaluate(
    data: "NetworkInput",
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
    from fieldkit.iac.checking import evaluate_network
    from fieldkit.iac.report import evaluation_lines, visits_text

    dataset = data.dataset()
    with progress("Hiding and recalling") as advance:
        evaluated = evaluate_network(dataset, listed(fields), hide=hide, rounds=rounds, progress=advance)
    if as_json:
        say(visits_text(evaluated))
        print_json(asdict(evaluated.figures))
    else:
        print_text(evaluation_lines(evaluated, by_field=by_field or bool(fields)))


@app.command()
@with_data
def plot(
    data: "NetworkInput",
    query: QueryWords,
    out: Annotated[Path, typer.Option(metavar="FILE", help="Ends in .png, .svg or .pdf.")],
    nodes: Annotated[str, typer.Option(metavar="NAMES", help="Sites, ids, fields, or FIELD=VALUE.")] = "",
    cycles: Cycles = None,
    as_json: Json = False,
) -> None:
    """Plot activation against cycle for a search.

    Example: fieldkit iac plot example-draft --nodes trees.left --out cycles.png
    """
    from fieldkit.iac.plotting import plot_activations
    from fieldkit.iac.searching import trace_activations
    from fieldkit.writers.endings import PICTURES, check_ending

    check_ending(out, PICTURES)
    plot_activations(trace_activations(data, query_from(query), listed(nodes), cycles), out)
    done(f"Wrote {out}.", as_json, file=str(out))


@app.command()
@with_data
def recall(
    data: "NetworkInput",
    name: Annotated[
        str | None, typer.Argument(metavar="[SURVEY]", help="In a table: a site or row number. Default: all.")
    ] = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Plot it, as .png, .svg or .pdf.")] = None,
    cycles: Cycles = None,
    as_json: Json = False,
) -> None:
    """Test that a survey's own values make its own node win.

    Example: fieldkit iac recall example-upland --out recall.png
    """
    from fieldkit.iac.report import self_recall_lines
    from fieldkit.iac.self_recall import recall_selves
    from fieldkit.iac.tables import self_recall_table

    with progress("Recalling"):
        dataset, recalls = recall_selves(data, name, out, cycles)
    if as_json:
        print_json_list(self_recall_table(dataset, recalls).records())
    else:
        print_text(self_recall_lines(dataset, recalls))
    if out:
        say(f"Wrote {out}.")


@app.command()
@with_data
def export(
    data: "NetworkInput",
    out: Annotated[Path, typer.Argument(metavar="FILE", help="The table to write, as CSV or XLSX.")],
    as_json: Json = False,
) -> None:
    """Write the network's table, whose cells read 'field = value'.

    Example: fieldkit iac export network.xlsx --form rhs
    """
    from fieldkit.iac.inputs import check_table_output
    from fieldkit.iac.tables import network_table
    from fieldkit.writers.tables import write_table

    check_table_output(data, out)
    write_table(out, network_table(data))
    done(f"Wrote {out}.", as_json, file=str(out))
