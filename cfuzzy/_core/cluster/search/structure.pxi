# Whether clusters that needed a low m are any better than those of structureless data.
#
# As in the gap statistic (Tibshirani, Walther and Hastie), the null is uniform, here with each
# column's own mean and variance. In real clusters, the ratio of the cost explained to the cost
# left (Calinski and Harabasz's) is clearly larger.

cdef bint has_null(const Model* model, const Data* data) noexcept nogil:
    # Shapes lower m for other reasons, a matrix has no columns, and a few rows prove nothing.
    if model.metric.shaped or model.metric.indexed or data.n_rows < 10 * model.n_clusters:
        return False
    return data.selection == NULL  # Rows that no sketch could resolve are far from uniform.


cdef int explained_share(Search* s, const double* prototypes, double* share) noexcept nogil:
    cdef Scaled left = Scaled(0, 0)
    cdef double total = 1
    cdef int status = find_total_cost(s, &total)
    status = status or find_objective(&s.data, &s.model, prototypes, &left, s.seeder.runner)
    share[0] = 1 - left.value / total
    return status


cdef bint has_leading_axis(
    const real* cells, const Data* data, const double* means, double edge, double* axis
) noexcept nogil:
    # Whether power iteration finds a direction with more variance than `edge`. The last column is
    # no coordinate. `axis` has room for two.
    cdef Py_ssize_t d = data.X.n_columns, i, f, _
    cdef double* image = axis + d
    cdef double mass, coordinate
    clear(axis, d)
    axis[0] = 1
    for _ in range(MOST_STEPS):
        clear(image, d)
        mass = 0
        for i in range(data.n_rows):
            coordinate = 0
            for f in range(d - 1):
                coordinate += (cells[i * d + f] - means[f]) * axis[f]
            coordinate *= row_weight(data, i)
            mass += row_weight(data, i)
            for f in range(d - 1):
                image[f] += coordinate * (cells[i * d + f] - means[f])
        if dot(axis, image, d) > edge * mass:
            return True
        make_unit(axis, image, d)
    return False


cdef int look_for_structure(
    Search* s, const double* hard_prototypes, Py_ssize_t n_fitted, Py_ssize_t n_features,
    bint* structureless,
) noexcept nogil:
    # Ends the search's use of these rows. Any axes were fitted to n_fitted rows of n_features.
    cdef Py_ssize_t n = s.data.n_rows, d = s.model.n_features, i, f
    cdef double* means = new_doubles(4.0 * d + <double> padded_rows(n) * d)
    if means == NULL:
        return NO_MEMORY
    cdef double* variances = means + d
    cdef real* cells = <real*> (means + 4 * d)
    cdef double observed = 0, expected = 0, edge
    cdef Matrix rows = s.data.X, out = real_matrix(cells, n, d, True)
    s.model = hard_model(&s.model)
    cdef int status = copy_rows(&s.data, &s.model, &out, s.seeder.runner)
    find_moments(cells, &s.data, d, means, variances, means + 2 * d)
    if s.model.pinned:
        # A sketch's axes were fitted to the rows, so its null would keep their correlations. Noise
        # has no variance far past Marchenko and Pastur's edge.
        edge = means[d - 1] * means[d - 1]
        for f in range(d):
            edge += variances[f]
        edge *= 1.5 * pow(sqrt(1.0 / n_fitted) + sqrt(1.0 / n_features), 2)
        if has_leading_axis(cells, &s.data, means, edge, means + 2 * d):
            release(means)
            return status
    status = status or explained_share(s, hard_prototypes, &observed)
    for f in range(d):
        variances[f] = sqrt(12 * fmax(variances[f], 0))
    for i in range(padded_rows(n)):
        for f in range(d):
            if i >= n or not isnan(cells[i * d + f]):
                cells[i * d + f] = <real> (means[f] + variances[f] * (uniform(&s.seeder) - 0.5))
    s.data.X = real_matrix(cells, padded_rows(n), d, True)
    release(s.problem.step.cache)
    s.problem.step.cache = NULL
    status = status or seed_trial(s) or start_from(s, s.trial)
    status = status or explained_share(s, s.best, &expected)
    structureless[0] = observed * (1 - expected) < 1.1 * expected * (1 - observed)
    s.data.X = rows
    release(means)
    return status
