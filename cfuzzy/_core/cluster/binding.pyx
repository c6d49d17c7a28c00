"""The clustering kernels, on NumPy arrays. Callers have checked shapes and dtypes.

`rows` has X, weights and selection, where X is an array or has CSR's data, indices and indptr.
`model` is a cfuzzy.cluster._model.Model. Prototypes and sums are C-contiguous float64. A function
that returns False or None has met a bad cell.
"""

from libc.math cimport INFINITY
from libc.stdint cimport uint64_t
from libc.stdlib cimport free
from libc.string cimport memcpy, memset

from cfuzzy._core.cluster cimport frame, interface, packed, request
from cfuzzy._core.cluster.interface cimport (
    Assignment, Data, Fitted, Frame, Kernels, Method, Metric, Model, Options, Outcome, Sample,
    Scaling, Source, Start, Stopping, cf_load_cluster_32, cf_load_cluster_64, kernels_for,
    prototype_width, sums_width, unscaled,
)
from cfuzzy._core.cluster.medoid_rows cimport find_medoid_rows
from cfuzzy._core.cluster.sums cimport add_sums
from cfuzzy._core.common cimport BAD_VALUE, OK, Matrix
from cfuzzy._core.runtime cimport Team, address, as_matrix, variant

import numpy as np

MAX_CLUSTERS, MAX_M, MAX_EFFORT = interface.MAX_CLUSTERS, interface.MAX_M, interface.MAX_EFFORT
MAX_POSSIBILISTIC_M = request.MAX_POSSIBILISTIC_M
REFUSALS = {
    BAD_VALUE: "bad cell",
    interface.NO_WEIGHT: "no weight",
    interface.EMPTY_COLUMN: "empty column",
    interface.TOO_FEW_ROWS: "too few rows",
    interface.RANGE_TOO_WIDE: "range too wide",
}

cdef Kernels tables
cf_load_cluster_64(&tables, variant())


cdef dict list_metrics():
    cdef Metric metric = tables.metric(0)
    found = {}
    while metric.name != NULL:
        found[metric.name.decode()] = metric
        metric = tables.metric(len(found))
    return found


cdef dict list_rules():
    cdef Method method = tables.method(0)
    found = {}
    while method.name != NULL:
        found[method.name.decode()] = dict(<object> method, code=len(found))
        method = tables.method(len(found))
    return found


# By name, the fields of each Metric and Method in interface.pxd.
METRICS, RULES = list_metrics(), list_rules()


cdef Matrix optional_matrix(array) except *:
    cdef Matrix matrix
    if array is not None:
        return as_matrix(array)
    memset(&matrix, 0, sizeof(Matrix))
    return matrix


cdef Data as_data(rows, model) except *:
    cdef Data data
    memset(&data, 0, sizeof(Data))
    X = rows.X
    if hasattr(X, "indptr"):
        data.X = as_matrix(X.data)
        data.starts, data.columns = as_matrix(X.indptr), as_matrix(X.indices)
        data.X.column_stride, data.X.row_stride = X.data.itemsize, 0
        data.X.n_rows, data.X.n_columns = X.shape
    else:
        data.X = as_matrix(X)
    data.weights, data.n_rows = optional_matrix(rows.weights), rows.n_rows
    data.selection = <Py_ssize_t*> address(rows.selection)
    data.scaling = as_scaling(model)
    return data


cdef Scaling as_scaling(model) except *:
    return Scaling(
        <double*> address(model.offsets), <double*> address(model.factors), model.standardize_rows
    )


cdef Model as_model(model) except *:
    return Model(
        n_clusters=model.n_clusters, n_features=model.n_features,
        metric=tables.metric(METRICS[model.metric]["code"]), rule=RULES[model.rule]["code"],
        frame=Frame(<double*> address(model.origin), model.scale, model.weight_scale),
        m=model.m, softness=model.softness, noise=model.noise, missing=model.missing,
        medoids=model.medoids, single=model.single, pinned=False, logarithmic=model.logarithmic,
        scatter=False, floors=<double*> address(model.floors),
        portions=<double*> address(model.portions),
        reaches=<double*> address(model.reaches), membership_weight=model.membership_weight,
        typicality_weight=model.typicality_weight, eta=model.eta,
    )


cdef object copied(const double* values, Py_ssize_t count):
    if values == NULL:
        return None
    array = np.empty(count)
    memcpy(address(array), values, count * sizeof(double))
    return array


