"""The rule sets in force, and the one place where an incomplete survey's score is withheld."""

import pkgutil
from collections.abc import Collection
from dataclasses import replace
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import NamedTuple

from fieldkit.errors import DefinitionError
from fieldkit.scoring.estimating import with_estimates
from fieldkit.scoring.method import Method
from fieldkit.scoring.own_rules import OwnRules
from fieldkit.scoring.result import Part, RuleSet, Score
from fieldkit.survey.checks import errors
from fieldkit.survey.form import Form
from fieldkit.survey.survey import Survey
from fieldkit.survey.tomlfile import TomlTable, packaged, parse_toml, read_definition
from fieldkit.survey.wording import quoted

# By name, so that a method and the libraries it needs are loaded only when a rule file calls for it.
METHODS = {
    "points": "scoring.points:Points",
    "hqa": "scoring.hqa:Hqa",
    "hms-1998": "scoring.hms1998:Hms1998",
    "hms-2003": "scoring.hms2003:Hms2003",
    "matrix": "scoring.matrix:Matrix",
    "qhei": "scoring.qhei:Qhei",
    "geometric-mean": "scoring.suitability:GeometricMean",
    "minimum": "scoring.suitability:Minimum",
    "elm": "elm.scorer:Predicted",
    "hsi-model": "hsi.scorer:FittedHsi",
}


def _method(table: TomlTable) -> type[Method]:
    method: type[Method] = pkgutil.resolve_name(f"fieldkit.{METHODS[table.choice('method', METHODS)]}")
    return method


class _RuleFile(NamedTuple):
    """A rule set, and the settings that its method has yet to read."""

    rules: RuleSet
    table: TomlTable


def packaged_rules() -> dict[str, Traversable]:
    return packaged("fieldkit.forms", "rules")


