"""The summary's charts. They are Excel's own, drawn from a sheet of their data, so a reader can restyle them."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from xlsxwriter.utility import xl_range_formula

from fieldkit.reports.client.chart_labels import round_limits, sides_for_labels
from fieldkit.reports.client.results import FormResults, Result
from fieldkit.reports.styled_cells import score_basis
from fieldkit.reports.template import ChartPlan
from fieldkit.scoring import RuleSet
from fieldkit.survey.wording import counted, folded
from fieldkit.writers.cells import Value
from fieldkit.writers.styles import COLOURS
from fieldkit.writers.tabs import print_only_the_start
from fieldkit.writers.workbook import SheetWriter

SITES_IN_A_CHART, MOST_SITES, MOST_RIVERS = 40, 400, 30

_TALL_PX, _LOW_PX = 475, 310  # two to a page, and three
_LONGEST_NAME, _LONGEST_TITLE = 24, 66
_MARGINS_PX = {"left": 62, "right": 24, "top": 44, "bottom": 80}  # round the plot of a chart whose points are named
_FILLS = [colour.replace("#000000", "#555555") for colour in COLOURS]  # black is too heavy in a bar
_MARKERS = ("circle", "diamond", "triangle", "square")
_GRID = {"visible": True, "line": {"color": "#DDDDDD"}}


def _in_order_of_name(result: Result) -> tuple[list[tuple[int, str]], str]:
    """Wye-2 comes before Wye-10."""
    pieces = re.findall(r"([0-9]{1,9})|([^0-9]+)", (result.survey.site or "").casefold())
    return [(int(number or 10**9), text) for number, text in pieces], result.survey.date or ""


def _marks(result: Result, names: Sequence[str]) -> str:
    """What sets a survey's point apart: that it is a draft, or is not wholly observed."""
    kinds = sorted({score_basis(result.scores[name]) for name in names} & {"inferred", "recorded"})
    return ", ".join(["draft", *kinds] if result.survey.status == "draft" else kinds)


def _shared_marks(results: Sequence[Result], scores: Sequence[str]) -> str:
    """What holds for every one of them, and so goes in the title."""
    marks = {_marks(result, scores) for result in results}
    return f" (all {marks.pop()})" if len(marks) == 1 and "" not in marks else ""


def _names(results: Sequence[Result], scores: Sequence[str]) -> list[str]:
    shared = _shared_marks(results, scores)
    names = []
    for result in results:
        site, marks = result.survey.site or result.survey.id, "" if shared else _marks(result, scores)
        name = site if len(site) <= _LONGEST_NAME else f"{site[:10]}...{site[-11:]}"
        names.append(f"{name} ({marks})" if marks else name)
    return names


def _plain(text: str) -> str:
    """XlsxWriter takes text like `Wye!A1` for a reference to cells, unless a zero-width space breaks it."""
    return text.replace("!", "!\u200b")


def _text(text: str, **font: Any) -> dict[str, Any]:
    return {"name": _plain(text), "name_font": {"bold": False, **font}}


