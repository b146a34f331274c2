"""What one person prefers, kept in their profile rather than in a store, because stores get copied."""

import getpass
import json
import os
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

import platformdirs

from fieldkit.output import replacing


@dataclass
class Settings:
    name: str = ""
    welcomed: bool = False
    sunlight: bool = False
    ascii: bool = False


def home() -> Path:
    return Path(os.environ.get("FIELDKIT_HOME") or platformdirs.user_config_path("fieldkit", appauthor=False))


def load_settings() -> Settings:
    """The saved settings. A missing or spoilt file must not keep anyone from their surveys."""
    with suppress(OSError, ValueError, AttributeError):
        saved = json.loads((home() / "settings.json").read_text(encoding="utf-8"))
        defaults = asdict(Settings())
        return Settings(**{k: v for k, v in saved.items() if k in defaults and type(v) is type(defaults[k])})
    return Settings()


def save_settings(settings: Settings) -> None:
    with replacing(home() / "settings.json", make_folder=True) as path:
        path.write_text(json.dumps(asdict(settings), indent=2), encoding="utf-8")


def author_name() -> str:
    """Who the log says made a change."""
    with suppress(OSError, KeyError, ImportError):  # each is how some system says that there is no login name
        return os.environ.get("FIELDKIT_AUTHOR") or load_settings().name or getpass.getuser()
    return "unknown"
