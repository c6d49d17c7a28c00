# Greedy k-means++: each new centre is the best of a few rows drawn in proportion to w·distance.

cdef enum:
    MOST_CANDIDATES = 8
    DRAWN_AT_ONCE = 16  # clusters, for random memberships


cdef struct Seeder:
    const Data* data
    Model model  # plain centres, with the candidates as its clusters
    Runner* runner
    uint64_t seed, n_draws
    double* nearest  # each row's distance to the centres chosen so far
    double* cumulative
    real* distances  # a run of n_rows for each candidate
    double* candidates
    double* mean  # stands in for a candidate's missing cells


cdef inline uint64_t mix(uint64_t bits) noexcept nogil:
    # The finaliser of the SplitMix64 generator.
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9ULL
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebULL
    return bits ^ bits >> 31


cdef inline double uniform_at(uint64_t seed, uint64_t position) noexcept nogil:
    return <int64_t> (mix(seed + position * 0x9e3779b97f4a7c15ULL) >> 11) / 9007199254740992.0


cdef inline double uniform(Seeder* seeder) noexcept nogil:
    seeder.n_draws += 1
    return uniform_at(seeder.seed, seeder.n_draws)


cdef Model plain_model(const Model* model, Py_ssize_t n_clusters) noexcept nogil:
    # The same rows and distance, with centres alone as prototypes.
    cdef Model plain = model[0]
    plain.n_clusters, plain.logarithmic, plain.reaches = n_clusters, False, NULL
    if has_shapes(model):
        plain.metric = EUCLIDEAN
    return plain


cdef void center_on_row(
    double* center, const Data* data, const Model* model, Py_ssize_t i, const double* fill
) noexcept nogil:
    cdef Py_ssize_t f
    cdef double value
    if model.metric == PRECOMPUTED:
        center[0] = row_number(data, i)
        return
    for f in range(model.n_features):
        value = read_cell(&data.X, row_number(data, i), f)
        center[f] = fill[f] if isnan(value) else into_frame(&model.frame, value, f)
    if model.metric == COSINE:
        make_unit(center, center, model.n_features)


cdef int open_seeder(
    Seeder* seeder, const Data* data, const Model* model, uint64_t seed, Runner* runner
) noexcept nogil:
    # Whatever the status, the caller releases seeder.nearest.
    cdef Py_ssize_t n = data.n_rows, d = center_width(model)
    cdef Model whole = plain_model(model, 1)
    seeder.data, seeder.runner, seeder.seed, seeder.n_draws = data, runner, mix(seed), 0
    cdef bint easy = model.n_clusters < 8 and model.noise == 0  # Outliers waste many draws.
    seeder.model = plain_model(model, 4 if easy else MOST_CANDIDATES)
    seeder.nearest = <double*> allocate(8.0 * ((2 + MOST_CANDIDATES) * n + 16 * (d + MOMENTS)))
    if seeder.nearest == NULL:
        return NO_MEMORY
    seeder.cumulative = seeder.nearest + n
    seeder.mean = seeder.cumulative + n
    seeder.candidates = seeder.mean + d
    seeder.distances = <real*> (seeder.candidates + MOST_CANDIDATES * (d + MOMENTS))
    memset(seeder.mean, 0, d * sizeof(double))
    if not model.missing:
        return OK
    whole.noise = 0
    cdef int status = add_up(data, &whole, seeder.mean, seeder.candidates, runner)
    move_to_mean(seeder.mean, seeder.candidates, &whole)
    return status


cdef void forget_centers(Seeder* seeder) noexcept nogil:
    # With a noise cluster no row is further than its distance, so outliers draw no seeds.
    cdef Py_ssize_t i
    for i in range(seeder.data.n_rows):
        seeder.nearest[i] = seeder.model.noise if seeder.model.noise > 0 else INFINITY


cdef int measure_candidates(Seeder* seeder, Py_ssize_t count) noexcept nogil:
    cdef Py_ssize_t n = seeder.data.n_rows
    cdef Model model = plain_model(&seeder.model, count)
    cdef Assignment out = no_assignment()
    out.distances = real_matrix(seeder.distances, n, count, False)
    return assign(seeder.data, &model, seeder.candidates, &out, seeder.runner)


