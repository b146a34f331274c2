"""Which survey a person means by a name: an id or its start, a site, or a site with a date, as in Wye-3@2026."""

from collections.abc import Sequence

from fieldkit.errors import AnswerError, StoreError
from fieldkit.store.cache import Entry
from fieldkit.store.identity import record_of
from fieldkit.survey.dates import period
from fieldkit.survey.wording import as_argument, quoted, some_of, suggestion


def entry_named(name: str, surveys: Sequence[Entry], sites: Sequence[Entry]) -> Entry:
    """The one survey that a name fits, or else the listed site. A site's own name outranks a date after an @."""
    folded = name.strip().casefold()
    matches = (
        [entry for entry in surveys if name in (entry.site, entry.reference, record_of(entry.id))]
        or _at_site(name, surveys)
        or [entry for entry in surveys if folded and entry.id.casefold().startswith(folded)]
        or _at_site(name, sites)
        or _on_date(name, surveys)
    )
    if len(matches) > 1:
        raise StoreError(f"{quoted(name)} fits {len(matches)} surveys. {_choices(matches, surveys)}")
    if not matches:
        site = name.rpartition("@")[0] or name
        hint = suggestion(site, {entry.site for entry in surveys if entry.site}) or " 'fieldkit list' shows them."
        raise StoreError(f"No survey has the id or site {quoted(site)}.{hint}")
    return matches[0]


def dated_name(entry: Entry) -> str | None:
    return f"{entry.site}@{entry.date}" if entry.site and entry.date else None


def _at_site(site: str, entries: Sequence[Entry]) -> list[Entry]:
    folded = site.strip().casefold()
    return [entry for entry in entries if entry.site and entry.site.casefold() == folded]


def _on_date(name: str, surveys: Sequence[Entry]) -> list[Entry]:
    site, _, when = name.rpartition("@")
    if not (visits := [entry for entry in surveys if entry.site == site] or _at_site(site, surveys)):
        return []
    dates = sorted({entry.date or "no date" for entry in visits}, reverse=True)
    try:
        first, last = period(when)
    except AnswerError:
        raise StoreError(
            f"In {quoted(name)}, write a year, a month or a day after the @, as in 2026, 2026-06 or 2026-06-15."
        ) from None
    if not (matches := [entry for entry in visits if entry.date and first <= entry.date <= last]):
        raise StoreError(f"{visits[0].site} has no survey dated {when.strip()}. It has: {some_of(dates)}.")
    return matches


def _choices(matches: Sequence[Entry], surveys: Sequence[Entry]) -> str:
    choices = [f"{entry.id} ({entry.form}, {entry.date or 'no date'})" for entry in matches]
    names = [dated_name(entry) for entry in surveys]
    unique = next((name for entry in matches if (name := dated_name(entry)) and names.count(name) == 1), None)
    return f"Give an id: {some_of(choices)}." + (f" Or add the date, as in {as_argument(unique)}." if unique else "")
