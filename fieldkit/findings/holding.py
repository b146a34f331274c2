"""Holding many surveys in memory, as the findings across sites must."""

from collections.abc import Iterable
from dataclasses import replace
from sys import intern

from fieldkit.survey.survey import Survey


def all_at_once(surveys: Iterable[Survey]) -> list[Survey]:
    """They share one copy of each key and code."""
    return [replace(each, answers={intern(k): intern(v) for k, v in each.answers.items()}) for each in surveys]
