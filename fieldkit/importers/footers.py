"""Which rows under the headings are data, and which are totals or notes. The words are in column_roles.toml."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from fieldkit.importers.roles import COORDINATES, has_role, word_list
from fieldkit.importers.sheets import Rows
from fieldkit.survey.dates import is_date
from fieldkit.survey.numbers import NOT_A_NUMBER, is_number
from fieldkit.survey.wording import quoted, some_of

_ROWS_TO_JUDGE_BY = 50
_LONGEST_FOOTER = 40  # rows
_SENTENCE_WORDS = 4
_RULED_LINE = re.compile(r"[-=_`~*|+ ]+")
_ENDING = re.compile(r"(?i)[*©†]|# |end of (the )?(report|file|data|table)|\(?\d+ (rows?|records?)\b|page \d")


def data_rows(rows: Rows, start: int, headings: Rows) -> tuple[list[int], list[str]]:
    """The numbers of the rows that hold records, from 1, and a note of the others."""
    places = [number + 1 for number in range(start, len(rows)) if rows[number] and rows[number] not in headings]
    labels = {place: next(filter(None, rows[place - 1])) for place in places}
    distinct = set(labels.values())
    totals = {label for label in distinct if is_summary(label) or _is_subtotal(label, distinct)}
    ruled = set(filter(_RULED_LINE.fullmatch, distinct))
    passed = {place for place in places if labels[place] in ruled and _RULED_LINE.fullmatch("".join(rows[place - 1]))}
    for place in places if len(places) > 1 else ():
        row = rows[place - 1]
        if labels[place] in totals and _has_only_figures(row) and not any(map(_is_a_date, row)):
            passed.add(place)
    records = _Records([rows[place - 1] for place in places[:_ROWS_TO_JUDGE_BY] if place not in passed], headings)
    for index in range(len(places) - 1, max(len(places) - _LONGEST_FOOTER, 0), -1):
        place = places[index]
        beside = [labels[each] for each in places[index - 1 : index + 2 : 2] if abs(each - place) == 1]
        is_apart = _is_apart(places[: index + 1], rows, passed)
        if place not in passed and not records.before(rows[place - 1]).is_footer(
            rows[place - 1], beside, is_apart=is_apart
        ):
            break
        passed.add(place)
    named = [f"{place} ({quoted(labels[place], 24)})" for place in sorted(passed)]
    what = "rows" if len(named) > 1 else "row"
    notes = [f"Passed over totals or notes in {what} {some_of(named)}."] if named else []
    return [place for place in places if place not in passed], notes


def is_summary(label: str) -> bool:
    """`Total`, `Average:`, `Total (3 sites)` and `Mean ± SD`, but not `Mean Beck` or `Total phosphorus`."""
    words, summary = set(_words(label)), word_list("summary_words")
    allowed = summary | word_list("words_beside_a_summary") | word_list("statistic_words")
    return words <= allowed and (not words.isdisjoint(summary) or (len(words) > 1 and "all" in words))


def _is_subtotal(label: str, labels: set[str]) -> bool:
    """Excel writes `Alder Total` under the rows of Alder."""
    name, _, last = label.rpartition(" ")
    return name in labels and last.casefold() in word_list("summary_words")


def _is_statistic(label: str) -> bool:
    words = _words(label)
    return bool(words) and word_list("statistic_words").issuperset(words) and not re.match(r"[^\W\d]+\W?\d", label)


def _words(label: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", re.sub(r"\([^()]*\)", "", label[:200]).casefold())


def _is_apart(places: Sequence[int], rows: Rows, passed: set[int]) -> bool:
    """Whether an empty row or a total lies between the last of these rows and the nearest above that has figures."""
    for index in range(len(places) - 2, max(len(places) - _LONGEST_FOOTER, -1), -1):
        if places[index] + 1 < places[index + 1] or places[index] in passed:
            return True
        if any(map(_is_figure, rows[places[index] - 1])):
            break
    return False


def _is_a_date(cell: str) -> bool:
    return not is_number(cell) and is_date(cell)


def _is_figure(cell: str) -> bool:
    return is_number(cell.rstrip("%")) or is_date(cell)


def _has_only_figures(row: Sequence[str]) -> bool:
    """After its label. `Sum,Wye` is a site on the Wye."""
    _, *others = filter(None, row)
    return all(not cell[0].isalpha() or cell.lower() in (*NOT_A_NUMBER, "all") or is_summary(cell) for cell in others)


def _is_a_name(cell: str) -> bool:
    """Written as names are, with a capital to each word that matters: `Source of the Wye`."""
    return all(not word[0].islower() for word in cell.split() if len(word) > 3 or word == cell)


@dataclass(frozen=True)
class _Records:
    """The first rows of a table, by which a last row is judged."""

    rows: Rows
    headings: Rows

    def before(self, row: list[str]) -> "_Records":
        place = next((n for n, each in enumerate(self.rows) if each is row), len(self.rows))
        return _Records(self.rows[:place], self.headings)

    def is_footer(self, row: list[str], beside: Sequence[str], *, is_apart: bool) -> bool:
        """A short row is a record unless something about it says otherwise. `beside` start the rows next to it."""
        label = next(filter(None, row))
        if is_summary(label):
            return _has_only_figures(row)
        if not _is_statistic(label):
            return self._is_note(row, is_apart=is_apart)
        is_among_others = any(is_summary(each) or _is_statistic(each) for each in beside) or label.endswith((":", "="))
        has_place = any(
            cell and has_role(heading, *COORDINATES) for heading, cell in zip(self.headings[-1], row, strict=False)
        )
        could_be_a_name = (
            has_place or any(map(_is_a_date, row)) or (not is_apart and (len(label) == 1 or "" not in row))
        )
        return _has_only_figures(row) and (is_among_others or not could_be_a_name)

    def _is_note(self, row: list[str], *, is_apart: bool) -> bool:
        label, *others = filter(None, row)
        first_word = "".join(_words(label)[:1])
        is_short = is_apart or len(others) < max(max(map(len, self.rows), default=0) - 1, 1)
        if _ENDING.match(label) or (
            first_word in word_list("note_labels") and (":" in label or len(_words(label)) == 1)
        ):
            return is_short and (":" in label or first_word not in word_list("note_labels") or is_apart)
        if first_word in word_list("note_starts") and (" " in label or ":" in label):
            return is_short
        if any(map(_is_figure, row)):
            return False
        with_figures = [each for each in self.rows if any(map(_is_figure, each))]
        columns = zip(*with_figures, strict=False)
        figures = [index for index, cells in enumerate(columns) if all(map(_is_figure, cells))]
        has_words_for_figures = any(row[index] for index in figures if index < len(row))
        is_prose = not all(map(_is_a_name, (label, *others))) and " " in label
        others_have_figures = bool(figures) and 2 * len(with_figures) > len(self.rows)
        if not others and len(self.headings[-1]) > 1:
            is_sentence = is_prose and len(label.split()) >= _SENTENCE_WORDS
            if has_words_for_figures or (is_sentence and (others_have_figures or is_apart or label.endswith("."))):
                return True
        return is_apart and others_have_figures and (is_prose or has_words_for_figures)
