import datetime
import zipfile
from pathlib import Path

import openpyxl
import pytest

from fieldkit.importers import sheets
from tests.conftest import read_csv, stored, write_csv
from tests.examples import COOL, RHS, SLOW, UPLAND, path_of

CLEAN = [
    {"site": "007", "date": "2026-04-03", "temperature": "12.5", "pools": "present", "notes": "Łódź, środek rzeki"},
    {"site": "NA", "date": "2026-04-25", "temperature": "8.125", "pools": "absent", "extra.crew": "1.5"},
]
PLAIN = """site,date,temperature,pools,notes,crew
007,2026-04-03,12.5,present,"Łódź, środek rzeki",
NA,2026-04-25,8.125,absent,,1.5
"""
POLISH = """site;date;temperature;pools;notes;crew\r
007;03.04.2026;12,5;x;Łódź, środek rzeki;\r
NA;25.04.2026;8,125;-;;1,5\r
"""
WORKSHEET = """Trout
field,first,second
site,007,NA
date,3 Apr 2026,25 Apr 2026
WATER
temperature,12.5,8.125
pools,P,A
notes,"Łódź, środek rzeki"
crew,,1.5
"""


def answers(path="fieldkit.db"):
    return [survey.answers for survey in stored(path)]


def save_workbook(**tables):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in tables.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save("in.xlsx")
    return book


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (PLAIN, "utf-8"),
        (PLAIN, "utf-8-sig"),
        (POLISH, "cp1250"),
        ("sep=;\n" + POLISH, "utf-8"),
        (POLISH.replace(";", "\t"), "utf-16"),
        ("Trout, spring\n\n" + PLAIN.replace("\n", ",,\n\n") + ",,,\nTotal,,20.6\nKeyed in May\n", "utf-8"),
        (
            PLAIN.replace(
                "site,date,temperature,pools,notes,crew", " SITE ,Date,Water temperature (°C),POOLS,Notes,CREW"
            ),
            "utf-8",
        ),
        (PLAIN.replace("2026-04-03", "03/04/2026").replace("2026-04-25", "25/04/2026"), "utf-8"),
        (PLAIN.replace("2026-04-03", "4/3/26").replace("2026-04-25", "4/25/26"), "utf-8"),
        (WORKSHEET, "utf-8"),
    ],
)
def test_files_as_people_save_them_give_the_clean_result(run, text, encoding):
    Path("in.csv").write_bytes(text.encode(encoding))
    assert "encoding" in run("import", "trout", "in.csv").err
    assert answers() == CLEAN


def test_a_workbook_with_typed_cells_on_its_second_sheet(run):
    rows = [
        ["Trout, spring"],
        [None, "site", "date", "temperature", "pools", "notes", "crew"],
        [None, 7, datetime.datetime(2026, 4, 3), 12.5, True, "Łódź, środek rzeki"],
        [None, "NA", datetime.date(2026, 4, 25), 8.125, False, None, 1.5],
    ]
    book = save_workbook(About=[["Read me"]], Visits=rows)
    book["Visits"]["B3"].number_format = "000"
    book.save("in.xlsx")
    assert "sheet 'Visits'" in run("import", "trout", "in.xlsx").err
    assert answers() == CLEAN


def test_a_percentage_cell_is_read_as_it_is_shown(run):
    book = save_workbook(Visits=[["site", "raleigh.shade"], ["a", 0.07]])
    book["Visits"]["B2"].number_format = "0%"
    book.save("in.xlsx")
    run("import", "trout", "in.xlsx")
    assert answers()[0]["raleigh.shade"] == "7"


