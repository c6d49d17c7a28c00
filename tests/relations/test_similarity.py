import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from relations import definitions
from scipy.spatial.distance import cdist

import cfuzzy as cf

RATIOS = ["min-over-max", "arithmetic-mean-min", "geometric-mean-min"]
DISTANCES = {"euclidean": "euclidean", "manhattan": "cityblock", "chebyshev": "chebyshev"}
METHODS = [*RATIOS, "cosine", "correlation", "exponential", *DISTANCES]
SCALES = {
    "none": lambda X: X,
    "max": lambda X: X / abs(X).max(0),
    "range": lambda X: (X - X.min(0)) / np.ptp(X, axis=0),
    "z-score": lambda X: (X - X.mean(0)) / X.std(0),
}


def definition(X, method):
    x, y = X[:, None], X[None]
    if method in DISTANCES:
        distances = cdist(X, X, DISTANCES[method])
        return 1 - distances / distances.max()
    if method == "exponential":
        return np.exp(-0.75 * (x - y) ** 2 / X.var(0)).mean(2)
    if method in RATIOS:
        whole = [np.maximum(x, y), (x + y) / 2, np.sqrt(x * y)][RATIOS.index(method)]
        return np.minimum(x, y).sum(2) / whole.sum(2)
    r = 1 - cdist(X, X, method)
    return (1 + r) / 2 if r.min() < 0 else r


@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float64, 1e-13), (np.float32, 1e-5)])
@pytest.mark.parametrize("method", METHODS)
def test_equals_the_definition(variant, method, dtype, tolerance):
    rng = np.random.default_rng(0)
    for shape in [(2, 3), (5, 13), (67, 4), (131, 19)]:
        X = rng.random(shape).astype(dtype)
        expected = definition(X.astype(float), method)
        for data in definitions.layouts(X):
            R = cf.similarity_matrix(data, method, "none")
            assert R.dtype == dtype
            assert_allclose(R, expected, rtol=0, atol=tolerance)
            assert np.array_equal(R, R.T) and (R.diagonal() == 1).all()
            assert R.min() >= 0 and R.max() <= 1


@pytest.mark.parametrize("method", DISTANCES)
@pytest.mark.parametrize("n_features", [3, 20])
def test_distances_are_summed_in_order_without_fused_products(variant, method, n_features):
    X = np.random.default_rng(1).random((40, n_features))
    gaps = abs(X[:, None] - X)
    distances = {
        "euclidean": np.sqrt((gaps**2).cumsum(2)[..., -1]),
        "manhattan": gaps.cumsum(2)[..., -1],
        "chebyshev": gaps.max(2),
    }[method]
    assert_array_equal(cf.similarity_matrix(X, method, "none", c=0.03), 1 - 0.03 * distances)


@pytest.mark.parametrize("method", ["cosine", "manhattan"])
@pytest.mark.parametrize("scale", SCALES)
def test_scaling(scale, method):
    X = np.random.default_rng(2).normal(size=(30, 4)) * [1, 10, 100, 0.01]
    expected = definition(SCALES[scale](X), method)
    assert_allclose(cf.similarity_matrix(X, method, scale), expected, rtol=0, atol=1e-13)


def combinations():
    return [(m, s) for m in METHODS for s in SCALES if not (m in RATIOS and s == "z-score")]


@pytest.mark.parametrize(("method", "scale"), combinations())
def test_the_unit_of_the_data_does_not_matter(method, scale):
    X = np.random.default_rng(3).random((20, 5))
    expected = cf.similarity_matrix(X, method, scale)
    for data in (X * 1e-300, X * 1.7e308, np.float32(X * 1e-30), np.float32(X * 3e38)):
        before = data.copy()
        tolerance = 1e-12 if data.itemsize == 8 else 1e-5
        assert_allclose(cf.similarity_matrix(data, method, scale), expected, 0, tolerance)
        assert_array_equal(data, before)


@pytest.mark.parametrize(("method", "scale"), combinations())
def test_constant_columns_and_rows_of_zeros(method, scale):
    X = np.array([[0, 0, 0], [0, 0, 0], [2, 0, 0], [0, 3, 0], [1, 4, 0]])
    R = cf.similarity_matrix(X, method, scale)
    assert R[0, 1] == pytest.approx(1)
    assert 0 <= R[0, 4] < 1 and np.isfinite(R).all()
    for constant in (np.zeros((3, 2)), np.full((7, 3), 0.1), [[5.0]]):
        assert_allclose(cf.similarity_matrix(constant, method, scale), 1)


def test_rows_with_nothing_in_common():
    for method in [*RATIOS, "cosine"]:
        assert_array_equal(cf.similarity_matrix([[0, 0], [2, 0], [0, 3]], method), np.eye(3))


@pytest.mark.parametrize("n_features", [3, 20])
def test_threads_change_nothing(n_features):
    X = np.random.default_rng(4).random((1100, n_features))
    one, three = (cf.similarity_matrix(X, "euclidean", n_threads=n) for n in (1, 3))
    assert np.array_equal(one, three)


def test_a_vector_is_one_feature():
    assert cf.similarity_matrix([0, 1, 4], "manhattan")[0].tolist() == [1, 0.75, 0]


def test_c_is_in_the_units_of_the_data():
    R = cf.similarity_matrix([0, 1e200, 2e200], "euclidean", "none", c=1e-201)
    assert_allclose(R[0], [1, 0.9, 0.8])


@pytest.mark.parametrize(
    ("X", "options", "message"),
    [
        ([[1, np.nan]], {}, "X has a missing value at row 0, column 1"),
        ([[1, np.inf]], {}, "X has an infinite value"),
        ([[1, 2], [-1, 2]], {}, "negative at row 1, column 0. Pass scale='range'"),
        ([1, 2], {"c": 0.1}, "c applies to the distance methods only"),
        ([0, 4], {"method": "manhattan", "scale": "none", "c": 0.5}, "at most .* about 0.25"),
        ([0, 4], {"method": "manhattan", "c": 0}, "c must be greater than 0"),
        ([1, 2], {"scale": "zscore"}, "scale must be one of"),
        ([1, 2], {"method": "jaccard"}, "method must be one of"),
    ],
)
def test_bad_arguments(X, options, message):
    with pytest.raises(ValueError, match=message):
        cf.similarity_matrix(X, **options)


def test_a_huge_matrix_is_refused():
    with pytest.raises(MemoryError, match="closure_clustering"):
        cf.similarity_matrix(np.ones(3_000_000))
