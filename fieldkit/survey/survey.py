"""A survey as it stands now, and the edits that can be made to it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import cast

from fieldkit.errors import AnswerError
from fieldkit.survey.checks import Review, review
from fieldkit.survey.definition import packaged_forms, read_form
from fieldkit.survey.fields import NO_GUESSING, Conventions
from fieldkit.survey.form import ACCEPTED, INFERRED, ORIGINAL, VERSION, Form
from fieldkit.survey.wording import quoted, some_of

STATUSES = ("draft", "complete", "approved")
CHANCES = f"{INFERRED}chances."  # what else an inferred cell may hold: inferred.chances.spot.3.flow

Values = Mapping[str, str | None]  # new answers by key; None clears one


@dataclass(frozen=True)
class Survey:
    id: str
    form: Form
    answers: dict[str, str]
    conflicts: dict[str, list[str | None]] = field(default_factory=dict)  # these keys have no answer
    heads: tuple[str, ...] = ()  # the latest changes that this view of it includes
    deleted: bool = False
    approved: bool = False
    kind: str = "survey"  # or "site", or "second" for the second entry of a sheet
    known_status: str | None = field(default=None, compare=False)  # from the store, which saves a review

    @property
    def status(self) -> str:
        return self.known_status or ("approved" if self.approved else self.review.status)

    @property
    def site(self) -> str | None:
        return self.answers.get("site")

    @property
    def date(self) -> str | None:
        return self.answers.get("date")

    @property
    def title(self) -> str:
        return " ".join(filter(None, (self.site or "(no site)", self.date, f"[{self.id}]")))

    @property
    def recorded(self) -> dict[str, str]:
        """Published scores that came with the survey, by key, in the form's order."""
        return {key: self.answers[key] for key in self.form.recorded_keys if key in self.answers}

    @cached_property
    def inference_notes(self) -> list[str]:
        """The keys of the marks and chances that go with inferred answers, including any in conflict."""
        beyond_the_form = (*self.form.beyond_its_fields(self.answers), *self.conflicts)
        return sorted(key for key in beyond_the_form if key.startswith(INFERRED))

    @cached_property
    def inferred(self) -> list[str]:
        """The keys whose answers were suggested and accepted, rather than observed."""
        return [key for note in self.inference_notes if (key := note.removeprefix(INFERRED)) in self.answers]

    def note(self, key: str) -> str | None:
        """A note on an inferred cell. If two laptops each made one, every laptop reads the same of the two."""
        return self.answers.get(key) or min(filter(None, self.conflicts.get(key, ())), default=None)

    @property
    def observed(self) -> dict[str, str]:
        """The answers without the inferred ones: all that a model may learn from."""
        if not self.inferred:
            return self.answers
        left_out = {*self.inferred, *self.inference_notes}
        return {key: value for key, value in self.answers.items() if key not in left_out}

    @cached_property
    def review(self) -> Review:
        return review(self.form, self.answers, self.conflicts)

    def with_values(self, values: Values) -> "Survey":
        """The survey with these cells entered, which settles any conflict in them. Nothing is stored."""
        answers = answered({**self.answers, **values})
        conflicts = {key: both for key, both in self.conflicts.items() if key not in values}
        return Survey(self.id, self.form, answers, conflicts, self.heads, self.deleted, kind=self.kind)


def answered(values: Values) -> dict[str, str]:
    """A copy without the keys that hold nothing."""
    answers = dict(values)
    for key in [key for key, value in values.items() if value is None]:
        del answers[key]
    return cast(dict[str, str], answers)


def parse_edits(
    survey: Survey, texts: Mapping[str, str], conventions: Conventions = NO_GUESSING
) -> dict[str, str | None]:
    """Turn what was written for each field into values, or refuse the lot, naming every fault."""
    values: dict[str, str | None] = {}
    faults = []
    too_new = _added_since(survey, texts)
    for name, text in texts.items():
        if name in too_new:
            continue
        try:
            cell = survey.form.require(name)
        except AnswerError as error:
            is_own_form = survey.heads and survey.form.name not in packaged_forms()  # it may have a later version
            faults.append(f"{error} This survey uses version {survey.form.version}." if is_own_form else str(error))
            continue
        try:
            values[cell.key] = cell.parse(text, conventions)
        except AnswerError as error:
            faults.append(f"{cell.key} ({cell.label}): {error}.")
        if original := cell.original(text):
            values[ORIGINAL + cell.key] = original
    if too_new:
        faults.append(_how_to_renew(survey, too_new))
    faults += _unknown_warnings(survey, values)
    if faults:
        raise AnswerError("\n".join([f"Nothing was changed in {survey.title}.", *faults]))
    return values


def _added_since(survey: Survey, names: Iterable[str]) -> list[str]:
    """The fields that a stored survey's form lacks, and a later version that ships with fieldkit has."""
    lacking = [name for name in names if not survey.form.match(name)] if survey.heads else []
    if not (lacking and (path := packaged_forms().get(survey.form.name))):
        return []
    latest = read_form(path)
    return [name for name in lacking if latest.version > survey.form.version and latest.match(name)]


def _how_to_renew(survey: Survey, names: Sequence[str]) -> str:
    form = survey.form
    filters = {"form": form.name, "site": survey.site and f'"{survey.site}"', "date": survey.date}
    options = " ".join(f"--{name} {value}" for name, value in filters.items() if value)
    layout, columns = (" --layout fish", "id column") if form.catch else ("", f"id and {VERSION} columns")
    return "\n".join(
        [
            f"This survey uses version {form.version} of the {form.name} form, which lacks {some_of(names, 3)}.",
            "To have that, replace it with a copy on the latest form:",
            f"  1. fieldkit export copy.csv {options}{layout}",
            f"  2. In copy.csv, delete the {columns}, and fill in what is new.",
            f"  3. fieldkit delete {survey.id}",
            f"  4. fieldkit import {form.name} copy.csv",
        ]
    )


def _unknown_warnings(survey: Survey, values: Values) -> list[str]:
    ids = [key.removeprefix(ACCEPTED) for key, value in values.items() if key.startswith(ACCEPTED) and value]
    if not ids:
        return []
    findings = survey.with_values(values).review.findings
    known = [finding.id for finding in findings if finding.level == "warning"]
    has = f"it has {some_of(known)}" if known else "it has none"
    return [f"The survey has no warning {quoted(id_)} to accept; {has}." for id_ in ids if id_ not in known]


def effective(survey: Survey, values: Values) -> dict[str, str | None]:
    """The values that would change something, with the side notes that they outdate cleared.

    A warning was accepted for the answers as they stood, so changing one of those asks the question again.
    """
    answers = survey.answers
    changed = {k: v for k, v in values.items() if v != answers.get(k) or k in survey.conflicts}
    stale = [ORIGINAL + key for key in changed if ORIGINAL + key in answers]
    # Entering a value makes it an observation, even when it is the one that had been inferred.
    for note in survey.inference_notes:
        key = note.removeprefix(CHANCES).removeprefix(INFERRED)
        if key in values or values.get(INFERRED + key, "") is None:
            stale.append(note)
    if changed and any(key.startswith(ACCEPTED) for key in answers):
        findings = survey.review.findings
        stale += [ACCEPTED + f.id for f in findings if f.reason and not changed.keys().isdisjoint(f.keys)]
    return changed | {key: None for key in stale if key not in values}
