"""Qualitative Habitat Evaluation Index: six metrics from ticks and one from the gradient, capped and added."""

from collections.abc import Mapping, Sequence
from decimal import ROUND_HALF_UP, Decimal
from statistics import fmean

from fieldkit.scoring.method import Classes, Method, stepped
from fieldkit.scoring.result import Award, Part, Score, tally
from fieldkit.survey.codes import codes_in
from fieldkit.survey.conditions import Answers
from fieldkit.survey.tomlfile import TomlTable

HECTARES_IN_A_SQUARE_MILE = Decimal("258.999")
_SLOPE, _BY_HAND = "gradient.ft_mi", "gradient.score"
_AREA, _WATERSHED, _WIDTH = "gradient.drainage_mi2", "watershed.drainage_ha", "measure.mean_width_m"

# The stream-health paper's inputs X1-X20, each with a key of every component that it adds up. X21 is the gradient.
# The paper gives no mapping to boxes: this one is inferred from its names and ranges.
COMPONENTS = {
    "X1": ("substrate type", "substrate.type1"),
    "X2": ("best types", "substrate.best_types"),
    "X3": ("substrate origin", "substrate.origin"),
    "X4": ("substrate quality", "substrate.silt", "substrate.embeddedness"),
    "X5": ("cover type", "cover.undercut_banks"),
    "X6": ("cover amount", "cover.amount"),
    "X7": ("sinuosity", "channel.sinuosity"),
    "X8": ("channel development", "channel.development"),
    "X9": ("channelization", "channel.channelization"),
    "X10": ("channel stability", "channel.stability"),
    "X11": ("erosion", "riparian.left.erosion"),
    "X12": ("riparian width", "riparian.left.width"),
    "X13": ("flood plain quality", "riparian.left.flood_plain"),
    "X14": ("pool depth", "pool.depth"),
    "X15": ("channel width", "pool.width"),
    "X16": ("velocity types", "pool.velocity"),
    "X17": ("riffle depth", "riffle.depth"),
    "X18": ("run depth", "riffle.run_depth"),
    "X19": ("riffle substrate", "riffle.substrate"),
    "X20": ("riffle embeddedness", "riffle.embeddedness"),
}
GRADIENT_INPUT = "X21"

Scored = tuple[list[Award], list[str]]  # a metric's working, and its gaps


class _Component:
    def __init__(self, method: Method, table: TomlTable) -> None:
        self.title = table.text("title")
        self.mode = table.choice("mode", ("mean", "sum", "present"), "mean")
        if self.mode == "present":
            self.points = table.each("points", TomlTable.number)
            self.keys = method.keys(self.points)
            self.absent = {key: method.field(key).absent for key in self.keys}
            return
        self.keys = method.keys(table.texts("keys"))
        if not self.keys:
            raise table.fault("'keys' is empty.")
        for key in self.keys:
            self.points = method.points(table, "points", key, every=True)

    def award(self, answers: Answers) -> Award | None:
        keys = [key for key in self.keys if key in answers]
        if not keys:
            return None
        if self.mode == "present":
            present = [key for key in keys if answers[key] != self.absent[key]]
            working = " + ".join(f"{key.rpartition('.')[2]} {self.points[key]}" for key in present)
            return Award(sum(self.points[key] for key in present), f"{self.title}: {working or 'none'}")
        ticks = [codes_in(answers[key]) for key in keys]
        if self.mode == "sum":
            every = [code for codes in ticks for code in codes]
            working = " + ".join(f"{code} {self.points[code]}" for code in every)
            return Award(sum(self.points[code] for code in every), f"{self.title}: {working}")
        sides = [self._mean_of(codes) for codes in ticks]
        if len(self.keys) > 1:
            sides = [f"{key.split('.')[-2]} {side}" for key, side in zip(keys, sides, strict=True)]
        points = fmean(fmean(self.points[code] for code in codes) for codes in ticks)
        return Award(points, f"{self.title}{', mean of the banks' if len(self.keys) > 1 else ''}: {'; '.join(sides)}")

    def _mean_of(self, codes: Sequence[str]) -> str:
        named = " and ".join(f"{code} {self.points[code]}" for code in codes)
        return f"mean of {named}" if len(codes) > 1 else named


class _TickedMetric:
    def __init__(self, method: Method, table: TomlTable) -> None:
        self.name, self.title, self.cap = table.text("name"), table.text("title"), table.number("cap")
        self.floor = table.number("floor") if "floor" in table else None
        self.zero_when = [
            (rule.text("key"), rule.choice("is", method.codes_of(rule.text("key"))), rule.text("why"))
            for rule in table.tables("zero_when")
        ]
        self.components = [_Component(method, entry) for entry in table.tables("component")]
        self.required = [key for component in self.components for key in component.keys]
        self.inputs = [*self.required, *(key for key, _, _ in self.zero_when)]

    def score(self, answers: Answers) -> Scored:
        for key, code, why in self.zero_when:
            if answers.get(key) == code:
                return [Award(0, f"the whole metric is 0: {why}")], []
        awards = [award for component in self.components if (award := component.award(answers))]
        raw = sum(award.points for award in awards)
        if raw > self.cap:
            awards.append(Award(self.cap - raw, f"raw sum {raw:g} capped at {self.cap}"))
        elif self.floor is not None and raw < self.floor:
            awards.append(Award(self.floor - raw, f"raw sum {raw:g} raised to the floor of {self.floor}"))
        return awards, [key for key in self.required if key not in answers]

    def component_points(self, answers: Answers) -> dict[str, float]:
        """Points before any cap or floor, under each key of the components that are fully ticked.

        [Choice] Without a riffle, every component is 0. A shallow pool keeps its ticks, with 0 for blanks.
        """
        zeroed = any(answers.get(key) == code for key, code, _ in self.zero_when)
        points: dict[str, float] = {}
        for component in self.components:
            award = None if zeroed and self.name == "riffle" else component.award(answers)
            if zeroed or all(key in answers for key in component.keys):
                points |= dict.fromkeys(component.keys, award.points if award else 0)
        return points


