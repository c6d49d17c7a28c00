"""Evaluates formulas over membership functions and degrees."""

from cfuzzy._core.common cimport OK, Matrix
from cfuzzy._core.runtime cimport Team, as_matrix, variant
from cfuzzy._core.sets cimport interface
from cfuzzy._core.sets.interface cimport Formula, Kernels, cf_load_sets_64

SHAPES = {
    "triangle": interface.TRIANGLE,
    "trapezoid": interface.TRAPEZOID,
    "gaussian": interface.GAUSSIAN,
    "two_sided_gaussian": interface.TWO_SIDED_GAUSSIAN,
    "bell": interface.BELL,
    "sigmoid": interface.SIGMOID,
    "sigmoid_difference": interface.SIGMOID_DIFFERENCE,
    "sigmoid_product": interface.SIGMOID_PRODUCT,
    "s_curve": interface.S_CURVE,
    "z_curve": interface.Z_CURVE,
    "pi_curve": interface.PI_CURVE,
    "singleton": interface.SINGLETON,
    "piecewise_linear": interface.PIECEWISE_LINEAR,
}
NORMS = {
    "minimum": interface.MINIMUM,
    "product": interface.PRODUCT,
    "lukasiewicz": interface.LUKASIEWICZ,
    "drastic": interface.DRASTIC,
    "einstein": interface.EINSTEIN,
    "hamacher": interface.HAMACHER,
}
OPERATIONS = {
    "x": interface.PUSH_X,
    "y": interface.PUSH_Y,
    "shape": interface.PUSH_SHAPE,
    "t_norm": interface.T_NORM,
    "t_conorm": interface.T_CONORM,
    "complement": interface.COMPLEMENT,
    "power": interface.POWER,
    "divide": interface.DIVIDE,
}

cdef enum:
    SMALL_WORK = 1 << 18  # elements times the formula's length; less needs no threads


cdef inline Formula as_formula(bytes steps):
    return Formula(<const double*> <const char*> steps, len(steps) // sizeof(double))


def evaluate_one(bytes steps not None, double x, double y=0):
    cdef Kernels kernels
    cf_load_sets_64(&kernels, variant())
    return kernels.evaluate_one(as_formula(steps), x, y)


def evaluate(bytes steps not None, x, y, result):
    cdef Formula formula = as_formula(steps)
    cdef Matrix xs = as_matrix(x), ys, results = as_matrix(result)
    cdef Matrix* second = NULL
    cdef Kernels kernels
    cdef int status = OK
    if y is not None:
        ys = as_matrix(y)
        second = &ys
    cf_load_sets_64(&kernels, variant())
    if xs.n_rows < SMALL_WORK // formula.length:
        kernels.evaluate(formula, &xs, second, &results, NULL)
        return
    cdef Team team = Team()
    with nogil:
        status = kernels.evaluate(formula, &xs, second, &results, team.runner)
    team.check(status)
