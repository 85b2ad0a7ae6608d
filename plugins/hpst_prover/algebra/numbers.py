"""The values of atoms: exact where they are rational, and otherwise in a ball that is sure to enclose them."""

from collections.abc import Sequence

from flint import arb, fmpq, fmpq_poly

from hpst_prover.algebra.rational import Number
from hpst_prover.language.tensors import adjugate, dot, invariants, rows, transpose
from hpst_prover.language.terms import Index


class Unsure(Exception):
    """A value is not defined, or cannot be pinned down."""


def is_exact(x: Number) -> bool:
    return isinstance(x, fmpq)


def atom_value(kind: str, arguments: Sequence[Number], component: Index) -> Number:
    if kind == "pi":
        return arb.pi()
    if kind == "eigenvalues":
        return _roots(arguments)[component[0] - 1]
    if kind == "eigenvectors":
        return _eigenvector(arguments, component[1] - 1)[component[0] - 1]
    (x,) = arguments
    if kind == "threshold":
        if not (x > 0 or x <= 0):  # a comparison of balls is true only where it is certain
            raise Unsure
        return fmpq(int(x > 0))
    if is_exact(x):
        if kind == "sqrt" and x >= 0 and x.p.is_square() and x.q.is_square():
            return fmpq(x.p.isqrt(), x.q.isqrt())
        if x == (1 if kind == "log" else 0):
            return fmpq(int(kind in ("exp", "cos")))
    value = getattr(arb(x), kind)()
    if not value.is_finite():
        raise Unsure
    return value


def number_text(x: Number) -> str:
    return str(x) if is_exact(x) else x.mid().str(12, radius=False)


def _roots(sums: Sequence[Number]) -> list[Number]:
    """Descending, from their invariants. They must be real."""
    if not all(map(is_exact, sums)):
        raise Unsure
    characteristic = fmpq_poly([(-1) ** k * c for k, c in enumerate([1, *sums])][::-1])
    roots = sorted((root for root, count in characteristic.roots() for _ in range(count)), reverse=True)
    if len(roots) < len(sums):
        # FLINT lists the real roots first, in ascending order.
        roots = [z.real for z, count in characteristic.complex_roots() if z.imag == 0 for _ in range(count)][::-1]
    if len(roots) < len(sums):
        raise Unsure
    return roots


def _eigenvector(A: Sequence[Number], place: int) -> list[Number]:
    roots = _roots(invariants(A))
    if not all(map(is_exact, [*A, *roots])) or len(set(roots)) < len(roots):
        raise Unsure
    shifted = [a - roots[place] * int(k % (len(roots) + 1) == 0) for k, a in enumerate(A)]
    vector = next(column for column in rows(transpose(adjugate(shifted))) if any(column))
    vector = [x / max(vector, key=abs) for x in vector]
    length = atom_value("sqrt", [dot(vector, vector)], ())
    return [x / length if x else x for x in vector]
