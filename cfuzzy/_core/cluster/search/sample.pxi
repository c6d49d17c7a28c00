# A bounded, weighted stand-in for the data, on which the search runs.
#
# Its rows are distinct and ordered by content, so shuffling the data, or replacing repeats by a
# weight, changes nothing while all rows fit. Otherwise rows are kept at random, with weights that
# undo their chances. A third of the budget is spread evenly over rows, a third over the cells of
# some pilot centres, and a third over rings of doubling distance from them. A small, far cluster
# has either a cell or a ring to itself, so it is not lost.

cdef enum:
    RINGS = 128
    HASHED_CELLS = 50_000  # in one task


cdef struct Strata:
    double typical_distance
    double* chances  # per unit of weight, for each ring and then each cell
    uint64_t seed
    Sample* picks  # one for each worker


cdef inline Py_ssize_t row_buffer_bytes(const Data* data) noexcept nogil:
    return round_up(16 * data.X.n_columns, 64)


cdef uint64_t hash_row(
    const Data* data, const Model* model, Py_ssize_t i, void* buffer
) noexcept nogil:
    # 0 for a row that cannot count: one with no weight, no observed cell or no direction.
    # Zeros add nothing, so that a sparse row hashes as its dense twin does.
    cdef Py_ssize_t count = model.n_features, j
    cdef Py_ssize_t* columns = <Py_ssize_t*> buffer
    cdef real* row = <real*> (columns + count)
    cdef uint64_t total = 0, bits, f
    cdef Py_ssize_t n_missing = 0
    cdef double value
    if row_weight(data, i) == 0:
        return 0
    if is_sparse(data):
        count = read_stored(row, columns, data, i)
    else:
        read_row(row, data, i)
    for j in range(count):
        value, f = row[j] + 0.0, columns[j] if is_sparse(data) else j  # -0 becomes 0
        memcpy(&bits, &value, 8)
        if isnan(value):
            bits, n_missing = 1, n_missing + 1
        bits = (bits ^ bits >> 29) * ((2 * f + 1) * 0x9e3779b97f4a7c15ULL)
        total += (bits ^ bits >> 32) * 0xbf58476d1ce4e5b9ULL
    if n_missing == model.n_features or (total == 0 and model.metric.spherical):
        return 0
    return mix(total) | 1


cdef struct DistinctRows:
    const Data* data
    const Model* model
    Sample* found
    uint64_t* seen  # an open-addressed set of hashes
    Py_ssize_t mask, next_row
    void* buffer


cdef int find_distinct(void* job, Py_ssize_t index, int worker) noexcept nogil:
    cdef DistinctRows* distinct = <DistinctRows*> job
    cdef Sample* found = distinct.found
    cdef Py_ssize_t start = distinct.next_row, i, slot
    cdef uint64_t key
    cdef Py_ssize_t count = 1 + <Py_ssize_t> (1e6 / cells_per_row(distinct.data))
    distinct.next_row = min(start + count, distinct.data.n_rows)
    for i in range(start, distinct.next_row):
        key = hash_row(distinct.data, distinct.model, i, distinct.buffer)
        slot = key >> 1 & distinct.mask
        while distinct.seen[slot] != 0 and distinct.seen[slot] != key:
            slot = (slot + 1) & distinct.mask
        if key != 0 and distinct.seen[slot] == 0:
            distinct.seen[slot] = key
            found.rows[found.n_rows], found.weights[found.n_rows] = i, row_weight(distinct.data, i)
            found.n_rows += 1
            if found.n_rows == found.capacity:
                break
    return OK


cdef int distinct_rows(
    const Data* data, const Model* model, Sample* found, Runner* runner
) noexcept nogil:
    # The first distinct rows that count, until `found` is full.
    cdef Py_ssize_t n_slots = (<Py_ssize_t> 4) << ilogb(<double> found.capacity)
    cdef uint64_t* seen = <uint64_t*> allocate(8.0 * n_slots + row_buffer_bytes(data))
    if seen == NULL:
        return NO_MEMORY
    cdef DistinctRows distinct = DistinctRows(
        data, model, found, seen, n_slots - 1, 0, seen + n_slots
    )
    cdef int status = OK
    memset(seen, 0, n_slots * sizeof(uint64_t))
    found.n_rows = 0
    while status == OK and found.n_rows < found.capacity and distinct.next_row < data.n_rows:
        status = run_tasks(runner, find_distinct, &distinct, 1, 2e6)
    release(seen)
    return status


cdef struct Hashing:
    Data data
    const Model* model
    Keyed* items
    char* buffers  # one for each worker
    Py_ssize_t rows_per_task


cdef int hash_rows(void* job, Py_ssize_t index, int worker) noexcept nogil:
    cdef const Hashing* hashing = <const Hashing*> job
    cdef Py_ssize_t start = index * hashing.rows_per_task, i
    cdef char* buffer = hashing.buffers + worker * row_buffer_bytes(&hashing.data)
    for i in range(start, min(start + hashing.rows_per_task, hashing.data.n_rows)):
        hashing.items[i] = Keyed(hash_row(&hashing.data, hashing.model, i, buffer), i)
    return OK


