"""How often a fit ends within 0.1% of the best known objective, and what acceleration saves.

The peers get the m that cfuzzy chooses; with their own m = 2 the objectives would not compare.
The best known objective is the least that any run reached, among them three at effort=8.
"""

import argparse
import warnings

import numpy as np
from bench_cluster import default_runs
from datasets import search_problems
from harness import print_table
from scipy.spatial.distance import cdist

import cfuzzy as cf


def objective(X, centers, m):
    u = cf.update_memberships(X, centers, m)
    return (u**m * cdist(X, centers, "sqeuclidean")).sum()


def peer_centers(X, c, seed, m):
    runs = default_runs(X, c, seed, m)
    runs["fuzzy-c-means"]()
    return runs["fuzzy-c-means"].func.__self__.centers, runs["scikit-fuzzy"]()[0]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--runs", type=int, default=40)
    parser.add_argument("--peer-runs", type=int, default=3)
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    rows, hits, savings, same = [], [], [], []
    for name, X, c in search_problems(np.random.default_rng(2027)):
        m = cf.fcm(X, c).m
        seeds = range(options.runs)
        ours = [cf.fcm(X, c, m, random_state=seed).objective for seed in seeds]
        single = [cf.fcm(X, c, m, init="k-means++", random_state=seed) for seed in seeds]
        peers = [
            [objective(X, centers, m) for centers in peer_centers(X, c, seed, m)]
            for seed in range(options.peer_runs)
        ]
        columns = [ours, [fit.objective for fit in single], *zip(*peers, strict=True)]
        long_runs = [cf.fcm(X, c, m, effort=8, random_state=1000 + i).objective for i in range(3)]
        best = min(*long_runs, *map(min, columns))
        hits.append([np.mean(np.array(column) <= 1.001 * best) for column in columns])
        rows.append([name, c, m, *(f"{share:.0%}" for share in hits[-1])])
        for seed, fast in enumerate(single[:10]):
            plain = cf.fcm(X, c, m, init="k-means++", random_state=seed, accelerate=False)
            savings.append([plain.n_iter, fast.n_iter])
            same.append(fast.objective <= plain.objective * (1 + 1e-6))
    rows.append(["all", "", "", *(f"{share:.1%}" for share in np.mean(hits, axis=0))])
    header = ["Data", "c", "m", "cfuzzy", "One k-means++ start", "fuzzy-c-means", "scikit-fuzzy"]
    print_table(header, rows)
    plain, fast = np.sum(savings, axis=0)
    print(f"Acceleration: {plain / fast:.1f} times fewer passes;", end=" ")
    print(f"as good an optimum in {sum(same)} of {len(same)} runs.")


if __name__ == "__main__":
    main()
