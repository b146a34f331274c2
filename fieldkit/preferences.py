"""What one person prefers, kept in their profile rather than in a store, because stores get copied."""

import getpass
import json
import os
from contextlib import suppress
from dataclasses import asdict, dataclass, field

from fieldkit.errors import FileError
from fieldkit.folders import profile_folder
from fieldkit.overwrite import replacing

_FILE = "settings.json"


@dataclass
class Preferences:
    name: str = ""
    welcomed: bool = False
    sunlight: bool = False
    ascii: bool = False
    told_of_syncing: list[str] = field(default_factory=list)  # stores that lie in a synced folder


def load_preferences() -> Preferences:
    """A missing or spoilt file must not keep anyone from their surveys."""
    with suppress(OSError, ValueError, AttributeError):
        saved = json.loads((profile_folder() / _FILE).read_text(encoding="utf-8"))
        defaults = asdict(Preferences())
        return Preferences(**{k: v for k, v in saved.items() if k in defaults and type(v) is type(defaults[k])})
    return Preferences()


def save_preferences(**changed: object) -> None:
    """A profile that cannot be written costs a preference and no data, so that is not an error."""
    preferences = asdict(load_preferences()) | changed
    with suppress(FileError), replacing(profile_folder() / _FILE, superseded=True, make_folder=True) as draft:
        draft.write_text(json.dumps(preferences, indent=2), encoding="utf-8")


def author_name() -> str:
    """Who the log says made a change."""
    with suppress(OSError, KeyError, ImportError):  # each is how some system says that there is no login name
        return os.environ.get("FIELDKIT_AUTHOR") or load_preferences().name or getpass.getuser()
    return "unknown"
