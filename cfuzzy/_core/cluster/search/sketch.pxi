# A small float32 copy of the sample, in which the search is cheap.

cdef struct Sketch:
    Data data
    Model model
    float* cells
    # A centre v stands for offsets + v / factors, or for offsets + Σ vⱼ·axisⱼ / factors[0].
    double* offsets  # one allocation, which the next three share
    double* factors
    double* floors
    double* axes  # or NULL
    double unit  # a distance in the frame, over the same distance in the sketch


cdef void find_moments(
    const real* cells, const Data* data, Py_ssize_t d, double* means, double* variances,
    double* masses,
) noexcept nogil:
    # Of each column's observed cells, under the data's weights.
    cdef double weight, gap, share, heaviest = 0
    cdef Py_ssize_t i, f
    for i in range(data.n_rows):
        heaviest = fmax(heaviest, row_weight(data, i))
    for f in range(d):  # Sums are taken about a row, so that a constant column comes out exact.
        means[f] = variances[f] = masses[f] = 0
    for i in range(data.n_rows):
        weight = row_weight(data, i) / heaviest
        for f in range(d):
            gap = cells[i * d + f] - (cells[f] if cells[f] == cells[f] else 0)
            share = weight if gap == gap else 0
            gap = gap if gap == gap else 0
            masses[f] += share
            means[f] += share * gap
            variances[f] += share * gap * gap
    for f in range(d):
        gap = means[f] / fmax(masses[f], 1e-300)
        variances[f] = fmax(variances[f] / fmax(masses[f], 1e-300) - gap * gap, 0)
        means[f] = gap + (cells[f] if cells[f] == cells[f] else 0)


cdef void choose_factors(
    Sketch* sketch, const Model* model, const double* variances
) noexcept nogil:
    # Shapes do not depend on units, so their columns are standardised, though never so far that a
    # column's steps grow past 1. Other columns share one factor.
    cdef Py_ssize_t d = model.n_features, f
    cdef double total = 0, log_total = 0, variance
    for f in range(d):
        total += variances[f]
    for f in range(d):
        variance = fmax(variances[f], 12 * model.floors[f]) if model.metric.shaped else total
        if model.metric.spherical or variance == 0:
            variance = 1
        sketch.factors[f] = 1 / sqrt(variance)
        log_total += log(variance)
        if model.metric.shaped:
            sketch.floors[f] = model.floors[f] / variance
    sketch.unit = exp(log_total / d / (1 if model.metric.squared else 2))


cdef int standardize(
    Sketch* sketch, const Data* sample, const Model* model, Runner* runner
) noexcept nogil:
    cdef Py_ssize_t n = sample.n_rows, d = model.n_features, i, f
    cdef real* cells = <real*> allocate(<double> n * d * sizeof(real))
    cdef double* variances = new_doubles(2.0 * d)
    cdef Matrix out = real_matrix(cells, n, d, True)
    cdef int status = NO_MEMORY
    if cells != NULL and variances != NULL:
        status = copy_rows(sample, model, &out, runner)
    if status == OK:
        find_moments(cells, sample, d, sketch.offsets, variances, variances + d)
        if model.metric.spherical:
            clear(sketch.offsets, d)
        choose_factors(sketch, model, variances)
        for i in range(n):
            for f in range(d):
                sketch.cells[i * d + f] = <float> (
                    (cells[i * d + f] - sketch.offsets[f]) * sketch.factors[f]
                )
    release(cells)
    release(variances)
    return status


cdef void take_submatrix(Sketch* sketch, const Data* sample, const Model* model) noexcept nogil:
    cdef Py_ssize_t n = sample.n_rows, i, j
    cdef double largest = REAL_TINY
    for j in range(n):
        largest = fmax(largest, read_cell(&sample.X, row_number(sample, 0), row_number(sample, j)))
    for i in range(n):
        for j in range(n):
            sketch.cells[i * n + j] = <float> (
                read_cell(&sample.X, row_number(sample, i), row_number(sample, j)) / largest
            )
    sketch.unit = largest * model.frame.scale


cdef Py_ssize_t padded_rows(Py_ssize_t n_rows) noexcept nogil:
    # So that every tile of any variant is read in place.
    return round_up(n_rows, 128) + 16


cdef int open_sketch(
    Sketch* sketch, const Data* sample, const Model* model, Runner* runner
) noexcept nogil:
    # Whatever the status, the caller closes it.
    cdef Py_ssize_t d = model.n_features, n = sample.n_rows, q = count_axes(model, sample), i
    cdef Py_ssize_t width = n if model.metric.indexed else q + 1 if q else d
    sketch.cells = <float*> allocate(4.0 * padded_rows(n) * width)
    sketch.offsets = new_doubles((3.0 + q) * d)
    if sketch.cells == NULL or sketch.offsets == NULL:
        return NO_MEMORY
    clear(sketch.offsets, d)
    sketch.factors, sketch.floors = sketch.offsets + d, sketch.offsets + 2 * d
    sketch.axes = sketch.offsets + 3 * d if q else NULL
    cdef Matrix X = Matrix(<char*> sketch.cells, padded_rows(n), width, 4 * width, 4, FLOAT32)
    sketch.data = dense_data(X, sample.weights, n)
    sketch.model = model[0]
    sketch.model.n_features, sketch.model.pinned, sketch.model.single = width, q > 0, True
    sketch.model.missing = model.missing and q == 0
    sketch.model.frame.origin, sketch.model.frame.scale = NULL, 1
    sketch.model.floors = sketch.floors if model.metric.shaped else NULL
    cdef int status = OK
    if model.metric.indexed:
        take_submatrix(sketch, sample, model)
    elif q:
        status = project(sketch, sample, model, runner)
    else:
        status = standardize(sketch, sample, model, runner)
    if status == OK:
        for i in range(n, padded_rows(n)):
            memcpy(sketch.cells + i * width, sketch.cells, 4 * width)
        rescale_distances(&sketch.model, 1 / sketch.unit)
    return status


cdef void close_sketch(Sketch* sketch) noexcept nogil:
    release(sketch.cells)
    release(sketch.offsets)


cdef void rescale_distances(Model* model, double factor) noexcept nogil:
    model.noise *= factor
    if rule_for(model).method.soft_distance:
        model.softness *= factor


cdef void lift(
    Sketch* sketch, const Data* sample, const Model* model, const double* found, double* prototypes
) noexcept nogil:
    # From the sketch's prototypes to the frame's. Shapes also settle sketch.unit.
    cdef Py_ssize_t d = model.n_features, k, f, g
    cdef const double* source
    cdef double* out
    for k in range(model.n_clusters):
        source = found + k * prototype_width(&sketch.model)
        out = prototypes + k * prototype_width(model)
        if model.metric.indexed:
            out[0] = row_number(sample, <Py_ssize_t> source[0])
        elif sketch.axes != NULL:
            copy(out, sketch.offsets, d)
            for f in range(sketch.model.n_features - 1):
                add_multiple(out, source[f] / sketch.factors[0], sketch.axes + f * d, d)
        else:
            copy(out, source, prototype_width(model))
            for f in range(d):
                out[f] = sketch.offsets[f] + source[f] / sketch.factors[f]
        if model.metric.shaped:
            for f in range(d):
                for g in range(d):
                    out[d + f * d + g] *= sketch.factors[g]
            sketch.unit = pow(restore_determinant(out, d), 2)
