# The membership update. With ratios rₖ = nearest / distanceₖ in [0, 1] and p = 1 / (m - 1):
#
#     uₖ = rₖᵖ / s,   s = Σₖ rₖᵖ,   uₖᵐ = rₖᵖ · rₖ / sᵐ,   Σₖ uₖᵐ · distanceₖ = nearest / sᵐ⁻¹
#
# The noise cluster is one more term of s. Centres at distance zero have r = 1 and share equally.

cdef enum Power:
    FIRST, SQUARE, ROOT, HARD


# One value for each row of a tile.
cdef struct RowTotals:
    vec nearest[VECTORS]
    vec total[VECTORS]  # s
    vec noise[VECTORS]  # the noise cluster's term of s


cdef inline vec ratio_to(vec nearest, vec distance) noexcept nogil:
    return vmin(nearest / distance, vsplat(1))  # 0/0 gives 1


cdef inline vec raised(vec ratio, Power power) noexcept nogil:
    if power == SQUARE:
        return ratio * ratio
    if power == ROOT:
        return vsqrt(ratio)
    if power == HARD:
        return vselect(vequal(ratio, vsplat(1)), ratio, vsplat(0))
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


cdef void raise_line(vec* out, const vec* bases, double power) noexcept nogil:
    cdef vec powers[8]
    cdef Py_ssize_t b, j
    for b from 0 <= b < VECTORS by 8:
        pow_each(powers, bases + b, vsplat(power), 8)
        for j in range(8):
            out[b + j] = powers[j]


cdef void ratios_to_any_power(
    real* out, const real* distances, const Model* model, bint times_ratio, RowTotals* rows
) noexcept nogil:
    cdef vec ratios[VECTORS]
    cdef vec terms[VECTORS]
    cdef Py_ssize_t k, b
    for b in range(VECTORS):
        rows.total[b] = rows.noise[b]
    for k in range(model.n_clusters):
        for b in range(VECTORS):
            ratios[b] = ratio_to(rows.nearest[b], vload(distances + k * ROWS + b * LANES))
        raise_line(terms, ratios, 1 / (model.m - 1))
        for b in range(VECTORS):
            rows.total[b] = rows.total[b] + terms[b]
            vstore(out + k * ROWS + b * LANES, terms[b] * ratios[b] if times_ratio else terms[b])


cdef void find_nearest(const real* distances, const Model* model, RowTotals* rows) noexcept nogil:
    cdef vec nearest[VECTORS]
    cdef vec noise = vsplat(model.noise if model.noise > 0 else INFINITY)
    cdef Py_ssize_t k, b
    for b in range(VECTORS):
        nearest[b] = noise
    for k in range(model.n_clusters):
        for b in range(VECTORS):
            nearest[b] = vmin(vload(distances + k * ROWS + b * LANES), nearest[b])
    for b in range(VECTORS):
        rows.nearest[b] = nearest[b]
        rows.noise[b] = vsplat(0)
    for b in range(VECTORS if model.noise > 0 else 0):
        rows.noise[b] = ratio_to(rows.nearest[b], noise)
        if model.m == 1:
            rows.noise[b] = raised(rows.noise[b], HARD)
        else:
            rows.noise[b] = power_of(rows.noise[b], 1 / (model.m - 1))


cdef void powered_ratios(
    real* out, const real* distances, const Model* model, bint times_ratio, RowTotals* rows
) noexcept nogil:
    # out gets rᵖ, or rᵖ · r, and may be `distances` itself.
    find_nearest(distances, model, rows)
    if model.m == 2 and times_ratio:
        powered_ratios_by(FIRST, out, distances, model, True, rows)
    elif model.m == 2:
        powered_ratios_by(FIRST, out, distances, model, False, rows)
    elif model.m == 1.5:
        powered_ratios_by(SQUARE, out, distances, model, times_ratio, rows)
    elif model.m == 3:
        powered_ratios_by(ROOT, out, distances, model, times_ratio, rows)
    elif model.m == 1:
        powered_ratios_by(HARD, out, distances, model, False, rows)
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


cdef inline void scale_lines(real* lines, Py_ssize_t n_lines, const vec* factors) noexcept nogil:
    cdef Py_ssize_t k, b
    for k in range(n_lines):
        for b in range(VECTORS):
            vstore(lines + k * ROWS + b * LANES, vload(lines + k * ROWS + b * LANES) * factors[b])


