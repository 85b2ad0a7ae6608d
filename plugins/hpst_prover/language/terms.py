"""Terms, relations between them, and how they print."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import product
from typing import Literal

Sort = Literal["scalar", "vector", "matrix"]
S: Sort = "scalar"
V: Sort = "vector"
M: Sort = "matrix"
SORTS = (S, V, M)  # by rank

AXES = "xyzt"
PRECEDENCE = {"+": 1, "-": 1, "*": 2, "/": 2, "@": 2, "neg": 3, "^": 4}
LIST, ENTRY = "[,]", "[]"  # the heads of [a, b, c] and of u[1]
_TIGHTEST = 5

Index = tuple[int, ...]


@dataclass(frozen=True, order=True)
class Term:
    """An operator with its operands, or with none, a name or a number. Terms that print alike are equal."""

    head: str = field(compare=False)
    operands: tuple["Term", ...] = field(default=(), compare=False, repr=False)
    sort: Sort = field(default=S, compare=False)
    text: str = field(init=False)
    size: int = field(init=False, compare=False)
    depth: int = field(init=False, compare=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "text", _written(self, [x.text for x in self.operands], grouping=False))
        object.__setattr__(self, "size", 1 + sum(x.size for x in self.operands))
        object.__setattr__(self, "depth", 1 + max((x.depth for x in self.operands), default=0))

    def __str__(self) -> str:
        return self.text

    @property
    def is_name(self) -> bool:
        return not self.operands and self.head.isidentifier()

    @property
    def is_number(self) -> bool:
        return not self.operands and not self.head.isidentifier()

    def walk(self) -> Iterator["Term"]:
        pending = [self]
        while pending:
            yield (term := pending.pop())
            pending += reversed(term.operands)

    def names(self) -> list[str]:
        return list(dict.fromkeys(term.head for term in self.walk() if term.is_name))

    def grouped(self) -> str:
        """With even the implied grouping shown, since a step of associativity changes nothing else."""
        return _written(self, [x.grouped() for x in self.operands], grouping=True)


@dataclass(frozen=True)
class Relation:
    left: Term
    right: Term
    kind: str = "="  # or !=, > or >=

    def __str__(self) -> str:
        return f"{self.left} {self.kind} {self.right}"


def indices(sort: Sort, dimension: int) -> list[Index]:
    """The components of a sort, row by row, counted from 1."""
    return list(product(range(1, dimension + 1), repeat=SORTS.index(sort)))


def subscript(index: Index) -> str:
    return str(list(index)) if index else ""


def nested(entries: list[str], dimension: int) -> str:
    """Components as they are typed: a, [a, b] or [[a, b], [c, d]]."""
    while len(entries) > 1:
        entries = [f"[{', '.join(entries[i : i + dimension])}]" for i in range(0, len(entries), dimension)]
    return entries[0]


def differentiated(text: str, axes: str) -> str:
    return "".join(f"d{axis}(" for axis in axes) + text + ")" * len(axes)


def reachable(term: Term, definitions: Mapping[str, Term]) -> set[str]:
    """The names in a term, and those in their definitions in turn."""
    found, pending = set(), term.names()
    while pending:
        if (name := pending.pop()) not in found:
            found.add(name)
            pending += definitions[name].names() if name in definitions else []
    return found


def _written(term: Term, parts: list[str], *, grouping: bool) -> str:
    def operand(place: int, level: int) -> str:
        inner = term.operands[place]
        loose = inner.operands and PRECEDENCE.get(inner.head, _TIGHTEST) < level
        return f"({parts[place]})" if loose else parts[place]

    head = term.head
    if not parts:
        return head
    if head == LIST:
        return f"[{', '.join(parts)}]"
    if head == ENTRY:
        return f"{operand(0, _TIGHTEST)}[{', '.join(parts[1:])}]"
    if head == "^":
        return f"{operand(0, _TIGHTEST)}^{parts[1]}"
    if head == "neg":
        return f"-{operand(0, PRECEDENCE[head] + 1)}"
    if head in PRECEDENCE:
        return f"{operand(0, PRECEDENCE[head] + grouping)} {head} {operand(1, PRECEDENCE[head] + 1)}"
    return f"{head}({', '.join(parts)})"


ZERO = Term("0")
