"""One statement end to end, and suites of them in worker processes."""
