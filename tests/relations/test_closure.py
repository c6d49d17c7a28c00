import functools

import numpy as np
import pytest
from relations import definitions

import cfuzzy as cf


@functools.cache
def case(n, kind, dtype):
    rng = np.random.default_rng(n)
    R = rng.random((n, n))
    if kind == "sparse":  # long paths, and elements that cannot be reached
        R *= rng.random((n, n)) < 1.5 / n
    elif kind == "symmetric":
        R = np.minimum(R, R.T)
    elif kind == "tied":
        R = (np.minimum(R, R.T) ** n).round(1)
    elif kind == "almost symmetric":
        R = definitions.similarities(rng, n)
        R[-1, 0] = 1
    R = R.astype(dtype)
    return R, definitions.closure(R)


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("kind", ["dense", "sparse", "symmetric", "tied", "almost symmetric"])
def test_equals_floyd_warshall(variant, kind, dtype):
    for n in (1, 2, 3, 9, 33, 70, 257):
        R, expected = case(n, kind, dtype)
        for relation in definitions.layouts(R):
            closure = cf.transitive_closure(relation)
            assert closure.dtype == dtype
            assert np.array_equal(closure, expected), n


@pytest.mark.parametrize("kind", ["dense", "sparse", "symmetric"])
@pytest.mark.parametrize("n_threads", [1, 3])
def test_paths_through_several_blocks(kind, n_threads):
    R, expected = case(530, kind, np.float32)
    assert np.array_equal(cf.transitive_closure(R, n_threads=n_threads), expected)


def test_is_the_union_of_all_powers():
    R, _ = case(9, "sparse", np.float64)
    union = power = R
    for _ in range(9):
        power = cf.compose(power, R)
        union = np.maximum(union, power)
    assert np.array_equal(cf.transitive_closure(R), union)


def test_diagonal_is_not_assumed():
    assert cf.transitive_closure([[0, 0.4], [0.4, 0.9]]).tolist() == [[0.4, 0.4], [0.4, 0.9]]
    assert cf.transitive_closure([[0, 0.4], [0, 0]]).tolist() == [[0, 0.4], [0, 0]]


@pytest.mark.parametrize("bad", [np.nan, -0.1, 1.1])
@pytest.mark.parametrize("cell", [(0, 0), (69, 69), (3, 68), (68, 3)])
def test_a_bad_degree_is_named(variant, bad, cell):
    R = np.eye(70)
    R[cell] = bad
    with pytest.raises(ValueError, match="R has .* at row {}, column {}".format(*cell)):
        cf.transitive_closure(R)


def test_must_be_square():
    with pytest.raises(ValueError, match=r"R must be square, but has shape \(2, 3\)"):
        cf.transitive_closure(np.ones((2, 3)))
