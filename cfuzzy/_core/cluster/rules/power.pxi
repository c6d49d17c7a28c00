# Bezdek's memberships. With ratios rₖ = nearest / distanceₖ in [0, 1] and p = 1 / (m - 1):
#
#     uₖ = rₖᵖ / s,   s = Σₖ rₖᵖ,   uₖᵐ = rₖᵖ · rₖ / sᵐ,   Σₖ uₖᵐ · distanceₖ = nearest / sᵐ⁻¹
#
# The noise cluster is one more term of s. Centres at distance zero have r = 1 and share equally.

cdef enum Power:
    FIRST, SQUARE, ROOT


cdef inline vec raised(vec ratio, Power power) noexcept nogil:
    if power == SQUARE:
        return ratio * ratio
    if power == ROOT:
        return vsqrt(ratio)
    return ratio


cdef inline void powered_ratios_by(
    Power power, real* out, const real* distances, const Model* model, bint times_ratio,
    RowTotals* rows,
) noexcept nogil:
    cdef vec nearest[VECTORS]
    cdef vec total[VECTORS]
    cdef vec ratio, term
    cdef Py_ssize_t k, b
    for b in range(VECTORS):
        nearest[b] = rows.nearest[b]
        total[b] = rows.noise[b]
    for k in range(model.n_clusters):
        for b in range(VECTORS):
            ratio = ratio_to(nearest[b], vload(distances + k * ROWS + b * LANES))
            term = raised(ratio, power)
            total[b] = total[b] + term
            vstore(out + k * ROWS + b * LANES, term * ratio if times_ratio else term)
    for b in range(VECTORS):
        rows.total[b] = total[b]


cdef inline void raise_by_halves(
    vec* out, const vec* bases, int n_halves, vec least
) noexcept nogil:
    # By squaring. Bases under `least` give 0, since subnormal operands are slow.
    cdef vec squares[VECTORS]
    cdef Py_ssize_t b
    for b in range(VECTORS):
        squares[b] = vselect(vless(least, bases[b]), bases[b], vsplat(0))
        out[b] = vsplat(1)
    if n_halves & 1:
        for b in range(VECTORS):
            out[b] = vsqrt(squares[b])
    while n_halves > 1:
        n_halves >>= 1
        if n_halves & 1:
            for b in range(VECTORS):
                out[b] = out[b] * squares[b]
        if n_halves > 1:
            for b in range(VECTORS):
                squares[b] = squares[b] * squares[b]


