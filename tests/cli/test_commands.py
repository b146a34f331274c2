import json
import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
import typer

from fieldkit.cli import app
from fieldkit.cli.help import TASKS
from fieldkit.store import open_store
from tests.conftest import stored, write_csv
from tests.examples import COOL, FULL_RHS, UPLAND, path_of
from tests.survey.test_forms import POND

READERS = [
    ["list"],
    ["show", "x"],
    ["score"],
    ["check"],
    ["export", "o.csv"],
    ["report", "o.xlsx"],
    ["edit", "x"],
    ["set", "x", "a=b"],
]


@pytest.fixture
def examples(run):
    run("import", "rhs", path_of("demo-rhs.csv"))


def test_list_show_and_score_keep_the_json_contract(run, examples):
    listed = run("list", "--json").json[0]
    assert {key: listed[key] for key in ("form", "site", "date", "status")} == {
        "form": "rhs",
        "site": "example-upland",
        "date": "2026-06-15",
        "status": "draft",
    }
    shown = run("show", listed["id"][:6], "--json").json
    assert (shown["id"], shown["answers"], shown["conflicts"]) == (listed["id"], UPLAND, {})
    results = run("score", "--json").json
    values = {name: [result["scores"][name]["value"] for result in results] for name in results[0]["scores"]}
    assert values == {
        "hqa-1998": [79, 37, 21],
        "hms-1998": [0, 40, 93],
        "rhs-status": ["I", "IV", "V"],
        "hqa-ea": [79, 38, 21],
        "hms-2003": [10, 2411, 4915],
    }
    assert run("score", "--form", "qhei", "--json").json == []


def test_explain_accounts_for_every_point(run, examples):
    for score in run("score", "example-urban", "--explain", "--json").json[0]["scores"].values():
        if score["sub_scores"]:
            assert sum(line["points"] for line in score["working"]) == score["value"]
    text = run("score", "example-urban", "--explain").out
    assert "24  channel CV at 3 spot-checks, 8 each" in text
    assert ("hqa-ea (estimate)" in text, "hms-2003 (estimate)" in text) == (True, True)
    assert run("score").out.count("(estimate)") == 2


def test_set_changes_clears_and_withholds(run, examples):
    run("set", "example-upland", "spot.1.flow=", "notes=a=b [/] [left bank]", "Count.Pools=5")
    hqa = run("score", "example-upland", "--json").json[0]["scores"]["hqa-1998"]
    assert (hqa["value"], hqa["class"], hqa["gaps"]) == (None, None, ["spot.1.flow"])
    assert "1 gap: spot.1.flow" in run("score").out
    assert "a=b [/] [left bank]" in run("show", "example-upland").out
    assert stored()[0].answers["count.pools"] == "5"


def test_set_with_one_bad_code_changes_nothing(run, examples):
    before = Path("fieldkit.db").read_bytes()
    message = run("set", "example-upland", "count.pools=5", "spot.3.flow=ZZ", "spot.3.flw=RP", status=1).err
    assert all(part in message for part in ("example-upland", "spot-check 3", "'ZZ'", "NV, FF", "mean spot.3.flow"))
    run("set", "example-upland", "count.pools", status=2)
    assert Path("fieldkit.db").read_bytes() == before


def test_check_fails_on_errors_and_withheld_scores_and_with_strict_on_drafts(run):
    run("import", "rhs", write_csv("in.csv", FULL_RHS[0]))
    run("check", "--strict")
    assert "warning X17" in run("set", "example-upland", "impounded=lt33").err
    assert "warning X17" in run("check").out
    run("check", "--strict", status=1)
    assert "no warning 'X71'" in run("set", "example-upland", "accepted.X71=x", status=1).err
    run("set", "example-upland", "accepted.X17=weir downstream")
    assert "Accepted: weir downstream" in run("check", "--strict").out
    run("set", "example-upland", "impounded=ge33")  # the acceptance was of the old answer
    assert stored()[0].status == "draft"
    run("set", "example-upland", "feature.FF=")
    assert "gap X3: feature.FF" in run("check", "example-upland", status=1).out


