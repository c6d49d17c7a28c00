"""Sparse rows give the answers of dense ones."""

import pickle
import tracemalloc

import anndata
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

import cfuzzy as cf

TOPICS = np.arange(300) % 3


@pytest.fixture
def counts():
    rates = np.where(np.arange(45) % 3 == TOPICS[:, None], 1.5, 0.05)
    return np.random.default_rng(0).poisson(rates).astype(np.float64)


def assert_same(fit, expected, tol=1e-6):
    assert fit.centers.dtype == expected.centers.dtype and fit.m == expected.m
    assert_allclose(fit.centers, expected.centers, atol=tol)
    assert_allclose(fit.memberships, expected.memberships, atol=tol)
    assert_allclose(fit.objective, expected.objective, rtol=tol)
    assert_array_equal(fit.labels, expected.labels)


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"m": 1.3, "sample_weight": np.arange(300) % 4},
        {"noise": "auto"},
        *({"method": name} for name in ("polynomial", "entropy", "pcm", "pfcm", "medoids")),
    ],
    ids=lambda options: str(options)[:24],
)
def test_equals_the_dense_fit(counts, metric, options):
    counts[5] = 0
    X, options = sparse.csr_array(counts), options | {"metric": metric, "tol": 1e-9}
    fit, expected = cf.fcm(X, 3, **options), cf.fcm(counts, 3, **options)
    assert_same(fit, expected)
    for model, rows in [(fit, counts), (expected, X)]:
        assert_allclose(model.predict_memberships(rows), expected.memberships, atol=1e-6)
        assert_allclose(model.distances(rows), expected.distances(counts), atol=1e-6)


@pytest.mark.parametrize("scale", ["z-score", "range", "robust"])
@pytest.mark.parametrize("weights", [None, np.arange(300) % 4], ids=["equal", "weighted"])
def test_columns_are_scaled_without_filling_them(counts, scale, weights):
    counts[:, 0], counts[:, 9], counts[:, 2], counts[:, 3] = 0, 7, -counts[:, 2], counts[:, 3] + 50
    options = {"m": 1.2, "scale": scale, "sample_weight": weights, "tol": 1e-9}
    assert_same(cf.fcm(sparse.csr_array(counts), 3, **options), cf.fcm(counts, 3, **options))


def untidy(counts):
    """Each value in two halves, beside a stored zero, with the columns in reverse."""
    rows, columns = np.nonzero(counts[:, ::-1])
    data = np.outer(counts[:, ::-1][rows, columns], [0.5, 0, 0.5]).ravel()
    starts = 3 * np.searchsorted(rows, np.arange(301))
    return sparse.csr_matrix((data, np.repeat(44 - columns, 3), starts), counts.shape)


def with_long_indices(counts):
    X = sparse.csr_array(counts)
    X.indices, X.indptr = X.indices.astype(np.int64), X.indptr.astype(np.int64)
    return X


@pytest.mark.parametrize(
    "make",
    [sparse.csr_matrix, sparse.csc_array, sparse.coo_matrix, sparse.lil_array, sparse.dok_array]
    + [sparse.bsr_array, untidy, with_long_indices, lambda X: sparse.csr_array(X.astype("u1"))],
)
def test_every_form_gives_the_same_bits(counts, make):
    X = make(counts)
    before = {name: getattr(X, name).copy() for name in ("data", "indices") if X.format == "csr"}
    assert_array_equal(cf.fcm(X, 3).memberships, cf.fcm(sparse.csr_array(counts), 3).memberships)
    for name, array in before.items():
        assert_array_equal(getattr(X, name), array)


def test_float32_stays(counts):
    counts = counts.astype(np.float32)
    assert_same(cf.fcm(sparse.csr_array(counts), 3, 1.3), cf.fcm(counts, 3, 1.3), 1e-3)


