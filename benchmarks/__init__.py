"""Cocredo beside its peers on the same numbers. Run `python -m benchmarks` from the checkout."""
