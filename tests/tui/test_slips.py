"""Keying by name, shifting a run, resuming, and what a slip costs."""

import random
import statistics

import pytest

from benchmarks.slips import Session, slips
from fieldkit.store.forms import find_form
from fieldkit.store.settings import change_settings
from fieldkit.survey.definition import parse_form
from fieldkit.team.second_entry import second_entry
from fieldkit.tui.board import keyer_for
from fieldkit.tui.draft import Draft
from fieldkit.tui.sheet import Sheet
from fieldkit.tui.shifting import make_shift, try_shift
from fieldkit.tui.starting import new_draft
from fieldkit.tui.ticklists import tick_lists
from tests.conftest import stored
from tests.examples import FULL_RHS, RHS
from tests.tui import typist
from tests.tui.test_keying import said, saved, type_
from tests.tui.test_screens import opened

H, K, SPOT = "land_use.left.BL", "feature.FF", "spot.1.left.material"


@pytest.fixture
def key(store):
    return lambda keys, at, form="rhs": type_(keyer_for(new_draft(store, find_form(form, None)), at), keys)


def ticks():
    return {key.split(".", 1)[1]: value for key, value in saved().items() if value not in ("-", "0")}


def test_a_slip_stores_at_most_one_wrong_value_in_each_part_and_takes_no_more_keys(store):
    outcomes = slips(store, "rhs", RHS, typist.parts_by_name, every=11)
    assert len(outcomes) == 5
    assert max(statistics.mean(outcome.wrong for outcome in part) for part in outcomes.values()) <= 1
    assert all(len(typist.worked_example(each)) <= most for each, most in zip(RHS, (438, 478, 499), strict=True))


def test_the_qheis_ticks_are_keyed_by_their_letters_digits_or_words(key):
    cells = [f"channel.{name}" for name in ("sinuosity", "development", "channelization", "stability")]
    for keys in ("hh+megdrglw", "1+2233", "high+moderategoodrecoveringlow"):
        answers = key(keys, cells[0], "qhei").draft.answers
        assert [answers[cell] for cell in cells] == ["high+moderate", "good", "recovering", "low"]


@pytest.mark.parametrize("keys", ["hhgrglw", "hhggdrglw", "hhdrglw", "hhhgdrglw"])
def test_a_slip_in_the_qheis_letters_is_refused_before_it_shifts_anything(key, keys):
    keyer = key(keys, "channel.sinuosity", "qhei")
    assert (bool(keyer.halt), keyer.draft.answers) == (True, {"channel.sinuosity": "high"})


def test_the_measure_counts_every_cell_that_a_dropped_key_shifts(store):
    session = Session(store, "rhs")
    session.type(f"{typist.GO_TO}feature.FF{typist.ENTER}-P-E")  # for --P-E
    right = {"feature.FF": "-", "feature.CH": "-", "feature.BW": "P", "feature.UW": "-", "feature.RP": "E"}
    assert session.outcome(right) == (3, 1, False)


@pytest.mark.parametrize(
    ("at", "keys", "expected", "cells", "lands"),
    [
        (H, "IGe th*", {"left.IG": "E", "left.TH": "P"}, 19, "land_use.right.BL"),
        (H, "pge<enter>nvp<enter>bl*", {"left.PG": "E", "left.NV": "P", "left.BL": "P"}, 19, "land_use.right.BL"),
        (H, "igetl<backspace><backspace>th*", {"left.TH": "P"}, 19, "land_use.right.BL"),
        (H, "ig*<ctrl+z>*", {"left.IG": "P"}, 19, "land_use.right.BL"),
        (H, "ixe<backspace>g<ctrl+k>*", {"left.IG": "E"}, 19, "land_use.right.BL"),
        (K, "ecffechpbw", {"EC": "P", "FF": "E", "CH": "P", "BW": "P"}, 4, "feature.BW"),
        (K, "pe-sme", {"FF": "P", "CH": "E", "SM": "E"}, 4, "feature.SM"),
        ("count.riffles", "ri12<enter>vppo3*", {"riffles": "12", "pools": "3", "veg_point_bars": "1"}, 4, None),
        ("structure.weirs.major", "cu4brmi*", {"culverts": "4", "bridges.minor": "1"}, 20, "realigned"),
        ("special.braided", "ot*", {"other": "P"}, 21, "special.other_details"),
    ],
)
def test_a_list_is_keyed_by_name(key, at, keys, expected, cells, lands):
    keyer = key(keys, at)
    assert (ticks(), len(saved()), keyer.cell.key) == (expected, cells, lands or "structure.weirs.major")


