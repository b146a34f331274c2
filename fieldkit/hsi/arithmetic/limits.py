"""Which variables hold a reach back. The rule is our own choice."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fieldkit.hsi.arithmetic.additive import Additive
from fieldkit.hsi.arithmetic.curves import Flags, Floats, Trapezoid, ValuesByName
from fieldkit.hsi.arithmetic.evidence import Evidence, Spread
from fieldkit.hsi.arithmetic.model import Model

LIMITS_BELOW = 0.8  # of a variable's usual suitability
LIMITS_THE_SUITABLE_BELOW = 0.5  # the same, at a reach that is suitable even so


@dataclass(frozen=True)
class Limits:
    """A suitability is judged beside the usual one where the species lives, not beside a best that few reaches have."""

    model: Model
    evidence: Mapping[str, Evidence]
    given_curves: Collection[str] = ()

    @cached_property
    def usual(self) -> dict[str, float]:
        """Each variable's median suitability at the presences."""
        model = self.model
        usual = dict.fromkeys(model.curves, 1.0)
        if isinstance(model, Additive):  # for a model that was saved without its data
            usual = dict(zip(model.curves, np.exp(model.typical).tolist(), strict=True))
        for name, seen in self.evidence.items():
            values = seen.at_presences if isinstance(seen, Spread) else np.repeat(seen.classes, seen.presences)
            usual[name] = float(np.median(model.curves[name](np.array(values))))
        return usual

    def holding_back(self, suitability: Floats, values: ValuesByName, is_suitable: Flags) -> list[dict[str, float]]:
        """For each reach, the variables that hold it back, each with its suitability as a share of the usual one."""
        shares = np.where(is_suitable, LIMITS_THE_SUITABLE_BELOW, LIMITS_BELOW)
        names, usual = list(self.usual), np.array(list(self.usual.values()))
        found: list[dict[str, float]] = [{} for _ in shares]
        for row, column in np.argwhere(suitability < shares[:, None] * usual).tolist():
            name = names[column]
            if name in self.model.may_limit and self._is_borne_out(name, values[name][row]):
                found[row][name] = suitability.item(row, column) / self.usual[name]
        return found

    def _is_borne_out(self, name: str, value: float) -> bool:
        """A fitted trapezoid falls to 0 at both ends of the presences, even at an end where every reach held them.

        So a side of one limits only if the species really is scarcer there.
        """
        curve, seen = self.model.curves[name], self.evidence.get(name)
        if not isinstance(curve, Trapezoid) or not isinstance(seen, Spread) or name in self.given_curves:
            return True
        _, _, best_to, _ = curve.corners
        return seen.odds_ratio_beyond(value, upwards=value > best_to) < LIMITS_BELOW
