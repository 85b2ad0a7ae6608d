"""Linear algebra on lists of components, row by row. A component may be a polynomial, a number or an array."""

from collections.abc import Iterable, Sequence
from functools import reduce
from math import isqrt
from operator import add
from typing import Any, Protocol, TypeVar


class Entry(Protocol):
    def __add__(self, other: Any, /) -> Any: ...
    def __sub__(self, other: Any, /) -> Any: ...
    def __mul__(self, other: Any, /) -> Any: ...
    def __neg__(self) -> Any: ...


E = TypeVar("E", bound=Entry)


def total(entries: Iterable[E]) -> E:
    return reduce(add, entries)


def dot(u: Sequence[E], v: Sequence[E]) -> E:
    return total(a * b for a, b in zip(u, v, strict=True))


def rows(A: Sequence[E]) -> list[Sequence[E]]:
    n = isqrt(len(A))
    return [A[i * n : (i + 1) * n] for i in range(n)]


def transpose(A: Sequence[E]) -> list[E]:
    return [a for column in zip(*rows(A), strict=True) for a in column]


def trace(A: Sequence[E]) -> E:
    return total(A[:: isqrt(len(A)) + 1])


def matmul(A: Sequence[E], X: Sequence[E]) -> list[E]:
    columns = rows(transpose(X)) if len(X) == len(A) else [X]
    return [dot(row, column) for row in rows(A) for column in columns]


def cross(u: Sequence[E], v: Sequence[E]) -> list[E]:
    """In a plane, a lone component lies along the normal."""
    if len(u) == 1:
        return [-(u[0] * v[1]), u[0] * v[0]]
    if len(v) == 1:
        return [u[1] * v[0], -(u[0] * v[0])]
    return [u[j] * v[k] - u[k] * v[j] for j, k in cyclic_pairs(len(u))]


def cyclic_pairs(dimension: int) -> list[tuple[int, int]]:
    return [(0, 1)] if dimension == 2 else [(1, 2), (2, 0), (0, 1)]


def adjugate(A: Sequence[E]) -> list[E]:
    if len(A) == 4:
        return [A[3], -A[1], -A[2], A[0]]
    r = rows(A)
    return transpose([x for j, k in cyclic_pairs(3) for x in cross(r[j], r[k])])


def det(A: Sequence[E]) -> E:
    r = rows(A)
    return cross(*r)[0] if len(r) == 2 else dot(r[0], cross(r[1], r[2]))


def invariants(A: Sequence[E]) -> list[E]:
    """The sum of the eigenvalues, in 3D the sum of their products in pairs, and their product."""
    return [trace(A), det(A)] if len(A) == 4 else [trace(A), trace(adjugate(A)), det(A)]


def discriminant(A: Sequence[E]) -> E:
    """The product of the squared differences of the eigenvalues: negative where two of them are complex."""
    if len(A) == 4:
        p, q = invariants(A)
        return p * p - q * 4
    p, q, r = invariants(A)
    return q * q * (p * p - q * 4) + r * (p * (q * 18 - p * p * 4) - r * 27)
