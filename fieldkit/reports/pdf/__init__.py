"""The report that a client reads, as a PDF, laid out from `templates/report.toml`."""

from collections.abc import Iterable
from pathlib import Path

from fieldkit.findings.summary import summaries
from fieldkit.findings.tables import rank_table
from fieldkit.progress import Progress
from fieldkit.reports.client import Written
from fieldkit.reports.selection import datasets
from fieldkit.reports.template import Template, template_beside
from fieldkit.scoring import Rulebook
from fieldkit.store import Store
from fieldkit.store.settings import read_settings
from fieldkit.writers.endings import DOCUMENTS, check_ending
from fieldkit.writers.pdf import write_document
from fieldkit.writers.results import ResultTable
from fieldkit.writers.text import Line


def write_pdf(
    store: Store,
    path: Path,
    *,
    form: str | None = None,
    ids: Iterable[str] | None = None,
    chosen_by: str = "",
    rulebook: Rulebook | None = None,
    template: Template | None = None,
    progress: Progress | None = None,
) -> Written:
    """`chosen_by` says how `ids` were picked. Raising from `progress` stops it, and nothing is written."""
    check_ending(path, DOCUMENTS)
    rulebook, template = rulebook or Rulebook.beside(store.path), template or template_beside(store.path)
    chosen = datasets(store, form, ids, progress)
    surveys = [survey for data in chosen for survey in data.surveys()]
    blocks: list[Line | ResultTable] = [Line(chosen_by)]
    for summary in summaries(surveys, rulebook, read_settings(store).headline):
        blocks += [Line(" ".join(summary.sentences())), rank_table(summary.ranking)]
    write_document(path, "report", template.title, blocks, template.look)
    return Written({data.form.name: len(data.ids) for data in chosen}, [])
