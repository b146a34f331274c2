"""What each column of a table is for, going by its heading. The spellings are in templates/column_roles.toml."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import StrEnum
from functools import cache, lru_cache
from importlib.resources import files

from fieldkit.survey.form import EXTRA
from fieldkit.survey.tomlfile import TomlTable, parse_toml, read_definition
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
    PRESENCE = "presence"
    SUBSTRATE = "substrate"


NAMES = (Role.SITE, Role.SAMPLE, Role.ID, Role.RIVER)  # these stay text, even when they look like numbers
COORDINATES = (Role.POSITION, Role.GRID, Role.LONGITUDE, Role.LATITUDE, Role.EASTING, Role.NORTHING, Role.CRS)

_UNIT = re.compile(r"\s*[(\[]([^)\]]*)[)\]]|_(m|ft|deg|dd)\b", re.IGNORECASE)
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


def words_of(heading: str) -> list[str]:
    """`siteID_2` is site and id."""
    apart = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading.removeprefix(EXTRA))
    return re.findall(r"[^\W\d_]+", apart.casefold())


def without_unit(heading: str) -> str:
    """A heading without its unit, case or punctuation: `Depth (m)` is depth."""
    return squash(_UNIT.sub("", heading.removeprefix(EXTRA)))


def length_unit(written: str) -> str | None:
    """m, ft or us-ft, for any spelling of those."""
    units = _file().each("units", TomlTable.texts)
    return next((unit for unit, spellings in units.items() if squash(written) in map(squash, spellings)), None)


def unit_of(heading: str) -> str | None:
    """The unit of length that a heading gives, as `Depth (ft)` and `depth_m` do."""
    return length_unit(unit[0]) if (unit := _UNIT.search(heading)) else None


def is_numbering(word: str) -> bool:
    """Whether a word makes an id of the word before it, as "no" and "code" do."""
    return word in _file().texts("numbering") or has_role(word, Role.ID)


def _is_measurement(heading: str) -> bool:
    unit = _UNIT.search(heading)
    return bool(unit and (unit_of(heading) or squash(unit[0]) in map(squash, _file().texts("other_units"))))


@lru_cache(maxsize=65536)
def _rank(heading: str, role: Role, *, whole: bool, guess: bool) -> tuple[int, int] | None:
    """Lower is a better fit. None is no fit."""
    spellings, name, words = _spellings(role), without_unit(heading), words_of(_UNIT.sub("", heading))
    if role in (*NAMES, Role.GROUPING) and _is_measurement(heading):
        return None
    if guess and not set(words).isdisjoint(spellings.passed_over):
        return None
    if name in spellings.names:
        return 0, spellings.names.index(name)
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
