"""Fitted habitat suitability. The method and its evidence marks are in docs/hsi-method.md."""

from typing import TYPE_CHECKING

from fieldkit.lazy import names_from

__all__ = ["HabitatModel", "couple", "curves", "plot", "score", "show", "train", "use"]

if TYPE_CHECKING:
    from fieldkit.hsi.api import couple, curves, plot, score, show, train, use
    from fieldkit.hsi.habitat_model import HabitatModel
else:
    __getattr__ = names_from("fieldkit.hsi.api", __all__)
