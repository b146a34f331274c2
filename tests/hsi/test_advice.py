"""Following a message's advice works: the command has the option that it names, and that settles it."""

import re
from pathlib import Path

import openpyxl
import pytest

from tests.conftest import write_csv
from tests.hsi.examples import reaches

SITE = {"site": "a", "temperature": 12, "hiding": "many", "pools": "present", "position": "52 1"}
TRAIN = "hsi train --table train.csv --out m.json --method additive --models 2 --folds 2"
COUPLE = "hsi couple --table site.csv"


@pytest.fixture
def files():
    write_csv("site.csv", SITE)
    write_csv("train.csv", *reaches(60))
    write_csv("found.csv", *({key.replace("present", "seen"): row[key] for key in row} for row in reaches(60)))
    write_csv("dates.csv", SITE | {"date": "03/04/2026"})
    write_csv("commas.csv", SITE | {"velocity": "1,500"})
    write_csv("grid.csv", SITE | {"position": "", "X": 486800, "Y": 637400})
    curves = [["variable", "a1", "a2", "a3", "a4"], ["temperature", 0, 7, 15, 20]]
    for name, rows in {"curves": curves, "sites": [list(SITE), list(SITE.values())]}.items():
        book = openpyxl.Workbook()
        for sheet in (book.active, book.create_sheet("Two")):
            for row in rows:
                sheet.append(row)
        book.save(f"{name}.xlsx")
        Path(f"{name}.csv").write_text("\n".join(",".join(map(str, row)) for row in rows), encoding="utf-16")


@pytest.mark.parametrize(
    ("command", "advice"),
    [
        (f"{TRAIN} --curves curves.xlsx", "--curves-sheet Two"),
        (f"{TRAIN} --curves curves.csv --curves-encoding utf-8", "--curves-encoding utf-16"),
        (TRAIN.replace("train.csv", "found.csv"), "--presence seen"),
        (f"{COUPLE} sites.xlsx", "--stations-sheet Two"),
        (f"{COUPLE} sites.csv --encoding utf-8", "--stations-encoding utf-16"),
        (f"{COUPLE} dates.csv --months 4", "--day-first"),
        ("hsi couple --table sites.xlsx", "--sheet Two"),
        ("hsi couple --table grid.csv --crs 2180", "--x-is northing"),
        ("hsi score --table grid.csv --crs 2180 --figure m.svg", "--x-is northing"),
        ("hsi score --table grid.csv --geojson m.geojson", "--crs EPSG:27700"),
        ("iac fill --table commas.csv", "--decimal-point"),
        ("iac fill --table sites.xlsx", "--sheet Two"),
        ("iac fill --table sites.csv --encoding utf-8", "--encoding utf-16"),
        ("elm train --table train.csv --out e.json --neurons 2 --repeats 1", "--target depth"),
    ],
)
def test_the_option_that_is_named_settles_it(run, files, command, advice):
    assert advice.split()[0] in re.findall(r"--[a-z-]+", run(*command.split(), status=1).err)
    run(*command.split(), *advice.split())


def test_elm_use_does_not_offer_a_table(run, store, files):
    run("elm", "train", "--table", "train.csv", "--out", "e.json", "--target", "depth", "--neurons", 2, "--repeats", 1)
    assert "--table" not in run("elm", "use", "e.json", status=1).err
    assert "--table" in run("elm", "predict", "e.json", status=1).err
