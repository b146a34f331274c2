"""Scores: points with reasons. The arithmetic is here; every number is in forms/rules."""

from fieldkit.scoring.result import Award, Part, RuleSet, Score
from fieldkit.scoring.rulebook import Rulebook

__all__ = ["Award", "Part", "RuleSet", "Rulebook", "Score"]
