# Vector powers and logarithms, good to a few units in the last place.

from cfuzzy._core.simd cimport (
    EXPONENT_BIAS, MANTISSA_BITS, REAL_TINY, real, vec, vexponent, vless, vmax, vmin, vround,
    vscale, vselect, vsplat,
)


cdef inline vec vexp2(vec x) noexcept nogil:
    # 2^x = 2^round(x) · e^(rest · ln 2), by Taylor's series. Results near the subnormal range
    # become 0, since subnormal operands are slow. Overflow saturates.
    cdef vec lowest = vsplat(MANTISSA_BITS // 2 - EXPONENT_BIAS)
    cdef vec clamped = vmin(vsplat(EXPONENT_BIAS), vmax(lowest, x))
    cdef vec whole = vround(clamped)
    cdef vec rest = (clamped - whole) * vsplat(0.6931471805599453)
    cdef int degree = 12 if sizeof(real) == 8 else 7, k
    cdef double coefficient = 1.0 / 479001600 if sizeof(real) == 8 else 1.0 / 5040  # 1 / degree!
    cdef vec series = vsplat(coefficient)
    for k in range(degree, 1, -1):
        coefficient *= k
        series = series * rest + vsplat(coefficient)
    return vselect(vless(x, lowest), vsplat(0), vscale(series * rest + vsplat(1), whole))


cdef inline vec vlog2(vec x) noexcept nogil:
    # x = 2^e · f with f in [√½, √2), and ln f = 2 atanh((f - 1) / (f + 1)).
    # x must be below a quarter of the largest real. Anything under REAL_TINY counts as REAL_TINY.
    x = vmax(vsplat(REAL_TINY), x)
    cdef vec exponent = vexponent(x * vsplat(1.4142135623730951))
    cdef vec fraction = vscale(x, -exponent)
    cdef vec t = (fraction - vsplat(1)) / (fraction + vsplat(1)), square = t * t
    cdef int last = 9 if sizeof(real) == 8 else 4, k
    cdef double two_over_ln2 = 2.8853900817779268
    cdef vec series = vsplat(two_over_ln2 / (2 * last + 1))
    for k in range(last - 1, -1, -1):
        series = series * square + vsplat(two_over_ln2 / (2 * k + 1))
    return exponent + series * t


cdef inline vec vexp(vec x) noexcept nogil:
    return vexp2(x * vsplat(1.4426950408889634))


cdef inline vec vpow(vec base, vec power) noexcept nogil:
    # For base >= 0 and power > 0.
    return vselect(vless(vsplat(0), base), vexp2(power * vlog2(base)), vsplat(0))
