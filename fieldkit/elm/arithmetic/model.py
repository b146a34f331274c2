"""A trained model as it is saved and applied: for each target, a network, its interval and its training range."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, fields, is_dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fieldkit.elm.arithmetic.intervals import TrainingRange, widened_for_draws, widened_for_gaps, widened_outside
from fieldkit.elm.arithmetic.network import ACTIVATIONS, Floats, Network, Scaling

KIND, FORMAT = "elm", 2


def too_many_gaps(inputs: Floats) -> NDArray[np.bool_]:
    """The rows that lack more than half of their inputs. They are neither learnt from nor predicted."""
    return np.asarray(2 * np.isnan(inputs).sum(axis=1) > inputs.shape[1])


class Predictions(NamedTuple):
    value: Floats  # NaN for a row with too many gaps
    low: Floats
    high: Floats
    outside: NDArray[np.bool_]  # rows by inputs: beyond the training range
    filled: NDArray[np.bool_]
    width: Floats  # half the interval, before any floor or ceiling. The chances of the classes go by it


@dataclass(frozen=True)
class TargetModel:
    target: str
    features: list[str]
    network: Network
    half_width: float
    lowest: Floats  # of each input in training
    highest: Floats
    effect_covariance: Floats  # of `Network.effects` over the training rows
    floor: float | None  # what the target cannot go below or above
    ceiling: float | None
    classes: str | None  # HBI or FBI
    rows: int
    rmse: float  # cross-validated, as are the next two
    mean_rmse: float
    ridge_rmse: float
    beats_mean: bool  # by more than chance
    widens_outside: bool = True  # a model of format 1 keeps the interval that it always gave

    def _unbounded(self, inputs: Floats) -> tuple[Floats, Floats, Floats]:
        """Each row's value, the width that its chances go by, and the reach of its interval."""
        value = np.where(too_many_gaps(inputs), np.nan, self.network.predict(inputs))
        with_gaps = widened_for_gaps(np.full(len(inputs), self.half_width), inputs, self.effect_covariance)
        width = widened_outside(with_gaps, inputs, self.network, TrainingRange(self.lowest, self.highest))
        return value, width, width if self.widens_outside else with_gaps

    def predict(self, inputs: Floats, draws: Mapping[int, Floats] | None = None) -> Predictions:
        """`draws` has, for a row with inferred inputs, many ways that they may really be. It is given their mean."""
        value, width, reach = self._unbounded(inputs)
        for row, drawn in (draws or {}).items():
            if not math.isnan(value[row]):
                values, widths, reaches = self._unbounded(drawn)
                value[row] = values.mean()
                width[row], reach[row] = widened_for_draws(widths, values), widened_for_draws(reaches, values)
        floor = -math.inf if self.floor is None else self.floor
        ceiling = math.inf if self.ceiling is None else self.ceiling
        value = np.clip(value, floor, ceiling)
        outside = (inputs < self.lowest) | (inputs > self.highest)
        low, high = np.maximum(value - reach, floor), np.minimum(value + reach, ceiling)
        return Predictions(value, low, high, outside, np.isnan(inputs), width)

    @property
    def gives_the_mean(self) -> bool:
        """Whether it reads no input at all."""
        return not self.network.beta.any() and not self.network.direct.any()

    @property
    def decimals(self) -> int:
        """The places worth showing: two for an HBI, one for a richness, and more for a target in small units."""
        if self.classes or self.half_width <= 0:
            return 2
        return min(max(1, 1 - math.floor(math.log10(self.half_width))), 12)

    @property
    def record(self) -> str:
        """How it did, in a sentence that goes wherever its predictions go."""
        return (
            f"Fitted to {self.rows:,} rows; cross-validated RMSE {self.rmse:.3g}, against {self.mean_rmse:.3g} for"
            f" the mean and {self.ridge_rmse:.3g} for ridge."
        )


@dataclass(frozen=True)
class ElmSettings:
    method: str = "ensemble"  # or "plain"
    activation: str | None = None  # None is the method's own: sigmoid for the ensemble, swept for the plain ELM
    neurons: int | None = None  # likewise: 200, or swept
    seed: int = 0
    repeats: int | None = None  # of the cross-validation; None chooses by the number of rows
    shrink: bool = True  # the ensemble to the linear fit, or to the mean, when the data support no more


@dataclass(frozen=True)
class Model:
    targets: list[TargetModel]
    settings: ElmSettings
    table: str | None  # the name of the file that it learnt from; None for a store
    group: str | None  # the columns that named the sites, with commas between

    @property
    def features(self) -> list[str]:
        """Every predictor that any of its targets reads."""
        return list(dict.fromkeys(name for target in self.targets for name in target.features))

    def to_data(self) -> dict[str, Any]:
        return dict(_plain(self))

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> "Model":
        """Raises ValueError, LookupError or TypeError when the data are not a whole model."""
        is_format_1 = data["format"] == 1
        added = {"widens_outside": False} if is_format_1 else {}
        if not (targets := [_target_model(added | each) for each in data["targets"]]):
            raise ValueError("it has no targets")
        settings = ElmSettings(**data["settings"])
        return cls(targets, replace(settings, shrink=False) if is_format_1 else settings, data["table"], data["group"])


def _plain(value: Any) -> Any:
    if is_dataclass(value):
        return {field.name: _plain(getattr(value, field.name)) for field in fields(value)}
    if isinstance(value, list):
        return [_plain(item) for item in value]
    return value.tolist() if isinstance(value, np.ndarray) else value


def _array(data: Mapping[str, Any], name: str, *shape: int) -> Floats:
    array = np.array(data[name], dtype=float)
    if array.shape != shape or not np.isfinite(array).all():
        raise ValueError(f"'{name}' does not hold the {math.prod(shape)} numbers that it should")
    return array


def _number(data: Mapping[str, Any], name: str) -> float:
    return float(_array(data, name))


def _limit(data: Mapping[str, Any], name: str) -> float | None:
    return None if data[name] is None else _number(data, name)


def _network(data: Mapping[str, Any], width: int) -> Network:
    neurons, scales = len(data["biases"]), data["scaling"]
    fill, logged, centre, spread = (_array(scales, name, width) for name in ("fill", "logged", "centre", "spread"))
    if data["activation"] not in ACTIVATIONS or not spread.all():
        raise ValueError("its activation or scaling is not one that fieldkit writes")
    return Network(
        Scaling(fill, logged.astype(bool), centre, spread, _limit(scales, "clip")),
        data["activation"],
        _array(data, "weights", width, neurons),
        _array(data, "biases", neurons),
        _array(data, "beta", neurons),
        _array(data, "direct", width),
        _number(data, "intercept"),
    )


def _target_model(data: Mapping[str, Any]) -> TargetModel:
    width = len(data["features"])
    if data["classes"] not in (None, "HBI", "FBI"):
        raise ValueError("'classes' should be HBI, FBI or null")
    return TargetModel(
        target=str(data["target"]),
        features=[str(name) for name in data["features"]],
        network=_network(data["network"], width),
        half_width=_number(data, "half_width"),
        lowest=_array(data, "lowest", width),
        highest=_array(data, "highest", width),
        effect_covariance=_array(data, "effect_covariance", width, width),
        floor=_limit(data, "floor"),
        ceiling=_limit(data, "ceiling"),
        classes=data["classes"],
        rows=int(data["rows"]),
        rmse=_number(data, "rmse"),
        mean_rmse=_number(data, "mean_rmse"),
        ridge_rmse=_number(data, "ridge_rmse"),
        beats_mean=bool(data["beats_mean"]),
        widens_outside=bool(data["widens_outside"]),
    )
