"""Whole default fits on real tables, beside each peer's default call.

python benchmarks/real_fits.py [fits variants growth] [--only WORD] [--release FOLDER]

FOLDER holds an earlier cfuzzy, whose objective at our m is then shown too.
"""

import argparse
import pickle
import subprocess
import sys
import time
import warnings
from functools import partial
from statistics import geometric_mean

import faiss
import kmedoids
import numpy as np
from fcmeans import FCM
from harness import duration, environment, on_best_threads, print_table, settle
from real_data import TUNED, UNTOUCHED
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from sklearn.mixture import GaussianMixture

import cfuzzy as cf

SLOW_PEER_WORK = 1e9  # rows × features × clusters, past which fuzzy-c-means would take minutes
RELEASED_FIT = """import pickle, sys, cfuzzy
print(cfuzzy.fcm(*pickle.load(sys.stdin.buffer)).objective)"""


def median_seconds(call, budget=1.0):
    """Over as many seeds as fit the budget, up to five. A start's luck decides KMeans's time."""
    times = []
    settle()
    while len(times) < 5 and sum(times) < budget:
        start = time.perf_counter()
        call(len(times))
        times.append(time.perf_counter() - start)
    return float(np.median(times))


def our_seconds(X, c, **options):
    return median_seconds(lambda seed: cf.fcm(X, c, random_state=seed, **options))


def peer_seconds(call):
    return on_best_threads(partial(median_seconds, call))


def faiss_fit(X, c, seed):
    means = faiss.Kmeans(X.shape[1], c, seed=seed, min_points_per_centroid=1)
    means.train(X)
    means.index.search(X, 1)


def excess_over_release(X, c, fit, folder):
    command = [sys.executable, "-P", "-W", "ignore", "-c", RELEASED_FIT]
    settings = environment(None) | {"PYTHONPATH": folder}
    given = pickle.dumps((X, c, fit.m))
    done = subprocess.run(command, input=given, env=settings, capture_output=True, check=True)
    return 100 * (fit.objective / float(done.stdout) - 1)


def fit_row(X, c, release):
    fit, is_large = cf.fcm(X, c), X.size * c > SLOW_PEER_WORK
    ours = our_seconds(X, c)

    def k_means(seed):
        KMeans(c, n_init=1, random_state=seed).fit(X)

    hard, as_it_comes = peer_seconds(k_means), median_seconds(k_means)
    library = peer_seconds(partial(faiss_fit, np.ascontiguousarray(X, np.float32), c))
    fuzzy = excess = np.nan
    if not is_large:
        fuzzy = median_seconds(lambda seed: FCM(n_clusters=c, m=fit.m, random_state=seed).fit(X))
    if release and not is_large:
        excess = excess_over_release(X, c, fit, release)
    assert fit.converged
    return fit.m, ours, ours / hard, ours / as_it_comes, fuzzy / ours, ours / library, excess


def cells(values, pattern="{:.2f}"):
    return ["" if np.isnan(value) else pattern.format(value) for value in values]


def means_of(rows):
    return [geometric_mean(column[~np.isnan(column)]) for column in np.transpose(rows)]


def fits(halves, release):
    header = ["Data", "Shape", "c", "m", "cfuzzy", "Over KMeans at its best"]
    header += ["Over KMeans as it comes", "× fuzzy-c-means", "Over faiss"]
    table, everything = [], []
    for half, problems in halves.items():
        rows = []
        for name, X, c in problems():
            m, ours, *ratios = fit_row(X, c, release)
            rows.append(ratios)
            shape = f"{X.shape[0]:,} × {X.shape[1]:,}"
            table.append([name, shape, c, f"{m:g}", duration(ours), *cells(ratios)])
            print(*table[-1], sep=" | ", file=sys.stderr)
        everything += rows
        if rows:
            means = [*means_of(np.array(rows)[:, :4]), np.nanmean(np.array(rows)[:, 4])]
            table.append([f"**{half}: mean**", "", "", "", "", *cells(means)])
    ratios = np.array(everything)
    worst = np.nanmax(ratios * [1, 1, -1, 1, 1], axis=0) * [1, 1, -1, 1, 1]
    means = [*means_of(ratios[:, :4]), np.nanmean(ratios[:, 4])]
    table.append(["**all: mean**", "", "", "", "", *cells(means)])
    table.append(["**all: worst**", "", "", "", "", *cells(worst)])
    print_table([*header, "Objective over the release's, %"], table)


def variant_row(X, c):
    plain = our_seconds(X, c)
    options = [{"metric": "manhattan"}, {"noise": "auto"}, {"method": "pfcm"}]
    options += [{"method": "polynomial"}, {"method": "entropy"}]
    row = [our_seconds(X, c, **option) / plain for option in options]
    if X.shape[1] <= 64 and len(X) <= 20_000:
        mixture = peer_seconds(lambda seed: GaussianMixture(c, random_state=seed).fit(X))
        row += [our_seconds(X, c, metric=name) / mixture for name in ("mahalanobis", "gath-geva")]
    else:
        row += [np.nan, np.nan]
    D = cdist(X[:3000], X[:3000])
    pam = median_seconds(lambda seed: kmedoids.fasterpam(D, c, random_state=seed))
    return [*row, our_seconds(D, c, metric="precomputed") / pam]


def variants(halves, release):
    names, rows = [], []
    for problems in halves.values():
        for name, X, c in problems():
            if X.size < 2e6:
                names.append(name)
                rows.append(variant_row(X, c))
    table = [[name, *cells(row)] for name, row in zip(names, rows, strict=True)]
    table += [["**mean**", *cells(means_of(rows))], ["**worst**", *cells(np.nanmax(rows, axis=0))]]
    header = ["Manhattan", "Noise", "PFCM", "Polynomial", "Entropy"]
    print_table(["Data", *header, "Mahalanobis", "Gath-Geva", "Precomputed"], table)


def growth(halves, release):
    rng = np.random.default_rng(2027)
    X = rng.random((8000, 2))
    print_table(["c", "Time"], [[c, duration(our_seconds(X, c))] for c in (100, 200, 400, 800)])
    X = rng.standard_t(5, (3_000_000, 8))
    times = [[f"{n:,}", duration(our_seconds(X[:n], 12))] for n in (30_000, 300_000, 3_000_000)]
    print_table(["Rows", "Time"], times)


def loaded(tables, word):
    for name, (load, c) in tables.items():
        if word in name:
            yield name, np.ascontiguousarray(load()), c


def main():
    sections = {"fits": fits, "variants": variants, "growth": growth}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("sections", nargs="*", default=list(sections))
    parser.add_argument("--only", default="", help="a word in the names of the tables to run")
    parser.add_argument("--release", metavar="FOLDER")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    halves = {
        half: partial(loaded, tables, options.only)
        for half, tables in [("tuned on", TUNED), ("untouched", UNTOUCHED)]
    }
    for section in options.sections:
        sections[section](halves, options.release)


if __name__ == "__main__":
    main()
