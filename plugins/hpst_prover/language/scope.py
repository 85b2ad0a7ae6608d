"""What the names in a claim stand for."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from hpst_prover.language.terms import AXES, Index, M, S, Sort, Term, V, indices

BUILT_IN: dict[str, Sort] = {**dict.fromkeys(AXES, S), "pi": S, "I": M}


@dataclass(frozen=True)
class Variable:
    """A smooth real field of space and time, unless it is constant."""

    sort: Sort = S
    constant: bool = False
    symmetric: bool = False

    def __str__(self) -> str:
        return "constant " * self.constant + "symmetric " * self.symmetric + self.sort


DEFAULT_VARIABLES = {
    **dict.fromkeys([*"abcfgp", "rho", "phi", "psi"], Variable(S)),
    **dict.fromkeys("uvw", Variable(V)),
    **dict.fromkeys("ABC", Variable(M)),
    **dict.fromkeys(["nu", "mu"], Variable(S, constant=True)),
}


@dataclass(frozen=True)
class Scope:
    dimension: int = 3
    variables: Mapping[str, Variable] = field(default_factory=lambda: DEFAULT_VARIABLES)
    definitions: Mapping[str, Term] = field(default_factory=dict)  # the parser writes these out
    advice: str = "declare it, as in --declare '{0}: vector', or define it with --let"  # for an undeclared name

    def term(self, name: str) -> Term | None:
        if name in self.definitions:
            return self.definitions[name]
        if name in BUILT_IN:
            return None if (name, self.dimension) == ("z", 2) else Term(name, (), BUILT_IN[name])
        return Term(name, (), self.variables[name].sort) if name in self.variables else None

    def components(self, name: str) -> list[Index]:
        """A variable's components, row by row. A symmetric matrix repeats its upper ones."""
        variable = self.variables[name]
        return [tuple(sorted(x)) if variable.symmetric else x for x in indices(variable.sort, self.dimension)]
