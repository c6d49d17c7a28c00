# The choice of m and the global search, both on a sample.
#
# The search keeps the best optimum seen. It tries fresh starts, and swaps: the centre whose loss
# would cost least moves to a costly row, or splits a costly cluster.
# m = 2 stands if the best optimum's centres stay apart. Otherwise m falls step by step until they
# are well apart, and have given up no small cluster to share a large one.

cdef struct Search:
    Problem problem
    Seeder seeder
    double* best  # prototypes
    Scaled least  # their objective; negative before the first
    Py_ssize_t n_close_calls  # attempts that ended near the best objective, but not on it
    bint splitting  # the kind of the next swap; it changes after a failure
    double* first_start  # carried from one m to the next
    double* trial
    double* centers  # plain centres, for seeding
    double* per_cluster
    double* nearest  # each row's two least distances to the best centres, and its label
    double* second
    Py_ssize_t* labels
    bint ranked  # whether those three are up to date
    bint clear_cut  # no swap could pay: each centre's loss costs far more than any cluster does
    bint only_if_easy  # give up with BAD_VALUE unless the first start is clear-cut


cdef void dress(const Model* model, const double* centers, double* prototypes) noexcept nogil:
    cdef Py_ssize_t d = center_width(model), width = prototype_width(model), k
    for k in range(model.n_clusters):
        memcpy(prototypes + k * width, centers + k * d, d * sizeof(double))
        make_round(prototypes + k * width, model)


cdef void undress(const Model* model, const double* prototypes, double* centers) noexcept nogil:
    cdef Py_ssize_t d = center_width(model), k
    for k in range(model.n_clusters):
        memcpy(centers + k * d, prototypes + k * prototype_width(model), d * sizeof(double))


cdef int leave_rows(Search* s) noexcept nogil:
    # One hard step. A centre exactly on a row is stuck there when m is large.
    cdef const Model* model = s.problem.model
    if sits_on_rows(model):
        return OK
    return hard_means(s.problem.data, model, s.centers, NULL, s.problem.runner)


cdef int seed_start(Search* s, Start start) noexcept nogil:
    cdef const Model* model = s.problem.model
    cdef Model plain = plain_model(model, model.n_clusters)
    if start == RANDOM_MEMBERSHIPS and not sits_on_rows(model):
        return seed_from_random_memberships(&s.seeder, &plain, s.centers)
    return seed_centers(&s.seeder, s.centers, model.n_clusters) or leave_rows(s)


cdef int attempt(Search* s, bint from_saddle, bint* improved) noexcept nogil:
    # Descends from s.centers. Near the saddle at the grand mean, slow steps mean nothing.
    cdef const Model* model = s.problem.model
    cdef Stopping stopping = Stopping(200, 1e-4 if from_saddle else 1e-3, True)
    cdef Outcome outcome
    cdef bint first = s.least.value < 0
    dress(model, s.centers, s.trial)
    s.problem.to_beat = NULL if first or from_saddle else &s.least
    cdef int status = solve_problem(&s.problem, &stopping, s.trial, &outcome)
    free(outcome.history)
    cdef double change = -1 if first else quotient(outcome.objective, s.least) - 1
    s.n_close_calls += 1e-4 < fabs(change) < 3e-3
    improved[0] = change < -1e-4
    if improved[0]:
        memcpy(s.best, s.trial, model.n_clusters * prototype_width(model) * sizeof(double))
        s.least, s.ranked = outcome.objective, False
    return status


cdef int try_start(Search* s, Start start) noexcept nogil:
    cdef bint improved
    return seed_start(s, start) or attempt(s, start == RANDOM_MEMBERSHIPS, &improved)


cdef int rank_rows(Search* s) noexcept nogil:
    # Also sets per_cluster to what losing each centre would cost.
    cdef const Data* data = s.problem.data
    cdef Model plain = plain_model(s.problem.model, s.problem.model.n_clusters)
    cdef double cap = plain.noise if plain.noise > 0 else INFINITY
    cdef Assignment out = no_assignment()
    cdef Py_ssize_t c = plain.n_clusters, i, k
    cdef double* costs = s.per_cluster + c
    cdef double weight, least_loss = INFINITY, largest_cost = 0, noise_cost = 0
    undress(s.problem.model, s.best, s.centers)
    out.labels, out.nearest, out.second_nearest = s.labels, s.nearest, s.second
    cdef int status = assign(data, &plain, s.centers, &out, s.problem.runner)
    memset(s.per_cluster, 0, 2 * c * sizeof(double))
    for i in range(data.n_rows if status == OK else 0):
        s.nearest[i], s.second[i] = min(s.nearest[i], cap), min(s.second[i], cap)
        weight, k = row_weight(data, i) * plain.frame.weight_scale, s.labels[i]
        if k < 0:
            noise_cost += weight * s.nearest[i]
        else:
            s.per_cluster[k] += weight * (s.second[i] - s.nearest[i])
            costs[k] += weight * s.nearest[i]
    for k in range(c):
        least_loss, largest_cost = fmin(least_loss, s.per_cluster[k]), fmax(largest_cost, costs[k])
    # Neighbours would move to win back up to half of a loss. Shapes are not counted here.
    s.clear_cut = least_loss > 3 * (largest_cost + noise_cost) and not has_shapes(s.problem.model)
    s.ranked = True
    return status


