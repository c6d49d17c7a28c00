# The limits and the rules between a fit's stages, which Python's fit and the C library's share.

from libc.math cimport fabs, fmax, ldexp

from cfuzzy._core.cluster.interface cimport Scaled


cdef enum:
    MAX_CLUSTERS = 100_000
    MAX_M = 1_000_000
    MAX_EFFORT = 1000


cdef inline Py_ssize_t sample_capacity(Py_ssize_t n_clusters, double effort) noexcept nogil:
    # Data up to this size are searched whole; a sample is a third of it.
    return <Py_ssize_t> (fmax(24_000, 300 * n_clusters) * fmax(effort, 1))


cdef inline Py_ssize_t count_merged(const double* separations, Py_ssize_t count) noexcept nogil:
    cdef Py_ssize_t k, n_merged = 0
    for k in range(count):
        n_merged += separations[k] < 0.1
    return n_merged


cdef inline double lower_m(double m) noexcept nogil:
    # The next automatic m to try when centres have merged: m - 1 takes the values 1, 0.7, 0.5,
    # 0.4, 0.3, 0.2, 0.15, and then a tenth of those, and so on. The lowest maps to itself.
    cdef int[7] steps = [70, 50, 40, 30, 20, 15, 10]
    cdef double per_unit = 100, lower = m
    cdef int i
    for i in range(23):
        lower = (per_unit + steps[i % 7]) / per_unit
        if lower < m:
            break
        per_unit *= 10 if i % 7 == 6 else 1
    return lower


cdef inline bint overflows_single(const double* prototypes, Py_ssize_t size) noexcept nogil:
    # Whether distances to these centres could leave the range of float32.
    cdef Py_ssize_t i
    for i in range(size):
        if fabs(prototypes[i]) > ldexp(1, 50):
            return True
    return False


cdef inline double vanishing_distance(bint single) noexcept nogil:
    # Below this, a squared distance may be an underflow.
    return 1e-35 if single else 1e-300


cdef inline double unscaled(Scaled number, double more_exponent) noexcept nogil:
    return ldexp(number.value, <int> fmax(number.exponent + more_exponent, -1e4))


cdef inline int compare_centers(const double* a, const double* b, Py_ssize_t d) noexcept nogil:
    cdef Py_ssize_t f
    for f in range(d):
        if a[f] != b[f]:
            return -1 if a[f] < b[f] else 1
    return 0


cdef inline bint order_centers(
    const double* centers, Py_ssize_t count, Py_ssize_t d, Py_ssize_t* order
) noexcept nogil:
    # Shell's sort, by the first feature and then by the next. Returns whether any two are equal.
    cdef Py_ssize_t gap = count, i, j
    for i in range(count):
        order[i] = i
    while gap > 1:
        gap = (gap + 1) // 3
        for i in range(gap, count):
            for j from i >= j >= gap by gap:
                if compare_centers(centers + order[j - gap] * d, centers + order[j] * d, d) <= 0:
                    break
                order[j - gap], order[j] = order[j], order[j - gap]
    for i in range(1, count):
        if compare_centers(centers + order[i - 1] * d, centers + order[i] * d, d) == 0:
            return True
    return False
