"""The C clustering functions give Python's numbers, and the pass gives the definition's."""

import inspect
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from embedding.c_library import DTYPES, blobs, call, fcm, lib, options, sums_of
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import logsumexp

import cfuzzy as cf

pytestmark = pytest.mark.parametrize("dtype", DTYPES)
STATUSES = {
    cf.ConvergenceWarning: lib.CFUZZY_NOT_CONVERGED,
    cf.MergedCentersWarning: lib.CFUZZY_MERGED_CENTERS,
}


def assert_same_fit(X, c, weights=None, start=None, init="auto", seed=0, **settings):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        given = init if start is None else start
        fit = cf.fcm(X, c, sample_weight=weights, init=given, random_state=seed, **settings)
    if init != "auto" or seed:
        settings |= {"init": ["auto", "k-means++", "random"].index(init), "seed": seed}
    status, centers, memberships, labels, summary = fcm(X, c, weights, start, **settings)
    assert status == (STATUSES[caught[0].category] if caught else lib.CFUZZY_OK)
    assert_array_equal(centers, fit.centers)
    assert_array_equal(memberships, fit.memberships)
    assert_array_equal(labels, fit.labels)
    for name in ("m", "objective", "radius", "n_iter", "converged"):
        assert getattr(summary, name) == getattr(fit, name), name
    return status, summary


@pytest.mark.parametrize("shape", [(1, 1, 1), (7, 1, 2), (150, 4, 3), (999, 17, 9), (60_000, 3, 5)])
def test_default_fit_is_pythons(dtype, shape):
    assert_same_fit(blobs(*shape, dtype), shape[2])


def test_default_options_are_pythons(dtype):
    parameters, defaults = inspect.signature(cf.fcm).parameters, options()
    for name in ("effort", "tol", "max_iter", "accelerate"):
        assert getattr(defaults, name) == parameters[name].default
    assert defaults.seed == parameters["random_state"].default


@pytest.mark.parametrize(
    "settings",
    [
        {"m": 1.001},
        {"m": 1000.0},
        {"init": "random", "seed": 2**63 + 5},
        {"init": "k-means++", "m": 1.7},
        {"effort": 0},
        {"effort": 3, "accelerate": False, "tol": 1e-3},
        {"tol": 0, "max_iter": 7},
    ],
    ids=str,
)
def test_options_mean_what_they_do_in_python(dtype, settings):
    assert_same_fit(blobs(500, 5, 4, dtype), 4, **settings)


@pytest.mark.parametrize("settings", [{}, {"m": 2.0}, {"m": 2.0, "tol": 0, "max_iter": 3}], ids=str)
@pytest.mark.parametrize("rows", [[5, 0, 7], [1, 1, 2]], ids=["apart", "twins"])
def test_given_centers(dtype, rows, settings):
    X = blobs(400, 3, 3, dtype)
    assert_same_fit(X, 3, start=X[rows], **settings)
    assert_same_fit(X, 3, start=X[rows] * dtype(1e20), **settings)


def transforms(dtype):
    """Pairs of a scale and an offset."""
    tiny, offset = (1e-160, 1e9) if dtype == np.float64 else (1e-25, 1e4)
    return [(dtype(a), dtype(b)) for a, b in [(1, 0), (tiny, 0), (1 / tiny, 0), (1, offset)]]


def test_fit_with_weights_at_any_scale(dtype):
    X = blobs(300, 3, 3, dtype)
    weights = (np.arange(300) % 4 * 1e10).astype(dtype)
    for scale, offset in transforms(dtype):
        assert_same_fit(X * scale + offset, 3, weights)


def test_warnings_are_positive_statuses(dtype):
    X = np.random.default_rng(0).normal(size=(30_000, 24)).astype(dtype)
    status, summary = assert_same_fit(X[:500], 3, m=2.0)
    assert status == lib.CFUZZY_MERGED_CENTERS and summary.n_merged > 0
    assert assert_same_fit(X, 3, max_iter=20, effort=0)[1].m < 2
    assert assert_same_fit(X[:500], 3, max_iter=1, init="random")[0] == lib.CFUZZY_NOT_CONVERGED


def test_automatic_m_stays_for_given_centers_and_unfinished_fits(dtype):
    X = blobs(400, 3, 3, dtype)
    start = X[:3].copy()
    start[2] = 1e6  # It owns no rows until it has moved.
    assert_same_fit(X, 3, start=start, max_iter=1)
    line = np.random.default_rng(0).normal(size=(400, 1)).astype(dtype)
    start = np.array([[0], [1e-6]], dtype)
    assert assert_same_fit(line, 2, start=start, tol=0.1)[0] == lib.CFUZZY_MERGED_CENTERS
    status, summary = assert_same_fit(line, 2, init="random", max_iter=1)
    assert (status, summary.m) == (lib.CFUZZY_NOT_CONVERGED, 2)


