"""The `expression` analysis."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from hpst_desktop.plugin import KINEMATIC, Array, Flow, InputError, Progress, Result, Series
from hpst_prover import ExpressionOptions
from hpst_prover.calculator.quantities import dimension_of, in_file_axes, quantities
from hpst_prover.calculator.sampling import Samples, Steps
from hpst_prover.language.declarations import with_definitions
from hpst_prover.language.parser import parse_expression
from hpst_prover.language.scope import Scope, Variable
from hpst_prover.language.terms import Relation, S, Term
from hpst_prover.library import HYPOTHESES

_RESERVED = ("velocity", "pressure", "density", "solid", "speed")


def run(flow: Flow, options: ExpressionOptions, series: Series, step: int, progress: Progress) -> Result:
    if not options.expression:
        raise InputError("give --expression, such as 'norm(curl(u))' or 'div(u) = 0'")
    if options.name in _RESERVED:
        raise InputError(f"--name may be none of {', '.join(_RESERVED)}: those are the flow's own")
    variables = {name: Variable(quantity.sort) for name, quantity in quantities(flow).items()}
    scope = Scope(dimension_of(flow), variables, advice="give it a value, as in --let '{0} = 0.01'")
    parsed = parse_expression(
        HYPOTHESES.get(options.expression, options.expression), with_definitions(scope, options.let)
    )
    samples = Steps(series, step, flow, progress).first
    with np.errstate(all="ignore"):  # what is undefined becomes NaN, and is counted
        if isinstance(parsed, Relation):
            name, sort, terms = options.name or "residual", parsed.left.sort, [parsed.left, parsed.right]
            values, sizes = _residual(samples, parsed)
        else:
            name, sort, terms = options.name or "expression", parsed.sort, [parsed]
            values, sizes = samples.stacked(samples.evaluate(parsed)), []
        defined = flow.valid & np.isfinite(values).all(axis=1)
        values[~defined] = np.nan
        numbers = {"read_as": str(parsed), "sort": sort, **_statistics(flow, values, defined, signed=sort == S)}
    notes = list(_notes(flow, terms, int(np.count_nonzero(flow.valid & ~defined))))
    return Result(numbers, {name: in_file_axes(flow, values, sort)}, {"terms": sizes} if sizes else {}, notes=notes)


def _residual(samples: Samples, equation: Relation) -> tuple[Array, list[dict[str, Any]]]:
    """Left minus right, and the size of each term, which says whether that is small."""
    residual, sizes = np.zeros((len(samples.flow), 1)), []
    for sign, term in [*_summands(equation.left, 1), *_summands(equation.right, -1)]:
        values = samples.stacked(samples.evaluate(term))
        residual = residual + sign * values
        known = values[samples.flow.valid & np.isfinite(values).all(axis=1)]
        if term.text != "0":
            sizes.append({"term": term.text, "rms": _rms(known) if len(known) else None})
    return residual, sizes


def _summands(term: Term, sign: int) -> list[tuple[int, Term]]:
    if term.head not in ("+", "-"):
        return [(sign, term)]
    return [*_summands(term.operands[0], sign), *_summands(term.operands[1], sign if term.head == "+" else -sign)]


def _statistics(flow: Flow, values: Array, defined: Array, *, signed: bool) -> dict[str, Any]:
    if not defined.any():
        raise InputError("the expression is defined at no valid sample")
    known = values[defined]
    sizes = np.linalg.norm(known, axis=1)
    numbers = {"min": float(known.min()), "mean": float(known.mean()), "max": float(known.max())} if signed else {}
    numbers |= {"rms": _rms(known), "median_abs": float(np.median(sizes)), "max_abs": float(sizes.max())}
    return {**numbers, "max_abs_at": flow.positions[defined][sizes.argmax()].tolist()}


def _rms(values: Array) -> float:
    return float(np.sqrt(np.mean(np.sum(values**2, axis=1))))


def _notes(flow: Flow, terms: list[Term], undefined: int) -> Iterator[str]:
    names = {name for term in terms for name in term.names()}
    if undefined:
        yield f"The value is NaN at {undefined} valid samples: a term is not defined there, or they have no gradient."
    if flow.axis:
        yield "The flow is axisymmetric: terms are 3D, and the third component runs around the axis."
    elif names & {"u", "velocity"} and flow.local_velocity.shape[1] > flow.dimension:
        yield "The flow crosses this plane: u is its part within the plane, and u_normal the rest."
    if (plane := flow.frame.axis_names) not in ("xy", "xyz"):
        which = f", which are the file's {' and '.join(plane)}" if plane else ""
        yield f"x, y and the indices 1, 2 follow the plane's own axes{which}."
    if "p" in names and flow.units.pressure not in (None, KINEMATIC):
        yield f"p is in {flow.units.pressure}, as stored: it has not been divided by the density."
