"""Substrate classes: those that the stations name, or a preset with fixed ids."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from fieldkit.errors import ModelError
from fieldkit.survey.tomlfile import packaged, parse_toml, read_definition
from fieldkit.survey.wording import folded, quoted, some_of, squash

MOST_CLASSES = 40
_MISSING = ("", "nd", "n.d.", "n/d", "na", "n/a")


@dataclass(frozen=True)
class Classes:
    names: tuple[str, ...]  # a class's id is its place here
    colours: tuple[str, ...] = ()  # a preset's own, as #RRGGBB


def clean_label(text: str) -> str | None:
    """A label without case or spare spaces, or None where the substrate was not determined."""
    label = folded("".join(c if c.isprintable() else " " for c in text))
    return None if label in _MISSING else label


def classes_for(labels: Iterable[str], preset: str | None = None) -> tuple[Classes, dict[str, int]]:
    """The classes, and the id of each label. Without a preset, ids follow the alphabet."""
    found = Counter(labels)
    if preset is None:
        if len(found) > MOST_CLASSES:
            raise ModelError(
                f"The stations have {len(found):,} different labels, and the limit is {MOST_CLASSES}. Name the column"
                " of substrate classes with --label."
            )
        names = sorted(found, key=lambda name: (int(name) if name.isdecimal() else -1, name))
        return Classes(tuple(names)), {name: id_ for id_, name in enumerate(names)}
    presets = packaged("fieldkit.forms", "seabed")
    if preset not in presets:
        raise ModelError(f"There is no preset {quoted(preset)}. Use {', '.join(presets)}.")
    entries = parse_toml(read_definition(presets[preset]), preset).tables("class")
    classes = Classes(tuple(e.text("name") for e in entries), tuple(e.text("colour") for e in entries))
    ids = {
        squash(word): id_
        for id_, entry in enumerate(entries)
        for word in (str(id_), entry.text("name"), *entry.texts("also", ()))
    }
    if unknown := [quoted(label) for label in found if squash(label) not in ids]:
        raise ModelError(
            f"The {preset} preset has no class {some_of(unknown)}. It has {', '.join(classes.names)}. Rename the"
            " labels, or leave out --preset to use them as they are."
        )
    return classes, {label: ids[squash(label)] for label in found}
