"""Fuzzy c-means as the textbook states it, and data to try it on."""

import warnings

import numpy as np
from scipy.special import logsumexp

import cfuzzy as cf


def squared_distances(X, centers):
    gaps = np.asarray(X, float)[:, None] - np.asarray(centers, float)
    return (gaps**2).sum(axis=2)


def log_memberships(X, centers, m):
    """In logarithms, so that any m works. No row may lie on a centre."""
    powers = -np.log(squared_distances(X, centers)) / (m - 1)
    return powers - logsumexp(powers, axis=1, keepdims=True)


def memberships(X, centers, m):
    return np.exp(log_memberships(X, centers, m))


def next_centers(X, centers, m, weights=1):
    pulls = m * log_memberships(X, centers, m)
    pulls = np.exp(pulls - pulls.max(axis=0)) * np.reshape(weights, (-1, 1))
    return pulls.T @ np.asarray(X, float) / pulls.sum(axis=0)[:, None]


def objective(X, centers, m):
    return (memberships(X, centers, m) ** m * squared_distances(X, centers)).sum()


def iterate(X, centers, n_iter, m=2.0, **options):
    """cfuzzy's fit after exactly n_iter textbook iterations."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", cf.ConvergenceWarning)
        return cf.fcm(
            X, len(centers), m, init=centers, max_iter=n_iter, tol=0, accelerate=False, **options
        )


def blobs(n, d, c, seed=0, spread=10.0):
    """Rows, their true clusters, and the true centres."""
    rng = np.random.default_rng(seed)
    centers = rng.uniform(-spread, spread, (c, d))
    labels = np.arange(n) % c
    return centers[labels] + rng.normal(size=(n, d)), labels, centers
