"""Keying at the measuring board."""

import pytest

from fieldkit.scoring.fishing import catch_rows
from fieldkit.store.forms import find_form
from fieldkit.store.settings import change_settings
from fieldkit.tui.board import keyer_for
from fieldkit.tui.draft import Draft
from fieldkit.tui.rescue import Safekeeper, leftovers
from fieldkit.tui.sheet import Sheet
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
    assert type_(keyer, "<enter>y").finished


def test_escape_from_an_unusual_fish_leads_back_to_the_board_and_names_the_fish_dropped(key):
    keyer = key("bt9\r131\r/80x2\r<escape>")
    assert "3 fish not entered: 131, 80x2. The / was dropped" in said(keyer)
    type_(keyer, "120<enter>")
    assert fish() == ["1 brown_trout 1 0.9 -", "1 brown_trout 1 12 -"]


def test_a_pass_that_ends_on_an_unusual_fish_still_ends(key):
    key("bt9/<ctrl+k>120\r")
    assert [row[0] for row in fish()] == ["1", "2"]


@pytest.mark.parametrize(("answer", "passes"), [("y", "4"), ("ny", "3"), ("NN", "2")])
def test_ending_on_an_empty_pass_asks_whether_it_was_run(key, answer, passes):
    keyer = key("bt9\r80\r<escape>/x6//\r\r\r")
    assert ("Pass 4 has no fish. Was it run?" in said(keyer), keyer.finished) == (True, False)
    assert (type_(keyer, answer).finished, saved()["passes"], keyer.unconfirmed_pass) == (True, passes, None)


@pytest.mark.parametrize(
    ("keys", "asks"),
    [("bt112 98", True), ("bt100 4", True), ("bt100 20", False), ("bu112 98", True), ("<f2>eel\r400 100", False)],
)
def test_a_weight_that_does_not_suit_the_length_is_asked_about(key, keys, asks):
    keyer = key(f"{keys}\r")
    assert ("Two fish need Enter" in said(keyer)) == asks
    type_(keyer, "<enter>90<enter>")
    assert (len(fish()), [name for name in saved() if name.startswith("accepted.")]) == (2, [])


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


def reopened(store):
    survey = stored()[0]
    return keyer_for(Draft(store, survey), f"catch.{len(catch_rows(survey)) + 1}.species")


@pytest.mark.parametrize(
    ("keys", "catches"),
    [("bt90\r/80\r//", "1, 1, 0, 1"), ("bt90\r///<ctrl+z>", "1, 0, 1"), ("//", "0, 0, 1"), ("bt90\r//\\", "1, 1")],
)
def test_empty_passes_still_count_when_the_survey_is_opened_again(key, store, keys, catches):
    key(keys)
    assert f"by pass {catches};" in tally(type_(reopened(store), "bt55<enter>"))


@pytest.mark.parametrize("passes", ["2", "3"])
@pytest.mark.parametrize("is_typed_first", [True, False])
def test_passes_that_were_typed_in_are_not_taken_as_started(key, store, passes, is_typed_first):
    keyer = key("y", at="fished")
    steps = [("passes", f"{passes}<enter><ctrl+z><ctrl+y>"), ("catch.1.species", "bt90<enter>")]
    for at, keys in steps if is_typed_first else reversed(steps):
        keyer.go(keyer.cursor.layout.cells[at])
        type_(keyer, keys)
    assert (keyer.pass_, saved()["passes"]) == (1, passes)

    keyer = type_(reopened(store), "55<enter>")
    assert f"Is this still pass 1 of {passes}?" in said(keyer) and len(fish()) == 1
    type_(keyer, "<escape>55<enter>")
    type_(reopened(store), "/66<enter>")
    assert [row[0] for row in fish()] == ["1", "1", "2"]


def test_the_first_fish_is_in_the_first_pass_however_many_are_planned(key, store):
    key("y", at="fished").draft.put({"passes": "3"}, "passes")
    type_(reopened(store), "bt90<enter>")
    assert fish() == ["1 brown_trout 1 9 -"]


@pytest.mark.parametrize(
    ("before", "after", "last"),
    [
        ("mi60\rbt14", "2", "1 brown_trout 1 14.2 -"),
        ("bt90\r<f8>25", "", "1 brown_trout 1 25 -"),
        ("bt90\r/80\r\\7", "0", "1 brown_trout 1 7 -"),
        ("bt14", "2", "1 brown_trout 1 14.2 -"),
    ],
)
def test_a_fish_that_is_put_back_keeps_its_species_pass_and_unit(key, store, before, after, last):
    type_(put_back(key(before), store), f"{after}<enter>")
    assert fish()[-1] == last


def test_a_fish_that_is_put_back_does_not_replace_one_keyed_meanwhile(key, store):
    keyer = key("mi60\rbt14")
    type_(reopened(store), "70<enter>")
    type_(put_back(keyer, store), "2<enter>")
    assert fish()[1:] == ["1 minnow 1 7 -", "1 brown_trout 1 14.2 -"]


def put_back(keyer, store):
    """Close the window, and take up its work in another."""
    safekeeper = Safekeeper(keyer)
    safekeeper.note()
    safekeeper.close(keep=True)
    [leftover] = leftovers(store.path, store)
    keyer = keyer_for(leftover.draft(store), leftover.work.at)
    leftover.resume(keyer)
    leftover.file.close(keep=False)
    return keyer


def test_passes_has_no_dot_since_keying_does_not_stop_there(key):
    lines = ["".join(text for text, _ in line) for line in Sheet(key("y", at="fished")).draw(80, 20)]
    dotted = [any("·" in line for line in lines if label in line) for label in ("Fishing method", "Passes")]
    assert dotted == [True, False]


def test_the_screen_gives_the_catch_by_pass_the_estimate_and_whether_to_stop(key):
    keyer = key("bux50\rbtx38\r")
    assert "brown trout: by pass 38; a minimum of 38" in tally(keyer)
    assert "brown trout: not falling;" in tally(type_(keyer, "/x40<enter>"))
    assert "not falling enough" in tally(type_(keyer, "<ctrl+z>x26<enter>/x12<enter>"))
    assert "by pass 38, 26, 12; estimate 91" in tally(keyer)
    assert "If pass 4 ends here, brown trout: falling enough to stop" in tally(type_(keyer, "/x3<enter>"))
