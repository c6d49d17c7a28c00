# Operations on degrees in [0, 1]. NaN does not carry through them: callers restore it.

from cfuzzy._core.elementary cimport vpow
from cfuzzy._core.sets.interface cimport DRASTIC, EINSTEIN, LUKASIEWICZ, MINIMUM, PRODUCT
from cfuzzy._core.simd cimport vec, vequal, vless, vmax, vmin, vselect, vsplat, vsqrt


cdef inline vec t_norm(int norm, vec a, vec b) noexcept nogil:
    # Written over the smaller degree and the larger one's gap to 1, so that T(a, b) = T(b, a),
    # T(a, 1) = a and T(a, b) <= min(a, b) all survive rounding.
    cdef vec zero = vsplat(0), one = vsplat(1), low = vmin(a, b), high = vmax(a, b)
    cdef vec gap = one - high
    if norm == MINIMUM:
        return low
    if norm == PRODUCT:
        return a * b
    if norm == LUKASIEWICZ:  # max(0, a + b - 1), and exactly 0 for a and 1 - a
        return vselect(vless(one, a + b) | vequal(gap, zero), low - gap, zero)
    if norm == DRASTIC:
        return vselect(vless(high, one), zero, low)
    if norm == EINSTEIN:  # ab / (2 - a - b + ab)
        return a * b / (one + gap * (one - low))
    return low * vmax(high / (high + low * gap), zero)  # ab / (a + b - ab), and 0 for 0/0


cdef inline vec t_conorm(int norm, vec a, vec b) noexcept nogil:
    # 1 - T(1 - a, 1 - b), rearranged to keep the digits of small degrees.
    cdef vec zero = vsplat(0), one = vsplat(1), low = vmin(a, b), high = vmax(a, b)
    cdef vec gap = one - high
    if norm == MINIMUM:
        return high
    if norm == PRODUCT:  # a + b - ab
        return high + low * gap
    if norm == LUKASIEWICZ:
        return vmin(a + b, one)
    if norm == DRASTIC:
        return vselect(vless(zero, low), one, high)
    if norm == EINSTEIN:  # (a + b) / (1 + ab)
        return vmin(high + low * gap * (one + high) / (one + a * b), one)
    return vmin(high + low * gap * gap / (one - a * b), one)  # (a + b - 2ab) / (1 - ab); 1 for 0/0


cdef inline vec hedged(vec degree, double power) noexcept nogil:
    # degree^power, for power > 0
    if power == 1:
        return degree
    if power == 2:
        return degree * degree
    if power == 3:
        return degree * degree * degree
    if power == 0.5:
        return vsqrt(degree)
    return vpow(degree, vsplat(power))
