# Centres are means of rows, so they stay in the rows' span. A few rows of very many features can
# thus be searched in n coordinates, the Cholesky factor of their inner products:
#
#     xᵢ·xⱼ = (‖xᵢ‖² + ‖xⱼ‖² - ‖xᵢ - xⱼ‖²) / 2

cdef enum:
    MOST_SPANNING_ROWS = 1200
    ROWS_AT_ONCE = 32


cdef bint span_is_cheaper(const Data* data, const Model* model) noexcept nogil:
    # Finding the coordinates costs as much as n / 4c passes.
    return (
        (model.metric == EUCLIDEAN or model.metric == COSINE) and model.noise == 0
        and not model.missing and not model.medoids and model.n_clusters > 1
        and model.n_features >= max(3 * data.n_rows, 256)
        and data.n_rows <= min(<Py_ssize_t> MOST_SPANNING_ROWS, 300 * model.n_clusters)
    )


cdef int measure_pairs(
    const Data* data, const Model* model, double* pairs, Runner* runner
) noexcept nogil:
    # Fills the lower triangle of an n × n matrix.
    cdef Py_ssize_t n = data.n_rows, d = model.n_features, first, k
    cdef double* centers = <double*> allocate(8.0 * ROWS_AT_ONCE * d)
    cdef int status = NO_MEMORY if centers == NULL else OK
    cdef Assignment out = no_assignment()
    cdef Data earlier = data[0]
    cdef Model few
    for first from 0 <= first < n by ROWS_AT_ONCE:
        if status != OK:
            break
        few = plain_model(model, min(<Py_ssize_t> ROWS_AT_ONCE, n - first))
        for k in range(few.n_clusters):
            center_on_row(centers + k * d, data, model, first + k, NULL)
        earlier.n_rows = first + few.n_clusters
        out.distances = Matrix(
            <char*> (pairs + first * n), earlier.n_rows, few.n_clusters, 8, 8 * n, FLOAT64
        )
        status = assign(&earlier, &few, centers, &out, runner)
    release(centers)
    return status


cdef int factor_pairs(
    double* pairs, double* squares, Py_ssize_t n, bint unit_rows, Runner* runner
) noexcept nogil:
    # Distances become coordinates, in place. BAD_VALUE if rounding would distort them.
    cdef double largest = 0, product
    cdef double* row
    cdef Py_ssize_t i, j
    cdef int status
    for i in range(n):
        largest = fmax(largest, pairs[i * n])
    for i in range(n):  # The origin lies off the rows' plane, above the first of them.
        squares[i] = 1 if unit_rows else pairs[i * n] + largest
    for i in range(n):
        row = pairs + i * n
        for j in range(i):
            product = (squares[i] + squares[j] - row[j]) / 2
            row[j] = (product - dot(row, pairs + j * n, j)) / pairs[j * n + j]
        product = squares[i] - dot(row, row, i)
        status = OK if product > sqrt(REAL_EPSILON) * squares[i] else BAD_VALUE
        status = status or heed_interrupts(runner, i * i / 4.0)
        if status != OK:
            return status
        row[i] = sqrt(product)
    return OK


cdef int span_coordinates(
    const Data* data, const Model* model, real* coordinates, Runner* runner
) noexcept nogil:
    # n rows of n, as far from each other as the data's rows are in the frame; or BAD_VALUE.
    cdef Py_ssize_t n = data.n_rows, i, j
    cdef double* pairs = <double*> allocate(8.0 * n * (n + 1))
    cdef int status = NO_MEMORY if pairs == NULL else measure_pairs(data, model, pairs, runner)
    status = status or factor_pairs(pairs, pairs + n * n, n, model.metric == COSINE, runner)
    for i in range(n if status == OK else 0):
        for j in range(n):
            coordinates[i * n + j] = <real> pairs[i * n + j] if j <= i else 0
    release(pairs)
    return status
