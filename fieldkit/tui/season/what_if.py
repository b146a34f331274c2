"""Trying measures and changed answers on a copy of a survey, with its scores in view. Nothing is stored."""

from collections.abc import Sequence
from functools import partial

from fieldkit.findings.measures import Measure
from fieldkit.findings.report import fewest_sentence, what_if_lines
from fieldkit.findings.scores import leading_scores
from fieldkit.findings.what_if import Options, rank_measures, what_if
from fieldkit.findings.wording import NOT_A_FORECAST, change_text, score_cell
from fieldkit.store.settings import read_settings
from fieldkit.survey.fields import Field
from fieldkit.survey.wording import shown
from fieldkit.tui.colours import class_style
from fieldkit.tui.jobs import run_job
from fieldkit.tui.paint import Spans, fit
from fieldkit.tui.screens import AskScreen, Item, PageScreen, paragraph
from fieldkit.tui.season.context import Home, choose, labelled
from fieldkit.tui.season.detail import gain_text
from fieldkit.tui.season.findings import scored_survey
from fieldkit.tui.season.lists import StayingList


def try_what_if(home: Home) -> None:
    app, survey = home.fieldkit, scored_survey(home)
    headline = read_settings(app.store()).headline
    leading = leading_scores(survey.form, app.rulebook, headline)
    run_job(
        app,
        "Trying each measure",
        lambda job: rank_measures(survey, job.rulebook(), headline=headline),
        lambda options: app.open_screen(WhatIfScreen(options, headline, leading)),
        only_reads=True,
    )


class WhatIfScreen(StayingList):
    hints = (
        ("Enter", "tick a measure"),
        ("^G", "change an answer"),
        ("F3", "all changes"),
        ("^Z", "reset"),
        ("Esc", "back"),
    )

    def __init__(self, options: Options, headline: list[str], leading: Sequence[str]) -> None:
        self.shown_scores = list(dict.fromkeys([options.by, *leading]))
        items = []
        for each in options.ranked:
            gains = (gain_text(options.before[name], each.after[name]) for name in self.shown_scores)
            about = ", ".join(filter(None, gains)) or "no change alone"
            items.append(Item(each.measures[0].title, each.measures[0], about=about))
        super().__init__(f"What if: {options.survey.title}", items, self.choose)
        self.options, self.headline = options, headline
        self.measures: list[Measure] = []
        self.texts: dict[str, str] = {}
        self._try([], {})

    def _try(self, measures: list[Measure], texts: dict[str, str]) -> None:
        self.result = what_if(self.options.survey, self.fieldkit.rulebook, measures, texts, headline=self.headline)
        self.measures, self.texts = measures, texts

    def press(self, key: str) -> None:
        if key == "ctrl+g":
            copy = self.result.copy
            cells = copy.form.fields_for([*copy.form.fields, *copy.answers])
            items = [Item(c.label, partial(self._ask, c), about=shown(copy.answers.get(c.key))) for c in cells]
            choose(self.fieldkit, "Change an answer in the copy", items, "Type a few words of its name.")
        elif key in ("f3", "ctrl+w"):
            _title, *blocks = labelled(what_if_lines(self.result), self.result.copy.form)
            self.fieldkit.open_screen(PageScreen(self.heading, blocks))
        elif key == "ctrl+z":
            self._try([], {})
        else:
            super().press("enter" if key == " " and not self.filter.text else key)

    def choose(self, item: Item) -> None:
        assert isinstance(item.value, Measure)
        others = [measure for measure in self.measures if measure is not item.value]
        self._try(others if item.value in self.measures else [*others, item.value], self.texts)
        self.clear_filter(item)

    def _ask(self, cell: Field) -> None:
        def answered(text: str) -> None:
            self._try(self.measures, self.texts | {cell.key: text})

        codes = ", ".join(f"{code} {words}" for code, words in cell.codes.meanings.items()) if cell.codes else cell.unit
        text = f"Only the copy is changed.\n\n{codes}"
        now = self.result.copy.answers.get(cell.key, "")
        self.fieldkit.open_screen(AskScreen(cell.label, text, "Answer", answered, now))

    def head_lines(self, width: int) -> list[Spans]:
        result, names, lines = self.result, self.shown_scores, []
        label_width = max(len(result.before[name].rules.short_label) for name in names) + 2
        for name in names:
            before, after = result.before[name], result.after[name]
            lines.append(
                [
                    (f" {fit(after.rules.short_label, label_width)}", "title"),
                    (f" {score_cell(before)} ", class_style(before.grade, before.scale)),
                    (" -> ", "faint"),
                    (f" {score_cell(after)} ", class_style(after.grade, after.scale)),
                    (f"  {change_text(before, after)}", "key"),
                ]
            )
        if self.options.before[self.options.by].value is None:
            lines += paragraph("Measures cannot be ranked while the score is withheld.", width)
        else:
            sentence = fewest_sentence(self.options)
            if fewest := self.options.fewest:  # the shell knows the measures by their short names
                titles = "; ".join(measure.title[0].lower() + measure.title[1:] for measure in fewest.measures)
                sentence = f"{sentence.partition(': ')[0]}: {titles}."
            lines += paragraph(sentence, width)
        if self.texts:
            changed = (
                f"{result.copy.form.require(key).label}: {text or '(empty)'}" for key, text in self.texts.items()
            )
            lines += paragraph(f"Changed: {'; '.join(changed)}", width, "key")[:2]
        for finding in result.new_checks[:2]:
            lines += paragraph(f"The copy raises a check: {finding.message}", width, "due")[:2]
        return [*lines, *paragraph(NOT_A_FORECAST, width, "faint"), *super().head_lines(width)]

    def item_lines(self, item: Item, width: int, *, current: bool) -> list[Spans]:
        is_ticked, room = item.value in self.measures, min(width - 24, self._text_width + 2)
        return [
            [
                (">" if current else " ", "key"),
                (" [x] ", "good") if is_ticked else (" [ ] ", "faint"),
                (fit(item.text, room), "cursor" if current else ""),
                (f" {item.about}", "faint" if item.about.startswith("no ") else "value"),
            ]
        ]
