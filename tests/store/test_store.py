import hashlib
import json
import random
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sqlite_utils import Migrations

from fieldkit.errors import StoreError
from fieldkit.scoring import Rulebook
from fieldkit.store import open_store, schema
from fieldkit.store.change import DELETED, canonical, make_change
from fieldkit.store.forms import find_form
from fieldkit.store.log import replay
from fieldkit.store.soundness import check_log
from tests.conftest import ROOT, RULEBOOK, stored
from tests.examples import COOL, UPLAND

TROUT = find_form("trout", None)


def sql(statement, path="fieldkit.db"):
    with closing(sqlite3.connect(path)) as connection, connection:
        return connection.execute(statement).fetchall()


def test_clearing_and_deleting_are_new_changes(store):
    survey = store.add(TROUT, COOL, origin="test")
    survey = store.edit(survey, {"temperature": "14"}, origin="set")
    survey = store.edit(survey, {"temperature": "14"}, origin="set")  # no change, so no row
    survey = store.set_deleted(store.edit(survey, {"temperature": None}, origin="set"), True)
    changes = store.changes(survey.id)
    assert [change.values for change in changes[1:]] == [{"temperature": "14"}, {"temperature": None}, {DELETED: "yes"}]
    assert [change.parents for change in changes] == [(), *((change.id,) for change in changes[:-1])]
    assert store.entries() == []
    assert store.set_deleted(survey, False).answers == {k: v for k, v in COOL.items() if k != "temperature"}


@pytest.mark.parametrize(
    "statement", ["DELETE FROM change", "UPDATE change SET author = 'x'", "UPDATE form SET name = 'x'"]
)
def test_the_log_is_append_only_even_to_plain_sql(store, statement):
    store.add(TROUT, COOL, origin="test")
    with pytest.raises(sqlite3.IntegrityError, match="append-only"):
        sql(statement)


def test_the_answers_view_and_the_journal(store):
    store.add(TROUT, {"site": "Robert'); DROP TABLE change;--", "ph": "7"}, origin="test")
    assert sql("SELECT site, value FROM answers WHERE key = 'ph'") == [("Robert'); DROP TABLE change;--", "7")]
    assert sql("PRAGMA journal_mode") == [("delete",)]


def test_a_change_id_is_the_documented_hash(store):
    store.add(TROUT, {"site": "Łódź"}, origin="test")
    [(id_, record, author, device, at, values)] = sql("SELECT id, record, author, device, at, values_json FROM change")
    head = json.dumps([record, [], author, device, at, "test", None], separators=(",", ":"), ensure_ascii=False)
    assert id_ == hashlib.sha256((head + values).encode()).hexdigest()[:32]


def test_a_stale_writer_makes_a_conflict_that_withholds_the_score(store):
    seen = store.add(find_form("rhs", None), UPLAND, origin="test")
    store.edit(seen, {"spot.1.flow": "SM", "count.pools": "9"}, origin="set")
    survey = store.edit(seen, {"spot.1.flow": "RP", "count.pools": "9", "count.riffles": "1"}, origin="set")
    assert survey.conflicts == {"spot.1.flow": ["RP", "SM"]}
    assert ("spot.1.flow" in survey.answers, survey.answers["count.pools"]) == (False, "9")
    scores = RULEBOOK.score(survey)
    assert (scores["hqa-1998"].value, scores["hqa-1998"].gaps, scores["hms-1998"].value) == (None, ["spot.1.flow"], 0)

    survey = store.edit(survey, {"count.pools": "2"}, origin="set")  # another cell settles nothing
    assert store.rebuild(survey.id)[0].conflicts == survey.conflicts != {}
    assert store.edit(survey, {"spot.1.flow": "RP"}, origin="set").conflicts == {}


def test_a_conflict_withholds_even_a_score_that_may_skip(store):
    seen = store.add(TROUT, COOL, origin="test")
    store.edit(seen, {"temperature": "25"}, origin="set")
    assert RULEBOOK.score(store.edit(seen, {"temperature": None}, origin="set"))["hsi"].value is None


def test_a_deletion_that_meets_an_edit_is_a_conflict(store):
    seen = store.add(TROUT, COOL, origin="test")
    store.set_deleted(seen, True)
    survey = store.edit(seen, {"ph": "7"}, origin="set")
    assert (survey.deleted, survey.conflicts, survey.status) == (False, {DELETED: ["yes", None]}, "draft")
    assert store.set_deleted(survey, True).deleted
    assert store.rebuild(survey.id)[0].deleted


WRITES = st.tuples(
    st.integers(0, 2), st.sampled_from(["ph", "oxygen", DELETED, "look"]), st.sampled_from(["6", "7", None])
)


@given(st.lists(WRITES, max_size=14), st.randoms())
def test_the_cache_always_equals_the_log_in_any_order(tmp_path_factory, writes, random_state):
    with open_store(tmp_path_factory.mktemp("store") / "s.db", create=True) as store:
        windows = [store.add(TROUT, {"site": "s"}, origin="test")] * 3
        for window, key, value in writes:
            if key == "look":
                windows[window] = store.survey(windows[0].id, deleted=True)
            elif key == DELETED:
                windows[window] = store.set_deleted(windows[window], value is not None)
            elif not windows[window].deleted:
                windows[window] = store.edit(windows[window], {key: value}, origin="set")
            assert store.survey(windows[0].id, deleted=True) == store.rebuild(windows[0].id)[0]
        changes = store.changes(windows[0].id)
    assert replay(random_state.sample(changes * 2, 2 * len(changes))) == replay(changes)


