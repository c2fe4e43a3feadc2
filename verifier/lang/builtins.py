"""The names that are not written in the language."""

from verifier.lang.syntax import Builtin

_MANY = 10**9
_CONSTANTS = (
    *("true", "false", "omega", "uniform", "reals", "events", "gambles", "probs", "likelihoods", "algebras"),
    *("agendas", "weights", "credals", "profiles", "credal_profiles", "assessments", "agent_numbers"),
)
_OF_ONE = (
    *("defined", "empty", "nonempty", "convex", "len", "sum", "product", "abs", "log", "exp", "all", "any", "sorted"),
    *("positions", "permutations", "partition", "algebra", "join", "meet", "cells", "space", "normalize"),
    *("extreme_points", "intersection", "union", "hull", "posi", "rays", "span", "accepted", "rejected", "credal"),
    *("bregman", "grid", "rules"),
)
ARITIES = {  # of each function: the least and the most arguments
    **dict.fromkeys(_OF_ONE, (1, 1)),
    **dict.fromkeys(("lower", "upper"), (1, 2)),
    **dict.fromkeys(("min", "max", "prob", "table"), (1, _MANY)),
    **dict.fromkeys(("update", "restrict", "extension", "interval"), (2, 2)),
    "zip": (2, _MANY),
    "kullback_leibler": (3, 3),
    "ecb_spf": (3, _MANY),
}
BUILTINS = (*_CONSTANTS, *ARITIES)
READERS = {Builtin("table"), Builtin("ecb_spf")}
SPELLINGS = {"Ω": "omega", "∅": "{}"}
USE_AGENTS = frozenset({"weights", "profiles", "credal_profiles", "grid", "agent_numbers"})
USE_VERTICES = frozenset({"credals", "credal_profiles"})
