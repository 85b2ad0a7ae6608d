"""Decide a claim: search for a proof and for a counterexample in turns, with growing effort."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from random import Random
from typing import TypeVar

from hpst_desktop.plugin import InputError
from hpst_prover.algebra.budget import Budget, GaveUp, OverBudget
from hpst_prover.algebra.expansion import Expansion, RingFull, Undefined
from hpst_prover.language.scope import Variable
from hpst_prover.language.signatures import apply
from hpst_prover.language.terms import Relation, Term
from hpst_prover.problem import Decision, Example, Problem
from hpst_prover.search.combination import Effort
from hpst_prover.search.confirming import arbitrary_jets, confirmed, definitions
from hpst_prover.search.examples import ExampleSearch
from hpst_prover.search.proof import ProofSearch

T = TypeVar("T")

_WIDTHS = (48, 192, 768, 3072)  # FLINT's cost for each term grows with the ring's variables, used or not
_LEAST_EFFORT = Effort(300, 0)
# The effort at a proof, and the attempts at a counterexample.
_ROUNDS = ((Effort(300, 1), 24), (Effort(2000, 2), 150), (Effort(20_000, 2), 600), (Effort(300_000, 4), 2000))
_VACUOUS = "No fields were found that meet all the hypotheses and provisos. If there are none, the claim says nothing."


def decide(problem: Problem, budget: Budget) -> Decision:
    """Raises OverBudget, so that the caller may try again with more."""
    try:
        if budget.is_final and (example := _lucky_guess(problem, budget)):
            return Decision(example)
        searches: list[ExampleSearch] = []  # they outlast the ring of the proof, which its derivatives fill
        return _in_a_wide_enough_ring(lambda width: _decide(problem, Expansion(problem.scope, width, budget), searches))
    except Undefined as error:
        raise InputError(f"the claim is defined for no fields, since it needs {error}, which cannot hold") from None
    except OverBudget:
        raise
    except GaveUp as error:
        return Decision(None, str(error))
    except RecursionError:
        return Decision(None, "the terms are nested too deeply")


def _decide(problem: Problem, expansion: Expansion, searches: list[ExampleSearch]) -> Decision:
    proofs = ProofSearch(problem, expansion)
    for effort, attempts in _ROUNDS:
        if proof := proofs.find(_LEAST_EFFORT) or proofs.find(effort):
            return Decision(proof, _consistency(problem, proofs, expansion) if proofs.may_be_vacuous else "")
        if not searches:
            searches += [_example_search(x, expansion) for x in (problem, *_with_reciprocals(problem, expansion))]
        for search in searches:
            if example := search.find(attempts, refuting=True):
                return Decision(replace(example, fields={name: example.fields[name] for name in problem.variables}))
        _refuse_contradiction(proofs, effort._replace(multiples=effort.multiples // 10))
    return Decision(None, "the searches for a proof and for a counterexample both found nothing")


def _in_a_wide_enough_ring(work: Callable[[int], T]) -> T:
    for width in _WIDTHS:
        with suppress(RingFull):
            return work(width)
    raise GaveUp(f"the work needs over {_WIDTHS[-1]:,} partial derivatives")


def _example_search(problem: Problem, expansion: Expansion) -> ExampleSearch:
    if not problem.given:
        return ExampleSearch(problem, expansion)
    afresh = partial(Expansion, problem.scope, budget=expansion.ring.budget, bound=definitions(problem))
    return _in_a_wide_enough_ring(lambda width: ExampleSearch(problem, afresh(width)))


def _lucky_guess(problem: Problem, budget: Budget) -> Example | None:
    """A claim that is too large to expand in general may still be small for particular fields."""
    random, small = Random(0), Budget.small(budget.seconds_left / 4)
    with suppress(GaveUp, RingFull):
        for order in (0, 0, 0, 1, 1, 2):
            if example := confirmed(problem, arbitrary_jets(problem, order, random), _WIDTHS[0], small, refuting=True):
                return example
    return None


def _with_reciprocals(problem: Problem, expansion: Expansion) -> list[Problem]:
    """The problem in which the density, and each scalar field that divides, is 1 over a new field."""
    variables = problem.scope.variables
    divisors = [["rho"], *(c.relation.left.names() for c in expansion.conditions if c.relation.kind != ">=")]
    names = [name for name in problem.variables if [name] in divisors and variables[name] == Variable()]
    inverses = {name: f"{name}_reciprocal" for name in names if f"{name}_reciprocal" not in variables}
    if not (inverses and problem.given):
        return []
    scope = replace(problem.scope, variables={**variables, **dict.fromkeys(inverses.values(), Variable())})
    more = [Relation(Term(name), apply("/", Term("1"), Term(inverse))) for name, inverse in inverses.items()]
    return [Problem(problem.claim, (*problem.given, *more), scope)]


def _consistency(problem: Problem, proofs: ProofSearch, expansion: Expansion) -> str:
    """Anything follows from a contradiction, so look for fields that satisfy all that the proof assumes."""
    try:
        search = _example_search(problem, expansion)
        for effort, attempts in _ROUNDS[:2]:
            if search.find(attempts, refuting=False):
                return ""
            _refuse_contradiction(proofs, effort)
    except OverBudget:
        if not expansion.ring.budget.is_final:
            raise
    return _VACUOUS


def _refuse_contradiction(proofs: ProofSearch, effort: Effort) -> None:
    if proofs.may_be_vacuous and proofs.finds_contradiction(effort):
        raise InputError("no fields satisfy the hypotheses where the claim is defined: together they imply 1 = 0")
