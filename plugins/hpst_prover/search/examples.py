"""Search for concrete fields that satisfy the hypotheses, and for a point where the claim then fails."""

import re
from collections.abc import Iterator
from contextlib import suppress
from random import Random

from flint import fmpq

from hpst_prover.algebra.budget import OverBudget
from hpst_prover.algebra.expansion import Expansion
from hpst_prover.algebra.numbers import Unsure
from hpst_prover.algebra.rational import Number, Rational, places
from hpst_prover.algebra.symbols import Atom, Jet
from hpst_prover.language.terms import AXES
from hpst_prover.problem import Example, Problem
from hpst_prover.search.confirming import assume, confirmed
from hpst_prover.search.points import Point
from hpst_prover.search.reduction import remainder
from hpst_prover.search.repair import Repair
from hpst_prover.search.taylor import Values, factorials, moved

_PLAIN_ATTEMPTS = 4  # the first ones keep to coefficients of 1, for an example that is easy to check by hand
_EASY_TO_READ = 16
_ATTEMPTS_AT_A_SHORTER_ONE = 60


class ExampleSearch:
    """An attempt makes a few jets nonzero, such as those of one term of the claim, and then repairs the hypotheses.

    The odds of its seeded choices only decide how soon it succeeds: `confirmed` alone says what is an example.
    """

    def __init__(self, problem: Problem, expansion: Expansion) -> None:
        """The expansion binds the problem's `definitions`."""
        self._problem, self._random, self._attempts = problem, Random(0), 0
        self._expansion = expansion
        self._equations = assume(problem, expansion)
        self._differences = [x for x in expansion.difference(problem.claim) if x]
        self._conditions = list(expansion.conditions)
        polynomials = [x.numerator for x in self._equations if not self._atoms(x)]
        self._repair = Repair(expansion, polynomials)
        self._remainders = [
            x for y in self._differences if polynomials and (x := remainder(expansion, y.numerator, polynomials))
        ]
        everything = [*self._differences, *self._remainders, *self._equations, *(c.value for c in self._conditions)]
        self._free = sorted({place for x in everything for place in expansion.free_symbols(x)})
        self._jumps = [atom.arguments[0] for x in everything for atom in self._atoms(x) if atom.kind == "threshold"]
        self._jumps += [c.value for c in self._conditions if c.relation.kind != "!=" and len(c.value.numerator) < 5]
        jets = {place: jet for place in self._free if isinstance(jet := expansion.symbols[place], Jet)}
        self._constants = [place for place, jet in jets.items() if problem.scope.variables[jet.name].constant]
        self._diagonals = [
            i for i, jet in jets.items() if jet.component[1:] == jet.component[:1] and not any(jet.orders)
        ]

    def find(self, attempts: int, *, refuting: bool) -> Example | None:
        found = next(self._examples(attempts, refuting), None)
        if found and refuting and self._clutter(found) > _EASY_TO_READ:
            with suppress(OverBudget):
                for other in self._examples(_ATTEMPTS_AT_A_SHORTER_ONE, refuting):
                    found = min(found, other, key=self._clutter)
                    if self._clutter(found) <= _EASY_TO_READ:
                        break
        return found

    def _clutter(self, example: Example) -> int:
        """Its digits and coordinates. A density or a constant of 0 counts as many, since it persuades nobody."""
        variables, fields = self._problem.scope.variables, example.fields
        idle = sum(text == "0" and (variables[name].constant or name == "rho") for name, text in fields.items())
        return idle * _EASY_TO_READ + sum(x.isalnum() for x in re.sub(r"\b0\b", "", " ".join(fields.values())))

    def _examples(self, attempts: int, refuting: bool) -> Iterator[Example]:
        ring = self._expansion.ring
        for _ in range(attempts if self._differences or not refuting else 0):
            ring.budget.tick()
            self._attempts += 1
            with suppress(Unsure):
                for values in self._attempt(refuting):
                    if found := confirmed(self._problem, values, ring.width, ring.budget, refuting=refuting):
                        yield found

    def _attempt(self, refuting: bool) -> Iterator[Values]:
        random, symbols = self._random, self._expansion.symbols
        start = {place: self._number(place) for place in self._chosen(refuting)}
        self._move_to_roots(start)
        named: Values = {symbol: x for i, x in start.items() if not isinstance(symbol := symbols[i], Atom)}
        frozen = [symbol for symbol in named if self._attempts == 1 or random.random() < 0.85]
        reach = 1500 if self._attempts % 16 == 3 else 100
        if (values := self._repair.repaired(named, frozen, reach, random)) is None:
            return
        yield from filter(lambda x: self._serves(x, refuting), self._from_several_points(values))

    def _from_several_points(self, values: Values) -> Iterator[Values]:
        yield values
        if self._equations:  # a solution is hard won, so look at it elsewhere too
            axes = [self._problem.scope.term(axis) for axis in AXES]
            yield moved(values, [fmpq(self._random.choice([1, 1, 2]) if axis else 0) for axis in axes])

    def _serves(self, values: Values, refuting: bool) -> bool:
        symbols = self._expansion.symbols
        point = Point(self._expansion, {i: values[x] for i in self._free if (x := symbols[i]) in values})
        return point.meets(self._conditions) and (not refuting or point.separates(self._differences))

    def _chosen(self, refuting: bool) -> list[int]:
        random, plain = self._random, self._attempts <= _PLAIN_ATTEMPTS
        sources = [c.value for c in self._conditions if self._attempts % 8]  # else the diagonals may see to them
        if refuting and (plain or random.random() < 0.75):
            sources.append(random.choice(self._remainders or self._differences))
        if self._equations and not plain:
            sources += random.choices(self._equations, k=random.choice([0, 0, 1, 2]))
        chosen = [place for x in sources for place in self._seeds(x)]
        if plain or random.random() < 0.7:
            chosen += self._constants
        if self._attempts % 4 == 0:
            chosen += self._diagonals
        if not plain:
            many = [len(self._free) // 2, len(self._free)] if not self._equations or random.random() < 0.1 else []
            chosen += random.sample(self._free, min(random.choice([0, 0, 1, 2, *many]), len(self._free)))
        return chosen

    def _seeds(self, x: Rational) -> Iterator[int]:
        """The jets and coordinates of one of its terms."""
        if x:
            self._expansion.ring.budget.tick()
            powers = x.numerator.monomial(self._random.randrange(len(x.numerator)))
            for place, symbol in enumerate(self._expansion.symbols):
                if powers[place] and isinstance(symbol, Atom):
                    yield from (inner for argument in symbol.arguments for inner in self._seeds(argument))
                elif powers[place]:
                    yield place

    def _atoms(self, x: Rational) -> list[Atom]:
        return [symbol for place in x.places if isinstance(symbol := self._expansion.symbols[place], Atom)]

    def _number(self, place: int) -> Number:
        symbol, value = self._expansion.symbols[place], 1
        if self._attempts > _PLAIN_ATTEMPTS:
            largest = self._random.choice([1, 2, 3, self._attempts])
            value = self._random.randint(1, largest) * self._random.choice([1, 1, -1])
        return fmpq(value * (factorials(symbol.orders) if isinstance(symbol, Jet) else 1))

    def _move_to_roots(self, values: dict[int, Number]) -> None:
        """Chance finds neither the jump of a threshold nor a root of a hypothesis, so move symbols there."""
        random = self._random
        if self._attempts > _PLAIN_ATTEMPTS:
            for x in random.sample(self._jumps, random.randint(0, min(len(self._jumps), 3))):
                places_of_ten = random.randint(0, min(self._attempts // 8, 30))
                self._move(values, x, fmpq(random.choice([-1, 0, 1]), 10**places_of_ten))
        if self._attempts % 2 == 0:
            for x in random.sample(self._equations * 2, 2 * len(self._equations)):
                if x.numerator.total_degree() > 1 and Point(self._expansion, values).separates([x]):
                    self._move(values, x, fmpq(0))

    def _move(self, values: dict[int, Number], x: Rational, offset: Number) -> None:
        movable = [place for place in places(x.numerator) if place in self._free]
        for place in self._random.sample(movable, min(len(movable), 9)):
            if roots := Point(self._expansion, values).roots(x.numerator, place):
                values[place] = self._random.choice(roots) + offset
                return