cdef object updated(model, const Model* now):
    # The Python model, with what the kernels have changed in their copy.
    return model.replace(
        metric=now.metric.name.decode(), m=now.m, softness=now.softness, noise=now.noise,
        single=now.single, logarithmic=now.logarithmic, scale=now.frame.scale,
        weight_scale=now.frame.weight_scale, origin=copied(now.frame.origin, now.n_features),
        floors=copied(now.floors, now.n_features), reaches=copied(now.reaches, now.n_clusters),
        membership_weight=now.membership_weight, typicality_weight=now.typicality_weight,
        eta=now.eta, rule=tables.method(now.rule).name.decode(), medoids=now.medoids,
    )


cdef object planned(settings, Model* model, Options* options):
    # Returns the options in conflict, or None.
    metric, method = settings.metric.encode(), settings.method.encode()
    a, b = settings.pfcm_weights or (0, 0)
    cdef request.Request asked = request.Request(
        metric, method, settings.m or 0, settings.softness or 0,
        -1 if settings.noise is None else settings.noise, a, b, settings.eta or 0, settings.missing,
        <Start> <int> settings.start, settings.effort, settings.tol, settings.max_iter,
        settings.accelerate, settings.seed,
    )
    cdef const char* names = request.plan_fit(&tables, &asked, model, options)
    return None if names == NULL else names.decode()


def conflict(settings):
    """The options that do not combine, as request.pxd names them, or None."""
    cdef Model model
    cdef Options options
    return planned(settings, &model, &options)


def sparse_conflict(model):
    """Likewise, for this model on sparse rows."""
    cdef Model given = as_model(model)
    cdef Scaling scaling = as_scaling(model)
    cdef const char* names = request.find_sparse_conflict(&given, &scaling)
    return None if names == NULL else names.decode()


def pack(model, prototypes):
    """The model as the C library takes it."""
    cdef Model given = as_model(model)
    cdef Scaling scaling = as_scaling(model)
    numbers = np.empty(packed.packed_length(&given))
    packed.pack(<double*> address(numbers), &given, &scaling, <double*> address(prototypes))
    return numbers


cdef class Call(Team):
    """One kernel call: its arguments as structs, its threads, and its callbacks."""

    cdef Kernels both[2]
    cdef const Kernels* kernels
    cdef Data data
    cdef Model model
    cdef Source source
    cdef object python_model, rows, report, seed, samples

    def __init__(self, rows, model):
        Team.__init__(self, model.n_threads)
        self.model, self.python_model, self.rows = as_model(model), model, rows
        self.source = Source(NULL, call_to_scan, call_to_sample, call_for_sums, NULL, <void*> self)
        whole = None if rows is None else rows.whole
        if whole is not None:
            self.data = as_data(whole, model)
            self.source.data = &self.data
        cf_load_cluster_32(&self.both[0], variant())
        cf_load_cluster_64(&self.both[1], variant())
        self.kernels = kernels_for(self.both, &self.model, self.source.data)

    cdef bint passed(self, int status) except -1:
        self.check(status)
        return status == OK


cdef int call_to_scan(void* context, double* bounds, double* heaviest) noexcept with gil:
    cdef Call call = <Call> context
    try:
        found, heaviest[0] = call.rows.scan(call.python_model)
        memcpy(bounds, address(found), 2 * call.model.n_features * sizeof(double))
    except BaseException as error:
        return call.fail(error)
    return OK


cdef int call_to_sample(
    void* context, const Model* model, Py_ssize_t capacity, Data* out
) noexcept with gil:
    cdef Call call = <Call> context
    try:
        seed = call.seed if capacity > 0 else None
        sample = call.rows.sample(updated(call.python_model, model), abs(capacity), seed)
        call.samples.append(sample)
        out[0] = as_data(sample, call.python_model)
    except BaseException as error:
        return call.fail(error)
    return OK


cdef int call_for_sums(
    void* context, const Model* model, const double* prototypes, double* sums
) noexcept with gil:
    cdef Call call = <Call> context
    cdef Py_ssize_t c = model.n_clusters
    try:
        current = copied(prototypes, c * prototype_width(model)).reshape(c, -1)
        total = call.rows.add_up(updated(call.python_model, model), current, model.scatter)
        total = np.ascontiguousarray(total, np.float64).reshape(c + 1, sums_width(model))
        memcpy(sums, address(total), total.nbytes)
    except BaseException as error:
        return call.fail(error)
    return OK


cdef int call_to_report(void* context, bint searching) noexcept with gil:
    cdef Call call = <Call> context
    try:
        call.report(searching)
    except BaseException as error:
        return call.fail(error)
    return OK


