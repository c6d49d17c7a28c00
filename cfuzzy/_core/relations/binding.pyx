"""Hands arrays of one float type to the relation kernels. False or None means a bad degree."""

from cfuzzy._core.common cimport FLOAT32, OK, Matrix
from cfuzzy._core.relations.interface cimport *
from cfuzzy._core.runtime cimport Team, address, as_matrix, variant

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


def compose(left, right, int method, out, n_threads):
    cdef Matrix a = as_matrix(left), b = as_matrix(right)
    cdef void* result = address(out)
    cdef Team team = Team(n_threads)
    if left.ndim == 1:
        a = Matrix(a.data, 1, a.n_rows, 0, a.row_stride, a.kind)
    with nogil:
        status = kernels_for(&a).compose(&a, &b, <Composition> method, result, team.runner)
    team.check(status)
    return status == OK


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
