"""What each column of a table is for, going by its heading. The spellings are in templates/column_roles.toml."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import StrEnum
from functools import cache, lru_cache
from importlib.resources import files
from typing import NamedTuple

from fieldkit.survey.form import EXTRA
from fieldkit.survey.tomlfile import TomlTable, parse_toml, read_definition
from fieldkit.survey.units import Unit, find_unit
from fieldkit.survey.wording import some_of, squash


class Role(StrEnum):
    SITE = "site"
    SAMPLE = "sample"
    ID = "id"
    LABEL = "label"
    GROUPING = "grouping"
    REPLICATE = "replicate"
    DATE = "date"
    PERIOD = "period"
    TIME = "time"
    POSITION = "position"
    GRID = "grid"
    LONGITUDE = "longitude"
    LATITUDE = "latitude"
    EASTING = "easting"
    NORTHING = "northing"
    CRS = "crs"
    DEPTH = "depth"
    RIVER = "river"
    SURVEYOR = "surveyor"
    NOTE = "note"
    TAXON = "taxon"
    COUNT = "count"
    TOTAL = "total"
    TOLERANCE = "tolerance"
    PHYLUM = "phylum"
    ORDER = "order"
    FAMILY = "family"
    GENUS = "genus"
    SPECIES = "species"
    SPECIMEN = "specimen"
    DISTINCT = "distinct"
    EXCLUDED = "excluded"
    NON_TARGET = "non_target"
    INCLUDED = "included"
    FACTOR = "factor"
    SHARE = "share"
    SUBSAMPLE = "subsample"
    METRIC = "metric"
    MEASUREMENT = "measurement"
    SERIAL = "serial"
    PRESENCE = "presence"
    SUBSTRATE = "substrate"
    PARAMETER = "parameter"
    VALUE = "value"
    UNIT = "unit"
    QUALIFIER = "qualifier"
    KEY = "key"
    PARENT_KEY = "parent_key"
    SUBMISSION = "submission"


NAMES = (Role.SITE, Role.SAMPLE, Role.ID, Role.RIVER)  # these stay text, even when they look like numbers
COORDINATES = (Role.POSITION, Role.GRID, Role.LONGITUDE, Role.LATITUDE, Role.EASTING, Role.NORTHING, Role.CRS)

_BRACKETED = re.compile(r"\s*[(\[]([^()\[\]]*)[)\]]")
_WORD_START = re.compile(r"[\s_,./-]+(?:in[\s_.]+)?|(?<=[a-z])(?:In)?(?=[A-Z%°])", re.ASCII)
_IN_SOMETHING = re.compile(r"(.+)[ _]in[ _]([^\W_]+)", re.IGNORECASE)
_OF_PLACES = ("length", "area", "angle")  # the quantities that a column with a role may be in
_MOST_UNUSED = 12


@dataclass(frozen=True)
class _Spellings:
    names: tuple[str, ...]
    endings: tuple[list[str], ...]
    words: tuple[str, ...]
    guesses: tuple[str, ...]
    passed_over: tuple[str, ...]


@cache
def _file() -> TomlTable:
    return parse_toml(read_definition(files("fieldkit.templates") / "column_roles.toml"), "column_roles.toml")


@cache
def _spellings(role: Role) -> _Spellings:
    table, numbering = _file().table("roles").table(role), ("", *_file().texts("numbering"))
    numbered = [f"{stem} {ending}" for stem in table.texts("stems", ()) for ending in numbering]
    return _Spellings(
        names=tuple(map(squash, (*table.texts("names", ()), *numbered))),
        endings=tuple(ending.split() for ending in table.texts("endings", ())),
        words=table.texts("words", ()),
        guesses=table.texts("guesses", ()),
        passed_over=table.texts("passed_over", ()),
    )


@cache
def word_list(name: str) -> frozenset[str]:
    """One of the lists of words at the top of the file."""
    return frozenset(_file().texts(name))


@cache
def field_spellings(form: str) -> dict[str, str]:
    """The key that each other spelling of a form's fields stands for, by the spelling without case or punctuation."""
    spellings = _file().table("fields").each(form, TomlTable.texts, required=False)
    return {squash(spelling): key for key, each in spellings.items() for spelling in each}


def changes_meaning(group: str) -> bool:
    """Whether a heading under this one is another measurement than it would be alone, as under `Air` or `Max`."""
    return not word_list("qualifying_words").isdisjoint(words_of(group))


def words_of(heading: str) -> list[str]:
    """`siteID_2` is site and id."""
    apart = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading.removeprefix(EXTRA))
    return re.findall(r"[^\W\d_]+", apart.casefold())


class Reading(NamedTuple):
    """One way to part a heading into a name and a unit."""

    name: str
    written_unit: str
    unit: Unit | None  # None if what is in brackets, or after "in", is not a unit that is known


