"""Scored reaches, and the one description of their table of results."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from fieldkit.hsi.arithmetic.curves import Floats
from fieldkit.hsi.estimates import Estimate
from fieldkit.hsi.fitted import Ratings
from fieldkit.hsi.occupancy import PRESENT
from fieldkit.hsi.reaches import Reaches
from fieldkit.scoring.marks import BASIS_ENDING
from fieldkit.scoring.suitability import TROUT_CAUGHT
from fieldkit.writers.results import Basis, Column, ResultTable

FOUND_VERDICTS = (TROUT_CAUGHT, PRESENT)
LOW_VERDICTS = (*FOUND_VERDICTS, "unsuitable")

_VERDICTS = ("suitable", *LOW_VERDICTS)
_SURVEY_IDENTITY = ("id", "site", "date", "river", "position")  # keys of the trout form


@dataclass(frozen=True)
class ModelSummary:
    """What the results say about the model that gave them."""

    name: str
    trust: str
    threshold: float
    variables: list[str]
    used: list[str]  # the variables that count towards the index
    support: dict[str, float] = field(default_factory=dict)  # of an ensemble's variables
    is_fitted: bool = False
    own_rules: str | None = None  # the project's rule file, when that replaces the shipped model


@dataclass(frozen=True)
class Scored:
    reaches: Reaches
    model: ModelSummary
    ratings: Ratings
    inputs: list[str]  # the headings that were read
    inferred: list[dict[str, str]]  # for each row, the inferred input behind each variable that has one
    notes: list[str]  # on all of the rows
    catch_headings: list[str] = field(default_factory=list)  # those that said where the species was found
    withheld: set[int] = field(default_factory=set)  # rows
    changes: dict[str, str] = field(default_factory=dict)
    restored: "Scored | None" = None  # with the changes made
    no_gain: list[str] = field(default_factory=list)  # why none is claimed at any reach
    left_out: list[str] = field(default_factory=list)  # at how many reaches none is claimed, and why
    estimates: dict[int, Estimate] = field(default_factory=dict)  # by row, where the index reads inferred cells

    def withhold(self, row: int, reason: str) -> None:
        for figure in self.ratings.figures:
            figure[row] = np.nan
        self.ratings.verdicts[row] = ""
        self.ratings.holding_back[row], self.ratings.limiting[row], self.ratings.unrestorable[row] = [], [], []
        self.ratings.remarks[row] = [f"Withheld. {reason}"]
        self.inferred[row] = {}
        self.estimates.pop(row, None)
        self.withheld.add(row)

    def verdicts_or_ranges(self) -> list[str]:
        """For people: each row's verdict, or the range of verdicts where none is likely enough."""
        ranges = {row: each.verdict_range for row, each in self.estimates.items()}
        return [ranges.get(row) or verdict for row, verdict in enumerate(self.ratings.verdicts)]

    def rename_low_verdict(self, row: int, name: str) -> None:
        self.ratings.verdicts[row] = self.ratings.verdicts[row].replace("unsuitable", name)
        if estimate := self.estimates.get(row):
            self.estimates[row] = estimate._replace(verdict_range=estimate.verdict_range.replace("unsuitable", name))

    def _estimate_columns(self, ending: str = "") -> list[Column]:
        """The ends of the intervals, and the ranges of verdicts. There are none unless some row has an estimate."""
        if not self.estimates:
            return []
        rows = [self.estimates.get(row) for row in range(len(self.bases))]
        lows, highs = [each and each.low for each in rows], [each and each.high for each in rows]
        return [
            Column(f"hsi{ending}_low", lows, "number", "90%\nlow", shown_as=".2f"),
            Column(f"hsi{ending}_high", highs, "number", "90%\nhigh", shown_as=".2f"),
            Column(f"hsi_verdict{ending}_range", [each.verdict_range if each else "" for each in rows]),
        ]

    @cached_property
    def rests_on(self) -> list[list[str]]:
        """The inferred inputs of each row's index."""
        return [[name for variable, name in row.items() if variable in self.model.used] for row in self.inferred]

    @cached_property
    def gain(self) -> Floats:
        after = self.restored.ratings.figures.hsi if self.restored else np.nan
        gain: Floats = np.round(after - self.ratings.figures.hsi, 12)
        return gain

    @cached_property
    def ranks(self) -> Floats:
        """1 for the greatest gain. Equal gains share a rank."""
        ahead = np.searchsorted(np.sort(-self.gain), -self.gain)
        return np.where(np.isnan(self.gain), np.nan, ahead + 1)

    @property
    def remark_counts(self) -> Counter[str]:
        return Counter(remark for remarks in self.ratings.remarks for remark in remarks)

    def _bases(self, are_inferred: Iterable[bool]) -> list[Basis]:
        usual = Basis.PREDICTED if self.model.is_fitted else Basis.OBSERVED
        bases = [Basis.INFERRED if is_inferred else usual for is_inferred in are_inferred]
        for row in self.withheld:
            bases[row] = Basis.WITHHELD
        return bases

    @cached_property
    def bases(self) -> list[Basis]:
        """What each row's index rests on."""
        return self._bases(map(bool, self.rests_on))

    @cached_property
    def identity(self) -> ResultTable:
        """The site and date of each row."""
        return ResultTable("HSI", [Column("site", self.reaches.names), Column("date", self.reaches.dates, "date")])

    @cached_property
    def indices(self) -> ResultTable:
        """The columns that start with `hsi`, apart from the notes."""
        ratings, figures, bases = self.ratings, self.ratings.figures, self.bases
        columns = [
            _index("hsi", "HSI", figures.hsi, bases),
            *self._estimate_columns(),
            _index("hsi_uncertainty", "SD", figures.uncertainty.round(6), bases),
            _index("hsi_worst", "worst", figures.worst.round(6), bases),
            Column("hsi_models", figures.models.tolist(), "number", "models"),
            Column("hsi_verdict", ratings.verdicts, heading="verdict", basis=bases, classes=_VERDICTS),
            Column("hsi_limiting", ratings.limiting, heading="limited by", basis=bases),
            Column("hsi_unrestorable", ratings.unrestorable, heading="cannot be\nrestored", basis=bases),
            Column("hsi_not_observed", ratings.not_observed, heading="not\nobserved"),
        ]
        if any(self.inferred):
            columns.append(Column("hsi_inferred", [list(row.values()) for row in self.inferred], heading="inferred"))
        if self.model.own_rules:
            columns.append(Column("hsi_own_rules", [self.model.own_rules] * len(bases)))
        if self.restored:
            after, bases_after = self.restored.ratings, self.restored.bases
            columns += [
                _index("hsi_after", "after", after.figures.hsi, bases_after),
                *self.restored._estimate_columns("_after"),
                Column(
                    "hsi_verdict_after", after.verdicts, heading="verdict after", basis=bases_after, classes=_VERDICTS
                ),
                Column("hsi_gain", self.gain.tolist(), "number", "gain", shown_as="+z.2f", basis=bases),
                Column("hsi_gain_rank", self.ranks.tolist(), "number", "rank", shown_as=".0f", basis=bases),
            ]
        return ResultTable("HSI", columns)

    def for_people(self, *names: str) -> list[Column]:
        """Some of the `indices`, with any range of verdicts in place of the verdict."""
        verdicts = {"hsi_verdict": self, "hsi_verdict_after": self.restored}
        return [
            replace(column, cells=of.verdicts_or_ranges()) if (of := verdicts.get(column.name)) else column
            for column in self.indices.only(*names).columns
        ]

    @cached_property
    def suitabilities(self) -> dict[str, Column]:
        """A column for each variable."""
        return {
            name: _index(f"si_{name}", name, values.round(6), self._bases(name in row for row in self.inferred))
            for name, values in zip(self.model.variables, self.ratings.figures.suitability.T, strict=True)
        }

    @cached_property
    def table(self) -> ResultTable:
        """A table's own columns, or what identifies each survey and what was read from it; then the results."""
        own = list(self.reaches.table.columns)
        if self.reaches.surveys:
            own = [heading for heading in own if heading in (*_SURVEY_IDENTITY, *self.inputs)]
        if "hsi_verdict" in own:  # an earlier run's results must not pass for this one's
            own = [heading for heading in own if not heading.startswith(("hsi_", "si_"))]
        columns = {heading: self.reaches.as_result(heading) for heading in own}
        for column in list(columns.values()):
            if Basis.INFERRED in column.bases:  # the writer adds this column again
                columns.pop(column.name + BASIS_ENDING, None)
        notes = Column("hsi_notes", [" ".join(remarks) for remarks in self.ratings.remarks])
        columns |= {column.name: column for column in (*self.indices.columns, *self.suitabilities.values(), notes)}
        return ResultTable("HSI", list(columns.values()))


def _index(name: str, heading: str, values: Floats, bases: list[Basis]) -> Column:
    return Column(name, values.tolist(), "number", heading, shown_as=".2f", basis=bases)
