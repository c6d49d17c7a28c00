import pickle

import dask.array as da
import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.datasets import load_iris, make_blobs

import cfuzzy as cf

IRIS = load_iris().data
BLOBS = make_blobs(150, centers=[[10, 0], [0, 10], [-10, -10]], random_state=0)[0]


def test_it_agrees_with_a_plain_bootstrap():
    fit, rng, found = cf.fcm(IRIS, 5, 2), np.random.default_rng(1), []
    for _ in range(150):
        rows = np.unique(rng.integers(150, size=150))  # as fpc does
        again = cf.fcm(IRIS[rows], 5, 2, effort=0.3, random_state=rng)
        old, new = np.eye(5)[fit.labels[rows]], np.eye(5)[again.labels]
        both = old.T @ new
        found.append((both / (old.sum(axis=0)[:, None] + new.sum(axis=0) - both)).max(axis=1))
    np.testing.assert_allclose(cf.stability(IRIS, fit, 150).jaccard, np.mean(found, 0), atol=0.06)


def test_only_real_clusters_are_stable():
    rng = np.random.default_rng(0)
    X = np.vstack([rng.normal(0, 2, (200, 6)), rng.normal(20, 1, (100, 6))])
    result = cf.stability(X, cf.fcm(X, 4))
    assert result.jaccard[:3].max() < 0.7 and result.jaccard[3] == 1
    assert result.dissolved[:3].min() > 0.1 and result.dissolved[3] == 0
    assert result.resamples.shape == (100, 4) and result.sizes[3] == 100
    assert "1 of 4 clusters are stable" in repr(pickle.loads(pickle.dumps(result)))


def test_many_real_clusters_are_not_lost_to_poor_starts():
    centers = 10 * np.indices((5, 5)).reshape(2, -1).T
    X = make_blobs(1000, centers=centers, random_state=0)[0]
    assert cf.stability(X, cf.fcm(X, 25), 10).jaccard.min() > 0.95


def test_rows_with_more_features_than_there_are_rows():
    X = make_blobs(60, 400, centers=3, cluster_std=4, random_state=0)[0]
    assert cf.stability(X, cf.fcm(X, 3), 10).jaccard.min() == 1


def test_the_seed_decides_and_threads_do_not():
    fit = cf.fcm(IRIS, 4)
    one, three = (cf.stability(IRIS, fit, 20, n_threads=n).resamples for n in (1, 3))
    np.testing.assert_array_equal(one, three)
    assert (one != cf.stability(IRIS, fit, 20, random_state=1).resamples).any()


def test_whole_weights_are_repeats():
    values, counts = np.unique((BLOBS[:, 0] / 2).round(), return_counts=True)
    fit = cf.fcm(values, 3, sample_weight=counts)
    weighted = cf.stability(values, fit, 10, sample_weight=counts)
    assert weighted.sizes.tolist() == [50, 50, 50] and weighted.jaccard.min() == 1


@pytest.mark.parametrize(
    "options",
    [
        {"metric": "manhattan"},
        {"metric": "cosine"},
        {"metric": "mahalanobis"},
        {"metric": "precomputed"},
        {"method": "medoids"},
        {"method": "pfcm", "pfcm_weights": (2, 1)},
        {"noise": 5e200},
        {"missing": "ignore"},
    ],
    ids=str,
)
def test_the_fits_options_are_kept(options):
    X = cdist(BLOBS, BLOBS) if options.get("metric") == "precomputed" else BLOBS.copy()
    if "noise" in options:
        X = np.vstack([X, [[900, 0], [0, 900]]]) * 1e200
    if "missing" in options:
        X[::9, 0] = np.nan
    assert cf.stability(X, cf.fcm(X, 3, **options), 8).jaccard.min() > 0.95


@pytest.mark.parametrize("wrap", [np.asarray, lambda X: da.from_array(X, chunks=(9000, 2))])
def test_a_sample_keeps_a_small_far_cluster(wrap):
    X = np.vstack(
        [make_blobs(20_000, centers=[[0, 0], [9, 9]], random_state=0)[0], BLOBS[:20] + 3e3]
    )
    result = cf.stability(wrap(X), cf.fcm(X, 3), 10, max_rows=1500)
    assert result.sample_size < 1500 and result.jaccard.min() > 0.95


def test_a_resample_may_lack_a_cluster():
    X = [0, 0, 0, 5, 5, 5, 20]
    result = cf.stability(X, cf.fcm(X, 3), 30)
    assert np.isnan(result.resamples[:, 2]).any() and result.jaccard.tolist() == [1, 1, 1]


@pytest.mark.parametrize(
    ("X", "options", "message"),
    [
        (IRIS[:, :2], {}, "2 features"),
        (IRIS, {"n_resamples": 0}, "at least 1"),
        (IRIS, {"sample_weight": np.zeros(150)}, "No row"),
        (IRIS, {"fit": np.zeros(150)}, "result of fcm"),
    ],
)
def test_bad_input(X, options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        cf.stability(X, **{"fit": cf.fcm(IRIS, 3)} | options)


def test_clear_groups_of_few_wide_rows_are_stable():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(40, 2000)) + 0.4 * rng.normal(size=(4, 2000))[np.arange(40) % 4]
    assert cf.stability(X, cf.fcm(X, 4), 20).jaccard.min() > 0.95
