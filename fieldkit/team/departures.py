"""When a project's work last left this laptop. It is noted in the user's profile, since project folders get copied."""

import datetime
import hashlib
import json
import secrets
from contextlib import suppress
from contextvars import Context
from dataclasses import dataclass
from pathlib import Path

from fieldkit.errors import FileError
from fieldkit.folders import profile_folder
from fieldkit.overwrite import replacing
from fieldkit.store import Store, project
from fieldkit.store.settings import read_settings


@dataclass(frozen=True)
class Departure:
    at: datetime.datetime
    place: Path  # the folder of the sync, or of a backup on another disk
    sync_folder: Path | None  # of the last sync
    has_newer_work: bool


def _save(file: Path, text: str) -> None:
    with suppress(FileError), replacing(file, superseded=True, make_folder=True) as draft:
        draft.write_text(text, encoding="utf-8")


def _profile_mark() -> bytes:
    """It tells apart two laptops that have the same name, user and folders."""
    file = profile_folder() / "laptop.txt"
    with suppress(OSError):
        if not file.exists():
            Context().run(_save, file, secrets.token_hex(16))  # at once, and not with the command's other files
        return file.read_bytes()
    return b""


def laptop_mark(store: Store) -> str:
    """Eight characters that stand for this project on this laptop. A copy of it, anywhere else, has others."""
    facts = ascii((_profile_mark(), store.device, str(store.path.resolve())))
    return hashlib.sha256(facts.encode()).hexdigest()[:8]


def _note_file(store: Store) -> Path:
    return profile_folder() / "departures" / f"{laptop_mark(store)}.json"


def state_mark(store: Store) -> str:
    """It differs after any change to the store, and after a restore."""
    return str(store.rows("SELECT rowid, id FROM change ORDER BY rowid DESC LIMIT 1"))


def note_departure(store: Store, place: Path, state: str, *, is_sync: bool) -> None:
    """`state` is the store's mark from just before it was copied."""
    earlier = last_departure(store)
    sync_folder = place.resolve() if is_sync else earlier and earlier.sync_folder
    at = datetime.datetime.now(datetime.UTC).isoformat()
    note = {"at": at, "place": str(place.resolve()), "sync_folder": str(sync_folder or ""), "state": state}
    _save(_note_file(store), json.dumps(note))


def last_departure(store: Store) -> Departure | None:
    try:
        note = json.loads(_note_file(store).read_bytes())
        at, place, state = datetime.datetime.fromisoformat(note["at"]), Path(note["place"]), note["state"]
        sync_folder = Path(note["sync_folder"]) if note["sync_folder"] else None
    except (OSError, ValueError, LookupError, TypeError):
        return None
    has_edits = any(part.edited_from is not None for part in project.parts(store.folder, store).values())
    return Departure(at, place, sync_folder, has_edits or state != state_mark(store))


def departure_sentence(store: Store) -> str:
    if not (departure := last_departure(store)):
        return "This work has not been synced from this laptop yet."
    zone = read_settings(store).time_zone
    at = departure.at.astimezone(zone)
    days = (datetime.datetime.now(zone).date() - at.date()).days
    when = {0: f"today at {at:%H:%M}", 1: f"yesterday at {at:%H:%M}"}.get(days, f"on {at:%Y-%m-%d}")
    if departure.has_newer_work:
        return f"Work last left {when}; newer work has not."
    return f"All work left this laptop {when}."
