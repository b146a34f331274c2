"""Code lists: what a coded field accepts, in files and at the keyboard."""

import difflib
import re
import statistics
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache

from fieldkit.errors import AnswerError
from fieldkit.survey.species import identify, is_vague
from fieldkit.survey.tomlfile import TomlTable
from fieldkit.survey.wording import quoted

_SEPARATORS = re.compile(r"[+,;|]")
_JOINING_WORDS = re.compile(r"\s?&\s?|\sand\s", re.IGNORECASE)
_CODE_AND_MEANING = re.compile(r"([^(]++)\((.+)\)|([^\s:=]++)\s*+[-:=]?\s*+(.+)")  # ++ keeps it linear
_TICK = re.compile(r"([\u2713\u2714\u221a\u2611\u2612\u2705\u00d7]\ufe0f?|tick|ticked)")


@lru_cache(maxsize=4096)
def codes_in(answer: str | None) -> tuple[str, ...]:
    """The codes of a stored answer: `RS+RI` holds two, and an unanswered cell none."""
    return tuple(answer.split("+")) if answer else ()


def is_tick(text: str) -> bool:
    return _spelling(text) in ("\u2713", "x")


@lru_cache(maxsize=4096)
def _spelling(text: str) -> str:
    """Case, and the choice of space, hyphen or underscore between words, do not matter."""
    folded = text.casefold().replace("\u2013", "-").replace("\u2014", "-")
    if _TICK.fullmatch(folded):
        return "\u2713"
    folded = re.sub(r"^([0-9]+)[.,]0$", r"\1", folded)  # pandas writes 1 as 1.0 in a column with gaps
    return re.sub(r"(?<=\w)[-\s]+(?=\w)", "_", folded).replace(" ", "")


@dataclass(frozen=True)
class Code:
    value: str
    meaning: str
    typed: str  # the shortest keys that enter it


