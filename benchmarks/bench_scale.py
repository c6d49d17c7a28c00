"""Passes over mapped, stored and Dask data, beside the same pass in NumPy or dask.array.

Run as a script, it checks the claims of docs/large-data.md instead:

    python benchmarks/bench_scale.py [overhead] [growth] [memory] [huge]

Scratch files, of up to 1.2 GB on disk, go to the temporary folder and are removed.
"""

import multiprocessing
import sys
import tempfile
import threading
import time
import tracemalloc
import warnings
from functools import partial
from pathlib import Path

import dask
import dask.array as da
import dask.dataframe as dd
import h5py
import numpy as np
import psutil
import zarr
from distributed import Client, LocalCluster
from harness import Case, best_seconds

import cfuzzy as cf

ROWS = {"tiny": 200, "usual": 400_000, "large": 4_000_000}
N_FEATURES, N_CLUSTERS = 16, 12
N_PASSES = 10
ROWS_IN_100_MB = 100_000_000 // (8 * N_FEATURES)


def blobs(rng, n, d=N_FEATURES, c=N_CLUSTERS):
    centers = rng.uniform(-10, 10, (c, d))
    return centers[rng.integers(c, size=n)] + rng.standard_normal((n, d)), centers + 0.5


def passes(X, start, **options):
    """N_PASSES reads of X: the input check, the iterations and the final objective."""
    with warnings.catch_warnings(action="ignore", category=cf.ConvergenceWarning):
        options |= {"max_iter": N_PASSES - 2, "tol": 0, "accelerate": False, "memberships": False}
        return cf.fcm(X, len(start), 2, init=start, **options)


def plain_memberships(X, centers):
    closeness = 1 / ((X * X).sum(1)[:, None] - 2 * X @ centers.T + (centers * centers).sum(1))
    return closeness / closeness.sum(1)[:, None]


def plain_sums(X, centers):
    powers = plain_memberships(X, centers) ** 2
    return powers.T @ X, powers.sum(0)


def numpy_passes(X, centers, step):
    for _ in range(N_PASSES):
        parts = [plain_sums(X[top : top + step], centers) for top in range(0, X.shape[0], step)]
        moments, masses = map(sum, zip(*parts, strict=True))
        centers = moments / masses[:, None]


def dask_passes(X, centers):
    for _ in range(N_PASSES):
        moments, masses = dask.compute(*plain_sums(X, centers))
        centers = moments / masses[:, None]


def mapped(path, X):
    np.save(path, X)
    return np.load(path, mmap_mode="r")


def stored_copies(folder, file, X):
    yield "memory map", mapped(folder / "plain.npy", X)
    yield "memory map, float32, F order", mapped(folder / "f.npy", X.astype("f4", order="F"))
    yield "memory map, big-endian", mapped(folder / "swapped.npy", X.astype(">f8"))
    yield "HDF5", file.create_dataset("X", data=X)
    yield "Zarr", zarr.create_array(folder / "X.zarr", data=X, chunks=(16_384, X.shape[1]))


