# The vector type of simd.h. Cython passes + - * / through to C; splat every scalar first.

cdef extern from "simd.h" nogil:
    ctypedef double real  # float or double, by variant
    ctypedef double vec  # LANES reals
    ctypedef int vmask  # one truth value a lane; combine with & and |
    enum:
        LANES
        REGISTERS
        MANTISSA_BITS
        EXPONENT_BIAS
    const real REAL_EPSILON, REAL_TINY, REAL_HUGE

    vec vload(const real*)  # any alignment
    void vstore(real*, vec)
    vec vsplat(real)
    void prefetch(const void*)

    vec vmin(vec a, vec b)  # b where either is NaN
    vec vmax(vec a, vec b)  # b where either is NaN
    vec vabs(vec)
    vec vsqrt(vec)
    vec vround(vec)  # for magnitudes below 2^22
    vec vexponent(vec)  # floor(log2), for positive normal numbers
    vec vscale(vec, vec whole)  # times 2^whole, where that power is a normal number

    vmask vless(vec, vec)
    vmask vless_equal(vec, vec)
    vmask vequal(vec, vec)
    vec vselect(vmask, vec yes, vec no)
    unsigned vlanes(vmask)  # bit i is lane i

    real vsum(vec)
    real vsmallest(vec)
    real vlargest(vec)
    void vtranspose(vec* rows)  # LANES vectors, in place
