"""Soundings from a pandas table. Its numbers are copied as they are, since there may be millions."""

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from fieldkit.errors import FileError
from fieldkit.mbes.readers.columns import (
    NAME_THEM,
    AxisColumns,
    asked_columns,
    first_columns,
    headed_columns,
    with_columns,
    without_index,
)
from fieldkit.mbes.readers.common import FileSoundings, SoundingOptions, is_no_data
from fieldkit.survey.wording import counted, quoted

if TYPE_CHECKING:
    import pandas as pd

_IN_MESSAGES = Path("The table")  # where a message would give a file's name


def _columns(headings: list[str], numeric: list[int], options: SoundingOptions) -> AxisColumns:
    asked = options.columns
    if asked and set(asked) <= set(headings):  # pandas may head its columns 0, 1 and 2
        asked = tuple(str(headings.index(name) + 1) for name in asked)
    if asked:
        return asked_columns("the table", headings, len(headings), asked)
    if headed := headed_columns(_IN_MESSAGES, headings, numeric, options.z):
        return headed
    numeric = without_index(headings, numeric)
    if len(numeric) > 3:
        raise FileError(f"The table has {len(numeric)} columns of numbers, and none is headed x. {NAME_THEM}")
    return first_columns("the table", headings, numeric)


def read_frame(frame: "pd.DataFrame", options: SoundingOptions) -> FileSoundings:
    headings = [str(heading).strip() for heading in frame.columns]
    numeric = [place for place, dtype in enumerate(frame.dtypes) if dtype.kind in "iuf"]
    columns = _columns(headings, numeric, options)
    xyz = np.empty((len(frame), 3))
    for axis, place in enumerate(columns):
        try:
            xyz[:, axis] = frame.iloc[:, place].to_numpy(float, na_value=np.nan)
        except (TypeError, ValueError):
            raise FileError(
                f"The table's column {quoted(headings[place])} holds something other than numbers."
            ) from None
    known = np.isfinite(xyz[:, 0] + xyz[:, 1]) & ~is_no_data(xyz[:, 2])
    source = with_columns(FileSoundings(_IN_MESSAGES, xyz[known]), headings, len(headings), columns)
    if gaps := len(xyz) - len(source.values):
        source.notes.append(f"Passed over {counted(gaps, 'row')} with an empty cell or a no-data value.")
    return source
