"""The C library beside the Python calls that do the same, both on one thread."""

import re
from functools import partial
from pathlib import Path

import cffi
import numpy as np
from harness import Case

import cfuzzy as cf

ROWS = {"tiny": 150, "usual": 200_000, "large": 2_000_000}
SIDES = {"tiny": 5, "usual": 1024, "large": 2206}
PEER = "cfuzzy from Python"

ffi, header = cffi.FFI(), Path(cf.get_include(), "cfuzzy.h").read_text()
ffi.cdef(re.sub(r"(?ms)^#ifdef .*?^#endif|^#[^\n]*", "", header))
lib = ffi.dlopen(cf.get_library())


def c_call(name, dtype, *arguments):
    function = getattr(lib, f"cfuzzy_{name}_f{np.finfo(dtype).bits}")
    pointers = [
        ffi.from_buffer(kind, value) if isinstance(value, np.ndarray) else value
        for kind, value in zip(ffi.typeof(function).args, arguments, strict=True)
    ]
    assert function(*pointers) == lib.CFUZZY_OK
    return partial(function, *pointers)


def beside(name, shape, ours, peer, *arguments):
    return Case(f"C {name}", shape, ours, {PEER: partial(peer, *arguments, n_threads=1)})


def python_step(X, centers, n_threads):
    memberships = cf.update_memberships(X, centers, n_threads=n_threads)
    return cf.update_centers(X, memberships, n_threads=n_threads)


def clustering(n, d, c, dtype, rng):
    centers = (4 * rng.normal(size=(c, d))).astype(dtype)
    X = centers[rng.integers(c, size=n)] + rng.standard_normal((n, d), dtype)
    U, out = cf.update_memberships(X, centers), np.empty_like(centers)
    labels, sums = np.empty(n, np.intp), np.empty(lib.cfuzzy_sums_length(c, d))
    shape, null = f"{n}×{d}, c={c}, {X.dtype}", ffi.NULL
    for name, arguments, peer in [
        ("fcm", (null, n, d, c, null, out, U.copy(), labels, null), (cf.fcm, X, c)),
        ("pass", (null, n, d, centers, c, 2, sums), (python_step, X, centers)),
        (
            "update_memberships",
            (n, d, centers, c, 2, U.copy()),
            (cf.update_memberships, X, centers),
        ),
        ("update_centers", (null, n, d, U, c, 2, out), (cf.update_centers, X, U)),
    ]:
        yield beside(name, shape, c_call(name, dtype, X, *arguments), *peer)


def relations(n, dtype, rng):
    R, out = rng.random((n, n), dtype), np.empty((n, n), dtype)
    shape = f"{n}×{n}, {R.dtype}"
    ours = c_call("compose", dtype, R, R, n, n, n, lib.CFUZZY_MAX_MIN, out)
    yield beside("compose", shape, ours, cf.compose, R, R)
    ours = c_call("transitive_closure", dtype, R, n, out)
    yield beside("transitive_closure", shape, ours, cf.transitive_closure, R)


def inference(n, dtype, rng):
    terms = {f"t{k}": cf.triangle(k - 1, k, k + 1) for k in range(7)}
    a, b, y = (cf.Variable(name, (0, 6), terms) for name in "aby")
    rules = [[f"t{i}", f"t{j}", f"t{(i + j) // 2}"] for i in range(7) for j in range(7)]
    system, X = cf.Mamdani([a, b], [y], rules), 6 * rng.random((n, 2), dtype)
    codes, numbers = system.program  # The peer keeps these alive.
    arrays = ffi.from_buffer("int32_t*", codes), ffi.from_buffer("double*", numbers)
    exported = ffi.new("cfuzzy_system*", arrays)
    ours = c_call("evaluate", dtype, exported, X, n, 2, 1, 0, np.empty(n, dtype))
    yield beside("evaluate", f"{n} rows, 49 rules, {X.dtype}", ours, system.evaluate, X)


def cases(size, rng):
    for dtype in (np.float64, np.float32):
        yield from clustering(ROWS[size], 16, 3 if size == "tiny" else 12, dtype, rng)
        yield from relations(SIDES[size], dtype, rng)
        yield from inference(ROWS[size], dtype, rng)