cdef void raise_line(vec* out, const vec* bases, double power) noexcept nogil:
    cdef vec powers[8]
    cdef Py_ssize_t b, j
    if power == 1:
        memmove(out, bases, VECTORS * sizeof(vec))
        return
    for b in range(VECTORS // 8):
        pow_each(powers, bases + 8 * b, vsplat(power), 8)
        for j in range(8):
            out[8 * b + j] = powers[j]


cdef void ratios_to_any_power(
    real* out, const real* distances, const Model* model, bint times_ratio, RowTotals* rows
) noexcept nogil:
    cdef vec ratios[VECTORS]
    cdef vec terms[VECTORS]
    cdef Py_ssize_t k, b
    cdef double power = 1 / (model.m - 1)
    cdef int n_halves = <int> fmin(2 * power + 0.5, 256)
    cdef bint by_halves = fabs(2 * power - n_halves) < 1e-13 * power
    cdef real least = exp2((MANTISSA_BITS // 2 - EXPONENT_BIAS) / (power + 1))
    for b in range(VECTORS):
        rows.total[b] = rows.noise[b]
    for k in range(model.n_clusters):
        for b in range(VECTORS):
            ratios[b] = ratio_to(rows.nearest[b], vload(distances + k * ROWS + b * LANES))
        if by_halves:
            raise_by_halves(terms, ratios, n_halves, vsplat(least))
        else:
            raise_line(terms, ratios, power)
        for b in range(VECTORS):
            rows.total[b] = rows.total[b] + terms[b]
            vstore(out + k * ROWS + b * LANES, terms[b] * ratios[b] if times_ratio else terms[b])


cdef void powered_ratios(
    real* out, const real* distances, const Model* model, bint times_ratio, RowTotals* rows
) noexcept nogil:
    # out gets rᵖ, or rᵖ · r, and may be `distances` itself.
    cdef Py_ssize_t b
    find_nearest(distances, model, rows)
    if model.noise > 0:
        for b in range(VECTORS):
            rows.noise[b] = ratio_to(rows.nearest[b], vsplat(model.noise))
            rows.noise[b] = power_of(rows.noise[b], 1 / (model.m - 1))
    if model.m == 2 and times_ratio:
        powered_ratios_by(FIRST, out, distances, model, True, rows)
    elif model.m == 2:
        powered_ratios_by(FIRST, out, distances, model, False, rows)
    elif model.m == 1.5:
        powered_ratios_by(SQUARE, out, distances, model, times_ratio, rows)
    elif model.m == 3:
        powered_ratios_by(ROOT, out, distances, model, times_ratio, rows)
    else:
        ratios_to_any_power(out, distances, model, times_ratio, rows)


cdef vec power_of(vec base, double power) noexcept nogil:
    if power == 1:
        return base
    if power == 2:
        return base * base
    if power == 0.5:
        return vsqrt(base)
    return vpow(base, vsplat(power))


cdef void share_by_power(Tile* tile, const Sweep* sweep, vec* noise) noexcept nogil:
    cdef RowTotals rows
    powered_ratios(tile.weights, tile.distances, sweep.model, False, &rows)
    divide_by_totals(tile, sweep.model, &rows, noise)


cdef void weigh_by_power(Tile* tile, const Sweep* sweep) noexcept nogil:
    cdef const Model* model = sweep.model
    cdef RowTotals rows
    cdef vec factors[VECTORS]
    cdef vec shares[VECTORS]
    cdef Py_ssize_t b
    if model.logarithmic:
        logarithmic_weights(tile, model)
        return
    powered_ratios(tile.weights, tile.distances, model, True, &rows)
    for b in range(VECTORS):
        shares[b] = vsplat(1) / rows.total[b]
    raise_line(factors, shares, model.m - 1)
    for b in range(VECTORS):
        store_cost(tile, model, b, factors[b] * rows.nearest[b])
        factors[b] = factors[b] * shares[b] * vload(tile.row_weights + b * LANES)
    scale_lines(tile.weights, model.n_clusters, factors)


cdef vec log2_or_minus_infinity(vec x) noexcept nogil:
    return vselect(vless(vsplat(0), x), vlog2(x), vsplat(-INFINITY))


cdef void logarithmic_weights(Tile* tile, const Model* model) noexcept nogil:
    # As weigh_by_power, but each line is divided by a power of two near its largest entry.
    cdef RowTotals rows
    cdef vec log_weight, log_total, log_ratio, cost
    cdef Py_ssize_t k, b, r
    powered_ratios(tile.spare, tile.distances, model, False, &rows)
    for b in range(VECTORS):
        r = b * LANES
        log_weight = log2_or_minus_infinity(vload(tile.row_weights + r))
        log_total = log2_or_minus_infinity(rows.total[b])
        for k in range(model.n_clusters):
            log_ratio = log2_or_minus_infinity(
                ratio_to(rows.nearest[b], vload(tile.distances + k * ROWS + r))
            )
            vstore(
                tile.weights + k * ROWS + r,
                log_weight + vsplat(model.m) * (log_ratio / vsplat(model.m - 1) - log_total),
            )
        cost = log2_or_minus_infinity(rows.nearest[b] * vload(tile.observed + r))
        vstore(
            tile.weights + model.n_clusters * ROWS + r,
            log_weight + cost - vsplat(model.m - 1) * log_total,
        )
    leave_logarithms(tile, model.n_clusters + 1)


cdef void leave_logarithms(Tile* tile, Py_ssize_t n_lines) noexcept nogil:
    cdef Py_ssize_t k, r_step, r
    cdef real* line
    cdef vec largest
    for k in range(n_lines):
        line = tile.weights + k * ROWS
        largest = vsplat(-REAL_HUGE)
        for r_step in range(VECTORS):
            r = r_step * LANES
            largest = vmax(vload(line + r), largest)
        tile.exponents[k] = floor(vlargest(largest))
        for r_step in range(VECTORS):
            r = r_step * LANES
            vstore(line + r, vexp2(vload(line + r) - vsplat(tile.exponents[k])))


cdef void given_weights(Tile* tile, const Model* model) noexcept nogil:
    # tile.weights goes from u to w·uᵐ.
    cdef Py_ssize_t k, r_step, r
    cdef vec u, w
    for k in range(model.n_clusters):
        for r_step in range(VECTORS):
            r = r_step * LANES
            u = vload(tile.weights + k * ROWS + r)
            w = vload(tile.row_weights + r)
            if model.logarithmic:
                u = log2_or_minus_infinity(w) + vsplat(model.m) * log2_or_minus_infinity(u)
            else:
                u = w * (u * u if model.m == 2 else power_of(u, model.m))
            vstore(tile.weights + k * ROWS + r, u)
    memset(tile.weights + model.n_clusters * ROWS, 0, ROWS * sizeof(real))
    if model.logarithmic:
        leave_logarithms(tile, model.n_clusters)


cdef void add_power_losses(
    Tile* tile, const Model* model, const real* second, double* losses
) noexcept nogil:
    # Without centre k, a row's cost nearest / sᵐ⁻¹ has s - rₖᵖ in place of s.
    cdef RowTotals rows
    cdef vec costs[VECTORS]
    cdef vec rests[VECTORS]
    cdef vec total, cost
    cdef Py_ssize_t k, b
    powered_ratios(tile.weights, tile.distances, model, False, &rows)
    raise_line(costs, rows.total, model.m - 1)
    for b in range(VECTORS):
        costs[b] = rows.nearest[b] / costs[b]
    for k in range(model.n_clusters):
        for b in range(VECTORS):
            rests[b] = vmax(rows.total[b] - vload(tile.weights + k * ROWS + b * LANES), vsplat(0))
        raise_line(rests, rests, model.m - 1)
        total = vsplat(0)
        for b in range(VECTORS):
            cost = vmin(rows.nearest[b] / rests[b], vload(second + b * LANES))
            total = total + (cost - costs[b]) * vload(tile.row_weights + b * LANES)
        losses[k] += vsum(total)


cdef Rule power_rule() noexcept nogil:
    return Rule(Method("fcm", 0, False), weigh_by_power, share_by_power, NULL, add_power_losses)
