# Alternates the two updates until the centres stand still. It sees the rows only through sums.

cdef enum:
    PACE_STEPS = 3  # steps over which the objective's pace is taken
    HORIZON = 40  # steps at that pace within which a search's attempt must catch up
    PLAIN_STEPS = 3  # shrinking steps before acceleration: sooner, it can settle on a saddle
    STALLED_STEPS = 8  # steps without progress that show that only rounding moves the centres


cdef struct Problem:
    const Data* data  # NULL if the source has the rows
    const Source* source
    Model* model
    Runner* runner
    Medians medians
    const Scaled* to_beat  # if set, give up once this objective is out of reach


cdef Problem new_problem(
    const Data* data, const Source* source, Model* model, Runner* runner
) noexcept nogil:
    return Problem(data, source, model, runner, Medians(data, NULL, NULL, NULL, NULL, NULL), NULL)


cdef void close_problem(Problem* problem) noexcept nogil:
    release(problem.medians.sorted_values)
    release(problem.medians.weights)


cdef int evaluate(Problem* problem, const double* prototypes, double* sums) noexcept nogil:
    cdef const Source* source = problem.source
    cdef Model* model = problem.model
    cdef int status
    if source != NULL and source.sums != NULL:
        status = source.sums(source.context, model, prototypes, sums)
    else:
        status = add_up(problem.data, model, prototypes, sums, problem.runner)
    if status == OK and underflowed(sums, model, model.n_clusters + 1):
        model.logarithmic = True
        return evaluate(problem, prototypes, sums)
    if status == OK and source != NULL and source.report != NULL:
        return source.report(source.context)
    return status


cdef int advance(Problem* problem, const double* sums, double* prototypes) noexcept nogil:
    # The prototypes that are best for the memberships behind these sums.
    cdef const Model* model = problem.model
    cdef Py_ssize_t k
    if model.metric == PRECOMPUTED:
        move_to_best_columns(problem.data, model, sums, prototypes)
        return OK
    if model.medoids:
        return move_to_nearest_rows(problem.data, model, sums, prototypes, problem.runner)
    if model.metric == MANHATTAN:
        return move_to_medians(&problem.medians, model, sums, prototypes, problem.runner)
    if has_shapes(model) and update_shapes(model, sums, prototypes) != OK:
        return NO_MEMORY
    for k in range(model.n_clusters):
        move_to_mean(prototypes + k * prototype_width(model), sums + k * sums_width(model), model)
    return OK


cdef int advance_once(
    const Data* data, const Model* model, const double* sums, double* prototypes, Runner* runner
) noexcept nogil:
    cdef Problem problem = new_problem(data, NULL, <Model*> model, runner)
    cdef int status = advance(&problem, sums, prototypes)
    close_problem(&problem)
    return status


cdef inline Scaled mass_of(const double* sums, const Model* model, Py_ssize_t k) noexcept nogil:
    return Scaled(sums[k * sums_width(model) + MASS], sums[k * sums_width(model) + EXPONENT])


cdef double quotient(Scaled a, Scaled b) noexcept nogil:
    if a.value == 0 or b.value == 0 or a.exponent == b.exponent:
        return 1 if a.value == b.value else a.value / b.value
    return a.value / b.value * exp2(a.exponent - b.exponent)


cdef double spread_of(
    const double* sums, const Model* model, const double* prototypes
) noexcept nogil:
    # J / Σw·uᵐ. Unlike the total variance, one far outlier does not inflate it.
    cdef Scaled objective = mass_of(sums, model, model.n_clusters)
    cdef Py_ssize_t width = prototype_width(model), k
    cdef double total = 0
    if model.metric == GATH_GEVA:
        for k in range(model.n_clusters):
            total += prototypes[(k + 1) * width - 1] * pow(prototypes[(k + 1) * width - 2], 2)
        return total * model.n_features
    if objective.value == 0:
        return 0
    for k in range(model.n_clusters):
        total += quotient(mass_of(sums, model, k), objective)
    return 1 / total if total > 0 else 0


cdef double largest_shift(
    const double* old, const double* new, const Model* model, double rounding
) noexcept nogil:
    # Less what rounding alone could cause, for a centre of that size.
    cdef Py_ssize_t d = center_width(model), width = prototype_width(model), k
    cdef double largest = 0, shift
    for k in range(model.n_clusters):
        shift = sqrt(squared_gap(old + k * width, new + k * width, d))
        largest = fmax(largest, shift - rounding * sqrt(dot(old + k * width, old + k * width, d)))
    return largest


cdef bint huddled(const double* prototypes, const Model* model, double radius) noexcept nogil:
    # Whether all centres are at one spot. There steps are tiny even if they are about to grow.
    cdef Py_ssize_t d = center_width(model), k
    for k in range(1, model.n_clusters):
        if not sqrt(squared_gap(prototypes, prototypes + k * d, d)) < 1e-4 * radius:
            return False
    return model.n_clusters > 1 and not has_shapes(model)


cdef inline bint sits_on_rows(const Model* model) noexcept nogil:
    return model.medoids or model.metric == PRECOMPUTED


cdef inline bint takes_means(const Model* model) noexcept nogil:
    return not sits_on_rows(model) and model.metric != MANHATTAN


