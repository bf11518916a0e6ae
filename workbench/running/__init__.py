"""Running one job on many inputs: here, in worker processes, or on a Dask cluster."""
