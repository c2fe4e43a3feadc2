"""Search: linear programs, sampling and z3. Provers propose; the kernel decides."""
