"""Times cases beside their peers. Each bench_*.py module yields `Case`s from `cases(size, rng)`."""

import time
import tracemalloc
from collections.abc import Callable
from dataclasses import dataclass, field

SIZES = ("tiny", "usual", "large")  # large is ten times the usual work


@dataclass(frozen=True)
class Case:
    """One job, done by cfuzzy and by each peer. Times are divided by `per` (passes or rows)."""

    feature: str
    shape: str
    ours: Callable[[], object]
    peers: dict[str, Callable[[], object]] = field(default_factory=dict)
    per: int = 1


def best_seconds(call: Callable[[], object], budget: float = 0.25) -> float:
    """The fastest of as many calls as fit the budget; a call over a second is timed once."""
    times: list[float] = []
    while sum(times) < budget or (len(times) < 3 and sum(times) < 1):
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return min(times)


def peak_bytes(call: Callable[[], object]) -> int:
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak
