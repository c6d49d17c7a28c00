# One trip over the rows: blocks go to threads, tiles go to a visitor, and the blocks' sums are
# added in order, so that the result does not depend on the number of threads.

cdef enum:
    SMALLEST_BLOCK = 512  # rows, so that a block outweighs adding its sums
    LARGEST_BLOCK = 32768
    BLOCKS_PER_ROUND = 256
    ROUND_BYTES = 8_000_000

ctypedef int (*Visitor)(Tile*, const Sweep*) noexcept nogil


cdef struct Sweep:
    const Data* data
    const Model* model
    const double* prototypes
    Visitor visit
    const void* extra  # the visitor's own
    double* sums  # n_sums rows of sums_width, or NULL
    Py_ssize_t n_sums, sums_width
    bint accumulates  # the visitor uses partial sums
    bint keeps_distances  # weights must not overwrite them
    bint checks_rows  # NaN and infinity give BAD_VALUE
    bint raw  # rows stay as they are, outside the frame
    # Set by run_sweep.
    const real* rounded  # the prototypes in the working precision
    Py_ssize_t block_rows, first_block, tile_bytes
    char* tiles
    double* block_sums


cdef Sweep new_sweep(
    const Data* data, const Model* model, const double* prototypes, Visitor visit, const void* extra
) noexcept nogil:
    cdef Sweep sweep
    memset(&sweep, 0, sizeof(Sweep))
    sweep.data, sweep.model, sweep.prototypes = data, model, prototypes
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


cdef Py_ssize_t lay_out_tile(Tile* tile, const Sweep* sweep, char* memory) noexcept nogil:
    # Returns the bytes used.
    cdef const Model* model = sweep.model
    cdef Py_ssize_t line = ROWS * sizeof(real), n_partial = 0
    cdef Py_ssize_t c = round_up(model.n_clusters + 1, LANES)
    cdef Py_ssize_t d = round_up(n_summed(model), LANES) if reads_rows(sweep) else 0
    cdef char* cursor = memory
    tile.row_weights = carve(&cursor, line)
    tile.observed = carve(&cursor, line)
    tile.x = carve(&cursor, d * line)
    tile.row_storage = carve(&cursor, wide_stride(d) * line)
    tile.distances = carve(&cursor, c * line)
    tile.weights = carve(&cursor, c * line) if sweep.keeps_distances else tile.distances
    tile.exponents = <double*> carve(&cursor, c * sizeof(double))
    if sweep.accumulates:
        n_partial = partial_sums_size(model) + (d * d if has_shapes(model) else 0)
    tile.partial_sums = carve(&cursor, n_partial * sizeof(real))
    tile.spare = carve(&cursor, max(2 * d, c) * line)
    return cursor - memory


cdef inline bint reads_rows(const Sweep* sweep) noexcept nogil:
    return sweep.model.metric != PRECOMPUTED or sweep.accumulates or sweep.checks_rows or sweep.raw


cdef Py_ssize_t lookahead_step(const Sweep* sweep) noexcept nogil:
    # Spreads the next tile's bytes over the inner iterations of this one's arithmetic.
    cdef const Model* model = sweep.model
    cdef Py_ssize_t n_blocks = ceil_div(model.n_clusters, 4) * VECTORS // BLOCK
    cdef Py_ssize_t n_iterations = n_blocks * model.n_features * (2 if sweep.accumulates else 1)
    return min(ceil_div(ROWS * sweep.data.X.row_stride, n_iterations), 64)