cdef int move_to_costly_row(Search* s, Py_ssize_t moved) noexcept nogil:
    # The moved centre's own rows are not drawn, or it would often go straight back.
    cdef double* chances = s.seeder.cumulative
    cdef double* center = s.centers + moved * center_width(s.problem.model)
    cdef Py_ssize_t i
    for i in range(s.problem.data.n_rows):
        s.seeder.nearest[i] = s.second[i] if s.labels[i] == moved else s.nearest[i]
        chances[i] = 0 if s.labels[i] == moved else s.nearest[i]
    return add_center(&s.seeder, center, chances, s.seeder.model.n_clusters)


cdef int split_costly_cluster(Search* s, Py_ssize_t moved) noexcept nogil:
    # Among many noisy features, a centre on a row is too far from all others to win any. One
    # just beside a cluster's centre wins half of that cluster.
    cdef Py_ssize_t c = s.problem.model.n_clusters, d = s.problem.model.n_features, k, i
    cdef Py_ssize_t split = 1 if moved == 0 else 0
    cdef double* costs = s.per_cluster + c
    cdef double* chances = s.seeder.cumulative
    cdef double* center = s.centers + moved * d
    cdef double step
    for k in range(c):
        if k != moved and costs[k] > costs[split]:
            split = k
    costs[split] *= 0.7  # so that after a failure others get a turn
    for i in range(s.problem.data.n_rows):
        chances[i] = s.nearest[i] if s.labels[i] == split else 0
    cdef int status = add_center(&s.seeder, center, chances, 1)
    for i in range(d):
        step = (center[i] - s.centers[split * d + i]) / 64
        center[i] = s.centers[split * d + i] + step
        s.centers[split * d + i] -= step
    return status


cdef Py_ssize_t least_useful(const Search* s) noexcept nogil:
    cdef Py_ssize_t least = 0, k
    for k in range(s.problem.model.n_clusters):
        if s.per_cluster[k] < s.per_cluster[least]:
            least = k
    return least


cdef int try_swap(Search* s, bint* improved) noexcept nogil:
    cdef const Model* model = s.problem.model
    cdef Py_ssize_t moved = least_useful(s)
    undress(model, s.best, s.centers)
    s.per_cluster[moved] *= 3  # so that after a failure others get a turn
    if s.splitting and not sits_on_rows(model):
        return split_costly_cluster(s, moved) or leave_rows(s) or attempt(s, False, improved)
    return move_to_costly_row(s, moved) or leave_rows(s) or attempt(s, False, improved)


cdef int try_swaps(Search* s, double patience, bint adapts) noexcept nogil:
    # Close calls show a landscape of many similar optima, which earns more patience.
    cdef Py_ssize_t n_failures = 0
    patience *= 2 if s.problem.model.noise > 0 else 1  # Outliers waste many draws.
    cdef bint improved = False
    cdef double allowed
    cdef int status = OK
    while status == OK and s.least.value > 0:
        status = OK if s.ranked else rank_rows(s)
        allowed = patience * (min(1 + s.n_close_calls, 8) if adapts else 1)
        if status != OK or s.clear_cut or n_failures >= allowed:
            break
        status = try_swap(s, &improved)
        s.splitting = s.splitting if improved else not s.splitting
        n_failures = 0 if improved else n_failures + 1
    return status


cdef int count_merged(Search* s, double least_ratio, Py_ssize_t* count) noexcept nogil:
    cdef const Model* model = s.problem.model
    cdef Py_ssize_t k
    cdef int status = separation(s.problem.data, model, s.best, s.per_cluster, s.problem.runner)
    s.ranked, count[0] = False, 0
    for k in range(model.n_clusters):
        count[0] += s.per_cluster[k] < least_ratio
    return status


