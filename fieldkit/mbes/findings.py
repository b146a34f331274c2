"""Everything that one command worked out about a seabed. The reports and files are made from this."""

from dataclasses import dataclass

from fieldkit.mbes.arithmetic.clustering import Clusters
from fieldkit.mbes.arithmetic.correspondence import Correspondence
from fieldkit.mbes.arithmetic.model import SeabedModel
from fieldkit.mbes.maps import SeabedMap
from fieldkit.mbes.surveys import Seabed
from fieldkit.mbes.training import Trained


@dataclass(frozen=True)
class Findings:
    seabed: Seabed
    model: SeabedModel | None = None
    trained: Trained | None = None  # the stations, if this command trained the model
    classes: SeabedMap | None = None
    clusters: SeabedMap | None = None
    mixture: Clusters | None = None
    agreement: SeabedMap | None = None
    correspondence: Correspondence | None = None
    withheld: str = ""  # why `compare` made no map

    @property
    def maps(self) -> list[SeabedMap]:
        return [each for each in (self.classes, self.clusters, self.agreement) if each]

    @property
    def main_map(self) -> SeabedMap:
        """The agreement, or else the one map that was made."""
        return self.maps[-1]

    @property
    def warnings(self) -> list[str]:
        return spacing_warnings(self.seabed, self.model) if self.model else []


def spacing_warnings(seabed: Seabed, model: SeabedModel) -> list[str]:
    spacing_m = seabed.survey.spacing_m
    if model.suits(spacing_m):
        return []
    return [
        f"Warning: the model was trained at a spacing of {model.spacing_m:.4g} m, and these soundings are"
        f" {spacing_m:.4g} m apart. The same bed has other features at another spacing."
    ]
