"""Sites, history, review, comparing, backups and a team's own forms."""

from pathlib import Path

import pytest

from fieldkit.store import open_store
from fieldkit.store.backup import backup_before
from tests.conftest import stored, write_csv
from tests.examples import COOL, FULL_RHS, LOWLAND, SLOW, UPLAND, URBAN
from tests.store.test_merge import spoil, state
from tests.store.test_store import sql
from tests.survey.test_forms import POND
from tests.tui.test_screens import opened

SITES = [
    {"Name": "Wye-1", "River": "Wye", "lat": "52.0", "lon": "-3.0", "Assignee": "Ann", "Treed": "40"},
    {"Name": "Wye-2", "River": "Wye", "lat": "52.1", "lon": "-3.0", "Assignee": "Bo"},
    {"Name": "Usk-1", "River": "Usk"},
    {"Name": "Usk-2", "River": "Usk"},
]


@pytest.fixture
def sites(run):
    run("sites", "import", write_csv("sites.csv", *SITES))


def test_sites_show_their_progress_and_are_not_surveys(run, sites):
    run("import", "trout", write_csv("in.csv", COOL | {"site": "wye-1"}, {"site": "Wye-2"}))
    run("sites", "set", "Usk-1", "accessible=no")
    assert [row["state"] for row in run("sites", "--json").json] == ["done", "draft", "not accessible", "to do"]
    assert [row["site"] for row in run("sites", "--assignee", "bo", "--json").json] == ["Wye-2"]
    assert len(run("list", "--json").json) == len(sql("SELECT DISTINCT survey FROM answers")) == 2


def test_a_list_says_that_its_two_coordinates_became_the_position(run):
    assert "lat position" in " ".join(run("sites", "import", write_csv("sites.csv", *SITES)).out.split())


def test_one_list_imported_on_two_laptops_merges_into_one(run, sites):
    run("sites", "--db", "other.db", "import", "sites.csv")
    assert run("merge", "other.db", "--json").json["conflicts"] == {}
    assert len(run("sites", "--json").json) == 4


@pytest.mark.parametrize(("position", "flags"), [("52.008 -3", 0), ("52.018 -3", 1)])  # 0.9 km and 2.0 km north
def test_a_visit_far_from_its_site_is_flagged(run, sites, position, flags):
    run("import", "trout", write_csv("in.csv", COOL | {"site": "Wye-1", "position": position}))
    assert len(run("sites", "--json").json[0]["flags"]) == run("check").out.count("2.0 km from where") == flags


def test_two_spellings_are_pointed_out_and_joined(run, sites):
    run("import", "trout", write_csv("in.csv", COOL | {"site": "Wye 1"}))
    assert "Wye 1: Another spelling of Wye-1?" in run("sites").out
    run("sites", "join", "Wye 1", "Wye-1")
    run("sites", "join", "Usk-2", "Usk-1")
    assert [(row["site"], row["state"]) for row in run("sites", "--json").json] == [
        ("Wye-1", "done"),
        ("Wye-2", "to do"),
        ("Usk-1", "to do"),
    ]
    run("sites", "import", "sites.csv")
    run("import", "trout", "in.csv")
    assert (len(run("sites", "--json").json), len(stored())) == (3, 1)  # neither old spelling comes back
    assert "sites join" in run("sites", "set", "Wye-2", "site=Wye-1", status=1).err


async def test_a_site_is_picked_from_the_list_without_its_position(sites):
    async with opened() as screen:
        assert "Wye-2, Wye, Bo, to do" in await screen.type("<ctrl+n>qhei\r")
        await screen.type("wye-1\r2026-05-04\r<ctrl+o>usk-2\r")
        first = [change.values for change in screen.app.store().changes(stored()[0].id)]
    assert first[1] == {"site": "Wye-1", "river": "Wye", "watershed.treed_pct": "40"}
    assert stored()[0].date == "2026-05-04"
    assert (stored()[0].site, stored()[0].answers["river"], "position" in stored()[0].answers) == (
        "Usk-2",
        "Usk",
        False,
    )


def test_history_and_going_back(run, monkeypatch):
    run("import", "trout", write_csv("in.csv", COOL))
    monkeypatch.setenv("FIELDKIT_AUTHOR", "Bo")
    run("set", "example-cool", "temperature=14", "ph=7")
    run("set", "example-cool", "temperature=")
    events = run("history", "example-cool", "temperature", "--json").json
    assert [(e["old"], e["new"], e["origin"]) for e in events] == [
        ([], "12.5", "import:in.csv"),
        (["12.5"], "14", "set"),
        (["14"], None, "set"),
    ]
    assert ("Bo on" in (text := run("history", "example-cool").out), "temperature: 12.5 -> 14" in text) == (True, True)
    run("revert", "example-cool", events[0]["change"][:8], "temperature")
    assert stored()[0].answers == COOL | {"ph": "7"}
    run("delete", "example-cool")
    run("revert", "example-cool", events[0]["change"][:8])
    assert stored()[0].answers == COOL
    assert "is not one change" in run("revert", "example-cool", "zz", status=1).err