@lru_cache(maxsize=65536)
def readings_of(heading: str) -> tuple[Reading, ...]:
    """How a heading may end in a unit, longest unit first: `Depth (ft)`, `Depth_in_Feet`, `DepthFt`, `flow m/s`.

    Only its caller can tell whether the name is one that has a unit: `Site M` is not in metres.
    """
    heading = heading.removeprefix(EXTRA).strip()
    if brackets := _BRACKETED.findall(heading):
        units = (unit for text in brackets for word in (text, *re.split(r"[\s,;]+", text)[:2]) if (unit := _in(word)))
        return (Reading(_BRACKETED.sub("", heading), brackets[-1].strip(), next(units, None)),)
    parts = [(heading[: gap.start()], heading[gap.end() :]) for gap in _WORD_START.finditer(heading[:200])]
    known = tuple(Reading(name, rest, unit) for name, rest in parts if name and (unit := _in(rest)))
    unknown = _IN_SOMETHING.fullmatch(heading[:200])
    return known or ((Reading(unknown[1], unknown[2], None),) if unknown else ())


def _in(written: str) -> Unit | None:
    """The unit of `feet`, `in feet`, or `cm_s` where a slash may not be written."""
    written = re.sub(r"(?i)^in[\s_]+", "", written.strip())
    return find_unit(re.sub(r"[_.]", "/", written, count=1)) or find_unit(written)


def _name_and_unit(heading: str) -> Reading:
    """For finding a role. Out of brackets, only a length, an area or an angle is taken off."""
    for reading in readings_of(heading)[:1]:
        if _BRACKETED.search(heading) or (reading.unit and reading.unit.quantity in _OF_PLACES):
            return reading
    return Reading(heading.removeprefix(EXTRA), "", None)


def without_unit(heading: str) -> str:
    """A heading without its unit, case or punctuation: `Depth (m)` is depth."""
    return squash(_name_and_unit(heading).name)


def length_unit(written: str) -> str | None:
    """The name of a unit of length, such as m, ft or us-ft, from any spelling of it."""
    unit = find_unit(written)
    return unit.name if unit and unit.quantity == "length" else None


def unit_of(heading: str) -> str | None:
    """The unit of length that a heading gives, as `Depth (ft)` and `depth_m` do."""
    unit = _name_and_unit(heading).unit
    return length_unit(unit.name) if unit else None


def is_numbering(word: str) -> bool:
    """Whether a word makes an id of the word before it, as "no" and "code" do."""
    return word in _file().texts("numbering") or has_role(word, Role.ID)


def _is_measurement(heading: str) -> bool:
    """With a unit, a heading names nothing: `Reach (m)`, `Catchment (km2)`."""
    return _name_and_unit(heading).unit is not None


@lru_cache(maxsize=65536)
def _rank(heading: str, role: Role, *, whole: bool, guess: bool) -> tuple[int, int] | None:
    """Lower is a better fit. None is no fit."""
    spellings, name, words = _spellings(role), without_unit(heading), words_of(_name_and_unit(heading).name)
    if role in (*NAMES, Role.GROUPING) and _is_measurement(heading) and squash(heading) not in spellings.names:
        return None
    if guess and not set(words).isdisjoint(spellings.passed_over):
        return None
    for each in (squash(heading.removeprefix(EXTRA)), name):
        if each in spellings.names:
            return 0, spellings.names.index(each)
    if not whole and any(words[-len(ending) :] == ending for ending in spellings.endings):
        return 1, len(words)
    if not whole and not set(words).isdisjoint(spellings.words):
        return 2, len(words)
    if guess and name in spellings.guesses:
        return 3, spellings.guesses.index(name)
    return None


def has_role(heading: str, *roles: Role, whole: bool = False) -> bool:
    """Whether a heading plainly has one of these roles. With `whole`, a word within a longer heading is not enough."""
    return any(_rank(heading, role, whole=whole, guess=False) is not None for role in roles)


def likeliest(role: Role, headings: Iterable[str], *, whole: bool = False) -> list[str]:
    """The heading that fits a role best, with any that nothing in their spelling sets below it."""
    ranks = {heading: rank for heading in headings if (rank := _rank(heading, role, whole=whole, guess=True))}
    best = min(ranks.values(), default=None)
    return [heading for heading, rank in ranks.items() if rank == best]


def headings_for(role: Role, headings: Iterable[str], *, whole: bool = False) -> list[str]:
    """The headings that could have a role which a command needs, likeliest first."""
    ranks = {heading: rank for heading in headings if (rank := _rank(heading, role, whole=whole, guess=True))}
    return sorted(ranks, key=ranks.__getitem__)


def heading_for(role: Role, headings: Iterable[str], *, whole: bool = False) -> str | None:
    return next(iter(headings_for(role, headings, whole=whole)), None)


def what_was_taken(headings: Iterable[str], taken: Mapping[str, Iterable[str | None]]) -> str:
    """A sentence on what each column was taken for, and which were not used. `taken` gives headings by their use."""
    uses = {use: list(filter(None, columns)) for use, columns in taken.items()}
    used = {heading for columns in uses.values() for heading in columns}
    together: dict[tuple[str, ...], list[str]] = {}  # one column may be both the sample and the site
    for use, columns in uses.items():
        together.setdefault(tuple(columns), []).append(use)
    said = "; ".join(f"{some_of(columns)} as {' and '.join(each)}" for columns, each in together.items() if columns)
    unused = [heading for heading in headings if heading not in used]
    return f"Took {said}." + (f" Not used: {some_of(unused, _MOST_UNUSED)}." if unused else "")
