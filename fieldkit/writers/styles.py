"""How cells look. A cell's style is one or more of these names joined by `+`, as in `index+predicted`.

`as 0.00` among them gives a number format, and `on #A5D68F` a background, which no other name overrides.
"""

from collections.abc import Sequence
from typing import Any

INK = "#1F4E5F"
# Okabe and Ito's colours, which stay distinct with colour blindness, then two of Paul Tol's.
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9", "#F0E442", "#000000", "#BBBBBB", "#882255")

# Best first. Each is darker than the one before, so that their order survives a black-and-white printer.
CLASS_COLOURS = ("#D6ECFA", "#A5D68F", "#E0A526", "#CC5516", "#7A1024")

_RULED = {"border": 1, "border_color": "#808080"}
_PAPER = {"font_size": 7, "valign": "vcenter", "text_wrap": True}

# Each kind of value has its own type as well as its own shade, so that it survives a black-and-white printer.
KINDS_OF_VALUE = {
    "observed": "Seen in the field, or worked out from what was seen.",
    "recorded": "A published score that came with the survey, or a total made from such scores.",
    "inferred": "Suggested from other surveys and accepted, or resting on such a value.",
    "predicted": "From a fitted model. It is not a measurement.",
    "withheld": "Not given, because an answer that it needs is missing or in conflict.",
    "draft": "The survey has gaps or open checks, and its values may change.",
}


def styles(ink: str) -> dict[str, dict[str, Any]]:
    """XlsxWriter's format properties, by name. `ink` is the colour of headings."""
    heading = {"bold": True, "font_color": text_colour_on(ink), "bg_color": ink, "text_wrap": True}
    return {
        "title": {"bold": True, "font_size": 20, "font_color": ink, "valign": "vcenter", "shrink": True},
        "section": {"bold": True, "font_size": 14, "font_color": ink},
        "subtitle": {"bold": True, "font_size": 11, "font_color": ink, "valign": "vcenter", "shrink": True},
        "heading": {**heading, "align": "left"},
        "figure heading": {**heading, "align": "center"},
        "number heading": {**heading, "align": "right"},
        "band": {"bold": True, "font_color": "#000000", "bg_color": "#D9DFE2"},
        "bold": {"bold": True},
        "remark": {"italic": True, "font_color": "#555555"},
        "faint": {"font_color": "#666666"},
        "link": {"font_color": "#0563C1", "underline": 1},
        "words": {"align": "left", "text_wrap": True},
        "left": {"align": "left"},
        "set in": {"indent": 1},
        "text": {"num_format": "@"},
        "day": {"align": "left", "num_format": "yyyy-mm-dd"},
        "number": {"align": "right"},
        "figure": {"align": "center"},
        "index": {"align": "center", "num_format": "0.00"},
        "share": {"align": "center", "bold": True, "num_format": "0.0%"},
        "limiting": {"bold": True, "bg_color": "#F4B183"},
        "ruled off": {"top": 1, "top_color": "#999999"},
        "observed": {},
        "recorded": {"underline": 1, "font_color": "#17406D", "bg_color": "#DDEBF7"},
        "inferred": {"italic": True, "font_color": "#5B2C83", "bg_color": "#EADCF5"},
        "predicted": {"bold": True, "italic": True, "font_color": "#1E5631", "bg_color": "#E2F0D9"},
        "withheld": {"italic": True, "font_color": "#9C5700"},
        "draft": {"bold": True, "font_color": "#7A4A00", "bg_color": "#FFF2CC"},
        "paper title": {"bold": True, "font_size": 10, "font_color": ink, "valign": "vcenter", "shrink": True},
        "paper heading": {**_PAPER, **heading, **_RULED},
        "paper label": {**_PAPER, **_RULED, "bg_color": "#F2F2F2"},
        "paper answer": {**_PAPER, **_RULED, "align": "left"},
        "paper line": {**_PAPER, "text_wrap": False},
        "shrunk": {"text_wrap": False, "shrink": True},
    }


def made_up_style(name: str) -> dict[str, Any]:
    """The properties of `as FORMAT` or `on COLOUR`."""
    kind, _, value = name.partition(" ")
    if kind == "on":
        return {"bg_color": value, "font_color": text_colour_on(value)}
    if kind == "as":
        return {"num_format": value}
    raise KeyError(name)


def class_colour(grade: str | None, scale: Sequence[str]) -> str | None:
    """The colour of one of a scale's classes, which go best first. None for anything else, such as a range."""
    if grade not in scale:
        return None
    return CLASS_COLOURS[round(scale.index(grade) * (len(CLASS_COLOURS) - 1) / max(len(scale) - 1, 1))]


def text_colour_on(background: str) -> str:
    red, green, blue = bytes.fromhex(background.removeprefix("#"))
    return "#000000" if 0.299 * red + 0.587 * green + 0.114 * blue > 160 else "#FFFFFF"
