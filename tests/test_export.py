import datetime
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fieldkit.errors import AnswerError
from fieldkit.importers import import_file
from fieldkit.reports.export import export_file
from fieldkit.reports.frame import survey_frame
from fieldkit.store import open_store
from fieldkit.store.forms import find_form
from tests.conftest import read_csv, stored, survey_of
from tests.examples import COOL, FULL_RHS

TROUT = find_form("trout", None)
AWKWARD = [
    *[
        "=1+1",
        "-",
        "@x",
        "+44",
        "-3.2",
        "'=quoted",
        "'",
        "007",
        "NA",
        "1-2",
        "1e5",
        "1,5",
        "1.50",
        "TRUE",
        "#N/A",
        "Total",
    ],
    *[
        "Wye u/s",
        "Łódź ŵ 🐟",
        "[/]",
        'say "hi"; a,b',
        "two\nlines",
        "a\tb",
        "_x0041_",
        "_x005F_",
        "12345678901234567890",
    ],
    *["site", "date", "x" * 16_000],
]
EVERY_WAY = pytest.mark.parametrize(
    ("name", "layout"), [(n, y) for n in ("out.csv", "out.xlsx") for y in ("table", "rhs")]
)


def round_trip(store, form, name, layout):
    """What comes back in a new store. Importing into the old one must find nothing new."""
    path, other = store.path.with_name(name), store.path.with_name("other.db")
    count = export_file(store, path, form=form, layout=layout)[form]
    assert import_file(store.path, form, path).unchanged == count
    import_file(other, form, path)
    return [(survey.id, survey.answers, survey.conflicts, survey.status) for survey in stored(other)]


def contents(store):
    return [(survey.id, survey.answers, survey.conflicts, survey.status) for survey in store.surveys()]


@EVERY_WAY
def test_awkward_text_survives(store, name, layout):
    for text in AWKWARD:
        store.add(TROUT, {"site": text, "notes": text, "extra.thing": text}, origin="test")
    assert round_trip(store, "trout", name, layout) == contents(store)


@EVERY_WAY
@pytest.mark.parametrize("form", ["rhs", "qhei", "trout"])
def test_every_code_of_every_field_survives(store, form, name, layout):
    definition = find_form(form, None)
    rows = [cell for section in definition.sections if section.repeats for cell in definition.row(section, 2)]
    coded = [cell for cell in (*definition.fields.values(), *rows) if cell.codes]
    for n in range(max(len(cell.codes.codes) for cell in coded)):
        answers = {cell.key: cell.codes.codes[n % len(cell.codes.codes)].value for cell in coded}
        store.add(definition, answers | {"site": f"s{n}"}, origin="test")
    assert round_trip(store, form, name, layout) == contents(store)


@EVERY_WAY
def test_side_notes_conflicts_twins_and_blank_drafts_survive(store, name, layout):
    notes = {"impounded": "lt33", "accepted.X17": "weir below", "recorded.hqa": 43, "time": "09:05", "extra.a.b": "c"}
    survey = survey_of("rhs", FULL_RHS[0] | notes | {"spot.1.left.material": "MO", "macrophyte.3.species": "Lemna"})
    seen = store.add(survey.form, survey.answers, origin="test")
    store.add(survey.form, survey.answers, origin="test")
    store.add(survey.form, {"spot.1.flow": "RP", "map.altitude_m": "-1.125"}, origin="test")
    store.edit(seen, {"spot.2.flow": "SM"}, origin="set")
    assert store.edit(seen, {"spot.2.flow": None}, origin="set").conflicts
    assert round_trip(store, "rhs", name, layout) == contents(store)


@given(st.text(min_size=1), st.sampled_from(["out.csv", "out.xlsx"]), st.sampled_from(["table", "rhs"]))
def test_any_text_survives_or_is_refused_at_entry(tmp_path_factory, text, name, layout):
    try:
        answers = survey_of("trout", {"site": "s", "notes": text, "extra.x": text}).answers
    except AnswerError as error:
        assert "control character" in str(error)
        return
    with open_store(tmp_path_factory.mktemp("trip") / "s.db", create=True) as store:
        store.add(TROUT, answers, origin="test")
        assert round_trip(store, "trout", name, layout) == contents(store)


