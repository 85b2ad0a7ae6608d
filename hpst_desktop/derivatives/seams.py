"""Faces that lie against each other without sharing points: at zone interfaces, hanging nodes and baffles."""

import numpy as np

from hpst_desktop.data.arrays import Array
from hpst_desktop.data.flow import Flow
from hpst_desktop.derivatives.boxes import boxes_around, z_order
from hpst_desktop.derivatives.compiled import Vector, dot, given, inlined, kernel, minus, row
from hpst_desktop.derivatives.faces import Faces, open_faces
from hpst_desktop.derivatives.geometry import local_points
from hpst_desktop.derivatives.shapes import Shapes

_TOUCHING = 1e-3  # the gap between two faces that touch, over the depth of their cells


def touching(flow: Flow, shapes: Shapes) -> Array:
    """Pairs of open faces, shape (S, 2)."""
    return flow.derived("touching faces", lambda: _touching(flow, open_faces(flow, shapes)))


def _touching(flow: Flow, outer: Faces) -> Array:
    low, high = outer.centres.min(axis=0, initial=np.inf), outer.centres.max(axis=0, initial=-np.inf)
    normals = outer.areas / outer.sizes[:, None]
    # A face that looks out of the bounding box has nothing before it.
    ahead = outer.centres + normals * outer.depths[:, None] / 4
    inner = np.flatnonzero(((ahead >= low) & (ahead <= high)).all(axis=1))
    if len(inner) < 2:
        return np.empty((0, 2), np.intp)
    inner = inner[z_order(outer.centres[inner])]
    faces, found = outer.rows(inner), np.full(len(inner), -1)
    rounding = 2 * np.finfo(flow.mesh.points.dtype).eps * np.abs(faces.centres).max(axis=1)
    corners = local_points(flow)[faces.corners, : flow.dimension]
    slack = _TOUCHING * faces.depths + rounding
    _find_beneath(given(faces.centres), normals[inner], given(corners), slack, *boxes_around(faces.centres), found)
    pairs = np.column_stack([inner, inner[found]])[(found >= 0) & (faces.owners != faces.owners[found])]
    return np.unique(np.sort(pairs, axis=1), axis=0)


@kernel
def _find_beneath(
    centres: Array, normals: Array, corners: Array, slack: Array, starts: Array, low: Array, high: Array, found: Array
) -> None:
    """For each face, the nearest of those that face it and that its centre lies on."""
    nearest, stack, leaves = np.empty(len(centres)), np.empty(128, np.int64), len(starts) - 1
    nearest[:] = np.inf
    for theirs in range(len(centres)):
        centre, normal, stack[0], depth = row(centres, theirs), row(normals, theirs), 1, 1
        while depth:
            depth -= 1
            node = stack[depth]
            if _apart(corners[theirs], low[node], high[node], slack[theirs]):
                continue
            if node < leaves:
                stack[depth], stack[depth + 1], depth = 2 * node, 2 * node + 1, depth + 2
                continue
            for ours in range(starts[node - leaves], starts[node - leaves + 1]):
                way = minus(row(centres, ours), centre)
                facing = dot(row(normals, ours), normal) < -0.99
                flush = facing and abs(dot(way, normal)) <= min(slack[ours], slack[theirs])
                if flush and dot(way, way) < nearest[ours] and _reaches(corners[theirs], centre, way, slack[ours]):
                    found[ours], nearest[ours] = theirs, dot(way, way)


@inlined
def _apart(corners: Array, low: Array, high: Array, slack: float) -> bool:
    """Whether a face lies wholly beyond one side of a box."""
    for axis in range(len(low)):
        least, most = np.inf, -np.inf
        for k in range(len(corners)):
            least, most = min(least, corners[k, axis]), max(most, corners[k, axis])
        if least > high[axis] + slack or most < low[axis] - slack:
            return True
    return False


@inlined
def _reaches(corners: Array, centre: Vector, way: Vector, slack: float) -> bool:
    """A point lies on a face if a corner of the face reaches further in its direction."""
    furthest = -np.inf
    for k in range(len(corners)):
        furthest = max(furthest, dot(minus(row(corners, k), centre), way))
    return furthest >= dot(way, way) - slack**2
