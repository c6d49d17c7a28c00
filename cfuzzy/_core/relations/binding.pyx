"""Hands arrays of one float type to the relation kernels. False or None means a bad degree."""

from cfuzzy._core.common cimport FLOAT32, OK, Matrix
from cfuzzy._core.relations.interface cimport *
from cfuzzy._core.runtime cimport Team, address, as_matrix, variant

import numpy as np

cdef object ndarray = np.ndarray, empty = np.empty
cdef object DOUBLE = np.dtype(np.float64), SINGLE = np.dtype(np.float32)

COMPOSITIONS = {
    "max-min": MAX_MIN,
    "max-product": MAX_PRODUCT,
    "max-lukasiewicz": MAX_LUKASIEWICZ,
    "min-max": MIN_MAX,
    "sum-min": SUM_MIN,
    "sum-product": SUM_PRODUCT,
}
GODEL = MIN_GODEL
MEASURES = {
    "min-over-max": MIN_OVER_MAX,
    "arithmetic-mean-min": ARITHMETIC_MEAN_MIN,
    "geometric-mean-min": GEOMETRIC_MEAN_MIN,
    "cosine": DOT_PRODUCT,
    "correlation": DOT_PRODUCT,
    "exponential": EXPONENTIAL,
    "euclidean": EUCLIDEAN,
    "manhattan": MANHATTAN,
    "chebyshev": CHEBYSHEV,
}


cdef Kernels kernels_for(const Matrix* matrix) noexcept nogil:
    cdef Kernels kernels
    if matrix.kind == FLOAT32:
        cf_load_relations_32(&kernels, variant())
    else:
        cf_load_relations_64(&kernels, variant())
    return kernels


cpdef bint is_plain(array):
    """Whether kernels can read this as it is: an aligned array of native floats, not empty."""
    if type(array) is not ndarray:
        return False
    dtype = array.dtype
    return (dtype is DOUBLE or dtype is SINGLE) and array.flags.aligned and array.size > 0


cpdef bint compose(left, right, int method, out, n_threads) except -1:
    cdef Matrix a = as_matrix(left), b = as_matrix(right)
    cdef void* result = address(out)
    cdef Team team = Team(n_threads)
    if left.ndim == 1:
        a = Matrix(a.data, 1, a.n_rows, 0, a.row_stride, a.kind)
    with nogil:
        status = kernels_for(&a).compose(&a, &b, <Composition> method, result, team.runner)
    team.check(status)
    return status == OK


def compose_small(left, right, method, n_threads):
    """A shortcut for plain arrays, on which Python's checks would cost more than the work.

    Gives None for anything else, and for any mistake: the long way explains those.
    """
    if not (is_plain(left) and is_plain(right) and left.dtype is right.dtype):
        return None
    cdef tuple a = left.shape, b = right.shape
    if not (0 < len(a) <= 2 and 0 < len(b) <= 2 and a[len(a) - 1] == b[0]):
        return None
    if left.size * right.size > 1 << 24 or type(method) is not str or method not in COMPOSITIONS:
        return None
    out = empty(a[:len(a) - 1] + b[1:], left.dtype)
    if not compose(left, right, COMPOSITIONS[method], out, n_threads):
        return None
    return out if len(a) + len(b) > 2 else out[()]


def closure(relation, out, n_threads):
    cdef Matrix r = as_matrix(relation)
    cdef void* result = address(out)
    cdef Team team = Team(n_threads)
    with nogil:
        status = kernels_for(&r).closure(&r, result, team.runner)
    team.check(status)
    return status == OK


def asymmetry(relation, n_threads):
    cdef Matrix r = as_matrix(relation)
    cdef double largest = 0
    cdef Team team = Team(n_threads)
    with nogil:
        status = kernels_for(&r).asymmetry(&r, &largest, team.runner)
    team.check(status)
    return largest if status == OK else None


def chain(relation, order, links):
    cdef Matrix r = as_matrix(relation)
    cdef Py_ssize_t* order_out = <Py_ssize_t*> address(order)
    cdef void* links_out = address(links)
    cdef Team team = Team(1)
    with nogil:
        status = kernels_for(&r).chain(&r, order_out, links_out, team.runner)
    team.check(status)


def similarity(data, int measure, double slope, out, n_threads):
    """Returns the lowest score."""
    cdef Matrix x = as_matrix(data)
    cdef Comparison comparison = Comparison(<Measure> measure, slope, 0)
    cdef void* result = address(out)
    cdef Team team = Team(n_threads)
    with nogil:
        status = kernels_for(&x).similarity(&x, &comparison, result, team.runner)
    team.check(status)
    return comparison.lowest


def chain_of_data(data, int measure, double slope, order, links, n_threads):
    """Returns the lowest score."""
    cdef Matrix x = as_matrix(data)
    cdef Comparison comparison = Comparison(<Measure> measure, slope, 0)
    cdef Py_ssize_t* order_out = <Py_ssize_t*> address(order)
    cdef void* links_out = address(links)
    cdef Team team = Team(n_threads)
    with nogil:
        status = kernels_for(&x).chain_of_data(&x, &comparison, order_out, links_out, team.runner)
    team.check(status)
    return comparison.lowest