def test_no_text_is_a_formula_and_numbers_and_dates_keep_their_types(run, store):
    store.add(TROUT, COOL | {"site": "=1+1", "river": "007", "temperature": "-0.5", "notes": "@x"}, origin="test")
    run("export", "out.csv")
    assert Path("out.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    [row] = read_csv("out.csv")
    assert (row["site"], row["notes"], row["temperature"]) == ("'=1+1", "'@x", "-0.5")
    run("export", "out.xlsx")
    run("report", "report.xlsx")
    for name in ("out.xlsx", "report.xlsx"):
        assert "f" not in {cell.data_type for sheet in openpyxl.load_workbook(name) for row in sheet for cell in row}
    cells = dict(zip(*openpyxl.load_workbook("out.xlsx")["trout"].values, strict=True))
    assert [cells[key] for key in ("site", "river", "temperature", "date")] == [
        "=1+1",
        "007",
        -0.5,
        datetime.datetime(2026, 8, 20),
    ]


def test_the_worksheet_has_a_survey_in_each_column_and_scores_at_its_foot(run):
    run("demo", ".")
    rows = {row[0]: row[1:] for row in openpyxl.load_workbook("demo-rhs-worksheet.xlsx")["rhs"].values}
    assert rows["spot.1.flow"] == ("Flow type, spot-check 1", "BW", "SM", "RP", "BW")
    assert rows["score.hqa-1998"][1:] == (79, 37, 21, "withheld")
    assert "(estimate)" in rows["score.hms-2003"][0]


def test_a_workbook_holds_every_form_but_a_csv_only_one(run):
    run("demo", ".")
    assert "pick one with --form" in run("export", "all.csv", status=1).err
    for form in ("rhs", "qhei", "trout"):
        run("import", form, "demo-data.xlsx", "--db", "other.db")
    assert {s.id: s.answers for s in stored("other.db")} == {s.id: s.answers for s in stored()}


@pytest.mark.parametrize("command", [["export", "--form", "rhs"], ["report"]])
def test_a_file_that_cannot_be_replaced_is_left_whole(run, monkeypatch, command):
    run("demo", ".")
    before = {path: path.read_bytes() for path in Path().glob("*") if path.is_file()}

    def open_in_excel(self, target):
        raise PermissionError(13, "Access is denied")

    monkeypatch.setattr(Path, "replace", open_in_excel)
    message = run(*command, "demo-report.xlsx", status=1).err
    assert ("open in Excel" in message, "earlier file is unchanged" in message) == (True, True)
    assert {path: path.read_bytes() for path in Path().glob("*") if path.is_file()} == before


def test_the_report_marks_estimates_drafts_and_gaps(run):
    run("demo", ".")
    book = openpyxl.load_workbook("demo-report.xlsx")
    assert {"Summary", "rhs scores", "qhei sub-scores", "trout data", "Methods"} <= set(book.sheetnames)
    headings, *rows = book["rhs scores"].values
    by_site = {row[0]: dict(zip(headings, row, strict=True)) for row in rows}
    assert [by_site["example-lowland"][h] for h in ("HQA\nhqa-1998", "HMS\nhms-1998", "Status\nrhs-status")] == [
        37,
        40,
        "IV",
    ]
    draft = by_site["example-draft"]
    assert (draft["State"], draft["HMS\nhms-1998"], "spot.7.flow" in draft["Remarks"]) == ("draft", "withheld", True)
    texts = [cell for sheet in book for row in sheet.values for cell in row if isinstance(cell, str)]
    named = [text for text in texts if text.lower().count("hqa-ea") or text.startswith(("HMS-2003", "hms-2003"))]
    assert named and all("estimate" in text for text in named)


def test_a_frame_has_typed_columns(store):
    store.add(TROUT, COOL | {"extra.altitude": "12.5", "extra.tag": "007"}, origin="test", id_="a")
    row = survey_frame(store, "trout").loc["a"]
    assert (row["temperature"], row["extra.altitude"], row["extra.tag"], row["date"].year) == (12.5, 12.5, "007", 2026)
