"""Check a proof or a counterexample against the claim that the certificate states."""

from collections.abc import Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import numpy as np
from flint import arb, fmpq

from hpst_prover.checker.formulas import Formulas, Tensor
from hpst_prover.checker.laws import LAWS
from hpst_prover.checker.scalars import Rejected, Scalar, Scalars, TooManyUnknowns, insist

if TYPE_CHECKING:
    from hpst_prover.algebra.budget import Budget

Content = Mapping[str, Any]

_MALFORMED = (LookupError, TypeError, ValueError, AttributeError, ArithmeticError, SyntaxError, RecursionError)
_RANKS = {"scalar": 0, "vector": 1, "matrix": 2, "symmetric matrix": 2}


def verify(content: Content, budget: "Budget") -> None:
    """Raises Rejected unless the evidence establishes the verdict."""
    try:
        insist(content["dimension"] in (2, 3) and isinstance(content["given"], list), "its heading is malformed")
        check = {"proved": _check_proof, "refuted": _check_counterexample}[content["verdict"]]
        for width in (64, 256, 1024, 4096):
            with suppress(TooManyUnknowns):
                return check(content, Formulas(Scalars(width, budget), content["dimension"]))
    except _MALFORMED as error:
        raise Rejected(f"a part of it is missing or malformed ({str(error)[:80]})") from None
    raise Rejected("it has too many unknowns")


def _check_proof(content: Content, formulas: Formulas) -> None:
    scalars = formulas.scalars
    names = {name: _generic(name, kind, formulas, content["dimension"]) for name, kind in content["variables"].items()}
    equations, granted = {}, []
    for number, text in enumerate([*content["given"], *content["provided"]], 1):
        difference, sign = _difference(text, names, formulas)
        insist(sign != "=" or number <= len(content["given"]), "a proviso is an equation")
        if sign != "=":
            granted.append((x := difference.item(), sign))
            step = scalars.function("threshold", (), -x if sign == ">=" else x)
            difference = np.array(step - scalars.number(int(sign == ">")))
        if sign != "!=" and number <= len(content["given"]):
            equations[f"given {number}"] = difference
    for number, law in enumerate(content["laws"], 1):
        binding = {name: formulas.read(text, names) for name, text in law["binding"].items()}
        insist(all(X.ndim == {"u": 1, "A": 2}.get(name, 0) for name, X in binding.items()), "a law is misapplied")
        equations[f"law {number}"] = _difference(LAWS[law["name"]], binding, formulas)[0]

    difference, sign = _difference(content["claim"], names, formulas)
    insist(sign == "=", "the claim is no equation")
    unexplained = {tuple(i + 1 for i in index) for index, x in np.ndenumerate(difference) if x}
    for combination in content["combinations"]:
        insist(combination["power"] >= 1, "a power is below 1")
        rest = formulas.power(formulas.entry(difference, combination["component"]), combination["power"]).item()
        for summand in combination["summands"]:
            equation = formulas.entry(equations[summand["equation"]], summand["component"])
            insist(not summand["derivative"] or summand["equation"].startswith("given"), "it differentiates a law")
            for axis in summand["derivative"]:
                equation = formulas.derivative(equation, axis)
            rest -= formulas.read(summand["factor"], names).item() * equation.item()
        insist(not rest, "a combination does not add up to the difference of the sides")
        unexplained.discard(tuple(combination["component"]))
    insist(not unexplained, "the two sides do not expand to the same components")
    insist(all(_follows(*need, granted) for need in scalars.needs), "it lacks a proviso that its terms need")


def _check_counterexample(content: Content, formulas: Formulas) -> None:
    scalars, axes = formulas.scalars, "xyz"[: content["dimension"]] + "t"
    point = {axis: fmpq(content["point"][axis]) for axis in axes}
    names = {name: formulas.read(content["fields"][name], {}) for name in content["variables"]}
    for name, kind in content["variables"].items():
        X, constant = names[name], kind.startswith("constant ")
        insist(
            name not in formulas.built_in and X.ndim == _RANKS[kind.removeprefix("constant ")], f"{name} is no {kind}"
        )
        insist("symmetric" not in kind or (X == X.T).all(), f"{name} is not symmetric")
        insist(not constant or not any(formulas.derivative(X, axis).any() for axis in axes), f"{name} is not constant")
    for number, text in enumerate(content["given"], 1):
        difference, sign = _difference(text, names, formulas)
        insist(sign != "=" or not difference.any(), f"the fields do not satisfy hypothesis {number}")
        scalars.needs += [(difference.item(), sign)] if sign != "=" else []
    if content["given"]:  # they must hold around the point, so it may not lie on a jump
        scalars.needs += [(key[2], "!=") for key in scalars.unknowns if key[0] == "threshold"]
    left, sign, right = formulas.sides(content["claim"], names)
    insist(sign == "=", "the claim is no equation")
    for x, sign in scalars.needs:
        holds = _compares(scalars.value(x, point), ">" if sign == ">=" and x else sign)
        insist(holds, "a term is not defined, or a hypothesis fails, at the point")
    gaps = [scalars.value(x, point) for x in np.asarray(left - right).flat]
    insist(any(_compares(gap, "!=") for gap in gaps), "the two sides agree at the point")
    for side, stated in ((left, content["left"]), (right, content["right"])):
        values = [scalars.value(x, point) for x in side.flat]
        insist(all(_agrees(*pair) for pair in zip(values, stated, strict=True)), "it misstates the value of a side")


def _generic(name: str, kind: str, formulas: Formulas, dimension: int) -> Tensor:
    insist(name not in formulas.built_in, f"{name} is built in")
    X = np.empty((dimension,) * _RANKS[kind.removeprefix("constant ")], object)
    for index in np.ndindex(X.shape):
        place = tuple(sorted(index)) if "symmetric" in kind else index
        key = ("constant", name, place) if kind.startswith("constant ") else ("field", name, place, "")
        X[index] = formulas.scalars.unknown(*key)
    return X


def _difference(text: str, names: Mapping[str, Tensor], formulas: Formulas) -> tuple[Tensor, str]:
    left, sign, right = formulas.sides(text, names)
    return np.asarray(left - right), sign


def _follows(x: Scalar, sign: str, granted: list[tuple[Scalar, str]]) -> bool:
    with suppress(Rejected, KeyError):  # unless it depends on a field or a coordinate
        if _compares(x.ring.value(x, {}), sign):
            return True
    if sign != "!=":
        return (x, sign) in granted or (x, ">") in granted
    rest = x.top  # it is nonzero if each of its factors is a factor of something nonzero
    for y in (y for y, known in granted if known != ">="):
        while (
            not rest.is_constant() and (smaller := x.ring.coprime(rest, y.top)[0]).total_degree() < rest.total_degree()
        ):
            rest = smaller
    return bool(rest.is_constant())


def _compares(value: Any, sign: str) -> bool:
    """With 0. A ball compares true only where that is certain."""
    return bool({"!=": value > 0 or value < 0, ">": value > 0, ">=": value >= 0}[sign])


def _agrees(value: Any, stated: str) -> bool:
    if isinstance(value, fmpq) and not set(stated) & set(".e"):
        return bool(value == fmpq(stated))
    return bool(not abs(arb(stated) - value) > 1e-10 * (1 + abs(arb(value))) and arb(stated).is_finite())
