import re
import shlex
from pathlib import Path

import numpy as np
import pytest
import sympy as sp
from claims import prove

import hpst_desktop as hpst
from hpst_prover import axioms
from hpst_prover.algebra.laws import LAWS
from hpst_prover.checker.laws import LAWS as CHECKED_LAWS
from hpst_prover.library import HYPOTHESES, theorems
from prover import SympyLanguage


def test_every_theorem_is_proved_and_the_papers_three_by_their_axioms(cli):
    rows = cli("prove", "--json").json["theorems"]
    assert [(row["theorem"], row["verdict"]) for row in rows] == [(name, "proved") for name in theorems()]
    assert [row["by"] for row in rows[:3]] == ["transpose of a product", "distributivity", "additive associativity"]


def test_a_false_theorem_fails_the_library(monkeypatch):
    monkeypatch.setitem(axioms.THEOREMS, "commuting", "A @ B = B @ A")
    assert hpst.prove().exit_code == 1


@pytest.mark.parametrize(("name", "theorem"), theorems().items(), ids=list(theorems()))
def test_a_theorem_has_a_certificate_and_needs_each_hypothesis(name, theorem, tmp_path):
    assert hpst.prove(name, certificate=tmp_path / "a.json")["verdict"] == "proved"
    for dropped in theorem.given:
        rest = [x for x in theorem.given if x != dropped]
        assert hpst.prove(theorem.claim, given=rest, dim=theorem.dimension, seconds=120)["verdict"] == "refuted"


def test_sympy_adds_up_the_combination_that_is_printed():
    theorem, language = theorems()["vorticity-transport"], SympyLanguage()
    for number, name in enumerate(theorem.given, 1):
        difference = language.difference(HYPOTHESES[name])
        language.names[f"given{number}"] = sp.Matrix(difference) if len(difference) > 1 else difference[0]
    rest = language.difference(theorem.claim)
    for row in prove("vorticity-transport")["combination"]:
        rest[int(row["sum"][-2]) - 1] -= language.read(row["factor"]) * language.read(row["times"].replace(" ", ""))
    assert list(map(sp.expand, rest)) == [0, 0, 0]


@pytest.mark.parametrize("law", sorted({*LAWS.values(), *CHECKED_LAWS.values()}))
def test_a_law_holds_for_numbers(law):
    """On a grid that has every combination of signs and zeros, and for matrices with real eigenvalues."""
    random = np.random.default_rng(0)
    a, b, c, k = (x.ravel() for x in np.meshgrid(*[np.arange(-2.0, 3)] * 4))
    fields = {"a": a, "b": b, "c": c, "k": k, "A": random.normal(size=(len(a), 9))}
    flow = hpst.Flow.from_arrays(*random.normal(size=(2, len(a), 3)), **fields)
    residual = hpst.analyze(flow, "expression", expression=law)["residual"]
    assert np.isfinite(residual).mean() > 0.1
    assert np.nanmax(np.abs(residual)) < 1e-9


def test_the_manuals_sessions_print_what_it_shows(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    manual = (Path(__file__).parents[2] / "docs" / "prover.md").read_text("utf-8")
    sessions = re.findall(r"```console\n\$ hpst (prove .*?)\n(.*?)```", manual, re.DOTALL)
    assert sessions
    for command, shown in sessions:
        assert cli(*shlex.split(command)).out == shown
