"""The theorems that `hpst prove` runs with no claim, and the named hypotheses that they rest on."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeVar

from hpst_desktop.plugin import InputError
from hpst_prover import axioms

T = TypeVar("T")

HYPOTHESES = {
    "incompressible": "div(u) = 0",
    "irrotational": "curl(u) = 0",
    "steady": "dt(u) = 0",
    "continuity": "dt(rho) + div(rho * u) = 0",
    # In these two, p is the pressure over the density.
    "euler": "dt(u) + grad(u) @ u = -grad(p)",
    "navier-stokes": "dt(u) + grad(u) @ u = -grad(p) + nu * lap(u)",
}


@dataclass(frozen=True)
class Theorem:
    claim: str
    given: tuple[str, ...] = ()
    dimension: int = 3


_VISCOUS = ("navier-stokes", "incompressible")
_FLUID_MECHANICS = {
    "vorticity-transport": Theorem("dt(curl(u)) + grad(curl(u)) @ u = grad(u) @ curl(u) + nu * lap(curl(u))", _VISCOUS),
    "vorticity-transport-2d": Theorem("dt(curl(u)) + dot(u, grad(curl(u))) = nu * lap(curl(u))", _VISCOUS, 2),
    "pressure-poisson": Theorem("lap(p) = -tr(grad(u) @ grad(u))", _VISCOUS),
    "bernoulli": Theorem("dot(u, grad(p + dot(u, u) / 2)) = 0", ("euler", "steady")),
    "kinetic-energy": Theorem(
        "dt(dot(u, u) / 2) + div((dot(u, u) / 2 + p) * u - 2 * nu * sym(grad(u)) @ u)"
        " = -2 * nu * ddot(sym(grad(u)), sym(grad(u)))",
        _VISCOUS,
    ),
    # The forms that stream-gnn gives the velocity.
    "stream-function": Theorem("div(u) = 0", ("u = curl(psi)",), 2),
    "vector-potential": Theorem("div(u) = 0", ("u = curl(w)",)),
}


def theorems() -> dict[str, Theorem]:
    return {name: Theorem(claim) for name, claim in axioms.THEOREMS.items()} | _FLUID_MECHANICS


def named(text: str, entries: Mapping[str, T], kind: str) -> T | None:
    """The entry that the text names, or None if the text is a formula."""
    name = re.sub(r"[\s_\N{EN DASH}]+", "-", text.strip().lower())
    if name not in entries and re.fullmatch(r"[a-z]{4}[a-z0-9-]{0,40}", name):
        raise InputError(
            f"'{text.strip()}' is no equation, and no {kind} has that name; there are: {', '.join(entries)}"
        )
    return entries.get(name)