@dataclass(frozen=True)
class CodeList:
    codes: tuple[Code, ...]
    aliases: dict[str, str]
    alone: frozenset[str]  # codes that cannot share a cell
    absent: str  # the code for "looked for, not there", if the list has one
    kept: frozenset[str]  # aliases that say more than their code, so the original is stored beside it
    ordered: bool  # levels of one scale, so two ticks should be neighbours
    names_fish: bool = False  # any known name of a species stands for its code

    @cached_property
    def meanings(self) -> dict[str, str]:
        return {code.value: code.meaning for code in self.codes}

    @cached_property
    def _by_spelling(self) -> dict[str, str]:
        # "present" stands for "present (1 to under 33%)", unless another code starts alike.
        starts = [code.meaning.partition(" (")[0] for code in self.codes]
        names = {start: code.value for start, code in zip(starts, self.codes, strict=True) if starts.count(start) == 1}
        names = dict.fromkeys(("absent", "none") if self.absent else (), self.absent) | names
        names |= {code.meaning: code.value for code in self.codes} | self.aliases
        names |= {value: value for value in self.meanings}
        return {_spelling(name): value for name, value in names.items()}

    @cached_property
    def by_keys(self) -> dict[str, str]:
        """Every run of keys, in upper case, that enters a code.

        Besides each code's own keys, its whole name, `-` and short upper-case aliases work wherever neither run
        could be mistaken for the start of the other.
        """
        runs = {code.typed.upper(): code.value for code in self.codes}
        others = {value: value for value in self.meanings}
        others |= {
            alias: value
            for alias, value in self.aliases.items()
            if alias == "-" or (alias.isupper() and len(alias) <= 2)
        }
        for name, value in others.items():
            run = name.upper()
            if not any(run.startswith(known) or known.startswith(run) for known in runs):
                runs[run] = value
        return runs

    @cached_property
    def usual_keys(self) -> int:
        """How many keys most of the codes take."""
        return statistics.mode(len(code.typed) for code in self.codes)

    def could_start(self, run: str) -> bool:
        return any(known.startswith(run) for known in self.by_keys)

    def parse(self, text: str, *, most: int, extendable: bool) -> str:
        """The stored form of one or more codes: the list's own spelling and order, joined by `+`."""
        whole = self._by_spelling.get(_spelling(text))
        if whole is not None:
            return whole
        if match := _CODE_AND_MEANING.fullmatch(text):  # BO - boulder, or boulder (BO)
            one, other = (self._by_spelling.get(_spelling(half)) for half in match.groups() if half)
            if one and one == other:
                return one
        if self.names_fish and extendable and most == 1:
            return self._fish(text)
        parts = [part.strip() for part in _SEPARATORS.split(text) if part.strip()]
        if len(parts) == 1:
            ways = [_JOINING_WORDS.split(parts[0])]
            if not extendable:  # or else the words may be one name
                ways.append(re.split(r"[\s/]+", parts[0]))
            parts = next((words for words in ways if all(_spelling(w) in self._by_spelling for w in words)), parts)
        return self.join([self._one(part, extendable) for part in parts or [text]], most=most)

    def original(self, text: str) -> str | None:
        """What was written, when it says more than the code that it is stored as."""
        text = text.strip()
        if text.upper() in self.kept:
            return text.upper()
        species = identify(text) if self.names_fish and _spelling(text) not in self._by_spelling else None
        return text if species and species.name in self.meanings else None

    def _fish(self, text: str) -> str:
        """One name, whose commas and plus signs are part of it: `Salmo trutta Linnaeus, 1758`, `trout 0+`."""
        if species := identify(text):
            return species.name if species.name in self.meanings else text
        return text if is_vague(text) else self._one(text, extendable=True)

    def join(self, values: Iterable[str], *, most: int) -> str:
        unique = dict.fromkeys(values)
        ordered = [v for v in self.meanings if v in unique] + [v for v in unique if v not in self.meanings]
        joined = "+".join(ordered)
        if most and len(ordered) > most:
            allowed = "one code" if most == 1 else f"at most {most} codes"
            raise AnswerError(f"{quoted(joined)} has {len(ordered)} codes; this takes {allowed}")
        if len(ordered) > 1 and (alone := [value for value in ordered if value in self.alone]):
            raise AnswerError(f"{quoted(joined)} mixes {alone[0]} with another code; {alone[0]} stands alone")
        return joined

    def _one(self, text: str, extendable: bool) -> str:
        spelling = _spelling(text)
        if spelling in self._by_spelling:
            return self._by_spelling[spelling]
        if not extendable or not any(c.isalpha() for c in text):
            raise AnswerError(f"{quoted(text)} is not a code here; use {', '.join(self.meanings)}")
        # A misspelt code, kept as a new word, would quietly drop out of a score.
        if close := difflib.get_close_matches(spelling, self._by_spelling, n=1, cutoff=0.88):
            raise AnswerError(f"{quoted(text)} looks like a slip for {self._by_spelling[close[0]]}")
        return text


def read_code_list(table: TomlTable) -> CodeList:
    def well_formed(entries: object) -> bool:
        return isinstance(entries, list) and all(
            isinstance(entry, list) and len(entry) in (2, 3) and all(isinstance(p, str) and p for p in entry)
            for entry in entries or [None]
        )

    entries = table.get("list", well_formed, 'a list of ["code", "meaning"] or ["code", "meaning", "keys"]')
    numbered = table.flag("numbered")
    codes = tuple(
        Code(value, meaning, typed[0] if typed else str(number) if numbered else value)
        for number, (value, meaning, *typed) in enumerate(entries, 1)
    )
    values = [code.value for code in codes]
    spellings = Counter(map(_spelling, values))
    for value in values:
        if _SEPARATORS.search(value) or " " in value:
            raise table.fault(f"the code '{value}' holds a space or one of + , ; |.")
        if spellings[_spelling(value)] > 1:
            raise table.fault(f"the code '{value}' is listed twice.")
    aliases = table.each("aliases", lambda t, alias: t.choice(alias, values), required=False)
    alone, kept = table.texts("alone", ()), table.texts("keep", ())
    if unknown := [v for v in alone if v not in values] + [v for v in kept if v not in aliases]:
        raise table.fault(f"'{unknown[0]}' is named in 'alone' or 'keep', but is not in the list or aliases.")
    absent = table.choice("absent", values, "")
    return CodeList(codes, aliases, frozenset(alone), absent, frozenset(kept), table.flag("ordered"))
