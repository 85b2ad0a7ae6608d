"""The VTK formats."""

from dataclasses import replace
from pathlib import Path
from typing import Any
from xml.etree import ElementTree
from xml.sax.saxutils import escape

import numpy as np
from vtkmodules import vtkIOXML
from vtkmodules.vtkCommonDataModel import vtkImageData, vtkMultiBlockDataSet
from vtkmodules.vtkFiltersGeometry import vtkGeometryFilter
from vtkmodules.vtkIOLegacy import vtkUnstructuredGridWriter

from hpst_desktop.plugin import Array, Flow, InputError, Mesh, Series, attach_fields, flow_to_vtk, leaves
from hpst_io.vtk_pipeline import checked
from hpst_io.writers import vtu


def write_legacy(flow: Flow, path: Path) -> None:
    writer = vtkUnstructuredGridWriter()
    writer.SetFileTypeToBinary()
    writer.SetFileVersion(42)  # which older ParaView and VisIt read too
    _write(writer, flow_to_vtk(flow), path)


def write_vtp(flow: Flow, path: Path) -> None:
    grid, surface = flow_to_vtk(flow), vtkGeometryFilter()
    if grid.GetMaxSpatialDimension() == 3:
        raise InputError(".vtp holds surfaces and points, but this mesh has volume cells; write .vtu")
    surface.SetInputData(grid)
    surface.MergingOff()
    surface.Update()
    _write_xml(vtkIOXML.vtkXMLPolyDataWriter(), surface.GetOutput(), path)


def write_vti(flow: Flow, path: Path) -> None:
    lattice = flow.mesh.lattice
    samples = lattice if flow.location == "points" else Mesh(flow.positions).lattice
    cells = np.prod([max(len(line) - 1, 1) for line in lattice.lines]) if lattice else 0
    if not (lattice and lattice.spacing and samples) or len(flow) not in (lattice.index.size, cells):
        raise InputError(".vti holds only evenly spaced grids along x, y and z, which this is not; write .vtu")
    image = vtkImageData()
    image.SetDimensions(lattice.index.shape)
    image.SetOrigin([float(line[0]) for line in lattice.lines])
    image.SetSpacing(lattice.spacing)
    attach_fields(image, _reordered(flow, samples.index.ravel("F")))
    _write_xml(vtkIOXML.vtkXMLImageDataWriter(), image, path)


def write_vtm(flow: Flow, path: Path) -> None:
    blocks = vtkMultiBlockDataSet()
    for index, (name, part) in enumerate([("internal", flow), *flow.patches.items()]):
        blocks.SetBlock(index, flow_to_vtk(part))
        blocks.GetMetaData(index).Set(blocks.NAME(), name)
    _write_xml(vtkIOXML.vtkXMLMultiBlockDataWriter(), blocks, path)


def write_pvd(series: Series, path: Path) -> None:
    root = ElementTree.Element("VTKFile", type="Collection", version="0.1")
    collection = ElementTree.SubElement(root, "Collection")
    folder = path.with_name(f"{path.stem}_steps")
    folder.mkdir()
    for step, time in enumerate(series.times):
        name = f"step_{step:04d}.vtu"
        vtu.write(series[step], folder / name)
        ElementTree.SubElement(collection, "DataSet", timestep=repr(time), file=f"{folder.name}/{name}")
    ElementTree.indent(root)
    ElementTree.ElementTree(root).write(path, "utf-8", xml_declaration=True)


def _reordered(flow: Flow, order: Array) -> Flow:
    known = {
        name: x[order]
        for name in ("velocity", "pressure", "density", "solid")
        if (x := getattr(flow, name)) is not None
    }
    return replace(flow, fields={name: x[order] for name, x in flow.fields.items()}, off_sample_fields={}, **known)


def _write_xml(writer: Any, dataset: Any, path: Path) -> None:
    for _, part in leaves(dataset):
        for stored in (part.GetPointData(), part.GetCellData()):
            for array in map(stored.GetArray, range(stored.GetNumberOfArrays())):
                array.SetName(escape(array.GetName(), {'"': "&quot;"}))  # VTK writes names into the XML as they are
    writer.SetDataModeToBinary()
    writer.SetCompressionLevel(1)
    writer.SetHeaderTypeToUInt64()
    _write(writer, dataset, path)


def _write(writer: Any, dataset: Any, path: Path) -> None:
    writer.SetFileName(str(path))
    writer.SetInputData(dataset)
    try:
        with checked():
            written = writer.Write()
    except InputError as error:
        raise OSError(str(error).partition(": ")[2]) from error
    if not written or writer.GetErrorCode():
        raise OSError("the disk may be full")
