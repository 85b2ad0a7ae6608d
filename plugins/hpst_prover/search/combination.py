"""Write a polynomial as a combination of equations and their derivatives.

This is linear algebra on the multiples of the equations. A multiple is tried only once it shares a monomial with
the target or with an earlier multiple, as in the symbolic preprocessing of Faugère's F4.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, product
from typing import NamedTuple

from hpst_prover.algebra.budget import GaveUp, OverBudget
from hpst_prover.algebra.expansion import Expansion, Undefined
from hpst_prover.algebra.rational import Monomial, Number, Polynomial, Rational, places
from hpst_prover.algebra.symbols import UNDIFFERENTIATED, Condition, Jet, Orders, excess, raised
from hpst_prover.language.terms import Index
from hpst_prover.search.span import Span

_MOST_DIVISORS = 4096
_MOST_EXTRA_DEGREE = 10  # of a factor, over the target's


class Effort(NamedTuple):
    multiples: int  # of equations, for one target
    orders: int  # of differentiation, beyond the highest in the target and the hypotheses


@dataclass(frozen=True, eq=False)
class Equation:
    """A derivative of one component of a hypothesis or of a law: value = 0."""

    value: Rational
    source: tuple[str, int]  # "given" or "law", and which of them, from 1
    component: Index
    orders: Orders = UNDIFFERENTIATED
    needs: tuple[Condition, ...] = ()  # for the derivative to exist

    @cached_property
    def terms(self) -> list[tuple[Monomial, Number]]:
        return list(self.value.ring.terms(self.value.numerator))


class Consequences:
    """The equations, and those of their derivatives that a search has come near."""

    def __init__(self, expansion: Expansion, equations: Sequence[Equation]) -> None:
        self._expansion = expansion
        self._given = [equation for equation in equations if equation.source[0] == "given"]
        self._derivatives: dict[tuple[Equation, Orders], Equation | None] = {}
        self._holding: defaultdict[Monomial, list[Equation]] = defaultdict(list)
        self._mentions: defaultdict[tuple[str, Index], list[tuple[Equation, Orders]]] = defaultdict(list)
        for equation in equations:
            self._index(equation)
        self._order: dict[Equation, int] = {}
        for equation in self._given:
            for jet in self._jets(expansion.free_symbols(equation.value)):
                self._order[equation] = max(self._order.get(equation, 0), sum(jet.orders))
                self._mentions[jet.name, jet.component].append((equation, jet.orders))

    def differentiate_all(self) -> None:
        """A first derivative may matter though it shares no jet with the target, as an integrability condition."""
        for equation, axis in product(self._given, [*range(self._expansion.dimension), 3]):
            self._derivative(equation, raised(UNDIFFERENTIATED, axis))

    def combine(self, target: Polynomial, effort: Effort) -> dict[Equation, Polynomial] | None:
        """Factors for the equations' numerators, if they are found with that effort."""
        ring = self._expansion.ring
        wanted = dict(ring.terms(target))
        span = Span[Monomial, tuple[Equation, Monomial]](wanted, ring.budget)
        frontier, seen, tried = list(wanted), set(wanted), set[tuple[Equation, Monomial]]()
        orders = [0, *self._order.values(), *(sum(jet.orders) for jet in self._jets(places(target)))]
        highest_order = max(orders) + effort.orders
        highest_degree = target.total_degree() + _MOST_EXTRA_DEGREE
        while frontier:
            self._differentiate_towards({place for monomial in frontier for place in monomial}, highest_order)
            multiples, frontier = (x for monomial in frontier[:] for x in self._multiples_with(monomial)), []
            for multiple in multiples:
                if multiple in tried or len(multiple[1]) > highest_degree:
                    continue
                if len(tried) > effort.multiples + len(wanted):
                    return None
                tried.add(multiple)
                equation, factor = multiple
                vector = {tuple(sorted(factor + monomial)): x for monomial, x in equation.terms}
                if span.add(multiple, vector):
                    factors: dict[Equation, Polynomial] = {}
                    for (equation, factor), weight in span.weights():
                        factors[equation] = ring.monomial(factor) * weight + factors.get(equation, 0)
                    return factors
                frontier += [monomial for monomial in vector if monomial not in seen]
                seen.update(vector)
        return None

    def _multiples_with(self, monomial: Monomial) -> Iterator[tuple[Equation, Monomial]]:
        self._expansion.ring.budget.tick()
        runs = [tuple(run) for _, run in groupby(monomial)]
        for _, cuts in zip(range(_MOST_DIVISORS), product(*(range(len(run) + 1) for run in runs)), strict=False):
            pieces = list(zip(runs, cuts, strict=True))
            if equations := self._holding.get(sum((run[cut:] for run, cut in pieces), ())):
                factor: Monomial = sum((run[:cut] for run, cut in pieces), ())
                yield from ((equation, factor) for equation in equations)

    def _jets(self, among: Iterable[int]) -> list[Jet]:
        return [jet for place in sorted(among) if isinstance(jet := self._expansion.symbols[place], Jet)]

    def _differentiate_towards(self, reached: set[int], highest: int) -> None:
        for jet in self._jets(reached):
            for equation, orders in self._mentions[jet.name, jet.component]:
                if (more := excess(jet.orders, orders)) is not None and self._order[equation] + sum(more) <= highest:
                    self._derivative(equation, more)

    def _derivative(self, equation: Equation, orders: Orders) -> Equation | None:
        if orders == UNDIFFERENTIATED:
            return equation
        if (equation, orders) not in self._derivatives:
            axis = max(axis for axis, order in enumerate(orders) if order)
            lower = self._derivative(equation, raised(orders, axis, -1))
            self._derivatives[equation, orders] = lower and self._differentiated(lower, axis)
        return self._derivatives[equation, orders]

    def _differentiated(self, lower: Equation, axis: int) -> Equation | None:
        expansion, known = self._expansion, len(self._expansion.conditions)
        try:
            value = expansion.derivative(lower.value, axis).reduced()
            needs = (*lower.needs, *expansion.conditions[known:])
        except OverBudget:
            raise
        except (GaveUp, Undefined):
            return None
        finally:
            del expansion.conditions[known:]  # they count only if a proof uses this derivative
        self._index(equation := Equation(value, lower.source, lower.component, raised(lower.orders, axis), needs))
        return equation

    def _index(self, equation: Equation) -> None:
        for monomial, _ in equation.terms:
            self._holding[monomial].append(equation)
