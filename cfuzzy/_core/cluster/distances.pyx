# A tile's distances to the prototypes. "Distance" is what the objective sums: the square for
# Euclidean, cosine (‖x/‖x‖ - v‖²) and Mahalanobis; the plain value for Manhattan and precomputed.

cdef inline void distance_block(
    Tile* tile, const real* centers, Py_ssize_t width, Py_ssize_t d, real* out, int height,
    bint absolute, bint missing,
) noexcept nogil:
    # Differences come first: ‖x‖² - 2x·v + ‖v‖² would lose half the digits near a centre.
    cdef vec totals[4][4]
    cdef vec x[4]
    cdef vec center, gap
    cdef Py_ssize_t r, f, i, j, step = tile.ahead.step
    cdef const real* lines = tile.x
    cdef const char* address = tile.ahead.address
    for r from 0 <= r < ROWS by BLOCK * LANES:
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


cdef inline bint is_wide(const Model* model) noexcept nogil:
    # With many features for each cluster, turning rows into lines costs more than it saves.
    cdef Py_ssize_t d = model.n_features
    return (
        (model.metric == EUCLIDEAN or model.metric == COSINE) and not model.missing
        and d >= 6 * LANES and 4 * d >= 3 * LANES * model.n_clusters
    )


cdef inline void wide_block(
    Tile* tile, const real* rows, const real* centers, Py_ssize_t d, real* out, int height,
    vmask last,
) noexcept nogil:
    # Here a lane is a feature. Centres are padded to whole vectors, and `last` masks the last.
    cdef vec totals[4][4]
    cdef vec x[4]
    cdef vec center, gap
    cdef Py_ssize_t width = wide_stride(d), end = round_up(d, LANES) - LANES, f = end, i, j
    cdef Py_ssize_t stride = tile.by_row_stride, step = tile.ahead.step
    cdef const char* address = tile.ahead.address
    for j in range(BLOCK):
        x[j] = vselect(last, vload(rows + j * stride + f), vsplat(0))
        for i in range(height):
            gap = x[j] - vload(centers + i * width + f)
            totals[i][j] = gap * gap
    for f from 0 <= f < end by LANES:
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
    cdef Py_ssize_t c = model.n_clusters, d = model.n_features, width = wide_stride(d), r, k
    cdef real features[LANES]
    cdef const real* rows
    for k in range(LANES):
        features[k] = round_up(d, LANES) - LANES + k - d
    cdef vmask last = vless(vload(features), vsplat(0))
    provide_rows(tile, d, c)
    for r from 0 <= r < ROWS by BLOCK:
        rows, k = tile.by_row + r * tile.by_row_stride, 0
        while k + 4 <= c:
            wide_block(tile, rows, centers + k * width, d, tile.distances + k * ROWS + r, 4, last)
            k += 4
        if k + 2 <= c:
            wide_block(tile, rows, centers + k * width, d, tile.distances + k * ROWS + r, 2, last)
            k += 2
        if k < c:
            wide_block(tile, rows, centers + k * width, d, tile.distances + k * ROWS + r, 1, last)


cdef void mark_missing(Tile* tile, Py_ssize_t d) noexcept nogil:
    # A missing cell becomes 0, and d more lines say which cells are observed.
    cdef Py_ssize_t r, f
    cdef vec x, present, count
    for r from 0 <= r < ROWS by LANES:
        count = vsplat(0)
        for f in range(d):
            x = vload(tile.x + f * ROWS + r)
            present = vselect(vequal(x, x), vsplat(1), vsplat(0))
            vstore(tile.x + f * ROWS + r, vselect(vequal(x, x), x, vsplat(0)))
            vstore(tile.x + (d + f) * ROWS + r, present)
            count = count + present
        vstore(tile.observed + r, count / vsplat(d))
        vstore(tile.row_weights + r, vload(tile.row_weights + r) * vmin(count, vsplat(1)))
    tile.by_row = NULL


cdef void normalize_rows(Tile* tile, Py_ssize_t d) noexcept nogil:
    # A zero row has no direction. It stays zero, equally far from all centres, and gets no weight.
    cdef Py_ssize_t r, f
    cdef vec x, largest, shrink, length
    for r from 0 <= r < ROWS by LANES:
        largest = vsplat(REAL_TINY)
        length = vsplat(0)
        for f in range(d):
            largest = vmax(largest, vabs(vload(tile.x + f * ROWS + r)))
        shrink = vsplat(1) / largest
        for f in range(d):
            x = vload(tile.x + f * ROWS + r) * shrink
            length = length + x * x
        x = vselect(vless(vsplat(0), length), vload(tile.row_weights + r), vsplat(0))
        vstore(tile.row_weights + r, x)
        length = vsplat(1) / vsqrt(vmax(length, vsplat(REAL_TINY)))
        for f in range(d):
            vstore(tile.x + f * ROWS + r, vload(tile.x + f * ROWS + r) * shrink * length)
    tile.by_row = NULL


cdef void prepare_rows(Tile* tile, const Model* model) noexcept nogil:
    if model.metric == COSINE:
        normalize_rows(tile, model.n_features)
    else:
        enter_frame(tile, model)
    if model.missing:
        mark_missing(tile, model.n_features)


cdef void look_up_distances(
    Tile* tile, const Data* data, const Model* model, const double* medoids
) noexcept nogil:
    cdef Py_ssize_t k, r
    cdef real* line
    for k in range(model.n_clusters):
        line = tile.distances + k * ROWS
        for r in range(tile.n_rows):
            line[r] = read_cell(&data.X, row_number(data, tile.first + r), <Py_ssize_t> medoids[k])
            line[r] *= <real> model.frame.scale
    pad_lines(tile.distances, model.n_clusters, tile.n_rows)


cdef void measure(Tile* tile, const Sweep* sweep) noexcept nogil:
    cdef const Model* model = sweep.model
    if model.metric == PRECOMPUTED:
        look_up_distances(tile, sweep.data, model, sweep.prototypes)
    elif is_wide(model):
        wide_distances(tile, model, sweep.rounded)
    elif has_shapes(model):
        whitened_distances(tile, model, sweep.rounded)
    elif model.metric == MANHATTAN and model.missing:
        distances_to_centers(tile, model, sweep.rounded, True, True)
    elif model.metric == MANHATTAN:
        distances_to_centers(tile, model, sweep.rounded, True, False)
    elif model.missing:
        distances_to_centers(tile, model, sweep.rounded, False, True)
    else:
        distances_to_centers(tile, model, sweep.rounded, False, False)
