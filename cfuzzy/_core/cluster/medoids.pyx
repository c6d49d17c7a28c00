# The medoid update: each centre becomes the row j with the least Σᵢ wᵢ·uᵢᵐ·distance(i, j).
#
# For a dissimilarity matrix these are the pass's own moments. For squared distances the best row
# is the one nearest the weighted mean. A cluster keeps its medoid rather than take another's.

cdef void move_to_best_columns(
    const Data* data, const Model* model, const double* sums, double* medoids
) noexcept nogil:
    cdef Py_ssize_t k, i, j
    cdef const double* costs
    cdef double candidate
    for k in range(model.n_clusters):
        costs = sums + k * sums_width(model) + MOMENTS
        for i in range(data.n_rows):
            j = row_number(data, i)
            candidate = j
            if (
                costs[j] < costs[<Py_ssize_t> medoids[k]] and row_weight(data, i) > 0
                and not is_among(&candidate, medoids, model.n_clusters, 1)
            ):
                medoids[k] = candidate


cdef bint is_among(
    const double* center, const double* centers, Py_ssize_t count, Py_ssize_t d
) noexcept nogil:
    cdef Py_ssize_t k
    for k in range(count):
        if squared_gap(center, centers + k * d, d) == 0:
            return True
    return False


cdef inline bint comes_before(Keyed a, Keyed b) noexcept nogil:
    return a.key < b.key or (a.key == b.key and a.row < b.row)


cdef int note_nearest_rows(Tile* tile, const Sweep* sweep) noexcept nogil:
    cdef Keyed* best = <Keyed*> sweep.extra + tile.worker * sweep.model.n_clusters
    cdef Py_ssize_t k, r
    cdef const real* line
    cdef vec least
    cdef Keyed candidate
    measure(tile, sweep)
    for k in range(sweep.model.n_clusters):
        line, least = tile.distances + k * ROWS, vsplat(INFINITY)
        for r from 0 <= r < ROWS by LANES:
            least = vmin(vload(line + r), least)
        for r in range(tile.n_rows if ordered_bits(vsmallest(least)) <= best[k].key else 0):
            candidate = Keyed(ordered_bits(line[r]), tile.first + r)
            if tile.row_weights[r] > 0 and comes_before(candidate, best[k]):
                best[k] = candidate
    return OK


cdef int move_to_nearest_rows(
    const Data* data, const Model* model, const double* sums, double* medoids, Runner* runner
) noexcept nogil:
    cdef Py_ssize_t c = model.n_clusters, d = model.n_features, k
    cdef Py_ssize_t n_notes = c * worker_count(runner)
    cdef Keyed* best = <Keyed*> allocate(<double> n_notes * sizeof(Keyed) + 8.0 * c * d)
    if best == NULL:
        return NO_MEMORY
    cdef double* means = <double*> (best + n_notes)
    memcpy(means, medoids, c * d * sizeof(double))
    for k in range(c):
        move_to_mean(means + k * d, sums + k * sums_width(model), model)
    for k in range(n_notes):
        best[k] = Keyed(ordered_bits(NAN), 0)
    cdef Sweep sweep = new_sweep(data, model, means, note_nearest_rows, best)
    cdef int status = run_sweep(&sweep, runner)
    for k in range(c, n_notes):
        if comes_before(best[k], best[k % c]):
            best[k % c] = best[k]
    for k in range(c if status == OK else 0):
        center_on_row(means, data, model, best[k].row, NULL)
        if not is_among(means, medoids, c, d):
            memcpy(medoids + k * d, means, d * sizeof(double))
    release(best)
    return status
