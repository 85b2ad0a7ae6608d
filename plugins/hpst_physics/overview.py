"""The default analysis: section 3.2 of the paper, and the usual invariants of the velocity gradient."""

from collections.abc import Sequence

import numpy as np

from hpst_desktop.plugin import Array, Flow, Result, in_chunks, unknown
from hpst_physics.bernoulli import bernoulli
from hpst_physics.kinematics import invariant_names, invariants
from hpst_physics.naming import axes_of, size_unit, unit_of
from hpst_physics.options import PhysicsOptions
from hpst_physics.sampling import mean_of, ratio, require_vectors, rms_of, size_of


def run(flow: Flow, options: PhysicsOptions) -> Result:
    require_vectors(flow)
    speed, units = flow.speed[flow.valid], flow.units
    threshold = float(speed.mean() + options.deviations * _deviation(speed))
    invariant, remarks = bernoulli(flow, options.density)
    energy = {"bernoulli": invariant} if invariant is not None and (flow.valid & np.isfinite(invariant)).any() else {}
    fields = {"speed": flow.speed, "above_threshold": flow.valid & (flow.speed > threshold)}
    rates = invariant_names(3 if flow.axis else flow.dimension)
    for name in set(options.only) - {*fields, *rates, *energy}:
        raise unknown("field", name, {*flow.field_names, *fields, *rates, *energy})
    fields |= _invariants(flow, [name for name in rates if name in (options.only or rates)]) | energy

    stated = dict.fromkeys(rates, units.rate) | dict.fromkeys(energy, units.pressure) | {"speed": units.velocity}
    stated |= dict.fromkeys(["q_criterion", "lambda_2"], unit_of(units, 0, -2)) | {"divergence_normalised": None}
    if options.only:
        return Result(fields={name: fields[name] for name in options.only}, units=stated)
    numbers, their_units = _statistics(flow, fields, threshold)
    shares = [{"speed": level, "share_above": float(np.mean(speed > level))} for level in options.levels]
    return Result(numbers, fields, {"fixed_thresholds": shares}, stated | their_units, _notes(flow) + remarks)


def _invariants(flow: Flow, names: Sequence[str]) -> dict[str, Array]:
    """In pieces that fit the processor's cache."""
    if not names:
        return {}
    gradient, dimension = flow.velocity_gradient, flow.dimension
    pieces = in_chunks(lambda rows: invariants(gradient[rows], dimension, names), len(flow))
    return {name: np.concatenate([piece.pop(name) for piece in pieces]) for name in names}


def _statistics(
    flow: Flow, fields: dict[str, Array], threshold: float
) -> tuple[dict[str, float], dict[str, str | None]]:
    """The numbers, and their units."""
    velocity, above, units = flow.require("velocity"), fields["above_threshold"], flow.units
    numbers = _moments({**{"uvw"[k]: velocity[:, k] for k in axes_of(flow)}, "speed": flow.speed}, flow)
    stated: dict[str, str | None] = dict.fromkeys([*numbers, "threshold"], units.velocity)
    numbers |= {"threshold": threshold, "share_above_threshold": float(above[flow.valid].mean())}
    if flow.weights.any():
        name, (factor, unit) = "volume" if flow.axis or flow.dimension == 3 else "area", size_unit(flow)
        numbers["share_above_threshold_weighted"] = mean_of(above, flow.weights)
        numbers[name], stated[name] = float(flow.weights.sum() * factor), unit
    if (energy := fields.get("bernoulli")) is not None:
        levels = _moments({"bernoulli": energy}, flow) | {"bernoulli_range": float(np.ptp(_known(energy, flow)))}
        numbers |= levels
        stated |= dict.fromkeys(levels, units.pressure)
    rates = _gradient_numbers(flow, fields)
    return numbers | rates, stated | dict.fromkeys(rates, units.rate) | {"divergence_relative": None}


def _moments(named: dict[str, Array], flow: Flow) -> dict[str, float]:
    """By sample, as in the paper, and by area or volume."""
    by_sample, weighted = {}, {}
    for name, stored in named.items():
        kept = _known(values := np.ascontiguousarray(stored, float), flow)
        by_sample[f"{name}_mean"], by_sample[f"{name}_std"] = float(kept.mean()), _deviation(kept)
        if flow.weights.any():
            weighted[f"{name}_mean_weighted"] = mean = mean_of(values, flow.weights)
            weighted[f"{name}_std_weighted"] = rms_of(values - mean, flow.weights)
    return by_sample | weighted


def _known(values: Array, flow: Flow) -> Array:
    known = flow.valid & np.isfinite(values)
    return values if known.all() else values[known]


def _deviation(values: Array) -> float:
    return float(values.std(ddof=1)) if len(values) > 1 else 0.0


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
