"""Values between a flow's samples."""

import numpy as np
from scipy.spatial import KDTree

from hpst_desktop.plugin import Array, Flow, three_wide
from hpst_physics.neighbours import adjacency
from hpst_physics.sampling import size_of

_OWN_CELL, _WIDEST_GAP = 0.9, 6.0  # in a sample's own spacings


class Interpolator:
    """The nearest sample's value, carried along its gradient: of second order, and never mixed across a body."""

    def __init__(self, flow: Flow, values: Array) -> None:
        self._x, self._values = flow.coordinates, np.where(flow.valid[:, None], values.reshape(len(flow), -1), np.nan)
        self._gradient, self._links = flow.gradient(self._values), adjacency(flow)
        self._tree = KDTree(self._x)

    def __call__(self, points: Array) -> Array:
        """Shape (M, components), at points given as `flow.coordinates` are. NaN outside the valid samples' reach."""
        nearest = self._tree.query(points, workers=-1)[1]
        offsets = points - self._x[nearest]
        reach = self._in_spacings(nearest, offsets)
        within, doubtful = reach <= _OWN_CELL, (reach > _OWN_CELL) & (reach < _WIDEST_GAP)
        within[doubtful] = self._surrounded(points[doubtful])
        values = self._values[nearest] + np.einsum("mcd,md->mc", self._gradient[nearest], offsets)
        return np.where(within[:, None], values, np.nan)

    def spacing(self, point: Array, axis: Array) -> float:
        """How far apart the samples are there, in the worst direction across the axis."""
        spread = self._spreads(np.array([self._tree.query(point)[1]]))[0]
        across = np.eye(3) - np.outer(axis, axis)
        return float(np.sqrt(np.linalg.eigvalsh(across @ three_wide(three_wide(spread).T) @ across)[-1])) or np.inf

    def _spreads(self, samples: Array) -> Array:
        """The second moments of each sample's links, which on a grid are its spacings squared."""
        starts = self._links.indptr[samples]
        counts = self._links.indptr[samples + 1] - starts
        slots = np.arange(counts.max(initial=0))
        ends = self._links.indices[(starts[:, None] + slots).clip(max=self._links.nnz - 1)]
        links = (self._x[ends] - self._x[samples, None]) * (slots < counts[:, None])[:, :, None]
        return links.mT @ links * (self._x.shape[1] / counts.clip(min=1))[:, None, None]

    def _in_spacings(self, nearest: Array, offsets: Array) -> Array:
        """The length of each offset, with each direction measured in the spacing along it: thin cells count as thin."""
        samples, rows = np.unique(nearest, return_inverse=True)
        variances, axes = np.linalg.eigh(self._spreads(samples))
        rounding = axes / np.sqrt(variances.clip(min=0) + 1e-14 * variances[:, -1:] + 1e-100)[:, None]
        return size_of(np.einsum("mi,mij->mj", offsets, rounding[rows]))

    def _surrounded(self, points: Array) -> Array:
        """Whether samples lie on all sides, as around a chance gap among scattered ones."""
        ranks = range(1, min(16, len(self._x)) + 1)
        distances, around = self._tree.query(points, ranks, workers=-1)
        return size_of(((self._x[around] - points[:, None]) / distances[:, :, None]).mean(axis=1)) < 0.55
