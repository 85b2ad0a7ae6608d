"""Where kernels sit, and the shape that their spacing suggests."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from hpst_desktop.plugin import Array

LEVELS = 4
_NEIGHBOURS = 24
_BROAD_WIDTH = 2.35
_NARROWEST = 1e-6  # thinner kernels would drown in the rounding of their quadratic forms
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
    return evening(np.where(spread > 1e-9, spread, x.std(axis=0)))


def evening(lengths: Array) -> Array:
    """Divisors that bring the lengths within 4 to 1 of each other."""
    return np.where(lengths > 1e-9, np.minimum(4 * lengths / lengths.max(), 1), 1)


def place_centres(
    x: Array, values: Array, count: int, random: np.random.Generator, levels: int = LEVELS, demand: Array | None = None
) -> Centres:
    """k-means at several levels, each with a quarter of the centres of the last. The finer follow the `demand`."""
    dimension = x.shape[1]
    distinct = np.unique(x, axis=0, return_index=True)[1]
    joint = np.hstack([x, _VALUE_WEIGHT * values])[distinct]
    points, metrics, level = [], [], []
    for depth in range(levels):
        weights = None if demand is None else demand[distinct] ** (1 - depth / (levels - 1))
        means = k_means(joint, min(max(count // 4**depth, 3), len(joint)), random, weights=weights)[0]
        points.append(means[:, :dimension])
        metrics.append(spacing_metric(points[-1], nearest_centres(points[-1]), reach=1) / _BROAD_WIDTH**2)
        level += [depth] * len(means)
    stiffness, axes = np.linalg.eigh(np.concatenate(metrics))
    logs = np.log(np.maximum(stiffness, 1e-12 * stiffness[:, -1:])) / 2
    aspect = (axes * (logs - logs.mean(axis=1, keepdims=True))[:, None]) @ axes.mT
    return Centres(np.concatenate(points), np.array(level), logs.mean(axis=1), aspect)


def nearest_centres(points: Array) -> Array:
    """For each point, the indices of the nearest ones, itself first."""
    return KDTree(points).query(points, range(1, min(_NEIGHBOURS + 1, len(points)) + 1), workers=-1)[1]


def spacing_metric(points: Array, nearest: Array, reach: float) -> Array:
    """Quadratic forms, (M, d, d), that the closest neighbours in each direction set. So thin cells give thin kernels.

    Along a direction with no neighbour, the form is 1 at `reach` times the way to the farthest one.
    """
    metric, square = np.zeros((*points.shape, points.shape[1])), np.ones((len(points), 1))
    for neighbour in nearest.T[1:]:
        way = points[neighbour] - points
        square = np.sum(way**2, axis=1, keepdims=True).clip(min=_NARROWEST**2)
        metric += (way / square)[:, :, None] * (way / square)[:, None]
    return metric + np.eye(points.shape[1]) / (reach**2 * square[:, :, None])


def k_means(
    points: Array, count: int, random: np.random.Generator, *, weights: Array | None = None, steps: int = 6
) -> tuple[Array, Array]:
    """The means, and each point's own. A few of Lloyd's steps on a k-d tree, which SciPy's k-means does not use."""
    weights = np.ones(len(points)) if weights is None else weights
    means = points[np.argsort(random.exponential(1 / weights))[:count]]  # a weighted draw without replacement
    for _ in range(steps):
        nearest = KDTree(means).query(points, workers=-1 if count > 5000 else 1)[1]
        group = np.unique(nearest, return_inverse=True)[1]
        sums = np.column_stack([np.bincount(group, weights * column) for column in points.T])
        means = sums / np.bincount(group, weights)[:, None]
    return means, group
