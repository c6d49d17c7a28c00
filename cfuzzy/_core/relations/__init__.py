"""Kernels and binding for cfuzzy.relations."""
