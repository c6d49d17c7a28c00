"""Fuzzy c-means beside fuzzy-c-means and scikit-fuzzy."""

from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import skfuzzy
from fcmeans import FCM
from harness import Case
from real_data import pixel_runs

import cfuzzy as cf

ROWS = {"tiny": 60, "usual": 30_000, "large": 300_000}
N_PASSES = 5


def textbook_runs(X, c, m, n_passes, **options):
    """Each library's call for a fixed number of iterations."""
    start = np.asarray(X[:c], float) + 0.01
    return {
        "cfuzzy": partial(
            cf.fcm, X, c, m, init=start, max_iter=n_passes, tol=0, accelerate=False, **options
        ),
        "fuzzy-c-means": partial(
            FCM(n_clusters=c, m=m, max_iter=n_passes, error=1e-9, random_state=0).fit, X
        ),
        "scikit-fuzzy": partial(skfuzzy.cmeans, X.T, c, m, 0, n_passes, seed=0),
    }


def default_runs(X, c, seed=0, m=2.0):
    """Each library's whole fit: ours with its search, the peers' from one start."""
    return {
        "cfuzzy": partial(cf.fcm, X, c, random_state=seed),
        "fuzzy-c-means": partial(FCM(n_clusters=c, m=m, random_state=seed).fit, X),
        "scikit-fuzzy": partial(skfuzzy.cmeans, X.T, c, m, 1e-5, 1000, seed=seed),
    }


def case_of(feature, shape, runs, per=1):
    return Case(feature, shape, runs.pop("cfuzzy"), runs, per)


def step_cases(X, c, shape):
    fit = cf.fcm(X, c, 2)
    peer = FCM(n_clusters=c, max_iter=1)
    peer.fit(X)
    for feature, ours, theirs in [
        ("predict", partial(fit.predict, X), peer.predict),
        ("predict_memberships", partial(fit.predict_memberships, X), peer.soft_predict),
        ("update_memberships", partial(cf.update_memberships, X, fit.centers), peer.soft_predict),
    ]:
        yield Case(feature, shape, ours, {"fuzzy-c-means": partial(theirs, X)})
    u = fit.memberships

    def means():
        weights = u * u
        return weights.T @ X / weights.sum(axis=0)[:, None]

    yield Case("update_centers", shape, partial(cf.update_centers, X, u), {"NumPy": means})


def cases(size, rng):
    n = ROWS[size] + int(rng.integers(30))
    for d, c in [(int(rng.integers(2, 6)), 4), (int(rng.integers(20, 50)), 7)]:
        table, shape = pixel_runs(rng, n, d), f"{n}x{d}, c={c}"
        for dtype, order in ["dC", "fC", "dF", "fF"]:
            X = np.asarray(table, dtype, order)
            label = f"{shape}, {X.dtype} {order}"
            yield case_of("pass, m=2", label, textbook_runs(X, c, 2, N_PASSES), N_PASSES)
            yield from step_cases(X, c, label)
        yield case_of("pass, m=1.7", shape, textbook_runs(table, c, 1.7, N_PASSES), N_PASSES)
        yield case_of("pass, m=200", shape, textbook_runs(table, c, 200, N_PASSES), N_PASSES)
        pixels = (table * 255).round().astype(np.uint8)
        yield case_of("pass, uint8", shape, textbook_runs(pixels, c, 2, N_PASSES), N_PASSES)
        yield case_of("pass, offset", shape, textbook_runs(table + 1e6, c, 2, N_PASSES), N_PASSES)
        yield case_of("default fit", shape, default_runs(table, c))
        for feature, X, options in [
            ("fit, pandas", pd.DataFrame(table), {}),
            ("fit, Polars", pl.DataFrame(table), {}),
            ("fit, lists", table.tolist(), {}),
            ("fit, weights", table, {"sample_weight": rng.random(n)}),
            ("fit, k-means++", table, {"init": "k-means++"}),
            ("fit, random", table, {"init": "random"}),
            ("fit, no memberships", table, {"memberships": False}),
        ]:
            yield Case(feature, shape, partial(cf.fcm, X, c, **options))
