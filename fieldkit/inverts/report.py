"""Measured invertebrate indices, which the ELM learns from: in words, as a table and as JSON."""

from collections.abc import Iterator
from typing import Any

from fieldkit.inverts.arithmetic.indices import LEAST_INDIVIDUALS, SHIPPED_TABLES, Indices
from fieldkit.inverts.assessment import Assessed, Attached
from fieldkit.scoring.biotic_classes import INDEX_COLUMN
from fieldkit.survey.wording import counted, one_line, some_of
from fieldkit.writers.temporary import table_lines
from fieldkit.writers.text import BLANK, Line, aside, heading, strong

_CONVENTIONS = {
    "scored": "divided by the individuals that have a tolerance",
    "all": "divided by all individuals, so those with no tolerance count as 0",
}
_LEAST_SCORED_PCT = 80
_MOST_UNKNOWN = 20


def _unplaced(indices: Indices) -> list[str]:
    return [line.taxon for line in indices.lines if line.ept is None]


def warnings(indices: Indices) -> list[str]:
    said = []
    if indices.individuals < LEAST_INDIVIDUALS:
        said.append(f"Under {LEAST_INDIVIDUALS} individuals, which is too few for a firm index.")
    if indices.hbi is None:
        said.append("No individual has a tolerance, so there is no index.")
    elif (indices.pct_scored or 0) < _LEAST_SCORED_PCT:
        said.append(f"Under {_LEAST_SCORED_PCT}% of the individuals have a tolerance.")
    if _unplaced(indices):
        effect = "is withheld" if indices.pct_ept is None else "may be too low"
        said.append(f"The order of some taxa is not known, so EPT {effect}. Add a column headed 'order'.")
    return said


def sample_rows(assessed: Assessed) -> list[dict[str, Any]]:
    return [
        {
            "sample": sample.name,
            "site": sample.site,
            "date": sample.date,
            "hbi": indices.hbi,
            INDEX_COLUMN: assessed.tolerances.index,
            "class": indices.grade,
            "organic_pollution": indices.pollution,
            "richness": indices.richness,
            "pct_ept": indices.pct_ept,
            "ept_richness": indices.ept_richness,
            "individuals": int(indices.individuals) if indices.individuals % 1 == 0 else indices.individuals,
            "pct_scored": indices.pct_scored,
            "tolerances": assessed.tolerances.name,
            "convention": assessed.convention + ", 10-max" * assessed.ten_max,
            "warnings": " ".join(warnings(indices)),
        }
        for sample, indices in assessed.samples
    ]


def assessed_json(assessed: Assessed, *, explain: bool) -> dict[str, Any]:
    samples = sample_rows(assessed)
    for row, (_, indices) in zip(samples, assessed.samples, strict=True):
        row["warnings"] = warnings(indices)
        row["unknown"] = [line.taxon for line in indices.lines if line.tolerance is None]
        if explain:
            row["working"] = [line._asdict() for line in indices.lines]
    return {
        "index": assessed.tolerances.index,
        "tolerances": assessed.tolerances.name,
        "convention": assessed.convention,
        "ten_max": assessed.ten_max,
        "samples": samples,
        "unknown": [unknown._asdict() for unknown in assessed.unknown],
    }


def _shown(value: float | None, spec: str = "g") -> str:
    return "-" if value is None else format(value, spec)


def assessed_lines(assessed: Assessed, *, explain: bool) -> Iterator[Line]:
    index, rows = assessed.tolerances.index, []
    flagged: dict[str, list[str]] = {}
    for sample, each in assessed.samples:
        name = one_line(" ".join(filter(None, (sample.name, sample.date))))
        figures = (_shown(each.richness), _shown(each.pct_ept, ".1f"), _shown(each.ept_richness))
        size = (_shown(each.individuals), _shown(each.pct_scored, ".0f"))
        rows.append([name, _shown(each.hbi, ".2f"), each.grade or "-", *figures, *size])
        for warning in warnings(each):
            flagged.setdefault(warning, []).append(name)
        if explain:
            yield from _working_lines(name, each, assessed)
    yield from table_lines(["sample", index, "class", "richness", "%EPT", "EPT\ntaxa", "count", "%\nscored"], rows)
    yield BLANK
    capped = " Each taxon counts for 10 at most." * assessed.ten_max
    yield Line(f"{index}: lower is better. Tolerances: {assessed.tolerances.name}.{capped}")
    yield Line(f"Convention '{assessed.convention}': {_CONVENTIONS[assessed.convention]}.")
    if assessed.tolerances.name in SHIPPED_TABLES:
        yield aside("These tolerances come from a secondary source, not from the original list.")
    for warning, names in flagged.items():
        yield strong(f"{some_of(names, 3)}: {warning}")
    yield from _unknown_lines(assessed, len(assessed.unknown) if explain else _MOST_UNKNOWN)


def _unknown_lines(assessed: Assessed, most: int) -> Iterator[Line]:
    if assessed.unknown:
        yield strong(f"No tolerance for {counted(len(assessed.unknown), 'name')} (individuals in brackets):")
    hinted = [unknown for unknown in assessed.unknown if unknown.near_matches or unknown.listed_in]
    for unknown in hinted:
        near = f"did you mean {' or '.join(unknown.near_matches)}?"
        hint = f"it is in --tolerances {unknown.listed_in}" if unknown.listed_in else near
        yield Line(one_line(f"{unknown.name} ({unknown.individuals:g}): {hint}"), indent=2)
    if rest := [f"{each.name} ({each.individuals:g})" for each in assessed.unknown if each not in hinted]:
        yield Line(one_line(some_of(rest, most)) + "; --explain lists them all" * (len(rest) > most), indent=2)


def _working_lines(name: str, indices: Indices, assessed: Assessed) -> Iterator[Line]:
    yield heading(name)
    rows = [
        [
            line.taxon,
            f"{line.individuals:g}" + f" as {line.weight:.3g}" * (line.weight != line.individuals),
            _shown(line.tolerance) + (f" ({line.tolerance_of})" if line.tolerance_of not in (None, line.taxon) else ""),
            "-" if line.tolerance is None else f"{line.weight * line.tolerance:g}",
            "yes" if line.distinct else "no",
            {True: "yes", False: "no", None: "?"}[line.ept],
        ]
        for line in indices.lines
    ]
    yield from table_lines(["taxon", "count", "tolerance", "product", "distinct", "EPT"], rows, 2)
    if indices.hbi is not None:
        total = sum(line.weight * (line.tolerance or 0) for line in indices.lines)
        divisor = sum(x.weight for x in indices.lines if x.tolerance is not None or assessed.convention == "all")
        result = f"{indices.hbi:.2f}, {indices.grade}; organic pollution: {indices.pollution}"
        yield strong(f"{assessed.tolerances.index} = {total:g} / {divisor:g} = {result}", indent=2)
    yield BLANK


def attached_lines(attached: Attached) -> Iterator[Line]:
    already = f"; {len(attached.unchanged):,} had them already" * bool(attached.unchanged)
    yield strong(f"Attached results to {counted(len(attached.changed), 'QHEI survey')}{already}.")
    for names, reason in (
        (attached.differing, "These hold other results, which were kept. To replace them, add --update"),
        (attached.unmatched, "No QHEI survey has the site and date of"),
        (attached.ambiguous, "Not attached, because several samples share one site and date"),
    ):
        if names:
            yield Line(one_line(f"{reason}: {some_of(names, 10)}."))