@pytest.mark.parametrize("form", ["rhs", "qhei", "trout"])
def test_any_names_in_any_order_with_any_answers_are_read_as_meant(store, form):
    random_state, draft = random.Random(18), new_draft(store, find_form(form, None))
    lists = {tuple(each.keys_by_name): each for each in tick_lists(draft.survey.form).values() if each.codes}
    assert lists
    for each in list(lists.values()) * 8:
        keyer, keys, meant = keyer_for(draft.trial(), each.keys[0]), "", {}
        for name in random_state.sample(list(each.keys_by_name), len(each.keys)):
            code = random_state.choice([None, *each.codes.codes])
            keys += name + (code.typed if code else "")
            meant[each.keys_by_name[name]] = code.value if code else each.present
        assert type_(keyer, keys).draft.answers == meant, keys


def test_a_list_that_was_not_ended_takes_no_ditto_and_a_refused_name_leaves_a_gap(key):
    assert "this list is still open" in said(key('mo"', "spot.2.veg.mosses")).lower()
    keyer = key("igzzeth*<ctrl+k>", H)
    assert (ticks(), len(saved()), keyer.cell.key) == ({"left.IG": "P", "left.TH": "P"}, 18, "land_use.right.BL")


def test_a_row_can_be_filled_from_a_name(key):
    keyer = key("ale>mo*", "spot.1.veg.mosses")
    assert (saved()["spot.9.veg.algae"], saved()["spot.1.veg.mosses"]) == ("E", "P")
    assert keyer.cell.key == "spot.2.left.material"


def test_a_teams_own_form_has_names_and_shows_them(store):
    definition = """
        format = 1
        name = "pond"
        version = 1
        title = "Pond"
        codes.seen = { list = [["-", "absent"], ["P", "present"], ["E", "extensive"]], absent = "-" }
        codes.plant.list = [["LM", "duckweed"], ["PE", "pepper"], ["water_lily", "lily"], ["7", "reed"], ["8", "reed"]]
        [[section]]
        title = "Pond"
        field = [
            { key = "site", label = "Site" },
            { key = "date", label = "Date", type = "date" },
            { key = "surveyor", label = "Surveyor" },
            { key = "plant.{plant}", each = "plant", label = "Plant", codes = "seen", need = "optional" },
        ]
    """
    form = parse_form(definition, "pond.toml")
    names = list(tick_lists(form)["plant.LM"].keys_by_name)
    assert (len(set(names)), "PE" in names) == (5, False)
    keyer = type_(keyer_for(new_draft(store, form), "plant.LM"), "wlelm*")
    assert (ticks(), len(saved())) == ({"water_lily": "E", "LM": "P"}, 5)
    assert any("WL Lily" in "".join(text for text, _ in line) for line in Sheet(keyer).draw(80, 12))


def test_a_refusal_shows_the_cells_just_filled_on_the_page_before(key):
    keyer = key("-pz", "veg.submerged_fine")
    assert keyer.cell.section.page == "3"
    assert "Just filled:  Submerged fine -  Filamentous algae P" in said(keyer)
    assert "^R shifts" in said(keyer)


def shift(keyer, at, *, onward):
    place = [stroke.start.key for stroke in keyer.strokes].index(at)
    make_shift(keyer, try_shift(keyer, keyer.strokes[place:], onward=onward), at)
    return keyer


