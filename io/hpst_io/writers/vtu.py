"""VTK's unstructured grid in XML, compressed on all cores. VTK's own writer takes ten times as long."""

from pathlib import Path
from typing import Any, BinaryIO
from xml.sax.saxutils import quoteattr

import numpy as np
from isal import isal_zlib
from pybase64 import b64encode
from vtkmodules.util.numpy_support import vtk_to_numpy

from hpst_desktop.plugin import POLYHEDRON, Array, Cells, Flow, flow_to_vtk, in_chunks
from hpst_io.vtu_binary import RENUMBERED_CELLS

_BLOCK_BYTES = 1 << 18


def write(flow: Flow, path: Path) -> None:
    grid, cells = flow_to_vtk(flow), flow.mesh.connected.cells
    types, lists = vtk_to_numpy(grid.GetCellTypes()), grid.GetCells()
    topology = {
        "connectivity": vtk_to_numpy(lists.GetConnectivityArray()),
        "offsets": vtk_to_numpy(lists.GetOffsetsArray())[1:],
        "types": types,
        **(_polyhedra(cells) if cells else {}),
    }
    version = "2.2" if np.isin(types, RENUMBERED_CELLS).any() else "1.0"  # which more programs read
    with path.open("wb") as file:
        file.write(
            f'<?xml version="1.0"?>\n<VTKFile type="UnstructuredGrid" version="{version}" byte_order="LittleEndian" '
            'header_type="UInt64" compressor="vtkZLibDataCompressor">\n<UnstructuredGrid>\n'.encode()
        )
        _write_section(file, "FieldData", _arrays(grid.GetFieldData()))
        file.write(f'<Piece NumberOfPoints="{grid.GetNumberOfPoints()}" NumberOfCells="{len(types)}">\n'.encode())
        for tag, stored in {"PointData": grid.GetPointData(), "CellData": grid.GetCellData()}.items():
            _write_section(file, tag, _arrays(stored), ' Vectors="velocity"' if stored.GetVectors() else "")
        _write_section(file, "Points", {"Points": flow.mesh.points})
        _write_section(file, "Cells", topology)
        file.write(b"</Piece>\n</UnstructuredGrid>\n</VTKFile>\n")


def _arrays(stored: Any) -> dict[str, Array]:
    return {array.GetName(): vtk_to_numpy(array) for array in map(stored.GetArray, range(stored.GetNumberOfArrays()))}


def _polyhedra(cells: Cells) -> dict[str, Array]:
    """As every version of ParaView reads them: a cell's count of faces, then each face's size and points."""
    if cells.faces is None or cells.face_corners is None or not (rows := cells.types == POLYHEDRON).any():
        return {}
    own = cells.faces.selected(np.flatnonzero(rows))
    faces = cells.face_corners.selected(own.indices)
    bounds = faces.offsets[own.offsets] + own.offsets  # of each cell, once the sizes are in
    stream = np.insert(np.insert(faces.indices, faces.offsets[:-1], faces.sizes), bounds[:-1], own.sizes)
    ends = np.full(len(cells), -1)
    ends[rows] = bounds[1:] + np.arange(1, len(bounds))
    return {"faces": stream.astype(np.int64), "faceoffsets": ends}


def _write_section(file: BinaryIO, tag: str, arrays: dict[str, Array], settings: str = "") -> None:
    file.write(f"<{tag}{settings}>\n".encode())
    for name, values in arrays.items():
        kind = values.dtype.name.capitalize().replace("Ui", "UI")
        shape = f' NumberOfComponents="{values.shape[1]}"' if values.ndim > 1 else ""
        shape += f' NumberOfTuples="{len(values)}"' if tag == "FieldData" else ""
        file.write(f'<DataArray type="{kind}" Name={quoteattr(name)}{shape} format="binary">\n'.encode())
        file.writelines([*map(b64encode, _packed(values)), b"\n</DataArray>\n"])
    file.write(f"</{tag}>\n".encode())


def _packed(values: Array) -> tuple[bytes, bytes]:
    """A header that counts and sizes the blocks, and the blocks."""
    raw = np.ascontiguousarray(values, values.dtype.newbyteorder("<")).ravel().view(np.uint8)
    blocks = in_chunks(lambda some: isal_zlib.compress(raw[some].data, 1), len(raw), _BLOCK_BYTES)
    header = [len(blocks), _BLOCK_BYTES, len(raw) % _BLOCK_BYTES, *map(len, blocks)]
    return np.array(header, "<u8").tobytes(), b"".join(blocks)
