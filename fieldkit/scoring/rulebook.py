"""The rule sets in force, and the one place where an incomplete survey's score is withheld."""

import pkgutil
from collections.abc import Collection
from dataclasses import replace
from importlib.resources.abc import Traversable
from pathlib import Path

from fieldkit.errors import DefinitionError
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


def packaged_rules() -> dict[str, Traversable]:
    return packaged("fieldkit.forms", "rules")


class Rulebook:
    """The shipped rule sets, with any of the same name replaced by the user's `own`: a file, a folder or a project's.

    `also` names rule sets that are scored only on request.
    """

    def __init__(self, own: Path | OwnRules | None = None, also: Collection[str] = ()) -> None:
        self._own = OwnRules.at(own) if isinstance(own, Path) else own or OwnRules()
        tables = {name: parse_toml(read_definition(path), path.name) for name, path in packaged_rules().items()}
        own_files: dict[str, str] = {}
        seen: dict[str, TomlTable] = {}
        for file, table in self._own.tables().items():
            name = table.text("name")
            if seen.setdefault(name, table) is not table:
                raise table.fault(f"{seen[name].place} is also named {name}. Keep one of them.")
            if name not in tables or table.data != tables[name].data or file in self._own.disputed:
                tables[name], own_files[name] = table, file
        entries = sorted(
            (self._read(name, tables, own_files) for name in tables),
            key=lambda entry: (entry[0].form, entry[1].integer("order", 100)),
        )
        # A user's rule set takes the place of a shipped one that gives the same score under another name.
        taken = {(rules.form, rules.score) for rules, _ in entries if rules.name in own_files}
        self._entries: list[tuple[RuleSet, TomlTable]] = []
        for rules, table in entries:
            if rules.name in own_files or (rules.form, rules.score) not in taken:
                self._entries.append((self._marked_as_its_sources(rules, table), table))
        self.rule_sets = [rules for rules, _ in self._entries]
        for name in also:
            if name not in tables:
                raise DefinitionError(f"There is no rule set {quoted(name)}. There are: {', '.join(tables)}.")
        self._also = also
        self._methods: dict[str, list[Method]] = {}

    @classmethod
    def beside(cls, store_path: Path, also: Collection[str] = ()) -> "Rulebook":
        """The rules of the project that has this store."""
        return cls(OwnRules.beside(store_path), also)

    def _marked_as_its_sources(self, rules: RuleSet, table: TomlTable) -> RuleSet:
        sources = _method(table).built_on(table)
        files = [each.own_file for each, _ in self._entries if each.form == rules.form and each.score in sources]
        return replace(rules, own_file=next(filter(None, (rules.own_file, *files)), None))

    def dispute(self, rules: RuleSet) -> str | None:
        """Why a rule set cannot be used, if the project has two versions of it."""
        part = self._own.disputed.get(rules.own_file or "")
        return part and f"The project has two versions of {part}. 'fieldkit conflicts' shows them."

    @staticmethod
    def _read(name: str, tables: dict[str, TomlTable], own_files: dict[str, str]) -> tuple[RuleSet, TomlTable]:
        table, own_file = tables[name], own_files.get(name)
        if "extends" in table:
            base = table.choice("extends", [other for other in tables if "extends" not in tables[other]])
            inherited = {key: value for key, value in tables[base].data.items() if key != "score"}
            own_file = own_file or own_files.get(base)
            table = TomlTable(inherited | table.data, table.place)
            table.text("extends")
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
        )
        return rules, table

    def methods(self, form: Form) -> list[Method]:
        if form.hash not in self._methods:
            methods: dict[str, Method] = {}
            for rules, table in self._entries:
                if rules.form == form.name and (not rules.on_request or rules.name in self._also):
                    if rules.score in methods:
                        raise table.fault(f"{methods[rules.score].rules.name} already gives the score '{rules.score}'.")
                    methods[rules.score] = _method(table)(rules, table, form, self._own)
                    table.finish()
            self._methods[form.hash] = list(methods.values())
        return self._methods[form.hash]

    def score(self, survey: Survey, *, provisional: bool = False) -> dict[str, Score]:
        """Every score that fits the survey, by name.

        One that reads a gap, a conflict or a failed error check has no value, no sub-scores and no class. With
        `provisional` it keeps its running figures instead, marked as such, but still has no class.
        """
        failed = errors(survey.form, survey.answers)
        scores: dict[str, Score] = {}
        for method in self.methods(survey.form):
            score = method.score(survey.answers, scores)
            score.gaps += [key for key in survey.conflicts if key in method.reads and key not in score.gaps]
            score.faults += [error.message for error in failed if not method.reads.keys().isdisjoint(error.keys)]
            if self._own.disputed and (dispute := self.dispute(method.rules)) and dispute not in score.faults:
                score.faults.append(dispute)
            if survey.inferred and (guessed := [key for key in survey.inferred if method.depends_on(key, scores)]):
                score.caveats.insert(0, "Rests on inferred values, not on observations alone.")
                score.inferred = guessed
            if score.gaps or score.faults:
                score = replace(
                    score, grade=None, grade_name=None, notes=[], caveats=[], details={}, provisional=provisional
                )
                if not provisional:
                    parts = [Part(part.name, part.title, None, ()) for part in score.parts]
                    score = replace(score, value=None, parts=parts, limiting=())
            scores[method.rules.score] = score
        return scores
