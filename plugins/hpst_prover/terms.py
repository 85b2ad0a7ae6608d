"""The expression language: terms, their sorts, and how they print."""

from dataclasses import dataclass, field
from typing import Literal

Sort = Literal["scalar", "vector", "matrix"]
S: Sort = "scalar"
V: Sort = "vector"
M: Sort = "matrix"

DEFAULT_SORTS: dict[str, Sort] = {
    **dict.fromkeys("abcfgp", S),
    **dict.fromkeys("uvw", V),
    **dict.fromkeys("ABC", M),
}

# For each operator, the sort of its result by the sorts of its operands.
_SAME_SORTS: dict[tuple[Sort, ...], Sort] = {(sort, sort): sort for sort in (S, V, M)}
_ANY_SORT: dict[tuple[Sort, ...], Sort] = {(sort,): sort for sort in (S, V, M)}
SIGNATURES: dict[str, dict[tuple[Sort, ...], Sort]] = {
    "+": _SAME_SORTS,
    "-": _SAME_SORTS,
    "*": {(S, S): S, (S, V): V, (V, S): V, (S, M): M, (M, S): M},
    "@": {(M, M): M, (M, V): V},
    "neg": _ANY_SORT,
    "T": {(M,): M},
    "tr": {(M,): S},
    "det": {(M,): S},
    "inv": {(M,): M},
    "dot": {(V, V): S},
    "cross": {(V, V): V},
    "grad": {(S,): V, (V,): M},
    "div": {(V,): S, (M,): V},
    "curl": {(V,): V},
    "lap": _ANY_SORT,
    "vorticity": {(V,): V},
    "eigenvalues": {(M,): M},
    "eigenvectors": {(M,): M},
    "threshold": {(S, S): S},
}
PRECEDENCE = {"+": 1, "-": 1, "*": 2, "@": 2, "neg": 3}


@dataclass(frozen=True, order=True)
class Term:
    """An operator with its operands, or with none, a variable or a number."""

    head: str
    operands: tuple["Term", ...] = ()
    sort: Sort = field(default=S, compare=False)

    @property
    def is_variable(self) -> bool:
        return not self.operands and self.head.isidentifier()

    def __str__(self) -> str:
        if not self.operands:
            return self.head
        if self.head not in PRECEDENCE:
            return f"{self.head}({', '.join(map(str, self.operands))})"
        # Grouping is shown even where it is implied, since associativity steps change nothing else.
        level = PRECEDENCE[self.head]
        parts = [f"({x})" if PRECEDENCE.get(x.head, 4) <= level else str(x) for x in self.operands]
        return f"-{parts[0]}" if self.head == "neg" else f" {self.head} ".join(parts)


def apply(head: str, *operands: Term) -> Term:
    """Raises KeyError if the sorts do not suit the operator."""
    return Term(head, operands, SIGNATURES[head][tuple(operand.sort for operand in operands)])
