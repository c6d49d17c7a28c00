# A whole fit, in the stages of cfuzzy/cluster/_fitting.py and by the rules of cluster/policy.pxd.

cdef struct Fit:
    Job job
    cfuzzy_options options
    cfuzzy_summary summary
    double spread
    Sample sample  # drawn when first needed
    double* start  # one allocation, which the next two and the sample share
    double* separations
    Py_ssize_t* order


cdef int check_options(const cfuzzy_options* options) noexcept nogil:
    return require(
        0 <= options.effort <= MAX_EFFORT
        and options.tol >= 0 and isfinite(options.tol)
        and options.max_iter > 0
        and 0 <= options.init <= CFUZZY_INIT_GIVEN,
        CFUZZY_BAD_OPTION,
    )


cdef int allocate_fit(Fit* fit) noexcept nogil:
    cdef Py_ssize_t c = fit.job.model.n_clusters, size = c * fit.job.model.n_features
    cdef Py_ssize_t capacity = min(sample_capacity(c, fit.options.effort), fit.job.data.n_rows)
    fit.start = <double*> allocate(8.0 * size + 16.0 * c + 16.0 * capacity)
    if fit.start == NULL:
        return CFUZZY_NO_MEMORY
    fit.separations = fit.start + size
    fit.order = <Py_ssize_t*> (fit.separations + c + capacity)
    fit.sample = Sample(fit.order + c, fit.separations + c, 0, capacity)
    return CFUZZY_OK


cdef int choose_fit_frame(Fit* fit) noexcept nogil:
    cdef Job* job = &fit.job
    cdef bint given = fit.options.init == CFUZZY_INIT_GIVEN
    cdef int status = (bound_centers(job, False) if given else CFUZZY_OK) or bound_rows(job)
    if status == CFUZZY_OK:
        frame_bounds(job)
    if status == CFUZZY_OK and given:
        read_centers(job)
        if overflows_single(job.prototypes, job.model.n_clusters * job.model.n_features):
            load_kernels(job, False)
    return status


cdef int get_sample(Fit* fit, Data* rows) noexcept nogil:
    cdef Job* job = &fit.job
    cdef int status = OK
    if fit.sample.n_rows == 0:
        status = job.kernels.draw_sample(&job.data, &job.model, fit.options.seed, &fit.sample, NULL)
    rows[0] = sampled(&job.data, &fit.sample)
    return reported(status)


cdef int check_distinct_rows(Fit* fit) noexcept nogil:
    cdef Job* job = &fit.job
    cdef Py_ssize_t c = job.model.n_clusters
    cdef Sample first = Sample(fit.order, fit.separations, 0, c)
    cdef Data sample
    if fit.options.init != CFUZZY_INIT_GIVEN:
        return get_sample(fit, &sample) or require(sample.n_rows >= c, CFUZZY_TOO_FEW_ROWS)
    return (
        reported(job.kernels.distinct_rows(&job.data, &job.model, &first, NULL))
        or require(first.n_rows == c, CFUZZY_TOO_FEW_ROWS)
    )


cdef int search(Fit* fit, Start start, double effort, double* prototypes) noexcept nogil:
    # Also sets an automatic m.
    cdef Strategy strategy = Strategy(start, fit.options.m == 0, effort, fit.options.seed)
    cdef Model model = fit.job.model
    cdef Data sample
    cdef int status = get_sample(fit, &sample) or reported(
        fit.job.kernels.search(&sample, NULL, &model, &strategy, prototypes, NULL)
    )
    fit.job.model.m = model.m
    return status


cdef int choose_start(Fit* fit) noexcept nogil:
    cdef Job* job = &fit.job
    cdef Py_ssize_t c = job.model.n_clusters, d = job.model.n_features
    memset(fit.start, 0, c * d * sizeof(double))
    if fit.options.init == CFUZZY_INIT_GIVEN:
        memcpy(fit.start, job.prototypes, c * d * sizeof(double))
        if fit.options.tol == 0 or not order_centers(fit.start, c, d, fit.order):
            if fit.options.m != 0:
                return CFUZZY_OK
            return search(fit, KMEANS_PLUS_PLUS, 0, job.prototypes)  # for its m alone
    return search(fit, <Start> fit.options.init, fit.options.effort, fit.start)


