"""Bernoulli's invariant, in the unit of the file's pressure."""

from hpst_desktop.plugin import Array, Flow
from hpst_physics.fluid import inertia, varying_density


def bernoulli(flow: Flow, density: float | None) -> tuple[Array | None, list[str]]:
    """p + ρs²/2, or None where an input is lacking; and what the user should know of it."""
    if flow.pressure is None:
        return None, ["No array was taken as the pressure, so there is no Bernoulli invariant."]
    rho, notes = inertia(flow, density)
    if rho is None:
        return None, [f"The pressure is in {flow.units.pressure}, so Bernoulli's invariant needs a density."]
    if not density and varying_density(flow, 0.05) is not None:
        notes = ["The density varies by over 5%, so Bernoulli's invariant is not expected to be constant."]
    return flow.pressure + rho * flow.speed**2 / 2, notes
