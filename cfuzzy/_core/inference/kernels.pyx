from libc.math cimport NAN, fabs
from libc.stdint cimport int32_t
from libc.string cimport memcpy

from cfuzzy._core.common cimport *
from cfuzzy._core.inference cimport interface
from cfuzzy._core.inference.interface cimport Program
from cfuzzy._core.inference.layout cimport *
from cfuzzy._core.sets.interface cimport *
from cfuzzy._core.sets.norms cimport *
from cfuzzy._core.sets.shapes cimport *
from cfuzzy._core.simd cimport *

include "../sets/evaluate.pyx"
include "rules.pyx"
include "weighted.pyx"
include "lines.pyx"
include "curves.pyx"
include "closed_form.pyx"
include "output_set.pyx"
include "integrate.pyx"
include "maxima.pyx"
include "sampled.pyx"
include "rows.pyx"


cdef public void fill_kernels "cf_fill_kernels" (void* table) noexcept nogil:
    (<interface.Kernels*> table).evaluate = evaluate_system
