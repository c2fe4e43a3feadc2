"""What every stage shares: exact numbers, diagnostics, typed terms and results."""
