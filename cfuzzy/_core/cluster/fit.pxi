# A whole fit, for Python and for C: scan the rows, choose a frame, search a sketch of a sample,
# and descend on all rows.

cdef enum:
    # After so many steps a fit that only creeps may stop. A search has made most of them already.
    STEPS_AFTER_SEARCH = 6
    STEPS_FROM_START = 100


cdef struct Fit:
    const Kernels* both
    const Source* source
    Model* model
    const Options* options
    Fitted* out
    Runner* runner
    Problem problem
    Data sample  # drawn when first needed
    void* sample_memory


cdef Py_ssize_t rows_to_search(const Fit* f) noexcept nogil:
    # More rows tell close optima apart, and large data can afford them.
    cdef double count = fmax(8000, 100 * f.model.n_clusters)
    if f.model.metric.indexed:  # whose pass costs the square of this
        count = fmax(350, 35 * f.model.n_clusters)
    elif f.source.data != NULL:
        count = fmax(count, fmin(f.source.data.n_rows / 8, 32_000))
    return <Py_ssize_t> (count * fmax(f.options.effort, 1))


cdef int get_sample(Fit* f) noexcept nogil:
    # Up to three times as many rows are taken whole, so that their order and repeats do not matter.
    cdef const Source* source = f.source
    cdef Py_ssize_t capacity = 3 * rows_to_search(f)
    if f.sample.X.data != NULL:
        return OK
    if source.data == NULL:
        return source.sample(source.context, f.model, capacity, &f.sample)
    capacity = min(capacity, source.data.n_rows)
    cdef double* weights = new_doubles(2.0 * capacity)
    if weights == NULL:
        return NO_MEMORY
    cdef Sample sample = Sample(<Py_ssize_t*> (weights + capacity), weights, 0, capacity)
    cdef int status = draw_sample(source.data, f.model, f.options.seed, &sample, f.runner)
    f.sample, f.sample_memory = sampled(source.data, &sample), weights
    return status


cdef int check_distinct_rows(Fit* f) noexcept nogil:
    cdef Py_ssize_t c = f.model.n_clusters
    cdef Sample first = Sample(<Py_ssize_t*> f.out.order, f.out.reaches, 0, c)
    cdef Data rows
    cdef int status
    if f.options.start != GIVEN_CENTERS:
        status = get_sample(f)
        f.out.culprit = f.sample.n_rows
    elif f.source.data == NULL:
        status = f.source.sample(f.source.context, f.model, -c, &rows)
        f.out.culprit = rows.n_rows
    else:
        status = distinct_rows(f.source.data, f.model, &first, f.runner)
        f.out.culprit = first.n_rows
    return TOO_FEW_ROWS if status == OK and f.out.culprit < c else status


cdef int search_sketch(Fit* f, const Options* options, double* prototypes) noexcept nogil:
    cdef Model* model = f.model
    cdef Findings* findings = &f.out.findings
    cdef Source source = f.source[0]
    cdef Sketch sketch
    cdef int status = open_sketch(&sketch, &f.sample, model, f.runner)
    cdef double* found = NULL
    if status == OK:
        source.data, found = &sketch.data, new_prototypes(&sketch.model)
        status = NO_MEMORY if found == NULL else OK
    if status == OK:
        status = f.both[0].search(&source, &sketch.model, options, found, findings, f.runner)
    if status == OK and not findings.unresolved:
        lift(&sketch, &f.sample, model, found, prototypes)
        rescale_distances(&sketch.model, sketch.unit)
        findings.spread *= sketch.unit
        model.membership_weight = sketch.model.membership_weight
        if options.choose_m:
            set_m(model, sketch.model.m, findings.spread)
        if options.choose_noise:
            model.noise = sketch.model.noise
    release(found)
    close_sketch(&sketch)
    return status


cdef Py_ssize_t count_varying_columns(const Fit* f) noexcept nogil:
    cdef Py_ssize_t d = f.model.n_features, count = 0, j
    for j in range(d):
        count += f.out.bounds[j] < f.out.bounds[d + j]
    return max(count, 1)


