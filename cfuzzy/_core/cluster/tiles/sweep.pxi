# One trip over the rows: blocks go to threads, tiles go to a visitor, and the blocks' sums are
# added in order, so that the result does not depend on the number of threads.

cdef enum:
    SMALLEST_BLOCK = 512  # rows, so that a block outweighs adding its sums
    LARGEST_BLOCK = 32768
    BLOCKS_PER_ROUND = 256
    ROUND_BYTES = 8_000_000
    FEATURES_PER_TASK = 2048

ctypedef int (*Visitor)(Tile*, const Sweep*) noexcept nogil


cdef struct Sweep:
    const Data* data
    const Model* model
    const double* prototypes
    Geometry geometry
    Rule rule
    Visitor visit
    const void* extra  # the visitor's own
    double* sums  # n_sums rows of sums_width, or NULL
    Py_ssize_t n_sums, sums_width
    bint accumulates  # the visitor uses partial sums
    bint keeps_distances  # weights must not overwrite them
    bint checks_rows  # NaN and infinity give BAD_VALUE
    bint reads_lines  # the visitor reads tile.x itself, with its gaps
    # Set by run_sweep.
    real* rounded  # the prototypes in the working precision
    Py_ssize_t block_rows, first_block, tile_bytes, most_stored
    char* tiles
    double* block_sums


# What a centre step works with. It may keep an allocation in `cache` while the rows stay the same.
cdef struct Step:
    const Data* data  # NULL if the rows are not in one array
    const Model* model
    Runner* runner
    void* cache


cdef Sweep new_sweep(
    const Data* data, const Model* model, const double* prototypes, Visitor visit, const void* extra
) noexcept nogil:
    cdef Sweep sweep
    memset(&sweep, 0, sizeof(Sweep))
    sweep.data, sweep.model, sweep.prototypes = data, model, prototypes
    sweep.geometry, sweep.rule = geometry_of(model.metric.code), rule_for(model)
    sweep.visit, sweep.extra = visit, extra
    return sweep


cdef int do_nothing(void* job, Py_ssize_t index, int worker) noexcept nogil:
    return OK


cdef int heed_interrupts(Runner* runner, double nanoseconds) noexcept nogil:
    # For long work between sweeps: tells the runner about how long a step of it took.
    return run_tasks(runner, do_nothing, NULL, 1, nanoseconds)


cdef inline real* carve(char** cursor, Py_ssize_t n_bytes) noexcept nogil:
    cursor[0] += round_up(n_bytes, 64)
    return <real*> (cursor[0] - round_up(n_bytes, 64))


cdef inline bint reads_rows(const Sweep* sweep) noexcept nogil:
    return not sweep.model.metric.indexed or sweep.accumulates or sweep.reads_lines


cdef bint needs_lines(const Sweep* sweep) noexcept nogil:
    # Otherwise rows are used where they lie.
    cdef const Model* model = sweep.model
    if sweep.reads_lines or changes_rows(&sweep.data.scaling):
        return True
    if model.metric.spherical or moves_rows(&model.frame):
        return True
    if sweep.data.selection == NULL and is_by_column(&sweep.data.X):
        return True
    return sums_by_lane(model) if model.metric.indexed else not is_wide(model)


