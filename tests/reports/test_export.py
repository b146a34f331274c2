import datetime
import math
import zipfile
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fieldkit.errors import AnswerError
from fieldkit.importers import import_file
from fieldkit.reports.export import export_file
from fieldkit.reports.frame import score_frame, survey_frame
from fieldkit.store import open_store
from fieldkit.store.forms import find_form
from fieldkit.writers import workbook as xlsx
from tests.conftest import read_csv, stored, survey_of, write_csv
from tests.examples import COOL, FULL_RHS, UPLAND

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
        "<r><t>x</t></r>",
        "{=1+1}",
        "http://x.test",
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


def test_the_worksheet_has_labels_headings_frozen_panes_and_scores_at_its_foot(run, examples):
    run("export", "out.xlsx", "--layout", "rhs")
    sheet = openpyxl.load_workbook("out.xlsx")["rhs"]
    rows = {row[0] or row[1]: row[1:] for row in sheet.values}
    assert rows["spot.1.flow"] == ("Flow type, spot-check 1", "BW", "SM", "RP", "BW")
    assert rows["score.hqa-1998"][1:] == (79, 37, 21, "withheld")
    assert rows["score.state"][1:] == ("complete", "complete", "complete", "draft")
    assert rows["score.hms-1998.class"][2] == "class 4, significantly modified"
    assert "(estimate)" in rows["score.hms-2003"][0]
    order = list(rows)
    assert order.index("B Valley form") + 1 == order.index("valley.form") < order.index("score.hqa-1998")
    assert (order[:2], sheet.freeze_panes) == (["site", "date"], "C3")


@pytest.mark.parametrize("text", ["a\vb", "x" * 40_000])
def test_text_that_no_export_could_carry_is_refused_at_entry(run, examples, text):
    refusal = run("set", "example-cool", f"notes={text}", status=1).err
    assert ("U+000B" in refusal) != ("at most 16,000" in refusal)


def test_a_workbook_holds_every_form_but_a_csv_only_one(run, examples):
    assert "pick one with --form" in run("export", "all.csv", status=1).err
    run("export", "all.xlsx")
    for form in ("rhs", "qhei", "trout"):
        run("import", form, "all.xlsx", "--db", "other.db")
    assert {s.id: s.answers for s in stored("other.db")} == {s.id: s.answers for s in stored()}


@pytest.mark.parametrize("command", [["export", "--form", "rhs"], ["report"]])
def test_a_file_that_cannot_be_replaced_is_left_whole(run, monkeypatch, command, examples):
    run(*command, "out.xlsx")
    before = {path: path.read_bytes() for path in Path().glob("*") if path.is_file()}

    def open_in_excel(self, target):
        raise PermissionError(13, "Access is denied")

    monkeypatch.setattr(Path, "replace", open_in_excel)
    message = run(*command, "out.xlsx", status=1).err
    assert ("open in Excel" in message, "earlier file is unchanged" in message) == (True, True)
    assert {path: path.read_bytes() for path in Path().glob("*") if path.is_file()} == before


def test_the_quick_sheet_writes_what_xlsxwriter_would():
    values = [
        "RP",
        " a<b&\0\n",
        "_x0000_",
        "Łódź",
        "=1",
        3,
        -0.5,
        datetime.date(2026, 6, 15),
        None,
        math.nan,
        "x" * 40000,
    ]
    rows = [[*values[start:], *values[:start], *["RP"] * 30] for start in range(len(values))]
    for name in ("quick.xlsx", "plain.xlsx"):
        with xlsx.new_workbook(Path(name), "test") as book:
            sheet = xlsx.SheetWriter(book, "Sheet", [10])
            for row in rows:
                if name == "quick.xlsx":
                    sheet.append([xlsx.Styled(value, "bold") for value in row], height=30)
                else:
                    number = sheet.start_row(30)
                    for column, value in enumerate(row):
                        sheet.put(number, column, value, "bold")
    with zipfile.ZipFile("quick.xlsx") as quick, zipfile.ZipFile("plain.xlsx") as plain:
        assert quick.read("xl/worksheets/sheet1.xml") == plain.read("xl/worksheets/sheet1.xml")


def test_a_frame_has_typed_columns(store):
    store.add(TROUT, COOL | {"extra.altitude": "12.5", "extra.tag": "007"}, origin="test", id_="a")
    row = survey_frame(store, "trout").loc["a"]
    assert (row["temperature"], row["extra.altitude"], row["extra.tag"], row["date"].year) == (12.5, 12.5, "007", 2026)


def test_scores_as_a_pandas_table_keep_their_marks_and_withhold(run, examples):
    run("set", "example-lowland", "spot.1.flow=")
    scores = score_frame("fieldkit.db", "rhs")
    by_site = scores.set_index("site")
    assert by_site.loc["example-upland", ["hqa-1998", "hms-1998"]].tolist() == [79, 0]  # the spec's worked example
    assert by_site["hqa-1998"].isna()["example-lowland"]
    assert "hms-2003 (estimate)" in scores
    assert any("example-lowland: Withheld" in note for note in scores.attrs["notes"])


def test_a_remark_counts_each_survey_once(run):
    run("import", "rhs", write_csv("in.csv", UPLAND | {"inferred.spot.1.flow": "0.9"}))
    assert (
        "example-upland: Rests on inferred values, not on observations alone."
        in score_frame("fieldkit.db", "rhs").attrs["notes"]
    )


def test_a_map_refuses_a_layout(run, store):
    assert "Leave out --layout fish" in run("export", "z.kml", "--layout", "fish", status=2).err


def test_a_scores_other_columns_are_its_whole_heading_and_an_ending(store):
    store.add(find_form("rhs", None), UPLAND | {"inferred.spot.1.flow": "0.9"}, origin="test")
    headings = [name for name in score_frame(store, "rhs") if name.startswith("hqa-ea")]
    assert headings[:4] == [f"hqa-ea (estimate){ending}" for ending in ("", "_basis", "_low", "_high")]