cdef int search_sample(Fit* f, double* prototypes) noexcept nogil:
    cdef Source source = f.source[0]
    cdef Options options = f.options[0]
    cdef int status = get_sample(f)
    if options.start == SEARCH and options.effort == 0:
        options.start = KMEANS_PLUS_PLUS
    f.out.findings.n_features, f.out.findings.n_rows = count_varying_columns(f), rows_to_search(f)
    f.out.findings.is_thorough = source.data == NULL or source.data.n_rows > 6 * f.sample.n_rows
    status = status or search_sketch(f, &options, prototypes)
    if status == OK and f.out.findings.unresolved:
        source.data = &f.sample
        status = search(&source, f.model, &options, prototypes, &f.out.findings, f.runner)
    if options.start != SEARCH or options.possibilistic:
        f.out.findings.n_history = 0
    return status


cdef int start_from_given(Fit* f) noexcept nogil:
    cdef Model* model = f.model
    cdef double* prototypes = f.out.prototypes
    cdef double* unused = NULL
    cdef int status = OK
    if f.options.choose_m or f.options.choose_noise:
        unused = new_prototypes(model)
        status = NO_MEMORY if unused == NULL else search_sample(f, unused)
        release(unused)
    if model.metric.spherical:
        constrain_to_sphere(model, prototypes)
    # With tol=0 the centres are obeyed as given.
    if f.options.tol > 0 and order_centers(model, prototypes, center_width(model), f.out.order):
        status = status or get_sample(f)
        status = status or separate_twins(&f.sample, model, f.options.seed, prototypes, f.runner)
    give_round_shapes(model, prototypes)
    return status


cdef int choose_start(Fit* f) noexcept nogil:
    cdef Model* model = f.model
    if f.options.start == GIVEN_CENTERS:
        return start_from_given(f)
    cdef int status = search_sample(f, f.out.prototypes)
    if status == OK and model.medoids and not model.metric.indexed:
        status = place_on_rows(&f.sample, model, f.out.prototypes, f.runner)
    if status == OK and sits_on_rows(model) and f.options.start == SEARCH:
        f.out.findings.n_history = 0
        status = swap_medoids(&f.sample, model[0], f.out.prototypes, f.runner)
    return status


cdef int descend_on_all_rows(Fit* f) noexcept nogil:
    # From a start of the user's, long steps wait until the textbook's have picked their optimum.
    cdef const Options* options = f.options
    cdef bint searched = options.start == SEARCH and options.effort > 0
    cdef double work = <double> f.sample.n_rows * f.model.n_clusters * prototype_width(f.model)
    cdef Stopping stopping = Stopping(options.max_iter, options.tol, 0, 0, STEPS_FROM_START, True)
    if searched:
        stopping.least_iter = <Py_ssize_t> fmax(STEPS_AFTER_SEARCH, CHEAP_WORK / work)
    if options.accelerate:
        stopping.accelerate_below = INFINITY if searched else 0.01
        stopping.least_gain = 10 * options.tol if options.tol >= 1e-6 else 0
    free(f.out.outcome.history)
    cdef int status = solve_problem(&f.problem, &stopping, f.out.prototypes, &f.out.outcome)
    f.out.n_merged = 0
    if status != OK or options.tol == 0:
        return status
    return get_sample(f) or count_merged(
        &f.sample, f.model, f.out.prototypes, 0.1, &f.out.n_merged, f.runner
    )


cdef int check_distances(Fit* f) noexcept nogil:
    # More distinct rows cannot lie on centres than there are centres, unless distances vanished.
    cdef double tiny = 1e-35 if sizeof(real) == 4 else 1e-300
    cdef Py_ssize_t n_on_centers = 0, i
    cdef Assignment out = no_assignment()
    if f.out.outcome.spread > tiny or f.model.missing or f.model.metric.code != EUCLIDEAN:
        return OK
    cdef int status = get_sample(f)
    if status != OK or f.sample.scaling.standardizes_rows:
        return status
    out.nearest = new_doubles(f.sample.n_rows)
    if out.nearest == NULL:
        return NO_MEMORY
    status = assign(&f.sample, f.model, f.out.prototypes, &out, f.runner)
    for i in range(f.sample.n_rows):
        n_on_centers += status == OK and out.nearest[i] < tiny
    release(out.nearest)
    return RANGE_TOO_WIDE if n_on_centers > f.model.n_clusters else status


