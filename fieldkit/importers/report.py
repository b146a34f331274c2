"""What an import says that it did."""

from collections.abc import Iterator

from fieldkit.importers.importing import ImportResult
from fieldkit.survey.definition import SITES
from fieldkit.survey.wording import counted, one_line, some_of
from fieldkit.writers.text import Line, strong

_MOST_OUTDATED = 10


def import_lines(result: ImportResult) -> Iterator[Line]:
    keep, add, update = ("Would keep", "Would add", "would update") if result.dry_run else ("Kept", "Added", "updated")
    if result.extras:
        yield Line(f"{keep} {counted(len(result.extras), 'column')} that the form lacks: {', '.join(result.extras)}")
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
    added_count = counted(len(result.added), "site" if result.form == SITES else f"{result.form} survey")
    counts = [f"{add} {added_count} ({result.drafts:,} in draft)" if result.drafts else f"{add} {added_count}"]
    if result.updated:
        counts.append(f"{update} {len(result.updated):,}")
    if result.unchanged:
        counts.append(f"{result.unchanged:,} already stored")
    if result.outdated:
        counts.append(f"kept later work in {len(result.outdated):,}")
    yield strong("; ".join(counts) + ".")
    if clashing := [difference for difference in result.updated if difference.conflicts]:
        both = f"{counted(len(clashing), 'survey')} changed both in the file and in the store."
        yield strong(f"{both} Both sides are kept: 'fieldkit conflicts' shows them.")
    if result.differing:
        yield strong(f"Not applied: {len(result.differing):,} that differ from the store. To apply them, add --update.")
    if result.dry_run:
        yield Line("That was a dry run: nothing was changed.")
