"""What every scoring method shares: a rule file bound to a form, and the fields that it reads."""

from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from operator import itemgetter
from typing import TYPE_CHECKING

from fieldkit.scoring.result import Part, RuleSet, Score
from fieldkit.survey.conditions import Answers
from fieldkit.survey.fields import Field
from fieldkit.survey.form import Form
from fieldkit.survey.tomlfile import TomlTable
from fieldkit.survey.wording import suggestion

if TYPE_CHECKING:
    from fieldkit.scoring.own_rules import OwnRules

Steps = Sequence[tuple[float, float]]


def stepped(steps: Steps, amount: float) -> float:
    """The points of the highest step that `amount` reaches, or 0."""
    reached = bisect_right(steps, amount, key=itemgetter(0))
    return steps[reached - 1][1] if reached else 0


class Classes:
    """Class limits. Each class runs from its own `from` up to the next."""

    def __init__(self, table: TomlTable) -> None:
        entries = table.tables("list")
        self.limits = [entry.number("from") for entry in entries]
        self.classes = [(entry.text("class"), entry.text("name", "") or None) for entry in entries]
        if self.limits != sorted(set(self.limits)):
            raise table.fault("each class's 'from' must be greater than the one before.")

    def of(self, value: float) -> tuple[str | None, str | None]:
        return self.classes[max(bisect_right(self.limits, value) - 1, 0)] if self.classes else (None, None)


class Method:
    """A way of scoring. It reads its rule file once, naming each field as it goes, and then scores many surveys.

    `score` must cope with unanswered cells, since the form screen shows a running total. Withholding is not its
    job: it only lists the gaps.
    """

    is_suitability = False
    predicted = False
    grades_itself = False  # rather than through [classes]

    def __init__(self, rules: RuleSet, table: TomlTable, form: Form, own: "OwnRules") -> None:
        self.rules = rules
        self.own = own  # the user's rule files, among which a fitted model is kept too
        self.table = table
        self.form = form
        self.reads: dict[str, None] = {}  # an ordered set
        self.classes = Classes(table.table("classes", required=False))
        self.prepare(table)
        self.reads = {key: None for key in form.fields if key in self.reads}  # so that gaps are named in keying order

    @staticmethod
    def built_on(table: TomlTable) -> Sequence[str]:
        """The other scores that this one is worked out from."""
        return ()

    def prepare(self, table: TomlTable) -> None:
        raise NotImplementedError

    def score(self, answers: Answers, earlier: Mapping[str, Score]) -> Score:
        raise NotImplementedError

    def depends_on(self, key: str, earlier: Mapping[str, Score]) -> bool:
        return key in self.reads

    def field(self, key: str, *, numeric: bool = False) -> Field:
        """A field that this score reads."""
        if key not in self.form.fields:
            hint = suggestion(key, self.form.fields)
            raise self.table.fault(f"these rules read '{key}', which the {self.form.name} form lacks.{hint}")
        if numeric and not self.form.fields[key].is_numeric:
            raise self.table.fault(f"these rules need '{key}' to be a number.")
        self.reads[key] = None
        return self.form.fields[key]

    def keys(self, keys: Iterable[str], *, numeric: bool = False) -> tuple[str, ...]:
        return tuple(self.field(key, numeric=numeric).key for key in keys)

    def codes_of(self, key: str) -> dict[str, str]:
        codes = self.field(key).codes
        if codes is None:
            raise self.table.fault(f"these rules need '{key}' to hold codes.")
        return codes.meanings

    def codes(self, table: TomlTable, name: str, key: str) -> tuple[str, ...]:
        """A list of codes from the rule file, each of which the field must know."""
        return tuple(self._known(table, name, table.texts(name), key))

    def points(self, table: TomlTable, name: str, key: str, *, every: bool = False) -> dict[str, float]:
        """A table of points by code. With `every`, each of the field's codes must be there."""
        points = table.each(name, TomlTable.number)
        self._known(table, name, points, key)
        if every and (missing := [code for code in self.codes_of(key) if code not in points]):
            raise table.fault(f"'{name}' has no value for {', '.join(missing)}.")
        return points

    def _known(self, table: TomlTable, name: str, codes: Iterable[str], key: str) -> Iterable[str]:
        known = self.codes_of(key)
        for code in codes:
            if code not in known:
                raise table.fault(f"'{name}' has {code}, but the codes of {key} are {', '.join(known)}.")
        return codes

    def total(self, parts: Sequence[Part], answers: Answers, optional: str = "") -> Score:
        """The sum of the parts with its class, and as gaps every field read that is unanswered."""
        value = sum([part.value or 0 for part in parts])
        gaps = [key for key in self.reads if key not in answers and key != optional]
        return Score(self.rules, value, parts, *self.classes.of(value), gaps=gaps)