cdef int descend_fuzzy(Fit* f, double* start) noexcept nogil:
    cdef Model* model = f.model
    cdef Metric metric = model.metric
    cdef double noise = model.noise
    cdef Py_ssize_t size = model.n_clusters * prototype_width(model)
    cdef int status = OK
    if metric.likelihood and f.options.start != SEARCH:  # Free volumes need a good start.
        model.metric = metric_of(MAHALANOBIS)
        status = descend_on_all_rows(f)
        model.metric, model.logarithmic = metric, False
    if noise > 0 and f.options.start == RANDOM_MEMBERSHIPS:  # At the mean, all rows are outliers.
        model.noise = 0
        status = descend_on_all_rows(f)
        model.noise, model.logarithmic = noise, False
    copy(start, f.out.prototypes, size)
    status = status or descend_on_all_rows(f) or check_distances(f)
    # A sample can show structure that the whole data lack, and so allow too high an m.
    while status == OK and f.out.n_merged and f.out.outcome.converged and f.options.choose_m:
        if f.options.start == GIVEN_CENTERS or not step_down(model, f.out.findings.spread):
            break
        f.out.findings.n_history = 0
        copy(f.out.prototypes, start, size)
        status = descend_on_all_rows(f)
    return status


cdef int descend_possibilistic(Fit* f, double* fuzzy) noexcept nogil:
    cdef Py_ssize_t size = f.model.n_clusters * prototype_width(f.model)
    cdef int status = find_reaches(&f.problem, f.out.prototypes, f.out.reaches)
    copy(fuzzy, f.out.prototypes, size)
    while True:
        status = status or descend_on_all_rows(f)
        if status != OK or not f.options.choose_membership_weight:
            return status
        if keep_their_gaps(&f.sample, f.model, fuzzy, f.out.prototypes):
            return OK
        if not raise_membership_weight(f.model):
            return OK
        copy(f.out.prototypes, fuzzy, size)


cdef int compare_centers(const double* a, const double* b, Py_ssize_t d) noexcept nogil:
    cdef Py_ssize_t f
    for f in range(d):
        if a[f] != b[f]:
            return -1 if a[f] < b[f] else 1
    return 0


cdef bint order_centers(
    const Model* model, const double* centers, Py_ssize_t width, Py_ssize_t* order
) noexcept nogil:
    # Shell's sort, by the first feature and then by the next. Returns whether any two are equal.
    cdef Py_ssize_t c = model.n_clusters, d = center_width(model), gap = c, i, j
    for i in range(c):
        order[i] = i
    while gap > 1:
        gap = (gap + 1) // 3
        for i in range(gap, c):
            j = i
            while j >= gap and compare_centers(
                centers + order[j - gap] * width, centers + order[j] * width, d
            ) > 0:
                order[j - gap], order[j] = order[j], order[j - gap]
                j -= gap
    for i in range(1, c):
        if compare_centers(centers + order[i - 1] * width, centers + order[i] * width, d) == 0:
            return True
    return False


cdef void sort_clusters(Fit* f, double* spare) noexcept nogil:
    # By centre, so that labels do not depend on the seed.
    cdef Py_ssize_t c = f.model.n_clusters, width = prototype_width(f.model), k
    order_centers(f.model, f.out.prototypes, width, f.out.order)
    copy(spare, f.out.prototypes, c * width)
    for k in range(c):
        copy(f.out.prototypes + k * width, spare + f.out.order[k] * width, width)
    if f.model.reaches != NULL:
        copy(spare, f.out.reaches, c)
        for k in range(c):
            f.out.reaches[k] = spare[f.out.order[k]]


