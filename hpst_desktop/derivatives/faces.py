"""Which cell lies across each face, by the points that they share."""

from dataclasses import dataclass

import numpy as np

from hpst_desktop.data.arrays import Array
from hpst_desktop.data.flow import Flow
from hpst_desktop.data.mesh import Mesh
from hpst_desktop.derivatives.compiled import lean
from hpst_desktop.derivatives.geometry import face_geometry, local_points
from hpst_desktop.derivatives.shapes import Shapes


@dataclass(frozen=True, eq=False)
class Faces:
    """Some faces of a mesh, in the flow's own axes. Area vectors point out of the owners."""

    numbers: Array
    owners: Array
    corners: Array
    centres: Array
    areas: Array
    depths: Array  # from the owner's middle to the face

    def __len__(self) -> int:
        return len(self.numbers)

    def rows(self, chosen: Array) -> "Faces":
        return Faces(**{name: values[chosen] for name, values in vars(self).items()})

    @property
    def sizes(self) -> Array:
        return np.linalg.norm(self.areas, axis=1)


def cells_across(mesh: Mesh, shapes: Shapes) -> Array:
    """For each face, the other cell that has the same points, or -1."""

    def match() -> Array:
        count = shapes.offsets[-1]
        across, heads = np.full(count, -1, np.int32), np.full(len(mesh.points), -1, np.int64)
        waiting, spare = np.empty((count, 4), np.int64), np.array([-1, 0])
        for block in shapes.blocks:
            _match(*block, heads, waiting, spare, across)
        return across

    return mesh.cached("across", match)


def describe_faces(flow: Flow, shapes: Shapes, numbers: Array) -> Faces:
    """The faces with these ascending numbers, less those with no area, such as the front and back of a 2D mesh."""
    owners, corners = shapes.owners_of(numbers), shapes.corners_of(numbers)
    inside = flow.to_coordinates(flow.mesh.connected.corner_means[owners])
    centres, areas = face_geometry(local_points(flow), corners, flow.dimension)
    sizes = np.linalg.norm(areas, axis=1)
    depths = np.einsum("fd,fd->f", centres - inside, areas) / np.where(sizes > 0, sizes, 1)
    outward = areas * np.where(depths < 0, -1, 1)[:, None]
    return Faces(numbers, owners, corners, centres, outward, np.abs(depths)).rows(sizes > 0)


def open_faces(flow: Flow, shapes: Shapes) -> Faces:
    """The faces that no other cell shares."""
    across = cells_across(flow.mesh.connected, shapes)
    return flow.derived("open faces", lambda: describe_faces(flow, shapes, np.flatnonzero(across < 0)))


@lean
def _match(
    owners: Array,
    slots: Array,
    starts: Array,
    corners: Array,
    table: Array,
    heads: Array,
    waiting: Array,
    spare: Array,
    across: Array,
) -> None:
    """Each face waits in a list under its lowest point, until one comes with the same hash of points.

    A row of `waiting` holds the next row, the hash, the face and its cell. `spare` holds the first freed row and the
    first unused one; reusing rows keeps the lists in the processor's cache.
    """
    free, unused, width = spare[0], spare[1], table.shape[1]
    for r in range(len(owners)):
        for face in range(len(table)):
            lowest = previous = corners[starts[r] + table[face, width - 1]]
            digest = distinct = 0
            for k in range(width):
                point = corners[starts[r] + table[face, k]]
                mixed = (point + 1) * 0x2545F4914F6CDD1D
                fresh = point != previous
                digest += fresh * (mixed ^ (mixed >> 29)) * (mixed | 1)
                distinct += fresh
                lowest, previous = min(lowest, point), point
            if distinct < min(width, 3):  # collapsed
                continue
            before, entry = -1, heads[lowest]
            while entry >= 0 and waiting[entry, 1] != digest:
                before, entry = entry, waiting[entry, 0]
            if entry >= 0:
                across[slots[r] + face], across[waiting[entry, 2]] = waiting[entry, 3], owners[r]
                if before < 0:
                    heads[lowest] = waiting[entry, 0]
                else:
                    waiting[before, 0] = waiting[entry, 0]
                waiting[entry, 0], free = free, entry
                continue
            if free >= 0:
                entry, free = free, waiting[free, 0]
            else:
                entry, unused = unused, unused + 1
            waiting[entry, 0], waiting[entry, 1] = heads[lowest], digest
            waiting[entry, 2], waiting[entry, 3] = slots[r] + face, owners[r]
            heads[lowest] = entry
    spare[0], spare[1] = free, unused
