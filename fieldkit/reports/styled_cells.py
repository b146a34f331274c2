"""Which style a value takes in a workbook, so that what was observed never looks like what was not."""

from dataclasses import replace

from fieldkit.scoring import Score
from fieldkit.scoring.result import Part
from fieldkit.scoring.wording import basis_of
from fieldkit.survey.fields import Field
from fieldkit.survey.form import RECORDED
from fieldkit.survey.survey import Survey
from fieldkit.writers.cells import typed
from fieldkit.writers.results import Basis
from fieldkit.writers.styles import class_colour
from fieldkit.writers.workbook import Styled


def answer_basis(survey: Survey, key: str) -> Basis:
    if key in survey.inferred:
        return Basis.INFERRED
    return Basis.RECORDED if key.startswith(RECORDED) else Basis.OBSERVED


def score_basis(score: Score, part: Part | None = None) -> Basis:
    """A sub-score is marked as its whole is, unless only other sub-scores were recorded."""
    basis = basis_of(score)
    return Basis.OBSERVED if basis is Basis.RECORDED and part and part.name not in score.recorded else basis


def answer_cell(survey: Survey, field: Field, style: str = "figure") -> Styled:
    answer = survey.answers.get(field.key)
    return Styled(typed(field, answer), f"{style}+{answer_basis(survey, field.key)}" if answer else style)


def score_cell(score: Score, part: Part | None = None) -> Styled:
    style = "index" if score.rules.is_suitability else "figure"
    if part and part.value is None:
        return Styled(None, style)
    value = part.value if part else "withheld" if score.value is None else score.value
    return Styled(round(value, 9) if isinstance(value, float) else value, f"{style}+{score_basis(score, part)}")


def interval_cells(score: Score) -> list[Styled]:
    """The two ends of an estimate's 90% interval. They are empty for a score that is not one."""
    if not score.interval_text:
        return [Styled(None, "figure")] * 2
    return [score_cell(replace(score, value=end)) for end in (score.low, score.high)]


def class_cell(score: Score, style: str = "words") -> Styled:
    """The class in words, on its colour; or the range of classes."""
    if not score.grade_text:
        return Styled("none: see remarks" if score.caveats else None, f"{style}+remark")
    return Styled(score.grade_text, f"{style}{class_fill(score)}+{score_basis(score)}")


def class_fill(score: Score) -> str:
    """What to add to a style, so that it colours a cell by the score's class."""
    colour = class_colour(score.grade, score.scale)
    return f"+on {colour}" if colour else ""


def state_cell(status: str) -> Styled:
    return Styled(status, "left+draft" if status == "draft" else "left")
