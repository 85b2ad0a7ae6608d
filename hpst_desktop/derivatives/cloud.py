"""Link each point of a cloud to its nearest neighbour on every side.

A point takes its nearest neighbour, sets aside all that lie within 60 degrees of it, takes the nearest of the rest,
and so on. On the nodes of a stretched mesh this finds the mesh's own lines, where the nearest points all lie on one.
"""

import math

import numpy as np

from hpst_desktop.data.arrays import Array
from hpst_desktop.data.chunks import in_chunks
from hpst_desktop.derivatives.boxes import LEAF, boxes_around
from hpst_desktop.derivatives.compiled import Vector, dot, given, inlined, kernel, lean, minus, plus, put, row, times

_MOST_LINKS = 12  # cones of 60 degrees leave room for no more
_VOID = 2.5  # a gap this many times the spacing is taken for a body


def cloud_links(coordinates: Array, present: Array) -> tuple[Array, Array, Array]:
    """The (N, K) neighbours or -1, the samples in stretched layers, and those on a curve or surface."""
    from scipy.spatial import KDTree

    count, dimension = coordinates.shape
    neighbours = np.full((count, _MOST_LINKS if dimension == 3 else 6), -1, np.int32)
    layered, flat = np.zeros(count, bool), np.zeros(count, bool)
    if present.sum() > dimension + 1:
        tree = KDTree(coordinates[present], LEAF)
        order = np.flatnonzero(present)[tree.indices]
        points = given(coordinates[order])
        near = given(tree.query(points, [min(len(points), 13 if dimension == 2 else 27)], workers=-1)[0][:, 0])
        found, spans = np.full((len(points), neighbours.shape[1]), -1, np.int32), np.full(len(points), np.inf)
        boxes = boxes_around(points)
        in_chunks(lambda rows: _link(points, *boxes, near, rows.start, rows.stop, found, spans), len(points))
        # A stray point is far from those it links to, by their standard.
        usual = np.where(np.isfinite(spans), np.maximum(near, spans), near)
        lengths = np.column_stack([np.linalg.norm(points[ends] - points, axis=1) for ends in found.T])
        found[lengths > 2 * _VOID * usual[found]] = -1
        neighbours[order] = np.where(found < 0, -1, order[found])
        layered[order], flat[order] = spans > 3 * near, _flat(points, found, lengths)
    return given(neighbours, np.int32), layered, flat


def _flat(points: Array, found: Array, lengths: Array) -> Array:
    """The points that lie neither amid others on all sides, nor within a few links of one that does."""
    from scipy import sparse

    count, dimension = points.shape
    pull, spread = np.zeros((count, dimension)), np.zeros((count, dimension, dimension))
    for ends, length in zip(found.T, lengths.T, strict=True):
        units = (points[ends] - points) / np.where(ends < 0, np.inf, length)[:, None]
        pull += units
        spread += units[:, :, None] * units[:, None]
    inside = (np.linalg.norm(pull, axis=1) < 0.6) & (np.linalg.det(spread) > 1)
    if inside.mean() < 0.05:
        return np.ones(count, bool)
    linked = sparse.coo_array(
        (np.ones((found >= 0).sum(), bool), (np.nonzero(found >= 0)[0], found[found >= 0])), (count, count)
    )
    linked = (linked + linked.T).tocsr()
    for _ in range(8):
        inside |= linked @ inside
    return ~inside & (found >= 0).any(axis=1)


@kernel
def _link(
    points: Array,
    starts: Array,
    low: Array,
    high: Array,
    near: Array,
    first: int,
    last: int,
    found: Array,
    spans: Array,
) -> None:
    """`near` is the radius that holds a handful of points. `spans` gets the length of the link that fills the space."""
    cones, lengths, basis = np.empty((_MOST_LINKS, 3)), np.empty(_MOST_LINKS), np.empty((3, 3))
    stack = np.empty(128, np.int64)
    for i in range(first, last):
        here, radius, rank = row(points, i), np.inf, 0
        for taken in range(found.shape[1]):
            # Closer than this, a point is a copy of ours that rounding has moved.
            j = _nearest(points, starts, low, high, here, 1e-3 * near[i], radius, cones, taken, stack)
            if j < 0:
                break
            offset = minus(row(points, j), here)
            lengths[taken] = length = math.sqrt(dot(offset, offset))
            rest = unit = times(1 / length, offset)
            put(cones, taken, unit)
            found[i, taken] = j
            for k in range(taken):
                if length > max(near[i], _VOID * lengths[k]) and dot(unit, row(cones, k)) < -0.7:
                    found[i, taken] = -1  # one side has a neighbour close by, and this side has a void
            for k in range(rank):
                rest = plus(rest, -dot(rest, row(basis, k)), row(basis, k))
            if rank < points.shape[1] and dot(rest, rest) > 0.25:
                put(basis, rank, times(1 / math.sqrt(dot(rest, rest)), rest))
                rank += 1
                if rank == points.shape[1]:
                    spans[i], radius = length, max(near[i], _VOID * length)


@lean
def _nearest(
    points: Array,
    starts: Array,
    low: Array,
    high: Array,
    here: Vector,
    inner: float,
    outer: float,
    cones: Array,
    taken: int,
    stack: Array,
) -> int:
    """The nearest point between two radii that lies in none of the first `taken` cones, or -1."""
    best, limit, leaves = -1, outer * outer, len(starts) - 1
    stack[0], depth = 1, 1
    while depth:
        depth -= 1
        node = stack[depth]
        a, b = minus(row(low, node), here), minus(row(high, node), here)
        if _gap(a, b) > limit or _box_in_a_cone(a, b, cones, taken):
            continue
        if node < leaves:
            left = _gap(minus(row(low, 2 * node), here), minus(row(high, 2 * node), here))
            right = _gap(minus(row(low, 2 * node + 1), here), minus(row(high, 2 * node + 1), here))
            stack[depth], stack[depth + 1] = 2 * node + (left <= right), 2 * node + (left > right)
            depth += 2
            continue
        for j in range(starts[node - leaves], starts[node - leaves + 1]):
            offset = minus(row(points, j), here)
            square = dot(offset, offset)
            free = inner * inner < square < limit
            for k in range(taken if free else 0):
                free &= not _in_cone(offset, row(cones, k))
            if free:
                best, limit = j, square
    return best


@inlined
def _gap(a: Vector, b: Vector) -> float:
    """The squared distance from the origin to the box with these corners."""
    return max(a[0], -b[0], 0.0) ** 2 + max(a[1], -b[1], 0.0) ** 2 + max(a[2], -b[2], 0.0) ** 2


@inlined
def _in_cone(offset: Vector, axis: Vector) -> bool:
    along = dot(offset, axis)
    return along > 0 and along * along > 0.26 * dot(offset, offset)  # a little under 60 degrees, for even triangles


@inlined
def _box_in_a_cone(a: Vector, b: Vector, cones: Array, taken: int) -> bool:
    for k in range(taken):
        for corner in range(8):
            offset = (a[0] if corner & 1 else b[0], a[1] if corner & 2 else b[1], a[2] if corner & 4 else b[2])
            if not _in_cone(offset, row(cones, k)):
                break
        else:
            return True
    return False
