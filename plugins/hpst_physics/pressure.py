"""Pressure from velocity alone."""

from functools import partial

import numpy as np

from hpst_desktop.plugin import KINEMATIC, Array, Flow, InputError, Progress, Result, Series
from hpst_physics import momentum
from hpst_physics.fluid import inertia
from hpst_physics.guesses import without_guesses
from hpst_physics.motion import motion_at
from hpst_physics.naming import unit_of
from hpst_physics.noise import NOISY, noise_share
from hpst_physics.options import PressureOptions
from hpst_physics.potential import potential
from hpst_physics.sampling import mean_of, ratio, require_gradient, rms_of, weights_of
from hpst_physics.validate import repaired


def run(flow: Flow, series: Series, step: int, options: PressureOptions, progress: Progress) -> Result:
    viscosity = momentum.required_viscosity(flow, options)
    if options.mean:
        series = series.map(without_guesses)
        noisy = noise_share(flow) > NOISY  # spurious vectors would pass for Reynolds stresses
        motion, stresses = momentum.mean_motion(series.map(repaired) if noisy else series, progress)
    else:
        motion, stresses = motion_at(flow, series, step, options, progress, fit_noise=True), np.zeros(1)
    flow, notes = motion.flow, [*motion.notes, *momentum.assumptions(motion.flow, options)]
    require_gradient(flow)
    slope = momentum.friction(flow, viscosity) - momentum.acceleration(motion) - stresses
    rho, unit = _inertia(flow, options.density)
    estimate, pieces = potential(flow, rho[:, None] * slope, partial(progress.report, "Integrating"))
    if np.isnan(estimate).all():
        raise InputError(f"{flow.origin.source} has too few neighbouring vectors for second derivatives")

    weights = np.where(pieces >= 0, weights_of(flow) + 1e-12 * weights_of(flow).mean(), 0)
    stored = _stored_pressure(flow, rho, options.density)
    # The constant is free. The file's own pressure sets it where there is one, so that the two can be overlaid.
    target = np.zeros(len(flow)) if stored is None else stored
    gaps, counted = np.nan_to_num(target - estimate), weights * np.isfinite(target)
    constants = np.bincount(pieces + 1, counted * gaps) / np.bincount(pieces + 1, counted).clip(min=1e-300)
    estimate += constants[pieces + 1]
    numbers = {"pressure_min": float(np.nanmin(estimate)), "pressure_max": float(np.nanmax(estimate))}
    units = dict.fromkeys([*numbers, "pressure_estimate"], unit)
    if stored is not None:
        spread = rms_of(stored - mean_of(stored, weights), weights)
        numbers["pressure_error"] = ratio(rms_of(estimate - stored, weights), spread)
    notes.append(f"The constant is set by {'a mean of zero' if stored is None else 'the mean of the stored pressure'}.")
    if not options.density and (flow.density is None or flow.units.pressure == KINEMATIC):
        notes.append("The estimate is kinematic, p/ρ; --density gives the static pressure.")
    if (count := len(np.unique(pieces[pieces >= 0]))) > 1:
        notes.append(f"The valid samples form {count} separate pieces, each with a constant of its own.")
    return Result(numbers, {"pressure_estimate": estimate}, units=units, notes=notes)


def _inertia(flow: Flow, density: float | None) -> tuple[Array, str | None]:
    """What turns a squared velocity into the estimate, and the estimate's unit."""
    ones, speed = np.ones(len(flow)), flow.units.metres_per_second
    rho = density or (None if flow.units.pressure == KINEMATIC else flow.density)
    if rho is None:
        return (speed or 1) ** 2 * ones, KINEMATIC if speed else unit_of(flow.units, 2, -2)
    return (speed or 1) ** 2 * rho * ones, "Pa" if speed else None


def _stored_pressure(flow: Flow, rho: Array, density: float | None) -> Array | None:
    """The file's pressure in the estimate's unit, if there is one that can be put so."""
    theirs = inertia(flow, density)[0]
    if flow.pressure is None or theirs is None or not np.isfinite(flow.pressure[flow.valid]).any():
        return None
    return flow.pressure * (rho / theirs)
