"""What a user said about a file, saved as a map for the next file like it. They are the map's `[answers]`."""

import json
import re
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from fieldkit.errors import DefinitionError
from fieldkit.importers.maps import ANSWERS, packaged_maps
from fieldkit.importers.options import ImportOptions
from fieldkit.overwrite import replacing
from fieldkit.survey.tomlfile import TomlTable, parse_toml, read_definition
from fieldkit.survey.wording import squash

MAPS = "maps"  # the project's folder for them

_TEXTS = ("sheet", "encoding", "crs")
_CHOICES = {"x_is": ("easting", "northing"), "empty_extent": ("absent", "unanswered")}
_FLAGS = ("day_first", "year_first", "decimal_comma", "keep_as_extras")
_BY_HEADING = ("columns", "units")


def _answers_in(path: Path) -> tuple[TomlTable, TomlTable]:
    root = parse_toml(read_definition(path), path.name)
    return root, root.table(ANSWERS, required=False)


def with_saved_answers(options: ImportOptions) -> ImportOptions:
    """The options, with the answers of the map that they name. What is said now comes before what was saved."""
    if not (options.map and Path(options.map).is_file()):
        return options
    _, table = _answers_in(Path(options.map))
    saved: dict[str, Any] = {name: table.text(name) for name in _TEXTS if name in table}
    saved |= {name: table.choice(name, choices) for name, choices in _CHOICES.items() if name in table}
    saved |= {name: table.flag(name) for name in _FLAGS if name in table}
    saved = {name: value for name, value in saved.items() if getattr(options, name) == getattr(ImportOptions(), name)}
    for name in _BY_HEADING:
        said, by_heading = getattr(options, name), table.table(name, required=False)
        earlier = {heading: by_heading.text(heading) for heading in by_heading.data}
        saved[name] = {key: text for key, text in earlier.items() if squash(key) not in map(squash, said)} | dict(said)
    table.texts("headings", ())
    table.finish()
    return replace(options, **saved)


def save_map(path: Path, form: str, options: ImportOptions, headings: Iterable[str], base: str | None) -> None:
    """`base` is the map that the file was read with, if any. Its settings are copied in."""

    def toml(value: object) -> str:
        return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")

    source = Path(base) if base and Path(base).is_file() else packaged_maps().get(base or "")
    start = re.split(rf"(?m)^\[{ANSWERS}\]", read_definition(source))[0] if source else f"form = {toml(form)}"
    lines = [start.rstrip(), "", f"[{ANSWERS}]", f"headings = {toml(list(headings))}"]
    for name in (*_TEXTS, *_CHOICES, *_FLAGS):
        if getattr(options, name) != getattr(ImportOptions(), name):
            lines.append(f"{name} = {toml(getattr(options, name))}")
    for name in _BY_HEADING:
        if said := getattr(options, name):
            lines += ["", f"[{ANSWERS}.{name}]", *(f"{toml(heading)} = {toml(text)}" for heading, text in said.items())]
    with replacing(path, "import map", make_folder=True) as draft:
        draft.write_text("\n".join([*lines, ""]), encoding="utf-8")


def saved_map_for(folder: Path, form: str, headings: Collection[str]) -> Path | None:
    """The project's latest map that was saved from a file of this form with just these headings."""
    for path in sorted((folder / MAPS).glob("*.toml"), key=lambda path: -path.stat().st_mtime):
        with suppress(DefinitionError):
            root, answers = _answers_in(path)
            if headings and root.text("form", form) == form and set(answers.texts("headings", ())) == set(headings):
                return path
    return None