def test_delete_and_undelete(run, examples):
    run("delete", "example-urban")
    assert [len(run("list", "--json", *extra).json) for extra in ([], ["--deleted"])] == [2, 1]
    run("undelete", "example-urban")
    assert len(stored()) == 3


@pytest.mark.parametrize("command", READERS)
def test_a_command_that_needs_a_store_never_creates_one(run, command):
    assert "no store at fieldkit.db" in run(*command, status=1).err
    assert list(Path().iterdir()) == []


@pytest.mark.parametrize("command", [*READERS, ["import", "trout", "in.csv"], ["new", "rhs"], []])
@pytest.mark.parametrize("kind", ["text", "other database"])
def test_a_file_that_is_not_a_store_is_refused_untouched(run, command, kind):
    write_csv("in.csv", COOL)
    if kind == "text":
        Path("fieldkit.db").write_text("site,date\n" * 50)
    else:
        with closing(sqlite3.connect("fieldkit.db")) as other:
            other.execute("CREATE TABLE change (id)")
    before = Path("fieldkit.db").read_bytes()
    assert run(*command, status=1).err.startswith("fieldkit.db is not a fieldkit store.")
    assert Path("fieldkit.db").read_bytes() == before


@pytest.mark.parametrize(
    ("lock", "command"),
    [
        ("IMMEDIATE", ["set", "example-upland", "count.pools=1"]),
        ("IMMEDIATE", ["import", "trout", "in.csv"]),
        ("EXCLUSIVE", ["list"]),
    ],
)
def test_a_locked_store_gives_one_message_and_changes_nothing(run, examples, monkeypatch, lock, command):
    monkeypatch.setitem(open_store.__kwdefaults__, "wait_s", 0.05)
    write_csv("in.csv", COOL)
    before = Path("fieldkit.db").read_bytes()
    with closing(sqlite3.connect("fieldkit.db")) as other:
        other.execute(f"BEGIN {lock}")
        [message] = run(*command, status=1).err.splitlines()
    assert ("locked by another program" in message, Path("fieldkit.db").read_bytes()) == (True, before)


@pytest.mark.parametrize(
    ("command", "status", "cause"),
    [
        (["import", "rhs", "nowhere.csv"], 1, "There is no file nowhere.csv."),
        (["import", "rsh", "x.csv"], 1, "Use rhs, qhei, trout"),
        (["import", "rhs", "."], 1, "is a folder"),
        (["show", "example-uplnd"], 1, "Did you mean example-upland?"),
        (["edit", "example-upland", "--at", "spot.11.flow"], 1, "no field 'spot.11.flow'"),
        (["list", "--form", "pond"], 1, "no form 'pond'"),
        (["export", "out.txt"], 1, ".gpkg or .kml"),
        (["export", "no/folder/out.csv"], 1, "folder does not exist"),
        (["report", "out.xlsx", "--form", "qhei"], 1, "No survey has form qhei"),
        (["list", "--db", "."], 1, "is a folder"),
        (["new", "rhs"], 2, "need a terminal"),
        (["export", "out.csv", "--layout", "wide"], 2, "layout"),
    ],
)
def test_mistakes_get_a_message(run, examples, command, status, cause):
    assert cause in run(*command, status=status).err


def test_the_store_is_the_option_then_the_variable_then_the_default(run, monkeypatch):
    monkeypatch.setenv("FIELDKIT_DB", "variable.db")
    write_csv("in.csv", COOL)
    run("import", "trout", "in.csv")
    run("--db", "before.db", "import", "trout", "in.csv")
    run("import", "trout", "in.csv", "--db", "after #1%3F.db")
    assert sorted(path.name for path in Path().glob("*.db")) == ["after #1%3F.db", "before.db", "variable.db"]


