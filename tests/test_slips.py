"""Slips that would lose or misread data."""

from pathlib import Path

import xlsxwriter

from fieldkit.importers import sheets
from tests.conftest import read_csv, stored, write_csv
from tests.examples import COOL, UPLAND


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


def test_another_forms_file_is_refused(run):
    assert "belong to the rhs form" in run("import", "qhei", write_csv("in.csv", UPLAND), status=1).err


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


def test_a_workbook_that_was_worked_in_is_kept_before_it_is_replaced(run, examples):
    run("template", "trout", "--out", "a.xlsx")
    before = Path("a.xlsx").read_bytes()
    assert "is kept as" in run("export", "a.xlsx").err
    assert "is kept as" not in run("export", "a.xlsx").err
    assert [path.read_bytes() for path in Path().glob("a before*.xlsx")] == [before]


def test_a_score_that_reads_a_conflict_is_not_estimated(run, examples, store):
    seen = store.survey("example-urban")
    for value in ("DR", "UW"):
        store.edit(seen, {"spot.1.flow": value}, origin="set")
    run("set", "example-urban", "choked=")
    assert "hqa-1998" not in run("iac", "fill", "example-urban", "--json").json[0]["estimates"]


def test_a_refused_report_leaves_no_copy(run, examples):
    run("template", "trout", "--out", "a.xlsx")
    for command in ("report", "export", "print"):
        run(command, "a.xlsx", "--date", "1999", status=1)
    assert [path.name for path in Path().glob("*.xlsx")] == ["a.xlsx"]


def test_only_the_sheet_that_is_read_must_be_within_the_limits(run, examples, monkeypatch):
    run("report", "r.xlsx", "--form", "rhs", "--no-printable")
    monkeypatch.setattr(sheets, "MOST_ROWS", 20)  # the working has hundreds
    assert run("import", "rhs", "r.xlsx", "--json").json["unchanged"] == 4
    assert "over the limit" in run("import", "rhs", "r.xlsx", "--sheet", "rhs working", status=1).err


def test_confirming_an_inferred_value_is_said_and_is_in_its_history(run):
    run("import", "trout", write_csv("in.csv", COOL | {"inferred.hiding": "0.6"}))
    assert "confirmed" in run("set", COOL["site"], "hiding=plenty").err
    for key in ("hiding", "inferred.hiding"):
        last = run("history", COOL["site"], key, "--json").json[-1]
        assert (last["key"], last["new"]) == ("inferred.hiding", None)


def test_a_long_run_of_spaces_in_a_coded_cell_is_refused(run, examples):
    assert "not a code" in run("set", "example-urban", "spot.1.flow=a" + " " * 15_000 + "b\nc", status=1).err
