"""Samples given by formulas, on the window [-2, 10] x [-2, 2]."""

import numpy as np

from hpst_desktop.plugin import Array, Flow
from hpst_resources import StreetOptions

LOW, HIGH = (-2.0, -2.0), (10.0, 2.0)
_WAVELENGTH, _CORE_RADIUS, _CIRCULATION = 3.0, 0.35, 2.0
_ROW_DISTANCE = 0.281 * _WAVELENGTH  # von Kármán's stable ratio


def street_velocity(points: Array) -> Array:
    """A unit stream plus two staggered rows of vortices. Each is a pure swirl, so the sum has no divergence."""
    velocity = np.tile([1.0, 0.0], (len(points), 1))
    for index in range(-6, 12):
        side = 1 if index % 2 else -1  # the upper row turns clockwise, as behind a cylinder
        dx, dy = (points[:, :2] - [index * _WAVELENGTH / 2, side * _ROW_DISTANCE / 2]).T
        r2 = np.maximum(dx**2 + dy**2, 1e-300)
        swirl = side * _CIRCULATION / (2 * np.pi) * np.expm1(-r2 / _CORE_RADIUS**2) / r2
        velocity += swirl[:, None] * np.column_stack([-dy, dx])
    return velocity


def vortex_street(options: StreetOptions) -> Flow:
    points = np.random.default_rng(options.seed).uniform(LOW, HIGH, (options.points, 2))
    return Flow.from_arrays(points, street_velocity(points))


def paper() -> Flow:
    """Thirty point vortices under a damping factor, on a 282 x 141 grid. It is not divergence-free."""
    x, y = (axis.ravel() for axis in np.meshgrid(*map(np.linspace, LOW, HIGH, (282, 141))))
    u, v = np.ones_like(x), np.zeros_like(x)
    for column in range(-5, 10):
        for side in (1, -1):
            dx, dy = x - 1.5 * column, y - 0.3 * side
            strength = 0.5 * side / (dx**2 + dy**2 + 1e-6)
            u, v = u - strength * dy, v + strength * dx
    velocity = np.column_stack([u, v]) * np.where(x > 0, 1 - 0.5 * np.exp(-0.3 * x), 1)[:, None]
    return Flow.from_arrays(np.column_stack([x, y]), velocity, pressure=-(velocity**2).sum(axis=1) / 2)
