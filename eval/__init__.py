"""Benchmarks, training recipes and current results. Not installed."""
