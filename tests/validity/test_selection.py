import pickle

import dask.array as da
import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.spatial.distance import cdist
from sklearn.datasets import load_iris, make_blobs

import cfuzzy as cf

IRIS = load_iris().data
CORNERS = [[1, 1], [11, 1], [1, 11], [11, 11]]


def corners(n=400):
    return make_blobs(n, centers=CORNERS, random_state=0)[0]


@pytest.mark.parametrize(("d", "spread"), [(2, 0.5), (8, 1), (50, 1), (50, 5), (300, 10)])
@pytest.mark.parametrize("c", [2, 4, 6])
def test_finds_the_true_number(c, d, spread):
    X, _ = make_blobs(60 * c, d, centers=c, cluster_std=spread, random_state=10)
    selection = cf.select_clusters(X, range(2, 9))
    assert selection.best.n_clusters == c
    assert d < 50 or len(set(selection.table["m"])) > 1


def test_finds_close_clusters_beside_a_far_one():
    X, _ = make_blobs(450, centers=[[0, 0], [6, 0], [30, 30]], random_state=0)
    assert cf.select_clusters(X).best.n_clusters == 3
    assert cf.select_clusters(X, index="silhouette").best.n_clusters == 2


def test_table_and_best_are_those_of_plain_fits():
    frame = pd.DataFrame(IRIS, columns=list("abcd"))
    selection = cf.select_clusters(frame, [4, 2, 3])
    table = pd.DataFrame(selection.table).set_index("n_clusters")
    for c in 2, 3, 4:
        expected = cf.validity(IRIS, cf.fcm(IRIS, c))
        assert table.loc[c, list(expected)].tolist() == pytest.approx(list(expected.values()))
    assert np.array_equal(selection.best.memberships, cf.fcm(frame, 2).memberships)
    assert selection.best.feature_names == selection.fits[0].feature_names == tuple("abcd")
    assert pl.DataFrame(selection.table)["best"].to_list() == [False, True, False]
    lines = repr(pickle.loads(pickle.dumps(selection))).splitlines()
    assert len(lines) == 5 and "2 clusters" in lines[0] and lines[3].endswith("best")


@pytest.mark.parametrize(
    "index", ["xie_beni", "modified_partition_coefficient", "fuzzy_silhouette"]
)
def test_indices_of_memberships_compare_at_one_m(index):
    X, _ = make_blobs(240, 50, centers=4, random_state=0)
    selection = cf.select_clusters(X, range(2, 8), index=index)
    assert set(selection.table["m"]) == {selection.best.m}
    assert selection.best.n_clusters == 4


def test_several_m_and_merged_candidates():
    X, _ = make_blobs(240, 100, centers=4, cluster_std=8, random_state=0)
    selection = cf.select_clusters(X, [3, 4], m=[4, 1.1])
    assert selection.table["merged"].tolist() == [True, False, True, False]
    assert (selection.best.n_clusters, selection.best.m) == (4, 1.1)
    assert "merged" in repr(selection) and "more may be better" in repr(selection)
    with pytest.warns(cf.MergedCentersWarning):
        cf.select_clusters(X, [3, 4], m=4)


@pytest.mark.parametrize("wrap", [np.asarray, lambda X: da.from_array(X, chunks=(9000, 2))])
def test_large_input_is_sampled_and_keeps_a_small_far_cluster(wrap):
    X = np.vstack([corners(40_000), corners(12) / 9 + 500])
    selection = cf.select_clusters(wrap(X), range(3, 8), max_rows=3000)
    assert selection.sample_size < 3000 and "sample of" in repr(selection)
    assert selection.best.n_clusters == 5 and len(selection.best.labels) == len(X)


@pytest.mark.parametrize("noise", [4.0, "auto"])
def test_no_candidate_gains_by_calling_clusters_noise(noise):
    X = np.vstack([corners(), np.random.default_rng(0).uniform(-60, 60, (30, 2))])
    assert cf.select_clusters(X, range(2, 7), noise=noise).best.n_clusters == 4


@pytest.mark.parametrize("max_rows", [1, 15_000])
@pytest.mark.parametrize(
    "options",
    [
        {"metric": "manhattan"},
        {"metric": "mahalanobis"},
        {"method": "medoids"},
        {"random_state": None, "memberships": False, "progress": True},
    ],
    ids=str,
)
def test_options_reach_the_fits(options, max_rows):
    best = cf.select_clusters(corners(800), range(2, 7), max_rows=max_rows, **options).best
    assert best.n_clusters == 4 and best.metric == options.get("metric", "euclidean")


def test_weights_missing_values_and_dissimilarities():
    X = corners()
    assert cf.select_clusters(X, sample_weight=X.max(axis=1) > 6).best.n_clusters == 3
    assert cf.select_clusters(cdist(X, X), metric="precomputed").best.n_clusters == 4
    X[::25, 1] = np.nan
    assert cf.select_clusters(X, missing="ignore").best.n_clusters == 4
    with pytest.raises(ValueError, match="row 0, column 'y'"):
        cf.select_clusters(pd.DataFrame(X, columns=["x", "y"]))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n_clusters": 5}, "must list"),
        ({"n_clusters": range(1, 5)}, "at least 2"),
        ({"n_clusters": []}, "from 1 to"),
        ({"n_clusters": range(2, 10**12)}, "from 1 to"),
        ({"n_clusters": [2, 500]}, "distinct rows"),
        ({"m": [2, 1]}, "greater than 1"),
        ({"index": "dunn"}, "must be one of"),
        ({"init": IRIS[:3]}, "init must be a name"),
        ({"metric": "hamming"}, "metric must be"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        cf.select_clusters(IRIS, **options)


def test_the_default_candidates_stop_at_the_number_of_distinct_rows():
    ratings = np.arange(100) % 5
    assert list(cf.select_clusters(ratings).table["n_clusters"]) == [2, 3, 4, 5]
    assert list(cf.select_clusters(np.arange(100)).table["n_clusters"]) == list(range(2, 11))
