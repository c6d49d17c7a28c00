# Adding up the results of passes over separate rows.

from libc.math cimport exp2

from cfuzzy._core.cluster.interface cimport EXPONENT, MASS


cdef inline void add_sums(
    double* total, const double* part, Py_ssize_t n_rows, Py_ssize_t width
) noexcept nogil:
    cdef Py_ssize_t _, j
    cdef double keep, take
    for _ in range(n_rows):
        keep = take = 1
        if part[EXPONENT] != total[EXPONENT] and part[MASS] != 0:
            if total[MASS] == 0:
                total[EXPONENT] = part[EXPONENT]
            elif part[EXPONENT] > total[EXPONENT]:
                keep = exp2(total[EXPONENT] - part[EXPONENT])
                total[EXPONENT] = part[EXPONENT]
            else:
                take = exp2(part[EXPONENT] - total[EXPONENT])
        for j in range(MASS, width):
            total[j] = total[j] * keep + part[j] * take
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
