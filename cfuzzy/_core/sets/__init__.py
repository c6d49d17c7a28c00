"""Kernels and binding for cfuzzy.sets."""
