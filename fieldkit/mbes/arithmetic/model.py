"""A seabed model is its training rows and settings. The classifier is fitted from them whenever it is needed."""

import math
from dataclasses import asdict, dataclass
from importlib.metadata import version
from typing import Any, Self

import numpy as np

from fieldkit.mbes.arithmetic.classes import MOST_CLASSES, Classes
from fieldkit.mbes.arithmetic.classifiers import TITLES, Fitted, fit
from fieldkit.mbes.arithmetic.eigen import FEATURES
from fieldkit.mbes.arithmetic.predictors import Predictors
from fieldkit.mbes.arithmetic.trees import grow_trees, grow_trees_of_format_1
from fieldkit.mbes.arithmetic.validation import Training, Validation
from fieldkit.mbes.choices import GROUPS, MOST_LAYERS

FORMAT = 2


@dataclass(frozen=True)
class SeabedModel:
    classes: Classes
    predictors: Predictors
    spacing_m: float
    classifier: str
    seed: int
    training: Training
    validation: Validation
    is_of_format_1: bool = False

    @property
    def radii_m(self) -> tuple[float, ...]:
        return self.predictors.radii_m

    @property
    def beats_commonest(self) -> bool | None:
        """None if it could not be validated."""
        score = self.validation.blocked.get(self.classifier)
        return self.validation.beats_commonest(score) if score else None

    @property
    def works_without_layers(self) -> bool:
        """Whether it may class a sounding that lies in the gaps of all its layers."""
        if not self.predictors.groups:
            return False
        score = self.validation.groups.get(self.predictors.groups[-1])
        return not score or self.validation.beats_commonest(score)

    def fitted(self) -> Fitted:
        training, grow = self.training, grow_trees_of_format_1 if self.is_of_format_1 else grow_trees
        return fit(self.classifier, training.rows, training.labels, training.weights, self.seed, grow=grow)

    def suits(self, spacing_m: float) -> bool:
        """Whether a spacing is within a quarter of the model's. The features of a bed change with its spacing."""
        return abs(spacing_m - self.spacing_m) <= self.spacing_m / 4

    def to_data(self) -> dict[str, Any]:
        training = {name: np.asarray(values).tolist() for name, values in vars(self.training).items()}
        training["rows"] = [[None if math.isnan(value) else value for value in row] for row in training["rows"]]
        return {
            "versions": {"scikit-learn": version("scikit-learn"), "numpy": np.__version__},
            "classifier": self.classifier,
            "seed": self.seed,
            "radii_m": self.radii_m,
            "spacing_m": self.spacing_m,
            "features": FEATURES,
            "groups": self.predictors.groups,
            "bpi_m": self.predictors.bpi_m,
            "layers": self.predictors.layers,
            "classes": self.classes.names,
            "colours": self.classes.colours,
            "validation": asdict(self.validation),
            "training": training,
        }

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> Self:
        held = data["training"]
        training = Training(
            np.array(held["rows"], np.float32),
            np.array(held["labels"], np.int64),
            np.array(held["stations"], np.int64),
            np.array(held["xyz"], float),
            [str(name) for name in held["station_names"]],
        )
        predictors = Predictors(
            tuple(map(float, data["radii_m"])),
            tuple(data.get("groups", ["shape"])),
            tuple(map(float, data.get("bpi_m", ()))),
            tuple(map(str, data.get("layers", ()))),
        )
        model = cls(
            Classes(tuple(map(str, data["classes"])), tuple(f"#{int(c[1:], 16):06X}" for c in data["colours"])),
            predictors,
            float(data["spacing_m"]),
            data["classifier"],
            int(data["seed"]),
            training,
            Validation.from_data(data["validation"]),
            is_of_format_1=data["format"] == 1,
        )
        count, classes = len(training.labels), len(model.classes.names)
        if not (
            model.classifier in TITLES
            and 0 <= model.seed < 2**32
            and list(model.radii_m) == sorted(set(model.radii_m))
            and predictors.groups == tuple(group for group in GROUPS if group in predictors.groups)
            and len(predictors.layers) <= MOST_LAYERS
            and ("terrain" not in predictors.groups or min(predictors.bpi_m) > 0)
            and training.rows.shape == (count, sum(predictors.widths.values()))
            and (training.stations.shape, training.xyz.shape) == ((count,), (count, 3))
            and np.isfinite(training.rows[:, : sum(predictors.widths[group] for group in predictors.groups)]).all()
            and not np.isinf(training.rows).any()
            and np.isfinite(training.xyz).all()
            and 0 <= training.labels.min() <= training.labels.max() < classes <= MOST_CLASSES
            and 0 <= training.stations.min() <= training.stations.max() < len(training.station_names)
            and len(model.classes.colours) in (0, classes)
            and np.shape(model.validation.confusion) in ((0,), (classes, classes))
        ):
            raise ValueError("its rows, labels and settings do not fit one another")
        return model
