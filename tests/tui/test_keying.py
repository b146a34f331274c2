"""What keys do in a form. Each test presses keys, then looks at what the store holds."""

import datetime
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fieldkit.store import open_store
from fieldkit.store.forms import find_form
from fieldkit.tui import messages
from fieldkit.tui.board import keyer_for
from fieldkit.tui.draft import Draft
from fieldkit.tui.keyer import Keyer
from fieldkit.tui.sheet import Sheet
from fieldkit.tui.starting import new_draft
from tests.conftest import stored
from tests.examples import FULL_RHS

GRID = "spot.1.left.material"


def type_(keyer, keys):
    """Characters as they are, and named keys in angle brackets."""
    for name, character in re.findall(r"<([a-z0-9+]{2,})>|(.)", keys):
        keyer.press(name or character)
    return keyer


def saved():
    return stored()[-1].answers


def values():
    """The saved answers, in keying order."""
    survey = stored()[-1]
    return [survey.answers[cell.key] for cell in survey.form.fields_for(survey.answers) if cell.key in survey.answers]


def said(keyer):
    return " ".join("".join(text for text, _ in line).strip() for line in messages.message_lines(keyer, 400))


def test_codes_need_no_enter_in_either_case_and_optional_cells_are_skipped(key, store):
    keyer = key("boNO ec GPrpnonoEA")
    assert values() == ["BO", "NO", "EC", "GP", "RP", "NO", "NO", "EA"]
    assert keyer.cell.key == "spot.1.right.mods"
    assert [len(change.values) for change in store.changes(keyer.draft.survey.id)[1:]] == [1] * 7


def test_plus_adds_to_the_cell_just_filled(key):
    assert key("EAem+rs+pb-").cell.key == "spot.1.substrate"
    assert values() == ["EA", "RS+PC(B)+EM", "NO"]


def test_plus_after_a_move_adds_to_the_cell_under_the_cursor(key):
    key("EARSEC<up><up><up>+RI")
    assert values() == ["EA", "RS+RI", "EC"]


def test_polish_codes_can_be_typed(key):
    key("MOUM+PRNOBOWA")
    assert values() == ["CC", "RS+RI", "NO", "BO", "RP", "MO"]


def test_ditto_and_copying_the_previous_spot_check(key):
    keyer = key("BORS+RIECGPRP<home><down><right>")
    type_(keyer, 'EA"<down><down>SA<up><up><up><up>=')
    assert [
        saved()[f"spot.2.{row}"] for row in ("left.material", "left.mods", "left.features", "substrate", "flow")
    ] == ["EA", "RS+RI", "EC", "SA", "RP"]
    assert keyer.cell.key == "spot.2.channel_mods"  # the first cell that had nothing to copy


def test_filling_a_row_keeps_answers_spares_column_11_and_is_then_stepped_over(key):
    keyer = key("BO", at="spot.5.substrate")
    keyer.go(keyer.cursor.layout.cells["spot.2.substrate"])
    type_(keyer, "GP>")
    assert values() == ["GP"] * 3 + ["BO"] + ["GP"] * 5
    keyer.go(keyer.cursor.layout.cells["spot.3.left.features"])
    assert type_(keyer, "NO").cell.key == "spot.3.flow"


@pytest.mark.parametrize(
    ("at", "keys", "expected", "lands"),
    [
        ("spot.1.veg.mosses", "P*", ["P", *"-" * 9], "spot.2.left.material"),
        ("spot.10.veg.mosses", "!", ["NV"] * 10, "extra_substrates"),
        ("land_use.left.BL", "-E*", ["-", "E", *"-" * 17], "land_use.right.BL"),
        ("structure.weirs.major", "*", ["0"] * 20, "realigned"),
        ("special.braided", "*", ["-"] * 21, "choked"),
    ],
)
def test_the_rest_of_a_section(key, at, keys, expected, lands):
    assert key(keys, at).cell.key == lands
    assert values() == expected


