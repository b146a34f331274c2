"""Qualitative Habitat Evaluation Index: six metrics from ticks and one from the gradient, capped and added.

The six are ordinary parts of a points score (parts.py). What is the QHEI's own is here: the gradient table, ratings
by the size of the stream, recorded metrics from an archive, and the inputs of the stream-health paper.
"""

from collections.abc import Mapping, Sequence
from decimal import ROUND_HALF_UP, Decimal
from typing import NamedTuple

from fieldkit.scoring.method import Classes, Method, Steps, stepped
from fieldkit.scoring.parts import PartRule, Working
from fieldkit.scoring.result import Award, Part, Score, tally
from fieldkit.survey.conditions import Answers
from fieldkit.survey.tomlfile import TomlTable

HECTARES_IN_A_SQUARE_MILE = Decimal("258.999")
_SLOPE, _BY_HAND = "gradient.ft_mi", "gradient.score"
_AREA, _WATERSHED, _WIDTH = "gradient.drainage_mi2", "watershed.drainage_ha", "measure.mean_width_m"


class PaperInput(NamedTuple):
    title: str
    keys: Sequence[str]  # one key of each component that it adds up


# The stream-health paper's inputs X1-X20. X21 is the gradient.
# The paper gives no mapping to boxes: this one is inferred from its names and ranges.
COMPONENTS = {
    "X1": PaperInput("substrate type", ["substrate.type1"]),
    "X2": PaperInput("best types", ["substrate.best_types"]),
    "X3": PaperInput("substrate origin", ["substrate.origin"]),
    "X4": PaperInput("substrate quality", ["substrate.silt", "substrate.embeddedness"]),
    "X5": PaperInput("cover type", ["cover.undercut_banks"]),
    "X6": PaperInput("cover amount", ["cover.amount"]),
    "X7": PaperInput("sinuosity", ["channel.sinuosity"]),
    "X8": PaperInput("channel development", ["channel.development"]),
    "X9": PaperInput("channelization", ["channel.channelization"]),
    "X10": PaperInput("channel stability", ["channel.stability"]),
    "X11": PaperInput("erosion", ["riparian.left.erosion"]),
    "X12": PaperInput("riparian width", ["riparian.left.width"]),
    "X13": PaperInput("flood plain quality", ["riparian.left.flood_plain"]),
    "X14": PaperInput("pool depth", ["pool.depth"]),
    "X15": PaperInput("channel width", ["pool.width"]),
    "X16": PaperInput("velocity types", ["pool.velocity"]),
    "X17": PaperInput("riffle depth", ["riffle.depth"]),
    "X18": PaperInput("run depth", ["riffle.run_depth"]),
    "X19": PaperInput("riffle substrate", ["riffle.substrate"]),
    "X20": PaperInput("riffle embeddedness", ["riffle.embeddedness"]),
}
GRADIENT_INPUT = "X21"


class GradientRow(NamedTuple):
    """A row of the gradient table: streams from this size up, and their points by ft/mile."""

    from_mi2: float
    from_width_m: float
    points: Steps


class GradientMetric:
    name, title, inputs = "gradient", "Gradient", (_SLOPE, _BY_HAND)

    def __init__(self, method: Method, table: TomlTable) -> None:
        method.keys((_SLOPE, _AREA, _WATERSHED, _WIDTH), numeric=True)
        method.field(_BY_HAND)
        self.cap = table.number("cap")
        self.rows = [
            GradientRow(row.number("from_mi2"), row.number("from_width_m"), row.steps("points"))
            for row in table.tables("rows")
        ]
        areas, widths = [row.from_mi2 for row in self.rows], [row.from_width_m for row in self.rows]
        if not self.rows or areas != sorted(areas) or widths != sorted(widths):
            raise table.fault("'rows' must run from the smallest streams to the largest.")

    def score(self, answers: Answers) -> Working:
        if _BY_HAND in answers:
            return Working([Award(min(int(answers[_BY_HAND]), self.cap), "entered by hand")])
        area = drainage_mi2(answers)
        gaps = []
        if _SLOPE not in answers:
            gaps.append(_SLOPE)
        if area is None and _WIDTH not in answers:
            gaps.append(_AREA)
        if gaps:
            return Working(gaps=gaps)
        if area is not None:
            area_mi2 = _tenths(area)
            reached = [row for row in self.rows if row.from_mi2 <= area_mi2]
            size = f"draining {area_mi2:g} mi2"
        else:
            width_m = _tenths(answers[_WIDTH])
            reached = [row for row in self.rows if row.from_width_m <= width_m]
            size = f"{width_m:g} m wide (drainage area unknown)"
        row = reached[-1] if reached else self.rows[0]
        slope_ft_mi = _tenths(answers[_SLOPE])
        points = min(stepped(row.points, slope_ft_mi), self.cap)
        return Working([Award(points, f"{slope_ft_mi:g} ft/mile on a stream {size}")])


def _tenths(number: Decimal | str) -> float:
    """Rounded half up to 0.1, which closes the gaps between the table's ranges."""
    return float((Decimal(number) * 10).to_integral_value(ROUND_HALF_UP) / 10)


