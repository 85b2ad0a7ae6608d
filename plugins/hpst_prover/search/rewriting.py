"""Search for a chain of axioms that leads from one side of a claim to the other."""

from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from hpst_prover.axioms import REGROUPING, RESHAPING, Axiom
from hpst_prover.language.terms import Term
from hpst_prover.search.matching import AC, BudgetSpent, Matcher, canonical, substitute

REGROUPED = "associativity and commutativity"
_LARGEST_TERM = 400  # symbols


@dataclass(frozen=True)
class Step:
    before: Term
    after: Term
    rule: str


def find_chain(left: Term, right: Term) -> list[Step] | None:
    """Search modulo AC, then spell out the regrouping between the steps that were found."""
    if max(left.size, right.size) > _LARGEST_TERM or _symbols(left) != _symbols(right):
        return None
    reshaping = _search(left, right, RESHAPING, modulo_ac=True)
    if reshaping is None:
        return None
    proof: list[Step] = []
    for step in reshaping:
        proof += _joined_to(proof[-1].after if proof else left, step)
    return proof + _regroup(proof[-1].after if proof else left, right)


def _symbols(term: Term) -> set[str]:
    """No axiom adds or removes one of these."""
    return {x.head for x in term.walk()} - set(AC)


def _joined_to(reached: Term, step: Step) -> list[Step]:
    """The step, made directly from the term that was reached if its axiom applies to that as it stands."""
    goal = canonical(step.after)
    direct = next((s for s in _steps(reached, RESHAPING, Matcher(modulo_ac=False)) if canonical(s.after) == goal), None)
    return [direct] if direct else [*_regroup(reached, step.before), step]


def _regroup(start: Term, goal: Term) -> list[Step]:
    found = _search(start, goal, REGROUPING, modulo_ac=False)
    return [Step(start, goal, REGROUPED)] if found is None else found


def _search(start: Term, goal: Term, axioms: tuple[Axiom, ...], *, modulo_ac: bool) -> list[Step] | None:
    """Breadth first from both ends, until the two meet or the matcher's budget is spent."""
    matcher = Matcher(modulo_ac=modulo_ac)
    key = matcher.key
    if key(start) == key(goal):
        return []
    paths: list[dict[Term, list[Step]]] = [{key(start): []}, {key(goal): []}]
    queue = deque([(0, start), (1, goal)])
    with suppress(BudgetSpent):
        while queue:
            side, term = queue.popleft()
            path = paths[side][key(term)]
            for step in _steps(term, axioms, matcher):
                if (reached := key(step.after)) in paths[side]:
                    continue
                paths[side][reached] = [*path, step]
                if reached in paths[1 - side]:
                    return paths[0][reached] + [Step(s.after, s.before, s.rule) for s in reversed(paths[1][reached])]
                queue.append((side, step.after))
    return None


def _steps(term: Term, axioms: tuple[Axiom, ...], matcher: Matcher) -> Iterator[Step]:
    """Each use of an axiom, in either direction, anywhere in the term."""
    for axiom in axioms:
        for pattern, replacement in ((axiom.left, axiom.right), (axiom.right, axiom.left)):
            for binding in matcher.matches(pattern, term, {}):
                with suppress(KeyError):  # the other side would be ill sorted
                    yield Step(substitute(pattern, binding), substitute(replacement, binding), axiom.name)
    for operands in matcher.groupings(term):
        for index, operand in enumerate(operands):
            earlier, later = operands[:index], operands[index + 1 :]
            for inner in _steps(operand, axioms, matcher):
                before, after = (Term(term.head, (*earlier, x, *later), term.sort) for x in (inner.before, inner.after))
                yield Step(before, after, inner.rule)
