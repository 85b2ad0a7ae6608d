"""A claim with its hypotheses, and the evidence that decides it."""

from dataclasses import dataclass, field
from typing import Literal

from hpst_prover.language.scope import Scope
from hpst_prover.language.terms import Index, Relation

Verdict = Literal["proved", "refuted", "unknown"]


@dataclass(frozen=True)
class Problem:
    claim: Relation
    given: tuple[Relation, ...] = ()
    scope: Scope = field(default_factory=Scope)

    @property
    def variables(self) -> list[str]:
        names = (name for x in (self.claim, *self.given) for side in (x.left, x.right) for name in side.names())
        return [name for name in dict.fromkeys(names) if name in self.scope.variables]


@dataclass(frozen=True)
class Summand:
    """A factor times a derivative of one component of left - right, of a hypothesis or of a law."""

    factor: str
    equation: str  # "given 1" or "law 2"
    component: Index
    derivative: str  # such as "xxt"


@dataclass(frozen=True)
class Combination:
    """One component of the claim's left - right, raised to a power, is this sum."""

    component: Index
    power: int
    summands: list[Summand]


@dataclass(frozen=True)
class Law:
    name: str
    binding: dict[str, str]


@dataclass(frozen=True)
class Proof:
    """Components with no combination expand to zero."""

    provided: list[str]
    laws: list[Law] = field(default_factory=list)
    combinations: list[Combination] = field(default_factory=list)


@dataclass(frozen=True)
class Example:
    """Fields that satisfy the hypotheses around a point, and the components of the claim's sides there."""

    fields: dict[str, str]
    point: dict[str, str]
    left: list[str]
    right: list[str]


@dataclass(frozen=True)
class Decision:
    evidence: Proof | Example | None
    remark: str = ""  # why there is no evidence, or what the proof leaves open

    @property
    def verdict(self) -> Verdict:
        return "unknown" if self.evidence is None else "proved" if isinstance(self.evidence, Proof) else "refuted"