class _GradientMetric:
    name, title, inputs = "gradient", "Gradient", (_SLOPE, _BY_HAND)

    def __init__(self, method: Method, table: TomlTable) -> None:
        method.keys((_SLOPE, _AREA, _WATERSHED, _WIDTH), numeric=True)
        method.field(_BY_HAND)
        self.cap = table.number("cap")
        rows = table.tables("rows")
        self.by_area = [(row.number("from_mi2"), n) for n, row in enumerate(rows)]
        self.by_width = [(row.number("from_width_m"), n) for n, row in enumerate(rows)]
        self.points = [row.steps("points") for row in rows]
        if not rows or sorted(self.by_area) != self.by_area or sorted(self.by_width) != self.by_width:
            raise table.fault("'rows' must run from the smallest streams to the largest.")

    def score(self, answers: Answers) -> Scored:
        if _BY_HAND in answers:
            return [Award(min(int(answers[_BY_HAND]), self.cap), "entered by hand")], []
        area = drainage_mi2(answers)
        gaps = [_SLOPE] * (_SLOPE not in answers) + [_AREA] * (area is None and _WIDTH not in answers)
        if gaps:
            return [], gaps
        if area is not None:
            row, size = stepped(self.by_area, _tenths(area)), f"draining {_tenths(area):g} mi2"
        else:
            width = _tenths(answers[_WIDTH])
            row, size = stepped(self.by_width, width), f"{width:g} m wide (drainage area unknown)"
        slope = _tenths(answers[_SLOPE])
        return [
            Award(min(stepped(self.points[int(row)], slope), self.cap), f"{slope:g} ft/mile on a stream {size}")
        ], []


def _tenths(number: Decimal | str) -> float:
    """Rounded half up to 0.1, which closes the gaps between the table's ranges."""
    return float((Decimal(number) * 10).to_integral_value(ROUND_HALF_UP) / 10)


def drainage_mi2(answers: Answers) -> Decimal | None:
    if _AREA in answers:
        return Decimal(answers[_AREA])
    return Decimal(answers[_WATERSHED]) / HECTARES_IN_A_SQUARE_MILE if _WATERSHED in answers else None


class Qhei(Method):
    grades_itself = True

    def prepare(self, table: TomlTable) -> None:
        self.metrics: list[_TickedMetric | _GradientMetric] = [
            *(_TickedMetric(self, entry) for entry in table.tables("metric")),
            _GradientMetric(self, table.table("gradient")),
        ]
        recorded = {metric.name: f"recorded.qhei.{metric.name}" for metric in self.metrics}
        self.recorded = {name: self.field(key).key for name, key in recorded.items() if key in self.form.fields}
        rating = table.table("rating")
        self.headwater_mi2 = rating.number("headwater_up_to_mi2")
        self.ratings = {size: Classes(rating.table(size)) for size in ("headwater", "larger")}

    def component_points(self, answers: Answers) -> dict[str, float]:
        """X1-X21. One whose ticks are not all there is left out."""
        by_key: dict[str, float] = {}
        gradient: dict[str, float] = {}
        for metric in self.metrics:
            if isinstance(metric, _TickedMetric):
                by_key |= metric.component_points(answers)
            elif awards := metric.score(answers)[0]:
                gradient[GRADIENT_INPUT] = awards[0].points
            elif recorded := answers.get(self.recorded.get(metric.name, "")):
                gradient[GRADIENT_INPUT] = float(recorded)
        return {
            name: sum(by_key[key] for key in keys)
            for name, (_, *keys) in COMPONENTS.items()
            if all(key in by_key for key in keys)
        } | gradient

    def score(self, answers: Answers, earlier: Mapping[str, Score]) -> Score:
        parts: list[Part] = []
        gaps, borrowed = [], []
        for metric in self.metrics:
            awards, missing = metric.score(answers)
            recorded = answers.get(self.recorded.get(metric.name, ""))
            # An archive may give a metric's score without its ticks. Once a tick is there, ticks decide.
            if recorded and missing and (not awards or answers.keys().isdisjoint(metric.inputs)):
                awards, missing = [Award(float(recorded), "recorded score; the survey has no ticks for it")], []
                borrowed.append(metric.name)
            parts.append(tally(metric.name, metric.title, awards))
            gaps += missing
        total = sum(part.value or 0 for part in parts)
        score = Score(self.rules, total, parts, gaps=gaps, details={"components": self.component_points(answers)})
        if borrowed:
            score.recorded = borrowed
            which = "every metric" if len(borrowed) == len(parts) else ", ".join(borrowed)
            score.caveats.append(f"Added up from recorded scores, not ticks, for {which}.")
        area = drainage_mi2(answers)
        if area is None:
            score.caveats.append("No rating: the drainage area is unknown.")
        else:
            size = "headwater" if area <= self.headwater_mi2 else "larger"
            score.grade = self.ratings[size].of(total)[0]
            score.grade_name = f"{score.grade} ({size} stream)"
        return score
