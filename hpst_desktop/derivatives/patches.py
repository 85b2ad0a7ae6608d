"""Find the faces of the mesh that each named patch lies on."""

from dataclasses import dataclass

import numpy as np

from hpst_desktop.data.arrays import Array
from hpst_desktop.data.flow import Flow
from hpst_desktop.derivatives.faces import Faces, describe_faces, open_faces
from hpst_desktop.derivatives.geometry import face_geometry, local_points
from hpst_desktop.derivatives.shapes import Shapes


@dataclass(frozen=True, eq=False)
class Cover:
    """The mesh's faces under a patch, and for each the patch's own face, if the patch has faces."""

    faces: Faces
    patch_faces: Array | None


def covers(flow: Flow, shapes: Shapes) -> dict[str, Cover]:
    """Patches that only close the front and back of a 2D mesh are left out."""

    def find() -> dict[str, Cover]:
        found = {name: _cover(flow, shapes, patch) for name, patch in flow.patches.items()}
        return {name: cover for name, cover in found.items() if cover is not None and len(cover.faces)}

    return flow.derived("covers", find, tuple((name, patch.mesh) for name, patch in flow.patches.items()))


def _cover(flow: Flow, shapes: Shapes, patch: Flow) -> Cover | None:
    from scipy.spatial import KDTree

    outer, dimension = open_faces(flow, shapes), flow.dimension
    points = flow.to_coordinates(patch.mesh.points, 3)
    if patch.mesh.cells is None or patch.mesh.cells.corners.sizes.max() < 2:
        gaps = KDTree(points).query(local_points(flow)[outer.corners])[0]
        return Cover(outer.rows((gaps < outer.depths[:, None] / 4).all(axis=1)), None)
    lists = patch.mesh.cells.corners
    corners = lists.indices[
        np.minimum(lists.offsets[:-1, None] + np.arange(lists.sizes.max()), lists.offsets[1:, None] - 1)
    ]
    corners = _in_turn(corners, patch.mesh.cells.types)
    centres, areas = face_geometry(points, corners, dimension)
    sides = np.flatnonzero(areas.any(axis=1))
    if not len(sides):
        return None
    tree = KDTree(centres[sides])

    def under(faces: Faces) -> Cover:
        gaps, nearest = tree.query(faces.centres, distance_upper_bound=faces.depths.max(initial=0))
        hit = gaps < faces.depths / 4
        return Cover(faces.rows(hit), sides[nearest[hit]])

    cover = under(outer)
    if len(cover.faces) >= len(sides):
        return cover
    # The patch runs inside the mesh, as a baffle does whose two sides share their points.
    marked = KDTree(points).query(local_points(flow), distance_upper_bound=np.median(outer.depths) / 4)[0] < np.inf
    assert flow.mesh.cells is not None
    beside = np.logical_or.reduceat(marked[flow.mesh.cells.corners.indices], flow.mesh.cells.corners.offsets[:-1])
    return under(describe_faces(flow, shapes, np.flatnonzero(np.repeat(beside, np.diff(shapes.offsets)))))


def _in_turn(corners: Array, types: Array) -> Array:
    """Corners in their order around each face, without the further points of a higher order."""
    for kinds, order in {(8,): [0, 1, 3, 2], (21,): [0, 1], (22, 34): [0, 1, 2], (23, 28): [0, 1, 2, 3]}.items():
        if (rows := np.isin(types, kinds)).any():
            corners[rows] = corners[rows][:, np.array(order)[np.arange(corners.shape[1]).clip(max=len(order) - 1)]]
    return corners[:, :2] if (corners[:, 1:] == corners[:, 1:2]).all() else corners
