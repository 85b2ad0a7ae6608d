"""Values between a flow's samples."""

import numpy as np
from scipy.spatial import KDTree

from hpst_desktop.plugin import Array, Flow, in_chunks, three_wide
from hpst_physics.neighbours import adjacency
from hpst_physics.sampling import size_of

_OWN_CELL, _WIDEST_GAP = 0.9, 6.0  # in a sample's own spacings


class Interpolator:
    """The nearest sample's value, carried along its gradient: of second order, and never mixed across a body."""

    def __init__(self, flow: Flow, *fields: Array) -> None:
        columns = [np.where(flow.valid[:, None], values.reshape(len(flow), -1), np.nan) for values in fields]
        self._x, self._values, self._links = flow.coordinates, np.hstack(columns), adjacency(flow)
        self._gradient = np.hstack(list(map(flow.gradient, columns)))  # apart, as each may have gaps of its own
        self._tree = KDTree(self._x, balanced_tree=False, compact_nodes=False)  # which builds twice as fast

    def __call__(self, points: Array) -> Array:
        """Shape (M, components), at points given as `flow.coordinates` are. NaN outside the valid samples' reach."""
        return np.concatenate(in_chunks(lambda rows: self._at(points[rows]), len(points)))

    def links_within(self, point: Array, radius: float) -> Array:
        """The pairs of neighbours of which one at least is that near to the point."""
        near = np.array(self._tree.query_ball_point(point, radius), int)
        rows, others = self._links[near].nonzero()
        ours = near[rows]
        return np.column_stack([ours, others])[(ours < others) | ~np.isin(others, near)]

    def _at(self, points: Array) -> Array:
        nearest = self._tree.query(points)[1]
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
        ends = np.where(slots < counts[:, None], ends, samples[:, None])
        links = self._x.take(ends, axis=0) - self._x.take(samples, axis=0)[:, None]
        return links.mT @ links * (self._x.shape[1] / counts.clip(min=1))[:, None, None]

    def _in_spacings(self, nearest: Array, offsets: Array) -> Array:
        """The length of each offset, with each direction measured in the spacing along it: thin cells count as thin."""
        spreads = self._spreads(nearest)
        diagonal = np.einsum("mii->mi", spreads)
        diagonal += 1e-14 * np.einsum("mi->m", diagonal)[:, None] + 1e-100
        return np.sqrt(np.abs(np.einsum("mi,mi->m", offsets, np.linalg.solve(spreads, offsets[:, :, None])[:, :, 0])))

    def _surrounded(self, points: Array) -> Array:
        """Whether samples lie on all sides, as around a chance gap among scattered ones."""
        ranks = range(1, min(16, len(self._x)) + 1)
        distances, around = self._tree.query(points, ranks)
        return size_of(((self._x[around] - points[:, None]) / distances[:, :, None]).mean(axis=1)) < 0.55
