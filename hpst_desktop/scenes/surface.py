"""The surface on which a field is drawn: the flow itself in 2D, and a slice through it in 3D."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyvista as pv
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkCommonDataModel import vtkStaticCellLocator
from vtkmodules.vtkFiltersCore import vtkProbeFilter

from hpst_desktop.data.arrays import Array, three_wide

VALUES, VELOCITY = "values", "velocity"
_CELL = "cell"


@dataclass(frozen=True, eq=False)
class Plane:
    axes: Array  # rows: two that span it, and its normal
    offset: float  # along the normal

    def flat(self, points: Array) -> Array:
        """Points or vectors along the plane's own two axes, with a third column of zeros."""
        return three_wide(points) @ (self.axes.T * [1, 1, 0])

    def lifted(self, flat: Array) -> Array:
        return flat[:, :2] @ self.axes[:2] + self.offset * self.axes[2]

    def met_by(self, origins: Array, direction: Array) -> Array:
        """Where parallel rays meet it. They are not finite if it is seen edge on."""
        with np.errstate(divide="ignore", invalid="ignore"):
            distances = (self.offset - origins @ self.axes[2]) / (direction @ self.axes[2])
            return origins + distances[..., None] * direction


@dataclass(frozen=True, eq=False)
class Surface:
    """A shape, and which samples give each of its cells or points their values. Any field then costs one gather."""

    shape: Any
    at_cells: bool
    rows: Array  # (N,), or (N, 2) for points that lie between two samples
    weights: Array | None = None  # of the second of those
    plane: Plane | None = None  # None for bare points, and for a shell in space

    def painted(self, named: dict[str, Array], *, smooth: bool = False, flat: bool = False) -> Any:
        """The shape with the samples' values on it; with `smooth`, at its points; with `flat`, in its plane's axes."""
        shape = pv.PolyData()
        shape.copy_structure(self.flat if flat else self.shape)
        for name, values in named.items():
            (shape.cell_data if self.at_cells else shape.point_data)[name] = self.carried(values)
        return shape.cell_data_to_point_data() if smooth and self.at_cells and shape.n_cells else shape

    def sampled(self, named: dict[str, Array], flat: Array) -> dict[str, Array]:
        """The values at points that are given along the plane's axes. They are NaN off the surface."""
        cells = self._locate(flat, triangles=not self.at_cells)
        if self.at_cells:
            sampled = {name: values[self.rows[cells]].astype(float) for name, values in named.items()}
        else:
            corners, weights = self._corners(cells, flat)
            sampled = {
                name: np.einsum("nk,nk...->n...", weights, self.carried(x)[corners]) for name, x in named.items()
            }
        for values in sampled.values():
            values[cells < 0] = np.nan
        return sampled

    def _locate(self, flat: Array, *, triangles: bool) -> Array:
        """The cell, or the triangle, that each point lies in; -1 for none."""
        cells, locator = self._triangle_search if triangles else self._cell_search
        probe = vtkProbeFilter()
        probe.SetInputData(pv.PolyData(flat))
        probe.SetSourceData(cells)
        probe.SetCellLocator(locator)
        probe.ComputeToleranceOff()
        probe.SetTolerance(1e-9 * self.flat.length)
        probe.Update()
        found = pv.wrap(probe.GetOutput()).point_data
        return np.where(found["vtkValidPointMask"], found[_CELL], -1)

    def _corners(self, triangles: Array, flat: Array) -> tuple[Array, Array]:
        """The points at the corners of the triangles that were located, and their weights."""
        mesh = self._triangle_search[0]
        corners = mesh.regular_faces[triangles]
        x, y = (np.asarray(mesh.points)[:, axis][corners] - flat[:, axis, None] for axis in (0, 1))
        areas = np.roll(x, -1, axis=1) * np.roll(y, 1, axis=1) - np.roll(y, -1, axis=1) * np.roll(x, 1, axis=1)
        with np.errstate(divide="ignore", invalid="ignore"):
            return corners, areas / areas.sum(axis=1, keepdims=True)

    def carried(self, values: Array) -> Array:
        """The samples' values at the shape's cells or points."""
        if self.weights is None:
            return values if self._in_order and len(values) == len(self.rows) else values[self.rows]
        first, second = values[self.rows.T]
        return first + (second - first) * self.weights.reshape(-1, *[1] * (values.ndim - 1))

    @cached_property
    def flat(self) -> Any:
        """The shape, along its plane's axes."""
        assert self.plane
        flat = pv.PolyData()
        flat.copy_structure(self.shape)
        flat.SetPoints(pv.vtk_points(self.plane.flat(self.shape.points)))
        return flat

    @property
    def polygons(self) -> tuple[Array, Array]:
        """Where each one starts in the list of their points, and that list."""
        polygons = self.shape.GetPolys()
        return vtk_to_numpy(polygons.GetOffsetsArray()), vtk_to_numpy(polygons.GetConnectivityArray())

    @cached_property
    def edges(self) -> tuple[Array, Array]:
        """Of each cell's every edge: its two points, and how wide the cell is across it."""
        offsets, starts = self.polygons
        ends = np.roll(starts, -1)
        ends[offsets[1:] - 1] = starts[offsets[:-1]]
        first, last = (np.asarray(self.flat.points)[rows, :2] for rows in (starts, ends))
        areas = np.abs(np.add.reduceat(first[:, 0] * last[:, 1] - first[:, 1] * last[:, 0], offsets[:-1])) / 2
        with np.errstate(divide="ignore", invalid="ignore"):
            width = np.repeat(areas, np.diff(offsets)) / np.hypot(*(last - first).T)
        return np.column_stack([starts, ends]), width

    @cached_property
    def _in_order(self) -> bool:
        return np.array_equal(self.rows, np.arange(len(self.rows)))

    @cached_property
    def _cell_search(self) -> tuple[Any, Any]:
        return _searchable(self.flat.copy(deep=False))

    @cached_property
    def _triangle_search(self) -> tuple[Any, Any]:
        return _searchable(self.flat.triangulate(pass_verts=False, pass_lines=False))


def _searchable(cells: Any) -> tuple[Any, Any]:
    cells.cell_data[_CELL] = np.arange(cells.n_cells)
    locator = vtkStaticCellLocator()
    locator.SetDataSet(cells)
    locator.SetNumberOfCellsPerNode(2)
    locator.UseExistingSearchStructureOn()  # the first probe builds it, and lets other threads run meanwhile
    return cells, locator
