"""Substrate classes: those that the stations name, or a preset with fixed ids."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from fieldkit.errors import ModelError
from fieldkit.survey.tomlfile import packaged, parse_toml, read_definition
from fieldkit.survey.wording import folded, quoted, some_of, squash

MOST_CLASSES = 40
_COLOURS = "colours"  # the one file of forms/seabed that is not a preset
_MISSING = ("", "nd", "n.d.", "n/d", "na", "n/a")


@dataclass(frozen=True)
class Classes:
    names: tuple[str, ...]  # a class's id is its place here
    colours: tuple[str, ...] = ()  # as #RRGGBB, if a saved model has its own


def clean_label(text: str) -> str | None:
    """A label without case or spare spaces, or None where the substrate was not determined."""
    label = folded("".join(c if c.isprintable() else " " for c in text))
    return None if label in _MISSING else label


def natural_colours(names: Sequence[str]) -> list[str | None]:
    """A colour for each name that holds a usual substrate. The last such word decides, so "muddy sand" is a sand.

    No shade is given twice, and the shortest names choose first.
    """
    entries = parse_toml(read_definition(packaged("fieldkit.forms", "seabed")[_COLOURS]), _COLOURS).tables("substrate")
    shades = {word: entry.texts("shades") for entry in entries for word in entry.texts("words")}
    given: dict[str, str | None] = {}
    for name in sorted(names, key=len):
        words = re.findall(r"\w+", re.split(r" (?:with|and|on|over) ", name)[0])
        known = [each for word in words for each in (word, word.removesuffix("s")) if each in shades]
        free = [shade for shade in shades[known[-1]] if shade not in given.values()] if known else []
        given[name] = free[0] if free else None
    return [given[name] for name in names]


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
    del presets[_COLOURS]
    if preset not in presets:
        raise ModelError(f"There is no preset {quoted(preset)}. Use {', '.join(presets)}.")
    entries = parse_toml(read_definition(presets[preset]), preset).tables("class")
    classes = Classes(tuple(entry.text("name") for entry in entries))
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