def test_undo_and_redo_are_saved_as_new_changes(key, store):
    keyer = key("P*<ctrl+z>", at="spot.1.veg.mosses")
    assert (values(), keyer.cell.key) == (["P"], "spot.1.veg.emergent_herbs")
    type_(keyer, "<ctrl+z><ctrl+z><ctrl+y><ctrl+y><ctrl+y>")
    assert len(values()) == 10
    assert [c.origin for c in store.changes(keyer.draft.survey.id)] == [
        "keyed",
        "keyed",
        "undo",
        "undo",
        "redo",
        "redo",
    ]


def test_a_wrong_code_is_refused_in_place_and_says_why(key):
    keyer = key("BOZZ")
    assert (keyer.cell.key, values()) == ("spot.1.left.mods", ["BO"])
    assert "'ZZ' is not a code here" in said(keyer)


@pytest.mark.parametrize("correction", ["<backspace>RS", "<backspace><backspace>RS", "<escape>RS", "RS"])
def test_a_wrong_code_can_be_retyped_in_any_natural_way(key, correction):
    key(f"BOZZ{correction}EC")
    assert values() == ["BO", "RS", "EC"]


def test_backspace_keeps_a_right_first_letter(key):
    key("BZ<backspace>O")
    assert values() == ["BO"]


def test_heads_down_typing_goes_past_a_wrong_code_where_that_is_plain(key):
    keyer = key("ZZNOECGP")
    assert saved() == {"spot.1.left.mods": "NO", "spot.1.left.features": "EC", "spot.1.substrate": "GP"}
    assert "ZZ is not a code for Left bank material, spot-check 1" in said(keyer)


def test_keys_are_held_where_they_could_belong_to_either_cell(key):
    keyer = key("BOZZNOGPRP")  # NO fits both the modification and the feature
    assert (values(), "6 keys held" in said(keyer)) == (["BO"], True)
    type_(keyer, "<backspace>RS+RI<ctrl+k>")
    assert values() == ["BO", "RS+RI", "NO", "GP", "RP"]


def test_held_keys_can_be_entered_leaving_the_gap(key):
    key("PXE-<ctrl+k>", at="feature.FF")
    assert saved() == {"feature.FF": "P", "feature.BW": "E", "feature.UW": "-"}


def test_no_wrong_code_anywhere_in_a_spot_check_shifts_another(key):
    right = {k: v for k, v in FULL_RHS[1].items() if k.startswith("spot.1.")}
    for wrong in right:
        for slip in ("X" * len(right[wrong][:2]), "X", "XXX"):
            keyer = key("".join(slip if k == wrong else value for k, value in right.items()))
            assert keyer.draft.answers.items() <= right.items()
        keyer = key("".join("X" * len(value[:2]) if k == wrong else value for k, value in right.items()) + "<ctrl+k>")
        assert keyer.draft.answers == {k: v for k, v in right.items() if k != wrong}


def test_a_wrong_addition_is_refused_whole(key):
    keyer = key("BO+CO")
    assert "takes one code" in said(keyer)
    type_(keyer, "NO+RS")
    assert (values(), "NO stands alone" in said(keyer)) == (["BO", "NO"], True)


def test_numbers_use_the_one_parser(key):
    keyer = key("1,5<enter>nan<enter>7<enter>", at="temperature", form="trout")
    assert (saved(), "'nan' is not a number" in said(keyer)) == ({"temperature": "1.5"}, True)


def test_an_unusual_value_is_saved_at_once_and_asks_once(key):
    keyer = key("28<enter>", at="temperature", form="trout")
    assert (saved(), "outside the usual 0 to 25" in said(keyer)) == ({"temperature": "28"}, True)
    type_(keyer, "<enter><up>28<enter>")
    assert (keyer.halt, keyer.cell.key, saved()["accepted.unusual.temperature"]) == (
        None,
        "velocity",
        "Confirmed at entry",
    )
    type_(keyer, "<up>38<enter>")
    assert keyer.halt
    type_(keyer, "<backspace><backspace>18<enter>")
    assert saved() == {"temperature": "18"}