cdef int search_at_m(
    Search* s, double effort, double least_ratio, Py_ssize_t* n_merged
) noexcept nogil:
    # Gives up as soon as it is clear that centres merge. A ratio of 0 accepts any centres.
    cdef Py_ssize_t c = s.problem.model.n_clusters, start
    s.least, s.n_close_calls, s.clear_cut, n_merged[0] = Scaled(-1, 0), 0, False, 0
    s.problem.model.logarithmic = False
    memcpy(s.centers, s.first_start, c * center_width(s.problem.model) * sizeof(double))
    cdef bint improved
    cdef int status = attempt(s, False, &improved)
    if s.only_if_easy:
        status = status or rank_rows(s) or (OK if s.clear_cut else BAD_VALUE)
    if least_ratio > 0:
        status = status or count_merged(s, least_ratio, n_merged)
        if 0 < n_merged[0] <= max(c // 2, 3):  # It may only be a poor start.
            status = status or try_swaps(s, 3, False) or count_merged(s, least_ratio, n_merged)
    if n_merged[0] > 0 or c == 1 or effort == 0:
        return status
    status = status or try_swaps(s, 1, False)
    if not s.clear_cut:
        for start in range(<Py_ssize_t> (2 * effort + 0.5)):
            status = status or try_start(
                s, RANDOM_MEMBERSHIPS if start % 4 == 1 else KMEANS_PLUS_PLUS
            )
        status = status or try_swaps(s, effort * (1 + sqrt(c)), True)
    return status or (count_merged(s, least_ratio, n_merged) if least_ratio > 0 else OK)


cdef int hard_cost(Search* s, double* cost) noexcept nogil:
    # The k-means objective, one hard step on from s.centers.
    cdef Model hard = plain_model(s.problem.model, s.problem.model.n_clusters)
    hard.m = 1
    cdef double* sums = new_sums(&hard)
    cdef int status = NO_MEMORY if sums == NULL else leave_rows(s)
    status = status or add_up(s.problem.data, &hard, s.centers, sums, s.problem.runner)
    cost[0] = mass_of(sums, &hard, hard.n_clusters).value if status == OK else 0
    release(sums)
    return status


cdef int find_lost_cluster(Search* s, bint* found) noexcept nogil:
    # Fuzziness rewards two centres for sharing a large cluster, even at the price of a small one.
    # Then a swap pays at once in hard terms, and becomes the first start.
    cdef const Model* model = s.problem.model
    cdef double cost = 0, swapped = 0
    cdef int status = rank_rows(s) or hard_cost(s, &cost)
    cdef Py_ssize_t moved = least_useful(s) if status == OK else 0, _
    for _ in range(3):
        undress(model, s.best, s.centers)
        status = status or move_to_costly_row(s, moved) or hard_cost(s, &swapped)
        found[0] = status == OK and swapped < 0.96 * cost
        if found[0]:
            memcpy(s.first_start, s.centers, model.n_clusters * model.n_features * sizeof(double))
            break
    return status


cdef int choose_m(Search* s, double effort) noexcept nogil:
    cdef Model* model = s.problem.model
    cdef bint may_swap = effort > 0 and takes_means(model) and model.noise == 0, lost = False
    cdef Py_ssize_t n_merged
    cdef int status
    model.m = 2
    while lower_m(model.m) < model.m:
        status = search_at_m(s, effort, 0.3 if model.m == 2 else 0.5, &n_merged)
        if n_merged == 0 and model.m < 2 and may_swap:
            status = status or find_lost_cluster(s, &lost)
        if status != OK or (n_merged == 0 and not lost):
            return status
        model.m = lower_m(model.m)
    return search_at_m(s, effort, 0, &n_merged)


cdef int separate_twins(Search* s) noexcept nogil:
    # Equal starting centres would stay equal for ever. All but the first of each go to new rows.
    cdef Py_ssize_t c = s.problem.model.n_clusters, d = center_width(s.problem.model), k
    cdef int status = OK
    forget_centers(&s.seeder)
    for k in range(c):
        status = status or adopt_center(&s.seeder, s.centers + k * d)
    for k in range(1, c):
        if is_among(s.centers + k * d, s.centers, k, d):
            status = status or add_center(
                &s.seeder, s.centers + k * d, s.seeder.nearest, s.seeder.model.n_clusters
            )
    return status


cdef int run_strategy(Search* s, const Strategy* strategy, double* prototypes) noexcept nogil:
    cdef Model* model = s.problem.model
    cdef Model wanted = model[0]
    cdef Py_ssize_t n_merged
    cdef bint searching = strategy.start == SEARCH
    cdef int status = OK
    if strategy.choose_m or searching:
        status = seed_start(s, KMEANS_PLUS_PLUS)
        memcpy(s.first_start, s.centers, model.n_clusters * center_width(model) * sizeof(double))
    if strategy.choose_m:
        model[0] = plain_model(&wanted, wanted.n_clusters)
        model.medoids = False
        searching = searching and not has_shapes(&wanted) and not wanted.medoids
        status = status or choose_m(s, strategy.effort if searching else 0)
        wanted.m = model.m
        model[0] = wanted
    if strategy.start == SEARCH:
        if not (strategy.choose_m and searching):
            status = status or search_at_m(s, strategy.effort, 0, &n_merged)
        memcpy(prototypes, s.best, model.n_clusters * prototype_width(model) * sizeof(double))
        return status
    if strategy.start == GIVEN_CENTERS:
        undress(model, prototypes, s.centers)
        status = status or separate_twins(s)
    else:
        status = status or seed_start(s, strategy.start)
    dress(model, s.centers, prototypes)
    return status


cdef int search_rows(
    const Data* sample, const Source* source, Model* model, const Strategy* strategy,
    double* prototypes, bint only_if_easy, Runner* runner,
) noexcept nogil:
    cdef Py_ssize_t n = sample.n_rows, size = model.n_clusters * prototype_width(model)
    cdef Data data = sample[0]
    cdef void* packed = pack(&data, model)
    cdef Search s
    s.problem = new_problem(&data, source, model, runner)
    s.best = <double*> allocate(8.0 * (4 * size + 2 * model.n_clusters + 3 * n))
    cdef int status = open_seeder(&s.seeder, &data, model, strategy.seed, runner)
    if s.best == NULL:
        status = NO_MEMORY
    if status == OK:
        s.trial, s.centers, s.first_start = s.best + size, s.best + 2 * size, s.best + 3 * size
        s.per_cluster, s.splitting, s.only_if_easy = s.best + 4 * size, False, only_if_easy
        s.nearest = s.per_cluster + 2 * model.n_clusters
        s.second, s.labels = s.nearest + n, <Py_ssize_t*> (s.nearest + 2 * n)
        status = run_strategy(&s, strategy, prototypes)
    model.logarithmic = False
    release(s.best)
    release(s.seeder.nearest)
    release(packed)
    close_problem(&s.problem)
    return status


cdef int search_in_span(
    const Data* sample, const Source* source, Model* model, const Strategy* strategy,
    double* prototypes, Runner* runner,
) noexcept nogil:
    # The memberships that are found there give the centres here. BAD_VALUE as in span_coordinates.
    cdef Py_ssize_t n = sample.n_rows, c = model.n_clusters
    cdef double* found = <double*> allocate(8.0 * c * n + <double> n * (c + n) * sizeof(real))
    if found == NULL:
        return NO_MEMORY
    cdef real* coordinates = <real*> (found + c * n)
    cdef Data rows = Data(real_matrix(coordinates, n, n, True), sample.weights, NULL, n)
    cdef Model narrow = model[0]
    narrow.n_features, narrow.frame.origin, narrow.frame.scale = n, NULL, 1
    cdef Stopping settling = Stopping(1000, 1e-7, True)
    cdef Outcome outcome
    cdef Assignment out = no_assignment()
    out.memberships = real_matrix(coordinates + n * n, n, c, False)
    memset(found, 0, c * n * sizeof(double))
    cdef int status = (
        span_coordinates(sample, model, coordinates, runner)
        or search_rows(&rows, source, &narrow, strategy, found, False, runner)
    )
    if status == OK and strategy.start == SEARCH:  # Iterations are far cheaper here than later.
        status = solve(&rows, source, &narrow, &settling, found, &outcome, runner)
        free(outcome.history)
    status = status or assign(&rows, &narrow, found, &out, runner)
    model.m = narrow.m
    status = status or weighted_means(sample, model, &out.memberships, prototypes, runner)
    release(found)
    return status


cdef int search(
    const Data* sample, const Source* source, Model* model, const Strategy* strategy,
    double* prototypes, Runner* runner,
) noexcept nogil:
    # Sets the starting prototypes, and model.m if asked. The sample has float64 weights.
    cdef bint is_long = strategy.start == SEARCH or strategy.choose_m
    cdef int status = BAD_VALUE
    if is_long and strategy.start != GIVEN_CENTERS and span_is_cheaper(sample, model):
        if sample.n_rows > 40 * model.n_clusters:  # An easy search costs less than the span.
            status = search_rows(sample, source, model, strategy, prototypes, True, runner)
        if status == BAD_VALUE:
            status = search_in_span(sample, source, model, strategy, prototypes, runner)
    if status == BAD_VALUE:
        status = search_rows(sample, source, model, strategy, prototypes, False, runner)
    return status
