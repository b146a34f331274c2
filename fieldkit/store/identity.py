"""Which survey is which. fieldkit issues ids; one that came with a file is only that file's reference."""

import hashlib
import re
import secrets
from collections.abc import Callable, Sequence

from fieldkit.store.change import FORM, Change, canonical
from fieldkit.store.descent import Descent

SECOND_ENTRY = ".second"  # after its survey's id

_LETTERS = "bcdfghjkmnpqrstvwxz"
_CHARACTERS = _LETTERS + "23456789"
# A survey's, a listed site's, or one that a shipped map makes from the Environment Agency's national number.
_ISSUED = re.compile(rf"[{_LETTERS}][{_CHARACTERS}]{{9}}|site-[0-9a-f]{{10}}|ea-[0-9]+")
_TOLD_APART = re.compile(r"~[0-9a-f]{8}$")


def _spelt(number: int) -> str:
    """Ten characters that start with a letter and hold no E, so that no spreadsheet reads them as a number."""
    number, first = divmod(number, len(_LETTERS))
    id_ = _LETTERS[first]
    for _ in range(9):
        number, place = divmod(number, len(_CHARACTERS))
        id_ += _CHARACTERS[place]
    return id_


def _digest(facts: object) -> str:
    return hashlib.sha256(canonical(facts).encode()).hexdigest()


def new_id() -> str:
    return _spelt(secrets.randbits(128))


def id_from(*facts: object) -> str:
    """The id that any laptop gives to the same facts."""
    return _spelt(int(_digest(facts), 16))


def site_id(name: str) -> str:
    """A site's id comes from its name, so that one list imported on three laptops merges into one."""
    return f"site-{hashlib.sha256(name.casefold().encode()).hexdigest()[:10]}"


def version_mark(heads: Sequence[str]) -> str:
    """Which changes an export had seen. The letter keeps a spreadsheet from reading it as a number."""
    return " ".join(f"v{head[:12]}" for head in heads)


def heads_in(mark: str) -> tuple[str, ...]:
    """How the ids of those changes start. A spoilt mark tells nothing."""
    return tuple(re.findall(r"\bv([0-9a-f]{12})\b", mark))


def is_issued(id_: str) -> bool:
    return _ISSUED.fullmatch(id_.removesuffix(SECOND_ENTRY)) is not None


def record_of(id_: str) -> str:
    """What the log calls a survey: its id, less the ending that tells it from others of the same record."""
    return _TOLD_APART.sub("", id_)


def separate(record: str, changes: Sequence[Change], form_name: Callable[[str], str]) -> dict[str, list[Change]]:
    """A record's changes, by the id of the survey that they belong to.

    Format 1 took a file's own id as the record, so a store may hold unrelated surveys that are all called `1`. They are
    one only if they are of one form, site and date, or if someone has worked on them as one.
    """
    roots = [change for change in changes if not change.parents]
    if len(roots) < 2:
        return {record: list(changes)}
    descent = Descent(changes)
    families: list[int] = []
    for lineage in descent.lineage.values():
        related = [family for family in families if family & lineage]
        families = [family for family in families if not family & lineage]
        families.append(lineage | sum(related))  # families share no bit, so their sum is their union
    surveys: dict[str, list[Change]] = {}
    for family in families:
        members = [descent.changes[id_] for id_ in descent.order if descent.bits[id_] & family]
        first = min((change for change in members if not change.parents), key=lambda change: change.id)
        mark = _digest(_visit(record, first, members, form_name))[:8]
        surveys.setdefault(f"{record}~{mark}", []).extend(members)
    return surveys if len(surveys) > 1 else {record: list(changes)}


def _visit(record: str, first: Change, members: Sequence[Change], form_name: Callable[[str], str]) -> object:
    values = first.values
    form = form_name(values.pop(FORM) or "")
    if is_issued(record):
        return form
    if record.endswith(SECOND_ENTRY) and len(members) > 1:
        values = members[1].values | values  # its site and date are saved just after the first cell that is keyed
    site, date = values.get("site"), values.get("date")
    return [form, site, date] if site and date else [form, values]