cdef Py_ssize_t lay_out_tile(Tile* tile, const Sweep* sweep, char* memory) noexcept nogil:
    # Returns the bytes used.
    cdef const Model* model = sweep.model
    cdef Py_ssize_t line = ROWS * sizeof(real), n_partial = 0, d = 0
    cdef Py_ssize_t c = round_up(model.n_clusters + 1, LANES)
    cdef char* cursor = memory
    if reads_rows(sweep) and not is_sparse(sweep.data):
        d = round_up(n_summed(model), LANES)
    cdef Py_ssize_t n_lines = d, n_stored = ROWS
    if not needs_lines(sweep):  # A whole tile of very long rows could be far larger than the data.
        n_lines, n_stored = 0, min(round_up(sweep.data.n_rows, BLOCK), <Py_ssize_t> ROWS)
    tile.row_weights = carve(&cursor, line)
    tile.observed = carve(&cursor, line)
    tile.labels = carve(&cursor, line)
    tile.x = carve(&cursor, n_lines * line + sweep.most_stored * sizeof(real))
    tile.starts = <Py_ssize_t*> carve(&cursor, (ROWS + 1) * sizeof(Py_ssize_t))
    tile.columns = <Py_ssize_t*> carve(&cursor, sweep.most_stored * sizeof(Py_ssize_t))
    tile.row_storage = carve(&cursor, wide_stride(d) * n_stored * sizeof(real))
    tile.distances = carve(&cursor, c * line)
    tile.weights = carve(&cursor, c * line) if sweep.keeps_distances else tile.distances
    tile.exponents = <double*> carve(&cursor, c * sizeof(double))
    if sweep.accumulates:
        n_partial = partial_sums_size(sweep.data, model) + (8 * d if model.metric.shaped else 0)
    tile.partial_sums = carve(&cursor, n_partial * sizeof(real))
    tile.spare = carve(&cursor, max(2 * n_lines, c) * line)
    return cursor - memory


cdef Py_ssize_t lookahead_step(const Sweep* sweep) noexcept nogil:
    # Spreads the next tile's bytes over the inner iterations of this one's arithmetic.
    cdef const Model* model = sweep.model
    cdef Py_ssize_t n_blocks = ceil_div(model.n_clusters, 4) * VECTORS // BLOCK
    cdef Py_ssize_t n_iterations = n_blocks * model.n_features * (2 if sweep.accumulates else 1)
    return min(ceil_div(ROWS * sweep.data.X.row_stride, n_iterations), 64)


cdef int load_tile(Tile* tile, const Sweep* sweep, Py_ssize_t lookahead) noexcept nogil:
    cdef const Model* model = sweep.model
    cdef const Data* data = sweep.data
    tile.ahead, tile.owners = Lookahead(<const char*> tile.x, 0), NULL
    read_weights(tile, data, model.frame.weight_scale)
    if is_sparse(data):
        if not read_sparse(tile, data):
            return BAD_VALUE
        prepare_sparse(tile, model)
        return OK
    if not reads_rows(sweep):
        return OK
    tile.by_row = rows_in_place(data, tile.first)
    tile.by_row_stride = data.X.row_stride // <Py_ssize_t> sizeof(real)
    if tile.by_row != NULL:
        tile.ahead = Lookahead(cell(&data.X, tile.first + ROWS, 0), lookahead)
    if not needs_lines(sweep):
        if tile.by_row == NULL:
            gather_rows(tile, data)
        return BAD_VALUE if sweep.checks_rows and not has_finite_rows(tile, model) else OK
    read_lines(tile.x, data, tile)
    if sweep.checks_rows and not all_finite(tile.x, model.n_features, model.missing):
        return BAD_VALUE
    if changes_rows(&data.scaling):
        apply_scaling(tile, &data.scaling, model.n_features)
    sweep.geometry.prepare(tile, model)
    if model.missing and not sweep.reads_lines:
        mark_missing(tile, model.portions, model.n_features)
    return OK


