# Centres that outliers have neither pulled nor captured.
#
# Hard clusters are sought with distances capped, at higher and higher caps. A low cap ignores
# outliers but also wide or small clusters, and a high one does the reverse. The clusters that
# describe the rows most briefly are kept.

cdef enum:
    MOST_CAPS = 16  # The last is above every row.


cdef inline double stretched(double distance, double factor, const Model* model) noexcept nogil:
    return distance * (factor * factor if model.metric.squared else factor)


cdef int quantile_of(Search* s, real* distances, double level, double* quantile) noexcept nogil:
    cdef Matrix column = real_matrix(distances, s.data.n_rows, 1, True)
    return find_quantile(&column, &s.data, level, quantile)


cdef int rank_uncapped(Search* s, const double* prototypes) noexcept nogil:
    s.model.noise = 0
    return rank_rows(s, prototypes)


cdef int search_capped(Search* s, double cap) noexcept nogil:
    s.model.noise = cap
    return seed_trial(s) or start_from(s, s.trial) or improve(s, 2, 2)


cdef int find_ceilings(Search* s, double* ceilings) noexcept nogil:
    # Each row's distance if all rows were one cluster, but at least half of the mean, or the middle
    # of the data would need no centre. The cap keeps a few wild rows from deciding that mean.
    cdef const Ranking* ranking = &s.ranking
    cdef Model model = s.model
    cdef double decile = 0, mean
    cdef Py_ssize_t i
    s.model.n_clusters = 1
    copy(s.trial, s.best, size_of(s))
    cdef int status = rank_uncapped(s, s.trial) or quantile_of(s, ranking.nearest, 0.9, &decile)
    s.model.noise = stretched(decile, 2, &model)
    status = status or settle(s, s.trial, 2) or rank_rows(s, s.trial)
    s.model = model
    if status != OK:
        return status
    mean = (ranking.costs[0] + ranking.costs[1]) / (ranking.masses[0] + ranking.masses[1])
    for i in range(s.data.n_rows):
        ceilings[i] = fmax(ranking.nearest[i], mean / 2)
    return OK


cdef double description_length(
    Search* s, Py_ssize_t n_features, double noise, double offset, const double* ceilings
) noexcept nogil:
    # Σ w·(d/2·log(distance² + offset) - log(its cluster's share)), to name each row's place and
    # cluster. Outliers are one more cluster, and count as twice as far, so that giving rows up has
    # a price. Call on a ranking with no cap, whose masses this changes.
    cdef const Ranking* ranking = &s.ranking
    cdef Py_ssize_t c = s.model.n_clusters, i, k
    cdef double total = 0, distance, weight
    for i in range(s.data.n_rows):
        distance, weight = ranking.nearest[i], s.seeder.weights[i]
        if distance > noise:
            distance = stretched(distance, 2, &s.model)
            ranking.masses[<Py_ssize_t> ranking.labels[i]] -= weight
            ranking.masses[c] += weight
        total += weight * log(square_of(fmin(distance, ceilings[i]), &s.model) + offset)
    total *= n_features / 2.0
    for k in range(c + 1):
        total -= ranking.masses[k] * log(fmax(ranking.masses[k], 1e-300))
    return total


cdef int improve_capped(Search* s, double cap, Py_ssize_t n_features, double* noise) noexcept nogil:
    # Finds the new best's noise distance, and leaves its ranking with no cap.
    s.model.noise = cap
    cdef int status = start_from(s, s.best) or improve(s, 1, 1)
    status = status or find_noise_distance(s, s.best, n_features, noise)
    if status != OK or noise[0] >= cap:
        return status
    s.model.noise = noise[0]  # Outliers below the cap have pulled the centres.
    return settle(s, s.best, 10) or rank_uncapped(s, s.best)


cdef int search_over_caps(Search* s, Py_ssize_t n_features, double* kept) noexcept nogil:
    # From the best so far. `kept` has room for prototypes and a number for each row.
    cdef double quartile = 0, farthest = 0, noise = 0, kept_noise = 0, shortest = INFINITY, length
    cdef double* ceilings = kept + size_of(s)
    cdef Py_ssize_t step, i
    cdef int status = find_ceilings(s, ceilings) or rank_uncapped(s, s.best)
    status = status or quantile_of(s, s.ranking.nearest, 0.25, &quartile)
    if status != OK:
        return status
    for i in range(s.data.n_rows):
        farthest = fmax(farthest, s.ranking.nearest[i])
    cdef double offset = square_of(quartile, &s.model) / 5  # or a row on a centre would gain all
    cdef double cap = stretched(quartile, 1.22, &s.model)
    for step in range(1, MOST_CAPS + 1):
        status = improve_capped(s, cap if step < MOST_CAPS else farthest, n_features, &noise)
        if status != OK:
            return status
        length = description_length(s, n_features, noise, offset, ceilings)
        if step == 1 or length < shortest:
            shortest, kept_noise = length, noise
            copy(kept, s.best, size_of(s))
        if cap >= farthest:
            break
        cap = stretched(cap, 1.6, &s.model)
    s.model.noise = kept_noise
    return start_from(s, kept)


cdef int search_among_outliers(Search* s, Py_ssize_t n_features) noexcept nogil:
    # Starts with distances capped so low that no outlier can matter.
    cdef double quartile = 0
    cdef double* kept = new_doubles(size_of(s) + s.data.n_rows)
    if kept == NULL:
        return NO_MEMORY
    cdef int status = seed_by_weight(&s.seeder, s.trial)
    status = status or quantile_of(s, s.seeder.nearest, 0.25, &quartile)
    status = status or search_capped(s, quartile) or search_over_caps(s, n_features, kept)
    release(kept)
    return status


cdef int drop_outliers(Search* s, const double* prototypes) noexcept nogil:
    # From here on the search has no noise cluster, and its outliers have no weight.
    cdef int status = rank_rows(s, prototypes)
    cdef Py_ssize_t i
    if status == OK and s.ranking.masses[s.model.n_clusters] > 0:
        for i in range(s.data.n_rows):
            s.weights[i] = 0 if s.ranking.labels[i] < 0 else row_weight(&s.data, i)
            s.seeder.weights[i] *= s.ranking.labels[i] >= 0
        s.data.weights = double_matrix(s.weights, s.data.n_rows, 1)
    s.model.noise, s.ranked = 0, False
    return status
