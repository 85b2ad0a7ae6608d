"""A tree of boxes around points, for compiled loops to search."""

import math

import numpy as np

from hpst_desktop.data.arrays import Array
from hpst_desktop.derivatives.compiled import given

LEAF = 8
_BITS = 20


def z_order(points: Array) -> Array:
    """An order in which points that follow each other mostly lie together, however they are crowded."""
    codes = np.zeros(len(points), np.int64)
    for axis, values in enumerate(points.T):
        ranks = (np.searchsorted(np.sort(values), values) << _BITS) // len(values)
        for bit in range(_BITS):
            codes |= (ranks >> bit & 1) << (3 * bit + axis)
    return np.argsort(codes)


def boxes_around(points: Array) -> tuple[Array, Array, Array]:
    """Where each leaf's points start, and the corners of a tree's boxes. Node n has the children 2n and 2n + 1."""
    leaves = 2 ** max(0, int(math.log2(len(points) / LEAF)))
    starts = np.arange(leaves + 1) * len(points) // leaves
    corners = []
    for extreme in (np.minimum, np.maximum):
        levels = [extreme.reduceat(points, starts[:-1])]
        while len(levels[0]) > 1:
            levels.insert(0, extreme(levels[0][::2], levels[0][1::2]))
        corners.append(given(np.concatenate([levels[0], *levels])))
    return given(starts, np.int64), corners[0], corners[1]
