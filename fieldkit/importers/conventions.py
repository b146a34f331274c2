"""What a file's dates and numbers mean where they could be read in two ways."""

import datetime
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from fieldkit.errors import AnswerError
from fieldkit.importers.options import ImportOptions
from fieldkit.survey.dates import DOTTED_DATE, DayOrder, day_order_of, from_utc, is_in_utc, parse_time, split_time
from fieldkit.survey.fields import Conventions
from fieldkit.survey.numbers import MarkMeaning, decimal_marks
from fieldkit.survey.wording import counted

_DECIMAL_COMMA = re.compile(r"[+-]?[0-9]+(,[0-9]+)?")
_THOUSANDS_OR_NOT = re.compile(r"[1-9][0-9]?\.[0-9]{3}")
_HUNDREDS = re.compile(r"[1-9][0-9]{2}")


def conventions_for(
    numbers: Sequence[set[str]], dates: Iterable[str], separator: str | None, options: ImportOptions
) -> Conventions:
    """What `1,500` and `1.500` mean in a file, going by its columns of numbers, and what else is in it."""
    if options.decimal_comma is None:
        marks = decimal_marks(text for column in numbers for text in column)
    else:
        marks = {"," if options.decimal_comma else "."}
    comma: MarkMeaning = "decimal" if marks == {","} else "thousands" if marks == {"."} else None
    point: MarkMeaning = "decimal"
    is_continental = separator == ";" or any(map(DOTTED_DATE.match, dates)) or any(map(_has_both_sizes, numbers))
    if separator is not None and (marks == {","} or (is_continental and not marks)):
        point = "thousands" if options.decimal_comma else None  # a workbook's own numbers always have a point
    return Conventions(options.day_first, comma, point)


def _has_both_sizes(column: set[str]) -> bool:
    """As 1.250 beside 310."""
    return any(map(_THOUSANDS_OR_NOT.fullmatch, column)) and any(map(_HUNDREDS.fullmatch, column))


def day_order_for(cells: Iterable[str], heading: str, options: ImportOptions) -> DayOrder:
    """From an option; else the column's own dates; else a pattern in its heading; else the project's setting."""
    if options.year_first or options.day_first is not None:
        return DayOrder(options.day_first, options.year_first)
    order = day_order_of(cells)
    if pattern := re.search(r"(?i)(dd?|mm?|yy)\W(mm?|dd?)\W(yy|dd?)", heading):
        first = pattern[1][0].lower()
        return DayOrder(first == "d" if order.day_first is None else order.day_first, year_first=first == "y")
    if options.project.day_first is None:
        return order
    return DayOrder(options.project.day_first if order.day_first is None else order.day_first, year_first=False)


class LocalTimes(NamedTuple):
    dates: list[str | None]
    times: list[str | None]  # of day, where a date was written with one
    from_utc: int  # how many were converted


def local_times(written: Sequence[str], dates: Sequence[str | None], zone: datetime.tzinfo | None) -> LocalTimes:
    """A stamp in UTC goes to the time zone. Any other stays as written, and so do dates that are all at midnight."""
    time_in = {text: _time_of_day(text) for text in set(written)}
    local_dates, times = list(dates), [time_in[text] for text in written]
    in_utc = set(filter(is_in_utc, time_in)) if any(times) else set()
    for record, (text, date) in enumerate(zip(written, dates, strict=True)):
        if date and text in in_utc:
            local_dates[record], times[record] = from_utc(date, time_in[text] or "00:00", zone)
    return LocalTimes(local_dates, times, sum(text in in_utc for text in written))


def _time_of_day(date: str) -> str | None:
    try:
        time = parse_time(split_time(date)[1])
    except AnswerError:
        return None
    return None if time == "00:00" else time


def utc_note(stamps: int, zone: datetime.tzinfo | None) -> str:
    where = f"the project's time zone, {zone}" if zone else "this laptop's time zone, since the project sets none"
    return f"Converted {counted(stamps, 'time')} from UTC to {where}."


def with_decimal_points(cells: Sequence[str]) -> list[str]:
    """A column that is all numbers with decimal commas, respelt with points. Any other is left alone."""
    if all(_DECIMAL_COMMA.fullmatch(cell) for cell in set(cells) if cell):
        return [cell.replace(",", ".") for cell in cells]
    return list(cells)
