"""What the variables of the polynomials stand for."""

from dataclasses import dataclass
from operator import sub
from typing import NamedTuple

from hpst_prover.algebra.rational import Rational
from hpst_prover.language.terms import AXES, Index, Relation, Term, differentiated, subscript

Orders = tuple[int, ...]  # one for each of AXES
UNDIFFERENTIATED: Orders = (0,) * len(AXES)


class Coordinate(NamedTuple):
    axis: int

    def __str__(self) -> str:
        return AXES[self.axis]


class Jet(NamedTuple):
    """A partial derivative of a component of a variable. At one point, all of these can be chosen freely."""

    name: str
    component: Index
    orders: Orders = UNDIFFERENTIATED

    def __str__(self) -> str:
        return differentiated(self.name + subscript(self.component), axes_of(self.orders))


@dataclass(frozen=True, eq=False)
class Atom:
    """A component of a term that is not rational in its arguments. Its laws are all that a proof knows of it."""

    kind: str
    arguments: tuple[Rational, ...]
    term: Term
    component: Index = ()

    def __str__(self) -> str:
        return f"{self.term}{subscript(self.component)}"


Symbol = Coordinate | Jet | Atom


@dataclass(frozen=True, eq=False)
class Condition:
    """A comparison of `value` with 0, which must hold for a term to be defined."""

    value: Rational
    relation: Relation


def axes_of(orders: Orders) -> str:
    return "".join(axis * order for axis, order in zip(AXES, orders, strict=True))


def raised(orders: Orders, axis: int, by: int = 1) -> Orders:
    return (*orders[:axis], orders[axis] + by, *orders[axis + 1 :])


def excess(orders: Orders, lower: Orders) -> Orders | None:
    """orders - lower, if none of that is negative."""
    difference = tuple(map(sub, orders, lower))
    return difference if min(difference) >= 0 else None