def test_whole_words_can_be_typed_too(key):
    key("averagestonenaturalsteeppresentabsent-p", at="hiding", form="trout")
    assert values() == ["average", "stone", "natural", "steep", "present", "absent", "absent", "present"]


def test_qhei_tick_rules(key):
    assert key("1+2321+3", "channel.sinuosity", "qhei").halt.asking  # two ticks that are not neighbours
    assert key("5", "pool.depth", "qhei").cell.key == "riffle.none"
    assert key("y", "riffle.none", "qhei").cell.key == "gradient.ft_mi"
    assert key("n3", "riffle.none", "qhei").cell.key == "gradient.ft_mi"
    assert key("n3+2", "riffle.none", "qhei").cell.key == "riffle.run_depth"
    key('1+2"', "riparian.left.erosion", "qhei")
    assert saved() == {"riparian.left.erosion": "none+moderate", "riparian.right.erosion": "none+moderate"}


def test_rows_grow_as_they_are_typed_where_there_is_no_board(key):
    keyer = key('ye2<enter>bt3<enter>12<enter>"1<enter><enter><f2>Barbel<enter>2<enter><enter>', "fished", "trout")
    assert values() == ["yes", "electrofishing", "2", "brown_trout", "3", "12", "brown_trout", "1", "Barbel", "2"]
    assert type_(keyer, "<enter>").finished
    assert key("n", "fished", "trout").finished


def test_enter_passes_over_a_usual_answer_and_only_ditto_enters_it(key):
    key("<enter>5<enter>", "sampled_length", "trout")
    assert saved() == {"transect_width": "5"}
    key('"', "sampled_length", "trout")
    assert saved() == {"sampled_length": "100"}


@pytest.mark.parametrize("note", ["[left bank]", "[/]", "Łódź", "=1+1", '"quoted" *star* > !', "+5 cm", "-"])
def test_notes_are_text(key, note):
    key(f"-{note}<enter>", at="animals")
    assert saved() == {"animals": "-", "notes": note}


def test_editing_and_abandoning_a_text(key):
    keyer = key("Wye uper<left><left>p<enter><up><f2><home>R. <enter><up>oops<escape>", at="site")
    assert (saved(), keyer.cell.key) == ({"site": "R. Wye upper"}, "site")


def test_a_note_left_unfinished_is_saved_and_undone_as_one(key):
    keyer = key("first<enter><up>a long", at="site")
    keyer.park()
    assert saved() == {"site": "a long"}
    type_(keyer, " note<enter><ctrl+z>")
    assert saved() == {"site": "first"}
    type_(keyer, "again").park()
    type_(keyer, "<escape>")
    assert saved() == {"site": "first"}


def test_a_draft_resumes_at_its_first_gap_and_ctrl_n_finds_the_next(store):
    answers = {k: v for k, v in FULL_RHS[0].items() if k not in ("spot.4.flow", "alders")}
    keyer = Keyer(Draft(store, store.add(find_form("rhs", None), answers, origin="test")))
    assert [keyer.cell.key, *(type_(keyer, "<ctrl+n>").cell.key for _ in "12")] == [
        "spot.4.flow",
        "alders",
        "spot.4.flow",
    ]


def test_date_and_surveyor_carry_over_but_observations_never_do(key):
    key("Wye<enter>2026-05-04<enter>Jo<enter>Usk<enter><enter>12<enter>", at="site", form="trout")
    key("", at="site")
    assert len(stored()) == 1  # opening a form saves nothing
    key("Teme<enter>", at="site", form="trout")
    assert saved() == {"site": "Teme", "date": "2026-05-04", "surveyor": "Jo"}


def test_someone_keying_on_the_day_is_offered_today_the_next_morning(key, store, monkeypatch):
    survey = key("Wye<enter>2026-05-04<enter>", at="site").draft.survey
    noon = datetime.datetime(2026, 5, 4, 12).astimezone().isoformat()
    monkeypatch.setattr(store, "last_keyed", lambda: (survey, noon))
    assert key("").draft.answers["date"] == datetime.date.today().isoformat()