def drainage_mi2(answers: Answers) -> Decimal | None:
    """The sheet's drainage area, or else the watershed's."""
    if _AREA in answers:
        return Decimal(answers[_AREA])
    if _WATERSHED in answers:
        return Decimal(answers[_WATERSHED]) / HECTARES_IN_A_SQUARE_MILE
    return None


class Qhei(Method):
    grades_itself = True

    def prepare(self, table: TomlTable) -> None:
        self.ticked_metrics = [
            PartRule(self, entry, follows_form=False, called="metric") for entry in table.tables("metric")
        ]
        self.gradient = GradientMetric(self, table.table("gradient"))
        self.metrics: list[PartRule | GradientMetric] = [*self.ticked_metrics, self.gradient]
        recorded = {metric.name: f"recorded.qhei.{metric.name}" for metric in self.metrics}
        self.recorded_keys = {name: self.field(key).key for name, key in recorded.items() if key in self.form.fields}
        rating = table.table("rating")
        self.headwater_mi2 = rating.number("headwater_up_to_mi2")
        self.ratings = {size: Classes(rating.table(size)) for size in ("headwater", "larger")}
        self.scales = {size: classes.best_first(high_is_good=True) for size, classes in self.ratings.items()}
        self.scale = self.scales["larger"]

    def score(self, answers: Answers, earlier: Mapping[str, Score]) -> Score:
        parts: list[Part] = []
        gaps, from_archive = [], []
        workings = {metric: metric.score(answers) for metric in self.metrics}
        for metric, working in workings.items():
            # An archive may give a metric's score without its ticks. Once a tick is there, ticks decide.
            if working.gaps and (not working.awards or answers.keys().isdisjoint(metric.inputs)):
                recorded = self._recorded(metric.name, answers)
                if recorded is not None:
                    working = Working([Award(recorded, "recorded score; the survey has no ticks for it")])
                    from_archive.append(metric.name)
            parts.append(tally(metric.name, metric.title, working.awards))
            gaps += working.gaps
        total = sum(part.value or 0 for part in parts)
        details: dict[str, object] = {"components": self._paper_inputs(answers, workings)}
        score = Score(self.rules, total, parts, gaps=gaps, details=details, scale=self.scale)
        score.unused = self._unused(answers)
        if from_archive:
            score.recorded = from_archive
            which = "every metric" if len(from_archive) == len(parts) else ", ".join(from_archive)
            score.caveats.append(f"Added up from recorded scores, not ticks, for {which}.")
        area = drainage_mi2(answers)
        if area is None:
            score.caveats.append("No rating: the drainage area is unknown.")
        else:
            size = "headwater" if area <= self.headwater_mi2 else "larger"
            score.grade, _ = self.ratings[size].of(total)
            score.grade_name = f"{score.grade} ({size} stream)"
            score.scale = self.scales[size]
        return score

    def _unused(self, answers: Answers) -> set[str]:
        """The sizes and the slope that gave way to other answers. An area always counts, since it sets the rating."""
        sizes = [key for key in (_AREA, _WATERSHED, _WIDTH) if key in answers]
        unused = {*sizes[1:], _SLOPE, _WIDTH} if _BY_HAND in answers else set(sizes[1:])
        return unused.difference(*(metric.inputs for metric in self.ticked_metrics))

    def _recorded(self, metric_name: str, answers: Answers) -> float | None:
        key = self.recorded_keys.get(metric_name)
        if key and answers.get(key):
            return float(answers[key])
        return None

    def component_points(self, answers: Answers) -> dict[str, float]:
        """The paper's inputs X1-X21: points before any cap or floor. One whose ticks are not all there is left out."""
        return self._paper_inputs(answers, {metric: metric.score(answers) for metric in self.metrics})

    def _paper_inputs(
        self, answers: Answers, workings: Mapping[PartRule | GradientMetric, Working]
    ) -> dict[str, float]:
        by_key: dict[str, float] = {}
        for metric in self.ticked_metrics:
            if metric.zero_rule(answers):
                by_key |= _points_in_a_zeroed_metric(metric, answers)
            else:
                by_key |= workings[metric].points_by_key
        inputs = {
            name: sum([by_key[key] for key in paper_input.keys])
            for name, paper_input in COMPONENTS.items()
            if all(key in by_key for key in paper_input.keys)
        }
        if gradient_awards := workings[self.gradient].awards:
            inputs[GRADIENT_INPUT] = gradient_awards[0].points
        elif (recorded := self._recorded(self.gradient.name, answers)) is not None:
            inputs[GRADIENT_INPUT] = recorded
        return inputs


def _points_in_a_zeroed_metric(metric: PartRule, answers: Answers) -> dict[str, float]:
    """[Choice] Without a riffle, every component is 0. A shallow pool keeps its ticks, with 0 for blanks."""
    points: dict[str, float] = {}
    for component in (rule.component for rule in metric.components):
        ticked = [key for key in component.keys if key in answers]
        if ticked and metric.name != "riffle":
            points |= dict.fromkeys(component.keys, component.award(answers, ticked).points)
        else:
            points |= dict.fromkeys(component.keys, 0)
    return points