def test_redirected_output_is_utf_8_whatever_the_code_page(run):
    run("import", "trout", write_csv("in.csv", COOL | {"site": "Łódź"}))
    for arguments, expected in (
        (["score", "--explain"], "Łódź".encode()),
        (["list", "--json"], b"\\u0141\\u00f3d"),
    ):
        done = subprocess.run(
            [sys.executable, "-m", "fieldkit", *arguments],
            env=os.environ | {"PYTHONIOENCODING": "cp1252"},
            capture_output=True,
        )
        assert (done.returncode, expected in done.stdout) == (0, True)


ESCAPE = "\x1b]0;title\x07\x9b2J"


def test_escape_codes_never_reach_the_terminal(run, monkeypatch):
    title = json.dumps(f"Pond{ESCAPE}")
    Path("pond.toml").write_text(POND.replace('"Pond"', title).replace('"Depth"', title))
    monkeypatch.setenv("FIELDKIT_AUTHOR", f"Jo{ESCAPE}")
    name = "in\x9b2J.csv" if os.name == "nt" else f"in{ESCAPE}.csv"  # Windows allows no escape in a name
    write_csv("counts.csv", {"site": f"a{ESCAPE}", "taxon": f"Baetidae{ESCAPE}", "count": "9"})
    said = [run("import", "pond.toml", write_csv(name, {"site": "p", "depth_m": "1"}))]
    said += [run(*command.split()) for command in ("forms", "show p", "history p", "fields pond", "hbi counts.csv")]
    said += [run("import", "pond", f"gone{ESCAPE}.csv", status=1), run("set", "p", ESCAPE, status=2)]
    said += [run("show", "p", ESCAPE, status=2)]
    for result in said:
        text = result.out + result.err
        assert ("\\x9b" in text, set(text) & set("\x1b\x07\x9b")) == (True, set()), text


def test_arguments_are_taken_as_typed_even_on_windows(run, examples):
    Path("rhs1.csv").write_text("mine")
    for arguments in (["export", "rhs[1].csv", "--form", "rhs"], ["delete", "example-urban", "--reason", "~5 m"]):
        subprocess.run([sys.executable, "-m", "fieldkit", *arguments], check=True)
    assert (Path("rhs1.csv").read_text(), Path("rhs[1].csv").exists()) == ("mine", True)
    assert run("history", "example-urban", "--json").json[-1]["reason"] == "~5 m"


def test_wildcards_are_expanded_for_input_files(run):
    for name, survey in (("a[1].csv", COOL), ("b1.csv", COOL | {"site": "b"}), ("b2.csv", COOL | {"site": "c"})):
        write_csv(name, survey)
    run("import", "trout", "a[1]*")
    assert "fits 2 files" in run("sites", "import", "b?.csv", status=2).err
    assert "one at a time" in run("import", "trout", "b?.csv", status=1).err
    assert [survey.site for survey in stored()] == [COOL["site"]]


def test_confirming_an_inferred_value_is_said_and_is_in_its_history(run):
    run("import", "trout", write_csv("in.csv", COOL | {"inferred.hiding": "0.6"}))
    assert "confirmed" in run("set", COOL["site"], "hiding=plenty").err
    for key in ("hiding", "inferred.hiding"):
        last = run("history", COOL["site"], key, "--json").json[-1]
        assert (last["key"], last["new"]) == ("inferred.hiding", None)


def test_a_long_run_of_spaces_in_a_coded_cell_is_refused(run, examples):
    assert "not a code" in run("set", "example-urban", "spot.1.flow=a" + " " * 15_000 + "b\nc", status=1).err


def test_help_groups_every_command_once_by_task(run):
    grouped = [name for names in TASKS.values() for name in names]
    assert sorted(grouped) == sorted(typer.main.get_command(app).commands)
    said = run("--help").out
    assert said.index("Work as a team:") < said.index("  merge  ") < said.index("Keep it safe:")
