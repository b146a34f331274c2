"""The kernel for scattered soundings. They are sorted into square bins, so that no neighbour list is ever built."""

import math

import numpy as np

from fieldkit.mbes.arithmetic.compiled import Array, finite_kernel, higher, kernel, lower
from fieldkit.mbes.arithmetic.eigen import HIGH, LANES, LOW, SUMS, WIDTH, XX, XY, XZ, YY, YZ, ZZ, N, X, Y, Z, describe

_PAD = 8  # candidates come in whole multiples of this, so that the vector loop leaves no remainder


@kernel
def extent(xyz: Array) -> tuple[float, float, float, float]:
    """West, south, east and north."""
    west, south, east, north = xyz[0, 0], xyz[0, 1], xyz[0, 0], xyz[0, 1]
    for i in range(len(xyz)):
        west, east = min(west, xyz[i, 0]), max(east, xyz[i, 0])
        south, north = min(south, xyz[i, 1]), max(north, xyz[i, 1])
    return west, south, east, north


@kernel
def sort_into_bins(xyz: Array, west: float, north: float, side: float, rows: int, columns: int) -> tuple[Array, ...]:
    """The points bin by bin from the north-west, where each point went, and where each bin starts."""
    places = np.empty(len(xyz), np.int64)
    starts = np.zeros(rows * columns + 2, np.int64)
    for i in range(len(xyz)):
        places[i] = int((north - xyz[i, 1]) / side) * columns + int((xyz[i, 0] - west) / side)
        starts[places[i] + 2] += 1
    for i in range(2, len(starts)):
        starts[i] += starts[i - 1]
    ordered = np.empty((len(xyz), 3))
    for i in range(len(xyz)):
        cursor = places[i] + 1
        place = places[i] = starts[cursor]
        starts[cursor] += 1
        ordered[place, 0], ordered[place, 1], ordered[place, 2] = xyz[i, 0], xyz[i, 1], xyz[i, 2]
    return ordered, places, starts[:-1]


@finite_kernel
def _scan(near: Array, count: int, x: float, y: float, z: float, reach: float, sums: Array, lane: int) -> None:
    n = sx = sy = sz = xx = xy = xz = yy = yz = zz = low = high = 0.0
    for k in range(count):
        dx, dy, dz = near[0, k] - x, near[1, k] - y, near[2, k] - z
        inside = 1.0 if dx * dx + dy * dy <= reach * reach else 0.0
        dx, dy, dz = dx * inside, dy * inside, dz * inside
        n, sx, sy, sz = n + inside, sx + dx, sy + dy, sz + dz
        xx, xy, xz = xx + dx * dx, xy + dx * dy, xz + dx * dz
        yy, yz, zz = yy + dy * dy, yz + dy * dz, zz + dz * dz
        low, high = lower(low, dz), higher(high, dz)
    sums[N + lane], sums[X + lane], sums[Y + lane], sums[Z + lane] = n, sx, sy, sz
    sums[XX + lane], sums[XY + lane], sums[XZ + lane] = xx, xy, xz
    sums[YY + lane], sums[YZ + lane], sums[ZZ + lane] = yy, yz, zz
    sums[LOW + lane], sums[HIGH + lane] = low, high


@kernel
def _gather(points: Array, starts: Array, columns: int, bin_: int, bins_out: int, reach: float, near: Array) -> int:
    """Copy into `near` all that could be within reach of a point in this bin. Each row of bins is one run."""
    west, south, east, north = extent(points[starts[bin_] : starts[bin_ + 1]])
    row, column = divmod(bin_, columns)
    left, right, count = max(column - bins_out, 0), min(column + bins_out + 1, columns), 0
    for other in range(max(row - bins_out, 0), min(row + bins_out + 1, (len(starts) - 1) // columns)):
        run = points[starts[other * columns + left] : starts[other * columns + right]]
        for k in range(len(run)):
            x, y = run[k, 0], run[k, 1]
            dx, dy = x - min(max(x, west), east), y - min(max(y, south), north)
            near[0, count], near[1, count], near[2, count] = x, y, run[k, 2]
            count += dx * dx + dy * dy <= reach * reach
    while count % _PAD:
        near[0, count], near[1, count], near[2, count] = east + 2 * reach, north, 0.0
        count += 1
    return count


@kernel
def binned_features(xyz: Array, slots: Array, reach: float, out: Array, scale: int) -> None:
    """Describe each point whose slot is not -1, into `out[slot, scale]`."""
    west, south, east, north = extent(xyz)
    # A third of the radius, but never more bins than points, however far apart they lie.
    side = max(reach / 2.999, 2 * max(east - west, north - south) / math.sqrt(len(xyz)))
    rows, columns = int((north - south) / side) + 1, int((east - west) / side) + 1
    points, places, starts = sort_into_bins(xyz, west, north, side, rows, columns)
    wanted = np.empty(len(xyz), np.int64)
    for i in range(len(xyz)):
        wanted[places[i]] = slots[i]
    near, sums, shapes = np.empty((3, len(xyz) + _PAD)), np.ones(SUMS), np.empty(WIDTH * LANES)
    waiting, lane = np.empty(LANES, np.int64), 0
    for bin_ in range(rows * columns):
        count = 0
        for i in range(starts[bin_], starts[bin_ + 1]):
            if wanted[i] < 0:
                continue
            if count == 0:
                count = _gather(points, starts, columns, bin_, int(reach / side) + 1, reach, near)
            _scan(near, count, points[i, 0], points[i, 1], points[i, 2], reach, sums, lane)
            waiting[lane] = wanted[i]
            lane += 1
            if lane == LANES:
                describe(sums, waiting, shapes, out, scale)
                lane = 0
    for unused in range(lane, LANES):
        waiting[unused] = -1
    describe(sums, waiting, shapes, out, scale)
