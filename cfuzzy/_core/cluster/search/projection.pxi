# The sketch of wide rows: their coordinates on the leading principal axes.
#
# A last column keeps each row's distance from that subspace, where centres are pinned at 0. So
# distances to centres within the subspace stay exact, and with them the m at which centres merge.
# A row with gaps is projected from the cells it has, scaled up as its partial distances are.

cdef enum:
    WIDEST_SKETCH = 48
    MOST_AXES = 4 * WIDEST_SKETCH
    ROWS_FOR_AXES = 4000
    FEWEST_STEPS = 2  # of power iteration
    MOST_STEPS = 8


cdef struct Projection:
    double length  # the sketch's unit
    double step  # from the mean to a probe, in that unit
    real counts[MOST_AXES]  # 1, or 0 for an axis that is zero
    Matrix out  # its data is NULL while the axes are being found


cdef bint has_many_gaps(const Data* sample) noexcept nogil:
    # More than a tenth of the cells, judged by the first of its shuffled rows.
    cdef Py_ssize_t n = min(sample.n_rows, 64), d = sample.X.n_columns, n_gaps = 0, i, f
    for i in range(n):
        for f in range(d):
            n_gaps += isnan(read_cell(&sample.X, row_number(sample, i), f)) != 0
    return 10 * n_gaps > n * d


cdef Py_ssize_t count_axes(const Model* model, const Data* sample) noexcept nogil:
    # 0 if projecting would not pay. Gaps blur the coordinates, so then it must pay more.
    cdef Py_ssize_t width = min(round_up(model.n_clusters + 8, 8), <Py_ssize_t> WIDEST_SKETCH)
    if not model.metric.rotates:
        return 0
    if model.missing:
        return width - 1 if model.n_features > 8 * width and not has_many_gaps(sample) else 0
    if sample.n_rows <= 4 * width:  # An axis for each row costs no more, and is exact.
        width = sample.n_rows + 1
    return width - 1 if model.n_features > 2 * width else 0


cdef int visit_for_projection(Tile* tile, const Sweep* sweep) noexcept nogil:
    # The last probe is the mean μ, and the others are μ + s·axis. With D the distances to them,
    # (x - μ)·axis = (D_μ - D + s²) / 2s. So any rows that can be measured can be projected.
    cdef const Projection* projection = <const Projection*> sweep.extra
    cdef Py_ssize_t q = sweep.model.n_clusters - 1, k, b
    cdef vec to_unit = vsplat(1 / (projection.length * projection.length))
    cdef vec total, leftover, y, weight = vsplat(1)
    cdef double step = projection.step
    sweep.geometry.measure(tile, sweep)
    for b in range(VECTORS):
        if projection.out.data == NULL:
            weight = vload(tile.row_weights + b * LANES)
        leftover = total = vload(tile.distances + q * ROWS + b * LANES) * to_unit
        for k in range(q):
            y = vload(tile.distances + k * ROWS + b * LANES) * to_unit
            y = (total - y + vsplat(projection.counts[k] * step * step)) * vsplat(0.5 / step)
            leftover = leftover - y * y
            vstore(tile.weights + k * ROWS + b * LANES, y * weight)
        vstore(tile.weights + q * ROWS + b * LANES, vsqrt(vmax(leftover, vsplat(0))))
        vstore(tile.weights + (q + 1) * ROWS + b * LANES, vsplat(0))
    if projection.out.data == NULL:
        add_tile(tile, sweep)
    else:
        write_lines(&projection.out, tile.weights, tile)
    return OK


cdef int orthonormalize(
    double* axes, Py_ssize_t count, Py_ssize_t d, Runner* runner
) noexcept nogil:
    # By Gram and Schmidt. An axis that depends on the earlier ones becomes zero.
    cdef double* axis
    cdef Py_ssize_t k, j
    for k in range(count):
        axis = axes + k * d
        make_unit(axis, axis, d)
        for j in range(k):
            add_multiple(axis, -dot(axis, axes + j * d, d), axes + j * d, d)
        if dot(axis, axis, d) > 1e-12:
            make_unit(axis, axis, d)
        else:
            clear(axis, d)
        if heed_interrupts(runner, k * d) != OK:
            return INTERRUPTED
    return OK


cdef void place_probes(
    double* probes, const Sketch* sketch, Py_ssize_t d, Projection* projection
) noexcept nogil:
    cdef Py_ssize_t q = sketch.model.n_features - 1, k
    for k in range(q + 1):
        copy(probes + k * d, sketch.offsets, d)
    for k in range(q):
        add_multiple(probes + k * d, projection.step * projection.length, sketch.axes + k * d, d)
        projection.counts[k] = dot(sketch.axes + k * d, sketch.axes + k * d, d) > 0


cdef double mean_capped(const Data* rows, const double* distances, double cap) noexcept nogil:
    cdef double total = 0, mass = 0
    cdef Py_ssize_t i
    for i in range(rows.n_rows):
        total += row_weight(rows, i) * min(distances[i], cap)
        mass += row_weight(rows, i)
    return total / mass


