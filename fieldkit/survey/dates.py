"""Dates and times as people write them. Day order is never guessed."""

import calendar
import datetime
import re
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from fieldkit.errors import AmbiguousError, AmbiguousYearError, AnswerError
from fieldkit.survey.wording import quoted

_MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
_RECENT_YEARS = 5
_CLOCK = r"(\d{1,2})[:.h]?(\d\d)(?::(\d\d)(?:[.,]\d+)?)?\s*([ap]m)?"
_ZONE = r"\s{0,3}(z|utc|gmt|bst|[cew]es?t|[ecmp][sd]t|(?:utc|gmt)? ?[+-]\d\d?(?::?\d\d)?)?"
_TIME_AND_ZONE = rf"(\d{{1,2}}:\d\d(?::\d\d(?:[.,]\d{{1,9}})?)?\s?(?:[ap]m)?){_ZONE}$"
_TIME_AFTER_DATE = re.compile(rf"[ t,]{{1,9}}{_TIME_AND_ZONE}", re.IGNORECASE)
_TIME_ALONE = re.compile(_TIME_AND_ZONE, re.IGNORECASE)
_UTC = re.compile(r"z|utc|gmt|(utc|gmt)? ?[+-]00?(:?00)?", re.IGNORECASE)
DOTTED_DATE = re.compile(r"\d\d?\. ?\d\d?\. ?(19|20)\d\d\b")
_WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\W+")
_YEAR_FIRST = re.compile(r"(\d{4})[-/. ]+(\d{1,2})[-/. ]+(\d{1,2})\.?|(\d{4})(\d\d)(\d\d)")
_YEAR_LAST = re.compile(r"(\d{1,2})([-/. ]) ?(\d{1,2})\2 ?(\d{4}|\d\d)")
_DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th)?"
_NAMED = [
    re.compile(rf"{_DAY}\W*(?P<month>[a-z]{{3,}})\W*(?P<year>\d{{4}}|\d\d)"),
    re.compile(rf"(?P<month>[a-z]{{3,}})\W*{_DAY}\W+(?P<year>\d{{4}}|\d\d)"),
    re.compile(rf"(?P<year>\d{{4}})\W*(?P<month>[a-z]{{3,}})\W*{_DAY}"),
]


class DayOrder(NamedTuple):
    """None where it is not known, so that a date which could be read either way is refused."""

    day_first: bool | None = None
    year_first: bool | None = False  # for a year of two figures, as in 26-06-15


def split_time(text: str) -> tuple[str, str]:
    """Part `2026-06-15 14:30` into its date and its time of day, which may be empty."""
    time = _TIME_AFTER_DATE.search(text)
    return (text[: time.start()], time[1]) if time else (text, "")


def is_in_utc(text: str) -> bool:
    """Whether a date with its time, or a time alone, is marked as UTC. Any other zone is where it was written."""
    time = _TIME_AFTER_DATE.search(text) or _TIME_ALONE.match(text)
    return bool(time and time[2] and _UTC.fullmatch(time[2]))


def from_utc(date: str, time: str, zone: datetime.tzinfo | None) -> tuple[str, str]:
    """An ISO date and time in UTC, as they were in a time zone. None is the laptop's own."""
    moment = datetime.datetime.fromisoformat(f"{date}T{time}+00:00")
    with suppress(OSError, OverflowError):  # Windows knows no local time before 1970
        moment = moment.astimezone(zone)
    return moment.date().isoformat(), parse_time(moment.time().isoformat())


def parse_date(text: str, *, day_first: bool | None = None, year_first: bool | None = False) -> str:
    """The ISO date. `03/04/2026` needs `day_first`; `03.04.2026` is day first unless told otherwise."""
    date = _WEEKDAY.sub("", split_time(text.strip())[0].lower())
    try:
        year, month, day = _parts(date, day_first, year_first)
        year = _in_full(year)
        if 1900 <= year <= 2200:
            return datetime.date(year, month, day).isoformat()
    except ValueError:
        pass
    if re.fullmatch(r"[1-9]\d{4}([.,]\d+)?", date):
        raise AnswerError(f"{quoted(text)} looks like Excel's count of days; format the cells as dates")
    raise AnswerError(f"{quoted(text)} is not a date; write it as 2026-06-15 or 15 Jun 2026")


