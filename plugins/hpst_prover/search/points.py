"""The values of expanded terms at one point."""

from collections.abc import Iterable, Mapping
from math import prod

from flint import fmpq, fmpq_poly

from hpst_prover.algebra.expansion import Expansion
from hpst_prover.algebra.numbers import Unsure, atom_value, is_exact
from hpst_prover.algebra.rational import Number, Polynomial, Rational, places
from hpst_prover.algebra.symbols import Atom, Condition


class Point:
    """Values for jets and coordinates, by their places. The others are 0."""

    def __init__(self, expansion: Expansion, values: Mapping[int, Number]) -> None:
        self._expansion, self._values = expansion, dict(values)

    def value(self, x: Rational) -> Number:
        denominator = self._polynomial(x.denominator)
        if not _is_nonzero(denominator):
            raise Unsure
        return self._polynomial(x.numerator) / denominator

    def separates(self, differences: Iterable[Rational]) -> bool:
        return any(_is_nonzero(self.value(x)) for x in differences)

    def meets(self, conditions: Iterable[Condition]) -> bool:
        """Strictly, so that they hold around the point too."""
        return all(self.value(c.value) > 0 or (c.relation.kind == "!=" and self.value(c.value) < 0) for c in conditions)

    def roots(self, p: Polynomial, place: int) -> list[Number]:
        """The rational values of one symbol that make p zero. Atoms keep the values that they have."""
        coefficients = [fmpq(0)] * (p.degrees()[place] + 1)
        for monomial, x in self._expansion.ring.terms(p):
            coefficients[monomial.count(place)] += prod((self._symbol(i) for i in monomial if i != place), start=x)
        if not all(map(is_exact, coefficients)) or not any(coefficients):
            return []
        return [root for root, _ in fmpq_poly(coefficients).roots()]

    def _symbol(self, place: int) -> Number:
        if place not in self._values and isinstance(atom := self._expansion.symbols[place], Atom):
            self._values[place] = atom_value(atom.kind, list(map(self.value, atom.arguments)), atom.component)
        return self._values.get(place, fmpq(0))

    def _polynomial(self, p: Polynomial) -> Number:
        ring, values = self._expansion.ring, {place: self._symbol(place) for place in places(p)}
        if not all(map(is_exact, values.values())):
            return sum(prod((values[place] for place in monomial), start=x) for monomial, x in ring.terms(p))
        ring.budget.tick()
        bits = p.total_degree() * max((x.height_bits() - 1 for x in values.values()), default=0)
        ring.budget.limit(bits, ring.budget.bits, "bits in one value")
        zero = fmpq(0)
        return p(*(values.get(place, zero) for place in range(ring.width)))


def _is_nonzero(x: Number) -> bool:
    return bool(x > 0 or x < 0)
