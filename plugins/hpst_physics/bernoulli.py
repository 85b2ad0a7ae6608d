"""Bernoulli's invariant, in the unit of the file's pressure."""

import numpy as np

from hpst_desktop.plugin import KINEMATIC, PASCALS, Array, Flow


def bernoulli(flow: Flow, density: float | None) -> tuple[Array | None, str | None, list[str]]:
    """p + ρs²/2, or None where an input is lacking; its unit; and what the user should know of it."""
    if flow.pressure is None:
        return None, None, ["There is no pressure, so no Bernoulli invariant; --pressure names the array."]
    unit = flow.units.pressure
    kinetic = (flow.speed * ((flow.units.metres_per_second or 1) if unit else 1)) ** 2 / 2
    if unit == KINEMATIC:
        return flow.pressure + kinetic, unit, []
    rho = density or flow.density
    if rho is None and unit:
        return None, None, [f"The pressure is in {unit}, so Bernoulli's invariant needs --density."]
    notes = []
    if rho is None:
        rho, notes = (
            1.0,
            ["Bernoulli's invariant takes the density as 1; if the pressure is static, give --density."],
        )
    elif np.nanmax(rho) > 1.05 * np.nanmin(rho):
        notes = ["The density varies by over 5%, so Bernoulli's invariant is not expected to be constant."]
    return flow.pressure + rho * kinetic / PASCALS.get(unit or "", 1), unit, notes
