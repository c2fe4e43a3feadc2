"""Naming the symbols of a variable after it, so that queries can be read."""

from __future__ import annotations

from collections.abc import Hashable

from verifier.core.terms import Op, Term
from verifier.encode.quotients import Quotient
from verifier.lang.syntax import Binder


def name_after(site: Hashable, member: Term) -> None:
    """The second coordinate of the first credence in `ps` is `ps_1_2`."""
    if member.op is Op.VARIABLE and isinstance(member.data, Quotient):
        for k, top in enumerate(member.data.tops, 1):
            for symbol in top.symbols:
                symbol.label = _name(site) + f"_{k}" * (len(member.data.tops) > 1)


def _name(site: Hashable) -> str:
    if isinstance(site, tuple) and site:
        return _name(site[0]) + (f"_{site[-1] + 1}" if type(site[-1]) is int else "")
    return site.names[0] if isinstance(site, Binder) and site.names else "x"
