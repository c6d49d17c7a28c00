# distance = ‖x - v‖²,   v = Σ a·x / Σ a
#
# With gaps, both sums run over the observed cells, and a distance is scaled up to all features.

cdef inline void distance_block(
    Tile* tile, const real* centers, Py_ssize_t width, Py_ssize_t d, real* out, int height,
    bint absolute, bint missing,
) noexcept nogil:
    # Differences come first: ‖x‖² - 2x·v + ‖v‖² would lose half the digits near a centre.
    cdef vec totals[4][4]
    cdef vec x[4]
    cdef vec center, gap
    cdef Py_ssize_t r_step, r, f, i, j, step = tile.ahead.step
    cdef const real* lines = tile.x
    cdef const char* address = tile.ahead.address
    for r_step in range(ceil_div(ROWS, BLOCK * LANES)):
        r = r_step * BLOCK * LANES
        for i in range(height):
            for j in range(BLOCK):
                totals[i][j] = vsplat(0)
        for f in range(d):
            prefetch(address)
            address += step
            for j in range(BLOCK):
                x[j] = vload(lines + f * ROWS + r + j * LANES)
            for i in range(height):
                center = vsplat(centers[i * width + f])
                for j in range(BLOCK):
                    gap = x[j] - center
                    if missing:
                        gap = gap * vload(lines + (d + f) * ROWS + r + j * LANES)
                    totals[i][j] = totals[i][j] + (vabs(gap) if absolute else gap * gap)
        for i in range(height):
            for j in range(BLOCK):
                if missing:  # A partial distance is scaled up to all features.
                    gap = vmax(vload(tile.observed + r + j * LANES), vsplat(REAL_TINY))
                    totals[i][j] = totals[i][j] / gap
                vstore(out + i * ROWS + r + j * LANES, totals[i][j])
    tile.ahead.address = address


cdef inline void distances_to_centers(
    Tile* tile, const Model* model, const real* centers, bint absolute, bint missing
) noexcept nogil:
    cdef Py_ssize_t k = 0, d = model.n_features, width = prototype_width(model)
    cdef real* out = tile.distances
    while k + 4 <= model.n_clusters:
        distance_block(tile, centers + k * width, width, d, out + k * ROWS, 4, absolute, missing)
        k += 4
    if k + 2 <= model.n_clusters and not missing:
        distance_block(tile, centers + k * width, width, d, out + k * ROWS, 2, absolute, missing)
        k += 2
    while k < model.n_clusters:
        distance_block(tile, centers + k * width, width, d, out + k * ROWS, 1, absolute, missing)
        k += 1


cdef inline void wide_block(
    Tile* tile, const real* rows, const real* centers, Py_ssize_t d, real* out, int height,
    vmask last,
) noexcept nogil:
    # Here a lane is a feature. Centres are padded to whole vectors, and `last` masks the last.
    cdef vec totals[4][4]
    cdef vec x[4]
    cdef vec center, gap
    cdef Py_ssize_t width = wide_stride(d), end = round_up(d, LANES) - LANES, f_step, f = end, i, j
    cdef Py_ssize_t stride = tile.by_row_stride, step = tile.ahead.step
    cdef const char* address = tile.ahead.address
    for j in range(BLOCK):
        x[j] = vselect(last, vload(rows + j * stride + f), vsplat(0))
        for i in range(height):
            gap = x[j] - vload(centers + i * width + f)
            totals[i][j] = gap * gap
    for f_step in range(ceil_div(end, LANES)):
        f = f_step * LANES
        prefetch(address)
        address += step
        for j in range(BLOCK):
            x[j] = vload(rows + j * stride + f)
        for i in range(height):
            center = vload(centers + i * width + f)
            for j in range(BLOCK):
                gap = x[j] - center
                totals[i][j] = totals[i][j] + gap * gap
    for i in range(height):
        for j in range(BLOCK):
            out[i * ROWS + j] = vsum(totals[i][j])
    tile.ahead.address = address


cdef void wide_distances(Tile* tile, const Model* model, const real* centers) noexcept nogil:
    cdef Py_ssize_t c = model.n_clusters, d = model.n_features, width = wide_stride(d), r_step, r, k
    cdef real features[LANES]
    cdef const real* rows
    for k in range(LANES):
        features[k] = round_up(d, LANES) - LANES + k - d
    cdef vmask last = vless(vload(features), vsplat(0))
    provide_rows(tile, d, c)
    for r_step in range(ceil_div(tile.n_rows, BLOCK)):
        r = r_step * BLOCK
        rows, k = tile.by_row + r * tile.by_row_stride, 0
        while k + 4 <= c:
            wide_block(tile, rows, centers + k * width, d, tile.distances + k * ROWS + r, 4, last)
            k += 4
        if k + 2 <= c:
            wide_block(tile, rows, centers + k * width, d, tile.distances + k * ROWS + r, 2, last)
            k += 2
        if k < c:
            wide_block(tile, rows, centers + k * width, d, tile.distances + k * ROWS + r, 1, last)
    pad_lines(tile.distances, c, tile.n_rows)


cdef void measure_euclidean(Tile* tile, const Sweep* sweep) noexcept nogil:
    if is_sparse(sweep.data):
        sparse_distances(tile, sweep.model, sweep.rounded)
    elif is_wide(sweep.model):
        wide_distances(tile, sweep.model, sweep.rounded)
    elif sweep.model.missing:
        distances_to_centers(tile, sweep.model, sweep.rounded, False, True)
    else:
        distances_to_centers(tile, sweep.model, sweep.rounded, False, False)


cdef int move_to_means(Step* step, const double* sums, double* centers) noexcept nogil:
    # A centre that nothing pulls stays where it is.
    cdef const Model* model = step.model
    cdef Py_ssize_t d = model.n_features, _, f
    for _ in range(model.n_clusters):
        if model.missing:
            for f in range(d):
                if sums[MOMENTS + d + f] > 0:
                    centers[f] = sums[MOMENTS + f] / sums[MOMENTS + d + f]
        elif sums[MASS] > 0:
            for f in range(d - model.pinned):
                centers[f] = sums[MOMENTS + f] / sums[MASS]
        sums += sums_width(model)
        centers += prototype_width(model)
    return OK


cdef void describe_euclidean(Geometry* geometry) noexcept nogil:
    cdef Metric* metric = &geometry.metric
    metric.name = "euclidean"
    metric.squared = metric.rotates = metric.partial = metric.means = True
    geometry.prepare, geometry.measure = enter_frame, measure_euclidean
    geometry.advance = move_to_means
