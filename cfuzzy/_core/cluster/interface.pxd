from libc.math cimport fmax, ldexp
from libc.stdint cimport int32_t, int64_t, uint64_t

from cfuzzy._core.common cimport FLOAT32, FLOAT64, INT32, Matrix, Runner


cdef enum:
    MAX_CLUSTERS = 100_000
    MAX_M = 1_000_000
    MAX_EFFORT = 1000


# Codes of the geometries and membership rules in tables.pxi that other files name.
cdef enum:
    EUCLIDEAN = 0
    MAHALANOBIS = 3
    POWER = 0
    HARD = 1


# Why a fit refuses its rows, beyond the statuses of common.pxd.
cdef enum:
    NO_WEIGHT = 10
    EMPTY_COLUMN
    TOO_FEW_ROWS
    RANGE_TOO_WIDE


cdef enum Start:
    SEARCH, KMEANS_PLUS_PLUS, RANDOM_MEMBERSHIPS, GIVEN_CENTERS


# Sums are a row for each cluster, and a last row whose MASS is the objective. With a = w·uᵐ a row
# holds Σa, Σa·distance (on request) and Σa·x, all divided by 2^EXPONENT. After Σa·x come Σa over
# each feature's observed cells (with missing values), or Σa·(x - v)(x - v)ᵀ (with shapes).
cdef enum:
    EXPONENT, MASS, SCATTER, MOMENTS


# Rows are loaded as (x - offsets) · factors, after standardising each if asked. Either may be NULL.
cdef struct Scaling:
    const double* offsets
    const double* factors
    bint standardizes_rows


cdef struct Data:
    Matrix X  # if sparse, data and kind are those of the stored values
    Matrix weights  # one column; its data is NULL for equal weights
    const Py_ssize_t* selection  # rows of X to use, or NULL for all; weights follow the selection
    Py_ssize_t n_rows
    Matrix starts, columns  # a CSR matrix's index vectors, int32 or int64; NULL data if dense
    Scaling scaling


# Kernels work in a frame, (x - origin) · scale, where both steps are exact for the data.
cdef struct Frame:
    const double* origin  # NULL for none
    double scale, weight_scale


# What the rest of a fit may know about a geometry. "Distance" is what the objective sums.
cdef struct Metric:
    int code
    const char* name  # NULL past the last geometry
    bint squared  # distances are squares of lengths
    bint rotates  # distances depend on inner products alone: rows may be sparse or projected
    bint partial  # a row with gaps can be measured
    bint means  # centres are weighted means, so sums over separate rows suffice
    bint spherical  # rows and centres have unit length
    bint shaped  # prototypes hold a whitening matrix of determinant 1, a size and a prior
    bint likelihood  # the objective is a negative log-likelihood
    bint indexed  # rows hold dissimilarities, and a centre is a row number


# What the rest of a fit may know about a membership rule.
cdef struct Method:
    const char* name  # NULL past the last rule
    double most_softness  # 0 if m is its parameter
    bint soft_distance  # its softness is a distance, which the objective is charged for


# A cluster's prototype is a row of doubles in the frame: its centre, and then any shape.
cdef struct Model:
    Py_ssize_t n_clusters, n_features
    Metric metric
    int rule
    Frame frame
    double m, softness
    double noise  # the noise cluster's distance, or 0
    bint missing, medoids
    bint single  # float32 rows may be worked in float32
    bint pinned  # centres stay at 0 in the last feature
    bint logarithmic  # form uᵐ from logarithms, for when it would underflow
    bint scatter  # fill in the SCATTER sums
    const double* floors  # each feature's least variance in a shape, or NULL
    const double* portions  # how much of a column each feature is, to count gaps; or NULL for 1
    const double* reaches  # each cluster's distance of typicality ½, or NULL for no typicalities
    double membership_weight, typicality_weight, eta


# What `assign` writes for each row. Any may be left NULL.
cdef struct Assignment:
    Matrix memberships, typicalities, distances  # float32 or float64
    Py_ssize_t* labels
    double* nearest
    double* second_nearest
    double* noise_memberships


# The rows of a fit: one array, or the first three callbacks. `report` may be NULL.
# A negative capacity asks for no sample, but for so many of the first distinct rows.
cdef struct Source:
    const Data* data
    int (*scan)(void* context, double* bounds, double* heaviest) noexcept nogil
    int (*sample)(void* context, const Model*, Py_ssize_t capacity, Data* out) noexcept nogil
    int (*sums)(void* context, const Model*, const double* prototypes, double* sums) noexcept nogil
    int (*report)(void* context, bint searching) noexcept nogil  # called after each pass
    void* context


cdef struct Stopping:
    Py_ssize_t max_iter
    double tol  # the largest shift of a centre at which to stop, over the radius
    double accelerate_below  # the shift, over the radius, from which to extrapolate
    double least_gain  # in the objective at each step, as a share of it, once past least_iter
    Py_ssize_t least_iter
    bint finishes  # however small the gain, go on while steps shrink quickly


# value · 2^exponent. Objectives leave the range of a double when m is large.
cdef struct Scaled:
    double value, exponent


cdef struct Outcome:
    Scaled objective
    double unit  # what changes of a likelihood are measured by; 0 for other objectives
    double spread  # a typical distance
    Py_ssize_t n_iter
    bint converged
    Scaled* history  # n_iter entries; the caller frees it


