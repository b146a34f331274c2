"""One entry of the log. Its id is the hash of all that it holds."""

import hashlib
import json
from collections.abc import Sequence
from typing import NamedTuple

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


# The one JSON spelling of a value. Change ids are hashes of it, so it is part of the file format.
canonical = json.JSONEncoder(sort_keys=True, separators=(",", ":"), ensure_ascii=False, check_circular=False).encode
_quoted = json.encoder.encode_basestring


def canonical_ids(ids: Sequence[str]) -> str:
    """As `canonical`, which is slow to set up for each of many changes."""
    return f"[{','.join(map(_quoted, ids))}]"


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
        values: dict[str, str | None] = json.loads(self.values_json)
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
    """The hash of `canonical([record, parents, author, device, at, origin, reason])`, and then of the values."""
    reason = "null" if change.reason is None else _quoted(change.reason)
    who_and_when = ",".join(map(_quoted, (change.author, change.device, change.at, change.origin)))
    head = f"[{_quoted(change.record)},{canonical_ids(change.parents)},{who_and_when},{reason}]"
    return hashlib.sha256(f"{head}{change.values_json}".encode()).hexdigest()[:32]
