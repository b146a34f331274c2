"""Every command that reads a table gives the clean file's result for that table as people really save it."""

import csv
import datetime
import io
import re
import zipfile
from pathlib import Path

import pytest
import xlsxwriter

from fieldkit.importers import sheets, workbooks
from fieldkit.store import open_store
from tests.conftest import stored, write_csv
from tests.examples import COOL, UPLAND
from tests.importers.workbooks import xlsx

HEADINGS = [
    "site",
    "date",
    "river",
    "lat",
    "lon",
    "temperature",
    "velocity",
    "pools",
    "present",
    "taxon",
    "count",
    "hbi",
]
SITES = ["007", "NA", "1-2", "Żółta Łąka", "Świętokrzyski brzeg", *(f"reach {n}" for n in range(23))]
TABLE = [
    [
        site,
        datetime.date(2026, 6, 1 + n),
        "Źródłowa",
        51 + n / 64,
        19.25,
        8 + n % 7 * 1.5,
        None if n == 4 else 0.25 + n % 4 / 4,
        ("present", "absent")[n % 3 == 0],
        int(n % 7 < 3 or n == 5),
        ("Baetidae", "Asellidae")[n % 2],
        10 + n,
        3 + n % 7 / 2 + n % 2 / 4,
    ]
    for n, site in enumerate(SITES)
]
COMMANDS = {
    "import": "import trout {} --db {}.db",
    "sites import": "sites import {} --db {}.db",
    "hbi": "hbi {} --json",
    "iac": "iac fill --table {} --json",
    "elm": "elm train --table {} --target hbi --features temperature,velocity --repeats 1 --out m.json --json",
    "hsi train": "hsi train --table {} --features temperature,pools --models 5 --folds 2 --out m.json --json",
    "hsi score": "hsi score --table {} --json",
    "hsi couple": "hsi couple {} --table clean.csv --json",
}


def as_text(separator=",", encoding="utf-8", date="%Y-%m-%d", heading=str, above=(), tail=(), gap=False):
    def cell(value):
        if isinstance(value, float):
            return f"{value:.10g}".replace(".", "," if separator == ";" else ".")
        return value.strftime(date) if isinstance(value, datetime.date) else value

    rows = [[*map(heading, HEADINGS), *tail], *([*map(cell, row), *tail] for row in TABLE)]
    file = io.StringIO()
    csv.writer(file, delimiter=separator).writerows([*above, *rows[:9], *[[], [""] * 12] * gap, *rows[9:]])
    Path("in.csv").write_bytes(file.getvalue().encode(encoding))
    return "in.csv"


def as_workbook(*, formulas=False):
    with xlsxwriter.Workbook("in.xlsx", {"default_date_format": "dd/mm/yyyy"}) as book:
        book.add_worksheet("Read me").write_column(0, 0, ["Spring visits", "Ask before sharing"])
        sheet = book.add_worksheet("Visits")
        sheet.write(0, 1, "Spring visits")
        for number, row in enumerate([HEADINGS, *TABLE], 2):
            sheet.write_row(number, 1, row)
            if formulas and number > 2:
                sheet.write_formula(number, 6, f"={row[5] - 1}+1", None, row[5])
                sheet.write_formula(number, 10, f'=TRIM(" {row[9]}")', None, row[9])
    return "in.xlsx"


SAVED = {
    "Polish Excel": lambda: as_text(";", "cp1250", "%d.%m.%Y"),
    "Unicode text": lambda: as_text("\t", "utf-16", "%d/%m/%Y"),
    "untidy": lambda: as_text(
        date="%d %b %Y", heading=lambda h: f" {h.upper()} ", above=[["Spring visits"], []], tail=["", ""], gap=True
    ),
    "second sheet": as_workbook,
    "formulas": lambda: as_workbook(formulas=True),
}


def result_of(run, command, name):
    """What a command made of a file, without what names the file, its rows, or the case of its headings."""
    out = run(*command.format(name, name).split()).out
    if Path(f"{name}.db").exists():
        with open_store(f"{name}.db") as store:
            records = store.surveys(entry.id for entry in store.entries() + store.entries(kind="site"))
            return [each.answers | {"extra.date": ""} for each in records]  # an extra column is kept as written
    return re.sub(rf"row \d+|{name}", "", out.lower()).replace("clean.csv", "")


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_reads_a_table_as_people_save_it(run, command):
    Path(as_text()).rename("clean.csv")
    clean = result_of(run, COMMANDS[command], "clean.csv")
    assert len(clean) >= len(SITES)
    for number, (how, save) in enumerate(SAVED.items()):
        name = Path(save())
        name = name.rename(name.with_stem(f"in{number}")).name
        assert result_of(run, COMMANDS[command], name) == clean, how


