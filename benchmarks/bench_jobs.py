"""Whole clustering jobs with their defaults, on real tables that set no default.

Few of these jobs have a usable fuzzy peer, so each is held against its nearest hard one.
"""

from functools import partial

import kmedoids
import numpy as np
import pandas as pd
import polars as pl
from harness import Case
from real_data import SWEPT, UNSWEPT
from scipy.cluster import hierarchy
from scipy.spatial.distance import cdist
from sklearn import metrics
from sklearn.cluster import KMeans, MiniBatchKMeans
from sklearn.mixture import GaussianMixture
from streams import feed

import cfuzzy as cf

PAIRED_ROWS = 5000  # for jobs whose work is the square of the rows
RESAMPLES = 10
VARIANTS = [
    {"metric": "manhattan"},
    {"metric": "cosine"},
    {"method": "medoids"},
    {"method": "pfcm"},
    {"method": "polynomial"},
    {"method": "entropy"},
    {"noise": "auto"},
    {"scale": "robust"},
]


def k_means(X, c):
    return KMeans(c, n_init=1, random_state=0).fit(X)


def fits(X, c):
    """Each job's name and call, and its peer's."""
    hard = "KMeans", partial(k_means, X, c)
    yield "fcm", partial(cf.fcm, X, c), *hard
    yield "FuzzyCMeans.fit", partial(cf.FuzzyCMeans(c).fit, X), *hard
    for name, frame in ("pandas", pd.DataFrame(X)), ("Polars", pl.DataFrame(X, orient="row")):
        yield f"fcm, {name}", partial(cf.fcm, frame, c), "KMeans", partial(k_means, frame, c)
    for options in VARIANTS:
        name = ", ".join(f"{key}={value}" for key, value in options.items())
        yield f"fcm, {name}", partial(cf.fcm, X, c, **options), *hard
    gappy = np.where(np.random.default_rng(0).random(X.shape) < 0.05, np.nan, X)
    yield "fcm, missing=ignore", partial(cf.fcm, gappy, c, missing="ignore"), *hard
    if X.shape[1] <= 64:
        some = X[:: len(X) // 20_000 + 1]
        mixture = "GaussianMixture", partial(GaussianMixture(c, random_state=0).fit, some)
        for metric in "mahalanobis", "gath-geva":
            yield f"fcm, metric={metric}", partial(cf.fcm, some, c, metric=metric), *mixture
    batches = np.array_split(np.random.default_rng(0).permutation(X), len(X) // 1024 + 2)
    yield (
        "FuzzyCMeans.partial_fit",
        lambda: feed(cf.FuzzyCMeans(c), batches),
        "MiniBatchKMeans",
        lambda: feed(MiniBatchKMeans(c, random_state=0), batches),
    )


def checks(X, c):
    fit, hard, counts = cf.fcm(X, c), k_means(X, c), range(2, 11)
    yield "predict", partial(fit.predict, X), "KMeans", partial(hard.predict, X)
    yield "distances", partial(fit.distances, X), "KMeans", partial(hard.transform, X)
    for name in "davies_bouldin", "calinski_harabasz":
        peer = partial(getattr(metrics, f"{name}_score"), X, fit.labels)
        yield name, partial(getattr(cf, name), X, fit), "scikit-learn", peer

    def by_silhouette():
        labels = [k_means(X, c).labels_ for c in counts]
        some = np.random.default_rng(0).permutation(len(X))[:3000]
        split = [each[some] for each in labels if np.ptp(each[some])]
        return [metrics.silhouette_score(X[some], each) for each in split]

    def bootstrap():
        rng = np.random.default_rng(0)
        return [k_means(X[rng.integers(len(X), size=len(X))], c) for _ in range(RESAMPLES)]

    yield "select_clusters", partial(cf.select_clusters, X, counts), "KMeans", by_silhouette
    ours = partial(cf.stability, X, fit, RESAMPLES, max_rows=len(X))
    yield "stability", ours, "KMeans", bootstrap
    peer = partial(metrics.adjusted_rand_score, fit.labels, hard.labels_)
    yield "compare", partial(cf.compare, fit.labels, hard.labels_), "scikit-learn", peer


def pairs(X, c):
    X = X[:: len(X) // PAIRED_ROWS + 1]
    D, fit = cdist(X, X), cf.fcm(X, c)
    peer = partial(kmedoids.fasterpam, D, c, random_state=0)
    yield "fcm, metric=precomputed", partial(cf.fcm, D, c, metric="precomputed"), "fasterpam", peer
    peer = partial(metrics.silhouette_score, X, fit.labels)
    yield "fuzzy_silhouette", partial(cf.fuzzy_silhouette, X, fit), "scikit-learn", peer
    yield (
        "closure_clustering",
        lambda: cf.closure_clustering(X, "euclidean").labels(n_classes=c),
        "SciPy",
        lambda: hierarchy.fcluster(hierarchy.linkage(X), c, "maxclust"),
    )


def cases(size, rng, tables=(SWEPT, UNSWEPT)):
    for half in tables:
        for name, (load, c) in half[size].items():
            X = np.ascontiguousarray(load())
            shape = f"{name}, {len(X):,}×{X.shape[1]:,}, c={c}"
            for jobs in fits, checks, pairs:
                for feature, ours, peer_name, peer in jobs(X, c):
                    yield Case(feature, shape, ours, {peer_name: peer})
