"""The two kernels, against published values, a brute force and each other. All beds here are constructed."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fieldkit.mbes.arithmetic.eigen import FEATURES
from fieldkit.mbes.arithmetic.features import all_features, at_edge, column, features_at, has_features
from fieldkit.mbes.arithmetic.layout import as_grid, gridded, scattered_spacing
from fieldkit.mbes.arithmetic.soundings import Cloud, Frame, Grid


def grid_of(z, cell_x=1.0, cell_y=1.0, north=0.0):
    return Grid(np.asarray(z, float), Frame(0.0, north, cell_x, cell_y, *np.shape(z)))


def points_of(soundings):
    return np.concatenate([xyz for _, xyz in soundings.in_input_order(1000)])


def as_cloud(grid):
    return Cloud.of(points_of(grid), grid.spacing)


KERNELS = pytest.mark.parametrize("held", [lambda grid: grid, as_cloud], ids=["grid", "binned"])


def brute_force(xyz, point, radius):
    d = xyz - point
    d = d[np.hypot(d[:, 0], d[:, 1]) <= radius * (1 + 1e-9)]
    values, vectors = np.linalg.eigh(np.cov(d.T, bias=True))
    (l3, l2, l1), (e3, e2, e1), m = values / values.sum(), vectors.T, d.mean(axis=0)
    low, high = d[:, 2].min(), d[:, 2].max()
    shape = [np.cbrt(l1 * l2 * l3), -sum(n * np.log(n) for n in (l1, l2, l3)), (l1 - l3) / l1, (l2 - l3) / l1]
    moments = [abs(m @ e1), abs(m @ e2), np.mean((d @ e1) ** 2), np.mean((d @ e2) ** 2)]
    rest = [high - low, -low, high, -m @ e3 * np.sign(e3[2]), np.hypot(*m[:2])]
    return [len(d), values.sum(), *shape, (l1 - l2) / l1, l3, l3 / l1, 1 - abs(e3[2]), *moments, *rest]


def assert_close(found, expected):
    np.testing.assert_allclose(found, expected, rtol=1e-6, atol=1e-7)


SPIKE = np.pad([[1.0]], 4)
BEDS = {
    "level": (SPIKE * 0, [2.153846, 0, 0.693147, 1, 1, 0, 0, 0, 0, 0, 0, 1.076923, 1.076923, 0, 0, 0]),
    "slope": (
        SPIKE * 0 + 0.5 * np.arange(9),
        [2.423077, 0, 0.686962, 1, 0.8, 0.2, 0, 0, 0.105573, 0, 0, 1.346154, 1.076923, 2, 1, 1],
    ),
    "spike": (
        SPIKE,
        [2.224852, 0.195548, 0.812362, 0.934066, 0.934066, 0, 0.031915, 0.065934, 0, 0, 0, 1.076923, 1.076923, 1, 1, 0],
    ),
}


@KERNELS
@pytest.mark.parametrize("bed", BEDS)
def test_known_beds(held, bed):
    z, expected = BEDS[bed]
    assert all_features(held(grid_of(z - 20.3)), [2])[40, 0, :17] == pytest.approx([13, *expected], abs=1e-6)


@KERNELS
def test_full_discs_keep_the_nodes_on_the_circle(held):
    features = all_features(held(grid_of(np.zeros((41, 41)), 0.1, 0.1, north=9_400_000.0)), [0.2, 0.5, 1, 2])
    assert column(features, "n")[20 * 41 + 20].tolist() == [13, 81, 317, 1257]


def test_by_products_are_roughness_slope_and_height_above_the_plane():
    spike, slope = (all_features(grid_of(BEDS[bed][0]), [2])[40, 0] for bed in ("spike", "slope"))
    assert (column(spike, "roughness"), column(spike, "offset")) == pytest.approx((12**0.5 / 13, 12 / 13))
    assert column(slope, "slope") == pytest.approx(np.degrees(np.arctan(0.5)))


@settings(max_examples=25)
@given(st.integers(0, 1000), st.sampled_from([0.01, 1, 5, 300]), st.floats(2, 30))
def test_scattered_points_match_a_brute_force(seed, relief, radius):
    random = np.random.default_rng(seed)
    xyz = random.random((1500, 3)) * (20, 12, relief) + (600_000, 5_400_000, -900)
    features = all_features(Cloud.of(xyz, 0.1), [radius])  # a spacing this small makes several tiles
    for n in random.choice(len(xyz), 8):
        assert_close(features[n, 0], brute_force(xyz, xyz[n], radius))


@pytest.mark.parametrize("cells", [(1.0, 1.0), (0.7, 1.3)])
def test_the_kernels_agree_across_tiles_gaps_and_origins(cells):
    random = np.random.default_rng(1)
    z = random.normal(size=(140, 270)) * 0.05 + 3 * np.arange(270) - 2000
    z[random.random(z.shape) < 0.2] = z[50:90, 100:140] = np.nan
    grid, radii = grid_of(z, *cells), [2, 9.5]
    features, xyz = all_features(grid, radii), points_of(grid)
    assert_close(all_features(as_cloud(grid), radii), features)
    assert_close(all_features(as_cloud(grid_of(z, *cells, north=5_400_000.0)), radii), features)
    seams = grid.numbers_in(slice(126, 130), slice(254, 258))
    for n in seams[seams >= 0]:
        assert_close(features[n, 1], brute_force(xyz, xyz[n], 9.5))
    # Cutting rows and columns off moves every seam.
    cut = grid_of(z[13:, 37:], *cells)
    inner, same = cut.numbers_in(slice(15, 127), slice(15, 233)), grid.numbers_in(slice(28, 140), slice(52, 270))
    np.testing.assert_array_equal(all_features(cut, radii)[inner[inner >= 0]], features[same[same >= 0]])


@KERNELS
def test_a_level_shelf_beside_a_cliff_has_no_roughness(held):
    z = np.where(np.arange(120) < 60, -1987.3, -12.7) + np.zeros((9, 1))
    assert all_features(held(grid_of(z)), [2])[4 * 120 + 100, 0, 1:17] == pytest.approx(BEDS["level"][1], abs=1e-6)


@KERNELS
def test_chosen_soundings_get_the_same_features_as_all(held):
    soundings = held(grid_of(np.random.default_rng(2).random((150, 150))))
    chosen = np.array([22_000, 7, 7, 12_345])
    numbers = chosen if soundings.order is None else soundings.order[chosen]
    assert_close(features_at(soundings, numbers, [2, 5]), all_features(soundings, [2, 5])[chosen])


@pytest.mark.parametrize(
    ("xyz", "described"),
    [
        ([(0, 0, 0), (1, 0, 0), (0, 1, 0), (1, 1, 1), (2, 1, 0)], False),
        ([(0, 0, 0), (1, 0, 0), (0, 1, 0), (1, 1, 1), (2, 1, 0), (1, 2, 0)], True),
        ([(n, 2 * n, -n) for n in range(9)], False),
        ([(1, 1, 1)] * 9, False),
    ],
    ids=["five", "six", "a line", "one place"],
)
def test_thin_neighbourhoods_keep_their_rows_but_have_no_features(xyz, described):
    features = all_features(Cloud.of(np.array(xyz, float), 1), [50])
    assert column(features, "n").ravel().tolist() == [len(xyz)] * len(xyz)
    assert has_features(features).tolist() == [described] * len(xyz)
    assert np.isnan(features[0, 0, 1:17]).sum() == (0 if described else len(FEATURES))


@KERNELS
def test_the_edge_flag_covers_clipped_discs(held):
    soundings = held(grid_of(np.zeros((41, 41))))
    flags = at_edge(soundings, all_features(soundings, [2, 10]), [2, 10]).reshape(41, 41)[20]
    assert flags[:6].all()
    assert not flags[8:33].any()


def test_spacing_counts_only_the_covered_area():
    patch = np.random.default_rng(0).random((10_000, 3)) * 50  # four soundings to the square metre
    assert scattered_spacing(np.vstack([patch, patch + 400])) == pytest.approx(0.5, rel=0.1)


def test_a_grid_is_recognised_through_rounding_gaps_and_shuffling():
    random = np.random.default_rng(0)
    xyz = points_of(grid_of(random.random((40, 50)), 5.001323, 5.001323, north=4_678_425.382))
    xyz = random.permutation(xyz)[:1700].round(2)
    grid = as_grid(xyz)
    assert grid.frame.cell_x == grid.frame.cell_y == pytest.approx(5.001323, abs=1e-3)
    assert np.abs(points_of(grid) - xyz).max() < 0.03


def test_points_rounded_to_the_centimetre_are_not_a_grid():
    assert as_grid((np.random.default_rng(0).random((5000, 3)) * 5).round(2)) is None


def test_gridding_takes_the_median_of_each_cell():
    grid = gridded(np.array([(0.1, 0.5, 1), (0.2, 0.5, 2), (0.3, 0.5, 90), (2.5, 0.5, 3), (2.6, 0.5, 4)]), 1)
    assert points_of(grid).tolist() == [[0.5, 0.5, 2], [2.5, 0.5, 3.5]]
