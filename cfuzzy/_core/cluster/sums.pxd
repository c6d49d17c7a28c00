# Adding up the results of passes over separate rows.

from libc.math cimport exp2

from cfuzzy._core.cluster.interface cimport EXPONENT, MASS


cdef inline double match_exponent(
    double* sums, Py_ssize_t width, double exponent, double mass
) noexcept nogil:
    # Brings a row of sums to an exponent that suits a new term, and returns the term's factor.
    cdef Py_ssize_t j
    cdef double factor
    if mass == 0 or exponent == sums[EXPONENT]:
        return 1
    if sums[MASS] != 0 and exponent < sums[EXPONENT]:
        return exp2(exponent - sums[EXPONENT])
    factor = 0 if sums[MASS] == 0 else exp2(sums[EXPONENT] - exponent)
    for j in range(MASS, width):
        sums[j] *= factor
    sums[EXPONENT] = exponent
    return 1


cdef inline void add_sums(
    double* total, const double* part, Py_ssize_t n_rows, Py_ssize_t width
) noexcept nogil:
    cdef Py_ssize_t _, j
    cdef double factor
    for _ in range(n_rows):
        factor = match_exponent(total, width, part[EXPONENT], part[MASS])
        for j in range(MASS, width):
            total[j] += part[j] * factor
        total += width
        part += width


cdef inline bint has_tiny_mass(
    const double* sums, Py_ssize_t n_rows, Py_ssize_t width, bint single
) noexcept nogil:
    # Whether terms that underflowed in the working precision could have mattered.
    cdef Py_ssize_t k
    for k in range(n_rows):
        if sums[k * width + MASS] < (1e-15 if single else 1e-180):
            return True
    return False
