# Alternates the pass and the centre step until the centres stand still. It sees the rows only
# through sums.

cdef enum:
    PACE_STEPS = 3  # over which the objective's pace is taken
    HORIZON = 10  # steps at that pace within which a search's attempt must catch up
    STALLED_STEPS = 8  # without progress, which show that only rounding moves the centres
    SADDLE_STEPS = 6  # shrinking ones, before centres at one spot count as settled


cdef struct Problem:
    Source source
    Model* model
    Step step
    bint searching
    const Outcome* to_beat  # if set, give up once its objective is out of reach


# How the centres have been moving.
cdef struct Motion:
    double shift, radius  # the largest shift in the last step, and the clusters' radius
    double least_shift
    double earlier_shifts[PACE_STEPS]
    Py_ssize_t n_shrinking, n_stalled
    bint on_saddle


cdef Problem new_problem(const Source* source, Model* model, Runner* runner) noexcept nogil:
    # The caller releases problem.step.cache.
    return Problem(source[0], model, Step(source.data, model, runner, NULL), False, NULL)


cdef int evaluate(Problem* problem, const double* prototypes, double* sums) noexcept nogil:
    cdef const Source* source = &problem.source
    cdef Model* model = problem.model
    cdef int status
    if source.data == NULL:
        status = source.sums(source.context, model, prototypes, sums)
    else:
        status = add_up(source.data, model, prototypes, sums, problem.step.runner)
    if status == OK and underflowed(sums, model, model.n_clusters + 1):
        model.logarithmic = True
        return evaluate(problem, prototypes, sums)
    if status == OK and source.report != NULL:
        return source.report(source.context, problem.searching)
    return status


cdef int advance(Problem* problem, const double* sums, double* prototypes) noexcept nogil:
    cdef const Model* model = problem.model
    problem.step.model = model
    if model.medoids and model.metric.means:
        return move_medoids(&problem.step, sums, prototypes)
    return geometry_of(model.metric.code).advance(&problem.step, sums, prototypes)


cdef inline bint moves_smoothly(const Model* model) noexcept nogil:
    return model.metric.means and not model.medoids


cdef inline bint sits_on_rows(const Model* model) noexcept nogil:
    return model.medoids or model.metric.indexed


cdef inline Scaled sum_of(
    const double* sums, const Model* model, Py_ssize_t k, Py_ssize_t column
) noexcept nogil:
    return Scaled(sums[k * sums_width(model) + column], sums[k * sums_width(model) + EXPONENT])


cdef double quotient(Scaled a, Scaled b) noexcept nogil:
    if a.value == 0 or b.value == 0 or a.exponent == b.exponent:
        return 1 if a.value == b.value else a.value / b.value
    return a.value / b.value * exp2(a.exponent - b.exponent)


cdef double excess(Scaled objective, const Outcome* outcome) noexcept nogil:
    # How far an objective lies above the outcome's, as a share.
    if outcome.unit > 0:
        return (objective.value - outcome.objective.value) / outcome.unit
    return quotient(objective, outcome.objective) - 1


cdef void summarize(
    Outcome* outcome, const double* sums, const Model* model, const double* prototypes
) noexcept nogil:
    # The spread is Σ a·distance / Σ a. Unlike the total variance, one far row does not inflate it.
    cdef Py_ssize_t c = model.n_clusters, k
    cdef Scaled cost = sum_of(sums, model, c, MASS)
    cdef double total = 0
    outcome.spread = outcome.unit = 0
    if model.metric.likelihood:
        for k in range(c):
            total += sum_of(sums, model, k, MASS).value
        # A likelihood changes by n·d/2 times the share by which variances do.
        outcome.unit = total * max(count_varying(prototypes, model.n_features), 1) / 2
        outcome.spread = mean_variance(model, prototypes) * model.n_features
        return
    if model.scatter:
        cost = Scaled(0, 0)
        for k in range(c):
            cost.value += sum_of(sums, model, k, SCATTER).value
    for k in range(c):
        total += quotient(sum_of(sums, model, k, MASS), cost)
    if cost.value > 0 and total > 0:
        outcome.spread = 1 / total


