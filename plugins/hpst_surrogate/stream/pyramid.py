"""Where a residual holds more than noise, at every scale from the samples' own spacing up.

Each level averages the last in groups of about three. What that averaging loses is a wavelet coefficient.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from hpst_desktop.plugin import Array
from hpst_surrogate.stream.centres import k_means, nearest_centres, spacing_metric

_THINNING = 3
_THIN, _TALLEST_STACK = 1.5, 80  # the aspect of a kernel that may lie in a stack, and the centres in one
_AROUND = 12  # centres over which energy is averaged
_REACH, _WIDTH = 0.085, 4.7  # in spacings, as `spacing_metric` measures them


@dataclass(frozen=True, eq=False)
class Level:
    """Centres, each with a quadratic form that is about 1 at its neighbours, and the mean squares around it."""

    points: Array  # (M, d)
    metric: Array  # (M, d, d)
    energy: Array  # (M, c)
    noise_share: Array  # (M, 1): the energy of white noise with a variance of 1

    def lengthened(self) -> "Level":
        """The centres that lie in stacks of thin cells, with kernels that reach across to the next stack."""
        tree, stiffness = KDTree(self.points), np.linalg.eigvalsh(self.metric)
        thin = np.flatnonzero(stiffness[:, -1] > _THIN**2 * stiffness[:, 0])
        across = tree.query(self.points[thin], [min(_TALLEST_STACK, len(self.points))], workers=-1)[0][:, :, None]
        stiff, axes = np.linalg.eigh(self.metric[thin])
        stiff = stiff - stiff[:, :1]
        metric = (axes * stiff[:, None]) @ axes.mT + np.eye(self.points.shape[1]) * (2 / across) ** 2
        return Level(self.points[thin], metric, self.energy[thin], self.noise_share[thin])

    def signal(self, noise: Array) -> Array:
        return np.maximum(self.energy - noise * self.noise_share, 0)


def pyramid(x: Array, residual: Array, fewest: int, random: np.random.Generator) -> Iterator[Level]:
    """For a residual of shape (N, c, K), from the finest level to one of about `fewest` centres."""
    points, group = np.unique(x, axis=0, return_inverse=True)
    counts, means = _averaged(group, np.ones(len(x)), residual)
    while True:
        coarser, group = k_means(points, max(len(points) // _THINNING, 1), random, steps=2)
        totals, averages = _averaged(group, counts, means)
        last = len(coarser) < max(fewest, 3)
        lost = means if last else means - averages[group]
        share = 1 / counts if last else 1 / counts - 1 / totals[group]
        around = nearest_centres(points)
        energy, share = (y[around[:, :_AROUND]].mean(axis=1) for y in (np.mean(lost**2, axis=2), share[:, None]))
        yield Level(points, spacing_metric(points, around, _REACH) / _WIDTH**2, energy, share)
        if last:
            return
        points, counts, means = coarser, totals, averages


def noise_variance(levels: Sequence[Level]) -> Array:
    """Of each component. Noise is as strong on the finest level as on the next, where a flow is stronger."""
    strengths = [np.median(x.energy / x.noise_share.clip(min=1e-9), axis=0) for x in levels[:2]]
    growth = 0.75 * _THINNING ** (1 + 2 / levels[0].points.shape[1])  # a little under that of a linear field
    return np.clip(strengths[0] - (strengths[-1] - strengths[0]) / (growth - 1), 0, strengths[0])


def _averaged(group: Array, counts: Array, values: Array) -> tuple[Array, Array]:
    totals = np.bincount(group, counts)
    sums = np.column_stack([np.bincount(group, counts * column) for column in values.reshape(len(values), -1).T])
    return totals, (sums / totals[:, None]).reshape(-1, *values.shape[1:])
