"""Fuzzy sets beside scikit-fuzzy, or plain NumPy where it has no such function.

Measures of a continuous set are timed from its parameters: ours builds and outlines the set in
each call, and the peer samples it at 1,001 points, so only ours is exact. NumPy's operations on
degrees check nothing and carry no labels.
"""

import numpy as np
import skfuzzy as fuzz
from harness import Case

import cfuzzy as cf

LENGTHS = {"tiny": (20,), "usual": (100, 100_000), "large": (1_000_000,)}
DEFUZZIFIERS = ("centroid", "bisector", "som", "mom", "lom")
GRID = np.linspace(0, 10, 1001)
VERTICES = [0, 2, 3, 6, 9], [0, 0.5, 1, 0.2, 0]
SHAPES = {
    "triangle": (cf.triangle(1, 4, 8), lambda x: fuzz.trimf(x, [1, 4, 8])),
    "trapezoid": (cf.trapezoid(1, 4, 5, 8), lambda x: fuzz.trapmf(x, [1, 4, 5, 8])),
    "gaussian": (cf.gaussian(5, 2), lambda x: fuzz.gaussmf(x, 5, 2)),
    "two_sided_gaussian": (
        cf.two_sided_gaussian(4, 1, 6, 2),
        lambda x: fuzz.gauss2mf(x, 4, 1, 6, 2),
    ),
    "bell": (cf.bell(5, 2, 1.7), lambda x: fuzz.gbellmf(x, 2, 1.7, 5)),
    "sigmoid": (cf.sigmoid(5, 2), lambda x: fuzz.sigmf(x, 5, 2)),
    "sigmoid_difference": (
        cf.sigmoid_difference(3, 2, 7, 2),
        lambda x: fuzz.dsigmf(x, 3, 2, 7, 2),
    ),
    "sigmoid_product": (cf.sigmoid_product(3, 2, 7, -2), lambda x: fuzz.psigmf(x, 3, 2, 7, -2)),
    "s_curve": (cf.s_curve(2, 7), lambda x: fuzz.smf(x, 2, 7)),
    "z_curve": (cf.z_curve(2, 7), lambda x: fuzz.zmf(x, 2, 7)),
    "pi_curve": (cf.pi_curve(1, 4, 5, 8), lambda x: fuzz.pimf(x, 1, 4, 5, 8)),
    "singleton": (cf.singleton(5), lambda x: (x == 5).astype(x.dtype)),
    "piecewise_linear": (cf.piecewise_linear(*VERTICES), lambda x: np.interp(x, *VERTICES)),
    "compound": (
        cf.triangle(1, 4, 8) & ~cf.gaussian(5, 2),
        lambda x: np.minimum(fuzz.trimf(x, [1, 4, 8]), 1 - fuzz.gaussmf(x, 5, 2)),
    ),
}
NORMS = {
    "minimum": np.minimum,
    "product": np.multiply,
    "lukasiewicz": lambda a, b: np.maximum(a + b - 1, 0),
    "drastic": lambda a, b: np.where(np.maximum(a, b) == 1, np.minimum(a, b), 0),
    "einstein": lambda a, b: a * b / (2 - a - b + a * b),
    "hamacher": lambda a, b: a * b / (a + b - a * b),
}


def beside(feature, shape, ours, peer, name="scikit-fuzzy"):
    return Case(feature, shape, ours, {name: peer})


def evaluation(x, names=SHAPES):
    point = x.item() if x.size == 1 else x
    shape = "a number" if x.size == 1 else f"{x.shape} {x.dtype}"
    for name in names:
        ours, peer = SHAPES[name]
        library = "numpy" if name in ("singleton", "piecewise_linear") else "scikit-fuzzy"
        yield beside(name, shape, lambda f=ours: f(point), lambda f=peer: f(x), library)


