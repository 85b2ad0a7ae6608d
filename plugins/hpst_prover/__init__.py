"""Decide identities of vector calculus, and evaluate their terms on a flow."""

from dataclasses import dataclass

from hpst_desktop.plugin import Analysis, Tool, hookimpl, option


@dataclass(frozen=True)
class ProveOptions:
    claim: str | None = option(
        None,
        "An equation, such as 'curl(curl(u)) = grad(div(u)) - lap(u)', or a theorem's name. With none, all theorems.",
        positional=True,
    )
    given: tuple[str, ...] = option(
        (), "A hypothesis, such as 'div(u) = 0', 'rho > 0' or navier-stokes. May be repeated.", repeated=True
    )
    declare: tuple[str, ...] = option(
        (), "Variables, such as 'q, s: vector', 'k: constant' or 'S: symmetric matrix'. May be repeated.", repeated=True
    )
    let: tuple[str, ...] = option((), "A definition, such as 'omega = curl(u)'. May be repeated.", repeated=True)
    dim: int = option(3, "The dimension of space.", minimum=2, maximum=3)
    seconds: float = option(10.0, "The time after which the search gives up.", above=0, maximum=86_400)
    certificate: str | None = option(None, "Save the evidence to this JSON file.", names="output")
    check: str | None = option(None, "Verify this saved certificate, in place of a claim.", names="file")


@dataclass(frozen=True)
class ExpressionOptions:
    expression: str | None = option(
        None, "A term such as 'norm(curl(u))', or an equation such as 'div(u) = 0', which gives its residual."
    )
    let: tuple[str, ...] = option((), "A definition, such as 'nu = 0.01'. May be repeated.", repeated=True)
    name: str | None = option(None, "The new field's name. By default, expression or residual.")


@hookimpl
def hpst_tools() -> list[Tool]:
    summary = "Decide an identity of vector calculus, with a proof or a counterexample."
    return [Tool("prove", summary, "hpst_prover.tool:run", options=ProveOptions)]


@hookimpl
def hpst_analyses() -> list[Analysis]:
    summary = "A field calculator: any term of the prover's language, or the residual of an equation."
    return [Analysis("expression", summary, "hpst_prover.calculator.analysis:run", options=ExpressionOptions)]
