"""Add terms to polynomial fields until they satisfy differential equations exactly.

This is Newton's method in exact arithmetic. It ends when a correction leaves no remainder: at once for linear
equations, and for Navier-Stokes when the pressure or a time derivative takes up the convection.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cache, partial
from operator import add
from random import Random

from flint import fmpq

from hpst_prover.algebra.expansion import Expansion
from hpst_prover.algebra.rational import Monomial, Number, Polynomial, places
from hpst_prover.algebra.symbols import Coordinate, Jet, Orders, excess
from hpst_prover.search.span import Span
from hpst_prover.search.taylor import OFFSETS, Values, factorials, monomials, taylor_polynomial

Terms = list[tuple[Monomial, Number]]
Entry = tuple[int, Orders]  # an equation, and a monomial in the offsets
Slope = tuple[int, Jet, dict[Orders, Number]]  # an equation, a jet, and how fast the one changes with the other

_STEPS = 4
_MOST_NEW_TERMS = 40
_MOST_BITS = 200


class Repair:
    def __init__(self, expansion: Expansion, equations: Sequence[Polynomial]) -> None:
        """The equations hold no atoms."""
        self._expansion, ring = expansion, expansion.ring
        self._equations = [list(ring.terms(p)) for p in equations]
        self._derivatives = [
            (number, jet, list(ring.terms(p.derivative(place))))
            for number, p in enumerate(equations)
            for place in places(p)
            if isinstance(jet := expansion.symbols[place], Jet)
        ]
        self._lever_sets = _lever_sets({(number, jet) for number, jet, _ in self._derivatives})

    def repaired(
        self, start: Values, frozen: Collection[Jet | Coordinate], reach: int, random: Random
    ) -> Values | None:
        """`reach` is how many new terms each step may consider."""
        values, levers = dict(start), random.choice(self._lever_sets)
        for steps_left in range(_STEPS, -1, -1):
            values = {symbol: x for symbol, x in values.items() if x}
            if len(values) > len(start) + _MOST_NEW_TERMS or any(x.height_bits() > _MOST_BITS for x in values.values()):
                break
            around = partial(self._around, cache(partial(taylor_polynomial, values)))
            residual = {
                (n, powers): -x for n, terms in enumerate(self._equations) for powers, x in around(terms).items()
            }
            if not residual:
                return values
            slopes = [(number, jet, around(terms)) for number, jet, terms in self._derivatives if steps_left]
            if (step := self._step(slopes, levers, residual, frozen, reach, random)) is None:
                break
            for jet, change in step:
                values[jet] = values.get(jet, 0) + change
        return None

    def _around(self, field: Callable[..., Polynomial], terms: Terms) -> dict[Orders, Number]:
        found, expansion = OFFSETS.constant(0), self._expansion
        for monomial, coefficient in terms:
            factors, term = [field(expansion.symbols[place]) for place in monomial], OFFSETS.constant(coefficient)
            if all(map(len, factors)):
                for factor in factors:
                    term = expansion.ring.times(term, factor)
                found += term
        return monomials(found)

    def _step(
        self,
        slopes: list[Slope],
        levers: set[tuple[int, Jet]],
        residual: dict[Entry, Number],
        frozen: Collection[Jet | Coordinate],
        reach: int,
        random: Random,
    ) -> list[tuple[Jet, Number]] | None:
        """Solve the linearised equations, taking in unknowns as they are found to touch the residual."""
        by_equation, by_field = defaultdict[int, list[Slope]](list), defaultdict(list)
        for number, jet, slope in slopes:
            if slope:
                by_field[jet[:2]].append((number, jet, slope))
            if slope and (number, jet) in levers:
                by_equation[number].append((number, jet, slope))
        span = Span[Entry, Jet](residual, self._expansion.ring.budget)
        frontier, seen, tried = list(residual), set(residual), set(frozen)
        while frontier:
            columns = {}
            touching = (jet for number, powers in frontier for jet in self._touching(by_equation[number], powers))
            for unknown in (jet for jet in touching if jet not in tried):
                if len(tried) > reach + len(frozen):
                    break
                tried.add(unknown)
                columns[unknown] = _response(by_field[unknown[:2]], unknown)
            frontier = []
            # A term that disturbs little is the likeliest to leave no remainder.
            for unknown in sorted(columns, key=lambda jet: len(columns[jet]) + 2.5 * random.random()):
                if span.add(unknown, columns[unknown]):
                    return span.weights()
                frontier += [entry for entry in columns[unknown] if entry not in seen]
                seen.update(columns[unknown])
        return None

    def _touching(self, slopes: list[Slope], powers: Orders) -> Iterator[Jet]:
        self._expansion.ring.budget.tick()
        for _, jet, slope in slopes:
            for lower in slope:
                rest = excess(powers, lower)
                if rest is not None and not (any(rest) and self._expansion.scope.variables[jet.name].constant):
                    yield Jet(jet.name, jet.component, tuple(map(add, rest, jet.orders)))


def _lever_sets(levers: set[tuple[int, Jet]]) -> list[set[tuple[int, Jet]]]:
    """The jets through which an attempt may act on each equation.

    Besides all of them, there is marching in time: an equation of evolution is mended by its time derivative alone,
    or also by the fields that have none, such as the pressure. And there is keeping the flow steady.
    Fewer choices leave fewer ways not to end.
    """
    rates = {(number, jet) for number, jet in levers if jet.orders[-1]}
    evolving, evolved = {number for number, _ in rates}, {jet.name for _, jet in rates}
    marching = rates | {(number, jet) for number, jet in levers if number not in evolving}
    with_pressure = marching | {(number, jet) for number, jet in levers if jet.name not in evolved}
    return [levers, marching, with_pressure, levers - rates] if rates else [levers]


def _response(slopes: list[Slope], unknown: Jet) -> dict[Entry, Number]:
    """How the equations change for a unit change of one jet at the point."""
    found: defaultdict[Entry, Number] = defaultdict(fmpq)
    for number, jet, slope in slopes:
        if (rest := excess(unknown.orders, jet.orders)) is not None:
            for powers, x in slope.items():
                found[number, tuple(map(add, powers, rest))] += x / factorials(rest)
    return {entry: x for entry, x in found.items() if x}
