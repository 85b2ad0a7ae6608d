"""Turn VTK data sets into flows: zones are joined, boundaries kept by name, and ghost cells left out."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkCommonDataModel import vtkCellTypeUtilities, vtkCompositeDataSet, vtkUnstructuredGrid
from vtkmodules.vtkFiltersCore import vtkAppendFilter

from hpst_desktop.data.arrays import Array
from hpst_desktop.data.calibrate import calibrate
from hpst_desktop.data.flow import Flow
from hpst_desktop.data.interpret import interpret
from hpst_desktop.data.joining import joined, with_cells_only
from hpst_desktop.data.mesh import Cells, IndexLists, Mesh
from hpst_desktop.data.read_options import ReadOptions
from hpst_desktop.data.units import FIELD_UNITS_ARRAY, UNITS_ARRAY, Units
from hpst_desktop.errors import InputError
from hpst_desktop.options import build

_GHOST_OR_HIDDEN_CELL = 1 | 8 | 32  # vtkDataSetAttributes: duplicate, refined, hidden
_HIDDEN_POINT = 2


def flow_from_pyvista(dataset: Any, given: Mapping[str, Any]) -> Flow:
    options = build(ReadOptions, given)
    copy = dataset.NewInstance()
    copy.DeepCopy(dataset)
    return calibrate(flow_from_vtk(copy, options), options)


def flow_from_vtk(dataset: Any, options: ReadOptions, units: Units | None = None) -> Flow:
    """A flow that shares the data set's memory."""
    return flow_from_blocks(list(leaves(dataset)), options, units)


def flow_from_blocks(blocks: Sequence[tuple[str, Any]], options: ReadOptions, units: Units | None = None) -> Flow:
    """A flow from named data sets. Those of the highest dimension are zones, and the rest are patches."""
    if not blocks:
        raise InputError("there are no points")
    grids = [(name, _unstructured(block), _shape(block)) for name, block in blocks]
    dimensions = [_cell_dimension(grid) for _, grid, _ in grids] if len(grids) > 1 else [0]
    zones = [block for block, dimension in zip(grids, dimensions, strict=True) if dimension == max(dimensions)]
    flow = _fluid([(name, _flow(grid, options, units, shape)) for name, grid, shape in zones])
    patches: dict[str, list[Flow]] = {}
    for (name, grid, _), dimension in zip(grids, dimensions, strict=True):
        if dimension < max(dimensions):
            patches.setdefault(name, []).append(_patch(grid, options, flow.units))
    return replace(flow, patches={name: joined(parts) for name, parts in patches.items()})


def leaves(dataset: Any, name: str = "") -> Iterator[tuple[str, Any]]:
    """Each data set with points in a tree of blocks, under the nearest name."""
    if dataset is None:
        return
    if dataset.IsA("vtkDataSet"):
        if dataset.GetNumberOfPoints():
            yield name, dataset
    elif dataset.IsA("vtkDataObjectTree"):
        children = dataset.NewTreeIterator()
        children.VisitOnlyLeavesOff()
        children.TraverseSubTreeOff()
        children.InitTraversal()
        while not children.IsDoneWithTraversal():
            label = children.HasCurrentMetaData() and children.GetCurrentMetaData().Get(vtkCompositeDataSet.NAME())
            yield from leaves(children.GetCurrentDataObject(), (label or name or "block").strip())
            children.GoToNextItem()
    else:
        raise InputError(f"a {dataset.GetClassName()} cannot be read")


def _fluid(zones: list[tuple[str, Flow]]) -> Flow:
    """The zones as one flow, less the solid ones: those with no velocity, or named solid and at rest."""
    moving = [(name, flow) for name, flow in zones if flow.velocity is not None]
    fluid = [(name, flow) for name, flow in moving if not re.search("(?i)solid", name) or np.any(flow.velocity)]
    kept = fluid or moving or zones
    left_out = Counter(name for name, _ in zones) - Counter(name for name, _ in kept)
    flow = joined([flow for _, flow in kept])
    return flow.with_notes(f"Zones with no flow are left out: {', '.join(left_out)}.") if left_out else flow


def _patch(grid: Any, options: ReadOptions, units: Units) -> Flow:
    try:
        patch = _flow(grid, options, units)
    except InputError:  # a boundary need not hold the arrays that were chosen for the volume
        patch = Flow(_mesh(grid))
    return with_cells_only(patch)


