import numpy as np
import pytest

import hpst_desktop as hpst
from hpst_prover.axioms import REGROUPING, RESHAPING
from hpst_prover.parser import parse_claim
from hpst_prover.terms import DEFAULT_SORTS

RANDOM = np.random.default_rng(0)
VALUES = {
    name: RANDOM.integers(-9, 9, {"scalar": (), "vector": 3, "matrix": (3, 3)}[sort])
    for name, sort in DEFAULT_SORTS.items()
}
OPERATIONS = {"+": np.add, "*": np.multiply, "@": np.matmul, "T": np.transpose, "tr": np.trace}


def value(term):
    return OPERATIONS[term.head](*map(value, term.operands)) if term.operands else VALUES[term.head]


def test_the_three_theorems_each_take_their_axiom(cli):
    proofs = cli("prove", "--json").json
    rules = [[step["by"] for step in proofs[name][1:]] for name in ("transpose", "distributivity", "associativity")]
    assert rules == [["transpose of a product"], ["distributivity"], ["additive associativity"]]


@pytest.mark.parametrize("axiom", REGROUPING + RESHAPING, ids=lambda axiom: axiom.name)
def test_each_axiom_holds_for_numbers(axiom):
    np.testing.assert_array_equal(value(axiom.left), value(axiom.right))


@pytest.mark.parametrize(
    "claim",
    [
        "T(B @ A) = T(A) @ T(B)",
        "T(A @ B @ C) = T(C) @ (T(B) @ T(A))",
        "c * (b + a) = a * c + c * b",
        "a * c + f + b * c = f + c * (a + b)",
        "(a + b) * (c + f) = a * c + a * f + b * c + b * f",
        "tr(a * (A + B)) = tr(B * a + a * A)",
    ],
)
def test_a_chain_is_found_and_each_step_holds(claim):
    steps = [row["term"] for row in hpst.prove(claim)["claim"]]
    left, right = parse_claim(claim)
    assert (steps[0], steps[-1]) == (str(left), str(right))
    for step in steps:
        np.testing.assert_array_equal(value(parse_claim(f"{step} = {step}")[0]), value(left))


@pytest.mark.parametrize(
    "claim", ["T(B @ A) = T(A) @ T(A)", "a * c + b * f = (a + b) * c", "A @ B = B @ A", "T(A @ B) = T(A) @ T(B)"]
)
def test_a_false_claim_is_never_proved(claim, cli):
    outcome = cli("prove", claim)
    assert outcome.code in (1, 3)
    assert "proved" not in outcome.out


@pytest.mark.parametrize(
    ("claim", "message"),
    [
        ("a + u = u", "column 3"),
        ("a = u", "left side is a scalar"),
        ("(a + b = a", "expected ')'"),
        ("a = __import__('os')", "column 5"),
        ("(" * 99 + "a" + ")" * 99 + " = a", "nested"),
    ],
)
def test_a_malformed_claim_points_at_its_fault(claim, message, cli):
    assert cli("prove", claim).refused(message)


@pytest.mark.parametrize("term", ["a", "a * b"])
def test_a_long_claim_ends_within_its_budget(term):
    assert hpst.prove(" + ".join([term] * (190 // len(term.split()))) + " = b")["verdict"] == "unknown"
