"""Choosing between two laptops' guesses observes nothing."""

import pytest

from fieldkit.store.forms import find_form
from fieldkit.store.history import resolve
from fieldkit.tui.draft import Draft
from fieldkit.tui.side_by_side import conflicts_of

KEY, MARK, CHANCES = "temperature", "inferred.temperature", "inferred.chances.temperature"


def guess(value, confidence):
    return {KEY: value, MARK: confidence, CHANCES: f'{{"{value}": {confidence}}}'}


@pytest.mark.parametrize(
    ("other", "chosen", "expected"),
    [
        (guess("15", "0.8"), "12", guess("12", "0.6")),
        (guess("15", "0.8"), "15", guess("15", "0.8")),
        (guess("15", "0.8"), "13", {KEY: "13"}),
        ({KEY: "15"}, "15", {KEY: "15"}),
        ({KEY: "15"}, "12", guess("12", "0.6")),
    ],
)
def test_a_chosen_value_keeps_its_own_notes(store, other, chosen, expected):
    start = store.add(find_form("trout", store), {"site": "a"}, origin="test")
    store.edit(start, guess("12", "0.6"), origin="inferred")
    in_conflict = store.edit(start, other, origin="test")
    resolve(store, in_conflict, {KEY: chosen})
    (settled,) = store.rebuild(start.id)
    assert (settled.answers, settled.conflicts) == ({"site": "a"} | expected, {})
    assert store.survey(start.id).answers == settled.answers


def test_so_does_one_that_is_chosen_on_the_screen(store):
    start = store.add(find_form("trout", store), {"site": "a"}, origin="test")
    store.edit(start, guess("12", "0.6"), origin="inferred")
    (dispute,) = conflicts_of(Draft(store, store.edit(start, guess("15", "0.8"), origin="inferred")))
    dispute.sides[1].choose()
    assert store.rebuild(start.id)[0].answers == {"site": "a"} | guess("15", "0.8")
