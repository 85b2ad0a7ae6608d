"""The laws of the operators that are not rational, and the instances of them that a claim can use."""

from collections.abc import Iterator
from itertools import combinations_with_replacement, permutations
from typing import NamedTuple

from hpst_prover.algebra.expansion import Expansion
from hpst_prover.algebra.rational import Number, Rational, places
from hpst_prover.language.parser import parse_relation, parse_term
from hpst_prover.language.scope import Scope
from hpst_prover.language.signatures import apply
from hpst_prover.language.terms import ZERO, Relation, S, Term, V

# Each holds for all real values of its variables. The leading factors in k and c are guards: they make a law say
# 0 = 0 for the numbers that it does not cover.
_RISING, _FALLING = "threshold(k, 0) * ", "threshold(0, k) * "
_NEITHER = "(1 - threshold(0, c)) * (1 - threshold(a, 0)) * (1 - threshold(k * a + c, 0))"
LAWS = {
    "a threshold is 0 or 1": "threshold(a, 0)^2 = threshold(a, 0)",
    "nested thresholds": _RISING + "(1 - threshold(0, c)) * threshold(a, 0) * (1 - threshold(k * a + c, 0)) = 0",
    "disjoint thresholds": _FALLING + "(1 - threshold(c, 0)) * threshold(a, 0) * threshold(k * a + c, 0) = 0",
    "overlapping thresholds": _FALLING + _NEITHER + " * c = 0",
    "adjoining thresholds": _FALLING + _NEITHER + " * a = 0",
    "sign of a product": "threshold(a * b, 0) = threshold(a, 0) * threshold(b, 0) + threshold(0, a) * threshold(0, b)",
    "sign of a square": "threshold(0, a^2) = 0",
    "sign of a root": "threshold(0, sqrt(a)) = 0",
    "sign of a vector's norm": "threshold(0, norm(u)) = 0",
    "sign of a matrix's norm": "threshold(0, norm(A)) = 0",
    "sign of an exp": "threshold(exp(a), 0) = 1",
    "square of a root": "sqrt(a)^2 = a",
    "root of a square": "sqrt(a^2) = abs(a)",
    "root of a product": "sqrt(a * b) = sqrt(a) * sqrt(b)",
    "norm of a vector": "norm(u)^2 = dot(u, u)",
    "norm of a matrix": "norm(A)^2 = ddot(A, A)",
    "exp of a sum": "exp(a + b) = exp(a) * exp(b)",
    "exp of a log": "exp(log(a)) = a",
    "log of an exp": "log(exp(a)) = a",
    "log of a product": "log(a * b) = log(a) + log(b)",
    "Pythagoras": "sin(a)^2 + cos(a)^2 = 1",
    "sin of a sum": "sin(a + b) = sin(a) * cos(b) + cos(a) * sin(b)",
    "cos of a sum": "cos(a + b) = cos(a) * cos(b) - sin(a) * sin(b)",
    "sum of eigenvalues": "tr(eigenvalues(A)) = tr(A)",
    "sum of squared eigenvalues": "tr(eigenvalues(A)^2) = tr(A^2)",
    "product of eigenvalues": "det(eigenvalues(A)) = det(A)",
    "eigenvector equation": "A @ eigenvectors(A) = eigenvectors(A) @ eigenvalues(A)",
    **{f"unit eigenvector {i}": f"(T(eigenvectors(A)) @ eigenvectors(A))[{i}, {i}] = 1" for i in (1, 2, 3)},
    "orthonormal columns": "T(eigenvectors(sym(A))) @ eigenvectors(sym(A)) = I",
    "orthonormal rows": "eigenvectors(sym(A)) @ T(eigenvectors(sym(A))) = I",
    "spectral theorem": "eigenvectors(sym(A)) @ eigenvalues(sym(A)) @ T(eigenvectors(sym(A))) = sym(A)",
}

_HIGHEST_MULTIPLE = 8


class Instance(NamedTuple):
    name: str
    binding: dict[str, Term]

    def relation(self, dimension: int) -> Relation:
        return parse_relation(LAWS[self.name], Scope(dimension, {}, self.binding), f"the law '{self.name}'")


def instances(expansion: Expansion) -> Iterator[Instance]:
    """Expand each before taking the next, since a law may bring in atoms that later ones cover."""
    for family in (_eigen, _roots, _exponentials, _trigonometry, _thresholds):
        yield from family(expansion)


def _eigen(expansion: Expansion) -> Iterator[Instance]:
    for A in _operands(expansion, "eigenvectors"):
        symmetric = not any(expansion.evaluate(apply("skew", A)))
        units = [f"unit eigenvector {i + 1}" for i in range(expansion.dimension)]
        names = ["orthonormal columns", "orthonormal rows", "spectral theorem"] if symmetric else units
        yield from (Instance(name, {"A": A}) for name in ["eigenvector equation", *names])
    for A in _operands(expansion, "eigenvalues"):
        for name in ("sum of eigenvalues", "sum of squared eigenvalues", "product of eigenvalues"):
            yield Instance(name, {"A": A})


