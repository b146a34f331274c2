"""What an import says that it did."""

from collections.abc import Iterator, Sequence

from fieldkit.importers.importing import ImportResult
from fieldkit.importers.uses import ColumnUse
from fieldkit.survey.definition import SITES
from fieldkit.survey.form import COMPUTED
from fieldkit.survey.units import find_unit
from fieldkit.survey.wording import counted, one_line, some_of
from fieldkit.writers.results import ResultTable
from fieldkit.writers.text import Line, strong

_MOST_OUTDATED = 10
_MOST_UNUSUAL = 12
_MOST_COLUMNS = 25


def _column_lines(uses: Sequence[ColumnUse]) -> Iterator[Line | ResultTable]:
    """A long file's table leaves out the columns that are headed by their own keys."""
    shown = list(uses)
    if len(uses) > _MOST_COLUMNS:
        shown = [use for use in uses if use.keys != [use.heading] or use.unit != use.stored_unit]
        shown = [use for use in shown if not use.heading.startswith(COMPUTED)]
    if shown:
        rows = [(use.heading, taken_for(use), unit_read(use)) for use in shown]
        yield ResultTable.of_text("Columns", ("Column", "Taken for", "Unit"), rows).without_empty_columns()
    if scores := sum(use.heading.startswith(COMPUTED) for use in uses if use not in shown):
        yield Line(f"Not used: {counted(scores, 'column')} of scores, which are worked out afresh.")
    if own := len(uses) - len(shown) - scores:
        yield Line(f"Took {counted(own, 'other column' if shown else 'column')} as the keys that head them.")


def taken_for(use: ColumnUse) -> str:
    return ", ".join(use.keys) or ("not used: it is empty" if use.is_empty else "not used")


def unit_read(use: ColumnUse) -> str:
    is_same = use.unit == use.stored_unit or (find_unit(use.unit) or use.unit) == find_unit(use.stored_unit)
    return use.stored_unit if is_same else f"{use.unit}, converted to {use.stored_unit}"


def import_lines(result: ImportResult) -> Iterator[Line | ResultTable]:
    yield from _column_lines(result.columns)
    yield from outcome_lines(result)
    if result.dry_run:
        yield Line("That was a dry run: nothing was changed.")


def outcome_lines(result: ImportResult) -> Iterator[Line]:
    update = "would update" if result.dry_run else "updated"
    if result.unusual:
        yield strong(f"Unusual, so worth a look ({len(result.unusual):,}):")
        yield from (Line(each, indent=2) for each in result.unusual[:_MOST_UNUSUAL])
    if len(result.unusual) > _MOST_UNUSUAL:
        yield Line(f"and {len(result.unusual) - _MOST_UNUSUAL:,} more, which --json lists.", indent=2)
    for difference in (*result.updated, *result.differing):
        deleted = ", which was deleted" if difference.deleted else ""
        yield strong(f"{difference.place} {update if result.updated else 'differs from'} {difference.title}{deleted}")
        added = [key for key, (stored, _) in difference.cells.items() if stored is None]
        for key, (stored, new) in difference.cells.items():
            if stored is not None or len(added) <= 6:
                yield Line(one_line(f"{key}: {stored or '(empty)'} -> {new or '(empty)'}"), indent=2)
        if len(added) > 6:
            yield Line(f"new answers: {some_of(added)}", indent=2)
    for difference in result.outdated[:_MOST_OUTDATED]:
        since = "was deleted" if difference.deleted else f"has changed in {some_of(list(difference.cells), 3)}"
        yield Line(f"{difference.place} is older than {difference.title}, which {since} since. That stands.")
    yield strong(totals_sentence(result))
    if clashing := [difference for difference in result.updated if difference.conflicts]:
        both = f"{counted(len(clashing), 'survey')} changed both in the file and in the store."
        yield strong(f"{both} Both sides are kept: 'fieldkit conflicts' shows them.")
    if result.differing:
        yield strong(f"Not applied: {len(result.differing):,} that differ from the store. To apply them, add --update.")


def totals_sentence(result: ImportResult) -> str:
    add, update = ("Would add", "would update") if result.dry_run else ("Added", "updated")
    added_count = counted(len(result.added), "site" if result.form == SITES else f"{result.form} survey")
    counts = [f"{add} {added_count} ({result.drafts:,} in draft)" if result.drafts else f"{add} {added_count}"]
    if result.updated:
        counts.append(f"{update} {len(result.updated):,}")
    if result.unchanged:
        counts.append(f"{result.unchanged:,} already stored")
    if result.outdated:
        counts.append(f"kept later work in {len(result.outdated):,}")
    return "; ".join(counts) + "."
