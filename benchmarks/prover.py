"""Decide a file of claims, beside SymPy expanding the same components. Usage: prover.py CLAIMS.txt

Each line of the file that matters is `true: LEFT = RIGHT` or `false: LEFT = RIGHT`. The tests use this reading of
the language by SymPy as their reference, so it borrows nothing from the prover.
"""

import ast
import operator
import sys
from itertools import zip_longest
from pathlib import Path

import sympy as sp

import hpst_desktop as hpst
from measuring import median_seconds

OPERATORS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.MatMult: operator.mul,
    ast.Div: operator.truediv,
}
x, y, z, t = sp.symbols("x y z t", real=True)


class SympyLanguage:
    def __init__(self, dimension=3, fields=None):
        """With no fields given, each variable is an undefined function of space and time."""
        self.axes = axes = (x, y, z)[:dimension]
        n = dimension

        def field(name):
            return sp.Function(name)(*axes, t)

        self.names = {"x": x, "y": y, "z": z, "t": t, "I": sp.eye(n), "pi": sp.pi, "nu": sp.Symbol("nu")}
        self.names |= {name: field(name) for name in [*"abcfgp", "rho", "psi"]}
        self.names |= {name: sp.Matrix([field(f"{name}{i}") for i in range(n)]) for name in "uvw"}
        self.names |= {
            name: sp.Matrix([[field(f"{name}{i}{j}") for j in range(n)] for i in range(n)]) for name in "ABC"
        }
        self.functions = {
            "T": lambda A: A.T,
            "tr": lambda A: A.trace(),
            "det": lambda A: A.det(method="laplace"),
            "inv": lambda A: A.adjugate(method="laplace") / A.det(method="laplace"),
            "sym": lambda A: (A + A.T) / 2,
            "skew": lambda A: (A - A.T) / 2,
            "dot": lambda u, v: u.dot(v),
            "ddot": lambda A, B: (A * B.T).trace(),
            "outer": lambda u, v: u * v.T,
            "norm": lambda X: sp.sqrt(sum(entry**2 for entry in X)),
            "cross": self.cross,
            "grad": lambda X: X.jacobian(axes) if X.is_Matrix else sp.Matrix([X.diff(axis) for axis in axes]),
            "div": self.div,
            "curl": self.curl,
            "vorticity": self.curl,
            "lap": lambda X: sum((X.diff(axis, 2) for axis in axes), 0 * X),
            "threshold": lambda a, level: sp.Piecewise((1, a > level), (0, True)),
            "eigenvalues": lambda A: sp.diag(*sp.real_roots(A.charpoly())[::-1]),
            **{f"d{axis}": operator.methodcaller("diff", axis) for axis in (x, y, z, t)},
            **{"abs": sp.Abs, "max": sp.Max, "min": sp.Min, "sqrt": sp.sqrt},
            **{"exp": sp.exp, "log": sp.log, "sin": sp.sin, "cos": sp.cos},
        }
        self.names |= {name: self.read(text) for name, text in (fields or {}).items()}

    def read(self, text):
        return self.value(ast.parse(text.strip().replace("^", "**"), mode="eval").body)

    def difference(self, equation):
        """The components of left - right."""
        left, right = (entries(self.read(side)) for side in equation.split("="))
        return [a - b for a, b in zip_longest(left, right, fillvalue=0)]  # a side that is 0 has any sort

    def holds(self, equation):
        return all(sp.expand(sp.numer(sp.together(entry))) == 0 for entry in self.difference(equation))

    def value(self, node):
        match node:
            case ast.Name(name):
                return self.names[name]
            case ast.Constant(number):
                return sp.Rational(str(number))
            case ast.UnaryOp(_, operand):
                return -self.value(operand)
            case ast.BinOp(left, sign, right):
                return OPERATORS.get(type(sign), operator.pow)(self.value(left), self.value(right))
            case ast.Call(ast.Name(name), operands):
                return self.functions[name](*map(self.value, operands))
            case ast.List(items):
                return sp.Matrix([entries(self.value(item)) for item in items])
            case ast.Subscript(operand, ast.Tuple([row, column])):
                return self.value(operand)[row.value - 1, column.value - 1]
            case ast.Subscript(operand, index):
                return self.value(operand)[index.value - 1]

    def div(self, X):
        if X.cols == 1:
            return sum(X[i].diff(axis) for i, axis in enumerate(self.axes))
        return sp.Matrix([self.div(X.row(i).T) for i in range(X.rows)])

    def cross(self, u, v):
        return self.in_plane(self.in_space(u).cross(self.in_space(v)), u.is_Matrix and v.is_Matrix)

    def curl(self, X):
        a, b, c = self.in_space(X)
        return self.in_plane(
            sp.Matrix([c.diff(y) - b.diff(z), a.diff(z) - c.diff(x), b.diff(x) - a.diff(y)]), X.is_Matrix
        )

    def in_space(self, X):
        return sp.Matrix([*X, 0][:3] if X.is_Matrix else [0, 0, X])

    def in_plane(self, vector, across):
        return vector if len(self.axes) == 3 else vector[2] if across else vector[:2, :]


def entries(X):
    return list(X) if X.is_Matrix else [X]


def read_claims(path):
    lines = [line.split(": ", 1) for line in path.read_text().splitlines() if line.startswith(("true: ", "false: "))]
    return {claim: truth == "true" for truth, claim in lines}


if __name__ == "__main__":
    claims, right = read_claims(Path(sys.argv[1])), {}

    def ours():
        verdicts = {claim: hpst.prove(claim)["verdict"] for claim in claims}
        right["hpst"] = sum(verdicts[claim] == ("proved" if true else "refuted") for claim, true in claims.items())

    def theirs():
        sp.core.cache.clear_cache()
        language = SympyLanguage()
        right["SymPy"] = sum(language.holds(claim) == true for claim, true in claims.items())

    seconds = median_seconds({"hpst": ours, "SymPy": theirs}, rounds=3)
    for name, taken in seconds.items():
        print(f"{name:>5}: {right[name]} of {len(claims)} right in {taken * 1000:,.0f} ms")
    print(f"{seconds['SymPy'] / seconds['hpst']:.0f} times as fast, with the counterexamples and chains")
