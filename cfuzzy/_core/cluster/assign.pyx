# What the prototypes say about each row: memberships, labels and distances.

cdef void rank_clusters(
    const Tile* tile, Py_ssize_t n_clusters, real* labels, real* nearest, real* second
) noexcept nogil:
    cdef Py_ssize_t k, r, j
    cdef vec label[BLOCK]
    cdef vec first[BLOCK]
    cdef vec runner_up[BLOCK]
    cdef vec distance
    for r from 0 <= r < ROWS by BLOCK * LANES:
        for j in range(BLOCK):
            label[j], first[j], runner_up[j] = vsplat(0), vsplat(INFINITY), vsplat(INFINITY)
        for k in range(n_clusters):
            for j in range(BLOCK):
                distance = vload(tile.distances + k * ROWS + r + j * LANES)
                label[j] = vselect(vless(distance, first[j]), vsplat(k), label[j])
                runner_up[j] = vmin(vmax(distance, first[j]), runner_up[j])
                first[j] = vmin(distance, first[j])
        for j in range(BLOCK):
            vstore(labels + r + j * LANES, label[j])
            vstore(nearest + r + j * LANES, first[j])
            vstore(second + r + j * LANES, runner_up[j])


cdef void write_column(double* out, const real* line, const Tile* tile) noexcept nogil:
    cdef Py_ssize_t r
    for r in range(tile.n_rows if out != NULL else 0):
        out[tile.first + r] = line[r]


cdef int visit_for_assignment(Tile* tile, const Sweep* sweep) noexcept nogil:
    cdef const Assignment* out = <const Assignment*> sweep.extra
    cdef const Model* model = sweep.model
    cdef real labels[ROWS]
    cdef real nearest[ROWS]
    cdef real second[ROWS]
    cdef real noise = model.noise if model.noise > 0 else INFINITY
    cdef RowTotals rows
    cdef Py_ssize_t r
    cdef vmask unassigned
    measure(tile, sweep)
    if out.distances.data != NULL:
        write_lines(&out.distances, tile.distances, tile)
    if out.nearest != NULL:
        rank_clusters(tile, model.n_clusters, labels, nearest, second)
        for r in range(VECTORS if model.missing else 0):
            vstore(nearest + r * LANES, vload(nearest + r * LANES) + nan_if_unobserved(tile, r))
        write_column(out.nearest, nearest, tile)
        write_column(out.second_nearest, second, tile)
    if out.typicalities.data != NULL:
        typicalities(tile, model)
        write_lines(&out.typicalities, tile.weights, tile)
    if model.metric == GATH_GEVA:
        gaussian_distances(tile, sweep, second)
    if out.memberships.data != NULL or out.noise_memberships != NULL:
        memberships(tile, model, &rows)
        write_column(out.noise_memberships, <const real*> rows.noise, tile)
        if out.memberships.data != NULL:
            write_lines(&out.memberships, tile.weights, tile)
    if out.labels != NULL:
        if out.nearest == NULL or model.metric == GATH_GEVA:
            rank_clusters(tile, model.n_clusters, labels, nearest, second)
        for r from 0 <= r < ROWS by LANES:
            unassigned = vless(vsplat(noise), vload(nearest + r))
            unassigned |= vequal(vload(tile.observed + r), vsplat(0))
            vstore(labels + r, vselect(unassigned, vsplat(-1), vload(labels + r)))
        for r in range(tile.n_rows):
            out.labels[tile.first + r] = <int> labels[r]
    return OK


cdef Assignment no_assignment() noexcept nogil:
    cdef Assignment out
    memset(&out, 0, sizeof(Assignment))
    return out


cdef int assign(
    const Data* data, const Model* model, const double* prototypes, const Assignment* out,
    Runner* runner,
) noexcept nogil:
    cdef Sweep sweep = new_sweep(data, model, prototypes, visit_for_assignment, out)
    sweep.keeps_distances = True
    sweep.checks_rows = model.metric != PRECOMPUTED
    return run_sweep(&sweep, runner)
