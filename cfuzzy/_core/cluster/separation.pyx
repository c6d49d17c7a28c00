# How far apart the centres stay. When m is too large for the data, centres slide together while
# the rows nearest to each of them do not. So each gap between centres is compared with the gap
# between the means of those rows: the ratio is near 1 for distinct clusters, and near 0 for merged
# ones, in any number of dimensions and at any mix of scales.

cdef int hard_means(
    const Data* data, const Model* model, double* centers, double* masses, Runner* runner
) noexcept nogil:
    # Moves plain centres to the means of their nearest rows. `masses` may be NULL.
    cdef Model hard = plain_model(model, model.n_clusters)
    hard.m = 1
    cdef double* sums = new_sums(&hard)
    cdef int status = NO_MEMORY if sums == NULL else add_up(data, &hard, centers, sums, runner)
    cdef Py_ssize_t k
    if status == OK and hard.metric == PRECOMPUTED:
        move_to_best_columns(data, &hard, sums, centers)
    for k in range(hard.n_clusters if status == OK else 0):
        if hard.metric != PRECOMPUTED:
            move_to_mean(centers + k * hard.n_features, sums + k * sums_width(&hard), &hard)
        if masses != NULL:
            masses[k] = sums[k * sums_width(&hard) + MASS]
    release(sums)
    return status


cdef double gap_between(
    const Data* data, const Model* model, const double* a, const double* b
) noexcept nogil:
    if model.metric != PRECOMPUTED:
        return sqrt(squared_gap(a, b, model.n_features))
    return read_cell(&data.X, <Py_ssize_t> a[0], <Py_ssize_t> b[0])


cdef int separation(
    const Data* data, const Model* model, const double* centers, double* ratios, Runner* runner
) noexcept nogil:
    # Each centre's smallest ratio; 0 if no row is nearest to it.
    cdef Py_ssize_t c = model.n_clusters, d = center_width(model), j, k
    cdef double* means = <double*> allocate(8.0 * c * d)
    cdef double gap, ratio
    if means == NULL:
        return NO_MEMORY
    memcpy(means, centers, c * d * sizeof(double))
    cdef int status = hard_means(data, model, means, ratios, runner)
    for k in range(c):
        status = status or heed_interrupts(runner, k * (4 + d / 2.0))
        if status != OK:
            break
        ratios[k] = 1 if ratios[k] > 0 else 0
        for j in range(k):
            gap = gap_between(data, model, centers + j * d, centers + k * d)
            ratio = gap / gap_between(data, model, means + j * d, means + k * d) if gap > 0 else 0
            ratios[j], ratios[k] = fmin(ratios[j], ratio), fmin(ratios[k], ratio)
    release(means)
    return status
