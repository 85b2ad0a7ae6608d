"""Functions of the velocity gradient G, shape (N, d, d), where G[n, i, j] is d u_i / d x_j."""

import numpy as np

from hpst_desktop.plugin import Array, divergence


def eigenvalues(gradient: Array) -> tuple[Array, Array]:
    """The real parts in descending order, shape (N, d), and the imaginary part of the complex pair, if any.

    In closed form, which is many times as fast as LAPACK on small matrices.
    """
    dimension = gradient.shape[1]
    mean = divergence(gradient) / dimension
    traceless = gradient - mean[:, None, None] * np.eye(dimension)
    square = traceless @ traceless
    p = -divergence(square) / 2
    if dimension == 2:  # x^2 + p = 0
        root = np.sqrt(np.maximum(-p, 0))
        return mean[:, None] + np.column_stack([root, -root]), np.sqrt(np.maximum(p, 0))
    q = -np.einsum("nij,nji->n", square, traceless) / 3  # x^3 + p x + q = 0
    real = _outer_root(p, q)
    rest = -p - 0.75 * real**2  # the other two are -real / 2 +- sqrt(rest)
    gap = np.sqrt(np.maximum(rest, 0))
    roots = np.column_stack([real, gap - real / 2, -gap - real / 2])
    return mean[:, None] - np.sort(-roots, axis=1), np.sqrt(np.maximum(-rest, 0))


def _outer_root(p: Array, q: Array) -> Array:
    """The real root of x^3 + p x + q that is largest in size, by Cardano's formula."""
    discriminant = (q / 2) ** 2 + (p / 3) ** 3
    with np.errstate(divide="ignore", invalid="ignore"):
        cube_root = np.cbrt(np.abs(q) / 2 + np.sqrt(discriminant))
        alone = np.where(cube_root == 0, 0, cube_root - p / (3 * cube_root))
        of_three = 2 * np.sqrt(-p / 3) * np.cos(np.arctan2(np.sqrt(-discriminant), np.abs(q) / 2) / 3)
    return np.where(discriminant < 0, of_three, alone) * np.where(q > 0, -1, 1)
