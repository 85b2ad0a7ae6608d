"""Expand terms into quotients of polynomials, and collect the conditions under which they are defined."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from fractions import Fraction

from flint import fmpq

from hpst_prover.algebra.budget import Budget, GaveUp
from hpst_prover.algebra.numbers import Unsure, atom_value, is_exact
from hpst_prover.algebra.rational import Number, Polynomial, Rational, Ring, places
from hpst_prover.algebra.symbols import Atom, Condition, Coordinate, Jet, Symbol, raised
from hpst_prover.language import tensors
from hpst_prover.language.evaluation import Evaluator
from hpst_prover.language.scope import Scope
from hpst_prover.language.signatures import apply
from hpst_prover.language.terms import AXES, ZERO, Index, M, Relation, Term, indices


class RingFull(Exception):
    """There are more symbols than the ring has variables. The work must start again in a wider one."""


class Undefined(Exception):
    """A condition holds nowhere. The message is that condition."""


class Expansion(Evaluator[Rational]):
    def __init__(self, scope: Scope, width: int, budget: Budget, bound: Mapping[str, Term] | None = None) -> None:
        """`bound` gives terms that stand in for some of the variables."""
        super().__init__(scope.dimension)
        self.scope, self.ring, self._bound = scope, Ring(width, budget), bound or {}
        self.symbols: list[Symbol] = []
        self.conditions: list[Condition] = []
        self._known: dict[Symbol, Rational] = {}
        self._values: dict[Term, list[Rational]] = {}

    @property
    def atoms(self) -> list[Atom]:
        return [symbol for symbol in self.symbols if isinstance(symbol, Atom)]

    def evaluate(self, term: Term) -> list[Rational]:
        if term.is_number:  # 0 has many sorts, but prints alike in all
            return super().evaluate(term)
        if term not in self._values:
            self.ring.budget.tick()
            self._values[term] = super().evaluate(term)
        return self._values[term]

    def difference(self, relation: Relation) -> list[Rational]:
        pairs = zip(self.evaluate(relation.left), self.evaluate(relation.right), strict=True)
        return [(left - right).reduced() for left, right in pairs]

    def tidy(self, entries: list[Rational]) -> list[Rational]:
        return [x.reduced() for x in entries]

    def constant(self, value: Fraction | Number) -> Rational:
        return Rational(self.ring, self.ring.context.constant(fmpq(value.numerator, value.denominator)))

    def symbol(self, symbol: Symbol) -> Rational:
        if symbol not in self._known:
            if len(self.symbols) == self.ring.width:
                raise RingFull
            self._known[symbol] = Rational(self.ring, self.ring.context.gen(len(self.symbols)))
            self.symbols.append(symbol)
        return self._known[symbol]

    def variable(self, term: Term) -> list[Rational]:
        name = term.head
        if name in self._bound:
            return self.evaluate(self._bound[name])
        if name == "pi":
            return [self._atom("pi", [], term)]
        if name in list(AXES):
            return [self.symbol(Coordinate(AXES.index(name)))]
        return [self.symbol(Jet(name, index)) for index in self.scope.components(name)]

    def reciprocal(self, x: Rational, term: Term) -> Rational:
        self.require(x, Relation(term, ZERO, "!="))
        return x.inverted()

    def require(self, value: Rational, relation: Relation) -> None:
        if (number := value.number) is not None:
            if not {"!=": number != 0, ">": number > 0, ">=": number >= 0}[relation.kind]:
                raise Undefined(relation)
        elif not any(c.value.same(value) and c.relation.kind in (relation.kind, ">") for c in self.conditions):
            self.conditions.append(Condition(value, relation))

    def function(self, term: Term, values: list[list[Rational]]) -> list[Rational]:
        a, b, x, y = term.operands[0], term.operands[-1], values[0][0], values[-1][0]
        match term.head:
            case "threshold":
                return [self._step(a, b, x - y)]
            case "abs":
                return [x * (self._step(a, ZERO, x) - self._step(ZERO, a, -x))]
            case "max":
                return [y + (x - y) * self._step(a, b, x - y)]
            case "min":
                return [x - (x - y) * self._step(a, b, x - y)]
            case "norm":
                return [self._atom("sqrt", [tensors.dot(values[0], values[0])], term)]
            case "eigenvalues" | "eigenvectors":
                return self._eigen(term, values[0])
            case "sqrt" | "log":
                self.require(x, Relation(a, ZERO, ">=" if term.head == "sqrt" else ">"))
        return [self._atom(term.head, [x], term)]

    def derivative(self, x: Rational, axis: int) -> Rational:
        top = self._chain_rule(x.numerator, axis)
        if x.denominator is self.ring.one:
            return top
        inverse = Rational(self.ring, self.ring.one, x.denominator)
        return ((top - x * self._chain_rule(x.denominator, axis)) * inverse).reduced()

    def free_symbols(self, x: Rational) -> list[int]:
        """The places of the jets and coordinates that x depends on, also through atoms."""
        found, pending = set(), x.places
        while pending:
            if (place := pending.pop()) not in found:
                found.add(place)
                if isinstance(symbol := self.symbols[place], Atom):
                    pending += [inner for argument in symbol.arguments for inner in argument.places]
        return sorted(place for place in found if not isinstance(self.symbols[place], Atom))

    def written(self, x: Rational) -> str:
        return x.written(list(map(str, self.symbols)))

    def _chain_rule(self, p: Polynomial, axis: int) -> Rational:
        found = Rational(self.ring, self.ring.context.constant(0))
        for place in places(p):
            found += Rational(self.ring, p.derivative(place)) * self._rate(self.symbols[place], axis)
        return found

    def _rate(self, symbol: Symbol, axis: int) -> Rational:
        if isinstance(symbol, Coordinate):
            return self.constant(int(symbol.axis == axis))
        if isinstance(symbol, Jet):
            if self.scope.variables[symbol.name].constant:
                return self.constant(0)
            return self.symbol(Jet(symbol.name, symbol.component, raised(symbol.orders, axis)))
        rates = [self.derivative(argument, axis) for argument in symbol.arguments]
        return self._slope(symbol) * rates[0] if any(rates) else self.constant(0)

    def _slope(self, atom: Atom) -> Rational:
        """The derivative of an atom by its argument."""
        x, operands = atom.arguments[0], atom.term.operands
        match atom.kind:
            case "threshold":
                self.require(x, Relation(operands[0], operands[1], "!="))
                return self.constant(0)
            case "sqrt":
                return self.reciprocal(self.symbol(atom), atom.term) * fmpq(1, 2)
            case "exp":
                return self.symbol(atom)
            case "log":
                return x.inverted()
            case "sin":
                return self.evaluate(apply("cos", *operands))[0]
            case "cos":
                return -self.evaluate(apply("sin", *operands))[0]
        raise GaveUp(f"there is no law for a derivative of {atom.kind}, which need not be smooth")

    def _step(self, a: Term, level: Term, height: Rational) -> Rational:
        return self._atom("threshold", [height], apply("threshold", a, level))

    def _eigen(self, term: Term, A: list[Rational]) -> list[Rational]:
        if not all(a.same(b) for a, b in zip(A, tensors.transpose(A), strict=True)):
            spread = apply("discriminant", *term.operands)
            self.require(self.evaluate(spread)[0], Relation(spread, ZERO, ">=" if term.head == "eigenvalues" else ">"))
        entries = indices(M, self.dimension)
        if term.head == "eigenvectors":
            return [self._atom(term.head, A, term, index) for index in entries]
        # Known by the characteristic polynomial alone, so similar matrices share them.
        sums = tensors.invariants(A)
        return [self._atom(term.head, sums, term, (i, j)) if i == j else self.constant(0) for i, j in entries]

    def _atom(self, kind: str, given: Sequence[Rational], term: Term, component: Index = ()) -> Rational:
        arguments = tuple(x.reduced() for x in given)
        numbers = [x.number for x in arguments]
        if all(number is not None for number in numbers):
            with suppress(Unsure):
                if is_exact(value := atom_value(kind, numbers, component)):
                    return self.constant(value)
        for atom in self.atoms:
            if (atom.kind, atom.component) == (kind, component) and all(map(Rational.same, atom.arguments, arguments)):
                return self.symbol(atom)
        return self.symbol(Atom(kind, arguments, term, component))
