"""Noticing a store in a folder that OneDrive or its like keeps in step with other computers."""

import os
import re
from pathlib import Path

from fieldkit.preferences import load_preferences, save_preferences

_SYNCED = re.compile(
    r"(OneDrive|Dropbox|Nextcloud|ownCloud|Google ?Drive|My Drive|Shared drives|iCloud ?Drive|Mobile Documents|Box)"
    r"( ?[-(].*)?",
    re.IGNORECASE,
)


def syncing_service(store_path: Path) -> str | None:
    folder = store_path.resolve().parent
    roots = filter(None, map(os.environ.get, ("OneDrive", "OneDriveCommercial", "OneDriveConsumer")))
    if any(folder.is_relative_to(Path(root).resolve()) for root in roots):
        return "OneDrive"
    if folder.drive.startswith("\\\\"):
        return "a network share"
    return next((found[1] for found in map(_SYNCED.fullmatch, folder.parts) if found), None)


def first_warning_of_syncing(store_path: Path) -> str | None:
    """A warning, unless this person has had it for this store."""
    service, path = syncing_service(store_path), str(store_path.resolve())
    if not service or path in (told := load_preferences().told_of_syncing):
        return None
    save_preferences(told_of_syncing=[*told, path])
    return (
        f"{store_path} is in a synced folder ({service}). Syncing can lock a store or put an older copy over it. Move"
        " the project to this laptop's own disk, and put backups here instead."
    )
