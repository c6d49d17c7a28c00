import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from relations import definitions

import cfuzzy as cf

IMPLICATIONS = {
    "mamdani": np.minimum,
    "larsen": np.multiply,
    "zadeh": lambda a, b: np.maximum(np.minimum(a, b), 1 - a),
    "lukasiewicz": lambda a, b: np.minimum(1, 1 - a + b),
    "godel": lambda a, b: np.where(a <= b, 1, b),
}


@pytest.mark.parametrize("method", definitions.OPERATIONS)
def test_powers_are_repeated_composition(method):
    R = np.random.default_rng(0).random((7, 7)) ** 3
    expected = R
    assert_array_equal(cf.compose(cf.relation_power(R, 0, method), R, method).round(9), R.round(9))
    for exponent in range(1, 8):
        power = cf.relation_power(R, exponent, method)
        assert_allclose(power, expected, rtol=1e-13)
        assert not np.shares_memory(power, R)
        expected = definitions.compose(expected, R, method)


def test_a_high_power_of_a_reflexive_relation_is_its_closure():
    R = np.maximum(np.random.default_rng(1).random((20, 20)), np.eye(20))
    assert_array_equal(cf.relation_power(R, 10**18), cf.transitive_closure(R))
    with pytest.raises(ValueError, match="exponent must be at most 10,000"):
        cf.relation_power(R, 10**18, "sum-min")


def test_cartesian_product_and_projection():
    a, b, c = np.array([0.2, 1, 0.5]), np.array([0.4, 1]), np.array([0.3, 0.9])
    R = cf.cartesian_product(a, b)
    assert R.tolist() == [[0.2, 0.2], [0.4, 1], [0.4, 0.5]]
    assert_array_equal(cf.projection(R), a)
    assert_array_equal(cf.projection(R, "columns"), b)
    assert_array_equal(cf.cartesian_product(a, b, c), np.minimum.outer(R, c))
    assert_array_equal(cf.cartesian_product(a, b, norm="product"), np.outer(a, b))
    with pytest.raises(TypeError, match="at least two sets"):
        cf.cartesian_product(a)


@pytest.mark.parametrize("implication", IMPLICATIONS)
@pytest.mark.parametrize("sizes", [(2, 3), (70, 3), (5, 90)])
def test_implications_and_inference(variant, implication, sizes):
    rng = np.random.default_rng(2)
    a, b = (rng.random(size).round(1) for size in sizes)
    expected = IMPLICATIONS[implication](a[:, None], b)
    assert_array_equal(cf.implication_relation(a, b, implication), expected)
    observed = rng.random((4, len(a)))
    assert_array_equal(
        cf.compositional_inference(observed, a, b, implication, "max-product"),
        definitions.compose(observed, expected, "max-product"),
    )


@pytest.mark.parametrize("implication", ["mamdani", "larsen", "godel"])
def test_modus_ponens(implication):
    a, b = [0.1, 1, 0.6], [0.3, 0.8, 1, 0]
    assert cf.compositional_inference(a, a, b, implication).tolist() == b


def test_greatest_solution_against_exhaustive_search():
    rng, degrees, n_solvable = np.random.default_rng(3), [0, 0.3, 0.6, 1], 0
    candidates = np.array(list(itertools.product(degrees, repeat=3))).T
    for _ in range(100):
        A, b = rng.choice(degrees, (2, 3)), rng.choice(degrees, 2)
        solutions = candidates[:, (definitions.compose(A, candidates) == b[:, None]).all(0)]
        if solutions.size:
            assert_array_equal(cf.greatest_solution(A, b), solutions.max(1))
            n_solvable += 1
        else:
            assert cf.greatest_solution(A, b) is None
    assert 20 < n_solvable < 80


@pytest.mark.parametrize("shape", [(40, 70, 3), (600, 9, 50), (600, 2, 2)])
def test_greatest_solution_of_matrix_equations(variant, shape):
    rng = np.random.default_rng(4)
    A = rng.random(shape[:2])
    B = cf.compose(A, rng.random(shape[1:]))
    expected = IMPLICATIONS["godel"](A[:, :, None], B[:, None]).min(0)
    assert_array_equal(cf.greatest_solution(A, B), expected)


