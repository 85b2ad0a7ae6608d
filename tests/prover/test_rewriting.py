from itertools import product

import pytest

import hpst_desktop as hpst
from hpst_prover.algebra.budget import Budget
from hpst_prover.algebra.expansion import Expansion
from hpst_prover.axioms import REGROUPING, RESHAPING
from hpst_prover.language.parser import parse_relation
from hpst_prover.language.scope import Scope, Variable
from hpst_prover.language.terms import SORTS, Relation
from hpst_prover.search.matching import substitute
from hpst_prover.search.rewriting import find_chain


def expands_to_zero(relation, scope=None):
    return not any(Expansion(scope or Scope(), 64, Budget(60)).difference(relation))


@pytest.mark.parametrize("axiom", REGROUPING + RESHAPING, ids=lambda axiom: axiom.name)
def test_an_axiom_expands_to_zero_for_all_sorts_that_suit_it(axiom):
    names, suited = axiom.left.names(), 0
    for sorts in product(SORTS, repeat=len(names)):
        scope = Scope(variables={name: Variable(sort) for name, sort in zip(names, sorts, strict=True)})
        try:
            sides = [substitute(side, {name: scope.term(name) for name in names}) for side in (axiom.left, axiom.right)]
        except KeyError:
            continue
        assert expands_to_zero(Relation(*sides), scope)
        suited += 1
    assert suited


@pytest.mark.parametrize(
    "claim",
    [
        "T(B @ A) = T(A) @ T(B)",
        "T(A @ B @ C) = T(C) @ (T(B) @ T(A))",
        "c * (b + a) = a * c + c * b",
        "a * c + f + b * c = f + c * (a + b)",
        "(a + b) * (c + f) = a * c + a * f + b * c + b * f",
        "tr(a * (A + B))^2 = tr(B * a + a * A)^2",
        "[a + b, 0, c][1] = [b + a, 0, c][1]",
    ],
)
def test_a_chain_is_found_and_each_step_holds(claim):
    steps, relation = [row["term"] for row in hpst.prove(claim)["claim"]], parse_relation(claim, Scope())
    assert (steps[0], steps[-1]) == (relation.left.grouped(), relation.right.grouped())
    assert all(expands_to_zero(parse_relation(f"{step} = {relation.left}", Scope())) for step in steps)


@pytest.mark.parametrize(
    "claim", ["T(B @ A) = T(A) @ T(A)", "a * c + b * f = (a + b) * c + f", "A @ B = B @ A", "T(A @ B) = T(A) @ T(B)"]
)
def test_a_false_claim_has_no_chain(claim):
    relation = parse_relation(claim, Scope())
    assert find_chain(relation.left, relation.right) is None
