"""Take out of a polynomial the jets that the hypotheses determine, as in Ritt's reduction.

Most terms of a nearly true claim cancel against the hypotheses. What is left shows which jets a counterexample
needs. It only guides that search, and no verdict rests on it.
"""

from collections.abc import Sequence

from hpst_prover.algebra.expansion import Expansion
from hpst_prover.algebra.rational import Polynomial, Rational, places
from hpst_prover.algebra.symbols import Jet, axes_of, excess
from hpst_prover.language.terms import AXES

_MOST_STEPS = 40
_MOST_TERMS = 500


def remainder(expansion: Expansion, p: Polynomial, equations: Sequence[Polynomial]) -> Rational:
    """The equations hold no atoms."""
    ring = expansion.ring
    leaders = [(jets[0][1], equation) for equation in equations if (jets := _ranked(expansion, equation))]
    for _ in range(_MOST_STEPS):
        reducible = (
            (place, equation, more)
            for place, jet in _ranked(expansion, p)
            for leader, equation in leaders
            if leader[:2] == jet[:2] and any(jet.orders) and (more := excess(jet.orders, leader.orders)) is not None
        )
        if len(p) > _MOST_TERMS or (found := next(reducible, None)) is None:
            break
        place, equation, more = found
        for axis in axes_of(more):
            equation = expansion.derivative(Rational(ring, equation), AXES.index(axis)).numerator
        if len(equation) > _MOST_TERMS or (p.degrees()[place], equation.degrees()[place]) != (1, 1):
            break
        scale, share = ring.without_common_factor(equation.derivative(place), p.derivative(place))
        p = ring.times(scale, p) - ring.times(share, equation)
    return Rational(ring, p)


def _ranked(expansion: Expansion, p: Polynomial) -> list[tuple[int, Jet]]:
    """Time derivatives first, and then the highest order."""
    jets = [(place, jet) for place in places(p) if isinstance(jet := expansion.symbols[place], Jet)]
    return sorted(jets, key=lambda pair: (pair[1].orders[-1], sum(pair[1].orders), pair[1]), reverse=True)