cdef int sweep_block(void* job, Py_ssize_t index, int worker) noexcept nogil:
    cdef const Sweep* sweep = <const Sweep*> job
    cdef Py_ssize_t start = (sweep.first_block + index) * sweep.block_rows
    cdef Py_ssize_t stop = min(start + sweep.block_rows, sweep.data.n_rows)
    cdef Py_ssize_t n_sums = sweep.n_sums * sweep.sums_width, lookahead = lookahead_step(sweep)
    cdef int status
    cdef Tile tile
    lay_out_tile(&tile, sweep, sweep.tiles + worker * sweep.tile_bytes)
    tile.sums = sweep.block_sums + index * round_up(n_sums, 8)
    tile.n_unflushed, tile.worker, tile.first = 0, worker, start
    clear(tile.sums, n_sums)
    if sweep.accumulates:
        clear(tile.exponents, sweep.model.n_clusters + 1)
        memset(tile.partial_sums, 0, partial_sums_size(sweep.data, sweep.model) * sizeof(real))
    while tile.first < stop:
        tile.n_rows = min(<Py_ssize_t> ROWS, stop - tile.first)
        status = load_tile(&tile, sweep, lookahead) or sweep.visit(&tile, sweep)
        if status != OK:
            return status
        tile.first += ROWS
    if tile.n_unflushed:
        flush(&tile, sweep.data, sweep.model)
    return OK


cdef double cells_per_row(const Data* data) noexcept nogil:
    if is_sparse(data):
        return 1 + index_at(&data.starts, data.X.n_rows) / <double> data.X.n_rows
    return data.X.n_columns


cdef double row_nanoseconds(const Data* data, const Model* model) noexcept nogil:
    cdef double d = cells_per_row(data) * (4 if is_sparse(data) else 1)
    cdef double per_cluster = 2 * d * d if model.metric.shaped else d
    return (4 + 2 * d + model.n_clusters * (per_cluster + 8) / 3) / LANES


cdef Py_ssize_t rows_per_block(const Sweep* sweep) noexcept nogil:
    cdef const Data* data = sweep.data
    cdef double fewest = SMALLEST_BLOCK / (1 if data.X.n_columns < 256 else 4.0)
    cdef double rows = fmin(fmax(data.n_rows / 32.0, fewest), LARGEST_BLOCK)
    rows = fmin(rows, 2e7 / row_nanoseconds(data, sweep.model))  # Ctrl-C is seen between blocks.
    if is_sparse(data) and sweep.accumulates:  # Each block's sums are dense.
        rows = fmax(rows, 8 * data.X.n_columns / cells_per_row(data))
    cdef Py_ssize_t n_blocks = <Py_ssize_t> (data.n_rows / rows) + 1
    if n_blocks > 1:
        n_blocks += n_blocks % 2
    return round_up(ceil_div(data.n_rows, n_blocks), ROWS)


cdef Py_ssize_t rounded_stride(const Model* model) noexcept nogil:
    return wide_stride(model.n_features) if is_wide(model) else prototype_width(model)


cdef int round_some_features(void* job, Py_ssize_t index, int worker) noexcept nogil:
    cdef const Sweep* sweep = <const Sweep*> job
    cdef Py_ssize_t first = index * FEATURES_PER_TASK
    cdef Py_ssize_t stop = min(first + FEATURES_PER_TASK, sweep.model.n_features)
    round_by_feature(sweep.rounded, sweep.prototypes, sweep.data, sweep.model, first, stop)
    return OK


cdef int round_prototypes(Sweep* sweep, Runner* runner) noexcept nogil:
    cdef const Model* model = sweep.model
    cdef Py_ssize_t width = prototype_width(model), stride = rounded_stride(model), k, i
    cdef int status
    if is_sparse(sweep.data):
        status = run_tasks(
            runner, round_some_features, sweep, ceil_div(width, FEATURES_PER_TASK),
            FEATURES_PER_TASK * model.n_clusters,
        )
        add_center_lengths(sweep.rounded, model)
        return status
    for k in range(model.n_clusters):
        for i in range(width):
            sweep.rounded[k * stride + i] = <real> sweep.prototypes[k * width + i]
        for i in range(width, stride):
            sweep.rounded[k * stride + i] = 0
    return OK


