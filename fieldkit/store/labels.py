"""The few answers by which a long list of surveys is sorted, filtered and mapped."""

import json
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from fieldkit.store.cache import Entry
from fieldkit.store.reading import Reader

_AT_ONCE = 200  # rows under one lock, so that a form that is being keyed is not held up


class Labels(NamedTuple):
    touched: int  # as in the entry that they were read for
    river: str
    surveyor: str
    position: str


def labels_of(store: Reader, entries: Iterable[Entry]) -> Iterator[tuple[str, Labels]]:
    """By id. SQLite picks them out of the answers, during which other threads can run, such as the screen's."""
    by_form: dict[str, dict[str, Entry]] = {}
    for entry in entries:
        by_form.setdefault(entry.form_hash, {})[entry.id] = entry
    for form_hash, by_id in by_form.items():
        positions = [key for key, cell in store.form(form_hash).fields.items() if cell.kind == "position"]
        paths, ids = [f'$."{key}"' for key in ("river", "surveyor", *positions)], list(by_id)
        for start in range(0, len(ids), _AT_ONCE):
            batch = ids[start : start + _AT_ONCE]
            query = (
                f"SELECT id, json_extract(answers_json{', ?' * len(paths)}) FROM survey"
                f" WHERE id IN (?{', ?' * (len(batch) - 1)})"
            )
            for id_, found in store.rows(query, [*paths, *batch]):
                river, surveyor, *places = json.loads(found)
                yield id_, Labels(by_id[id_].touched, river or "", surveyor or "", next(filter(None, places), ""))
