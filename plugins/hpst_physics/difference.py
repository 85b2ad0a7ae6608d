"""One source less another, on the first one's samples."""

from dataclasses import replace
from typing import Any

import numpy as np

from hpst_desktop.plugin import KINEMATIC, METRES, PASCALS, Array, Flow, InputError, Result, read_series, three_wide
from hpst_physics.interpolation import Interpolator
from hpst_physics.motion import given_model
from hpst_physics.naming import axes_of
from hpst_physics.options import DifferenceOptions
from hpst_physics.sampling import mean_of, ratio, require_vectors, rms_of, size_of, weights_of


def run(flow: Flow, options: DifferenceOptions) -> Result:
    require_vectors(flow)
    other = _other(flow, options)
    require_vectors(other)
    points, notes = _points_in(other, flow, options.shift)
    ours, theirs = flow.units.metres_per_second, other.units.metres_per_second
    if not (ours and theirs) and flow.units.velocity != other.units.velocity:
        notes.append(
            "The two sources are taken to be in the same units; --velocity-unit and --against-option state them."
        )
    both = flow.pressure is not None and other.pressure is not None
    found, width = _at(other, points, pressure=both), other.require("velocity").shape[1]
    velocity = three_wide(found[:, :width]) * (theirs / ours if ours and theirs else 1)
    # A component that one of them did not measure is no error.
    axes = [k for k in axes_of(flow) if k in axes_of(other)]
    difference = np.zeros(flow.require("velocity").shape)
    difference[:, axes] = flow.require("velocity")[:, axes] - velocity[:, axes]
    common = flow.valid & np.isfinite(difference).all(axis=1)
    if not common.any():
        bounds = " and ".join(
            f"{x.positions.min(axis=0).round(4)} to {x.positions.max(axis=0).round(4)}" for x in (flow, other)
        )
        raise InputError(f"the sources do not overlap: they span {bounds}; see --shift and --against-option")
    difference[~common] = np.nan

    weights, miss = weights_of(flow) * common, size_of(difference)
    weights = weights if weights.any() else common.astype(float)
    norms = {
        "error_mean": mean_of(miss, weights),
        "error_rms": rms_of(miss, weights),
        "error_max": float(miss[common].max()),
    }
    norms |= {f"{'uvw'[k]}_bias": mean_of(difference[:, k], weights) for k in axes}
    fields = {"velocity_difference": difference, "error": miss}
    units = dict.fromkeys([*norms, *fields], flow.units.velocity)
    numbers = {"compared": int(common.sum()), "overlap": float(common[flow.valid].mean()), **norms}
    numbers["error_relative"] = ratio(norms["error_rms"], rms_of(velocity[:, axes], weights))

    if both:
        if factor := _pressure_factor(flow, other):
            change = np.where(common, flow.require("pressure") - factor * found[:, width], np.nan)
            numbers["pressure_offset"] = mean_of(change, weights)
            fields["pressure_difference"] = change - numbers["pressure_offset"]
            numbers["pressure_error_rms"] = rms_of(fields["pressure_difference"], weights)
            units |= dict.fromkeys(
                ["pressure_offset", "pressure_difference", "pressure_error_rms"], flow.units.pressure
            )
        else:
            notes.append("One pressure is kinematic and the other static, so they are not compared.")
    return Result(numbers, fields, units=units, notes=notes)


def _other(flow: Flow, options: DifferenceOptions) -> Flow:
    against: Any = options.against
    if against is None:
        raise InputError("a difference needs a second source; give it with --against")
    if (model := given_model(against)) is not None:
        return model.predict(replace(flow, pressure=None))
    given = (item.lstrip("-").partition("=") for item in options.against_option)
    series = read_series(against, **{name.replace("-", "_"): value or "yes" for name, _, value in given})
    if options.against_step is None and series.timed and flow.time is not None:
        return series[int(np.abs(np.array(series.times) - flow.time).argmin())]
    if options.against_step is None and not series.timed and flow.time in series.times:  # both are only numbered
        return series[series.times.index(flow.time)]
    return series[-1 if options.against_step is None else options.against_step]


def _points_in(other: Flow, flow: Flow, shift: tuple[float, ...]) -> tuple[Array, list[str]]:
    """Our samples in the other's coordinates."""
    if len(shift) not in (0, 2, 3):
        raise InputError("--shift needs two or three numbers, as x,y or x,y,z")
    if other.dimension < flow.dimension:
        raise InputError("a volume cannot be compared at its own samples with a plane; swap the two sources")
    if other.dimension == 2 and abs(other.frame.normal @ flow.frame.normal) < 0.999:
        raise InputError("the two sources lie in planes that are not parallel")
    ours, theirs = METRES.get(flow.units.length or ""), METRES.get(other.units.length or "")
    positions = (flow.positions - np.pad(shift, (0, 3 - len(shift)))) * (ours / theirs if ours and theirs else 1)
    notes = []
    if flow.time is not None and other.time is not None and not np.isclose(flow.time, other.time, atol=0):
        notes.append(f"This step is at time {flow.time:g}, and the other at {other.time:g}.")
    return other.to_coordinates(positions), notes


def _at(other: Flow, points: Array, *, pressure: bool) -> Array:
    """The other's velocity at the points, and in one more column its pressure."""
    fields = [other.require(name) for name in ("velocity", "pressure")[: 1 + pressure]]
    if np.array_equal(points, other.coordinates):
        return np.where(other.valid[:, None], np.column_stack(fields), np.nan)
    return Interpolator(other, *fields)(points)


def _pressure_factor(flow: Flow, other: Flow) -> float | None:
    ours, theirs = flow.units.pressure, other.units.pressure
    if ours and theirs and (ours == KINEMATIC) != (theirs == KINEMATIC):
        return None
    return PASCALS[theirs] / PASCALS[ours] if ours in PASCALS and theirs in PASCALS else 1.0
