"""Apply what the user said about units, scale and orientation."""

from dataclasses import replace

import numpy as np

from hpst_desktop.data.flow import Flow
from hpst_desktop.data.mesh import Mesh
from hpst_desktop.data.read_options import ReadOptions
from hpst_desktop.data.units import METRES, standard_unit
from hpst_desktop.errors import InputError


def calibrate(flow: Flow, options: ReadOptions) -> Flow:
    if options.zeros == "missing" and flow.velocity is not None:
        flow = flow.masked(flow.speed == 0, "zero fill")
    flow = _with_stated_units(flow, options)
    physical = flow.units.metres_per_second is not None
    travelled, _, period = (flow.units.velocity or "").partition("/")
    if options.scale:
        in_pixels = travelled not in METRES
        flow = _stretched(flow, np.full(3, options.scale), np.full(3, options.scale if in_pixels else 1.0))
        travelled = "m" if in_pixels else travelled
        velocity_unit = f"{travelled}/{period or 'frame'}" if flow.units.velocity else None
        flow = replace(flow, units=replace(flow.units, length="m", velocity=velocity_unit, stated_scale=None))
    if options.pulse_delay and (physical or period == "s"):
        raise InputError(f"--pulse-delay is for displacements, but the velocity is already in {flow.units.velocity}")
    per_frame = flow.units.velocity is not None and period in ("", "frame")
    if delay := options.pulse_delay or (options.time_step if per_frame else None):
        flow = _stretched(flow, np.ones(3), np.full(3, 1 / delay))
        flow = replace(flow, units=replace(flow.units, velocity=f"{travelled}/s" if travelled else None))
    if options.flip_y:
        heights = flow.mesh.points[:, 1]
        mirror = np.array([1.0, -1.0, 1.0])
        flow = _stretched(flow, mirror, mirror, shift=float(heights.min() + heights.max()))
    if options.axisymmetric:
        if len(flow.frame.axis_names) != 2 or options.axisymmetric not in flow.frame.axis_names:
            raise InputError(f"--axisymmetric {options.axisymmetric} needs a 2D flow whose plane holds that axis")
        flow = replace(flow, axisymmetric=options.axisymmetric)
    return flow


def _with_stated_units(flow: Flow, options: ReadOptions) -> Flow:
    if not (options.length_unit or options.velocity_unit):
        return flow
    length, velocity = flow.units.length, flow.units.velocity
    if options.length_unit:
        length = standard_unit(options.length_unit)
        if length not in (*METRES, "px"):
            raise InputError(f"--length-unit must be one of {', '.join(METRES)} or px, not '{options.length_unit}'")
        velocity = velocity or ("px/frame" if length == "px" else "m/s")
    if options.velocity_unit:
        velocity = standard_unit(options.velocity_unit)
        if "/" not in (velocity or ""):
            raise InputError(f"--velocity-unit must be like m/s or px/frame, not '{options.velocity_unit}'")
    return replace(flow, units=replace(flow.units, length=length, velocity=velocity))


def _stretched(flow: Flow, positions: np.ndarray, velocity: np.ndarray, shift: float = 0.0) -> Flow:
    """Positions and velocity multiplied along each axis, and then y shifted."""
    return replace(
        flow,
        mesh=Mesh(flow.mesh.points * positions + [0, shift, 0], flow.mesh.cells),
        velocity=None if flow.velocity is None else flow.velocity * velocity[: flow.velocity.shape[1]],
        free_stream=flow.free_stream and tuple(velocity * flow.free_stream),
        patches={name: _stretched(patch, positions, velocity, shift) for name, patch in flow.patches.items()},
    )
