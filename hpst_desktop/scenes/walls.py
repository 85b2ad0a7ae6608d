"""Keep a triangulation from cutting through walls, which it does where a body is thinner than the points' spacing."""

import numpy as np

from hpst_desktop.data.arrays import Array

FEWEST_WALL_POINTS = 20
_MOST_MENDED = 100  # each costs a pass over all triangles


def along_walls(points: Array, triangles: Array, on_wall: Array) -> Array:
    """The triangles, changed so that neighbours along a wall are joined by an edge. All run anticlockwise."""
    pairs, edges = _wall_neighbours(points, on_wall), np.sort(_edges(triangles), axis=2).astype(np.int64)
    for start, end in pairs[~np.isin(pairs @ [len(points), 1], edges @ [len(points), 1])][:_MOST_MENDED]:
        triangles = _with_edge(points, triangles, start, end)
    return triangles


def _wall_neighbours(points: Array, on_wall: Array) -> Array:
    """Pairs of wall points that face the fluid alike, and are each other's nearest on that side."""
    from scipy.spatial import KDTree

    walls, fluid = np.flatnonzero(on_wall), points[~on_wall]
    normals = fluid[KDTree(fluid).query(points[walls])[1]] - points[walls]
    distances, near = KDTree(points[walls]).query(points[walls], range(2, FEWEST_WALL_POINTS))
    with np.errstate(divide="ignore", invalid="ignore"):
        normals /= np.linalg.norm(normals, axis=1, keepdims=True)
        along = _cross(points[walls[near]] - points[walls, None], normals[:, None]) / distances
    alike = np.einsum("nki,ni->nk", normals[near], normals) > 0.5
    pairs = []
    for fitting in (alike & (along > 0.7), alike & (along < -0.7)):
        found = np.flatnonzero(fitting.any(axis=1))
        pairs.append(np.column_stack([walls[found], walls[near[found, fitting[found].argmax(axis=1)]]]))
    distinct, counts = np.unique(np.sort(np.concatenate(pairs), axis=1), axis=0, return_counts=True)
    return distinct[counts == 2]


def _with_edge(points: Array, triangles: Array, start: int, end: int) -> Array:
    """Take out the triangles that the edge crosses, and fill the gap on each side of it anew."""
    sides, edges = _cross(points[end] - points[start], points - points[start]), _edges(triangles)
    owners, places = np.nonzero(sides[edges[..., 0]] * sides[edges[..., 1]] < 0)
    first, second = edges[owners, places].T
    before, after = (_cross(points[second] - points[first], points[x] - points[first]) for x in (start, end))
    crossed = before * after < 0
    leftward = np.flatnonzero(crossed & (sides[second] > 0))  # each edge is there twice, once in each direction
    order = leftward[np.argsort(before[leftward] / (before - after)[leftward])]
    left, right = (list(dict.fromkeys(x[order].tolist())) for x in (second, first))
    filling = [*_filled(points, start, end, left), *_filled(points, end, start, right[::-1])]
    gone = np.unique(owners[crossed])
    return np.concatenate([np.delete(triangles, gone, axis=0), filling]) if 0 < len(gone) == len(filling) else triangles


def _filled(points: Array, start: int, end: int, chain: list[int]) -> list[list[int]]:
    """Delaunay triangles between an edge and a chain of points on its left."""
    if not chain:
        return []
    first, second = points[start] - points[chain], points[end] - points[chain]
    widest = int(np.arctan2(_cross(first, second), np.einsum("ni,ni->n", first, second)).argmax())
    apex = chain[widest]
    sides = _filled(points, start, apex, chain[:widest]), _filled(points, apex, end, chain[widest + 1 :])
    return [[start, end, apex], *sides[0], *sides[1]]


def _edges(triangles: Array) -> Array:
    return np.stack([triangles, np.roll(triangles, -1, axis=1)], axis=2)


def _cross(first: Array, second: Array) -> Array:
    return first[..., 0] * second[..., 1] - first[..., 1] * second[..., 0]
