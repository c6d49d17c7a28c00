# What kernels and their callers share: status codes, a matrix view, and a way to run tasks.

from libc.stdlib cimport free, malloc


cdef enum Status:
    OK = 0
    NO_MEMORY = 1
    INTERRUPTED = 2  # by Ctrl-C or a callback's exception, which the Team holds
    BAD_VALUE = 3  # a cell is NaN or out of range; the caller finds and names it


cdef enum Kind:
    FLOAT64, FLOAT32, INT8, UINT8, INT16, UINT16, INT32, UINT32, INT64, UINT64


cdef struct Matrix:
    char* data
    Py_ssize_t n_rows, n_columns
    Py_ssize_t row_stride, column_stride  # in bytes, of any sign
    Kind kind


# One piece of a job. `worker` is below worker_count(), and no two running tasks share it.
ctypedef int (*Task)(void* job, Py_ssize_t index, int worker) noexcept nogil


cdef struct Runner:
    int (*run)(Runner*, Task, void* job, Py_ssize_t n_tasks, double nanoseconds) noexcept nogil
    int n_workers


cdef inline int run_tasks(
    Runner* runner, Task task, void* job, Py_ssize_t n_tasks, double nanoseconds
) noexcept nogil:
    # Runs every task and returns OK, or stops early with a task's failure or INTERRUPTED.
    # `nanoseconds` is a rough cost of one task: cheap jobs stay on this thread. Ctrl-C is seen
    # between tasks, so keep each under 0.1 s. Tasks must not use the runner. A NULL runner means
    # this thread alone. Split by size only, so that results do not depend on the thread count.
    cdef Py_ssize_t index
    cdef int status
    if runner != NULL:
        return runner.run(runner, task, job, n_tasks, nanoseconds)
    for index in range(n_tasks):
        status = task(job, index, 0)
        if status != OK:
            return status
    return OK


cdef inline int worker_count(const Runner* runner) noexcept nogil:
    return 1 if runner == NULL else runner.n_workers


cdef inline char* cell(const Matrix* matrix, Py_ssize_t row, Py_ssize_t column) noexcept nogil:
    return matrix.data + row * matrix.row_stride + column * matrix.column_stride


cdef inline Py_ssize_t ceil_div(Py_ssize_t count, Py_ssize_t step) noexcept nogil:
    return (count + step - 1) // step


cdef inline Py_ssize_t round_up(Py_ssize_t count, Py_ssize_t step) noexcept nogil:
    return ceil_div(count, step) * step


cdef inline void* allocate(double n_bytes) noexcept nogil:
    # Cache-line aligned, or NULL. The size is a double so that a product of sizes cannot wrap.
    cdef char* block = <char*> malloc(<size_t> n_bytes + 64) if 0 <= n_bytes < 1e15 else NULL
    if block == NULL:
        return NULL
    cdef char gap = <char> (64 - <size_t> block % 64)
    block[gap - 1] = gap
    return block + gap


cdef inline void release(void* memory) noexcept nogil:
    if memory != NULL:
        free(<char*> memory - (<char*> memory - 1)[0])
