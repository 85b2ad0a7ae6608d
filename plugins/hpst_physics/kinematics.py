"""Functions of the velocity gradient G, shape (N, d, d), where G[n, i, j] is d u_i / d x_j."""

from collections.abc import Callable, Sequence
from functools import cache, partial

import numpy as np

from hpst_desktop.plugin import Array, divergence, vorticity
from hpst_physics.sampling import size_of


def invariant_names(size: int) -> list[str]:
    """What `invariants` can give for gradients of that size."""
    return list(_formulas(np.empty((0, size, size)), size))


def invariants(gradient: Array, dimension: int, names: Sequence[str]) -> dict[str, Array]:
    """Around an axis, the flow's dimension is 2 while its gradient is 3 x 3."""
    formulas = _formulas(gradient, dimension)
    return {name: formulas[name]() for name in names}


def _formulas(gradient: Array, dimension: int) -> dict[str, Callable[[], Array]]:
    roots = cache(lambda: eigenvalues(gradient))
    return {
        "divergence": lambda: divergence(gradient),
        "vorticity": lambda: vorticity(gradient[:, :dimension, :dimension]),
        "divergence_normalised": lambda: normalised_divergence(gradient),
        "q_criterion": lambda: q_criterion(gradient),
        "lambda_2": lambda: lambda_2(gradient),
        "swirling_strength": lambda: roots()[1],
        "strain_rate": lambda: strain_rate(gradient),
        **{f"eigenvalue_{k + 1}": partial(lambda k: roots()[0][:, k], k) for k in range(gradient.shape[1])},
        "eigenvalue_imaginary": lambda: roots()[1],
    }


def q_criterion(gradient: Array) -> Array:
    """(|Ω|² − |S|²) / 2, where S and Ω are the symmetric and antisymmetric parts."""
    return -np.einsum("nij,nji->n", gradient, gradient) / 2


def lambda_2(gradient: Array) -> Array:
    """The middle eigenvalue of S² + Ω². A plane flow has a third eigenvalue of zero."""
    square = _squared(gradient)
    roots = eigenvalues((square + square.mT) / 2)[0]
    return roots[:, 1] if roots.shape[1] == 3 else np.clip(0, roots[:, 1], roots[:, 0])


def strain_rate(gradient: Array) -> Array:
    """√(2 S:S), which in a simple shear is the shear rate."""
    return size_of(gradient + gradient.mT) / np.sqrt(2)


def normalised_divergence(gradient: Array) -> Array:
    """∇·u / |G|, and 0 in a uniform stream."""
    size = size_of(gradient)
    return divergence(gradient) / np.where(size == 0, 1, size)


def eigenvalues(gradient: Array) -> tuple[Array, Array]:
    """The real parts in descending order, shape (N, d), and the imaginary part of the complex pair, if any.

    In closed form, which is many times as fast as LAPACK on small matrices.
    """
    dimension = gradient.shape[1]
    mean = divergence(gradient) / dimension
    traceless = gradient.copy("K")
    np.einsum("nii->ni", traceless)[:] -= mean[:, None]
    square = _squared(traceless)
    p = -divergence(square) / 2
    if dimension == 2:  # x^2 + p = 0
        root = np.sqrt(np.maximum(-p, 0))
        return mean[:, None] + np.column_stack([root, -root]), np.sqrt(np.maximum(p, 0))
    q = -np.einsum("nij,nji->n", square, traceless) / 3  # x^3 + p x + q = 0
    real = _outer_root(p, q)
    rest = -p - 0.75 * real**2  # the other two are -real / 2 +- sqrt(rest)
    gap = np.sqrt(np.maximum(rest, 0))
    upper, lower = gap - real / 2, -gap - real / 2
    roots = np.array([np.maximum(real, upper), np.clip(real, lower, upper), np.minimum(real, lower)])
    return (mean + roots).T, np.sqrt(np.maximum(-rest, 0))


def _squared(gradient: Array) -> Array:
    """Each entry is stored over all samples, where this is several times as fast as a matrix product."""
    return np.einsum("nij,njk->nik", gradient, gradient)


def _outer_root(p: Array, q: Array) -> Array:
    """The real root of x^3 + p x + q that is largest in size, by Cardano's formula."""
    discriminant = (q / 2) ** 2 + p * p * p / 27
    with np.errstate(divide="ignore", invalid="ignore"):
        cube_root = np.cbrt(np.abs(q) / 2 + np.sqrt(discriminant))
        alone = np.where(cube_root == 0, 0, cube_root - p / (3 * cube_root))
        of_three = 2 * np.sqrt(-p / 3) * np.cos(np.arctan2(np.sqrt(-discriminant), np.abs(q) / 2) / 3)
    return np.where(discriminant < 0, of_three, alone) * np.where(q > 0, -1, 1)