def test_fit_needs_only_centers(dtype):
    X, centers = blobs(100, 2, 3, dtype), np.empty((3, 2), dtype)
    assert call("fcm", dtype, X, None, 100, 2, 3, None, centers, None, None, None) == 0
    assert_array_equal(centers, cf.fcm(X, 3).centers)


def test_fits_run_side_by_side(dtype):
    tables = [blobs(2000, 4, 5, dtype, seed) for seed in range(8)]
    with ThreadPoolExecutor(4) as pool:
        for X, result in zip(tables, pool.map(fcm, tables, [5] * 8), strict=True):
            assert_array_equal(result[1], cf.fcm(X, 5).centers)


@pytest.mark.parametrize("m", [1.01, 2.0, 2.6, 1000.0])
def test_half_steps_are_pythons(dtype, m):
    weights = (np.arange(203) % 3).astype(dtype)
    for scale, offset in transforms(dtype):
        X = blobs(203, 5, 4, dtype) * scale + offset
        memberships, centers = np.empty((203, 4), dtype), X[:4].copy()
        assert call("update_memberships", dtype, X, 203, 5, centers, 4, m, memberships) == 0
        assert_array_equal(memberships, cf.update_memberships(X, X[:4], m))
        assert call("update_centers", dtype, X, weights, 203, 5, memberships, 4, m, centers) == 0
        assert_array_equal(centers, cf.update_centers(X, memberships, m, sample_weight=weights))


def split_step(X, centers, m, weights, cuts):
    total = np.zeros(lib.cfuzzy_sums_length(*centers.shape))
    for rows in np.split(np.arange(len(X)), cuts):
        status, part = sums_of(X[rows], centers, m, weights[rows])
        assert status == call("add_sums", None, total, part, *centers.shape) == 0
    moved, objective = centers.copy(), np.empty(1)
    assert call("move_centers", X.dtype, total, *centers.shape, moved, objective) == 0
    return moved, objective[0]


def defined_step(X, centers, m, weights):
    """The new centres and the objective's logarithm, with no product that could leave the range."""
    X, weights = X[weights > 0].astype(float), weights[weights > 0].astype(float)
    log_squares = 2 * np.log(np.hypot.reduce(X[:, None] - centers, axis=2))
    log_u = -log_squares / (m - 1)
    log_u -= logsumexp(log_u, axis=1, keepdims=True)
    log_pulls = m * log_u + np.log(weights)[:, None]
    shares = np.exp(log_pulls - logsumexp(log_pulls, axis=0))
    return shares.T @ X, logsumexp(log_pulls + log_squares)


@pytest.mark.parametrize("m", [1.01, 2.0, 2.6, 50.0, 1000.0])
@pytest.mark.parametrize("cuts", [[], [0, 1, 1, 40, 137]], ids=["whole", "split"])
def test_split_pass_is_the_textbook_step(dtype, m, cuts):
    rows = blobs(300, 3, 3, dtype)
    start = rows[:3] + dtype(0.3)
    rows = rows[np.argsort(np.arange(300) % 3, kind="stable")]  # Parts lack some clusters.
    weights = np.repeat([0, 1e-12, 1, 3], [1, 39, 160, 100]).astype(dtype)
    precision = float(np.finfo(dtype).eps) * 100 * max(m, 20)
    for scale, offset in transforms(dtype):
        X, centers = rows * scale + offset, start * scale + offset
        moved, objective = split_step(X, centers, m, weights, cuts)
        expected, log_objective = defined_step(X, centers, m, weights)
        assert_allclose(moved, expected, rtol=precision / 10, atol=precision * scale)
        if abs(log_objective) < 700:
            assert np.log(objective) == pytest.approx(log_objective, abs=precision * 10)


def test_pass_when_centers_and_rows_differ_in_scale(dtype):
    rows, weights = blobs(100, 2, 2, dtype), np.ones(100, dtype)
    for scale, _ in transforms(dtype):
        for X, centers in [(rows * scale, rows[:2] + 1), (rows, (rows[:2] + 1) * scale)]:
            expected, _ = defined_step(X, centers, 2.0, weights)
            assert_allclose(split_step(X, centers, 2.0, weights, [30])[0], expected, rtol=1e-3)


def test_center_that_nothing_pulls_stays(dtype):
    X, centers = np.array([[1], [1]], dtype), np.array([[1], [5]], dtype)
    moved, objective = split_step(X, centers, 2.0, np.ones(2, dtype), [1])
    assert (moved.tolist(), objective) == ([[1], [5]], 0)
