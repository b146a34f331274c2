"""The quality classes of Hilsenhoff's indices, which measured and predicted values share."""

from decimal import ROUND_HALF_UP, Decimal
from functools import cache

from fieldkit.scoring.method import Classes
from fieldkit.survey.tomlfile import packaged, parse_toml, read_definition

INDEX_COLUMN = "hbi_index"  # says whether `hbi` holds an HBI or an FBI, so that a model can class its predictions


@cache
def _classes(index: str) -> Classes:
    definition = read_definition(packaged("fieldkit.forms", "tolerances")["classes"])
    return Classes(parse_toml(definition, "classes.toml").table(index))


def class_limits(index: str) -> list[tuple[float, str]]:
    """Where each class starts."""
    classes = _classes(index)
    return [(start, each.grade) for start, each in zip(classes.limits, classes.classes, strict=True)]


def quality_class(value: float, index: str) -> tuple[str | None, str | None]:
    """The class of an HBI or FBI, and the organic pollution that it suggests."""
    return _classes(index).of(float(Decimal(f"{value:.9f}").quantize(Decimal("0.01"), ROUND_HALF_UP)))
