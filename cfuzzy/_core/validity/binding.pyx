"""The validity kernels, on C-contiguous float64 arrays whose shapes callers have checked."""

from cfuzzy._core.runtime cimport Team, address, variant
from cfuzzy._core.validity.interface cimport (
    N_TALLIES, Groups, Kernels, Measure, Neighborhoods, Partition, cf_load_validity_64,
)

import numpy as np


def tally(memberships, distances, weights, double m, n_threads):
    """From (c, n) arrays, each cluster's Σw·u², -Σw·u·ln u, Σw·uᵐ and Σw·uᵐ·distance."""
    cdef Partition partition = Partition(
        <double*> address(memberships), <double*> address(distances), <double*> address(weights),
        len(weights), len(memberships), m,
    )
    tallies = np.empty((partition.n_clusters, <int> N_TALLIES))
    cdef double* out = <double*> address(tallies)
    cdef Team team = Team(n_threads)
    cdef Kernels kernels
    cf_load_validity_64(&kernels, variant())
    with nogil:
        status = kernels.tally(&partition, out, team.runner)
    team.check(status)
    return tallies


def neighborhoods(rows, weights, sizes, int measure, bint missing, n_threads):
    """For rows in order of cluster, the three fields of `Neighborhoods` as a (3, n) array."""
    cdef Groups groups = Groups(
        <double*> address(rows), <double*> address(weights), <Py_ssize_t*> address(sizes),
        len(sizes), rows.shape[1], <Measure> measure, missing,
    )
    cdef Py_ssize_t n = len(rows)
    found = np.empty((3, n))
    cdef double* first = <double*> address(found)
    cdef Neighborhoods out = Neighborhoods(first, first + n, first + 2 * n)
    cdef Team team = Team(n_threads)
    cdef Kernels kernels
    cf_load_validity_64(&kernels, variant())
    with nogil:
        status = kernels.neighborhoods(&groups, &out, team.runner)
    team.check(status)
    return found
