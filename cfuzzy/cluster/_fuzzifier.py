"""A fuzzifier from the size of the data alone."""

import math

import numpy as np
from numpy.typing import ArrayLike

from cfuzzy.cluster._data.inputs import check_table_shape


def schwammle_jensen(X: ArrayLike) -> float:
    """Schwämmle and Jensen's estimate of m, as Mfuzz's `mestimate` gives it.

    It is the m above which random data of X's shape, with standardised rows, show no clusters.
    With fewer than about five features it is far above the usual 2.

    Parameters
    ----------
    X : array-like of shape (n, d)
        The data. Only its shape is used.

    Returns
    -------
    float

    References
    ----------
    Schwämmle, V. and Jensen, O. N. (2010). A simple and fast method to determine the parameters for
    fuzzy c-means cluster analysis. Bioinformatics, 26, 2841-2848.

    Examples
    --------
    >>> round(cf.schwammle_jensen(np.zeros((3000, 17))), 2)
    1.15
    """
    n, d = check_table_shape(tuple(map(int, np.shape(X))), "X")
    return (
        1 + (1418 / n + 22.05) / d**2 + (12.33 / n + 0.243) * d ** (-0.0406 * math.log(n) - 0.1134)
    )
