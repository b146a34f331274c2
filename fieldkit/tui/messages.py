"""What keying has to say, at the foot of a form."""

from itertools import islice

from fieldkit.survey.checks import label_of
from fieldkit.survey.wording import counted
from fieldkit.tui.board import BoardKeyer
from fieldkit.tui.keyer import Keyer
from fieldkit.tui.paint import Spans, banner, fit, flow, wrap

_MOST_RECALLED = 12
_NARROW = 120  # under this many columns, the cells just filled take two lines


def held_keys(keyer: Keyer) -> str:
    return "".join(key if len(key) == 1 else f"<{key.title()}>" for key in keyer.held)


def message_lines(keyer: Keyer, width: int) -> list[Spans]:
    """The most urgent thing that the form has to say, if anything."""
    draft, halt = keyer.draft, keyer.halt
    held = f"{counted(len(keyer.held), 'key')} held ({fit(held_keys(keyer), 16).rstrip()})"
    lines: list[Spans] = []
    if draft.error:
        cause = draft.error.replace(str(draft.store.path), draft.store.path.name)
        lines = banner(f"NOT SAVED: {cause} Cells marked * are kept here; ^S retries.", width, "error")
    if halt and halt.asking:
        choice = f"{held}: ^K keeps it and enters them" if keyer.held else "Enter keeps it"
        return lines + banner(f"Unusual: {halt.message}. {choice}; Backspace corrects it.", width, "warning")
    if halt:
        choice = f"{held}: ^K skips this cell and enters them" if keyer.held else "^K skips it"
        shift = "; ^R shifts the last cells" if keyer.can_shift else ""
        refusal = banner(f"Refused: {halt.message}. Backspace retypes{shift}; {choice}.", width, "error")
        return lines + refusal + _just_filled(keyer, width)
    if keyer.held:
        return lines + banner(
            f"{held}. Once this cell is right, ^K enters them; typing on drops them.", width, "warning"
        )
    if isinstance(keyer, BoardKeyer) and keyer.at_board and keyer.question:
        return lines + banner(keyer.question, width, "warning")
    if draft.notice:
        return lines + banner(draft.notice, width, "warning")
    if offer := keyer.offer_at(keyer.cell.key):
        return lines + banner(f"Suggested, not observed: {offer.words}. F6 accepts; F5 hides.", width, "inferred")
    if keyer.refused:
        key, typed = next(reversed(keyer.refused.items()))
        more = f", and {len(keyer.refused) - 1} more" if len(keyer.refused) > 1 else ""
        lines += banner(
            f"Refused and passed over: {typed} is not a code for {label_of(draft.survey.form, key)}{more}. F4 lists.",
            width,
            "warning",
        )
    return lines or [[(" ", ""), *line] for line in wrap(keyer.message, width - 2, "good")]


def _just_filled(keyer: Keyer, width: int) -> list[Spans]:
    """As many of the latest entries as fit, in the order of keying, since they may have left the screen."""
    cells, answers = keyer.cursor.layout.cells, keyer.draft.answers
    items: dict[str, Spans] = {}
    for step in islice(keyer.draft.latest_steps(), _MOST_RECALLED):
        if filled := [cells[key] for key in step if key in cells and key in answers]:
            cell = filled[0]
            label = cell.field.label if cell.section.repeats else cell.row.label
            more = f" and {len(filled) - 1} more" if len(filled) > 1 else ""
            value = fit(keyer.text_in(cell), 12).rstrip()
            items.setdefault(cell.key, [(f"{label} ", "faint"), (value, "value"), (more, "faint")])
    in_order = list(reversed(items.values()))
    for start in range(len(in_order)):
        lines = flow([[("Just filled:", "title")], *in_order[start:]], width - 1)
        if len(lines) <= (2 if width < _NARROW else 1):
            return [[(" ", ""), *line] for line in lines]
    return []
