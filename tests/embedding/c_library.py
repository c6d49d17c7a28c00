"""libcfuzzy through cffi, on NumPy arrays. Functions return a status, and then their outputs."""

import re
from pathlib import Path

import cffi
import numpy as np

import cfuzzy as cf

HEADER = Path(cf.get_include(), "cfuzzy.h").read_text()
FUNCTIONS = set(re.findall(r"\b(cfuzzy_\w+)\(", HEADER))
DTYPES = [np.float64, np.float32]

ffi = cffi.FFI()
ffi.cdef(re.sub(r"(?ms)^#ifdef .*?^#endif|^#[^\n]*", "", HEADER))
lib = ffi.dlopen(cf.get_library())


def call(name, dtype, *arguments):
    """Arrays become pointers, and None becomes NULL."""
    function = getattr(lib, f"cfuzzy_{name}" + (f"_f{np.finfo(dtype).bits}" if dtype else ""))
    pointers = [
        ffi.from_buffer(kind, value) if isinstance(value, np.ndarray) else value
        for kind, value in zip(ffi.typeof(function).args, arguments, strict=True)
    ]
    return function(*(ffi.NULL if value is None else value for value in pointers))


def options(**changes):
    result = ffi.new("cfuzzy_options*")
    lib.cfuzzy_default_options(result)
    for name, value in changes.items():
        setattr(result, name, value)
    return result


def fcm(X, c, weights=None, start=None, **changes):
    n, d = X.shape
    centers = np.empty((c, d), X.dtype) if start is None else start.copy()
    if start is not None:
        changes["init"] = lib.CFUZZY_INIT_GIVEN
    memberships, labels = np.empty((n, c), X.dtype), np.empty(n, np.intp)
    summary = ffi.new("cfuzzy_summary*")
    given = options(**changes) if changes else None
    status = call("fcm", X.dtype, X, weights, n, d, c, given, centers, memberships, labels, summary)
    return status, centers, memberships, labels, summary


def sums_of(X, centers, m, weights=None):
    sums = np.full(lib.cfuzzy_sums_length(*centers.shape), np.nan)
    return call("pass", X.dtype, X, weights, *X.shape, centers, len(centers), m, sums), sums


def system_of(system):
    codes, numbers = system.program
    pointers = [ffi.from_buffer("int32_t*", codes), ffi.from_buffer("double*", numbers)]
    return ffi.new("cfuzzy_system*", pointers)


def evaluate(system, X, resolution=0):
    out = np.empty((len(X), len(system.outputs)), X.dtype)
    arguments = system_of(system), X, *X.shape, out.shape[1], resolution, out
    return call("evaluate", X.dtype, *arguments), out


def blobs(n, d, c, dtype=np.float64, seed=0):
    rng = np.random.default_rng(seed)
    return (rng.normal(size=(c, d))[np.arange(n) % c] * 4 + rng.normal(size=(n, d))).astype(dtype)


def ramps(kind=cf.Mamdani, n_inputs=2, **settings):
    """A system with two outputs, in which no rule fires if the first input is outside (-1, 2)."""
    terms = {"low": cf.triangle(-1, 0, 1), "high": cf.triangle(0, 1, 2)}
    conclusions = {
        cf.Mamdani: {"low": cf.gaussian(0, 0.2), "high": cf.triangle(0.3, 1, 1)},
        cf.Sugeno: {"low": 0.1, "high": 1 / 3},
        cf.Tsukamoto: {"low": cf.triangle(0, 0, 1), "high": cf.triangle(0, 1, 1)},
    }[kind]
    inputs = [cf.Variable(f"x{i}", (0, 1), terms) for i in range(n_inputs)]
    outputs = [cf.Variable("y", (0, 1), conclusions), cf.Variable("z", (0, 1), conclusions)]
    rules = f"""
        if x0 is low and x{n_inputs - 1} is low then y is low and z is high
        if x0 is low then y is high and z is high
        if x0 is high then y is high and z is low
    """
    return kind(inputs, outputs, rules, **settings)
