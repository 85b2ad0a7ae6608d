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
    starts = 2 * np.arange(len(a) + 1, dtype=a.dtype)  # wide indices would pass to every product, and slow it
    change = sparse.csr_array(
        (np.tile([-1.0, 1], len(a)), np.column_stack([a, b]).ravel(), starts), (len(a), len(flow))
    )
    touches = abs(change)
    degrees = touches.sum(axis=0)
    pieces = connected_components(sparse.coo_array((conductance, (a, b)), (len(flow),) * 2), directed=False)[1]
    pinned = np.bincount(np.unique(pieces, return_index=True)[1], minlength=len(flow))  # one sample of each piece

    values, trust, solve = np.zeros(len(flow)), np.ones(len(a)), _Solver(pinned, flow.dimension)
    for done in range(_REWEIGHINGS + 1 if rises.any() else 0):
        report(done, _REWEIGHINGS + 1)
        weighted = change.T * (conductance * trust)
        values = solve((weighted @ change).tocsr(), weighted @ rises, values, final=done == _REWEIGHINGS)
        # Misses are pooled over neighbouring links, or single links would be singled out at random.
        misses = np.sqrt(touches @ (touches.T @ ((change @ values - rises) / lengths) ** 2 / degrees.clip(min=1)))
        floor = 0.3 * np.median(misses) + 1e-4 * np.abs(rises / lengths).mean()
        trust = floor / (floor + misses)
    return np.where(degrees > 0, values, np.nan), np.where(degrees > 0, pieces, -1)


class _Solver:
    def __init__(self, pinned: Array, dimension: int) -> None:
        self._pinned, self._dimension, self._spreads = pinned, dimension, list[sparse.csr_array]()

    def __call__(self, laplacian: sparse.csr_array, sources: Array, guess: Array, *, final: bool) -> Array:
        """A solution that is not final only sets weights, and so may be rougher."""
        diagonal = laplacian.diagonal()
        matrix = laplacian + sparse.diags_array(self._pinned * np.where(diagonal > 0, diagonal, 1), format="csr")
        if len(sources) <= _LARGEST_FACTORED[self._dimension]:
            return factored(matrix)(sources)
        rough = LinearOperator(matrix.shape, v_cycle(matrix, self._spreads), dtype=float)
        return cg(matrix, sources, guess, rtol=1e-6 if final else 1e-3, M=rough)[0]