def test_a_formula_gives_its_saved_result_and_is_refused_without_one(run):
    save_workbook(Visits=[["site", "ph"], ["a", "=3+4"]])
    assert "formula with no saved result" in run("import", "trout", "in.xlsx", status=1).err
    with zipfile.ZipFile("in.xlsx") as old, zipfile.ZipFile("saved.xlsx", "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b"<v />", b"<v>7</v>").replace(b"<v></v>", b"<v>7</v>"))
    run("import", "trout", "saved.xlsx")
    assert answers()[0]["ph"] == "7"


def test_two_sheets_of_data_need_a_choice(run):
    save_workbook(May=[["site", "ph"], ["a", 6]], June=[["site", "ph"], ["b", 7]])
    assert "May, June. Choose one with --sheet" in run("import", "trout", "in.xlsx", status=1).err
    run("import", "trout", "in.xlsx", "--sheet", "june")
    assert answers() == [{"site": "b", "ph": "7"}]


@pytest.mark.parametrize(
    ("column", "text", "option", "answer"),
    [
        ("date", "03/04/2026", "--day-first", "2026-04-03"),
        ("date", "03/04/2026", "--month-first", "2026-03-04"),
        ("conductivity", "1,500", "--decimal-comma", "1.5"),
        ("conductivity", "1,500", "--decimal-point", "1500"),
    ],
)
def test_an_ambiguous_file_names_the_option_that_settles_it(run, column, text, option, answer):
    write_csv("in.csv", {"site": "a", column: text}, {"site": "b", column: text})
    refusal = run("import", "trout", "in.csv", status=1).err
    assert (option in refusal, text in refusal, "1 problem" in refusal) == (True, True, True)
    run("import", "trout", "in.csv", option)
    assert answers()[0][column] == answer


def test_every_bad_cell_is_listed_and_no_store_is_made(run):
    write_csv("in.csv", COOL, SLOW | {"hiding": "lots", "temperature": "55"}, {"site": "c", "date": "soon"})
    lines = run("import", "trout", "in.csv", status=1).err.splitlines()
    assert lines[1:] == [
        "row 3, column D (temperature): '55' is not accepted; this takes a number, -1 to 40 °C.",
        "row 3, column H (hiding): 'lots' is not a code here; use many, plenty, average, rare, none.",
        "row 4, column B (date): 'soon' is not a date; write it as 2026-06-15 or 15 Jun 2026.",
        "To import the rest, and keep such cells as written in extra columns, add --keep-as-extras.",
    ]
    assert not Path("fieldkit.db").exists()


def test_a_bad_cell_in_a_worksheet_is_placed_too(run):
    Path("in.csv").write_text(path_of("demo-rhs.csv").read_text().replace("spot.1.flow,BW,SM", "spot.1.flow,BW,ZZ"))
    assert "row 34, column C (spot.1.flow): 'ZZ'" in run("import", "rhs", "in.csv", status=1).err


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("in.csv", b"", "is empty"),
        ("in.csv", b"site,ph\n", "no surveys"),
        ("in.csv", b"a,b\n1,2\n", "no headings that this form knows"),
        ("in.csv", b"ph,oxygen\n7,9\n", "no heading 'site' or 'id'"),
        ("in.csv", b"site,ph\n,7\n", "row 2: the site is empty"),
        ("in.csv", b"site,ph\na,7,5\n", "no heading above C2"),
        ("in.csv", b'site,notes\na,"open\nb,x\n', "from line 2: a quotation mark"),
        ("in.csv", b"site,ph,pH\na,6,7\n", "both mean ph"),
        ("in.csv", b"site,ph\na,6\na,7\n", "row 3: it has the same site and date as row 2"),
        ("in.csv", b"site,form\na,rhs\n", "a 'rhs' survey"),
        ("in.csv", b"a,site,b\n2026-01-01,date,2026-01-02\n6,ph,7\n", "left of its keys"),
        ("in.csv", bytes(range(256)) * 9, "is not text"),
        ("in.xlsx", b"site,ph\na,7\n", "not a sound workbook"),
        ("in.xls", b"\xd0\xcf\x11\xe0" + bytes(600), "not a sound workbook"),
        ("in.xls", b"<html><table>", "is a web page"),
        ("in.csv", b"%PDF-1.7", "is a PDF document"),
        ("in.accdb", b"\x00\x01", "is an Access database"),
        ("in.numbers", b"PK\x03\x04", "is an Apple Numbers document"),
        ("in.dbf", b"\x03", "a part of a shapefile"),
        ("in.zip", b"PK\x03\x04", "not a sound ZIP archive"),
        ("in.gpx", b"<gpx>", "not a sound GPX file"),
        ("in.json", b'[{"site": "a"}]', "not a sound GeoJSON file"),
    ],
)
def test_a_bad_file_gets_its_cause(run, name, content, cause):
    Path(name).write_bytes(content)
    assert cause in run("import", "trout", name, status=1).err
    assert not Path("fieldkit.db").exists()


@pytest.mark.parametrize("limit", ["MOST_BYTES", "MOST_ROWS", "MOST_CELLS"])
def test_a_file_past_a_limit_is_refused(run, monkeypatch, limit):
    monkeypatch.setattr(sheets, limit, 2)
    assert "over the limit" in run("import", "trout", write_csv("in.csv", COOL, SLOW), status=1).err


def test_importing_twice_changes_nothing(run):
    run("import", "rhs", path_of("demo-rhs.csv"))
    before = Path("fieldkit.db").read_bytes()
    assert run("import", "rhs", path_of("demo-rhs.csv"), "--update", "--json").json["unchanged"] == 3
    assert (Path("fieldkit.db").read_bytes(), answers()) == (before, RHS)