def period(text: str, *, day_first: bool | None = None) -> tuple[str, str]:
    """The first and last ISO dates of a year (`2026`), a month (`2026-06`) or a day."""
    if match := re.fullmatch(r"([12]\d{3})(?:-(0?[1-9]|1[0-2]))?", text.strip()):
        year, first, last = int(match[1]), int(match[2] or 1), int(match[2] or 12)
        return f"{year}-{first:02}-01", f"{year}-{last:02}-{calendar.monthrange(year, last)[1]}"
    try:
        day = parse_date(text, day_first=day_first)
    except AnswerError as error:
        raise AnswerError(f"{error}. Give a day, a month or a year, as in 2026-06-15, 2026-06 or 2026.") from None
    return day, day


def is_date(text: str) -> bool:
    """Whether a text could be a date, in either day order."""
    for day_first in (True, False):
        with suppress(AnswerError):
            return bool(parse_date(text, day_first=day_first))
    return False


def _in_full(year: int) -> int:
    """The POSIX reading of a two-figure year."""
    if year >= 100:
        return year
    return year + (1900 if year >= 69 else 2000)


def _parts(date: str, day_first: bool | None, year_first: bool | None) -> tuple[int, int, int]:
    if match := _YEAR_FIRST.fullmatch(date):
        year, month, day = (int(part) for part in match.groups() if part)
        return year, month, day
    if match := _YEAR_LAST.fullmatch(date):
        first, second, year = int(match[1]), int(match[3]), int(match[4])
        if len(match[4]) == 2 and year_first:
            return first, second, year
        if len(match[4]) == 2 and year_first is None and first != year:
            raise AmbiguousYearError(f"{quoted(date)} could be in {_in_full(first)} or in {_in_full(year)}")
        if day_first is None:
            if first != second and max(first, second) <= 12 and min(first, second) and match[2] != ".":
                one, other = (f"{d} {_MONTHS[m - 1].title()}" for d, m in ((first, second), (second, first)))
                raise AmbiguousError(f"{quoted(date)} could be {one} or {other}")
            day_first = second <= 12
        return (year, second, first) if day_first else (year, first, second)
    for pattern in _NAMED:
        if match := pattern.fullmatch(date):
            (month,) = (n for n, name in enumerate(_MONTHS, 1) if name.startswith(match["month"]))
            return int(match["year"]), month, int(match["day"])
    raise ValueError(date)


def day_order_of(texts: Iterable[str]) -> DayOrder:
    """What a column's own dates show of their order. Where they disagree, the fewer will be refused."""
    dates = (_YEAR_LAST.fullmatch(_WEEKDAY.sub("", split_time(text)[0].lower())) for text in texts)
    found = [date for date in dates if date]
    orders = [int(date[1]) > 12 for date in found if (int(date[1]) > 12) != (int(date[3]) > 12)]
    return DayOrder(2 * sum(orders) >= len(orders) if orders else None, None if _may_start_with_years(found) else False)


def _may_start_with_years(dates: list[re.Match[str]]) -> bool:
    """If that would make old dates recent, or if they differ less in their first part than in their last."""
    if not dates or any(len(date[1]) != 2 or len(date[4]) != 2 for date in dates):
        return False
    latest_year = datetime.date.today().year + 1
    if any(int(date[3]) > 12 or int(date[4]) > 31 or _in_full(int(date[1])) > latest_year for date in dates):
        return False
    firsts, lasts = {date[1] for date in dates}, {date[4] for date in dates}
    years = [_in_full(int(part)) for part in firsts]
    if min(years) >= latest_year - _RECENT_YEARS and min(years) > max(_in_full(int(part)) for part in lasts):
        return True
    return len(firsts) <= len(lasts) if dates[0][2] == "-" else len(firsts) < len(lasts)


def parse_time(text: str) -> str:
    """`HH:MM` on the 24-hour clock, with seconds only when they are not zero."""
    written = _TIME_AFTER_DATE.search(text) or _TIME_ALONE.match(text.strip())  # without any date or zone
    match = re.fullmatch(_CLOCK, (written[1] if written else text).strip().lower())
    if match:
        hour, minute, second = int(match[1]), int(match[2]), int(match[3] or 0)
        if match[4] and hour <= 12:
            hour = hour % 12 + (12 if match[4] == "pm" else 0)
        if hour < 24 and minute < 60 and second < 60:
            return datetime.time(hour, minute, second).isoformat("seconds" if second else "minutes")
    raise AnswerError(f"{quoted(text)} is not a time; write it as 14:30")
