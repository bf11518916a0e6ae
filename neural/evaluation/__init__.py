"""Benchmarks, analyses and the comparison of their results."""
