"""The small language of a form's checks and conditional fields.

A clause is parsed, never executed: definitions travel in store files, so they must not be able to run code.

    KEYS has CODE...        one of the cells holds one of the codes
    KEYS has CODE... > N    more than N of the cells do
    KEYS lacks CODE...      every cell is answered, and none holds any of the codes
    KEYS is CODE            every cell holds that code alone
    KEYS answered           one of the cells is answered
    KEYS blank              one of the cells is not
    KEYS > N                every cell is answered, and their sum compares so; also < = >= <=
    KEYS > N * KEYS         the same against another sum; `N *` may be left out

KEYS is one or more keys joined by commas, in which `*` stands for any text.
"""

import itertools
import operator
import re
from collections.abc import Callable, Mapping, Sequence, Set
from dataclasses import dataclass

from fieldkit.survey.codes import codes_in
from fieldkit.survey.fields import Field

Answers = Mapping[str, str]
Test = Callable[[Answers], bool]
Select = Callable[[str], Sequence[Field]]

_COMPARISONS = {">": operator.gt, "<": operator.lt, "=": operator.eq, ">=": operator.ge, "<=": operator.le}
_NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?")


@dataclass(frozen=True)
class Condition:
    holds: Test
    keys: tuple[str, ...]
    needs: Set[tuple[str, str]] = frozenset()  # keys with a code. If it has any, it holds only where one is answered so


def all_of(conditions: Sequence[Condition]) -> Condition:
    tests = [condition.holds for condition in conditions]

    def holds(answers: Answers) -> bool:
        for test in tests:  # noqa: SIM110 - three times as fast as all(), and it runs on every key
            if not test(answers):
                return False
        return True

    keys = tuple(dict.fromkeys(key for condition in conditions for key in condition.keys))
    needs = next((condition.needs for condition in conditions if condition.needs), frozenset())
    return Condition(tests[0] if len(tests) == 1 else holds, keys, needs)


def any_of(conditions: Sequence[Condition]) -> Condition:
    keys = tuple(key for condition in conditions for key in condition.keys)
    return Condition(lambda answers: any(condition.holds(answers) for condition in conditions), keys)


def parse_clause(clause: str, select: Select) -> Condition:
    """Compile one clause. Raises ValueError, saying what is wrong with it."""
    pattern, verb, *rest = clause.split() if len(clause.split()) > 1 else (clause, "")
    fields = select(pattern)
    keys = tuple(field.key for field in fields)
    if verb == "answered" and not rest:
        wanted = frozenset(keys)
        return Condition(lambda answers: not answers.keys().isdisjoint(wanted), keys)
    if verb == "blank" and not rest:
        return Condition(lambda answers: None in map(answers.get, keys), keys)
    if verb == "is" and len(rest) == 1:
        _known_codes(fields, rest)
        return Condition(lambda answers: all(answers.get(key) == rest[0] for key in keys), keys)
    if verb == "has" and len(rest) > 2 and rest[-2] == ">" and rest[-1].isdigit():
        codes, limit = _known_codes(fields, rest[:-2]), int(rest[-1])
        return Condition(lambda answers: _count(answers, keys, codes) > limit, keys)
    if verb == "has" and rest:
        codes = _known_codes(fields, rest)
        is_usual = any(field.absent in codes for field in fields)  # and so no help in ruling the condition out
        return Condition(_has(fields, codes), keys, frozenset(() if is_usual else itertools.product(keys, codes)))
    if verb == "lacks" and rest:
        has = _has(fields, _known_codes(fields, rest))
        return Condition(lambda answers: not has(answers) and None not in map(answers.get, keys), keys)
    if verb in _COMPARISONS:
        return _comparison(fields, _COMPARISONS[verb], rest, select)
    raise ValueError("a clause is keys, then has, lacks, is, answered, blank or a comparison")


def _known_codes(fields: Sequence[Field], codes: Sequence[str]) -> frozenset[str]:
    for code in codes:
        if not any(field.codes and code in field.codes.meanings for field in fields):
            raise ValueError(f"{code} is not a code of {fields[0].key}")
    return frozenset(codes)


def _count(answers: Answers, keys: Sequence[str], codes: frozenset[str]) -> int:
    return list(map(codes.isdisjoint, map(codes_in, map(answers.get, keys)))).count(False)


def _has(fields: Sequence[Field], codes: frozenset[str]) -> Test:
    keys = [field.key for field in fields]
    if all(field.most == 1 for field in fields):
        return lambda answers: not codes.isdisjoint(map(answers.get, keys))
    return lambda answers: not all(map(codes.isdisjoint, map(codes_in, map(answers.get, keys))))


def _comparison(
    fields: Sequence[Field], compare: Callable[[float, float], bool], rest: Sequence[str], select: Select
) -> Condition:
    match rest:
        case [number] if _NUMBER.fullmatch(number):
            factor, others = float(number), None
        case [pattern]:
            factor, others = 1.0, select(pattern)
        case [number, "*", pattern] if _NUMBER.fullmatch(number):
            factor, others = float(number), select(pattern)
        case _:
            raise ValueError("compare with a number, with keys, or with a number * keys")
    for field in (*fields, *(others or ())):
        if not field.is_numeric:
            raise ValueError(f"{field.key} is not a number")
    left, right = [field.key for field in fields], [field.key for field in others or ()]
    keys = (*left, *right)

    def holds(answers: Answers) -> bool:
        if None in map(answers.get, keys):
            return False
        bound = factor * _sum(answers, right) if right else factor
        return compare(round(_sum(answers, left) - bound, 9), 0)

    return Condition(holds, keys)


def _sum(answers: Answers, keys: Sequence[str]) -> float:
    return sum(map(float, map(answers.__getitem__, keys)))
