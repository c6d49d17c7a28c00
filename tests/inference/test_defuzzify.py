"""Mamdani outputs against hand results and against brute force on a fine grid."""

import warnings

import numpy as np
import pytest
from numpy.testing import assert_allclose

import cfuzzy as cf

IMPLICATIONS = {
    "min": np.minimum,
    "product": np.multiply,
    "einstein": lambda a, b: a * b / (2 - a - b + a * b),
    "hamacher": lambda a, b: a * b / (a + b - a * b + 1e-300),
    "lukasiewicz": lambda a, b: np.maximum(a + b - 1, 0),
}
AGGREGATIONS = {
    "max": np.maximum,
    "sum": np.add,
    "probor": lambda a, b: a + b - a * b,
    "einstein": lambda a, b: (a + b) / (1 + a * b),
    "lukasiewicz": lambda a, b: np.minimum(a + b, 1),
}
HEDGES = {"": lambda d: d, "very": np.square, "somewhat": np.sqrt, "not": lambda d: 1 - d}
USUAL = [(i, a) for i in ("min", "product") for a in ("max", "sum", "probor")]
RARE = [
    ("einstein", "einstein"),
    ("hamacher", "max"),
    ("lukasiewicz", "max"),
    ("min", "lukasiewicz"),
]


def random_line(rng):
    corners = np.sort(rng.uniform(-0.2, 1.2, 4))
    corners[1] = corners[rng.integers(2)]
    return [
        cf.trapezoid(*corners),
        cf.triangle(*corners[:3]),
        cf.piecewise_linear(corners, rng.random(4)),
    ][rng.integers(3)]


def random_curve(rng):
    center, other = rng.random(2)
    width = 10 ** rng.uniform(-2, -0.5)
    corners = np.sort(rng.uniform(-0.2, 1.2, 4))
    return [
        cf.gaussian(center, width),
        cf.gaussian(center, width),
        cf.two_sided_gaussian(center, width, other, 0.2),
        cf.bell(center, width, rng.uniform(0.6, 2)),
        cf.sigmoid(center, rng.choice([-1, 1]) * rng.uniform(2, 15)),
        cf.sigmoid_product(center, 12, other, -9),
        cf.sigmoid_difference(center, 12, other, 20),
        cf.pi_curve(*corners),
        cf.z_curve(*corners[1:3]),
        random_line(rng),
    ][rng.integers(10)]


def fine_grid(terms, n=60_000):
    """Midpoints and widths of cells that end at every corner."""
    corners = np.concatenate([term.landmarks for term in terms])
    edges = np.union1d(np.linspace(0, 1, n + 1), np.clip(corners, 0, 1))
    return (edges[1:] + edges[:-1]) / 2, np.diff(edges)


def output_set(system, degrees, levels):
    f = 0
    for level, degree in zip(levels, degrees, strict=True):
        f = AGGREGATIONS[system.aggregation](f, IMPLICATIONS[system.implication](level, degree))
    return f


def quietly(system, levels):
    with warnings.catch_warnings(action="ignore", category=cf.NoRuleFiredWarning):
        return system.evaluate(levels)[:, 0]


def test_matlab_tipper(tipper, variant):
    X = [[2, 1], [4, 5], [7, 8]]
    assert_allclose(tipper.evaluate(X, 101)[:, 0], [7.0169, 14.4585, 20.3414], rtol=0, atol=5e-5)
    assert_allclose(tipper.evaluate(X)[:, 0], [7.015062, 14.45301, 20.344475], rtol=0, atol=5e-6)


