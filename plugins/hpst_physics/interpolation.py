"""Values between a flow's samples."""

import numpy as np
from scipy.spatial import KDTree

from hpst_desktop.plugin import Array, Flow
from hpst_physics.sampling import adjacency


class Interpolator:
    """The nearest sample's value, carried along its gradient: of second order, and never mixed across a body."""

    def __init__(self, flow: Flow, values: Array) -> None:
        self._x, self._values = flow.coordinates, values.reshape(len(flow), -1)
        self._gradient, self._links = flow.gradient(self._values), adjacency(flow)
        self._tree = KDTree(self._x)

    def __call__(self, points: Array) -> Array:
        """Shape (M, components), at points given as `flow.coordinates` are. NaN outside the valid samples' reach."""
        nearest = self._tree.query(points, workers=-1)[1]
        offsets = points - self._x[nearest]
        values = self._values[nearest] + np.einsum("mcd,md->mc", self._gradient[nearest], offsets)
        return np.where(self._within(nearest, offsets)[:, None], values, np.nan)

    def _within(self, nearest: Array, offsets: Array) -> Array:
        """Whether each offset stays in its sample's own cell, or leads towards one of its neighbours.

        Lengths and angles are measured in axes that make the sample's links round, so that thin cells count as thin.
        """
        count, dimension = offsets.shape
        rows, ends = self._links[nearest].nonzero()
        links = self._x[ends] - self._x[nearest[rows]]
        spread = np.zeros((count, dimension, dimension))
        np.add.at(spread, rows, links[:, :, None] * links[:, None])
        spread *= dimension / np.bincount(rows, minlength=count).clip(min=1)[:, None, None]
        metric = np.linalg.pinv(spread, 1e-14, hermitian=True)
        reach = np.einsum("mi,mij,mj->m", offsets, metric, offsets)
        along = np.einsum("ei,eij,ej->e", links, metric[rows], offsets[rows])
        towards = along > 0.6 * np.sqrt(reach[rows] * np.einsum("ei,eij,ej->e", links, metric[rows], links))
        return (reach <= 0.8) | ((np.bincount(rows, towards, count) > 0) & (reach <= 9))
