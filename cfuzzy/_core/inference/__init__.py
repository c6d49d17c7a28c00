"""Kernels and binding for cfuzzy.inference."""
