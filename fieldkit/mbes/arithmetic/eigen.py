"""From the sums over a neighbourhood to its 16 features (Hackel, Wegner and Schindler 2016).

With d = neighbour - sounding, a kernel gathers the count, the sums of d and of its products, and the lowest and highest
dz. It does so for LANES soundings at a time, in one flat array with a run of LANES for each quantity. Fixed offsets
and arithmetic without branches let the compiler take several soundings in each instruction.
"""

import math

import numpy as np

from fieldkit.mbes.arithmetic.compiled import Array, inlined, kernel

FEATURES = (
    "sum",
    "omnivariance",
    "eigenentropy",
    "anisotropy",
    "planarity",
    "linearity",
    "surface_variation",
    "sphericity",
    "verticality",
    "moment1_e1",
    "moment1_e2",
    "moment2_e1",
    "moment2_e2",
    "vertical_range",
    "height_above_min",
    "height_below_max",
)
# `offset` is the height above the fitted plane; `drift` is the horizontal distance to the neighbours' centre.
COLUMNS = ("n", *FEATURES, "offset", "drift")
WIDTH = len(COLUMNS)
FEWEST_NEIGHBOURS = 6
LANES = 64
N, X, Y, Z, XX, XY, XZ, YY, YZ, ZZ, LOW, HIGH, SUMS = range(0, 13 * LANES, LANES)

_ON_A_LINE = 1e-6  # a middle eigenvalue under this share of the sum
_ROUND_OFF = 2e-15  # the cube root would turn this share into an omnivariance of 1e-5

Vector = tuple[float, float, float]
Matrix = tuple[Vector, Vector, Vector]


@inlined
def _dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@inlined
def _cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@inlined
def _times(c: Matrix, v: Vector) -> Vector:
    return _dot(c[0], v), _dot(c[1], v), _dot(c[2], v)


@inlined
def _less(c: Matrix, value: float) -> Matrix:
    """C - value * I."""
    return (c[0][0] - value, c[0][1], c[0][2]), (c[1][0], c[1][1] - value, c[1][2]), (c[2][0], c[2][1], c[2][2] - value)


@inlined
def _longer(a: Vector, b: Vector) -> Vector:
    return a if _dot(a, a) >= _dot(b, b) else b


@inlined
def _lone_eigenvalue(c: Matrix) -> float:
    """The eigenvalue farthest from the other two, for a trace of 1. The cubic gives only this one accurately."""
    b = _less(c, 1 / 3)
    p = math.sqrt((_dot(b[0], b[0]) + _dot(b[1], b[1]) + _dot(b[2], b[2])) * (1 / 6))
    r = _dot(b[0], _cross(b[1], b[2])) / (2 * p * p * p + 1e-300)
    size = min(abs(r), 1.0)
    # t = cos(arccos(size) / 3) is the root of 4t^3 - 3t = size. This start is within 1e-4, so two steps finish it.
    t = 0.86609 + size * (0.16521 + size * (-0.04063 + size * 0.00937))
    t -= (t * (4 * t * t - 3) - size) / (12 * t * t - 3)
    t -= (t * (4 * t * t - 3) - size) / (12 * t * t - 3)
    return 1 / 3 + math.copysign(2 * p * t, r)


@inlined
def _eigenvector(c: Matrix, value: float) -> Vector:
    a, b, d = _less(c, value)
    upright = (0.0, 0.0, 1e-100)  # wins only when all three eigenvalues are equal, and any direction will do
    v = _longer(_longer(_cross(a, b), _cross(a, d)), _longer(_cross(b, d), upright))
    scale = 1 / math.sqrt(_dot(v, v))
    return v[0] * scale, v[1] * scale, v[2] * scale


@inlined
def _other_two(c: Matrix, v: Vector) -> tuple[float, float, Vector]:
    """The larger and smaller eigenvalues in the plane normal to v, and the vector of the larger."""
    sign = math.copysign(1.0, v[2])
    k = -1 / (sign + v[2])
    u = (1 + sign * v[0] * v[0] * k, sign * v[0] * v[1] * k, -sign * v[0])
    w = _cross(v, u)
    cu = _times(c, u)
    uu, uw, ww = _dot(u, cu), _dot(w, cu), _dot(w, _times(c, w))
    half = (uu - ww) / 2
    gap = math.sqrt(half * half + uw * uw)
    most = gap + abs(half) + 1e-100
    scale = 1 / math.sqrt(most * most + uw * uw)
    i, j = (most * scale, uw * scale) if half >= 0 else (uw * scale, most * scale)
    return (uu + ww) / 2 + gap, (uu + ww) / 2 - gap, (i * u[0] + j * w[0], i * u[1] + j * w[1], i * u[2] + j * w[2])


