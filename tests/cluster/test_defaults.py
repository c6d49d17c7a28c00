"""The choice of m, the global search and acceleration."""

import pickle
import re

import numpy as np
import pytest
import textbook
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist, pdist
from sklearn import datasets
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import scale

import cfuzzy as cf


def test_m_is_2_where_2_keeps_centres_apart():
    wine = datasets.load_wine().data
    assert cf.fcm(wine, 3).m == cf.fcm(scale(wine), 3).m == 2
    assert cf.fcm(textbook.blobs(3000, 64, 30)[0], 30).m == 2


@pytest.mark.parametrize("seed", range(3))
def test_digits_keep_ten_centres(seed):
    X, digits = datasets.load_digits(return_X_y=True)
    fit = cf.fcm(X, 10, random_state=seed)
    assert 1 < fit.m < 1.4
    assert pdist(fit.centers).min() > 10
    assert adjusted_rand_score(digits, fit.labels) >= 0.6


@pytest.mark.parametrize("init", ["auto", "k-means++", "random"])
def test_groups_in_2000_features_are_found(init):
    X, labels, _ = textbook.blobs(300, 2000, 3, spread=0.5)
    assert adjusted_rand_score(labels, cf.fcm(X, 3, init=init).labels) == 1


@pytest.mark.parametrize(("c", "spread", "least"), [(16, 0.45, 0.99), (8, 0.25, 0.85)])
def test_faint_groups_among_many_noisy_features(c, spread, least):
    X, labels, _ = textbook.blobs(200 * c, 700, c, spread=spread)
    assert adjusted_rand_score(labels, cf.fcm(X.astype("f4"), c, effort=0.5).labels) > least


def test_a_poor_given_start_does_not_lower_m(iris):
    with pytest.warns(cf.MergedCentersWarning, match='init="auto"'):
        fit = cf.fcm(iris, 3, init=iris[:3] * [[1e30], [1e30 + 1e15], [1e30 + 2e15]], tol=0.1)
    assert fit.m == 2 and fit.n_merged


def test_an_explicit_m_is_obeyed_with_a_useful_warning():
    X = datasets.load_digits().data
    with pytest.warns(cf.MergedCentersWarning, match="use m=") as caught:
        assert cf.fcm(X, 10, m=2).m == 2
    suggestion = float(re.search(r"use m=([\d.]+\d)", str(caught[0].message))[1])
    assert len(set(cf.fcm(X, 10, m=suggestion).labels)) == 10


@pytest.mark.parametrize(("d", "c"), [(2, 20), (2, 50), (8, 50), (64, 50)])
@pytest.mark.parametrize("seed", range(3))
def test_search_matches_a_start_at_the_truth(d, c, seed):
    X, _, centers = textbook.blobs(60 * c, d, c, seed, spread=200 / d)
    fit = cf.fcm(X, c, random_state=seed)
    assert fit.objective <= 1.001 * cf.fcm(X, c, fit.m, init=centers).objective


@pytest.mark.parametrize("seed", range(3))
def test_the_sample_keeps_small_far_clusters(seed):
    X = textbook.blobs(400_000, 3, 3, seed=3)[0]
    X[1000:1020] += 2000
    X[77_000:77_005] -= 30_000
    X[300_000] = 1e9
    labels = cf.fcm(X, 6, random_state=seed).labels
    assert sorted(np.bincount(labels))[:3] == [1, 5, 20]


def test_rare_values_among_repeats_get_their_clusters():
    X = np.zeros(200_000)
    X[::2], X[[5, 77]] = 1, [1.001, 1.002]
    assert_allclose(cf.fcm(X, 4).centers.ravel(), [0, 1, 1.001, 1.002], atol=1e-12)


def test_labels_do_not_depend_on_the_seed(iris):
    for random_state in (1, 2**64 - 1, None, np.random.default_rng(0), np.random.RandomState(0)):
        assert_array_equal(
            cf.fcm(iris, 3, random_state=random_state).labels, cf.fcm(iris, 3).labels
        )


@pytest.mark.parametrize("dtype", ["f8", "f4"])
def test_acceleration_saves_passes_and_keeps_the_optimum(dtype):
    passes = {True: 0, False: 0}
    for seed in range(12):
        X = textbook.blobs(1000, 3, 6, seed, spread=3)[0].astype(dtype)
        fits = {flag: cf.fcm(X, 6, 2, init=X[:6] + 0.1, accelerate=flag) for flag in passes}
        for flag, fit in fits.items():
            passes[flag] += fit.n_iter
            assert (np.diff(fit.history) <= 0).all()
        assert cdist(fits[True].centers, fits[False].centers).min(axis=0).max() < 2e-3
    assert passes[False] > 2.3 * passes[True]


def test_a_fit_can_skip_or_redirect_memberships(iris):
    expected, out = cf.fcm(iris, 3), np.empty((3, 150), "f4").T
    bare = cf.fcm(iris, 3, memberships=False)
    assert bare.memberships is bare.labels is None
    assert_array_equal(bare.centers, expected.centers)
    assert cf.fcm(iris, 3, memberships=out).memberships is out
    assert_allclose(out, expected.memberships, atol=1e-7)


def test_a_fit_survives_pickling(iris):
    fit = cf.fcm(iris + 1e6, 3)
    assert_array_equal(pickle.loads(pickle.dumps(fit)).predict(iris + 1e6), fit.labels)


def test_progress_changes_nothing(iris):
    assert_array_equal(cf.fcm(iris, 3, progress=True).centers, cf.fcm(iris, 3).centers)
