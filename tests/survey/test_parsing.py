import pytest

from fieldkit.errors import AmbiguousError, AnswerError
from fieldkit.store.forms import find_form
from fieldkit.survey.dates import day_order_of, parse_date, parse_time
from fieldkit.survey.numbers import format_number, parse_number
from fieldkit.survey.positions import parse_position


@pytest.mark.parametrize(
    ("text", "number"),
    [
        *[("1.5", "1.5"), ("1,5", "1.5"), (" 0,125 ", "0.125"), ("1.500", "1.5"), ("12.0", "12"), ("100", "100")],
        *[("1 500", "1500"), ("1,500.5", "1500.5"), ("1.500,5", "1500.5"), ("1,500,000", "1500000")],
        *[("\u22123.2", "-3.2"), ("-0", "0"), (".5", "0.5"), ("1e-3", "0.001"), ("1234,567", "1234.567")],
    ],
)
def test_numbers_as_people_write_them(text, number):
    assert format_number(parse_number(text)) == number


@pytest.mark.parametrize("text", ["nan", "inf", "1_0", "1,5,0", "1.2.3", "", "-", "1e999", "0x10", "9" * 50])
def test_what_is_not_a_number(text):
    with pytest.raises(AnswerError, match="not a number"):
        parse_number(text)


def test_a_comma_before_three_figures_is_never_guessed():
    with pytest.raises(AmbiguousError, match=r"1\.5 or 1500"):
        parse_number("1,500")
    assert (parse_number("1,500", comma="decimal"), parse_number("1,500", comma="thousands")) == (1.5, 1500)


@pytest.mark.parametrize(
    "text",
    [
        *["2026-06-15", "2026/6/15", "20260615", "15/06/2026", "6/15/2026", "15.06.26", "15 June 2026", "15-Jun-26"],
        *["June 15th, 2026", "Mon 15 Jun 2026", "2026-06-15 00:00:00", "2026-06-15T09:30:00Z", "15/06/2026 9:30 am"],
    ],
)
def test_dates_as_people_write_them(text):
    assert parse_date(text) == "2026-06-15"


@pytest.mark.parametrize("text", ["2026-02-30", "13/13/2026", "15 Ju 2026", "June", "0026-06-15x", "46188", "1/0/2026"])
def test_what_is_not_a_date(text):
    with pytest.raises(AnswerError, match="date"):
        parse_date(text)


def test_day_order_is_never_guessed():
    with pytest.raises(AmbiguousError, match="3 April or 4 March"):
        parse_date("03/04/2026")
    assert parse_date("03/04/2026", day_first=False) == "2026-03-04"
    assert parse_date("04/04/2026") == "2026-04-04"
    assert day_order_of(["03/04/2026", "25/04/2026"]).day_first is True
    assert day_order_of(["03/04/2026", "04/25/2026"]).day_first is False
    assert day_order_of(["25/04/2026", "04/25/2026", "04/26/2026"]).day_first is False


@pytest.mark.parametrize(
    ("text", "time"), [("930", "09:30"), ("2:05 pm", "14:05"), ("12:10am", "00:10"), ("14.30", "14:30")]
)
def test_times(text, time):
    assert parse_time(text) == time


@pytest.mark.parametrize(
    ("text", "x", "y", "epsg"),
    [
        ("TQ0263898978", 502_638, 198_978, 27700),
        ("tq 026 989", 502_600, 198_900, 27700),
        ("NN 1667 7128", 216_670, 771_280, 27700),
        ("HU 396 753", 439_600, 1_175_300, 27700),  # Shetland
        ("SV 000 000", 0, 0, 27700),
        ("O 15904 34671", 315_904, 234_671, 29903),
        ("H 500 500", 250_000, 350_000, 29903),  # one letter is Irish, even H
        ("103218 170627 EPSG:31370", 103_218, 170_627, 31370),
        ("epsg:27700 502638,198978", 502_638, 198_978, 27700),
    ],
)
def test_grid_positions(text, x, y, epsg):
    position = parse_position(text)
    assert (position.x, position.y, position.epsg) == (x, y, epsg)


