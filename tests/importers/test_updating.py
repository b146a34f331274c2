"""`import --update` applies what was edited in the file, and nothing else."""

from pathlib import Path

import openpyxl
import pytest

from tests.conftest import read_csv, stored, write_csv
from tests.examples import COOL, SLOW
from tests.store.test_identity import rows


@pytest.fixture(params=["with its version", "without"])
def export(request, run):
    """The rows of an export. Those of release 0.1.0 had no version column."""
    run("import", "trout", write_csv("in.csv", COOL | {"ph": "6"}, SLOW))
    run("export", "old.csv")
    dropped = "export.version" if request.param == "without" else None
    return [{key: value for key, value in row.items() if key != dropped} for row in read_csv("old.csv")]


def update(run, *records, name="old.csv"):
    return run("import", "trout", write_csv(name, *records), "--update").out


def cool(*keys):
    return [stored()[0].answers.get(key) for key in keys]


def test_an_unedited_old_export_changes_nothing(run, export):
    run("set", "example-cool", "ph=7", "oxygen=9", "hiding=")
    run("delete", "example-slow")
    before = Path("fieldkit.db").read_bytes()
    said = update(run, *export)
    assert (Path("fieldkit.db").read_bytes(), "kept later work in 2" in said) == (before, True)


def test_only_the_edits_are_applied_and_only_once(run, export):
    run("set", "example-cool", "ph=7", "oxygen=9")
    run("delete", "example-slow")
    edited = [export[0] | {"temperature": "13", "pools": ""}, export[1]]
    update(run, *edited)
    assert (cool("ph", "oxygen", "temperature", "pools"), len(stored())) == (["7", "9", "13", None], 1)
    run("set", "example-cool", "temperature=14")
    update(run, *edited)
    assert (cool("temperature"), stored()[0].conflicts) == (["14"], {})


def test_a_cell_changed_on_both_sides_is_a_conflict(run, export):
    run("set", "example-cool", "ph=7")
    write_csv("old.csv", export[0] | {"ph": "8", "oxygen": "9"})
    assert "ph: 7 -> in conflict: 7 or 8" in run("import", "trout", "old.csv").out
    assert stored()[0].conflicts == {}
    assert "Both sides are kept" in run("import", "trout", "old.csv", "--update").out
    assert (stored()[0].conflicts, cool("oxygen")) == ({"ph": ["7", "8"]}, ["9"])


def test_an_edit_to_a_survey_deleted_since_is_a_conflict(run, export):
    run("delete", "example-cool")
    update(run, export[0] | {"ph": "8"})
    assert list(stored()[0].conflicts) == ["@deleted"]


def test_two_colleagues_copies_of_one_export_both_count(run, export):
    update(run, export[0] | {"ph": "7", "catch.9.species": "eel", "catch.9.count": "1"})
    update(run, export[0] | {"oxygen": "9", "catch.9.species": "pike", "catch.9.count": "2"})
    species = [value for key, value in stored()[0].answers.items() if key.endswith(".species")]
    assert (cool("ph", "oxygen"), {"eel", "pike"} <= set(species), stored()[0].conflicts) == (["7", "9"], True, {})


def test_an_export_can_be_edited_further_and_imported_again(run):
    run("import", "trout", write_csv("in.csv", COOL | {"ph": "6"}, SLOW))
    run("export", "old.csv")
    first, second = read_csv("old.csv")
    for ph in ("7", "8", "6"):
        update(run, first | {"ph": ph}, second | {"ph": "5", "oxygen": "9"})
        assert (cool("ph"), stored()[0].conflicts) == ([ph], {})


@pytest.mark.parametrize("other_edit", [{}, {"oxygen": "9"}])
def test_an_edit_that_is_taken_back_in_the_same_file_is_not_passed_over(run, export, other_edit):
    update(run, export[0] | {"ph": "7"}, export[1] | other_edit)
    update(run, export[0], export[1] | other_edit)
    assert stored()[0].conflicts == {"ph": ["6", "7"]}
    run("set", "example-cool", "ph=7")
    update(run, export[0], export[1] | other_edit)
    assert (cool("ph"), stored()[0].conflicts) == (["7"], {})


def test_a_row_added_in_a_file_and_then_corrected_there_is_one_row(run, export):
    for count in ("30", "31"):
        update(run, export[0] | {"catch.9.species": "minnow", "catch.9.count": count})
    assert (list(stored()[0].answers.values()).count("minnow"), cool("catch.9.count")) == (1, ["31"])


def test_an_approval_given_since_still_needs_a_reason(run, export):
    run("approve", "example-cool")
    update(run, *export)
    write_csv("old.csv", export[0] | {"ph": "8"})
    assert "give a reason" in run("import", "trout", "old.csv", "--update", status=1).err


