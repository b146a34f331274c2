"""The seabed workbook: areas, validation, and whatever else the command worked out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fieldkit.mbes.arithmetic.classifiers import TITLES
from fieldkit.mbes.arithmetic.clustering import Clusters
from fieldkit.mbes.arithmetic.correspondence import Correspondence
from fieldkit.mbes.arithmetic.model import SeabedModel
from fieldkit.mbes.maps import SeabedMap
from fieldkit.mbes.outputs import report as mbes
from fieldkit.mbes.outputs import validation as mbes_validation
from fieldkit.mbes.outputs.points import station_table
from fieldkit.mbes.surveys import Seabed
from fieldkit.mbes.training import Trained
from fieldkit.survey.coordinates import crs_title
from fieldkit.writers.workbook import Book, SheetWriter, Styled, new_workbook


@dataclass
class Findings:
    seabed: Seabed
    model: SeabedModel | None = None
    trained: Trained | None = None
    classes: SeabedMap | None = None
    clusters: SeabedMap | None = None
    mixture: Clusters | None = None
    agreement: SeabedMap | None = None
    correspondence: Correspondence | None = None

    @property
    def warnings(self) -> list[str]:
        spacing = self.seabed.survey.spacing_m
        if not self.model or self.model.suits(spacing):
            return []
        return [
            f"Warning: the model was trained at a spacing of {self.model.spacing_m:.4g} m, and these soundings are"
            f" {spacing:.4g} m apart. The same bed has other features at another spacing."
        ]


def _facts(found: Findings) -> list[tuple[str, str]]:
    survey, model = found.seabed.survey, found.model
    facts = [
        ("Soundings", f"{survey.soundings:,} ({survey.layout}), {survey.spacing_m:.4g} m apart"),
        ("CRS", crs_title(survey.crs)),
    ]
    if model:
        radii = ", ".join(f"{radius:.4g}" for radius in model.radii_m)
        facts.append(("Model", f"{TITLES[model.classifier]}, on the shape of the bed within {radii} m"))
        if score := model.validation.blocked.get(model.classifier):
            method = mbes_validation.method_note(model)
            facts.append(("Balanced accuracy", f"{score.balanced_accuracy:.2f}, by spatial block: {method}"))
        facts.append(("Verdict", mbes_validation.verdict(model)))
        facts += [("Note", note) for note in [*found.warnings, *mbes_validation.class_warnings(model)]]
    if found.trained:
        facts += [("Stations", note) for note in mbes_validation.station_notes(found.trained)]
    if found.mixture:
        facts.append(("Clusters", f"{found.mixture.count}, at {found.mixture.radius_m:.4g} m. {mbes.NOT_SUBSTRATE}"))
    if pairs := found.correspondence:
        facts.append(
            ("Agreement", f"{pairs.agreement:.1%} of soundings; adjusted Rand index {pairs.adjusted_rand:.2f}")
        )
    return facts


def _add_summary(book: Book, found: Findings) -> None:
    sheet = SheetWriter(book, "Summary", [20, 100])
    sheet.fit_page_width()
    sheet.append([f"Seabed of {found.seabed.survey.name}"], "section")
    sheet.append([mbes.CAUTION], "remark")
    sheet.append([])
    for name, fact in _facts(found):
        sheet.append([Styled(name, "bold"), Styled(fact, "words")], height=15 * (len(fact) // 100 + 1))


def _add_sheet(book: Book, title: str, table: Mapping[str, Sequence[Any]]) -> None:
    """Words are set left and figures centred, each under its heading."""
    words = [all(isinstance(cell, str | None) for cell in cells) for cells in table.values()]
    widths = [
        min(max(len(str(cell)) for cell in (*name.split(), *cells[:200])), 40) + 5 for name, cells in table.items()
    ]
    sheet = SheetWriter(book, title, widths, freeze="A2")
    sheet.fit_page_width()
    headings = [Styled(name, "heading" if left else "figure heading") for name, left in zip(table, words, strict=True)]
    sheet.append(headings, height=15 * min(max(len(name.split()) for name in table), 3) + 2)
    for row in zip(*table.values(), strict=True):
        sheet.append(Styled(cell, "words" if left else "figure") for cell, left in zip(row, words, strict=True))


def _add_validation(book: Book, model: SeabedModel) -> None:
    names, confusion = model.classes.names, model.validation.confusion
    if confusion:
        sheet = SheetWriter(book, "Validation", [28, 12, 12, 12, 12, 12, 20, 20], freeze="B2")
        sheet.fit_page_width()
        blocked = ["Balanced accuracy, by block", "Lowest repeat", "Highest repeat", "Accuracy, by block"]
        optimistic = [f"{score}, random split (optimistic)" for score in ("Balanced accuracy", "Accuracy")]
        sheet.append(
            [Styled("Classifier", "heading"), *blocked, "Beats the baselines", *optimistic], "figure heading", 48
        )
        for _, title, *figures, beats, balanced, plain in zip(
            *mbes_validation.score_table(model).values(), strict=True
        ):
            verdict = {True: "yes", False: "no", None: "baseline"}[beats]
            sheet.append([Styled(title, "words"), *figures, verdict, balanced, plain], "index")
        predicted = {f"as {name}": [round(row[n], 1) for row in confusion] for n, name in enumerate(names)}
        _add_sheet(book, "Confusion", {"observed": names, **predicted})
    classes = mbes_validation.class_table(model)
    _add_sheet(book, "Classes", classes | {"recall": [each and round(each, 2) for each in classes["recall"]]})


def write_workbook(path: Path, found: Findings) -> None:
    with new_workbook(path, "seabed report") as book:
        _add_summary(book, found)
        if found.classes:
            _add_sheet(book, "Areas", mbes.area_table(found.classes))
        if found.model:
            _add_validation(book, found.model)
        if found.trained:
            _add_sheet(book, "Stations", station_table(found.trained, found.seabed))
        if found.clusters and found.mixture:
            _add_sheet(book, "Cluster areas", mbes.area_table(found.clusters))
            _add_sheet(book, "Cluster shapes", mbes.terrain_table(found.mixture))
            _add_sheet(book, "BIC", mbes.bic_table(found.mixture))
        if (pairs := found.correspondence) and found.classes:
            names = found.classes.names
            counts = {f"cluster {n}": column for n, column in enumerate(pairs.counts.T.tolist())}
            paired = [pairs.pairs.get(id_, "none") for id_ in range(len(names))]
            _add_sheet(book, "Correspondence", {"class": names, "paired cluster": paired, **counts})
