"""Values of z that are kept, but are worth a look."""

import math

import numpy as np

from fieldkit.mbes.readers.common import FileSoundings
from fieldkit.survey.wording import counted

_SAMPLE = 20_000
_FEWEST = 10
_LEAST_SPIKE_M = 5
_SPIKE_RANGES = 3


def unusual_heights(source: FileSoundings, low: float, high: float) -> list[str]:
    """Spikes, and zeros that may stand for gaps. `low` and `high` are the extremes of z, in metres."""
    heights = source.heights
    step = math.ceil((heights.size / _SAMPLE) ** (1 / heights.ndim))
    sample = heights[::step, ::step] if source.frame else heights[::step]
    others = np.sort(sample[~np.isnan(sample) & (sample != 0)])
    if len(others) < _FEWEST:
        return []
    spare = math.ceil(len(others) / 100)
    bottom, top = float(others[spare]), float(others[-1 - spare])
    unit, name, found = source.z_unit, source.path.name, []
    rest = f"most lie from {bottom / unit.size:.6g} to {top / unit.size:.6g} {unit.name}"
    if 0 in (low, high) and min(abs(bottom), abs(top)) > 1:
        zeros = counted(int(np.count_nonzero(heights == 0)), "sounding")
        found.append(f"{name} has {zeros} with a z of exactly 0, which may stand for a gap; {rest}.")
    margin = max(_SPIKE_RANGES * (top - bottom), _LEAST_SPIKE_M)
    if low < bottom - margin or high > top + margin:
        spikes = heights[((heights < bottom - margin) | (heights > top + margin)) & (heights != 0)]
        if len(spikes):
            furthest = spikes[np.abs(spikes - bottom).argmax()] / unit.size
            found.append(f"{name} has {counted(len(spikes), 'outlying sounding')}, as far as {furthest:.6g}; {rest}.")
    return found
