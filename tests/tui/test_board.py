"""Keying at the measuring board."""

import pytest

from fieldkit.scoring.fishing import catch_rows
from fieldkit.store.forms import find_form
from fieldkit.store.settings import change_settings
from fieldkit.tui.board import keyer_for
from fieldkit.tui.draft import Draft
from fieldkit.tui.starting import new_draft
from fieldkit.tui.tally import Tally
from tests.conftest import stored
from tests.tui.test_keying import said, saved, type_


@pytest.fixture
def key(store):
    def key(keys, at="catch.1.species"):
        return type_(keyer_for(new_draft(store, find_form("trout", None)), at), keys.replace("\r", "<enter>"))

    return key


def fish():
    """Each row's pass, species, count, length and weight."""
    names = ("pass", "species", "count", "length_cm", "weight_g")
    return [" ".join(row.get(name, "-") for name in names) for row in catch_rows(stored()[-1]).values()]


def tally(keyer):
    return " ".join("".join(text for text, _ in line) for line in Tally(keyer).lines(79, 2))


def test_a_fish_is_its_length_and_enter_and_one_key_starts_the_next_pass(key):
    keyer = key("yebt112\r143 30\r/98\rbu61x3\rx12\r<f2>Brook trout\r150+31.5/", at="fished")
    assert fish() == [
        "1 brown_trout 1 11.2 -",
        "1 brown_trout 1 14.3 30",
        "2 brown_trout 1 9.8 -",
        "2 bullhead 3 6.1 -",
        "2 bullhead 12 - -",
        "2 Brook trout 1 15 31.5",
    ]
    assert (saved()["passes"], type_(keyer, "<enter>").finished) == ("3", False)
    assert type_(keyer, "<enter>").finished


def test_a_species_alone_stores_no_fish_and_undo_takes_back_a_whole_one(key):
    key('bubt112\r"120\r<ctrl+z>eel')
    assert (fish(), saved()["fished"]) == (["1 brown_trout 1 11.2 -"] * 2, "yes")


@pytest.mark.parametrize("back", ["\\", "<ctrl+z>"])
def test_a_pass_started_by_mistake_is_not_left_as_a_zero(key, back):
    key(f"bt112\r/{back}90\r")
    assert (fish()[-1], saved()["passes"]) == ("1 brown_trout 1 9 -", "1")


def test_lengths_in_centimetres_by_key_or_setting(key, store):
    keyer = key("bt11.5\r")
    assert "not whole millimetres" in said(keyer)
    type_(keyer, "<escape><f8>11.5<enter>90mm<enter>")
    assert fish() == ["1 brown_trout 1 11.5 -", "1 brown_trout 1 9 -"]
    change_settings(store, {"board_unit": "cm"})
    key("bt21\r")
    assert fish() == ["1 brown_trout 1 21 -"]


def test_corrections_are_in_millimetres_too_and_lead_back_to_the_board(key):
    keyer = key("bt12\r")
    assert "Unusual" in said(keyer)
    type_(keyer, "<backspace>20<enter>143<enter><backspace><backspace>5<enter>99<enter>")
    assert [row.split()[3] for row in fish()] == ["12", "14.5", "9.9"]
    type_(keyer, "<up><up><left><left><delete>")
    assert [row.split()[3] for row in fish()] == ["12", "9.9"]


@pytest.mark.parametrize("keys", ["112\r", "bt90\r<ctrl+z>zz<ctrl+k>112\r"])
def test_a_length_never_goes_to_a_species_that_was_not_meant(key, keys):
    keyer = key(keys)
    assert ("No species is chosen" in said(keyer), catch_rows(keyer.draft.survey)) == (True, {})


def test_the_species_and_pass_carry_on_when_the_survey_is_opened_again(key, store):
    key("bu61\r/")
    type_(keyer_for(Draft(store, stored()[0]), "catch.2.species"), "55<enter>")
    assert fish()[-1] == "2 bullhead 1 5.5 -"


def test_the_screen_gives_the_catch_by_pass_the_estimate_and_whether_to_stop(key):
    keyer = key("bux50\rbtx38\r")
    assert "brown trout: by pass 38; a minimum of 38" in tally(keyer)
    assert "brown trout: not falling;" in tally(type_(keyer, "/x40<enter>"))
    assert "not falling enough" in tally(type_(keyer, "<ctrl+z>x26<enter>/x12<enter>"))
    assert "by pass 38, 26, 12; estimate 91" in tally(keyer)
    assert "If pass 4 ends here, brown trout: falling enough to stop" in tally(type_(keyer, "/x3<enter>"))