@pytest.mark.parametrize("layout", ["table", "rhs"])
def test_a_workbook_of_either_layout_knows_its_version(run, layout):
    run("import", "trout", write_csv("in.csv", COOL))
    run("set", "example-cool", "ph=6")
    run("set", "example-cool", "ph=7")
    run("export", "old.xlsx", "--layout", layout)
    run("set", "example-cool", "oxygen=9")
    book = openpyxl.load_workbook("old.xlsx")
    sheet = book["trout"]
    heading = next(cell for row in sheet for cell in row if cell.value == "ph")
    (heading.offset(1, 0) if layout == "table" else heading.offset(0, 2)).value = 6  # back to an earlier value
    book.save("old.xlsx")
    run("import", "trout", "old.xlsx", "--update")
    assert cool("ph", "oxygen") == ["6", "9"]


@pytest.mark.parametrize("name", ["in.csv", "in (2).csv"])
def test_a_surveys_own_source_is_treated_likewise(run, name):
    source = COOL | {"ph": "6", "oxygen": ""}
    run("import", "trout", write_csv("in.csv", source))
    run("set", "example-cool", "ph=7", "oxygen=9")
    for temperature in ("13", "14", COOL["temperature"]):
        update(run, source | {"temperature": temperature}, name=name)
        assert cool("ph", "oxygen", "temperature") == ["7", "9", temperature]


def test_a_list_of_corrections_is_applied_as_it_stands(run):
    run("import", "trout", write_csv("in.csv", COOL | {"ph": "6"}))
    run("set", "example-cool", "ph=7")
    update(run, {"site": COOL["site"], "date": COOL["date"], "ph": "6"}, name="lab.csv")
    assert cool("ph") == ["6"]


def test_corrections_in_an_export_settle_conflicts_and_become_observations(run, store):
    run("import", "trout", write_csv("in.csv", COOL | {"inferred.hiding": "0.6"}))
    [seen] = stored()
    for value in ("5", "6"):
        store.edit(seen, {"depth": value}, origin="set")
    run("export", "out.csv")
    write_csv("out.csv", read_csv("out.csv")[0] | {"depth": "0.3", "hiding": "rare"})
    assert "in conflict: " in run("import", "trout", "out.csv", "--update").out
    [after] = stored()
    assert (after.answers["depth"], after.answers["hiding"], after.conflicts, after.inferred) == ("0.3", "rare", {}, [])
    assert run("import", "trout", "out.csv", "--json").json["unchanged"] == 1


def test_a_source_without_ids_brings_back_nothing_that_was_deleted_or_corrected(run):
    run("import", "trout", write_csv("in.csv", COOL, SLOW))
    run("delete", "example-slow")
    run("set", "example-cool", "date=2026-08-21")
    update(run, COOL | {"ph": "7"}, SLOW, name="in.csv")
    assert (len(stored()), cool("date", "ph")) == (1, ["2026-08-21", "7"])
    run("import", "trout", write_csv("in.csv", SLOW | {"ph": "6"}))  # put right, and imported afresh
    assert len(stored()) == 2


def test_a_fish_added_in_an_old_export_never_takes_the_place_of_a_later_one(run, export):
    run("set", "example-cool", "catch.9.species=eel", "catch.9.count=30", "catch.9.pass=2")
    update(run, export[0] | {"catch.9.species": "eel", "catch.9.length_cm": "50", "catch.9.pass": "2"})
    eels = [(row.get("count"), row.get("length_cm")) for row in rows(stored()[0]) if row["species"] == "eel"]
    assert eels == [("30", None), (None, "50")]


TROUT, OTHER, EEL = (
    {"species": s, "length_cm": cm} for s, cm in (("brown_trout", "11"), ("brown_trout", "12"), ("eel", "45"))
)
WEIGHED, PIKE, MINNOWS = TROUT | {"weight_g": "14"}, {"species": "pike"}, {"species": "minnow", "count": "30"}


@pytest.mark.parametrize(
    ("edit", "after"),
    [
        (lambda fish: fish, [WEIGHED, OTHER, EEL, MINNOWS]),
        (lambda fish: fish[::-1], [WEIGHED, OTHER, EEL, MINNOWS]),
        (lambda fish: [fish[0], fish[2]], [WEIGHED, EEL, MINNOWS]),
        (lambda fish: [fish[2] | {"length_cm": "46"}, *fish[:2]], [WEIGHED, OTHER, EEL | {"length_cm": "46"}, MINNOWS]),
        (lambda fish: [fish[0] | PIKE | {"length_cm": ""}, *fish], [WEIGHED, OTHER, EEL, MINNOWS, PIKE]),
    ],
)
@pytest.mark.parametrize("is_exported", [True, False])
def test_fish_in_rows_are_matched_by_what_they_are(run, is_exported, edit, after):
    run("import", "trout", write_csv("old.csv", *({"site": "Wye"} | fish for fish in (TROUT, OTHER, EEL))))
    if is_exported:
        run("export", "old.csv", "--layout", "fish")
    run("set", "Wye", "catch.1.weight_g=14", "catch.4.species=minnow", "catch.4.count=30")
    update(run, *edit(read_csv("old.csv")))
    assert (rows(stored()[0]), stored()[0].conflicts) == (after, {})
