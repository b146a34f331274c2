"""A census in the terminal."""

import math
from collections.abc import Iterator, Sequence

from fieldkit.fish.populations import Census, Population, Visit
from fieldkit.fish.tables import Histogram, histograms
from fieldkit.scoring.catch import by_pass, figure, marked
from fieldkit.survey.wording import some_of
from fieldkit.writers.results import Column, ResultTable
from fieldkit.writers.terminal import INFERRED_MARK
from fieldkit.writers.text import BLANK, Line, aside, heading, strong

_METHODS = {"carle-strub": "Carle-Strub", "zippin": "Zippin", "seber-lecren": "Seber-LeCren"}
_LONGEST_BAR = 50


def census_lines(census: Census, *, lengths: bool) -> Iterator[Line | ResultTable]:
    for visit in census.visits:
        yield heading(visit.title)
        if visit.populations[0].catch:
            yield Line(_effort(visit))
            yield _visit_table(visit)
        yield from _notes(visit)
        for histogram in histograms(visit) if lengths else ():
            yield BLANK
            yield from _bars(histogram)
        yield BLANK
    if census.has_estimates:
        yield aside(how_estimated(census))
    if any(visit.populations[0].catch for visit in census.visits):
        yield aside(f"min: a minimum. {INFERRED_MARK}: not every fish was weighed. K: Fulton's condition.")


def how_estimated(census: Census) -> str:
    estimator = census.estimator
    return (
        f"Estimates are by {_METHODS[estimator.method]}, with 95% {estimator.interval} intervals. Each size class is"
        " estimated apart, so the classes need not add up."
    )


def left_out(census: Census) -> str | None:
    if not (titles := census.without_counts):
        return None
    return f"Left out, as not fished or not counted: {some_of(titles, 2)}."


def _effort(visit: Visit) -> str:
    passes, area = visit.fishing.passes, visit.fishing.area
    said = {None: "Passes not recorded", 1: "A single pass"}.get(passes, f"{passes} passes")
    return f"{said}; {figure(area.m2)} m2, {area.source}." if area.m2 else f"{said}."


def _shown(visit: Visit) -> Iterator[tuple[str, str, Population]]:
    """Each row's species, size and figures. A species that is all of one size class takes one row."""
    for whole in visit.populations:
        title = whole.catch.title if whole.catch else ""
        if len(whole.sizes) == 1:
            yield title, whole.sizes[0].size, whole
        else:
            yield title, whole.size, whole
            yield from (("", size.size, size) for size in whole.sizes)


def _visit_table(visit: Visit) -> ResultTable:
    """A minimum is marked in every cell, so that no figure can be copied without it; and a rough density is too."""
    rows = list(_shown(visit))
    found, per_100m2 = [population for _, _, population in rows], visit.fishing.per_100m2
    has_area = bool(visit.fishing.area.m2)

    def mark(each: Population, text: str, *, is_rough: bool = False) -> str:
        return marked(text, is_minimum=not each.abundance.estimate, is_rough=is_rough)

    def density(each: Population) -> str | None:
        number = per_100m2(each.abundance.number)
        return mark(each, figure(number), is_rough=each.abundance.is_rough) if number else None

    def biomass(each: Population) -> str | None:
        grams = per_100m2(each.biomass_g) if has_area else each.biomass_g
        inferred = INFERRED_MARK if each.is_weight_inferred else ""
        return mark(each, inferred + figure(grams)) if grams else None

    estimates = [each.abundance.estimate for each in found]
    columns = [
        Column("species", [title for title, _, _ in rows]),
        Column("size", [size for _, size, _ in rows]),
        Column("catch\nby pass", [by_pass(each.abundance.catches) for each in found]),
        Column("number", [mark(each, f"{each.abundance.number:,.0f}") for each in found], "number"),
        Column("95%", [each.interval_text("-") if each else None for each in estimates], "number"),
        Column("per\n100 m2", list(map(density, found)), "number"),
        Column("g per\n100 m2" if has_area else "g", list(map(biomass, found)), "number"),
        Column("K", [each.weights.condition for each in found], "number", shown_as=".2f"),
    ]
    return ResultTable("Fish", columns).without_empty_columns()


def _notes(visit: Visit) -> Iterator[Line]:
    """Each remark once, with whatever it applies to."""
    about: dict[str, list[str]] = {}
    for whole in visit.populations:
        title = whole.catch.title if whole.catch else ""
        for note in whole.notes:
            about.setdefault(note, []).append(title)
        for size in whole.sizes:
            for note in (note for note in size.notes if note not in whole.notes):
                about.setdefault(note, []).append(f"{title} {size.size}")
    everyone = [whole.catch.title if whole.catch else "" for whole in visit.populations]
    for note, titles in about.items():
        yield Line(note if titles == everyone else f"{some_of(titles, 4)}: {note}", indent=2)
    yield from (Line(note, indent=2) for note in visit.notes)


def _bars(histogram: Histogram) -> Sequence[Line]:
    most = max(each.fish for each in histogram.bins)
    to_a_mark = math.ceil(most / _LONGEST_BAR)
    places = 1 if histogram.bins[0].to_cm - histogram.bins[0].from_cm < 1 else 0
    scale = f"; # is {to_a_mark} fish" if to_a_mark > 1 else ""
    lines = [strong(f"Lengths of {histogram.catch.title}: {histogram.measured}{scale}")]
    for each in histogram.bins:
        bar = f"{'#' * math.ceil(each.fish / to_a_mark)} {each.fish:,}" if each.fish else ""
        lines.append(Line(f"{each.from_cm:5.{places}f} cm |{bar}", indent=2))
    return lines
