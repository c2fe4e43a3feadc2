"""Lists of any length. A run stands in a list for as many items as a sort has members; see NOTE(sorts)."""

from collections.abc import Callable
from typing import cast

from flint import fmpq

from verifier.core.errors import Undecided
from verifier.core.polynomials import UNIT, Quotient, Scalar, plus, times
from verifier.kernel import events
from verifier.kernel.data import Data
from verifier.kernel.logic import CURRENT, TRUE, Closure, Formula, Frame, Least, Logic, Member, Named, Product, Sort
from verifier.kernel.logic import WORLDS, Witness
from verifier.kernel.sets import Point, Set, across, blend, complement
from verifier.kernel.terms import Op
from verifier.kernel.vectors import Partial, Vector, indexed_by, number, pointwise, summed

Items = tuple[Partial[object], ...]


class Run(Data):
    sort: int
    item: Closure[Partial[object]]  # of a member


def run(sort: int, item: Callable[..., Partial[object]], *args: object) -> Items:
    return (Partial(Run(sort, Closure(item, args))),)


def require_plain(value: object) -> None:
    if isinstance(value, Run):
        raise Undecided("this depends on how long a list is")
    for part in value if isinstance(value, tuple) else ():
        require_plain(part)


def each(logic: Logic, test: Closure[Formula], item: Partial[object]) -> Formula:
    """Whether the item passes or, if it is a run, all its items."""
    found = item.value
    return logic.throughout(found.sort, Closure(_passes, (found, test))) if isinstance(found, Run) else test(item)


def _passes(found: Run, test: Closure[Formula], member: Member) -> Formula:
    return test(found.item(member))


def position(logic: Logic, member: Member) -> Partial[object]:
    """This variable is the member's place in its sort, counted from 1."""
    return Partial(number(Quotient(logic.atom(Witness(member.sort, -1, False, ((member.sort, member.label),))))))


def entry(logic: Logic, f: Vector, member: Member) -> Partial[object]:
    """With one index fewer."""
    rest = indexed_by([sort for sort in f.binds() if sort != member.sort])
    return Partial(Vector(rest, logic.moved(f.entries, Member(member.sort, CURRENT), member.label)))


def cell(logic: Logic, worlds: Frame, frame: Sort, member: Member) -> Partial[object]:
    alone = Quotient(logic.identical(Member(member.sort, CURRENT), member))
    return Partial(events.of_cells(logic, worlds, Vector(frame, (alone,))))


def length(logic: Logic, items: Items) -> Vector:
    runs = [Quotient(logic.sum_over(x.value.sort, UNIT)) for x in items if isinstance(x.value, Run)]
    return number(plus(fmpq(len(items) - len(runs)), *runs))


def item(logic: Logic, least: dict[int, int], items: Items, place: Vector) -> Partial[object]:
    """`least` says how many members each sort surely has."""
    found, (k,) = items[0].value if items else None, place.entries
    if isinstance(found, Run):
        members = [*logic.members(k)]
        if len(members) == 1 and members[0].sort == found.sort and position(logic, members[0]).value == place:
            return found.item(members[0])
        if isinstance(k, fmpq) and k.q == 1 and 1 <= k <= least.get(found.sort, 1):
            return found.item(Member(found.sort, logic.formula(Named(int(k)))))
    raise Undecided("the list may have no such item")


def folded(logic: Logic, op: Op, found: object) -> object:
    """For an operation on all the items of a list: a run as the one item that does the same."""
    if not isinstance(found, Run):
        return found

    def as_set(member: Member) -> Set:
        x = found.item(member).value
        if x is None:
            raise Undecided("the items of a list have no value")
        return Point(x.frame, x) if isinstance(x, Vector) else cast(Set, x)

    def alone(member: Member) -> Scalar:
        """Events that each hold their own world, if any, are united by one index."""
        event, own = found.item(member).value, Quotient(logic.identical(Member(WORLDS, CURRENT), member))
        if not isinstance(event, events.Indicated) or times(x := event.worlds.entries[0], own) != x:
            raise Undecided("any number of events are united")
        return x

    sort = found.sort
    if op is Op.DISJUNCTION and sort == WORLDS:
        return events.Indicated(Vector(Sort(sort), (logic.abstracted(sort, alone),)))
    if op in (Op.FINITE, Op.UNION):
        return across(logic, sort, as_set)
    if op is Op.SUMS:
        return blend(logic, sort, as_set)
    if op is Op.INTERSECTION:
        return complement(across(logic, sort, lambda member: complement(as_set(member))))
    folds: dict[Op, Callable[[Scalar], Scalar]] = {
        Op.ADD: lambda x: summed(logic, sort, x),
        Op.MULTIPLY: lambda x: Quotient(logic.atom(Product(sort, logic.flat(x)))),
        Op.MINIMUM: lambda x: Quotient(logic.atom(Least(sort, TRUE, logic.flat(x)))),
        Op.MAXIMUM: lambda x: Quotient(-logic.atom(Least(sort, TRUE, -logic.flat(x)))),
    }
    if op not in folds:
        raise Undecided("this depends on how long a list is")
    point = logic.abstracted(sort, as_set)
    assert isinstance(point, Point)
    if sort in point.vector.binds():
        raise Undecided("a gamble for each world needs two indices of one sort")
    return pointwise(folds[op], point.vector)
