"""Dates and times as people write them. Day order is never guessed."""

import calendar
import datetime
import re
from collections.abc import Iterable
from contextlib import suppress

from fieldkit.errors import AmbiguousError, AnswerError
from fieldkit.survey.wording import quoted

_MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
_CLOCK = r"(\d{1,2})[:.h]?(\d\d)(?::(\d\d)(?:\.\d+)?)?\s*([ap]m)?"
_TIME_AFTER_DATE = re.compile(
    r"[ t,]{1,9}(\d{1,2}:\d\d(?::\d\d(?:\.\d+)?)?\s*(?:[ap]m)?)\s*(?:z|utc|[+-]\d\d:?\d\d)?$", re.IGNORECASE
)
_WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\W+")
_YEAR_FIRST = re.compile(r"(\d{4})[-/. ]+(\d{1,2})[-/. ]+(\d{1,2})\.?|(\d{4})(\d\d)(\d\d)")
_YEAR_LAST = re.compile(r"(\d{1,2})([-/. ]) ?(\d{1,2})\2 ?(\d{4}|\d\d)")
_DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th)?"
_NAMED = [
    re.compile(rf"{_DAY}\W*(?P<month>[a-z]{{3,}})\W*(?P<year>\d{{4}}|\d\d)"),
    re.compile(rf"(?P<month>[a-z]{{3,}})\W*{_DAY}\W+(?P<year>\d{{4}}|\d\d)"),
    re.compile(rf"(?P<year>\d{{4}})\W*(?P<month>[a-z]{{3,}})\W*{_DAY}"),
]


def split_time(text: str) -> tuple[str, str]:
    """Part `2026-06-15 14:30` into its date and its time of day, which may be empty."""
    time = _TIME_AFTER_DATE.search(text)
    return (text[: time.start()], time[1]) if time else (text, "")


def parse_date(text: str, *, day_first: bool | None = None) -> str:
    """The ISO date. `03/04/2026` needs `day_first`; `03.04.2026` is day first unless told otherwise."""
    date = _WEEKDAY.sub("", split_time(text.strip())[0].lower())
    try:
        year, month, day = _parts(date, day_first)
        if year < 100:
            year += 1900 if year >= 69 else 2000  # the POSIX reading of a two-figure year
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


def _parts(date: str, day_first: bool | None) -> tuple[int, int, int]:
    if match := _YEAR_FIRST.fullmatch(date):
        year, month, day = (int(part) for part in match.groups() if part)
        return year, month, day
    if match := _YEAR_LAST.fullmatch(date):
        first, second, year = int(match[1]), int(match[3]), int(match[4])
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


def settle_day_order(texts: Iterable[str]) -> bool | None:
    """Whether a column puts the day first; None when its dates do not say, or disagree."""
    orders = set()
    for text in texts:
        if match := _YEAR_LAST.fullmatch(_WEEKDAY.sub("", split_time(text)[0].lower())):
            first, second = int(match[1]), int(match[3])
            if (first > 12) != (second > 12):
                orders.add(first > 12)
    return orders.pop() if len(orders) == 1 else None


def parse_time(text: str) -> str:
    """`HH:MM` on the 24-hour clock, with seconds only when they are not zero."""
    match = re.fullmatch(_CLOCK, text.strip().lower())
    if match:
        hour, minute, second = int(match[1]), int(match[2]), int(match[3] or 0)
        if match[4] and hour <= 12:
            hour = hour % 12 + (12 if match[4] == "pm" else 0)
        if hour < 24 and minute < 60 and second < 60:
            return datetime.time(hour, minute, second).isoformat("seconds" if second else "minutes")
    raise AnswerError(f"{quoted(text)} is not a time; write it as 14:30")
