import pickle

import dask.array as da
import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.spatial.distance import cdist, pdist
from sklearn.datasets import load_iris, make_blobs
from sklearn.metrics import silhouette_score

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
    assert selection.has_structure and len(set(selection.table["m"])) == 1


@pytest.mark.parametrize("n", [60, 900])
def test_even_clusters_on_a_line_are_not_cut_up(n):
    X = np.random.default_rng(0).random(n) + 4 * (np.arange(n) % 3)
    assert cf.select_clusters(X).best.n_clusters == 3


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


@pytest.mark.parametrize(("d", "levels"), [(1, 11), (2, 7), (3, 5)])
@pytest.mark.parametrize("scale", [1, np.float32(0.37)])
def test_rounding_does_not_change_the_choice(d, levels, scale):
    centers = np.array([[1.5, 1.5, 1.5], [levels - 0.5, 1.5, 3], [levels / 2, levels - 1, 5]])
    X = np.repeat(centers[:, :d], 200, axis=0) + np.random.default_rng(0).normal(0, 0.55, (600, d))
    for rows in X, X.round().clip(1, levels).astype(type(scale)):
        selection = cf.select_clusters(rows * scale)
        assert selection.best.n_clusters == 3 and selection.has_structure


def test_the_table_does_not_depend_on_the_index_that_chooses():
    X, _ = make_blobs(240, 30, centers=4, cluster_std=3, random_state=0)
    usual, other = (cf.select_clusters(X, index=i) for i in ("combined_index", "xie_beni"))
    np.testing.assert_array_equal(usual.table["xie_beni"], other.table["xie_beni"])
    assert usual.best.m == cf.fcm(X, 4).m > other.best.m == other.table["m"][0]


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "cosine"])
def test_silhouettes_that_share_their_distances_are_exact(variant, metric):
    X = make_blobs(151, 7, centers=4, random_state=0)[0] + 100
    selection = cf.select_clusters(X, range(2, 7), metric=metric)
    expected = [silhouette_score(X, fit.predict(X), metric=metric) for fit in selection.fits]
    np.testing.assert_allclose(selection.table["silhouette"], expected, rtol=1e-7)


ONE_CLOUD = {
    "normal": lambda rng: rng.normal(size=(1000, 10)),
    "uniform": lambda rng: rng.random((800, 2)),
    "long": lambda rng: rng.normal(size=(600, 3)) @ rng.normal(size=(3, 3)),
    "wide": lambda rng: rng.normal(size=(60, 200)),
    "ratings": lambda rng: rng.integers(1, 6, (5000, 2)),
    "heavy tails": lambda rng: rng.standard_t(4, (500, 3)),
}


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("kind", ONE_CLOUD)
def test_one_cloud_has_no_structure(kind):
    selection = cf.select_clusters(ONE_CLOUD[kind](np.random.default_rng(0)), range(2, 7))
    assert selection.has_structure is False and "No cluster structure" in repr(selection)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("gap", [0, 8])
def test_structure_is_tested_for_every_kind_of_row(gap):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(300, 4)) + gap * np.eye(4)[np.arange(300) % 3]
    for rows, options in [
        (cdist(X, X), {"metric": "precomputed"}),
        (X + 10, {"metric": "cosine"}),
        (X * 1e200, {"metric": "manhattan"}),
        (np.where(rng.random(X.shape) < 0.1, np.nan, X), {"missing": "ignore"}),
        (X, {"sample_weight": rng.random(300)}),
    ]:
        assert cf.select_clusters(rows, range(2, 5), **options).has_structure == bool(gap), options


def test_least_centre_distance_drops_after_the_true_number():
    selection = cf.select_clusters(corners(), range(2, 7))
    gaps = selection.table["min_center_distance"]
    np.testing.assert_allclose(gaps, [pdist(fit.centers).min() for fit in selection.fits])
    assert gaps[3] < gaps[2] / 3


@pytest.mark.parametrize(
    ("factor", "dtype", "options"),
    [
        (1, "f8", {}),
        (1, "f4", {"scale": "z-score"}),
        (1, "f8", {"scale": "rows", "sample_weight": np.arange(30) % 3 + 0.5}),
        (1, "f8", {"method": "entropy"}),
        (1e-100, "f8", {}),
        (1e140, "f8", {}),
    ],
)
def test_candidates_on_few_wide_rows_are_fits_of_those_rows(factor, dtype, options):
    X = (factor * (make_blobs(30, 400, centers=3, random_state=0)[0] + 50)).astype(dtype)
    selection = cf.select_clusters(X, [2, 3, 4], **options)
    found = pickle.loads(pickle.dumps(selection.fits[1]))
    if found.softness is None:
        expected = cf.fcm(X, 3, found.m, **options)
    else:
        expected = cf.fcm(X, 3, softness=found.softness, **options)
    order = expected.predict(X)[np.unique(found.predict(X), return_index=True)[1]]
    assert selection.best.n_clusters == 3 and found.centers.dtype == dtype
    np.testing.assert_allclose(found.objective, expected.objective, rtol=1e-4)
    np.testing.assert_allclose(found.centers / factor, expected.centers[order] / factor, atol=1e-3)
    np.testing.assert_allclose(
        found.predict_memberships(X), expected.memberships[:, order], atol=1e-4
    )