cdef void memberships(Tile* tile, const Model* model, RowTotals* rows) noexcept nogil:
    # tile.weights gets u, and rows.noise the noise membership.
    cdef vec shares[VECTORS]
    cdef Py_ssize_t b
    powered_ratios(tile.weights, tile.distances, model, False, rows)
    for b in range(VECTORS):
        shares[b] = vsplat(1) / rows.total[b]
        if model.missing:
            shares[b] = shares[b] + nan_if_unobserved(tile, b)
        rows.noise[b] = rows.noise[b] * shares[b]
    scale_lines(tile.weights, model.n_clusters, shares)


cdef inline vec nan_if_unobserved(const Tile* tile, Py_ssize_t b) noexcept nogil:
    return vselect(vless(vsplat(0), vload(tile.observed + b * LANES)), vsplat(0), vsplat(NAN))


cdef void fuzzy_weights(Tile* tile, const Model* model) noexcept nogil:
    # tile.weights gets w·uᵐ, and each row's cost as its last line.
    cdef RowTotals rows
    cdef vec factors[VECTORS]
    cdef vec shares[VECTORS]
    cdef vec weighted
    cdef real* costs = tile.weights + model.n_clusters * ROWS
    cdef Py_ssize_t b
    powered_ratios(tile.weights, tile.distances, model, True, &rows)
    for b in range(VECTORS):
        shares[b] = vsplat(1) / rows.total[b]
        factors[b] = vsplat(1) if model.m == 1 else shares[b]
    if model.m != 2 and model.m != 1:
        raise_line(factors, shares, model.m - 1)
    for b in range(VECTORS):
        weighted = factors[b] * vload(tile.row_weights + b * LANES)
        factors[b] = weighted * shares[b]
        vstore(costs + b * LANES, weighted * rows.nearest[b] * vload(tile.observed + b * LANES))
    scale_lines(tile.weights, model.n_clusters, factors)


cdef vec log2_or_void(vec x) noexcept nogil:
    return vselect(vless(vsplat(0), x), vlog2(x), vsplat(-INFINITY))


cdef void logarithmic_weights(Tile* tile, const Model* model) noexcept nogil:
    # As fuzzy_weights, but each line is divided by a power of two near its largest entry.
    cdef RowTotals rows
    cdef vec log_weight, log_total, log_ratio, cost
    cdef Py_ssize_t k, b, r
    powered_ratios(tile.spare, tile.distances, model, False, &rows)
    for b in range(VECTORS):
        r = b * LANES
        log_weight = log2_or_void(vload(tile.row_weights + r))
        log_total = log2_or_void(rows.total[b])
        for k in range(model.n_clusters):
            log_ratio = log2_or_void(
                ratio_to(rows.nearest[b], vload(tile.distances + k * ROWS + r))
            )
            vstore(
                tile.weights + k * ROWS + r,
                log_weight + vsplat(model.m) * (log_ratio / vsplat(model.m - 1) - log_total),
            )
        cost = log2_or_void(rows.nearest[b] * vload(tile.observed + r))
        vstore(
            tile.weights + model.n_clusters * ROWS + r,
            log_weight + cost - vsplat(model.m - 1) * log_total,
        )
    leave_logarithms(tile, model.n_clusters + 1)


cdef void leave_logarithms(Tile* tile, Py_ssize_t n_lines) noexcept nogil:
    cdef Py_ssize_t k, r
    cdef real* line
    cdef vec largest
    for k in range(n_lines):
        line = tile.weights + k * ROWS
        largest = vsplat(-REAL_HUGE)
        for r from 0 <= r < ROWS by LANES:
            largest = vmax(vload(line + r), largest)
        tile.exponents[k] = floor(vlargest(largest))
        for r from 0 <= r < ROWS by LANES:
            vstore(line + r, vexp2(vload(line + r) - vsplat(tile.exponents[k])))


cdef void given_weights(Tile* tile, const Model* model) noexcept nogil:
    # tile.weights goes from u to w·uᵐ.
    cdef Py_ssize_t k, r
    cdef vec u, w
    for k in range(model.n_clusters):
        for r from 0 <= r < ROWS by LANES:
            u = vload(tile.weights + k * ROWS + r)
            w = vload(tile.row_weights + r)
            if model.logarithmic:
                u = log2_or_void(w) + vsplat(model.m) * log2_or_void(u)
            else:
                u = w * (u * u if model.m == 2 else power_of(u, model.m))
            vstore(tile.weights + k * ROWS + r, u)
    memset(tile.weights + model.n_clusters * ROWS, 0, ROWS * sizeof(real))
    if model.logarithmic:
        leave_logarithms(tile, model.n_clusters)