cdef int damp_far_rows(
    Data* rows, const Model* model, double* mean, double* weights, Runner* runner
) noexcept nogil:
    # So that outliers take few axes, a row past a cap counts as if it lay there. The cap rises
    # until the mean distance is 1.5 times the median, so that a small, far cluster keeps its axis.
    # `weights` has room for twice the rows.
    cdef Py_ssize_t n = rows.n_rows, i, step
    cdef Data given = rows[0]
    cdef Model whole = round_model(model, 1)
    cdef Assignment out = no_assignment()
    cdef Matrix distances = double_matrix(weights + n, n, 1)
    cdef double median = 0, cap
    cdef int status
    out.nearest, whole.noise = weights + n, 0
    for step in range(3):
        status = find_mean(rows, model, mean, runner) or assign(rows, &whole, mean, &out, runner)
        status = status or find_quantile(&distances, &given, 0.5, &median)
        if status != OK:
            return status
        cap = (20 if step < 2 else 2) * median  # The first steps only find a robust mean.
        while cap < n * median and mean_capped(&given, out.nearest, 2 * cap) < 1.5 * median:
            cap *= 2
        for i in range(n):
            weights[i] = row_weight(&given, i) * fmin(cap / out.nearest[i], 1)
        rows.weights = double_matrix(weights, n, 1)
    return OK


cdef int center_for_projection(
    Sketch* sketch, const Data* rows, const Model* model, double* length, Runner* runner
) noexcept nogil:
    # Directions are not centred, so that the sketch's rows keep their unit length.
    cdef Model whole = round_model(model, 1)
    cdef Scaled cost
    cdef double total = 0
    cdef Py_ssize_t i
    length[0], whole.noise = 1, 0
    if model.metric.spherical:
        return OK
    cdef int status = find_mean(rows, model, sketch.offsets, runner)
    status = status or find_objective(rows, &whole, sketch.offsets, &cost, runner)
    for i in range(rows.n_rows):
        total += row_weight(rows, i) * model.frame.weight_scale
    if status == OK and cost.value > 0:
        length[0] = sqrt(cost.value / total)
    return status


cdef int iterate_subspace(
    Sketch* sketch, const Sweep* sweep, double* sums, bint* flat, Runner* runner
) noexcept nogil:
    # One step of subspace iteration: each axis becomes Σ w·y·(x - μ), where y is the coordinate.
    # If their variances are `flat`, the leading axes are slow to emerge.
    cdef double least = INFINITY, most = 0, variance, mass
    cdef Py_ssize_t q = sweep.model.n_clusters - 1, d = sweep.model.n_features, k, f
    cdef int status = sweep_for_sums(sweep[0], sums, runner)
    if status != OK:
        return status
    for k in range(q):
        for f in range(d):
            mass = sums[MOMENTS + d + f] if sweep.model.missing else sums[MASS]
            sketch.axes[k * d + f] = sums[MOMENTS + f] - mass * sketch.offsets[f]
        variance = sqrt(dot(sketch.axes + k * d, sketch.axes + k * d, d))
        least, most = fmin(least, variance), fmax(most, variance)
        sums += sums_width(sweep.model)
    flat[0] = most < 2.5 * least
    return orthonormalize(sketch.axes, q, d, runner)


cdef int first_axes(
    Sketch* sketch, const Data* rows, const Model* model, Runner* runner
) noexcept nogil:
    # Towards some rows.
    cdef Py_ssize_t d = model.n_features, q = sketch.model.n_features - 1, k, f
    cdef double gap
    cdef Py_ssize_t places[MOST_AXES]
    for k in range(q):
        places[k] = k % rows.n_rows
    cdef int status = centers_on_rows(sketch.axes, rows, model, places, q)
    if status != OK:
        return status
    for k in range(q):
        for f in range(d):
            gap = sketch.axes[k * d + f] - sketch.offsets[f]
            sketch.axes[k * d + f] = 0 if isnan(gap) else gap
    return orthonormalize(sketch.axes, q, d, runner)


cdef int project_with(
    Sketch* sketch, const Data* sample, Data* rows, const Model* model, double* probes,
    double* sums, Runner* runner,
) noexcept nogil:
    # The axes come from `rows`.
    cdef Py_ssize_t d = model.n_features, q = sketch.model.n_features - 1, n_steps = 0
    cdef bint flat = False
    cdef Model probing = round_model(model, q + 1)
    cdef Projection projection
    cdef Sweep sweep = new_sweep(rows, &probing, probes, visit_for_projection, &projection)
    # Each row sees another part of a probe's s², so with gaps s must be small.
    projection.out.data, projection.step = NULL, 1 / 256.0 if model.missing else 1
    cdef int status = center_for_projection(sketch, rows, model, &projection.length, runner)
    status = status or first_axes(sketch, rows, model, runner)
    cdef bint spans_all = q >= rows.n_rows
    while status == OK and not spans_all and n_steps < (MOST_STEPS if flat else FEWEST_STEPS):
        place_probes(probes, sketch, d, &projection)
        status = iterate_subspace(sketch, &sweep, sums, &flat, runner)
        n_steps += 1
    if status != OK:
        return status
    place_probes(probes, sketch, d, &projection)
    sweep.data, projection.out = sample, sketch.data.X
    sketch.factors[0], sketch.unit = 1 / projection.length, projection.length * projection.length
    return run_sweep(&sweep, runner)


cdef int project(
    Sketch* sketch, const Data* sample, const Model* model, Runner* runner
) noexcept nogil:
    cdef double size = sketch.model.n_features * <double> model.n_features
    cdef double n_sums = (sketch.model.n_features + 1.0) * sums_width(model)
    cdef double* probes = new_doubles(size + n_sums + 2 * ROWS_FOR_AXES)
    if probes == NULL:
        return NO_MEMORY
    cdef double* sums = probes + <Py_ssize_t> size
    cdef Data rows = sample[0]  # A sample's rows are shuffled.
    cdef int status = OK
    rows.n_rows = min(sample.n_rows, <Py_ssize_t> ROWS_FOR_AXES)
    if model.noise > 0:
        status = damp_far_rows(&rows, model, probes, sums + <Py_ssize_t> n_sums, runner)
    status = status or project_with(sketch, sample, &rows, model, probes, sums, runner)
    release(probes)
    return status
