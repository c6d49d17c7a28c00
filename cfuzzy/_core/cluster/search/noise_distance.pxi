# The noise cluster's distance, from the rows' distances to their nearest centres.
#
# Within a cluster, the cube roots of squared distances are close to normal (Wilson and Hilferty).
# A cluster ends where its roots part into two groups (Kittler and Illingworth's threshold), and
# the noise distance is the one that best agrees with those ends.

cdef enum:
    FEWEST_MEMBERS = 10  # distinct rows, to judge a cluster's spread by


cdef inline double square_of(double distance, const Model* model) noexcept nogil:
    return distance if model.metric.squared else distance * distance


cdef struct Group:
    double mass, total, squares


cdef inline void join(Group* group, double root, double weight) noexcept nogil:
    group.mass += weight
    group.total += weight * root
    group.squares += weight * root * root


cdef inline double deviation_of(Group group, double least) noexcept nogil:
    cdef double mean = group.total / group.mass
    return sqrt(fmax(group.squares / group.mass - mean * mean, least * least))


cdef double group_cost(Group group, double mass, double least_deviation) noexcept nogil:
    # P·log(σ / P), where P is the group's share of the mass.
    return group.mass / mass * log(deviation_of(group, least_deviation) * mass / group.mass)


cdef Py_ssize_t best_cut(
    const double* roots, const double* weights, Py_ssize_t n, double variation, double* gap
) noexcept nogil:
    # The size of the near group, or n if two groups do not beat one by Schwarz's criterion.
    # `gap` is how far above its mean the far group starts, in its deviations.
    # No group's deviation counts as less than `variation` times the near group's mean.
    cdef Group whole = Group(0, 0, 0), inner = Group(0, 0, 0), outer
    cdef Py_ssize_t cut = n, i
    cdef double mean, least, score, cost
    for i in range(n):
        join(&whole, roots[i], weights[i])
    outer = whole
    cdef double lowest = group_cost(whole, whole.mass, variation * whole.total / whole.mass)
    lowest -= 1.5 * log(n) / n  # for three more parameters
    for i in range(1, n):
        join(&inner, roots[i - 1], weights[i - 1])
        join(&outer, roots[i - 1], -weights[i - 1])
        if i < FEWEST_MEMBERS or roots[i] <= roots[i - 1]:
            continue
        mean = inner.total / inner.mass
        least = variation * mean
        score = (roots[i] - mean) / deviation_of(inner, least)
        # Evenly spread roots end √3 deviations above their mean, so a nearer cut is inside a group.
        if score > sqrt(3):
            cost = group_cost(inner, whole.mass, least) + group_cost(outer, whole.mass, least)
            if cost < lowest:
                cut, lowest, gap[0] = i, cost, score
    return cut


cdef void vote(
    const double* roots, double* votes, Py_ssize_t n, double variation, double* weights
) noexcept nogil:
    # `votes` hold one cluster's weights, and outliers' become negative. `weights` is room for n.
    cdef double mass = 0, gap = INFINITY
    cdef Py_ssize_t cut, i
    for i in range(n):
        mass += votes[i]
    for i in range(n):  # In discrete data one row can be much of a cluster, but has no spread.
        weights[i] = fmin(votes[i] / mass, 0.02)
    while gap > 3.5:  # Far outliers can hide nearer ones. But a long tail would be cut for ever.
        cut = best_cut(roots, weights, n, variation, &gap)
        if cut == n:
            return
        for i in range(cut, n):
            votes[i] = -votes[i]
        n = cut


cdef double best_threshold(Keyed* items, const double* votes, Py_ssize_t n) noexcept nogil:
    # The root below which the votes add up to most. `items` has room for twice n.
    cdef double total = 0, most = -INFINITY
    cdef Py_ssize_t last = 0, i
    sort_keyed(items, items + n, n, 56)
    for i in range(n):
        total += votes[items[i].row]
        if total >= most and (i == n - 1 or items[i + 1].key != items[i].key):
            last, most = i, total
    cdef double root = value_of(items[last].key)
    if last == n - 1:
        return 1.1 * root
    return fmin(1.1 * root, (root + value_of(items[last + 1].key)) / 2)


cdef int find_noise_distance(
    Search* s, const double* prototypes, Py_ssize_t n_features, double* noise
) noexcept nogil:
    # Leaves the search with no noise cluster.
    cdef Py_ssize_t n = s.data.n_rows, start = 0, stop, i
    cdef Keyed* items = <Keyed*> allocate(n * (2.0 * sizeof(Keyed) + 24))
    if items == NULL:
        return NO_MEMORY
    cdef double* roots = <double*> (items + 2 * n)
    cdef double* votes = roots + n
    cdef const Ranking* ranking = &s.ranking
    cdef double variation = sqrt(2.0 / 9 / n_features)  # of a round normal cluster, the least
    s.model.noise = 0
    cdef int status = rank_rows(s, prototypes)
    s.ranked = False
    if status != OK:
        release(items)
        return status
    for i in range(n):  # by cluster, then by distance
        items[i] = Keyed(ordered_bits(ranking.nearest[i]) >> 24, i)
        items[i].key |= <uint64_t> ranking.labels[i] << 40
    sort_keyed(items, items + n, n, 56)
    for i in range(n):
        roots[i] = cbrt(square_of(ranking.nearest[items[i].row], &s.model))
        votes[i] = row_weight(&s.data, items[i].row) * s.model.frame.weight_scale
    while start < n:
        stop = start + 1
        while stop < n and items[stop].key >> 40 == items[start].key >> 40:
            stop += 1
        vote(roots + start, votes + start, stop - start, variation, votes + n)
        start = stop
    for i in range(n):
        items[i] = Keyed(ordered_bits(<float> roots[i]), i)
    # A cut clips the members' tail, so it falls a little short where the groups overlap.
    cdef double root = 1.03 * best_threshold(items, votes, n)
    noise[0] = pow(root, 3 if s.model.metric.squared else 1.5)
    if noise[0] == 0:  # Every row lies on a centre.
        noise[0] = 1
    release(items)
    return OK
