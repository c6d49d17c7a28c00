# A tile is ROWS rows stored feature by feature, so that a lane is a row. Everything that depends
# on the caller's dtype and strides is here.

cdef extern from *:
    """
    enum { CF_TILE_ROWS = LANES < 4 ? 32 : 8 * LANES, CF_TILE_VECTORS = CF_TILE_ROWS / LANES };
    enum { CF_BLOCK_VECTORS = REGISTERS / 8 };
    """
    enum:
        ROWS "CF_TILE_ROWS"
        VECTORS "CF_TILE_VECTORS"
        BLOCK "CF_BLOCK_VECTORS"  # a register block is four clusters by BLOCK vectors


# Memory to fetch, a little at a time, while arithmetic runs.
cdef struct Lookahead:
    const char* address
    Py_ssize_t step


cdef struct Tile:
    Py_ssize_t first, n_rows
    int worker
    real* x  # a line of ROWS for each feature; with missing values, then 1 or 0 for each
    const real* by_row  # the same values row by row, where they are at hand; else NULL
    Py_ssize_t by_row_stride
    real* row_storage
    Py_ssize_t* starts  # Sparse rows are in CSR form instead, with their values in `x`.
    Py_ssize_t* columns
    real* row_weights  # 0 past n_rows
    real* observed  # the share of each row's cells that count
    real* distances  # a line for each cluster
    real* weights  # w·uᵐ for each cluster, then each row's cost; may be `distances` itself
    const real* owners  # each row's cluster, if no other has weight; else NULL
    real* labels
    double* exponents  # each line of `weights` is to be multiplied by 2^exponent
    real* spare  # a line for each feature or cluster, twice over
    real* partial_sums
    Py_ssize_t n_unflushed  # tiles added to partial_sums
    double* sums
    Lookahead ahead


ctypedef fused number:
    double
    float
    int8_t
    uint8_t
    int16_t
    uint16_t
    int32_t
    uint32_t
    int64_t
    uint64_t


cdef inline Py_ssize_t row_number(const Data* data, Py_ssize_t i) noexcept nogil:
    return i if data.selection == NULL else data.selection[i]


cdef inline Matrix real_matrix(
    real* values, Py_ssize_t n_rows, Py_ssize_t n_columns, bint by_row
) noexcept nogil:
    return Matrix(
        <char*> values, n_rows, n_columns, sizeof(real) * (n_columns if by_row else 1),
        sizeof(real) * (1 if by_row else n_rows), FLOAT64 if sizeof(real) == 8 else FLOAT32,
    )


cdef inline bint is_real(const Matrix* matrix) noexcept nogil:
    return matrix.kind == (FLOAT64 if sizeof(real) == 8 else FLOAT32)


cdef inline void convert_from(
    real* out, const number* source, Py_ssize_t stride, Py_ssize_t count
) noexcept nogil:
    cdef Py_ssize_t i
    if (number is float or number is uint8_t) and stride == sizeof(number):
        for i in range(count):
            out[i] = <real> source[i]
    else:
        for i in range(count):
            out[i] = <real> (<const number*> (<const char*> source + i * stride))[0]


cdef void convert(
    real* out, const Matrix* matrix, const char* source, Py_ssize_t stride, Py_ssize_t count
) noexcept nogil:
    if is_real(matrix) and stride == sizeof(real):
        memcpy(out, source, count * sizeof(real))
    elif matrix.kind == FLOAT64:
        convert_from(out, <const double*> source, stride, count)
    elif matrix.kind == FLOAT32:
        convert_from(out, <const float*> source, stride, count)
    elif sizeof(real) == 4:
        pass  # Integers are always worked in float64.
    elif matrix.kind == INT8:
        convert_from(out, <const int8_t*> source, stride, count)
    elif matrix.kind == UINT8:
        convert_from(out, <const uint8_t*> source, stride, count)
    elif matrix.kind == INT16:
        convert_from(out, <const int16_t*> source, stride, count)
    elif matrix.kind == UINT16:
        convert_from(out, <const uint16_t*> source, stride, count)
    elif matrix.kind == INT32:
        convert_from(out, <const int32_t*> source, stride, count)
    elif matrix.kind == UINT32:
        convert_from(out, <const uint32_t*> source, stride, count)
    elif matrix.kind == INT64:
        convert_from(out, <const int64_t*> source, stride, count)
    else:
        convert_from(out, <const uint64_t*> source, stride, count)


cdef real read_cell(const Matrix* matrix, Py_ssize_t row, Py_ssize_t column) noexcept nogil:
    cdef real value = 0
    convert(&value, matrix, cell(matrix, row, column), 0, 1)
    return value