def test_clocks_never_choose():
    def change(parents, value, at):
        return make_change("r", [p.id for p in parents], {"ph": value}, author="a", device="d", at=at, origin="test")

    first = change([], "6", "2030-01-01")
    second = change([first], "7", "1999-01-01")
    assert replay([first, second]).values == {"ph": "7"}
    assert replay([first, second, change([first], "8", "2040-01-01")]).conflicts == {"ph": ["7", "8"]}


def test_a_failed_transaction_leaves_nothing(store):
    with pytest.raises(KeyboardInterrupt), store.transaction():
        store.add(TROUT, COOL, origin="test")
        raise KeyboardInterrupt
    assert [sql(f"SELECT count(*) FROM {table}") for table in ("change", "form", "survey")] == [[(0,)]] * 3


def test_surveys_are_found_by_id_its_start_or_site(store):
    for id_, site in (("abc1", "Wye"), ("abd2", "Usk"), ("xyz3", "Usk"), ("qqq4", "ab")):
        store.add(TROUT, {"site": site}, origin="test", id_=id_)
    assert [store.survey(name).id for name in ("abc1", "abd", "wye", "ab")] == ["abc1", "abd2", "abc1", "qqq4"]
    with pytest.raises(StoreError, match=r"fits 2 surveys.*abd2.*xyz3"):
        store.survey("Usk")
    with pytest.raises(StoreError, match="No survey"):
        store.survey("")


@pytest.mark.parametrize(
    "statement",
    ["PRAGMA user_version = 99", "INSERT INTO _sqlite_migrations (migration_set, name) VALUES ('fieldkit', 'm099')"],
)
def test_a_store_from_a_newer_release_is_refused_untouched(statement):
    open_store("fieldkit.db", create=True).close()
    sql(statement)
    before = Path("fieldkit.db").read_bytes()
    with pytest.raises(StoreError, match="newer fieldkit"):
        open_store("fieldkit.db", create=True)
    assert Path("fieldkit.db").read_bytes() == before


def test_a_migration_that_fails_leaves_the_store_as_it_was(store, monkeypatch):
    store.add(TROUT, COOL, origin="test")
    later = Migrations("fieldkit")

    @later()
    def m998_works(db):
        db.execute("ALTER TABLE survey ADD COLUMN more TEXT")

    @later()
    def m999_fails(db):
        db.execute("SELECT * FROM nowhere")

    before = Path("fieldkit.db").read_bytes()
    monkeypatch.setattr(schema, "migrations", later)
    monkeypatch.setattr("fieldkit.store.connection.FORMAT_VERSION", 999)
    with pytest.raises(StoreError, match="nowhere"):
        open_store("fieldkit.db")
    assert Path("fieldkit.db").read_bytes() == before


def test_a_damaged_store_gives_a_message(run, examples):
    data = Path("fieldkit.db").read_bytes()
    Path("fieldkit.db").write_bytes(data[:4096] + random.Random(1).randbytes(len(data) - 4096))
    assert "is damaged" in run("score", status=1).err


def test_a_format_1_store_opens_whole():
    """The file was written by release 0.1.0, and must never be regenerated."""
    shutil.copy(ROOT / "tests" / "stores" / "format-1.db", "fieldkit.db")
    expected = json.loads((ROOT / "tests" / "stores" / "format-1.json").read_text(encoding="utf-8"))
    with open_store("fieldkit.db") as store:
        entries = [entry for kind in ("survey", "site", "second") for entry in store.entries(deleted=True, kind=kind)]
        surveys = list(store.surveys(entry.id for entry in entries))
        assert check_log(store) > len(surveys)
        assert [store.rebuild(survey.id)[0] for survey in surveys] == surveys
    found = {s.id: [s.answers, s.conflicts, s.deleted, s.status] for s in surveys}
    assert found == expected
    totals = {survey.site: next(iter(Rulebook().score(survey).values())).value for survey in stored()}
    assert (totals["example-upland"], totals["example-creek"]) == (79, 98.5)


@pytest.mark.parametrize("reason", [None, "", 'a "b" \\ \n\x00\x7f Żółć \u2028 🐟'])
@pytest.mark.parametrize("parents", [[], ["b", "a"]])
def test_a_change_id_is_the_hash_of_standard_json(parents, reason):
    change = make_change("r", parents, {"k": "v"}, author="Ó'B", device="d", at="t", origin="o", reason=reason)
    head = json.dumps(["r", sorted(parents), "Ó'B", "d", "t", "o", reason], separators=(",", ":"), ensure_ascii=False)
    assert change.id == hashlib.sha256(f'{head}{{"k":"v"}}'.encode()).hexdigest()[:32]


@given(st.dictionaries(st.text(), st.none() | st.text()))
def test_the_json_that_ids_are_hashed_from_is_spelt_as_in_format_1(values):
    assert canonical(values) == json.dumps(values, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
