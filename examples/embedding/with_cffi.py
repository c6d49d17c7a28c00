"""Call cfuzzy through cffi, with the declarations of its own header."""

import re
from pathlib import Path

import cffi
import numpy as np

import cfuzzy

ffi = cffi.FFI()
header = Path(cfuzzy.get_include(), "cfuzzy.h").read_text()
ffi.cdef(re.sub(r"(?ms)^#ifdef .*?^#endif|^#[^\n]*", "", header))  # cffi has no preprocessor.
lib = ffi.dlopen(cfuzzy.get_library())

A = np.array([[0.7, 0.5], [0.8, 0.4]])
B = np.array([[0.9, 0.6, 0.2], [0.1, 0.7, 0.5]])
C = np.empty((2, 3))
a, b, c = (ffi.from_buffer("double*", array) for array in (A, B, C))
status = lib.cfuzzy_compose_f64(a, b, 2, 2, 3, lib.CFUZZY_MAX_MIN, c)
if status != lib.CFUZZY_OK:
    raise ValueError(ffi.string(lib.cfuzzy_status_message(status)).decode())
print(C)
