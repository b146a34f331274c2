"""What was edited in a file, as opposed to what has changed in the store since the file was made.

A file is treated as one more laptop. Its edits are written on top of the survey as the file had it, so later work
stands, and a cell that was changed on both sides becomes a conflict.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from fieldkit.importers.incoming import Incoming
from fieldkit.importers.row_pairing import paired_with
from fieldkit.store import Store
from fieldkit.store.change import IMPORT, Change
from fieldkit.store.descent import heads_of
from fieldkit.store.identity import heads_in, record_of, version_mark
from fieldkit.survey.form import ACCEPTED, INFERRED, ORIGINAL, REFERENCE, Form
from fieldkit.survey.survey import Survey

Heads = tuple[str, ...]

_NOTES = (INFERRED, ACCEPTED, ORIGINAL)


def edits_in(incoming: Incoming, survey: Survey) -> dict[str, str | None]:
    """The record's cells that differ from a survey. Only the file's columns count; an empty cell is a difference."""
    return {
        key: value
        for key, value in paired_with(incoming, survey).values.items()
        if value != survey.answers.get(key) and key not in incoming.conflicts and key != REFERENCE
    }


def without_leftovers(store: Store, survey: Survey, incoming: Incoming) -> Incoming:
    """Less the cells that differ from the survey without anyone having edited them.

    A note that it has had before, such as "inferred", is only left over beside a cell that was corrected. And an export
    that has no version has rows and photos under the numbers and names that they were first given.
    """
    form, is_unversioned = survey.form, incoming.is_export and not incoming.version
    if incoming.whole_sections:
        return incoming
    doubtful = [
        key
        for key, value in edits_in(incoming, survey).items()
        if value and (key.startswith(_NOTES) or (is_unversioned and (form.row_key(key) or form.is_file(key))))
    ]
    if not doubtful:
        return incoming
    past = {item for change in (*store.changes(survey.id), *store.history(survey)) for item in change.values.items()}
    old = {key for key in doubtful if (key, incoming.values[key]) in past}
    return replace(incoming, values={key: value for key, value in incoming.values.items() if key not in old})


def as_the_file_had_it(store: Store, survey: Survey, incoming: Incoming, origin: str, *, is_continued: bool) -> Survey:
    """`is_continued` says that the file is one whose edits were imported before, and has been worked on since."""
    if incoming.version == heads_in(version_mark(survey.heads)):
        return survey
    changes = store.changes(survey.id)
    imports = [change for change in changes if change.origin.startswith(IMPORT)]
    exported = tuple(sorted(change.id for change in changes if change.id.startswith(incoming.version)))
    choices: list[Heads]
    if exported and len(exported) == len(incoming.version):
        choices = [exported, *_imported_since(exported, imports, incoming, origin)]
        own: list[Heads] = [(change.id,) for change in imports if change.origin == origin and (change.id,) in choices]
        choices = own[-1:] if own and is_continued else choices
    elif incoming.is_export:
        choices = [_likest_moment(survey.form, store.history(survey), incoming), *((change.id,) for change in imports)]
    elif same_file := [change for change in imports if change.origin == origin]:
        choices = [(same_file[-1].id,)]
    elif imports and not imports[0].parents and _has_the_columns_of(imports[0], incoming):
        choices = [(change.id,) for change in imports]  # the survey's own source, saved under another name
    else:
        return survey  # a list of corrections
    # Of equals the earliest is taken, since that errs towards a conflict and not towards overwriting.
    earlier = min((store.as_at(survey, heads) for heads in choices), key=lambda then: len(edits_in(incoming, then)))
    return replace(earlier, approved=survey.approved)


@dataclass
class EarlierEdits:
    """What became of the edits that an export of the same name brought in before.

    If the file has most of them still, it is the same file. If it has none of several, it is a colleague's copy. Else
    nothing can tell, so a cell that no longer holds its edit is written beside that edit, which makes it a conflict.
    """

    kept: int = 0
    changed: dict[str, dict[str, str | None]] = field(default_factory=dict)  # by survey, what those cells hold now

    @property
    def is_continued(self) -> bool:
        return self.kept > sum(map(len, self.changed.values()))

    def in_doubt(self, id_: str) -> dict[str, str | None]:
        is_another_copy = not self.kept and sum(map(len, self.changed.values())) > 1
        return {} if self.is_continued or is_another_copy else self.changed.get(id_, {})


def earlier_edits(store: Store, records: Iterable[Incoming], origin: str) -> EarlierEdits:
    edited = {change.record for change in store.changes_where("WHERE origin = ? AND parents != '[]'", [origin])}
    edits = EarlierEdits()
    for incoming in records if edited else ():
        if not (incoming.is_export and incoming.id and record_of(incoming.id) in edited):
            continue
        for survey in store.surveys([incoming.id]):
            values = paired_with(incoming, survey).values
            for key, value in _imported_from(origin, store.history(survey), incoming).items():
                if key in values and not key.startswith(_NOTES):
                    edits.kept += values[key] == value
                    if values[key] != value == survey.answers.get(key):
                        edits.changed.setdefault(survey.id, {})[key] = values[key]
    return edits


def _imported_from(origin: str, history: Sequence[Change], incoming: Incoming) -> dict[str, str | None]:
    """What files of one name have changed since a record was exported."""
    imported: dict[str, str | None] = {}
    for change in history:
        if incoming.version and change.id.startswith(incoming.version):
            imported.clear()
        elif change.origin == origin and change.parents:
            imported |= change.values
    return imported


def _imported_since(exported: Heads, imports: Sequence[Change], incoming: Incoming, origin: str) -> list[Heads]:
    """Earlier imports of this same export, which has perhaps been edited further since."""
    line = [exported]
    for change in imports:
        is_still_there = all(incoming.values.get(key, value) == value for key, value in change.values.items())
        if change.parents in line and (is_still_there or change.origin == origin):
            line.append((change.id,))
    return line[1:]


def _row_or_cell(form: Form, key: str) -> object:
    """A fish counts as one difference however many of its cells differ, so that two are never taken for one."""
    row = form.row_key(key)
    return (row.section, row.number) if row else key


def _likest_moment(form: Form, history: Sequence[Change], incoming: Incoming) -> Heads:
    """For an export that does not say when it was made: the first time that the survey was most like it."""
    differing: dict[object, set[str]] = {}
    counts = []

    def compare(key: str, value: str | None) -> None:
        keys = differing.setdefault(place := _row_or_cell(form, key), set())
        (keys.discard if value == incoming.values[key] else keys.add)(key)
        if not keys:
            del differing[place]

    for key in incoming.values:
        compare(key, None)
    for change in history:
        for key, value in change.values.items():
            if key in incoming.values:
                compare(key, value)
        counts.append(len(differing))
    moment = history[: counts.index(min(counts)) + 1]
    known = {change.id for change in moment}
    return heads_of(moment if all(known.issuperset(change.parents) for change in moment) else history)


def _has_the_columns_of(first: Change, incoming: Incoming) -> bool:
    given = {key for key in first.values if not key.startswith("@") and key != REFERENCE}
    return given <= incoming.values.keys() | incoming.defaults.keys()