def discrete(n, rng):
    x, (a, b) = np.linspace(0, 10, n), rng.random((2, n))
    first, second = cf.FuzzySet(a, x), cf.FuzzySet(b, x)
    with_skfuzzy = {
        "&": (lambda: first & second, lambda: fuzz.fuzzy_and(x, a, x, b)),
        "|": (lambda: first | second, lambda: fuzz.fuzzy_or(x, a, x, b)),
        "~": (lambda: ~first, lambda: fuzz.fuzzy_not(a)),
        "intensify": (first.intensify, lambda: fuzz.contrast(a, 2)),
        "cut": (lambda: first.cut(0.99), lambda: x[fuzz.lambda_cut(a, 0.99) > 0].tolist()),
    }
    for method in DEFUZZIFIERS:
        with_skfuzzy[method] = (
            lambda method=method: first.defuzzify(method),
            lambda method=method: fuzz.defuzz(x, a, method),
        )
    with_numpy = {
        "very": (first.very, lambda: a**2),
        "** 1.7": (lambda: first**1.7, lambda: a**1.7),
        "normalize": (first.normalize, lambda: a / a.max()),
        "<=": (lambda: second <= first, lambda: (b <= a + 1e-12).all()),
        "cardinality": (first.cardinality, a.sum),
        "is_convex": (lambda: first.is_convex, lambda: np.diff(np.sign(np.diff(a))).max() <= 0),
        "distance": (lambda: first.distance(second), lambda: abs(a - b).sum()),
        "closeness": (
            lambda: first.closeness(second),
            lambda: np.minimum(a, b).sum() / np.maximum(a, b).sum(),
        ),
    }
    for library, jobs in ("scikit-fuzzy", with_skfuzzy), ("numpy", with_numpy):
        for name, (ours, peer) in jobs.items():
            yield beside(f"FuzzySet {name}", f"{n} labels", ours, peer, library)
    for norm, peer in NORMS.items():
        yield Case(
            f"t_norm {norm}",
            f"{n} degrees",
            lambda norm=norm: cf.t_norm(a, b, norm),
            {"numpy": lambda peer=peer: peer(a, b)},
        )
    peer = {"numpy": lambda: a + b - a * b}
    yield Case("t_conorm product", f"{n} degrees", lambda: cf.t_conorm(a, b, "product"), peer)


def discrete_extension(n, rng):
    x, a = np.arange(1.0, n + 1), rng.random(n)
    fuzzy, shape = cf.FuzzySet(a, x), f"{n} by {n} labels"
    yield beside("FuzzySet +", shape, lambda: fuzzy + fuzzy, lambda: fuzz.fuzzy_add(x, a, x, a))
    yield beside("FuzzySet *", shape, lambda: fuzzy * fuzzy, lambda: fuzz.fuzzy_mult(x, a, x, a))
    yield beside(
        "FuzzySet extend",
        shape,
        lambda: fuzzy.extend(min, fuzzy),
        lambda: fuzz.fuzzy_min(x, a, x, a),
    )


def continuous():
    def output():
        return cf.triangle(0, 3, 7) & 0.3 | cf.gaussian(7, 1) & 0.7

    def sampled():
        clipped = np.minimum(fuzz.trimf(GRID, [0, 3, 7]), 0.3)
        return np.maximum(clipped, np.minimum(fuzz.gaussmf(GRID, 7, 1), 0.7))

    def number():
        return cf.triangle(1, 4, 8)

    def sampled_number():
        return fuzz.trimf(GRID, [1, 4, 8])

    for shape, ours, peer in ("triangle", number, sampled_number), ("compound", output, sampled):
        for method in DEFUZZIFIERS:
            yield beside(
                f"defuzzify {method}",
                shape,
                lambda f=ours, method=method: f().defuzzify(method),
                lambda f=peer, method=method: fuzz.defuzz(GRID, f(), method),
            )
        yield beside(
            "cut",
            shape,
            lambda f=ours: f().cut(0.5),
            lambda f=peer: fuzz.lambda_cut_boundaries(GRID, f(), 0.5),
        )
        area = {"numpy": lambda f=peer: f().sum() * GRID[1]}
        yield Case("cardinality", shape, lambda f=ours: f().cardinality(), area)
    gap = {"numpy": lambda: abs(sampled() - sampled_number()).sum() * GRID[1]}
    yield Case("distance", "compound", lambda: output().distance(number()), gap)
    for symbol, ours, peer in (
        ("+", lambda: number() + number(), fuzz.dsw_add),
        ("*", lambda: number() * number(), fuzz.dsw_mult),
    ):
        yield beside(
            f"fuzzy number {symbol}",
            "triangles; the peer takes 100 cuts",
            ours,
            lambda f=peer: f(GRID, sampled_number(), GRID, sampled_number(), 100),
        )
    yield Case("extend", "sine of a triangle", lambda: number().extend(np.sin))


def cases(size, rng):
    if size != "large":
        yield from evaluation(np.array([3.3]))
        yield from continuous()
    for n in LENGTHS[size]:
        x = rng.uniform(0, 10, n)
        yield from evaluation(x)
        yield from evaluation(x.astype(np.float32), ["triangle", "gaussian"])
        yield from evaluation(x.reshape(10, -1).T, ["gaussian"])
        yield from discrete(n, rng)
    yield from discrete_extension({"tiny": 5, "usual": 50, "large": 158}[size], rng)
