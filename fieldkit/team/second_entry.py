"""Blind double entry: a sheet keyed again as a record of its own, which never counts as a visit."""

from collections.abc import Collection

from fieldkit.errors import StoreError
from fieldkit.store import Store
from fieldkit.store.identity import SECOND_ENTRY, record_of
from fieldkit.survey.survey import Survey
from fieldkit.survey.wording import counted, quoted


def second_entry(store: Store, survey: Survey) -> Survey:
    """The survey's second entry as it stands; unsaved and empty if none has been started."""
    id_ = survey.id + SECOND_ENTRY
    ids = [id_]
    if (record := record_of(survey.id)) != survey.id:  # it was keyed before the survey was told from its namesakes
        visit = (record + SECOND_ENTRY, survey.form.name, survey.site, survey.date)
        ids += [e.id for e in store.entries(kind="second") if (record_of(e.id), e.form, e.site, e.date) == visit]
    return next(store.surveys(ids), None) or Survey(id_, survey.form, {}, kind="second")


def differences(store: Store, survey: Survey) -> dict[str, tuple[str | None, str | None]]:
    """The first and second entries of each cell of the sheet in which they differ."""
    second = second_entry(store, survey)
    if not second.heads or second.deleted:
        raise StoreError(f"{survey.title} has no second entry. 'fieldkit rekey {survey.id}' starts one.")
    for entry in (survey, second):
        if entry.conflicts:
            raise StoreError(f"{entry.title} has conflicts. Settle those first: fieldkit resolve {entry.id}")
    form, first = survey.form, survey.observed
    cells = form.fields_for([*first, *second.answers])
    # Photos, recorded scores and side notes are not on the paper.
    on_paper = [
        c.key
        for c in cells
        if (s := form.section_of(c.key)) and not s.archive and all(f.kind != "file" for f in s.fields if s.repeats)
    ]
    return {key: pair for key in on_paper if (pair := (first.get(key), second.answers.get(key)))[0] != pair[1]}


def settle(
    store: Store, survey: Survey, first: Collection[str], second: Collection[str], reason: str | None = None
) -> Survey:
    """Keep the first entry in some cells and take the second in others, so that the two agree there."""
    with store.transaction():
        found = differences(store, survey)
        first, second = ([survey.form.require(name).key for name in names] for names in (first, second))
        if odd := [key for key in (*first, *second) if key not in found or (key in first and key in second)]:
            raise StoreError(f"The entries do not differ in {quoted(odd[0])}, or it is named on both sides.")
        store.edit(second_entry(store, survey), {key: found[key][0] for key in first}, origin="settled")
        return store.edit(survey, {key: found[key][1] for key in second}, origin="second entry", reason=reason)


def approve(store: Store, survey: Survey) -> Survey:
    """Approve a survey, unless it has a second entry that still differs from it."""
    second = second_entry(store, survey)
    if second.heads and not second.deleted and (found := differences(store, survey)):
        cells = counted(len(found), "cell")
        raise StoreError(
            f"{survey.title} differs from its second entry in {cells}. See 'fieldkit differences {survey.id}'."
        )
    return store.approve(survey)
