"""Values between a flow's samples."""

import numpy as np
from scipy.spatial import KDTree

from hpst_desktop.plugin import Array, Flow, three_wide
from hpst_physics.sampling import adjacency

_TRIES = 3  # among scattered samples, the nearest may sit in a tight cluster that reaches nowhere


class Interpolator:
    """The nearest sample's value, carried along its gradient: of second order, and never mixed across a body."""

    def __init__(self, flow: Flow, values: Array) -> None:
        self._x, self._values = flow.coordinates, np.where(flow.valid[:, None], values.reshape(len(flow), -1), np.nan)
        self._gradient, self._links = flow.gradient(self._values), adjacency(flow)
        self._tree = KDTree(self._x)

    def __call__(self, points: Array) -> Array:
        """Shape (M, components), at points given as `flow.coordinates` are. NaN outside the valid samples' reach."""
        values, pending = np.full((len(points), self._values.shape[1]), np.nan), np.arange(len(points))
        for rank in range(1, min(_TRIES, len(self._x)) + 1):
            nearest = self._tree.query(points[pending], [rank], workers=-1)[1][:, 0]
            offsets = points[pending] - self._x[nearest]
            within = self._within(nearest, offsets)
            carried = self._values[nearest] + np.einsum("mcd,md->mc", self._gradient[nearest], offsets)
            values[pending[within]] = carried[within]
            pending = pending[~within & np.isfinite(self._values[nearest, 0])]
        return values

    def spacing(self, point: Array, axis: Array) -> float:
        """How far apart the samples are there, in the worst direction across the axis."""
        sample = self._tree.query(point)[1]
        links = three_wide(self._x[self._links[[sample]].indices] - self._x[sample])
        across = np.cross(links, axis)
        return (
            float(np.sqrt(np.linalg.eigvalsh(across.T @ across)[-1] * self._x.shape[1] / max(len(links), 1))) or np.inf
        )

    def _within(self, nearest: Array, offsets: Array) -> Array:
        """Whether each offset stays in its sample's own cell, or leads towards one of its neighbours.

        Lengths and angles are measured in axes that make the sample's links round, so that thin cells count as thin.
        """
        samples, rows = np.unique(nearest, return_inverse=True)
        starts, dimension = self._links.indptr[samples], offsets.shape[1]
        counts = self._links.indptr[samples + 1] - starts
        slots = np.arange(counts.max(initial=0))
        ends = self._links.indices[(starts[:, None] + slots).clip(max=self._links.nnz - 1)]
        links = (self._x[ends] - self._x[samples, None]) * (slots < counts[:, None])[:, :, None]
        variances, axes = np.linalg.eigh(links.mT @ links * (dimension / counts.clip(min=1))[:, None, None])
        rounding = axes / np.sqrt(variances.clip(min=0) + 1e-14 * variances[:, -1:] + 1e-100)[:, None]
        links, offsets = links @ rounding, np.einsum("mi,mij->mj", offsets, rounding[rows])
        units = links / np.linalg.norm(links, axis=2, keepdims=True).clip(min=1e-100)
        reach = np.linalg.norm(offsets, axis=1)
        towards = np.einsum("mkd,md->mk", units[rows], offsets).max(axis=1, initial=0) > 0.6 * reach
        return reach <= np.where(towards, 3, 0.9)
