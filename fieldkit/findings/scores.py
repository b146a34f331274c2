"""The scores that findings are about: which lead, which way is better, and how far off the next class is."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache

from fieldkit.errors import DefinitionError
from fieldkit.scoring import Part, Rulebook, Score
from fieldkit.scoring.matrix import Matrix
from fieldkit.scoring.method import Classes, Method
from fieldkit.scoring.qhei import Qhei
from fieldkit.scoring.rhs import ModificationMethod
from fieldkit.scoring.suitability import VERDICTS, GeometricMean
from fieldkit.survey.form import Form
from fieldkit.survey.survey import Survey
from fieldkit.survey.tomlfile import TomlTable, packaged, parse_toml, read_definition
from fieldkit.survey.wording import folded, quoted

TOTAL = "total"

Known = Mapping[str, Mapping[str, Score]]  # by the id of each survey, its scores, where a caller has them already


@cache
def shipped(name: str) -> TomlTable:
    """One of the files in forms/findings."""
    return parse_toml(read_definition(packaged("fieldkit.forms", "findings")[name]), f"{name}.toml")


def methods_of(form: Form, rulebook: Rulebook) -> dict[str, Method]:
    return {method.rules.score: method for method in rulebook.methods(form)}


def score_named(rulebook: Rulebook, name: str, form: Form | None = None) -> str:
    """The score that someone means by its name, its rule set's, or its short name, such as HMS."""
    rule_sets = [method.rules for method in rulebook.methods(form)] if form else rulebook.rule_sets
    for spelling in ("score", "name", "short"):
        for rules in rule_sets:
            if folded(getattr(rules, spelling)) == folded(name):
                return rules.score
    there_are = ", ".join(dict.fromkeys(rules.score for rules in rule_sets)) or "none"
    raise DefinitionError(
        f"There is no score {quoted(name)}{f' for {form.name}' if form else ''}. There are: {there_are}."
    )


def leading_scores(form: Form, rulebook: Rulebook, headline: Sequence[str] = (), usual: str = "leading") -> list[str]:
    """The project's headline scores for this form. Without any, the usual ones, or all that are not estimates."""
    methods = methods_of(form, rulebook)
    choices = (
        headline,
        shipped("pressures").table(usual).texts(form.name, ()),
        [name for name, method in methods.items() if not (method.rules.estimate or method.rules.predicted)],
    )
    return next((names for choice in choices if (names := [name for name in choice if name in methods])), list(methods))


def leading_first(form: Form, rulebook: Rulebook, headline: Sequence[str] = ()) -> list[str]:
    """Every score of the form, with the leading ones first."""
    return list(dict.fromkeys([*leading_scores(form, rulebook, headline), *methods_of(form, rulebook)]))


def sources_of(method: Method) -> Sequence[str]:
    """The scores with figures behind one: itself, or for a status those that it is looked up from."""
    return method.sources if isinstance(method, Matrix) else [method.rules.score]


def recorded_values(survey: Survey, name: str) -> dict[str, float]:
    """What was published for a score: its `TOTAL`, and its sub-scores by name."""
    total = shipped("pressures").table("recorded").text(name, f"recorded.{name.replace('-', '_')}")
    values = {}
    for key, text in survey.recorded.items():
        is_of_it = f"{key}.".startswith(f"{total}.") and key != f"{total}.class"
        if is_of_it and survey.form.fields[key].is_numeric:
            values[key[len(total) + 1 :] or TOTAL] = float(text)
    return values


def scores_or_recorded(survey: Survey, rulebook: Rulebook, known: Known | None = None) -> dict[str, Score]:
    """Every score. Where one is withheld but the survey has its published value, that stands in, marked as recorded."""
    scores = dict(known[survey.id]) if known else rulebook.score(survey)
    for name, method in methods_of(survey.form, rulebook).items() if survey.recorded else ():
        if scores[name].value is None and TOTAL in (values := recorded_values(survey, name)):
            parts = [Part(part.name, part.title, values.get(part.name), ()) for part in scores[name].parts]
            rules = replace(method.rules, estimate=False)
            grade, grade_name = method.classes.of(values[TOTAL])
            recorded = [TOTAL, *(part.name for part in parts if part.value is not None)]
            scores[name] = Score(rules, values[TOTAL], parts, grade, grade_name, recorded=recorded, scale=method.scale)
    return scores


def number(score: Score) -> float | None:
    return score.value if isinstance(score.value, int | float) else None


def high_is_good(method: Method) -> bool:
    if method.classes.classes and len(method.scale) > 1:
        return method.scale[0] == method.classes.classes[-1].grade
    is_biotic_index = method.rules.predicted and "hbi" in method.rules.score
    return not (isinstance(method, ModificationMethod) or is_biotic_index)


def class_place(score: Score) -> int | None:
    """0 for the best class. A range of classes counts as the worst of them."""
    grade = score.grade or (score.class_range or "").rpartition(" to ")[2]
    return score.scale.index(grade) if grade in score.scale else None


def merit(score: Score, method: Method) -> float:
    """A figure that is higher for a better site, whichever way the score runs."""
    value = number(score)
    if value is None:
        return -(class_place(score) or 0)
    return value if high_is_good(method) else -value


def next_class(score: Score) -> str | None:
    """The class above. Habitat alone never decides that trout are caught, so a verdict's next is "suitable"."""
    place = class_place(score)
    if not place:
        return None
    return VERDICTS[0] if tuple(score.scale) == VERDICTS else score.scale[place - 1]


def to_next_class(score: Score, method: Method) -> float | None:
    """The points to gain, or for an HMS to lose. None in the best class, and unless there is one class and a figure."""
    value, better = number(score), next_class(score)
    if value is None or better is None or score.grade is None:
        return None
    if score.rules.is_suitability:
        threshold = threshold_of(method, [score])
        return None if threshold is None else round(max(threshold - value, 0), 9)
    classes = _classes(score, method)
    if not classes.limits:
        return None
    starts = [limit for limit, each in zip(classes.limits, classes.classes, strict=True) if each.grade == better]
    if high_is_good(method):
        return round(max(starts[0] - value, 0), 9)
    own_start = classes.limits[classes.limits.index(starts[-1]) + 1]
    step = 1 if float(value).is_integer() and float(own_start).is_integer() else 0.01  # it must fall below the limit
    return round(max(value - own_start + step, 0), 9)


def threshold_of(method: Method, scores: Iterable[Score]) -> float | None:
    """What an HSI must exceed to be suitable. A fitted model tells it only in its scores."""
    if isinstance(method, GeometricMean):
        return method.threshold
    told = (score.details.get("threshold") for score in scores if score.rules == method.rules)
    return next((each for each in told if isinstance(each, int | float)), None) if method.rules.is_suitability else None


def _classes(score: Score, method: Method) -> Classes:
    if isinstance(method, Qhei):
        return method.ratings["headwater" if "headwater" in (score.grade_name or "") else "larger"]
    return method.classes


def place_of(survey: Survey) -> str:
    """What the visits to one site share. A survey with no site is a place of its own."""
    return folded(survey.site) or survey.id


def visits_by_site(surveys: Iterable[Survey]) -> list[list[Survey]]:
    """The visits to each site with each form, earliest first. An undated one comes before the rest."""
    visits: dict[tuple[str, str], list[Survey]] = {}
    for survey in surveys:
        visits.setdefault((survey.form.name, place_of(survey)), []).append(survey)
    return [sorted(each, key=lambda survey: survey.date or "") for each in visits.values()]
