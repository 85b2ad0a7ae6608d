"""Find the part of a flow that is worth looking at."""

import numpy as np

from hpst_desktop.data.arrays import Array, some_rows, three_wide
from hpst_desktop.data.flow import Flow
from hpst_desktop.scenes.camera import Camera

_FAR_FIELD = 12  # a domain this many times the size of its body is mostly empty
_MARGIN = 1.05


def camera_for(flow: Flow, axis: str = "z", *, whole: bool = False, square_on: bool = False) -> Camera:
    """Look squarely at a plane, and obliquely at the slice of a volume across the axis."""
    if flow.dimension == 2:
        _, up, towards = flow.frame.axes
    else:
        across, up = np.delete(np.eye(3), "xyz".find(axis), axis=0)
        towards = np.cross(across, up) + (0 if square_on else 0.45 * across + 0.35 * up)
    axes = Camera.looking(np.zeros(3), towards, up, np.ones(2)).axes
    low, high = _box(_thinned(flow.mesh.points) @ axes.T) if whole else region_of_interest(flow, axes)
    reach = (high - low)[:2] / 2 * _MARGIN
    return Camera((low + high) / 2 @ axes, axes, np.maximum(reach, 0.01 * reach.max() or 1.0))


def region_of_interest(flow: Flow, axes: Array) -> tuple[Array, Array]:
    """The corners, along the axes, of the whole mesh, or in a huge one of the body or where most samples are."""
    points = _thinned(flow.mesh.points) @ axes.T
    low, high = _box(points)
    largest = (high - low)[:2].max() / _FAR_FIELD
    body = _bodies(flow) @ axes.T
    if len(body) and 0 < (extent := np.ptp(body, axis=0)[:2]).max() < largest:
        # A bluff body's wake is several times as long as the body is thick, and lies to one side.
        middle, wake = np.mean(_box(body), axis=0), max(5 * extent.min() - 1.1 * extent.max(), 0)
        reach = (1.1 * extent.max() + wake) * np.array([1, 0.55, 1])
        middle += 0.7 * wake * np.array([1, 0.4, 1]) * (axes @ _downstream(flow))
    else:
        inner_low, inner_high = np.percentile(points, [20, 80], axis=0)
        if not 0 < (size := (inner_high - inner_low)[:2].max()) < largest:
            return low, high
        middle, reach = (inner_low + inner_high) / 2, size * np.array([1.2, 0.6, 1])
    return np.maximum(middle - reach, low), np.minimum(middle + reach, high)


def _downstream(flow: Flow) -> Array:
    if flow.velocity is None or not (valid := _thinned(flow.valid)).any():
        return np.zeros(3)
    mean = three_wide(_thinned(flow.velocity)[valid]).mean(axis=0)
    return mean / (np.linalg.norm(mean) or 1)


def _bodies(flow: Flow) -> Array:
    """The points of the patches that lie well inside the mesh, along two axes at least."""
    low, high = _box(_thinned(flow.mesh.points))
    inside = [np.empty((0, 3))]
    for patch in flow.patches.values():
        first, last = _box(patch.mesh.points)
        if np.count_nonzero(np.minimum(first - low, high - last) > 2 * (last - first).max()) >= 2:
            inside.append(_thinned(patch.mesh.points))
    return np.concatenate(inside)


def _thinned(points: Array) -> Array:
    return points[some_rows(len(points))]


def _box(points: Array) -> tuple[Array, Array]:
    return points.min(axis=0), points.max(axis=0)