@pytest.mark.parametrize(
    "text",
    [
        *["51.5 -0.25", "51.5,-0.25", "51.5, -0.25", "51,5; -0,25", "51.5N 0.25W", "N 51 30 W 0 15"],
        *["51°30'00\"N 0°15'00\"W", "51 30.0N, 0 15.0W", "0 15W 51 30N", "-0.25 51.5 EPSG:4326"],
    ],
)
def test_degrees(text):
    assert parse_position(text).latitude_longitude() == pytest.approx((51.5, -0.25))


@pytest.mark.parametrize(
    ("text", "latitude", "longitude"),
    [
        ("TL 00000 00000", 51.69, -0.555),  # by hand: 100 km east of the central meridian, 2 degrees west
        ("SU 00000 00000", 50.80, -2.0),  # on that meridian, 200 km north of the true origin at 49 degrees
        ("N 00000 50000", 53.5, -8.0),  # the Irish grid's true origin
    ],
)
def test_grid_references_convert_to_degrees(text, latitude, longitude):
    assert parse_position(text).latitude_longitude() == pytest.approx((latitude, longitude), abs=0.006)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("TQ 0263 989", "6, 8 or 10 figures"),
        ("ZZ 123 456", "not a square"),
        ("502638 198978", "add a code"),
        ("51 61N 0 15W", "under 60"),
        ("51N 52S", "E or W"),
        ("1 2 EPSG:999999", "not a known"),
        ("by the bridge", "write it as"),
    ],
)
def test_bad_positions_say_why(text, cause):
    with pytest.raises(AnswerError, match=cause):
        parse_position(text)


@pytest.mark.parametrize(
    ("form", "key", "text", "answer"),
    [
        ("rhs", "spot.1.left.mods", "ri, rs", "RS+RI"),
        ("rhs", "spot.1.left.mods", "RS RI EM", "RS+RI+EM"),
        ("rhs", "spot.1.left.mods", "pc(b)", "PC(B)"),
        ("rhs", "spot.1.left.mods", "-", "NO"),
        ("rhs", "spot.1.left.mods", "PR+UM", "RS+RI"),
        ("rhs", "spot.1.channel_mods", "um", "RI"),
        ("rhs", "spot.1.left.material", "MO", "CC"),
        ("rhs", "spot.1.flow", "WA", "RP"),
        ("rhs", "spot.1.flow", "Rippled", "RP"),
        ("rhs", "spot.1.left.top_veg", "P", "S"),
        ("rhs", "feature.FF", "P", "P"),
        ("rhs", "feature.FF", "NO", "-"),
        ("rhs", "trees.left", "SEMI CONTINUOUS", "semi_continuous"),
        ("rhs", "management", "Weed cutting, tree planting", "weed_cutting+tree planting"),
        ("qhei", "gradient.ft_mi", "2 m/km", "10.56"),
        ("trout", "temperature", "12,5 °C", "12.5"),
        ("trout", "pools", "1.0", "present"),
        ("trout", "notes", " a\r\nb ", "a\nb"),
        ("trout", "depth", "  ", None),
    ],
)
def test_fields_store_one_spelling(form, key, text, answer):
    assert find_form(form, None).fields[key].parse(text) == answer


@pytest.mark.parametrize(
    ("form", "key", "text", "cause"),
    [
        ("rhs", "spot.1.flow", "ZZ", "'ZZ' is not a code here; use NV, FF"),
        ("rhs", "spot.1.flow", "RP+SM", "takes one code"),
        ("rhs", "spot.1.left.mods", "NO+RS", "NO stands alone"),
        ("rhs", "spot.1.left.mods", "+", "not a code"),
        ("rhs", "count.pools", "-1", "0 to 999"),
        ("rhs", "count.pools", "1.5", "whole number"),
        ("rhs", "management", "weed_cuting", "slip for weed_cutting"),
        ("qhei", "channel.sinuosity", "high+moderate+low", "at most 2"),
        ("qhei", "channel.sinuosity", "4", "not a code"),  # points, or the key that ticks a box, are not a tick
        ("trout", "depth", "0", "over 0, up to 30 m"),
        ("trout", "notes", "a\vb", "U\\+000B"),
        ("trout", "notes", "x" * 40_000, "at most 16,000"),
    ],
)
def test_fields_say_what_they_would_accept(form, key, text, cause):
    with pytest.raises(AnswerError, match=cause):
        find_form(form, None).fields[key].parse(text)
