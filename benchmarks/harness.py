"""Times cases beside their peers. Each bench_*.py module yields `Case`s from `cases(size, rng)`."""

import ctypes
import os
import re
import sys
import time
import tracemalloc
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from threadpoolctl import threadpool_limits

SIZES = ("tiny", "usual", "large")  # large is ten times the usual work
THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "RAYON_NUM_THREADS")


@dataclass(frozen=True)
class Case:
    """One job, done by cfuzzy and by each peer. Times are divided by `per` (passes or rows)."""

    feature: str
    shape: str
    ours: Callable[[], object]
    peers: dict[str, Callable[[], object]] = field(default_factory=dict)
    per: int = 1


def settle() -> None:
    """Wait until no thread is busy. BLAS and OpenMP threads spin for a while after a call."""
    for _ in range(200):
        before = time.process_time()
        time.sleep(0.002)
        if time.process_time() - before < 0.0005:
            return


def best_seconds(call: Callable[[], object], budget: float = 0.1) -> float:
    """The fastest of as many calls as fit the budget, and of two at least unless very slow."""
    settle()
    best, total, count = float("inf"), 0.0, 0
    while total < budget or (count < 3 and total < 0.5) or (count < 2 and total < 4):
        start = time.perf_counter()
        call()
        seconds = time.perf_counter() - start
        best, total, count = min(best, seconds), total + seconds, count + 1
    return best


def on_best_threads(timer: Callable[[], float]) -> float:
    """A peer's least time: as it comes, with BLAS on one thread, and with everything on one.

    On few cores, scikit-learn's OpenMP and BLAS threads can slow each other down threefold.
    """
    times = []
    for limits in None, {"blas": 1}, 1:
        with threadpool_limits(limits):
            times.append(timer())
    return min(times)


def peak_bytes(call: Callable[[], object]) -> int:
    """How far a call raises resident memory; off Linux, only what Python and NumPy allocate."""
    if sys.platform != "linux":
        tracemalloc.start()
        call()
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return peak

    def high_water() -> int:
        return 1024 * int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0])

    getattr(ctypes.CDLL(None), "malloc_trim", int)(0)
    Path("/proc/self/clear_refs").write_text("5")
    before = high_water()
    call()
    return high_water() - before


def environment(n_threads: int | None) -> dict[str, str]:
    """For a child process: every library on n_threads, and BLAS free to pick its best kernels."""
    settings = {k: v for k, v in os.environ.items() if not k.startswith("OPENBLAS_")}
    return settings | dict.fromkeys(THREAD_VARIABLES if n_threads else (), str(n_threads))


def duration(seconds: float) -> str:
    units = [(1, "s"), (1e-3, "ms"), (1e-6, "µs")]
    scale, unit = next((pair for pair in units if seconds >= 0.9995 * pair[0]), (1e-9, "ns"))
    return f"{seconds / scale:.3g} {unit}"


def print_table(header: list[str], rows: list[list[object]]) -> None:
    for cells in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(map(str, cells)) + " |", flush=True)
    print()