def test_greatest_relation_between_two_sets():
    assert cf.greatest_solution([0.2, 0.9], [0.5, 0.1]).tolist() == [[1, 0.1], [0.5, 0.1]]
    assert cf.greatest_solution([0.2, 0.4], [0.5, 0.1]) is None
    assert cf.greatest_solution([0.3], [0.1 + 0.2]) is not None
    with pytest.raises(ValueError, match="B must be one too"):
        cf.greatest_solution([1], [[1]])


def test_cut_of_a_tolerance_relation():
    R = [
        [1.0, 0.8, 0.0, 0.1, 0.2],
        [0.8, 1.0, 0.4, 0.0, 0.9],
        [0.0, 0.4, 1.0, 0.0, 0.0],
        [0.1, 0.0, 0.0, 1.0, 0.5],
        [0.2, 0.9, 0.0, 0.5, 1.0],
    ]
    printed = [[1, 1, 0, 0, 0], [1, 1, 0, 0, 1], [0, 0, 1, 0, 0], [0, 0, 0, 1, 0], [0, 1, 0, 0, 1]]
    assert_array_equal(cf.relation_cut(R, 0.7), printed)
    assert cf.is_reflexive(R) and cf.is_symmetric(R) and not cf.is_transitive(R)
    assert cf.is_transitive(cf.transitive_closure(R))


def test_cuts_forgive_rounding_and_nothing_else():
    R = [[0.9199999999999999, 0.9200000000000002, 0.919999, 0.920001, 1e-30, 0]]
    assert_array_equal(cf.relation_cut(R, 0.92), [[1, 1, 0, 1, 0, 0]])
    assert_array_equal(cf.relation_cut(R, 0.92, strong=True), [[0, 0, 0, 1, 0, 0]])
    assert_array_equal(cf.relation_cut(R, 1e-30), [[1, 1, 1, 1, 1, 0]])
    assert_array_equal(cf.relation_cut(R, 0, strong=True), [[1, 1, 1, 1, 1, 0]])


def test_properties():
    X = np.random.default_rng(5).random((40, 1))
    distances = abs(X - X.T)
    assert not cf.is_reflexive(distances)
    assert not cf.is_symmetric(np.triu(distances))
    assert cf.is_symmetric(distances * (1 - 1e-15 * np.tri(40)))
    # Each holds with equality along a line, so rounding alone would break it.
    assert cf.is_transitive(1 - distances, "max-lukasiewicz")
    assert cf.is_transitive(np.exp(-distances), "max-product")
    assert not cf.is_transitive(1 - distances, "max-product")
    assert not cf.is_transitive(distances, "min-max")
    assert cf.is_transitive(1 - cf.transitive_closure(1 - distances), "min-max")


@pytest.mark.parametrize(
    "call",
    [
        lambda R: cf.relation_power(R, 0),
        lambda R: cf.relation_power(R, 1),
        lambda R: cf.relation_power(R, 3),
        lambda R: cf.relation_cut(R, 0.5),
        lambda R: cf.cartesian_product(R[0], R[0], R[1]),
        lambda R: cf.greatest_solution(R, np.eye(2)),
        lambda R: cf.greatest_solution(np.eye(2), R),
        lambda R: cf.compositional_inference(R[1], R[0], R[0]),
        lambda R: cf.is_transitive(R, "max-product"),
        *(lambda R, name=name: cf.implication_relation(R[1], R[0], name) for name in IMPLICATIONS),
        *(lambda R, name=name: cf.implication_relation(R[0], R[1], name) for name in IMPLICATIONS),
        cf.projection,
        cf.is_reflexive,
        cf.is_symmetric,
        cf.is_transitive,
        cf.closure_clustering,
    ],
)
@pytest.mark.parametrize(("bad", "message"), [(np.nan, "missing value"), (1.5, "has 1.5 at row")])
def test_every_function_checks_degrees(call, bad, message):
    with pytest.raises(ValueError, match=message):
        call(np.array([[1, 0.5], [bad, 1]]))


def test_projection_onto_any_axis():
    R = np.random.default_rng(0).random((2, 3, 4))
    for axis, others in enumerate([(1, 2), (0, 2), (0, 1)]):
        assert_array_equal(cf.projection(R, axis), R.max(others))
    with pytest.raises(ValueError, match="onto must be at most 2"):
        cf.projection(R, 3)
    with pytest.raises(ValueError, match="at least two axes"):
        cf.projection([0.5, 1])
