# Vector powers and logarithms, good to a few units in the last place.
#
# Each series is one long chain of dependent steps. The `_each` forms work on up to 8 vectors in
# place and in step, which keeps the CPU busy; `count` must be a constant.

from cfuzzy._core.simd cimport (
    EXPONENT_BIAS, MANTISSA_BITS, REAL_TINY, real, vec, vexponent, vless, vless_equal, vmax, vmin,
    vround, vscale, vselect, vsplat,
)


cdef inline void exp2_each(vec* x, int count) noexcept nogil:
    # 2^x = 2^round(x) · e^(rest · ln 2), by Taylor's series. Results near the subnormal range
    # become 0, since subnormal operands are slow. Overflow saturates.
    cdef vec lowest = vsplat(MANTISSA_BITS // 2 - EXPONENT_BIAS)
    cdef vec rest[8]
    cdef vec series[8]
    cdef int degree = 12 if sizeof(real) == 8 else 7, j, k
    cdef double ln2 = 0.6931471805599453, coefficient = 1
    for k in range(1, degree + 1):
        coefficient *= ln2 / k
    for j in range(count):
        x[j] = vmin(vsplat(EXPONENT_BIAS), vmax(lowest, x[j]))
        rest[j] = x[j] - vround(x[j])
        series[j] = vsplat(coefficient)
    for k in range(degree, 0, -1):
        coefficient = coefficient * k / ln2 if k > 1 else 1
        for j in range(count):
            series[j] = series[j] * rest[j] + vsplat(coefficient)
    for j in range(count):
        x[j] = vselect(vless_equal(x[j], lowest), vsplat(0), vscale(series[j], x[j] - rest[j]))


cdef inline void log2_each(vec* x, int count) noexcept nogil:
    # x = 2^e · f with f in [√½, √2), and ln f = 2 atanh((f - 1) / (f + 1)).
    # x must be below a quarter of the largest real. Anything under REAL_TINY counts as REAL_TINY.
    cdef vec t[8]
    cdef vec series[8]
    cdef vec fraction
    cdef int last = 9 if sizeof(real) == 8 else 4, j, k
    cdef double two_over_ln2 = 2.8853900817779268
    for j in range(count):
        fraction = vmax(vsplat(REAL_TINY), x[j])
        x[j] = vexponent(fraction * vsplat(1.4142135623730951))
        fraction = vscale(fraction, -x[j])
        t[j] = (fraction - vsplat(1)) / (fraction + vsplat(1))
        series[j] = vsplat(two_over_ln2 / (2 * last + 1))
    for k in range(last - 1, -1, -1):
        for j in range(count):
            series[j] = series[j] * (t[j] * t[j]) + vsplat(two_over_ln2 / (2 * k + 1))
    for j in range(count):
        x[j] = x[j] + series[j] * t[j]


cdef inline void pow_each(vec* out, const vec* base, vec power, int count) noexcept nogil:
    # For base >= 0 and power > 0.
    cdef int j
    for j in range(count):
        out[j] = base[j]
    log2_each(out, count)
    for j in range(count):
        out[j] = out[j] * power
    exp2_each(out, count)
    for j in range(count):
        out[j] = vselect(vless(vsplat(0), base[j]), out[j], vsplat(0))


cdef inline vec vexp2(vec x) noexcept nogil:
    exp2_each(&x, 1)
    return x


cdef inline vec vlog2(vec x) noexcept nogil:
    log2_each(&x, 1)
    return x


cdef inline vec vexp(vec x) noexcept nogil:
    return vexp2(x * vsplat(1.4426950408889634))


cdef inline vec vpow(vec base, vec power) noexcept nogil:
    cdef vec result
    pow_each(&result, &base, power, 1)
    return result
