from cfuzzy._core.common cimport Runner


cdef enum Measure:
    EUCLIDEAN, MANHATTAN, SQUARED


# A cluster's tallies: Σw·u², -Σw·u·ln u, Σw·uᵐ and Σw·uᵐ·distance.
cdef enum:
    SQUARES, ENTROPY, MASS, SCATTER, N_TALLIES


# Memberships and distances have a line of n_rows values for each cluster.
cdef struct Partition:
    const double* memberships
    const double* distances
    const double* weights  # a row of zero weight may hold anything
    Py_ssize_t n_rows, n_clusters
    double m


# Rows in order of cluster. Every weight is positive, and no cluster is empty.
cdef struct Groups:
    const double* rows
    const double* weights
    const Py_ssize_t* sizes
    Py_ssize_t n_clusters, n_features
    Measure measure
    bint missing  # NaN cells are missing, and rows with no feature in common are not compared


# One value for each row.
cdef struct Neighborhoods:
    double* own_distance  # Σw·distance over its cluster
    double* own_weight  # Σw over the same rows, itself included
    double* other_distance  # the least mean distance to another cluster, or infinity


cdef struct Kernels:
    int (*tally)(const Partition*, double* tallies, Runner*) noexcept nogil
    int (*neighborhoods)(const Groups*, const Neighborhoods*, Runner*) noexcept nogil


cdef extern from "dispatch.h" nogil:
    """
    CF_DEFINE_LOADER(validity, 64)
    """
    void cf_load_validity_64(Kernels*, int variant)
