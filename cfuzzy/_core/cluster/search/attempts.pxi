# The search's state: the best optimum so far, and descents that try to beat it.

# Where the rows stand among some prototypes. Distances stop at the noise cluster's.
cdef struct Ranking:
    real* labels  # for each row; -1 for outliers
    real* nearest
    real* second
    double* sums  # holds the next three, which have an entry for each cluster and then the noise
    double* masses
    double* costs
    double* losses  # what losing the centre would add to the cost


cdef struct Search:
    Data data
    Model model
    Problem problem
    Seeder seeder
    Ranking ranking
    double* best  # prototypes; one allocation, which the next three and the ranking share
    double* trial
    double* spare
    double* weights  # room for the rows' weights, if those change
    Outcome least  # of the best, if n_iter > 0
    double hard_cost  # of the best hard clusters on these rows, once it is needed
    double allowance  # by which fuzzy centres may exceed that
    double resolution  # the least share of the objective that is worth gaining
    double slack  # in the tests of m, for a sample of the rows that have the last word
    bint confirmed  # whether the last attempt ended at the best optimum so far
    bint ranked  # whether the ranking is that of the best
    Py_ssize_t n_history  # the objectives on the way to the best
    Scaled history[SEARCH_HISTORY]


cdef int open_search(
    Search* s, const Source* source, const Data* data, const Model* model, Py_ssize_t most_clusters,
    uint64_t seed, Runner* runner,
) noexcept nogil:
    # Whatever the status, the caller closes it.
    cdef Py_ssize_t size = most_clusters * prototype_width(model), n = round_up(data.n_rows, ROWS)
    memset(s, 0, sizeof(Search))
    s.data, s.model, s.problem = data[0], model[0], new_problem(source, &s.model, runner)
    s.problem.source.data = s.problem.step.data = &s.data
    s.problem.searching, s.resolution = True, 2e-4
    s.best = new_doubles(3.0 * size + 3 * (most_clusters + 2) + 4 * n)
    if s.best == NULL:
        return NO_MEMORY
    s.trial, s.spare, s.ranking.sums = s.best + size, s.best + 2 * size, s.best + 3 * size + n
    s.weights = s.best + 3 * size
    s.ranking.labels = <real*> (s.ranking.sums + 3 * (most_clusters + 2))
    s.ranking.nearest, s.ranking.second = s.ranking.labels + n, s.ranking.labels + 2 * n
    return open_seeder(&s.seeder, &s.data, &s.model, seed, runner)


cdef void close_search(Search* s) noexcept nogil:
    release(s.best)
    release(s.seeder.weights)
    release(s.problem.step.cache)


cdef inline Py_ssize_t size_of(const Search* s) noexcept nogil:
    return s.model.n_clusters * prototype_width(&s.model)


cdef int descend(
    Search* s, double* prototypes, Py_ssize_t max_iter, Outcome* outcome
) noexcept nogil:
    # Far enough to tell optima apart. The caller frees outcome.history.
    cdef Stopping stopping = Stopping(max_iter, 1e-3, INFINITY, s.resolution, 0, False)
    s.model.logarithmic = False
    return solve_problem(&s.problem, &stopping, prototypes, outcome)


cdef int settle(Search* s, double* prototypes, Py_ssize_t max_iter) noexcept nogil:
    cdef Outcome outcome
    cdef int status = descend(s, prototypes, max_iter, &outcome)
    free(outcome.history)
    return status


cdef int descend_trial(Search* s, Outcome* outcome, bint* better) noexcept nogil:
    cdef bint first = s.least.n_iter == 0
    cdef Outcome goal = s.least
    # A likelihood often gains a little by covering the clusters' tails with one wide cluster.
    cdef double margin = 0.05 if s.model.metric.likelihood else s.resolution
    goal.objective.value -= margin * (goal.unit or goal.objective.value)
    s.problem.to_beat = NULL if first else &goal
    cdef int status = descend(s, s.trial, 60, outcome)
    s.problem.to_beat = NULL
    better[0] = status == OK and (first or excess(outcome.objective, &goal) < 0)
    if s.model.metric.shaped and not first:
        better[0] = better[0] and not has_flat_cluster(&s.model, s.trial, s.data.n_rows)
    return status


cdef void adopt_trial(Search* s, const Outcome* outcome) noexcept nogil:
    cdef Py_ssize_t i
    if s.least.n_iter == 0:
        s.n_history = 0
    for i in range(outcome.n_iter):
        if s.n_history == SEARCH_HISTORY:
            break
        if s.least.n_iter == 0 or excess(outcome.history[i], &s.least) < 0:
            s.history[s.n_history] = outcome.history[i]
            s.n_history += 1
    copy(s.best, s.trial, size_of(s))
    s.least, s.ranked = outcome[0], False


cdef int attempt(Search* s, bint* improved) noexcept nogil:
    cdef Outcome outcome
    cdef int status = descend_trial(s, &outcome, improved)
    s.confirmed = not improved[0] and fabs(excess(outcome.objective, &s.least)) < 2.5 * s.resolution
    if improved[0]:
        adopt_trial(s, &outcome)
    free(outcome.history)
    return status


cdef int start_from(Search* s, const double* prototypes) noexcept nogil:
    # Forgets the best so far, as when the model has changed.
    cdef bint improved
    copy(s.trial, prototypes, size_of(s))
    s.least.n_iter = 0
    return attempt(s, &improved)


cdef int visit_for_ranking(Tile* tile, const Sweep* sweep) noexcept nogil:
    cdef const Ranking* ranking = <const Ranking*> sweep.extra
    cdef Py_ssize_t c = sweep.model.n_clusters, r, k
    cdef real* labels = ranking.labels + tile.first
    cdef real* nearest = ranking.nearest + tile.first
    cdef real* second = ranking.second + tile.first
    cdef real cap = sweep.model.noise if sweep.model.noise > 0 else REAL_HUGE
    cdef double* totals = tile.sums + MASS
    cdef double weight
    sweep.geometry.measure(tile, sweep)
    rank_clusters(tile, c, labels, nearest, second)
    if sweep.model.metric.likelihood:
        rank_by_density(tile, sweep, labels, nearest, second)
    for r in range(ROWS):
        if nearest[r] > cap:
            labels[r], nearest[r] = -1, cap
        second[r], weight = min(second[r], cap), tile.row_weights[r]
        k = c if labels[r] < 0 else <Py_ssize_t> labels[r]
        totals[k] += weight
        totals[(c + 1) + k] += weight * nearest[r]
        if sweep.rule.add_losses == NULL:
            totals[2 * (c + 1) + k] += weight * (second[r] - nearest[r])
    if sweep.rule.add_losses != NULL:
        sweep.rule.add_losses(tile, sweep.model, second, totals + 2 * (c + 1))
    return OK


cdef int rank_rows(Search* s, const double* prototypes) noexcept nogil:
    cdef Ranking* ranking = &s.ranking
    cdef Py_ssize_t count = s.model.n_clusters + 1
    cdef Sweep sweep = new_sweep(&s.data, &s.model, prototypes, visit_for_ranking, ranking)
    sweep.sums, sweep.n_sums, sweep.sums_width = ranking.sums, 1, MASS + 3 * count
    ranking.masses = ranking.sums + MASS
    ranking.costs, ranking.losses = ranking.masses + count, ranking.masses + 2 * count
    s.ranked = prototypes == s.best
    return run_sweep(&sweep, s.seeder.runner)


cdef int rank_best(Search* s) noexcept nogil:
    return OK if s.ranked else rank_rows(s, s.best)
