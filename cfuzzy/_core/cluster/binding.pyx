"""The clustering kernels, on NumPy arrays. Callers have checked shapes and dtypes.

`rows` has X, weights and selection, and `model` is a cfuzzy.cluster._model.Model. Prototypes and
sums are C-contiguous float64. A function that returns False or None has met a bad cell.
"""

from libc.stdint cimport uint64_t
from libc.stdlib cimport free
from libc.string cimport memcpy, memset

from cfuzzy._core.cluster cimport frame, policy
from cfuzzy._core.cluster.interface cimport (
    Assignment, Data, Frame, Kernels, Metric, Model, Outcome, Sample, Source, Start, Stopping,
    Strategy, cf_load_cluster_32, cf_load_cluster_64, prototype_width, sums_width,
)
from cfuzzy._core.cluster.sums cimport add_sums
from cfuzzy._core.common cimport FLOAT32, OK, Matrix
from cfuzzy._core.runtime cimport Team, address, as_matrix, variant

import numpy as np

MAX_CLUSTERS, MAX_M, MAX_EFFORT = policy.MAX_CLUSTERS, policy.MAX_M, policy.MAX_EFFORT


cdef Matrix optional_matrix(array) except *:
    cdef Matrix matrix
    if array is not None:
        return as_matrix(array)
    memset(&matrix, 0, sizeof(Matrix))
    return matrix


cdef Model as_model(model) except *:
    return Model(
        model.n_clusters, model.n_features, <Metric> <int> model.metric_code,
        Frame(<double*> address(model.origin), model.scale, model.weight_scale),
        model.m, model.noise, model.missing, model.medoids, model.logarithmic, False,
        <double*> address(model.reaches), model.membership_weight, model.typicality_weight,
        model.eta,
    )


cdef class Call(Team):
    """One kernel call: its arguments as structs, its threads, and its callbacks."""

    cdef Kernels kernels
    cdef Data data
    cdef Model model
    cdef Source source
    cdef object python_model, get_sums, report

    def __init__(self, rows, model, get_sums=None, report=None):
        Team.__init__(self, model.n_threads)
        self.model = as_model(model)
        self.python_model, self.get_sums, self.report = model, get_sums, report
        self.source.context = <void*> self
        if get_sums is not None:
            self.source.sums = call_for_sums
        if report is not None:
            self.source.report = call_to_report
        if rows is not None:
            self.data = Data(
                as_matrix(rows.X), optional_matrix(rows.weights),
                <Py_ssize_t*> address(rows.selection), rows.n_rows,
            )
        if model.single and (rows is None or self.data.X.kind == FLOAT32):
            cf_load_cluster_32(&self.kernels, variant())
        else:
            cf_load_cluster_64(&self.kernels, variant())

    cdef bint passed(self, int status) except -1:
        self.check(status)
        return status == OK


cdef int call_for_sums(
    void* context, const Model* model, const double* prototypes, double* sums
) noexcept with gil:
    cdef Call call = <Call> context
    cdef Py_ssize_t c = model.n_clusters
    try:
        current = np.empty((c, prototype_width(model)))
        memcpy(address(current), prototypes, current.nbytes)
        call.python_model.logarithmic = model.logarithmic
        total = np.ascontiguousarray(call.get_sums(call.python_model, current), dtype=np.float64)
        total = total.reshape(c + 1, sums_width(model))
        memcpy(sums, address(total), total.nbytes)
    except BaseException as error:
        return call.fail(error)
    return OK


cdef int call_to_report(void* context) noexcept with gil:
    cdef Call call = <Call> context
    try:
        call.report()
    except BaseException as error:
        return call.fail(error)
    return OK


def scan(rows, model):
    """Each feature's smallest and largest value, as two rows."""
    cdef Call call = Call(rows, model)
    bounds = np.empty((2, call.model.n_features))
    cdef double* low = <double*> address(bounds)
    with nogil:
        status = call.kernels.scan(
            &call.data, call.model.missing, low, low + call.model.n_features, call.runner
        )
    return bounds if call.passed(status) else None


def choose_frame(model, bounds, double heaviest):
    """Set the model's frame, and clear model.single if float32 lacks the range."""
    cdef Model chosen = as_model(model)
    origin = np.empty(chosen.n_features)
    cdef const double* low = <double*> address(bounds)
    if not frame.choose_frame(
        &chosen, low, low + chosen.n_features, heaviest, <double*> address(origin)
    ):
        model.single = False
    model.origin = None if chosen.frame.origin == NULL else origin
    model.scale, model.weight_scale = chosen.frame.scale, chosen.frame.weight_scale


def change_frame(model, centers, bint entering):
    """Move centres into the model's frame, or out of it, in place."""
    cdef Model m = as_model(model)
    cdef double* values = <double*> address(centers)
    cdef Py_ssize_t i, f
    for i in range(centers.size):
        f = i % m.n_features
        if entering:
            values[i] = frame.into_frame(&m.frame, values[i], f)
        else:
            values[i] = frame.out_of_frame(&m.frame, values[i], f)


def add_up(rows, model, prototypes, bint scatter=False):
    """One pass: the sums for these rows."""
    cdef Call call = Call(rows, model)
    call.model.scatter = scatter
    sums = np.empty((call.model.n_clusters + 1, sums_width(&call.model)))
    cdef const double* current = <double*> address(prototypes)
    cdef double* out = <double*> address(sums)
    with nogil:
        status = call.kernels.add_up(&call.data, &call.model, current, out, call.runner)
    call.check(status)
    return sums


