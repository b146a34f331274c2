"""The kernel for grids. A disc is one span of cells in each row, so its cost grows with the radius, not its square.

Each row's spans are widened a cell at a time, with running totals, and handed to the rows above and below when they
reach the width that those need. A span's heights are measured from its own centre. Totals along a whole row would lose
digits on steep ground, and a level patch would then look rough.
"""

import numpy as np

from fieldkit.mbes.arithmetic.compiled import Array, kernel
from fieldkit.mbes.arithmetic.eigen import HIGH, LANES, LOW, SUMS, WIDTH, XX, XY, XZ, YY, YZ, ZZ, N, X, Y, Z, describe

_FAR = 1e30


def half_widths(reach: float, cell_x: float, cell_y: float) -> Array:
    """How many cells a disc covers on each side of its centre line, in its own row and in each row further off."""
    off = np.arange(int(reach / cell_y) + 1) * cell_y
    return np.asarray(np.sqrt(np.maximum(reach**2 - off**2, 0)) / cell_x).astype(np.int64)


@kernel
def _clear(sums: Array) -> None:
    for i in range(LOW):
        sums[i] = 0.0
    for i in range(LANES):
        sums[LOW + i], sums[HIGH + i] = _FAR, -_FAR


@kernel
def _widen(span: Array, centre: Array, z: Array, dx: float) -> None:
    """Add to each span the cell that lies dx from its centre."""
    for i in range(LANES):
        dz = z[i] - centre[i]
        held = 1.0 if dz == dz else 0.0
        span[LOW + i] = dz if dz < span[LOW + i] else span[LOW + i]
        span[HIGH + i] = dz if dz > span[HIGH + i] else span[HIGH + i]
        dz = dz if dz == dz else 0.0
        span[N + i] += held
        span[X + i] += held * dx
        span[XX + i] += held * dx * dx
        span[Z + i] += dz
        span[XZ + i] += dz * dx
        span[ZZ + i] += dz * dz


@kernel
def _add(disc: Array, span: Array, centre: Array, z: Array, dy: float) -> None:
    """Add spans to the discs of a row dy away, whose own heights are z."""
    for i in range(LANES):
        rise, n, sx = centre[i] - z[i], span[N + i], span[X + i]
        sz = span[Z + i] + n * rise
        disc[N + i] += n
        disc[X + i] += sx
        disc[Y + i] += n * dy
        disc[Z + i] += sz
        disc[XX + i] += span[XX + i]
        disc[XY + i] += sx * dy
        disc[XZ + i] += span[XZ + i] + sx * rise
        disc[YY + i] += n * dy * dy
        disc[YZ + i] += sz * dy
        disc[ZZ + i] += span[ZZ + i] + rise * (span[Z + i] + sz)
        low, high = span[LOW + i] + rise, span[HIGH + i] + rise
        disc[LOW + i] = low if low < disc[LOW + i] else disc[LOW + i]
        disc[HIGH + i] = high if high > disc[HIGH + i] else disc[HIGH + i]


@kernel
def _centres(row: Array, left: int, widest: int, centre: Array) -> None:
    """The height that each span is measured from. A gap borrows that of the nearest cell in its row."""
    for i in range(LANES):
        z, step = row[left + i], 0
        while z != z and step < widest:
            step += 1
            z = row[left + i - step]
            z = z if z == z else row[left + i + step]
        centre[i] = z if z == z else 0.0


@kernel
def grid_features(z: Array, slots: Array, halves: Array, cell_x: float, cell_y: float, out: Array, scale: int) -> None:
    """Describe each cell whose slot is not -1, into `out[slot, scale]`.

    `slots` is a whole number of LANES wide. `z` is the same cells with a margin all round, and NaN in its gaps.
    """
    rows, tall = len(slots), len(halves) - 1
    top, margin = (len(z) - rows) // 2, (z.shape[1] - slots.shape[1]) // 2
    ring = min(2 * tall + 1, rows)  # only the discs that are still open are held
    discs, span = np.empty((ring, SUMS)), np.empty(SUMS)
    centre, shapes, wanted = np.empty(LANES), np.empty(WIDTH * LANES), np.empty(rows, np.bool_)
    for start in range(0, slots.shape[1], LANES):
        left, open_discs = margin + start, 0
        for source in range(-tall, rows + tall):
            opening, closing = source + tall, source - tall
            if opening < rows:
                wanted[opening] = False
                for i in range(LANES):
                    wanted[opening] |= slots[opening, start + i] >= 0
                if wanted[opening]:
                    _clear(discs[opening % ring])
                    open_discs += 1
            if not open_discs:
                continue
            row, half = z[top + source], 0
            _clear(span)
            _centres(row, left, halves[0], centre)
            _widen(span, centre, row[left:], 0.0)
            for off in range(tall, -1, -1):
                while half < halves[off]:
                    half += 1
                    _widen(span, centre, row[left - half :], -half * cell_x)
                    _widen(span, centre, row[left + half :], half * cell_x)
                for target in range(source - off, source + off + 1, max(2 * off, 1)):
                    if 0 <= target < rows and wanted[target]:
                        _add(discs[target % ring], span, centre, z[top + target, left:], (target - source) * cell_y)
            if closing >= 0 and wanted[closing]:
                describe(discs[closing % ring], slots[closing, start:], shapes, out, scale)
                open_discs -= 1
