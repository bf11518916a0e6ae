"""The scripts behind docs/results.md. Run each as `python -m benchmarks.NAME`, from the root."""
