"""The surface on which a flow is drawn: the flow itself in 2D, and a slice through it in 3D."""

from typing import Any

import numpy as np
import pyvista as pv

from hpst_desktop.data.arrays import Array
from hpst_desktop.data.flow import Flow
from hpst_desktop.data.lattice import Lattice
from hpst_desktop.data.mesh import TRIANGLE, Cells, Mesh, grid_cells
from hpst_desktop.data.vtk_output import mesh_to_vtk

VALUES = "values"


class Surface:
    """`shape` is what is drawn. Bodies and invalid vectors are left out of it."""

    def __init__(self, flow: Flow) -> None:
        mesh, self.at_cells, rows = flow.mesh.connected, flow.location == "cells", np.arange(len(flow))
        if flow.mesh.cells is None and flow.mesh.lattice and not flow.valid.all():
            mesh, self.at_cells, rows = _tiles(flow.mesh.lattice), True, flow.mesh.lattice.index.ravel("F")
        elif mesh.cells is None and flow.dimension == 2:
            mesh = _triangulated(flow)
        grid = pv.wrap(mesh_to_vtk(mesh))
        self._stored(grid)["row"] = rows
        if flow.valid.any() and not flow.valid.all():
            valid = flow.valid[rows]
            kept = grid.extract_cells(valid) if self.at_cells else grid.extract_points(valid, adjacent_cells=False)
            grid = kept if kept.n_cells else grid

        self.normal = flow.frame.normal if flow.dimension == 2 else _quietest_axis(flow)
        self._origin = np.median(flow.positions, axis=0) + 1e-4 * np.ptp(mesh.points, axis=0)  # off the faces
        sliced = (
            grid.slice(self.normal, origin=self._origin)
            if flow.dimension == grid.GetMaxSpatialDimension() == 3
            else None
        )
        self.volume = grid if sliced is not None and sliced.n_cells else None
        self.shape: Any = grid.extract_surface(algorithm=None) if self.volume is None else sliced

    def paint(self, values: Array) -> None:
        """Put one value for each sample on the shape, as the array `VALUES`."""
        self._stored(self.shape)[VALUES] = self._carried(values)

    def outline_of(self, region: Array) -> Any:
        """The lines around the samples where `region` is true."""
        marked = pv.PolyData()
        marked.copy_structure(self.shape)
        self._stored(marked)[VALUES] = self._carried(region.astype(np.float32))
        return (marked.cell_data_to_point_data() if self.at_cells else marked).contour([0.5], VALUES)

    def _carried(self, values: Array) -> Array:
        if self.volume is None or self.at_cells:
            return values[self._stored(self.shape)["row"]]
        self.volume.point_data[VALUES] = values[self.volume.point_data["row"]]
        return self.volume.slice(self.normal, origin=self._origin).point_data[VALUES]

    def _stored(self, dataset: Any) -> Any:
        return dataset.cell_data if self.at_cells else dataset.point_data


def _quietest_axis(flow: Flow) -> Array:
    """The axis with the least flow along it, so that a slice across it shows the most."""
    if flow.velocity is None or not flow.valid.any():
        return np.eye(3)[np.ptp(flow.mesh.points, axis=0).argmin()]
    return np.eye(3)[np.square(flow.local_velocity[flow.valid]).mean(axis=0).argmin()]


def _tiles(lattice: Lattice) -> Mesh:
    """One cell around each node, so that a missing vector takes no valid neighbour with it."""
    padded = (np.pad(x, 1, "reflect", reflect_type="odd") if len(x) > 1 else np.repeat(x, 2) for x in lattice.lines)
    grids = np.meshgrid(*((x[1:] + x[:-1]) / 2 for x in padded), indexing="ij")
    index = np.arange(grids[0].size).reshape(grids[0].shape)
    return Mesh(np.column_stack([grid.ravel() for grid in grids]), grid_cells(index))


def _triangulated(flow: Flow) -> Mesh:
    """Delaunay triangles, less those far wider than their corners' other triangles, which span a body."""
    from scipy.spatial import Delaunay, QhullError

    points = flow.coordinates - flow.coordinates.mean(axis=0)
    try:
        triangles = Delaunay(points).simplices
    except QhullError:  # too few points, or all on a line
        return flow.mesh
    edges = points[triangles] - points[np.roll(triangles, 1, axis=1)]
    longest = np.linalg.norm(edges, axis=2).max(axis=1)
    # A wall point's triangles on the fluid side are as small as the mesh is there.
    smallest = np.full(len(points), np.inf)
    np.minimum.at(smallest, triangles, longest[:, None])
    kept = longest <= 6 * smallest[triangles].max(axis=1)
    along_a_curve = len(triangles) < 1.3 * len(np.unique(triangles)) and len(points) > 50
    return (
        flow.mesh
        if along_a_curve or not kept.any()
        else Mesh(flow.mesh.points, Cells.of_one_type(TRIANGLE, triangles[kept]))
    )
