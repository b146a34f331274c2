"""The one table of what headings mean, and the data that the Python interface takes."""

import datetime
import math
from pathlib import Path

import pandas as pd
import pytest

from fieldkit.errors import FieldkitError
from fieldkit.importers.roles import COORDINATES, NAMES, Role, has_role, heading_for, unit_of, what_was_taken
from fieldkit.importers.sources import as_table, store_or_table
from fieldkit.importers.visits import group_visits
from fieldkit.store import Store
from tests.conftest import stored, write_csv

SITES = ["site", "Site ID", "station_id", "StationCode", "REACH", "reach no.", "Location", "plot", "BIO_SITE_ID"]
SITES += ["SiteUID", "station_nm", "Monitoring site"]


@pytest.mark.parametrize("heading", SITES)
def test_every_usual_heading_for_a_site_is_one_to_the_importer_too(run, heading):
    assert heading_for(Role.SITE, ["ph", heading]) == heading
    run("import", "trout", write_csv("in.csv", {heading: "Wye", "ph": "7"}))
    assert stored()[0].answers == {"site": "Wye", "ph": "7"}


MEASURED = ["site_slope", "reach length", "point_bars", "N", "riverbed", "depth_m", "Reach (m)", "Catchment (km2)"]


@pytest.mark.parametrize("heading", [*MEASURED, "long_pools"])
def test_a_measurement_is_not_a_name_or_a_coordinate(heading):
    assert not has_role(heading, *NAMES, *COORDINATES, Role.GROUPING, Role.COUNT)


@pytest.mark.parametrize(
    ("role", "headings", "chosen"),
    [
        (Role.SITE, ["location", "station_id", "Site name"], "Site name"),
        (Role.DATE, ["entry_date", "Sample Date"], "Sample Date"),
        (Role.LATITUDE, ["lat_error_estimate", "start_lat"], "start_lat"),
        (Role.DATE, ["date identified"], None),
        (Role.LONGITUDE, ["long_pools", "start_long"], "start_long"),
        (Role.RIVER, ["Stream order", "Watercourse"], "Watercourse"),
        (Role.COUNT, ["n", "Abundance"], "Abundance"),
        (Role.COUNT, ["N"], "N"),
        (Role.DEPTH, ["Depth (ft)"], "Depth (ft)"),
        (Role.TAXON, ["site"], None),
    ],
)
def test_the_likeliest_column_is_taken(role, headings, chosen):
    assert heading_for(role, headings) == chosen


def test_units():
    headings = ["Depth (Feet)", "z_m", "z [US survey foot]", "depth", "depth (cubits)", "Depth_in_Feet", "DepthCm"]
    assert list(map(unit_of, headings)) == ["ft", "m", "us-ft", None, None, "ft", "cm"]


def test_the_user_is_told_what_was_taken_and_what_was_not():
    said = what_was_taken(
        ["stn", "a", "b", "crew"], {"the site": ["stn"], "the date": [None], "predictors": ["a", "b"]}
    )
    assert said == "Took stn as the site; a, b as predictors. Not used: crew."
    assert what_was_taken(["a"], {"the sample": ["a"], "the site": ["a"]}) == "Took a as the sample and the site."


def test_a_pandas_table_reads_as_its_csv_would():
    frame = pd.DataFrame(
        {
            "reach": ["1.10", None],
            "n": pd.array([3, None], dtype="Int64"),
            "depth": [1e-7, math.nan],
            "width": [2.0, 0.1 + 0.2],
            "wet": [True, False],
            "date": pd.to_datetime([datetime.date(2026, 6, 1), None]),
        },
        index=pd.Index(["a", "b"], name="id"),
    )
    table = as_table(frame)
    first = {name: cells[0] for name, cells in table.columns.items() if name != "depth"}
    assert first == {"id": "a", "reach": "1.10", "n": "3", "width": "2", "wet": "1", "date": "2026-06-01"}
    assert (table.numbers("depth")[0], table.numbers("width")[1]) == (1e-7, 0.1 + 0.2)
    assert [table.columns[name][1] for name in ("reach", "n", "depth", "date")] == [""] * 4


def test_a_path_may_be_a_store_or_a_table_and_anything_else_is_explained(store):
    with store_or_table("fieldkit.db") as opened, store_or_table(Path(write_csv("a.csv", {"a": 1, "b": 2}))) as table:
        assert (isinstance(opened, Store), table.columns) == (True, {"a": ["1"], "b": ["2"]})
    for wrong, cause in (
        ("gone.db", "no store"),
        ("gone.csv", "no file"),
        ([1], "not a list"),
        (pd.DataFrame(), "no rows"),
    ):
        with pytest.raises(FieldkitError, match=cause), store_or_table(wrong):
            pass


@pytest.mark.parametrize(
    ("columns", "used", "sites"),
    [
        ({"site": "aabbccddeeff", "plot": "121212121212"}, ["site"], 6),
        ({"site": "aabbccddeeff", "location": "uuuuuudddddd"}, ["site"], 6),
        ({"site": "aaaabbbbcccc", "plot": "abcdefghijkl"}, ["site", "plot"], 3),
        ({"site": "aAbbccddeeff", "station": "122344556677"}, ["site", "station"], 5),
    ],
)
def test_visits_are_grouped_by_every_column_that_names_sites(columns, used, sites):
    visits = group_visits(columns, 12)
    assert (visits.columns, len(set(visits.site_numbers))) == (used, sites)