def _flow(grid: Any, options: ReadOptions, units: Units | None, shape: tuple[int, ...] | None = None) -> Flow:
    mesh = _mesh(grid, shape)
    points = _arrays(grid.GetPointData(), grid.GetNumberOfPoints())
    cells = _arrays(grid.GetCellData(), grid.GetNumberOfCells()) if mesh.cells is not None else {}
    ghost_cells, ghost_points = cells.pop("vtkGhostType", None), points.pop("vtkGhostType", None)
    unprobed = points.pop("vtkValidPointMask", None)
    units = Units(**stated) if (stated := _stated(grid, UNITS_ARRAY)) else units
    flow = interpret(mesh, options, points=points, cells=cells, units=units)
    flow = replace(flow, field_units={name: str(unit) for name, unit in _stated(grid, FIELD_UNITS_ARRAY).items()})
    if flow.location == "points" and unprobed is not None:
        flow = flow.masked(unprobed == 0, "outside the resampled mesh", solid=True)
    if flow.location == "points" and ghost_points is not None:
        flow = flow.masked(ghost_points & _HIDDEN_POINT > 0, "blanked", solid=True)
    if ghost_cells is not None and (ghosts := ghost_cells & _GHOST_OR_HIDDEN_CELL > 0).any():
        flow = with_cells_only(flow, ~ghosts).with_notes(f"{ghosts.sum()} ghost or blanked cells are left out.")
    time = grid.GetFieldData().GetArray("TimeValue")
    return replace(flow, time=time.GetTuple1(0)) if time is not None and time.GetNumberOfTuples() else flow


def _unstructured(dataset: Any) -> Any:
    if isinstance(dataset, vtkUnstructuredGrid):
        return dataset
    # A filter crashes on short arrays or stray indices, so those are looked for first.
    _arrays(dataset.GetPointData(), dataset.GetNumberOfPoints())
    _arrays(dataset.GetCellData(), dataset.GetNumberOfCells())
    if dataset.IsA("vtkPolyData"):
        for cells in (dataset.GetVerts(), dataset.GetLines(), dataset.GetPolys(), dataset.GetStrips()):
            _lists(cells).check_range(dataset.GetNumberOfPoints(), "point")
    append = vtkAppendFilter()
    append.AddInputData(dataset)
    if not dataset.IsA("vtkPointSet"):
        append.SetOutputPointsPrecision(append.DOUBLE_PRECISION)
    append.Update()
    append.GetOutput().SetFieldData(dataset.GetFieldData())
    return append.GetOutput()


def _shape(dataset: Any) -> tuple[int, ...] | None:
    """The points along each axis of a structured block with no blanked cells."""
    structured = any(map(dataset.IsA, ("vtkStructuredGrid", "vtkRectilinearGrid", "vtkImageData")))
    if not structured or dataset.HasAnyBlankCells():
        return None
    return tuple((np.diff(dataset.GetExtent())[::2] + 1).tolist())


def _cell_dimension(grid: Any) -> int:
    if not grid.GetNumberOfCells():
        return 0
    types = np.flatnonzero(np.bincount(vtk_to_numpy(grid.GetCellTypes())))
    return max(vtkCellTypeUtilities.GetDimension(int(kind)) for kind in types)


def _mesh(grid: Any, shape: tuple[int, ...] | None = None) -> Mesh:
    points = vtk_to_numpy(grid.GetPoints().GetData())
    if not grid.GetNumberOfCells():
        return Mesh(points)
    types = vtk_to_numpy(grid.GetCellTypes())
    if types.max() <= 2 and not grid.GetCellData().GetNumberOfArrays():  # vertices only: a point cloud
        return Mesh(points)
    faces = grid.GetPolyhedronFaces()
    has_faces = faces is not None and faces.GetNumberOfCells()
    face_corners, own_faces = (_lists(faces), _lists(grid.GetPolyhedronFaceLocations())) if has_faces else (None, None)
    return Mesh(points, Cells(types, _lists(grid.GetCells()), face_corners, own_faces, shape))


def _lists(cells: Any) -> IndexLists:
    return IndexLists(vtk_to_numpy(cells.GetOffsetsArray()), vtk_to_numpy(cells.GetConnectivityArray()))


def _arrays(attributes: Any, count: int) -> dict[str, Array]:
    found = {}
    for index in range(attributes.GetNumberOfArrays()):
        array = attributes.GetArray(index)
        if array is None or array.IsA("vtkBitArray"):  # text and bits are no physical fields
            continue
        name = array.GetName() or f"array_{index}"
        if array.GetNumberOfTuples() != count:
            raise InputError(f"array '{name}' has {array.GetNumberOfTuples()} values where {count} are needed")
        found[name] = vtk_to_numpy(array)
    return found


def _stated(grid: Any, name: str) -> dict[str, Any]:
    """What our own writer has stored under that name."""
    array = grid.GetFieldData().GetArray(name)
    return {} if array is None else json.loads(vtk_to_numpy(array).astype(np.uint8).tobytes())
