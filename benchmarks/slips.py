"""What one dropped or doubled key costs a typist who never looks up. Run: python -m benchmarks.slips

Each key of the three worked examples is dropped, and then doubled, and the typist goes on to the end of the survey. A
wrong value is any cell, in any part of the survey, that then holds something other than what is on the sheet. It is
charged to the part in which the slip was made. Cells that are left empty are counted apart. They are many, because
a refused key stops all keying until the typist looks up. What the typist then does about it is not measured.
"""

import copy
import statistics
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from benchmarks.common import verdict
from fieldkit.store import new_id, open_store
from fieldkit.store.forms import find_form
from fieldkit.survey.survey import Survey
from fieldkit.tui.abbreviations import abbreviations
from fieldkit.tui.board import keyer_for
from fieldkit.tui.draft import Draft
from fieldkit.tui.screens import Item, ListScreen
from tests.examples import COOL, QHEI_A, QHEI_B, QHEI_C, RHS, SLOW
from tests.tui import typist

KEY_NAMES = {typist.ENTER: "enter", typist.GO_TO: "ctrl+g"}
TROUT = {cell.key for section in find_form("trout", None).sections[:4] for cell in section.fields}  # the reach
HELD_FOR_GOOD = 12  # no code is this long, so only Backspace, Esc or Ctrl+K would let keying go on


class Outcome(NamedTuple):
    wrong: int
    empty: int
    is_stopped: bool  # the screen ends on a refusal, with the bell rung and the later keys held


class Session:
    """The form's own keyer on a draft that is never saved, with the list that Ctrl+G opens."""

    def __init__(self, store, form):
        self.keyer = keyer_for(Draft(store, Survey(new_id(), find_form(form, None), {})).trial())
        self.keyer.screen_keys = {"ctrl+g"}
        self.sought = None  # what has been typed into the list of fields, while that is open
        self.has_ended = False  # the checklist is open, and takes the keys

    def type(self, keys):
        keyer = self.keyer
        for key in (KEY_NAMES.get(key, key) for key in keys):
            if self.has_ended or len(keyer.held) > HELD_FOR_GOOD:
                return
            if self.sought is not None:
                self._seek(key)
            elif key == "ctrl+g" and not keyer.halt:
                self.sought = "" if keyer.settle() else None
            else:
                keyer.press(key)
                self.has_ended = keyer.finished

    def _seek(self, key):
        if key == "enter":
            cells = self.keyer.cursor.layout.order
            fields = ListScreen("", [], print)
            fields.filter.text = self.sought
            fields.set_items([Item(f"{cell.field.label}  {cell.key}", cell) for cell in cells])
            if fields.current:
                self.keyer.go(fields.current.value)
                self.sought = None
        elif len(key) == 1:
            self.sought += key

    def fork(self):
        draft, layout = self.keyer.draft, self.keyer.cursor.layout
        draft.pending.clear()
        shared = (draft.store, draft.survey, draft.saved, draft.settings, layout, *layout.order, *draft._undo)
        return copy.deepcopy(self, {id(each): each for each in shared})

    def outcome(self, right):
        """As the store would be after Ctrl+Q, which enters what is being typed."""
        is_stopped = not self.keyer.settle()
        answers = self.keyer.draft.answers
        wrong = [key for key, value in answers.items() if value != right.get(key)]
        return Outcome(len(wrong), len(right.keys() - answers.keys()), is_stopped)


def slips(store, form, examples, parts_of, every=1):
    """The outcomes of the slips in each part. `every` takes a sample of the keys."""
    outcomes = defaultdict(list)
    for right in examples:
        parts = parts_of(right)
        keys, session = "".join(parts.values()), Session(store, form)
        for place, part in enumerate(part for part, own in parts.items() for _ in own):
            if place % every == 0:
                for rest in (keys[place + 1 :], keys[place] + keys[place:]):
                    slipped = session.fork()
                    slipped.type(rest)
                    outcomes[part].append(slipped.outcome(right))
            session.type(keys[place])
        assert session.outcome(right) == Outcome(0, 0, False), "with no slip, the keys must enter the example"
    return outcomes


def keyed_off_the_screen(store, form, right, *, by_name):
    """The keys for a survey of any form, by section, typed where the cursor stops."""
    session, parts = Session(store, form), defaultdict(str)
    keyer = session.keyer
    while not session.has_ended and right.keys() - keyer.draft.answers.keys():
        cell, ticks = keyer.cell, keyer.cursor.ticks
        if by_name and ticks and right.keys() >= set(ticks.keys):
            keys = ""
            for name, key in ticks.keys_by_name.items():
                if right[key] != cell.field.absent:
                    keys += name + ("" if right[key] == ticks.present else _keys_for(cell.field, right[key]))
            keys += "*"
        else:
            keys = _keys_for(cell.field, right[cell.key], by_letters=by_name) if cell.key in right else typist.ENTER
        parts[cell.section.title] += keys
        session.type(keys)
        assert not keyer.halt, keyer.halt
    return parts, keyer.draft.answers


def _keys_for(field, answer, *, by_letters=False):
    if not field.codes:
        return answer + typist.ENTER
    typed = {code.value: code.typed for code in field.codes.codes}
    if by_letters:
        typed |= {value: pair for pair, value in abbreviations(field).items()}
    return "+".join(typed[code] for code in answer.split("+"))


def report_other_form(store, title, form, examples, *, by_name):
    """Of each example, the answers that keying stops at."""
    keyed = [keyed_off_the_screen(store, form, example, by_name=by_name) for example in examples]
    parts = {answers["site"]: own for own, answers in keyed}
    report(store, title, form, [answers for _, answers in keyed], lambda answers: parts[answers["site"]])


def report(store, title, form, examples, parts_of):
    counts = ", ".join(str(len("".join(parts_of(example).values()))) for example in examples)
    print(f"\n{title}: {counts} keys")
    print(f"{'':26} {'slips':>6} {'wrong':>6} {'worst':>6} {'empty':>6} {'stopped':>8}  at most 1 wrong")
    for part, outcomes in slips(store, form, examples, parts_of).items():
        wrong, empty, stopped = (statistics.mean(column) for column in zip(*outcomes, strict=True))
        worst = max(outcome.wrong for outcome in outcomes)
        print(f"{part:26} {len(outcomes):6} {wrong:6.2f} {worst:6} {empty:6.0f} {stopped:8.0%}  {verdict(wrong <= 1)}")


def main():
    with tempfile.TemporaryDirectory() as folder, open_store(Path(folder, "slips.db"), create=True) as store:
        report(store, "RHS, by name, as the manual recommends", "rhs", RHS, typist.parts_by_name)
        report(store, "RHS, every cell in its turn", "rhs", RHS, typist.parts_in_order)
        qhei = (QHEI_A, QHEI_B, QHEI_C)
        report_other_form(store, "QHEI, by names and letters, as the manual recommends", "qhei", qhei, by_name=True)
        report_other_form(store, "QHEI, every cell in its turn", "qhei", qhei, by_name=False)
        reaches = [{key: value for key, value in each.items() if key in TROUT} for each in (COOL, SLOW)]
        report_other_form(store, "Trout reach, every cell in its turn", "trout", reaches, by_name=False)


if __name__ == "__main__":
    main()
