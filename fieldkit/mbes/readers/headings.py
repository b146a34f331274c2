"""What the name of a column or a band says of its numbers. The words are in templates/column_roles.toml."""

import re
from collections.abc import Sequence

from fieldkit.importers.roles import Role, has_role, length_unit, readings_of, unit_of, word_list, words_of
from fieldkit.survey.units import find_unit
from fieldkit.survey.wording import squash

_ON_A_DATUM = re.compile(r"(m|ft)(a?od|odn|cd|lat|a?msl|asl|ahd|nap)")  # as in mCD


def _has_word(heading: str, words: str) -> bool:
    return not word_list(words).isdisjoint(words_of(heading))


def direction_of(heading: str) -> str:
    """Which way a quantity of this name is usually positive: "down" for a depth, "up" for a height, else empty."""
    if _has_word(heading, "depth_words"):
        return "down"
    return "up" if _has_word(heading, "height_words") else ""


def is_not_the_bed(heading: str) -> bool:
    return _has_word(heading, "words_beside_the_bed")


def could_be_z(heading: str) -> bool:
    is_named = has_role(heading, Role.DEPTH) or direction_of(heading) or "z" in words_of(heading)
    return bool(is_named) and not is_not_the_bed(heading)


def z_candidates(headings: Sequence[str], direction: str | None) -> list[int]:
    """The places of the headings that could be z. Of several, --z down means a plain depth, and --z up no depth."""
    places = [place for place, heading in enumerate(headings) if could_be_z(heading)]
    depths = [place for place in places if direction_of(headings[place]) == "down"]
    if direction == "down" and any(has_role(headings[place], Role.DEPTH) for place in depths):
        return depths
    if direction == "up" and depths != places:
        return [place for place in places if place not in depths]
    return places


def datum_of(heading: str) -> str:
    """The vertical datum that a heading names, as `Depth (ft MLLW)` and `Z_NAVD88` do."""
    for word in re.findall(r"[^\W_]+", heading.casefold()):
        name = joined[2] if (joined := _ON_A_DATUM.fullmatch(word)) else word
        if name.rstrip("0123456789") in word_list("vertical_datums"):
            return name.upper()
    return ""


def written_unit(heading: str) -> str:
    """The unit that a heading gives: the name of a length, or as written if it is not one. Empty if it gives none."""
    if unit := unit_of(heading):
        return unit
    words = words_of(heading)
    for word in words:
        joined = _ON_A_DATUM.fullmatch(word)
        if word != "in" and (unit := length_unit(joined[1] if joined else word)):
            return unit
    for reading in readings_of(heading)[:1]:
        if reading.unit and reading.unit.quantity == "angle":
            return reading.unit.name
        if not all(map(_is_no_unit, words_of(reading.written_unit))):
            return reading.written_unit
    if len(words) == 2 and could_be_z(words[0]) and not _is_no_unit(words[1]):  # as in depth_brazas
        return words[1]
    return ""


def _is_no_unit(word: str) -> bool:
    axes = (Role.EASTING, Role.NORTHING, Role.LONGITUDE, Role.DEPTH)
    return word in word_list("words_beside_an_axis") or bool(datum_of(word)) or has_role(word, *axes, whole=True)


def counts_backwards(heading: str) -> bool:
    """Whether degrees are counted to the west or the south, as under `Longitude (W)`."""
    in_degrees = has_role(heading, Role.LONGITUDE, Role.LATITUDE)
    return in_degrees and not {"w", "west", "s", "south"}.isdisjoint(words_of(heading))


def names_a_compass_point(heading: str) -> bool:
    """`Easting` and `N` do. `X` and `Y` do not, and on some grids they mean the reverse of what a GIS means."""
    is_letter = squash(heading).startswith(("x", "y")) or not {"x", "y"}.isdisjoint(words_of(heading))
    is_plain = any(word.startswith(("east", "north")) or word in ("e", "n") for word in words_of(heading))
    return is_plain or (not is_letter and has_role(heading, Role.LONGITUDE, Role.LATITUDE))


def units_mentioned(text: str) -> list[str]:
    """The units of depth, other than metres, that a title or a comment speaks of."""
    units = (find_unit(word) for word in words_of(text) if word != "in")
    return [unit.name for unit in units if unit and unit.quantity == "length" and unit.size != 1 and unit.size < 2]
