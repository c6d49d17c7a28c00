"""Agreement with published values, scikit-fuzzy and the textbook's formulas."""

import numpy as np
import pytest
import skfuzzy
import textbook
from numpy.testing import assert_allclose, assert_array_equal

import cfuzzy as cf

IRIS_CENTERS = [
    [5.003966, 3.414089, 1.482816, 0.253546],
    [5.888932, 2.761069, 4.363952, 1.397315],
    [6.775011, 3.052382, 5.646782, 2.053547],
]
SHAPES = [
    (5, 1, 2),
    (63, 2, 3),
    (129, 7, 5),
    (700, 8, 9),
    (1300, 17, 4),
    (600, 70, 19),
    (300, 256, 7),
    (200, 101, 3),
]
TOLERANCES = {np.float64: 1e-11, np.float32: 3e-4}


@pytest.mark.parametrize("init", ["auto", "k-means++", "random"])
def test_iris(iris, init, variant):
    fit = cf.fcm(iris, 3, init=init)
    assert fit.m == 2 and fit.converged
    assert_allclose(fit.centers, IRIS_CENTERS, atol=5e-6)
    assert fit.objective == pytest.approx(60.505711, abs=1e-6)
    assert_allclose(fit.memberships[65], [0.041719, 0.689882, 0.2684], atol=5e-6)
    wrong = fit.labels != np.repeat([0, 1, 2], 50)
    assert wrong.reshape(3, 50).sum(axis=1).tolist() == [0, 3, 13]


@pytest.mark.parametrize("m", [1.3, 1.5, 2, 3, 4.5])
def test_same_iterates_as_scikit_fuzzy(m, variant):
    X, _, centers = textbook.blobs(500, 5, 4, spread=3)
    start = textbook.memberships(X, centers + 1, m).T
    for n_iter in (1, 2, 9):
        expected, u, *_ = skfuzzy.cmeans(X.T, 4, m, error=0, maxiter=n_iter, init=start)
        fit = textbook.iterate(X, centers + 1, n_iter, m)
        assert fit.n_iter == n_iter
        assert_allclose(fit.centers, expected, atol=1e-9, rtol=0)
        assert_allclose(fit.memberships, u.T, atol=1e-9, rtol=0)


@pytest.mark.parametrize("dtype", TOLERANCES)
@pytest.mark.parametrize("m", [1.2, 1.5, 2, 3, 7])
@pytest.mark.parametrize(("n", "d", "c"), SHAPES)
def test_steps_follow_the_formulas(n, d, c, m, dtype, variant):
    X, _, centers = textbook.blobs(n, d, c, seed=n, spread=2)
    X, centers, atol = X.astype(dtype), centers.astype(dtype), TOLERANCES[dtype]
    weights = np.random.default_rng(n).random(n)
    u = cf.update_memberships(X, centers, m)
    assert u.dtype == dtype
    assert_allclose(u, textbook.memberships(X, centers, m), atol=atol)
    expected = textbook.next_centers(X, centers, m, weights)
    assert_allclose(cf.update_centers(X, u, m, sample_weight=weights), expected, atol=atol)
    fit = textbook.iterate(X, centers, 1, m, sample_weight=weights)
    assert fit.centers.dtype == fit.memberships.dtype == dtype
    assert_allclose(fit.centers, expected, atol=atol)


def test_history_holds_the_objective_after_each_iteration():
    X, _, centers = textbook.blobs(400, 3, 4, spread=2)
    fit = textbook.iterate(X, centers, 5, 1.7)
    for value in fit.history:
        centers = textbook.next_centers(X, centers, 1.7)
        assert value == pytest.approx(textbook.objective(X, centers, 1.7), rel=1e-12)
    assert fit.objective == fit.history[-1]


def test_prediction_agrees_with_the_fit(iris):
    fit = cf.fcm(iris, 3)
    assert_array_equal(fit.predict_memberships(iris), fit.memberships)
    assert_array_equal(fit.predict(iris), fit.memberships.argmax(axis=1))
    assert_array_equal(cf.update_memberships(iris, fit.centers), fit.memberships)
    assert_allclose(fit.distances(iris) ** 2, textbook.squared_distances(iris, fit.centers))


def test_a_vector_is_rows_of_one_feature():
    values = [1, 2, 3, 11, 12, 13]
    fit = cf.fcm(values, 2)
    assert_allclose(fit.centers, [[2], [12]], atol=0.01)
    assert fit.predict([0, 20]).tolist() == [0, 1]


def test_one_cluster_is_the_mean(iris):
    fit = cf.fcm(iris, 1)
    assert_allclose(fit.centers[0], iris.mean(axis=0))
    assert (fit.memberships == 1).all()


def test_clusters_keep_the_order_of_given_centres(iris):
    assert_allclose(cf.fcm(iris, 3, init=iris[[100, 0, 50]]).centers[[1, 2, 0]], IRIS_CENTERS, 1e-5)
