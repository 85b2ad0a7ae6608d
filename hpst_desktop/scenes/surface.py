"""The surface on which a field is drawn: the flow itself in 2D, and a slice through it in 3D."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyvista as pv
from vtkmodules.vtkCommonDataModel import vtkStaticCellLocator
from vtkmodules.vtkFiltersCore import vtkProbeFilter

from hpst_desktop.data.arrays import Array, three_wide

VALUES, VELOCITY = "values", "velocity"


@dataclass(frozen=True, eq=False)
class Plane:
    axes: Array  # rows: two that span it, and its normal
    offset: float  # along the normal

    def flat(self, points: Array) -> Array:
        """Points or vectors along the plane's own two axes, with a third column of zeros."""
        return three_wide(three_wide(points) @ self.axes[:2].T)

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
        shape.copy_structure(self._flat if flat else self.shape)
        for name, values in named.items():
            (shape.cell_data if self.at_cells else shape.point_data)[name] = self._carried(values)
        return shape.cell_data_to_point_data() if smooth and self.at_cells and shape.n_cells else shape

    def sampled(self, named: dict[str, Array], flat: Array) -> dict[str, Array]:
        """The values at points that are given along the plane's axes. They are NaN off the surface."""
        probe = vtkProbeFilter()
        probe.SetInputData(pv.PolyData(flat))
        probe.SetSourceData(self.painted({name: x.astype(float, copy=False) for name, x in named.items()}, flat=True))
        probe.SetCellLocator(vtkStaticCellLocator())
        probe.ComputeToleranceOff()
        probe.SetTolerance(1e-9 * self.shape.length)
        probe.Update()
        found = pv.wrap(probe.GetOutput()).point_data
        sampled = {name: np.array(found[name]) for name in named}
        for values in sampled.values():
            values[found["vtkValidPointMask"] == 0] = np.nan
        return sampled

    def _carried(self, values: Array) -> Array:
        if self.weights is None:
            return values[self.rows]
        first, second = values[self.rows.T]
        return first + (second - first) * self.weights.reshape(-1, *[1] * (values.ndim - 1))

    @cached_property
    def _flat(self) -> Any:
        assert self.plane
        flat = pv.PolyData()
        flat.copy_structure(self.shape)
        flat.SetPoints(pv.vtk_points(self.plane.flat(self.shape.points)))
        return flat
