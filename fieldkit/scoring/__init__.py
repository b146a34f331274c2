"""Scores: points with reasons. The arithmetic is here; every number is in forms/rules."""

from typing import TYPE_CHECKING

from fieldkit.lazy import names_from
from fieldkit.scoring.result import Award, Part, RuleSet, Score

__all__ = ["Award", "Part", "RuleSet", "Rulebook", "Score"]

# The rulebook reads the store, which the scorers themselves know nothing of.
if TYPE_CHECKING:
    from fieldkit.scoring.rulebook import Rulebook
else:
    __getattr__ = names_from("fieldkit.scoring.rulebook", ["Rulebook"])
