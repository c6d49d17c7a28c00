# The clustering kernels, as one compilation unit. A fragment uses those above it, except that
# tables.pxi names the geometries and rules below it, and medians take their weights from the pass.

from libc.math cimport (
    INFINITY, NAN, cbrt, exp, exp2, fabs, floor, fmax, fmin, ilogb, isnan, ldexp, log, pow, sqrt,
)
from libc.stdint cimport (
    int8_t, int16_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t,
)
from libc.stdlib cimport free, realloc
from libc.string cimport memcpy, memmove, memset

from cfuzzy._core.cluster.frame cimport *
from cfuzzy._core.cluster.interface cimport *
from cfuzzy._core.cluster.sums cimport *
from cfuzzy._core.common cimport *
from cfuzzy._core.elementary cimport *
from cfuzzy._core.simd cimport *

include "vectors.pxi"
include "ordering.pxi"
# Rows are loaded and summed a tile at a time, in sweeps over the data.
include "tiles/dense.pxi"
include "tiles/scaling.pxi"
include "tiles/products.pxi"
include "tiles/sparse.pxi"
include "tiles/moments.pxi"
include "tables.pxi"
include "tiles/sweep.pxi"
# A geometry measures a tile and moves centres. A rule turns distances into weights.
include "geometry/euclidean.pxi"
include "geometry/cosine.pxi"
include "geometry/manhattan.pxi"
include "geometry/shaped.pxi"
include "geometry/precomputed.pxi"
include "geometry/medoids.pxi"
include "rules/nearest.pxi"
include "rules/power.pxi"
include "rules/hard.pxi"
include "rules/polynomial.pxi"
include "rules/entropy.pxi"
include "rules/gaussian.pxi"
include "rules/possibilistic.pxi"
# From here on, geometries and rules are known only by their tables.
include "bounds.pxi"
include "pass.pxi"
include "assign.pxi"
include "acceleration.pxi"
include "solver.pxi"
include "separation.pxi"
include "search/seeding.pxi"
include "search/sample.pxi"
include "search/sketch.pxi"
include "search/projection.pxi"
include "search/attempts.pxi"
include "search/swaps.pxi"
include "search/noise_distance.pxi"
include "search/noise.pxi"
include "search/shapes.pxi"
include "search/fuzzifier.pxi"
include "search/structure.pxi"
include "search/typicalities.pxi"
include "search/medoids.pxi"
include "search/stages.pxi"
include "fit.pxi"


cdef public void fill_kernels "cf_fill_kernels" (void* table) noexcept nogil:
    (<Kernels*> table)[0] = Kernels(
        &metric_of, &method_of, scan, add_up, assign, copy_rows, weighted_means, advance_from_sums,
        solve, distinct_rows, draw_sample, search, fit, fit_in_frame,
    )
