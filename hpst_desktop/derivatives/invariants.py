"""Functions of the velocity gradient G, shape (N, d, d), where G[n, i, j] is d u_i / d x_j."""

import numpy as np

from hpst_desktop.data.arrays import Array


def divergence(gradient: Array) -> Array:
    return np.einsum("nii->n", gradient)


def vorticity(gradient: Array) -> Array:
    """The scalar dv/dx - du/dy in 2D, and the vector curl u in 3D."""
    if gradient.shape[1] == 2:
        return gradient[:, 1, 0] - gradient[:, 0, 1]
    curl = np.empty(gradient.shape[:2])
    for k, (i, j) in enumerate([(2, 1), (0, 2), (1, 0)]):
        np.subtract(gradient[:, i, j], gradient[:, j, i], out=curl[:, k])
    return curl