@pytest.mark.parametrize(("implication", "aggregation"), USUAL + RARE)
@pytest.mark.parametrize("make", [random_line, random_curve])
def test_centroid_and_bisector_match_brute_force(
    by_levels, make, implication, aggregation, variant
):
    rng = np.random.default_rng([ord(letter) for letter in implication + aggregation + variant])
    for _ in range(3):
        terms = [make(rng) for _ in range(4)]
        hedges = rng.choice(["", "", "", "not"] + ["very", "somewhat"] * (make is random_curve), 4)
        system = by_levels(
            terms, hedges=list(hedges), implication=implication, aggregation=aggregation
        )
        levels = rng.random((3, 4)) * (rng.random((3, 4)) < 0.8)
        levels[:, 0] += 0.1 * (1 - levels[:, 0])
        y, widths = fine_grid(terms)
        degrees = [HEDGES[hedge](term(y)) for hedge, term in zip(hedges, terms, strict=True)]
        centroids = quietly(system, levels)
        bisectors = quietly(system.replace(defuzzifier="bisector"), levels)
        for row, centroid, bisector in zip(levels, centroids, bisectors, strict=True):
            mass = output_set(system, degrees, row) * widths
            if not mass.any():
                assert np.isnan([centroid, bisector]).all()
                continue
            assert centroid == pytest.approx(mass @ y / mass.sum(), abs=3e-7)
            share = np.interp(bisector, y + widths / 2, np.cumsum(mass) / mass.sum())
            assert share == pytest.approx(0.5, abs=3e-7)


@pytest.mark.parametrize(("implication", "aggregation"), USUAL + RARE)
@pytest.mark.parametrize("make", [random_line, random_curve])
def test_maxima_match_brute_force(by_levels, make, implication, aggregation):
    rng = np.random.default_rng([ord(letter) for letter in implication + aggregation])
    for _ in range(6):
        terms = [make(rng) for _ in range(3)]
        system = by_levels(terms, implication=implication, aggregation=aggregation)
        levels = rng.uniform(0.3, 1, (3, 3))
        y = np.union1d(fine_grid(terms, 20_000)[0], [0, 1])
        y = np.union1d(y, np.clip(np.concatenate([term.landmarks for term in terms]), 0, 1))
        degrees = [term(y) for term in terms]
        found = [
            quietly(system.replace(defuzzifier=name), levels) for name in ("som", "mom", "lom")
        ]
        for row, *positions in zip(levels, *found, strict=True):
            f = output_set(system, degrees, row)
            top = y[f >= f.max() * (1 - 1e-13)] if f.any() else np.array([np.nan])
            mean = np.average(top, weights=np.interp(top, y, np.gradient(y))) if f.any() else np.nan
            assert_allclose(positions, [top[0], mean, top[-1]], rtol=0, atol=1e-4)


@pytest.mark.parametrize(
    ("defuzzifier", "expected"),
    # The set rises to ½ at 1, is level to 7, and falls to 0 at 12: areas ¼, 3 and 1¼.
    [
        ("centroid", (2 / 3 / 4 + 3 * 4 + 1.25 * (7 + 5 / 3)) / 4.5),
        ("bisector", 5),
        ("som", 1),
        ("mom", 4),
        ("lom", 7),
    ],
)
@pytest.mark.parametrize("aggregation", ["max", "sum", "probor"])
def test_lines_are_exact(by_levels, defuzzifier, aggregation, expected, variant):
    system = by_levels(
        [cf.triangle(0, 2, 12)], (0, 12), defuzzifier=defuzzifier, aggregation=aggregation
    )
    assert system(0.5)["y"] == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("implication", ["min", "product"])
def test_closed_form_agrees_with_panels_to_rounding(by_levels, implication, variant):
    rng = np.random.default_rng(5)
    terms = [random_line(rng) for _ in range(8)]
    terms += terms[:2]
    levels = rng.choice([0, 0.25, 0.3, 0.7, 1], (200, 10))
    unfired = [cf.triangle(0, 0.5, 1)] * 20  # so many overlaps that crossings are not listed
    crowded = by_levels(terms + unfired, implication=implication)
    assert_allclose(
        by_levels(terms, implication=implication).evaluate(levels),
        crowded.evaluate(np.pad(levels, [(0, 0), (0, 20)])),
        rtol=0,
        atol=1e-12,
    )


