"""What `fieldkit hbi` says, in words and as JSON."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, get_args

from fieldkit.inverts.arithmetic.indices import SHIPPED_TABLES, hbi_fraction
from fieldkit.inverts.assessment import Assessed, AssessedSample
from fieldkit.inverts.saving import Attachment, Outcome
from fieldkit.inverts.tables import british_working_table, sample_table, unknown_names, warnings, working_table
from fieldkit.survey.wording import counted, one_line, some_of
from fieldkit.writers.results import Column, ResultTable
from fieldkit.writers.text import BLANK, Line, aside, heading, strong

_CONVENTIONS = {
    "scored": "divided by the individuals that have a tolerance",
    "all": "divided by all individuals, so those with no tolerance count as 0",
}
_NOT_ATTACHED = {
    "withheld": "The index is withheld, and so was not attached, for",
    "differing": "These hold other results, which were kept. To replace them, add --update",
    "unmatched": "No QHEI survey has the site and date of",
    "ambiguous": "Not attached, because several samples share one site and date",
}
_SHOWN_COLUMNS = ("hbi", "class", "richness", "pct_ept", "ept_richness", "individuals", "pct_scored")
_MORE_COLUMNS = ("bmwp", "bmwp_ntaxa", "bmwp_aspt", "whpt", "whpt_ntaxa", "whpt_aspt", "shannon", "dominance")
_MOST_UNKNOWN = 20


def assessed_json(assessed: Assessed, *, explain: bool) -> dict[str, Any]:
    records = sample_table(assessed).records()
    for record, sample in zip(records, assessed.samples, strict=True):
        record["warnings"] = warnings(sample, assessed.min_scored)
        record["unknown"] = unknown_names(sample.indices)
        if explain:
            record["working"] = [row._asdict() for row in sample.indices.working]
        for name, index in sample.british.items():
            record[f"{name}_unplaced"] = index.unplaced
            if explain:
                record[f"{name}_working"] = [row._asdict() for row in index.working]
    return {
        "index": assessed.tolerances.index,
        "tolerances": assessed.tolerances.name,
        "convention": assessed.convention,
        "ten_max": assessed.ten_max,
        "samples": records,
        "unknown": [unknown._asdict() for unknown in assessed.unknown],
    }


def assessed_lines(assessed: Assessed, *, explain: bool) -> Iterator[Line | ResultTable]:
    titles = _titles(assessed.samples)
    if explain:
        for sample, title in zip(assessed.samples, titles, strict=True):
            yield heading(title)
            yield from _working_lines(sample, assessed)
            yield from _british_working_lines(sample)
    for shown in (_SHOWN_COLUMNS, _MORE_COLUMNS):
        figures = sample_table(assessed).only(*shown)
        yield replace(figures, columns=[Column("sample", titles), *figures.columns])
        yield BLANK
    scale = f"{assessed.tolerances.index}: lower is better. Tolerances: {assessed.tolerances.name}."
    yield Line(f"{scale} Each taxon counts for 10 at most." if assessed.ten_max else scale)
    yield Line(f"Convention '{assessed.convention}': {_CONVENTIONS[assessed.convention]}.")
    if assessed.tolerances.name in SHIPPED_TABLES:
        yield aside("These tolerances come from a secondary source, not from the original list.")
    if assessed.also:
        yield Line(f"{' and '.join(map(str.upper, assessed.also))}: higher is better. They have no class of their own.")
    flagged: dict[str, list[str]] = {}
    for sample, title in zip(assessed.samples, titles, strict=True):
        for warning in warnings(sample, assessed.min_scored):
            flagged.setdefault(warning, []).append(title)
    for warning, names in flagged.items():
        yield strong(f"{some_of(names, 3)}: {warning}")
    yield from _unknown_lines(assessed, len(assessed.unknown) if explain else _MOST_UNKNOWN)
    unplaced = {name: None for each in assessed.samples for index in each.british.values() for name in index.unplaced}
    if unplaced:
        listed = some_of(list(unplaced), len(unplaced) if explain else _MOST_UNKNOWN)
        yield strong(
            one_line(f"Not placed in a family, so not in {' or '.join(map(str.upper, assessed.also))}: {listed}.")
        )


def _titles(samples: Sequence[AssessedSample]) -> list[str]:
    """Samples that are numbered within each site are shown with their sites."""
    labels = [sample.label for sample in samples]
    alike = Counter(label.title for label in set(labels))
    return [one_line(f"{each.site or ''} {each.title}" if alike[each.title] > 1 else each.title) for each in labels]


def _unknown_lines(assessed: Assessed, most: int) -> Iterator[Line]:
    if assessed.unknown:
        yield strong(f"No tolerance for {counted(len(assessed.unknown), 'name')} (individuals in brackets):")
    without_hint = []
    elsewhere: dict[str, list[str]] = {}
    for unknown in assessed.unknown:
        named = one_line(f"{unknown.name} ({unknown.individuals:g})")
        if unknown.listed_in:
            elsewhere.setdefault(unknown.listed_in, []).append(named)
        elif unknown.near_matches:
            yield Line(one_line(f"{named}: did you mean {' or '.join(unknown.near_matches)}?"), indent=2)
        else:
            without_hint.append(named)
    for table, names in elsewhere.items():
        yield Line(f"{some_of(names, most)}: scored by --tolerances {table}", indent=2)
    if len(without_hint) > most:
        yield Line(f"{some_of(without_hint, most)}; --explain lists them all", indent=2)
    elif without_hint:
        yield Line(", ".join(without_hint), indent=2)


def _working_lines(sample: AssessedSample, assessed: Assessed) -> Iterator[Line | ResultTable]:
    indices = sample.indices
    table = working_table(indices.working)
    if not assessed.ten_max:
        table = table.without("weight")
    if not any(table["tolerance_of"].cells):
        table = table.without("tolerance_of")
    yield table
    if indices.hbi is not None:
        total, divisor = hbi_fraction(indices.working, assessed.convention)
        result = f"{indices.hbi:.2f}, {indices.grade}; organic pollution: {indices.pollution}"
        yield strong(f"{assessed.tolerances.index} = {total:g} / {divisor:g} = {result}")
    yield BLANK


def _british_working_lines(sample: AssessedSample) -> Iterator[Line | ResultTable]:
    for name, index in sample.british.items():
        if index.working:
            yield british_working_table(index.working).without_empty_columns()
        if index.not_scoring:
            yield Line(one_line(f"No {name.upper()} value: {', '.join(index.not_scoring)}."))
        if index.aspt is not None:
            yield strong(f"{name.upper()} = {index.total:g}; ASPT = {index.total:g} / {index.ntaxa} = {index.aspt:.2f}")
        yield BLANK


def attached_titles(attachments: Sequence[Attachment]) -> dict[str, list[str]]:
    """The surveys or samples that had each outcome."""
    return {outcome: [each.title for each in attachments if each.outcome == outcome] for outcome in get_args(Outcome)}


def attached_lines(attachments: Sequence[Attachment]) -> Iterator[Line]:
    titles = attached_titles(attachments)
    attached = f"Attached results to {counted(len(titles['changed']), 'QHEI survey')}"
    if titles["unchanged"]:
        attached += f"; {len(titles['unchanged']):,} had them already"
    yield strong(f"{attached}.")
    for outcome, words in _NOT_ATTACHED.items():
        if titles[outcome]:
            yield Line(one_line(f"{words}: {some_of(titles[outcome], 10)}."))
