"""Calling cvc5, for a second opinion on what z3 answered."""

from __future__ import annotations


def answer(script: str, seconds: float) -> str:
    """ "sat", "unsat" or "unknown", for a whole SMT-LIB script. Raises RuntimeError if cvc5 cannot read it."""
    import cvc5

    terms = cvc5.TermManager()
    solver, symbols = cvc5.Solver(terms), cvc5.SymbolManager(terms)
    solver.setOption("tlimit-per", str(max(1, int(1000 * seconds))))
    parser = cvc5.InputParser(solver, symbols)
    parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, script, "query")
    said = ""
    while not (command := parser.nextCommand()).isNull():
        said = command.invoke(solver, symbols).strip()
    return said if said in ("sat", "unsat") else "unknown"
