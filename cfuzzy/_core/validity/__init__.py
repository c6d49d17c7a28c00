"""Kernels and binding for the validity indices of cfuzzy.cluster."""
