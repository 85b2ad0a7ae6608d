"""Least-squares weights that turn differences from neighbours into a gradient."""

import numpy as np

from hpst_desktop.data.arrays import Array

_FLATTEST = 1e-12  # smallest over largest variance of a stencil that still spans its space: 1,000,000 to 1
_LARGEST_AMPLIFICATION = 2e3  # of noise, by a well-posed fit on a whitened stencil


def gradient_weights(offsets: Array, degree: int) -> tuple[Array, Array]:
    """Weights (M, d, K) with grad f = weights @ (f_neighbour - f_sample), and which of the M are well posed.

    `offsets` (M, K, d) run from each sample to its neighbours; zero ones are padding. Each stencil is first
    whitened, so that a cell stretched 1000:1 is as well conditioned as a square one.
    """
    dimension = offsets.shape[2]
    present = offsets.any(axis=2)
    count = present.sum(axis=1).clip(min=1)[:, None, None]
    variances, axes = np.linalg.eigh(offsets.mT @ offsets / count)
    spans = variances[:, 0] > _FLATTEST * variances[:, -1]
    whitening = axes / np.sqrt(np.where(spans[:, None], variances, 1))[:, None, :]
    local = offsets @ whitening

    first, second = np.triu_indices(dimension)
    terms = local if degree == 1 else np.concatenate([local, local[..., first] * local[..., second]], axis=2)
    weight = present / (np.einsum("mkd,mkd->mk", local, local) + 0.1)
    weighted = terms.mT * (weight / weight.sum(axis=1, keepdims=True).clip(min=1e-300))[:, None, :]
    normal = weighted @ terms
    ridge = 1e-14 * (1 + np.einsum("mii->m", normal))  # keeps the ill-posed ones invertible, to be rejected below
    inverse = np.linalg.inv(normal + ridge[:, None, None] * np.eye(terms.shape[2]))
    amplification = np.abs(np.einsum("mii->mi", inverse)).max(axis=1)
    return whitening @ inverse[:, :dimension] @ weighted, spans & (amplification < _LARGEST_AMPLIFICATION)
