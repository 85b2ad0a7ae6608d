"""Claims as one line each: `claim; hypothesis; name: declaration; let name = term; 2d`."""

import sympy as sp

import hpst_desktop as hpst
from hpst_prover.library import HYPOTHESES
from prover import SympyLanguage, entries


def options_of(line):
    claim, *parts = map(str.strip, line.split(";"))
    options = {"claim": claim, "given": [], "declare": [], "let": [], "dim": 2 if "2d" in parts else 3}
    for part in parts:
        if part != "2d":
            kind = "let" if part.startswith("let ") else "declare" if ": " in part else "given"
            options[kind].append(part.removeprefix("let "))
    return options


def prove(line, **more):
    return hpst.prove(**options_of(line), **{"seconds": 120, **more})


def assert_sympy_accepts_the_counterexample(line, result):
    """The fields satisfy the hypotheses, and the sides have the stated and unequal values at the point."""
    options = options_of(line)
    fields = {row["variable"]: row["value"] for row in result.tables.get("counterexample", ())}
    language = SympyLanguage(options["dim"], fields)
    point = {language.names[axis]: sp.Rational(x) for axis, x in result["point"].items()}
    for name, _, text in (definition.partition(" = ") for definition in options["let"]):
        language.names[name] = language.read(text)
    for text in (HYPOTHESES.get(given, given) for given in options["given"]):
        if " = " in text:
            assert language.holds(text), text
        else:
            left, sign, right = text.split()
            assert sp.Rel(language.read(left), language.read(right), sign).subs(point), text
    for side, text in zip(("left", "right"), options["claim"].split("="), strict=True):
        if text.strip() != "0":
            for true, stated in zip(entries(language.read(text)), entries(language.read(result[side])), strict=True):
                assert abs(sp.N(true.subs(point) - stated, 30)) <= 1e-10 * abs(stated) + 1e-25, (line, side)
    assert any(abs(sp.N(gap.subs(point), 60)) > 1e-40 for gap in language.difference(options["claim"])), line
