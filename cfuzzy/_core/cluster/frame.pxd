# Choosing a frame in which squared distances neither overflow, underflow nor drown in an offset.

from libc.math cimport fabs, fmax, fmin, ilogb, ldexp

from cfuzzy._core.cluster.interface cimport COSINE, PRECOMPUTED, Frame, Model


cdef inline bint choose_frame(
    Model* model, const double* low, const double* high, double heaviest, double* origin
) noexcept nogil:
    # Sets model.frame from each feature's bounds, with `origin` as its storage.
    # Returns whether float32 arithmetic has the range for these data.
    cdef bint may_shift = model.metric != COSINE and model.metric != PRECOMPUTED
    cdef Frame frame = Frame(NULL, 1, ldexp(1, -max(ilogb(heaviest), -1000)))
    cdef double extent = 0, offset = 0
    cdef Py_ssize_t f
    for f in range(model.n_features):
        origin[f] = 0
        # Subtracting a number within a factor of two is exact.
        if may_shift and high[f] - low[f] < fmin(fabs(low[f]), fabs(high[f])) / 16:
            origin[f] = low[f]
            frame.origin = origin
        extent = fmax(extent, fmax(fabs(low[f] - origin[f]), fabs(high[f] - origin[f])))
        offset = fmax(offset, fabs(origin[f]))
    cdef int size = ilogb(extent) if extent > 0 else ilogb(offset) if offset > 0 else 0
    # Large data come down only as far as they must, to leave room for small differences.
    if model.metric == COSINE:
        size = 0  # Each row is scaled by itself.
    elif size > 400:
        frame.scale = ldexp(1, 400 - size)
    elif size < -10:
        frame.scale = ldexp(1, min(-size, 1000))
    model.frame = frame
    return -100 < size < 40


cdef inline double into_frame(const Frame* frame, double value, Py_ssize_t f) noexcept nogil:
    return (value - frame.origin[f] if frame.origin != NULL else value) * frame.scale


cdef inline double out_of_frame(const Frame* frame, double value, Py_ssize_t f) noexcept nogil:
    return value / frame.scale + (frame.origin[f] if frame.origin != NULL else 0)
