# What the search needs for clusters with shapes: each feature's resolution, and first shapes.

cdef enum:
    ROWS_FOR_RESOLUTION = 1000


cdef double median_step(Keyed* items, Py_ssize_t n) noexcept nogil:
    # Between neighbouring distinct values. `items` has room for twice n.
    cdef Py_ssize_t count = 0, i
    sort_keyed(items, items + n, n, 56)
    for i in range(1, n):
        if items[i].key != items[i - 1].key:
            items[n + count].key = ordered_bits(value_of(items[i].key) - value_of(items[i - 1].key))
            count += 1
    sort_keyed(items + n, items, count, 56)
    return value_of(items[n + (count - 1) // 2].key) if count else 0


cdef int find_resolutions(
    const Data* sample, const Model* model, const double* bounds, double* floors, Runner* runner
) noexcept nogil:
    # A feature recorded in steps of h has a variance of at least h²/12 in any cluster (Sheppard).
    # Otherwise a cluster that is flat in a 0/1 column would have no volume, and win.
    cdef Data rows = sample[0]  # A sample's rows are shuffled.
    rows.n_rows = min(sample.n_rows, <Py_ssize_t> ROWS_FOR_RESOLUTION)
    cdef Py_ssize_t n = rows.n_rows, d = model.n_features, f, i
    cdef Keyed* items = <Keyed*> allocate(2.0 * (n + 2) * sizeof(Keyed) + 8.0 * n * d)
    if items == NULL:
        return NO_MEMORY
    cdef real* cells = <real*> (items + 2 * (n + 2))
    cdef Matrix out = real_matrix(cells, n, d, False)
    cdef int status = copy_rows(&rows, model, &out, runner)
    for f in range(d):
        if status != OK:
            break
        for i in range(n):
            items[i].key = ordered_bits(cells[f * n + i])
        for i in range(2):  # A rare value may be missing from these rows.
            items[n + i].key = ordered_bits(<real> into_frame(&model.frame, bounds[i * d + f], f))
        floors[f] = pow(median_step(items, n + 2), 2) / 12
    release(items)
    return status


cdef inline Py_ssize_t count_pieces(const Model* model) noexcept nogil:
    return 3 * model.n_clusters + 6


cdef int propose_best_pieces(Search* s) noexcept nogil:
    # Round starts cut crossing lines into sectors, but small pieces have their line's direction. So
    # this gives shapes to many small clusters, and removes the least useful in turn.
    cdef Model shaped = s.model
    cdef Py_ssize_t c = shaped.n_clusters
    s.model = round_model(&shaped, count_pieces(&shaped))
    cdef int status = seed_trial(s) or settle(s, s.trial, 3)
    s.model = shaped
    s.model.n_clusters = count_pieces(&shaped)
    status = status or give_shapes(s, s.trial, 1)
    while status == OK and s.model.n_clusters > c:
        status = settle(s, s.trial, 2)
        status = status or remove_least_useful(s, ceil_div(s.model.n_clusters - c, 5))
    s.model.n_clusters = c
    return status


cdef inline bint has_room_for_pieces(const Data* data, const Model* model) noexcept nogil:
    # Each needs many more rows than features.
    return model.n_clusters > 1 and data.n_rows >= count_pieces(model) * 5 * model.n_features


cdef int search_shapes(Search* s, const Model* model) noexcept nogil:
    # From the best round clusters to the best hard clusters with shapes.
    cdef bint improved
    s.model = hard_model(model)
    s.model.noise = 0
    cdef int status = give_shapes(s, s.best, 4) or start_from(s, s.best)
    if status == OK and has_room_for_pieces(&s.data, model):
        status = propose_best_pieces(s) or attempt(s, &improved)
    return status or restart(s, s, 2 * (spare_effort(s) - 1)) or improve(s, 0, 2 * spare_effort(s))
