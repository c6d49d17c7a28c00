# The stages of the search, on a sketch. Hard clusters come first, on a coarse sample of its rows.
# They show which rows are outliers and how high m may be. The search at that m uses all its rows.

cdef struct Stages:
    Search coarse, fine  # without the outliers, once those are known
    Search whole  # the fine rows, outliers included, if there is a noise cluster
    Py_ssize_t n_features  # of the rows that the sketch stands for
    bint is_thorough
    const Options* options
    Model* model  # gets what is chosen
    Reference reference
    void* coarse_rows
    void* fine_rows


cdef int subsample(
    Data* data, const Model* model, Py_ssize_t count, uint64_t seed, void** memory, Runner* runner
) noexcept nogil:
    # Replaces a sketch's rows by a contiguous sample of about so many, if that saves a third.
    cdef Py_ssize_t d = model.n_features, capacity = 3 * count, i
    if data.n_rows < 1.5 * count or data.selection != NULL or model.metric.indexed:
        return OK
    cdef double* weights = new_doubles(2.0 * capacity + <double> padded_rows(capacity) * d)
    memory[0] = weights
    if weights == NULL:
        return NO_MEMORY
    cdef Sample sample = Sample(<Py_ssize_t*> (weights + capacity), weights, 0, capacity)
    cdef real* cells = <real*> (weights + 2 * capacity)
    cdef int status = draw_by_strata(data, model, seed, &sample, runner)
    if status != OK or sample.n_rows < model.n_clusters:
        return status
    data[0] = sampled(data, &sample)
    for i in range(padded_rows(sample.n_rows)):
        read_row(cells + i * d, data, i if i < sample.n_rows else 0)
    data.X, data.selection = real_matrix(cells, padded_rows(sample.n_rows), d, True), NULL
    return OK


cdef int open_stages(
    Stages* stages, const Source* source, Model* model, const Options* options,
    const Findings* findings, Runner* runner,
) noexcept nogil:
    # Whatever the status, the caller closes them.
    cdef Py_ssize_t c = model.n_clusters
    cdef Py_ssize_t most = count_pieces(model) if model.metric.shaped else c + DEEPEST_BREATH
    cdef Py_ssize_t n_coarse = max(1000, 60 * c)
    cdef uint64_t seed = options.seed
    cdef Data rows = source.data[0]
    memset(stages, 0, sizeof(Stages))
    stages.options, stages.model, stages.n_features = options, model, findings.n_features
    stages.is_thorough = findings.is_thorough
    stages.reference.prototypes = new_prototypes(model)
    if stages.reference.prototypes == NULL:
        return NO_MEMORY
    cdef Py_ssize_t n_fine = findings.n_rows // (1 if model.metric.means else 4)  # for medians
    cdef int status = subsample(&rows, model, n_fine, seed + 1, &stages.fine_rows, runner)
    status = status or open_search(&stages.fine, source, &rows, model, most, ~seed, runner)
    if status == OK and model.noise > 0:
        status = open_search(&stages.whole, source, &rows, model, c, 0, runner)
    if status != OK or not has_stages(options):
        return status
    status = subsample(&rows, model, n_coarse, seed + 2, &stages.coarse_rows, runner)
    status = status or open_search(&stages.coarse, source, &rows, model, most, seed, runner)
    stages.fine.resolution = fmax(stages.fine.resolution, fmin(options.tol, 0.01))
    stages.coarse.resolution = stages.fine.resolution
    return status


cdef inline bint has_stages(const Options* options) noexcept nogil:
    return options.start == SEARCH or options.choose_m or options.choose_noise


cdef void close_stages(Stages* stages) noexcept nogil:
    close_search(&stages.coarse)
    close_search(&stages.fine)
    close_search(&stages.whole)
    release(stages.reference.prototypes)
    release(stages.coarse_rows)
    release(stages.fine_rows)


