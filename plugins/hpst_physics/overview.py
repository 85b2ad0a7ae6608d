"""The default analysis: section 3.2 of the paper, and the usual invariants of the velocity gradient."""

import numpy as np

from hpst_desktop.plugin import Array, Flow, Result, divergence, vorticity
from hpst_physics import kinematics
from hpst_physics.bernoulli import bernoulli
from hpst_physics.naming import axes_of, size_unit, unit_of
from hpst_physics.options import PhysicsOptions
from hpst_physics.sampling import mean_of, ratio, require_vectors, rms_of, size_of


def run(flow: Flow, options: PhysicsOptions) -> Result:
    require_vectors(flow)
    velocity, valid, units = flow.require("velocity"), flow.valid, flow.units
    speed = flow.speed[valid]
    numbers = _moments({**{"uvw"[k]: velocity[:, k] for k in axes_of(flow)}, "speed": flow.speed}, flow)
    stated: dict[str, str | None] = dict.fromkeys([*numbers, "speed", "threshold"], units.velocity)

    threshold = numbers["speed_mean"] + options.deviations * numbers["speed_std"]
    numbers |= {"threshold": threshold, "share_above_threshold": float(np.mean(speed > threshold))}
    fields = {"speed": flow.speed, "above_threshold": valid & (flow.speed > threshold)}
    shares = [{"speed": level, "share_above": float(np.mean(speed > level))} for level in options.levels]
    if flow.weights.any():
        name, (factor, unit) = "volume" if flow.axis or flow.dimension == 3 else "area", size_unit(flow)
        numbers["share_above_threshold_weighted"] = mean_of(fields["above_threshold"], flow.weights)
        numbers[name], stated[name] = float(flow.weights.sum() * factor), unit

    derived = _gradient_fields(flow)
    rates = _gradient_numbers(flow, derived)
    stated |= dict.fromkeys([*derived, *rates], units.rate)
    stated |= dict.fromkeys(["q_criterion", "lambda_2"], unit_of(units, 0, -2))
    stated |= dict.fromkeys(["divergence_normalised", "divergence_relative"])

    invariant, remarks = bernoulli(flow, options.density)
    if invariant is not None and (known := valid & np.isfinite(invariant)).any():
        derived["bernoulli"] = invariant
        levels = _moments({"bernoulli": invariant}, flow) | {"bernoulli_range": float(np.ptp(invariant[known]))}
        numbers |= levels
        stated |= dict.fromkeys(["bernoulli", *levels], units.pressure)
    return Result(numbers | rates, fields | derived, {"fixed_thresholds": shares}, stated, _notes(flow) + remarks)


def _moments(named: dict[str, Array], flow: Flow) -> dict[str, float]:
    """By sample, as in the paper, and by area or volume."""
    by_sample, weighted = {}, {}
    for name, values in named.items():
        kept = values[flow.valid & np.isfinite(values)].astype(float)
        by_sample[f"{name}_mean"] = float(kept.mean())
        by_sample[f"{name}_std"] = float(kept.std(ddof=1)) if len(kept) > 1 else 0.0
        if flow.weights.any():
            weighted[f"{name}_mean_weighted"] = mean = mean_of(values, flow.weights)
            weighted[f"{name}_std_weighted"] = rms_of(values.astype(float) - mean, flow.weights)
    return by_sample | weighted


def _gradient_fields(flow: Flow) -> dict[str, Array]:
    gradient = flow.velocity_gradient
    real, imaginary = kinematics.eigenvalues(gradient)
    return {
        "divergence": divergence(gradient),
        "vorticity": vorticity(gradient[:, : flow.dimension, : flow.dimension]),
        "divergence_normalised": kinematics.normalised_divergence(gradient),
        "q_criterion": kinematics.q_criterion(gradient),
        "lambda_2": kinematics.lambda_2(gradient),
        "swirling_strength": imaginary,
        "strain_rate": kinematics.strain_rate(gradient),
        **{f"eigenvalue_{rank + 1}": values for rank, values in enumerate(real.T)},
        "eigenvalue_imaginary": imaginary,
    }


def _gradient_numbers(flow: Flow, fields: dict[str, Array]) -> dict[str, float]:
    known = np.isfinite(fields["divergence"])
    if not known.any():
        return {}
    spin, swelling = size_of(fields["vorticity"]), np.abs(fields["divergence"])
    return {
        "divergence_mean_abs": float(swelling[known].mean()),
        "divergence_mean_abs_weighted": mean_of(swelling, flow.weights),
        "divergence_relative": ratio(
            mean_of(swelling, flow.weights), mean_of(size_of(flow.velocity_gradient), flow.weights)
        ),
        "vorticity_mean_abs": float(spin[known].mean()),
        "vorticity_mean_abs_weighted": mean_of(spin, flow.weights),
        "vorticity_max_abs": float(spin[known].max()),
    }


def _notes(flow: Flow) -> list[str]:
    if flow.axis:
        return [*flow.gradient_notes, "The flow is axisymmetric: the invariants include the terms around the axis."]
    if flow.local_velocity.shape[1] > flow.dimension:
        return [*flow.gradient_notes, "The flow crosses this plane, so its in-plane divergence need not be zero."]
    return flow.gradient_notes
