"""Kernels and binding for cfuzzy.cluster."""
