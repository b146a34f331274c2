import numpy as np

from fieldkit.writers.plots import correlation_figure, label_points, new_figure
from tests.conftest import colliding_labels


def crowded():
    figure = new_figure()
    axes = figure.subplots()
    xs, ys = np.random.default_rng(1).normal(size=(2, 40)) ** 3
    axes.scatter(xs, ys)
    return figure, axes, xs, ys


def test_labels_of_crowded_points_do_not_collide():
    figure, axes, xs, ys = crowded()
    label_points(axes, xs, ys, [f"Site ${n}$" for n in range(40)])
    assert colliding_labels(figure) == []
    assert axes.texts[0].get_text() == r"Site \$0\$"
    assert 10 < len(axes.texts) < 40


def test_labels_put_on_their_points_are_found_to_collide():
    figure, axes, xs, ys = crowded()
    for x, y in zip(xs, ys, strict=True):
        axes.annotate("Site", (x, y))
    assert ("Site", "Site") in colliding_labels(figure)


def test_labels_keep_off_the_markers():
    axes = new_figure(4, 3).subplots()
    xs = ys = np.arange(5) * 0.04 + 0.4
    axes.scatter(xs, ys, 100)
    axes.set(xlim=(0, 1), ylim=(0, 1))
    label_points(axes, xs, ys, "abcde")
    radius = 5 * axes.figure.dpi / 72
    centres = axes.transData.transform(np.column_stack([xs, ys]))
    assert len(axes.texts) == 5
    for box in (text.get_window_extent() for text in axes.texts):
        assert np.linalg.norm(centres.clip(box.p0, box.p1) - centres, axis=1).min() >= radius


def test_correlations_are_the_lower_half_with_positive_ones_blue():
    matrix = np.array([[1, 0.9, -0.2], [0.9, 1, np.nan], [-0.2, np.nan, 1]])
    axes = correlation_figure(matrix, "abc", "r", outlined_from=0.7).axes[0]
    red, _, blue, _ = axes.images[0].to_rgba(0.9)
    assert ([text.get_text() for text in axes.texts], len(axes.patches), blue > red) == (["0.90", "-0.20"], 1, True)
