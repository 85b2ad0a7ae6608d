"""A linear flow that every test file holds, so that what was read can be checked against a formula."""

import numpy as np

VORTICITY = -8.0


def velocity(points):
    x, y = np.asarray(points, float)[:, :2].T
    return np.column_stack([1 + 2 * x + 3 * y, 4 - 5 * x - 2 * y])


def pressure(points):
    return 7 + points[:, 0] - points[:, 1]


def grid(nx=5, ny=4):
    """Points with x running fastest."""
    return np.column_stack([axis.ravel() for axis in np.meshgrid(0.5 * np.arange(nx), 0.25 * np.arange(ny))])


def quads(nx=5, ny=4):
    first = (np.arange(nx - 1) + nx * np.arange(ny - 1)[:, None]).ravel()
    return np.column_stack([first, first + 1, first + nx + 1, first + nx])


def table(points=None):
    """Rows of x, y, u, v, p."""
    points = grid() if points is None else points
    return np.column_stack([points, velocity(points), pressure(points)])


def rows(values, separator=" ", decimal="."):
    return "".join(
        separator.join(repr(x).replace(".", decimal) for x in row) + "\n" for row in np.asarray(values).tolist()
    )


def assert_true_to_formula(flow, samples=None, with_pressure=True):
    valid = flow.valid
    assert valid.any()
    assert samples in (None, len(flow))
    np.testing.assert_allclose(flow.velocity[valid, :2], velocity(flow.positions[valid]), atol=2e-5)
    if with_pressure:
        np.testing.assert_allclose(flow.pressure[valid], pressure(flow.positions[valid]), atol=2e-5)