cdef int run_sweep(Sweep* sweep, Runner* runner) noexcept nogil:
    cdef const Model* model = sweep.model
    cdef const Data* data = sweep.data
    cdef Tile tile
    cdef Py_ssize_t n_sums = round_up(sweep.n_sums * sweep.sums_width, 8), i, count, n_values = 0
    if sweep.prototypes != NULL and is_sparse(data):
        n_values = round_up(model.n_clusters, LANES) * (model.n_features + 1)
    elif sweep.prototypes != NULL:
        n_values = model.n_clusters * rounded_stride(model) + LANES
    sweep.most_stored = most_stored_in_a_tile(data) if is_sparse(data) else 0
    sweep.block_rows = rows_per_block(sweep)
    sweep.tile_bytes = lay_out_tile(&tile, sweep, NULL)
    cdef Py_ssize_t n_blocks = ceil_div(data.n_rows, sweep.block_rows)
    cdef Py_ssize_t per_round = min(ROUND_BYTES // (8 * n_sums + 1), <Py_ssize_t> BLOCKS_PER_ROUND)
    per_round = min(max(per_round, worker_count(runner)), n_blocks)
    cdef Py_ssize_t n_workers = worker_count(runner) if n_blocks > 1 else 1
    cdef double nanoseconds = row_nanoseconds(data, model) * min(sweep.block_rows, data.n_rows)
    cdef char* memory = <char*> allocate(
        <double> n_workers * sweep.tile_bytes + 8.0 * per_round * n_sums + 8.0 * n_values + 64
    )
    if memory == NULL:
        return NO_MEMORY
    cdef char* cursor = memory
    sweep.rounded = carve(&cursor, n_values * sizeof(real))
    sweep.tiles = <char*> carve(&cursor, n_workers * sweep.tile_bytes)
    sweep.block_sums = <double*> cursor
    cdef int status = OK if sweep.prototypes == NULL else round_prototypes(sweep, runner)
    if sweep.sums != NULL:
        clear(sweep.sums, sweep.n_sums * sweep.sums_width)
    sweep.first_block = 0
    while status == OK and sweep.first_block < n_blocks:
        count = min(per_round, n_blocks - sweep.first_block)
        status = run_tasks(runner, sweep_block, sweep, count, nanoseconds)
        if status == OK:
            for i in range(count):
                add_sums(sweep.sums, sweep.block_sums + i * n_sums, sweep.n_sums, sweep.sums_width)
        sweep.first_block += count
    release(memory)
    return status


cdef int visit_for_copy(Tile* tile, const Sweep* sweep) noexcept nogil:
    if is_sparse(sweep.data):
        write_sparse(<const Matrix*> sweep.extra, tile, sweep.data, sweep.model)
    else:
        write_lines(<const Matrix*> sweep.extra, tile.x, tile)
    return OK


cdef int copy_rows(
    const Data* data, const Model* model, const Matrix* out, Runner* runner
) noexcept nogil:
    # The rows as the geometry sees them, with their gaps.
    cdef Model one = model[0]
    one.n_clusters = 1
    cdef Sweep sweep = new_sweep(data, &one, NULL, visit_for_copy, out)
    sweep.reads_lines = True
    return run_sweep(&sweep, runner)


cdef int centers_on_rows(
    double* centers, const Data* data, const Model* model, Py_ssize_t* places, Py_ssize_t count
) noexcept nogil:
    # Turns `places` among the rows in use into row numbers. Gaps stay NaN.
    cdef Py_ssize_t d = center_width(model), j
    cdef Data chosen = data[0]
    cdef Matrix out = double_matrix(centers, count, d)
    for j in range(count):
        places[j] = row_number(data, places[j])
        centers[j * d] = places[j]
    if model.metric.indexed:
        return OK
    chosen.selection, chosen.n_rows, chosen.weights.data = places, count, NULL
    cdef int status = copy_rows(&chosen, model, &out, NULL)
    for j in range(count):
        if model.pinned:
            centers[(j + 1) * d - 1] = 0
        if model.metric.spherical:
            make_unit(centers + j * d, centers + j * d, d)
    return status