@pytest.mark.parametrize(
    ("key", "written", "answer"),
    [
        *(("spot.1.left.mods", text, "RS+RI") for text in ("RS, RI", "ri+rs", "RS/RI", "rs ri", "RS & RI", "RS; RI")),
        *(("spot.1.left.mods", text, "RS+RI") for text in ("Resectioned, reinforced", "resectioned and reinforced")),
        *(
            ("spot.1.substrate", text, "GP")
            for text in ("gp", "Gravel/pebble", "GP - gravel/pebble", "Gravel/pebble (GP)")
        ),
        ("spot.1.flow", "Broken standing waves", "BW"),
        *(("feature.RP", text, "P") for text in ("x", "X", "p", "✓", "✔️", "√", "☑", "✅", "yes", "Present", "tick")),
        *(("spot.1.veg.mosses", text, "P") for text in ("x", "√", "y", "present")),
        *(("feature.RP", text, "-") for text in ("-", "\u2013", "no", "N", "absent", "None")),
        ("spot.1.veg.mosses", "Extensive", "E"),
        ("choked", "√", "yes"),
        ("trees.left", "Semi continuous", "semi_continuous"),
        ("position.spot1", "5.18123E+01 -3.0012", "5.18123E+01 -3.0012"),
    ],
)
def test_codes_as_people_write_them(run, key, written, answer):
    run("import", "rhs", write_csv("in.csv", {"site": "a", key: written}))
    assert stored()[0].answers[key] == answer


def test_a_code_with_another_codes_meaning_is_refused(run):
    file = write_csv("in.csv", {"site": "a", "spot.1.substrate": "BO - cobble"})
    assert "BO" in run("import", "rhs", file, status=1).err


@pytest.mark.parametrize(("site", "said"), [("01-Feb", True), ("2026-02-01", True), ("1-2", False), ("Mar-1", False)])
def test_a_name_that_excel_made_into_a_date_is_pointed_out(run, site, said):
    assert ("looks like a date" in run("import", "trout", write_csv("in.csv", {"site": site})).err) == said


# Extents, which on paper are a tick, an E or nothing.

EXTENTS = [key for key, value in UPLAND.items() if value == "-"]
ON_PAPER = UPLAND | dict.fromkeys(EXTENTS, "")


def test_empty_extents_among_ticks_are_ambiguous_until_settled(run):
    refusal = run("import", "rhs", write_csv("in.csv", ON_PAPER), status=1).err
    assert ("1 problem" in refusal, "--empty-extent absent or" in refusal, "row 2" in refusal) == (True, True, True)
    assert not Path("fieldkit.db").exists()
    run("import", "rhs", "in.csv", "--empty-extent", "absent")
    assert stored()[0].answers == UPLAND
    assert run("score", "--json").json[0]["scores"]["hqa-1998"]["value"] == 79


def test_empty_extents_taken_as_unanswered_withhold_the_score(run):
    run("import", "rhs", write_csv("in.csv", ON_PAPER), "--empty-extent", "unanswered")
    assert run("score", "--json").json[0]["scores"]["hqa-1998"]["value"] is None


def test_where_absences_are_written_an_empty_extent_is_a_gap_and_is_pointed_out(run):
    said = run("import", "rhs", write_csv("in.csv", UPLAND | {"feature.UP": ""})).err
    assert ("feature.UP" in said, "--empty-extent absent" in said) == (True, True)
    assert "feature.UP" not in stored()[0].answers


def test_an_exported_draft_that_has_only_ticks_is_not_ambiguous(run):
    run("import", "rhs", write_csv("in.csv", {"site": "a", "feature.RP": "P"}))
    run("export", "out.csv")
    run("import", "rhs", "out.csv", "--db", "other.db")
    assert stored("other.db")[0].answers == {"site": "a", "feature.RP": "P"}


# A dry run


