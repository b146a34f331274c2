"""Blind double entry: a sheet keyed again as a record of its own, which never counts as a visit."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import takewhile

from fieldkit.errors import StoreError
from fieldkit.store import Entry, Store
from fieldkit.store.identity import SECOND_ENTRY, record_of
from fieldkit.survey.fields import Field
from fieldkit.survey.form import Form
from fieldkit.survey.survey import Survey
from fieldkit.survey.wording import counted, quoted

Differences = dict[str, tuple[str | None, str | None]]  # the first and second entries, by key

_FEW = 2  # so many cells or rows at the end of a sheet may have been overlooked, or be blank on the paper


@dataclass(frozen=True)
class Comparison:
    differences: Differences
    unkeyed: list[str]  # what an unfinished second entry has yet to reach; these are not differences

    @property
    def is_unfinished(self) -> bool:
        return bool(self.unkeyed)

    @property
    def summary(self) -> str:
        """As it reads after "Its second entry"."""
        differing = f"differs in {counted(len(self.differences), 'cell')}"
        if self.is_unfinished:
            so_far = f", and so far {differing}" if self.differences else ""
            return f"is unfinished, with {counted(len(self.unkeyed), 'cell')} to key{so_far}"
        return differing if self.differences else "agrees"


def second_entry(store: Store, survey: Survey) -> Survey:
    """The survey's second entry as it stands; unsaved and empty if none has been started."""
    return started_entry(store, survey, store.entries(kind="second", deleted=True)) or Survey(
        survey.id + SECOND_ENTRY, survey.form, {}, kind="second"
    )


def started_entry(store: Store, survey: Survey, seconds: Sequence[Entry]) -> Survey | None:
    """The survey's second entry, if it is among `seconds`."""
    ids = [entry.id for entry in seconds if entry.id == survey.id + SECOND_ENTRY]
    if (record := record_of(survey.id)) != survey.id:  # it was keyed before the survey was told from its namesakes
        visit = (record + SECOND_ENTRY, survey.form.name, survey.site, survey.date)
        ids += [e.id for e in seconds if (record_of(e.id), e.form, e.site, e.date) == visit and not e.deleted]
    return next(store.surveys(ids), None)


def second_entries(store: Store) -> dict[str, Survey]:
    """Every second entry that has not been deleted, by the id of its survey."""
    seconds: dict[str, list[Entry]] = {}
    for entry in store.entries(kind="second"):
        seconds.setdefault(record_of(record_of(entry.id).removesuffix(SECOND_ENTRY)), []).append(entry)
    surveys = store.surveys(entry.id for entry in store.entries() if record_of(entry.id) in seconds)
    found = {survey.id: started_entry(store, survey, seconds[record_of(survey.id)]) for survey in surveys}
    return {id_: second for id_, second in found.items() if second}


def differences(store: Store, survey: Survey) -> Differences:
    """The first and second entries of each cell that has been keyed twice, where they differ."""
    return compare_entries(store, survey).differences


def compare_entries(store: Store, survey: Survey) -> Comparison:
    second = second_entry(store, survey)
    if not second.heads or second.deleted:
        raise StoreError(f"{survey.title} has no second entry. 'fieldkit rekey {survey.id}' starts one.")
    for entry in (survey, second):
        if entry.conflicts:
            raise StoreError(f"{entry.title} has conflicts. Settle those first: fieldkit resolve {entry.id}")
    return compared(survey, second)


def compared(survey: Survey, second: Survey) -> Comparison:
    form, first = survey.form, survey.observed
    if first == second.answers:
        return Comparison({}, [])
    cells = form.fields_for([*first, *second.answers])
    # Photos, recorded scores and side notes are not on the paper.
    on_paper = [
        c
        for c in cells
        if (s := form.section_of(c.key)) and not s.archive and all(f.kind != "file" for f in s.fields if s.repeats)
    ]
    pairs = {cell.key: (first.get(cell.key), second.answers.get(cell.key)) for cell in on_paper}
    found = {key: pair for key, pair in pairs.items() if pair[0] != pair[1]}
    if not _is_unfinished(form, [cell for cell in on_paper if cell.key in first and cell.need != "optional"], second):
        return Comparison(found, [])
    keyed_twice = {key: pair for key, pair in found.items() if pair[1] is not None}
    return Comparison(keyed_twice, [key for key in found if key not in keyed_twice])


def _is_unfinished(form: Form, expected: Sequence[Field], second: Survey) -> bool:
    """Whether its keying stopped short of the end, or left out a large part. A blank here and there is a difference."""
    blank = [cell for cell in expected if cell.key not in second.answers]
    at_the_end = takewhile(lambda cell: cell.key not in second.answers, reversed(expected))
    return _cells_and_rows(form, at_the_end) > _FEW or _cells_and_rows(form, blank) > max(_FEW, len(expected) // 10)


def _cells_and_rows(form: Form, cells: Iterable[Field]) -> int:
    """A fish that was missed is one slip, however many cells its row has."""
    return len({(row.section, row.number) if (row := form.row_key(cell.key)) else cell.key for cell in cells})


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
