"""Ranging over a domain: quantifiers, comprehensions, and the listing of members."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain

from verifier.core.errors import Undecided, ValueFault
from verifier.elaborate.choices import branching, provided, through
from verifier.elaborate.formulas import FINEST, NO_TRUTH, OMEGA, ZERO, across, apply, arguments, bind, both, number
from verifier.elaborate.formulas import rational, worlds_of
from verifier.elaborate.kinds import as_claim, as_event, as_list
from verifier.elaborate.lists import fold, item_at, length, listed, mapped, one_run, packed, run_over
from verifier.elaborate.values import SETS, VECTORS, Assessment, Choice, Comprehension, Domain, Empty, Family, Given
from verifier.elaborate.values import Items, Role, Run, Typed, Value, kind_of, mismatch, remembered
from verifier.kernel.terms import ALGEBRA, CLAIM, EVENT, NUMBER, PROBABILITY, Binder, Constant, Listed, ListOf, Op, Term
from verifier.lang import mistakes

Test = Callable[[Value], Term]
_INSTANCES = {Binder.FORALL: Op.EACH, Binder.EXISTS: Op.EITHER}


def quantify(binder: Binder, name: str, domain: Value, body: Test) -> Term:
    """`binder` is FORALL or EXISTS."""
    together = _INSTANCES[binder]

    def under(guard: Term, member: Value) -> Term:
        """A guard is a bare HOLDS, by which the kernel tells a member that fails from what is no member."""
        guard, claim = apply(Op.HOLDS, guard), guarded(partial(body, member))
        return apply(Op.IMPLIES, guard, claim) if binder is Binder.FORALL else both(guard, claim)

    def narrowed(test: Test | None) -> Test:
        return body if test is None else lambda member: under(test(member), member)

    def instances(source: Value, test: Test | None) -> Sequence[Value | Run]:
        """Of a domain that cannot be listed, the truest and the falsest stand for all."""
        if isinstance(source, Domain) and test is None:
            return [Typed(quantify(each, name, source, body)) for each in _INSTANCES]
        return _claims(listing(source), narrowed(test)).segments

    match domain:
        case Choice():
            return through(lambda branch: quantify(binder, name, branch, body), domain)
        case Family(parts=((source, test),)):
            return quantify(binder, name, source, narrowed(test))
        case Family(parts=parts) if binder is Binder.FORALL:
            return across(together, CLAIM, *(quantify(binder, name, source, narrowed(test)) for source, test in parts))
        case Family(parts=parts):  # `where defined` asks whether one instance is false, so they stand in one list
            claims = chain.from_iterable(instances(source, test) for source, test in parts)
            return fold(together, Items(claims), CLAIM, as_claim)
        case Domain(name="assessments", term=sets):

            def accepting(accepted: Term) -> Term:
                return bind(binder, f"rejected({name})", sets, lambda rejected: body(Assessment(accepted, rejected)))

            return bind(binder, f"accepted({name})", sets, accepting)
        case Domain(term=term, member=member, guard=guard):
            return bind(binder, name, term, lambda x: under(guard(x), member(x)) if guard else body(member(x)))
        case Items(segments=(Run() as run,)):
            return _over_run(binder, name, run, body)
        case Items():
            return each_of(together, domain, body)
        case Typed() if (members := _written_members(domain)) is not None:
            return needing(across(together, CLAIM, *map(body, members)), *members)
        case Typed(term=term, frame=frame) if term.type in SETS:
            return bind(binder, name, term, lambda member: body(Typed(member, frame)))
    if inside := varying_event(domain):
        return needing(quantify(binder, name, Typed(OMEGA), narrowed(inside)), domain)
    if isinstance(domain, Empty) or kind_of(domain) in (EVENT, ALGEBRA):
        return quantify(binder, name, listing(domain), body)
    raise mismatch(domain, "a set, a list or an algebra to range over")


def varying_event(domain: Value) -> Test | None:
    """The test of its worlds, if it is an event that depends on a variable. For any size, they cannot be listed."""
    if isinstance(domain, Typed) and domain.term.type is EVENT and domain.term.free:
        indicator = apply(Op.INDICATOR, domain.term, FINEST)
        return lambda world: apply(Op.LESS, ZERO, apply(Op.ENTRY, indicator, as_event(world)))
    return None


def _over_run(binder: Binder, name: str, run: Run, body: Test) -> Term:
    """The variable is the item itself, wherever that is one term."""
    sample = run.sample
    if isinstance(sample, Typed) and not (sample.onto or sample.over or (sample.frame and sample.frame.free)):
        run = packed(Items([run]))
    if len(run.domains) == 1:
        return bind(binder, name, run.domains[0], lambda member: body(run.item(member)))
    return each_of(_INSTANCES[binder], Items([run]), body)


def each_of(op: Op, items: Items, test: Test) -> Term:
    return fold(op, _claims(items, test), CLAIM, as_claim)


def _claims(items: Items, test: Test) -> Items:
    return mapped(items, lambda each: Typed(test(each)))


def _written_members(value: Typed) -> list[Typed] | None:
    """Of a set that was written out. A number or a probability is a set of one."""
    if value.term.type in (NUMBER, PROBABILITY):
        return [value]
    match arguments(value.term, Op.FINITE):
        case (Listed(items=members),):
            return [Typed(member, value.frame) for member in members]
    return None


def guarded(claim: Callable[[], Term]) -> Term:
    """A claim that a guard may rule out. The kernel refuses a fault of values in it only where that is reached."""
    try:
        return claim()
    except ValueFault:
        return NO_TRUTH


def needing(claim: Term, *operands: Value) -> Term:
    """The claim, with no value unless those operands that are terms have one."""
    terms = [x.term for x in operands if isinstance(x, Typed) and not isinstance(x.term, Constant)]
    return apply(Op.PROVIDED, claim, both(*(apply(Op.DEFINED, term) for term in terms))) if terms else claim


def _surely(claim: Term) -> Term:
    """The wrapper tells this from the guard of a quantifier."""
    return both(apply(Op.HOLDS, claim))


@remembered
def defined(value: Value) -> Term:
    """A list, a set or an assessment has a value if all its parts have."""
    match value:
        case Typed():
            return apply(Op.DEFINED, value.term)
        case Assessment():
            return both(apply(Op.DEFINED, value.accepted), apply(Op.DEFINED, value.rejected))
        case Choice():
            return _surely(through(defined, value))
        case Comprehension(name, domain, item):
            return _surely(quantify(Binder.FORALL, name, domain, lambda member: defined(item(member))))
        case Items():
            return _surely(each_of(Op.ALL, value, defined))
        case Given():
            return both(defined(value.value), defined(value.condition))
        case Family():
            return both(*(defined(source) for source, _ in value.parts))
        case Domain() if isinstance(value.term.type, ListOf):
            return apply(Op.DEFINED, value.term)
    return both()


def listing(value: Value) -> Items:
    """The items of a list, the payoffs of a gamble, or the distinct members of a finite set."""
    match value:
        case Empty():
            return Items(())
        case Family():
            return _family_members(value)
        case Domain() if isinstance(value.term.type, ListOf):
            return run_over(value.term, value.member)
        case Domain():
            raise Undecided(f"`{value.name}` has too many members to list")
        case Typed(term) if term.type is EVENT:
            if (literal := worlds_of(term)) is not None:
                return Items(Typed(Constant(frozenset({world})), role=Role.WORLD) for world in sorted(literal))
            whole = arguments(term, Op.SPACE) == (FINEST,)
            return run_over(apply(Op.WORLDS, term), lambda world: Typed(world, role=Role.WORLD), whole)
        case Typed(term) if term.type is ALGEBRA:
            return run_over(apply(Op.EVENTS, term))
        case Typed(term) if term.type in VECTORS:
            return run_over(apply(Op.PAYOFFS, term))
        case Typed(term, frame) if term.type in SETS:
            written = _written_members(value)
            numbers = [x for each in written or () if (x := rational(each.term)) is not None]
            if written and len(numbers) == len(written):
                return Items(Typed(number(each)) for each in sorted(set(numbers)))
            return run_over(apply(Op.MEMBERS, term), lambda member: Typed(member, frame), written is not None)
    return as_list(value)


def _family_members(family: Family) -> Items:
    def kept(source: Value, test: Test | None) -> Sequence[Value | Run]:
        members = listing(source)
        if test is None or not members.segments:
            return members.segments
        run = one_run(members)
        return [Run([bind(Binder.FILTER, "member", run.domains[0], lambda x: test(run.item(x)))], run.item, False)]

    members = Items(segment for source, test in family.parts for segment in kept(source, test))
    if len(family.parts) == 1 and not isinstance(family.parts[0][0], Items):  # they are distinct already
        return members
    events = {worlds_of(each.term) for each in members.segments if isinstance(each, Typed)} - {None}
    if members.written is not None and len(members.written) in (1, len(events)):
        return members
    run = packed(members)
    return run_over(apply(Op.DISTINCT, *run.domains), run.item, run.filled)


def comprehension(names: Sequence[str], source: Value, function: Callable[..., Value]) -> Value:
    if len(names) > 1:
        return mapped(listing(source), partial(branching, partial(_unpacked, len(names), function)), names[0])
    origin = Comprehension(names[0], source, function) if _may_be_infinite(source) else None
    if origin and not isinstance(source, Typed):
        quantify(Binder.FORALL, names[0], source, lambda member: defined(function(member)))  # finds errors of kinds
        return origin
    return Items(mapped(listing(source), function, names[0]).segments, origin)


def _may_be_infinite(value: Value) -> bool:
    if isinstance(value, Family):
        return any(_may_be_infinite(source) for source, _ in value.parts)
    if isinstance(value, Domain):
        return not isinstance(value.term.type, ListOf)
    return isinstance(value, Typed) and value.term.type in SETS and _written_members(value) is None


def _unpacked(count: int, function: Callable[..., Value], row: Value) -> Value:
    parts = as_list(row)
    if parts.written is None:
        result = function(*(item_at(parts, number(k + 1)) for k in range(count)))
        return provided(result, apply(Op.REQUIRED, apply(Op.EQUAL, length(parts), number(count))))
    mistakes.require_one_name_each(count, len(parts.written))
    return function(*parts.written)


def fold_claims(op: Op, claims: Value) -> Typed:
    """ALL or ANY. The operation stands outermost, so that the vacuity test does not read `all` as a `forall`."""
    origin = claims.origin if isinstance(claims, Items) else claims
    if not isinstance(origin, Comprehension):
        return Typed(apply(op, listed(as_list(claims), CLAIM, as_claim)))
    binder = Binder.FORALL if op is Op.ALL else Binder.EXISTS
    return Typed(across(op, CLAIM, quantify(binder, origin.name, origin.domain, lambda x: as_claim(origin.item(x)))))
