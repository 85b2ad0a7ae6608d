import ast
import json
from copy import deepcopy
from pathlib import Path

import pytest
from claims import prove

import hpst_desktop as hpst
from hpst_prover import checker
from hpst_prover.certificates import MOST_BYTES, sealed

POISSON = "lap(p) = -tr(grad(u)@grad(u)); navier-stokes; incompressible"
NO_POISSON = "lap(u) = 0; incompressible"


@pytest.fixture
def saved(tmp_path):
    def save(line):
        prove(line, certificate=tmp_path / "a.json")
        return json.loads((tmp_path / "a.json").read_text())

    return save


@pytest.fixture
def check(tmp_path):
    def run(content):
        (tmp_path / "b.json").write_text(json.dumps(content))
        return hpst.prove(check=tmp_path / "b.json")

    return run


def altered(content, path, value):
    place = copy = deepcopy(content)
    for key in path[:-1]:
        place = place[key]
    place[path[-1]] = value
    return copy


def paths(content, path=()):
    items = content.items() if isinstance(content, dict) else enumerate(content) if isinstance(content, list) else ()
    return [found for key, item in items for found in [(*path, key), *paths(item, (*path, key))]]


@pytest.mark.parametrize(("claim", "code"), [("inv(inv(A)) = A", 0), ("A @ B = B @ A", 1)])
def test_a_saved_certificate_gives_its_verdict_again(claim, code, cli, tmp_path):
    assert cli("prove", claim, "--certificate", tmp_path / "a.json").code == code
    outcome = cli("prove", "--check", tmp_path / "a.json")
    assert outcome.code == code
    assert claim in outcome.out


def test_no_verdict_saves_no_certificate(tmp_path):
    assert prove("dt(eigenvalues(A)) = 0", certificate=tmp_path / "a.json")["verdict"] == "unknown"
    assert not list(tmp_path.iterdir())


SUMMAND = ("combinations", 0, "summands", 0)


@pytest.mark.parametrize(
    ("line", "path", "value", "complaint"),
    [
        (POISSON, ["claim"], "lap(p) = tr(grad(u) @ grad(u))", "does not add up"),
        (POISSON, ["given", 1], "div(u) = p", "does not add up"),
        (POISSON, ["variables", "nu"], "scalar", "does not add up"),
        (POISSON, [*SUMMAND, "factor"], "2", "does not add up"),
        (POISSON, [*SUMMAND, "derivative"], "tt", "does not add up"),
        (POISSON, ["combinations"], [], "same components"),
        (POISSON, ["combinations", 0, "power"], 0, "below 1"),
        (POISSON, ["provided"], ["p = 0"], "proviso is an equation"),
        (POISSON, ["verdict"], "refuted", "missing"),
        ("det(a*A) = a^2*det(A); 2d", ["dimension"], 3, "same components"),
        ("a = a", ["claim"], "[a, a, a] = a", "differ in sort"),
        ("a = a", ["claim"], "a != a", "no equation"),
        ("a = a", ["claim"], "__import__('os').getcwd() = a", "malformed"),
        ("inv(inv(A)) = A", ["provided"], [], "proviso"),
        ("a/a = 1", ["provided"], ["a >= 0"], "proviso"),
        ("sqrt(a)^2 = a", ["provided"], ["a != 0"], "proviso"),
        ("grad(threshold(f, 1)) = 0", ["provided"], [], "proviso"),
        ("tr(eigenvalues(A)) = tr(A)", ["provided"], [], "proviso"),
        ("b = 0; a*b = 0; a != 0", ["given"], ["a * b = 0"], "proviso"),
        ("sqrt(a)^2 = a", ["laws", 0, "name"], "anything goes", "malformed"),
        ("sqrt(a^2) = a; a > 0", ["given", 0], "a != 0", "malformed"),
        (NO_POISSON, ["fields", "u"], "[x^2, 0, 0]", "hypothesis 1"),
        (NO_POISSON, ["fields", "u"], "[y, 0, 0]", "agree"),
        (NO_POISSON, ["fields", "u"], "x^2", "is no vector"),
        (NO_POISSON, ["left", 0], "77", "misstates"),
        ("exp(a) = 1", ["left", 0], "2.5", "misstates"),
        ("grad(a*f) = a*grad(f)", ["variables", "a"], "constant scalar", "not constant"),
        ("T(A) = A", ["variables", "A"], "symmetric matrix", "not symmetric"),
        ("x/x = 2", ["point", "x"], "0", "not defined"),
        ("a = 2; a > 0", ["fields", "a"], "-1", "hypothesis fails"),
    ],
)
def test_a_forgery_is_rejected_though_its_digest_is_right(line, path, value, complaint, saved, check):
    with pytest.raises(hpst.InputError, match=f"rejected: .*{complaint}"):
        check(sealed(altered(saved(line), path, value)))


@pytest.mark.parametrize("line", ["sqrt(a^2) = a; a > 0", NO_POISSON])
def test_any_edit_is_rejected_with_a_message(line, saved, check):
    content = saved(line)
    for path in paths(content):
        for value in (None, -1.5, "q", [[]], {"a": 1}):
            with pytest.raises(hpst.InputError, match="certificate"):
                check(altered(content, path, value))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"format": "hpst-certificate", "ver', "damaged"),
        ("[" * 100_000, "damaged"),
        ('{"claim": "a = a", "claim": "a = b"}', "repeated"),
        ("[1]", "no certificate"),
        ('{"format": "hpst-certificate", "version": 2}', "version 1"),
        (" " * (MOST_BYTES + 1), "8 MB"),
    ],
    ids=["cut", "deep", "repeated", "other", "newer", "huge"],
)
def test_a_damaged_file_is_refused(text, message, cli, tmp_path):
    (tmp_path / "a.json").write_text(text)
    assert cli("prove", "--check", tmp_path / "a.json").refused(message)


@pytest.mark.parametrize(
    "side", ["(" * 5000 + "a" + ")" * 5000, "-" * 50_000 + "a", "a+" * 50_000 + "a", "(9^999)^999"], ids=len
)
def test_a_formula_that_blows_up_is_refused(side, saved, check):
    with pytest.raises(hpst.InputError, match=r"rejected|cannot be verified"):
        check(sealed(altered(saved("a = a"), ["claim"], f"{side} = a")))


def test_a_long_certificate_reaches_the_child_process_whole(saved, check):
    content = {**saved("a^200 = (a^100)^2"), "remark": "longer than a pipe's buffer " * 10_000}
    assert check(sealed(content))["verdict"] == "proved"


def test_the_checker_imports_nothing_else_of_the_prover():
    for path in Path(checker.__file__).parent.glob("*.py"):
        modules = [x.module for x in ast.parse(path.read_text()).body if isinstance(x, ast.ImportFrom)]
        assert all(x.startswith("hpst_prover.checker") for x in modules if x.startswith("hpst"))
