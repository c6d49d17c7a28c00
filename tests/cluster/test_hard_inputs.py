"""Input that is valid, and that breaks naive arithmetic."""

import numpy as np
import pytest
import textbook
from numpy.testing import assert_allclose, assert_array_equal

import cfuzzy as cf


@pytest.mark.parametrize("m", [1.001, 1.5, 2, 3, 1000])
def test_rows_on_centres_are_shared_equally(m, variant):
    u = cf.update_memberships([[0, 0], [5, 5]], [[0, 0], [5, 5], [5, 5]], m)
    assert u.tolist() == [[1, 0, 0], [0, 0.5, 0.5]]


@pytest.mark.parametrize("m", [1.01, 2, 50])
def test_as_many_clusters_as_distinct_rows(m, variant):
    fit = cf.fcm(np.repeat([0.1, 0.7, 2.3], 40), 3, m)
    assert_allclose(fit.centers.ravel(), [0.1, 0.7, 2.3], rtol=1e-14)
    assert fit.converged and fit.objective < 1e-25


def test_coincident_starting_centres_are_pulled_apart(iris):
    fit = cf.fcm(iris, 3, init=np.tile(iris.mean(axis=0), (3, 1)))
    assert fit.objective == pytest.approx(60.505711)


def test_coincident_centres_stay_together_in_textbook_iterations(iris):
    fit = textbook.iterate(iris, iris[[0, 100, 100]], 5)
    assert_array_equal(fit.centers[1], fit.centers[2])
    assert_allclose(fit.memberships.sum(axis=1), 1)


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("m", [1.001, 1.02, 20, 100, 1000])
def test_extreme_m_follows_the_formula(m, dtype, variant):
    X, _, centers = textbook.blobs(1500, 3, 4)
    centers[3] = 40  # nearest to no row
    X, centers = X.astype(dtype), centers.astype(dtype)
    atol = 1e-9 if dtype == np.float64 else 2e-2
    expected = textbook.next_centers(X, centers, m)
    assert_allclose(textbook.iterate(X, centers, 1, m).centers, expected, atol=atol)
    u = cf.update_memberships(X, centers, m)
    assert_allclose(u, textbook.memberships(X, centers, m), atol=atol / 10)
    if m > 2:
        assert_allclose(cf.update_centers(X, u, m), expected, atol=atol)


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("m", [1.001, 5, 30, 1000])
def test_extreme_m_finds_the_clusters(m, dtype):
    X, labels, _ = textbook.blobs(600, 2, 3, seed=3, spread=30)
    fit = cf.fcm(X.astype(dtype), 3, m)
    assert len(set(zip(labels, fit.labels, strict=True))) == len(set(fit.labels)) == 3


@pytest.mark.parametrize(
    ("dtype", "scale"),
    [("f8", s) for s in (1e-300, 1e-160, 1e-20, 1e100, 1e160, 1e300)]
    + [("f4", s) for s in (1e-36, 1e-25, 1e-10, 1e10, 1e25, 1e37)],
)
def test_scale_changes_nothing(iris, dtype, scale, variant):
    plain, X = cf.fcm(iris, 3), (iris * scale).astype(dtype)
    fit = cf.fcm(X, 3)
    assert_allclose(fit.centers.astype(float) / scale, plain.centers, atol=1e-4)
    assert_allclose(fit.memberships, plain.memberships, atol=1e-4)
    assert_allclose(cf.update_memberships(X, fit.centers), plain.memberships, atol=1e-4)
    assert_allclose(cf.update_centers(X, fit.memberships), fit.centers, rtol=1e-4)
    assert fit.radius / scale == pytest.approx(plain.radius, rel=1e-4)


@pytest.mark.parametrize("offset", [1e9, -1e9, [1e9, 0, -1e6, 0]])
def test_offset_changes_nothing(iris, offset, variant):
    plain, fit = cf.fcm(iris, 3), cf.fcm(iris + offset, 3)
    assert_allclose(fit.centers - offset, plain.centers, atol=1e-5)
    assert fit.objective == pytest.approx(plain.objective, rel=1e-6)


def test_a_huge_constant_column_changes_nothing(iris):
    fit = cf.fcm(np.c_[iris * 1e-3, np.full(150, 1e300)], 3)
    assert_array_equal(fit.labels, cf.fcm(iris, 3).labels)


