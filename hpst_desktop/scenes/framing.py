"""Find the part of a flow that is worth looking at."""

import numpy as np

from hpst_desktop.data.arrays import Array
from hpst_desktop.data.flow import Flow


def region_of_interest(flow: Flow, axes: Array) -> tuple[Array, Array]:
    """The corners, along the axes, of the whole mesh or else of the small part where most samples are."""
    points = flow.mesh.points[:: 1 + len(flow.mesh.points) // 200_000] @ axes.T
    low, high = points.min(axis=0), points.max(axis=0)
    inner_low, inner_high = np.percentile(points, [20, 80], axis=0)
    size = (inner_high - inner_low)[:2].max()
    if not 0 < size < (high - low)[:2].max() / 12:
        return low, high
    middle, reach = (inner_low + inner_high) / 2, size * np.array([1.2, 0.6, 1])
    return np.maximum(middle - reach, low), np.minimum(middle + reach, high)
