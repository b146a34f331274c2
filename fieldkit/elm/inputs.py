"""The paper's inputs X1-X31, and the answers of a QHEI survey that each is made from."""

from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase
from functools import cache
from typing import NamedTuple

from fieldkit.importers.roles import readings_of
from fieldkit.scoring.qhei import COMPONENTS, GRADIENT_INPUT, HECTARES_IN_A_SQUARE_MILE, drainage_mi2
from fieldkit.survey.conditions import Answers
from fieldkit.survey.form import Form, extra_key
from fieldkit.survey.units import find_unit
from fieldkit.survey.wording import squash


class WatershedInput(NamedTuple):
    title: str
    key: str


AREA_INPUT = "X22"
TOTAL_INPUT = "qhei"
WATERSHED = {
    AREA_INPUT: WatershedInput("drainage area", "watershed.drainage_ha"),
    "X23": WatershedInput("shape factor", "watershed.shape_factor"),
    "X24": WatershedInput("main channel slope", "watershed.slope_pct"),
    "X25": WatershedInput("% water", "watershed.water_pct"),
    "X26": WatershedInput("% treed", "watershed.treed_pct"),
    "X27": WatershedInput("% community", "watershed.community_pct"),
    "X28": WatershedInput("% agriculture", "watershed.agriculture_pct"),
    "X29": WatershedInput("base flow index", "watershed.base_flow_index"),
    "X30": WatershedInput("1:2-year flood", "watershed.flood_2yr_m3s"),
    "X31": WatershedInput("low flow 7Q2", "watershed.low_flow_7q2_m3s"),
}
INPUTS = (  # the title of each
    {name: title for name, (title, *_) in COMPONENTS.items()}
    | {GRADIENT_INPUT: "gradient score"}
    | {name: each.title for name, each in WATERSHED.items()}
)
POINTS_INPUTS = (*COMPONENTS, GRADIENT_INPUT, TOTAL_INPUT)  # these are the QHEI's points, and not answers

_SHEET_AREA, _WATERSHED_AREA = "gradient.drainage_mi2", WATERSHED[AREA_INPUT].key
_SLOPE, _BY_HAND, _RECORDED_GRADIENT = "gradient.ft_mi", "gradient.score", "recorded.qhei.gradient"
_SIZES = (_SHEET_AREA, _WATERSHED_AREA, "measure.mean_width_m")  # the first that is answered chooses the gradient's row
GRADIENT_SOURCES = (_BY_HAND, _SLOPE, *_SIZES, _RECORDED_GRADIENT)
# The points that each answer goes into, besides the total. The first pattern that fits a key decides.
_POINTS_FROM = {
    "substrate.type?": ["X1"],
    "substrate.best_types": ["X2"],
    "substrate.origin": ["X3"],
    "substrate.silt": ["X4"],
    "substrate.embeddedness": ["X4"],
    "cover.amount": ["X6"],
    "cover.*": ["X5"],
    "channel.sinuosity": ["X7"],
    "channel.development": ["X8"],
    "channel.channelization": ["X9"],
    "channel.stability": ["X10"],
    "riparian.*.erosion": ["X11"],
    "riparian.*.width": ["X12"],
    "riparian.*.flood_plain": ["X13"],
    "pool.depth": ["X14", "X15", "X16"],  # in a shallow pool, a blank is 0
    "pool.width": ["X15"],
    "pool.velocity": ["X16"],
    "riffle.none": ["X17", "X18", "X19", "X20"],  # without a riffle, all are 0
    "riffle.depth": ["X17", "X18", "X19", "X20"],
    "riffle.run_depth": ["X18"],
    "riffle.substrate": ["X19"],
    "riffle.embeddedness": ["X20"],
    **{key: [GRADIENT_INPUT] for key in GRADIENT_SOURCES},
    "recorded.qhei.*": [],
}


def input_label(name: str) -> str:
    """`X7 sinuosity` for one of the paper's inputs. Any other name stays as it is."""
    return f"{name} {INPUTS[name]}" if name in INPUTS else name


@cache
def usual_spelling(feature: str) -> str:
    """A model that learnt from a table may know X7 as x7."""
    return next((name for name in (*INPUTS, TOTAL_INPUT) if squash(name) == squash(feature)), feature)


def reads_points(features: Iterable[str]) -> bool:
    """Whether any of these predictors is scored by the QHEI's rules."""
    return any(usual_spelling(name) in POINTS_INPUTS for name in features)


def paper_inputs(components: Mapping[str, float], answers: Answers) -> dict[str, float]:
    """As many of X1-X31 as a survey has. The sheet's drainage area stands in for the watershed's."""
    watershed = {name: float(answers[each.key]) for name, each in WATERSHED.items() if each.key in answers}
    inputs = dict(components) | watershed
    if AREA_INPUT not in inputs and (area := drainage_mi2(answers)) is not None:
        inputs[AREA_INPUT] = float(area * HECTARES_IN_A_SQUARE_MILE)
    return inputs


def key_of(feature: str, form: Form) -> str:
    """The key of the answer that holds a predictor, for one that is not made of QHEI points.

    A field in another unit than the predictor's heading states does not hold it.
    """
    if feature in WATERSHED:
        return WATERSHED[feature].key
    cell = form.match(feature)
    stated = [reading.unit or reading.written_unit for reading in readings_of(feature)]
    if cell and cell.unit and stated and feature.endswith((")", "]")):
        cell = cell if (find_unit(cell.unit) or cell.unit) in stated or feature == cell.label else None
    return cell.key if cell else extra_key(feature)


def is_made_from(feature: str, key: str, form: Form, *, qhei_reads_it: bool) -> bool:
    """Whether a predictor takes anything from the answer at `key`, directly or through the QHEI's points."""
    feature = usual_spelling(feature)
    if feature in POINTS_INPUTS:
        return qhei_reads_it and (feature == TOTAL_INPUT or feature in _points_from(key))
    return key == key_of(feature, form) or (feature == AREA_INPUT and key == _SHEET_AREA)


def passed_over(feature: str, answers: Answers) -> set[str]:
    """The answers that a predictor can be made from, but which give way to others in this survey."""
    feature = usual_spelling(feature)
    if feature == AREA_INPUT:
        return {_SHEET_AREA} if _WATERSHED_AREA in answers else set()
    if feature in (GRADIENT_INPUT, TOTAL_INPUT):
        return set(GRADIENT_SOURCES) - _gradient_sources(answers)
    return set()


def _gradient_sources(answers: Answers) -> set[str]:
    if _BY_HAND in answers:
        return {_BY_HAND}
    size = next((key for key in _SIZES if key in answers), None)
    return {_SLOPE, size} if size and _SLOPE in answers else {_RECORDED_GRADIENT}


@cache
def _points_from(key: str) -> list[str]:
    """An answer that only a user's own QHEI rules read could go into any of the points."""
    return next((names for pattern, names in _POINTS_FROM.items() if fnmatchcase(key, pattern)), list(POINTS_INPUTS))
