"""Keying when the store is locked, full, or open in another window."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from fieldkit.store import open_store
from fieldkit.store.forms import find_form
from fieldkit.tui.draft import Draft
from fieldkit.tui.keyer import Keyer
from fieldkit.tui.sheet import Sheet
from tests.conftest import stored
from tests.examples import COOL
from tests.tui.test_keying import said, saved, type_, values


def test_a_locked_store_is_shown_at_once_keeps_the_cells_and_can_be_retried(key, store):
    store.set_wait(0.01)
    keyer = key("BO")
    with closing(sqlite3.connect("fieldkit.db")) as other:
        other.execute("BEGIN EXCLUSIVE")
        assert "NOT SAVED: fieldkit.db is locked" in said(type_(keyer, "NO"))
        type_(keyer, "ECGP")
        assert (keyer.draft.flush(), keyer.draft.poll()) == (False, False)
        assert "*EC" in str(Sheet(keyer).draw(80, 12))
    assert values() == ["BO"]
    assert keyer.draft.flush()
    assert (values(), said(keyer)) == (["BO", "NO", "EC", "GP"], "")


def test_a_full_disk_is_shown_at_once_keeps_the_cells_and_can_be_retried(key, store):
    keyer = key("Wye<enter>", at="site")
    store.db.execute("PRAGMA max_page_count = 1")  # SQLite's own way to have no room to grow
    keyer.go(keyer.cursor.layout.cells["notes"])
    type_(keyer, "n" * 9000 + "<enter>P")
    assert ("is full" in said(keyer), saved()) == (True, {"site": "Wye"})
    store.db.execute("PRAGMA max_page_count = 100000")
    assert keyer.draft.flush()
    assert values() == ["Wye", "n" * 9000, "P"]


@pytest.fixture
def windows(store):
    survey = store.add(find_form("trout", None), COOL, origin="test")
    with open_store(Path("fieldkit.db")) as other:
        yield [Keyer(Draft(each, survey), "temperature") for each in (store, other)]


def test_two_windows_on_one_cell_keep_both_values(windows):
    one, two = windows
    type_(one, "10<enter>")
    assert "Both are kept" in said(type_(two, "11<enter>"))
    assert stored()[0].conflicts == {"temperature": ["10", "11"]}
    assert (one.draft.poll(), "Both are kept" in said(one)) == (True, True)
    type_(one, "<up>11<enter>")
    assert (stored()[0].conflicts, saved()["temperature"]) == ({}, "11")


def test_replacing_what_another_window_entered_is_announced_and_can_be_undone(windows):
    one, two = windows
    type_(one, "10<enter>0.9<enter>")
    type_(two, "<down><down><down>0.3<enter>")
    assert [saved()[key] for key in ("temperature", "velocity", "depth")] == ["10", "0.9", "0.3"]
    two.go(two.cursor.layout.cells["temperature"])
    assert "replaced 10 in Water temperature" in said(type_(two, "11<enter>"))
    type_(two, "<ctrl+z>")
    assert saved()["temperature"] == "10"


def test_keying_into_a_survey_deleted_elsewhere_loses_nothing(windows, store):
    store.set_deleted(stored()[0], True)
    assert (windows[1].draft.poll(), "deleted in another window" in said(windows[1])) == (True, True)
    type_(windows[1], "10<enter>")
    assert saved()["temperature"] == "10"
