"""Neighbourhood kernels for images."""
