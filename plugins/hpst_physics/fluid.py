"""Density and viscosity, from the options or the file, and how they turn velocity into pressure."""

import re
from dataclasses import replace

import numpy as np

from hpst_desktop.plugin import KINEMATIC, METRES, PASCALS, Array, Flow, parse_label
from hpst_physics.options import FluidOptions

# By the key of an array's name. Dynamic viscosities are divided by the density.
_MOLECULAR = {"nu": False, "laminarviscosity|svmulam|viscositymolecular|molecularviscosity|dynamicviscosity": True}
_EDDY = {"nut|nusgs": False, "eddyviscosity|turbulentviscosity|svmut|mut": True}
_MODELLED = "k|svk|nutilde|nutilda|turbulen.*energy.*|turbulentsanutilde"
_TOTAL_ENERGY = "energystagnationdensity"  # per unit volume, as CGNS names it


def inertia(flow: Flow, density: float | None) -> tuple[Array | None, list[str]]:
    """What turns a squared velocity into the file's pressure, for each sample; None if that needs a density.

    It is the density for a static pressure and 1 for a kinematic one, times any change of units.
    """
    unit, ones = flow.units.pressure, np.ones(len(flow))
    factor = (flow.units.metres_per_second or 1) ** 2 / PASCALS.get(unit, 1) if unit else 1.0
    if unit == KINEMATIC:
        return factor * ones, []
    if (rho := density or flow.density) is not None:
        return factor * rho * ones, []
    return (None, []) if unit else (ones, ["No density is given, so it is taken as 1, as for a kinematic pressure."])


def varying_density(flow: Flow, by: float = 1e-3) -> Array | None:
    known = np.empty(0) if flow.density is None else flow.density[flow.valid & np.isfinite(flow.density)]
    return flow.density if len(known) and known.max() > (1 + by) * known.min() > 0 else None


def with_gas_pressure(flow: Flow, gamma: float) -> Flow:
    """With an ideal gas's pressure, where a compressible solver stored only the variables that it conserves."""
    energy = next((x for name, x in flow.fields.items() if parse_label(name).key == _TOTAL_ENERGY), None)
    if flow.pressure is not None or flow.density is None or energy is None:
        return flow
    return replace(flow, pressure=(gamma - 1) * (energy - flow.density * flow.speed**2 / 2))


def molecular_viscosity(flow: Flow, options: FluidOptions) -> Array | None:
    """Kinematic, in the units of the flow's coordinates and velocity."""
    given = flow.viscosity if options.viscosity is None else options.viscosity
    values = _from_fields(flow, _MOLECULAR, options.density) if given is None else np.full(len(flow), given)
    return None if values is None else values * per_si_viscosity(flow)


def eddy_viscosity(flow: Flow, options: FluidOptions) -> Array:
    """Likewise, and zero where the file has none."""
    values = _from_fields(flow, _EDDY, options.density)
    return np.zeros(len(flow)) if values is None else np.nan_to_num(values) * per_si_viscosity(flow)


def turbulence_notes(flow: Flow, options: FluidOptions) -> list[str]:
    if eddy_viscosity(flow, options).any():
        return ["The file's eddy viscosity is added to the molecular one."]
    if any(re.fullmatch(_MODELLED, parse_label(name).key) for name in flow.fields):
        return ["This looks like a result with a turbulence model, whose stresses are left out: it has no usable nut."]
    return []


def per_si_viscosity(flow: Flow) -> float:
    """1 m²/s in the flow's own units, or 1 if those are not physical."""
    speed, length = flow.units.metres_per_second, METRES.get(flow.units.coordinate or "")
    return 1 / (speed * length) if speed and length else 1.0


def _from_fields(flow: Flow, patterns: dict[str, bool], density: float | None) -> Array | None:
    rho = density or flow.density
    for pattern, dynamic in patterns.items():
        for name, values in flow.fields.items():
            if values.ndim == 1 and re.fullmatch(pattern, parse_label(name).key) and not (dynamic and rho is None):
                return values.astype(float) / (rho if dynamic else 1)
    return None
