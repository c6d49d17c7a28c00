# Clusters with shapes of their own, from the fuzzy covariance F = Σ w·uᵐ·(x - v)(x - v)ᵀ / Σ w·uᵐ.
#
#     Gustafson-Kessel:  distance = det(F)^(1/d) · (x - v)ᵀ F⁻¹ (x - v)
#     Gath-Geva:         distance = √det(F) / prior · exp((x - v)ᵀ F⁻¹ (x - v) / 2)
#
# A prototype holds v, then W with WᵀW = det(F)^(1/d) · F⁻¹, then size = det(F)^(1/2d), then the
# prior. Features that are constant over all rows have a zero row in W. Those that follow from
# earlier features have a negated row. Neither kind counts in d or in the determinant.

cdef void subtract_center(
    real* out, const real* lines, const real* center, Py_ssize_t d
) noexcept nogil:
    cdef Py_ssize_t f, r
    for f in range(d):
        for r from f * ROWS <= r < (f + 1) * ROWS by LANES:
            vstore(out + r, vload(lines + r) - vsplat(center[f]))


cdef void whitened_distances(Tile* tile, const Model* model, const real* prototypes) noexcept nogil:
    cdef Py_ssize_t d = model.n_features, k, f, r
    cdef real* whitened = tile.spare + d * ROWS
    cdef vec total, y
    for k in range(model.n_clusters):
        subtract_center(tile.spare, tile.x, prototypes, d)
        memset(whitened, 0, d * ROWS * sizeof(real))
        multiply_matrices(
            Product(whitened, ROWS, prototypes + d, d, tile.spare, ROWS, d), d, VECTORS, &tile.ahead
        )
        for r from 0 <= r < ROWS by LANES:
            total = vsplat(0)
            for f in range(d):
                y = vload(whitened + f * ROWS + r)
                total = total + y * y
            vstore(tile.distances + k * ROWS + r, total)
        prototypes += prototype_width(model)


cdef void gaussian_distances(Tile* tile, const Sweep* sweep, real* log_unit) noexcept nogil:
    # Turns Gustafson-Kessel distances into Gath-Geva's, in units of each row's smallest.
    cdef Py_ssize_t d = sweep.model.n_features, width = prototype_width(sweep.model), k, r
    cdef const double* prototype
    cdef real* line
    cdef vec value, slope, offset
    cdef double size, n_varying = 0
    for k in range(d):
        n_varying += sweep.prototypes[d + k * d + k] > 0
    for r in range(ROWS):
        log_unit[r] = REAL_HUGE
    for k in range(sweep.model.n_clusters):
        prototype, line = sweep.prototypes + k * width, tile.distances + k * ROWS
        size = prototype[width - 2]
        slope = vsplat(fmin(0.5 / (size * size), REAL_HUGE))
        offset = vsplat(n_varying * log(size / sweep.model.frame.scale) - log(prototype[width - 1]))
        for r from 0 <= r < ROWS by LANES:
            value = vmin(vload(line + r) * slope + offset, vsplat(REAL_HUGE))
            vstore(line + r, value)
            vstore(log_unit + r, vmin(value, vload(log_unit + r)))
    for k in range(sweep.model.n_clusters):
        line = tile.distances + k * ROWS
        for r from 0 <= r < ROWS by LANES:
            vstore(line + r, vexp(vload(line + r) - vload(log_unit + r)))


cdef void gaussian_weights(Tile* tile, const Sweep* sweep) noexcept nogil:
    # Gath-Geva's costs would overflow, so a row's cost is the logarithm of the usual one.
    cdef real log_unit[ROWS]
    cdef real* costs = tile.weights + sweep.model.n_clusters * ROWS
    cdef Py_ssize_t r
    cdef vec w, log_cost
    gaussian_distances(tile, sweep, log_unit)
    fuzzy_weights(tile, sweep.model)
    for r from 0 <= r < ROWS by LANES:
        w = vload(tile.row_weights + r)
        log_cost = vlog2(vload(costs + r) / vmax(w, vsplat(REAL_TINY))) * vsplat(log(2))
        vstore(costs + r, w * (log_cost + vload(log_unit + r)))


cdef void accumulate_covariances(Tile* tile, const Sweep* sweep) noexcept nogil:
    # Call after a flush, which has brought the sums to this tile's exponents or higher.
    cdef const Model* model = sweep.model
    cdef Py_ssize_t d = model.n_features, stride = round_up(d, LANES), k, f, g, r
    cdef real* weighted = tile.spare + stride * ROWS
    cdef real* products = tile.partial_sums + partial_sums_size(model)
    cdef double* sums
    cdef double factor
    for k in range(model.n_clusters):
        subtract_center(weighted, tile.x, sweep.rounded + k * prototype_width(model), d)
        lines_to_rows(tile.spare, stride, weighted, d)
        for f in range(d):
            for r from 0 <= r < ROWS by LANES:
                vstore(
                    weighted + f * ROWS + r,
                    vload(weighted + f * ROWS + r) * vload(tile.weights + k * ROWS + r),
                )
        memset(products, 0, d * stride * sizeof(real))
        multiply_matrices(
            Product(products, stride, weighted, ROWS, tile.spare, stride, ROWS),
            d, stride // LANES, &tile.ahead,
        )
        sums = tile.sums + k * sums_width(model)
        factor = exp2(fmin(tile.exponents[k] - sums[EXPONENT], 0)) if model.logarithmic else 1
        for f in range(d):
            for g in range(f + 1):
                sums[MOMENTS + d + f * d + g] += factor * products[f * stride + g]


