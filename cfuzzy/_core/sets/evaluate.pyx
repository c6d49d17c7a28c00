# Runs a formula over arrays, a cache-sized block at a time, so that no step makes a temporary.

cdef enum:
    BLOCK_VECTORS = 32
    BLOCK = BLOCK_VECTORS * LANES
    TASK_WORK = 1 << 18  # elements times the formula's length


cdef struct Evaluation:
    Formula formula
    const Matrix* x
    const Matrix* y
    const Matrix* result
    Py_ssize_t task_size


cdef inline void fill_shape(
    int shape, const double* p, Py_ssize_t n_parameters, const vec* x, vec* degrees, Py_ssize_t n
) noexcept nogil:
    cdef double held[4]  # a copy that no store can alias, so that it stays in registers
    cdef Py_ssize_t i
    if shape != PIECEWISE_LINEAR:
        for i in range(4):
            held[i] = p[i] if i < n_parameters else 0
        p = held
    for i in range(n):
        degrees[i] = shape_degree(shape, p, n_parameters, x[i])


cdef void push_shape(
    int shape, const double* p, Py_ssize_t n_parameters, const vec* x, vec* degrees, Py_ssize_t n
) noexcept nogil:
    # The commonest shapes get a loop without a branch.
    if shape == TRIANGLE:
        fill_shape(TRIANGLE, p, n_parameters, x, degrees, n)
    elif shape == TRAPEZOID:
        fill_shape(TRAPEZOID, p, n_parameters, x, degrees, n)
    elif shape == GAUSSIAN:
        fill_shape(GAUSSIAN, p, n_parameters, x, degrees, n)
    else:
        fill_shape(shape, p, n_parameters, x, degrees, n)


cdef void run_formula(
    Formula formula, const vec* x, const vec* y, vec* stack, Py_ssize_t n
) noexcept nogil:
    # Each place on the stack is n vectors, and the first is left holding the result.
    cdef const double* step = formula.steps
    cdef vec* end = stack
    cdef Py_ssize_t i
    cdef int operation, code
    cdef double argument
    while step < formula.steps + formula.length:
        operation = <int> step[0]
        argument = step[2] if step[1] > 0 else 0
        if operation == PUSH_SHAPE:
            push_shape(<int> argument, step + 3, <Py_ssize_t> step[1] - 1, x, end, n)
            end += n
        elif operation == PUSH_X or operation == PUSH_Y:
            for i in range(n):
                end[i] = x[i] if operation == PUSH_X else y[i]
            end += n
        elif operation == T_NORM:
            end -= n
            code = <int> argument
            for i in range(n):
                end[i - n] = t_norm(code, end[i - n], end[i])
        elif operation == T_CONORM:
            end -= n
            code = <int> argument
            for i in range(n):
                end[i - n] = t_conorm(code, end[i - n], end[i])
        elif operation == COMPLEMENT:
            for i in range(-n, 0):
                end[i] = vsplat(1) - end[i]
        elif operation == POWER:
            for i in range(-n, 0):
                end[i] = hedged(end[i], argument)
        else:
            for i in range(-n, 0):
                end[i] = vmin(end[i] / vsplat(argument), vsplat(1))
        step += 2 + <Py_ssize_t> step[1]
    for i in range(n):
        stack[i] = vselect(vequal(x[i], x[i]) & vequal(y[i], y[i]), stack[i], x[i] + y[i])


cdef double evaluate_one(Formula formula, double x, double y) noexcept nogil:
    cdef vec stack[STACK_DEPTH]
    cdef vec xs = vsplat(x), ys = vsplat(y)
    run_formula(formula, &xs, &ys, stack, 1)
    return (<real*> stack)[0]


cdef void read_block(
    const Matrix* column, Py_ssize_t start, Py_ssize_t count, real* block
) noexcept nogil:
    cdef const char* first = cell(column, start, 0)
    cdef Py_ssize_t i, stride = column.row_stride
    if column.kind == FLOAT64 and stride == 8:
        for i from 0 <= i <= count - LANES by LANES:
            vstore(block + i, vload(<const real*> first + i))
        for i in range(count - count % LANES, count):
            block[i] = (<const double*> first)[i]
    elif column.kind == FLOAT64:
        for i in range(count):
            block[i] = (<const double*> (first + i * stride))[0]
    elif stride == 4:
        for i in range(count):
            block[i] = (<const float*> first)[i]
    else:
        for i in range(count):
            block[i] = (<const float*> (first + i * stride))[0]
    for i in range(count, round_up(count, LANES)):
        block[i] = 0


cdef void write_block(
    const real* block, const Matrix* column, Py_ssize_t start, Py_ssize_t count
) noexcept nogil:
    cdef char* first = cell(column, start, 0)
    cdef Py_ssize_t i
    if column.kind == FLOAT64:
        for i in range(count):
            (<double*> first)[i] = block[i]
    else:
        for i in range(count):
            (<float*> first)[i] = <float> block[i]


cdef int evaluate_task(void* job, Py_ssize_t index, int worker) noexcept nogil:
    cdef const Evaluation* work = <Evaluation*> job
    cdef vec x[BLOCK_VECTORS]
    cdef vec y[BLOCK_VECTORS]
    cdef vec stack[STACK_DEPTH * BLOCK_VECTORS]
    cdef const vec* second = &x[0] if work.y == NULL else &y[0]
    cdef Py_ssize_t start, count, stop = min((index + 1) * work.task_size, work.x.n_rows)
    for start from index * work.task_size <= start < stop by BLOCK:
        count = min(stop - start, <Py_ssize_t> BLOCK)
        read_block(work.x, start, count, <real*> x)
        if work.y != NULL:
            read_block(work.y, start, count, <real*> y)
        run_formula(work.formula, x, second, stack, ceil_div(count, LANES))
        write_block(<real*> stack, work.result, start, count)
    return OK


cdef int evaluate(
    Formula formula, const Matrix* x, const Matrix* y, const Matrix* result, Runner* runner
) noexcept nogil:
    cdef Py_ssize_t task_size = round_up(ceil_div(TASK_WORK, formula.length), BLOCK)
    cdef Evaluation work = Evaluation(formula, x, y, result, task_size)
    cdef double nanoseconds = 0.1 * formula.length * min(task_size, x.n_rows)
    return run_tasks(runner, evaluate_task, &work, ceil_div(x.n_rows, task_size), nanoseconds)