cdef int sweep_block(void* job, Py_ssize_t index, int worker) noexcept nogil:
    cdef const Sweep* sweep = <const Sweep*> job
    cdef const Model* model = sweep.model
    cdef const Data* data = sweep.data
    cdef Py_ssize_t start = (sweep.first_block + index) * sweep.block_rows, first
    cdef Py_ssize_t stop = min(start + sweep.block_rows, data.n_rows)
    cdef Py_ssize_t n_sums = sweep.n_sums * sweep.sums_width, step = lookahead_step(sweep)
    cdef bint looks_up = model.metric == PRECOMPUTED and not (sweep.raw or sums_by_lane(model))
    cdef bint needs_lines = (
        not (is_wide(model) or looks_up) or sweep.checks_rows or model.metric == COSINE
        or model.frame.origin != NULL or model.frame.scale != 1
    )
    cdef int status
    cdef Tile tile
    lay_out_tile(&tile, sweep, sweep.tiles + worker * sweep.tile_bytes)
    tile.sums = sweep.block_sums + index * round_up(n_sums, 8)
    tile.n_unflushed, tile.worker = 0, worker
    memset(tile.sums, 0, n_sums * sizeof(double))
    if sweep.accumulates:
        memset(tile.exponents, 0, (model.n_clusters + 1) * sizeof(double))
        memset(tile.partial_sums, 0, partial_sums_size(model) * sizeof(real))
    for first from start <= first < stop by ROWS:
        tile.first, tile.n_rows = first, min(<Py_ssize_t> ROWS, stop - first)
        tile.ahead = Lookahead(<const char*> tile.x, 0)
        read_weights(&tile, data, model.frame.weight_scale)
        if reads_rows(sweep):
            tile.by_row = rows_in_place(data, first)
            if needs_lines or tile.by_row == NULL:
                read_lines(tile.x, data, &tile)
            tile.by_row_stride = data.X.row_stride // <Py_ssize_t> sizeof(real)
            if tile.by_row != NULL:
                tile.ahead = Lookahead(cell(&data.X, first + ROWS, 0), step)
            if sweep.checks_rows and not all_finite(tile.x, model.n_features, model.missing):
                return BAD_VALUE
            if not sweep.raw:
                prepare_rows(&tile, model)
        status = sweep.visit(&tile, sweep)
        if status != OK:
            return status
    if tile.n_unflushed:
        flush(&tile, model)
    return OK


cdef double row_nanoseconds(const Model* model) noexcept nogil:
    cdef double d = model.n_features, per_cluster = 4 * d * d if has_shapes(model) else d
    return (4 + 2 * d + model.n_clusters * (per_cluster + 8) / 3) / LANES


cdef Py_ssize_t rows_per_block(const Data* data, const Model* model) noexcept nogil:
    cdef double rows = fmin(fmax(data.n_rows / 32.0, SMALLEST_BLOCK), LARGEST_BLOCK)
    rows = fmin(rows, 2e7 / row_nanoseconds(model))  # Ctrl-C is seen between blocks.
    return round_up(<Py_ssize_t> rows + 1, ROWS)


cdef int run_sweep(Sweep* sweep, Runner* runner) noexcept nogil:
    cdef const Model* model = sweep.model
    cdef Tile tile
    cdef Py_ssize_t n_sums = round_up(sweep.n_sums * sweep.sums_width, 8), i, k, count
    cdef Py_ssize_t width = prototype_width(model)
    cdef Py_ssize_t stride = wide_stride(width) if is_wide(model) else width
    cdef Py_ssize_t n_values = model.n_clusters * stride
    sweep.block_rows = rows_per_block(sweep.data, model)
    sweep.tile_bytes = lay_out_tile(&tile, sweep, NULL)
    cdef Py_ssize_t n_blocks = ceil_div(sweep.data.n_rows, sweep.block_rows)
    cdef Py_ssize_t per_round = min(ROUND_BYTES // (8 * n_sums + 1), <Py_ssize_t> BLOCKS_PER_ROUND)
    per_round = min(max(per_round, worker_count(runner)), n_blocks)
    cdef Py_ssize_t n_workers = worker_count(runner) if n_blocks > 1 else 1
    cdef double nanoseconds = row_nanoseconds(model) * min(sweep.block_rows, sweep.data.n_rows)
    cdef char* memory = <char*> allocate(
        <double> n_workers * sweep.tile_bytes + 8.0 * per_round * n_sums + 8.0 * n_values + 64
    )
    if memory == NULL:
        return NO_MEMORY
    cdef char* cursor = memory
    cdef real* rounded = carve(&cursor, n_values * sizeof(real))
    sweep.rounded = rounded
    sweep.tiles = <char*> carve(&cursor, n_workers * sweep.tile_bytes)
    sweep.block_sums = <double*> cursor
    for k in range(model.n_clusters if sweep.prototypes != NULL else 0):
        for i in range(width):
            rounded[k * stride + i] = <real> sweep.prototypes[k * width + i]
        for i in range(width, stride):
            rounded[k * stride + i] = 0
    if sweep.sums != NULL:
        memset(sweep.sums, 0, sweep.n_sums * sweep.sums_width * sizeof(double))
    cdef int status = OK
    sweep.first_block = 0
    while status == OK and sweep.first_block < n_blocks:
        count = min(per_round, n_blocks - sweep.first_block)
        status = run_tasks(runner, sweep_block, sweep, count, nanoseconds)
        for i in range(count if status == OK else 0):
            add_sums(sweep.sums, sweep.block_sums + i * n_sums, sweep.n_sums, sweep.sums_width)
        sweep.first_block += count
    release(memory)
    return status
