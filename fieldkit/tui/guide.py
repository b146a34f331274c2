"""What stands beside the page: the cell's codes, names and help, and the live scores."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from functools import lru_cache

from fieldkit.errors import AnswerError
from fieldkit.scoring import Score
from fieldkit.scoring.wording import headline, parts_to_list
from fieldkit.survey.codes import Code
from fieldkit.survey.fields import Field
from fieldkit.survey.positions import parse_position
from fieldkit.tui import tally
from fieldkit.tui.abbreviations import abbreviations
from fieldkit.tui.board import BoardKeyer
from fieldkit.tui.keyer import Keyer
from fieldkit.tui.paint import Spans, fit, flow, width_of, wrap
from fieldkit.tui.ticklists import Entry, TickList

_ONE_A_LINE = 60  # in a column narrower than this, names are listed one under another if they fit
_NAMES_ON_A_PAGE = 10
_BRIEF = {
    "substrates": "bed",
    "channel_features": "channel",
    "bank_features": "banks",
    "bank_veg": "bank-veg",
    "point_bars": "bars",
    "channel_veg": "plants",
    "land_use": "land",
    "special": "special",
    "flow": "flow",
}


def _at_board(keyer: Keyer) -> BoardKeyer | None:
    return keyer if isinstance(keyer, BoardKeyer) and keyer.at_board else None


def entry_line(keyer: Keyer, width: int) -> Spans:
    """The focused cell's full name, and its whole answer or what is being typed."""
    field, survey = keyer.cell.field, keyer.draft.survey
    answer, at_board = keyer.text_in(keyer.cell), _at_board(keyer)
    name = tally.prompt(at_board) if at_board else replace(field, unit=keyer.unit_of(field)).full_label
    if keyer.is_typing_a_name:
        name = "Name"
    spans = [(f" {fit(name, min(len(name), width * 2 // 3))}: ", "title")]
    if keyer.typed:
        if keyer.adding:
            spans.append((f"{answer}+", "value"))
        return spans + keyer.typed.spans(width - width_of(spans))
    if keyer.is_named and (ticks := keyer.cursor.ticks):
        hint = f"  then the next {ticks.noun}, or *"
        return [*spans, (answer, "value"), (hint, "faint")]
    if field.key in survey.conflicts:
        both = " or ".join(value or "empty" for value in survey.conflicts[field.key])
        return [*spans, (f"{both}? Enter the right one, or F7.", "error")]
    if field.key in survey.inferred:
        return [*spans, (f"{answer} (inferred, not observed)", "inferred")]
    if not answer and field.default:
        return [*spans, (f'" gives {field.default}; Enter leaves it empty', "faint")]
    return [
        *spans,
        (fit(answer, width - width_of(spans)).rstrip(), "value"),
        ("" if answer or field.need == "required" or at_board else "optional", "faint"),
    ]


def _field_with_codes(keyer: Keyer) -> Field:
    """A species can be typed anywhere on the board, so its codes stay in view."""
    return board.beside("species").field if (board := _at_board(keyer)) else keyer.cell.field


def code_items(field: Field) -> list[Spans]:
    letters = {value: f" {pair}" for pair, value in abbreviations(field).items()}
    codes = field.codes.codes if field.codes else ()
    return [[(code.typed + letters.get(code.value, ""), "key"), (f" {code.meaning}", "")] for code in codes]


def advice(keyer: Keyer) -> str:
    """How to answer the focused cell, then the form's own help."""
    field = keyer.cell.field
    if board := _at_board(keyer):
        return tally.how_to_key(board)
    if ticks := keyer.cursor.ticks:
        how = _how_to_name(ticks)
    elif keyer.unit_of(field) != field.unit:
        how = f"Type a whole number of {keyer.unit_of(field)}, then Enter."
    elif field.codes:
        how = {1: "", 0: "+ adds a code.", 2: "+ adds a second tick."}.get(field.most, f"+ adds, up to {field.most}.")
        if field.extendable:
            how += " F2 takes other words."
        if field.absent and len(field.codes.codes) <= 4:
            how += " * marks the rest absent."
    elif field.kind == "text":
        how = "Text; Enter ends it, and F2 edits it."
    else:
        how = f"Type {field.accepts}{f' (usually {field.usual})' if field.usual else ''}, then Enter."
        if field.kind == "date":
            how += " T is today."
        if field.absent:
            how += " * makes the rest 0."
        how += f" Also takes {', '.join(field.other_units)}." if field.other_units else ""
    return " ".join(filter(None, (how.strip(), _located(keyer), field.help)))


def _how_to_name(ticks: TickList) -> str:
    name = next(iter(ticks.keys_by_name))
    if not ticks.codes:
        return f"Name each count: {name} is 1, {name} 3 is 3. * makes the others 0."
    first, *others = (code for code in ticks.codes.codes if code.value != ticks.codes.absent)
    ways = [f"{name} is {_in_a_word(first)}", *(f"{name} {code.typed} is {_in_a_word(code)}" for code in others[:1])]
    return f"Name each tick: {', '.join(ways)}. * makes the others absent."


def _in_a_word(code: Code) -> str:
    word = code.meaning.partition(" (")[0]
    return code.value if " " in word else word


