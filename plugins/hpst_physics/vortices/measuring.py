"""The centre, core radius and circulation of one vortex."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from hpst_desktop.plugin import Array, Flow, three_wide
from hpst_physics.interpolation import Interpolator
from hpst_physics.noise import misses_along
from hpst_physics.sampling import rms_of, size_of

_ANGLES = np.arange(32) * np.pi / 16
_RADII = np.linspace(0.1, 5, 50)  # over the rough radius of the core
_SIGNIFICANT = 6.0
_IN_FLUID = 0.7  # the least share of the rim, and of the inner half of the core
_RESOLVED = 2.5  # an exact vortex with a radius of one spacing, the least that counts, reaches about 3


@dataclass(frozen=True, eq=False)
class Vortex:
    members: Array
    centre: Array
    axis: Array
    radius: float
    circulation: float
    slowest: float = 0.0  # the swirl on the slowest tenth of the core's rim


def measure(
    flow: Flow, members: Array, swirl: Array, spin: Array, velocity: Interpolator, noise: float
) -> Vortex | None:
    """The vortex whose swirling samples are the members. None if flow does not circle them, beyond its noise."""
    x, weights = three_wide(flow.coordinates[members]), flow.weights[members]
    excess = weights * (swirl[members] - swirl[members].max() / 2).clip(min=0)
    axis = np.array([0.0, 0, 1])
    if flow.dimension == 3:
        # One cross-section of the tube: that through the point of its core line which is nearest to its middle.
        core = np.flatnonzero(swirl[members] > 0.9 * swirl[members].max())
        peak = core[size_of(x[core] - np.average(x, axis=0, weights=excess)).argmin()]
        axis = spin[members[peak]] / np.linalg.norm(spin[members[peak]])
        section = np.exp(-((((x - x[peak]) @ axis) / np.cbrt(weights[peak])) ** 2)) * (spin[members] @ axis > 0)
        weights, excess = weights * section, excess * section
        axis = excess @ spin[members] / np.linalg.norm(excess @ spin[members])
    centre = np.average(x, axis=0, weights=excess)
    rough = np.sqrt(2 * np.average(size_of(np.cross(x - centre, axis)) ** 2, weights=weights))
    guess = Vortex(members, centre, axis, rough, np.sign(excess @ spin[members] @ axis))
    return _on_circles(guess, velocity, flow.dimension, noise) if rough else None


def recentred(flow: Flow, vortex: Vortex, spin: Array, velocity: Interpolator, noise: float) -> Vortex:
    """The vortex measured again about the centroid of its core's vorticity, which noise moves less than a peak."""
    x, centre = three_wide(flow.coordinates), vortex.centre
    near = size_of(x - centre) < 3 * vortex.radius
    x, strengths = x[near], (flow.weights[near] * (spin[near] @ vortex.axis) * np.sign(vortex.circulation)).clip(min=0)
    for _ in range(20):
        weights = strengths * (1 - (size_of(x - centre) / vortex.radius) ** 2).clip(min=0)
        shift = weights @ (x - centre) / (weights.sum() or 1)
        centre = centre + shift - (shift @ vortex.axis) * vortex.axis
    return _on_circles(replace(vortex, centre=centre), velocity, flow.dimension, noise) or vortex


def resolved(flow: Flow, vortices: Iterable[Vortex], velocity: Interpolator) -> Iterator[Vortex]:
    """Those that turn all round by more than the samples' own error. A coarse mesh puts wiggles in a shear layer."""
    gradient = flow.gradient()
    for vortex in vortices:
        links = velocity.links_within(vortex.centre[: flow.dimension], vortex.radius)
        misses = misses_along(flow, links, gradient)
        if not vortex.slowest < _RESOLVED * rms_of(misses, flow.weights[links].sum(axis=1)):
            yield vortex


def _on_circles(guess: Vortex, velocity: Interpolator, dimension: int, noise: float) -> Vortex | None:
    radii, sign = guess.radius * _RADII, np.sign(guess.circulation)
    swirls = sign * _swirls(velocity, guess.centre, guess.axis, radii, dimension)
    counts = np.isfinite(swirls).sum(axis=1)
    circulations = 2 * np.pi * radii * np.nansum(swirls, axis=1) / np.where(counts >= len(_ANGLES) / 4, counts, np.nan)
    if not (core := _core(radii, circulations)) or core[0] > 2.5 * guess.radius:
        return None
    rim = swirls[np.abs(radii - core[0]).argmin()]
    if np.isfinite(rim).mean() < _IN_FLUID:
        return None
    if not noise and np.isfinite(swirls[radii <= max(core[0] / 2, radii[0])]).mean() < _IN_FLUID:
        return None  # the circulation is a body's; in noisy data, such a hole is a core that lost its particles
    slowest, drift = float(np.nanquantile(rim, 0.1)), _drift(velocity, guess, dimension)
    if slowest < _least_swirl(float(np.nanmean(rim)), drift):
        return None
    spacing = velocity.spacing(guess.centre[:dimension], guess.axis)
    by_chance = noise / np.sqrt(2 * np.pi * core[0] / spacing)  # the deviation of the noise's mean along the rim
    if core[0] < spacing or np.nanmedian(rim) < _SIGNIFICANT * by_chance:
        return None
    return replace(guess, radius=core[0], circulation=float(sign * core[1]), slowest=slowest)


def _least_swirl(mean: float, drift: float) -> float:
    """What the slowest part of a rim must reach, or it is a shear layer that bends or slows down.

    An eddy that stands, as behind a step, may be long and flat. One that a stream carries has to be rounder.
    """
    return max(mean / 10, min(drift / 8, mean / 3))


def _drift(velocity: Interpolator, vortex: Vortex, dimension: int) -> float:
    """The speed of the centre across the axis."""
    at_centre = three_wide(np.nan_to_num(velocity(vortex.centre[None, :dimension])))[0]
    return float(np.linalg.norm(np.cross(at_centre, vortex.axis)))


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
