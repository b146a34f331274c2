"""Approving surveys, one or many."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from fieldkit.progress import Progress, unwatched
from fieldkit.store import Store
from fieldkit.survey.survey import Survey
from fieldkit.survey.wording import counted, some_of
from fieldkit.team.second_entry import compared, second_entries
from fieldkit.writers.text import Line, aside, strong

_MOST_REFUSALS = 20  # that are listed


@dataclass
class Approval:
    approved: list[Survey] = field(default_factory=list)
    already: list[Survey] = field(default_factory=list)
    refused: list[tuple[Survey, str]] = field(default_factory=list)  # with a sentence that says why


def refusal(store: Store, survey: Survey) -> str | None:
    """Why a survey cannot be approved, if it cannot."""
    return _refusal(survey, second_entries(store).get(survey.id))


def _refusal(survey: Survey, second: Survey | None) -> str | None:
    for entry in (survey, second):
        if entry and entry.conflicts:
            return f"{entry.title} has conflicts. Settle those first: fieldkit resolve {entry.id}"
    if second and (comparison := compared(survey, second)).is_unfinished:
        advice = f"'fieldkit rekey {survey.id}' goes on with it, and 'fieldkit delete {second.id}' drops it."
        return f"The second entry of {survey.title} is unfinished. {advice}"
    if second and comparison.differences:
        cells = counted(len(comparison.differences), "cell")
        return f"{survey.title} differs from its second entry in {cells}. See 'fieldkit differences {survey.id}'."
    if survey.status == "draft":
        return f"{survey.title} is still a draft. 'fieldkit check {survey.id}' says why."
    return None


def approve_many(
    store: Store, ids: Iterable[str], *, preview: bool = False, progress: Progress = unwatched
) -> Approval:
    """Approve those of some surveys that are ready for it, and say why the others are not."""
    ids, result = list(dict.fromkeys(ids)), Approval()
    with store.transaction():
        seconds = second_entries(store)
        for done, survey in enumerate(store.surveys(ids)):
            progress(done, len(ids))
            if survey.approved:
                result.already.append(survey)
            elif why := _refusal(survey, seconds.get(survey.id)):
                result.refused.append((survey, why))
            else:
                result.approved.append(survey if preview else store.approve(survey))
    return result


def approval_lines(approval: Approval, *, preview: bool = False) -> Iterator[Line]:
    titles = [survey.title for survey in approval.approved]
    if titles:
        how_many = f"{counted(len(titles), 'survey')}: " if len(titles) > 1 else ""
        yield strong(f"{'Ready to approve' if preview else 'Approved'} {how_many}{some_of(titles, 3)}.")
    else:
        yield strong("There is nothing to approve.")
    if approval.already:
        yield Line(f"Approved already: {some_of([survey.title for survey in approval.already], 3)}.")
    if approval.refused:
        yield strong(f"Not ready, {len(approval.refused):,}:")
        yield from (Line(why, indent=2) for _, why in approval.refused[:_MOST_REFUSALS])
    if len(approval.refused) > _MOST_REFUSALS:
        yield aside(f"and {len(approval.refused) - _MOST_REFUSALS:,} more", indent=2)