cdef void adopt_candidate(Seeder* seeder, Py_ssize_t j) noexcept nogil:
    cdef Py_ssize_t n = seeder.data.n_rows, i
    cdef const real* distances = seeder.distances + j * n
    cdef double* nearest = seeder.nearest
    for i in range(n):
        nearest[i] = distances[i] if distances[i] < nearest[i] else nearest[i]


cdef int adopt_center(Seeder* seeder, const double* center) noexcept nogil:
    memcpy(seeder.candidates, center, center_width(&seeder.model) * sizeof(double))
    cdef int status = measure_candidates(seeder, 1)
    adopt_candidate(seeder, 0)
    return status


cdef int add_center(
    Seeder* seeder, double* center, const double* costs, Py_ssize_t n_candidates
) noexcept nogil:
    # Draws by `costs` and judges by seeder.nearest. The seeder's rows always have float64 weights.
    cdef Py_ssize_t n = seeder.data.n_rows, d = center_width(&seeder.model), i, j, low, high
    cdef const double* weights = <const double*> seeder.data.weights.data
    cdef double scale = seeder.model.frame.weight_scale, total = 0, target, least = INFINITY
    cdef double* cumulative = seeder.cumulative
    cdef Py_ssize_t best = 0
    for i in range(n):
        total += weights[i] * scale * costs[i]
        cumulative[i] = total
    if not 0 < total < INFINITY:  # No centre yet, or every row lies on one.
        total = 0
        for i in range(n):
            total += weights[i] * scale
            cumulative[i] = total
    for j in range(n_candidates):
        target, low, high = uniform(seeder) * total, 0, n - 1
        while low < high:
            i = (low + high) // 2
            low, high = (low, i) if cumulative[i] > target else (i + 1, high)
        center_on_row(seeder.candidates + j * d, seeder.data, &seeder.model, low, seeder.mean)
    cdef int status = measure_candidates(seeder, n_candidates)
    for j in range(n_candidates if status == OK else 0):
        for i in range(n):
            target = seeder.distances[j * n + i]
            cumulative[i] = scale * (target if target < seeder.nearest[i] else seeder.nearest[i])
        total = dot(weights, cumulative, n)
        if total < least * (1 - 1e-9):  # Rounding must not break ties.
            least, best = total, j
    memcpy(center, seeder.candidates + best * d, d * sizeof(double))
    adopt_candidate(seeder, best)
    return status


cdef int seed_centers(Seeder* seeder, double* centers, Py_ssize_t count) noexcept nogil:
    cdef Py_ssize_t k, n_candidates
    cdef int status = OK
    forget_centers(seeder)
    for k in range(count):
        n_candidates = seeder.model.n_clusters if k or seeder.model.noise > 0 else 1
        status = status or add_center(
            seeder, centers + k * center_width(&seeder.model), seeder.nearest, n_candidates
        )
    return status


cdef int seed_from_random_memberships(
    Seeder* seeder, const Model* model, double* centers
) noexcept nogil:
    # Each draw has its own position, so only a few clusters' memberships need exist at a time.
    cdef Py_ssize_t n = seeder.data.n_rows, c = model.n_clusters, first, i, k
    cdef real* u = <real*> allocate(<double> n * min(c, <Py_ssize_t> DRAWN_AT_ONCE) * sizeof(real))
    cdef int status = NO_MEMORY if u == NULL else OK
    cdef uint64_t seed = seeder.seed, start = seeder.n_draws + 1
    cdef double* totals = seeder.cumulative
    cdef Model few
    cdef Matrix given
    seeder.n_draws += n * c
    memset(centers, 0, c * model.n_features * sizeof(double))
    memset(totals, 0, n * sizeof(double))
    for k in range(c):
        status = status or heed_interrupts(seeder.runner, 2.0 * n)
        for i in range(n if status == OK else 0):
            totals[i] += <real> (1 - uniform_at(seed, start + i * c + k))
    for first from 0 <= first < c by DRAWN_AT_ONCE:
        few = plain_model(model, min(<Py_ssize_t> DRAWN_AT_ONCE, c - first))
        given = real_matrix(u, n, few.n_clusters, False)
        for k in range(few.n_clusters if status == OK else 0):
            for i in range(n):
                u[k * n + i] = <real> (1 - uniform_at(seed, start + i * c + first + k))
                u[k * n + i] /= <real> totals[i]
        status = status or weighted_means(
            seeder.data, &few, &given, centers + first * model.n_features, seeder.runner
        )
    release(u)
    return status
