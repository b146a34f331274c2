"""One description of a table, in every form that it takes."""

import datetime
import io
import json
import math
import re
from pathlib import Path

import openpyxl
import pytest
from rich.console import Console

from fieldkit.errors import FileError
from fieldkit.importers.datatable import DataTable
from fieldkit.writers import tables
from fieldkit.writers.gis import write_points
from fieldkit.writers.results import Basis, Column, ResultTable
from fieldkit.writers.tables import write_table
from fieldkit.writers.terminal import print_blocks
from tests.conftest import read_csv, write_csv

TABLE = ResultTable(
    "Results",
    [
        Column("reach", ["1.1", "1.10", "[/]=1+1"]),
        Column("date", ["2026-06-01", None, "2026-06-03"], "date"),
        Column(
            "depth",
            [0.12345, 12.5, math.nan],
            "number",
            unit="m",
            shown_as=".2f",
            if_empty="withheld",
            basis=[Basis.OBSERVED, Basis.INFERRED, Basis.WITHHELD],
        ),
        Column("class", ["good", "bad", None], classes=["good", "fair", "bad"]),
        Column("limits", [["pools", "cover"], [], []]),
    ],
)


def printed(table, **console):
    print_blocks(console := Console(file=io.StringIO(), **{"width": 80} | console), [table])
    return console.file.getvalue()


def without_colour(text):
    return re.sub(r"\x1b\[[0-9;]*m", "", text)


def test_a_pipe_gets_plain_text_with_the_numbers_in_line():
    assert printed(TABLE).splitlines() == [
        "reach    date        depth (m)  class  limits",
        "1.1      2026-06-01       0.12  good   pools, cover",
        "1.10                    ~12.50  bad",
        "[/]=1+1  2026-06-03   withheld",
    ]


@pytest.mark.parametrize("repeats", [1, 200])
def test_a_terminal_gets_classes_in_colour_however_long_the_table(repeats):
    text = printed(TABLE.at([0, 1, 2] * repeats), force_terminal=True, color_system="standard", no_color=False)
    assert re.search(r"\x1b\[34m *good", text) and re.search(r"\x1b\[31m *bad", text)
    first, second = (
        next(line for line in without_colour(text).splitlines() if word in line) for word in ("good", "bad")
    )
    assert first.index("0.12") + 1 == second.index("12.50") + 2


@pytest.mark.parametrize("width", [20, 45, 60])
def test_a_narrow_window_never_cuts_a_figure_or_a_word(width):
    table = ResultTable(
        "", [Column("note", ["a long note " * 8]), Column("n", [1234567.25], "number", shown_as=",.2f")]
    )
    text = without_colour(printed(table, force_terminal=True, width=width))
    assert ("1,234,567.25" in text, text.count("long")) == (True, 8)


def test_classes_beside_numbers_keep_the_figures_in_line():
    column = Column("qhei", [7, 98.5], "number", shown_as=".1f", grades=["Very poor", "Good"])
    lines = without_colour(printed(ResultTable("", [column]), force_terminal=True)).splitlines()
    assert lines[-2].index(".") == lines[-1].index(".")


def test_json_csv_and_pandas_keep_every_figure_and_say_what_was_inferred():
    assert TABLE.records()[1] == {
        "reach": "1.10",
        "date": None,
        "depth": 12.5,
        "depth_basis": "inferred",
        "class": "bad",
        "limits": [],
    }
    write_table(Path("a.csv"), TABLE)
    assert list(read_csv("a.csv")[0].values()) == ["1.1", "2026-06-01", "0.12345", "observed", "good", "pools, cover"]
    frame = TABLE.frame()
    assert (frame["reach"][1], frame["depth"].sum(), frame["date"][2].day) == ("1.10", 0.12345 + 12.5, 3)
    assert "depth_basis" not in TABLE.at([0]).records()[0]


def test_a_workbook_and_geojson_keep_text_as_text_and_numbers_as_numbers():
    write_table(Path("a.xlsx"), TABLE)
    _, first, second, _ = openpyxl.load_workbook("a.xlsx")["Results"]
    assert [cell.value for cell in first[:3]] == ["1.1", datetime.datetime(2026, 6, 1), 0.12345]
    assert (second[0].value, second[2].number_format, second[2].font.italic) == ("1.10", "0.00", True)
    write_points(Path("a.geojson"), [-3, math.nan, 0], [52, math.nan, 0], TABLE)
    placed, unplaced, _ = json.loads(Path("a.geojson").read_text(encoding="utf-8"))["features"]
    assert (placed["geometry"]["coordinates"], placed["properties"]["date"]) == ([-3, 52], "2026-06-01")
    assert unplaced["geometry"] is None


@pytest.mark.parametrize(
    ("heading", "cells", "kind"),
    [
        ("reach", ["1.1", "1.2"], "text"),
        ("Sample No", ["1", "2"], "text"),
        ("stretch", ["1.1", "1.10"], "text"),
        ("stretch", ["1.10", "1.2"], "text"),
        ("stretch", ["1", "1.0"], "text"),
        ("tag", ["007", "8"], "text"),
        ("depth", ["1.10", "1.25", ""], "number"),
        ("depth", ["18.0", "2.25"], "number"),
        ("when", ["2026-06-01", ""], "date"),
    ],
)
def test_a_users_column_becomes_numbers_only_if_that_loses_nothing(heading, cells, kind):
    assert DataTable("", {heading: cells}, cells).as_result(heading).kind == kind


def test_a_new_table_format_needs_only_its_line_in_one_file(run, monkeypatch):
    write_csv("counts.csv", {"site": "a", "taxon": "Baetidae", "count": "100"})
    with pytest.raises(FileError, match=r"\.csv or \.xlsx"):
        write_table(Path("a.jsonl"), TABLE)
    monkeypatch.setitem(
        tables.TABLE_FORMATS, ".jsonl", lambda path, table: path.write_text(json.dumps(table.records()))
    )
    run("hbi", "counts.csv", "--out", "a.jsonl")
    assert json.loads(Path("a.jsonl").read_text())[0]["individuals"] == 100


def test_a_workbook_shows_significant_figures_and_keeps_text_clear_of_numbers():
    slopes = Column("slope", [-0.00640294482, 1234.5], "number", shown_as=".2g")
    write_table(Path("a.xlsx"), ResultTable("Results", [slopes, Column("name", ["a", "b"])]))
    _, small, large = openpyxl.load_workbook("a.xlsx")["Results"]
    assert (small[0].value, small[0].number_format, large[0].number_format) == (-0.00640294482, "0.0000", "0")
    assert small[1].alignment.indent == 1
