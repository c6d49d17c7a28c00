from cfuzzy._core.common cimport Matrix, Runner


cdef enum Shape:
    TRIANGLE  # a, b, c
    TRAPEZOID  # a, b, c, d
    GAUSSIAN  # mean, sigma
    TWO_SIDED_GAUSSIAN  # left mean, left sigma, right mean, right sigma
    BELL  # center, width, slope
    SIGMOID  # center, slope
    SIGMOID_DIFFERENCE  # center, slope, center, slope
    SIGMOID_PRODUCT  # center, slope, center, slope
    S_CURVE  # a, b
    Z_CURVE  # a, b
    PI_CURVE  # a, b, c, d
    SINGLETON  # x
    PIECEWISE_LINEAR  # x, degree, x, degree, ...


cdef enum Norm:  # a t-norm, and its dual conorm
    MINIMUM  # maximum
    PRODUCT  # probabilistic or
    LUKASIEWICZ  # bounded sum
    DRASTIC
    EINSTEIN
    HAMACHER


# A formula is a run of doubles for a stack machine. Each step is: operation, count of arguments,
# arguments. Its inputs are x and y, and its result is the one value left on the stack.
cdef enum Operation:
    PUSH_X
    PUSH_Y
    PUSH_SHAPE  # the Shape, then its parameters: pushes the degree of x
    T_NORM  # the Norm
    T_CONORM  # the Norm
    COMPLEMENT
    POWER  # the exponent
    DIVIDE  # the divisor; the quotient is held to at most 1


cdef enum:
    STACK_DEPTH = 20


cdef struct Formula:
    const double* steps
    Py_ssize_t length


cdef struct Kernels:
    double (*evaluate_one)(Formula, double x, double y) noexcept nogil
    # Float columns of equal length, the result contiguous. y may be NULL. NaN in gives NaN out.
    int (*evaluate)(
        Formula, const Matrix* x, const Matrix* y, const Matrix* result, Runner*
    ) noexcept nogil


cdef extern from "dispatch.h" nogil:
    """
    CF_DEFINE_LOADER(sets, 64)
    """
    void cf_load_sets_64(Kernels*, int variant)