cdef int put_in_order(
    const Data* data, const Model* model, Sample* sample, Runner* runner
) noexcept nogil:
    # Sorts by hash, and joins equal rows.
    cdef Py_ssize_t n = sample.n_rows, i, n_kept = 0
    cdef Keyed* items = <Keyed*> allocate(
        2.0 * n * sizeof(Keyed) + <double> worker_count(runner) * row_buffer_bytes(data)
    )
    if items == NULL:
        return NO_MEMORY
    cdef Py_ssize_t* rows = <Py_ssize_t*> (items + n)
    cdef double* weights = <double*> (rows + n)
    cdef Hashing hashing = Hashing(
        sampled(data, sample), model, items, <char*> (items + 2 * n),
        1 + <Py_ssize_t> (HASHED_CELLS / cells_per_row(data)),
    )
    cdef int status = run_tasks(
        runner, hash_rows, &hashing, ceil_div(n, hashing.rows_per_task), 1.5 * HASHED_CELLS
    )
    if status != OK:
        release(items)
        return status
    sort_keyed(items, items + n, n, 56)
    memcpy(rows, sample.rows, n * sizeof(Py_ssize_t))
    memcpy(weights, sample.weights, n * sizeof(double))
    for i in range(n):
        if items[i].key == 0:
            continue
        if i == 0 or items[i].key != items[i - 1].key:
            sample.rows[n_kept], sample.weights[n_kept] = rows[items[i].row], 0
            n_kept += 1
        sample.weights[n_kept - 1] += weights[items[i].row]
    sample.n_rows = n_kept
    release(items)
    return OK


cdef inline void append(Sample* sample, Py_ssize_t row, double weight) noexcept nogil:
    if sample.n_rows < sample.capacity:
        sample.rows[sample.n_rows], sample.weights[sample.n_rows] = row, weight
        sample.n_rows += 1


cdef void locate(Tile* tile, const Sweep* sweep, real* cells, real* rings) noexcept nogil:
    cdef const Strata* strata = <const Strata*> sweep.extra
    cdef Py_ssize_t r_step, r
    cdef vec ring
    sweep.geometry.measure(tile, sweep)
    rank_clusters(tile, sweep.model.n_clusters, cells, rings, NULL)
    for r_step in range(VECTORS):
        r = r_step * LANES
        ring = vmax(vload(rings + r) / vsplat(strata.typical_distance), vsplat(1))
        ring = vexponent(vmin(ring, vsplat(REAL_HUGE)))
        vstore(rings + r, vmin(ring, vsplat(RINGS - 1)))


cdef int weigh_strata(Tile* tile, const Sweep* sweep) noexcept nogil:
    cdef real cells[ROWS]
    cdef real rings[ROWS]
    cdef double* masses = tile.sums + MASS
    cdef Py_ssize_t r
    locate(tile, sweep, cells, rings)
    for r in range(tile.n_rows):
        masses[<int> rings[r]] += tile.row_weights[r]
        masses[RINGS + <int> cells[r]] += tile.row_weights[r]
    return OK


cdef int pick_rows(Tile* tile, const Sweep* sweep) noexcept nogil:
    cdef const Strata* strata = <const Strata*> sweep.extra
    cdef real cells[ROWS]
    cdef real rings[ROWS]
    cdef Py_ssize_t r, i
    cdef double chance
    locate(tile, sweep, cells, rings)
    for r in range(tile.n_rows):
        i = tile.first + r
        chance = tile.row_weights[r] * (
            strata.chances[<int> rings[r]] + strata.chances[RINGS + <int> cells[r]]
        )
        if uniform_at(strata.seed, i) < chance:
            append(strata.picks + tile.worker, i, row_weight(sweep.data, i) / fmin(chance, 1))
    return OK


cdef void share_budget(double* masses, Py_ssize_t count, double budget, double base) noexcept nogil:
    # Each stratum's mass becomes its rows' chance per unit of weight.
    cdef Py_ssize_t j, n_filled = 0
    for j in range(count):
        n_filled += masses[j] > 0
    for j in range(count):
        masses[j] = base + (budget / n_filled / masses[j] if masses[j] > 0 else 0)


cdef int place_pilots(
    const Data* data, const Model* model, Sample* sample, Strata* strata, double* pilots,
    Runner* runner,
) noexcept nogil:
    # Seeds them on evenly spread rows, for which `sample` is the storage.
    cdef Py_ssize_t count = min(sample.capacity, 256 + 16 * model.n_clusters), i, row
    cdef Seeder seeder
    sample.n_rows = 0
    for i in range(count):
        row = <Py_ssize_t> ((i + uniform_at(~strata.seed, i)) / count * data.n_rows)
        append(sample, min(row, data.n_rows - 1), row_weight(data, min(row, data.n_rows - 1)))
    cdef Data pilot_rows = sampled(data, sample)
    cdef int status = open_seeder(&seeder, &pilot_rows, model, strata.seed, runner)
    cdef Matrix distances = real_matrix(seeder.nearest, count, 1, True)
    if status == OK and model.noise > 0:
        status = seed_by_weight(&seeder, pilots)
    elif status == OK:
        status = seed_centers(&seeder, pilots, model.n_clusters)
    status = status or find_quantile(&distances, &pilot_rows, 0.5, &strata.typical_distance)
    strata.typical_distance = fmax(strata.typical_distance, REAL_TINY)
    release(seeder.weights)
    return status


