"""The sizes and centroids of cells and faces. In 2D, cells are polygons and faces are lines, however thick the mesh."""

import math
from functools import partial

import numpy as np

from hpst_desktop.data.arrays import Array
from hpst_desktop.data.chunks import in_chunks
from hpst_desktop.data.flow import Flow
from hpst_desktop.data.mesh import IndexLists, Mesh
from hpst_desktop.derivatives.compiled import Vector, cross, dot, given, inlined, lean, minus, plus, put, row, times
from hpst_desktop.derivatives.shapes import Block, Shapes, shapes_of


def local_points(flow: Flow) -> Array:
    """The mesh's points along all three of the flow's own axes, in the velocity's length unit."""
    return flow.derived("local points", lambda: given(flow.to_coordinates(flow.mesh.points, 3)))


def cell_sizes(flow: Flow, shapes: Shapes) -> tuple[Array, Array]:
    """Volumes, or in 2D areas, and the local centroids. Cells of a lower dimension than the others have none."""
    inside = given(flow.to_coordinates(flow.mesh.connected.corner_means, 3))
    return _moments(local_points(flow), inside, shapes, flow.dimension == 2)


def corner_means(points: Array, corners: IndexLists) -> Array:
    means, lists = np.empty((len(corners), 3)), (given(corners.offsets, np.int64), given(corners.indices, np.int64))
    in_chunks(partial(_average, given(points), *lists, means), len(means))
    return means


def cell_centroids(mesh: Mesh) -> Array:
    if (shapes := shapes_of(mesh)) is None:
        return mesh.corner_means
    return _moments(given(mesh.points), given(mesh.corner_means), shapes, False)[1]


def face_geometry(points: Array, corners: Array, dimension: int) -> tuple[Array, Array]:
    """The centroids and area vectors, shape (F, dimension), of faces given by (F, k) indices into local points.

    The vectors may point either way. The front and back of a 2D mesh get zero.
    """
    centres, areas = np.empty((2, len(corners), dimension))
    table = given(np.arange(corners.shape[1])[None], np.int64)
    _describe_faces(given(points), given(corners.ravel(), np.int64), table, dimension == 2, centres, areas)
    return centres, areas


def _moments(points: Array, inside: Array, shapes: Shapes, flat: bool) -> tuple[Array, Array]:
    sizes, moments = np.zeros(len(inside)), np.zeros((len(inside), 3))

    def add(block: Block) -> None:
        def work(rows: slice) -> None:
            owners, _, starts, corners, table = block.rows(rows)
            _add_cones(points, inside, owners, starts, corners, table, flat, sizes, moments)

        if len(block.table) > 1:
            in_chunks(work, len(block.owners))
        else:  # a polyhedron has several rows, which two threads must not add at once
            work(slice(None))

    for block in shapes.blocks:
        add(block)
    moments /= np.where(sizes > 0, sizes, 1)[:, None]
    return sizes, np.add(inside, moments, out=moments)


@lean
def _average(points: Array, offsets: Array, corners: Array, means: Array, cells: slice) -> None:
    for cell in range(cells.start, cells.stop):
        total, count = (0.0, 0.0, 0.0), offsets[cell + 1] - offsets[cell]
        for k in range(offsets[cell], offsets[cell + 1]):
            total = plus(total, 1.0, row(points, corners[k]))
        put(means, cell, (total[0] / count, total[1] / count, total[2] / count))


@lean
def _add_cones(
    points: Array,
    inside: Array,
    owners: Array,
    starts: Array,
    corners: Array,
    table: Array,
    flat: bool,
    sizes: Array,
    moments: Array,
) -> None:
    """Add up the cones that join each face to a point inside its cell."""
    edges = table.shape[1] == 2
    for r in range(len(owners)):
        cell = owners[r]
        for face in range(len(table)):
            centre, area = _face(points, corners, starts[r], table, face, flat and edges)
            arm = minus(centre, row(inside, cell))
            if edges:
                normal = cross(arm, area)
                size, lever = (abs(dot(arm, area)) if flat else math.sqrt(dot(normal, normal))) / 2, 2 / 3
            elif flat:  # the front and the back of a cell each cover its outline
                size, lever = abs(area[2]) / 2, 1.0
            else:
                size, lever = abs(dot(arm, area)) / 3, 3 / 4
            sizes[cell] += size
            put(moments, cell, plus(row(moments, cell), size * lever, arm))


@lean
def _describe_faces(points: Array, corners: Array, table: Array, flat: bool, centres: Array, areas: Array) -> None:
    for face in range(len(centres)):
        centre, area = _face(points, corners, face * table.shape[1], table, np.int64(0), flat)
        put(centres, face, centre)
        put(areas, face, area)


@inlined
def _face(
    points: Array, corners: Array, start: int, table: Array, face: int | np.int64, flat: bool
) -> tuple[Vector, Vector]:
    """The centroid and the area vector. For an edge in space, the second is the edge itself."""
    width, first = table.shape[1], row(points, corners[start + table[face, 0]])
    last = minus(row(points, corners[start + table[face, 1]]), first)
    if width == 2:
        return plus(first, 0.5, last), (last[1], -last[0], 0.0) if flat else last
    area, moment, total = (0.0, 0.0, 0.0), (0.0, 0.0, 0.0), 0.0
    for k in range(2, width):
        following = minus(row(points, corners[start + table[face, k]]), first)
        part = cross(last, following)
        size = math.sqrt(dot(part, part))
        area, moment, total = plus(area, 0.5, part), plus(moment, size / 3, plus(last, 1.0, following)), total + size
        last = following
    centre = plus(first, 1 / total, moment) if total > 0 else first
    if not flat:
        return centre, area
    across = math.hypot(area[0], area[1])
    if across <= abs(area[2]):
        return centre, (0.0, 0.0, 0.0)
    along, low, high = (-area[1] / across, area[0] / across, 0.0), 0.0, 0.0
    for k in range(1, width):
        reach = dot(along, minus(row(points, corners[start + table[face, k]]), first))
        low, high = min(low, reach), max(high, reach)
    return plus(first, (low + high) / 2, along), times(high - low, (along[1], -along[0], 0.0))
