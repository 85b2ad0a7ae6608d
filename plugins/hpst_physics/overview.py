"""The default analysis: section 3.2 of the paper."""

import numpy as np

from hpst_desktop.plugin import Array, Flow, InputError, Result, divergence, vorticity
from hpst_physics import kinematics
from hpst_physics.bernoulli import bernoulli
from hpst_physics.options import PhysicsOptions


def run(flow: Flow, options: PhysicsOptions) -> Result:
    velocity, valid, units = flow.require("velocity"), flow.valid, flow.units
    if not valid.any():
        raise InputError(f"{flow.origin.source} has no valid vector")
    speed = flow.speed[valid]
    components = {name: values for name, values in zip("uvw", velocity.T, strict=False) if _counts(name, flow)}
    numbers = _moments({**components, "speed": flow.speed}, valid)
    stated = dict.fromkeys([*numbers, "speed", "threshold"], units.velocity)

    threshold = numbers["speed_mean"] + options.deviations * numbers["speed_std"]
    numbers |= {"threshold": threshold, "share_above_threshold": float(np.mean(speed > threshold))}
    fields = {"speed": flow.speed, "above_threshold": valid & (flow.speed > threshold)}
    shares = [{"speed": level, "share_above": float(np.mean(speed > level))} for level in options.levels]

    derived, notes = _gradient_fields(flow)
    rates = _gradient_numbers(derived)
    stated |= dict.fromkeys([*derived, *rates], units.rate)

    invariant, unit, remarks = bernoulli(flow, options.density)
    if invariant is not None and (known := valid & np.isfinite(invariant)).any():
        derived["bernoulli"] = invariant
        levels = _moments({"bernoulli": invariant}, known) | {"bernoulli_range": float(np.ptp(invariant[known]))}
        numbers |= levels
        stated |= dict.fromkeys(["bernoulli", *levels], unit)
    return Result(numbers | rates, fields | derived, {"fixed_thresholds": shares}, stated, notes + remarks)


def _counts(name: str, flow: Flow) -> bool:
    """All components count, but for the idle one across a plane."""
    crossed = flow.local_velocity.shape[1] == 3 or not flow.frame.axis_names
    return crossed or "xyz"["uvw".index(name)] in flow.frame.axis_names


def _moments(named: dict[str, Array], rows: Array) -> dict[str, float]:
    numbers = {}
    for name, values in named.items():
        kept = values[rows].astype(float)
        numbers[f"{name}_mean"] = float(kept.mean())
        numbers[f"{name}_std"] = float(kept.std(ddof=1)) if len(kept) > 1 else 0.0
    return numbers


def _gradient_fields(flow: Flow) -> tuple[dict[str, Array], list[str]]:
    gradient = flow.gradient()[:, : flow.dimension]
    fields = {"divergence": divergence(gradient), "vorticity": vorticity(gradient)}
    real, imaginary = kinematics.eigenvalues(gradient)
    fields |= {f"eigenvalue_{rank + 1}": values for rank, values in enumerate(real.T)}
    fields["eigenvalue_imaginary"] = imaginary
    notes = []
    if lacking := np.count_nonzero(flow.valid & np.isnan(fields["divergence"])):
        notes.append(f"{lacking} samples have no gradient (NaN): their neighbours are too few, or lie along a curve.")
    if flow.local_velocity.shape[1] > flow.dimension:
        notes.append("The flow crosses this plane, so its in-plane divergence need not be zero.")
    return fields, notes


def _gradient_numbers(fields: dict[str, Array]) -> dict[str, float]:
    known = np.isfinite(fields["divergence"])
    if not known.any():
        return {}
    spin = np.linalg.norm(fields["vorticity"].reshape(len(known), -1), axis=1)
    return {
        "divergence_mean_abs": float(np.abs(fields["divergence"][known]).mean()),
        "vorticity_mean_abs": float(spin[known].mean()),
        "vorticity_max_abs": float(spin[known].max()),
    }
