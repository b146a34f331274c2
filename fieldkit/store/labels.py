"""The few answers by which a long list of surveys is sorted, filtered and mapped."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from fieldkit.store.cache import Entry
from fieldkit.store.reading import Reader
from fieldkit.survey.form import Form


class Labels(NamedTuple):
    touched: int  # as in the entry that they were read for
    river: str
    surveyor: str
    position: str


def labels_of(store: Reader, entries: Iterable[Entry]) -> Iterator[tuple[str, Labels]]:
    """By id. They come from the surveys themselves, whose seals are checked."""
    touched = {entry.id: entry.touched for entry in entries}
    for survey in store.surveys(touched):
        river, surveyor = survey.answers.get("river", ""), survey.answers.get("surveyor", "")
        position = next(filter(None, map(survey.answers.get, _position_keys(survey.form))), "")
        yield survey.id, Labels(touched[survey.id], river, surveyor, position)


@lru_cache(maxsize=32)  # each connection has forms of its own, which must not pile up
def _position_keys(form: Form) -> list[str]:
    return [key for key, cell in form.fields.items() if cell.kind == "position"]