@pytest.mark.parametrize(("dtype", "far"), [("f8", 1e6), ("f4", 1e6), ("f4", -3e38), ("f8", 1e200)])
def test_a_far_outlier_leaves_the_rest_converged(iris, dtype, far):
    fit = cf.fcm(np.vstack([iris, [far] * 4]).astype(dtype), 4)
    others = np.delete(fit.centers, fit.labels[-1], axis=0)
    assert_allclose(others, cf.fcm(iris, 3).centers, atol=1e-4)


def test_a_range_beyond_float64_is_refused(iris):
    with pytest.raises(ValueError, match="orders of magnitude"):
        cf.fcm(np.vstack([iris, [1.7e308] * 4]), 4)


@pytest.mark.parametrize(("dtype", "far"), [("f8", 1e308), ("f4", -3e38)])
def test_a_far_row_at_predict_harms_no_other(iris, dtype, far, variant):
    fit = cf.fcm(iris.astype(dtype), 3)
    u = fit.predict_memberships(np.vstack([iris, [far] * 4]).astype(dtype))
    assert_array_equal(u[:-1], fit.memberships)
    assert_allclose(u[-1], 1 / 3, rtol=1e-6)


@pytest.mark.parametrize(
    "dtype", ["?", "u1", "i1", "u2", "i2", "u4", "i4", "u8", "i8", "f2", ">f8"]
)
@pytest.mark.parametrize("d", [1, 3, 20])
def test_any_dtype_acts_as_float64(dtype, d, variant):
    X = np.random.default_rng(0).integers(0, 256, (300, d))
    X = (X > 128 if dtype == "?" else X - 128 * dtype.startswith("i")).astype(dtype)
    start = X[:2] + [[0.25], [0.5]]
    assert_array_equal(
        textbook.iterate(X, start, 3).centers, textbook.iterate(X.astype(float), start, 3).centers
    )


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("d", [2, 8, 33, 128])
def test_any_layout_gives_the_same_bits(dtype, d, variant):
    X = textbook.blobs(900, d, 3)[0].astype(dtype)
    expected = cf.fcm(X, 3)
    views = [
        np.asfortranarray(X),
        np.repeat(X, 2, axis=0)[::2],
        np.repeat(X, 2, axis=1)[:, ::2],
        X[::-1, ::-1].copy()[::-1, ::-1],
        np.c_[X, np.full_like(X, np.nan)][:, :d],
    ]
    for view in views:
        view.flags.writeable = False
        assert_array_equal(cf.fcm(view, 3).memberships, expected.memberships)


@pytest.mark.parametrize("init", ["auto", "k-means++", "random"])
def test_weights_act_as_repeats_in_any_order(iris, init):
    rng = np.random.default_rng(0)
    counts = rng.integers(0, 4, len(iris))
    repeated = cf.fcm(rng.permutation(iris.repeat(counts, axis=0)), 6, init=init)
    weighted = cf.fcm(iris, 6, init=init, sample_weight=counts)
    assert_allclose(weighted.centers, repeated.centers, atol=1e-8)
    assert weighted.objective == pytest.approx(repeated.objective)


@pytest.mark.parametrize("scale", [1e-300, 1, 1e300])
def test_rows_of_zero_weight_move_nothing(iris, scale):
    fit = cf.fcm(np.vstack([iris, iris + 100]), 3, sample_weight=np.repeat([scale, 0], 150))
    assert_allclose(fit.centers, cf.fcm(iris, 3).centers, atol=1e-5)
    assert_allclose(fit.memberships.sum(axis=1), 1)


def test_float32_keeps_its_accuracy_over_ten_million_rows():
    part = (textbook.blobs(10_000, 2, 3, seed=3)[0] + 50).astype(np.float32)
    fit = cf.fcm(np.tile(part, (1000, 1)), 3, memberships=False)
    expected = cf.fcm(part.astype(float), 3)
    assert_allclose(fit.centers, expected.centers, atol=3e-5)
    assert fit.objective == pytest.approx(1000 * expected.objective, rel=1e-6)


@pytest.mark.parametrize("scale", [1e-25, 1e25])
@pytest.mark.parametrize("fitted", ["f4", "f8"])
def test_float32_distances_whose_squares_leave_its_range(iris, scale, fitted):
    distances = cf.fcm((iris * scale).astype(fitted), 3).distances((iris * scale).astype("f4"))
    expected = np.sqrt(textbook.squared_distances(iris, cf.fcm(iris, 3).centers))
    assert distances.dtype == np.float32
    assert_allclose(distances / scale, expected, rtol=1e-3)