def test_changing_an_approved_survey_needs_a_reason_and_returns_it_to_review(run):
    run("import", "trout", write_csv("in.csv", COOL, {"site": "draft"}))
    assert "still a draft" in run("approve", "example-cool", "draft", status=1).err
    assert stored()[0].status == "complete"
    run("approve", "example-cool")
    write_csv("in.csv", COOL | {"ph": "7"})
    for command in (
        ["set", "example-cool", "ph=7"],
        ["delete", "example-cool"],
        ["import", "trout", "in.csv", "--update"],
    ):
        assert "give a reason" in run(*command, status=1).err
    assert run("list", "--json").json[0]["status"] == "approved"
    run("set", "example-cool", "ph=7", "--reason", "late lab result")
    assert (stored()[0].status, run("history", "example-cool", "--json").json[-1]["reason"]) == (
        "complete",
        "late lab result",
    )
    assert run("doctor", "--json").json["rebuilt"] == []


def test_an_edit_that_the_approver_had_not_seen_ends_the_approval(run):
    run("import", "trout", write_csv("in.csv", COOL, SLOW))
    run("backup", "other.db")
    run("approve", "example-cool", "example-slow")
    run("set", "example-cool", "ph=7", "--db", "other.db")
    run("merge", "other.db")
    assert [survey.status for survey in stored()] == ["complete", "approved"]


async def test_the_form_asks_for_the_reason_first(run):
    run("import", "trout", write_csv("in.csv", COOL))
    run("approve", "example-cool")
    async with opened(survey="example-cool", at="ph") as screen:
        assert "approved 100%" in screen.text
        assert "Reason:" in await screen.type("7")
        assert "approved 100%" in await screen.type("<escape>")
        assert "complete 100%" in await screen.type("<f2>lab result\r7\r")
    assert [(e["new"], e["reason"]) for e in run("history", "example-cool", "ph", "--json").json] == [
        ("7", "lab result")
    ]


async def test_blind_double_entry(run):
    first = {
        "site": "Wye",
        "date": "2026-05-04",
        "surveyor": "Jo",
        "temperature": "21",
        "velocity": "0.3",
        "depth": "0.2",
    }
    run("import", "trout", write_csv("in.csv", first | {"extra.crew": "2"}))
    assert "no second entry" in run("differences", "Wye", status=1).err
    async with opened(survey="Wye", task="rekey") as screen:
        assert ("second entry" in screen.text, "21" in screen.text, "Jo" in screen.text) == (True, False, False)
        await screen.type("\r\rJo\r\r\r12\r0.8\r0.25\r")
    assert (
        len(run("list", "--json").json),
        len(run("sites", "--json").json[0]["surveys"]),
        stored()[0].answers["temperature"],
    ) == (1, 1, "21")
    assert run("differences", "Wye", "--second", "temperature", "--json").json == [
        {"key": "velocity", "first": "0.3", "second": "0.8"},
        {"key": "depth", "first": "0.2", "second": "0.25"},
    ]
    assert "differs from its second entry in 2 cells" in run("approve", "Wye", status=1).err
    async with opened(survey="Wye", task="differences") as screen:
        assert "Nothing is left" in await screen.type("12")
    assert stored()[0].answers == first | {"temperature": "12", "depth": "0.25", "extra.crew": "2"}
    assert run("differences", "Wye", "--json").json == []


def test_compare_names_the_cells_that_moved_each_score(run):
    later = UPLAND | {"date": "2027-06-15", "realigned": "lt33", "spot.4.flow": "CF", "spot.1.left.land_use": "RP"}
    run("import", "rhs", write_csv("in.csv", later, UPLAND, LOWLAND, URBAN))
    scores = run("compare", "example-upland", "--json").json["scores"]
    assert scores["hms-1998"]["causes"] == [{"key": "realigned", "before": "no", "after": "lt33", "points": 5}]
    assert (scores["hqa-1998"]["change"], scores["rhs-status"]["after"]) == (
        0,
        "II",
    )  # RP loses the point that CF gains
    scores = run("compare", "example-lowland", "example-urban", "--json").json["scores"]
    assert [sum(cause["points"] for cause in scores[name]["causes"]) for name in ("hqa-1998", "hms-1998")] == [
        21 - 37,
        93 - 40,
    ]
    assert "+5  realigned: no -> lt33" in run("compare", "example-upland").out
    assert "does not have two visits" in run("compare", "example-urban", status=1).err


