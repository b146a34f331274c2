"""A form as the rest of fieldkit sees it: sections of fields, with their conditions and checks."""

import re
from collections.abc import Collection, Iterable, Iterator, Set
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from fieldkit.errors import AnswerError
from fieldkit.survey.conditions import Answers, Condition
from fieldkit.survey.fields import Field
from fieldkit.survey.wording import quoted, squash, suggestion

EXTRA = "extra."  # an imported column that the form lacks
RECORDED = "recorded."  # a published score, as opposed to a computed one
ORIGINAL = "original."  # the alias that was written for a code: original.spot.1.left.material = MO
INFERRED = "inferred."  # marks a value as suggested, not observed, with its confidence: inferred.spot.3.flow
ACCEPTED = "accepted."  # the reason why a warning stands: accepted.X4.3.left
COMPUTED = "score."  # in exports only; import passes over it
CONFLICT = "conflict."  # in exports only: the values at odds in a cell
VERSION = "export.version"  # in exports only: the survey's latest changes, from which import tells what was edited
REFERENCE = f"{ORIGINAL}id"  # the id that an imported file gave the survey

ROW = "{n}"
SPECIES = f"catch.{ROW}.species"  # a form that has this key has a catch
MOST_ROWS = 9999  # that can be keyed; a merge of several laptops' rows may make more

_ROW_NUMBER = re.compile(r"(?<=\.)[1-9][0-9]{0,4}(?=\.)")
_NOTE_ON_A_CELL = re.compile(r"(original\.|inferred\.|accepted\.unusual\.)?")


def extra_key(name: str) -> str:
    """The key of a column that no form has. Case and spacing do not matter, as with any heading."""
    words = "".join(c if c.isprintable() and c != "=" else " " for c in name.lower()).split()
    return EXTRA + "_".join(words).removeprefix(EXTRA)


class RowKey(NamedTuple):
    """A key in a repeating row, taken apart."""

    section: str  # how the section's keys start: "catch."
    number: int
    pattern: str  # "catch.{n}.count", or a note on that cell


@dataclass(frozen=True)
class FormLine:
    """A line of a section as it is printed: a label, and a field (or a blank) under each column."""

    label: str
    fields: tuple[Field | None, ...]
    heading: str = ""  # printed above this line, where a part of the section starts


@dataclass(frozen=True, eq=False)
class Section:
    id: str
    title: str
    page: str
    lines: tuple[FormLine, ...]
    columns: tuple[str, ...] = ()  # none for a plain list of fields
    has_last: bool = False  # the last column is another question: the whole site, after the spot-checks
    across: bool = False  # keyed line by line, rather than down each column
    repeats: bool = False  # its one line is a pattern for rows 1, 2, 3 and so on
    archive: bool = False  # filled by imports; screens and exports leave it out while it is empty
    gap_check: str = ""  # the manual's name for the rule that a gap here breaks

    @property
    def heading(self) -> str:
        return f"{self.id} {self.title}".strip()

    @cached_property
    def fields(self) -> tuple[Field, ...]:
        """In keying order. For a repeating section, the patterns of one row."""
        grid = [line.fields for line in self.lines]
        runs = grid if self.across else zip(*grid, strict=True)
        return tuple(cell for run in runs for cell in run if cell)

    @cached_property
    def row_key_pattern(self) -> re.Pattern[str]:
        """Matches the key of a cell in a repeating section, and gives the row's number and what follows it."""
        start = re.escape(self.fields[0].key.partition(ROW)[0])
        ends = "|".join(re.escape(cell.key.partition(f"{ROW}.")[2]) for cell in self.fields)
        return re.compile(rf"{start}({_ROW_NUMBER.pattern})\.({ends})")


@dataclass(frozen=True)
class Check:
    id: str  # the rule, then where it applies: X4.3.left
    level: str
    message: str
    condition: Condition


