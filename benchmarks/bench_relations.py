"""Relations beside BLAS, SciPy, the fuzzy and tropical peers, and plain NumPy.

Some peers do a smaller job. None checks that its input holds degrees, which is most of a tiny call
and of a cut. NumPy's test of reflexivity reads only the diagonal. `pdist` returns one triangle of
raw distances, half the memory of a similarity matrix.
"""

from functools import partial
from importlib.util import find_spec

import numpy as np
import pandas as pd
import skfuzzy
from harness import Case
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist, squareform

import cfuzzy as cf

# Sides at which cubic, quadratic and linear jobs do ten times the usual work when large.
CUBIC = {"tiny": 5, "usual": 1024, "large": 2206}
QUADRATIC = {"tiny": 5, "usual": 2000, "large": 6325}
LINEAR = {"tiny": 5, "usual": 100_000, "large": 1_000_000}

OPERATIONS = {
    "max-min": (np.maximum, np.minimum),
    "max-product": (np.maximum, np.multiply),
    "max-lukasiewicz": (np.maximum, lambda a, b: np.maximum(a + b - 1, 0)),
    "min-max": (np.minimum, np.maximum),
    "sum-min": (np.add, np.minimum),
    "sum-product": (np.add, np.multiply),
}
IMPLICATIONS = {
    "mamdani": np.minimum,
    "larsen": np.multiply,
    "zadeh": lambda a, b: np.maximum(np.minimum(a, b), 1 - a),
    "lukasiewicz": lambda a, b: np.minimum(1, 1 - a + b),
    "godel": lambda a, b: np.where(a <= b, 1, b),
}
SCIPY_METRICS = {
    "euclidean": "euclidean",
    "manhattan": "cityblock",
    "chebyshev": "chebyshev",
    "cosine": "cosine",
    "correlation": "correlation",
    "arithmetic-mean-min": "braycurtis",
    "min-over-max": "braycurtis",  # The one follows from the other.
}


