"""Functions of the velocity gradient G, shape (N, d, d), where G[n, i, j] is d u_i / d x_j."""

import numpy as np

from hpst_desktop.data.arrays import Array


def divergence(gradient: Array) -> Array:
    return np.einsum("nii->n", gradient)


def vorticity(gradient: Array) -> Array:
    """The scalar dv/dx - du/dy in 2D, and the vector curl u in 3D."""
    if gradient.shape[1] == 2:
        return gradient[:, 1, 0] - gradient[:, 0, 1]
    return gradient[:, [2, 0, 1], [1, 2, 0]] - gradient[:, [1, 2, 0], [2, 0, 1]]
