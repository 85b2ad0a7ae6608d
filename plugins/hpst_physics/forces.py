"""The force of the fluid on a body."""

import numpy as np

from hpst_desktop.plugin import KINEMATIC, METRES, PASCALS, Array, Flow, Result
from hpst_physics.fluid import eddy_viscosity, inertia, molecular_viscosity, per_si_viscosity
from hpst_physics.naming import place
from hpst_physics.options import AuditOptions
from hpst_physics.sampling import mean_of, ratio, weights_of
from hpst_physics.surfaces import Surface, body_of, free_stream, frontal_size, net, speed_notes


def forces(flow: Flow, options: AuditOptions, stream: Array | None = None) -> Result:
    """Drag is along the stream, which by default is this step's inflow, and lift across it."""
    body = body_of(flow, options)
    if not body:
        return Result(notes=["No body is surrounded by the flow; --patch names a patch to take the force on."])
    if flow.pressure is None:
        return Result(notes=["There is no pressure, so no force; --pressure names the array."])
    (rho, notes), viscosity = inertia(flow, options.density), molecular_viscosity(flow, options)
    pressing = np.sum([np.nan_to_num(surface.pressure) @ surface.boundary.areas for surface in body], axis=0)
    rubbing = np.zeros(flow.dimension)
    if rho is None or viscosity is None:
        notes.append(
            f"The force is the pressure's alone; friction needs {'--density' if rho is None else '--viscosity'}."
        )
    else:
        rubbing = sum((_friction(surface, rho, viscosity, options) for surface in body), rubbing)
    pressing, rubbing = net(flow, pressing), net(flow, rubbing)

    stream = free_stream(flow) if stream is None else stream
    speed = float(np.linalg.norm(stream))
    along = stream / speed if speed else np.eye(flow.dimension)[0]
    total, (factor, unit) = pressing + rubbing, _force_unit(flow, options.density)
    parts = {"drag": total @ along, "drag_pressure": pressing @ along, "drag_viscous": rubbing @ along}
    parts["lift"] = total @ [-along[1], along[0]] if flow.dimension == 2 else np.linalg.norm(np.cross(total, along))
    newtons = place(flow, flow.frame.to_world(total[None])[0], "force_") | parts
    numbers: dict[str, float | str] = {"body": ", ".join(surface.name for surface in body)}
    numbers |= {name: float(value * factor) for name, value in newtons.items()}
    if rho is not None:
        power, scale = 1 if flow.dimension == 2 and not flow.axis else 2, flow.units.length_scale
        given = (options.reference_area if power == 2 else None) or (options.reference_length or 0) ** power
        size, speed = given * scale**power or frontal_size(body, along), options.reference_speed or speed
        notes += speed_notes(flow, options)
        dynamic = mean_of(rho, weights_of(flow)) * speed**2 / 2
        numbers |= {f"{name}_coefficient": ratio(float(parts[name]), dynamic * size) for name in ("drag", "lift")}
        numbers |= {
            "reference_speed": speed,
            "reference_length" if power == 1 else "reference_area": size / scale**power,
        }
    units = dict.fromkeys(newtons, unit) | {"reference_area": flow.units.length and f"{flow.units.length}2"}
    units |= {"reference_speed": flow.units.velocity, "reference_length": flow.units.length}
    return Result(numbers, units=units, notes=notes)


def _friction(surface: Surface, rho: Array, viscosity: Array, options: AuditOptions) -> Array:
    """−∫μ(∇u + ∇uᵀ)·n dA, with n out of the fluid."""
    flow, normals, count = surface.flow, surface.normals, surface.flow.dimension
    gradient = surface.beside(flow.velocity_gradient[:, :count, :count])
    eddy = surface.beside(eddy_viscosity(flow, options))
    if flow.location == "cells":
        # As finite-volume solvers do: from the first cell to the wall, which is at rest unless the file says otherwise.
        at_wall = 0 if surface.stored("velocity") is None else surface.velocity[:, :count]
        depths = np.einsum("fd,fd->f", surface.offsets, normals)[:, None]
        shear = (at_wall - surface.beside(flow.local_velocity[:, :count])) / depths
        shear -= np.einsum("fd,fd->f", shear, normals)[:, None] * normals
        gradient = shear[:, :, None] * normals[:, None]
        stored = surface.stored("nut")  # where a wall function keeps its stress
        eddy = np.zeros(len(normals)) if stored is None else stored * per_si_viscosity(flow)
    stress = (surface.beside(rho) * (surface.beside(viscosity) + eddy))[:, None, None] * (gradient + gradient.mT)
    return -np.einsum("fij,fj->i", np.nan_to_num(stress), surface.boundary.areas)


def _force_unit(flow: Flow, density: float | None) -> tuple[float, str | None]:
    """What turns the file's pressure times an area into the stated unit."""
    pressure, metres = flow.units.pressure, METRES.get(flow.units.coordinate or "")
    if not (pressure and metres):
        return 1.0, None
    per_depth = flow.dimension == 2 and not flow.axis
    area = metres ** (1 if per_depth else 2)
    if pressure == KINEMATIC and not density:
        return area, "m3/s2" if per_depth else "m4/s2"
    return area * (PASCALS.get(pressure) or density or 1), "N/m" if per_depth else "N"
