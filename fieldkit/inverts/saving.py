"""Saving invertebrate indices: in the QHEI surveys of the same site and date, and in a file."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from fieldkit.errors import FileError
from fieldkit.inverts.assessment import Assessed
from fieldkit.inverts.tables import sample_table
from fieldkit.overwrite import check_outputs
from fieldkit.scoring.biotic_classes import INDEX_COLUMN
from fieldkit.store import Store
from fieldkit.survey.form import EXTRA
from fieldkit.survey.numbers import format_number
from fieldkit.survey.survey import parse_edits
from fieldkit.writers.endings import check_ending
from fieldkit.writers.tables import TABLE_FORMATS, write_table

# A survey is "differing" if it holds other results, which were kept. A sample is "unmatched" if no survey has its site
# and date, and "ambiguous" if another sample has them too. A survey is "withheld", besides, if it was given no HBI.
Outcome = Literal["changed", "unchanged", "differing", "unmatched", "ambiguous", "withheld"]

_FIELDS = ("hbi", "richness")  # of the QHEI form
_EXTRAS = (
    *("pct_ept", "ept_richness", "shannon", "dominance"),
    *("bmwp", "bmwp_ntaxa", "bmwp_aspt", "whpt", "whpt_ntaxa", "whpt_aspt"),
)


@dataclass(frozen=True)
class Attachment:
    """What came of attaching one sample to one survey, or to none."""

    sample: int  # its place among the samples
    outcome: Outcome
    title: str  # the survey's, or else the sample's


def check_output(out: Path | None, inputs: Iterable[Path | None]) -> None:
    check_ending(out, TABLE_FORMATS)
    check_outputs([out], inputs)


def save_results(
    assessed: Assessed, out: Path | None, store: Store | None, *, update: bool, reason: str | None
) -> list[Attachment]:
    """Attach the results to `store` and write them to `out`. If either fails, neither changes."""
    with store.transaction() if store else nullcontext():
        attachments = _attach(store, assessed, update=update, reason=reason) if store else []
        if out:
            write_table(out, sample_table(assessed))
    return attachments


def _attach(store: Store, assessed: Assessed, *, update: bool, reason: str | None) -> list[Attachment]:
    """Write each sample's results into the QHEI surveys of its site and date. Only `update` replaces other values."""
    labels = [sample.label for sample in assessed.samples]
    if not any(label.site and label.date for label in labels):
        raise FileError("Attaching needs a site and a date for each sample. Add the columns site and date to the file.")
    ids = defaultdict(list)
    for entry in store.entries("qhei"):
        if entry.site and entry.date:
            ids[entry.site.casefold(), entry.date].append(entry.id)
    visits = [((label.site or "").casefold(), label.date or "") for label in labels]
    samples_at = Counter(visits)
    records = sample_table(assessed).records()
    attachments = []
    for number, (visit, sample) in enumerate(zip(visits, assessed.samples, strict=True)):
        if visit not in ids or samples_at[visit] > 1:
            attachments.append(Attachment(number, "ambiguous" if visit in ids else "unmatched", sample.label.title))
            continue
        for survey in list(store.surveys(ids[visit])):
            values = parse_edits(survey, _answers(records[number]))
            differing = {key for key, value in values.items() if survey.answers.get(key) != value}
            holds_others = differing & survey.answers.keys() or values.keys() & survey.conflicts.keys()
            if not differing:
                attachments.append(Attachment(number, "unchanged", survey.title))
            elif holds_others and not update:
                attachments.append(Attachment(number, "differing", survey.title))
            else:
                store.edit(survey, values, origin="hbi", reason=reason)
                attachments.append(Attachment(number, "changed", survey.title))
            if sample.indices.hbi is None:
                kept = f" (it keeps its earlier {survey.answers['hbi']})" if "hbi" in survey.answers else ""
                attachments.append(Attachment(number, "withheld", survey.title + kept))
    return attachments


def _answers(record: dict[str, Any]) -> dict[str, str]:
    """A figure that is withheld is neither stored, nor wipes out one that is there."""
    keys = {name: name for name in _FIELDS} | {name: EXTRA + name for name in _EXTRAS}
    texts = {key: format_number(round(record[name], 4)) for name, key in keys.items() if record.get(name) is not None}
    if "hbi" in texts:
        texts[EXTRA + INDEX_COLUMN] = record[INDEX_COLUMN]
    return texts
