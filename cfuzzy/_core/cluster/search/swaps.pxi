# Improving on the best optimum: by fresh starts, and by moving centres from where they are least
# useful to where the cost is high.
#
# Many centres move at once as in Fritzke's breathing k-means: some are added, all settle briefly,
# and as many are removed. Each failure makes the breath shallower. Then centres move one at a time.

cdef enum:
    DEEPEST_BREATH = 16
    CHEAP_WORK = 2_000_000  # rows × clusters × features × passes that nobody would notice


cdef Py_ssize_t least_of(const double* values, Py_ssize_t count) noexcept nogil:
    cdef Py_ssize_t least = 0, k
    for k in range(count):
        if values[k] < values[least]:
            least = k
    return least


cdef Py_ssize_t costliest(const Search* s, Py_ssize_t count, Py_ssize_t other_than) noexcept nogil:
    cdef Py_ssize_t most = 1 if other_than == 0 else 0, k
    for k in range(count):
        if k != other_than and s.ranking.costs[k] > s.ranking.costs[most]:
            most = k
    return most


cdef bint is_clear_cut(const Search* s) noexcept nogil:
    # No move could pay if losing any centre costs far more than any cluster does. Neighbours would
    # win back up to half of the loss, and more if they can change shape. Call on a fresh ranking.
    cdef const Ranking* ranking = &s.ranking
    cdef Py_ssize_t c = s.model.n_clusters
    cdef double gain = ranking.costs[costliest(s, c, -1)] + ranking.costs[c]
    gain *= 10 if s.model.metric.shaped else 3
    return c == 1 or gain == 0 or ranking.losses[least_of(ranking.losses, c)] > gain


cdef int split_cluster(Search* s, Py_ssize_t parent, Py_ssize_t place) noexcept nogil:
    # Among many noisy features, a centre on a row is too far from all others to win any. One just
    # beside a cluster's centre wins half of that cluster.
    cdef Py_ssize_t width = prototype_width(&s.model), row, i
    cdef real* chances = s.seeder.distances
    cdef double* center = s.trial + place * width
    cdef double step
    for i in range(s.seeder.n_padded):
        chances[i] = s.ranking.nearest[i] if s.ranking.labels[i] == parent else 0
    draw_rows(&s.seeder, chances, &row, 1)
    cdef int status = take_candidates(&s.seeder, &row, 1)
    copy(center, s.trial + parent * width, width)
    if s.model.metric.indexed:
        center[0] = s.seeder.candidates[0]
        return status
    for i in range(s.model.n_features):
        step = (s.seeder.candidates[i] - center[i]) / 64
        center[i] += step
        s.trial[parent * width + i] -= step
    return status


cdef int move_to_costly_row(Search* s, Py_ssize_t place) noexcept nogil:
    # The rows of a centre that leaves are not drawn, or it would often go straight back.
    cdef real* chances = s.seeder.distances
    cdef Py_ssize_t i
    for i in range(s.seeder.n_padded):
        s.seeder.nearest[i] = chances[i] = s.ranking.nearest[i]
        if s.ranking.labels[i] == place:
            s.seeder.nearest[i], chances[i] = s.ranking.second[i], 0
    cdef Py_ssize_t n_draws = MOST_DRAWS if s.model.noise > 0 else MOST_CANDIDATES
    return add_center(&s.seeder, s.trial + place * prototype_width(&s.model), chances, n_draws)


cdef int step_moved_centers(Search* s) noexcept nogil:
    # One hard step for the centres that are not where the best has them. A centre exactly on a row,
    # or beside another, would hardly move at a high m. And a row is twice as far from its fellows
    # as their centre is, so it must see past the noise distance.
    cdef Py_ssize_t width = prototype_width(&s.model), k
    cdef Model model = s.model
    if model.rule == HARD and model.noise == 0:
        return OK
    model.noise *= 2 if model.metric.squared else sqrt(2)
    copy(s.spare, s.trial, size_of(s))
    cdef int status = hard_step(&s.data, &model, s.spare, NULL, s.seeder.runner)
    for k in range(s.model.n_clusters):
        if squared_gap(s.trial + k * width, s.best + k * width, center_width(&s.model)) != 0:
            copy(s.trial + k * width, s.spare + k * width, width)
    return status


cdef int propose_swap(Search* s, bint splitting) noexcept nogil:
    # After a failed split, other centres and clusters get their turn.
    cdef Py_ssize_t c = s.model.n_clusters, moved = least_of(s.ranking.losses, c)
    cdef Py_ssize_t parent = costliest(s, c, moved)
    copy(s.trial, s.best, size_of(s))
    if splitting or s.model.metric.shaped:
        s.ranking.losses[moved] *= 2
        s.ranking.costs[parent] *= 0.7
        return split_cluster(s, parent, moved) or step_moved_centers(s)
    return move_to_costly_row(s, moved) or step_moved_centers(s)