KEYS = [
    *'bonepygrsa120-+"=>*!,. ',
    *["enter", "tab", "shift+tab", "backspace", "delete", "escape", "f2", "up", "down", "left", "right", "home", "end"],
    *["pageup", "pagedown", "ctrl+z", "ctrl+y", "ctrl+k", "ctrl+n", "BO", "NO", "bt", "ZZ", "99", "/", "\\", "x", "f8"],
    *["EC", "CH", "RI"],
]


@given(
    st.sampled_from(
        [
            *(("rhs", at) for at in (GRID, "photo.1.spot", "feature.FF", "count.riffles")),
            ("qhei", "cover.amount"),
            ("trout", "catch.1.species"),
        ]
    ),
    st.lists(st.sampled_from(KEYS), min_size=40, max_size=120),
)
def test_after_any_keys_the_store_holds_what_the_screen_shows(tmp_path_factory, start, keys):
    with open_store(tmp_path_factory.mktemp("keys") / "s.db", create=True) as store:
        keyer = keyer_for(new_draft(store, find_form(start[0], None)), start[1])
        sheet = Sheet(keyer)
        for key in keys:
            for each in key if len(key) == 2 and key not in ("f2", "f8", "up") else [key]:
                keyer.press(each)
            assert any(style in ("cursor", "error") for line in sheet.draw(80, 12)[1:] for _, style in line)
        survey = keyer.draft.survey
        assert survey.answers == (store.rebuild(survey.id)[0].answers if survey.heads else {})
        assert all(survey.form.find(key).parse(value) == value for key, value in survey.answers.items())


def test_held_keys_that_were_meant_for_another_screen_are_not_entered(key):
    keyer = key("PXE<ctrl+g>PP", at="feature.FF")
    keyer.screen_keys.add("ctrl+g")
    type_(keyer, "<ctrl+k>")
    assert (saved(), "not entered" in keyer.message) == ({"feature.FF": "P", "feature.BW": "E"}, True)


WIDTH, DEPTH = "dimension.water_width_m", "dimension.water_depth_m"


@pytest.mark.parametrize("enter", ["", "<enter>"])
@pytest.mark.parametrize("backspaces", [2, 3, 6])
def test_correcting_a_depth_never_changes_the_width(key, enter, backspaces):
    key(f"5.2<enter>35{enter}{'<backspace>' * backspaces}.35<enter>", WIDTH)
    assert saved() == {WIDTH: "5.2", DEPTH: "0.35"}


@pytest.mark.parametrize(
    ("keys", "depth"),
    [
        ("<backspace>0.7<enter>", "0.7"),  # back to it, and type over it
        ("<backspace><backspace>7<enter>", "0.47"),
        ("<backspace>" * 9 + ".7<enter>", "0.7"),
        ("<backspace><backspace><escape>", "0.45"),
        ("<backspace>" * 5 + "<enter>", None),
    ],
)
def test_backspace_in_a_number_that_was_entered_edits_that_number(key, keys, depth):
    key(f"5.2<enter>0.45<enter>{keys}", WIDTH)
    assert (saved()[WIDTH], saved().get(DEPTH)) == ("5.2", depth)


def test_erasing_a_text_or_a_refused_code_stops_at_its_own_cell(key):
    key("Wye<enter>2026-05-04<enter>Joe" + "<backspace>" * 5 + "Bo<enter>", "site")
    assert values() == ["Wye", "2026-05-04", "Bo"]
    key("BOZZ" + "<backspace>" * 4 + "RS")
    assert [saved()[GRID], saved()["spot.1.left.mods"]] == ["BO", "RS"]


@pytest.mark.parametrize("giving_up", ["<backspace><escape>", "<delete>", "<ctrl+z>"])
def test_giving_up_on_an_unusual_value_that_was_there_already_undoes_no_other_cell(key, giving_up):
    key(f"35<enter><escape><shift+tab>5.2<enter>35<enter>{giving_up}", DEPTH)
    assert saved() == {WIDTH: "5.2", DEPTH: "35"}
