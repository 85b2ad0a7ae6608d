"""For each operator, the sort of its result by the sorts of its operands."""

from hpst_prover.language.terms import SORTS, M, S, Sort, Term, V

Signature = dict[tuple[Sort, ...], Sort]

_SAME_SORTS: Signature = {(sort, sort): sort for sort in SORTS}
_ANY_SORT: Signature = {(sort,): sort for sort in SORTS}
_SHARED: dict[str, Signature] = {
    "+": _SAME_SORTS,
    "-": _SAME_SORTS,
    "*": {(S, S): S, (S, V): V, (V, S): V, (S, M): M, (M, S): M},
    "/": {(sort, S): sort for sort in SORTS},
    "@": {(M, M): M, (M, V): V},
    "^": {(S, S): S, (M, S): M},
    "neg": _ANY_SORT,
    **{name: {(M,): M} for name in ("T", "inv", "sym", "skew", "eigenvalues", "eigenvectors")},
    **{name: {(M,): S} for name in ("tr", "det", "discriminant")},
    "dot": {(V, V): S},
    "ddot": {(M, M): S},
    "outer": {(V, V): M},
    "norm": {(V,): S, (M,): S},
    "grad": {(S,): V, (V,): M},
    "div": {(V,): S, (M,): V},
    **dict.fromkeys(("lap", "dx", "dy", "dt"), _ANY_SORT),
    **{name: {(S, S): S} for name in ("threshold", "max", "min")},
    **{name: {(S,): S} for name in ("abs", "sqrt", "exp", "log", "sin", "cos")},
}
SIGNATURES: dict[int, dict[str, Signature]] = {
    # In a plane, a scalar stands for a vector along the normal.
    2: {**_SHARED, "cross": {(V, V): S, (S, V): V, (V, S): V}, "curl": {(V,): S, (S,): V}, "vorticity": {(V,): S}},
    3: {**_SHARED, "cross": {(V, V): V}, "curl": {(V,): V}, "vorticity": {(V,): V}, "dz": _ANY_SORT},
}
FUNCTIONS = frozenset(name for name in SIGNATURES[3] if name.isidentifier() and name != "neg")


def apply(head: str, *operands: Term, dimension: int = 3) -> Term:
    """Raises KeyError if the sorts do not suit the operator."""
    return Term(head, operands, SIGNATURES[dimension][head][tuple(operand.sort for operand in operands)])
