# Anderson acceleration of the fixed point v = G(v). With residuals f = G(v) - v, it proposes
#
#     G(v) - Σⱼ γⱼ·ΔGⱼ,   where γ minimises ‖f - Σⱼ γⱼ·Δfⱼ‖ over the last DEPTH differences.

cdef enum:
    DEPTH = 5


cdef struct Anderson:
    Py_ssize_t size
    Py_ssize_t n_seen  # steps since the last reset
    double* memory  # the last f and G(v), then DEPTH each of Δf and ΔG
    double gram[DEPTH][DEPTH]


cdef inline double sum_of_products(
    const double* a, const double* b, Py_ssize_t n, bint of_gaps
) noexcept nogil:
    cdef double parts[8]
    cdef double total = 0
    cdef Py_ssize_t i, j, whole = n - n % 8
    if whole:
        for j in range(8):
            parts[j] = 0
        for i in range(0, whole, 8):
            for j in range(i, i + 8):
                parts[j - i] += (a[j] - b[j]) * (a[j] - b[j]) if of_gaps else a[j] * b[j]
        for j in range(8):
            total += parts[j]
    for j in range(whole, n):
        total += (a[j] - b[j]) * (a[j] - b[j]) if of_gaps else a[j] * b[j]
    return total


cdef double dot(const double* a, const double* b, Py_ssize_t n) noexcept nogil:
    return sum_of_products(a, b, n, False)


cdef double squared_gap(const double* a, const double* b, Py_ssize_t n) noexcept nogil:
    return sum_of_products(a, b, n, True)


cdef void remember(Anderson* state, const double* v, const double* image) noexcept nogil:
    cdef Py_ssize_t n = state.size, slot = (state.n_seen + DEPTH - 1) % DEPTH, i, j
    cdef double* residual = state.memory
    cdef double* last_image = residual + n
    cdef double* residual_steps = last_image + n
    cdef double* image_steps = residual_steps + DEPTH * n
    for i in range(n if state.n_seen else 0):
        residual_steps[slot * n + i] = (image[i] - v[i]) - residual[i]
        image_steps[slot * n + i] = image[i] - last_image[i]
    for i in range(n):
        residual[i], last_image[i] = image[i] - v[i], image[i]
    for j in range(min(state.n_seen, <Py_ssize_t> DEPTH)):
        state.gram[slot][j] = dot(residual_steps + slot * n, residual_steps + j * n, n)
        state.gram[j][slot] = state.gram[slot][j]
    state.n_seen += 1


cdef bint extrapolate(const Anderson* state, double* proposal) noexcept nogil:
    # `proposal` holds G(v) on entry. Returns whether it changed.
    cdef Py_ssize_t n = state.size, depth = min(state.n_seen - 1, <Py_ssize_t> DEPTH), i, j, k
    cdef double system[DEPTH][DEPTH + 1]
    cdef double factor
    for i in range(depth):
        for j in range(depth):
            system[i][j] = state.gram[i][j] * (1 + 1e-10 if i == j else 1)
        system[i][depth] = dot(state.memory + (2 + i) * n, state.memory, n)
    for i in range(depth):
        if not system[i][i] > 0:
            return False
        for j in range(depth):
            factor = system[j][i] / system[i][i]
            for k in range(i + 1, depth + 1 if j != i else 0):
                system[j][k] -= factor * system[i][k]
    for j in range(depth):
        factor = system[j][depth] / system[j][j]
        for i in range(n):
            proposal[i] -= factor * state.memory[(2 + DEPTH + j) * n + i]
    return depth > 0


cdef bint coast(const Anderson* state, double* proposal, Py_ssize_t n_steps) noexcept nogil:
    # Nesterov's momentum. On the slow way out of a saddle, Anderson's proposals point back at it.
    cdef Py_ssize_t n = state.size, slot = (state.n_seen + DEPTH - 2) % DEPTH, i
    cdef const double* last_step = state.memory + (2 + DEPTH + slot) * n
    if n_steps == 0 or state.n_seen < 2:
        return False
    for i in range(n):
        proposal[i] += n_steps / (n_steps + 3.0) * last_step[i]
    return True
