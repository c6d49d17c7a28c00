from collections.abc import Callable
from typing import Any, TypeAlias

from numpy.typing import NDArray

_Array: TypeAlias = NDArray[Any]
_Report: TypeAlias = Callable[[], object] | None

MAX_CLUSTERS: int
MAX_M: int
MAX_EFFORT: int

def scan(rows: Any, model: Any) -> _Array | None: ...
def choose_frame(model: Any, bounds: _Array, heaviest: float) -> None: ...
def change_frame(model: Any, centers: _Array, entering: bool) -> None: ...
def add_up(rows: Any, model: Any, prototypes: _Array, scatter: bool = False) -> _Array: ...
def merge_sums(total: _Array, part: _Array) -> None: ...
def advance(rows: Any, model: Any, sums: _Array, prototypes: _Array) -> None: ...
def assign(
    rows: Any,
    model: Any,
    prototypes: _Array,
    *,
    memberships: _Array | None = None,
    typicalities: _Array | None = None,
    distances: _Array | None = None,
    labels: _Array | None = None,
    nearest: _Array | None = None,
    noise_memberships: _Array | None = None,
) -> bool: ...
def weighted_means(rows: Any, model: Any, memberships: _Array, centers: _Array) -> bool: ...
def solve(
    rows: Any,
    model: Any,
    prototypes: _Array,
    max_iter: int,
    tol: float,
    accelerate: bool,
    get_sums: Callable[[Any, _Array], _Array] | None,
    report: _Report,
) -> tuple[_Array, float, bool]: ...
def select_rows(
    rows: Any, model: Any, capacity: int, seed: int | None
) -> tuple[_Array, _Array]: ...
def search(
    sample: Any,
    model: Any,
    prototypes: _Array,
    start: int,
    choose_m: bool,
    effort: float,
    seed: int,
    report: _Report,
) -> float: ...
def separation(rows: Any, model: Any, centers: _Array) -> _Array: ...
def count_merged(separations: _Array) -> int: ...
def sample_capacity(n_clusters: int, effort: float) -> int: ...
def lower_m(m: float) -> float: ...
def vanishing_distance(single: bool) -> float: ...
def overflows_single(prototypes: _Array) -> bool: ...
def order_centers(centers: _Array) -> tuple[_Array, bool]: ...