def cases(size, rng):
    n = ROWS[size]
    X, start = blobs(rng, n)
    shape = f"{n}x{N_FEATURES}, c={N_CLUSTERS}"
    with tempfile.TemporaryDirectory() as name, h5py.File(Path(name) / "X.h5", "w") as file:
        for kind, data in stored_copies(Path(name), file, X):
            peers = {"numpy": partial(numpy_passes, data, start, 16_384)}
            yield Case(f"pass, {kind}", shape, partial(passes, data, start), peers, N_PASSES)
    lazy = da.from_array(X, (n // 4, -1)).persist()
    frame = dd.from_dask_array(lazy).persist()
    for kind, data, array in [("array", lazy, lazy), ("DataFrame", frame, frame.values)]:
        peers = {"dask.array": partial(dask_passes, array, start)}
        yield Case(f"pass, Dask {kind}", shape, partial(passes, data, start), peers, N_PASSES)
    yield Case(
        "lazy memberships",
        shape,
        lambda: cf.update_memberships(lazy, start).compute(),
        {"dask.array": lambda: plain_memberships(lazy, start).compute()},
    )


def overhead(folder, rng):
    """A pass over eight blocks of 100 MB, as a multiple of the same pass in memory."""
    X, start = blobs(rng, 8 * ROWS_IN_100_MB)
    on_disk = mapped(folder / "X.npy", X)

    def compare(kind, data):
        rounds = [[best_seconds(partial(passes, x, start)) for x in (data, X)] for _ in range(3)]
        ours, in_memory = np.min(rounds, axis=0) / N_PASSES
        print(f"{kind}: {ours * 1e3:.1f} ms a pass, {ours / in_memory:.2f} times that in memory")

    blocks = [
        da.from_delayed(
            dask.delayed(_load)(folder / "X.npy", top), (ROWS_IN_100_MB, N_FEATURES), X.dtype
        )
        for top in range(0, len(X), ROWS_IN_100_MB)
    ]
    compare("cached memory map", on_disk)
    compare("Dask, threads", da.concatenate(blocks).persist())
    with (
        LocalCluster(threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster,
        Client(cluster),
    ):
        compare("Dask, worker processes", da.concatenate(blocks).persist())


def _load(path, top):
    return np.array(np.load(path, mmap_mode="r")[top : top + ROWS_IN_100_MB])


def growth(folder, rng):
    """Whole default fits of 1 to 100 million rows."""
    pattern = blobs(rng, 10**6, 3, 8)[0].astype(np.float32)
    X = np.lib.format.open_memmap(folder / "X.npy", "w+", np.float32, (10**8, 3))
    X.reshape(100, -1, 3)[:] = pattern
    X.flush()
    for kind, data in [("memory map", X), ("Dask", da.from_array(X, (4 * 10**6, 3), name=False))]:
        for n in (10**6, 10**7, 10**8):
            seconds = best_seconds(partial(cf.fcm, data[:n], 8, memberships=False))
            print(f"{kind}, {n:,} rows: {seconds:.2f} s, {seconds / n * 1e9:.0f} ns a row")


def _megabytes(call):
    """The peaks of what Python traces and of the rise in resident memory, less mapped files."""
    process, done, resident = psutil.Process(), threading.Event(), []

    def look():
        info = process.memory_info()
        resident.append(info.rss - getattr(info, "shared", 0))

    def watch():
        while not done.wait(0.002):
            look()

    look()
    threading.Thread(target=watch, daemon=True).start()
    tracemalloc.start()
    call()
    traced = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    done.set()
    return f"{traced / 1e6:.0f} MB traced, {(max(resident) - resident[0]) / 1e6:.0f} MB resident"


def _measure_fit(kind, path):
    readers = {
        "npy": partial(np.load, mmap_mode="r"),
        "h5": lambda path: h5py.File(path)["X"],
        "zarr": zarr.open_array,
    }
    X = readers[kind](path)
    return _megabytes(partial(cf.fcm, X, N_CLUSTERS, memberships=False))


def memory(folder, rng):
    """Whole default fits, each in a new process so that none reuses freed memory."""
    for n, d in [(6_000_000, 4), (500_000, 50), (12_000, 2000)]:
        X = blobs(rng, n, d)[0]
        np.save(folder / "X.npy", X.astype(">f8"))
        zarr.create_array(folder / "X.zarr", data=X, overwrite=True)
        with h5py.File(folder / "X.h5", "w") as file:
            file["X"] = X
        for kind in ("npy", "h5", "zarr"):
            with multiprocessing.get_context("spawn").Pool(1) as pool:
                print(f"{kind}, {n}x{d}: {pool.apply(_measure_fit, (kind, folder / f'X.{kind}'))}")


def huge(folder, rng):
    """A sparse file of zeros, with two small clusters that lie wholly past row 2³¹."""
    tail = np.repeat([100, 200], 50_000) + rng.integers(-3, 4, 100_000)
    X = np.memmap(folder / "X.bin", np.uint8, "w+", shape=2**31 + len(tail))
    X[2**31 :] = tail
    fits, began = [], time.perf_counter()
    used = _megabytes(lambda: fits.append(cf.fcm(X, 3, memberships=False)))
    seconds, centers = time.perf_counter() - began, fits[0].centers.ravel()
    np.testing.assert_allclose(centers, [0, *tail.reshape(2, -1).mean(axis=1)], atol=0.01)
    print(f"{len(X):,} rows: {seconds:.0f} s, {used}, centres {centers.round(2)}")


if __name__ == "__main__":
    checks = {check.__name__: check for check in (overhead, growth, memory, huge)}
    for name in sys.argv[1:] or checks:
        with tempfile.TemporaryDirectory() as scratch:
            checks[name](Path(scratch), np.random.default_rng(0))
