"""`fieldkit iac` on stores of constructed surveys, and on tables."""

import random
from pathlib import Path

import numpy as np
import openpyxl
import pytest

from fieldkit.demo.rhs import constructed_surveys
from fieldkit.iac.datasets import NetworkSettings, store_dataset
from fieldkit.store.forms import find_form
from tests.conftest import RULEBOOK, along, read_csv, stored, write_csv
from tests.examples import COOL, QHEI_B, QHEI_C, UPLAND
from tests.tui.test_screens import opened

RHS = find_form("rhs", None)
TABLE = [
    {"site": f"{n:03}", "flow": flow, "bed": bed, "depth": depth, "empty": ""}
    for n in range(15)
    for flow, bed, depth in [("fast", "rock", "0.20"), ("slow", "None", "1.5")]
]


def add(store, surveys):
    with store.transaction():
        return [store.add(RHS, answers, origin="test") for answers in surveys]


@pytest.fixture
def season(store):
    """Forty constructed surveys, and `gappy`: a smooth, sandy reach with three gaps."""
    add(store, constructed_surveys(RHS, 40))
    reach = next(constructed_surveys(RHS, 1, random_state=7)) | along("substrate", *["SA"] * 10) | {"site": "gappy"}
    add(store, [{k: v for k, v in reach.items() if k not in ("spot.5.substrate", "realigned", "special.fen")}])


def test_fill_explains_itself_and_changes_nothing_unasked(run, season):
    before = Path("fieldkit.db").read_bytes()
    [result] = run("iac", "fill", "gappy", "--json").json
    bed = result["suggestions"]["spot.5.substrate"]
    assert (bed["value"], bed["confidence"] > bed["runner_up_confidence"] > 0) == ("SA", True)
    assert set(bed["support"]) <= {survey.id for survey in stored()} and bed["support"]
    assert result["declined"]["valley.form"] == "no basis"
    assert not {"qc.Q1", "surveyor", "spot1_end"} & {*result["suggestions"], *result["declined"]}
    hms = result["estimates"]["hms-1998"]
    assert (hms["low"] <= hms["value"] <= hms["high"], sum(hms["classes"].values())) == (True, pytest.approx(1))
    assert "special.fen" not in [gap["key"] for gap in result["go_back_for"]]  # no survey has ever had one
    assert "Estimates, not scores" in run("iac", "fill", "gappy").out
    assert Path("fieldkit.db").read_bytes() == before


def test_accepted_values_are_marked_everywhere_and_never_teach(run, season, store):
    run("iac", "fill", "gappy", "--accept", "--min-confidence", "0")
    survey = store.survey("gappy")
    assert survey.inferred == ["realigned", "special.fen", "spot.5.substrate"]
    assert store.changes(survey.id)[-1].origin == "inferred"
    assert "~SA" in run("show", "gappy").out
    assert "(partly inferred)" in run("score", "gappy").out
    assert run("score", "gappy", "--json").json[0]["scores"]["rhs-status"]["inferred"] == survey.inferred
    run("export", "out.csv")
    assert 0 < float(read_csv("out.csv")[-1]["inferred.spot.5.substrate"]) < 1
    run("report", "out.xlsx", "--site", "gappy")
    book = openpyxl.load_workbook("out.xlsx")
    assert [cell.value for cell in book["rhs data"][2] if cell.font.italic].count("SA") == 1
    assert "Rests on inferred values" in dict(zip(*book["rhs scores"].values, strict=True))["Remarks"]
    run("import", "rhs", "out.csv", "--db", "other.db")
    assert stored("other.db")[-1].inferred == survey.inferred
    assert store_dataset(store, "rhs", NetworkSettings()).value((40, "spot.5.substrate")) == ""

    run("set", "gappy", "spot.5.substrate=SA")  # someone went back and saw it
    assert store.survey("gappy").inferred == ["realigned", "special.fen"]
    assert not [key for key in store.survey("gappy").inference_notes if "spot.5" in key]


def test_a_survey_with_few_observations_is_read_from_the_score_clusters(run, store):
    surveys = add(store, constructed_surveys(RHS, 60))
    hms = [RULEBOOK.score(survey)["hms-1998"].value for survey in surveys]
    for name, source in (("worst", surveys[np.argmax(hms)]), ("best", surveys[np.argmin(hms)])):
        add(
            store, [{k: v for k, v in source.answers.items() if k.startswith(("profile.", "spot.1."))} | {"site": name}]
        )
    worst, best = (result["estimates"]["hms-1998"] for result in run("iac", "fill", "worst", "best", "--json").json)
    assert {worst["basis"], best["basis"]} == {"similar surveys"}
    assert worst["value"] > np.median(hms) >= best["value"]


