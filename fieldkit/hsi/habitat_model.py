"""A fitted model as the Python interface gives it."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from fieldkit.hsi.arithmetic.saved import SavedModel
from fieldkit.hsi.curve_tables import curve_table
from fieldkit.hsi.data_tables import class_table, correlation_table, spread_table
from fieldkit.hsi.fitted import save_hsi_model
from fieldkit.hsi.model_report import accuracy_table, cross_validated, variable_table
from fieldkit.writers.results import Column, ResultTable

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, repr=False, eq=False)
class HabitatModel:
    """A fitted habitat suitability model, with the record of its training."""

    saved: SavedModel
    columns_taken: Sequence[str] = ()  # what each column of the training table was taken for; not saved

    def __repr__(self) -> str:
        auc = self.saved.auc
        tested = "not cross-validated" if auc is None else f"cross-validated AUC {auc:.2f}"
        return f"<HabitatModel: {self.method} of {', '.join(self.features)}; {tested}>"

    def save(self, path: str | os.PathLike[str]) -> None:
        save_hsi_model(Path(path), self.saved)

    @property
    def method(self) -> str:
        return self.saved.model.method

    @property
    def features(self) -> list[str]:
        return list(self.saved.model.curves)

    @property
    def threshold(self) -> float:
        """The HSI above which a reach is suitable."""
        return self.saved.model.threshold

    @property
    def trust(self) -> str:
        return self.saved.trust

    @property
    def notes(self) -> list[str]:
        return self.saved.training.notes

    @property
    def accuracy(self) -> "pd.DataFrame":
        """The cross-validated figures of both methods, indexed by method: the mean over the folds, and its SD."""
        return accuracy_table(cross_validated(self.saved)).frame().set_index("method")

    @property
    def variables(self) -> "pd.DataFrame":
        """Each variable's support or influence, greatest first, and its best values."""
        return variable_table(self.saved).frame()

    @property
    def curves(self) -> "pd.DataFrame":
        """The suitability curves, which `train` takes back as `curves`."""
        return curve_table(self.saved.model.curves).frame()

    @property
    def spreads(self) -> "pd.DataFrame":
        """The figures behind the boxplots: each variable of numbers, at the presences and at the absences."""
        return spread_table(self.saved).frame()

    @property
    def class_counts(self) -> "pd.DataFrame":
        """The presences and absences in each class of each variable."""
        return class_table(self.saved).frame()

    @property
    def correlations(self) -> "pd.DataFrame":
        """Spearman's r for each pair of variables, strongest first."""
        return correlation_table(self.saved).frame()

    @property
    def left_out(self) -> "pd.DataFrame":
        """The columns that are not variables, and why."""
        reasons = self.saved.training.left_out
        columns = [Column("column", list(reasons)), Column("reason", list(reasons.values()))]
        return ResultTable("Left out", columns).frame()