cdef int run_fit(Fit* f, double* spare) noexcept nogil:
    cdef int status = check_distinct_rows(f)
    if status == OK and f.model.metric.shaped:
        status = get_sample(f) or find_resolutions(
            &f.sample, f.model, f.out.bounds, f.out.floors, f.runner
        )
        f.model.floors = f.out.floors
    status = status or choose_start(f) or descend_fuzzy(f, spare)
    if status == OK and f.options.possibilistic:
        status = descend_possibilistic(f, spare)
    if status == OK and f.options.start != GIVEN_CENTERS:
        sort_clusters(f, spare)
    return status


cdef int fit_in_frame(
    const Kernels* both, const Source* source, Model* model, const Options* options, Fitted* out,
    Runner* runner,
) noexcept nogil:
    cdef Fit f
    memset(&f, 0, sizeof(Fit))
    f.both, f.source, f.model, f.options = both, source, model, options
    f.out, f.runner = out, runner
    f.problem = new_problem(source, model, runner)
    cdef double* spare = new_prototypes(model)
    cdef int status = NO_MEMORY if spare == NULL else run_fit(&f, spare)
    release(spare)
    release(f.sample_memory)
    release(f.problem.step.cache)
    return status


cdef int scan_source(
    const Kernels* both, const Source* source, const Model* model, double* bounds,
    double* heaviest, Runner* runner,
) noexcept nogil:
    cdef const Data* data = source.data
    cdef Py_ssize_t d = model.n_features, i
    if data == NULL:
        return source.scan(source.context, bounds, heaviest)
    heaviest[0] = 1 if data.weights.data == NULL else 0
    if data.weights.data != NULL:
        for i in range(data.n_rows):
            heaviest[0] = max(heaviest[0], row_weight(data, i))
    cdef const Kernels* kernels = kernels_for(both, model, data)
    cdef int status = kernels.scan(data, model.missing, bounds, bounds + d, runner)
    for i in range(d):
        if status == OK and model.metric.indexed and bounds[i] < 0:
            return BAD_VALUE
    return status


cdef void enter_given_centers(Model* model, double* centers) noexcept nogil:
    cdef Py_ssize_t i
    if model.metric.indexed:
        return
    for i in range(model.n_clusters * model.n_features):
        centers[i] = into_frame(&model.frame, centers[i], i % model.n_features)
        if fabs(centers[i]) > ldexp(1, 50) and not model.metric.spherical:
            model.single = False  # Distances to it could leave the range of float32.


cdef int fit(
    const Kernels* both, const Source* source, Model* model, const Options* options, Fitted* out,
    Runner* runner,
) noexcept nogil:
    # On entry the model's noise and softness are in the data's units, and it has no frame.
    cdef Py_ssize_t d = model.n_features, f
    cdef double heaviest
    memset(&out.outcome, 0, sizeof(Outcome))
    memset(&out.findings, 0, sizeof(Findings))
    cdef int status = scan_source(both, source, model, out.bounds, &heaviest, runner)
    if status != OK:
        return status
    if heaviest == 0:
        return NO_WEIGHT
    for f in range(d):
        if out.bounds[f] > out.bounds[d + f]:
            out.culprit = f
            return EMPTY_COLUMN
    choose_frame(model, out.bounds, out.bounds + d, heaviest, out.origin)
    if options.start == GIVEN_CENTERS:
        enter_given_centers(model, out.prototypes)
    if model.noise > 0 or options.choose_noise:  # Until it is chosen, the distance is endless.
        model.noise = distance_in_frame(model, model.noise or INFINITY)
    if rule_for(model).method.soft_distance and not options.choose_m:
        model.softness = fmin(fmax(ldexp(model.softness, -distance_exponent(model)), 1e-300), 1e300)
    cdef const Kernels* kernels = kernels_for(both, model, source.data)
    return kernels.fit_in_frame(both, source, model, options, out, runner)
