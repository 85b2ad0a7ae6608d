"""The faces and edges of cells, as tables that serve all cells of one shape. A plane cell's faces are its edges."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hpst_desktop.data.arrays import Array
from hpst_desktop.data.mesh import POLYGON, POLYHEDRON, Cells, Mesh
from hpst_desktop.derivatives.compiled import given


def _ring(size: int) -> list[list[int]]:
    return [[k, (k + 1) % size] for k in range(size)]


def _prism(size: int) -> list[list[int]]:
    return [[*range(size)], [*range(size, 2 * size)], *([a, b, b + size, a + size] for a, b in _ring(size))]


def _cone(size: int) -> list[list[int]]:
    return [[*range(size)], *([a, b, size] for a, b in _ring(size))]


def _raster(faces: list[list[int]]) -> list[list[int]]:
    """Pixels and voxels number their corners row by row."""
    return [[corner ^ (corner >> 1 & 1) for corner in face] for face in faces]


# VTK's cell types of each shape. Those of higher order list their corners first.
_SHAPES = {
    (5, 22, 34, 69, 76): _ring(3),
    (9, 23, 28, 30, 70, 77): _ring(4),
    (8,): _raster(_ring(4)),
    (10, 24, 71, 78): _cone(3),
    (14, 27, 37, 74, 81): _cone(4),
    (13, 26, 31, 32, 73, 80): _prism(3),
    (12, 25, 29, 33, 72, 79): _prism(4),
    (11,): _raster(_prism(4)),
    (15,): _prism(5),
    (16,): _prism(6),
}
_FACES = {kind: faces for kinds, faces in _SHAPES.items() for kind in kinds}


class Block(NamedTuple):
    """Face f of row r belongs to cell `owners[r]`, has the number `slots[r] + f`, and has the points
    `corners[starts[r] + table[f]]`. Faces with fewer points than the table is wide repeat their last."""

    owners: Array
    slots: Array
    starts: Array
    corners: Array
    table: Array

    def rows(self, chosen: slice | Array) -> "Block":
        owners, slots, starts = (given(values[chosen], values.dtype) for values in self[:3])
        return Block(owners, slots, starts, self.corners, self.table)


@dataclass(frozen=True, eq=False)
class Shapes:
    """The faces of a mesh's cells of the highest dimension. Those of cell c are numbered from `offsets[c]`."""

    dimension: int
    offsets: Array
    blocks: list[Block]

    def corners_of(self, faces: Array) -> Array:
        """The points of the faces with these ascending numbers, shape (F, k)."""
        found = np.empty((len(faces), max(block.table.shape[1] for block in self.blocks)), np.intp)
        for _, slots, starts, corners, table in self.blocks:
            rows = (np.searchsorted(slots, faces, "right") - 1).clip(min=0)
            here = (faces >= slots[rows]) & (faces < slots[rows] + len(table))
            rows, widened = rows[here], table[:, np.arange(found.shape[1]).clip(max=table.shape[1] - 1)]
            found[here] = corners[starts[rows, None] + widened[faces[here] - slots[rows]]]
        return found

    def owners_of(self, faces: Array) -> Array:
        return np.searchsorted(self.offsets, faces, "right") - 1


def shapes_of(mesh: Mesh) -> Shapes | None:
    """None for a mesh whose cells have no area, or that has none."""
    return mesh.cached("shapes", lambda: None if mesh.cells is None else _shapes(mesh.cells))


def edges_of(mesh: Mesh, shapes: Shapes) -> Iterator[tuple[Array, Array]]:
    """The two ends of edges, with repeats. In a cell of higher order, every point is joined to every other."""
    assert mesh.cells is not None
    for owners, _, starts, corners, table in shapes.blocks:
        pairs = {(min(a, b), max(a, b)) for face in table.tolist() for a, b in zip(face, np.roll(face, 1), strict=True)}
        size = mesh.cells.corners.sizes[owners[0]]
        if mesh.cells.types[owners[0]] != POLYHEDRON and size > table.max() + 1:
            pairs = {(a, b) for a in range(size) for b in range(a)}
        yield from ((corners[starts + a], corners[starts + b]) for a, b in pairs if a != b)


def _shapes(cells: Cells) -> Shapes | None:
    groups = [(kind, members, _faces(kind, size)) for kind, size, members in _alike(cells)]
    groups = [group for group in groups if group[2] or (group[0] == POLYHEDRON and cells.faces is not None)]
    solid = [(kind, members, faces) for kind, members, faces in groups if not faces or len(faces[0]) > 2]
    if not groups:
        return None
    counts = np.zeros(len(cells) + 1, np.int64)
    for _, members, faces in solid or groups:
        counts[1:][members] = cells.faces.sizes[members] if not faces and cells.faces else len(faces)
    offsets, corners = given(counts.cumsum(), np.int64), given(cells.corners.indices, np.int64)
    blocks = [
        _block(
            np.arange(len(cells))[members], offsets[:-1][members], cells.corners.offsets[:-1][members], corners, faces
        )
        for _, members, faces in solid or groups
        if faces
    ]
    if any(kind == POLYHEDRON for kind, _, _ in solid):
        blocks += _polyhedra(cells, offsets)
    return Shapes(3 if solid else 2, offsets, blocks)


def _alike(cells: Cells) -> Iterator[tuple[int, int, slice | Array]]:
    """Each type and number of points, and the cells that have them."""
    types, sizes = cells.types, cells.corners.sizes
    if len(cells) and np.ptp(types) == 0 and np.ptp(sizes) == 0:
        yield int(types[0]), int(sizes[0]), slice(None)
        return
    codes = np.where(types == POLYHEDRON, 0, sizes) * 256 + types
    for code in np.flatnonzero(np.bincount(codes)).tolist():
        yield code % 256, code // 256, np.flatnonzero(codes == code)


def _faces(kind: int, size: int) -> list[list[int]]:
    faces = _ring(size) if kind == POLYGON and size > 2 else _FACES.get(kind, [])
    return faces if all(max(face) < size for face in faces) else []


def _polyhedra(cells: Cells, offsets: Array) -> Iterator[Block]:
    """One row for each face, in blocks by its number of points."""
    assert cells.faces is not None and cells.face_corners is not None
    owners = np.repeat(np.arange(len(cells)), cells.faces.sizes)
    slots = offsets[owners] + np.arange(len(owners)) - cells.faces.offsets[owners]
    sizes = np.where(cells.types[owners] == POLYHEDRON, cells.face_corners.sizes[cells.faces.indices], -1)
    corners = given(cells.face_corners.indices, np.int64)
    for size in np.unique(sizes[sizes > 0]).tolist():
        rows = sizes == size
        starts = cells.face_corners.offsets[cells.faces.indices[rows]]
        yield _block(owners[rows], slots[rows], starts, corners, [[*range(size)]])


def _block(owners: Array, slots: Array, starts: Array, corners: Array, faces: list[list[int]]) -> Block:
    width = max(map(len, faces))
    table = [face + face[-1:] * (width - len(face)) for face in faces]
    return Block(*(given(values, np.int64) for values in (owners, slots, starts, corners, np.array(table))))
