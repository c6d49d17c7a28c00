"""A fuzzifier from the size of the data alone."""

import math

import numpy as np
from numpy.typing import ArrayLike

from cfuzzy.cluster._data.inputs import check_table_shape


def schwammle_jensen(X: ArrayLike) -> float:
    """Schwämmle and Jensen's estimate of m, as Mfuzz's `mestimate` gives it.

    It is the m above which random data of X's shape, with standardised rows, show no clusters.
    Only the shape is used. With under five features or so it is far above the usual 2.
    """
    n, d = check_table_shape(tuple(map(int, np.shape(X))), "X")
    return (
        1 + (1418 / n + 22.05) / d**2 + (12.33 / n + 0.243) * d ** (-0.0406 * math.log(n) - 0.1134)
    )
