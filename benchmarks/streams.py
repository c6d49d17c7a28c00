"""`partial_fit` beside MiniBatchKMeans's, with both at their defaults, on shuffled real tables.

A stream is the first 300 batches, of at most 100,000 rows in all. "Speed" is the peer's time over
ours. "Excess" is how far our objective on those rows lies above that of `fcm` at the same m.
"""

import warnings

import numpy as np
from harness import best_seconds, on_best_threads
from real_data import TUNED, UNTOUCHED
from sklearn.cluster import MiniBatchKMeans

import cfuzzy as cf

BATCH_ROWS = (32, 1024, 10_000)


def feed(model, batches):
    for batch in batches:
        model.partial_fit(batch)
    return model


def compare(X, c, size):
    X = X[: 300 * size]
    batches = np.split(X, range(max(size, c), len(X), size))
    theirs = on_best_threads(
        lambda: best_seconds(lambda: feed(MiniBatchKMeans(c, random_state=0), batches))
    )
    speed = theirs / best_seconds(lambda: feed(cf.FuzzyCMeans(c, random_state=0), batches))
    model = feed(cf.FuzzyCMeans(c, random_state=0), batches)
    objective = np.sum(model.predict_proba(X) ** model.m_ * model.transform(X) ** 2, dtype=float)
    return speed, objective / cf.fcm(X, c, model.m_, memberships=False).objective - 1


def report(tables):
    results = []
    for name, (load, c) in tables.items():
        X = load()
        X = X[np.random.default_rng(0).permutation(len(X))[:100_000]]
        found = [compare(X, c, size) for size in BATCH_ROWS]
        print(f"{name:26}", *(f"{speed:6.2f}{excess:+7.1%} " for speed, excess in found))
        results += found
    speeds, excesses = np.transpose(results)
    print(f"Speed: geometric mean {np.exp(np.log(speeds).mean()):.2f}, worst {speeds.min():.2f}")
    print(f"Excess: mean {excesses.mean():.1%}, worst {excesses.max():.1%}\n")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    print("Speed and excess for batches of", *BATCH_ROWS, "rows")
    report(TUNED)
    report(UNTOUCHED)
