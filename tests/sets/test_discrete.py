import math
import operator
import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pytest import approx

import cfuzzy as cf
from cfuzzy import FuzzySet

A = FuzzySet({"a": 0.2, "b": 1.0, "c": 0.5, "d": 0.0})
B = FuzzySet({"a": 0.6, "b": 0.3, "c": 0.5, "d": 0.1})


def test_every_way_to_make_a_set_agrees():
    degrees, labels = [0.2, 1, 0.5, 0], ["a", "b", "c", "d"]
    for same in (
        FuzzySet(degrees, labels),
        FuzzySet(np.array(degrees), np.array(labels)),
        FuzzySet(degrees, iter(labels)),
        FuzzySet(pd.Series(degrees, labels)),
        FuzzySet(A),
        pickle.loads(pickle.dumps(A)),
        eval(repr(A)),
    ):
        assert same == A and hash(same) == hash(A) and repr(same) == repr(A)
    assert FuzzySet(degrees).labels == (0, 1, 2, 3)
    assert FuzzySet(degrees) == FuzzySet(degrees, np.arange(4.0))
    assert FuzzySet({(1, "x"): 0.5, None: 1}).core == [None]
    assert dict(cf.triangle(0, 2, 4).sample([1, 2])) == {1: 0.5, 2: 1}


def test_a_set_is_a_mapping_and_an_array():
    assert (A["c"], A("c"), A("z"), len(A), list(A)) == (0.5, 0.5, 0, 4, ["a", "b", "c", "d"])
    assert_array_equal(np.asarray(A), [0.2, 1, 0.5, 0])
    assert pd.Series(A).to_dict() == dict(A)


def test_a_set_is_immutable_and_owns_its_data():
    degrees, labels = np.array([0.5, 1]), np.array([1, 2])
    fuzzy = FuzzySet(degrees, labels)
    degrees[0] = labels[0] = 0
    assert dict(fuzzy) == {1: 0.5, 2: 1}
    for each in fuzzy, ~fuzzy, pickle.loads(pickle.dumps(fuzzy)):
        assert not np.asarray(each).flags.writeable and np.array(each).flags.writeable
    with pytest.raises(AttributeError, match="immutable"):
        fuzzy.degrees = degrees


def test_notations():
    assert str(A) == f"{A}" == f"{A:zadeh}" == "0.2/a + 1/b + 0.5/c + 0/d"
    assert f"{A:pairs}" == "{(a, 0.2), (b, 1), (c, 0.5), (d, 0)}"
    assert f"{A:vector}" == "(0.2, 1, 0.5, 0)"
    long = FuzzySet(np.ones(1000), np.arange(1000))
    assert repr(long).endswith("49: 1.0, ...})") and f"{long:zadeh}".endswith("1/999")


def test_operations(variant):
    assert list((A & B).values()) == [0.2, 0.3, 0.5, 0]
    assert list((A | B).values()) == [0.6, 1, 0.5, 0.1]
    assert list((np.float64(0.4) & A).values()) == [0.2, 0.4, 0.4, 0]
    assert_allclose(~A, [0.8, 0, 0.5, 1])
    assert_allclose(A.union(B, "product"), [0.68, 1, 0.75, 0.1])
    assert_allclose(A.intensify(), [0.08, 1, 0.5, 0])
    assert_allclose(B.normalize(), [1, 0.5, 5 / 6, 1 / 6])
    for hedged, power in (A.very(), 2), (A.extremely(), 3), (A.somewhat(), 0.5), (A**1.25, 1.25):
        assert_allclose(hedged, A.degrees**power, rtol=1e-14)


