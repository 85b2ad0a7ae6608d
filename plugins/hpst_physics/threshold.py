"""Where a field passes a threshold, and the connected regions that it does so in."""

import numpy as np
from scipy.sparse.csgraph import connected_components

from hpst_desktop.plugin import Array, Flow, InputError, Result
from hpst_physics import overview
from hpst_physics.naming import place, size_unit
from hpst_physics.neighbours import adjacency
from hpst_physics.options import PhysicsOptions, ThresholdOptions
from hpst_physics.sampling import mean_of, size_of, weights_of


def run(flow: Flow, options: ThresholdOptions) -> Result:
    field, unit = _field(flow, options.field)
    values = size_of(field) if field.ndim > 1 or options.absolute else field.astype(float)
    known, sign = flow.valid & np.isfinite(values), -1 if options.below else 1
    if not known.any():
        raise InputError(f"'{options.field}' has no valid value in {flow.origin.source}")
    level = _level(values[known], options)
    chosen = known & (sign * values > sign * level)
    regions = _regions(flow, chosen)

    side, (factor, extent) = "below" if options.below else "above", size_unit(flow)
    numbers = {
        "threshold": level,
        f"samples_{side}_threshold": int(chosen.sum()),
        f"share_{side}_threshold": float(chosen[known].mean()),
        f"share_{side}_threshold_weighted": mean_of(chosen, flow.weights * known),
        "region_count": int(regions.max()),
    }
    rows = []
    for region in range(1, min(regions.max(), options.regions) + 1):
        members = np.flatnonzero(regions == region)
        weights, peak = weights_of(flow)[members], members[np.argmax(sign * values[members])]
        centroid = np.average(flow.positions[members], axis=0, weights=weights if weights.any() else None)
        row = {"region": region, "samples": len(members), "size": float(flow.weights[members].sum() * factor)}
        rows.append(
            row | place(flow, centroid) | {"peak": float(values[peak])} | place(flow, flow.positions[peak], "peak_")
        )
    fields = {f"{side}_threshold": chosen, "region": regions}
    if options.field not in (*flow.stored_fields, *"uvw"):
        fields[options.field] = field
    units = {"threshold": unit, "peak": unit, "size": extent}
    units |= dict.fromkeys([*"xyz", "peak_x", "peak_y", "peak_z"], flow.units.length)
    return Result(numbers, fields, {"regions": rows}, units)


def _field(flow: Flow, name: str) -> tuple[Array, str | None]:
    units = flow.units
    if name in flow.field_names or flow.velocity is None:
        stated = {"speed": units.velocity, "velocity": units.velocity, "pressure": units.pressure}
        return flow.require(name), stated.get(name)
    if name in (components := dict(zip("uvw", flow.velocity.T, strict=False))):
        return components[name], units.velocity
    derived = overview.run(flow, PhysicsOptions(only=(name,)))
    return flow.with_fields(derived.fields).require(name), derived.units.get(name)


def _level(values: Array, options: ThresholdOptions) -> float:
    if sum(x is not None for x in (options.level, options.percentile, options.deviations)) > 1:
        raise InputError("give only one of --level, --percentile and --deviations")
    if options.level is not None:
        return options.level
    if options.percentile is not None:
        return float(np.percentile(values, options.percentile))
    deviations = 1.0 if options.deviations is None else options.deviations
    spread = deviations * values.std(ddof=1) if len(values) > 1 else 0
    return float(values.mean() + (-spread if options.below else spread))


def _regions(flow: Flow, chosen: Array) -> Array:
    """Each chosen sample's region, numbered from 1 by falling size, and 0 elsewhere."""
    labels = connected_components(adjacency(flow)[chosen][:, chosen], directed=False)[1]
    ranks = np.argsort(np.argsort(-np.bincount(labels, weights_of(flow)[chosen]), kind="stable"))
    regions = np.zeros(len(flow), np.int32)
    regions[chosen] = ranks[labels] + 1
    return regions
