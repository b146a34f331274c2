"""A scenario for the terminal, and as JSON."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from fieldkit.hsi.scenarios import Scenario
from fieldkit.survey.wording import counted, some_of
from fieldkit.writers.results import ResultTable
from fieldkit.writers.text import Line, aside, strong

_MOST_ROWS = 20


def scenario_lines(scenario: Scenario) -> Iterator[Line | ResultTable]:
    table = scenario.table
    if not scenario.has_stations:
        yield strong(f"One scenario row for each of {counted(len(table), 'site')}.")
        return
    matched = [row for row, site in enumerate(table["habitat_site"].cells) if site]
    yield strong(f"Matched {len(matched):,} of {counted(len(table), 'station')}.")
    if matched:
        columns = [replace(table["site"], heading="station"), table["habitat_site"], table["habitat_distance_m"]]
        yield replace(table, columns=columns).at(matched[:_MOST_ROWS])
    if len(matched) > _MOST_ROWS:
        yield aside(f"... and {len(matched) - _MOST_ROWS:,} more.")
    if scenario.unmatched_stations:
        yield Line(f"Stations kept with no habitat survey: {some_of(scenario.unmatched_stations, 12)}.")
    if scenario.unmatched_habitat:
        yield Line(f"Habitat sites that serve no station: {some_of(scenario.unmatched_habitat, 12)}.")


def scenario_json(scenario: Scenario) -> dict[str, Any]:
    return {
        "sites": scenario.table.records(),
        "matched": len(scenario.matches),
        "unmatched_stations": scenario.unmatched_stations,
        "unmatched_habitat": scenario.unmatched_habitat,
        "notes": scenario.notes,
    }
