"""What is drawn of a mesh. It is kept for every field and time step that shares the mesh."""

from functools import cached_property
from typing import Any

import numpy as np
import pyvista as pv
from vtkmodules.vtkFiltersGeometry import vtkGeometryFilter

from hpst_desktop.data.arrays import Array
from hpst_desktop.data.flow import Flow
from hpst_desktop.data.mesh import POLYHEDRON
from hpst_desktop.data.vtk_output import mesh_to_vtk
from hpst_desktop.scenes.meshing import is_scattered_plane, tiles, triangles_of
from hpst_desktop.scenes.surface import Plane, Surface

_ROW, _EDGE = "row", "edge"
_LAST_LINEAR = 16  # of VTK's cell types
_KEPT = 3  # for each mesh; a prediction has fewer gaps than its data


def geometry_of(flow: Flow) -> "Geometry":
    known: list[Geometry] = flow.mesh.cached("geometries", list)
    for geometry in known:
        alike = geometry.valid is flow.valid or np.array_equal(geometry.valid, flow.valid)
        if alike and geometry.location == flow.location:
            geometry.valid = flow.valid  # so that the next call for this step compares nothing
            return geometry
    known[:] = [Geometry(flow), *known[: _KEPT - 1]]
    return known[0]


def is_volume(flow: Flow) -> bool:
    return flow.dimension == 3 and geometry_of(flow).is_volume


class Geometry:
    """The cells that hold valid samples, so that bodies and invalid vectors stay empty."""

    def __init__(self, flow: Flow) -> None:
        self.location, self.valid, self.frame = flow.location, flow.valid, flow.frame
        mesh, self.at_cells, rows = flow.mesh.connected, flow.location == "cells", np.arange(len(flow))
        if flow.mesh.cells is None and flow.mesh.lattice and not flow.valid.all():
            mesh, self.at_cells, rows = tiles(flow.mesh.lattice), True, flow.mesh.lattice.index.ravel("F")
        elif is_scattered_plane(flow):
            mesh = triangles_of(flow)
        grid = pv.wrap(mesh_to_vtk(mesh))
        self._stored(grid)[_ROW] = rows
        if flow.valid.any() and not flow.valid.all():
            valid = flow.valid[rows]
            kept = grid.extract_cells(valid) if self.at_cells else grid.extract_points(valid, adjacent_cells=False)
            grid = kept if kept.n_cells else grid
        self._grid, self._cell_dimension = grid, grid.GetMaxSpatialDimension()
        self.bounds = np.reshape(grid.bounds, (3, 2))
        self.middle = np.median(grid.points[:: 1 + grid.n_points // 50_000], axis=0)
        self.is_volume = flow.dimension == self._cell_dimension == 3
        self._slices: dict[tuple[int, float], Surface] = {}

    @cached_property
    def whole(self) -> Surface:
        """All of a flow that is not a volume. A mesh that is one cell thick is cut through its middle."""
        heights = self._grid.points @ self.frame.normal
        plane = Plane(self.frame.axes, float(heights.min() + heights.max()) / 2)
        if self._cell_dimension == 3:
            return self._cut(plane)
        shape = self._outside()
        shape = shape.triangulate() if shape.n_strips else shape
        rows = np.array(self._stored(shape)[_ROW])
        return Surface(
            shape, self.at_cells, rows, plane=plane if self.frame.dimension == self._cell_dimension else None
        )

    @cached_property
    def boundary(self) -> tuple[Any, Any]:
        """A volume's outer faces; but of those that lie flat on its box, which say little, only the outline."""
        outside = self._outside()
        outside.clear_data()
        corners, starts = outside.points[outside.face_connectivity], outside.face_offsets[:-1]
        on_side = np.abs(corners[:, :, None] - self.bounds) <= 1e-6 * np.ptp(self.bounds, axis=1)[:, None]
        flat = np.flatnonzero(np.logical_and.reduceat(on_side, starts).any(axis=(1, 2)))
        flat += outside.n_verts + outside.n_lines
        faces, sides = (outside.extract_cells(flat, invert=x).extract_surface(algorithm=None) for x in (True, False))
        return faces, sides.extract_feature_edges(
            manifold_edges=False, non_manifold_edges=False
        ) if sides.n_cells else sides

    def slice(self, axis: int, at: float) -> Surface:
        if (axis, at) not in self._slices:
            low, high = self.bounds[axis]
            inside = np.clip(at, low + 1e-5 * (high - low), high - 1e-5 * (high - low))
            self._slices = {(axis, at): self._cut(Plane(np.roll(np.eye(3), 2 - axis, axis=0), float(inside)))}
        return self._slices[axis, at]

    def volume(self, named: dict[str, Array]) -> Any:
        """Every cell, with the samples' values at the points."""
        grid, rows = self._grid.copy(deep=False), self._stored(self._grid)[_ROW]
        grid.clear_data()
        for name, values in named.items():
            self._stored(grid)[name] = values[rows]
        return grid.cell_data_to_point_data() if self.at_cells else grid

    def _outside(self) -> Any:
        outside = vtkGeometryFilter()
        outside.SetInputData(self._grid)
        outside.MergingOff()
        outside.Update()
        return pv.wrap(outside.GetOutput())

    def _cut(self, plane: Plane) -> Surface:
        """Only the cells that the plane crosses go to VTK's cutter, which is slow on all the others."""
        heights = self._grid.points @ plane.axes[2]
        above, offsets = (heights >= plane.offset).take(self._grid.cell_connectivity), self._grid.cell_offsets
        changes = np.flatnonzero(above[1:] != above[:-1]) + 1
        cells = np.searchsorted(offsets, changes, "right") - 1
        chosen = np.unique(cells[offsets[cells] != changes])  # the change is not from one cell to the next
        crossed = self._grid.extract_cells(chosen, pass_cell_ids=False, pass_point_ids=False)
        if crossed.n_cells and not self.at_cells:
            if ((crossed.celltypes > _LAST_LINEAR) & (crossed.celltypes != POLYHEDRON)).any():
                crossed = crossed.triangulate()  # the cutter would add points to curved cells
            # Interpolating these three along an edge reveals its two ends, and how far along it the cut is.
            high, rows = crossed.points @ plane.axes[2] >= plane.offset, crossed.point_data[_ROW]
            crossed.point_data[_EDGE] = np.column_stack([rows * ~high, rows * high, high]).astype(float)
        shape = crossed.slice(plane.axes[2], origin=plane.offset * plane.axes[2]) if crossed.n_cells else pv.PolyData()
        if not shape.n_cells:
            return Surface(shape, self.at_cells, np.empty(0, int))
        if self.at_cells:
            return Surface(shape, True, np.array(shape.cell_data[_ROW]), plane=plane)
        return Surface(shape, False, *_edge_ends(shape), plane=plane)

    def _stored(self, dataset: Any) -> Any:
        return dataset.cell_data if self.at_cells else dataset.point_data


def _edge_ends(cut: Any) -> tuple[Array, Array]:
    first, second, weights = np.array(cut.point_data[_EDGE]).T
    with np.errstate(divide="ignore", invalid="ignore"):
        ends = np.column_stack([first / (1 - weights), second / weights])
    ends = np.where(np.column_stack([weights > 1 - 1e-6, weights < 1e-6]), ends[:, ::-1], ends)
    return np.rint(ends).astype(int), weights