cdef double largest_shift(
    const double* old, const double* new, const Model* model, double rounding
) noexcept nogil:
    # Less what rounding alone could cause, for a centre of that size.
    cdef Py_ssize_t d = center_width(model), width = prototype_width(model), k
    cdef double largest = 0, shift
    for k in range(model.n_clusters):
        shift = sqrt(squared_gap(old + k * width, new + k * width, d))
        if shift > largest:
            shift -= rounding * sqrt(dot(old + k * width, old + k * width, d))
            largest = fmax(largest, shift)
    return largest


cdef bint all_coincide(const double* prototypes, const Model* model, double radius) noexcept nogil:
    cdef Py_ssize_t d = center_width(model), k
    if model.n_clusters == 1 or model.metric.shaped:
        return False
    for k in range(1, model.n_clusters):
        if not sqrt(squared_gap(prototypes, prototypes + k * d, d)) < 1e-4 * radius:
            return False
    return True


cdef void note_motion(
    Motion* motion, const double* old, const double* new, const Model* model, double spread
) noexcept nogil:
    # Medians and medoids move in jumps, so they have settled only when they stay, to rounding.
    cdef double shift = largest_shift(old, new, model, 0 if model.metric.indexed else REAL_EPSILON)
    motion.radius = sqrt(spread) if moves_smoothly(model) else 0
    motion.n_shrinking = motion.n_shrinking + 1 if shift < motion.shift else 0
    motion.n_stalled = 0 if shift < motion.least_shift else motion.n_stalled + 1
    memmove(motion.earlier_shifts, motion.earlier_shifts + 1, (PACE_STEPS - 1) * sizeof(double))
    motion.earlier_shifts[PACE_STEPS - 1] = motion.shift
    motion.shift, motion.least_shift = shift, fmin(shift, motion.least_shift)
    # With all centres at one spot, steps are tiny even if they are about to grow.
    motion.on_saddle = (
        shift > 0 and motion.n_shrinking < SADDLE_STEPS and all_coincide(new, model, motion.radius)
    )


cdef inline double jitter_of(const Model* model) noexcept nogil:
    # The share by which rounding alone can change the objective.
    return 8 * REAL_EPSILON * fmax(model.m, 2)


cdef bint stands_still(
    const Motion* motion, const double* old, const double* new, const Model* model, double tol
) noexcept nogil:
    if motion.shift <= tol * motion.radius:
        return not motion.on_saddle
    return motion.n_stalled >= STALLED_STEPS and moves_smoothly(model) and (
        largest_shift(old, new, model, 32 * REAL_EPSILON) <= 8 * jitter_of(model) * motion.radius
    )


cdef double pace_of(const Outcome* outcome) noexcept nogil:
    # The share of the objective that each of the last few steps gained.
    if outcome.n_iter <= PACE_STEPS:
        return INFINITY
    return excess(outcome.history[outcome.n_iter - 1 - PACE_STEPS], outcome) / PACE_STEPS


cdef bint gains_too_little(
    const Motion* motion, const Outcome* outcome, const Stopping* stopping
) noexcept nogil:
    if outcome.n_iter < stopping.least_iter or motion.on_saddle:
        return False
    if stopping.finishes and motion.shift < motion.earlier_shifts[0] / 5:
        return False
    return fabs(pace_of(outcome)) < stopping.least_gain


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


# The solver's working state. `current` is a point whose objective is known, `image` its textbook
# successor, and `proposal` the point to evaluate next.
cdef struct Descent:
    double* current
    double* image
    double* proposal
    double* sums
    Motion motion
    Accelerator accelerator
    Scaled mass_unit
    bint accelerating, extrapolated


cdef int take_step(Problem* problem, Descent* descent, Outcome* outcome) noexcept nogil:
    # Moves to the proposal, whose sums are at hand, and finds its image.
    cdef const Model* model = problem.model
    cdef Py_ssize_t size = model.n_clusters * prototype_width(model), k
    copy(descent.current, descent.proposal, size)
    copy(descent.image, descent.proposal, size)
    summarize(outcome, descent.sums, model, descent.current)
    cdef int status = advance(problem, descent.sums, descent.image)
    note_motion(&descent.motion, descent.current, descent.image, model, outcome.spread)
    for k in range(model.n_clusters):
        if descent.mass_unit.value == 0:
            descent.mass_unit = sum_of(descent.sums, model, k, MASS)
        descent.accelerator.masses[k] = quotient(
            sum_of(descent.sums, model, k, MASS), descent.mass_unit
        )
    remember(&descent.accelerator, descent.current, descent.image)
    return status


