"""Integrate a gradient over a flow's links. No boundary condition is needed, so any masked domain will do."""

from collections.abc import Callable

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import LinearOperator, cg

from hpst_desktop.plugin import Array, Flow
from hpst_physics.multigrid import factored, v_cycle
from hpst_physics.sampling import size_of, weights_of

_REWEIGHINGS = 3
_LARGEST_FACTORED = {2: 100_000, 3: 5_000}  # samples, by dimension; a factor's cost grows faster than they do


def potential(flow: Flow, gradient: Array, report: Callable[[int, int], None]) -> tuple[Array, Array]:
    """The field whose change along each link best matches the gradient, and each sample's connected piece.

    The field has an arbitrary constant in each piece, and is NaN, in piece -1, where nothing is known. The sum of
    absolute misses is minimised, not of their squares, so that a bad spot does not spread its error over the field.
    """
    known = np.isfinite(size_of(gradient))
    a, b = flow.links[known[flow.links].any(axis=1)].T
    steps, slopes = flow.coordinates[b] - flow.coordinates[a], np.where(known[:, None], gradient, 0)
    rises = np.einsum("ed,ed->e", slopes[a] + slopes[b], steps) / (known[a] + known[b].astype(float))
    weights, lengths = weights_of(flow), size_of(steps)
    lengths = np.where(lengths > 0, lengths, np.median(lengths) if len(lengths) else 1)
    conductance = (weights[a] + weights[b] + weights[weights > 0].min()) / lengths**2
    change = sparse.csr_array(
        (np.tile([-1.0, 1], len(a)), np.column_stack([a, b]).ravel(), 2 * np.arange(len(a) + 1)), (len(a), len(flow))
    )
    touches = abs(change)
    degrees = touches.sum(axis=0)
    pieces = connected_components(touches.T @ touches, directed=False)[1]
    pinned = np.unique(pieces, return_index=True)[1]

    values, trust = np.zeros(len(flow)), np.ones(len(a))
    for done in range(_REWEIGHINGS + 1 if rises.any() else 0):
        report(done, _REWEIGHINGS + 1)
        weighted = change.T * (conductance * trust)
        values = _solve((weighted @ change).tocsr(), weighted @ rises, pinned, values, flow.dimension)
        # Misses are pooled over neighbouring links, or single links would be singled out at random.
        misses = np.sqrt(touches @ (touches.T @ ((change @ values - rises) / lengths) ** 2 / degrees.clip(min=1)))
        floor = 0.3 * np.median(misses) + 1e-4 * np.abs(rises / lengths).mean()
        trust = floor / (floor + misses)
    return np.where(degrees > 0, values, np.nan), np.where(degrees > 0, pieces, -1)


def _solve(laplacian: sparse.csr_array, sources: Array, pinned: Array, guess: Array, dimension: int) -> Array:
    diagonal = np.where(laplacian.diagonal() > 0, laplacian.diagonal(), 1)
    matrix = (laplacian + sparse.coo_array((diagonal[pinned], (pinned, pinned)), laplacian.shape)).tocsr()
    if len(sources) <= _LARGEST_FACTORED[dimension]:
        return factored(matrix)(sources)
    return cg(matrix, sources, guess, rtol=1e-7, M=LinearOperator(matrix.shape, v_cycle(matrix), dtype=float))[0]
