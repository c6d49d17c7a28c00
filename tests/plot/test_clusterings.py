import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from scipy.sparse import csr_array
from scipy.spatial.distance import pdist
from scipy.stats import zscore

import cfuzzy as cf
from cfuzzy.plot._style import NEUTRAL, PALETTE

rng = np.random.default_rng(0)
X = np.repeat([[0, 0, 0], [6, 0, 3], [0, 6, 9]], 10, 0) + rng.normal(size=(30, 3))
NAMES = [r"$\nonsense$", "_b", "$5 to $9"]  # The first fails if it is read as a formula.
FRAME = pd.DataFrame(X, columns=NAMES)
FIT = cf.fcm(FRAME, 3)


def offsets(ax, index=0):
    points = np.asarray(ax.collections[index].get_offsets())
    return points[np.lexsort(points.T)]


def ticks(axis):
    return [label.get_text() for label in axis.get_ticklabels()]


def test_matplotlib_is_imported_on_first_use():
    code = "import sys, cfuzzy as cf; assert 'matplotlib' not in sys.modules; cf.plot.clusters"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize(
    "draw",
    [
        lambda ax: cf.plot.clusters(X, FIT, ax=ax),
        lambda ax: cf.plot.memberships(FIT, ax=ax),
        lambda ax: cf.plot.profiles(X, FIT, 0, ax=ax),
        lambda ax: cf.plot.convergence(FIT, ax=ax),
    ],
)
def test_given_axes_are_used_and_returned(draw):
    ax = Figure().subplots()
    assert draw(ax) is ax and ax.has_data()


def test_chosen_features_are_matched_by_name():
    ax = cf.plot.clusters(FRAME[NAMES[::-1]], FIT, features=[NAMES[2], 0])
    assert (ax.get_xlabel(), ax.get_ylabel()) == (NAMES[2], NAMES[0])
    np.testing.assert_array_equal(offsets(ax), X[:, [2, 0]][X[:, 0].argsort()])
    np.testing.assert_array_equal(ax.collections[-1].get_offsets(), FIT.centers[:, [2, 0]])


@pytest.mark.parametrize(("shape", "scale"), [((30, 5), 1), ((6, 40), 1), ((30, 5), 1e160)])
def test_principal_components_match_the_svd(shape, scale):
    rows = rng.normal(size=shape)
    ax = cf.plot.clusters(rows * scale, cf.fcm(rows * scale, 2, 1.1))
    left, singular, _ = np.linalg.svd(rows - rows.mean(0), full_matrices=False)
    expected = np.sort(np.abs(left[:, :2] * singular[:2]), 0)
    np.testing.assert_allclose(np.sort(np.abs(offsets(ax)), 0) / scale, expected, atol=1e-9)
    assert f"{singular[0] ** 2 / (singular**2).sum():.0%}" in ax.get_xlabel()


@pytest.mark.parametrize(("scale", "axis"), [("z-score", 0), ("rows", 1)])
def test_pictures_apply_the_scale(scale, axis):
    rows, scaled = X * [1, 100, 1], zscore(X * [1, 100, 1], axis)
    fit, plain = cf.fcm(rows, 3, scale=scale), cf.fcm(scaled, 3)
    expected = offsets(cf.plot.clusters(scaled, plain))
    np.testing.assert_allclose(offsets(cf.plot.clusters(rows, fit)), expected, atol=1e-9)
    drawn = np.array(cf.plot.profiles(rows, fit, 0).collections[0].get_segments())[:, :, 1]
    np.testing.assert_allclose(np.sort(drawn, 0), np.sort(scaled[fit.labels == 0], 0))
    picked = offsets(cf.plot.clusters(rows, fit, features=[0, 1]))[:, 1]
    np.testing.assert_allclose(picked, np.sort((scaled if axis else rows)[:, 1]))