class Rulebook:
    """The shipped rule sets, with any of the same name replaced by the user's `own`: a file, a folder or a project's.

    `also` names rule sets that are scored only on request.
    """

    def __init__(self, own: Path | OwnRules | None = None, also: Collection[str] = ()) -> None:
        self._own = OwnRules.at(own) if isinstance(own, Path) else own or OwnRules()
        tables, own_files = self._tables_in_force()
        files = [self._read(name, tables, own_files) for name in tables]
        files.sort(key=lambda file: (file.rules.form, file.table.integer("order", 100)))
        # A user's rule set takes the place of a shipped one that gives the same score under another name.
        taken = {(rules.form, rules.score) for rules, _ in files if rules.name in own_files}
        self._files: list[_RuleFile] = []
        for rules, table in files:
            if rules.name in own_files or (rules.form, rules.score) not in taken:
                self._files.append(_RuleFile(self._with_own_file_of_sources(rules, table), table))
        self.rule_sets = [file.rules for file in self._files]
        for name in also:
            if name not in tables:
                raise DefinitionError(f"There is no rule set {quoted(name)}. There are: {', '.join(tables)}.")
        self._also = also
        self._methods: dict[str, list[Method]] = {}

    @classmethod
    def beside(cls, store_path: Path, also: Collection[str] = ()) -> "Rulebook":
        """The rules of the project that has this store."""
        return cls(OwnRules.beside(store_path), also)

    def _tables_in_force(self) -> tuple[dict[str, TomlTable], dict[str, str]]:
        """Every rule set's settings by its name; and, for those that are the user's own, the name of the file.

        A copy of a shipped rule set is not the user's own until it differs.
        """
        tables = {name: parse_toml(read_definition(path), path.name) for name, path in packaged_rules().items()}
        own_files: dict[str, str] = {}
        seen: dict[str, TomlTable] = {}
        for file, table in self._own.tables().items():
            if "measure" in table:  # a team's measures for `what-if`, which travel with its rules
                continue
            name = table.text("name")
            if name in seen:
                raise table.fault(f"{seen[name].place} is also named {name}. Keep one of them.")
            seen[name] = table
            if name not in tables or table.data != tables[name].data or file in self._own.disputed:
                tables[name] = table
                own_files[name] = file
        return tables, own_files

    def _with_own_file_of_sources(self, rules: RuleSet, table: TomlTable) -> RuleSet:
        """A score that is worked out from one with the user's own rules is marked "own rules" too."""
        own = [earlier for earlier, _ in self._files if earlier.form == rules.form and earlier.own_file]
        if not own or (rules.own_file and not rules.predicted):
            return rules
        sources = _method(table).built_on(table, self._own)
        if file := next((earlier.own_file for earlier in own if earlier.score in sources), None):
            return replace(rules, own_inputs=file) if rules.predicted else replace(rules, own_file=file)
        return rules

    def dispute(self, rules: RuleSet) -> str | None:
        """Why a rule set cannot be used, if the project has two versions of it."""
        part = self._own.disputed.get(rules.own_file or "")
        if part is None:
            return None
        return f"The project has two versions of {part}. 'fieldkit conflicts' shows them."

    @staticmethod
    def _read(name: str, tables: dict[str, TomlTable], own_files: dict[str, str]) -> _RuleFile:
        """One rule set, with whatever it inherits through `extends`."""
        table, own_file = tables[name], own_files.get(name)
        base, unchanged = None, frozenset[str]()
        if "extends" in table:
            base = table.choice("extends", [other for other in tables if "extends" not in tables[other]])
            inherited = {key: value for key, value in tables[base].data.items() if key != "score"}
            own_file = own_file or own_files.get(base)
            unchanged = frozenset(inherited.keys() - table.data.keys())
            table = TomlTable(inherited | table.data, table.place)
            table.text("extends")  # read again, so that the merged table knows it as a setting
        method = _method(table)
        rules = RuleSet(
            score=table.text("score", name),
            name=table.text("name"),
            title=table.text("title"),
            short=table.text("short", name),
            form=table.text("form"),
            trust=table.text("trust", "Not stated."),
            estimate=table.flag("estimate"),
            predicted=method.predicted,
            on_request=table.flag("on_request"),
            graded=method.grades_itself or bool(table.table("classes", required=False).tables("list")),
            is_suitability=method.is_suitability,
            own_file=own_file,
            extends=base,
            inherited=unchanged,
        )
        return _RuleFile(rules, table)

    def methods(self, form: Form) -> list[Method]:
        """The rule sets of a form, bound to it, in the order of scoring. A faulty rule file is refused here."""
        if form.hash not in self._methods:
            methods: dict[str, Method] = {}
            for rules, table in self._files:
                if rules.form == form.name and (not rules.on_request or rules.name in self._also):
                    if rules.score in methods:
                        raise table.fault(f"{methods[rules.score].rules.name} already gives the score '{rules.score}'.")
                    methods[rules.score] = _method(table)(rules, table, form, self._own)
                    table.finish()
            self._methods[form.hash] = list(methods.values())
        return self._methods[form.hash]

    def score(self, survey: Survey, *, provisional: bool = False) -> dict[str, Score]:
        """Every score that fits the survey, by name. One that reads inferred cells is an estimate, with an interval.

        One that reads a gap, a conflict or a failed error check has no value, no sub-scores and no class. With
        `provisional` it keeps its running figures instead, marked as such, but still has no class.
        """
        scores = self.score_as_entered(survey, provisional=provisional)
        return with_estimates(survey, self.methods(survey.form), scores) if survey.inferred else scores

    def score_as_entered(self, survey: Survey, *, provisional: bool = False) -> dict[str, Score]:
        """The same, but with inferred answers taken at face value. These figures are biased, so they are not shown."""
        failed = errors(survey.form, survey.answers)
        scores: dict[str, Score] = {}
        for method in self.methods(survey.form):
            score = method.score(survey.answers, scores)
            if survey.conflicts or failed:
                score.gaps += [key for key in survey.conflicts if key in method.reads and key not in score.gaps]
                score.faults += [error.message for error in failed if not method.reads.keys().isdisjoint(error.keys)]
            if self._own.disputed and (dispute := self.dispute(method.rules)) and dispute not in score.faults:
                score.faults.append(dispute)
            if inferred := [k for k in survey.inferred if k not in score.unused and method.depends_on(k, scores)]:
                score.caveats.insert(0, "Rests on inferred values, not on observations alone.")
                score.inferred = inferred
            if score.gaps or score.faults:
                score = _as_provisional(score) if provisional else _as_withheld(score)
            scores[method.rules.score] = score
        return scores


def _as_provisional(score: Score) -> Score:
    """The running figures, without a class or any remark."""
    unclassed = replace(score, grade=None, grade_name=None, class_range=None, class_chances={})
    return replace(unclassed, notes=[], caveats=[], details={}, provisional=True)


def _as_withheld(score: Score) -> Score:
    """No figures either: only the names of the parts, and the reasons."""
    parts = [Part(part.name, part.title, None, ()) for part in score.parts]
    return replace(_as_provisional(score), value=None, parts=parts, limiting=(), provisional=False)
