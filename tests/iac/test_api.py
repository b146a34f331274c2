"""`from fieldkit import iac`, on a path, a pandas table and a store."""

from pathlib import Path

import pandas as pd
import pytest

from fieldkit import iac
from fieldkit.errors import FieldkitError
from tests.conftest import read_csv, write_csv
from tests.iac.test_commands import TABLE

GAPPY = [*TABLE, {"site": "new", "flow": "fast", "bed": "", "depth": "", "empty": ""}]


@pytest.fixture(autouse=True)
def nothing_is_printed(capsys):
    yield
    assert capsys.readouterr() == ("", "")


@pytest.fixture(params=["text", "path", "frame"])
def table(request):
    name = write_csv("in.csv", *GAPPY)
    frame = pd.read_csv(name, dtype={"site": str}, keep_default_na=False, na_values=[""])
    return {"text": name, "path": Path(name), "frame": frame}[request.param]


def test_fill_gives_the_table_and_lists_what_was_inferred(table):
    filled = iac.fill(table, out="out.csv")
    assert filled.table.iloc[-1][["site", "bed", "depth"]].tolist() == ["new", "rock", 0.2]
    assert filled.table["site"][0] == "000"
    assert filled.suggestions[["site", "key", "value"]].to_numpy().tolist() == [
        ["new", "bed", "rock"],
        ["new", "depth", "0.2"],
    ]
    assert set(zip(filled.declined["key"], filled.declined["reason"], strict=True)) == {("empty", "no basis")}
    assert (len(filled.estimates), repr(filled)) == (0, "<IAC fill: 2 of 33 gaps inferred>")
    assert read_csv("out.csv")[-1]["bed"] == "rock"
    assert iac.fill(table, fields="bed").suggestions["key"].tolist() == ["bed"]


def test_a_frame_keeps_its_index_and_types_and_is_not_changed():
    frame = pd.DataFrame(
        {
            "flow": ["fast", "slow"] * 15 + ["fast"],
            "bed": pd.Categorical(["rock", "silt"] * 15 + [None]),
            "pools": pd.array([1, 4] * 15 + [None], "Int64"),
            "shaded": pd.array([True, False] * 15 + [None], "boolean"),
        },
        index=range(100, 131),
    )
    filled = iac.fill(frame).table
    assert filled.loc[130].tolist() == ["fast", "rock", 1, True]
    assert filled.dtypes.equals(frame.dtypes) and filled.iloc[:30].equals(frame.iloc[:30])
    assert frame.loc[130].isna().sum() == 3


def test_searching_checking_and_exporting_a_table(table):
    found = iac.similar(table, {"flow": "slow"}, top=3)
    assert found.similar["match"].tolist() == [1, 1, 1]
    assert found.goes_with["value"].tolist() == ["None", "1.5"]
    assert iac.similar(table, "new").similar["match"][0] == 1
    assert list(iac.suspects(table))[:5] == ["id", "site", "key", "entered", "expected"]
    evaluation = iac.evaluate(table, ignore=["empty"])
    # Any one of a record's answers settles the others, so the network is right wherever it has one to go by.
    assert evaluation.accuracy["iac"] == pytest.approx(1 - evaluation.declined / evaluation.cells)
    assert evaluation.site_columns == ["site"]
    assert evaluation.by_field["cells"].sum() == evaluation.cells
    curves = iac.plot(table, {"flow": "slow"}, nodes="bed=None", cycles=2, out="cycles.svg")
    assert (curves.index[-1], curves["bed", "None"].iloc[0], Path("cycles.svg").exists()) == (2, 0.2, True)
    assert iac.export(table)["flow"][0] == "flow = fast"


@pytest.mark.parametrize("opened", [True, False], ids=["open", "by its path"])
def test_a_store_gives_what_the_commands_give(run, examples, store, opened):
    data = store if opened else "fieldkit.db"
    [expected] = run("iac", "fill", "example-draft", "--json").json
    filled = iac.fill(data, "example-draft")
    assert filled.table is None
    assert filled.suggestions["key"].tolist() == list(expected["suggestions"]) != []
    assert filled.estimates["rule_set"].tolist() == [each["rule_set"] for each in expected["estimates"].values()]
    assert list(filled.go_back_for["key"].unique()) == [each["key"] for each in expected["go_back_for"]]
    figures = run("iac", "evaluate", "--form", "qhei", "--seed", "3", "--json").json
    assert iac.evaluate(data, form="qhei", seed=3).accuracy.to_dict() == figures["accuracy"]
    assert len(iac.suspects(data, min_confidence=0.5)) == len(
        run("iac", "suspects", "--min-confidence", "0.5", "--json").json
    )
    assert "example-upland" not in iac.similar(data, "example-upland").similar["site"].tolist()
    assert len(iac.export(data, "network.xlsx", form="trout")) == 3
    assert not store.survey("example-draft").inferred
    iac.fill(data, ["example-draft"], accept=True)
    assert store.survey("example-draft").inferred


def test_a_store_without_gaps_gives_empty_tables(run):
    run("import", "trout", write_csv("in.csv", {"site": "a", "hiding": "many"}))
    filled = iac.fill("fieldkit.db", fields="hiding")
    assert (len(filled.suggestions), list(filled.declined)) == (0, ["id", "site", "key", "reason"])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: iac.fill("in.csv", accept=True), "go with a store"),
        (lambda: iac.fill("in.csv", out="in.csv"), "would write over it"),
        (lambda: iac.fill("in.csv", min_confidence=50), "from 0 to 1"),
        (lambda: iac.fill("in.csv", decay=0), "0 < decay"),
        (lambda: iac.fill([1, 2]), "not a list"),
        (lambda: iac.similar("in.csv", {}), "nothing to search by"),
        (lambda: iac.export("in.csv", "out.txt"), "End its name with"),
    ],
)
def test_mistakes_are_fieldkit_errors(call, message):
    write_csv("in.csv", *GAPPY)
    with pytest.raises(FieldkitError, match=message):
        call()


def test_a_plot_runs_until_its_nodes_have_settled():
    curves = iac.plot(pd.DataFrame(TABLE), {"flow": "slow"}, nodes="bed")
    longer = iac.plot(pd.DataFrame(TABLE), {"flow": "slow"}, nodes="bed", cycles=round(2 * curves.index[-1]))
    assert curves.iloc[-1].to_dict() == pytest.approx(longer.iloc[-1].to_dict(), abs=0.01)