cdef inline void write_cell(
    const Matrix* out, Py_ssize_t row, Py_ssize_t column, double value
) noexcept nogil:
    if out.kind == FLOAT32:
        (<float*> cell(out, row, column))[0] = <float> value
    else:
        (<double*> cell(out, row, column))[0] = value


cdef void read_row(real* out, const Data* data, Py_ssize_t i) noexcept nogil:
    cdef const Matrix* X = &data.X
    convert(out, X, cell(X, row_number(data, i), 0), X.column_stride, X.n_columns)


cdef inline double row_weight(const Data* data, Py_ssize_t i) noexcept nogil:
    if data.weights.data == NULL:
        return 1
    cdef const char* weight = cell(&data.weights, i, 0)
    if data.weights.kind == FLOAT32:
        return (<const float*> weight)[0]
    return (<const double*> weight)[0]


cdef inline void transpose_square(
    real* out, Py_ssize_t out_stride, const real* source, Py_ssize_t stride, int n_kept
) noexcept nogil:
    cdef vec square[LANES]
    cdef int i
    for i in range(LANES):
        square[i] = vload(source + i * stride)
    vtranspose(square)
    for i in range(n_kept):
        vstore(out + i * out_stride, square[i])


cdef void rows_to_lines(
    real* lines, const real* rows, Py_ssize_t stride, Py_ssize_t width
) noexcept nogil:
    # Reads up to LANES - 1 values past each row, and writes as many lines past the last.
    cdef Py_ssize_t r_step, r, f_step, f
    for r_step in range(VECTORS):
        r = r_step * LANES
        for f_step in range(ceil_div(width, LANES)):
            f = f_step * LANES
            if LANES > 4 and width - f <= 4:
                transpose_square(lines + f * ROWS + r, ROWS, rows + r * stride + f, stride, 4)
            else:
                transpose_square(lines + f * ROWS + r, ROWS, rows + r * stride + f, stride, LANES)


cdef void lines_to_rows(
    real* rows, Py_ssize_t stride, const real* lines, Py_ssize_t width
) noexcept nogil:
    # Goes through the lines backwards, so that what spills past one row is overwritten by the next.
    cdef Py_ssize_t r_step, r, f_step, f
    for r_step in range(VECTORS):
        r = r_step * LANES
        for f_step in range(ceil_div(width, LANES) - 1, -1, -1):
            f = f_step * LANES
            transpose_square(rows + r * stride + f, stride, lines + f * ROWS + r, ROWS, LANES)


cdef void pad_lines(real* lines, Py_ssize_t n_lines, Py_ssize_t n_rows) noexcept nogil:
    # Lanes past the last row repeat the first, so that they hold nothing unusual.
    cdef Py_ssize_t f, r
    if n_rows == ROWS:
        return
    for f in range(n_lines):
        for r in range(n_rows, ROWS):
            lines[f * ROWS + r] = lines[f * ROWS]


cdef const real* rows_in_place(const Data* data, Py_ssize_t first) noexcept nogil:
    # A tile's rows in the caller's array, if kernels may read whole vectors of them there.
    cdef const Matrix* X = &data.X
    if (
        data.selection == NULL and X.n_columns > 1 and is_real(X)
        and X.column_stride == sizeof(real) and X.row_stride > 0
        and (X.n_rows - first - ROWS) * X.row_stride >= <Py_ssize_t> sizeof(vec)
    ):
        return <const real*> cell(X, first, 0)
    return NULL


cdef inline Py_ssize_t wide_stride(Py_ssize_t width) noexcept nogil:
    # An odd number of vectors, so that rows do not compete for the same cache sets.
    return (ceil_div(width, LANES) | 1) * LANES


cdef void provide_rows(Tile* tile, Py_ssize_t width, Py_ssize_t n_clusters) noexcept nogil:
    # The caller's rows will do, unless they are read often and a large power of two apart.
    cdef Py_ssize_t stride = wide_stride(width), r, f_step, f
    cdef const real* row
    if tile.by_row == NULL:
        lines_to_rows(tile.row_storage, stride, tile.x, width)
    elif tile.by_row_stride * sizeof(real) % 1024 == 0 and n_clusters > 4:
        for r in range(round_up(tile.n_rows, BLOCK)):
            row = tile.by_row + r * tile.by_row_stride
            for f_step in range(ceil_div(width, LANES)):
                f = f_step * LANES
                vstore(tile.row_storage + r * stride + f, vload(row + f))
    else:
        return
    tile.by_row, tile.by_row_stride = tile.row_storage, stride


