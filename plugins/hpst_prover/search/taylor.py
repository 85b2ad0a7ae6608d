"""Polynomial fields, known by their jets at one point."""

from collections.abc import Sequence
from math import factorial, prod

from flint import fmpq_mpoly_ctx

from hpst_prover.algebra.rational import Number, Polynomial
from hpst_prover.algebra.symbols import Coordinate, Jet, Orders, excess
from hpst_prover.language.terms import AXES

OFFSETS = fmpq_mpoly_ctx.get(tuple(AXES), "degrevlex")  # polynomials in the offsets from the point
Values = dict[Jet | Coordinate, Number]  # what is left out is 0


def factorials(orders: Orders) -> int:
    return prod(map(factorial, orders))


def taylor_polynomial(values: Values, symbol: Jet | Coordinate) -> Polynomial:
    """The symbol's value around the point."""
    if isinstance(symbol, Coordinate):
        return OFFSETS.gen(symbol.axis) + values.get(symbol, 0)
    coefficients = {}
    for jet, value in values.items():
        if isinstance(jet, Jet) and jet[:2] == symbol[:2] and (rest := excess(jet.orders, symbol.orders)) is not None:
            coefficients[rest] = value / factorials(rest)
    return OFFSETS.from_dict(coefficients)


def moved(values: Values, offset: Sequence[Number]) -> Values:
    """The same fields, by their jets at another point."""
    found: Values = {Coordinate(axis): x + values.get(Coordinate(axis), 0) for axis, x in enumerate(offset)}
    shifted = [coordinate + x for coordinate, x in zip(OFFSETS.gens(), offset, strict=True)]
    for field in dict.fromkeys(Jet(*jet[:2]) for jet in values if isinstance(jet, Jet)):
        for orders, x in monomials(taylor_polynomial(values, field).compose(*shifted)).items():
            found[field._replace(orders=orders)] = x * factorials(orders)
    return found


def monomials(p: Polynomial) -> dict[Orders, Number]:
    return {tuple(map(int, powers)): x for powers, x in p.terms()}
