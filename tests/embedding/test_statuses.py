"""Every mistake in a call comes back as a status."""

import numpy as np
import pytest
from embedding.c_library import DTYPES, blobs, call, ffi, lib, options, ramps, system_of

N, D, C = 70, 2, 3
SYSTEM = ramps()
# The arguments of a sound call to each function, in order.
SIGNATURES = {
    "fcm": "x weights n d c options new_centers new_memberships labels summary",
    "update_memberships": "x n d centers c m new_memberships",
    "update_centers": "x weights n d memberships c m new_centers",
    "pass": "x weights n d centers c m new_sums",
    "move_centers": "sums c d new_centers objective",
    "compose": "memberships relation n c n_columns method new_memberships",
    "transitive_closure": "relation n_columns new_relation",
    "evaluate": "system inputs n d n_outputs resolution outputs",
}
OPTIONAL = {"weights", "options", "labels", "summary", "objective"}


def arguments(function, dtype):
    X, rng = blobs(N, D, C, dtype), np.random.default_rng(0)
    length = lib.cfuzzy_sums_length(C, D)
    values = {
        **{"n": N, "d": D, "c": C, "n_columns": C, "n_outputs": 2},
        **{"m": 2.0, "method": 0, "resolution": 0},
        **{"x": X, "weights": np.ones(N, dtype), "centers": X[:C].copy(), "sums": np.ones(length)},
        **{"memberships": rng.random((N, C), dtype), "relation": rng.random((C, C), dtype)},
        **{"new_centers": np.zeros((C, D), dtype), "new_memberships": np.empty((N, C), dtype)},
        **{"new_sums": np.empty(length), "new_relation": np.empty((C, C), dtype)},
        **{"labels": np.empty(N, np.intp), "objective": np.empty(1)},
        **{"options": options(), "summary": ffi.new("cfuzzy_summary*")},
        **{"inputs": rng.random((N, D), dtype), "outputs": np.empty((N, 2), dtype)},
        "system": system_of(SYSTEM),
    }
    return {name: values[name] for name in SIGNATURES[function].split()}


@pytest.fixture(params=DTYPES)
def dtype(request):
    return request.param


@pytest.fixture
def status(dtype):
    def status(function, **changes):
        return call(function, dtype, *(arguments(function, dtype) | changes).values())

    return status


@pytest.mark.parametrize("function", SIGNATURES)
def test_null_pointers_and_bad_sizes(status, dtype, function):
    assert status(function) == lib.CFUZZY_OK
    for name, value in arguments(function, dtype).items():
        if name in OPTIONAL or (function, name) == ("fcm", "new_memberships"):
            assert status(function, **{name: None}) == lib.CFUZZY_OK, name
        elif not isinstance(value, int | float):
            assert status(function, **{name: None}) == lib.CFUZZY_NULL_POINTER, name
        elif name in ("n", "d", "c", "n_columns", "n_outputs"):
            takes_no_rows = name == "n" and function in ("update_memberships", "pass", "evaluate")
            assert status(function, **{name: 0}) == (0 if takes_no_rows else lib.CFUZZY_BAD_SIZE)
            for size in (-1, -(2**63), 2**62, 2**63 - 1):
                assert status(function, **{name: size}) == lib.CFUZZY_BAD_SIZE, name


@pytest.mark.parametrize("function", SIGNATURES)
def test_bad_cells(status, dtype, function):
    not_finite = [np.nan, np.inf, -np.inf]
    faults = dict.fromkeys(["x", "centers", "sums", "inputs"], (not_finite, lib.CFUZZY_NOT_FINITE))
    faults["weights"] = [*not_finite, -1], lib.CFUZZY_BAD_WEIGHT
    faults["memberships"] = faults["relation"] = [*not_finite, -0.1, 1.1], lib.CFUZZY_BAD_DEGREE
    sound = arguments(function, dtype)
    for name in faults.keys() & sound.keys():
        values, expected = faults[name]
        for value in values:
            for place in (0, -1):
                array = sound[name].copy()
                array.flat[place] = value
                assert status(function, **{name: array}) == expected, (name, value)


def test_bad_cell_in_a_row_without_weight(status, dtype):
    X, weights = blobs(N, D, C, dtype), np.ones(N, dtype)
    X[9, 1], weights[9] = np.nan, 0
    for function in ("fcm", "update_centers", "pass"):
        assert status(function, x=X, weights=weights) == lib.CFUZZY_NOT_FINITE


