"""Decide whether points span a plane or a volume, and give them axes to match."""

from dataclasses import dataclass

import numpy as np

from hpst_desktop.data.arrays import Array

_FLAT = 1e-6  # thickness over extent, below which points lie on one plane
_FLAT_WHEN_TILTED = 2e-5  # looser, since rounding in a text file moves points off a tilted plane
_ROW = 256


@dataclass(frozen=True, eq=False)
class Frame:
    """Right-handed unit axes as rows. In 2D the first two span the plane and the third is its normal."""

    dimension: int
    axes: Array

    @property
    def normal(self) -> Array:
        return self.axes[2]

    @property
    def axis_names(self) -> str:
        """`xy`, `xz`, `yz` or `xyz`; empty for a tilted plane."""
        spanning = self.axes[: self.dimension]
        return "".join("xyz"[axis.argmax()] for axis in spanning) if (spanning.max(axis=1) == 1).all() else ""

    def to_local(self, vectors: Array, count: int) -> Array:
        """The first `count` components along these axes, of vectors given along x, y and maybe z."""
        turn = self.axes[:count, : vectors.shape[1]]
        if count <= vectors.shape[1] and np.array_equal(turn, np.eye(*turn.shape)):
            if count == vectors.shape[1]:
                return np.ascontiguousarray(vectors, float)
            return np.stack(list(vectors.T[:count]), axis=1, dtype=float)
        return vectors @ turn.T

    def to_world(self, vectors: Array) -> Array:
        return vectors @ self.axes[: vectors.shape[1]]


VOLUME = Frame(3, np.eye(3))


def find_frame(points: Array, *, allow_two_layers: bool) -> Frame:
    """`allow_two_layers` counts the front and back of a one-cell-thick mesh as a single plane."""
    spread = points[:: max(1, len(points) // 5000)].astype(float)
    middle = spread.mean(axis=0)
    variances, directions = np.linalg.eigh((spread - middle).T @ (spread - middle))
    if _plainly_a_volume(spread, variances, np.finfo(points.dtype).eps):
        return VOLUME
    low, high = _extreme(np.minimum, points), _extreme(np.maximum, points)
    extent = high - low
    rounding = 4 * np.finfo(points.dtype).eps * np.maximum(np.abs(low), np.abs(high))
    thin = np.flatnonzero(extent <= _FLAT * extent.max() + rounding)
    if len(thin):
        return _plane(np.eye(3)[thin[-1]])
    if allow_two_layers:
        slack = 1e-4 * extent + rounding
        layered = [i for i, x in enumerate(points.T) if _on_ends(x, low[i] + slack[i], high[i] - slack[i])]
        if layered and (len(layered) == 1 or (len(layered) == 2 and len(points) > 8)):
            return _plane(np.eye(3)[layered[-1]])
    normal = directions[:, 0]
    limit = _FLAT_WHEN_TILTED * extent.min() + rounding.max()
    if np.ptp(spread @ normal) <= limit and np.ptp(points @ normal) <= 2 * limit:
        return _plane(normal)
    return VOLUME


def _plainly_a_volume(spread: Array, variances: Array, precision: np.floating) -> bool:
    """Some points are thick in every direction, and have a middle layer along each axis: the rest cannot undo that."""
    thickness = np.sqrt(max(variances[0], 0) / len(spread))
    if thickness <= 1e-2 * np.ptp(spread, axis=0).max() + 100 * precision * np.abs(spread).max():
        return False
    return all(np.any((x > x.min() + thickness) & (x < x.max() - thickness)) for x in spread.T)


def _extreme(pick: np.ufunc, points: Array) -> Array:
    """Along each axis. numpy reduces long rows many times as fast as rows of three."""
    whole = len(points) // _ROW * _ROW
    some = pick.reduce(points[:whole].reshape(-1, _ROW, 3)) if whole else points[:0]
    return pick.reduce(np.vstack([some, points[whole:]])).astype(float)


def _on_ends(values: Array, low: float, high: float) -> bool:
    between = any(np.any((x > low) & (x < high)) for x in (values[::1009], values))  # a few mostly settle it
    return not between and 2 * np.count_nonzero(values <= low) == len(values)


def _plane(normal: Array) -> Frame:
    """In-plane axes that follow the two world axes closest to the plane, in their usual order."""
    first, second = np.delete(np.eye(3), np.abs(normal).argmax(), axis=0)
    first = first - (first @ normal) * normal
    first /= np.linalg.norm(first)
    second = second - (second @ normal) * normal - (second @ first) * first
    second /= np.linalg.norm(second)
    return Frame(2, np.array([first, second, np.cross(first, second)]))
