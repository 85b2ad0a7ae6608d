"""Seeded random claims and mutated identities, with SymPy as the judge."""

import re
from random import Random

import pytest
from claims import assert_sympy_accepts_the_counterexample, prove

from prover import SympyLanguage

# S, V and M stand for a term of that sort, and W for the sort of a curl.
LEAVES = {"S": ["a", "f", "g", "x", "2", "nu"], "V": ["u", "v"], "M": ["A", "B", "I"]}
FORMS = {
    "S": "S+S S*S S-S (S)/(1+a^2) (S)^2 tr(M) det(M) dot(V,V) div(V) dt(S) dy(S) (V)[2] (M)[1,2] ddot(M,M)",
    "V": "V+V S*V M@V -V grad(S) div(M) curl(W) cross(W,V) cross(V,W) lap(V) dt(V) V/f",
    "M": "M-M M@M S*M T(M) sym(M) skew(M) grad(V) outer(V,V) dx(M)",
}
IDENTITIES = [
    "div(S1*V1) = S1*div(V1) + dot(grad(S1), V1)",
    "grad(S1*V1) = S1*grad(V1) + outer(V1, grad(S1))",
    "curl(S1*V1) = S1*curl(V1) + cross(grad(S1), V1)",
    "grad(dot(V1, V2)) = T(grad(V1))@V2 + T(grad(V2))@V1",
    "curl(curl(V1)) = grad(div(V1)) - lap(V1)",
    "div(outer(V1, V2)) = grad(V1)@V2 + div(V2)*V1",
    "2*skew(grad(V1))@V2 = cross(curl(V1), V2)",
    "ddot(M1, M2) = tr(T(M1)@M2)",
    "dt(S1/f) = dt(S1)/f - S1*dt(f)/f^2",
    "inv(A)@(A@V1) = V1",
]
MUTATIONS = {"+": "-", "T": "", "2": "1", "u": "v", "f": "g", "A": "T(A)", "dt": "dx", "skew": "sym", "lap": "dx"}


def random_term(sort, depth, dimension, random):
    if sort == "W":
        return random_term("V" if dimension == 3 else "S", depth, dimension, random)
    if not depth or random.random() < 0.25:
        return random.choice(LEAVES[sort])
    form = random.choice(FORMS[sort].split())
    return f"({re.sub('[SVMW]', lambda x: random_term(x[0], depth - 1, dimension, random), form)})"


def instance(identity, dimension, random):
    terms = {name: random_term(name[0], 1, dimension, random) for name in ("S1", "V1", "V2", "M1", "M2")}
    return re.sub("[SVM][12]", lambda x: terms[x[0]], identity)


def mutated(claim, random):
    token = random.choice([x for x in re.finditer(r"\w+|\S", claim) if x[0] in MUTATIONS])
    return claim[: token.start()] + MUTATIONS[token[0]] + claim[token.end() :]


def judged(claim, dimension, folder):
    line = claim + "; 2d" * (dimension == 2)
    result = prove(line, certificate=folder / "a.json")
    if result["verdict"] == "refuted":
        assert_sympy_accepts_the_counterexample(line, result)
    else:
        assert result["verdict"] == "proved", line
        assert SympyLanguage(dimension).holds(claim), line
    return result["verdict"]


@pytest.mark.parametrize("dimension", [2, 3])
def test_random_claims(dimension, tmp_path):
    random = Random(dimension)
    for sort in "SVM" * 15:
        judged(" = ".join(random_term(sort, 2, dimension, random) for _ in range(2)), dimension, tmp_path)


@pytest.mark.parametrize("dimension", [2, 3])
def test_identities_and_their_mutants(dimension, tmp_path):
    random, verdicts = Random(dimension), []
    for identity in IDENTITIES:
        claim = instance(identity, dimension, random)
        assert judged(claim, dimension, tmp_path) == "proved"
        verdicts += [judged(mutated(claim, random), dimension, tmp_path) for _ in range(3)]
    assert verdicts.count("refuted") > len(verdicts) / 2


@pytest.mark.parametrize(
    ("hypothesis", "zero", "general_solution"),
    [
        ("div(u) = 0", "div(u)", {"u": "curl(psi)"}),
        ("curl(u) = 0", "curl(u)", {"u": "grad(psi)"}),
        ("T(A) = A", "skew(A)[1, 2]", {"A": "C + T(C)"}),
    ],
)
def test_random_claims_under_a_hypothesis_whose_solutions_are_known(hypothesis, zero, general_solution, tmp_path):
    random, language, verdicts = Random(1), SympyLanguage(2, general_solution), set()
    for _ in range(6):
        left, factor = (random_term("S", 1, 2, random) for _ in range(2))
        true = f"{left} + {random.choice(['dx', 'dt', 'lap'])}({factor}*{zero}) = {left}"
        for claim in (true, mutated(true, random), true.replace(zero, random_term("S", 2, 2, random))):
            line = f"{claim}; {hypothesis}; 2d"
            result = prove(line, certificate=tmp_path / "a.json")
            assert result["verdict"] == ("proved" if language.holds(claim) else "refuted"), line
            verdicts.add(result["verdict"])
            if result["verdict"] == "refuted":
                assert_sympy_accepts_the_counterexample(line, result)
    assert verdicts == {"proved", "refuted"}
