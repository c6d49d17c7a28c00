# Possibilistic clustering. With each cluster's reach γ, and weights a and b:
#
#     t = 1 / (1 + (b · distance / γ)^(1 / (η - 1)))
#     J = Σ (a·uᵐ + b·t^η) · distance + γ·(1 - t)^η = Σ (a·uᵐ + b·t^(η - 1)) · distance
#
# PCM is the case a = 0, b = 1.

cdef vec typicality(vec distance, const Model* model, Py_ssize_t k) noexcept nogil:
    cdef vec reach = vsplat(model.reaches[k] / model.typicality_weight)
    cdef vec nearer = vmin(distance, reach)
    cdef double p = 1 / (model.eta - 1)
    cdef vec inside = power_of(ratio_to(nearer, distance), p)
    return inside / (inside + power_of(ratio_to(nearer, reach), p))


cdef void typicalities(Tile* tile, const Model* model) noexcept nogil:
    cdef Py_ssize_t k, b, at
    for k in range(model.n_clusters):
        for b in range(VECTORS):
            at = k * ROWS + b * LANES
            vstore(
                tile.weights + at,
                typicality(vload(tile.distances + at), model, k) + nan_if_unobserved(tile, b),
            )


cdef void blend_typicalities(Tile* tile, const Model* model) noexcept nogil:
    # tile.weights goes from w·uᵐ to w·(a·uᵐ + b·t^η), and the costs likewise.
    cdef vec a = vsplat(model.membership_weight), b, t, pull, distance, cost
    cdef real* costs = tile.weights + model.n_clusters * ROWS
    cdef Py_ssize_t k, r
    for r from 0 <= r < ROWS by LANES:
        b = vsplat(model.typicality_weight) * vload(tile.row_weights + r)
        cost = vsplat(0)
        for k in range(model.n_clusters):
            distance = vload(tile.distances + k * ROWS + r)
            t = typicality(distance, model, k)
            pull = b * power_of(t, model.eta - 1)
            cost = cost + pull * distance
            vstore(tile.weights + k * ROWS + r, a * vload(tile.weights + k * ROWS + r) + pull * t)
        vstore(costs + r, a * vload(costs + r) + cost * vload(tile.observed + r))
