"""Read a formula into an array of scalars."""

import ast
import re
from collections.abc import Mapping
from fractions import Fraction
from itertools import permutations
from typing import Any

import numpy as np
from flint import fmpq

from hpst_prover.checker.scalars import Rejected, Scalar, Scalars, insist

Tensor = Any  # a numpy array of Scalar, of rank 0, 1 or 2

_WORD = re.compile(r"[A-Za-z]\w*|(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?0*\d{1,3})?", re.ASCII)
_LONGEST_FORMULA = 500_000
_OPERATORS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.MatMult: "@"}


class Formulas:
    def __init__(self, scalars: Scalars, dimension: int) -> None:
        self.scalars, self._n, self._axes = scalars, dimension, "xyz"[:dimension]
        self._zero, self._one = scalars.number(0), scalars.number(1)
        self._identity = np.where(np.eye(dimension), np.array(self._one), np.array(self._zero))
        self.built_in = {axis: np.array(scalars.unknown("axis", axis)) for axis in self._axes + "t"}
        self.built_in |= {"I": self._identity, "pi": np.array(scalars.function("pi", ()))}

    def read(self, text: str, names: Mapping[str, Tensor]) -> Tensor:
        insist(len(text) <= _LONGEST_FORMULA and re.fullmatch(r"[\w .,+*/@^()\[\]-]*", text), "a formula is malformed")
        # Words become strings, so that `lambda` is a name like any other and 0.1 stays exact.
        try:
            tree = ast.parse(_WORD.sub(r"('\g<0>')", text.strip()).replace("^", "**"), mode="eval")
        except MemoryError:  # how Python's parser says that its stack is full
            raise Rejected("a formula is nested too deeply") from None
        return self._node(tree.body, {**names, **self.built_in})

    def sides(self, text: str, names: Mapping[str, Tensor]) -> tuple[Tensor, str, Tensor]:
        first, sign, second = re.split(" (=|!=|>=|>) ", text)
        left, right = self.read(first, names), self.read(second, names)
        if "0" in (first, second):
            left, right = np.broadcast_arrays(left, right)
        insist(left.shape == right.shape and (sign == "=" or not left.ndim), "two sides differ in sort")
        return left, sign, right

    def derivative(self, X: Tensor, axis: str) -> Tensor:
        insist(axis in self._axes + "t", f"there is no axis {axis}")
        return np.array([self.scalars.derivative(x, axis) for x in X.flat]).reshape(X.shape)

    def entry(self, X: Tensor, index: list[int]) -> Tensor:
        insist(all(1 <= i <= self._n for i in index), "an index is out of range")
        return np.asarray(X[tuple(i - 1 for i in index)])

    def power(self, X: Tensor, exponent: int) -> Tensor:
        insist(abs(exponent) <= 1000 and X.ndim != 1, "a power is out of range")
        if exponent < 0:
            X = self._call("inv", X) if X.ndim else self._call("/", np.array(self._one), X)
        found = self._identity if X.ndim else np.array(self._one)
        for _ in range(abs(exponent)):
            found = self._call("@" if X.ndim else "*", found, X)
        return found

    def _node(self, node: ast.expr, names: Mapping[str, Tensor]) -> Tensor:
        match node:
            case ast.Constant(str(word)) if word[0].isalpha():
                insist(word in names, f"'{word[:40]}' is not declared")
                return names[word]
            case ast.Constant(str(word)) if _WORD.fullmatch(word):
                value = fmpq(word) if word.isdigit() else fmpq(*Fraction(word).as_integer_ratio())
                return np.array(self.scalars.number(value))
            case ast.UnaryOp(ast.USub(), operand):
                return np.asarray(-self._node(operand, names))
            case ast.BinOp(base, ast.Pow(), exponent):
                return self.power(self._node(base, names), _integer(exponent))
            case ast.BinOp(left, sign, right):
                return self._call(_OPERATORS[type(sign)], self._node(left, names), self._node(right, names))
            case ast.Call(ast.Constant(str(name)), operands, []):
                return self._call(name, *(self._node(x, names) for x in operands))
            case ast.Subscript(operand, index):
                places = index.elts if isinstance(index, ast.Tuple) else [index]
                return self.entry(self._node(operand, names), list(map(_integer, places)))
            case ast.List(items) if len(items) == self._n:
                stacked = np.stack([self._node(x, names) for x in items])
                insist(stacked.ndim <= 2, "a list is nested too deeply")
                return stacked
        raise Rejected("a formula is malformed")

    def _call(self, name: str, *operands: Tensor) -> Tensor:
        found = np.asarray(self._meaning(name, operands[0], operands[-1], "".join(str(x.ndim) for x in operands)))
        for x in found.flat:
            self.scalars.measure(x)
        return found

    def _meaning(self, name: str, X: Tensor, Y: Tensor, ranks: str) -> Tensor:
        scalars, call, n, x, y = self.scalars, self._call, self._n, X.flat[0], Y.flat[0]
        match name, ranks:
            case ("+" | "-", "00" | "11" | "22"):
                return X + Y if name == "+" else X - Y
            case ("*", "00" | "01" | "10" | "02" | "20"):
                return X * Y
            case ("/", "00" | "10" | "20"):
                return X * scalars.reciprocal(y)
            case ("@", "21" | "22") | ("dot", "11"):
                return X @ Y
            case ("ddot", "22"):
                return (X * Y).sum()
            case ("outer", "11"):
                return np.outer(X, Y)
            case ("T", "2"):
                return X.T
            case ("sym" | "skew", "2"):
                return (X + X.T if name == "sym" else X - X.T) * scalars.number(fmpq(1, 2))
            case ("tr", "2"):
                return X.trace()
            case ("det", "2"):
                return self._det(X)
            case ("inv", "2"):
                minors = [[self._det(np.delete(np.delete(X, j, 0), i, 1)) for j in range(n)] for i in range(n)]
                signed = [[-m if (i + j) % 2 else m for j, m in enumerate(row)] for i, row in enumerate(minors)]
                return np.array(signed) * scalars.reciprocal(self._det(X))
            case ("cross", "11" | "01" | "10") if n == 2 or ranks == "11":
                outer = np.outer(self._in_space(X), self._in_space(Y))
                return self._axial(outer.T, ranks == "11")
            case ("curl", "0" | "1") | ("vorticity", "1") if n == 2 or ranks == "1":
                slopes = [self.derivative(self._in_space(X), axis) for axis in self._axes]
                return self._axial(np.stack(slopes + [np.full(3, self._zero)] * (3 - n), -1), ranks == "1")
            case ("dx" | "dy" | "dz" | "dt", "0" | "1" | "2"):
                return self.derivative(X, name[1])
            case ("grad", "0" | "1"):
                return np.stack([self.derivative(X, axis) for axis in self._axes], -1)
            case ("div", "1" | "2"):
                return np.stack([self.derivative(X[..., j], axis) for j, axis in enumerate(self._axes)]).sum(0)
            case ("lap", "0" | "1" | "2"):
                return np.stack([self.derivative(self.derivative(X, axis), axis) for axis in self._axes]).sum(0)
            case ("threshold", "00"):
                return scalars.function(name, (), x - y)
            case ("max" | "min", "00"):
                above = scalars.function("threshold", (), x - y)
                return above * x + (self._one - above) * y if name == "max" else above * y + (self._one - above) * x
            case ("abs", "0"):
                return x * scalars.function("threshold", (), x) - x * scalars.function("threshold", (), -x)
            case ("norm", "1" | "2"):
                return scalars.function("sqrt", (), (X * X).sum())
            case ("sqrt" | "log" | "exp" | "sin" | "cos", "0"):
                scalars.needs += {"sqrt": [(x, ">=")], "log": [(x, ">")]}.get(name, [])
                return scalars.function(name, (), x)
            case ("discriminant", "2"):  # of the characteristic polynomial: the Hankel determinant of the power sums
                sums = [self.power(X, k).trace() for k in range(2 * n - 1)]
                return self._det(np.array([sums[i : i + n] for i in range(n)]))
            case ("eigenvalues" | "eigenvectors", "2"):
                if (X != X.T).any():
                    scalars.needs.append((call("discriminant", X).item(), ">=" if name == "eigenvalues" else ">"))
                if name == "eigenvectors":
                    return [[scalars.function(name, (i, j), *X.flat) for j in range(n)] for i in range(n)]
                pairs = (X.trace() * X.trace() - (X @ X).trace()) * scalars.number(fmpq(1, 2))
                coefficients = [-self._det(X), pairs, -X.trace()][3 - n :]
                return self._identity * np.array([scalars.function(name, (i,), *coefficients) for i in range(n)])
        raise Rejected(f"'{name[:40]}' is no operator for these sorts")

    def _det(self, X: Tensor) -> Scalar:
        found = self._zero
        for order in permutations(range(len(X))):
            term = X[range(len(X)), order].prod()
            found += -term if sum(a > b for k, a in enumerate(order) for b in order[k:]) % 2 else term
        return found

    def _in_space(self, X: Tensor) -> Tensor:
        """A plane's scalar points along z."""
        return np.array([*X, self._zero][:3] if X.ndim else [self._zero, self._zero, X.item()])

    def _axial(self, G: Tensor, across: bool) -> Tensor:
        """eps_ijk G_kj. In a plane, its part across the plane or its part within it."""
        vector = np.array([G[2, 1] - G[1, 2], G[0, 2] - G[2, 0], G[1, 0] - G[0, 1]])
        return vector if self._n == 3 else vector[2] if across else vector[:2]


def _integer(node: ast.expr) -> int:
    return int(ast.unparse(node).replace("'", ""))
