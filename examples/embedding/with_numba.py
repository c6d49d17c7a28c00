"""Call cfuzzy from compiled Numba code: follow two drifting clusters through a stream."""

import ctypes
from ctypes import c_double, c_int, c_ssize_t, c_void_p

import numba
import numpy as np

import cfuzzy

library = ctypes.CDLL(cfuzzy.get_library())
pointer, size = c_void_p, c_ssize_t
update_memberships = ctypes.CFUNCTYPE(c_int, pointer, size, size, pointer, size, c_double, pointer)(
    ("cfuzzy_update_memberships_f64", library)
)
update_centers = ctypes.CFUNCTYPE(
    c_int, pointer, pointer, size, size, pointer, size, c_double, pointer
)(("cfuzzy_update_centers_f64", library))


# The signature admits only contiguous float64 arrays, which is what the C functions read.
@numba.njit("float64[:, ::1](float64[:, :, ::1], float64[:, ::1])", nogil=True)
def follow(batches, start):
    _, n, d = batches.shape
    centers, c = start.copy(), len(start)
    memberships = np.empty((n, c))
    for x in batches:
        if update_memberships(x.ctypes, n, d, centers.ctypes, c, 2.0, memberships.ctypes):
            raise ValueError("cfuzzy could not update the memberships.")
        if update_centers(x.ctypes, 0, n, d, memberships.ctypes, c, 2.0, centers.ctypes):
            raise ValueError("cfuzzy could not update the centres.")
    return centers


start = np.array([[0.0, 0.0], [6.0, 0.0]])
drift = np.linspace(0, 10, 50)[:, None, None]
batches = np.tile(start, (100, 1)) + drift + np.random.default_rng(0).normal(size=(50, 200, 2))
print(follow(batches, start))
