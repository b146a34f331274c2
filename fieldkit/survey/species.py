"""Which fish a name means. The names are in forms/fish/species.toml."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files

from fieldkit.survey.tomlfile import TomlTable, parse_toml, read_definition
from fieldkit.survey.wording import quoted, some_of

BROWN_TROUT = "brown_trout"
JUVENILE_CM = 15.0  # Boets et al. 2018; that 15.0 itself is adult is our choice
LONGEST_JUVENILE_CM = 50  # a greater limit was meant in millimetres

_BRACKETED = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
_WORD = re.compile(r"[a-z]+|\?")
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "æ": "ae", "\u00d7": " x "})

Words = tuple[str, ...]


@dataclass(frozen=True)
class Species:
    name: str  # the same for all its spellings
    is_salmonid: bool = False


NO_FISH = Species("no fish")


def _words(text: str) -> Words:
    letters = unicodedata.normalize("NFKD", text.casefold().translate(_PLAIN_LETTERS))
    return tuple(_WORD.findall("".join(c for c in letters if not unicodedata.combining(c))))


class _Names:
    def __init__(self, root: TomlTable) -> None:
        self.qualifiers = set(root.text("qualifiers").split())
        self.doubts = {"?", *root.text("doubts").split()}
        self.vague = set(root.text("vague").split())
        self.kinds = set(root.text("kinds").split())
        self.latin: dict[Words, Species] = {}
        self._by_words = {frozenset(_words(name)): NO_FISH for name in root.texts("nothing")}
        for family in ("salmonids", "others"):
            for key, names in root.each(family, TomlTable.text).items():
                species = Species(key, family == "salmonids")
                latin, _, common = names.partition(";")
                self.latin |= {_words(name): species for name in latin.split(",") if name}
                spellings = (key, *latin.split(","), *common.split(","))
                self._by_words |= {frozenset(_words(name)): species for name in spellings if name}

    def listed(self, words: Words) -> Species | None:
        """The species with these words in any order, qualifiers aside; or with a Latin name and its authority."""
        telling = frozenset(words) - self.qualifiers
        if len(telling) == 1 and not {"sp", "spp", "species"}.isdisjoint(words):  # "trout sp." is any trout
            return None
        for start in range(len(words) - 1):
            species = self.latin.get(words[start : start + 2])
            if species and (not start or self.listed(words[:start]) == species):
                return species
        return self._by_words.get(telling)

    def within(self, words: Words) -> set[Species]:
        """The species whose names of two words come anywhere among these."""
        pairs = (frozenset(words[start : start + 2]) for start in range(len(words) - 1))
        return {self._by_words[pair] for pair in pairs if pair in self._by_words}

    def may_be_trout(self, words: Words) -> bool:
        named = {*self.within(words), *(self.listed((word,)) for word in words)}
        return not self.vague.isdisjoint(words) or any(each and each.name == BROWN_TROUT for each in named)


@cache
def _names() -> _Names:
    return _Names(parse_toml(read_definition(files("fieldkit.forms") / "fish" / "species.toml"), "species.toml"))


@lru_cache(maxsize=4096)
def identify(name: str) -> Species | None:
    """None for a name that is not known, and so may or may not be brown trout."""
    names, words = _names(), _words(name)
    if names.doubts.isdisjoint(words) and (species := _named(name, words)):
        return species
    is_other_kind = any(word in names.kinds or word.removesuffix("s") in names.kinds for word in words)
    if is_other_kind and not names.may_be_trout(words):
        return Species(" ".join(word for word in words if word not in names.qualifiers))
    return None


def _named(name: str, words: Words) -> Species | None:
    """The one species that a name gives, with whatever it has in brackets or as a second name."""
    names = _names()
    species = names.listed(words)
    if species and len(names.within(words)) < 2 and (species.name == BROWN_TROUT or "/" not in name):
        return species
    outside = _BRACKETED.sub(" ", name)
    parts = [part for part in map(_words, re.split(r"[/;,=]| - ", outside)) if set(part) - names.qualifiers]
    found = {names.listed(part) for part in parts} | names.within(_words(outside))
    species = found.pop() if len(found) == 1 else None
    for remark in map(_words, _BRACKETED.findall(name)):
        if meant := names.listed(remark):
            if meant != species:
                return None
        elif ("trout",) in parts or (species and species.name != BROWN_TROUT and names.may_be_trout(remark)):
            return None  # "trout (marble)", "salmon (some trout)"
    return species


def is_vague(name: str) -> bool:
    """Whether a name is a word for trout or salmonids in general, and so no slip for another."""
    return _names().vague.issuperset(_words(name) or ("",))


def not_known(names: Sequence[str]) -> str:
    listed = some_of([quoted(name) for name in names], 4)
    are, them = ("is not a known name", "it") if len(names) == 1 else ("are not known names", "them")
    return f"{listed} {are}, and may be brown trout. Replace {them} with the species' English or Latin name."
