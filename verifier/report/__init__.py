"""Results in each format that users read, and what changed between two runs."""
