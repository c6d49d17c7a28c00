import math
import operator

import numpy as np
import pytest
from numpy.testing import assert_allclose
from pytest import approx

import cfuzzy as cf

inf = math.inf
OPERATIONS = operator.add, operator.sub, operator.mul, operator.truediv
two, three = cf.triangle(1, 2, 3), cf.triangle(1, 3, 4)
NUMBERS = [
    cf.triangle(-2, 1, 3),
    cf.trapezoid(-5, -5, -3, -1),
    cf.gaussian(6, 0.5),
    cf.pi_curve(1, 2, 3, 5),
    cf.bell(0, 1, 3),
    cf.triangle(1, 2, 6) & 0.8,
    cf.piecewise_linear([1, 2, 3, 4, 5], [0, 0.5, 0.5, 1, 0]),
    cf.singleton(2) & 0.9,
]


def test_closed_forms_keep_their_shape():
    for result, expected in [
        (two + three, "triangle(2, 5, 7)"),
        (two - three, "triangle(-3, -1, 2)"),
        (two + cf.trapezoid(0, 1, 2, inf), "trapezoid(1, 3, 4, inf)"),
        (cf.gaussian(1, 2) - cf.gaussian(5, 1), "gaussian(-4, 3)"),
        (10 - 2 * three, "triangle(2, 4, 8)"),
        (np.float64(2) * three / 4, "triangle(0.5, 1.5, 2)"),
        (sum([two, two, two]), "triangle(3, 6, 9)"),
        (-cf.s_curve(1, 2), "z_curve(-2, -1)"),
    ]:
        assert repr(result) == expected
    assert two * 0 == cf.singleton(0)


@pytest.mark.parametrize(
    "shape",
    [
        *NUMBERS[:5],
        cf.two_sided_gaussian(0, 1, 2, 3),
        cf.sigmoid(1, 2),
        cf.sigmoid_difference(0, 1, 2, 3),
        cf.sigmoid_product(0, 1, 2, -3),
        cf.z_curve(0, 3),
        cf.piecewise_linear([0, 1, 1, 4], [0.1, 1, 0.2, 0.6]),
        two | cf.gaussian(-3, 1).very(),
        (~cf.sigmoid(0, 1) & two).normalize(),
    ],
    ids=lambda value: repr(value)[:30],
)
@pytest.mark.parametrize("scale", [-4, 0.5])
def test_any_set_moves_and_stretches_exactly(shape, scale):
    x = np.arange(-64, 64) / 8
    assert_allclose((shape * scale + 3)(x * scale + 3), shape(x), atol=1e-14)


@pytest.mark.parametrize("operation", OPERATIONS)
@pytest.mark.parametrize("a", NUMBERS, ids=lambda value: repr(value)[:20])
def test_cuts_follow_interval_arithmetic(a, operation):
    for b in NUMBERS:
        if operation is operator.truediv and b(0) > 1e-6:
            continue
        result = operation(a, b)
        assert result.height == approx(min(a.height, b.height)) and result.is_convex
        for alpha in 0.013, 0.37, 0.5, 0.62, 0.79:
            ends = [operation(u, v) for u in a.cut(alpha)[0] for v in b.cut(alpha)[0]]
            (inner,), (outer,) = result.cut(alpha + 1e-6), result.cut(alpha - 1e-6)
            assert outer[0] - 1e-12 <= min(ends) <= inner[0] + 1e-12
            assert inner[1] - 1e-12 <= max(ends) <= outer[1] + 1e-12


def test_a_sum_of_straight_numbers_is_exact():
    stepped = cf.piecewise_linear([1, 2, 3, 4, 5], [0, 0.5, 0.5, 1, 0])
    expected = [(2, 0), (3.5, 0.5), (4.5, 0.5), (6, 1), (7, 0.5), (8, 0)]
    assert list((stepped + two).vertices) == expected


def test_a_product_is_curved():
    product = two * two
    x = np.linspace(0, 10, 10_001)
    assert_allclose(product(x), two(np.sqrt(x)), rtol=0, atol=1e-6)
    assert (product.support, product.core) == ([(1, 9)], [(4, 4)])


@pytest.mark.parametrize(
    ("fuzzy", "function", "preimages", "span"),
    [
        (two, np.exp, lambda y: [np.log(y)], (1, 25)),
        (two | cf.triangle(4, 4, 6), lambda x: 1 / x, lambda y: [1 / y], (0.101, 2)),
        (NUMBERS[0], np.square, lambda y: [np.sqrt(y), -np.sqrt(y)], (0, 10)),
        (cf.gaussian(1, 2), np.cbrt, lambda y: [y**3], (-3, 3)),
        (cf.gaussian(1, 2), abs, lambda y: [y, -y], (0, 15)),
        (cf.triangle(0, 1, 4), np.sqrt, lambda y: [y * y], (0, 3)),
        (
            cf.triangle(0, 2, 9),
            np.sin,
            lambda y: [k * np.pi + (-1) ** k * np.arcsin(y) for k in range(4)],
            (-1, 1),
        ),
    ],
)
def test_extension_takes_the_best_preimage(fuzzy, function, preimages, span):
    y = np.linspace(*span, 2001)
    assert_allclose(fuzzy.extend(function)(y), fuzzy(preimages(y)).max(axis=0), rtol=0, atol=1e-6)


def test_extension_to_a_point():
    assert two.extend(lambda x: 0 * x + 7) == cf.singleton(7)
    assert cf.singleton(3).extend(np.square) == cf.singleton(9)
    assert NUMBERS[0].extend(lambda x: np.maximum(x, 0))([-1, 0, 1]) == approx([0, 2 / 3, 1])


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: two / cf.triangle(0, 1, 2), ZeroDivisionError, "spans 0.0 to 2.0"),
        (lambda: two / 0, ZeroDivisionError, "clear of 0"),
        (lambda: two * (two | two + 5), ValueError, "more than one peak"),
        (lambda: two * cf.sigmoid(0, 1), ValueError, "does not fall to 0"),
        (lambda: two + (two & 0), ValueError, "is empty"),
        (lambda: two + math.nan, ValueError, "must be finite"),
        (lambda: two + "3", TypeError, "another membership function"),
        (lambda: NUMBERS[0].extend(np.log), ValueError, "gives nan at -2.0"),
        (lambda: two.extend(np.floor), ValueError, "must be continuous"),
        (lambda: two.extend(np.tan), ValueError, "jumps near 1.5708"),
        (lambda: two.extend(lambda x: max(x, 2)), ValueError, "np.vectorize"),
        (lambda: two.extend(np.sum), ValueError, "one number for each"),
    ],
)
def test_bad_input_is_named(call, error, message):
    with pytest.raises(error, match=message):
        call()
