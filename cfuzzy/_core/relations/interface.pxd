from cfuzzy._core.common cimport Matrix, Runner


cdef enum Composition:
    MAX_MIN, MAX_PRODUCT, MAX_LUKASIEWICZ, MIN_MAX, SUM_MIN, SUM_PRODUCT
    MIN_GODEL  # the smallest A[i, k] → B[k, j], which solves relation equations


# Every Matrix holds the table's precision, with any strides and at least one row and column.
# Outputs are C-contiguous and overlap no input. A degree outside [0, 1], or NaN, gives BAD_VALUE
# and leaves the output undefined. Shapes are the caller's to check.
cdef struct Kernels:
    # out = left ∘ right, of shape (left.n_rows, right.n_columns)
    int (*compose)(
        const Matrix* left, const Matrix* right, Composition, void* out, Runner*
    ) noexcept nogil
    # out = the max-min transitive closure of a square relation
    int (*closure)(const Matrix* relation, void* out, Runner*) noexcept nogil
    # largest[0] = max |R - Rᵀ| of a square relation
    int (*asymmetry)(const Matrix* relation, double* largest, Runner*) noexcept nogil
    # The chain of a symmetric relation whose degrees are already checked: see chain.pyx.
    int (*chain)(const Matrix* relation, Py_ssize_t* order, void* links, Runner*) noexcept nogil


cdef extern from "dispatch.h" nogil:
    """
    CF_DEFINE_LOADER(relations, 32)
    CF_DEFINE_LOADER(relations, 64)
    """
    void cf_load_relations_32(Kernels*, int variant)
    void cf_load_relations_64(Kernels*, int variant)
