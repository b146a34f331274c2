"""The user's own folders, outside any project."""

import os
from pathlib import Path

import platformdirs


def profile_folder() -> Path:
    return Path(os.environ.get("FIELDKIT_HOME") or platformdirs.user_config_path("fieldkit", appauthor=False))


def cache_folder() -> Path:
    """For what can always be made again."""
    return platformdirs.user_cache_path("fieldkit", appauthor=False)