cdef int remove_least_useful(Search* s, Py_ssize_t count) noexcept nogil:
    # From the trial. Once a centre goes, its neighbour is needed more than its loss says.
    cdef Py_ssize_t c = s.model.n_clusters, width = prototype_width(&s.model), n_kept = 0, k, j, _
    cdef int status = rank_rows(s, s.trial)
    cdef double* losses = s.ranking.losses
    for _ in range(count):
        k = least_of(losses, c)
        j = nearest_center(&s.data, &s.model, s.trial, k)
        losses[j] = fmax(losses[j], 1e300)
        losses[k] = INFINITY
    for k in range(c):
        if losses[k] != INFINITY and n_kept < c - count:
            copy(s.trial + n_kept * width, s.trial + k * width, width)
            n_kept += 1
    s.model.n_clusters = c - count
    return status


cdef int propose_breath(Search* s, Py_ssize_t depth) noexcept nogil:
    cdef Py_ssize_t c = s.model.n_clusters, width = prototype_width(&s.model), parent, j
    cdef int status = OK
    copy(s.trial, s.best, size_of(s))
    for j in range(c):
        s.ranking.costs[j] *= 1 + 0.5 * uniform(&s.seeder)
    for j in range(c, c + depth):
        parent = costliest(s, c, -1)
        s.ranking.costs[parent] = 0
        s.best[j * width] = NAN  # so that it counts as moved
        if j == c and not s.model.metric.shaped:
            status = status or move_to_costly_row(s, j)
        else:
            status = status or split_cluster(s, parent, j)
    s.model.n_clusters = c + depth
    status = status or step_moved_centers(s) or settle(s, s.trial, 2)
    if status != OK:
        s.model.n_clusters = c
        return status
    return remove_least_useful(s, depth)


cdef int improve(Search* s, double n_breaths, double patience) noexcept nogil:
    # Until so many breaths have failed, and then so many swaps running.
    cdef double depth = fmin(s.model.n_clusters / 4, DEEPEST_BREATH)
    cdef Py_ssize_t n_failures = 0
    cdef bint improved, fresh
    cdef int status
    s.ranked = False
    while True:
        fresh = not s.ranked
        status = rank_best(s)
        if status != OK or (fresh and is_clear_cut(s)):
            return status
        if n_breaths > 0:
            status = propose_breath(s, <Py_ssize_t> fmax(depth, 1)) or attempt(s, &improved)
            if not improved:
                n_breaths, depth = n_breaths - 1, depth * 0.7
        elif n_failures < patience:
            status = propose_swap(s, n_failures % 2) or attempt(s, &improved)
            n_failures = 0 if improved else n_failures + 1
        else:
            return OK
        if status != OK:
            return status


cdef int give_shapes(Search* s, double* centers, Py_ssize_t n_steps) noexcept nogil:
    # Shapes of equal volume come first, since free ones follow a poor start too closely.
    cdef Model model = s.model
    s.model.metric = metric_of(MAHALANOBIS)
    give_round_shapes(&s.model, centers)
    cdef int status = settle(s, centers, n_steps)
    s.model = model
    return status


cdef int seed_trial(Search* s) noexcept nogil:
    cdef int status = seed_centers(&s.seeder, s.trial, s.model.n_clusters)
    if status == OK and s.model.metric.shaped:
        return give_shapes(s, s.trial, 4)
    if status != OK or s.model.rule == HARD:
        return status
    return hard_step(&s.data, &s.model, s.trial, NULL, s.seeder.runner)


cdef int restart(Search* s, Search* coarse, double count) noexcept nogil:
    # Until a fresh start finds the best again. Starts take their first steps on the coarse rows.
    cdef bint improved
    cdef int status = OK
    cdef Py_ssize_t _
    s.ranked = s.confirmed = False
    coarse.model = s.model
    for _ in range(<Py_ssize_t> count):
        status = status or rank_best(s)
        if status != OK or s.confirmed or is_clear_cut(s):
            break
        status = seed_trial(coarse) or settle(coarse, coarse.trial, 6)
        copy(s.trial, coarse.trial, size_of(s))
        status = status or attempt(s, &improved)
    return status


cdef double spare_effort(const Search* s) noexcept nogil:
    # From 1 to 4: how many times more attempts a problem this small can afford unnoticed.
    return fmin(fmax(CHEAP_WORK / 20.0 / s.data.n_rows / size_of(s), 1), 4)