cdef struct Sample:
    Py_ssize_t* rows  # both have room for `capacity` entries
    double* weights
    Py_ssize_t n_rows, capacity


# What the user asks of a fit, beyond the model. It never changes.
cdef struct Options:
    Start start
    bint choose_m  # and with it the softness
    bint choose_noise
    bint possibilistic
    bint choose_membership_weight
    double effort, tol
    Py_ssize_t max_iter
    bint accelerate
    uint64_t seed


cdef enum:
    SEARCH_HISTORY = 200


# What the search reports beside its prototypes.
cdef struct Findings:
    Py_ssize_t n_features  # on entry: those that vary in the rows that the sketch stands for
    Py_ssize_t n_rows  # on entry: about how many to search
    bint is_thorough  # on entry: the data are so large that a longer search costs little
    double spread  # of the hard clusters
    bint unresolved  # the sketch was too coarse, and nothing else is set
    bint structureless
    Py_ssize_t n_history
    double history[SEARCH_HISTORY]  # each best objective's excess over the last, as a share


# A fit's results. The caller provides the arrays, and frees outcome.history.
cdef struct Fitted:
    double* prototypes  # on entry, any given centres, in the data's units
    double* bounds  # each feature's least value, and then its largest
    double* origin  # n_features, for the model's frame
    double* floors  # n_features
    double* reaches  # n_clusters
    Py_ssize_t* order  # n_clusters, to work in
    Outcome outcome
    Findings findings
    Py_ssize_t n_merged
    Py_ssize_t culprit  # the column of EMPTY_COLUMN, or the distinct rows of TOO_FEW_ROWS


cdef struct Kernels:
    Metric (*metric)(int code) noexcept nogil
    Method (*method)(int code) noexcept nogil
    int (*scan)(const Data*, bint missing, double* low, double* high, Runner*) noexcept nogil
    int (*add_up)(const Data*, const Model*, const double*, double* sums, Runner*) noexcept nogil
    int (*assign)(const Data*, const Model*, const double*, const Assignment*,
                  Runner*) noexcept nogil
    int (*copy_rows)(const Data*, const Model*, const Matrix* out, Runner*) noexcept nogil
    int (*weighted_means)(const Data*, const Model*, const Matrix* memberships, double* centers,
                          Runner*) noexcept nogil
    int (*advance)(const Model*, const double* sums, double* prototypes) noexcept nogil
    int (*solve)(const Source*, Model*, const Stopping*, double* prototypes, Outcome*,
                 Runner*) noexcept nogil
    int (*distinct_rows)(const Data*, const Model*, Sample*, Runner*) noexcept nogil
    int (*draw_sample)(const Data*, const Model*, uint64_t seed, Sample*, Runner*) noexcept nogil
    int (*search)(const Source*, Model*, const Options*, double* prototypes, Findings*,
                  Runner*) noexcept nogil
    # `both` is the float32 table and then the float64 one. `fit` is in the second only.
    int (*fit)(const Kernels* both, const Source*, Model*, const Options*, Fitted*,
               Runner*) noexcept nogil
    int (*fit_in_frame)(const Kernels* both, const Source*, Model*, const Options*, Fitted*,
                        Runner*) noexcept nogil


cdef extern from "dispatch.h" nogil:
    """
    CF_DEFINE_LOADER(cluster, 32)
    CF_DEFINE_LOADER(cluster, 64)
    """
    void cf_load_cluster_32(Kernels*, int variant)
    void cf_load_cluster_64(Kernels*, int variant)


cdef inline const Kernels* kernels_for(
    const Kernels* both, const Model* model, const Data* data
) noexcept nogil:
    return both if model.single and (data == NULL or data.X.kind == FLOAT32) else both + 1


cdef inline Py_ssize_t center_width(const Model* model) noexcept nogil:
    return 1 if model.metric.indexed else model.n_features


cdef inline Py_ssize_t prototype_width(const Model* model) noexcept nogil:
    cdef Py_ssize_t d = center_width(model)
    return d + d * d + 2 if model.metric.shaped else d


cdef inline Py_ssize_t sums_width(const Model* model) noexcept nogil:
    cdef Py_ssize_t d = model.n_features
    return MOMENTS + d + (d if model.missing else d * d if model.metric.shaped else 0)


cdef inline bint is_sparse(const Data* data) noexcept nogil:
    return data.starts.data != NULL


cdef inline Py_ssize_t index_at(const Matrix* indices, Py_ssize_t i) noexcept nogil:
    if indices.kind == INT32:
        return (<const int32_t*> indices.data)[i]
    return (<const int64_t*> indices.data)[i]


cdef inline Data sampled(const Data* data, const Sample* sample) noexcept nogil:
    cdef Data chosen = data[0]
    chosen.weights = Matrix(<char*> sample.weights, sample.n_rows, 1, 8, 8, FLOAT64)
    chosen.selection, chosen.n_rows = sample.rows, sample.n_rows
    return chosen


cdef inline double unscaled(Scaled number, double more_exponent) noexcept nogil:
    return ldexp(number.value, <int> fmax(number.exponent + more_exponent, -1e4))
