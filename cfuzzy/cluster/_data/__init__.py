"""The rows of a fit: in memory, stored, or spread over Dask blocks."""
