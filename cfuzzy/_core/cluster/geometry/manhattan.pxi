# distance = Σ |x - v|,   v = each feature's median under the rows' pulls
#
# A median is no sum, so this holds every row's weights, and each feature's values in order.

cdef enum:
    RUN = 32  # values whose weights are added as vectors, before any is looked at alone


cdef struct Medians:
    const Data* data
    const Model* model
    Keyed* sorted_values  # n_rows for each feature; kept from one step to the next
    real* weights  # each row's, padded to whole vectors
    const real* columns  # the rows in the frame, while they are sorted
    const double* sums
    double* centers


cdef void measure_manhattan(Tile* tile, const Sweep* sweep) noexcept nogil:
    if sweep.model.missing:
        distances_to_centers(tile, sweep.model, sweep.rounded, True, True)
    else:
        distances_to_centers(tile, sweep.model, sweep.rounded, True, False)


cdef int sort_feature(void* job, Py_ssize_t f, int worker) noexcept nogil:
    cdef const Medians* medians = <const Medians*> job
    cdef Py_ssize_t n = medians.data.n_rows, i
    cdef Keyed* items = medians.sorted_values + f * n
    cdef Keyed* spare = <Keyed*> allocate(<double> n * sizeof(Keyed))
    if spare == NULL:
        return NO_MEMORY
    for i in range(n):
        items[i] = Keyed(ordered_bits(medians.columns[f * n + i]), i)
    sort_keyed(items, spare, n, 56)
    release(spare)
    return OK


cdef int sort_features(Medians* medians, Runner* runner) noexcept nogil:
    cdef Py_ssize_t n = medians.data.n_rows, d = medians.model.n_features
    cdef real* columns = <real*> allocate(<double> n * d * sizeof(real))
    cdef Matrix out = real_matrix(columns, n, d, False)
    if columns == NULL:
        return NO_MEMORY
    medians.columns = columns
    cdef int status = copy_rows(medians.data, medians.model, &out, runner)
    if status == OK:
        status = run_tasks(runner, sort_feature, medians, d, 40.0 * n)
    release(columns)
    return status


cdef int keep_weights(Tile* tile, const Sweep* sweep) noexcept nogil:
    # In the same units as the sums of the pass.
    cdef const Medians* medians = <const Medians*> sweep.extra
    cdef const Model* model = sweep.model
    cdef Py_ssize_t stride = round_up(model.n_clusters, LANES), k, r
    cdef real factor
    weigh(tile, sweep)
    if model.logarithmic:
        for k in range(model.n_clusters):
            factor = exp2(fmin(tile.exponents[k] - medians.sums[k * sums_width(model)], 0))
            for r in range(ROWS):
                tile.weights[k * ROWS + r] *= factor
    lines_to_rows(medians.weights + tile.first * stride, stride, tile.weights, model.n_clusters)
    return OK


cdef inline void add_run(
    real* totals, real* n_short, const double* wanting, const Medians* medians, const Keyed* items,
    Py_ssize_t count, Py_ssize_t ahead,
) noexcept nogil:
    # For each cluster: the run's weight, and how many of its values come before the median.
    cdef Py_ssize_t stride = round_up(medians.model.n_clusters, LANES), i, k_step, k
    cdef vec total, counted, goal
    for k in range(stride):
        totals[k] = <real> wanting[k]
    for k_step in range(ceil_div(stride, LANES)):
        k = k_step * LANES
        total, counted, goal = vsplat(0), vsplat(0), vload(totals + k)
        for i in range(count):
            prefetch(medians.weights + items[i + ahead].row * stride + k)
            total = total + vload(medians.weights + items[i].row * stride + k)
            counted = counted + vselect(vless(total, goal), vsplat(1), vsplat(0))
        vstore(totals + k, total)
        vstore(n_short + k, counted)


cdef int find_medians(void* job, Py_ssize_t f, int worker) noexcept nogil:
    cdef const Medians* medians = <const Medians*> job
    cdef const Model* model = medians.model
    cdef Py_ssize_t n = medians.data.n_rows, c = model.n_clusters, d = model.n_features
    cdef Py_ssize_t stride = round_up(c, LANES), first = 0, count, k, n_found = 0
    cdef const Keyed* items = medians.sorted_values + f * n
    cdef double* wanting = new_doubles(3 * stride)  # the weight still to pass
    if wanting == NULL:
        return NO_MEMORY
    cdef real* totals = <real*> (wanting + stride)
    cdef real* n_short = totals + stride
    clear(wanting, stride)
    for k in range(c):
        wanting[k] = medians.sums[
            k * sums_width(model) + (MOMENTS + d + f if model.missing else <Py_ssize_t> MASS)
        ] / 2
        if wanting[k] == 0:
            wanting[k], n_found = INFINITY, n_found + 1
    while first < n and n_found < c:
        count = min(<Py_ssize_t> RUN, n - first)
        while count and isnan(value_of(items[first + count - 1].key)):
            count -= 1
        add_run(
            totals, n_short, wanting, medians, items + first, count,
            RUN if first + 2 * RUN <= n else 0,
        )
        for k in range(c):
            wanting[k] -= totals[k]
            if n_short[k] < count:
                medians.centers[k * d + f] = value_of(items[first + <int> n_short[k]].key)
                wanting[k], n_found = INFINITY, n_found + 1
        first += RUN
    release(wanting)
    return OK


cdef int move_to_medians(Step* step, const double* sums, double* centers) noexcept nogil:
    cdef const Model* model = step.model
    cdef Py_ssize_t n = step.data.n_rows, d = model.n_features
    cdef Medians medians = Medians(step.data, model, <Keyed*> step.cache, NULL, NULL, sums, centers)
    cdef Sweep sweep = new_sweep(step.data, model, centers, keep_weights, &medians)
    cdef int status
    if step.cache == NULL:
        step.cache = medians.sorted_values = <Keyed*> allocate(<double> n * d * sizeof(Keyed))
        status = NO_MEMORY if step.cache == NULL else sort_features(&medians, step.runner)
        if status != OK:
            return status
    medians.weights = <real*> allocate(
        <double> (n + ROWS) * round_up(model.n_clusters, LANES) * sizeof(real)
    )
    sweep.keeps_distances = True
    status = NO_MEMORY if medians.weights == NULL else run_sweep(&sweep, step.runner)
    if status == OK:
        status = run_tasks(step.runner, find_medians, &medians, d, n * (2 + model.n_clusters / 4.0))
    release(medians.weights)
    return status


cdef void describe_manhattan(Geometry* geometry) noexcept nogil:
    geometry.metric.name, geometry.metric.partial = "manhattan", True
    geometry.prepare, geometry.measure = enter_frame, measure_manhattan
    geometry.advance = move_to_medians
