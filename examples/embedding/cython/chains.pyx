"""Call cfuzzy from Cython, without the GIL."""

from cfuzzy.capi cimport CFUZZY_OK, cfuzzy_status_message, cfuzzy_transitive_closure_f64

import numpy as np


def strongest(Py_ssize_t n):
    """The strongest chain between any two of n towns on a ring, where road i holds 1 / (i + 1)."""
    cdef double[:, ::1] roads = np.zeros((n, n)), chains = np.empty((n, n))
    cdef Py_ssize_t i
    cdef int status
    with nogil:
        for i in range(n):
            roads[i, (i + 1) % n] = 1.0 / (i + 1)
        status = cfuzzy_transitive_closure_f64(&roads[0, 0], n, &chains[0, 0])
    if status != CFUZZY_OK:
        raise ValueError(cfuzzy_status_message(status).decode())
    return np.asarray(chains)
