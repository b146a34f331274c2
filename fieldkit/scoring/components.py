"""The components of a points score. Each turns the answers of one or more fields into one line of working."""

from collections.abc import Sequence
from math import fsum

from fieldkit.scoring.method import Method, stepped
from fieldkit.scoring.result import Award
from fieldkit.survey.codes import codes_in
from fieldkit.survey.conditions import Answers
from fieldkit.survey.fields import Field
from fieldkit.survey.tomlfile import TomlTable

SETTINGS = ("title", "keys", "mode", "points", "other_words", "steps", "when", "optional")


class Component:
    """Points for some fields of a form. Whether those fields apply, or are gaps, is for its part to say."""

    def __init__(self, table: TomlTable, fields: Sequence[Field]) -> None:
        if not fields:
            raise table.fault("it names no field.")
        self.fields = {field.key: field for field in fields}
        self.keys = tuple(self.fields)
        self.title = table.text("title", fields[0].label) if len(fields) == 1 else table.text("title")
        self.names = _short_names(self.keys)

    def award(self, answers: Answers, keys: Sequence[str]) -> Award:
        """The points of `keys`: one or more of its own, all answered."""
        raise NotImplementedError

    def _mean_of_fields(self, keys: Sequence[str], awards: Sequence[Award]) -> Award:
        """One line from an award for each key. With a key for each bank, this is the mean of the banks."""
        points = _mean([award.points for award in awards])
        if len(self.keys) == 1:
            return Award(points, f"{self.title}: {awards[0].reason}")
        what = "banks" if set(self.names.values()) == {"left", "right"} else "fields"
        working = "; ".join(f"{self.names[key]} {award.reason}" for key, award in zip(keys, awards, strict=True))
        return Award(points, f"{self.title}, mean of the {what}: {working}")


class _Ticks(Component):
    def __init__(self, method: Method, table: TomlTable) -> None:
        super().__init__(table, [method.field(key, named_in=table) for key in table.texts("keys")])
        for key, field in self.fields.items():
            if field.is_numeric:
                raise table.fault(f"'{key}' is a number, so it takes 'steps' rather than 'points'.")
            self.points = method.points(table, "points", key, every=True)
        self.other_words = table.number("other_words", 0)

    def points_of(self, code: str) -> float:
        return self.points.get(code, self.other_words)


class AveragedTicks(_Ticks):
    """The mean of the ticks in each field, and then the mean of the fields."""

    def award(self, answers: Answers, keys: Sequence[str]) -> Award:
        return self._mean_of_fields(keys, [self._mean_of_ticks(codes_in(answers[key])) for key in keys])

    def _mean_of_ticks(self, codes: Sequence[str]) -> Award:
        working = " and ".join([f"{code} {self.points_of(code)}" for code in codes])
        if len(codes) > 1:
            working = f"mean of {working}"
        return Award(_mean([self.points_of(code) for code in codes]), working)


class AddedTicks(_Ticks):
    """The sum of every tick in every field."""

    def award(self, answers: Answers, keys: Sequence[str]) -> Award:
        codes = [code for key in keys for code in codes_in(answers[key])]
        working = " + ".join([f"{code} {self.points_of(code)}" for code in codes])
        return Award(sum([self.points_of(code) for code in codes]), f"{self.title}: {working}")


class PresentItems(Component):
    """A checklist. Each field has its own points, given for any answer but its code for "absent"."""

    def __init__(self, method: Method, table: TomlTable) -> None:
        self.points = table.each("points", TomlTable.number)
        super().__init__(table, [method.field(key, named_in=table) for key in self.points])

    def award(self, answers: Answers, keys: Sequence[str]) -> Award:
        present = [key for key in keys if answers[key] != self.fields[key].absent]
        working = " + ".join([f"{self.names[key]} {self.points[key]}" for key in present])
        return Award(sum([self.points[key] for key in present]), f"{self.title}: {working or 'none'}")


class SteppedNumbers(Component):
    """Each number has the points of the highest step that it reaches. Several are averaged, or else added."""

    def __init__(self, method: Method, table: TomlTable, *, added: bool) -> None:
        super().__init__(table, [method.field(key, numeric=True, named_in=table) for key in table.texts("keys")])
        self.steps = table.steps("steps")
        self.added = added

    def award(self, answers: Answers, keys: Sequence[str]) -> Award:
        awards = [self._step(answers[key], self.fields[key].unit) for key in keys]
        if not self.added or len(self.keys) == 1:
            return self._mean_of_fields(keys, awards)
        working = " + ".join(f"{self.names[key]} {award.reason}" for key, award in zip(keys, awards, strict=True))
        return Award(sum(award.points for award in awards), f"{self.title}: {working}")

    def _step(self, answer: str, unit: str) -> Award:
        starts = [start for start, _ in self.steps]
        reached = [start for start in starts if start <= float(answer)]
        step = f"from {reached[-1]}" if reached else f"under {starts[0]}"
        points = stepped(self.steps, float(answer))
        measured = f"{answer} {unit}".rstrip()
        return Award(points, f"{measured} ({step}: {points})")


def read_component(method: Method, table: TomlTable) -> Component:
    if ("points" in table) == ("steps" in table):
        raise table.fault("it needs either 'points', for codes, or 'steps', for numbers.")
    if "steps" in table:
        return SteppedNumbers(method, table, added=table.choice("mode", ("mean", "sum"), "mean") == "sum")
    mode = table.choice("mode", ("mean", "sum", "present"), "mean")
    if mode == "present":
        return PresentItems(method, table)
    if mode == "sum":
        return AddedTicks(method, table)
    return AveragedTicks(method, table)


def _mean(points: Sequence[float]) -> float:
    return fsum(points) / len(points)


def _short_names(keys: Sequence[str]) -> dict[str, str]:
    """Each key without the words that all of them share: `left` and `right` for trees.left and trees.right."""
    shared = set.intersection(*(set(key.split(".")) for key in keys))
    names = {}
    for key in keys:
        words = key.split(".")
        names[key] = " ".join(word for word in words if word not in shared) or words[-1]
    return names