cdef inline bint is_by_column(const Matrix* X) noexcept nogil:
    return fabs(X.row_stride) < fabs(X.column_stride)


cdef void gather_rows(Tile* tile, const Data* data) noexcept nogil:
    # For kernels that need no lines. The last register block is filled up with the first row.
    cdef Py_ssize_t width = data.X.n_columns, stride = wide_stride(width), r
    for r in range(round_up(tile.n_rows, BLOCK)):
        vstore(tile.row_storage + r * stride + round_up(width, LANES) - LANES, vsplat(0))
        read_row(tile.row_storage + r * stride, data, tile.first + (r if r < tile.n_rows else 0))
    tile.by_row, tile.by_row_stride = tile.row_storage, stride


cdef void read_lines(real* lines, const Data* data, Tile* tile) noexcept nogil:
    cdef const Matrix* X = &data.X
    cdef Py_ssize_t width = X.n_columns, stride = round_up(width, LANES), r, f
    cdef const char* first = cell(X, row_number(data, tile.first), 0)
    cdef const char* column
    if rows_in_place(data, tile.first) != NULL:
        rows_to_lines(lines, <const real*> first, X.row_stride // sizeof(real), width)
    elif data.selection == NULL and (width < 16 or is_by_column(X)):
        for f in range(width):
            column = first + f * X.column_stride
            convert(lines + f * ROWS, X, column, X.row_stride, tile.n_rows)
            if X.row_stride == sizeof(real):
                for r in range(ROWS * sizeof(real) // 64):
                    prefetch(column + ROWS * sizeof(real) + 64 * r)
    else:
        for r in range(tile.n_rows):
            read_row(tile.spare + r * stride, data, tile.first + r)
        rows_to_lines(lines, tile.spare, stride, width)
    pad_lines(lines, width, tile.n_rows)


cdef void write_lines(const Matrix* out, const real* lines, Tile* tile) noexcept nogil:
    cdef Py_ssize_t width = out.n_columns, r, k
    cdef Py_ssize_t row_bytes = width * sizeof(real)
    if is_real(out) and out.row_stride == sizeof(real):
        for k in range(width):
            memcpy(cell(out, tile.first, k), lines + k * ROWS, tile.n_rows * sizeof(real))
    elif is_real(out) and out.column_stride == sizeof(real) and out.row_stride == row_bytes:
        lines_to_rows(tile.spare, width, lines, width)
        memcpy(cell(out, tile.first, 0), tile.spare, tile.n_rows * row_bytes)
    else:
        for r in range(tile.n_rows):
            for k in range(width):
                write_cell(out, tile.first + r, k, lines[k * ROWS + r])


cdef void read_weights(Tile* tile, const Data* data, double scale) noexcept nogil:
    cdef Py_ssize_t r_step, r
    for r_step in range(VECTORS):
        r = r_step * LANES
        vstore(tile.row_weights + r, vsplat(scale))
        vstore(tile.observed + r, vsplat(1))
    if data.weights.data != NULL:
        for r in range(tile.n_rows):
            tile.row_weights[r] = <real> (row_weight(data, tile.first + r) * scale)
    for r in range(tile.n_rows, ROWS):
        tile.row_weights[r] = 0


cdef bint all_finite(const real* lines, Py_ssize_t n_lines, bint allow_missing) noexcept nogil:
    cdef vec zeros[VECTORS]
    cdef vec x
    cdef Py_ssize_t f, b
    for b in range(VECTORS):
        zeros[b] = vsplat(0)
    for f in range(n_lines):
        for b in range(VECTORS):
            x = vload(lines + f * ROWS + b * LANES)
            if allow_missing:
                x = vselect(vequal(x, x), x, vsplat(0))
            zeros[b] = zeros[b] + x * vsplat(0)  # NaN, unless x is finite
    for b in range(1, VECTORS):
        zeros[0] = zeros[0] + zeros[b]
    return vsum(zeros[0]) == 0


cdef bint has_finite_rows(const Tile* tile, const Model* model) noexcept nogil:
    # For rows of at least one vector. The last vector overlaps the one before it.
    cdef Py_ssize_t d = model.n_features, r, f_step
    cdef const real* row
    cdef vec zeros = vsplat(0)
    for r in range(tile.n_rows):
        row = tile.by_row + r * tile.by_row_stride
        for f_step in range(ceil_div(d, LANES)):
            zeros = zeros + vload(row + min(f_step * LANES, d - LANES)) * vsplat(0)
    return vsum(zeros) == 0
