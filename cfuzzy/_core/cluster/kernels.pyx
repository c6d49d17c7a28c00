# The clustering kernels, as one compilation unit.

from libc.math cimport INFINITY, NAN, exp2, fabs, floor, fmax, fmin, ilogb, isnan, log, pow, sqrt
from libc.stdint cimport (
    int8_t, int16_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t,
)
from libc.stdlib cimport free, realloc
from libc.string cimport memcpy, memset

from cfuzzy._core.cluster.frame cimport *
from cfuzzy._core.cluster.interface cimport *
from cfuzzy._core.cluster.policy cimport lower_m
from cfuzzy._core.cluster.sums cimport *
from cfuzzy._core.common cimport *
from cfuzzy._core.elementary cimport *
from cfuzzy._core.simd cimport *

# A tile of rows goes through these steps ...
include "tile.pyx"
include "products.pyx"
include "distances.pyx"
include "membership.pyx"
include "typicality.pyx"
include "centers.pyx"
include "covariance.pyx"
# ... in sweeps over the data ...
include "sweep.pyx"
include "bounds.pyx"
include "fused_pass.pyx"
include "assign.pyx"
include "ordering.pyx"
include "medians.pyx"
include "medoids.pyx"
# ... which the solver and the search repeat.
include "anderson.pyx"
include "solver.pyx"
include "seeding.pyx"
include "sample.pyx"
include "separation.pyx"
include "span.pyx"
include "search.pyx"


cdef public void fill_kernels "cf_fill_kernels" (void* table) noexcept nogil:
    (<Kernels*> table)[0] = Kernels(
        scan, add_up, assign, weighted_means, advance_once, solve, distinct_rows, draw_sample,
        search, separation,
    )
