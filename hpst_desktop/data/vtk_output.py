"""Turn a flow into a VTK data set that shares its memory."""

import json
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import numpy as np
from vtkmodules.util.numpy_support import numpy_to_vtk
from vtkmodules.vtkCommonCore import VTK_TYPE_INT64, vtkPoints
from vtkmodules.vtkCommonDataModel import vtkCellArray, vtkUnstructuredGrid

from hpst_desktop.data.arrays import Array, three_wide
from hpst_desktop.data.flow import Flow
from hpst_desktop.data.mesh import VERTEX, Cells, IndexLists, Mesh
from hpst_desktop.data.units import FIELD_UNITS_ARRAY, UNITS_ARRAY, Units


def flow_to_vtk(flow: Flow) -> Any:
    """An unstructured grid with every field. A bare grid of points gets cells, and a point cloud vertices."""
    grid = mesh_to_vtk(flow.mesh.connected)
    attach_fields(grid, flow)
    return grid


def mesh_to_vtk(mesh: Mesh) -> Any:
    grid, points = vtkUnstructuredGrid(), vtkPoints()
    points.SetData(_to_vtk(mesh.points))
    grid.SetPoints(points)
    cells = mesh.cells or Cells.of_one_type(VERTEX, np.arange(len(mesh.points))[:, None])
    types, corners = _to_vtk(cells.types), _cell_array(cells.corners)
    if cells.faces is not None and cells.face_corners is not None:
        grid.SetPolyhedralCells(types, corners, _cell_array(cells.faces), _cell_array(cells.face_corners))
    else:
        grid.SetCells(types, corners)
    return grid


def attach_fields(dataset: Any, flow: Flow) -> None:
    """Put the fields, time and units on a data set whose points and cells are in the flow's order."""
    at_samples, elsewhere = dataset.GetPointData(), dataset.GetCellData()
    if flow.location == "cells":
        at_samples, elsewhere = elsewhere, at_samples
    named = flow.stored_fields
    if flow.velocity is not None:
        named["velocity"] = three_wide(flow.velocity)  # ParaView's vector filters need three components
    if flow.sample_times is not None:
        named["t"] = flow.sample_times
    _add(at_samples, named)
    _add(elsewhere, flow.off_sample_fields)
    if flow.velocity is not None:
        at_samples.SetActiveVectors("velocity")
    if flow.time is not None:
        _add(dataset.GetFieldData(), {"TimeValue": np.array([flow.time])})
    if flow.units != Units():
        _state(dataset, UNITS_ARRAY, asdict(flow.units))
    if flow.field_units:
        _state(dataset, FIELD_UNITS_ARRAY, dict(flow.field_units))


def _state(dataset: Any, name: str, facts: dict[str, Any]) -> None:
    """As bytes, because meshio cannot open a file that has a string array."""
    _add(dataset.GetFieldData(), {name: np.frombuffer(json.dumps(facts).encode(), np.uint8)})


def _add(attributes: Any, named: Mapping[str, Array]) -> None:
    for name, values in named.items():
        array = _to_vtk(values)
        array.SetName(name)
        attributes.AddArray(array)


def _to_vtk(values: Array, array_type: int | None = None) -> Any:
    numbers = values.view(np.uint8) if values.dtype == bool else values
    return numpy_to_vtk(np.ascontiguousarray(numbers, numbers.dtype.newbyteorder("=")), array_type=array_type)


def _cell_array(lists: IndexLists) -> Any:
    cells = vtkCellArray()
    cells.SetData(*(_to_vtk(x.astype(np.int64, copy=False), VTK_TYPE_INT64) for x in (lists.offsets, lists.indices)))
    return cells
