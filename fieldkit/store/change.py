"""One entry of the log. Its id is the hash of all that it holds."""

import hashlib
from collections.abc import Sequence
from typing import NamedTuple

import orjson

from fieldkit.survey.survey import Values

# What a record is, as opposed to what was observed. No form's key can start with @.
KIND = "@kind"
FORM = "@form"
DELETED = "@deleted"
APPROVED = "@approved"
ROWS_APART = "@rows"  # on a change with several parents: its writer saw their rows side by side, not fused
CHECKSUM = "@checksum."  # then a key: of the file that the change links there, as it was then
RENAMED = "@renamed."  # then a key: the new name of the file that the change's parent linked there

IMPORT = "import:"  # an import's origin is this, then the file's name
RENAMING = "photo name"  # the origin of a change that only renames a file


def canonical(value: object) -> str:
    """The one JSON spelling of text, and of lists and tables of it. Ids are hashes of it, so it must not change."""
    return orjson.dumps(value, option=orjson.OPT_SORT_KEYS).decode()


class Change(NamedTuple):
    id: str
    record: str
    parents: tuple[str, ...]
    author: str
    device: str
    at: str
    origin: str
    reason: str | None
    values_json: str

    @property
    def values(self) -> dict[str, str | None]:
        values: dict[str, str | None] = orjson.loads(self.values_json)
        return values

    def with_values(self, values: Values) -> "Change":
        """The change as it is shown, when that differs from how it is stored. It keeps its id."""
        return self._replace(values_json=canonical(values))


def make_change(
    record: str,
    parents: Sequence[str],
    values: Values,
    *,
    author: str,
    device: str,
    at: str,
    origin: str,
    reason: str | None = None,
) -> Change:
    """A change whose id is the hash of all that it holds, so two files that share an id share the change."""
    change = Change("", record, tuple(sorted(parents)), author, device, at, origin, reason, canonical(values))
    return change._replace(id=change_id(change))


def change_id(change: Change) -> str:
    head = [change.record, change.parents, change.author, change.device, change.at, change.origin, change.reason]
    return hashlib.sha256((canonical(head) + change.values_json).encode()).hexdigest()[:32]