def test_categories_are_features():
    frame = FRAME.assign(plan=np.repeat(["a", "b"], 15))
    fit = cf.fcm(frame, 2, scale="z-score", categorical="auto")
    assert ticks(cf.plot.profiles(frame, fit, 0).xaxis) == [*NAMES, "plan=a", "plan=b"]
    assert len(offsets(cf.plot.clusters(frame, fit))) == 30


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_sparse_rows_are_drawn_as_dense_ones(metric):
    counts = np.random.default_rng(0).poisson(0.02 + np.eye(3).repeat(30, 1).repeat(10, 0))
    rows, fit = csr_array(counts), cf.fcm(counts, 3, 1.2, metric=metric)
    for features in None, [0, 40]:
        found, expected = (cf.plot.clusters(r, fit, features=features) for r in (rows, counts))
        np.testing.assert_allclose(offsets(found), offsets(expected), atol=1e-9)
    leading = ticks(cf.plot.profiles(rows, fit, fit.labels[0]).xaxis)
    assert len(leading) == 15 and max(map(int, leading)) < 30


def test_shade_follows_membership():
    fit = cf.fcm([0, 0, 10, 10], 2)
    ax = cf.plot.clusters([0, 5, 10], fit)
    points = ax.collections[0]
    order = points.get_offsets()[:, 0].argsort()
    np.testing.assert_allclose(points.get_offsets()[order, 1], [1, 0.5, 1], atol=1e-6)
    expected = [to_rgb(PALETTE[0]), NEUTRAL, to_rgb(PALETTE[1])]
    np.testing.assert_allclose(points.get_facecolors()[order, :3], expected, atol=1e-6)


def test_gaps_and_outliers():
    rows = np.vstack([X, [np.nan, 0, 0], [np.nan] * 3, [90, 90, 90]])
    ax = cf.plot.clusters(rows, cf.fcm(rows, 3, missing="ignore", noise=6))
    assert (len(offsets(ax, 0)), len(offsets(ax, 1))) == (31, 1)


@pytest.mark.parametrize("metric", ["manhattan", "cosine", "mahalanobis", "precomputed"])
def test_other_metrics(metric):
    rows = np.linalg.norm(X[:, None] - X, axis=2) if metric == "precomputed" else X
    assert len(offsets(cf.plot.clusters(rows, cf.fcm(rows, 3, metric=metric)))) == 30


def test_many_rows_are_thinned_but_a_lone_one_stays():
    rows = np.vstack([rng.normal(size=(100_000, 2)), [[40, -30]]])
    points = offsets(cf.plot.clusters(rows, cf.fcm(rows[:100], 2)))
    assert 1000 < len(points) < 20_000 and [40, -30] in points.tolist()


def test_memberships_are_stacked_in_order():
    U = pd.DataFrame([[0.2, 0.8], [0.6, 0.4], [0.9, 0.1]], index=NAMES)
    ax = cf.plot.memberships(U)
    assert ticks(ax.xaxis) == NAMES[::-1]
    first = ax.collections[0].get_paths()[0]
    for x, share in enumerate([0.9, 0.6, 0.2]):
        assert first.contains_point((x, share - 0.01)) and not first.contains_point(
            (x, share + 0.01)
        )
    assert ticks(cf.plot.memberships(U, sort=False).xaxis) == NAMES


def test_many_memberships_are_averaged():
    ax = cf.plot.memberships(np.tile([[1.0, 0], [0, 1]], (50_000, 1)), sort=False)
    vertices = ax.collections[0].get_paths()[0].vertices
    assert len(vertices) < 5000 and vertices[:, 1].max() == 0.5


def test_profiles_put_the_strongest_rows_on_top():
    panels = cf.plot.profiles(FRAME, FIT, threshold=0.9)
    for core, panel in zip(FIT.cores(0.9), panels, strict=True):
        drawn = np.array(panel.collections[0].get_segments())[:, :, 1]
        np.testing.assert_array_equal(drawn, X[core[::-1]])
        assert ticks(panel.xaxis) == NAMES
    assert not cf.plot.profiles(X, FIT, 0, threshold=1).collections[0].get_segments()


def test_profiles_of_many_features_show_those_that_set_a_cluster_apart():
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(20, 300))
    rows[:10, [200, 7]] += [30, -20]
    fit = cf.fcm(rows, 2)
    ax = cf.plot.profiles(rows, fit, fit.labels[0])
    shown = list(map(int, ticks(ax.xaxis)))
    assert (len(shown), shown[0], shown[-1]) == (15, 200, 7)
    np.testing.assert_allclose(ax.lines[-1].get_ydata(), fit.centers[fit.labels[0], shown])


