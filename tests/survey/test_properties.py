"""Each parser reads back what was written in any of its spellings, and refuses anything else with its own error."""

import datetime
import operator
from contextlib import suppress
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fieldkit.errors import AnswerError
from fieldkit.survey.conditions import parse_clause
from fieldkit.survey.dates import parse_date, parse_time
from fieldkit.survey.fields import Field
from fieldkit.survey.numbers import parse_number
from fieldkit.survey.positions import check_position, parse_angle, parse_position
from fieldkit.survey.units import find_unit

NUMBERS = {key: Field(key, key, "number") for key in "ab"}
COMPARISONS = {">": operator.gt, "<": operator.lt, "=": operator.eq, ">=": operator.ge, "<=": operator.le}
PIECES = [*"0123456789 .,-/:+°'NSEWTZe*²", "2026", "Jun", "pm", "EPSG:27700", "TQ", "a", "has", "blank", ">"]


@given(st.integers(-(10**9), 10**9), st.integers(0, 9999), st.sampled_from([(".", ","), (",", "."), (",", " ")]))
def test_numbers(whole, fraction, marks):
    decimal, thousands = marks
    text = f"{whole:,}".replace(",", thousands) + f"{decimal}{fraction:04}"
    assert parse_number(text) == Decimal(f"{whole}.{fraction:04}")


@given(
    st.datetimes(datetime.datetime(1969, 1, 1), datetime.datetime(2068, 12, 31)),
    st.sampled_from(
        ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%d %b %y", "%B %d, %Y", "%y-%m-%d", "%a %d %B %Y"]
    ),
    st.sampled_from(["", " %H:%M", "T%H:%M:%S.000+02:00", " %I:%M %p"]),
)
def test_dates_and_times(moment, date, time):
    text = moment.strftime(date + time)
    assert parse_date(text, day_first=date[1] != "m", year_first=date[1] == "y") == moment.date().isoformat()
    assert not time or parse_time(text)[:5] == f"{moment:%H:%M}"


@given(
    st.integers(-89 * 3600, 89 * 3600),
    st.integers(-179 * 3600, 179 * 3600),
    st.sampled_from(["{} {} {}{}", "{}°{}'{}\"{}"]),
)
def test_degrees(north, east, layout):
    def written(seconds, letters):
        return layout.format(abs(seconds) // 3600, abs(seconds) // 60 % 60, abs(seconds) % 60, letters[seconds < 0])

    degrees = pytest.approx((north / 3600, east / 3600), abs=1e-9)
    assert parse_position(f"{written(north, 'NS')} {written(east, 'EW')}").latitude_longitude() == degrees
    assert parse_position(f"{north / 3600:.10f}, {east / 3600:.10f}").latitude_longitude() == degrees
    assert (parse_angle(written(north, "NS"), "NS"), parse_angle(written(east, "EW"), "EW")) == degrees


@given(st.integers(0, 99_999), st.integers(0, 99_999), st.sampled_from(["", " "]))
def test_grid_references(east, north, gap):
    position = parse_position(f"TQ{gap}{east:05}{gap}{north:05}")
    assert (position.x, position.y) == (500_000 + east, 100_000 + north)


@given(st.integers(-50, 50), st.integers(-50, 50), st.integers(-3, 3), st.sampled_from(list(COMPARISONS)))
def test_conditions(a, b, factor, sign):
    condition = parse_clause(f"a {sign} {factor} * b", lambda key: [NUMBERS[key]])
    assert condition.holds({"a": str(a), "b": str(b)}) == COMPARISONS[sign](a, factor * b)
    assert not condition.holds({"a": str(a)})


@given(st.integers(-40, 120))
def test_temperatures(fahrenheit):
    celsius = find_unit("deg F").convert(Decimal(fahrenheit), find_unit("°C"))
    assert float(celsius) == pytest.approx((fahrenheit - 32) * 5 / 9, abs=1e-3)


@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_anything_else_is_refused_in_words_or_read_as_something_sound(text):
    with suppress(AnswerError):
        assert parse_number(text).is_finite()
    with suppress(AnswerError):
        assert "1900" <= parse_date(text) < "2201"
    with suppress(AnswerError):
        assert datetime.time.fromisoformat(parse_time(text)).microsecond == 0
    with suppress(AnswerError):
        check_position(text)
        assert abs(parse_position(text).latitude_longitude()[0]) <= 90
    with suppress(ValueError):
        assert parse_clause(text, lambda _: [NUMBERS["a"]]).holds({"a": "1"}) in (True, False)
