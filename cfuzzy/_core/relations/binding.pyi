import numpy as np
from numpy.typing import NDArray

from cfuzzy._arrays import Floats

COMPOSITIONS: dict[str, int]
GODEL: int

def compose(
    left: Floats, right: Floats, method: int, out: Floats, n_threads: int | None
) -> bool: ...
def closure(relation: Floats, out: Floats, n_threads: int | None) -> bool: ...
def asymmetry(relation: Floats, n_threads: int | None) -> float | None: ...
def chain(relation: Floats, order: NDArray[np.intp], links: Floats) -> None: ...
