"""Vortices: found at the peaks of swirling strength, and measured by the circulation on circles around them."""

from dataclasses import dataclass

import numpy as np

from hpst_desktop.plugin import Array, Flow, Result, three_wide, vorticity
from hpst_physics.interpolation import Interpolator
from hpst_physics.kinematics import eigenvalues
from hpst_physics.naming import place, unit_of
from hpst_physics.options import VortexOptions
from hpst_physics.peaks import basins
from hpst_physics.sampling import blurred, noise_share, require_gradient, size_of, weights_of

_ANGLES = np.arange(32) * np.pi / 16
_RADII = np.linspace(0.1, 5, 50)  # over the rough radius of the core
_LEAST_SWIRL = 0.1  # swirling strength over half the vorticity: 1 in solid rotation, and 0 in a shear layer


@dataclass(frozen=True)
class Vortex:
    members: Array
    centre: Array
    axis: Array
    radius: float
    circulation: float


def run(flow: Flow, options: VortexOptions) -> Result:
    require_gradient(flow)
    dimension, weights = flow.dimension, weights_of(flow)
    gradient = flow.velocity_gradient[:, :dimension, :dimension]
    gradient = blurred(flow, gradient, min(round(200 * noise_share(flow)), 20))
    swirl, spin = np.nan_to_num(eigenvalues(gradient)[1]), vorticity(gradient)
    spin = np.nan_to_num(spin if dimension == 3 else np.outer(spin, [0, 0, 1]))
    rounding = 1e-6 * flow.top_speed / np.ptp(flow.coordinates, axis=0).max()
    swirl[(swirl < _LEAST_SWIRL * size_of(spin) / 2) | (swirl < rounding) | (weights == 0)] = 0
    a, b = flow.links.T
    labels = basins(swirl, flow.links[np.einsum("ei,ei->e", spin[a], spin[b]) > 0])

    strengths = np.bincount(labels + 1, swirl * weights)[1:] * (np.bincount(labels + 1)[1:] > 2**dimension)
    velocity, found = Interpolator(flow, flow.local_velocity[:, :dimension]), list[Vortex]()
    for label in np.argsort(-strengths)[: min(4 * options.most, np.count_nonzero(strengths))]:
        vortex = _measure(flow, np.flatnonzero(labels == label), swirl, spin, velocity)
        if vortex and not any(_repeats(vortex, other) for other in found):
            found.append(vortex)
    found.sort(key=lambda vortex: -abs(vortex.circulation))
    kept = [v for v in found if abs(v.circulation) >= options.weakest * abs(found[0].circulation)][: options.most]

    numbered = np.zeros(len(flow), np.int32)
    for number, vortex in enumerate(kept, 1):
        numbered[vortex.members] = number
    units = {"circulation": unit_of(flow.units, 2, -1), "core_radius": flow.units.length}
    rows = [{"vortex": number, **_row(flow, vortex)} for number, vortex in enumerate(kept, 1)]
    return Result({"vortex_count": len(kept)}, {"vortex": numbered}, {"vortices": rows}, units, flow.gradient_notes)


def _measure(flow: Flow, members: Array, swirl: Array, spin: Array, velocity: Interpolator) -> Vortex | None:
    """None if the core is not enclosed by flow that circles it."""
    x, weights = three_wide(flow.coordinates[members]), weights_of(flow)[members]
    excess = weights * (swirl[members] - swirl[members].max() / 2).clip(min=0)
    axis = np.array([0.0, 0, 1])
    if flow.dimension == 3:
        # One cross-section of the tube: that through the point of its core line which is nearest to its middle.
        core = np.flatnonzero(swirl[members] > 0.9 * swirl[members].max())
        peak = core[size_of(x[core] - np.average(x, axis=0, weights=excess)).argmin()]
        axis = spin[members[peak]] / np.linalg.norm(spin[members[peak]])
        offsets = x - x[peak]
        near = size_of(offsets) < 8 * np.median(np.sort(size_of(offsets))[:27]) + 3 * _girth(x, excess, axis)
        section = np.exp(-(((offsets @ axis) / np.cbrt(weights[peak])) ** 2)) * near * (spin[members] @ axis > 0)
        weights, excess = weights * section, excess * section
        axis = excess @ spin[members] / np.linalg.norm(excess @ spin[members])
    centre = np.average(x, axis=0, weights=excess)
    rough = np.sqrt(2 * np.average(size_of(np.cross(x - centre, axis)) ** 2, weights=weights))
    if not rough:
        return None
    radii = rough * _RADII
    sign = np.sign(excess @ spin[members] @ axis)
    swirls = sign * _swirls(velocity, centre, axis, radii, flow.dimension)
    counts = np.isfinite(swirls).sum(axis=1)
    circulations = 2 * np.pi * radii * np.nansum(swirls, axis=1) / np.where(counts >= len(_ANGLES) / 4, counts, np.nan)
    if not (measured := _core(radii, circulations)) or measured[0] > 2.5 * rough:
        return None
    # A shear layer that curves has swirl too, but its flow does not go all the way round.
    rim = swirls[np.abs(radii - measured[0]).argmin()]
    if np.isfinite(rim).mean() < 0.7 or np.nanquantile(rim, 0.1) < 0.1 * np.nanmean(rim):
        return None
    return Vortex(members, centre, axis, measured[0], sign * measured[1])