def test_labels_are_matched_by_name():
    backwards = FuzzySet(dict(reversed(list(B.items()))))
    assert backwards == B and (A & backwards).labels == A.labels
    assert_array_equal(A & backwards, A & B)
    assert FuzzySet({"a": 0.2}) != A


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("norm", ["minimum", "product", "lukasiewicz", "einstein", "hamacher"])
def test_laws_of_the_algebra(norm, dtype):
    a, b, c = map(FuzzySet, np.random.default_rng(0).random((3, 200), dtype))
    assert ~a.union(b, norm) == (~a).intersection(~b, norm)
    assert a.intersection(b, norm) <= a & b < a < a | b <= a.union(b, norm)
    assert a & (b | c) == (a & b) | (a & c) and a | (b & c) == (a | b) & (a | c)
    assert a & a == a | (a & b) == ~~a == a
    assert set((a | b).cut(0.4)) == set(a.cut(0.4)) | set(b.cut(0.4))
    assert (a | ~a).core == [] and (a & ~a).support == list(a)
    assert (~a & 0.5).very().degrees.dtype == dtype


def test_lukasiewicz_keeps_the_excluded_middle():
    a = FuzzySet(np.arange(101) / 100)
    assert a.intersection(~a, "lukasiewicz").support == []
    assert a.union(~a, "lukasiewicz").core == list(a)


def test_cuts_and_measures():
    assert (A.cut(0.5), A.cut(0.5, strong=True), A.cut(0)) == (["b", "c"], ["b"], list(A))
    assert (A.support, A.core, A.height, A.cardinality()) == (["a", "b", "c"], ["b"], 1, 1.7)
    assert A.is_normal and A.is_convex and not B.is_normal and not B.is_convex
    assert FuzzySet({3: 0.5, 1: 0.2, 2: 1}).is_convex
    assert not FuzzySet({1: 0.5, 3: 1, 2: 0.2}).is_convex


def test_cuts_forgive_rounding():
    assert (~FuzzySet([0.9])).cut(0.1) == FuzzySet(np.float32([0.7])).cut(0.7) == [0]
    assert (~FuzzySet([0.7])).cut(0.3, strong=True) == []
    assert FuzzySet([1e-300]).support == [0]


def test_distance_and_closeness():
    distances = {"hamming": 1.2, "euclidean": math.sqrt(0.66), "chebyshev": 0.7}
    assert {metric: A.distance(B, metric) for metric in distances} == approx(distances)
    expected = {
        "hamming": 0.7,
        "euclidean": 1 - math.sqrt(0.165),
        "chebyshev": 0.3,
        "min-over-max": 1 / 2.2,
        "arithmetic-mean-min": 2 / 3.2,
        "lattice": 0.5,
    }
    assert {method: A.closeness(B, method) for method in expected} == approx(expected)
    assert (A & 0).closeness(B & 0) == 1


def test_defuzzifiers():
    fuzzy = FuzzySet({8: 0.8, 1: 0.2, 2: 0.8, 3: 0.8, 10: 0.4})
    found = [fuzzy.defuzzify(method) for method in ("centroid", "bisector", "som", "mom", "lom")]
    assert found == approx([14.6 / 3, 3, 2, 13 / 3, 8])
    assert FuzzySet({0: 0.3, 1: 0, 10: 0.3}).defuzzify("bisector") == 5


def test_extension_principle():
    about_zero = FuzzySet({-2: 0.1, -1: 0.6, 0: 1, 1: 0.7})
    assert list(about_zero.extend(lambda x: x * x).items()) == [(0, 1), (1, 0.7), (4, 0.1)]
    assert dict(about_zero.extend(lambda x: "odd" if x % 2 else "even")) == {"even": 1, "odd": 0.7}
    two, three = FuzzySet({1: 0.5, 2: 1}), FuzzySet({2: 0.3, 3: 1, 4: 0.6})
    assert str(two + three) == "0.3/3 + 0.5/4 + 1/5 + 0.6/6"
    for operation in operator.add, operator.sub, operator.mul, operator.truediv:
        assert operation(about_zero, three) == about_zero.extend(operation, three)
        assert operation(6, three) == FuzzySet({6: 1}).extend(operation, three)
    assert dict(-two) == {-2: 1, -1: 0.5}
    assert dict(1 / FuzzySet({0: 0, 2: 1})) == {0.5: 1}


