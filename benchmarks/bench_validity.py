"""Validity indices beside scikit-learn, or plain NumPy where it lacks the index.

Every side starts from the rows and the centres, except scikit-learn's, which is given the labels.
"""

import numpy as np
import skfuzzy
from harness import Case
from real_data import pixel_runs
from scipy.spatial.distance import cdist, pdist
from scipy.special import entr
from sklearn import metrics
from sklearn.cluster import KMeans

import cfuzzy as cf

# Rows for linear jobs, and for the silhouette, whose work is their square.
ROWS = {"tiny": (150, 150), "usual": (100_000, 4000), "large": (1_000_000, 12_650)}


def plain_index(name, X, V):
    D = cdist(X, V, "sqeuclidean")
    U = 1 / D
    U /= U.sum(axis=1, keepdims=True)
    if name == "partition_entropy":
        return entr(U).sum() / len(X)
    if name.endswith("partition_coefficient"):
        return np.vdot(U, U) / len(X)
    U *= U
    if name == "xie_beni":
        return np.vdot(U, D) / len(X) / pdist(V, "sqeuclidean").min()
    to_middle = ((V - X.mean(axis=0)) ** 2).sum(axis=1)
    if name == "kwon":
        return (np.vdot(U, D) + to_middle.mean()) / pdist(V, "sqeuclidean").min()
    return np.vdot(U, D) - U.sum(axis=0) @ to_middle


def sum_cases(X, shape):
    fit = cf.fcm(X, 8, 2)
    for name in (
        "partition_coefficient",
        "modified_partition_coefficient",
        "partition_entropy",
        "xie_beni",
        "fukuyama_sugeno",
        "kwon",
    ):
        peers = {"NumPy": lambda name=name: plain_index(name, X, fit.centers)}
        yield Case(name, shape, lambda name=name: getattr(cf, name)(X, fit), peers)
    for name in "davies_bouldin", "calinski_harabasz":
        peer = getattr(metrics, f"{name}_score")
        peers = {"scikit-learn": lambda peer=peer: peer(X, fit.labels)}
        yield Case(name, shape, lambda name=name: getattr(cf, name)(X, fit), peers)


def pair_case(name, X, metric="euclidean"):
    fit = cf.fcm(X, 8, 2, metric=metric)
    peers = {"scikit-learn": lambda: metrics.silhouette_score(X, fit.labels, metric=metric)}
    shape = f"{X.shape} {X.dtype} {metric}"
    return Case(name, shape, lambda: getattr(cf, name)(X, fit), peers)


def selection_case(X):
    counts = range(2, 9)

    def by_k_means():
        fits = [KMeans(c, random_state=0).fit(X) for c in counts]
        return [metrics.silhouette_score(X, fit.labels_, sample_size=5000) for fit in fits]

    def by_partition_coefficient():
        return [skfuzzy.cmeans(X.T, c, 2, 1e-5, 1000, seed=0)[-1] for c in counts]

    peers = {"scikit-learn (hard)": by_k_means}
    if len(X) < 10_000:
        peers["scikit-fuzzy"] = by_partition_coefficient
    return Case("select_clusters", f"{X.shape}", lambda: cf.select_clusters(X, counts), peers)


def cases(size, rng):
    n, n_paired = ROWS[size]
    X = pixel_runs(rng, n, 8)
    yield from sum_cases(X, f"{X.shape} float64")
    yield from sum_cases(np.asfortranarray(X, np.float32), f"{X.shape} float32 by column")
    yield Case("schwammle_jensen", f"{X.shape}", lambda: cf.schwammle_jensen(X))
    yield selection_case(pixel_runs(rng, n, 8))

    X, wide = pixel_runs(rng, n_paired, 8), pixel_runs(rng, n_paired, 256)
    for name in "silhouette", "fuzzy_silhouette", "combined_index", "validity":
        yield pair_case(name, X)
    for rows in wide, wide.astype(np.float32), np.asfortranarray(X):
        yield pair_case("fuzzy_silhouette", rows)
    for metric in "manhattan", "cosine":
        yield pair_case("fuzzy_silhouette", X, metric)
    yield pair_case("fuzzy_silhouette", wide, "cosine")
    yield pair_case("fuzzy_silhouette", cdist(X, X).astype(np.float32), "precomputed")
