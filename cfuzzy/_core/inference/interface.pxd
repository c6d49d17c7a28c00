from libc.stdint cimport int32_t

from cfuzzy._core.common cimport Matrix, Runner


cdef enum:
    MAX_RESOLUTION = 1_000_001


cdef struct Program:  # see layout.pxd
    const int32_t* codes
    const double* numbers


cdef struct Kernels:
    # One float32 or float64 column for each input and each output, all of one length.
    # `resolution` is 0 for exact results, or from 2 to MAX_RESOLUTION points. A row with NaN gives
    # NaN. `n_unfired` counts the other rows in which no rule fired for some output.
    # BAD_VALUE: an input is infinite and the system does not clip, or the layout is another's.
    int (*evaluate)(
        Program, const Matrix* inputs, const Matrix* outputs, Py_ssize_t resolution,
        Py_ssize_t* n_unfired, Runner*,
    ) noexcept nogil


cdef extern from "dispatch.h" nogil:
    """
    CF_DEFINE_LOADER(inference, 64)
    """
    void cf_load_inference_64(Kernels*, int variant)
