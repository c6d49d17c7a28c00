import numpy as np
from numpy.typing import NDArray

from cfuzzy._arrays import Floats

COMPOSITIONS: dict[str, int]
GODEL: int
MEASURES: dict[str, int]

def compose(
    left: Floats, right: Floats, method: int, out: Floats, n_threads: int | None
) -> bool: ...
def is_plain(array: object) -> bool: ...
def compose_small(
    left: object, right: object, method: str, n_threads: int | None
) -> Floats | None: ...
def closure(relation: Floats, out: Floats, n_threads: int | None) -> bool: ...
def asymmetry(relation: Floats, n_threads: int | None) -> float | None: ...
def chain(relation: Floats, order: NDArray[np.intp], links: Floats) -> None: ...
def similarity(
    data: Floats, measure: int, slope: float, out: Floats, n_threads: int | None
) -> float: ...
def chain_of_data(
    data: Floats,
    measure: int,
    slope: float,
    order: NDArray[np.intp],
    links: Floats,
    n_threads: int | None,
) -> float: ...