cdef object history_of(const Fitted* fitted, const Model* model):
    # The search's progress, drawn to the scale of the first objective on all rows, and then those.
    cdef const Outcome* outcome = &fitted.outcome
    cdef Py_ssize_t n_history = fitted.findings.n_history, i
    cdef int exponent = frame.objective_exponent(model)
    history = np.empty(n_history + outcome.n_iter)
    cdef double* values = <double*> address(history)
    for i in range(outcome.n_iter):
        values[n_history + i] = unscaled(outcome.history[i], exponent)
    cdef double first = values[n_history]
    cdef double unit = outcome.unit / model.frame.weight_scale or first
    for i in range(n_history):
        values[i] = first
        if 0 < abs(first) < INFINITY:
            values[i] += unit * fitted.findings.history[i]
    return history


def fit(rows, model, settings, centers, report):
    """The whole fit, from a model with no frame. `centers` are given ones, or None.

    Returns the fitted model, its prototypes, and the fields of a cluster._fitting.Descent; or the
    name of a refusal, and its culprit.
    """
    cdef Call call = Call(rows, model)
    cdef Options options
    planned(settings, &call.model, &options)
    cdef Py_ssize_t c = call.model.n_clusters, d = call.model.n_features
    cdef Fitted out
    prototypes, storage = np.zeros((c, prototype_width(&call.model))), np.empty(4 * d + 2 * c)
    if centers is not None:
        prototypes.ravel()[:centers.size] = centers.ravel()
    out.prototypes, out.bounds = <double*> address(prototypes), <double*> address(storage)
    out.origin, out.floors, out.reaches = out.bounds + 2 * d, out.bounds + 3 * d, out.bounds + 4 * d
    out.order = <Py_ssize_t*> (out.reaches + c)
    call.seed, call.samples, call.report = settings.seed, [], report
    if report is not None:
        call.source.report = call_to_report
    with nogil:
        status = call.both[1].fit(call.both, &call.source, &call.model, &options, &out, call.runner)
    try:
        if not call.passed(status):
            return REFUSALS[status], out.culprit
        descent = (
            history_of(&out, &call.model), out.outcome.n_iter, out.outcome.converged, out.n_merged,
            out.outcome.spread, out.findings.structureless,
        )
    finally:
        free(out.outcome.history)
    return updated(model, &call.model), prototypes, descent


def solve(rows, model, prototypes, Py_ssize_t max_iter, double tol):
    """Descend from these prototypes, in place."""
    cdef Call call = Call(rows, model)
    cdef Stopping stopping = Stopping(max_iter, tol, INFINITY, 0, 0, False)
    cdef Outcome outcome
    cdef double* current = <double*> address(prototypes)
    with nogil:
        status = call.kernels.solve(
            &call.source, &call.model, &stopping, current, &outcome, call.runner
        )
    free(outcome.history)
    call.check(status)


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


def framed(model, bounds, double heaviest):
    """The model with a frame for these bounds, and without `single` if float32 lacks the range."""
    cdef Model chosen = as_model(model)
    origin = np.empty(chosen.n_features)
    cdef const double* low = <double*> address(bounds)
    frame.choose_frame(&chosen, low, low + chosen.n_features, heaviest, <double*> address(origin))
    return updated(model, &chosen)


def objective_exponent(model):
    """The power of two that takes the kernels' objective to the data's units."""
    cdef Model given = as_model(model)
    return frame.objective_exponent(&given)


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


def advance(model, sums, prototypes):
    """Move prototypes that are means, in place, as these sums say."""
    cdef Call call = Call(None, model)
    cdef const double* totals = <double*> address(sums)
    cdef double* current = <double*> address(prototypes)
    with nogil:
        status = call.kernels.advance(&call.model, totals, current)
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


def medoid_rows(rows, model, prototypes):
    cdef Call call = Call(rows, model)
    numbers = np.empty(call.model.n_clusters, np.intp)
    cdef const double* current = <double*> address(prototypes)
    cdef Py_ssize_t* out = <Py_ssize_t*> address(numbers)
    with nogil:
        status = find_medoid_rows(call.kernels, &call.data, &call.model, current, out, call.runner)
    call.check(status)
    return numbers


def copy_rows(rows, model, out):
    """Write the rows as the kernels see them: dense, scaled, and in the frame or of unit length."""
    cdef Call call = Call(rows, model)
    cdef Matrix matrix = as_matrix(out)
    with nogil:
        status = call.kernels.copy_rows(&call.data, &call.model, &matrix, call.runner)
    return call.passed(status)


def weighted_means(rows, model, memberships, centers):
    cdef Call call = Call(rows, model)
    cdef Matrix given = as_matrix(memberships)
    cdef double* out = <double*> address(centers)
    with nogil:
        status = call.kernels.weighted_means(&call.data, &call.model, &given, out, call.runner)
    return call.passed(status)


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