def test_the_half_steps(counts):
    X, start = sparse.csr_array(counts), sparse.csr_array(counts[:3])
    memberships = cf.update_memberships(counts, counts[:3] + 0.1)
    assert_allclose(cf.update_memberships(X, counts[:3] + 0.1), memberships)
    assert_allclose(cf.update_centers(X, memberships), cf.update_centers(counts, memberships))
    assert_same(cf.fcm(X, 3, 1.3, init=start), cf.fcm(counts, 3, 1.3, init=counts[:3]))


def test_nothing_is_made_dense():
    rng = np.random.default_rng(0)
    columns = rng.integers(30, size=(30_000, 8)) * 1000 + np.arange(30_000)[:, None] % 3
    starts = np.arange(0, columns.size + 1, 8)
    X = sparse.csr_array((np.ones(columns.size), columns.ravel(), starts), (30_000, 30_000))
    tracemalloc.start()
    try:
        fit = cf.fcm(X, 3, scale="z-score")
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 40e6
    assert len({*zip(fit.labels, np.arange(30_000) % 3, strict=True)}) == 3


@pytest.mark.parametrize("make", [np.asarray, sparse.csr_matrix, sparse.csc_matrix])
@pytest.mark.parametrize("backed", [False, True])
def test_anndata_keeps_its_names(counts, make, backed, tmp_path):
    obs, var = (
        pd.DataFrame(index=pd.Index([f"{letter}{i}" for i in range(n)], dtype=object))
        for letter, n in [("c", 300), ("g", 45)]
    )
    cells = in_memory = anndata.AnnData(make(counts), obs, var)
    if backed:
        with anndata.settings.override(allow_write_nullable_strings=True):
            cells.write_h5ad(tmp_path / "cells.h5ad")
        cells = anndata.read_h5ad(tmp_path / "cells.h5ad", backed="r")
    fit = cf.fcm(cells, 3, 1.3, tol=1e-9)
    assert_same(fit, cf.fcm(counts, 3, 1.3, tol=1e-9))
    assert list(fit.to_frame().index) == list(obs.index)
    assert list(fit.centers_frame()) == list(var.index)
    assert_array_equal(fit.predict(in_memory[:9, ::-1].copy()), fit.labels[:9])
    assert_array_equal(cf.FuzzyCMeans(3, 1.3).fit(cells).predict(cells), fit.labels)


@pytest.mark.parametrize(
    "options",
    [{"metric": name} for name in ("manhattan", "mahalanobis", "gath-geva", "precomputed")]
    + [{"missing": "ignore"}, {"scale": "rows"}, {"scale": "z-score", "metric": "cosine"}],
    ids=str,
)
def test_options_that_need_dense_rows(counts, options):
    counts = counts[:45, :45] if options.get("metric") == "precomputed" else counts[:, :6]
    if options.get("metric") == "precomputed":
        counts = abs(counts[:, None] - counts).sum(axis=2)
    with pytest.raises(ValueError, match="X is sparse"):
        cf.fcm(sparse.csr_array(counts), 2, **options)
    if "missing" not in options:
        with pytest.raises(ValueError, match="X is sparse"):
            cf.fcm(counts, 1, **options).predict(sparse.csr_array(counts))


