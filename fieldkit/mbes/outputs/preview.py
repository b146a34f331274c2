"""A seabed map in the terminal."""

import string
from collections.abc import Sequence

import numpy as np
from rich.text import Text

from fieldkit.mbes.arithmetic.compiled import Array
from fieldkit.mbes.arithmetic.rasters import NO_DATA, OUTSIDE, held_box, overview
from fieldkit.mbes.maps import SeabedMap
from fieldkit.mbes.outputs.tables import NO_CLASS, colours_of
from fieldkit.survey.wording import printable

_SYMBOLS = string.digits + string.ascii_letters
_PREVIEW_ROWS = 22


def _rows_of(ids: Array, styles: Sequence[str]) -> Text:
    text = Text(no_wrap=True)
    for row in ids.tolist():
        for id_ in row:
            if id_ == NO_DATA:
                text.append(" ")
            elif id_ in NO_CLASS:
                text.append(".", "dim")
            else:
                text.append(_SYMBOLS[id_], styles[id_])
        text.rstrip()
        text.append("\n")
    return text


def preview(map_: SeabedMap, width: int) -> Text:
    """A map in characters. Each is the commonest id there, so the picture reads without its colours too."""
    soundings = map_.seabed.soundings
    box = held_box(soundings)
    across, down = box.east - box.west, box.north - box.south
    longest = min(width / across, 2 * _PREVIEW_ROWS / down) * max(across, down)
    _, _, [ids] = overview(soundings, max(int(longest), 2), map_.labels.ids, tall=2)  # characters are tall
    styles = [
        f"{'black' if np.dot([*bytes.fromhex(colour[1:])], (0.3, 0.6, 0.1)) > 120 else 'white'} on {colour}"
        for colour in colours_of(map_)
    ]
    text = _rows_of(ids, styles)
    key = Text(no_wrap=False)
    entries = list(zip(_SYMBOLS, styles, map_.names, strict=False))
    if map_.counts[OUTSIDE]:
        entries.append((".", "dim", NO_CLASS[OUTSIDE]))
    for symbol, style, name in entries:
        if len(key) + len(name) + 4 > width:
            text, key = text + key + "\n", Text()
        key.append(symbol, style).append(f" {printable(name)}  ")
    return text + key
