"""What the Python functions return: a model, a map or a comparison, whose tables are pandas tables."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from fieldkit.arguments import FilePath
from fieldkit.errors import ModelError
from fieldkit.mbes.arithmetic.correspondence import Correspondence
from fieldkit.mbes.findings import Findings
from fieldkit.mbes.outputs import tables, validation
from fieldkit.mbes.outputs.files import MapFiles, ModelFiles
from fieldkit.mbes.outputs.points import point_frame
from fieldkit.mbes.outputs.report import map_verdict
from fieldkit.mbes.outputs.stations import station_table
from fieldkit.survey.wording import counted, quoted, some_of
from fieldkit.writers.endings import PICTURES, has_ending

if TYPE_CHECKING:
    import pandas as pd


class TrainedModel:
    """A classifier of substrate, with its validation."""

    def __init__(self, findings: Findings, written: Sequence[Path] = ()) -> None:
        assert findings.model
        self.findings, self.written, self.model = findings, list(written), findings.model

    @property
    def balanced_accuracy(self) -> float | None:
        """By spatial block. None if the stations fill too few blocks to validate."""
        score = self.model.validation.blocked.get(self.model.classifier)
        return score.balanced_accuracy if score else None

    @property
    def beats_baselines(self) -> bool:
        return self.model.validation.beats_baselines(self.model.classifier)

    @property
    def beats_commonest(self) -> bool | None:
        """If False, the model makes no map unless it is forced. None if it could not be validated."""
        return self.model.beats_commonest

    @property
    def verdict(self) -> str:
        return validation.verdict(self.model)

    @property
    def warnings(self) -> list[str]:
        return validation.class_warnings(self.model)

    @property
    def scores(self) -> "pd.DataFrame":
        """A row for each classifier and each baseline."""
        return tables.score_table(self.model).frame()

    @property
    def groups(self) -> "pd.DataFrame":
        """What each group of predictors adds to those before it, on the same folds."""
        return tables.group_table(self.model).frame()

    @property
    def classes(self) -> "pd.DataFrame":
        """Each class's id, stations, blocks, recall and precision."""
        return tables.class_table(self.model).frame()

    @property
    def confusion(self) -> "pd.DataFrame":
        """Stations by their observed and predicted class, as the mean of the repeats."""
        return tables.confusion_table(self.model).frame()

    @property
    def stations(self) -> "pd.DataFrame":
        """Every station that was given, with its status and its out-of-fold prediction."""
        if not self.findings.trained:
            raise ModelError("A saved model does not keep its table of stations. Train it again to see them.")
        return station_table(self.findings.trained, self.findings.seabed).frame()

    def save(self, path: FilePath) -> None:
        """Write the model; or if the name ends as a picture's does, the map of its stations."""
        files = ModelFiles(figure=Path(path)) if has_ending(Path(path), PICTURES) else ModelFiles(Path(path))
        files.check(self.findings.seabed)
        files.write(self.findings)

    def __repr__(self) -> str:
        stations = counted(len(self.model.training.station_names), "station")
        score = "not validated" if self.balanced_accuracy is None else f"balanced accuracy {self.balanced_accuracy:.2f}"
        return f"<Seabed model: {self.model.classifier} on {stations} of {some_of(self.model.classes.names)}; {score}>"


class MapResult:
    """A map of a survey. That of `classify` is this alone; those of `cluster` and `compare` add to it."""

    def __init__(self, findings: Findings, written: Sequence[Path] = ()) -> None:
        self.findings, self.written = findings, list(written)

    @property
    def _mapped(self) -> Findings:
        if self.findings.withheld:
            raise ModelError(self.findings.withheld.replace("--force", "force=True"))
        return self.findings

    @property
    def verdict(self) -> str:
        """How far to trust the map. Its files say the same."""
        return map_verdict(self.findings)

    @property
    def areas(self) -> "pd.DataFrame":
        """The legend: each id's name, colour, soundings and area."""
        return tables.area_table(self._mapped.main_map).frame()

    @property
    def points(self) -> "pd.DataFrame":
        """Each sounding's x, y, z, class, confidence, edge flag and cluster, in the order of the input."""
        return point_frame(self._mapped.classes, self.findings.clusters)

    @property
    def warnings(self) -> list[str]:
        return self.findings.warnings

    def save(self, path: FilePath) -> list[Path]:
        """Write the GeoTIFF, points, polygons, figure or workbook, by the name's ending. Gives the files written."""
        files = MapFiles(Path(path))
        files.check(self.findings.seabed)
        return files.write(self._mapped if files.asks_for_map else self.findings)

    def __repr__(self) -> str:
        if self.findings.withheld:
            return f"<Seabed comparison on {quoted(self.findings.seabed.survey.name)}, with no map>"
        map_ = self.findings.main_map
        shares = [f"{row['name']} {row['percent']:.0f}%" for row in tables.area_table(map_).records()]
        return f"<Seabed {map_.kind} map of {quoted(map_.seabed.survey.name)}: {some_of(shares)}>"


class ClusterResult(MapResult):
    """A map of terrain clusters, numbered from the smoothest."""

    def __init__(self, findings: Findings, written: Sequence[Path] = ()) -> None:
        assert findings.mixture
        super().__init__(findings, written)
        self._mixture = findings.mixture

    @property
    def bic(self) -> "pd.DataFrame":
        """The BIC of each number of clusters that was tried."""
        return tables.bic_table(self._mixture).frame()

    @property
    def terrain(self) -> "pd.DataFrame":
        """Each cluster's median roughness, slope, offset and vertical range."""
        return tables.terrain_table(self._mixture).frame()


class Comparison(MapResult):
    """The map of where classes and clusters agree, with the `model` and the two maps, `classes` and `clusters`.

    If the model is no better than the commonest class, and was not forced, there are only the `model` and `scores`.
    """

    def __init__(self, findings: Findings, written: Sequence[Path] = ()) -> None:
        super().__init__(findings, written)
        self.model = TrainedModel(Findings(findings.seabed, findings.model, findings.trained))
        self._class_names = self.model.model.classes.names

    @property
    def _correspondence(self) -> Correspondence:
        found = self._mapped.correspondence
        assert found
        return found

    @property
    def classes(self) -> MapResult:
        found = self._mapped
        return MapResult(Findings(found.seabed, found.model, classes=found.classes))

    @property
    def clusters(self) -> ClusterResult:
        found = self._mapped
        return ClusterResult(Findings(found.seabed, clusters=found.clusters, mixture=found.mixture))

    @property
    def agreement(self) -> float:
        """The share of soundings whose class and cluster are a pair."""
        return self._correspondence.agreement

    @property
    def adjusted_rand_index(self) -> float:
        return self._correspondence.adjusted_rand

    @property
    def scores(self) -> "pd.DataFrame":
        """A row for each classifier and each baseline, all on the same folds."""
        return self.model.scores

    @property
    def pairs(self) -> "pd.DataFrame":
        """Each class with its cluster."""
        return tables.pair_table(self._correspondence, self._class_names).frame()

    @property
    def counts(self) -> "pd.DataFrame":
        """The soundings of each class, by cluster."""
        return tables.correspondence_table(self._correspondence, self._class_names).frame()
