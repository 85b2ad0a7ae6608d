"""What each operator does to components. The prover and the field calculator differ only in what a component is."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from fractions import Fraction
from typing import Generic

from hpst_prover.language import tensors
from hpst_prover.language.signatures import apply
from hpst_prover.language.tensors import E, cyclic_pairs, matmul, rows, total, transpose
from hpst_prover.language.terms import AXES, ENTRY, LIST, M, S, Term, indices


class Evaluator(ABC, Generic[E]):
    def __init__(self, dimension: int) -> None:
        self.dimension = dimension

    @abstractmethod
    def constant(self, value: Fraction) -> E: ...

    @abstractmethod
    def variable(self, term: Term) -> list[E]: ...

    @abstractmethod
    def derivative(self, x: E, axis: int) -> E:
        """Along AXES[axis]."""

    @abstractmethod
    def reciprocal(self, x: E, term: Term) -> E:
        """1 / x, where x is the value of the term."""

    @abstractmethod
    def function(self, term: Term, values: list[list[E]]) -> list[E]:
        """The operators that are not rational, such as sqrt, threshold and eigenvalues."""

    def tidy(self, entries: list[E]) -> list[E]:
        return entries

    def evaluate(self, term: Term) -> list[E]:
        """The term's components, row by row."""
        if term.is_number:
            return [self.constant(Fraction(term.head))] * len(indices(term.sort, self.dimension))
        if term.is_name:
            return self._identity() if term.head == "I" else self.variable(term)
        return self.tidy(self.operate(term, list(map(self.evaluate, term.operands))))

    def operate(self, term: Term, values: list[list[E]]) -> list[E]:
        """The term's components, from those of its operands."""
        X, Y, d, axes = values[0], values[-1], self.derivative, range(self.dimension)
        match term.head:
            case "+":
                return [x + y for x, y in zip(X, Y, strict=True)]
            case "-":
                return [x - y for x, y in zip(X, Y, strict=True)]
            case "neg":
                return [-x for x in X]
            case "*" | "outer":
                return _outer(X, Y)
            case "/":
                return _outer(X, [self.reciprocal(Y[0], term.operands[1])])
            case "^":
                return self._power(X, term.operands[0], int(term.operands[1].head))
            case "@":
                return matmul(X, Y)
            case "T":
                return transpose(X)
            case "sym" | "skew":
                pairs, half = zip(X, transpose(X), strict=True), self.constant(Fraction(1, 2))
                return [(x + y if term.head == "sym" else x - y) * half for x, y in pairs]
            case "tr":
                return [tensors.trace(X)]
            case "det":
                return [tensors.det(X)]
            case "discriminant":
                return [tensors.discriminant(X)]
            case "inv":
                return self._inverse(X, term.operands[0])
            case "dot" | "ddot":
                return [tensors.dot(X, Y)]
            case "cross":
                return tensors.cross(X, Y)
            case "dx" | "dy" | "dz" | "dt":
                return [d(x, AXES.index(term.head[1])) for x in X]
            case "grad":
                return [d(x, j) for x in X for j in axes]
            case "div":
                return [total(d(row[j], j) for j in axes) for row in ([X] if term.sort == S else rows(X))]
            case "lap":
                return [total(d(d(x, j), j) for j in axes) for x in X]
            case "curl" if len(X) == 1:
                return [d(X[0], 1), -d(X[0], 0)]
            case "curl" | "vorticity":
                return [d(X[k], j) - d(X[j], k) for j, k in cyclic_pairs(self.dimension)]
        if term.head == LIST:
            return [x for item in values for x in item]
        if term.head == ENTRY:
            wanted = tuple(int(x.head) for x in term.operands[1:])
            places = indices(term.operands[0].sort, self.dimension)
            return [x for x, index in zip(X, places, strict=True) if index[: len(wanted)] == wanted]
        return self.function(term, values)

    def _identity(self) -> list[E]:
        return [self.constant(Fraction(i == j)) for i, j in indices(M, self.dimension)]

    def _inverse(self, X: list[E], term: Term) -> list[E]:
        if term.sort == S:
            return [self.reciprocal(X[0], term)]
        determinant = self.tidy([tensors.det(X)])[0]
        return _outer(self.tidy(tensors.adjugate(X)), [self.reciprocal(determinant, apply("det", term))])

    def _power(self, X: list[E], base: Term, exponent: int) -> list[E]:
        if exponent == 0:
            return self._identity() if base.sort == M else [self.constant(Fraction(1))]
        times: Callable[[list[E], list[E]], list[E]] = matmul if base.sort == M else _outer
        power = X = self.tidy(self._inverse(X, base)) if exponent < 0 else X
        for bit in f"{abs(exponent):b}"[1:]:
            power = self.tidy(times(power, power))
            power = self.tidy(times(power, X)) if bit == "1" else power
        return power


def _outer(X: list[E], Y: list[E]) -> list[E]:
    return [x * y for x in X for y in Y]