@pytest.mark.parametrize("sigma", [1e-3, 1e-6, 1e-9])
def test_narrow_terms_keep_their_share(by_levels, sigma, variant):
    terms = [cf.gaussian(0.123, sigma), cf.gaussian(0.877, 3 * sigma)]
    system = by_levels(terms, implication="product")
    assert system(0.9, 0.1)["y"] == pytest.approx(0.75 * 0.123 + 0.25 * 0.877, abs=1e-7)
    assert by_levels(terms)(0.4, 0.4)["y"] == pytest.approx(0.25 * 0.123 + 0.75 * 0.877, abs=1e-7)


@pytest.mark.parametrize("level", [1e-5, 1e-30, 1e-200])
def test_faint_rules_are_as_exact_as_strong_ones(by_levels, level, variant):
    terms = [cf.gaussian(0.1, 0.01), cf.gaussian(0.8, 0.004)]
    y, widths = fine_grid(terms, 400_000)
    mass = widths * np.maximum(np.minimum(terms[0](y), level), np.minimum(terms[1](y), level / 3))
    assert by_levels(terms)(level, level / 3)["y"] == pytest.approx(mass @ y / mass.sum(), abs=2e-7)


def test_a_curve_that_barely_breaks_through_another_counts(by_levels):
    terms = [cf.gaussian(0.3, 0.3), cf.gaussian(0.71, 0.2)]
    y, widths = fine_grid(terms, 20_000)
    system = by_levels([*terms], (0, 1.5), implication="product")
    y, widths, wide, narrow = 1.5 * y, 1.5 * widths, terms[0](1.5 * y), terms[1](1.5 * y)
    for level in (wide / narrow).min() * (1 + np.geomspace(1e-5, 0.1, 40)):
        mass = widths * np.maximum(wide, level * narrow)
        assert system(1, level)["y"] == pytest.approx(mass @ y / mass.sum(), abs=2e-7)


@pytest.mark.parametrize(("offset", "scale"), [(0, 1e-120), (0, 1e120), (1e6, 1), (-3, 6)])
@pytest.mark.parametrize("defuzzifier", ["centroid", "bisector", "mom"])
@pytest.mark.parametrize("shape", ["triangle", "gaussian"])
def test_units_do_not_matter(by_levels, offset, scale, defuzzifier, shape):
    def result(low, high):
        terms = cf.Variable.partition("y", (low, high), 4, shape=shape).terms.values()
        system = by_levels(list(terms), (low, high), defuzzifier=defuzzifier)
        return (system(0.2, 0.7, 0, 0.4)["y"] - low) / (high - low)

    assert result(offset, offset + scale) == pytest.approx(result(0, 1), abs=1e-7)


@pytest.mark.parametrize(
    "terms",
    [
        [cf.triangle(0, 0.1, 0.2), cf.triangle(0.6, 0.7, 0.8)],
        [cf.gaussian(0.1, 0.01), cf.gaussian(0.7, 0.01)],
    ],
)
def test_ties_between_separate_terms(by_levels, terms):
    expected = {"bisector": 0.4, "som": 0.1, "mom": 0.4, "lom": 0.7}
    for name, value in expected.items():
        system = by_levels(terms, implication="product", defuzzifier=name)
        assert system(0.3, 0.1 + 0.2)["y"] == pytest.approx(value, abs=1e-6)


def test_singleton_terms_act_as_point_masses(by_levels, variant):
    terms = [cf.singleton(1), cf.singleton(4), cf.triangle(10, 10, 10)]
    for resolution in None, 101:
        result = by_levels(terms, (0, 10)).evaluate([[0.5, 0.25, 0.25]], resolution)
        assert result[0, 0] == pytest.approx(4)
    assert by_levels(terms, (0, 10), defuzzifier="lom")(0.5, 0.5, 0.2)["y"] == 4
    with pytest.raises(ValueError, match="singletons for all terms of 'y', or for none"):
        by_levels([cf.singleton(0.5), cf.triangle(0, 0.5, 1)])


