"""Where kernels sit, and the shape that their spacing suggests."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from hpst_desktop.plugin import Array

LEVELS = 4
_VALUE_WEIGHT = 0.1  # clustering sees the values a little, so that centres crowd into shear layers


@dataclass(frozen=True, eq=False)
class Centres:
    """In stretched coordinates. exp(log_size I + log_aspect) maps the way to a neighbour to a length of about 1."""

    points: Array
    level: Array
    log_size: Array
    log_aspect: Array


def axis_stretch(x: Array) -> Array:
    """Divisors that make a very thin domain, or one crowded against a wall, no thinner than 4 to 1."""
    spread = np.subtract(*np.quantile(x, [0.75, 0.25], axis=0))
    spread = np.where(spread > 1e-9, spread, x.std(axis=0))
    return np.where(spread > 1e-9, np.minimum(4 * spread / spread.max(), 1), 1)


def place_centres(x: Array, values: Array, count: int, random: np.random.Generator, levels: int = LEVELS) -> Centres:
    """k-means at several levels, each with a quarter of the centres of the last."""
    dimension = x.shape[1]
    distinct = np.unique(x, axis=0, return_index=True)[1]
    joint = np.hstack([x, _VALUE_WEIGHT * values])[distinct]
    points, spreads, level = [], [], []
    for depth in range(levels):
        means = _k_means(joint, min(max(count // 4**depth, 3), len(joint)), random)
        around = KDTree(means).query(means, range(2, min(2 * dimension + 2, len(means)) + 1))[1]
        ways = means[around, :dimension] - means[:, None, :dimension]
        spread = ways.mT @ ways / around.shape[1]
        spreads.append(spread + (0.02 * np.einsum("nii->n", spread) + 1e-12)[:, None, None] * np.eye(dimension))
        points.append(means[:, :dimension])
        level += [depth] * len(means)
    variances, axes = np.linalg.eigh(np.concatenate(spreads))
    logs = -np.log(dimension * variances) / 2
    aspect = (axes * (logs - logs.mean(axis=1, keepdims=True))[:, None]) @ axes.mT
    return Centres(np.concatenate(points), np.array(level), logs.mean(axis=1), aspect)


def _k_means(points: Array, count: int, random: np.random.Generator) -> Array:
    """A few of Lloyd's steps, on a k-d tree, which SciPy's own k-means does not use."""
    means = points[random.choice(len(points), count, replace=False)]
    for _ in range(6):
        nearest = KDTree(means).query(points)[1]
        sizes = np.bincount(nearest, minlength=count)[:, None]
        sums = np.column_stack([np.bincount(nearest, column, count) for column in points.T])
        means = np.where(sizes > 0, sums / sizes.clip(min=1), means)
    return means
