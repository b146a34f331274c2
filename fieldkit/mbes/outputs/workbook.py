"""The seabed workbook: areas, validation, and whatever else the command worked out."""

from pathlib import Path

from fieldkit.mbes.arithmetic.classifiers import TITLES
from fieldkit.mbes.arithmetic.model import SeabedModel
from fieldkit.mbes.arithmetic.rasters import OUTSIDE
from fieldkit.mbes.findings import Findings
from fieldkit.mbes.outputs import tables, validation
from fieldkit.mbes.outputs.report import CAUTION, NOT_SUBSTRATE, map_verdict, noise_note, outside_note
from fieldkit.mbes.outputs.stations import station_table
from fieldkit.survey.coordinates import crs_title
from fieldkit.writers.results import ResultTable
from fieldkit.writers.tables import add_table_sheet, append_table
from fieldkit.writers.workbook import Book, SheetWriter, Styled, new_workbook


def facts_of(found: Findings) -> list[tuple[str, str]]:
    survey, model = found.seabed.survey, found.model
    facts = [
        ("Soundings", f"{survey.soundings:,} ({survey.layout}), {survey.spacing_m:.4g} m apart"),
        ("CRS", crs_title(survey.crs)),
    ]
    if model:
        facts.append(("Model", f"{TITLES[model.classifier]}, on {validation.predictors_note(model)}"))
        if score := model.validation.blocked.get(model.classifier):
            method = validation.method_note(model)
            facts.append(("Balanced accuracy", f"{score.balanced_accuracy:.2f}, by spatial block: {method}"))
        facts.append(("Verdict", map_verdict(found)))
        if found.classes and found.classes.counts[OUTSIDE]:
            facts.append(("Outside the model", outside_note(found.classes, model)))
        facts += [
            ("Note", note)
            for note in [*found.warnings, *validation.layer_notes(model), *validation.class_warnings(model)]
        ]
    if found.trained:
        facts += [("Stations", note) for note in validation.station_notes(found.trained)]
    if found.mixture:
        facts.append(("Clusters", f"{found.mixture.count}, at {found.mixture.radius_m:.4g} m. {NOT_SUBSTRATE}"))
        if found.mixture.within_noise.any():
            facts.append(("Noise", noise_note(found.mixture)))
    if found.maps and found.main_map.min_patch_m2:
        facts.append(("Smallest patch", f"{found.main_map.min_patch_m2:,g} m2"))
    if pairs := found.correspondence:
        facts.append(
            ("Agreement", f"{pairs.agreement:.1%} of classed soundings; adjusted Rand index {pairs.adjusted_rand:.2f}")
        )
    return facts


def _add_summary(book: Book, found: Findings) -> None:
    sheet = SheetWriter(book, "Summary", [20, 100])
    sheet.fit_page_width()
    sheet.append([f"Seabed of {found.seabed.survey.name}"], "section")
    sheet.append([CAUTION], "remark")
    sheet.append([])
    for name, fact in facts_of(found):
        sheet.append([Styled(name, "bold"), Styled(fact, "words")], height=15 * (len(fact) // 100 + 1))


def scores_note(model: SeabedModel) -> str:
    return f"Unless marked as optimistic, these are by spatial block: {validation.method_note(model)}."


def _add_scores(book: Book, model: SeabedModel) -> None:
    scores = validation.scores_in_words(model)
    sheet = SheetWriter(book, scores.title, [28, *[11] * 7, *[15] * 4], freeze="B2")
    sheet.fit_page_width()
    append_table(sheet, scores)
    sheet.say(scores_note(model))


def data_tables(found: Findings, *, with_stations: bool = True) -> list[ResultTable]:
    """The tables that follow the areas and the scores."""
    sheets = []
    if found.model and len(found.model.validation.groups) > 1:
        sheets.append(tables.group_table(found.model))
    if found.model and found.model.validation.confusion:
        sheets.append(tables.confusion_table(found.model))
    if found.model:
        sheets.append(tables.class_table(found.model))
    if found.trained and with_stations:
        sheets.append(station_table(found.trained, found.seabed))
    if found.clusters and found.mixture:
        sheets.append(tables.area_table(found.clusters))
        sheets.append(tables.terrain_table(found.mixture))
        sheets.append(tables.bic_table(found.mixture))
    if found.correspondence and found.classes:
        sheets.append(tables.correspondence_table(found.correspondence, found.classes.names))
    return sheets


def write_workbook(path: Path, found: Findings) -> None:
    with new_workbook(path, "seabed report") as book:
        _add_summary(book, found)
        if found.classes:
            add_table_sheet(book, tables.area_table(found.classes)).fit_page_width()
        if found.model and found.model.validation.confusion:
            _add_scores(book, found.model)
        for table in data_tables(found):
            add_table_sheet(book, table).fit_page_width()
