# The sums behind the centre step: Σ a and Σ a·x for each cluster, where a is a row's pull.
#
# Tiles add to partial sums in the working precision, which are flushed to float64 before their
# rounding errors can build up. A cluster's partial sums are a vector each for MASS and SCATTER;
# those of all clusters are followed by the moments.

cdef enum:
    TILES_PER_FLUSH = 64


cdef inline Py_ssize_t n_summed(const Model* model) noexcept nogil:
    return 2 * model.n_features if model.missing else model.n_features


cdef inline bint is_wide(const Model* model) noexcept nogil:
    # With many features for each cluster, turning rows into lines costs more than it saves.
    cdef Py_ssize_t d = model.n_features
    return (
        model.metric.rotates and not model.missing
        and d >= 6 * LANES and 4 * d >= 3 * LANES * model.n_clusters
    )


cdef inline bint sums_by_lane(const Model* model) noexcept nogil:
    # Few features would leave lanes empty. Then a lane stays a row, and keeps a sum of its own.
    cdef Py_ssize_t d = n_summed(model)
    if model.rule == HARD and d > LANES:  # Each row then goes to one cluster only.
        return False
    return 5 * d <= 4 * round_up(d, LANES) and model.n_clusters * d <= 4096 and not is_wide(model)


cdef inline Py_ssize_t moments_stride(const Model* model) noexcept nogil:
    return n_summed(model) * LANES if sums_by_lane(model) else round_up(n_summed(model), LANES)


cdef inline Py_ssize_t partial_sums_size(const Data* data, const Model* model) noexcept nogil:
    cdef Py_ssize_t n_lines = model.n_clusters + 1
    if is_sparse(data):
        return n_lines * 2 * LANES + model.n_features * round_up(model.n_clusters, LANES)
    return n_lines * (2 * LANES + moments_stride(model))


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


cdef void add_to_owners(real* moments, const Tile* tile, Py_ssize_t stride) noexcept nogil:
    cdef Py_ssize_t r, j
    cdef const real* row
    cdef real* out
    cdef vec pull
    for r in range(tile.n_rows):
        if tile.owners[r] >= 0:
            row = tile.by_row + r * tile.by_row_stride
            out, pull = moments + <int> tile.owners[r] * stride, vsplat(tile.row_weights[r])
            for j in range(stride // LANES):
                vstore(out + j * LANES, vload(out + j * LANES) + pull * vload(row + j * LANES))


cdef void accumulate(Tile* tile, const Data* data, const Model* model) noexcept nogil:
    cdef Py_ssize_t c = model.n_clusters, d = n_summed(model), stride = moments_stride(model), k
    cdef real* moments = tile.partial_sums + (c + 1) * 2 * LANES
    cdef const real* line
    cdef Product product
    tile.n_unflushed += 1
    for k in range(c + 1):
        line = tile.weights + k * ROWS
        add_line(tile.partial_sums + 2 * k * LANES, line, NULL)
        if model.scatter and k < c:
            add_line(tile.partial_sums + (2 * k + 1) * LANES, line, tile.distances + k * ROWS)
    if is_sparse(data):
        add_sparse_moments(moments, tile, c)
    elif sums_by_lane(model):
        multiply_lines(moments, tile.weights, c, tile.x, d, &tile.ahead)
    elif tile.owners != NULL:
        provide_rows(tile, d, 1)
        add_to_owners(moments, tile, stride)
    else:
        provide_rows(tile, d, c)
        product = Product(
            moments, stride, tile.weights, ROWS, tile.by_row, tile.by_row_stride, tile.n_rows
        )
        multiply_matrices(product, c, stride // LANES, &tile.ahead)


cdef void flush(Tile* tile, const Data* data, const Model* model) noexcept nogil:
    cdef Py_ssize_t c = model.n_clusters, d = n_summed(model), width = sums_width(model), k, f
    cdef const real* moments = tile.partial_sums + (c + 1) * 2 * LANES
    cdef double* factors = <double*> tile.spare
    cdef double* sums
    cdef double mass
    for k in range(c + 1):
        sums, mass = tile.sums + k * width, vsum(vload(tile.partial_sums + 2 * k * LANES))
        factors[k] = match_exponent(sums, width, tile.exponents[k], mass)
        sums[MASS] += factors[k] * mass
        if model.scatter:
            sums[SCATTER] += factors[k] * vsum(vload(tile.partial_sums + (2 * k + 1) * LANES))
    if is_sparse(data):
        flush_sparse_moments(tile.sums + MOMENTS, moments, factors, model)
    else:
        for k in range(c):
            sums = tile.sums + k * width + MOMENTS
            if sums_by_lane(model):
                for f in range(d):
                    sums[f] += factors[k] * vsum(vload(moments + f * LANES))
            else:
                for f in range(d):
                    sums[f] += factors[k] * moments[f]
            moments += moments_stride(model)
    memset(tile.partial_sums, 0, partial_sums_size(data, model) * sizeof(real))
    tile.n_unflushed = 0
