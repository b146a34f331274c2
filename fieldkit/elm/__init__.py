"""Predicts HBI and richness from habitat with an Extreme Learning Machine: random neurons, and one least-squares fit.

Only fitting needs scikit-learn. A saved model is applied with NumPy alone.
"""

from typing import TYPE_CHECKING

from fieldkit.lazy import names_from

__all__ = ["Explanation", "TrainedElm", "compare", "explain", "predict", "train", "use"]

if TYPE_CHECKING:
    from fieldkit.elm.api import Explanation, TrainedElm, compare, explain, predict, train, use
else:
    __getattr__ = names_from("fieldkit.elm.api", __all__)
