import numpy as np

from fieldkit.writers.plots import label_points, new_figure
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
