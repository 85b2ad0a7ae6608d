from random import Random

import pytest
from test_random_claims import random_term

import hpst_desktop as hpst
from hpst_prover.language.parser import parse_expression, parse_term
from hpst_prover.language.scope import Scope


def shape(term):
    return term.head, [shape(x) for x in term.operands]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("a**2==a*a", "a^2 = a * a"),
        (" a\N{NO-BREAK SPACE}− b\t=\n+a – b", "a - b = a - b"),
        ("-a^2", "-(a^2)"),
        ("a/b*c - a - b", "(((a / b) * c) - a) - b"),
        ("∇×(∇×u) = ∇(∇·u) − ∇²u", "curl(curl(u)) = grad(div(u)) - lap(u)"),
        ("∂u/∂t + (u·∇)u = −∇p/ρ + \N{GREEK SMALL LETTER NU}Δu", "dt(u) + grad(u) @ u = -grad(p) / rho + nu * lap(u)"),
        ("ρ(u ⋅ ∇)f + u·∇f", "rho * dot(u, grad(f)) + dot(u, grad(f))"),
        ("½|u|² + 2|a|", "0.5 * norm(u)^2 + 2 * abs(a)"),
        ("∇u : (∇u)ᵀ", "ddot(grad(u), T(grad(u)))"),
        ("A^T·u⊗v + A⁻¹ + A^{-2}", "outer(T(A) @ u, v) + A^-1 + A^-2"),
        ("2 × \N{MATHEMATICAL BOLD SMALL U} × v", "cross(2 * u, v)"),
        ("u(∇·v) − v(u·w)", "u * div(v) - v * dot(u, w)"),
        ("trace(transpose(A))", "tr(T(A))"),
    ],
)
def test_a_claim_is_read_as_it_was_meant(typed, meant):
    assert parse_expression(typed, Scope()) == parse_expression(meant, Scope())


def test_a_printed_term_reads_back_the_same():
    random = Random(0)
    for sort in "SVM" * 50:
        term = parse_term(random_term(sort, 4, 3, random), Scope())
        assert shape(parse_term(term.text, Scope())) == shape(parse_term(term.grouped(), Scope())) == shape(term)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["a + u = u"], "column 3 of the claim: '+' takes"),
        (["a = u"], "left side is a scalar"),
        (["(a + b = a"], "column 8 of the claim: expected ')'"),
        (["a = __import__('os')"], "column 5"),
        ([" "], "the claim is empty"),
        ([""], "the claim is empty"),
        (["a ="], "expected a term"),
        (["curl(grad(f))"], "expected '='"),
        (["a < b"], "must be an equation"),
        (["A * B = A"], "the matrix product is @"),
        (["grd(f) = u"], "did you mean 'grad'"),
        (["f(x) = a"], "'f' is no function"),
        (["q = a"], "--declare 'q: vector'"),
        (["1/2a = a"], "unclear"),
        (["∇·ρu = a"], "'div' takes"),
        (["∇f g = u"], "unclear"),
        (["a^0.5 = a"], "whole number"),
        (["a^2^3 = a"], "needs parentheses"),
        (["u[0] = a"], "one of 1, 2, 3"),
        (["u[1, 1] = a"], "a vector takes one index"),
        (["[a, b] = u"], "--dim 2"),
        (["∂²f/∂x² = a"], "dx(dy(u))"),
        ([r"\nabla f = u"], "LaTeX"),
        (["dz(f) = z", "--dim", "2"], "no z in 2D"),
        (["curl(u) = u", "--dim", "2"], "left side is a scalar"),
        (["a = a", "--given", "a = 1", "--given", "div(a) = 0"], "column 1 of hypothesis 2"),
        (["a = a", "--given", "u > 0"], "compares scalars"),
        (["a = a", "--given", "navier-stoke"], "navier-stokes"),
        (["bernouli"], "bernoulli"),
        (["a = a", "--declare", "q: tensor"], "must be like"),
        (["a = a", "--declare", "x: vector"], "built in"),
        (["a = a", "--declare", "q: vector", "--declare", "q: scalar"], "twice"),
        (["a = a", "--let", "q = a +"], "column 8 of --let q"),
        (["a = a", "--let", "q = a", "--let", "a = b"], "used before it is defined"),
        (["--given", "a = 1"], "needs a claim"),
    ],
)
def test_bad_input_gets_its_cause(words, message, cli):
    assert cli("prove", *words).refused(message)


def test_any_string_of_tokens_is_read_or_refused():
    random, read = Random(0), 0
    words = [*"auA20xI+-*/@^()[],=|∇·×∂²ᵀ:ρ<_{", "∇·", "T(", "grad(", "·∇)"]
    for _ in range(5000):
        try:
            parse_expression("".join(random.choices(words, k=random.randint(1, 7))), Scope())
            read += 1
        except hpst.InputError as error:
            assert str(error).startswith("column ")
    assert read > 100