def test_a_backup_never_replaces_what_it_does_not_contain(run):
    run("import", "trout", write_csv("in.csv", COOL))
    run("import", "trout", write_csv("in.csv", SLOW), "--db", "other.db")
    for _ in range(2):
        run("backup", "copy.db")
    assert state("copy.db") == state("fieldkit.db")
    for target, cause in (
        ("other.db", "holds changes"),
        ("fieldkit.db", "the store itself"),
        ("in.csv", "not a sound store"),
    ):
        before = Path(target).read_bytes()
        assert cause in run("backup", target, status=1).err
        assert Path(target).read_bytes() == before


@pytest.mark.parametrize("damaged", [False, True])
def test_restore_never_destroys_the_current_file(run, damaged):
    run("import", "trout", write_csv("in.csv", COOL))
    run("backup", "friday.db")
    run("set", "example-cool", "ph=7")
    if damaged:
        spoil("fieldkit.db", "cut short")
    current = Path("fieldkit.db").read_bytes()
    run("restore", "friday.db")
    [kept] = Path("fieldkit-backups").iterdir()
    assert stored()[0].answers == COOL
    assert kept.read_bytes() == current if damaged else stored(kept)[0].answers["ph"] == "7"


async def test_the_form_makes_a_backup_on_leaving():
    async with opened() as screen:
        await screen.type("<ctrl+n>trout\rWye\r<escape>\r<ctrl+g>ph\r7\r<escape>")
    [made] = Path("fieldkit-backups").iterdir()  # the second was not due
    assert stored(made)[0].answers.items() >= {"site": "Wye"}.items()


def test_ten_automatic_backups_are_kept(run):
    run("import", "trout", write_csv("in.csv", COOL))
    made = []
    with open_store("fieldkit.db") as store:
        made += [backup_before(store, "auto") for _ in range(12)]
    assert sorted(Path("fieldkit-backups").iterdir()) == made[2:]


def test_doctor_rebuilds_the_answers_and_reports_missing_photos(run):
    run("import", "trout", write_csv("in.csv", COOL, SLOW | {"photo.1.file": "gone.jpg"}))
    before, (cool, slow) = state("fieldkit.db"), stored()
    sql(f"UPDATE survey SET answers_json = '{{' WHERE id = '{cool.id}'")
    sql(f"DELETE FROM survey WHERE id = '{slow.id}'")
    report = run("doctor", "--json", status=1).json
    assert (report["rebuilt"], report["missing_photos"]) == ([cool.id, slow.id], [[slow.id, "gone.jpg"]])
    assert state("fieldkit.db") == before
    spoil("fieldkit.db", "altered")
    assert "has been altered" in run("doctor", status=1).err


def test_a_team_changes_a_form_and_old_surveys_still_score_merge_and_export(run):
    run("import", "rhs", write_csv("in.csv", FULL_RHS[0]), "--db", "other.db")
    run("forms", "copy", "rhs", "ours.toml")
    path = Path("ours.toml")
    extra = '\n[[section]]\ntitle = "Ours"\nfield = [{ key = "otters", label = "Otters", type = "integer" }]\n'
    path.write_text(path.read_text(encoding="utf-8") + extra, encoding="utf-8")
    assert "Set its version to 2" in run("forms", "check", "ours.toml", status=1).err
    path.write_text(path.read_text(encoding="utf-8").replace("\nversion = 1", "\nversion = 2"), encoding="utf-8")
    run("forms", "add", "ours.toml")
    run("import", "rhs", write_csv("in.csv", FULL_RHS[1] | {"otters": "2"}))
    run("merge", "other.db")
    assert [(row["version"], row["surveys"]) for row in run("forms", "--json").json if row["name"] == "rhs"] == [
        (1, 1),
        (2, 1),
    ]
    assert [row["scores"]["hqa-1998"]["value"] for row in run("score", "--json").json] == [37, 79]
    run("export", "all.csv")
    assert run("import", "rhs", "all.csv", "--json").json["unchanged"] == 2


def test_a_form_that_its_rules_cannot_score_is_not_added(run):
    Path("rhs.toml").write_text(POND.replace('"pond"', '"rhs"').replace("version = 1", "version = 9"))
    assert "which the rhs form lacks" in run("forms", "add", "rhs.toml", status=1).err
    assert not Path("fieldkit.db").exists()


def test_a_merge_that_renames_a_lone_file_claims_no_clash(run, store):
    Path("other").mkdir()
    Path("other/sketch.txt").write_text("a sketch")
    run("import", "trout", write_csv("in.csv", COOL), "--db", "other/fieldkit.db")
    run("set", COOL["site"], "photo.1.file=sketch.txt", "--db", "other/fieldkit.db")
    assert "Renamed 1 linked file, now under photos/" in run("merge", "other/fieldkit.db").out
    assert [path.read_text() for path in Path("photos").iterdir()] == ["a sketch"]