def _roots(expansion: Expansion) -> Iterator[Instance]:
    for X in _operands(expansion, "norm"):
        yield Instance(f"norm of a {X.sort}", {"u" if X.sort == V else "A": X})
    roots = _operands(expansion, "sqrt")
    yield from (Instance("square of a root", {"a": a}) for a in roots)
    yield from (Instance("root of a product", pair) for pair in _combining(expansion, "*", roots, roots))
    squares = [atom.arguments[0] for atom in expansion.atoms if atom.kind == "sqrt"]
    for a in _heights(expansion):
        if _among(expansion, apply("*", a, a), squares):
            yield Instance("root of a square", {"a": a})


def _exponentials(expansion: Expansion) -> Iterator[Instance]:
    powers, logged = _operands(expansion, "exp"), _operands(expansion, "log")
    for a in logged:
        if _among(expansion, apply("log", a), _values(expansion, powers)):
            yield Instance("exp of a log", {"a": a})
    for a in powers:
        if _among(expansion, apply("exp", a), _values(expansion, logged)):
            yield Instance("log of an exp", {"a": a})
    yield from (Instance("exp of a sum", pair) for pair in _summands(expansion, powers))
    yield from (Instance("log of a product", pair) for pair in _combining(expansion, "*", logged, [*logged, Term("1")]))


def _trigonometry(expansion: Expansion) -> Iterator[Instance]:
    for pair in _summands(expansion, _operands(expansion, "sin", "cos")):
        yield from (Instance(name, pair) for name in ("sin of a sum", "cos of a sum"))
    yield from (Instance("Pythagoras", {"a": a}) for a in _operands(expansion, "sin", "cos"))


def _thresholds(expansion: Expansion) -> Iterator[Instance]:
    for term in dict.fromkeys(term for height in _heights(expansion) for term in height.walk() if term.operands):
        X = term.operands[0]
        if term.head == "norm":
            yield Instance(f"sign of a {X.sort}'s norm", {"u" if X.sort == V else "A": X})
        elif term.head in ("sqrt", "exp"):
            yield Instance("sign of a root" if term.head == "sqrt" else "sign of an exp", {"a": X})
        elif term.head == "^" and (X.sort, term.operands[1].text) == (S, "2"):
            yield Instance("sign of a square", {"a": X})
    heights = _heights(expansion)
    yield from (Instance("sign of a product", pair) for pair in _combining(expansion, "*", heights, heights))
    heights = _heights(expansion)
    yield from (Instance("a threshold is 0 or 1", {"a": a}) for a in heights)
    for a, k, c in _affine_pairs(expansion, heights):
        binding = {"a": a, "k": parse_term(str(k), Scope()), "c": parse_term(str(c), Scope())}
        for kind in ["nested"] if k > 0 else ["disjoint", "overlapping", "adjoining"]:
            yield Instance(f"{kind} thresholds", binding)


def _operands(expansion: Expansion, *heads: str) -> list[Term]:
    return list(dict.fromkeys(atom.term.operands[0] for atom in expansion.atoms if atom.term.head in heads))


def _heights(expansion: Expansion) -> list[Term]:
    """For each threshold, how far its value is above its level."""
    pairs = [atom.term.operands for atom in expansion.atoms if atom.kind == "threshold"]
    return [a if level == ZERO else apply("-", a, level) for a, level in pairs]


def _values(expansion: Expansion, terms: list[Term]) -> list[Rational]:
    return [expansion.evaluate(term)[0] for term in terms]


def _among(expansion: Expansion, term: Term, values: list[Rational]) -> bool:
    return any(map(expansion.evaluate(term)[0].same, values))


def _combining(expansion: Expansion, head: str, terms: list[Term], results: list[Term]) -> Iterator[dict[str, Term]]:
    """The pairs of terms whose sum or product is one of the results."""
    values = _values(expansion, results)
    for a, b in combinations_with_replacement(terms, 2):
        if _among(expansion, apply(head, a, b), values):
            yield {"a": a, "b": b}


def _summands(expansion: Expansion, terms: list[Term]) -> Iterator[dict[str, Term]]:
    """The pairs that link the terms by addition, with the steps from each term up to its small multiples."""
    yield from _combining(expansion, "+", terms, [*terms, ZERO])
    for a, k, c in _affine_pairs(expansion, terms):
        if c == 0 and k.q == 1 and abs(k) <= _HIGHEST_MULTIPLE:
            for j in range(min(int(k), 1), max(int(k), 0)):
                yield {"a": a, "b": apply("*", parse_term(str(j), Scope()), a)}


def _affine_pairs(expansion: Expansion, terms: list[Term]) -> Iterator[tuple[Term, Number, Number]]:
    """Each (a, k, c) for which both a and k a + c are among the terms."""
    for a, b in permutations(terms, 2):
        x, y = _values(expansion, [a, b])
        if places(x.numerator) and x.denominator == y.denominator and y:
            k = y.numerator.leading_coefficient() / x.numerator.leading_coefficient()
            if (c := (y - x * k).reduced().number) is not None:
                yield a, k, c