@dataclass(eq=False)
class Form:
    name: str
    version: int
    title: str
    definition: str  # the TOML, which is what a store keeps
    hash: str
    sections: tuple[Section, ...]
    kind: str = "survey"  # of the records that it makes
    checks: tuple[Check, ...] = ()
    applies: dict[str, Condition] = field(default_factory=dict)  # fields that apply only when this holds
    excused: dict[str, Condition] = field(default_factory=dict)  # fields not required when this holds
    prompts: dict[Section, Condition] = field(default_factory=dict)  # when keying stops at a repeating section
    _rows: dict[tuple[Section, int], tuple[Field, ...]] = field(default_factory=dict)

    @cached_property
    def fields(self) -> dict[str, Field]:
        """Every field outside the repeating rows, by key, in keying order."""
        return {f.key: f for section in self.sections if not section.repeats for f in section.fields}

    @cached_property
    def file_keys(self) -> tuple[str, ...]:
        """The keys that link to files, with the patterns of those in repeating rows."""
        return tuple(cell.key for section in self.sections for cell in section.fields if cell.kind == "file")

    @cached_property
    def row_starts(self) -> tuple[str, ...]:
        return tuple(section.fields[0].key.partition(ROW)[0] for section in self.sections if section.repeats)

    @cached_property
    def catch(self) -> Section | None:
        """The rows of fish, if the form has them."""
        return self._sections_by_key.get(SPECIES)

    @cached_property
    def recorded_keys(self) -> tuple[str, ...]:
        return tuple(key for key in self.fields if key.startswith(RECORDED))

    @cached_property
    def _sections_by_key(self) -> dict[str, Section]:
        return {f.key: section for section in self.sections for f in section.fields}

    @cached_property
    def _keys_by_name(self) -> dict[str, str]:
        labels: dict[str, list[str]] = {}
        for key, cell in self.fields.items():
            for name in {squash(cell.label), squash(cell.label + cell.unit), squash(key + cell.unit)}:
                labels.setdefault(name, []).append(key)
        unique = {name: keys[0] for name, keys in labels.items() if len(keys) == 1}
        return unique | {squash(key): key for key in self.fields}

    @cached_property
    def _row_keys_by_name(self) -> dict[tuple[str, str], str]:
        """The patterns of repeating rows, by what comes before and after the number in their key or label."""
        names = {}
        for section in self.sections:
            for cell in section.fields if section.repeats else ():
                before, _, after = cell.key.partition(ROW)
                names[squash(section.title), squash(cell.label)] = names[squash(before), squash(after)] = cell.key
        return names

    def section_of(self, key: str) -> Section | None:
        return self._sections_by_key.get(key) or self._sections_by_key.get(_ROW_NUMBER.sub(ROW, key, 1))

    def row(self, section: Section, number: int) -> tuple[Field, ...]:
        """The fields of one row of a repeating section."""
        if (section, number) not in self._rows:
            self._rows[section, number] = tuple(
                replace(
                    cell,
                    key=cell.key.replace(ROW, str(number)),
                    label=f"{section.title} {number}, {cell.label.lower()}",
                )
                for cell in section.fields
            )
        return self._rows[section, number]

    def row_key(self, key: str) -> RowKey | None:
        """None unless the key is a cell of a repeating row, or a note on one."""
        cell = _NOTE_ON_A_CELL.sub("", key, 1)
        number = cell.startswith(self.row_starts) and cell not in self.fields and _ROW_NUMBER.search(cell)
        if not number:
            return None
        return RowKey(cell[: number.start()], int(number[0]), _ROW_NUMBER.sub(ROW, key, 1))

    @cached_property
    def _keys(self) -> frozenset[str]:
        return frozenset(self.fields)

    def beyond_its_fields(self, keys: Collection[str]) -> Set[str]:
        """Those that are in repeating rows, or are side notes. Most surveys have none."""
        return frozenset() if self._keys.issuperset(keys) else set(keys) - self._keys

    def file_keys_among(self, keys: Collection[str]) -> list[str]:
        return [key for key in (*self.file_keys, *self.beyond_its_fields(keys)) if key in keys and self.is_file(key)]

    def is_file(self, key: str) -> bool:
        return key in self.file_keys or _ROW_NUMBER.sub(ROW, key, 1) in self.file_keys

    def rows_in(self, section: Section, keys: Iterable[str]) -> list[int]:
        """The numbers of a repeating section's rows that these keys touch."""
        return sorted({int(found[1]) for found in map(section.row_key_pattern.fullmatch, keys) if found})

    def find(self, key: str) -> Field | None:
        """The field with exactly this key: one of the form's, a cell of a repeating row, or a side note."""
        if key in self.fields:
            return self.fields[key]
        for prefix in (EXTRA, ACCEPTED, ORIGINAL, INFERRED):
            if key.startswith(prefix) and key != prefix:
                return Field(key, f"{prefix[:-1].title()}: {key.removeprefix(prefix)}")
        number = _ROW_NUMBER.search(key)
        if number and (section := self.section_of(key)):
            return next(cell for cell in self.row(section, int(number[0])) if cell.key == key)
        return None

    def match(self, name: str) -> Field | None:
        """The field that a person means by a key or label, whatever its case and punctuation."""
        name = name.strip()
        if name.lower().startswith(EXTRA):
            return self.find(extra_key(name))
        key = name if name in self.fields else self._keys_by_name.get(squash(name), name)
        if numbered := re.fullmatch(r"(\D+)([1-9][0-9]{0,4})(\D.*)", squash(name)):
            pattern = self._row_keys_by_name.get((numbered[1], numbered[3]))
            key = pattern.replace(ROW, numbered[2]) if pattern and key not in self.fields else key
        return self.find(key)

    def require(self, name: str) -> Field:
        found = self.match(name)
        if found is None:
            hint = suggestion(name, self._sections_by_key).replace(ROW, "1")
            hint = hint or f" 'fieldkit fields {self.name}' lists them."
            raise AnswerError(f"The {self.name} form has no field {quoted(name)}.{hint}")
        return found

    def fields_for(self, keys: Iterable[str]) -> Iterator[Field]:
        """The fields needed to lay out these answers: the form's own in order, then the side notes."""
        left = dict.fromkeys(keys)
        for section in self.sections:
            if section.repeats:
                cells = [cell for n in self.rows_in(section, left) for cell in self.row(section, n)]
            else:
                cells = [cell for cell in section.fields if not section.archive or cell.key in left]
            for cell in cells:
                left.pop(cell.key, None)
                yield cell
        for key in sorted(left):
            yield self.find(key) or Field(key, key)

    def is_asked(self, cell: Field, answers: Answers) -> bool:
        """Whether a field calls for an answer, given the other answers."""
        applies, excused = self.applies.get(cell.key), self.excused.get(cell.key)
        if cell.need == "optional" or (applies and not applies.holds(answers)):
            return False
        return not (excused and excused.holds(answers))
