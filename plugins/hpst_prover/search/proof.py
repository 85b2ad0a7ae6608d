"""Search for a proof that a claim follows from its hypotheses and the laws."""

from collections.abc import Iterator
from contextlib import suppress
from functools import reduce
from typing import NamedTuple

from hpst_desktop.plugin import InputError
from hpst_prover.algebra.expansion import Expansion
from hpst_prover.algebra.laws import Instance, instances
from hpst_prover.algebra.numbers import Unsure
from hpst_prover.algebra.rational import Polynomial, Rational
from hpst_prover.algebra.symbols import Condition, axes_of
from hpst_prover.language.signatures import apply
from hpst_prover.language.terms import ZERO, Index, Relation, Term, indices
from hpst_prover.problem import Combination, Law, Problem, Proof, Summand
from hpst_prover.search.combination import Consequences, Effort, Equation
from hpst_prover.search.points import Point

_MOST_TERMS_OF_A_TARGET = 5000
_MOST_SINGLE_SCALES = 4


class _Found(NamedTuple):
    power: int
    factors: dict[Equation, Rational]


class ProofSearch:
    def __init__(self, problem: Problem, expansion: Expansion) -> None:
        self._expansion, self._equations = expansion, list[Equation]()
        self._laws: list[Instance] = []
        self._consequences: Consequences | None = None
        self._found: dict[Index, _Found] = {}
        # The inequalities come first, so that a condition that one of them covers is not listed as a proviso.
        for relation in problem.given:
            if relation.kind != "=":
                expansion.require(expansion.difference(relation)[0], relation)
        for number, relation in enumerate(problem.given, 1):
            if relation.kind != "!=":
                self._add(("given", number), _as_equation(relation))
        self._granted = set(problem.given)
        self._open = {index: x for index, x in self._components(problem.claim) if x}
        self._conditions = list(expansion.conditions)

    @property
    def may_be_vacuous(self) -> bool:
        """Polynomials that are not zero are all nonzero somewhere. Any other demands may exclude every field."""
        return bool(self._equations or (self._conditions and self._expansion.atoms))

    def find(self, effort: Effort) -> Proof | None:
        for index, difference in list(self._open.items()):
            if (found := self._combine(difference, effort)) is None:
                return None
            self._found[index] = found
            del self._open[index]
        return self._proof()

    def finds_contradiction(self, effort: Effort) -> bool:
        return self._combine(self._expansion.constant(1), effort) is not None

    def _add(self, source: tuple[str, int], relation: Relation) -> None:
        self._equations += [Equation(x, source, index) for index, x in self._components(relation) if x]

    def _components(self, relation: Relation) -> Iterator[tuple[Index, Rational]]:
        places = indices(relation.left.sort, self._expansion.dimension)
        return zip(places, self._expansion.difference(relation), strict=True)

    def _combine(self, difference: Rational, effort: Effort) -> _Found | None:
        expansion, ring = self._expansion, self._expansion.ring
        if self._consequences is None:
            for instance in instances(expansion):
                self._laws.append(instance)
                with suppress(InputError):  # the instance is past the parser's limits
                    self._add(("law", len(self._laws)), instance.relation(expansion.dimension))
            expansion.conditions[:] = self._conditions
            self._consequences = Consequences(expansion, self._equations)
        if effort.orders > 1 or difference.number is not None:
            self._consequences.differentiate_all()
        for scale, power in self._scales_and_powers(difference.numerator) if self._equations else ():
            target = reduce(ring.times, [difference.numerator] * power, scale)
            if (factors := self._consequences.combine(target, effort)) is not None:
                divisor = reduce(ring.times, [difference.denominator] * power, scale)
                quotients = {e: Rational(ring, ring.times(p, e.value.denominator), divisor) for e, p in factors.items()}
                return _Found(power, {equation: x.reduced() for equation, x in quotients.items()})
        return None

    def _scales_and_powers(self, p: Polynomial) -> Iterator[tuple[Polynomial, int]]:
        """p vanishes if a power of it does, or if its product with what is known to be nonzero does."""
        ring = self._expansion.ring
        yield ring.one, 1
        nonzero = [c.value.numerator for c in self._conditions if c.relation.kind != ">="]
        for chosen in [[x] for x in nonzero[:_MOST_SINGLE_SCALES]] + [nonzero] * (len(nonzero) > 1) + [nonzero * 2]:
            if chosen and reduce(lambda size, x: size * len(x), chosen, len(p)) <= _MOST_TERMS_OF_A_TARGET:
                yield reduce(ring.times, chosen), 1
        for power in (2, 3):
            if not p.is_constant() and len(p) ** power <= _MOST_TERMS_OF_A_TARGET:
                yield ring.one, power

    def _goes_without_saying(self, condition: Condition) -> bool:
        """It is a hypothesis, or a fact about numbers, such as pi != 0."""
        with suppress(Unsure):
            if not self._expansion.free_symbols(condition.value) and Point(self._expansion, {}).meets([condition]):
                return True
        return condition.relation in self._granted

    def _proof(self) -> Proof:
        used = [equation for found in self._found.values() for equation in found.factors]
        for condition in (condition for equation in used for condition in equation.needs):
            self._expansion.require(condition.value, condition.relation)
        provided = [str(c.relation) for c in self._expansion.conditions if not self._goes_without_saying(c)]
        numbers = sorted({number for kind, number in (equation.source for equation in used) if kind == "law"})
        laws = [
            Law(name, {k: str(x) for k, x in binding.items()}) for name, binding in (self._laws[n - 1] for n in numbers)
        ]

        def summand(equation: Equation, factor: Rational) -> Summand:
            kind, number = equation.source
            name = f"{kind} {numbers.index(number) + 1 if kind == 'law' else number}"
            return Summand(self._expansion.written(factor), name, equation.component, axes_of(equation.orders))

        combinations = [
            Combination(index, power, [summand(*pair) for pair in factors.items()])
            for index, (power, factors) in self._found.items()
        ]
        return Proof(provided, laws, combinations)


def _as_equation(relation: Relation) -> Relation:
    if relation.kind == ">":
        return Relation(apply("threshold", relation.left, relation.right), Term("1"))
    if relation.kind == ">=":
        return Relation(apply("threshold", relation.right, relation.left), ZERO)
    return relation