def test_results_that_differ_by_rounding_are_one_label():
    tenths = FuzzySet(np.ones(11), np.arange(11) / 10)
    assert (tenths + tenths).labels == tuple(np.arange(21) / 10)
    assert (tenths - tenths).labels == tuple(np.arange(-10, 11) / 10)
    assert (FuzzySet({0.1: 1}) + 0.2).labels == (0.3,)
    assert len(FuzzySet({1e-30: 1, 2e-30: 1, 1: 1}) + 0) == 3


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: FuzzySet({"a": 1.2}), ValueError, r"degree of 'a' is 1.2.*\[0, 1\]"),
        (lambda: FuzzySet({"a": 1, "b": None}), ValueError, "degree of 'b' is nan"),
        (lambda: FuzzySet(["a", "b"], [0, 1]), ValueError, "degrees has the text 'a'"),
        (lambda: FuzzySet([[0, 1]]), ValueError, r"shape \(1, 2\)"),
        (lambda: FuzzySet({}), ValueError, "at least one"),
        (lambda: FuzzySet([0, 1], ["a"]), ValueError, "1 labels and 2 degrees"),
        (lambda: FuzzySet([0, 1], ["a", "a"]), ValueError, "'a' occurs 2 times"),
        (lambda: FuzzySet([0, 1], np.ones(2)), ValueError, "1.0 occurs 2 times"),
        (lambda: FuzzySet([1], np.array([np.nan])), ValueError, "missing"),
        (lambda: FuzzySet([0, 1], {"a", "b"}), TypeError, "list or vector"),
        (lambda: FuzzySet([0, 1], [[0], [1]]), TypeError, "hashable"),
        (lambda: FuzzySet({"a": 1}, ["b"]), TypeError, "its own labels"),
        (lambda: A & FuzzySet({"a": 1}), ValueError, "only the first has the label 'b'"),
        (lambda: FuzzySet({"a": 1}) <= A, ValueError, "only the second has the label 'b'"),
        (lambda: A | [0, 0, 0, 0], TypeError, "another FuzzySet"),
        (lambda: A | cf.singleton(0), TypeError, "sample"),
        (lambda: A.defuzzify(), TypeError, "finite numbers, but got 'a'"),
        (lambda: A + B, TypeError, "Arithmetic needs labels"),
        (lambda: FuzzySet([0, 0]).defuzzify(), ValueError, "empty set"),
        (lambda: 1 / FuzzySet([0.5, 1]), ZeroDivisionError, "0 with degree 0.5"),
        (lambda: FuzzySet(np.ones(10**5)) + FuzzySet(np.ones(10**5)), ValueError, "the limit is"),
        (lambda: f"{A:latex}", ValueError, "'zadeh', 'pairs', 'vector'"),
    ],
)
def test_bad_input_is_named(call, error, message):
    with pytest.raises(error, match=message):
        call()


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_a_label_is_found_despite_rounding(dtype):
    grid = cf.triangle(-10, 0, 10).sample(np.linspace(-10, 10, 201, dtype=dtype))
    assert grid[0.1] == grid(0.1) == pytest.approx(0.99)
    assert 0.15 not in grid and "0.1" not in grid
    assert cf.FuzzySet({1: 0, 0.1 + 0.2: 1, 0: 0})[0.3] == 1
    assert 1e-30 not in cf.FuzzySet({0.0: 1, 1.0: 1})
    assert 2**60 + 1 not in cf.FuzzySet({2**60: 1})


def test_extend_pools_results_that_only_rounding_splits():
    grid = cf.triangle(-10, 2, 10).sample(np.linspace(-10, 10, 201))
    square = grid.extend(lambda x: x * x)
    assert len(square) == 101 and square[4] == pytest.approx(1)
    assert grid.extend(max, grid).labels == grid.labels
    tenths = cf.FuzzySet({0.1: 0.5, 0.2: 1, 0.3: 0.4, 0.4: 0.1})
    assert tenths.extend(lambda x, y: x + y, tenths) == tenths + tenths


@pytest.mark.parametrize(
    "arguments", [(["a", "b"], [0.1, 1]), ([1, 2], [0.1, 1]), ([(1, 0.1)],), ([("a", 0.1)],)]
)
def test_misordered_arguments_are_told_the_forms(arguments):
    with pytest.raises(ValueError, match=r"FuzzySet\(degrees, labels\)"):
        cf.FuzzySet(*arguments)
