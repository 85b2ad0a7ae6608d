"""Quotients of polynomials in named unknowns, their derivatives, and their values at a point."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import prod
from typing import TYPE_CHECKING, Any

from flint import arb, fmpq, fmpq_mat, fmpq_mpoly_ctx, fmpq_poly

if TYPE_CHECKING:
    from hpst_prover.algebra.budget import Budget


class Rejected(Exception):
    """The certificate does not show what it states."""


class TooManyUnknowns(Exception):
    """Start again with a wider ring."""


def insist(holds: object, complaint: str) -> None:
    if not holds:
        raise Rejected(complaint)


@dataclass(frozen=True)
class Scalar:
    """In lowest terms with a monic bottom, so that equal quotients compare equal."""

    top: Any
    bottom: Any
    ring: "Scalars"

    def __add__(self, other: "Scalar") -> "Scalar":
        if self.bottom == other.bottom:
            return self.ring.quotient(self.top + other.top, self.bottom)
        times, (mine, theirs) = self.ring.times, self.ring.coprime(self.bottom, other.bottom)
        return self.ring.quotient(times(self.top, theirs) + times(other.top, mine), times(self.bottom, theirs))

    def __mul__(self, other: "Scalar") -> "Scalar":
        (a, d), (c, b) = self.ring.coprime(self.top, other.bottom), self.ring.coprime(other.top, self.bottom)
        return self.ring.monic(self.ring.times(a, c), self.ring.times(b, d))

    def __neg__(self) -> "Scalar":
        return Scalar(-self.top, self.bottom, self.ring)

    def __sub__(self, other: "Scalar") -> "Scalar":
        return self + -other

    def __bool__(self) -> bool:
        return not self.top.is_zero()


class Scalars:
    """An unknown is ("axis", name), ("field", name, index, axes), ("constant", name, index) or (function, ...)."""

    def __init__(self, width: int, budget: "Budget") -> None:
        self._context, self._budget = fmpq_mpoly_ctx.get(("k", width), "lex"), budget
        self.unknowns: list[tuple[Any, ...]] = []
        self.needs: list[tuple[Scalar, str]] = []  # each compares with 0 so, wherever all terms so far are defined

    def number(self, value: Any) -> Scalar:
        return Scalar(self._context.constant(value), self._context.constant(1), self)

    def unknown(self, *key: Any) -> Scalar:
        if key not in self.unknowns:
            if len(self.unknowns) == self._context.nvars():
                raise TooManyUnknowns
            self.unknowns.append(key)
        return Scalar(self._context.gen(self.unknowns.index(key)), self._context.constant(1), self)

    def times(self, p: Any, q: Any) -> Any:
        self._budget.tick()
        self._budget.limit(len(p) * len(q), self._budget.pairs, "pairs of terms in one product")
        return p * q

    def coprime(self, p: Any, q: Any) -> tuple[Any, Any]:
        if q.is_one():
            return p, q
        self._budget.limit(
            max(p.total_degree(), q.total_degree()), self._budget.cancelling_degree, "factors in one term"
        )
        common = p.gcd(q)
        return p / common, q / common

    def monic(self, top: Any, bottom: Any) -> Scalar:
        self._budget.limit(max(len(top), len(bottom)), self._budget.terms, "terms in one polynomial")
        return Scalar(top / bottom.leading_coefficient(), bottom / bottom.leading_coefficient(), self)

    def quotient(self, top: Any, bottom: Any) -> Scalar:
        return self.monic(*self.coprime(top, bottom))

    def measure(self, x: Scalar) -> None:
        bits = max(map(fmpq.height_bits, x.top.coeffs() + x.bottom.coeffs()))
        self._budget.limit(bits, self._budget.bits, "bits in one coefficient")
        self._budget.limit(
            max(x.top.total_degree(), x.bottom.total_degree()), self._budget.degree, "factors in one term"
        )
        self._budget.tick()

    def reciprocal(self, x: Scalar) -> Scalar:
        insist(x, "it divides by zero")
        self.needs.append((x, "!="))
        return self.monic(x.bottom, x.top)

    def function(self, name: str, index: tuple[int, ...], *arguments: Scalar) -> Scalar:
        if all(x.top.is_constant() and x.bottom.is_one() for x in arguments):
            value = _function(name, index, [self.value(x, {}) for x in arguments])
            if isinstance(value, fmpq):
                return self.number(value)
        return self.unknown(name, index, *arguments)

    def derivative(self, x: Scalar, axis: str) -> Scalar:
        top, bottom = (self._total_derivative(p, axis) for p in (x.top, x.bottom))
        return (top - x * bottom) * self.monic(self._context.constant(1), x.bottom)

    def value(self, x: Scalar, point: Mapping[str, Any]) -> Any:
        """Exact, or a ball around it. Only coordinates and functions of them may be left."""
        top, bottom = (self._polynomial_value(p, point) for p in (x.top, x.bottom))
        insist(bottom > 0 or bottom < 0, "it divides by zero at the point")
        return top / bottom

    def _used(self, p: Any) -> list[int]:
        return [place for place, degree in enumerate(p.degrees()) if degree > 0]

    def _total_derivative(self, p: Any, axis: str) -> Scalar:
        one = self._context.constant(1)
        parts = (Scalar(p.derivative(i), one, self) * self._rate(self.unknowns[i], axis) for i in self._used(p))
        return sum(parts, self.number(0))

    def _rate(self, key: tuple[Any, ...], axis: str) -> Scalar:
        if key[0] in ("axis", "constant"):
            return self.number(int(key == ("axis", axis)))
        if key[0] == "field":
            return self.unknown(*key[:3], "".join(sorted(key[3] + axis)))
        name, _, *arguments = key
        rates = [self.derivative(x, axis) for x in arguments]
        if not any(rates):
            return self.number(0)
        insist(not name.startswith("eigen"), f"it differentiates {name}")
        x, itself = arguments[0], self.unknown(*key)
        if name == "threshold":
            self.needs.append((x, "!="))
            return self.number(0)
        if name in ("sqrt", "log"):
            return rates[0] * self.reciprocal(itself + itself if name == "sqrt" else x)
        slope = itself if name == "exp" else self.function("cos" if name == "sin" else "sin", (), x)
        return rates[0] * (-slope if name == "cos" else slope)

    def _polynomial_value(self, p: Any, point: Mapping[str, Any]) -> Any:
        values = {}
        for place in self._used(p):
            name, detail, *arguments = self.unknowns[place]
            insist(name not in ("field", "constant"), f"it gives no field for {detail}")
            x = point[detail] if name == "axis" else _function(name, detail, [self.value(x, point) for x in arguments])
            insist(x is not None, f"{name} has no sure value at the point")
            bits = x.height_bits() - 1 if isinstance(x, fmpq) else 0
            self._budget.limit(bits * p.degrees()[place], self._budget.bits, "bits in one value")
            values[place] = x
        return sum(
            (prod((x ** int(powers[i]) for i, x in values.items() if powers[i]), start=c) for powers, c in p.terms()),
            fmpq(0),
        )


def _function(name: str, index: tuple[int, ...], arguments: list[Any]) -> Any:
    """None where the value is not sure."""
    if name == "pi":
        return arb.pi()
    if name.startswith("eigen"):
        exact = all(isinstance(x, fmpq) for x in arguments)
        return (_eigenvalue if name == "eigenvalues" else _eigenvector)(index, arguments) if exact else None
    (x,) = arguments
    if name == "threshold":
        return fmpq(1) if x > 0 else fmpq(0) if x <= 0 else None
    if isinstance(x, fmpq):
        if (name, x) in (("exp", 0), ("cos", 0), ("sin", 0), ("log", 1)):
            return fmpq(int(name in ("exp", "cos")))
        if name == "sqrt" and x >= 0 and (root := fmpq(x.p.isqrt(), x.q.isqrt())) ** 2 == x:
            return root
    return value if (value := getattr(arb(x), name)()).is_finite() else None


def _descending_roots(p: Any) -> list[Any]:
    roots = [root for root, count in p.roots() for _ in range(count)]
    return sorted(roots, reverse=True) if len(roots) == p.degree() else []


def _eigenvalue(index: tuple[int, ...], coefficients: list[Any]) -> Any:
    p = fmpq_poly([*coefficients, 1])
    real = [z.real for z, count in p.complex_roots() if z.imag == 0 for _ in range(count)]
    roots = _descending_roots(p) or sorted(real, reverse=True)
    return roots[index[0]] if len(roots) == p.degree() else None


def _eigenvector(index: tuple[int, ...], entries: list[Any]) -> Any:
    n = 2 if len(entries) == 4 else 3
    A, identity = fmpq_mat(n, n, entries), fmpq_mat([[int(i == j) for j in range(n)] for i in range(n)])
    roots = _descending_roots(A.charpoly())
    if len(set(roots)) < n:
        return None
    # By Cayley-Hamilton, this product maps every vector onto the eigenvector.
    projection = prod((A - identity * root for root in roots if root != roots[index[1]]), start=identity)
    column = next(x for x in projection.transpose().tolist() if any(x))
    entry = column[index[0]] / max(column, key=abs)
    return entry and entry / _function("sqrt", (), [sum(x * x for x in column) / max(x * x for x in column)])