def test_profiles_of_spectra_are_whole():
    waves = np.sin(np.linspace(0, 9, 300) + np.arange(20)[:, None] // 10)
    rows = waves + np.random.default_rng(0).normal(0, 0.1, waves.shape)
    fit = cf.fcm(rows, 2)
    np.testing.assert_allclose(cf.plot.profiles(rows, fit, 0).lines[-1].get_ydata(), fit.centers[0])


def test_long_names_leave_profiles_their_height():
    panels = cf.plot.profiles(X, cf.fcm(X, 4), names=[f"{name:_<40}" for name in NAMES])
    figure = panels[0].figure
    figure.draw_without_rendering()
    assert all(panel.get_position().height * figure.get_figheight() > 2 for panel in panels)


def test_convergence():
    fit = cf.fcm(X, 3, init="random")
    drawn = np.concatenate([line.get_ydata() for line in cf.plot.convergence(fit).lines])
    np.testing.assert_allclose(drawn, fit.history / fit.objective - 1, atol=1e-12)


def test_stability():
    result = cf.stability(X, cf.fcm(X, 4), 12)
    points, means = cf.plot.stability(result).collections
    np.testing.assert_array_equal(points.get_offsets()[:, 1], result.resamples.ravel())
    np.testing.assert_array_equal(np.array(means.get_segments())[:, 0, 1], result.jaccard)


def test_overlap_joins_the_halves_of_a_split_cluster():
    rows = np.vstack([rng.normal(size=(200, 2)), rng.normal(30, 0.3, (50, 2))])
    fit = cf.fcm(rows, 3)
    links, centers = cf.plot.overlap(fit).collections
    np.testing.assert_allclose(links.get_segments(), [centers.get_offsets()[:2]])
    np.testing.assert_allclose(pdist(centers.get_offsets()), pdist(fit.centers))
    for c in 1, 2:
        assert "No two" in cf.plot.overlap(cf.fcm(rows[:, 0], c)).get_title()


def test_validity():
    selection = cf.select_clusters(X, range(2, 6))
    ax = cf.plot.validity(selection, "xie_beni")
    np.testing.assert_array_equal(ax.lines[0].get_ydata(), selection.table["xie_beni"])
    assert offsets(ax, -1)[0, 0] == 3 and "lower is better" in ax.get_ylabel()
    assert len(cf.plot.validity(cf.select_clusters(X, [2, 3], m=[1.5, 2])).lines) == 2


@pytest.mark.parametrize("memberships", [True, False])
def test_segmentation(memberships):
    volume = np.zeros((3, 4, 6))
    volume[:, :, 3:] = 1
    mask = np.ones(volume.shape, bool)
    mask[1, 0, 0] = False
    result = cf.segment(volume, 2, mask, spatial=0, memberships=memberships)
    pixels = cf.plot.segmentation(result).images[0].get_array() / 255
    assert pixels.shape == (4, 6, 4) and pixels[0, 0, 3] == 0
    np.testing.assert_allclose(pixels[1, [0, 5], :3], [to_rgb(color) for color in PALETTE[:2]])
    assert cf.plot.segmentation(result, -1, axis=2).images[0].get_array().shape == (3, 4, 4)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: cf.plot.clusters(FIT, X), "result of fcm"),
        (lambda: cf.plot.clusters(X[:, :2], FIT), "2 features"),
        (lambda: cf.plot.clusters(X, FIT, names="ab"), "each of the 3"),
        (lambda: cf.plot.clusters(X, FIT, features=["z"]), "one or two of"),
        (lambda: cf.plot.memberships(cf.fcm(X, 3, memberships=False)), "kept no memberships"),
        (lambda: cf.plot.memberships(X), r"in \[0, 1\]"),
        (lambda: cf.plot.profiles(X, FIT, ax=Figure().subplots()), "each of the 3"),
        (lambda: cf.plot.convergence(FIT, ax=Figure()), "Matplotlib axes"),
        (lambda: cf.plot.stability(FIT), "result of stability"),
        (lambda: cf.plot.validity(FIT), "select_clusters"),
    ],
)
def test_bad_arguments(call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call()


def test_centres_do_not_hide_the_rows_of_a_small_table():
    rows = np.array([[0, 0], [0.01, 0], [9, 9], [9, 9.01]])
    points, centers = cf.plot.clusters(rows, cf.fcm(rows, 2)).collections
    assert points.zorder > centers.zorder