def test_a_single_survey_can_only_speak_for_its_own_spot_checks(run):
    run("import", "rhs", write_csv("in.csv", UPLAND | {"spot.4.right.land_use": "", "trees.left": ""}))
    [result] = run("iac", "fill", "--json").json
    assert {key: each["value"] for key, each in result["suggestions"].items()} == {"spot.4.right.land_use": "BL"}
    assert (result["declined"]["trees.left"], result["estimates"]) == ("no basis", {})
    assert "No other record" in run("iac", "similar", "example-upland").out
    run("iac", "suspects")
    assert run("iac", "evaluate", "--json").json["declined"] > 0


@pytest.mark.parametrize("command", [["fill"], ["similar", "a=b"], ["suspects"], ["evaluate"], ["export", "x.csv"]])
def test_an_empty_store_says_so(run, store, command):
    assert "has no surveys yet" in run("iac", *command, status=1).err


def test_other_forms_are_filled_too_within_their_own_rules(run):
    twins = [survey | {"site": f"{survey['site']}{n}"} for survey in (QHEI_B, QHEI_C) for n in range(8)]
    run("import", "qhei", write_csv("q.csv", *twins, QHEI_B | {"site": "gappy", "riffle.none": "", "cover.amount": ""}))
    run(
        "import",
        "trout",
        write_csv("t.csv", *(COOL | {"site": str(n)} for n in range(8)), COOL | {"hiding": "", "fished": ""}),
    )
    qhei, *_, trout = (
        result
        for result in run("iac", "fill", "--accept", "--json", "--min-confidence", "0.7").json
        if result["suggestions"]
    )
    assert qhei["estimates"]["qhei"]["value"] == 14
    assert [survey.inferred for survey in stored() if survey.inferred] == [["cover.amount", "riffle.none"], ["hiding"]]
    assert trout["estimates"] == {}


def test_a_table_comes_back_with_only_its_gaps_changed(run):
    rows = [
        *TABLE,
        {"site": "NA", "flow": "FAST", "bed": "", "depth": "", "empty": ""},
        {"site": "x", "flow": "lava", "bed": "", "depth": "", "empty": ""},
    ]
    said = run("iac", "fill", "--table", write_csv("in.csv", *rows), "--out", "out.csv").err
    assert read_csv("out.csv") == [*TABLE, rows[-2] | {"bed": "rock", "depth": "0.2"}, rows[-1]]
    assert [(cell["row"], cell["column"]) for cell in read_csv("out-inferred.csv")] == [("31", "bed"), ("31", "depth")]
    assert "Entirely blank, so with no basis for an answer: empty" in said
    run("iac", "fill", "--table", "in.csv", "--out", "out.csv", "--min-confidence", "1")
    assert read_csv("out.csv") == rows
    assert "would write over it" in run("iac", "fill", "--table", "in.csv", "--out", "in.csv", status=1).err


def test_workbooks_keep_reaches_apart_and_mark_the_filled_cells(run):
    gappy = [
        {"site": "1.1", "flow": "fast", "bed": "rock", "depth": ""},
        {"site": "1.10", "flow": "fast", "bed": "", "depth": "0.20"},
    ]
    rows = [{"reach": row["site"], **{key: row[key] for key in ("flow", "bed", "depth")}} for row in (*gappy, *TABLE)]
    write_csv("in.csv", *(row | {"depth": "1.50"} if row["depth"] == "1.5" else row for row in rows))
    for out in ("out.xlsx", "out.csv"):
        run("iac", "fill", "--table", "in.csv", "--out", out)
    assert list(read_csv("out.csv")[0]) == ["reach", "flow", "bed", "depth"]
    columns = {heading.value: cells for heading, *cells in openpyxl.load_workbook("out.xlsx").active.columns}
    assert [cell.value for cell in columns["reach"][:3]] == ["1.1", "1.10", "000"]
    inferred = [
        (name, cell.row, cell.value)
        for name, cells in columns.items()
        for cell in cells
        if cell.font.italic and cell.fill.fgColor.rgb == "FFEADCF5"
    ]
    assert inferred == [("bed", 3, "rock"), ("depth", 2, 0.2)]
    assert [cell.value for cell in openpyxl.load_workbook("out-inferred.xlsx").active["B"]] == ["site", "1.1", "1.10"]
    run("iac", "export", "network.xlsx", "--table", "in.csv")
    records = [cell.value for cell in openpyxl.load_workbook("network.xlsx").active["A"]]
    assert records[1:3] == ["row 2 (1.1)", "row 3 (1.10)"]


