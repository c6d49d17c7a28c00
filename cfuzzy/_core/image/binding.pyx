"""The image kernels, on a potts.Field, whose arrays are C-contiguous float32."""

from cfuzzy._core.common cimport Matrix
from cfuzzy._core.image.interface cimport WIDEST_VECTOR, Field, Kernels, Potts, cf_load_image_32
from cfuzzy._core.runtime cimport Team, address, as_matrix, variant

LINE_MULTIPLE = WIDEST_VECTOR


cdef class Call(Team):
    cdef Kernels kernels
    cdef Field field
    cdef Potts potts

    def __init__(self, field):
        Team.__init__(self, field.n_threads)
        depth, height, n_channels, stride = field.pixels.shape
        self.field = Field(
            <float*> address(field.pixels), <float*> address(field.beliefs), depth, height,
            field.width, n_channels, len(field.centers), stride,
        )
        self.potts = Potts(
            <float*> address(field.centers), <float*> address(field.extremes), field.extreme_cap,
            field.cap, field.coupling,
        )
        cf_load_image_32(&self.kernels, variant())


def relax(field):
    """Update every belief once, and return the sum of the squared changes."""
    cdef Call call = Call(field)
    cdef double change = 0
    with nogil:
        status = call.kernels.relax(&call.field, &call.potts, &change, call.runner)
    call.check(status)
    return change


def write_costs(field, costs, lines=None):
    """Fill a float array that has a row for each pixel, or each on these lines."""
    cdef Call call = Call(field)
    cdef Matrix out = as_matrix(costs)
    cdef const Py_ssize_t* chosen = <Py_ssize_t*> address(lines)
    with nogil:
        status = call.kernels.write_costs(&call.field, &call.potts, chosen, &out, call.runner)
    call.check(status)
