"""Instances that follow from what a model says, with no regard to its values."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from verifier.kernel.logic import FALSE, TRUE, Formula, Logic
from verifier.provers.algebraic.cases import BRIEF
from verifier.provers.algebraic.refiner import refuting
from verifier.provers.parametric.cases import Link
from verifier.provers.parametric.cells import Cell, Cells
from verifier.provers.parametric.templates import Claim, Knowledge
from verifier.provers.refutation.formulas import Row, compared, parts_of
from verifier.provers.refutation.lemmas import Lemmas


class Instance(NamedTuple):
    """It solves the rows of its cell wherever some inequalities hold."""

    premises: tuple[Formula, ...]
    links: list[Link]


def halves(logic: Logic, rows: Iterable[Row]) -> list[Formula]:
    """As inequalities."""
    sides = ([row] if row.relation != "=" else [Row(row.poly, ">="), Row(-row.poly, ">=")] for row in rows)
    return [compared(logic, *each) for side in sides for each in side]


def by_template(cells: Cells, knowledge: Knowledge, quantifier: Formula, cell: Cell) -> Instance | None:
    template, trigger = knowledge.template(cell), cell.opened[0] if cell.opened else quantifier
    if template is None or (found := derived(cells.lemmas, trigger, template.claims)) is None:
        return None
    return Instance(found.premises, [*cells.instances(-quantifier, cell, template.values), *found.links])


def derived(lemmas: Lemmas, trigger: Formula, claims: Sequence[Claim]) -> Instance | None:
    """A lemma for each claim. None if one of them finds no proof."""
    logic, premises, links = lemmas.logic, dict[Formula, None](), []
    for row, sources in claims:
        given = halves(logic, sources)
        for literal in halves(logic, [row]):
            if literal == TRUE or literal in given:
                premises[literal] = None
                continue
            if literal == FALSE or not (lemma := refuting(lemmas, [*given, -literal], BRIEF)):
                return None
            links.append((trigger, lemma))
            premises.update(dict.fromkeys(x for x in parts_of(logic, -lemma) if x != -literal))
    return Instance(tuple(x for x in premises if x != TRUE), links)