cdef bint is_resolved(const Search* s) noexcept nogil:
    # Whether float32 can tell most rows from their nearest centre. Call on a fresh ranking.
    cdef Py_ssize_t d = s.model.n_features, n_blurred = 0, n_seen = min(s.data.n_rows, 200), i, f
    cdef double length, value
    if s.data.selection != NULL or s.model.metric.indexed:
        return True
    for i in range(n_seen):
        length = 0
        for f in range(d):
            value = (<const real*> cell(&s.data.X, i, f))[0]
            length += value * value if value == value else 0
        length *= 1e-5
        n_blurred += not s.ranking.nearest[i] > (length if s.model.metric.squared else sqrt(length))
    return 2 * n_blurred <= n_seen


cdef int find_hard_clusters(Stages* stages, Findings* findings) noexcept nogil:
    cdef Search* s = &stages.coarse
    cdef const Model* model = stages.model
    cdef bint noisy = stages.whole.best != NULL
    cdef int status
    s.model = round_model(model, model.n_clusters)
    s.model.noise = 0
    if stages.options.choose_noise or (noisy and model.metric.shaped):
        status = search_among_outliers(s, stages.n_features)
    elif noisy:
        status = search_capped(s, model.noise)
    else:
        status = seed_trial(s) or start_from(s, s.trial)
        status = status or improve(s, 2, 2)
    if status == OK and noisy:
        stages.fine.model = s.model
        status = drop_outliers(&stages.fine, s.best)
        status = status or drop_outliers(s, s.best) or start_from(s, s.best)
    status = status or rank_rows(s, s.best)
    findings.unresolved = status == OK and not is_resolved(s)
    if status == OK and model.metric.shaped and not findings.unresolved:
        status = search_shapes(s, model)
    copy(stages.reference.prototypes, s.best, size_of(s))
    stages.reference.spread = s.least.spread
    return status


cdef int search_at_m(Stages* stages, double effort) noexcept nogil:
    # An optimum that is found twice gets only a last look, unless more would cost little.
    cdef Search* s = &stages.fine
    if not moves_smoothly(&s.model) or s.model.metric.shaped:  # whose steps cost far more
        effort /= 2
    cdef int status = restart(s, &stages.coarse, 3 * effort)
    if s.confirmed and effort <= 1 and not stages.is_thorough:
        return status or improve(s, 0, 2 * effort)
    return status or improve(s, effort, 4 * effort)


cdef int admit_outliers(Stages* stages, bint* passed) noexcept nogil:
    # Outliers still pull a little, and at a high m that can draw centres out of their clusters.
    # Then more than a twentieth of the members become outliers.
    cdef Search* s = &stages.whole
    if s.best == NULL:
        return OK
    cdef int status = OK
    s.model = stages.fine.model
    copy(s.best, stages.fine.best, size_of(s))
    if stages.options.choose_noise:
        status = find_noise_distance(  # from the hard clusters, so that m does not move it
            s, stages.reference.prototypes, stages.n_features, &stages.model.noise
        )
    s.model.noise = stages.model.noise
    if status != OK or not stages.options.choose_m:
        return status
    cdef Py_ssize_t c = s.model.n_clusters, k
    status = rank_rows(s, s.best)
    cdef double allowed = s.ranking.masses[c]
    for k in range(c):
        allowed += 0.05 * s.ranking.masses[k]
    status = status or start_from(s, s.best) or rank_best(s)
    passed[0] = s.ranking.masses[c] <= allowed
    return status


cdef int try_m(Stages* stages, double effort, bint* passed) noexcept nogil:
    # On the fine rows, from what passed on the coarse ones. A better optimum must survive too.
    cdef Search* s = &stages.fine
    cdef bint last = not may_step_down(&stages.coarse.model)
    s.model = stages.coarse.model
    cdef int status = start_from(s, stages.coarse.best)
    status = status or best_survives(s, &stages.reference, passed)
    if status != OK or not (passed[0] or last):
        return status
    cdef Outcome first = s.least
    status = search_at_m(stages, effort)
    if status == OK and excess(s.least.objective, &first) < 0:
        status = best_survives(s, &stages.reference, passed)
    if status != OK or not (passed[0] or last):
        return status
    return admit_outliers(stages, passed)