cdef void make_round(double* prototype, const Model* model) noexcept nogil:
    cdef Py_ssize_t d = model.n_features, f
    if has_shapes(model):
        memset(prototype + d, 0, d * d * sizeof(double))
        for f in range(d):
            prototype[d + f * d + f] = 1
        prototype[d + d * d] = prototype[d + d * d + 1] = 1


cdef inline double covariance(
    const double* sums, const double* old_center, Py_ssize_t d, Py_ssize_t f, Py_ssize_t g
) noexcept nogil:
    # The pass took its moments about the old centre, as rounded.
    return sums[MOMENTS + d + f * d + g] / sums[MASS] - (
        (sums[MOMENTS + f] / sums[MASS] - <real> old_center[f])
        * (sums[MOMENTS + g] / sums[MASS] - <real> old_center[g])
    )


cdef void factorize(double* F, const double* floors, Py_ssize_t d) noexcept nogil:
    # Cholesky's method on the lower triangle, with the diagonal kept inverted. A pivot is a
    # feature's variance given those before it; a floor on it is the regularisation.
    # A negative floor marks a feature whose pivot is rounding alone.
    cdef Py_ssize_t f, g, j
    cdef double total
    for f in range(d):
        for g in range(f + 1):
            total = F[f * d + g]
            for j in range(g):
                total -= F[f * d + j] * F[g * d + j]
            if floors[f] == 0 or floors[g] == 0:
                F[f * d + g] = 0
            elif g < f:
                F[f * d + g] = total * F[g * d + g] if floors[g] > 0 else 0
            elif floors[f] > 0:
                F[f * d + f] = 1 / sqrt(fmax(total, floors[f]))
            else:
                F[f * d + f] = -1 / sqrt(-floors[f])


cdef double whiten(double* F, const double* floors, Py_ssize_t d) noexcept nogil:
    # Turns the lower triangle of F into W, and returns the size.
    cdef Py_ssize_t f, g, j, n_varying = 0
    cdef double total, log_size = 0
    factorize(F, floors, d)
    for f in range(d):
        if floors[f] > 0:
            log_size -= log(F[f * d + f])
            n_varying += 1
    for f in range(d):
        for g in range(f):
            total = 0
            for j in range(g, f):
                total -= F[f * d + j] * F[j * d + g]
            F[f * d + g] = total * F[f * d + f]
    total = exp2(log_size / log(2) / max(n_varying, 1))
    for f in range(d * d):
        F[f] *= total
    return total


cdef void mark_dependent_features(
    const Model* model, const double* all_sums, const double* prototypes, double* floors, double* F
) noexcept nogil:
    # Negates the floors that the covariance of all clusters together does not clear.
    cdef Py_ssize_t d = model.n_features, k, f, g
    cdef const double* sums
    cdef const double* first = NULL
    cdef double* offsets = F + d * d  # from the first cluster's mean
    memset(F, 0, d * d * sizeof(double))
    for k in range(model.n_clusters):
        sums = all_sums + k * sums_width(model)
        first = sums if first == NULL and sums[MASS] > 0 else first
        for f in range(d if sums[MASS] > 0 else 0):
            offsets[f] = sums[MOMENTS + f] / sums[MASS] - first[MOMENTS + f] / first[MASS]
            for g in range(f + 1):
                F[f * d + g] += (
                    covariance(sums, prototypes + k * prototype_width(model), d, f, g)
                    + offsets[f] * offsets[g]
                ) / model.n_clusters
    factorize(F, floors, d)
    for f in range(d):
        if F[f * d + f] * F[f * d + f] * floors[f] > 0.99:
            floors[f] = -floors[f]


cdef int update_shapes(
    const Model* model, const double* all_sums, double* prototypes
) noexcept nogil:
    # Call before the centres move.
    cdef Py_ssize_t c = model.n_clusters, d = model.n_features, k, f, g
    cdef Py_ssize_t width = prototype_width(model), stride = sums_width(model)
    cdef double* floors = <double*> allocate(8.0 * d * (d + 2))
    cdef const double* sums
    cdef double* prototype
    cdef double total_mass = 0, mean, share = 1e-10 if sizeof(real) == 8 else 1e-5
    if floors == NULL:
        return NO_MEMORY
    memset(floors, 0, d * sizeof(double))
    for k in range(c):
        sums, prototype = all_sums + k * stride, prototypes + k * width
        total_mass += sums[MASS]
        for f in range(d if sums[MASS] > 0 else 0):
            mean = sums[MOMENTS + f] / sums[MASS]
            floors[f] += share / c * fmax(
                covariance(sums, prototype, d, f, f), REAL_EPSILON * mean * mean
            )
    mark_dependent_features(model, all_sums, prototypes, floors, floors + d)
    for k in range(c):
        sums, prototype = all_sums + k * stride, prototypes + k * width
        if sums[MASS] > 0:
            for f in range(d):
                for g in range(d):
                    prototype[d + f * d + g] = covariance(sums, prototype, d, f, g) if g <= f else 0
            prototype[width - 2] = whiten(prototype + d, floors, d)
            prototype[width - 1] = sums[MASS] / total_mass
    release(floors)
    return OK