@pytest.mark.parametrize("resolution", [2, 17, 101])
def test_sampled_defuzzifiers(by_levels, resolution, variant):
    terms = [cf.gaussian(0.2, 0.2), cf.trapezoid(0.3, 0.52, 0.9, 1.1)]
    y = np.linspace(0, 1, resolution)
    f = np.maximum(np.minimum(terms[0](y), 0.4), np.minimum(terms[1](y), 0.73))
    top = y[f == f.max()]
    expected = {
        "centroid": f @ y / f.sum(),
        "bisector": y[np.argmax(np.cumsum(f) >= f.sum() / 2)],
        "som": top[0],
        "mom": top.mean(),
        "lom": top[-1],
    }
    for name, value in expected.items():
        result = by_levels(terms, defuzzifier=name).evaluate([[0.4, 0.73]], resolution)
        assert result[0, 0] == pytest.approx(value, abs=1e-12)


@pytest.mark.parametrize("implication", ["min", "product"])
@pytest.mark.parametrize("defuzzifier", ["centroid", "bisector", "som", "mom", "lom"])
def test_round_numbers_and_their_ties_match_the_algebra_of_sets(
    by_levels, implication, defuzzifier
):
    rng = np.random.default_rng(6)
    norm = implication.replace("min", "minimum")
    for _ in range(25):
        corners = np.sort(rng.integers(0, 10, (3, 4)), axis=1) + [0, 0, 0, 1]
        terms = [cf.trapezoid(*row) for row in corners]
        system = by_levels(terms, (0, 10), implication=implication, defuzzifier=defuzzifier)
        for levels in rng.choice([0.25, 0.5, 1], (3, 3)):
            a, b, c = (t.intersection(h, norm) for t, h in zip(terms, levels, strict=True))
            expected = (a | b | c).defuzzify(defuzzifier, (0, 10))
            assert system(*levels)["y"] == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("aggregation", ["max", "sum", "probor"])
@pytest.mark.parametrize("defuzzifier", ["som", "mom", "lom"])
def test_a_flat_bell_peaks_at_its_centre(by_levels, aggregation, defuzzifier, variant):
    options = {"implication": "product", "aggregation": aggregation, "defuzzifier": defuzzifier}
    system = by_levels([cf.bell(0.6, 0.15, 4)] * 2, hedges=["", "somewhat"], **options)
    assert system(0.5, 0.01)["y"] == pytest.approx(0.6, abs=1e-9)


def crowded_curve(rng):
    """Curves that nearly coincide, cross twice in a short way, or are steep or narrow."""
    return [
        cf.gaussian(rng.integers(6) / 5, rng.choice([0.1, 0.2, 0.2001])),
        cf.gaussian(rng.uniform(-0.2, 1.2), 10 ** rng.uniform(-2.5, 0)),
        cf.bell(rng.random(), 10 ** rng.uniform(-2, -0.5), rng.choice([1, 2, 2.5, 3, 8])),
        cf.sigmoid(rng.integers(5) / 4, rng.choice([-80, -20, 20, 80])),
    ][rng.integers(4)]


@pytest.mark.parametrize("aggregation", ["max", "sum"])
@pytest.mark.parametrize("implication", ["min", "product"])
def test_fitted_curves_match_a_fine_sampling(by_levels, implication, aggregation):
    rng = np.random.default_rng(0)
    for _ in range(25):
        terms = [crowded_curve(rng) for _ in range(rng.integers(2, 9))]
        system = by_levels(terms, implication=implication, aggregation=aggregation)
        levels = rng.random((12, len(terms))) ** 4 * 10.0 ** -rng.integers(4, size=(12, 1))
        levels[:3] = rng.choice([0.25, 0.5, 1], (3, len(terms)))
        y, widths = fine_grid(terms, 30_000)
        degrees = [term(y) for term in terms]
        masses = np.array([output_set(system, degrees, row) * widths for row in levels])
        assert_allclose(quietly(system, levels), masses @ y / masses.sum(axis=1), rtol=0, atol=1e-6)
