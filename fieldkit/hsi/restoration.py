"""What can be restored, and which changes a fitted model's data can speak for."""

from fieldkit.hsi.arithmetic.curves import ClassCurve, Trapezoid
from fieldkit.hsi.arithmetic.evidence import FEWEST_IN_SUPPORT, Spread, Tally
from fieldkit.hsi.arithmetic.saved import SavedModel
from fieldkit.importers.roles import COORDINATES, has_role, words_of
from fieldkit.survey.form import EXTRA
from fieldkit.survey.wording import as_argument, counted

GAIN_CAUTION = "A gain is what the curves imply, not a measured effect of restoration."

# Our own choice: a reach's place in its landscape, which no work on the river changes. A heading needs all the words
# of one entry.
_SETTING = [
    set(words.split())
    for words in (
        *("altitude", "alt", "elevation", "elev", "masl", "sea level", "slope", "gradient", "aspect", "geology"),
        *("ecoregion", "region", "rainfall", "precipitation", "climate", "air temperature", "air temp", "tidal"),
        *("brackish", "order", "strahler", "catchment area", "catchment km", "catchment size", "drainage", "basin"),
        *("watershed area", "upstream area", "lake", "lakes"),
    )
]
_DISTANCE, _LANDMARKS = {"distance", "dist", "km"}, {"source", "spring", "sea", "mouth", "coast", "tide", "river"}
_WORKABLE = {"bank", "banks", "forest", "urban", "agriculture", "cover", "use"}  # as in bank slope


def _is_setting(heading: str) -> bool:
    words = set(words_of(heading))
    if words & _WORKABLE:
        return False
    is_distance = bool(words & _DISTANCE and words & _LANDMARKS)
    return is_distance or has_role(heading, *COORDINATES) or any(entry <= words for entry in _SETTING)


def unrestorable(saved: SavedModel) -> list[str]:
    """The variables that cannot be restored: as the user said in training, or else going by their names."""
    said = saved.training.restorable
    return [name for name in saved.model.curves if not said.get(name, not _is_setting(name))]


def supported_range(saved: SavedModel, name: str) -> tuple[float, float]:
    """Of a variable of numbers. A model that was saved without its data has only its curve to go by."""
    seen, curve = saved.evidence.get(name), saved.model.curves[name]
    assert not isinstance(curve, ClassCurve)
    if isinstance(seen, Spread):
        low, high = seen.supported
        return low, high
    if isinstance(curve, Trapezoid) or name in saved.training.given_curves or len(curve.knots) < 5:
        return curve.span
    return curve.knots[1], curve.knots[-2]  # the outer two are single records


def why_no_gain(saved: SavedModel, name: str, value: str) -> str | None:
    """Why the model cannot say what setting a variable to this value would do, if it cannot."""
    label, seen = name.removeprefix(EXTRA), saved.evidence.get(name)
    if saved.is_no_better_than_chance:
        return "on records that it had not seen, the model was no better than chance"
    if name in unrestorable(saved):
        return f"{label} cannot be restored. If it can here, train with --restorable {as_argument(label)}"
    if not isinstance(saved.model.curves[name], ClassCurve):
        low, high = supported_range(saved, name)
        if not low <= float(value) <= high:
            return f"{label}={value} is outside the range that the data support, {low:g} to {high:g}"
    elif isinstance(seen, Tally) and (records := seen.records.get(value, 0)) < FEWEST_IN_SUPPORT:
        return f"the data have only {counted(records, 'record')} with {label}={value}"
    return None
