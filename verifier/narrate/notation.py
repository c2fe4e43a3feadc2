"""The kernel's formulas and polynomials in the notation of a claim. What is long is cut short."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple, cast

from flint import fmpq

from verifier.core.approximation import approximate
from verifier.core.errors import Undecided, ValueFault
from verifier.core.numbers import ONE, Real
from verifier.core.polynomials import UNIT, Atom, Monomial, Poly, Quotient, Scalar, as_quotient
from verifier.core.polynomials import product as multiplied
from verifier.kernel import sets
from verifier.kernel.logic import (
    CURRENT,
    TRUE,
    WORLDS,
    Belongs,
    Binding,
    Choice,
    Closure,
    Conjunction,
    Every,
    Exponential,
    Formula,
    ForVectors,
    HasInfimum,
    Inverse,
    Least,
    Logarithm,
    Logic,
    Positive,
    Power,
    Product,
    Root,
    Same,
    Sort,
    Sum,
    Witness,
)
from verifier.kernel.vectors import LINE, Vector, witnesses
from verifier.narrate.names import Names
from verifier.provers.polynomials import factors, term

ROOM = 150  # characters of a formula, or of one side of a comparison, after which the rest is left out
_MOST_FACTORED, _MOST_TERMS = 40, 200  # of a polynomial that is factored, and that is looked at
_LONGEST_EXTREMUM = 36  # characters of a minimum or an `if` that gets no name
_FUNCTIONS = {Logarithm: "log", Exponential: "exp"}
_MAKERS = {sets.Hull: "hull", sets.Posi: "posi", sets.Rays: "rays"}
_JOINTS = {sets.Union: " or ", sets.Intersection: " and ", sets.Sums: " + "}


class Comparison(NamedTuple):
    """Of the polynomial with 0."""

    poly: Poly
    relation: str


def comparison(logic: Logic, formula: Formula) -> Comparison | None:
    node = logic.nodes[abs(formula)]
    if isinstance(node, Positive):
        return Comparison(node.poly, ">") if formula > 0 else Comparison(-node.poly, ">=")
    if isinstance(node, Conjunction) and len(node.parts) == 2 and max(node.parts) < 0:
        first, second = (logic.nodes[-part] for part in node.parts)
        if isinstance(first, Positive) and isinstance(second, Positive) and first.poly == -second.poly:
            return Comparison(first.poly, "=" if formula > 0 else "!=")
    return None


def number(value: Real) -> str:
    return str(value) if isinstance(value, fmpq) and value.height_bits() < 60 else f"≈{approximate(value)}"


def _joined(joint: str, parts: Iterable[str], room: int = ROOM) -> str:
    text = ""
    for part in parts:
        if len(text) > room:
            return f"{text}{joint}..."
        text += joint * bool(text) + part
    return text


def _grouped(text: str, loose: Sequence[str] = (" ", "/", "-")) -> str:
    """In parentheses, if one of the `loose` signs stands outside all brackets."""
    depth = 0
    for k, sign in enumerate(text):
        depth += (sign in "([{") - (sign in ")]}")
        if not depth and text.startswith(tuple(loose), k):
            return f"({text})"
    return text


class Notation:
    """`shapes` are ways to write some polynomials that say more than their terms do."""

    def __init__(self, names: Names, generic: frozenset[int] = frozenset()) -> None:
        self.names, self.logic, self.generic = names, names.logic, generic
        self.shapes: dict[Poly, str] = {}
        self.abbreviations: dict[str, str] = {}
        self.mentioned: dict[Formula, None] = {}  # the quantifiers whose witnesses have been written, but not bound

    def formula(self, formula: Formula, room: int = ROOM) -> str:
        node = self.logic.nodes[abs(formula := self._unguarded(formula))]
        if abs(formula) == TRUE:
            return "true" if formula > 0 else "false"
        if room <= 0:
            return "..."
        if found := comparison(self.logic, formula):
            return self._compared(*found)
        if isinstance(node, Conjunction):
            return self._connected(formula, room)
        if isinstance(node, Belongs):
            return f"{self.vector(cast(Vector, node.vector))} {'in' if formula > 0 else 'not in'} {self.set(node.set)}"
        if isinstance(node, HasInfimum):
            self.mentioned[abs(formula)] = None
            return f"{'not ' * (formula < 0)}defined({self.names.variable(abs(formula))})"
        if isinstance(node, Every):
            bound, body = [self.names.index(node.sort)], self.formula(node.body if formula > 0 else -node.body, room)
        else:
            with self.names.binding(abs(formula)):
                bound, body = self.names.variables(abs(formula)), self._body(formula, room - 15)
        return f"{'forall' if formula > 0 else 'exists'} {', '.join(bound)}. {body}" if bound else body

    def _unguarded(self, formula: Formula) -> Formula:
        """`x/t in S` is taken to say that t is positive."""
        node = self.logic.nodes[abs(formula)]
        if isinstance(node, Conjunction) and len(node.parts) == 2 and min(node.parts) > 0:
            last = self.logic.nodes[node.parts[1]]
            if isinstance(last, Belongs) and node.parts[0] in (
                self.logic.positive(x.poly) for x in last.vector.factors
            ):
                return node.parts[1] if formula > 0 else -node.parts[1]
        return formula

    def _body(self, formula: Formula, room: int) -> str:
        node = self.logic.nodes[abs(formula)]
        if not isinstance(node, ForVectors) or room <= 0 or self.logic.sorts(node):
            return "..."
        try:
            body = node.body(*witnesses(self.logic, abs(formula), node.frames, node.binary))
            return self.formula(body if formula > 0 else -body, room)
        except (Undecided, ValueFault):
            return "..."

    def _parts(self, formula: Formula) -> Iterator[Formula]:
        """Of a conjunction, less those that only say what kind of value a variable is."""
        node = self.logic.nodes[abs(formula)]
        if formula > 0 and isinstance(node, Conjunction) and not comparison(self.logic, formula):
            yield from (each for part in node.parts for each in self._parts(part))
        elif not self.is_evident(formula):
            yield formula

    def is_evident(self, formula: Formula) -> bool:
        """Whether it says that an indicator is 0 or 1, that a sort has a member, or that cells are disjoint."""
        node = self.logic.nodes[abs(formula)]
        if isinstance(node, Every) and formula > 0:
            return self.is_evident(node.body)
        if isinstance(node, Conjunction) and formula < -TRUE and any(self._is_count(-part) for part in node.parts):
            return True
        if self._is_count(formula):
            return True
        if own := comparison(self.logic, formula):
            return self.logic.sorts(own.poly) != frozenset() and all(map(self._is_about_cells, own.poly.atoms()))
        found = comparison(self.logic, -node.parts[0]) if isinstance(node, Conjunction) and formula < -TRUE else None
        if not found or min(found.poly.atoms()) > 0:
            return False
        atom = term(min(found.poly.atoms()))
        return formula == self.logic.either(self.logic.zero(atom), self.logic.zero(atom - UNIT))

    def _is_count(self, formula: Formula) -> bool:
        node = self.logic.nodes[max(formula, 0)]
        atoms = map(self.logic.atoms.__getitem__, node.poly.atoms() if isinstance(node, Positive) else ())
        sums = (self.logic.sum_over(each.sort, UNIT) for each in atoms if isinstance(each, Sum))
        return any(node == Positive(each) for each in sums)

    def _is_about_cells(self, atom: Atom) -> bool:
        if isinstance(meaning := self.logic.atoms[atom], Sum):
            return meaning.poly != UNIT and all(map(self._is_about_cells, meaning.poly.atoms()))
        return isinstance(meaning, Witness) and self.names.is_cells(meaning.formula)

    def _connected(self, formula: Formula, room: int) -> str:
        parts = list(dict.fromkeys(self._parts(abs(formula)))) or [TRUE]
        if len(parts) == 1:
            return self.formula(parts[0] if formula > 0 else -parts[0], room)

        def written(some: Sequence[Formula], joint: str) -> str:
            texts = [self.formula(each, room // min(len(some), 2)) for each in some[:_MOST_TERMS]]
            at_each = "forall" if joint == " and " else "exists"
            texts = self._gathered(texts, lambda _, text: f"{at_each} {self.names.index(WORLDS)}. {text}")
            loose = (" or ", " implies ", ". ")
            return _joined(
                joint,
                [
                    *(_grouped(text, loose * (len(texts) > 1 or formula < 0)) for text in texts),
                    *["..."] * (len(some) > _MOST_TERMS),
                ],
                room,
            )

        if formula > 0:
            return written(parts, " and ")
        excluding = (x < 0 and isinstance(self.logic.nodes[-self._unguarded(x)], Belongs) for x in parts[:-1])
        if not self.names.bound or any(excluding):
            return written([-part for part in parts], " or ")
        conclusion = self.logic.all_of(each for each in self._parts(-parts[-1]) if each not in parts)
        return f"{written(parts[:-1], ' and ')} implies {self.formula(conclusion, room)}"

    def _compared(self, poly: Poly, relation: str) -> str:
        for each in (poly, -poly)[: 1 + (relation in ("=", "!="))]:
            if each in self.shapes:
                return f"{self.shapes[each]} {relation} 0"
        left = Poly({m: weight for m, weight in poly.terms.items() if weight > 0})
        if left.value() is not None:
            return f"{self.poly(left - poly)} {relation.replace('>', '<')} {self.poly(left)}"
        return f"{self.poly(left)} {relation} {self.poly(left - poly)}"

    def poly(self, poly: Poly) -> str:
        if (value := poly.value()) is not None:
            return number(value)
        terms = sorted(poly.terms.items(), key=lambda each: (each[1] < 0, not each[0]))[:_MOST_TERMS]
        texts = self._gathered(list(map(self._term, terms)), lambda k, text: self._total(*terms[k], text))
        plain = _joined(" + ", texts + ["..."] * (len(terms) < len(poly.terms))).replace(" + -", " - ")
        found = factors(poly) if 2 < len(poly.terms) <= _MOST_FACTORED else ()
        if not found:
            return plain
        monomial, weight = next(iter(multiplied(part for part, times, _ in found for _ in range(times)).terms.items()))
        product = "*".join(self.power(part, times) for part, times, _ in found)
        return min(plain, self._weighted(poly.terms[monomial] / weight, product), key=len)

    def _gathered(self, texts: Sequence[str], whole: Callable[[int, str], str]) -> list[str]:
        """Texts that say one thing of each named world give way to the `whole`, given a position and that thing."""
        places, index = [f"({world})" for world in self.names.worlds], f"({self.names.index(WORLDS)})"
        found: list[str] = []
        spent = set[str]()
        for k, text in enumerate(texts):
            general = next((text.replace(place, index) for place in places if place in text), text)
            alike = {general.replace(index, place) for place in places}
            if text not in spent and index not in text and len(alike) > 1 and alike <= set(texts) - spent:
                spent |= alike
                found.append(whole(k, general))
            elif text not in spent:
                found.append(text)
        return found

    def _total(self, monomial: Monomial, weight: Real, general: str) -> str:
        """Of a term, over the named worlds."""
        index, meanings = self.names.index(WORLDS), list(map(self.logic.atoms.__getitem__, monomial))
        entries = [(x, *self._entry(x)) for x in meanings if isinstance(x, Witness)]
        weights = [(x, name) for x, name, _ in entries if self.names.is_probability(x.formula)]
        if len(weights) != 1 or len(entries) < len(monomial) or len({at for _, _, at in entries if at}) != 1:
            return self._weighted(weight, f"Σ_{index} {general.removeprefix(self._weighted(weight, ''))}")
        outer = [name for _, name, at in entries if not at]
        gamble = Counter(sorted(name for x, name, at in entries if at and x != weights[0][0]))
        inner = "*".join(name + f"^{times}" * (times > 1) for name, times in gamble.items())
        return self._weighted(weight, "*".join([*outer, f"{weights[0][1]}({inner or 'omega'})"]))

    def power(self, poly: Poly, times: int = 1) -> str:
        text = self.poly(poly)
        return _grouped(text) if times == 1 else f"{_grouped(text, (' ', '/', '-', '*', '^'))}^{times}"

    def _weighted(self, weight: Real, text: str) -> str:
        return text if weight == ONE else f"-{text}" if weight == -ONE else f"{number(weight)}*{text}"

    def _term(self, pair: tuple[Monomial, Real]) -> str:
        return self._weighted(pair[1], self._monomial(pair[0])) if pair[0] else number(pair[1])

    def _monomial(self, monomial: Monomial) -> str:
        above, below = [], []
        for atom, times in Counter(monomial).items():
            if isinstance(meaning := self.logic.atoms[atom], Inverse):
                below.append("/" + _grouped(self.power(meaning.poly, times), ["*"]))
            else:
                text = self._abbreviated(atom)
                above.append(text if times == 1 else f"{_grouped(text, ' ^')}^{times}")
        above.sort(key=lambda text: (text[0] in "ΣΠ", "(" in text, text))
        return ("*".join([*map(_grouped, above[:-1]), *above[-1:]]) or "1") + "".join(below)

    def scalar(self, x: Scalar) -> str:
        top, bottom = as_quotient(x)
        if not bottom:
            return self.poly(top)
        return f"{self.power(top)}/{_grouped(self.power(multiplied(each.poly for each in bottom)), ['*'])}"

    def vector(self, vector: Vector) -> str:
        if isinstance(vector.frame, Sort):
            return self.scalar(vector.entries[0]).replace(f"({self.names.index(vector.frame.number)})", "")
        texts = [self.scalar(x) for x in vector.entries]
        if vector.frame == LINE:
            return texts[0]
        plain = {text.replace(f"({world})", "") for text, world in zip(texts, self.names.worlds, strict=False)}
        return plain.pop() if len(plain) == 1 and len(set(texts)) == len(texts) else f"({_joined(', ', texts)})"

    def set(self, s: object) -> str:
        if isinstance(s, sets.Unknown):
            self.mentioned[s.name] = None
            return self.names.variable(s.name)
        if isinstance(s, sets.Point):
            return "{" + self.vector(s.vector) + "}"
        if isinstance(s, sets.Hull | sets.Posi | sets.Rays):
            return f"{_MAKERS[type(s)]}({self.set(s.inner)})"
        if isinstance(s, sets.Union | sets.Intersection | sets.Sums):
            return _joined(_JOINTS[type(s)], (_grouped(self.set(part), " ") for part in s.parts)) or "{}"
        if isinstance(s, sets.Image) and (factor := s.map.factor()):
            return self._weighted(factor, _grouped(self.set(s.inner)))
        return f"not {_grouped(self.set(s.inner))}" if isinstance(s, sets.Outside) else "{...}"

    def infimum(self, formula: Formula) -> str:
        """What holds of the numbers that are at least some member of the set."""
        node = cast(HasInfimum, self.logic.nodes[formula])
        least = Quotient(self.logic.atom(Witness(formula, 0)))
        return self.formula(node.some(Closure(sets.below, (self.logic, least, False))))

    def _entry(self, witness: Witness) -> tuple[str, str]:
        if witness.formula not in self.names.bound:
            self.mentioned[witness.formula] = None
        return self.names.entry(witness, self.generic)

    def _abbreviated(self, atom: Atom) -> str:
        text, meaning = self._atom(atom), self.logic.atoms[atom]
        closed = not (self.names.bound or self.logic.members(meaning))
        if len(text) <= _LONGEST_EXTREMUM or not (closed and isinstance(meaning, Least | Choice)):
            return text
        self.abbreviations[name := self.names.abbreviation(atom)] = text
        return name

    def _atom(self, atom: Atom) -> str:
        match meaning := self.logic.atoms[atom]:
            case Witness():
                name, place = self._entry(meaning)
                return f"{name}({place})" if place else name
            case Sum():
                return self._sum(meaning)
            case Choice(condition, then, otherwise):
                found, branches = comparison(self.logic, condition), f"{self.poly(then)}, {self.poly(otherwise)}"
                if found and found.relation[0] == ">" and found.poly in (then - otherwise, otherwise - then):
                    return f"{'max' if found.poly == then - otherwise else 'min'}({branches})"
                return f"(if {self.formula(condition, 60)} then {self.poly(then)} else {self.poly(otherwise)})"
            case Root(poly, index):
                return f"{_grouped(self.poly(poly), ' /-*^')}^(1/{index})"
            case Power(base, exponent):
                return f"{_grouped(self.poly(base), ' /-*^')}^({self.poly(exponent)})"
            case Logarithm(poly) | Exponential(poly):
                return f"{_FUNCTIONS[type(meaning)]}({self.poly(poly)})"
            case Product(sort, poly):
                return f"Π_{self.names.index(sort)} {self.power(poly)}"
            case Least(sort, guard, poly):
                among = f" if {self.formula(guard, 60)}" * (guard != TRUE)
                return f"min_{self.names.index(sort)}({self.poly(poly)}{among})"
            case Same(members):
                return f"δ({', '.join(sorted(self.names.index(each.sort, each.label) for each in members))})"
        return "..."

    def _sum(self, total: Sum) -> str:
        """An expectation is written p(f), and the indicator of a union of cells as an event."""
        (monomial,), index = total.poly.terms, self.names.index(total.sort)
        if not monomial:
            return f"len({self.names.plural(total.sort)})"
        found = [x for x in map(self.logic.atoms.__getitem__, monomial) if isinstance(x, Witness)]
        holds = [x for x in found if x.formula == total.sort and self.names.is_cells(total.sort)]
        if len(holds) == 1 and len(found) == len(monomial):
            events = sorted(self._entry(x)[0] for x in found if x not in holds)
            events = events or [f"space({self.names.variable(total.sort)})"]
            return "*".join(f"{each}({self._entry(holds[0])[1]})" for each in events)
        weights = [x for x in found if self.names.is_probability(x.formula) and (total.sort, CURRENT) in x.indices]
        nested = (self.logic.atoms[x] for x in monomial)
        plain = not any(isinstance(x, Binding) and not self.names.is_cells(x.sort) for x in nested)
        if len(weights) == 1 and total.sort == WORLDS and plain:
            rest = term(*(x for x in monomial if self.logic.atoms[x] != weights[0]))
            gamble = self.poly(rest).replace(f"({index})", "") if rest != UNIT else "omega"
            return f"{self._entry(weights[0])[0]}({gamble})"
        return f"Σ_{index} {self.poly(total.poly)}"
