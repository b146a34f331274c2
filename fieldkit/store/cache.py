"""The cache of each survey's present state. Every row is sealed with checksums, so damage to it is never shown."""

import zlib
from collections.abc import Sequence
from typing import NamedTuple

from fieldkit.store.change import canonical
from fieldkit.survey.form import ORIGINAL, REFERENCE
from fieldkit.survey.survey import Survey


class Entry(NamedTuple):
    """A survey as lists show it, which is read without its answers."""

    id: str
    kind: str
    form: str
    form_hash: str
    site: str | None
    date: str | None
    status: str
    percent: int
    deleted: int
    in_conflict: int
    former_site: str | None  # its spelling before it was joined to another
    reference: str | None
    touched: int  # greater for a survey that was changed later in this file


class Answers(NamedTuple):
    """The long columns, as JSON."""

    heads: str
    conflicts_json: str
    answers_json: str


ENTRY_COLUMNS = ", ".join(("entry_seal", *Entry._fields))
ALL_COLUMNS = ", ".join((ENTRY_COLUMNS, "answers_seal", *Answers._fields))

_ENTRY_END = 1 + len(Entry._fields)


def _seal(values: Sequence[object]) -> int:
    return zlib.crc32("\x1f".join(map(str, values)).encode())


def row_for(survey: Survey, touched: int) -> tuple[object, ...]:
    """The values of ALL_COLUMNS."""
    entry = Entry(
        id=survey.id,
        kind=survey.kind,
        form=survey.form.name,
        form_hash=survey.form.hash,
        site=survey.site or next(filter(None, survey.conflicts.get("site", ())), None),
        date=survey.date,
        status=survey.status,
        percent=survey.review.percent,
        deleted=int(survey.deleted),
        in_conflict=int(bool(survey.conflicts)),
        former_site=survey.answers.get(f"{ORIGINAL}site"),
        reference=survey.answers.get(REFERENCE),
        touched=touched,
    )
    answers = Answers(canonical(survey.heads), canonical(survey.conflicts), canonical(survey.answers))
    return _seal(entry), *entry, _seal((survey.id, *answers)), *answers


def entry_in(row: Sequence[object]) -> Entry | None:
    """None if the row is not what was written."""
    entry = Entry._make(row[1:_ENTRY_END])
    return entry if row[0] == _seal(entry) else None


def is_sound(row: Sequence[object]) -> bool:
    entry, answers = parts_of(row)
    return row[0] == _seal(entry) and row[_ENTRY_END] == _seal((entry.id, *answers))


def parts_of(row: Sequence[object]) -> tuple[Entry, Answers]:
    return Entry._make(row[1:_ENTRY_END]), Answers._make(row[_ENTRY_END + 1 :])
