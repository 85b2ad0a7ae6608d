"""What goes in and comes out of a flow, and what it does to a body."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from hpst_desktop.plugin import Array, Curve, Flow, InputError, Progress, Result, Series
from hpst_physics.fluid import inertia, varying_density, with_gas_pressure
from hpst_physics.forces import forces
from hpst_physics.naming import unit_of
from hpst_physics.neighbours import without_gaps
from hpst_physics.options import AuditOptions
from hpst_physics.sampling import mean_of, ratio, require_vectors, size_of
from hpst_physics.series.steps import durations, each_step
from hpst_physics.surfaces import Surface, free_stream, surfaces_of


@dataclass(frozen=True, eq=False)
class Crossing:
    """What passes out through each face of a boundary."""

    surface: Surface
    volume: Array
    conserved: Array  # mass where the density varies, and else volume
    total_pressure: Array


def run(flow: Flow, series: Series, step: int, options: AuditOptions, progress: Progress) -> Result:
    """It takes `step` to show that its result belongs to one, though `--history` reads them all."""
    require_vectors(flow)
    given = flow
    flow = without_gaps(with_gas_pressure(flow, options.gamma), 1)  # or a missing vector would count as a wall
    if not (surfaces := surfaces_of(flow)):
        raise InputError(f"an audit needs a mesh or a grid to have boundaries, but {flow.origin.source} has no cells")
    rho, (heads, notes) = varying_density(flow), _total_pressures(flow, surfaces, options)
    crossings = {}
    for name, surface in surfaces.items():
        volume, stored = surface.outflow, surface.stored("density")
        conserved = volume if rho is None else volume * (surface.beside(rho) if stored is None else stored)
        crossings[name] = Crossing(surface, volume, conserved, heads[name])
    through = np.concatenate([crossing.conserved for crossing in crossings.values()])
    head = np.concatenate([crossing.total_pressure for crossing in crossings.values()])
    entering, leaving = np.fmax(-through, 0), np.fmax(through, 0)
    inflow, outflow = float(entering.sum()), float(leaving.sum())
    numbers = {"inflow": inflow, "outflow": outflow, "net_flux": outflow - inflow}
    numbers["imbalance"] = ratio(outflow - inflow, max(inflow, outflow))
    if not np.isnan(loss := mean_of(head, entering) - mean_of(head, leaving)):
        numbers["total_pressure_loss"] = loss

    if given.pressure is None and flow.pressure is not None:
        notes.insert(0, "The file has no pressure, so that of an ideal gas is taken from its total energy.")
    if gaps := np.count_nonzero(flow.valid & ~given.valid):
        notes.append(f"{gaps} missing vectors are filled with the mean of their neighbours.")

    power = 3 if flow.axis else flow.dimension
    volume_unit = unit_of(flow.units, power, -1)
    mass_unit = {"m3/s": "kg/s", "m2/s": "kg/(m s)"}.get(volume_unit or "")
    units = dict.fromkeys(["inflow", "outflow", "net_flux"], volume_unit if rho is None else mass_unit)
    units |= {"volume_flux": volume_unit, "mass_flux": mass_unit, "area": unit_of(flow.units, power - 1, 0)}
    units |= dict.fromkeys(["total_pressure", "total_pressure_loss"], flow.units.pressure)
    body = forces(flow, options)
    history = _history(series, options, free_stream(flow), progress) if options.history and body.numbers else Result()
    return Result(
        {**numbers, **body.numbers, **history.numbers},
        tables={"patches": [_row(name, crossing, rho is not None) for name, crossing in crossings.items()]},
        units={**units, **body.units},
        notes=list(dict.fromkeys([*_flux_notes(flow, surfaces, through), *notes, *body.notes])),
        curves=history.curves,
    )


def _row(name: str, crossing: Crossing, of_mass: bool) -> dict[str, Any]:
    areas = crossing.surface.boundary.sizes
    # The flux through a wall is rounding or an error, and so no weight.
    weights = areas if crossing.surface.sealed else np.abs(crossing.conserved)
    row = {"patch": name, "area": float(areas.sum()), "volume_flux": float(np.nansum(crossing.volume))}
    row |= {"mass_flux": float(np.nansum(crossing.conserved))} if of_mass else {}
    return row | {"total_pressure": mean_of(crossing.total_pressure, weights)}


def _flux_notes(flow: Flow, surfaces: dict[str, Surface], through: Array) -> list[str]:
    notes = ["Fluxes count outwards" + ("." if varying_density(flow) is None else ", and the balance is that of mass.")]
    if flow.axis:
        notes.append("The flow is axisymmetric, and areas are those of the full turn.")
    if lacking := [name for name, surface in surfaces.items() if surface.extrapolated and not surface.impermeable]:
        notes.append(
            f"The fluxes through {', '.join(lacking)} are extrapolated from cell values. The solver conserved face "
            "fluxes, which the file does not hold, so part of the imbalance is not the solver's."
        )
    elif flow.location == "cells":
        notes.append(
            "Fluxes use the velocity on the boundary faces, which at an outlet is the cell value. The solver conserved "
            "face fluxes, which differ slightly, so a small imbalance is not the solver's."
        )
    if blind := np.count_nonzero(np.isnan(through)):
        notes.append(
            f"{blind} boundary faces lie beside invalid vectors and are left out, so the balance is not closed."
        )
    return notes


def _total_pressures(
    flow: Flow, surfaces: dict[str, Surface], options: AuditOptions
) -> tuple[dict[str, Array], list[str]]:
    rho, notes = inertia(flow, options.density)
    if flow.pressure is None or rho is None:
        need = "the pressure; --pressure names the array" if flow.pressure is None else "--density"
        blank = {name: np.full(len(surface.normals), np.nan) for name, surface in surfaces.items()}
        return blank, [f"The total pressure needs {need}."]
    gas, exponent, heads = _is_compressible_gas(flow), options.gamma / (options.gamma - 1), {}
    for name, surface in surfaces.items():
        static, dynamic = surface.pressure, surface.beside(rho) * size_of(surface.velocity) ** 2 / 2
        heads[name] = static * (1 + dynamic / (exponent * np.abs(static))) ** exponent if gas else static + dynamic
    return heads, notes + (["The total pressure is the isentropic one of an ideal gas; see --gamma."] if gas else [])


def _is_compressible_gas(flow: Flow) -> bool:
    """The pressure is absolute, and the density follows it."""
    rho = varying_density(flow, 0.05)
    if rho is None or flow.pressure is None:
        return False
    pressure = flow.pressure[flow.valid]
    return bool(pressure.max() > 1.05 * pressure.min() > 0 and np.corrcoef(pressure, rho[flow.valid])[0, 1] > 0.5)


def _history(series: Series, options: AuditOptions, stream: Array, progress: Progress) -> Result:
    if len(series) < 2:
        raise InputError("--history needs a series, but there is one step")
    flows = (with_gas_pressure(flow, options.gamma) for flow in each_step(series, range(len(series)), progress))
    rows = [forces(flow, options, stream).numbers for flow in flows]
    suffix, times = "_coefficient" if "drag_coefficient" in rows[-1] else "", np.array(series.times)
    lines = {name: np.array([row.get(name, np.nan) for row in rows]) for name in (f"drag{suffix}", f"lift{suffix}")}
    numbers = {f"{name}_mean": mean_of(values, durations(times)) for name, values in lines.items()}
    numbers |= {f"{name}_amplitude": float(np.nanmax(x) - np.nanmin(x)) / 2 for name, x in lines.items()}
    return Result(numbers, curves={"forces": Curve(times, lines, "time" if series.timed else "step")})