def test_bad_options(status):
    for m in (1, -2, 1e7, np.nan, np.inf):
        assert status("fcm", options=options(m=m)) == lib.CFUZZY_BAD_OPTION
        for function in ("update_memberships", "update_centers", "pass"):
            assert status(function, m=m) == lib.CFUZZY_BAD_OPTION
    faults = {"effort": (-1, 1001, np.nan), "tol": (-1, np.inf, np.nan)}
    for name, values in (faults | {"max_iter": (0, -1), "init": (-1, 4)}).items():
        for value in values:
            assert status("fcm", options=options(**{name: value})) == lib.CFUZZY_BAD_OPTION
    for method in (-1, 6):
        assert status("compose", method=method) == lib.CFUZZY_BAD_OPTION
    for resolution in (-1, 1, 2**40):
        assert status("evaluate", resolution=resolution) == lib.CFUZZY_BAD_OPTION


def test_data_that_cannot_be_clustered(status, dtype):
    given, zeros = options(init=lib.CFUZZY_INIT_GIVEN), np.zeros((N, C), dtype)
    assert status("fcm", n=2) == status("fcm", x=zeros) == lib.CFUZZY_TOO_FEW_ROWS
    assert status("fcm", x=zeros, options=given) == lib.CFUZZY_TOO_FEW_ROWS
    start = np.full((C, D), np.nan, dtype)
    assert status("fcm", new_centers=start, options=given) == lib.CFUZZY_NOT_FINITE
    assert status("fcm", weights=zeros) == lib.CFUZZY_BAD_WEIGHT
    assert status("update_centers", weights=zeros) == lib.CFUZZY_BAD_WEIGHT
    assert status("update_centers", memberships=zeros) == lib.CFUZZY_EMPTY_CLUSTER


def test_range_beyond_float64():
    given = arguments("fcm", np.float64)
    given["x"][0] = 1.7e308
    assert call("fcm", np.float64, *given.values()) == lib.CFUZZY_RANGE_TOO_WIDE


@pytest.mark.parametrize(
    ("function", "source", "destination"),
    [
        ("fcm", "x", "new_centers"),
        ("fcm", "x", "new_memberships"),
        ("update_memberships", "centers", "new_memberships"),
        ("update_centers", "memberships", "new_centers"),
        ("compose", "memberships", "new_memberships"),
        ("compose", "relation", "new_memberships"),
        ("transitive_closure", "relation", "new_relation"),
        ("evaluate", "inputs", "outputs"),
    ],
)
def test_output_over_an_input(status, dtype, function, source, destination):
    memory = np.full(1000, 0.5, dtype)
    assert status(function, **{source: memory, destination: memory[1:]}) == lib.CFUZZY_OVERLAP


def test_system_of_another_shape_or_version(status):
    assert status("evaluate", d=1) == status("evaluate", n_outputs=1) == lib.CFUZZY_BAD_SIZE
    assert status("evaluate", system=ffi.new("cfuzzy_system*")) == lib.CFUZZY_NULL_POINTER
    system, codes = system_of(SYSTEM), SYSTEM.program.codes.copy()
    codes[0] += 1
    system.codes = ffi.from_buffer("int32_t*", codes)
    assert status("evaluate", system=system) == lib.CFUZZY_BAD_SYSTEM


def test_mistakes_with_sums():
    sums = np.zeros(lib.cfuzzy_sums_length(C, D))
    assert lib.cfuzzy_sums_length(0, D) == lib.cfuzzy_sums_length(C, 2**62) == lib.CFUZZY_BAD_SIZE
    assert call("add_sums", None, sums, sums.copy(), C, -1) == lib.CFUZZY_BAD_SIZE
    assert call("add_sums", None, sums, None, C, D) == lib.CFUZZY_NULL_POINTER
    assert call("add_sums", None, None, sums, C, D) == lib.CFUZZY_NULL_POINTER
    assert call("add_sums", None, sums, sums + np.nan, C, D) == lib.CFUZZY_NOT_FINITE


def test_each_status_has_its_own_message():
    codes = [*ffi.typeof("enum cfuzzy_status").elements, 1000]
    assert len({ffi.string(lib.cfuzzy_status_message(code)) for code in codes}) == len(codes)