def _name_items(keyer: Keyer, width: int, height: int, on_page: Collection[str] = ()) -> list[Spans]:
    """The names of the list that the cursor is in, as fully as there is room for. A first letter narrows them."""
    if not (ticks := keyer.cursor.ticks):
        return []
    begun = keyer.typed.text.upper() if keyer.typed and not keyer.halt else ""
    entries = [entry for entry in ticks.entries if begun and entry.name.startswith(begun)] or ticks.entries
    if len(lines := _names_to_fit(tuple(entries), width, height)) > height:
        in_view = {ticks.rows[key] for key in on_page if key in ticks.rows}
        lines = _names_to_fit(tuple(entry for entry in entries if entry not in in_view), width, height)
    return lines[:height]


@lru_cache(maxsize=64)
def _names_to_fit(entries: tuple[Entry, ...], width: int, height: int) -> list[Spans]:
    labels = [entry.label[:1].lower() + entry.label[1:] for entry in entries]
    for words in (labels, [entry.brief for entry in entries]):
        items = [[(entry.name, "key"), (f" {each}".rstrip(), "")] for entry, each in zip(entries, words, strict=True)]
        lines = items if len(items) <= height and width < _ONE_A_LINE else flow(items, width)
        if len(lines) <= height:
            break
    return lines


def _located(keyer: Keyer) -> str:
    answer = keyer.draft.answers.get(keyer.cell.key)
    if keyer.cell.field.kind != "position" or not answer:
        return ""
    try:
        return "This is latitude {:.5f}, longitude {:.5f}.".format(*parse_position(answer).latitude_longitude())
    except AnswerError as error:
        return f"{error}."


def guide_lines(keyer: Keyer, width: int, height: int, on_page: Collection[str]) -> list[Spans]:
    """The few lines of a small window. They have a list's names only if the page cannot show them all."""
    lines, ticks = flow(code_items(_field_with_codes(keyer)), width - 1), keyer.cursor.ticks
    if ticks and len(set(ticks.rows.values())) > _NAMES_ON_A_PAGE:
        lines += _name_items(keyer, width - 1, max(height - len(lines) - 1, 1), on_page)
    lines += wrap(advice(keyer), width - 2, "faint")
    return [[(" ", ""), *line] for line in (lines + [[]] * height)[:height]]


def _parts(score: Score, *, brief: bool) -> Iterator[tuple[str, str, str]]:
    """Each sub-score's name, value and style."""
    for part in parts_to_list(score):
        limiting = part.name in score.limiting
        name = _BRIEF.get(part.name, part.title.lower()) if brief else part.title.lower()
        value = score.rules.show(part.value) or "?"
        yield (name, f"{value} limits", "warning") if limiting else (name, value, "")


def score_strip(scores: Mapping[str, Score], width: int, height: int) -> list[Spans]:
    """The scores in the few lines of a small window. Estimates are left to the working."""
    shown = [score for score in scores.values() if not score.rules.estimate]
    for brief in (False, True):
        lines: list[Spans] = []
        for score in shown:
            if score.parts or score.value is not None:
                value = score.rules.show(score.value) or "none yet"
                state = " provisional" if score.provisional and score.value is not None else ""
                if score.interval_text:
                    value += f" [{score.interval_text}]"
                grade = ""
                if score.short_grade:
                    grade = f" {score.short_grade}" if score.grade == score.value else f" ({score.short_grade})"
                if score.inferred and (score.parts or score.rules.predicted):
                    state += " partly inferred"
                if score.skipped and score.value is not None and not score.grade_text:
                    state += " no verdict"
                head = [
                    (f"{score.rules.short_label} {value}{grade}", "good" if score.grade else "value"),
                    (state, "key"),
                ]
                parts = [[(f"{name} ", "faint"), (text, style)] for name, text, style in _parts(score, brief=brief)]
                if score.parts or not lines:
                    lines += flow([head, *parts], width - 1)
                else:
                    lines[-1:] = flow([lines[-1], head], width - 1)
        if len(lines) <= height:
            break
    return [[(" ", ""), *line] for line in lines[:height]]


def score_table(scores: Mapping[str, Score], inner: int) -> list[Spans]:
    """The scores in the column of a wide window."""
    table: list[Spans] = []
    for score in scores.values():
        table += wrap(headline(score).replace("withheld", "none yet"), inner, "good" if score.grade else "value")
        if not score.rules.estimate and score.value is not None:
            parts = [[(f"{name} ", "faint"), (text, style)] for name, text, style in _parts(score, brief=False)]
            table += [[("  ", ""), *line] for line in flow(parts, inner - 2)]
    return table


def side_lines(keyer: Keyer, table: list[Spans], inner: int, height: int) -> list[Spans]:
    """The column beside the page in a wide window: codes and help above, and a table of results at the foot."""
    codes, words = code_items(_field_with_codes(keyer)), wrap(advice(keyer), inner, "faint")
    if len(codes) + len(words) + len(table) + 1 > height or any(width_of(item) > inner for item in codes):
        codes = flow((piece for item in codes for piece in _split(item, inner)), inner)
    codes += _name_items(keyer, inner, max(height - len(codes) - len(words) - len(table) - 1, 4))
    top = (codes + words)[: max(len(codes), height - len(table) - 1)]
    lines = top + [[]] * (height - len(top) - len(table) - 1) + [[("─" * inner, "faint")]] + table
    return [[("│ ", "faint"), *line] for line in lines]


def _split(item: Spans, width: int) -> list[Spans]:
    (keys, _), (meaning, _) = item
    first, *rest = wrap(meaning, width - len(keys) - 1)
    return [[(keys, "key"), (" ", ""), *first], *rest]
