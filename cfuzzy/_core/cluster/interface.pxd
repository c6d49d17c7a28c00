from libc.stdint cimport uint64_t

from cfuzzy._core.common cimport FLOAT64, Matrix, Runner


cdef enum Metric:
    EUCLIDEAN, MANHATTAN, COSINE, MAHALANOBIS, GATH_GEVA, PRECOMPUTED


cdef enum Start:
    SEARCH, KMEANS_PLUS_PLUS, RANDOM_MEMBERSHIPS, GIVEN_CENTERS


# Sums are a row for each cluster, and a last row whose MASS is the objective. With a = w·uᵐ a row
# holds Σa, Σa·distance (on request) and Σa·x, all divided by 2^EXPONENT. After Σa·x come Σa over
# each feature's observed cells (with missing values), or Σa·(x - v)(x - v)ᵀ (with shapes).
cdef enum:
    EXPONENT, MASS, SCATTER, MOMENTS


cdef struct Data:
    Matrix X
    Matrix weights  # one column; its data is NULL for equal weights
    const Py_ssize_t* selection  # rows of X to use, or NULL for all; weights follow the selection
    Py_ssize_t n_rows


# Kernels work in a frame, (x - origin) · scale, where both steps are exact for the data.
cdef struct Frame:
    const double* origin  # NULL for none
    double scale, weight_scale


# A cluster's prototype is a row of doubles in the frame: its centre (for PRECOMPUTED, a row
# number). With shapes there follow a whitening matrix of determinant 1, a size and a prior.
cdef struct Model:
    Py_ssize_t n_clusters, n_features
    Metric metric
    Frame frame
    double m  # 1 means hard memberships
    double noise  # the noise cluster's distance, or 0
    bint missing, medoids
    bint logarithmic  # form uᵐ from logarithms, for when it would underflow
    bint scatter  # fill in the SCATTER sums
    const double* reaches  # each cluster's distance of typicality ½, or NULL for no typicalities
    double membership_weight, typicality_weight, eta


# What `assign` writes for each row. Any may be left NULL.
cdef struct Assignment:
    Matrix memberships, typicalities, distances  # float32 or float64
    Py_ssize_t* labels
    double* nearest
    double* second_nearest
    double* noise_memberships


# Where the solver gets its sums when the rows are not in one array.
cdef struct Source:
    int (*sums)(void* context, const Model*, const double* prototypes, double* sums) noexcept nogil
    int (*report)(void* context) noexcept nogil  # called after each pass; either may be NULL
    void* context


cdef struct Stopping:
    Py_ssize_t max_iter
    double tol
    bint accelerate


# value · 2^exponent. Objectives leave the range of a double when m is large.
cdef struct Scaled:
    double value, exponent


cdef struct Outcome:
    Scaled objective
    double spread  # the objective over Σw·uᵐ: a typical distance
    Py_ssize_t n_iter
    bint converged
    Scaled* history  # n_iter entries; the caller frees it


cdef struct Sample:
    Py_ssize_t* rows  # both have room for `capacity` entries
    double* weights
    Py_ssize_t n_rows, capacity


cdef struct Strategy:
    Start start
    bint choose_m
    double effort
    uint64_t seed


cdef struct Kernels:
    int (*scan)(const Data*, bint missing, double* low, double* high, Runner*) noexcept nogil
    int (*add_up)(const Data*, const Model*, const double*, double* sums, Runner*) noexcept nogil
    int (*assign)(const Data*, const Model*, const double*, const Assignment*,
                  Runner*) noexcept nogil
    int (*weighted_means)(const Data*, const Model*, const Matrix* memberships, double* centers,
                          Runner*) noexcept nogil
    int (*advance)(const Data*, const Model*, const double* sums, double* prototypes,
                   Runner*) noexcept nogil
    int (*solve)(const Data*, const Source*, Model*, const Stopping*, double* prototypes,
                 Outcome*, Runner*) noexcept nogil
    int (*distinct_rows)(const Data*, const Model*, Sample*, Runner*) noexcept nogil
    int (*draw_sample)(const Data*, const Model*, uint64_t seed, Sample*, Runner*) noexcept nogil
    int (*search)(const Data*, const Source*, Model*, const Strategy*, double* prototypes,
                  Runner*) noexcept nogil
    int (*separation)(const Data*, const Model*, const double*, double* ratios,
                      Runner*) noexcept nogil


cdef extern from "dispatch.h" nogil:
    """
    CF_DEFINE_LOADER(cluster, 32)
    CF_DEFINE_LOADER(cluster, 64)
    """
    void cf_load_cluster_32(Kernels*, int variant)
    void cf_load_cluster_64(Kernels*, int variant)


cdef inline bint has_shapes(const Model* model) noexcept nogil:
    return model.metric == MAHALANOBIS or model.metric == GATH_GEVA


cdef inline Py_ssize_t center_width(const Model* model) noexcept nogil:
    return 1 if model.metric == PRECOMPUTED else model.n_features


cdef inline Py_ssize_t prototype_width(const Model* model) noexcept nogil:
    cdef Py_ssize_t d = center_width(model)
    return d + d * d + 2 if has_shapes(model) else d


cdef inline Py_ssize_t sums_width(const Model* model) noexcept nogil:
    cdef Py_ssize_t d = model.n_features
    return MOMENTS + d + (d if model.missing else d * d if has_shapes(model) else 0)


cdef inline Data sampled(const Data* data, const Sample* sample) noexcept nogil:
    cdef Matrix weights = Matrix(<char*> sample.weights, sample.n_rows, 1, 8, 8, FLOAT64)
    return Data(data.X, weights, sample.rows, sample.n_rows)