def test_bad_matrices_are_named(counts):
    fit = cf.fcm(counts, 3)
    counts[200, 7] = np.nan
    for call in (lambda X: cf.fcm(X, 3), fit.predict, lambda X: cf.fcm(X, 3, scale="range")):
        X = sparse.csr_array(counts)
        with pytest.raises(ValueError, match="missing .* at row 200, column 7"):
            call(X)
        X.indices[0] = 45
        with pytest.raises(ValueError, match="index outside 0 to 44"):
            call(X)
        X.indptr[1] = 10**6
        with pytest.raises(ValueError, match="indptr"):
            call(X)
    with pytest.raises(ValueError, match="only 1 distinct"):
        cf.fcm(sparse.csr_array((9, 4)), 2)


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_the_estimator_and_the_indices(counts, metric):
    X = sparse.coo_matrix(counts)
    model, expected = (cf.FuzzyCMeans(3, 1.3, metric=metric, tol=1e-9).fit(T) for T in (X, counts))
    for method in ("predict", "predict_proba", "transform", "score"):
        assert_allclose(getattr(model, method)(X), getattr(expected, method)(counts), atol=1e-6)
    indices = cf.validity(X, model.clustering_)
    assert dict(indices) == pytest.approx(dict(cf.validity(counts, expected.clustering_)))


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
@pytest.mark.parametrize("dtype, unit", [("f8", 1), ("f8", 1e-200), ("f4", 1), ("f4", 1e18)])
@pytest.mark.parametrize("c", [1, 7, 12, 70])
def test_a_pass_on_every_processor(counts, variant, metric, dtype, unit, c):
    rows = (counts * unit).astype(dtype)
    options = {"metric": metric, "init": rows[:c] + rows[1 : c + 1], "tol": 0, "max_iter": 1}
    with pytest.warns(cf.ConvergenceWarning):
        fit, expected = (cf.fcm(X, c, 1.5, **options) for X in (sparse.csr_array(rows), rows))
    tol = 1e-3 if dtype == "f4" else 1e-9
    assert_allclose(fit.centers, expected.centers, atol=tol * expected.centers.max())
    assert_allclose(fit.memberships, expected.memberships, atol=tol)


def spread_out(counts):
    places = np.sort(np.random.default_rng(0).choice(100_000, counts.shape[1], replace=False))
    narrow = sparse.csr_array(counts)
    hashed = sparse.csr_array((narrow.data, places[narrow.indices], narrow.indptr), (300, 100_000))
    return narrow, hashed, places


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
@pytest.mark.parametrize("options", [{}, {"noise": "auto"}, {"method": "medoids"}], ids=str)
def test_columns_without_values_change_nothing(counts, metric, options):
    narrow, hashed, places = spread_out(counts)
    fit, expected = (cf.fcm(X, 3, metric=metric, **options) for X in (hashed, narrow))
    assert_allclose(fit.centers[:, places], expected.centers)
    assert np.count_nonzero(fit.centers) == np.count_nonzero(expected.centers)
    assert_allclose(fit.predict_memberships(hashed), expected.memberships, atol=1e-9)


@pytest.mark.parametrize("scale", [None, "z-score", "robust"])
def test_selection_among_mostly_empty_columns(counts, scale):
    narrow, hashed, places = spread_out(counts)
    found, expected = (cf.select_clusters(X, [2, 3, 4], scale=scale) for X in (hashed, narrow))
    assert_allclose(found.table["silhouette"], expected.table["silhouette"])
    for fit, same in zip((found.best, *found.fits), (expected.best, *expected.fits), strict=True):
        assert_allclose(fit.centers[:, places], same.centers)
        assert_allclose(fit.distances(hashed), same.distances(narrow))


def test_a_bad_cell_among_empty_columns_is_named(counts):
    _, hashed, _ = spread_out(counts)
    hashed.data[0] = np.nan
    message = f"row 0, column {hashed.indices[0]}"
    with pytest.raises(ValueError, match=message):
        cf.fcm(hashed, 3)
    with pytest.raises(ValueError, match=message):
        cf.FuzzyCMeans(3).partial_fit(hashed)


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_a_stream_takes_in_words_that_come_late(counts, metric):
    counts[:100, 20:] = 0
    _, hashed, _ = spread_out(counts)
    model = cf.FuzzyCMeans(3, 1.2, metric=metric)
    for batch in hashed[:50], hashed[50:100], hashed[100:130].toarray(), hashed[130:]:
        model = pickle.loads(pickle.dumps(model.partial_fit(batch)))
    expected = cf.fcm(hashed, 3, 1.2, metric=metric)
    assert cf.compare(model.predict(hashed), expected.labels).adjusted_rand > 0.95
    assert_array_equal(model.cluster_centers_.any(axis=0), expected.centers.any(axis=0))
    assert_allclose(model.memberships_, model.predict_proba(hashed[130:]), atol=1e-9)