def test_a_dry_run_makes_no_store(run):
    said = run("import", "trout", write_csv("in.csv", COOL | {"crew": "2"}), "--dry-run").out
    assert ("Would add 1 trout survey" in said, "extra.crew" in said) == (True, True)
    assert [path.name for path in Path().iterdir()] == ["in.csv"]


def test_a_dry_run_shows_what_the_real_one_then_does(run):
    run("import", "trout", write_csv("in.csv", COOL))
    before = Path("fieldkit.db").read_bytes()
    write_csv("in.csv", COOL | {"temperature": "9"}, COOL | {"site": "new"})
    dry = run("import", "trout", "in.csv", "--update", "--dry-run", "--json").json
    assert (dry["added"], dry["updated"][0]["cells"]) == (["row 3"], {"temperature": ["12.5", "9"]})
    assert Path("fieldkit.db").read_bytes() == before
    real = run("import", "trout", "in.csv", "--update", "--json").json
    assert (len(real["added"]), real["updated"]) == (1, dry["updated"])


def test_a_dry_run_fails_as_the_real_one_would(run):
    run("import", "trout", write_csv("in.csv", COOL))
    run("approve", COOL["site"])
    write_csv("in.csv", COOL | {"temperature": "9"})
    assert "--reason" in run("import", "trout", "in.csv", "--update", "--dry-run", status=1).err


# Limits


@pytest.mark.parametrize("command", ["import trout", "iac fill --table", "hbi"])
@pytest.mark.parametrize("length", [40_000, 200_000])
def test_a_cell_past_the_limit_is_refused_with_its_place(run, command, length):
    file = write_csv("in.csv", {"site": "a", "notes": "x"}, {"site": "b", "notes": "x" * length})
    refusal = run(*command.split(), file, status=1).err
    assert re.search("(row|line) 3", refusal) and "16,000" in refusal and len(refusal) < 400


@pytest.mark.parametrize("limit", ["MOST_ROWS", "MOST_CELLS"])
def test_a_workbook_past_a_limit_is_refused_before_its_cells_are_read(run, monkeypatch, limit):
    xlsx([["site"], *[["a"]] * 30])
    monkeypatch.setattr(sheets, limit, 20)
    monkeypatch.setattr(workbooks, "_rows", lambda *_: pytest.fail("it was read"))
    assert "over the limit" in run("import", "trout", "in.xlsx", status=1).err


def test_rows_that_are_only_formatted_do_not_count_towards_the_limit(run, monkeypatch):
    with xlsxwriter.Workbook("in.xlsx") as book:
        sheet, bold = book.add_worksheet(), book.add_format({"bold": True})
        sheet.write_column(0, 0, ["site", "a", *[None] * 50], bold)
    monkeypatch.setattr(sheets, "MOST_ROWS", 20)
    run("import", "trout", "in.xlsx")
    assert stored()[0].site == "a"


def test_a_workbook_that_unpacks_past_the_limit_is_refused(run, monkeypatch):
    with zipfile.ZipFile("in.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", " " * 5000)
    monkeypatch.setattr(sheets, "MOST_UNZIPPED_BYTES", 4000)
    assert "unpacks to over" in run("import", "trout", "in.xlsx", status=1).err


def test_ticks_and_blanks_for_trout_habitat_are_ambiguous_too(run):
    write_csv("in.csv", {"site": "a", "pools": "x"}, {"site": "b", "pools": ""})
    assert "--empty-extent" in run("import", "trout", "in.csv", status=1).err
    run("import", "trout", "in.csv", "--empty-extent", "absent")
    assert [survey.answers["pools"] for survey in stored()] == ["present", "absent"]


def test_a_copy_of_the_forms_own_sheet_is_not_passed_over(run):
    with xlsxwriter.Workbook("in.xlsx") as book:
        for name in ("trout", "trout (2)"):
            sheet = book.add_worksheet(name)
            sheet.write_row(0, 0, ["site", "ph"])
            sheet.write_row(1, 0, [name, 7])
    assert "trout, trout (2). Choose one with --sheet" in run("import", "trout", "in.xlsx", status=1).err


def test_formulas_that_were_never_worked_out_are_not_zeros(run):
    with xlsxwriter.Workbook("in.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["site", "temperature"])
        sheet.write_row(1, 0, ["a", "=12.5*1"])
    assert "no saved result" in run("import", "trout", "in.xlsx", status=1).err
