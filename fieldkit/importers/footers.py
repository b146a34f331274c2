"""Which rows under the headings are data, and which are totals or notes. The words are in column_roles.toml."""

import re
from collections.abc import Sequence

from fieldkit.importers.roles import word_list
from fieldkit.importers.sheets import Rows
from fieldkit.survey.dates import is_date
from fieldkit.survey.numbers import NOT_A_NUMBER, is_number
from fieldkit.survey.wording import quoted, some_of

_ROWS_TO_JUDGE_BY = 50
_LONGEST_FOOTER = 40  # rows
_SENTENCE_WORDS = 7
_REMARK = re.compile(r"[*#©†]|[^\W\d_][\w ]{0,30}(:|\s=)(\s|$)")


def data_rows(rows: Rows, start: int, repeated: Rows) -> tuple[list[int], list[str]]:
    """The numbers of the rows that hold records, from 1, and a note of the others. `repeated` are the headings."""
    places = [number + 1 for number in range(start, len(rows)) if rows[number] and rows[number] not in repeated]
    labels = {place: next(filter(None, rows[place - 1])) for place in places}
    summaries = {label for label in set(labels.values()) if is_summary(label)}
    passed = {place for place in places[1:] if labels[place] in summaries and not _has_date(rows[place - 1])}
    body = [rows[place - 1] for place in places[:_ROWS_TO_JUDGE_BY]]
    for index in range(len(places) - 1, max(len(places) - _LONGEST_FOOTER, 0), -1):
        place = places[index]
        is_apart = any(above + 1 < below or above in passed for above, below in _steps(places, index, rows))
        if place in passed or _is_footer(rows[place - 1], body[:index], is_apart=is_apart):
            passed.add(place)
        else:
            break
    named = [f"{place} ({quoted(labels[place], 24)})" for place in sorted(passed)]
    what = "rows" if len(named) > 1 else "row"
    notes = [f"Passed over totals or notes in {what} {some_of(named)}."] if named else []
    return [place for place in places if place not in passed], notes


def is_summary(label: str) -> bool:
    """`Total`, `Average:`, `Total (3 sites)` and `Mean of all sites`, but not `Mean Beck` or `Total phosphorus`."""
    words = _words(label)
    summary, beside = word_list("summary_words"), word_list("words_beside_a_summary")
    return not set(words).isdisjoint(summary) and all(word in summary or word in beside for word in words)


def _words(label: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", re.sub(r"\([^()]*\)", "", label[:200]).casefold())


def _steps(places: list[int], index: int, rows: Rows) -> list[tuple[int, int]]:
    """The pairs of neighbouring rows, from this one up to the nearest that holds a number or a date."""
    steps = []
    for upper in range(index - 1, max(index - _LONGEST_FOOTER, -1), -1):
        steps.append((places[upper], places[upper + 1]))
        if any(map(_is_figure, rows[places[upper] - 1])):
            break
    return steps


def _is_figure(cell: str) -> bool:
    return is_number(cell) or is_date(cell)


def _has_date(row: Sequence[str]) -> bool:
    return any(is_date(cell) and not is_number(cell) for cell in row)


def _is_footer(row: list[str], body: Rows, *, is_apart: bool) -> bool:
    """A short row is a record unless something about it says otherwise."""
    first, *others = filter(None, row)
    words = _words(first)
    if words and all(word in word_list("statistic_words") for word in words):
        is_one_of_the_records = len(first) == 1 and not is_apart  # a sample called N
        are_numbers = all(is_number(cell.rstrip("%")) or cell.lower() in NOT_A_NUMBER for cell in others)
        has_gap = first.endswith((":", "=")) or "" in row or is_apart
        return are_numbers and has_gap and not is_one_of_the_records
    if len(others) > 1 and not is_apart:
        return False
    # The columns in which every record has a number or a date.
    records = [each for each in body if any(map(_is_figure, each))]
    columns = zip(*records, strict=False)
    always = [index for index, cells in enumerate(columns) if all(map(_is_figure, cells))]
    if always and all(index < len(row) and _is_figure(row[index]) for index in always) and not first.endswith(":"):
        return False
    has_words_for_figures = any(row[index] and not _is_figure(row[index]) for index in always if index < len(row))
    is_remark = bool(_REMARK.match(first)) or (bool(words) and words[0] in word_list("note_starts") and len(words) > 1)
    if not others and (has_words_for_figures or len(words) >= _SENTENCE_WORDS):
        return True
    if is_remark and (len(others) < len(max(body, key=len)) - 1 or is_apart):
        return True
    has_no_figures = bool(records) and not any(map(_is_figure, row))
    return is_apart and has_no_figures and (has_words_for_figures or " " in first) and 2 * len(records) > len(body)