def _girth(x: Array, weights: Array, axis: Array) -> float:
    return float(np.sqrt(np.average(size_of(np.cross(x - np.average(x, 0, weights), axis)) ** 2, weights=weights)))


def _swirls(velocity: Interpolator, centre: Array, axis: Array, radii: Array, dimension: int) -> Array:
    """The speed along circles, by radius and angle, as the mean of opposite points: that cancels a uniform stream."""
    first = np.cross(axis, np.eye(3)[np.abs(axis).argmin()])
    first /= np.linalg.norm(first)
    spokes = np.outer(np.cos(_ANGLES), first) + np.outer(np.sin(_ANGLES), np.cross(axis, first))
    found = velocity((centre + radii[:, None, None] * spokes).reshape(-1, 3)[:, :dimension])
    along = np.einsum("rad,ad->ra", found.reshape(len(radii), -1, dimension), np.cross(axis, spokes)[:, :dimension])
    return along.reshape(len(radii), 2, -1).mean(axis=1)


def _core(radii: Array, circulation: Array) -> tuple[float, float] | None:
    """The radius of the fastest swirl, and the circulation where its growth has died down."""
    radii, circulation = radii[np.isfinite(circulation)], circulation[np.isfinite(circulation)]
    speeds = circulation / radii
    if len(radii) < 5:
        return None
    falls = np.flatnonzero(speeds < 0.95 * np.maximum.accumulate(speeds) * (radii > radii[-1] / 6))
    top = int(speeds[: falls[0] + 1 if len(falls) else None].argmax())
    if speeds[top] <= 0:
        return None
    radius = radii[top]
    if 2 <= top < len(radii) - 2:
        bend, slope, _ = np.polyfit(radii[top - 2 : top + 3] - radius, speeds[top - 2 : top + 3], 2)
        radius += np.clip(-slope / (2 * bend), radii[top - 1] - radius, radii[top + 1] - radius) if bend < 0 else 0
    # Beyond where the gain stops falling, it is a neighbour's.
    outer, levels = radii[top::3], circulation[top::3]
    gains = np.diff(levels) / np.diff(outer**2) * outer[0] ** 2 / levels[0]
    ends = np.flatnonzero((gains < 0.003) | (gains > np.append(np.inf, gains[:-1])))
    return float(radius), float(circulation[top : top + 3 * ends[0] + 1].max() if len(ends) else circulation[-1])


def _repeats(vortex: Vortex, other: Vortex) -> bool:
    """Noise can split one core into several peaks."""
    same_way = vortex.circulation * other.circulation * (vortex.axis @ other.axis) > 0
    return bool(same_way and np.linalg.norm(vortex.centre - other.centre) < other.radius)


def _row(flow: Flow, vortex: Vortex) -> dict[str, float]:
    scale = flow.units.length_scale
    centre = flow.positions[0] + flow.frame.to_world((vortex.centre - three_wide(flow.coordinates)[0])[None])[0] / scale
    turning = place(flow, vortex.axis, "axis_") if flow.dimension == 3 else {"sign": int(np.sign(vortex.circulation))}
    return place(flow, centre) | turning | {"circulation": vortex.circulation, "core_radius": vortex.radius / scale}