cdef int find_fuzzy_clusters(Stages* stages) noexcept nogil:
    cdef const Options* options = stages.options
    cdef const Reference* reference = &stages.reference
    cdef double effort = options.effort if options.start == SEARCH else 0
    cdef Model model = stages.model[0]
    cdef Search* s = &stages.fine if not options.choose_m else &stages.coarse
    cdef bint passed = False
    cdef int status
    if options.choose_noise:  # Moves at m would give up the small clusters that were just found.
        effort = 0
    model.noise, model.medoids = 0, False
    s.model = model
    if not options.choose_m:
        status = start_from(s, reference.prototypes) or search_at_m(stages, effort)
        return status or admit_outliers(stages, &passed)
    if model.metric.shaped:  # At a high m their best optimum is often not the hard clusters'.
        effort = 0
    set_m(&s.model, 2, reference.spread)
    s.slack = 0.1 if stages.coarse_rows != NULL else 0
    while True:
        status = choose_m(s, reference) or try_m(stages, effort, &passed)
        if status != OK or passed or not step_down(&s.model, reference.spread):
            return status


cdef int draw_start(Search* s, const Model* model, Start start, double* prototypes) noexcept nogil:
    s.model = round_model(model, model.n_clusters)
    s.model.m = model.m
    cdef int status
    if start == RANDOM_MEMBERSHIPS and not sits_on_rows(model):
        status = seed_from_random_memberships(&s.seeder, prototypes)
    else:  # One hard step, since a centre exactly on a row is stuck there when m is large.
        status = seed_centers(&s.seeder, prototypes, model.n_clusters)
        if status == OK and not model.metric.indexed:
            status = hard_step(&s.data, &s.model, prototypes, NULL, s.seeder.runner)
    give_round_shapes(model, prototypes)
    return status


cdef void append_history(Findings* findings, const Search* s, double offset) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(min(s.n_history, SEARCH_HISTORY - findings.n_history)):
        findings.history[findings.n_history] = offset + excess(s.history[i], &s.least)
        findings.n_history += 1


cdef int run_stages(Stages* stages, double* prototypes, Findings* findings) noexcept nogil:
    cdef const Options* options = stages.options
    cdef Model* model = stages.model
    cdef Search* s = &stages.fine
    cdef int status = find_hard_clusters(stages, findings)
    if status != OK or findings.unresolved:
        return status
    status = find_fuzzy_clusters(stages)
    if status != OK:
        return status
    model.m, model.softness, findings.spread = s.model.m, s.model.softness, stages.reference.spread
    copy(prototypes, s.best, size_of(s))
    findings.n_history = 0
    if options.choose_m:  # The descent began on the coarse rows, and is drawn to the same scale.
        append_history(findings, &stages.coarse, excess(s.history[0], &s.least))
    append_history(findings, s, 0)
    if options.choose_membership_weight:
        status = choose_membership_weight(&stages.coarse, model, prototypes)
    if options.choose_m and model.m < 2 and has_null(model, &s.data):
        status = status or look_for_structure(
            &stages.coarse, stages.reference.prototypes,
            min(s.data.n_rows, <Py_ssize_t> ROWS_FOR_AXES), stages.n_features,
            &findings.structureless,
        )
    return status


cdef int search(
    const Source* source, Model* model, const Options* options, double* prototypes,
    Findings* findings, Runner* runner,
) noexcept nogil:
    # Sets starting prototypes, and whatever the options leave open in the model.
    cdef Stages stages
    cdef int status = open_stages(&stages, source, model, options, findings, runner)
    findings.unresolved = findings.structureless = False
    if status == OK and has_stages(options):
        status = run_stages(&stages, prototypes, findings)
    if status == OK and (options.start == KMEANS_PLUS_PLUS or options.start == RANDOM_MEMBERSHIPS):
        status = draw_start(&stages.fine, model, options.start, prototypes)
        if status == OK and options.start == KMEANS_PLUS_PLUS and not model.metric.shaped:
            status = rank_rows(&stages.fine, prototypes)
            findings.unresolved |= not is_resolved(&stages.fine)
    close_stages(&stages)
    return status
