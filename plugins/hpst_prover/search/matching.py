"""Match patterns modulo the associativity and commutativity (AC) of + and *."""

from collections.abc import Iterator, Mapping
from functools import reduce
from itertools import combinations

from hpst_prover.language.signatures import apply
from hpst_prover.language.terms import Term

AC = ("+", "*")
BUDGET = 100_000
Binding = Mapping[str, Term]


def chain(term: Term, head: str) -> list[Term]:
    """The operands of a run of one operator, however it is grouped."""
    return [leaf for operand in term.operands for leaf in chain(operand, head)] if term.head == head else [term]


def unchain(head: str, operands: list[Term]) -> Term:
    return reduce(lambda left, right: apply(head, left, right), operands)


def canonical(term: Term) -> Term:
    """The one form that all terms equal modulo AC share."""
    if term.head in AC:
        return unchain(term.head, sorted(map(canonical, chain(term, term.head))))
    return Term(term.head, tuple(map(canonical, term.operands)), term.sort)


def substitute(pattern: Term, binding: Binding) -> Term:
    """Replace all variables at once, so that one's value is never rewritten by another's."""
    if not pattern.operands:
        return binding.get(pattern.head, pattern)
    return apply(pattern.head, *(substitute(operand, binding) for operand in pattern.operands))


class BudgetSpent(Exception):
    """The matcher has done all the work that it may."""


class Matcher:
    """AC matching is NP-complete, so a matcher counts its work and gives up at `BUDGET`."""

    def __init__(self, *, modulo_ac: bool) -> None:
        self._modulo_ac, self._left = modulo_ac, BUDGET

    def key(self, term: Term) -> Term:
        """Equal for the terms that this matcher does not tell apart."""
        return canonical(term) if self._modulo_ac else term

    def matches(self, pattern: Term, term: Term, binding: Binding) -> Iterator[Binding]:
        """Each extension of the binding that makes the pattern equal the term. Repeated variables must agree."""
        if pattern.is_name:
            if pattern.head not in binding or self.key(binding[pattern.head]) == self.key(term):
                yield {pattern.head: term, **binding}
        elif pattern.head == term.head and term.operands:  # a variable may be named T
            for operands in self.groupings(term):
                yield from self._all_match(pattern.operands, operands, binding)

    def groupings(self, term: Term) -> Iterator[tuple[Term, ...]]:
        """The term's operands; modulo AC, each way to split a sum or a product in two."""
        leaves = chain(term, term.head) if self._modulo_ac and term.head in AC else []
        if not leaves:
            self._spend(1)
            yield term.operands
        for size in range(1, len(leaves)):
            for chosen in combinations(range(len(leaves)), size):
                self._spend(len(leaves))
                rest = [leaf for index, leaf in enumerate(leaves) if index not in chosen]
                yield unchain(term.head, [leaves[index] for index in chosen]), unchain(term.head, rest)

    def _all_match(self, patterns: tuple[Term, ...], terms: tuple[Term, ...], binding: Binding) -> Iterator[Binding]:
        if not patterns:
            yield binding
            return
        for extended in self.matches(patterns[0], terms[0], binding):
            yield from self._all_match(patterns[1:], terms[1:], extended)

    def _spend(self, work: int) -> None:
        self._left -= work
        if self._left < 0:
            raise BudgetSpent
