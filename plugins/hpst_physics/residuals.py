"""How well a flow satisfies its equations, and the viscosity with which it does so best."""

from dataclasses import replace

import numpy as np

from hpst_desktop.plugin import Array, Flow, Progress, Result, Series, divergence
from hpst_physics import momentum
from hpst_physics.fluid import eddy_viscosity, inertia, molecular_viscosity, per_si_viscosity, varying_density
from hpst_physics.motion import motion_at
from hpst_physics.naming import unit_of
from hpst_physics.neighbours import blurred
from hpst_physics.options import MotionOptions
from hpst_physics.rates import Motion
from hpst_physics.sampling import mean_of, ratio, require_gradient, rms_of, size_of, weights_of
from hpst_physics.series.steps import vectors_of

_SWEEPS = 8  # of blurring; both sides of an equation stay equal under it, and their noise falls
_ENOUGH = 100_000  # samples, for one number
_LEAST_EXPLAINED = 0.3  # of the left side's mean square; a viscosity that explains less is a fit to noise


def run(flow: Flow, series: Series, step: int, options: MotionOptions, progress: Progress) -> Result:
    # A model fitted to noise would hide the data's own residuals, and its smoothing would pass for viscosity.
    motion = motion_at(flow, series, step, options, progress, fit_noise=False)
    flow, notes = motion.flow, [*motion.notes, *momentum.assumptions(motion.flow, options)]
    require_gradient(flow)
    inertial = momentum.acceleration(motion) - momentum.friction(flow, eddy_viscosity(flow, options))
    pushing, remarks = _pressure_term(flow, options)
    laplacian = momentum.laplacian(flow)
    # Each equation reads A = nu B. With a varying density, the pressure's term has a curl too.
    driving = inertial if pushing is None or varying_density(flow) is None else inertial + pushing
    equations = {"vorticity": (momentum.curl(flow, driving), momentum.curl(flow, laplacian))}
    if pushing is not None:
        equations = {"momentum": (inertial + pushing, laplacian), **equations}
    if motion.record is not None:
        equations = {"vorticity": _mean_vorticity_equation(motion.record, progress)}
    fits = {name: _best_factor(flow, *sides) for name, sides in equations.items()}
    best = next((value for value in fits.values() if value > 0), np.nan)

    viscosity = molecular_viscosity(flow, options)
    if viscosity is None:
        viscosity = np.full(len(flow), best if best > 0 else 0.0)
        notes.append("The residuals use the viscosity that fits best, or 0 if none does; --viscosity gives another.")
    if not best > 0:
        notes.append("No viscosity fits: friction is too weak to be seen here, or the flow is not resolved.")
    viscous = momentum.friction(flow, viscosity)
    fields = {"continuity_residual": _continuity(motion)}
    fields["vorticity_residual"] = momentum.curl(flow, driving - viscous)
    convective = momentum.acceleration(Motion(flow))
    scales = {
        "continuity": size_of(flow.velocity_gradient),
        "vorticity": size_of(momentum.curl(flow, convective)) + size_of(momentum.curl(flow, viscous)),
        "momentum": size_of(convective) + size_of(viscous),
    }
    if pushing is not None:
        width = flow.require("velocity").shape[1]
        fields["momentum_residual"] = flow.frame.to_world(inertial + pushing - viscous)[:, :width]

    numbers = {"viscosity": best / per_si_viscosity(flow)}
    numbers |= {f"viscosity_from_{name}": value / per_si_viscosity(flow) for name, value in fits.items()}
    units = dict.fromkeys(numbers, "m2/s" if flow.units.metres_per_second else unit_of(flow.units, 2, -1))
    for name, powers in {"continuity": (0, -1), "momentum": (1, -2), "vorticity": (0, -2)}.items():
        if (residual := fields.get(f"{name}_residual")) is not None:
            weights = weights_of(flow) * np.isfinite(size_of(residual))
            numbers[f"{name}_rms"] = rms_of(residual, weights)
            numbers[f"{name}_relative"] = ratio(mean_of(size_of(residual), weights), mean_of(scales[name], weights))
            units |= dict.fromkeys([f"{name}_rms", f"{name}_residual"], unit_of(flow.units, *powers))
    return Result(numbers, fields, units=units, notes=notes + remarks)


def _mean_vorticity_equation(record: Series, progress: Progress) -> tuple[Array, Array]:
    """Averaged over time, it holds far less noise than at one step."""
    mean, stresses = momentum.mean_motion(record, progress)
    rate = (vectors_of(record[-1]) - vectors_of(record[0])) / np.ptp(record.times)
    inertial = momentum.acceleration(replace(mean, rate=rate)) + stresses
    return momentum.curl(mean.flow, inertial), momentum.curl(mean.flow, momentum.laplacian(mean.flow))


def _continuity(motion: Motion) -> Array:
    """∇·u, and where the density varies, (∂ρ/∂t + ∇·ρu) / ρ."""
    flow = motion.flow
    swelling = divergence(flow.velocity_gradient) if motion.divergence is None else motion.divergence
    if (rho := varying_density(flow)) is None:
        return swelling
    carried = np.einsum("nd,nd->n", flow.local_velocity[:, : flow.dimension], flow.gradient(rho))
    stored = 0 if motion.density_rate is None else motion.density_rate * (flow.units.period or 1)
    return swelling + (carried + stored) / rho


def _pressure_term(flow: Flow, options: MotionOptions) -> tuple[Array | None, list[str]]:
    """∇p/ρ, or why there is none."""
    if flow.pressure is None:
        return None, ["There is no pressure, so no momentum residual; --pressure names the array."]
    rho, notes = inertia(flow, options.density)
    if rho is None:
        return None, [f"The pressure is in {flow.units.pressure}, so the momentum residual needs --density."]
    return flow.gradient(flow.pressure) / rho[:, None], notes


def _best_factor(flow: Flow, left: Array, right: Array) -> float:
    """nu in left = nu right, under a Cauchy loss: places where the mesh is too coarse would bias least squares.

    NaN if none fits.
    """
    sides = blurred(flow, np.column_stack([left, right]), _SWEEPS)
    known = np.flatnonzero(np.isfinite(size_of(sides)))
    known = known if len(known) <= _ENOUGH else np.random.default_rng(0).choice(known, _ENOUGH)
    (left, right), weights = np.split(sides[known], 2, axis=1), weights_of(flow)[known]
    products, squares, trust = np.einsum("ni,ni->n", left, right), size_of(right) ** 2, weights
    if not weights @ squares:
        return np.nan
    for _ in range(30):
        factor = float(trust @ products / (trust @ squares))
        misses = size_of(left - factor * right)
        if not (typical := np.average(misses, weights=weights * np.sqrt(squares))):
            break
        trust = weights / (1 + (2 * misses / typical) ** 2)
    explained = 1 - ratio(trust @ misses**2, trust @ size_of(left) ** 2)
    return factor if factor > 0 and explained > _LEAST_EXPLAINED else np.nan