cdef int record(Outcome* outcome) noexcept nogil:
    cdef Py_ssize_t n = outcome.n_iter
    cdef void* grown
    if n & (n - 1) == 0:
        grown = realloc(outcome.history, 2 * max(n, 16) * sizeof(Scaled))
        if grown == NULL:
            return NO_MEMORY
        outcome.history = <Scaled*> grown
    outcome.history[n] = outcome.objective
    outcome.n_iter += 1
    return OK


cdef bint out_of_reach(const Outcome* outcome, const Scaled* target) noexcept nogil:
    # At the pace of the last few steps, which mostly slows.
    cdef Py_ssize_t n = outcome.n_iter
    if target == NULL or n <= PACE_STEPS:
        return False
    cdef double gap = 1 - quotient(target[0], outcome.objective)
    cdef double gain = quotient(outcome.history[n - 1 - PACE_STEPS], outcome.objective) - 1
    return gap > HORIZON * gain / PACE_STEPS


cdef int iterate(
    Problem* problem, const Stopping* stopping, double* current, Outcome* outcome, double* memory
) noexcept nogil:
    # `current` is always a point whose objective is known, and `image` its textbook successor.
    cdef const Model* model = problem.model
    cdef Py_ssize_t c = model.n_clusters, size = c * prototype_width(model), k
    cdef double* image = memory
    cdef double* proposal = image + size
    cdef double* sums = proposal + size
    cdef Anderson anderson
    anderson.size, anderson.n_seen, anderson.memory = size, 0, sums + (c + 1) * sums_width(model)
    cdef bint may_accelerate = stopping.accelerate and takes_means(model) and not has_shapes(model)
    cdef bint started = False, accelerating = False, extrapolated = False, settled, doubtful
    cdef Py_ssize_t n_shrinking = 0, n_stalled = 0, n_coasting = 0
    cdef double rounding = REAL_EPSILON * takes_means(model)
    cdef double jitter = 8 * REAL_EPSILON * fmax(model.m, 2), change = 0
    cdef double shift = 0, last_shift = INFINITY, least_shift = INFINITY, radius = 0
    cdef Scaled objective
    cdef int status
    memcpy(proposal, current, size * sizeof(double))
    while True:
        status = evaluate(problem, proposal, sums)
        if status != OK:
            return status
        objective = mass_of(sums, model, c)
        if started:
            change = quotient(objective, outcome.objective) - 1
        if extrapolated and not change <= jitter:
            # The objective rose: drop the step and what led to it.
            anderson.n_seen = n_shrinking = n_coasting = 0
            accelerating = extrapolated = False
        else:
            if not 0 < change <= jitter:  # A rise within rounding is no news.
                outcome.objective = objective
            memcpy(current, proposal, size * sizeof(double))
            memcpy(image, proposal, size * sizeof(double))
            outcome.spread = spread_of(sums, model, current)
            status = advance(problem, sums, image)
            radius = sqrt(outcome.spread) * takes_means(model)
            shift = largest_shift(current, image, model, rounding)
            n_shrinking = n_shrinking + 1 if shift < last_shift else 0
            n_stalled = 0 if shift < least_shift else n_stalled + 1
            last_shift, least_shift = shift, fmin(shift, least_shift)
            doubtful = shift > 0 and n_shrinking < 2 * PLAIN_STEPS and huddled(image, model, radius)
            settled = (shift <= stopping.tol * radius and not doubtful) or (
                n_stalled >= STALLED_STEPS and
                largest_shift(current, image, model, 32 * rounding) <= 8 * jitter * radius
            )
            if has_shapes(model):  # Shapes can still turn while the centres stand still.
                settled = settled and fabs(change) <= fmax(stopping.tol, jitter)
            outcome.converged = settled and started and stopping.tol > 0
            if may_accelerate:
                remember(&anderson, current, image)
                if n_shrinking >= PLAIN_STEPS and shift < 0.03 * radius and not doubtful:
                    accelerating = True
        if started:
            status = status or record(outcome)
        if status != OK or outcome.converged or outcome.n_iter >= stopping.max_iter:
            return status
        if out_of_reach(outcome, problem.to_beat):
            return OK
        started = True
        memcpy(proposal, image, size * sizeof(double))
        extrapolated = accelerating and extrapolate(&anderson, proposal)
        if may_accelerate and not accelerating and shift < 0.01 * radius:
            extrapolated = coast(&anderson, proposal, n_coasting)
            n_coasting += 1
        for k in range(c if extrapolated and model.metric == COSINE else 0):
            make_unit(proposal + k * model.n_features, proposal + k * model.n_features,
                      model.n_features)


cdef int solve_problem(
    Problem* problem, const Stopping* stopping, double* prototypes, Outcome* outcome
) noexcept nogil:
    cdef const Model* model = problem.model
    cdef double size = model.n_clusters * prototype_width(model)
    cdef double n_copies = 2 if has_shapes(model) else 4 + 2 * DEPTH
    cdef double* memory = <double*> allocate(
        8 * (n_copies * size + (model.n_clusters + 1.0) * sums_width(model))
    )
    memset(outcome, 0, sizeof(Outcome))
    if memory == NULL:
        return NO_MEMORY
    cdef int status = iterate(problem, stopping, prototypes, outcome, memory)
    release(memory)
    return status


cdef int solve(
    const Data* data, const Source* source, Model* model, const Stopping* stopping,
    double* prototypes, Outcome* outcome, Runner* runner,
) noexcept nogil:
    cdef Problem problem = new_problem(data, source, model, runner)
    cdef int status = solve_problem(&problem, stopping, prototypes, outcome)
    close_problem(&problem)
    return status
