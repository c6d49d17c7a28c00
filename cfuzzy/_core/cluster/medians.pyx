# The Manhattan centre update: for each feature, the median of its values under the weights w·uᵐ.
#
# A median is no sum, so this holds every row's weights, and each feature's values in order.

cdef enum:
    RUN = 32  # values whose weights are added as vectors, before any is looked at alone


cdef struct Medians:
    const Data* data
    Keyed* sorted_values  # n_rows for each feature; kept from one update to the next
    real* weights  # each row's, padded to whole vectors
    const Model* model
    const double* sums
    double* centers


cdef int sort_feature(void* job, Py_ssize_t f, int worker) noexcept nogil:
    cdef const Medians* medians = <const Medians*> job
    cdef const Data* data = medians.data
    cdef Keyed* items = medians.sorted_values + f * data.n_rows
    cdef Keyed* spare = <Keyed*> allocate(<double> data.n_rows * sizeof(Keyed))
    cdef Py_ssize_t i
    if spare == NULL:
        return NO_MEMORY
    for i in range(data.n_rows):
        items[i] = Keyed(ordered_bits(read_cell(&data.X, row_number(data, i), f)), i)
    sort_keyed(items, spare, data.n_rows, 56)
    release(spare)
    return OK


cdef int keep_weights(Tile* tile, const Sweep* sweep) noexcept nogil:
    # In the same units as the sums of the pass.
    cdef const Medians* medians = <const Medians*> sweep.extra
    cdef const Model* model = sweep.model
    cdef Py_ssize_t stride = round_up(model.n_clusters, LANES), k, r
    cdef real factor
    weigh(tile, sweep)
    for k in range(model.n_clusters if model.logarithmic else 0):
        factor = exp2(fmin(tile.exponents[k] - medians.sums[k * sums_width(model) + EXPONENT], 0))
        for r in range(ROWS):
            tile.weights[k * ROWS + r] *= factor
    lines_to_rows(medians.weights + tile.first * stride, stride, tile.weights, model.n_clusters)
    return OK


cdef inline void add_run(
    real* totals, const Medians* medians, const Keyed* items, Py_ssize_t count, Py_ssize_t ahead
) noexcept nogil:
    cdef Py_ssize_t stride = round_up(medians.model.n_clusters, LANES), i, k
    cdef vec total
    for k from 0 <= k < stride by LANES:
        total = vsplat(0)
        for i in range(count):
            prefetch(medians.weights + items[i + ahead].row * stride + k)
            total = total + vload(medians.weights + items[i].row * stride + k)
        vstore(totals + k, total)


cdef int find_medians(void* job, Py_ssize_t f, int worker) noexcept nogil:
    cdef const Medians* medians = <const Medians*> job
    cdef const Model* model = medians.model
    cdef Py_ssize_t n = medians.data.n_rows, c = model.n_clusters, d = model.n_features
    cdef Py_ssize_t stride = round_up(c, LANES), first, count, i, k, n_found = 0
    cdef const Keyed* items = medians.sorted_values + f * n
    cdef double* wanting = <double*> allocate(8.0 * (c + stride))  # the weight still to pass
    if wanting == NULL:
        return NO_MEMORY
    cdef real* totals = <real*> (wanting + c)
    for k in range(c):
        wanting[k] = medians.sums[
            k * sums_width(model) + (MOMENTS + d + f if model.missing else <Py_ssize_t> MASS)
        ] / 2
        if wanting[k] == 0:
            wanting[k], n_found = INFINITY, n_found + 1
    for first from 0 <= first < n by RUN:
        if n_found == c:
            break
        count = min(<Py_ssize_t> RUN, n - first)
        while count and isnan(value_of(items[first + count - 1].key)):
            count -= 1
        add_run(totals, medians, items + first, count, RUN if first + 2 * RUN <= n else 0)
        for k in range(c):
            if totals[k] < wanting[k]:
                wanting[k] -= totals[k]
                continue
            for i in range(first, first + count):
                wanting[k] -= medians.weights[items[i].row * stride + k]
                if wanting[k] <= 0:
                    medians.centers[k * d + f] = into_frame(&model.frame, value_of(items[i].key), f)
                    wanting[k], n_found = INFINITY, n_found + 1
    release(wanting)
    return OK


cdef int move_to_medians(
    Medians* medians, const Model* model, const double* sums, double* centers, Runner* runner
) noexcept nogil:
    cdef double n = medians.data.n_rows
    cdef Py_ssize_t d = model.n_features
    cdef int status = OK
    medians.model, medians.sums, medians.centers = model, sums, centers
    if medians.sorted_values == NULL:
        medians.sorted_values = <Keyed*> allocate(n * d * sizeof(Keyed))
        medians.weights = <real*> allocate(
            (n + ROWS) * round_up(model.n_clusters, LANES) * sizeof(real)
        )
        if medians.sorted_values == NULL or medians.weights == NULL:
            return NO_MEMORY
        status = run_tasks(runner, sort_feature, medians, d, 40 * n)
    cdef Sweep sweep = new_sweep(medians.data, model, centers, keep_weights, medians)
    sweep.keeps_distances = True
    return (
        status or run_sweep(&sweep, runner)
        or run_tasks(runner, find_medians, medians, d, n * (2 + model.n_clusters / 4.0))
    )