@kernel
def _shapes(sums: Array, shapes: Array) -> None:
    """Fill a run of `shapes` for each of COLUMNS. The two that need logarithms are left holding L1 and L2."""
    for i in range(LANES):
        each = 1 / sums[N + i]
        m = (sums[X + i] * each, sums[Y + i] * each, sums[Z + i] * each)
        xx, yy = sums[XX + i] * each - m[0] * m[0], sums[YY + i] * each - m[1] * m[1]
        zz, xy = sums[ZZ + i] * each - m[2] * m[2], sums[XY + i] * each - m[0] * m[1]
        xz, yz = sums[XZ + i] * each - m[0] * m[2], sums[YZ + i] * each - m[1] * m[2]
        total = xx + yy + zz
        s = 1 / total
        c = ((xx * s, xy * s, xz * s), (xy * s, yy * s, yz * s), (xz * s, yz * s, zz * s))
        v = _eigenvector(c, _lone_eigenvalue(c))
        lone = _dot(v, _times(c, v))
        larger, smaller, u = _other_two(c, v)
        w = _cross(v, u)
        first = lone > 1 / 3
        l1, l2, l3 = (lone, larger, smaller) if first else (larger, smaller, lone)
        m1, m2, m3 = (_dot(m, v), _dot(m, u), _dot(m, w)) if first else (_dot(m, u), _dot(m, w), _dot(m, v))
        up = w[2] if first else v[2]
        l3 = l3 if l3 > _ROUND_OFF else 0.0
        per_l1 = 1 / l1
        shapes[i] = sums[N + i]
        shapes[1 * LANES + i] = total
        shapes[2 * LANES + i] = l1
        shapes[3 * LANES + i] = l2
        shapes[4 * LANES + i] = (l1 - l3) * per_l1
        shapes[5 * LANES + i] = max(l2 - l3, 0.0) * per_l1
        shapes[6 * LANES + i] = max(l1 - l2, 0.0) * per_l1
        shapes[7 * LANES + i] = l3
        shapes[8 * LANES + i] = l3 * per_l1
        shapes[9 * LANES + i] = max(1 - abs(up), 0.0)
        shapes[10 * LANES + i] = abs(m1)
        shapes[11 * LANES + i] = abs(m2)
        shapes[12 * LANES + i] = l1 * total + m1 * m1
        shapes[13 * LANES + i] = l2 * total + m2 * m2
        shapes[14 * LANES + i] = sums[HIGH + i] - sums[LOW + i]
        shapes[15 * LANES + i] = abs(sums[LOW + i])
        shapes[16 * LANES + i] = abs(sums[HIGH + i])
        shapes[17 * LANES + i] = -m3 * math.copysign(1.0, up)
        shapes[18 * LANES + i] = math.sqrt(m[0] * m[0] + m[1] * m[1])


@kernel
def describe(sums: Array, slots: Array, shapes: Array, out: Array, scale: int) -> None:
    """Write each lane's COLUMNS to `out[slot, scale]`. A slot of -1 is not wanted. `shapes` is working space."""
    _shapes(sums, shapes)
    for i in range(LANES):
        slot = slots[i]
        if slot < 0:
            continue
        for column in range(WIDTH):
            out[slot, scale, column] = shapes[column * LANES + i]
        l1, l2, l3 = shapes[2 * LANES + i], shapes[3 * LANES + i], shapes[7 * LANES + i]
        if shapes[i] >= FEWEST_NEIGHBOURS and shapes[LANES + i] > 0 and l2 >= _ON_A_LINE:
            log1, log2, log3 = math.log(l1), math.log(l2), math.log(l3) if l3 > 0 else 0.0
            out[slot, scale, 2] = math.exp((log1 + log2 + log3) * (1 / 3)) if l3 > 0 else 0.0
            out[slot, scale, 3] = -(l1 * log1 + l2 * log2 + l3 * log3)
        else:
            for column in range(1, WIDTH - 1):
                out[slot, scale, column] = np.nan