cdef int solve(Fit* fit) noexcept nogil:
    cdef Job* job = &fit.job
    cdef const cfuzzy_options* options = &fit.options
    cdef Stopping stopping = Stopping(options.max_iter, options.tol, options.accelerate != 0)
    cdef Outcome outcome
    memcpy(job.prototypes, fit.start, job.model.n_clusters * job.model.n_features * sizeof(double))
    cdef int status = job.kernels.solve(
        &job.data, NULL, &job.model, &stopping, job.prototypes, &outcome, NULL
    )
    free(outcome.history)
    fit.spread = outcome.spread
    fit.summary = cfuzzy_summary(
        m=job.model.m,
        objective=unscaled(outcome.objective, objective_exponent(&job.model)),
        radius=sqrt(outcome.spread) / job.model.frame.scale,
        n_iter=outcome.n_iter,
        converged=outcome.converged,
        n_merged=0,
    )
    return reported(status) or count_merged_centers(fit)


cdef int count_merged_centers(Fit* fit) noexcept nogil:
    cdef Job* job = &fit.job
    cdef Data sample
    if job.model.n_clusters == 1 or fit.options.tol == 0:
        return CFUZZY_OK
    cdef int status = get_sample(fit, &sample) or reported(
        job.kernels.separation(&sample, &job.model, job.prototypes, fit.separations, NULL)
    )
    if status == CFUZZY_OK:
        fit.summary.n_merged = <int> count_merged(fit.separations, job.model.n_clusters)
    return status


cdef int check_distances(Fit* fit) noexcept nogil:
    # More distinct rows cannot lie on centres than there are centres, unless distances vanished.
    cdef Job* job = &fit.job
    cdef double tiny = vanishing_distance(job.single)
    cdef Py_ssize_t n_on_centers = 0, i
    cdef Assignment out
    cdef Data sample
    if fit.spread > tiny:
        return CFUZZY_OK
    memset(&out, 0, sizeof(Assignment))
    out.nearest = <double*> allocate(8.0 * fit.sample.capacity)
    cdef int status = (
        require(out.nearest != NULL, CFUZZY_NO_MEMORY)
        or get_sample(fit, &sample)
        or reported(job.kernels.assign(&sample, &job.model, job.prototypes, &out, NULL))
    )
    for i in range(sample.n_rows if status == CFUZZY_OK else 0):
        n_on_centers += out.nearest[i] < tiny
    release(out.nearest)
    return status or require(n_on_centers <= job.model.n_clusters, CFUZZY_RANGE_TOO_WIDE)


cdef int find_centers(Fit* fit) noexcept nogil:
    cdef Model* model = &fit.job.model
    cdef int status = (
        choose_fit_frame(fit) or check_distinct_rows(fit) or choose_start(fit) or solve(fit)
        or check_distances(fit)
    )
    while (
        status == CFUZZY_OK and fit.summary.n_merged and fit.options.m == 0
        and fit.summary.converged and fit.options.init != CFUZZY_INIT_GIVEN
        and lower_m(model.m) < model.m
    ):
        model.m = lower_m(model.m)
        status = solve(fit)
    if status == CFUZZY_OK:
        order_centers(fit.job.prototypes, model.n_clusters, model.n_features, fit.order)
        write_centers(&fit.job, NULL if fit.options.init == CFUZZY_INIT_GIVEN else fit.order)
    return status


cdef public int fcm "CF_TYPED(fcm)" (
    const real* x, const real* weights, ptrdiff_t n_rows, ptrdiff_t n_features,
    ptrdiff_t n_clusters, const cfuzzy_options* options, real* centers, real* memberships,
    ptrdiff_t* labels, cfuzzy_summary* summary,
) noexcept nogil:
    cdef Fit fit
    cdef Job* job = &fit.job
    fit.start = NULL
    if options == NULL:
        cfuzzy_default_options(&fit.options)
    else:
        fit.options = options[0]
    cdef int status = (
        open_job(job, x, weights, n_rows, n_features, centers, n_clusters, fit.options.m or 2)
        or check_options(&fit.options)
        or check_centers_output(job)
        or (CFUZZY_OK if memberships == NULL else check_memberships_output(job, memberships))
        or require(n_clusters <= n_rows, CFUZZY_TOO_FEW_ROWS)
        or allocate_fit(&fit)
        or find_centers(&fit)
    )
    if status == CFUZZY_OK and (memberships != NULL or labels != NULL):
        status = assign_rows(job, memberships, labels)
    if status == CFUZZY_OK and summary != NULL:
        summary[0] = fit.summary
    release(fit.start)
    release(job.prototypes)
    return (
        status
        or require(fit.summary.converged, CFUZZY_NOT_CONVERGED)
        or require(fit.summary.n_merged == 0, CFUZZY_MERGED_CENTERS)
    )
