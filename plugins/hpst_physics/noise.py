"""How much of a velocity field is noise, or detail that its samples do not resolve."""

import numpy as np
from scipy.special import gammaincinv

from hpst_desktop.plugin import Array, Flow
from hpst_physics.sampling import size_of

NOISY = 0.005  # a `noise_share` above that of solvers' results


def spread_of(flow: Flow) -> float:
    """The standard deviation in space of a velocity component."""
    return float(np.sqrt(flow.local_velocity[flow.valid].var(axis=0).mean()))


def misses_along(flow: Flow, links: Array, gradient: Array) -> Array:
    """What the trapezoidal rule on the gradient misses of the velocity's change: third order, where that is smooth."""
    (a, b), velocity = links.T, flow.local_velocity
    steps = flow.coordinates[b] - flow.coordinates[a]
    return size_of(velocity[b] - velocity[a] - np.einsum("eij,ej->ei", gradient[a] + gradient[b], steps) / 2)


def noise_share(flow: Flow) -> float:
    """The velocity's white noise, over its spread.

    Noise is everywhere, and a coarse mesh errs in some places only, hence the low quantile of the misses.
    """
    if not flow.valid.any():
        return 0.0
    links, components = flow.links[:: 1 + len(flow.links) // 100_000], flow.local_velocity.shape[1]
    misses = misses_along(flow, links, flow.gradient())
    spread, misses = spread_of(flow), misses[np.isfinite(misses)]
    if not len(misses) or spread < 1e-6 * flow.top_speed or not spread:
        return 0.0
    for_unit_noise = np.sqrt(1.25 * 2 * gammaincinv(components / 2, 0.2))  # a chi quantile, on central stencils
    return float(np.quantile(misses, 0.2) / for_unit_noise / spread)