def test_names_and_places_take_no_part_and_the_user_is_told(run):
    others = {"visit_id": "7", "start_lat": "51.2", "observer": "Jo", "long_pools": "yes"}
    said = run("iac", "suspects", "--table", write_csv("in.csv", *(row | others for row in TABLE))).err
    taken = "Took site as the site; flow, bed, depth, empty, long_pools as fields."
    assert f"{taken} Not used: visit_id, start_lat, observer." in said


def test_similar_ranks_surveys_and_says_what_goes_with_them(run, season):
    wanted = {key: value for key, value in stored()[12].answers.items() if key.startswith("spot.3.")}
    best = run("iac", "similar", *(f"{key}={value}" for key, value in wanted.items()), "--json").json["similar"][0]
    assert (best["site"], best["match"]) == ("reach-13", 1)
    assert "reach-13" not in [each["site"] for each in run("iac", "similar", "reach-13", "--json").json["similar"]]
    assert "not a code" in run("iac", "similar", "spot.1.flow=ZZ", status=1).err
    found = run("iac", "similar", "flow=slow", "--table", write_csv("in.csv", *TABLE), "--json").json
    assert [(each["field"], each["value"], each["usual_share"]) for each in found["goes_with"]] == [
        ("bed", "None", 0.5),
        ("depth", "1.5", 0.5),
    ]


def test_suspects_finds_a_wrong_class_and_a_lost_decimal_point(run):
    rows = [
        row | {"depth": f"{float(row['depth']) + n / 1000:.3f}", "tone": row["flow"][0]}
        for n, row in enumerate(TABLE * 3)
    ]
    rows[10]["bed"], rows[20]["depth"] = "None", "22"
    found = run("iac", "suspects", "--table", write_csv("in.csv", *rows), "--json").json
    assert [(each["id"], each["key"], each["entered"]) for each in found] == [
        ("row 22", "depth", "22"),
        ("row 12", "bed", "None"),
    ]


def test_evaluation_leaves_out_other_visits_to_a_site(run):
    """Each site has answers of its own, at random, so only its other visits could give them away."""
    random_state = random.Random(0)
    sites = [{"place": f"s{n}", **{name: random_state.choice("abcd") for name in "fghijklmn"}} for n in range(60)]
    write_csv("in.csv", *sites * 3)
    honest, leaky = (
        run("iac", "evaluate", "--table", "in.csv", "--json", *extra).json
        for extra in (["--group", "place"], ["--ignore", "place"])
    )
    assert max(honest["accuracy"].values()) < 0.4 < 0.85 < leaky["accuracy"]["iac"]
    assert list(honest["accuracy"]) == ["iac", "commonest", "nearest_1", "nearest_5", "nearest_15"]
    assert sum(band["cells"] for band in honest["calibration"]) + honest["declined"] == honest["cells"]


def test_the_plot_and_the_papers_table(run, season):
    run(
        "iac",
        "plot",
        "gappy",
        "--nodes",
        "reach-07,realigned,trees.left=clumps",
        "--out",
        "cycles.svg",
        "--decay",
        "0.2",
    )
    assert all(label in Path("cycles.svg").read_text() for label in ("reach-07", "realigned", "clumps"))
    assert "no field 'notes'" in run("iac", "plot", "gappy", "--nodes", "notes", "--out", "x.png", status=1).err
    run("iac", "export", "table.csv")
    first, survey = read_csv("table.csv")[0], stored()[0]
    assert first["spot.1.flow"] == f"spot.1.flow = {survey.answers['spot.1.flow']}"
    assert first["hqa-1998"] == f"hqa-1998 = {RULEBOOK.score(survey)['hqa-1998'].value}"


async def test_the_form_shows_suggestions_apart_and_enters_one_only_when_accepted(season, store):
    async with opened(survey="gappy", at="spot.5.substrate") as screen:
        assert "(SA)" not in screen.text
        text = await screen.type("<f5>")
        assert ("(SA)" in text, "Suggested, not observed: SA" in text) == (True, True)
        assert "spot.5.substrate" not in store.survey("gappy").answers
        assert "~SA" in await screen.type("<f6><ctrl+g>spot.5.substrate\r")
        assert (store.survey("gappy").inferred, store.changes(stored()[-1].id)[-1].origin) == (
            ["spot.5.substrate"],
            "inferred",
        )
        await screen.type("si")
    assert (stored()[-1].answers["spot.5.substrate"], stored()[-1].inferred) == ("SI", [])


def test_a_score_that_reads_a_conflict_is_not_estimated(run, examples, store):
    seen = store.survey("example-urban")
    for value in ("DR", "UW"):
        store.edit(seen, {"spot.1.flow": value}, origin="set")
    run("set", "example-urban", "choked=")
    assert "hqa-1998" not in run("iac", "fill", "example-urban", "--json").json[0]["estimates"]
