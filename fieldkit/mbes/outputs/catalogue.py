"""What is said about the sounding surveys that a store holds."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import PureWindowsPath
from typing import Any

from fieldkit.store.soundings import Layer, SoundingSurvey
from fieldkit.survey.coordinates import crs_title, degrees_of, parse_crs
from fieldkit.survey.wording import counted, some_of
from fieldkit.writers.results import Column, ResultTable
from fieldkit.writers.text import Line, aside, strong


def survey_facts(survey: SoundingSurvey) -> dict[str, Any]:
    west, south, east, north = survey.bounds
    crs = parse_crs(survey.crs, survey.name) if survey.crs else None
    code = crs.to_epsg() if crs else None
    return {
        "name": survey.name,
        "layout": survey.layout,
        "soundings": survey.soundings,
        "spacing_m": survey.spacing_m,
        "crs": f"EPSG:{code}" if code else survey.crs or None,
        "crs_name": crs.name if crs else None,
        "bounds": survey.bounds,
        "centre_lon_lat": degrees_of(crs, (west + east) / 2, (south + north) / 2) if crs else None,
        "z_range_m": survey.z_range_m,
        "source_z": survey.source_z,
        "source_z_units": survey.source_z_units,
        "vertical_datum": survey.vertical_datum or None,
        "files": survey.files,
        "imported": survey.imported,
        "notes": survey.notes,
        "layers": [layer_facts(survey, layer) for layer in survey.layers],
    }


def layer_facts(survey: SoundingSurvey, layer: Layer) -> dict[str, Any]:
    return {
        "layer": layer.name,
        "covered": layer.covered,
        "percent_covered": round(100 * layer.covered / survey.soundings, 2),
        "value_range": layer.value_range,
        "file": layer.file,
        "imported": layer.imported,
        "notes": layer.notes,
    }


def _layer_summary(facts: Mapping[str, Any]) -> str:
    low, high = facts["value_range"]
    return f"{low:.4g} to {high:.4g}, at {counted(facts['covered'], 'sounding')} ({facts['percent_covered']:.4g}%)"


def layer_lines(facts: Mapping[str, Any]) -> Iterator[Line]:
    yield strong(f"Layer {facts['layer']} of {facts['name']}")
    yield Line(f"Values from {_layer_summary(facts)}.", indent=2)
    yield from (aside(note, indent=2) for note in facts["notes"])


def survey_lines(survey: SoundingSurvey) -> Iterator[Line]:
    west, south, east, north = survey.bounds
    facts = {"CRS": crs_title(survey.crs), "Extent": f"{east - west:,.0f} by {north - south:,.0f} m"}
    if centre := survey_facts(survey)["centre_lon_lat"]:
        longitude, latitude = centre
        north_or_south, east_or_west = "S" if latitude < 0 else "N", "W" if longitude < 0 else "E"
        facts["Extent"] += f", round {abs(latitude):.4f} {north_or_south}, {abs(longitude):.4f} {east_or_west}"
    facts |= {
        "Spacing": f"{survey.spacing_m:.6g} m",
        "Elevation": "{:,.2f} to {:,.2f} m, positive up".format(*survey.z_range_m),
        "z in the files": f"positive {survey.source_z}, in {survey.source_z_units}",
        "Vertical datum": survey.vertical_datum or "not stated",
        "Files": some_of([PureWindowsPath(file).name for file in survey.files]) or "none: a pandas table",
        "Imported": survey.imported,
    }
    layout = "on a grid" if survey.layout == "grid" else "scattered"
    yield strong(f"{survey.name}: {counted(survey.soundings, 'sounding')}, {layout}")
    yield from (Line(f"{name:16}{fact}", indent=2) for name, fact in facts.items())
    for layer in survey.layers:
        yield Line(f"{'Layer':16}{layer.name}: {_layer_summary(layer_facts(survey, layer))}", indent=2)
    yield from (aside(note, indent=2) for note in survey.notes)


def catalogue_table(surveys: Sequence[SoundingSurvey]) -> ResultTable:
    return ResultTable(
        "Sounding surveys",
        [
            Column("name", [each.name for each in surveys]),
            Column("layout", [each.layout for each in surveys]),
            Column("soundings", [each.soundings for each in surveys], "number", shown_as=",.0f"),
            Column("spacing_m", [each.spacing_m for each in surveys], "number", "spacing", "m", ".4g"),
            Column("crs", [crs_title(each.crs).partition(",")[0] for each in surveys], heading="CRS"),
            Column("imported", [each.imported for each in surveys], "date"),
        ],
    )
