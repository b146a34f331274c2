"""What the IAC commands say, in words and as JSON. An inferred value is always called so."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from fieldkit.iac.arithmetic.database import Cell
from fieldkit.iac.arithmetic.dynamics import Floats
from fieldkit.iac.arithmetic.evaluation import METHODS, Evaluation
from fieldkit.iac.arithmetic.search import Companion
from fieldkit.iac.arithmetic.suggestions import Suggestion
from fieldkit.iac.estimates import Outlook
from fieldkit.iac.filling import Filling
from fieldkit.iac.searching import Match
from fieldkit.iac.sources import Source
from fieldkit.survey.wording import counted, some_of
from fieldkit.writers.temporary import table_lines
from fieldkit.writers.text import BLANK, Line, aside, heading, strong

_WORTH_SHOWN = 5
_METHOD_NAMES = ("IAC", "commonest", "1 nearest", "5 nearest", "15 nearest")


def _percent(share: float) -> str:
    """Never 100% or 0% by rounding alone."""
    return ">99%" if 0.995 <= share < 1 else "<1%" if 0 < share < 0.005 else f"{share:.0%}"


def _alternative(suggestion: Suggestion) -> str:
    if suggestion.runner_up:
        return f"{suggestion.runner_up} {_percent(suggestion.runner_up_confidence)}"
    return f"{suggestion.low} to {suggestion.high}" if suggestion.low != suggestion.high else ""


def _supporters(source: Source, suggestion: Suggestion, record: int, limit: int) -> str:
    names = ["this survey" if r == record else source.sites[r] or source.ids[r] for r in suggestion.supporters]
    return ", ".join(list(dict.fromkeys(names))[:limit])


def suggestion_text(source: Source, record: int, suggestion: Suggestion) -> str:
    other = f"; {'or' if suggestion.runner_up else 'probably'} {text}" if (text := _alternative(suggestion)) else ""
    support = f"; as at {names}" if (names := _supporters(source, suggestion, record, 2)) else ""
    return f"{suggestion.value}, {_percent(suggestion.confidence)} sure{other}{support}"


def suggestion_json(source: Source, suggestion: Suggestion) -> dict[str, Any]:
    return {
        "value": suggestion.value,
        "confidence": round(suggestion.confidence, 4),
        "runner_up": suggestion.runner_up,
        "runner_up_confidence": round(suggestion.runner_up_confidence, 4),
        "low": suggestion.low,
        "high": suggestion.high,
        "support": [source.ids[record] for record in suggestion.supporters],
    }


def _declined(filling: Filling, min_confidence: float) -> dict[str, str]:
    confident = filling.confident(min_confidence)
    return {
        key: "low confidence" if key in filling.suggestions else "no basis"
        for key in filling.gaps
        if key not in confident
    }


def filling_json(source: Source, filling: Filling, min_confidence: float) -> dict[str, Any]:
    data = {
        "id": source.ids[filling.record],
        "site": source.sites[filling.record] or None,
        "suggestions": {key: suggestion_json(source, each) for key, each in filling.confident(min_confidence).items()},
        "declined": _declined(filling, min_confidence),
    }
    if outlook := filling.outlook:
        worth = [{"key": key, "points": points} for key, points in outlook.worth.items()]
        return data | {
            "estimates": {name: asdict(each) for name, each in outlook.estimates.items()},
            "go_back_for": worth,
        }
    return data


def filling_lines(source: Source, filling: Filling, min_confidence: float, *, cells: bool) -> Iterator[Line]:
    """With `cells`, every suggestion; otherwise only how many there are."""
    confident, declined = filling.confident(min_confidence), _declined(filling, min_confidence)
    yield strong(
        f"{source.names[filling.record]}: {counted(len(filling.gaps), 'gap')}, {len(confident):,} with a suggestion"
    )
    for key, each in confident.items() if cells else ():
        yield Line(f"{key} inferred: {suggestion_text(source, filling.record, each)}", indent=2)
    for reason, words in (
        ("no basis", "No similar record to go by"),
        ("low confidence", f"Under {min_confidence:.0%} sure"),
    ):
        if keys := [key for key, why in declined.items() if why == reason]:
            yield Line(f"{words}, so left empty: {some_of(keys, 4)}.", indent=2)
    if filling.outlook:
        yield from _outlook_lines(filling.outlook)
    yield BLANK


def _outlook_lines(outlook: Outlook) -> Iterator[Line]:
    if outlook.estimates:
        yield strong("Estimates, not scores:", indent=2)
    for each in outlook.estimates.values():
        value = (
            each.value
            if isinstance(each.value, str)
            else f"{each.value:g} (90% interval {each.low:g} to {each.high:g})"
        )
        classes = ", ".join(f"{grade}: {_percent(share)}" for grade, share in each.classes.items() if share >= 0.005)
        basis = "; read from similar surveys, as too little was observed" * (each.basis != "draws")
        yield Line(f"{each.rule_set} about {value}{'; class ' + classes if classes else ''}{basis}", indent=4)
    if outlook.worth:
        yield strong("Most worth going back for, with the points expected to be at stake:", indent=2)
    for key, stakes in list(outlook.worth.items())[:_WORTH_SHOWN]:
        yield Line(f"{key}: {', '.join(f'{name} {points:.2f}' for name, points in stakes.items() if points)}", indent=4)


def filled_cells(source: Source, fillings: Sequence[Filling], min_confidence: float) -> dict[str, list[Any]]:
    """The list that marks which cells of a filled table were inferred."""
    cells = [(f.record, key, each) for f in fillings for key, each in f.confident(min_confidence).items()]
    return {
        "row": [record + 1 for record, _, _ in cells],
        "site": [source.sites[record] for record, _, _ in cells],
        "column": [key for _, key, _ in cells],
        "inferred": [each.value for _, _, each in cells],
        "confidence": [round(each.confidence, 4) for _, _, each in cells],
        "or_else": [_alternative(each) for _, _, each in cells],
        "supporting_rows": [" ".join(str(record + 1) for record in each.supporters) for _, _, each in cells],
    }


def suspect_json(source: Source, cell: Cell, suggestion: Suggestion) -> dict[str, Any]:
    where = {"id": source.ids[cell[0]], "site": source.sites[cell[0]] or None, "key": cell[1]}
    return where | {"entered": source.value(cell), "expected": suggestion_json(source, suggestion)}


def suspect_lines(source: Source, found: Sequence[tuple[Cell, Suggestion]], top: int) -> Iterator[Line]:
    def row(cell: Cell, each: Suggestion) -> list[str]:
        measured = source.database.clusters[cell[1]].is_continuous
        expected = (f"{each.low} to {each.high}", "") if measured else (each.value, _percent(each.confidence))
        return [source.sites[cell[0]] or source.ids[cell[0]], cell[1], source.value(cell), *expected]

    if found:
        yield from table_lines(["record", "field", "entered", "expected", "sure"], [row(*each) for each in found[:top]])
        shown = f"These are the first {top} of {len(found):,}; --top shows more. " * (len(found) > top)
        yield aside(f"{shown}Check them against the paper: a rare feature looks just like a slip.")
    else:
        yield Line("The other records contradict nothing with that much confidence.")


def similar_json(source: Source, matches: Sequence[Match], usual: Sequence[Companion]) -> dict[str, Any]:
    records = [
        {
            "id": source.ids[m.record],
            "site": source.sites[m.record] or None,
            "match": m.match,
            "activation": m.activation,
        }
        for m in matches
    ]
    return {"similar": records, "goes_with": [asdict(each) for each in usual]}


def similar_lines(source: Source, matches: Sequence[Match], usual: Sequence[Companion]) -> Iterator[Line]:
    if not matches:
        yield Line("No other record shares any of those values.")
        return
    rows = [[source.names[m.record], _percent(m.match), f"{m.activation:.2f}"] for m in matches]
    yield from table_lines(["most similar", "match", "activation"], rows)
    if usual:
        rows = [[each.field, each.value, _percent(each.share), _percent(each.usual_share)] for each in usual]
        yield BLANK
        yield from table_lines(["usually goes with it", "value", "among these", "among all"], rows)


def evaluation_lines(evaluation: Evaluation, *, by_field: bool) -> Iterator[Line]:
    accuracy = evaluation.accuracy
    yield heading(f"Share of {evaluation.cells:,} hidden cells recovered")
    rows = [["all", f"{evaluation.cells:,}", *(f"{accuracy[method]:.3f}" for method in METHODS)]]
    if by_field:
        rows += [
            [name, f"{row['cells']:,}", *(f"{row[m]:.3f}" for m in METHODS)] for name, row in evaluation.fields.items()
        ]
    yield from table_lines(["field", "cells", *_METHOD_NAMES], rows)
    best = max(METHODS[1:], key=accuracy.__getitem__)
    if accuracy[best] > accuracy["iac"]:
        yield Line(f"On these data the network does worse than '{_METHOD_NAMES[METHODS.index(best)]}'.")
    if evaluation.declined:
        yield Line(f"It declined {counted(evaluation.declined, 'cell')}; those count as wrong.")
    if evaluation.calibration:
        yield BLANK
        yield heading("Calibration")
        bands = evaluation.calibration
        rows = [
            [f"from {b.confidence_from:.0%}", f"{b.cells:,}", f"{b.mean_confidence:.3f}", f"{b.accuracy:.3f}"]
            for b in bands
        ]
        yield from table_lines(["confidence", "cells", "mean confidence", "right"], rows)
    yield aside("Other visits to a site were left out. A measurement is right if it is in the same fifth of the data.")


def plot_activations(curves: Mapping[str, Mapping[str, Floats]], cycles: int, path: Path) -> None:
    import numpy as np

    from fieldkit.writers.plots import new_figure, plain, save_figure
    from fieldkit.writers.styles import COLOURS

    figure = new_figure(9, 0.6 + 2.7 * len(curves))
    panels = figure.subplots(len(curves), squeeze=False, sharex=True)[:, 0]
    for panel, (cluster, nodes) in zip(panels, curves.items(), strict=True):
        lines = []
        for number, history in enumerate(nodes.values()):
            style = ("-", "--", "-.", ":")[number % 4]  # equal nodes lie on one another
            lines += panel.plot(
                np.linspace(0, cycles, len(history)), history, style, color=COLOURS[number % len(COLOURS)]
            )
        panel.axhline(0, color="0.7", linewidth=0.8, zorder=0)
        panel.set(title=plain(cluster), ylabel="activation", xlim=(0, cycles))
        panel.legend(lines, map(plain, nodes), loc="center left", bbox_to_anchor=(1, 0.5), frameon=False)
    panels[-1].set_xlabel("cycle")
    save_figure(figure, path, "iac plot")
