"""Pictures in place of a survey's photographs. Each is drawn from the answers, and says that it is constructed."""

import math
from collections.abc import Mapping
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING

from fieldkit.overwrite import replacing
from fieldkit.survey.survey import Survey

if TYPE_CHECKING:
    from PIL.ImageDraw import ImageDraw

_WIDTH, _HEIGHT, _HORIZON = 960, 720, 260  # drawn at this size, and stored at half of it
_VIEWS = {1: "Looking downstream from spot-check 1", 6: "Looking upstream from spot-check 6"}
_WEIR_AT = 6
_SIDES = {"left": -1, "right": 1}
_TREES = {"none": 0, "isolated": 1, "regular": 4, "clumps": 4, "semi_continuous": 8, "continuous": 13}
_FIELDS = {"TL": "#B79B6B", "SU": "#A9A9A4", "MH": "#94836F", "RP": "#9BA565"}
_RIPPLES = {"NP": 0, "SM": 6, "RP": 40}  # any other flow is rougher


def photo_links(answers: Mapping[str, str]) -> dict[str, str]:
    """The photo rows of a constructed River Habitat Survey."""
    links = {"photo_count": str(len(_VIEWS))}
    for row, (spot, view) in enumerate(_VIEWS.items(), 1):
        if _has_weir(answers, spot):
            view += ", to the weir"
        elif any(_is_reinforced(answers, spot, bank) for bank in _SIDES):
            view += ", along a reinforced bank"
        links[f"photo.{row}.file"] = f"photos/{answers['site']}-{answers['date']}-{row}.jpg"
        links[f"photo.{row}.spot"] = str(spot)
        links[f"photo.{row}.caption"] = f"{view} (constructed picture)"
    return links


def _has_weir(answers: Mapping[str, str], spot: int) -> bool:
    sizes = ("major", "intermediate", "minor")
    return spot == _WEIR_AT and any(answers[f"structure.weirs.{size}"] != "0" for size in sizes)


def _is_reinforced(answers: Mapping[str, str], spot: int, bank: str) -> bool:
    return "RI" in answers[f"spot.{spot}.{bank}.mods"]


def write_pictures(survey: Survey, folder: Path) -> None:
    from PIL import Image, ImageDraw, ImageFont

    font = ImageFont.load_default(34)
    for row, spot in enumerate(_VIEWS, 1):
        if name := survey.answers.get(f"photo.{row}.file"):
            picture = Image.new("RGB", (_WIDTH, _HEIGHT), "#CFE3F1")
            pen = ImageDraw.Draw(picture)
            _Scene(pen, survey.answers, spot).draw()
            pen.rectangle((0, 0, _WIDTH, 56), "#FFFFFF")
            pen.text((_WIDTH / 2, 28), "Constructed picture, not a photograph", "#333333", font, anchor="mm")
            with replacing(folder / name, "demo", make_folder=True) as draft:
                picture.reduce(2).save(draft, "JPEG", quality=80)


class _Scene:
    """A river that runs towards the viewer. `near` is 0 at the horizon and 1 at the foot of the picture."""

    def __init__(self, pen: "ImageDraw", answers: Mapping[str, str], spot: int) -> None:
        self.pen, self.answers, self.spot = pen, answers, spot
        self.chance = Random(f"{answers['site']} {spot}")
        self.bend = 0 if answers["realigned"] == "ge33" else self.chance.choice((-1, 1)) * self.chance.uniform(50, 110)

    def at(self, near: float, across: float) -> tuple[float, float]:
        """A point of the picture. The water's edges are at -1 and 1 across."""
        middle = _WIDTH / 2 + self.bend * math.sin(6 * near)
        return middle + across * (12 + 250 * near), _HORIZON + near * (_HEIGHT - _HORIZON)

    def strip(self, left: float, right: float, colour: str) -> None:
        steps = [step / 30 for step in range(31)]
        outline = [*(self.at(near, left) for near in steps), *(self.at(near, right) for near in reversed(steps))]
        self.pen.polygon(outline, colour)

    def draw(self) -> None:
        self.hills()
        # The left bank is on the left of someone who looks downstream.
        sides = {bank: side if self.spot == 1 else -side for bank, side in _SIDES.items()}
        for bank, side in sides.items():
            self.bank(bank, side)
        self.water()
        for bank, side in sides.items():
            self.trees(bank, side)

    def hills(self) -> None:
        height, start = 25 + 18 * min(int(self.answers["count.riffles"]), 7), self.chance.uniform(0, 6)
        skyline = [(x, _HORIZON - height * (0.6 + 0.4 * math.sin(start + x / 150))) for x in range(0, _WIDTH + 1, 20)]
        self.pen.polygon([(0, _HORIZON), *skyline, (_WIDTH, _HORIZON)], "#8FA89B")

    def bank(self, bank: str, side: int) -> None:
        self.strip(0, 60 * side, _FIELDS.get(self.answers[f"spot.{self.spot}.{bank}.land_use"], "#86AE5F"))
        if not _is_reinforced(self.answers, self.spot, bank):
            self.strip(0, 1.25 * side, "#5F8545")
            return
        self.strip(0, 1.3 * side, "#CFCCC4")
        for joint in range(1, 14):
            near = (joint / 14) ** 1.6
            self.pen.line([self.at(near, side), self.at(near, 1.3 * side)], "#7C7A75", 3)

    def water(self) -> None:
        self.strip(-1, 1, "#5B8DB0")
        for _ in range(_RIPPLES.get(self.answers[f"spot.{self.spot}.flow"], 110)):
            near, across = self.chance.random(), self.chance.uniform(-0.9, 0.75)
            self.pen.line([self.at(near, across), self.at(near, across + 0.14)], "#DCEBF5", 3)
        if self.answers[f"spot.{self.spot}.substrate"] in ("BO", "CO", "BE"):
            for _ in range(9):
                near = self.chance.uniform(0.2, 1)
                x, y = self.at(near, self.chance.uniform(-0.85, 0.85))
                self.pen.ellipse((x - 26 * near, y - 15 * near, x + 26 * near, y + 12 * near), "#77746E")
        if _has_weir(self.answers, self.spot):
            (left, top), (right, _) = self.at(0.45, -1.25), self.at(0.45, 1.25)
            self.pen.rectangle((left, top, right, top + 55), "#8C8982")
            for x in range(int(left) + 30, int(right) - 30, 10):
                self.pen.line([(x, top), (x, top + self.chance.uniform(55, 75))], "#F4F9FC", 6)

    def trees(self, bank: str, side: int) -> None:
        for near in sorted(self.chance.uniform(0.03, 0.75) for _ in range(_TREES[self.answers[f"trees.{bank}"]])):
            x, y = self.at(near, side * self.chance.uniform(1.6, 2.2))
            size = 14 + 85 * near
            self.pen.line([(x, y), (x, y - size)], "#5A4632", round(size / 6))
            leaves = self.chance.choice(("#3F6B38", "#4C7C3F", "#35603A"))
            self.pen.ellipse((x - 0.8 * size, y - 2.3 * size, x + 0.8 * size, y - 0.6 * size), leaves)