class Charts:
    def __init__(self, summary: SheetWriter) -> None:
        self.book, self.summary = summary.book, summary
        self.data: SheetWriter | None = None
        self.left_out: list[str] = []
        self.when = ""  # what titles add, for a form with more than one visit to a site

    def draw(self, plans: Sequence[ChartPlan], forms: Iterable[FormResults]) -> list[str]:
        """Draw each site's latest visit, where it has the scores. Returns a sentence for any chart left out."""
        for each in forms:
            self.when = ", at the latest visits" if len(each.latest) < len(each.results) else ""
            latest = sorted(each.latest, key=_in_order_of_name)
            for plan in plans:
                if results := [r for r in latest if all(r.value(name) is not None for name in plan.scores)]:
                    draw = {"scatter": self._scatter, "parts": self._parts, "profile": self._profiles}[plan.kind]
                    draw(plan, [each.examples[name].rules for name in plan.scores], results)
        if self.data:
            print_only_the_start(self.data)
        for note in self.left_out:
            self.summary.say(note)
        return self.left_out

    def _table(self, title: str, headings: Sequence[str], rows: Sequence[Sequence[Value]]) -> Iterator[dict[str, Any]]:
        """Write a chart's data, and give a series for each column after the first."""
        if self.data is None:
            self.data = SheetWriter(self.book, "Chart data", [38, *[14] * 12])
        sheet = self.data
        sheet.append([title], "bold")
        sheet.append_wrapped(headings, "heading")
        top = sheet.rows
        for row in rows:
            sheet.append(row, "left")
        bottom = sheet.rows - 1
        sheet.append([])
        return (
            {
                "name": [sheet.title, top - 1, column],
                "categories": [sheet.title, top, 0, bottom, 0],
                "values": [sheet.title, top, column, bottom, column],
            }
            for column in range(1, len(headings))
        )

    def _interval_bars(self, axis: str, name: str, results: Sequence[Result]) -> dict[str, Any]:
        """Error bars for the 90% intervals of estimates, if there are any."""
        if not any(result.scores[name].interval_text for result in results):
            return {}
        rows: list[list[Value]] = []
        for result in results:
            score, value = result.scores[name], result.value(name) or 0
            ends = [value if end is None else float(end) for end in (score.low, score.high)]
            rows.append([result.survey.site, *(round(abs(end - value), 6) for end in ends)])
        title = f"90% intervals of {results[0].scores[name].rules.label}"
        below, above = (
            f"={xl_range_formula(*each['values'])}" for each in self._table(title, ["Site", "Below", "Above"], rows)
        )
        return {f"{axis}_error_bars": {"type": "custom", "minus_values": below, "plus_values": above}}

    def _new(self, title: str, height_px: int, kind: str, subtype: str | None = None) -> Any:
        """A chart, placed under the last. It lies within one tall row, which no printer can cut in two."""
        chart = self.book.workbook.add_chart({"type": kind, "subtype": subtype})
        chart.set_title(
            _text(title, size=11 if len(title) <= _LONGEST_TITLE else 8, bold=True, color=self.book.look.ink)
        )
        chart.set_legend({"position": "bottom"})
        chart.set_size({"width": self.summary.width_px - 10, "height": height_px})
        self.summary.sheet.insert_chart(self.summary.rows, 0, chart, {"y_offset": 6, "description": title})
        self.summary.append([], height=0.75 * (height_px + 10))
        return chart

    def _scatter(self, plan: ChartPlan, rule_sets: Sequence[RuleSet], results: Sequence[Result]) -> None:
        (up, across), (up_rules, across_rules) = plan.scores, rule_sets
        title = f"{up_rules.short_label} against {across_rules.short_label}{self.when}"
        chart = self._new(title, _TALL_PX, "scatter")
        by_marks: dict[str, list[Result]] = {}
        for result in results:
            by_marks.setdefault(_marks(result, plan.scores), []).append(result)
        for number, (marks, some) in enumerate(sorted(by_marks.items())):
            rows = [[r.value(across), r.value(up), r.survey.site, r.survey.date] for r in some]
            series = next(self._table(title, [across_rules.label, marks or "complete", "Site", "Date"], rows))
            bars = self._interval_bars("x", across, some) | self._interval_bars("y", up, some)
            chart.add_series(series | {"marker": _marker(number)} | bars)
        named = sorted(results, key=lambda result: -(result.value(across) or 0))  # for an HMS, the worst first
        points = [(result.value(across) or 0, result.value(up) or 0) for result in named]
        x_limits, y_limits = self._name_points(chart, title, points, _names(named, plan.scores))
        chart.set_x_axis(_value_axis(across_rules) | _text(f"{across_rules.title}, {across_rules.label}") | x_limits)
        chart.set_y_axis(_value_axis(up_rules) | _text(f"{up_rules.title}, {up_rules.label}") | y_limits)

    def _name_points(
        self,
        chart: Any,
        title: str,
        points: Sequence[tuple[float, float]],
        names: Sequence[str],
        *,
        mirrored: bool = False,
    ) -> tuple[dict[str, float], dict[str, float]]:
        """Name the first points where there is room, in a series of their own. Returns the axes that this needs."""
        (left, right), (bottom, top) = (round_limits(values) for values in zip(*points, strict=True))
        width_px = chart.width - _MARGINS_PX["left"] - _MARGINS_PX["right"]
        height_px = chart.height - _MARGINS_PX["top"] - _MARGINS_PX["bottom"]
        start, end = (right, left) if mirrored else (left, right)
        points_px = [
            ((x - start) / (end - start) * width_px, (y - bottom) / (top - bottom) * height_px) for x, y in points
        ]
        corner = {"x": _MARGINS_PX["left"] / chart.width, "y": _MARGINS_PX["top"] / chart.height}
        chart.set_plotarea({"layout": corner | {"width": width_px / chart.width, "height": height_px / chart.height}})
        if sides := sides_for_labels(points_px, names, width_px, height_px):
            series = next(
                self._table(f"{title}: names", ["Across", "Up", "Site"], [[*points[n], names[n]] for n in sides])
            )
            font = {"size": 7, "color": "#444444"}
            custom = [{"value": _plain(names[n]), "position": side, "font": font} for n, side in sides.items()]
            unseen = {"marker": {"type": "none"}, "line": {"none": True}}
            chart.set_legend({"position": "bottom", "delete_series": [len(chart.series)]})
            chart.add_series(series | unseen | {"data_labels": {"value": True, "custom": custom, "font": font}})
        return {"min": left, "max": right}, {"min": bottom, "max": top}

    def _parts(self, plan: ChartPlan, rule_sets: Sequence[RuleSet], results: Sequence[Result]) -> None:
        [name], [rules] = plan.scores, rule_sets
        if len(results) > MOST_SITES:
            advice = f"Filter the report to {MOST_SITES} or fewer to have it."
            self.left_out.append(
                f"There is no chart of {rules.short_label} by site for {len(results):,} sites. {advice}"
            )
            return
        # Points add up to their score, and so are stacked. An index is a bar, with its parts as markers.
        stacked = not (rules.is_suitability or rules.predicted)
        parts = {part.name: part.title for result in results for part in result.scores[name].parts}
        names, charts = _names(results, plan.scores), math.ceil(len(results) / SITES_IN_A_CHART)
        size, shared = math.ceil(len(results) / charts), _shared_marks(results, plan.scores)
        for start in range(0, len(results), size):
            title = f"{rules.short_label} sub-scores by site{self.when}{shared}"
            if charts > 1:
                title += f" ({start // size + 1} of {charts})"
            rows: list[list[Value]] = []
            for label, result in zip(names[start:], results[start : start + size], strict=False):
                values = {part.name: part.value for part in result.scores[name].parts}
                if interval := result.scores[name].interval_text:
                    label += f" [{interval}]"
                rows.append([label, result.value(name), *(values.get(part) for part in parts)])
            total, *series = self._table(title, ["Site", rules.label, *parts.values()], rows)
            chart = self._new(title, _TALL_PX, "column", "stacked" if stacked else None)
            if stacked and series:
                for number, each in enumerate(series):
                    chart.add_series(each | {"fill": {"color": _FILLS[number % len(_FILLS)]}, "gap": 50})
            else:
                chart.add_series(total | {"fill": {"color": "#C9D3D8"}, "gap": 50})
                markers = self.book.workbook.add_chart({"type": "line"})
                for number, each in enumerate(series):
                    markers.add_series(each | {"line": {"none": True}, "marker": _marker(number)})
                if series:
                    chart.combine(markers)
            chart.set_x_axis(_site_axis(len(rows)))
            is_below_zero = any(isinstance(value, int | float) and value < 0 for row in rows for value in row)
            chart.set_y_axis(_value_axis(rules) | ({} if is_below_zero else {"min": 0}))

    def _profiles(self, plan: ChartPlan, rule_sets: Sequence[RuleSet], results: Sequence[Result]) -> None:
        rivers: dict[str, list[Result]] = {}
        for result in results:
            if result.river:
                rivers.setdefault(folded(result.river), []).append(result)
        longest = [on for on in rivers.values() if len({result.survey.site for result in on}) > 1]
        longest.sort(key=len, reverse=True)
        what = " and ".join(rules.short_label for rules in rule_sets)
        for on in sorted(longest[:MOST_RIVERS], key=lambda on: (on[0].river or "").casefold()):
            title = f"{what} along {on[0].river}{self.when}{_shared_marks(on, plan.scores)}"
            self._profile(title, plan, rule_sets, on)
        if rest := longest[MOST_RIVERS:]:
            left = f"{counted(len(rest), 'river')} with fewer surveys"
            self.left_out.append(f"There is no profile of {what} for {left}. Use --river to have one.")

    def _profile(self, title: str, plan: ChartPlan, rule_sets: Sequence[RuleSet], on: list[Result]) -> None:
        along = on[0].survey.form.find(plan.along)
        measured = along and along.is_numeric and all(plan.along in result.survey.answers for result in on)
        if measured:
            on = sorted(on, key=lambda result: float(result.survey.answers[plan.along]))
        names = _names(on, plan.scores)
        places: Sequence[Value]
        if along and measured:
            places = [float(result.survey.answers[plan.along]) for result in on]
            direction = f"{along.full_label}; the river flows from left to right"
            chart = self._new(title, _LOW_PX, "scatter", "straight_with_markers")
        else:
            places, direction = names, "Sites in order of name, since not all have a distance"
            chart = self._new(title, _TALL_PX, "line")
            chart.set_x_axis(_text(direction) | _site_axis(len(on)))
        rows: list[list[Value]] = [
            [places[n], *map(result.value, plan.scores), names[n]] for n, result in enumerate(on)
        ]
        series = self._table(title, [direction, *(rules.label for rules in rule_sets), "Site"], rows)
        for number, (each, name) in enumerate(zip(series, plan.scores, strict=False)):
            each |= self._interval_bars("y", name, on)
            chart.add_series(each | {"line": {"color": COLOURS[number], "width": 1.5}, "marker": _marker(number)})
        y_axis = _value_axis(rule_sets[0]) | _text(" and ".join(rules.short_label for rules in rule_sets))
        if measured:
            points = [
                (float(result.survey.answers[plan.along]), result.value(name) or 0)
                for name in plan.scores
                for result in on
            ]
            x_limits, y_limits = self._name_points(chart, title, points, names, mirrored=plan.from_mouth)
            from_mouth = {"reverse": True, "crossing": "max"} if plan.from_mouth else {}
            chart.set_x_axis(_text(direction) | {"major_gridlines": _GRID} | x_limits | from_mouth)
            y_axis |= y_limits
        chart.set_y_axis(y_axis)


def _marker(number: int) -> dict[str, Any]:
    colour = {"color": COLOURS[number % len(COLOURS)]}
    return {"type": _MARKERS[number % len(_MARKERS)], "size": 7, "border": colour, "fill": colour}


def _value_axis(rules: RuleSet) -> dict[str, Any]:
    limits = {"min": 0, "max": 1, "num_format": "0.0"} if rules.is_suitability else {}
    return _text(rules.full_label) | {"major_gridlines": _GRID} | limits


def _site_axis(sites: int) -> dict[str, Any]:
    slant = {"rotation": -45} if sites > 8 else {}
    every = {"interval_unit": 1} if sites <= SITES_IN_A_CHART else {}
    return {"num_font": {"size": 8, **slant}, "label_position": "low", "text_axis": True} | every