cdef void propose(const Model* model, const Stopping* stopping, Descent* descent) noexcept nogil:
    cdef const Motion* motion = &descent.motion
    cdef Geometry geometry = geometry_of(model.metric.code)
    if motion.shift < stopping.accelerate_below * motion.radius:
        descent.accelerating = True
    descent.extrapolated = descent.accelerating and extrapolate(
        &descent.accelerator, descent.current, descent.image,
        fmax(motion.radius / 4, 2 * motion.shift), descent.proposal,
    )
    if descent.extrapolated and geometry.constrain != NULL:
        descent.extrapolated = geometry.constrain(model, descent.proposal)
    if not descent.extrapolated:
        copy(descent.proposal, descent.image, model.n_clusters * prototype_width(model))


cdef int iterate(
    Problem* problem, const Stopping* stopping, Descent* descent, Outcome* outcome
) noexcept nogil:
    cdef const Model* model = problem.model
    cdef Scaled objective
    cdef double change
    cdef bint settled
    cdef int status = evaluate(problem, descent.proposal, descent.sums)
    if status == OK:
        outcome.objective = sum_of(descent.sums, model, model.n_clusters, MASS)
        status = take_step(problem, descent, outcome)
    while status == OK and not outcome.converged and outcome.n_iter < stopping.max_iter:
        propose(model, stopping, descent)
        status = evaluate(problem, descent.proposal, descent.sums)
        if status != OK:
            return status
        objective = sum_of(descent.sums, model, model.n_clusters, MASS)
        change = excess(objective, outcome)
        if descent.extrapolated and not change <= jitter_of(model):
            forget(&descent.accelerator)  # The step was too long, so it is dropped.
            status = record(outcome)
            continue
        if not 0 < change <= jitter_of(model):  # A rise within rounding is no news.
            outcome.objective = objective
        if fabs(change) <= jitter_of(model):  # Then nothing would show a step to be too long.
            descent.accelerator.stretch = 1
        status = take_step(problem, descent, outcome) or record(outcome)
        settled = stands_still(&descent.motion, descent.current, descent.image, model, stopping.tol)
        if model.metric.shaped:  # Shapes can still turn while the centres stand still.
            settled = settled and fabs(change) <= fmax(stopping.tol, jitter_of(model))
        settled = settled or gains_too_little(&descent.motion, outcome, stopping)
        outcome.converged = settled and stopping.tol > 0
        if problem.to_beat != NULL:
            if excess(outcome.objective, problem.to_beat) > HORIZON * pace_of(outcome):
                break
    return status


cdef int solve_problem(
    Problem* problem, const Stopping* stopping, double* prototypes, Outcome* outcome
) noexcept nogil:
    cdef Model* model = problem.model
    cdef Py_ssize_t size = model.n_clusters * prototype_width(model), depth = 0
    if stopping.accelerate_below > 0 and moves_smoothly(model) and not model.metric.shaped:
        depth = DEPTH
    cdef double n_sums = (model.n_clusters + 1.0) * sums_width(model)
    cdef double* memory = new_doubles(2.0 * size + n_sums + accelerator_size(model, depth))
    memset(outcome, 0, sizeof(Outcome))
    if memory == NULL:
        return NO_MEMORY
    cdef Descent descent
    memset(&descent, 0, sizeof(Descent))
    descent.current, descent.image, descent.proposal = prototypes, memory, memory + size
    descent.sums = memory + 2 * size
    descent.motion.shift = descent.motion.least_shift = INFINITY
    open_accelerator(&descent.accelerator, model, depth, descent.sums + <Py_ssize_t> n_sums)
    copy(descent.proposal, prototypes, size)
    model.scatter = rule_for(model).method.soft_distance
    cdef int status = iterate(problem, stopping, &descent, outcome)
    model.scatter = False
    release(memory)
    return status


cdef int solve(
    const Source* source, Model* model, const Stopping* stopping, double* prototypes,
    Outcome* outcome, Runner* runner,
) noexcept nogil:
    cdef Problem problem = new_problem(source, model, runner)
    cdef int status = solve_problem(&problem, stopping, prototypes, outcome)
    release(problem.step.cache)
    return status