cdef int gather_picks(const Strata* strata, int n_workers, Sample* sample) noexcept nogil:
    # In row order, whichever thread picked them.
    cdef Py_ssize_t n = 0, i, worker
    for worker in range(n_workers):
        n += strata.picks[worker].n_rows
    cdef Keyed* items = <Keyed*> allocate(2.0 * n * sizeof(Keyed))
    if items == NULL:
        return NO_MEMORY
    n = 0
    for worker in range(n_workers):
        for i in range(strata.picks[worker].n_rows):
            items[n] = Keyed(strata.picks[worker].rows[i], worker * sample.capacity + i)
            n += 1
    sort_keyed(items, items + n, n, 56)
    sample.n_rows = 0
    for i in range(n):
        append(sample, <Py_ssize_t> items[i].key, strata.picks[0].weights[items[i].row])
    release(items)
    return OK


cdef int draw_by_strata(
    const Data* data, const Model* given_model, uint64_t seed, Sample* sample, Runner* runner
) noexcept nogil:
    # Pilots that are drawn by weight alone must be more, to reach every large cluster.
    cdef Py_ssize_t c = given_model.n_clusters * (4 if given_model.noise > 0 else 1)
    cdef Model model = round_model(given_model, c)
    cdef Py_ssize_t width = MASS + RINGS + c, capacity = sample.capacity, j
    cdef int n_workers = worker_count(runner)
    cdef double* sums = <double*> allocate(
        8.0 * (width + c * center_width(&model)) + n_workers * (16.0 * capacity + sizeof(Sample))
    )
    if sums == NULL:
        return NO_MEMORY
    cdef double* pilots = sums + width
    cdef double* weights = pilots + c * center_width(&model)
    cdef Py_ssize_t* rows = <Py_ssize_t*> (weights + n_workers * capacity)
    cdef Strata strata = Strata(0, sums + MASS, mix(seed), <Sample*> (rows + n_workers * capacity))
    for j in range(n_workers):
        strata.picks[j] = Sample(rows + j * capacity, weights + j * capacity, 0, capacity)

    cdef Sweep sweep = new_sweep(data, &model, pilots, weigh_strata, &strata)
    sweep.sums, sweep.n_sums, sweep.sums_width = sums, 1, width
    cdef int status = place_pilots(data, &model, sample, &strata, pilots, runner)
    status = status or run_sweep(&sweep, runner)
    cdef double third = capacity / 9.0, total = REAL_TINY
    if status == OK:
        for j in range(RINGS):
            total += strata.chances[j]
        share_budget(strata.chances, RINGS, third, third / total)
        share_budget(strata.chances + RINGS, c, third, 0)
        sweep = new_sweep(data, &model, pilots, pick_rows, &strata)
        status = run_sweep(&sweep, runner) or gather_picks(&strata, n_workers, sample)
    release(sums)
    return status


cdef int draw_sample(
    const Data* data, const Model* model, uint64_t seed, Sample* sample, Runner* runner
) noexcept nogil:
    # All rows if they fit, and otherwise about a third of the capacity. The sample has at least
    # n_clusters rows if the data have that many distinct ones.
    cdef Py_ssize_t i
    cdef int status = OK
    sample.n_rows = 0
    if data.n_rows <= sample.capacity:
        for i in range(data.n_rows):
            append(sample, i, row_weight(data, i))
        return put_in_order(data, model, sample, runner)
    status = draw_by_strata(data, model, seed, sample, runner)
    status = status or put_in_order(data, model, sample, runner)
    if status != OK or sample.n_rows >= model.n_clusters:
        return status
    cdef Sample more = Sample(
        sample.rows + sample.n_rows, sample.weights + sample.n_rows, 0, model.n_clusters
    )
    status = distinct_rows(data, model, &more, runner)
    sample.n_rows += more.n_rows
    return status or put_in_order(data, model, sample, runner)


cdef int find_quantile(
    const Matrix* distances, const Data* data, double level, double* quantile
) noexcept nogil:
    # Among the rows that are not on a centre; 1 if there are none.
    cdef Keyed* items = <Keyed*> allocate(2.0 * data.n_rows * sizeof(Keyed))
    cdef double total = 0
    cdef Py_ssize_t n = 0, i
    if items == NULL:
        return NO_MEMORY
    for i in range(data.n_rows):
        if 0 < read_cell(distances, i, 0) < INFINITY:
            items[n] = Keyed(ordered_bits(read_cell(distances, i, 0)), i)
            total, n = total + level * row_weight(data, i), n + 1
    sort_keyed(items, items + n, n, 56)
    quantile[0] = 1
    for i in range(n):
        if total > 0:
            quantile[0], total = value_of(items[i].key), total - row_weight(data, items[i].row)
    release(items)
    return OK
