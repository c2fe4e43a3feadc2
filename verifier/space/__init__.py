"""The possibility space of a file, and what its tables say about it. Both readings of the text start from these."""
