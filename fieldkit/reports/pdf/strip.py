"""The strip diagram of a River Habitat Survey: the ten spot-checks, from the left bank across to the right."""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from fieldkit.reports.pdf.wording import day_of
from fieldkit.scoring.rhs import SPOT_CHECKS
from fieldkit.survey.codes import codes_in
from fieldkit.survey.survey import Survey
from fieldkit.writers.blocks import Block, Heading, Stretch, Strip, StripRow
from fieldkit.writers.results import Basis
from fieldkit.writers.styles import text_colour_on

_LAND, _BANK, _WATER, _ARTIFICIAL, _UNKNOWN = "#E6F0DC", "#F3EAD7", "#D7E8F5", "#5A3A36", "#FFFFFF"
_NONE = "NO"


class _Row(NamedTuple):
    key: str
    name: str
    colour: str
    artificial: str = ""  # the codes that are


_OF_A_BANK = (
    _Row("land_use", "land use", _LAND),
    _Row("material", "bank", _BANK, "CC SP WP GA BR RR TD FA BI"),
    _Row("mods", "bank changes", _BANK, "RS RI PC PC(B) BM EM"),
    _Row("features", "bank features", _BANK),
)
_ROWS = (
    *(row._replace(key=f"left.{row.key}", name=f"Left {row.name}") for row in _OF_A_BANK),
    _Row("flow", "Flow", _WATER),
    _Row("substrate", "Bed", _WATER, "AR"),
    _Row("channel_mods", "Channel changes", _WATER, "CV RS RI DA FO"),
    _Row("channel_features", "Channel features", _WATER),
    *(row._replace(key=f"right.{row.key}", name=f"Right {row.name}") for row in reversed(_OF_A_BANK)),
)


def strip_blocks(survey: Survey) -> Iterator[Block]:
    """Nothing for a survey without spot-checks. A row that has none of its kind at any of them is left out."""
    rows = [StripRow(row.name, list(_stretches(survey, row))) for row in _ROWS if _has_something(survey, row)]
    if not rows:
        return
    said = [day_of(survey)]
    if end := survey.answers.get("spot1_end"):
        said.append(f"1 is at the {end} end")
    if any(stretch.colour == _ARTIFICIAL for row in rows for stretch in row.stretches):
        said.append("dark is artificial or modified")
    if any(stretch.basis is Basis.INFERRED for row in rows for stretch in row.stretches):
        said.append("~ is inferred")
    yield Heading("Along the reach: the ten spot-checks", 3, "; ".join(said))
    yield Strip([str(spot) for spot in SPOT_CHECKS], rows)


def _has_something(survey: Survey, row: _Row) -> bool:
    return any(survey.answers.get(f"spot.{spot}.{row.key}", _NONE) != _NONE for spot in SPOT_CHECKS)


def _stretches(survey: Survey, row: _Row) -> Iterator[Stretch]:
    """Neighbouring spot-checks that are alike are joined."""
    for (text, colour, basis), alike in groupby(_cell(survey, row, f"spot.{spot}.{row.key}") for spot in SPOT_CHECKS):
        yield Stretch(text, len(list(alike)), colour, text_colour_on(colour), basis)


def _cell(survey: Survey, row: _Row, key: str) -> tuple[str, str, Basis]:
    if key not in survey.answers:
        return "disputed" if key in survey.conflicts else "no answer", _UNKNOWN, Basis.WITHHELD
    cell, codes = survey.form.find(key), codes_in(survey.answers[key])
    meanings = cell.codes.meanings if cell and cell.codes else {}
    basis = Basis.INFERRED if key in survey.inferred else Basis.OBSERVED
    colour = _ARTIFICIAL if set(codes) & set(row.artificial.split()) else row.colour
    if codes == (_NONE,) and basis is Basis.OBSERVED:
        return "", colour, basis
    return ", ".join(meanings.get(code, code) for code in codes), colour, basis
