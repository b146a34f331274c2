"""What every scoring method shares: a rule file bound to a form, and the fields that it reads."""

from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from operator import itemgetter
from typing import TYPE_CHECKING, NamedTuple

from fieldkit.scoring.result import Part, RuleSet, Score
from fieldkit.survey.conditions import Answers
from fieldkit.survey.fields import Field
from fieldkit.survey.form import Form
from fieldkit.survey.tomlfile import TomlTable
from fieldkit.survey.wording import suggestion

if TYPE_CHECKING:
    from fieldkit.scoring.own_rules import OwnRules

Steps = Sequence[tuple[float, float]]  # [[3, 1], [6, 2]] reads: from 3, one point; from 6, two


def stepped(steps: Steps, amount: float) -> float:
    """The points of the highest step that `amount` reaches, or 0."""
    reached = bisect_right(steps, amount, key=itemgetter(0))
    if not reached:
        return 0
    _, points = steps[reached - 1]
    return points


class Grade(NamedTuple):
    """A class, such as "4", and its name in words if it has one, such as "significantly modified"."""

    grade: str
    name: str | None


class Classes:
    """Class limits. Each class runs from its own `from` up to the next, and the first also takes anything lower."""

    def __init__(self, table: TomlTable) -> None:
        entries = table.tables("list")
        self.limits = [entry.number("from") for entry in entries]
        self.classes = [Grade(entry.text("class"), entry.text("name", "") or None) for entry in entries]
        if self.limits != sorted(set(self.limits)):
            raise table.fault("each class's 'from' must be greater than the one before.")

    def of(self, value: float) -> tuple[str | None, str | None]:
        """The class of a value and its name; None for both if there are no classes."""
        if not self.classes:
            return None, None
        reached = bisect_right(self.limits, value)
        return self.classes[max(reached - 1, 0)]

    def best_first(self, *, high_is_good: bool) -> tuple[str, ...]:
        grades = list(dict.fromkeys(each.grade for each in self.classes))
        if high_is_good:
            grades.reverse()
        return tuple(grades)


class Method:
    """A way of scoring. It reads its rule file once, naming each field as it goes, and then scores many surveys.

    `score` must cope with unanswered cells, since the form screen shows a running total. Withholding is not its
    job: it only lists the gaps.
    """

    is_suitability = False
    predicted = False
    grades_itself = False  # rather than through [classes]
    scale: Sequence[str] = ()  # every class that it can give, best first

    def __init__(self, rules: RuleSet, table: TomlTable, form: Form, own: "OwnRules") -> None:
        self.rules = rules
        self.own = own  # the user's rule files, among which a fitted model is kept too
        self.table = table
        self.form = form
        self.reads: dict[str, None] = {}  # an ordered set
        self.classes = Classes(table.table("classes", required=False))
        self.prepare(table)
        self.reads = {key: None for key in form.fields if key in self.reads}  # so that gaps are named in keying order
        self._keys_read = frozenset(self.reads)

    @staticmethod
    def built_on(table: TomlTable, own: "OwnRules") -> Sequence[str]:
        """The other scores that this one is worked out from."""
        return ()

    def prepare(self, table: TomlTable) -> None:
        """Read the rule file, and refuse whatever in it does not fit the form."""
        raise NotImplementedError

    def score(self, answers: Answers, earlier: Mapping[str, Score]) -> Score:
        """Score one survey. `earlier` holds its scores that have a lower `order`."""
        raise NotImplementedError

    def depends_on(self, key: str, earlier: Mapping[str, Score]) -> bool:
        """Whether this score rests on an answer that was inferred."""
        return key in self.reads

    def own_estimate(self, accepted: Score, draws: Sequence[Score]) -> Score | None:
        """For a method whose every score has an interval: the estimate from the scores of its inferred cells' draws."""
        return None

    def explain_estimate(self, score: Score, earlier: Mapping[str, Score]) -> None:
        """Bring the notes of a score up to date, now that it and the `earlier` ones are estimates."""

    def field(self, key: str, *, numeric: bool = False, named_in: TomlTable | None = None) -> Field:
        """A field that this score reads. A fault is located at `named_in`, or else at the rule file."""
        table = named_in or self.table
        if key not in self.form.fields:
            lacks = f"the {self.form.name} form lacks in version {self.form.version}"
            raise table.fault(f"these rules read '{key}', which {lacks}.{suggestion(key, self.form.fields)}")
        if numeric and not self.form.fields[key].is_numeric:
            raise table.fault(f"these rules need '{key}' to be a number.")
        self.reads[key] = None
        return self.form.fields[key]

    def keys(self, keys: Iterable[str], *, numeric: bool = False) -> tuple[str, ...]:
        """Several fields that this score reads."""
        return tuple(self.field(key, numeric=numeric).key for key in keys)

    def codes_of(self, key: str, *, named_in: TomlTable | None = None) -> dict[str, str]:
        """The codes of a field that this score reads, with their meanings."""
        codes = self.field(key, named_in=named_in).codes
        if codes is None:
            raise (named_in or self.table).fault(f"these rules need '{key}' to hold codes.")
        return codes.meanings

    def codes(self, table: TomlTable, name: str, key: str) -> tuple[str, ...]:
        """A list of codes from the rule file, each of which the field must know."""
        codes = table.texts(name)
        self._refuse_unknown_codes(table, name, codes, key)
        return codes

    def points(self, table: TomlTable, name: str, key: str, *, every: bool = False) -> dict[str, float]:
        """A table of points by code. With `every`, each of the field's codes must be there."""
        points = table.each(name, TomlTable.number)
        self._refuse_unknown_codes(table, name, points, key)
        if every and (missing := [code for code in self.codes_of(key) if code not in points]):
            raise table.fault(f"'{name}' has no value for {', '.join(missing)}.")
        return points

    def _refuse_unknown_codes(self, table: TomlTable, name: str, codes: Iterable[str], key: str) -> None:
        known = self.codes_of(key, named_in=table)
        for code in codes:
            if code not in known:
                raise table.fault(f"'{name}' has {code}, but the codes of {key} are {', '.join(known)}.")

    def total(self, parts: Sequence[Part], answers: Answers, optional: str = "") -> Score:
        """The sum of the parts with its class, and as gaps every field read that is unanswered."""
        value = sum([part.value or 0 for part in parts])
        grade, grade_name = self.classes.of(value)
        unanswered = self._keys_read.difference(answers) - {optional}
        gaps = [key for key in self.reads if key in unanswered] if unanswered else []
        return Score(self.rules, value, parts, grade, grade_name, gaps=gaps, scale=self.scale)