def merge_sums(total, part):
    """Add `part` to `total`, in place."""
    add_sums(<double*> address(total), <double*> address(part), total.shape[0], total.shape[1])


def advance(rows, model, sums, prototypes):
    """Move prototypes, in place, as these sums say. Only medians and medoids need rows."""
    cdef Call call = Call(rows, model)
    cdef const double* totals = <double*> address(sums)
    cdef double* current = <double*> address(prototypes)
    with nogil:
        status = call.kernels.advance(&call.data, &call.model, totals, current, call.runner)
    call.check(status)


def assign(
    rows, model, prototypes, *, memberships=None, typicalities=None, distances=None, labels=None,
    nearest=None, noise_memberships=None,
):
    """Fill the arrays given. The last three are contiguous: intp, float64 and float64."""
    cdef Call call = Call(rows, model)
    cdef Assignment out = Assignment(
        optional_matrix(memberships), optional_matrix(typicalities), optional_matrix(distances),
        <Py_ssize_t*> address(labels), <double*> address(nearest), NULL,
        <double*> address(noise_memberships),
    )
    cdef const double* current = <double*> address(prototypes)
    with nogil:
        status = call.kernels.assign(&call.data, &call.model, current, &out, call.runner)
    return call.passed(status)


def weighted_means(rows, model, memberships, centers):
    cdef Call call = Call(rows, model)
    cdef Matrix given = as_matrix(memberships)
    cdef double* out = <double*> address(centers)
    with nogil:
        status = call.kernels.weighted_means(&call.data, &call.model, &given, out, call.runner)
    return call.passed(status)


def solve(
    rows, model, prototypes, Py_ssize_t max_iter, double tol, bint accelerate, get_sums, report
):
    """Iterate in place, on `rows` or on get_sums(model, prototypes).

    Returns the objective's history in the data's units, the spread, and whether it converged.
    """
    cdef Call call = Call(rows, model, get_sums, report)
    cdef Stopping stopping = Stopping(max_iter, tol, accelerate)
    cdef Outcome outcome
    cdef double* current = <double*> address(prototypes)
    cdef double* values
    cdef double to_data_units = model.objective_exponent
    cdef Py_ssize_t i
    with nogil:
        status = call.kernels.solve(
            &call.data, &call.source, &call.model, &stopping, current, &outcome, call.runner
        )
    try:
        call.check(status)
        history = np.empty(outcome.n_iter)
        values = <double*> address(history)
        for i in range(outcome.n_iter):
            values[i] = policy.unscaled(outcome.history[i], to_data_units)
    finally:
        free(outcome.history)
    model.logarithmic = call.model.logarithmic
    return history, outcome.spread, outcome.converged


def select_rows(rows, model, Py_ssize_t capacity, seed):
    """Row numbers and weights: a sample, or with no seed the first distinct rows."""
    cdef Call call = Call(rows, model)
    numbers, weights = np.empty(capacity, np.intp), np.empty(capacity)
    cdef Sample sample = Sample(
        <Py_ssize_t*> address(numbers), <double*> address(weights), 0, capacity
    )
    cdef bint random = seed is not None
    cdef uint64_t bits = seed or 0
    with nogil:
        if random:
            status = call.kernels.draw_sample(&call.data, &call.model, bits, &sample, call.runner)
        else:
            status = call.kernels.distinct_rows(&call.data, &call.model, &sample, call.runner)
    call.check(status)
    return numbers[:sample.n_rows], weights[:sample.n_rows]


def search(
    sample, model, prototypes, int start, bint choose_m, double effort, uint64_t seed, report
):
    """Set starting prototypes in place, and return m."""
    cdef Call call = Call(sample, model, None, report)
    cdef Strategy strategy = Strategy(<Start> start, choose_m, effort, seed)
    cdef double* out = <double*> address(prototypes)
    with nogil:
        status = call.kernels.search(
            &call.data, &call.source, &call.model, &strategy, out, call.runner
        )
    call.check(status)
    return call.model.m


def separation(rows, model, centers):
    cdef Call call = Call(rows, model)
    ratios = np.empty(call.model.n_clusters)
    cdef const double* current = <double*> address(centers)
    cdef double* out = <double*> address(ratios)
    with nogil:
        status = call.kernels.separation(&call.data, &call.model, current, out, call.runner)
    call.check(status)
    return ratios


def count_merged(separations):
    return policy.count_merged(<double*> address(separations), len(separations))


def sample_capacity(Py_ssize_t n_clusters, double effort):
    return policy.sample_capacity(n_clusters, effort)


def lower_m(double m):
    return policy.lower_m(m)


def vanishing_distance(bint single):
    return policy.vanishing_distance(single)


def overflows_single(prototypes):
    return policy.overflows_single(<double*> address(prototypes), prototypes.size)


def order_centers(centers):
    """The order that sorts the centres, and whether any two are equal."""
    centers, order = np.ascontiguousarray(centers, np.float64), np.empty(len(centers), np.intp)
    return order, policy.order_centers(
        <double*> address(centers), len(centers), centers.shape[1], <Py_ssize_t*> address(order)
    )
