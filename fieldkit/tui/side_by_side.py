"""Choosing between the values of a cell side by side: the two sides of a conflict, or a first and second entry."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import zip_longest

from fieldkit.store.change import DELETED
from fieldkit.store.history import as_chosen, sides
from fieldkit.survey.checks import label_of
from fieldkit.survey.codes import codes_in
from fieldkit.survey.form import Form
from fieldkit.survey.wording import shown
from fieldkit.team import second_entry
from fieldkit.team.report import side_source, side_value
from fieldkit.tui.draft import Draft
from fieldkit.tui.paint import Spans, fit, wrap
from fieldkit.tui.screens import PlainScreen


@dataclass(frozen=True)
class Side:
    value: str
    about: str
    choose: Callable[[], object]


@dataclass(frozen=True)
class Dispute:
    label: str
    sides: Sequence[Side]


def _meaning(form: Form, key: str, value: str | None) -> str:
    cell = form.find(key)
    meanings = cell.codes.meanings if cell and cell.codes else {}
    words = [meanings[code] for code in codes_in(value) if meanings.get(code, code) != code]
    return f" ({', '.join(words)})" if words else ""


def conflicts_of(draft: Draft) -> list[Dispute]:
    def choose(key: str, value: str | None) -> None:
        if key == DELETED and value:
            draft.flush()
            draft.saved = draft.survey = draft.store.set_deleted(draft.saved, True)
        else:
            draft.put(as_chosen(draft.store, draft.saved, {key: value}), key, origin="resolve")

    form, found = draft.survey.form, sides(draft.store, draft.saved)
    return [
        Dispute(
            "The survey itself" if key == DELETED else label_of(form, key),
            [
                Side(
                    side_value(e) + _meaning(form, key, e.new),
                    side_source(e, draft.settings.time_zone),
                    partial(choose, key, e.new),
                )
                for e in found[key]
            ],
        )
        for key in sorted(draft.survey.conflicts, key=lambda key: key == DELETED)
        if key in found
    ]


def differences_of(draft: Draft) -> list[Dispute]:
    store, form = draft.store, draft.survey.form

    def choose(key: str, *, second: bool) -> None:
        from_first, from_second = ([], [key]) if second else ([key], [])
        second_entry.settle(store, store.survey(draft.survey.id), from_first, from_second, draft.reason)
        draft.poll()
        draft.notice = None

    return [
        Dispute(
            label_of(form, key),
            [
                Side(
                    shown(value) + _meaning(form, key, value),
                    f"{entry} entry",
                    partial(choose, key, second=entry == "second"),
                )
                for entry, value in zip(("first", "second"), pair, strict=True)
            ],
        )
        for key, pair in second_entry.differences(store, store.survey(draft.survey.id)).items()
    ]


class SideBySideScreen(PlainScreen):
    hints = (("1 2", "choose"), ("Up Down", "another cell"), ("Esc", "to the form, to enter something else"))

    def __init__(self, heading: str, find: Callable[[], list[Dispute]]) -> None:
        super().__init__()
        self.heading, self.find = heading, find
        self.disputes, self.place = find(), 0
        self.settled: Callable[[], None] | None = None  # called when the last has been chosen

    def press(self, key: str) -> None:
        if key == "escape":
            self.fieldkit.close_screen()
        elif self.disputes and key in ("up", "down"):
            self.place = (self.place + (1 if key == "down" else -1)) % len(self.disputes)
        elif self.disputes and key in [str(n) for n in range(1, len(self.disputes[self.place].sides) + 1)]:
            self.disputes[self.place].sides[int(key) - 1].choose()
            self.disputes = self.find()
            self.place = min(self.place, len(self.disputes) - 1)
            if self.settled and not self.disputes:
                self.settled()

    def body(self, width: int, height: int) -> list[Spans]:
        if not self.disputes:
            return [[], [(" Nothing is left to settle.", "good")]]
        dispute = self.disputes[self.place]
        room = (width - 1) // len(dispute.sides) - 3
        columns = [
            [
                (f"Press {number}", "key"),
                *(
                    (_joined(line), style)
                    for text, style in ((side.value, "value"), (side.about, "faint"))
                    for line in wrap(text, room)[: height // 2]
                ),
            ]
            for number, side in enumerate(dispute.sides, 1)
        ]
        lines: list[Spans] = [
            [],
            [(f" {dispute.label}", "title"), (f"  {self.place + 1} of {len(self.disputes)}", "faint")],
            [],
        ]
        for y in range(len(lines), len(lines) + max(map(len, columns))):
            for place in range(len(columns)):
                self.on_click_at(y, partial(self.press, str(place + 1)), place * (room + 3), (place + 1) * (room + 3))
        for row in zip_longest(*columns, fillvalue=("", "")):
            lines.append([span for text, style in row for span in ((" │ ", "faint"), (fit(text, room), style))])
        return lines


def _joined(line: Spans) -> str:
    return "".join(text for text, _ in line)
