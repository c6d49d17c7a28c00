"""The textbook definitions in plain NumPy, and relations to try them on."""

import numpy as np

OPERATIONS = {
    "max-min": (np.maximum, np.minimum),
    "max-product": (np.maximum, np.multiply),
    "max-lukasiewicz": (np.maximum, lambda a, b: np.maximum(a + b - 1, 0)),
    "min-max": (np.minimum, np.maximum),
    "sum-min": (np.add, np.minimum),
    "sum-product": (np.add, np.multiply),
}


def compose(A, B, method="max-min"):
    gather, join = OPERATIONS[method]
    total = join(A[:, :1], B[:1])
    for k in range(1, len(B)):
        gather(total, join(A[:, k, None], B[k]), out=total)
    return np.minimum(total, 1)


def closure(R):
    T = R.copy()
    for k in range(len(R)):
        np.maximum(T, np.minimum(T[:, k, None], T[k]), out=T)
    return T


def layouts(array):
    """The same values in C order, Fortran order, reversed strides and with gaps."""
    spaced = np.full(tuple(2 * size for size in array.shape), np.nan, array.dtype)
    view = spaced[(slice(None, None, 2),) * array.ndim]
    view[...] = array
    return [array, np.asfortranarray(array), np.flip(np.flip(array).copy()), view]


def similarities(rng, n, n_features=3):
    X = rng.normal(size=(n, n_features)) + 4 * rng.integers(3, size=(n, 1))
    distances = np.sqrt(((X[:, None] - X) ** 2).sum(axis=2))
    return 1 - distances / max(distances.max(), 1)
