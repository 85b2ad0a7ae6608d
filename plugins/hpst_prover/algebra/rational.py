"""Quotients of FLINT's polynomials, within a budget."""

from collections.abc import Iterator, Sequence
from typing import Any

from flint import fmpq, fmpq_mpoly_ctx

from hpst_prover.algebra.budget import Budget

Polynomial = Any  # flint.fmpq_mpoly
Number = Any  # flint.fmpq, or where it is irrational, a flint.arb that encloses it
Monomial = tuple[int, ...]  # the places of its variables, in order, each as often as its power

_TERMS_IN_A_GROUP = 50


class Ring:
    def __init__(self, width: int, budget: Budget) -> None:
        self.context, self.width, self.budget = fmpq_mpoly_ctx.get(("s", width), "degrevlex"), width, budget
        self.one = self.context.constant(1)

    def times(self, p: Polynomial, q: Polynomial) -> Polynomial:
        if p is self.one or q is self.one:
            return q if p is self.one else p
        self.budget.tick()
        self.budget.limit(len(p) * len(q), self.budget.pairs, "pairs of terms in one product")
        return self.measured(p * q)

    def measured(self, p: Polynomial) -> Polynomial:
        self.budget.limit(len(p), self.budget.terms, "terms in one polynomial")
        return p

    def without_common_factor(self, p: Polynomial, q: Polynomial) -> tuple[Polynomial, Polynomial]:
        if min(len(p), len(q)) > 1:
            self.budget.tick()
            self.budget.limit(_degree(p, q), self.budget.cancelling_degree, "factors in one term")
        common = self.one if p is self.one or q is self.one else p.gcd(q)
        return (p, q) if common.is_one() else (p / common, q / common)

    def terms(self, p: Polynomial) -> Iterator[tuple[Monomial, Number]]:
        used = places(p)
        for term, coefficient in enumerate(p.coeffs()):
            self.budget.tick()
            powers = p.monomial(term)
            yield tuple(place for place in used for _ in range(powers[place])), coefficient

    def monomial(self, monomial: Monomial) -> Polynomial:
        p = self.one
        for place in monomial:
            p = p * self.context.gen(place)
        return p


class Rational:
    """Arithmetic leaves common factors in, since cancelling once for each operator of a claim is far cheaper."""

    __slots__ = ("denominator", "numerator", "ring")

    def __init__(self, ring: Ring, numerator: Polynomial, denominator: Polynomial | None = None) -> None:
        self.ring, self.numerator = ring, numerator
        self.denominator = ring.one if denominator is None else denominator

    def __bool__(self) -> bool:
        return not self.numerator.is_zero()

    def __add__(self, other: "Rational") -> "Rational":
        ring = self.ring
        if self.denominator is other.denominator or self.denominator == other.denominator:
            return Rational(ring, ring.measured(self.numerator + other.numerator), self.denominator)
        mine, theirs = ring.without_common_factor(self.denominator, other.denominator)
        numerator = ring.times(self.numerator, theirs) + ring.times(other.numerator, mine)
        return Rational(ring, ring.measured(numerator), ring.times(self.denominator, theirs))

    def __neg__(self) -> "Rational":
        return Rational(self.ring, -self.numerator, self.denominator)

    def __sub__(self, other: "Rational") -> "Rational":
        return self + -other

    def __mul__(self, other: "Rational | Number") -> "Rational":
        if not isinstance(other, Rational):
            return Rational(self.ring, self.numerator * other, self.denominator)
        times = self.ring.times
        return Rational(self.ring, times(self.numerator, other.numerator), times(self.denominator, other.denominator))

    def inverted(self) -> "Rational":
        return Rational(self.ring, self.denominator, self.numerator).reduced()

    def reduced(self) -> "Rational":
        """The one form of this quotient: in lowest terms, with a monic denominator."""
        ring, p, q = self.ring, self.numerator, self.denominator
        if q is not ring.one:
            p, q = ring.without_common_factor(p, q) if self else (p, ring.one)
            leading = q.leading_coefficient()
            p, q = p / leading, ring.one if q.is_constant() else q / leading
        bits = max(map(fmpq.height_bits, p.coeffs() + q.coeffs()))
        ring.budget.limit(bits, ring.budget.bits, "bits in one coefficient")
        ring.budget.limit(_degree(p, q), ring.budget.degree, "factors in one term")
        return Rational(ring, p, q)

    def same(self, other: "Rational") -> bool:
        """Both must be reduced."""
        return bool(self.numerator == other.numerator and self.denominator == other.denominator)

    @property
    def number(self) -> Number | None:
        """The value of a reduced quotient that is constant."""
        if not (self.numerator.is_constant() and self.denominator.is_one()):
            return None
        return self.numerator.leading_coefficient() if self else fmpq(0)

    @property
    def places(self) -> list[int]:
        return sorted({*places(self.numerator), *places(self.denominator)})

    def written(self, names: Sequence[str]) -> str:
        top, bottom = (written(p, names) for p in (self.numerator, self.denominator))
        if bottom == "1":
            return top
        top = top if len(self.numerator) == 1 else f"({top})"
        return f"{top} / {bottom}" if bottom.replace("^", "").isalnum() else f"{top} / ({bottom})"


def _degree(p: Polynomial, q: Polynomial) -> int:
    return max(p.total_degree(), q.total_degree())


def places(p: Polynomial) -> list[int]:
    """The variables that occur in it."""
    return [] if p.is_constant() else [place for place, degree in enumerate(p.degrees()) if degree]


def written(p: Polynomial, names: Sequence[str]) -> str:
    """In the language of claims."""
    used, parts = places(p), []
    for term, coefficient in enumerate(p.coeffs()):
        powers = p.monomial(term)
        factors = [names[i] + (f"^{powers[i]}" if powers[i] > 1 else "") for i in used if powers[i]]
        number = [] if factors and abs(coefficient) == 1 else [str(abs(coefficient))]
        parts.append("-" * (coefficient < 0) + " * ".join(number + factors))
    while len(parts) > _TERMS_IN_A_GROUP:  # a parser recurses along a chain of sums
        parts = [f"({' + '.join(parts[i : i + _TERMS_IN_A_GROUP])})" for i in range(0, len(parts), _TERMS_IN_A_GROUP)]
    return " + ".join(parts).replace(" + -", " - ") or "0"
