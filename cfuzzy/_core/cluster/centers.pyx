# The centre update:  vₖ = Σᵢ wᵢ·uᵢₖᵐ·xᵢ / Σᵢ wᵢ·uᵢₖᵐ
#
# Tiles add to partial sums in the working precision, which are flushed to float64 before their
# rounding errors can build up. A cluster's partial sums are a vector each for MASS and SCATTER;
# those of all clusters are followed by the moments.

cdef enum:
    TILES_PER_FLUSH = 64


cdef inline Py_ssize_t n_summed(const Model* model) noexcept nogil:
    return 2 * model.n_features if model.missing else model.n_features


cdef inline bint sums_by_lane(const Model* model) noexcept nogil:
    # Few features would leave lanes empty. Then a lane stays a row, and keeps a sum of its own.
    cdef Py_ssize_t d = n_summed(model)
    return 5 * d <= 4 * round_up(d, LANES) and model.n_clusters * d <= 4096 and not is_wide(model)


cdef inline Py_ssize_t moments_stride(const Model* model) noexcept nogil:
    return n_summed(model) * LANES if sums_by_lane(model) else round_up(n_summed(model), LANES)


cdef inline Py_ssize_t partial_sums_size(const Model* model) noexcept nogil:
    return (model.n_clusters + 1) * (2 * LANES + moments_stride(model))


cdef inline void add_line(real* partial, const real* line, const real* factors) noexcept nogil:
    cdef vec halves[2]
    cdef vec term
    cdef Py_ssize_t b
    for b in range(VECTORS):
        term = vload(line + b * LANES)
        if factors != NULL:
            term = term * vload(factors + b * LANES)
        halves[b % 2] = term if b < 2 else halves[b % 2] + term
    vstore(partial, vload(partial) + (halves[0] + halves[1]))


cdef void accumulate(Tile* tile, const Model* model) noexcept nogil:
    cdef Py_ssize_t c = model.n_clusters, d = n_summed(model), stride = moments_stride(model), k
    cdef real* moments = tile.partial_sums + (c + 1) * 2 * LANES
    for k in range(c + 1):
        add_line(tile.partial_sums + 2 * k * LANES, tile.weights + k * ROWS, NULL)
    for k in range(c if model.scatter else 0):
        add_line(
            tile.partial_sums + (2 * k + 1) * LANES, tile.weights + k * ROWS,
            tile.distances + k * ROWS,
        )
    if sums_by_lane(model):
        multiply_lines(moments, tile.weights, c, tile.x, d, &tile.ahead)
    else:
        provide_rows(tile, d, c)
        multiply_matrices(
            Product(moments, stride, tile.weights, ROWS, tile.by_row, tile.by_row_stride, ROWS),
            c, stride // LANES, &tile.ahead,
        )
    tile.n_unflushed += 1


cdef void flush(Tile* tile, const Model* model) noexcept nogil:
    cdef Py_ssize_t c = model.n_clusters, d = n_summed(model), width = sums_width(model), k, f
    cdef const real* moments = tile.partial_sums + (c + 1) * 2 * LANES
    cdef double* sums = tile.sums
    cdef double mass, factor
    for k in range(c + 1):
        mass = vsum(vload(tile.partial_sums + 2 * k * LANES))
        factor = match_exponent(sums, width, tile.exponents[k], mass)
        sums[MASS] += factor * mass
        if model.scatter:
            sums[SCATTER] += factor * vsum(vload(tile.partial_sums + (2 * k + 1) * LANES))
        if sums_by_lane(model):
            for f in range(d):
                sums[MOMENTS + f] += factor * vsum(vload(moments + f * LANES))
        else:
            for f in range(d):
                sums[MOMENTS + f] += factor * moments[f]
        moments += moments_stride(model)
        sums += width
    memset(tile.partial_sums, 0, partial_sums_size(model) * sizeof(real))
    tile.n_unflushed = 0


cdef void move_to_mean(double* center, const double* sums, const Model* model) noexcept nogil:
    # A centre that nothing pulls stays where it is.
    cdef Py_ssize_t d = model.n_features, f
    if model.missing:
        for f in range(d):
            if sums[MOMENTS + d + f] > 0:
                center[f] = sums[MOMENTS + f] / sums[MOMENTS + d + f]
    elif model.metric == COSINE:
        make_unit(center, sums + MOMENTS, d)
    elif sums[MASS] > 0:
        for f in range(d):
            center[f] = sums[MOMENTS + f] / sums[MASS]


cdef void make_unit(double* out, const double* direction, Py_ssize_t d) noexcept nogil:
    cdef double largest = 0, length = 0
    cdef Py_ssize_t f
    for f in range(d):
        largest = fmax(largest, fabs(direction[f]))
    if largest > 0:
        for f in range(d):
            out[f] = direction[f] / largest
            length += out[f] * out[f]
        for f in range(d):
            out[f] /= sqrt(length)
