"""Exact evaluation of closed terms. It imports no solver, and checks whatever a solver proposes."""
