"""Who is next to whom: cells that share a face, points that share an edge, or a cloud's nearest on each side.

No link passes through a wall, so nothing that follows links reaches across a body.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from hpst_desktop.data.arrays import Array
from hpst_desktop.data.flow import Flow
from hpst_desktop.derivatives.cloud import cloud_links
from hpst_desktop.derivatives.compiled import given
from hpst_desktop.derivatives.faces import cells_across, open_faces
from hpst_desktop.derivatives.patches import covers
from hpst_desktop.derivatives.seams import touching
from hpst_desktop.derivatives.shapes import Shapes, edges_of, shapes_of
from hpst_desktop.derivatives.voids import through_walls

_JUMP = 0.01  # of the top speed; less is taken for rounding or for a solver's own small mismatch
_LINES = (3, 4, 21, 35, 68, 75)  # VTK's cell types


@dataclass(frozen=True, eq=False)
class Graph:
    """Sample i is linked to `neighbours[offsets[i]:offsets[i + 1]]`, where -1 stands for none."""

    offsets: Array
    neighbours: Array
    layered: Array | None = None  # in a cloud, the samples that lie in the layers of a stretched mesh
    flat: Array | None = None  # the samples on a curve, or on a surface in 3D

    def __post_init__(self) -> None:
        object.__setattr__(self, "offsets", given(self.offsets, np.int64))
        object.__setattr__(self, "neighbours", given(self.neighbours, np.int32))

    def pairs(self) -> tuple[Array, Array]:
        starts = np.repeat(np.arange(len(self.offsets) - 1, dtype=np.int32), np.diff(self.offsets))
        return starts[self.neighbours >= 0], self.neighbours[self.neighbours >= 0]


def is_cloud(flow: Flow) -> bool:
    """Bare points, or cells that tell nothing of their neighbours, such as vertices."""
    cells = flow.mesh.connected.cells
    return cells is None or (shapes_of(flow.mesh.connected) is None and not np.isin(cells.types, _LINES).any())


def graph_of(flow: Flow) -> Graph:
    """Links may lead to samples that are not valid, which those who follow them must skip."""
    if is_cloud(flow):
        return cloud_graph(flow, flow.valid)
    shapes = shapes_of(flow.mesh.connected)
    if shapes is None:
        return flow.derived("graph", lambda: Graph(np.zeros(len(flow) + 1), np.zeros(0), flat=np.ones(len(flow), bool)))
    flat = np.ones(len(flow), bool) if shapes.dimension < flow.dimension else None
    if flow.location == "cells":
        walls = _wall_faces(flow, shapes)
        seams = _open_seams(flow, shapes, walls) if flat is None else np.empty((0, 2), np.intp)
        return flow.derived("graph", lambda: Graph(*_cell_links(flow, shapes, walls, seams), flat=flat), walls, seams)
    same = _same_points(flow)
    return flow.derived("graph", lambda: Graph(*_point_links(flow, shapes, same), flat=flat), same)


def links(flow: Flow) -> Array:
    """Each pair of neighbouring valid samples once, shape (E, 2)."""
    graph = flow.graph

    def find() -> Array:
        starts, ends = graph.pairs()
        kept = flow.valid[starts] & flow.valid[ends] & (starts != ends)
        low, high = np.minimum(starts[kept], ends[kept]), np.maximum(starts[kept], ends[kept])
        return given(np.column_stack(_matrix(low, high, len(flow)).nonzero()), np.int32)

    return flow.derived("links", find, graph, flow.valid)


def _matrix(starts: Array, ends: Array, count: int) -> Any:
    from scipy import sparse  # not needed for values at cells, where it would double the time of a small analysis

    return sparse.coo_array((np.ones(len(starts), bool), (starts, ends)), (count, count)).tocsr()


def cloud_graph(flow: Flow, usable: Array) -> Graph:
    # A cloud closes over a missing vector, but not over a sample of a body.
    present = usable if flow.solid is None else usable | flow.solid
    neighbours, layered, flat = flow.derived("cloud", lambda: cloud_links(flow.coordinates, present), present)
    if flow.velocity is not None:
        blocked = through_walls(flow.coordinates, flow.velocity, neighbours, _JUMP * flow.top_speed)
        neighbours = np.where(blocked, -1, neighbours)
    offsets = np.arange(len(flow) + 1) * neighbours.shape[1]
    return flow.derived("graph", lambda: Graph(offsets, neighbours.ravel(), layered, flat), neighbours)


def _cell_links(flow: Flow, shapes: Shapes, walls: Array, seams: Array) -> tuple[Array, Array]:
    across = cells_across(flow.mesh, shapes)
    if (across[walls] >= 0).any():
        across = across.copy()
        across[walls] = -1
    if not len(seams):
        return shapes.offsets, across
    starts, ends = Graph(shapes.offsets, across).pairs()
    matrix = _matrix(np.append(starts, seams), np.append(ends, seams[:, ::-1]), len(flow))
    return matrix.indptr, matrix.indices


def _wall_faces(flow: Flow, shapes: Shapes) -> Array:
    """The faces under patches that no flow is known to pass through."""
    found = [np.empty(0, np.intp)]
    for name, cover in covers(flow, shapes).items() if shapes.dimension >= flow.dimension else ():
        patch, faces = flow.patches[name], cover.faces
        if patch.velocity is not None and patch.location == "cells" and cover.patch_faces is not None:
            velocity = flow.frame.to_local(patch.velocity[cover.patch_faces], flow.dimension)
            through = np.abs(np.einsum("fd,fd->f", velocity, faces.areas)).sum()
            if through > _JUMP * np.linalg.norm(velocity, axis=1) @ faces.sizes:
                continue
        found.append(faces.numbers)
    return np.concatenate(found)


def _open_seams(flow: Flow, shapes: Shapes, walls: Array) -> Array:
    """Pairs of cells that touch without sharing points, and have no baffle between them."""
    faces, pairs = open_faces(flow, shapes), touching(flow, shapes)
    cells = faces.owners[pairs[~np.isin(faces.numbers[pairs], walls).any(axis=1)]]
    if flow.velocity is None or not len(cells):
        return cells
    # A file may not name its baffles. The flow shows them: it jumps there, or slows towards rest on both sides.
    slots = shapes.offsets[cells, None] + np.arange(np.diff(shapes.offsets)[cells].max())
    beside = cells_across(flow.mesh, shapes)[np.minimum(slots, shapes.offsets[cells + 1, None] - 1)]
    beside = np.where(beside < 0, cells[..., None], beside)
    usual = np.linalg.norm(flow.velocity[beside] - flow.velocity[cells, None], axis=3).max(axis=(1, 2))
    jump = np.linalg.norm(np.diff(flow.velocity[cells], axis=1)[:, 0], axis=1)
    jumps = jump > 10 * usual + _JUMP * flow.top_speed
    slows = (flow.speed[cells] < flow.speed[beside].max(axis=2) / 2).all(axis=1)
    alone = (beside == cells[..., None]).all(axis=(1, 2))
    return cells[alone | ~(jumps | slows)]


def _point_links(flow: Flow, shapes: Shapes, same: Array | None) -> tuple[Array, Array]:
    edges = np.concatenate([np.array(ends, np.int32) for ends in edges_of(flow.mesh.connected, shapes)], axis=1)
    edges = edges if same is None else same[edges]
    matrix = _matrix(edges[0], edges[1], len(flow))
    del edges
    matrix = matrix + matrix.T
    matrix = matrix if same is None else matrix[same]
    return matrix.indptr, matrix.indices


def _same_points(flow: Flow) -> Array | None:
    """For each point, the one that stands for it, where zones repeat the points on their interfaces.

    The two sides of a baffle coincide too, but they are at rest or differ in velocity.
    """
    twins, firsts = flow.mesh.cached("twins", lambda: _twins(flow.mesh.points))
    if not len(twins):
        return None
    merged = flow.valid[twins] & flow.valid[firsts]
    if flow.velocity is not None:
        jump = np.linalg.norm(flow.velocity[twins] - flow.velocity[firsts], axis=1)
        top = flow.top_speed
        merged &= (jump <= _JUMP * top) & ((flow.speed[twins] > 1e-9 * top) | (top == 0))
    same = np.arange(len(flow), dtype=np.int32)
    same[twins[merged]] = firsts[merged]
    return same


def _twins(points: Array) -> tuple[Array, Array]:
    """The points that repeat an earlier one, to within rounding, and that earlier one."""
    steps = np.rint(points * (2.0**40 / (float(np.abs(points).max()) or 1)), dtype=float).astype(np.int64)
    digests = steps @ np.array([0x2545F4914F6CDD1D, 0x5851F42D4C957F2D, 0x14057B7EF767814F])
    if np.diff(np.sort(digests)).all():
        return np.empty(0, np.intp), np.empty(0, np.intp)
    _, firsts, places = np.unique(digests, return_index=True, return_inverse=True)
    twins = np.flatnonzero((firsts[places] != np.arange(len(points))) & (steps == steps[firsts[places]]).all(axis=1))
    return twins, firsts[places[twins]]
