"""Published data through import, score and report. The files are read in place."""

from pathlib import Path

import openpyxl

from tests.conftest import read_csv, shared, stored
from tests.examples import path_of


def sheet_text(path, title):
    book = openpyxl.load_workbook(path, read_only=True)
    text = " ".join(str(cell) for row in book[title].values for cell in row if cell is not None)
    book.close()
    return text


def test_the_demo_holds_the_published_worked_examples():
    assert shared("rhs/worked_examples.csv").read_text().split() == path_of("demo-rhs.csv").read_text().split()


def test_swedish_trout_visits(run):
    path = shared("hsi/sers_trout_visits.csv")
    imported = run("import", "trout", path, "--json").json
    assert (len(imported["added"]), imported["map"]) == (19_076, "sers")
    assert {"extra.catchment", "extra.altitude_m", "extra.fold"} <= set(imported["extras"])

    for row, result in zip(read_csv(path), run("score", "--json").json, strict=True):
        hsi = result["scores"]["hsi"]
        assert (result["site"], hsi["value"], hsi["class"]) == (row["site_id"], None, None)
        assert result["catch"]["trout"] == ("present" if row["present"] == "1" else "absent")

    run("report", "out.xlsx", "--site", row["site_id"])
    assert "of the 5 variables observed, and the index needs 3" in sheet_text("out.xlsx", "trout scores")


def test_kaskaskia_totals_equal_the_published_ones(run):
    path = shared("qhei/kaskaskia_metric_scores.csv")
    run("import", "qhei", path)
    published = [float(row["qhei"]) for row in read_csv(path)]
    results = run("score", "--json").json
    assert len(published) == 24
    assert [result["scores"]["qhei"]["value"] for result in results] == published
    assert [result["recorded"]["qhei"] for result in results] == published
    run("report", "out.xlsx")
    assert "from recorded scores, not ticks" in sheet_text("out.xlsx", "Summary")


def test_environment_agency_scores_are_recorded_and_never_computed(run):
    for name in ("ea_summary_one_row", "ea_subscores", "ea_hms_totals"):
        last = run("import", "rhs", shared(f"rhs/{name}.csv"), "--json").json
    assert (len(last["added"]), last["unchanged"]) == (14, 1)  # survey 39880 is in two of the files
    results = {result["id"]: result for result in run("score", "--json").json}
    assert len(results) == 83
    assert {score["value"] for result in results.values() for score in result["scores"].values()} == {None}

    chess = results["ea-39880"]["recorded"]
    assert [chess[key] for key in ("hqa", "hqa_adjusted", "hms_2003", "hms_2003.class")] == [43, 37, 1740, 5]
    assert [value for key, value in chess.items() if key.startswith("hqa.")] == [7, 6, 1, 0, 10, 10, 3, 6, 0]
    for row in read_csv(shared("rhs/ea_subscores.csv")):
        recorded = results[f"ea-{row['survey_id']}"]["recorded"]
        assert (recorded["hms_2003.weirs"], recorded.get("hqa", "")) == (
            int(row["hms_weirs"]),
            row["hqa_total"] and int(row["hqa_total"]),
        )

    run("report", "out.xlsx")
    assert "1740" in sheet_text("out.xlsx", "rhs scores")


def test_the_agencys_newer_headings_fall_back_on_position(run):
    path = shared("rhs/ea_summary_one_row.csv")
    run("import", "rhs", path)
    headings, row = path.read_text(encoding="utf-8").splitlines()
    headings = headings.upper().replace(".", "_").replace("HMS_SCORE", "MODIFICATION").replace("NO_POOLS", "POOLS_N")
    Path("newer.csv").write_text(f"{headings},SURVEY_YEAR,RSN_SURVEY\n{row},2014,NO\n")
    run("import", "rhs", "newer.csv", "--db", "newer.db")
    assert stored("newer.db")[0].answers == stored()[0].answers | {
        "extra.survey_year": "2014",
        "extra.rsn_survey": "NO",
    }
