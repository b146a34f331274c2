"""The catch in `score` and on the report's sheet of scores."""

from tests.conftest import stored
from tests.fish.examples import add_visit, batches
from tests.fish.test_commands import sheet_rows


def test_scores_follow_the_projects_juvenile_limit_and_mark_a_minimum(run):
    add_visit(*batches(38, 26, 12, length_cm=12), passes=3)
    add_visit(*batches(40), site="Once", passes=1)
    add_visit(*batches(4, species="BNT"), site="Coded")
    run("settings", "juvenile_cm=10")
    assert "0 juvenile, 76 adult" in run("score", "Wye").out
    assert run("score", "Wye", "--json").json[0]["catch"]["adults"] == 76
    overview = run("score").out
    assert all(words in overview for words in ("45.5", "min 20", "Once: The catch is a minimum", "Coded: 'BNT'"))
    run("report", "r.xlsx", "--no-printable")
    rows = [(row["Adults"], row["Estimate or minimum"]) for row in sheet_rows("r.xlsx", "trout scores")]
    assert rows == [(76, "estimate"), (0, "minimum"), (None, None)]


def test_a_name_that_says_more_than_its_code_is_kept_beside_it():
    add_visit({"species": "Brown Trout (lotic)"})
    answers = stored()[0].answers
    assert (answers["catch.1.species"], answers["original.catch.1.species"]) == ("brown_trout", "Brown Trout (lotic)")
