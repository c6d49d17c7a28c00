# The pass: rows and prototypes in, sums out. Sums over separate rows add up, and nothing of size
# n × c is held. Every variant is a distance or a membership rule inside it.

cdef void weigh(Tile* tile, const Sweep* sweep) noexcept nogil:
    cdef const Model* model = sweep.model
    measure(tile, sweep)
    if model.metric == GATH_GEVA:
        gaussian_weights(tile, sweep)
    elif model.logarithmic:
        logarithmic_weights(tile, model)
    else:
        fuzzy_weights(tile, model)
    if model.reaches != NULL:
        blend_typicalities(tile, model)


cdef void add_tile(Tile* tile, const Sweep* sweep) noexcept nogil:
    cdef const Model* model = sweep.model
    accumulate(tile, model)
    if model.logarithmic or tile.n_unflushed == TILES_PER_FLUSH:
        flush(tile, model)
    if has_shapes(model):
        accumulate_covariances(tile, sweep)


cdef int visit_for_sums(Tile* tile, const Sweep* sweep) noexcept nogil:
    weigh(tile, sweep)
    add_tile(tile, sweep)
    return OK


cdef int sweep_for_sums(Sweep sweep, double* sums, Runner* runner) noexcept nogil:
    cdef const Model* model = sweep.model
    sweep.sums, sweep.n_sums, sweep.sums_width = sums, model.n_clusters + 1, sums_width(model)
    sweep.accumulates = True
    sweep.keeps_distances = model.scatter or model.reaches != NULL
    return run_sweep(&sweep, runner)


cdef int add_up(
    const Data* data, const Model* model, const double* prototypes, double* sums, Runner* runner
) noexcept nogil:
    return sweep_for_sums(new_sweep(data, model, prototypes, visit_for_sums, NULL), sums, runner)


cdef double* new_sums(const Model* model) noexcept nogil:
    return <double*> allocate(8.0 * (model.n_clusters + 1) * sums_width(model))


cdef bint underflowed(const double* sums, const Model* model, Py_ssize_t n_rows) noexcept nogil:
    # Whether the pass must be taken again in logarithms.
    if model.logarithmic or model.m == 1 or model.reaches != NULL or model.metric == GATH_GEVA:
        return False
    return has_tiny_mass(sums, n_rows, sums_width(model), sizeof(real) == 4)


cdef int visit_with_given_memberships(Tile* tile, const Sweep* sweep) noexcept nogil:
    cdef Py_ssize_t r
    cdef vec u, low = vsplat(0), high = vsplat(1)
    read_lines(tile.weights, <const Data*> sweep.extra, tile)
    for r from 0 <= r < sweep.model.n_clusters * ROWS by LANES:
        u = vload(tile.weights + r)
        low, high = vmin(u, low), vmax(u, high)
    if vsmallest(low) < 0 or vlargest(high) > 1:
        return BAD_VALUE
    if not all_finite(tile.weights, sweep.model.n_clusters, False):
        return BAD_VALUE
    given_weights(tile, sweep.model)
    add_tile(tile, sweep)
    return OK


cdef int weighted_means(
    const Data* data, const Model* given_model, const Matrix* memberships, double* centers,
    Runner* runner,
) noexcept nogil:
    # The centre update alone. Centres of clusters with no weight are left as they are.
    cdef Model model = given_model[0]
    cdef Data given = Data(memberships[0], data.weights, NULL, data.n_rows)
    cdef Sweep sweep = new_sweep(data, &model, NULL, visit_with_given_memberships, &given)
    cdef double* sums = new_sums(&model)
    cdef int status = NO_MEMORY if sums == NULL else sweep_for_sums(sweep, sums, runner)
    cdef Py_ssize_t k
    if status == OK and underflowed(sums, &model, model.n_clusters):
        model.logarithmic = True
        status = sweep_for_sums(sweep, sums, runner)
    for k in range(model.n_clusters if status == OK else 0):
        move_to_mean(centers + k * model.n_features, sums + k * sums_width(&model), &model)
    release(sums)
    return status
