"""FuzzyCMeans beside scikit-fuzzy, and beside scikit-learn where that has the only such method.

A stream's NumPy peer takes the bare mini-batch step: it is given good centres and makes no search.
"""

import numpy as np
import skfuzzy
from harness import Case
from real_data import pixel_runs
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans, MiniBatchKMeans
from sklearn.metrics import silhouette_score

import cfuzzy as cf

ROWS = {"tiny": 150, "usual": 100_000, "large": 1_000_000}
N_CLUSTERS = 8


def stream(batches):
    model = cf.FuzzyCMeans(N_CLUSTERS, memberships=False)
    for batch in batches:
        model.partial_fit(batch)


def hard_stream(batches):
    model = MiniBatchKMeans(N_CLUSTERS, compute_labels=False, n_init=1, random_state=0)
    for batch in batches:
        model.partial_fit(batch)


def plain_stream(batches, centers):
    masses, moments = 0, 0
    for batch in batches:
        U = 1 / cdist(batch, centers, "sqeuclidean")
        U = (U / U.sum(axis=1, keepdims=True)) ** 2
        masses, moments = masses + U.sum(axis=0), moments + U.T @ batch
        centers = moments / masses[:, None]


def method_cases(X, shape):
    model, hard = cf.FuzzyCMeans(N_CLUSTERS).fit(X), KMeans(N_CLUSTERS, random_state=0).fit(X)
    centers = model.cluster_centers_
    peers = {"scikit-fuzzy": lambda: skfuzzy.cmeans_predict(X.T, centers, 2, 1e-5, 1, seed=0)}
    yield Case("FuzzyCMeans.predict_proba", shape, lambda: model.predict_proba(X), peers)
    for name in "predict", "transform":
        ours, peer = getattr(model, name), getattr(hard, name)
        peers = {"scikit-learn (hard)": lambda peer=peer: peer(X)}
        yield Case(f"FuzzyCMeans.{name}", shape, lambda ours=ours: ours(X), peers)
    peers = {"scikit-learn": lambda: silhouette_score(X, model.labels_, sample_size=5000)}
    yield Case("FuzzyCMeans.score", shape, lambda: model.score(X), peers)


def cases(size, rng):
    X = pixel_runs(rng, ROWS[size], 8)
    shape = f"{X.shape} float64"
    peers = {"scikit-fuzzy": lambda: skfuzzy.cmeans(X.T, N_CLUSTERS, 2, 1e-5, 1000, seed=0)}
    yield Case("FuzzyCMeans.fit", shape, lambda: cf.FuzzyCMeans(N_CLUSTERS).fit(X), peers)
    yield from method_cases(X, shape)
    yield from method_cases(np.asfortranarray(X, np.float32), f"{X.shape} float32 by column")

    centers = cf.fcm(X, N_CLUSTERS).centers
    for rows in (50,) if size == "tiny" else (1000, 20_000):
        batches = np.split(X, len(X) // rows)
        peers = {
            "NumPy": lambda batches=batches: plain_stream(batches, centers),
            "scikit-learn (hard)": lambda batches=batches: hard_stream(batches),
        }
        yield Case(
            "FuzzyCMeans.partial_fit",
            f"{shape}, {rows} a batch",
            lambda batches=batches: stream(batches),
            peers,
        )
