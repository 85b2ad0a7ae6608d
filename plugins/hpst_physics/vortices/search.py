"""Find the vortices of a flow, at several scales where it is noisy."""

from collections.abc import Iterator

import numpy as np

from hpst_desktop.plugin import Array, Flow, Result, three_wide, vorticity
from hpst_physics.interpolation import Interpolator
from hpst_physics.kinematics import eigenvalues
from hpst_physics.naming import place, unit_of
from hpst_physics.neighbours import blurred, without_gaps
from hpst_physics.noise import NOISY, noise_share, spread_of
from hpst_physics.options import VortexOptions
from hpst_physics.sampling import require_gradient, size_of
from hpst_physics.validate import repaired
from hpst_physics.vortices.measuring import Vortex, measure, recentred, resolved
from hpst_physics.vortices.peaks import basins

_LEAST_SWIRL = 0.1  # swirling strength over half the vorticity: 1 in solid rotation, and 0 in a shear layer
_FILLED_LINKS = 5  # into a gap; PIV loses the vectors of a core, which flings its particles out


def run(flow: Flow, options: VortexOptions) -> Result:
    require_gradient(flow)
    noise = noise_share(flow)
    whole = without_gaps(repaired(flow) if noise > NOISY else flow, _FILLED_LINKS)
    gradient = whole.velocity_gradient[:, : flow.dimension, : flow.dimension]
    velocity, found = Interpolator(whole, whole.local_velocity[:, : flow.dimension]), list[Vortex]()
    deviation = noise * spread_of(flow) if noise > NOISY else 0.0
    for sweeps in [min(round(200 * noise), 10), 20, 80] if noise > NOISY else [0]:
        gradient = blurred(whole, gradient, sweeps)
        candidates = _candidates(whole, gradient, velocity, 4 * options.most, deviation)
        for vortex in candidates if deviation else resolved(flow, candidates, velocity):
            found = _with(vortex, found)
    found.sort(key=lambda vortex: -abs(vortex.circulation))
    kept = [v for v in found if abs(v.circulation) >= options.weakest * abs(found[0].circulation)][: options.most]

    numbered = np.zeros(len(flow), np.int32)
    for number, vortex in enumerate(kept, 1):
        numbered[vortex.members] = number
    units = {"circulation": unit_of(flow.units, 2, -1)} | dict.fromkeys([*"xyz", "core_radius"], flow.units.length)
    rows = [{"vortex": number, **_row(flow, vortex)} for number, vortex in enumerate(kept, 1)]
    return Result({"vortex_count": len(kept)}, {"vortex": numbered * flow.valid}, {"vortices": rows}, units)


def _candidates(flow: Flow, gradient: Array, velocity: Interpolator, most: int, noise: float) -> Iterator[Vortex]:
    swirl, spin = np.nan_to_num(eigenvalues(gradient)[1]), vorticity(gradient)
    spin = np.nan_to_num(spin if flow.dimension == 3 else np.outer(spin, [0, 0, 1]))
    rounding = 1e-6 * flow.top_speed / np.ptp(flow.coordinates, axis=0).max()
    swirl[(swirl < _LEAST_SWIRL * size_of(spin) / 2) | (swirl < rounding) | (flow.weights == 0)] = 0
    links = flow.links[np.logical_and(*(swirl > 0)[flow.links.T])]
    labels = basins(swirl, links[np.einsum("ei,ei->e", *spin.take(links.T, axis=0)) > 0])
    strengths = np.bincount(labels + 1, swirl * flow.weights)[1:] * (np.bincount(labels + 1)[1:] > 2**flow.dimension)
    for label in np.argsort(-strengths)[: min(most, np.count_nonzero(strengths))]:
        if vortex := measure(flow, np.flatnonzero(labels == label), swirl, spin, velocity, noise):
            yield recentred(flow, vortex, spin, velocity, noise) if noise else vortex


def _with(vortex: Vortex, found: list[Vortex]) -> list[Vortex]:
    """Of vortices that overlap and turn alike, the new one replaces the others only if it is much more than they are.

    Noise splits one large core into many small peaks, but blurring also merges a true pair.
    """
    alike = [other for other in found if vortex.circulation * other.circulation * (vortex.axis @ other.axis) > 0]
    rivals = [x for x in alike if np.linalg.norm(vortex.centre - x.centre) < max(vortex.radius, x.radius)]
    if sum(abs(rival.circulation) for rival in rivals) > 0.7 * abs(vortex.circulation):
        return found
    return [*(other for other in found if other not in rivals), vortex]


def _row(flow: Flow, vortex: Vortex) -> dict[str, float]:
    scale = flow.units.length_scale
    centre = flow.positions[0] + flow.frame.to_world((vortex.centre - three_wide(flow.coordinates)[0])[None])[0] / scale
    turning = place(flow, vortex.axis, "axis_") if flow.dimension == 3 else {"sign": int(np.sign(vortex.circulation))}
    return place(flow, centre) | turning | {"circulation": vortex.circulation, "core_radius": vortex.radius / scale}