def test_a_run_with_a_dropped_key_is_shifted_on_and_keying_returns_from_the_gap(key):
    keyer = shift(key("-p-e*-p", H), "land_use.left.BP", onward=True)
    assert keyer.cell.key == "land_use.left.BP"
    type_(keyer, "ee")
    assert ticks() == {"left.BP": "E", "left.CW": "P", "left.SH": "E", "right.BP": "P", "right.CW": "E"}


def test_a_shift_back_is_one_step_to_undo(key):
    keyer = shift(key("--ppe", K), "feature.UW", onward=False)
    assert (ticks(), keyer.cell.key) == ({"BW": "P", "UW": "E"}, "feature.RP")
    type_(keyer, "<ctrl+z>")
    assert ticks() == {"BW": "P", "UW": "P", "RP": "E"}


def test_a_shift_mends_a_qhei_run_with_its_second_ticks_and_held_keys(key):
    keyer = key("1+222 1 1+2 1 1+2 2 1 1 9", "channel.sinuosity", "qhei")  # 2 was doubled
    shift(keyer, "channel.channelization", onward=False)
    slipped = keyer.draft.answers
    assert slipped == key("1+22 1 1+2 1 1+2 2 1 1 9", "channel.sinuosity", "qhei").draft.answers
    assert len(slipped) == 9


async def test_the_shift_is_offered_after_a_refusal_and_works_dittos_out_afresh():
    first, second = "bononobobwnorobononomhusscblmo*", 'be""bech"eb+robe"""{}"""ale*'
    async with opened(form="rhs") as screen:
        assert "^R shifts" in await screen.type(f"<ctrl+g>{SPOT}\r{first}{second.format('b')}")
        assert "then fit" in await screen.type("<ctrl+r><up><up><up>")
        await screen.type('<enter>"ea')
    column = [value for key, value in sorted(saved().items()) if key.startswith("spot.2.") and "_veg" in key]
    assert column == ["B", "U", "S", "C"]
    assert [saved()[key] for key in ("spot.2.veg.algae", "spot.3.left.material")] == ["E", "EA"]


@pytest.mark.parametrize(
    ("at", "keys", "form", "resumes"),
    [
        (SPOT, "bonono", "rhs", "spot.1.substrate"),
        (SPOT, "bonono<ctrl+z>", "rhs", "spot.1.left.features"),
        (SPOT, "bono>", "rhs", "spot.1.left.features"),
        (H, "ige", "rhs", H),
        (H, "ige*", "rhs", "land_use.right.BL"),
        ("temperature", "9<enter><enter>0.3<enter>", "trout", "width"),
        ("fished", "yebt112<enter>x20<enter>", "trout", "catch.3.length_cm"),
    ],
)
def test_keying_resumes_where_it_stopped(key, store, at, keys, form, resumes):
    key(keys, at, form)
    assert keyer_for(Draft(store, stored()[0])).cell.key == resumes


def test_a_second_entry_resumes_where_it_stopped(store):
    survey = store.add(find_form("rhs", None), FULL_RHS[0], origin="test")
    type_(keyer_for(Draft(store, second_entry(store, survey)), SPOT), "bono")
    assert keyer_for(Draft(store, second_entry(store, survey))).cell.key == "spot.1.left.features"


def test_one_setting_makes_keying_stop_at_optional_fields(key, store):
    assert key("c", "surveyed_from").cell.key == "valley.form"
    change_settings(store, {"stop_at_optional": "yes"})
    assert key("c", "surveyed_from").cell.key == "map.altitude_m"
    assert key("y", "recreation.pool_depth", "qhei").cell.key == "pass.first.stage"
    assert key("bonono", SPOT).cell.key == "spot.1.substrate"  # only a cliff can be sandy


async def test_the_setting_is_changed_from_the_form(run):
    async with opened(form="qhei") as screen:
        assert "stops at optional fields too" in await screen.type("<ctrl+e>")
        assert "Affiliation: optional" in await screen.type("Wye\r2026-05-04\rJo\r")
    assert run("settings", "--json").json["stop_at_optional"] == "yes"
