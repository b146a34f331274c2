import pytest

from fieldkit.errors import StoreError
from fieldkit.store import open_store
from fieldkit.store.forms import find_form
from fieldkit.store.naming import entry_named
from fieldkit.team.attention import needing_attention
from fieldkit.team.second_entry import compare_entries, second_entry
from tests.conftest import stored, survey_of, write_csv
from tests.examples import COOL, FULL_RHS


def add(store, site, **answers):
    return store.add(find_form("trout", None), COOL | {"site": site} | answers, origin="keyed")


def put_in_conflict(store, survey):
    for degrees in ("8", "9"):
        store.write(survey, [("set", {"temperature": degrees})])


@pytest.fixture
def sheet(store):
    """An RHS survey, and its cells in the order that they are keyed."""
    keyed = survey_of("rhs", FULL_RHS[0])
    survey = store.add(keyed.form, keyed.answers, origin="keyed")
    return survey, [(key, survey.answers[key]) for key in survey.form.fields if key in survey.answers]


def test_a_half_keyed_second_entry_is_unfinished_and_only_its_keyed_cells_can_differ(run, store, sheet):
    survey, cells = sheet
    store.edit(second_entry(store, survey), dict(cells[:200]) | {"surveyor": "Slip"}, origin="keyed")
    said = run("differences", survey.id, "--json")
    assert [row["key"] for row in said.json] == ["surveyor"]
    assert "is unfinished" in said.err
    assert "is unfinished" in run("approve", survey.id, status=1).err
    assert [(need.kind, need.detail[:10]) for need in needing_attention(store)] == [("second entry", "unfinished")]


def test_a_cell_that_a_finished_second_entry_lacks_is_a_difference(store, sheet):
    survey, cells = sheet
    skipped = {cells[100][0], cells[-1][0]}
    store.edit(second_entry(store, survey), {k: value for k, value in cells if k not in skipped}, origin="keyed")
    comparison = compare_entries(store, survey)
    assert (comparison.is_unfinished, set(comparison.differences)) == (False, skipped)


def test_everything_that_needs_attention_is_listed_most_pressing_first(run, store):
    add(store, "ready")
    store.approve(add(store, "finished"))
    store.set_deleted(add(store, "deleted"), True)
    store.add(find_form("trout", None), {"site": "begun"}, origin="keyed")
    add(store, "pictured", **{"photo.1.file": "photos/lost.jpg"})
    put_in_conflict(store, add(store, "disputed"))
    assert [(need.kind, need.site, need.detail) for need in needing_attention(store)] == [
        ("conflict", "disputed", "two values in temperature"),
        ("missing photo", "pictured", "photos/lost.jpg"),
        ("draft", "begun", "25% answered"),
        ("review", "ready", "complete, and not yet approved"),
    ]
    [_, row] = run("list", "--status", "conflict").out.splitlines()
    assert (row.split()[2], row.split()[4]) == ("disputed", "conflict")
    assert [row["conflict"] for row in run("list", "--status", "draft", "--json").json] == [False, True]


def test_last_years_visits_do_not_make_this_years_sites_done(run):
    def states():
        return {row["site"]: (row["state"], row["last_visit"]) for row in run("sites", "--json").json}

    run("sites", "import", write_csv("sites.csv", {"name": "Wye-1"}, {"name": "Wye-2"}))
    with open_store("fieldkit.db") as store:
        add(store, "Wye-1", date="2024-06-01")
        add(store, "Wye-2", date="2025-06-01")
        add(store, "Slip", date="2150-06-01")
    assert states() == {"Wye-1": ("to do", "2024-06-01"), "Wye-2": ("done", "2025-06-01")}
    assert "Season 2025: 1 done" in run("sites").out
    run("settings", "season=2024")
    assert states() == {"Wye-1": ("done", "2024-06-01"), "Wye-2": ("to do", "2025-06-01")}


def test_approve_takes_the_filters_and_passes_over_what_is_not_ready(run, store):
    for site, river in (("Wye-1", "Wye"), ("Wye-2", "Wye"), ("Usk-1", "Usk")):
        add(store, site, river=river)
    put_in_conflict(store, add(store, "Wye-3", river="Wye"))
    assert "give a filter" in run("approve", status=2).err
    assert "Ready to approve 2 surveys" in run("approve", "--river", "Wye", "--dry-run").err
    assert not any(survey.approved for survey in stored())
    said = run("approve", "--river", "wye").err
    assert ("Approved 2 surveys" in said, "Wye-3" in said) == (True, True)
    assert [survey.status for survey in stored()] == ["approved", "approved", "complete", "draft"]
    assert "No survey has" in run("approve", "--date", "1999", status=1).err


def test_a_survey_is_named_by_its_site_and_a_day_month_or_year(store):
    visits = [("Wye", "2025-06-01"), ("Wye", "2026-06-01"), ("Wye", "2026-09-01"), ("Usk@weir", "2026-06-01")]
    ids = [add(store, site, date=date).id for site, date in [*visits, ("Wye@2025", "2020-01-01")]]

    def named(name):
        return ids.index(entry_named(name, store.entries(), []).id)

    names = ["Wye@2025-06-01", "wye@2026-06", "Wye@1 Sep 2026", "Usk@weir", "Usk@weir@2026", "Wye@2025"]
    assert list(map(named, names)) == [0, 1, 2, 3, 3, 4]
    for name, words in [
        ("Wye@2026", "fits 2 surveys.*Wye@2026-06-01"),
        ("Wye@2019", "It has: 2026-09-01, 2026-06-01, 2025-06-01"),
        ("Wye@June", "write a year"),
        ("Wyee@2026", "Did you mean Wye"),
    ]:
        with pytest.raises(StoreError, match=words):
            named(name)


def test_commands_take_a_site_with_its_year(run, store):
    earlier, later = (add(store, "Wye", date=date) for date in ("2025-06-01", "2026-06-01"))
    run("set", "Wye@2026", "temperature=19")
    assert run("show", "Wye@2026-06-01", "--json").json["answers"]["temperature"] == "19"
    run("compare", "Wye@2025", "Wye@2026")
    run("what-if", "Wye@2025", "temperature=12")
    assert run("approve", "Wye@2025", "--json").json["approved"] == [earlier.id]
    store.add(find_form("qhei", None), {"site": "Wye", "date": "2026-06-01"}, origin="keyed")
    assert "fits 2 surveys" in run("score", "Wye@2026", status=1).err
    assert [row["id"] for row in run("score", "Wye@2026", "--form", "trout", "--json").json] == [later.id]
