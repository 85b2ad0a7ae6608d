"""The faces that bound a flow, by name."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from hpst_desktop.data.arrays import Array
from hpst_desktop.data.flow import Flow
from hpst_desktop.derivatives.faces import Faces, open_faces
from hpst_desktop.derivatives.patches import covers
from hpst_desktop.derivatives.seams import touching
from hpst_desktop.derivatives.shapes import shapes_of

_MOST_PIECES = 8


@dataclass(frozen=True, eq=False)
class Boundary:
    """F faces, in the flow's own axes. In 2D, areas are per unit depth, or for the full turn about an axis."""

    centres: Array
    areas: Array  # vectors out of the fluid, shape (F, dimension)
    from_samples: sparse.csr_array  # (F, N): takes the value of a face's cell, or the mean of its points
    patch: Flow | None = None  # the file's own values, if it has them at faces
    patch_faces: Array | None = None  # the row of the patch for each face

    @property
    def sizes(self) -> Array:
        return np.linalg.norm(self.areas, axis=1)


def boundaries(flow: Flow) -> dict[str, Boundary]:
    """The file's patches, then the rest by the sides of the bounding box and as connected pieces. None in a cloud."""
    shapes = shapes_of(flow.mesh.connected)
    if shapes is None or shapes.dimension < flow.dimension:
        return {}
    found, outer = {}, open_faces(flow, shapes)
    left = np.ones(len(outer), bool)
    left[touching(flow, shapes)] = False
    for name, cover in covers(flow, shapes).items():
        at_faces = flow.patches[name].location == "cells" and cover.patch_faces is not None
        found[name] = _boundary(flow, cover.faces, flow.patches[name] if at_faces else None, cover.patch_faces)
        left &= ~np.isin(outer.numbers, cover.faces.numbers)
    rest = flow.derived("unnamed boundaries", lambda: _named(flow, outer, left), left)
    return found | {name: _boundary(flow, faces) for name, faces in rest.items() if name not in found}


def _boundary(flow: Flow, faces: Faces, patch: Flow | None = None, patch_faces: Array | None = None) -> Boundary:
    takes = _incidence(faces.owners[:, None] if flow.location == "cells" else faces.corners, len(flow)).astype(float)
    turn = 2 * np.pi * np.abs(flow.axis.radii(faces.centres))[:, None] if flow.axis else 1
    return Boundary(faces.centres, faces.areas * turn, (takes / takes.sum(axis=1)[:, None]).tocsr(), patch, patch_faces)


def _incidence(members: Array, count: int) -> sparse.csr_array:
    rows = np.repeat(np.arange(len(members)), members.shape[1])
    return sparse.coo_array((np.ones(members.size, bool), (rows, members.ravel())), (len(members), count)).tocsr()


def _named(flow: Flow, outer: Faces, left: Array) -> dict[str, Faces]:
    named, left = {}, left.copy()
    for axis, letter in enumerate((flow.frame.axis_names or "123")[: flow.dimension]):
        for end, sign in (("min", -1), ("max", 1)):
            reach = sign * outer.centres[:, axis]
            side = (
                left & (sign * outer.areas[:, axis] > 0.99999 * outer.sizes) & (reach > reach.max() - outer.depths / 10)
            )
            if side.sum() > (flow.dimension == 2):  # one face alone is the tip of a curved boundary
                named[f"{letter}_{end}"], left = outer.rows(side), left & ~side
    if not left.any():
        return named
    rest = outer.rows(left)
    points = np.unique(flow.mesh.points[rest.corners.ravel()], axis=0, return_inverse=True)[1]  # zones repeat points
    touches = _incidence(points.reshape(rest.corners.shape), points.max() + 1)
    count, pieces = connected_components(touches @ touches.T, directed=False)
    rank = np.argsort(np.argsort(-np.bincount(pieces, rest.sizes)))[pieces].clip(max=_MOST_PIECES - 1)
    return named | {f"boundary_{k + 1}": rest.rows(rank == k) for k in range(min(count, _MOST_PIECES))}
