"""The paper's six axioms and three theorems."""

from dataclasses import dataclass

from hpst_prover.language.parser import parse_relation
from hpst_prover.language.scope import Scope
from hpst_prover.language.terms import Term


@dataclass(frozen=True)
class Axiom:
    """Its variables stand for terms of any sort that leaves both sides well sorted."""

    name: str
    left: Term
    right: Term


def _axioms(claims: dict[str, str]) -> tuple[Axiom, ...]:
    parsed = {name: parse_relation(claim, Scope()) for name, claim in claims.items()}
    return tuple(Axiom(name, x.left, x.right) for name, x in parsed.items())


REGROUPING = _axioms(
    {
        "additive commutativity": "a + b = b + a",
        "additive associativity": "(a + b) + c = a + (b + c)",
        "multiplicative commutativity": "a * b = b * a",
        "multiplicative associativity": "(a * b) * c = a * (b * c)",
    }
)
RESHAPING = _axioms(
    {"distributivity": "(a + b) * c = a * c + b * c", "transpose of a product": "T(A @ B) = T(B) @ T(A)"}
)

THEOREMS = {
    "transpose": "T(A @ B) = T(B) @ T(A)",
    "distributivity": "(a + b) * c = a * c + b * c",
    "associativity": "(a + b) + c = a + (b + c)",
}