def broadcast(A, B, method="max-min"):
    """Composition in NumPy, as many rows at a time as stay in the cache."""
    gather, join = OPERATIONS[method]
    step = max(1, 2**17 // B.size)
    if step >= len(A):
        out = gather.reduce(join(A[:, :, None], B), 1)
    else:
        blocks = range(0, len(A), step)
        out = np.vstack([gather.reduce(join(A[i : i + step, :, None], B), 1) for i in blocks])
    return np.minimum(out, 1) if gather is np.add else out


def against(feature, shape, ours, peers, *arguments):
    """A case in which cfuzzy and every peer take the same arguments."""
    bound = {name: partial(peer, *arguments) for name, peer in peers.items()}
    return Case(feature, shape, partial(ours, *arguments), bound)


def composition_peers(method, n, dtype):
    if method == "sum-product":
        return {"NumPy": lambda A, B: np.minimum(A @ B, 1)}
    peers = {"NumPy": partial(broadcast, method=method)} if n <= CUBIC["usual"] else {}
    if method == "max-min" and n < 100:
        peers["scikit-fuzzy"] = skfuzzy.maxmin_composition
    if method == "max-product" and find_spec("tropical_gemm"):
        import tropical_gemm

        single = dtype == np.float32
        peers["tropical-gemm"] = getattr(
            tropical_gemm, "maxmul_matmul" + ("" if single else "_f64")
        )
    return peers


def composition_cases(size, rng):
    n = CUBIC[size]
    for method in OPERATIONS:
        for dtype, order in [(np.float64, "C"), (np.float32, "C"), (np.float64, "F")]:
            if order == "C" or method == "max-min":
                A, B = (np.asarray(rng.random((n, n)), dtype, order) for _ in "AB")
                peers = composition_peers(method, n, dtype)
                shape = f"{n}×{n} {dtype.__name__} {order}"
                yield against(
                    f"compose {method}", shape, partial(cf.compose, method=method), peers, A, B
                )

    side, rows = QUADRATIC[size], LINEAR[size]
    thin = [
        (1, side, side),
        (side, side, 1),
        (side, 3, side),
        (rows, 5, 4),
        (4, rows, 4),
        (1, rows, 1),
    ]
    for m, k, n in [(2, 2, 3), (12, 12, 12), (40, 40, 40)] if size == "tiny" else thin:
        A, B = rng.random((m, k)), rng.random((k, n))
        yield against("compose max-min", f"{m}×{k}×{n}", cf.compose, {"NumPy": broadcast}, A, B)

    A = pd.DataFrame(rng.random((CUBIC[size] // 4 + 4,) * 2))
    peers = {
        "NumPy": lambda A, B: pd.DataFrame(
            broadcast(A.values, B.loc[A.columns].values), A.index, B.columns
        )
    }
    yield against("compose DataFrames", f"{len(A)}×{len(A)}", cf.compose, peers, A, A[::-1])


def blas_cases(rng, n=2048):
    """BLAS does another job of the same size. It is the yardstick, not a peer."""
    for dtype in (np.float64, np.float32):
        U, V = rng.random((2, n, n), dtype)
        X = rng.random((n, 16), dtype)
        inputs = {
            "uniform": (U, V),
            "min-over-max similarity": (cf.similarity_matrix(X),) * 2,
            "Euclidean similarity": (cf.similarity_matrix(X[:, :3], "euclidean"),) * 2,
            "no early stop": (0.5 + U / 2, V / 2),
        }
        for name, pair in inputs.items():
            shape = f"{n}×{n} {dtype.__name__} {name}"
            yield against("max-min beside BLAS", shape, cf.compose, {"A @ B": np.matmul}, *pair)


def floyd_warshall(R):
    T = R.copy()
    for k in range(len(T)):
        np.maximum(T, np.minimum(T[:, k, None], T[k]), out=T)
    return T


def single_linkage(R):
    return hierarchy.linkage(1 - squareform(R, checks=False), "single")


def godel_solution(A, B):
    X = np.array([IMPLICATIONS["godel"](column[:, None], B).min(0) for column in A.T])
    return X if np.array_equal(broadcast(A, X), B) else None


def algebra_cases(size, rng):
    def case(feature, ours, numpy, *arguments):
        shape = "×".join(map(str, arguments[0].shape))
        return against(feature, shape, ours, {"NumPy": numpy}, *arguments)

    R = rng.random((CUBIC[size] // 2 + 3,) * 2)
    yield case("transitive_closure", cf.transitive_closure, floyd_warshall, R)
    cube = partial(cf.relation_power, exponent=3)
    yield case("relation_power", cube, lambda R: broadcast(broadcast(R, R), R), R)
    yield case("is_transitive", cf.is_transitive, lambda R: (broadcast(R, R) <= R).all(), R)
    yield case("greatest_solution", cf.greatest_solution, godel_solution, R, cf.compose(R, R))

    R = cf.similarity_matrix(rng.random((QUADRATIC[size], 4)))
    a, b = rng.random((2, len(R)))
    yield case("is_symmetric", cf.is_symmetric, lambda R: np.array_equal(R, R.T), R)
    yield case("is_reflexive", cf.is_reflexive, lambda R: (R.diagonal() == 1).all(), R)
    yield case("projection", cf.projection, lambda R: R.max(1), R)
    yield case("relation_cut", partial(cf.relation_cut, level=0.5), lambda R: R >= 0.5, R)
    yield case("cartesian_product", cf.cartesian_product, np.minimum.outer, a, b)
    for name, formula in IMPLICATIONS.items():
        ours = partial(cf.implication_relation, implication=name)
        yield case(
            f"implication_relation {name}", ours, lambda a, b, f=formula: f(a[:, None], b), a, b
        )
    yield case(
        "compositional_inference",
        cf.compositional_inference,
        lambda seen, a, b: broadcast(seen[None], np.minimum.outer(a, b)),
        b, a, b,
    )  # fmt: skip


def similarity_peer(method):
    if method in SCIPY_METRICS:
        return {"SciPy pdist (one triangle)": lambda X: pdist(X, SCIPY_METRICS[method])}

    def numpy(X):
        if method == "exponential":
            return sum(np.exp(-0.75 / x.var() * (x[:, None] - x) ** 2) for x in X.T) / X.shape[1]
        return sum(np.minimum.outer(x, x) for x in X.T) / (np.sqrt(X) @ np.sqrt(X).T)

    return {"NumPy": numpy}


def similarity_cases(size, rng):
    n = QUADRATIC[size]
    for method in [*SCIPY_METRICS, "geometric-mean-min", "exponential"]:
        forms = [(8, np.float64, "C")]
        if method == "euclidean":
            forms += [(64, np.float64, "C"), (64, np.float32, "F")]
        if method in ("euclidean", "manhattan", "chebyshev"):
            forms += [(2, np.float64, "C")]
        for d, dtype, order in forms:
            X = np.asarray(rng.random((n, d)), dtype, order)
            ours = partial(cf.similarity_matrix, method=method, scale="none")
            shape = f"{n}×{d} {dtype.__name__} {order}"
            yield against(f"similarity_matrix {method}", shape, ours, similarity_peer(method), X)


def best_of_scipy(X):
    """F of every cut, from single linkage and each merge's rise in the sum of squares."""
    n, costs = len(X), []
    sums, sizes = list(X / X.max(0)), [1] * n
    for a, b, _, size in hierarchy.linkage(X / X.max(0), "single").astype(int).tolist():
        gap = sums[a] / sizes[a] - sums[b] / sizes[b]
        costs.append(gap @ gap * sizes[a] * sizes[b] / size)
        sums.append(sums[a] + sums[b])
        sizes.append(size)
    within, r = np.cumsum(costs)[:-1], np.arange(n - 1, 1, -1)
    return ((sum(costs) - within) / (r - 1) / (within / (n - r))).argmax()


def clustering_cases(size, rng):
    n = 4000 if size == "usual" else 2 * QUADRATIC[size]
    X = rng.random((n, 4))
    R, shape = cf.similarity_matrix(X, "euclidean"), f"{n}×{n}"
    peers = {"SciPy": lambda R: hierarchy.cophenet(single_linkage(R))}
    yield against("transitive_closure symmetric", shape, cf.transitive_closure, peers, R)
    peers = {"SciPy": single_linkage}
    yield against(
        "closure_clustering linkage", shape, lambda R: cf.closure_clustering(R).linkage, peers, R
    )
    from_data, shape = partial(cf.closure_clustering, method="euclidean"), f"{n}×4"
    peers = {"SciPy": lambda X: hierarchy.fcluster(hierarchy.linkage(X / X.max(0)), 3, "maxclust")}
    yield against(
        "closure_clustering labels", shape, lambda X: from_data(X).labels(n_classes=3), peers, X
    )
    peers = {"SciPy": best_of_scipy}
    yield against(
        "closure_clustering best_level", shape, lambda X: from_data(X).best_level(), peers, X
    )


def evaluation_cases(size, rng):
    weights, n = rng.dirichlet(np.ones(8)), LINEAR[size]
    R = rng.dirichlet(np.ones(5), 8 if size == "tiny" else (n, 8))
    peers = {
        "sum-product": lambda w, R: (w @ R).argmax(-1),
        "max-min": lambda w, R: np.minimum(w[:, None], R).max(-2).argmax(-1),
    }
    for method, numpy in peers.items():
        yield against(
            f"comprehensive_evaluation {method}",
            "×".join(map(str, R.shape)),
            lambda w, R, method=method: cf.comprehensive_evaluation(w, R, method).grade,
            {"NumPy": numpy},
            weights,
            R,
        )


def cases(size, rng):
    if size == "usual":
        yield from blas_cases(rng)
    for group in (
        composition_cases,
        algebra_cases,
        similarity_cases,
        clustering_cases,
        evaluation_cases,
    ):
        yield from group(size, rng)