def test_a_row_that_differs_is_reported_and_applied_only_with_update(run):
    run("import", "trout", write_csv("in.csv", COOL))
    write_csv("in.csv", {"site": COOL["site"], "date": COOL["date"], "temperature": "13", "hiding": ""})
    report = run("import", "trout", "in.csv").out
    assert all(part in report for part in ("temperature: 12.5 -> 13", "hiding: plenty -> (empty)", "--update"))
    assert answers() == [COOL]
    run("import", "trout", "in.csv", "--update")
    assert answers() == [{key: value for key, value in COOL.items() if key != "hiding"} | {"temperature": "13"}]


def test_an_issued_id_outranks_site_and_date(run):
    rows = write_csv("in.csv", COOL | {"id": "a"}, COOL | {"id": "b", "ph": "7"})
    _, second = run("import", "trout", rows, "--json").json["added"]
    run("import", "trout", write_csv("in.csv", {"id": second, "site": "renamed"}), "--update")
    assert [survey.site for survey in stored()] == [COOL["site"], "renamed"]


def test_a_clash_with_the_store_undoes_the_rows_before_it(run):
    [taken] = run("import", "qhei", write_csv("in.csv", {"site": "s"}), "--json").json["added"]
    write_csv("in.csv", {"id": "new", "site": "t"}, {"id": taken, "site": "s"})
    assert "belongs to a qhei survey" in run("import", "trout", "in.csv", status=1).err
    assert [survey.id for survey in stored()] == [taken]


def test_nothing_that_was_written_is_dropped(run):
    row = {"site": "a", "date": "2026-06-15 14:30", "spot.1.left.material": "mo", "Weather": "wet", "rivr": "Wye"}
    result = run("import", "rhs", write_csv("in.csv", row, row))
    assert answers() == [
        {"site": "a", "date": "2026-06-15", "time": "14:30", "extra.weather": "wet", "extra.rivr": "Wye"}
        | {"spot.1.left.material": "CC", "original.spot.1.left.material": "MO"}
    ]
    assert ("extra.weather" in result.out, "Did you mean river?" in result.err, "repeats" in result.err) == (True,) * 3
    run("set", "a", "spot.1.left.material=EA")
    assert "original.spot.1.left.material" not in answers()[0]


def test_a_map_renames_columns_and_values(run):
    Path("pl.toml").write_text(
        """
        missing = ["-99"]
        [columns]
        Stanowisko = "site"
        "Przepływ 1" = "spot.1.flow"
        Plosa = "count.pools"
        Lp = ""
        [values."spot.*.flow"]
        GL = "SM"
        [build]
        river = "rzeka {Stanowisko}"
        """,
        encoding="utf-8",
    )
    write_csv("in.csv", {"Lp": "1", "STANOWISKO": "a", "Przepływ 1": "gl", "Plosa": "-99"})
    run("import", "rhs", "in.csv", "--map", "pl.toml")
    assert answers() == [{"site": "a", "spot.1.flow": "SM", "river": "rzeka a"}]
    Path("pl.toml").write_text('[columns]\nPlosa = "count.pool"')
    assert "Did you mean count.pools?" in run("import", "rhs", "in.csv", "--map", "pl.toml", status=1).err


def test_culvert_sizes_are_added_up(run):
    sizes = {f"structure.culverts.{size}": n for n, size in enumerate(("major", "intermediate", "minor"))}
    run("import", "rhs", write_csv("in.csv", {"site": "a"} | sizes))
    assert answers() == [{"site": "a", "structure.culverts": "3"}]


def test_an_edited_export_goes_back_in(run):
    run("import", "trout", write_csv("in.csv", COOL))
    run("export", "out.csv")
    run("import", "trout", write_csv("in.csv", read_csv("out.csv")[0] | {"date": "2026-08-19"}), "--update")
    assert answers() == [COOL | {"date": "2026-08-19"}]


def test_another_forms_file_is_refused(run):
    assert "belong to the rhs form" in run("import", "qhei", write_csv("in.csv", UPLAND), status=1).err


def test_only_the_sheet_that_is_read_must_be_within_the_limits(run, examples, monkeypatch):
    run("report", "r.xlsx", "--form", "rhs", "--no-printable")
    monkeypatch.setattr(sheets, "MOST_ROWS", 20)  # the working has hundreds
    assert run("import", "rhs", "r.xlsx", "--json").json["unchanged"] == 4
    assert "over the limit" in run("import", "rhs", "r.xlsx", "--sheet", "Working", status=1).err
