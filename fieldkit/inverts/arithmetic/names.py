"""What a written name means: which taxon it is, and which groups hold it. The facts are in forms/inverts/."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import islice, takewhile

from fieldkit.survey.tomlfile import TomlTable, packaged, parse_toml, read_definition
from fieldkit.survey.wording import squash

ABOVE_GENUS = ("idae", "inae", "ini")  # the endings of a family, a subfamily and a tribe

_LATIN_ENDINGS = ("a", "ae", "us", "um", "is", "ini", "ix", "yx", "ops", "odes", "che")
_BLOOD_RED = re.compile(r"(?i)(?<!non.)(?<!not.)\b(blood.?)?red\b")
_BRACKETS = re.compile(r"[(\[]([^()\[\]]*)[)\]]")
_WORD = re.compile(r"[^\W_]+(?:['/-][^\W_]+)*|&")
_YEAR = re.compile(r"(1[789]|20)\d\d")
_NUMBERED_SPECIES = re.compile(r"(?i)\b(spp?)(\d)")
_TAG = re.compile(r"[A-Za-z]|[A-Za-z]?\d{1,3}[A-Za-z]?")  # of a kind that has no name, as in Baetis sp. A
_NOT_TAGS = re.compile(r"\b(s\. ?(l|s|str|lat)\b\.?|[LF]\.(?!\w))")  # sensu lato, Linnaeus and Fabricius


def rule_file(folder: str, name: str) -> TomlTable:
    return parse_toml(read_definition(packaged("fieldkit.forms", folder)[name]), f"{name}.toml")


@cache
def _words(name: str) -> frozenset[str]:
    return frozenset(rule_file("inverts", "names").texts(name))


@cache
def _taxa() -> TomlTable:
    return rule_file("inverts", "taxa")


@cache
def _parents() -> dict[str, str]:
    sources = _taxa().table("members")
    lists = [each for source in sources for each in sources.each(source, TomlTable.texts).items()]
    return {"animalia": ""} | {member.lower(): group.lower() for group, members in lists for member in members}


@cache
def _renamed(table: str) -> dict[str, str]:
    return {old.lower(): new.lower() for old, new in _taxa().each(table, TomlTable.text).items()}


def shipped_names() -> list[str]:
    return [key.capitalize() for key in _parents()]


def split_from(key: str) -> str | None:
    """The family within which older tables hold this one."""
    return _renamed("split_from").get(key)


def ancestors(key: str) -> Iterator[str]:
    """The groups that hold a taxon, nearest first."""
    while key := _parents().get(key, ""):
        yield key


def is_above_genus(key: str) -> bool:
    return key.endswith(ABOVE_GENUS) or is_above_family(key)


def is_above_family(key: str) -> bool:
    return key in _higher_groups() and not any(each.endswith("idae") for each in (key, *ancestors(key)))


@cache
def _higher_groups() -> frozenset[str]:
    groups = _taxa().table("members").each("higher_groups", TomlTable.texts)
    return frozenset(name.lower() for group, members in groups.items() for name in (group, *members))


def _key(word: str) -> str:
    key = squash(word)
    return _renamed("synonyms").get(key) or key


def _is_scientific(word: str) -> bool:
    return _key(word) in _parents() or _key(word).endswith(ABOVE_GENUS[:2])


def _significant_words(text: str) -> list[str]:
    return [word for word in _WORD.findall(text) if word.casefold() not in _words("qualifiers")]


def _without_brackets(name: str) -> str:
    """Brackets hold an authority, a subgenus or a remark. But `Mayfly (flat)` and `Olives (Baetidae)` need theirs."""
    outside = _significant_words(_BRACKETS.sub(" ", name))
    is_scientific = bool(outside) and _is_scientific(outside[0])

    def kept(brackets: re.Match[str]) -> str:
        text = brackets[1]
        if re.match(r"(?i)spp?\b", text):
            return f" {text} "
        return " " if is_scientific or text[:1].isupper() or _YEAR.search(text) else f" {text} "

    if not is_scientific:
        for text in _BRACKETS.findall(name):
            if (inside := _significant_words(text)) and _is_scientific(inside[0]) and not has_latin_ending(outside):
                return str(text)
    return _BRACKETS.sub(kept, name)


def has_latin_ending(words: list[str]) -> bool:
    """Whether the first word ends as the names of most genera and groups do."""
    return bool(words) and words[0].casefold().endswith(_LATIN_ENDINGS)


def _starts_authority(words: list[str], place: int) -> bool:
    word, following = words[place], "".join(words[place + 1 : place + 2])
    if word == "&" or _YEAR.fullmatch(word) or word.casefold() in _words("authors") | _words("author_particles"):
        return True
    if word.islower() or _TAG.fullmatch(word):
        return False
    if place > 1 or _key(words[0]).endswith(ABOVE_GENUS):
        return True
    return following in ("&", "et", "and") or bool(_YEAR.fullmatch(following))


@lru_cache(maxsize=65536)
def name_keys(name: str) -> tuple[str, ...]:
    """The taxon, and then its genus if it is a species. There are none for `sp.`, `unknown` and the like.

    `Baetis sp.`, `BAETIS`, `Baetis (larvae)` and `Baetis Leach, 1815` are one name. `Baetis sp. 1` is another.
    """
    text = _NUMBERED_SPECIES.sub(r"\1 \2", name[:300].replace("_", " "))
    words = _significant_words(_NOT_TAGS.sub(" ", _without_brackets(text)))
    if not words or squash(name) in _words("no_name"):
        return ()
    while len(words) > 1 and _key(words[0]) in ancestors(_key(words[1])):  # Ephemeroptera: Baetidae
        del words[0]
    first = _key(words[0])
    if first == "chironomidae" and _BLOOD_RED.search(text):
        return "chironomidaebloodred", first
    if _is_scientific(first) or has_latin_ending(words) or _YEAR.search(text) or "".join(words[1:2]).islower():
        words = words[: next((n for n in range(1, len(words)) if _starts_authority(words, n)), None)]
    if _is_scientific(first) and len(words) > 2 and not _TAG.fullmatch(words[1]):
        words = [*words[:2], *filter(str.isdigit, words[2:])]  # a subspecies is its species
    either = _key(words[0].partition("/")[0])  # Cricotopus/Orthocladius is of the first one's family
    keys = (first + squash("".join(words[1:])), first, *(islice(ancestors(either), 1) if either != first else ()))
    return tuple(dict.fromkeys(filter(None, keys)))


def name_key(name: str) -> str:
    return next(iter(name_keys(name)), "")


def is_only_a_tag(name: str) -> bool:
    """`sp. 1` and `Genus A` name nothing without the group that they are in."""
    return bool(_TAG.fullmatch(name_key(name)))


def is_known(name: str) -> bool:
    """Whether the shipped table has this taxon, or its genus."""
    return any(key in _parents() for key in name_keys(name))


def is_a_taxon(name: str) -> bool:
    """Whether it is known, or is spelt as only a family is."""
    return any(map(_is_scientific, name_keys(name)[-1:]))


def has_common_name(name: str) -> bool:
    return not _words("common_names").isdisjoint(re.split(r"[\W_]+", name.casefold()))


def could_be_an_animal(name: str) -> bool:
    """By its form alone: a Latin ending, `sp.`, `unknown`, or a common name."""
    words = _WORD.findall(name.replace("_", " ").casefold())
    return has_common_name(name) or has_latin_ending(words) or "sp" in words or "spp" in words or not name_keys(name)


@lru_cache(maxsize=65536)
def lineage(names: tuple[str, ...]) -> tuple[str, ...]:
    """A taxon, then the groups that hold it, nearest first. `names` run from the highest rank down.

    The shipped table fills in the groups that are not given. A family that is given stands.
    """
    given = [key for name in reversed(names) for key in name_keys(name)]
    gives_family = any(key.endswith("idae") for key in given)

    def is_lacking(group: str) -> bool:
        return group not in given and not (gives_family and group.endswith("idae"))

    return tuple(dict.fromkeys(each for key in given for each in (key, *takewhile(is_lacking, ancestors(key)))))
