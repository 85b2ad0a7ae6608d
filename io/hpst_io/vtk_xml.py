"""VTK's XML formats: serial, parallel and multiblock."""

import math
import re
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from hpst_desktop.plugin import Flow, InputError, ReadOptions, flow_from_vtk
from hpst_io import vtu_binary
from hpst_io.files import check_claim, existing, with_files

_HEADER_BYTES = 1 << 16
_BEST_COMPRESSION = 8000  # LZMA's, on constant data
_READERS = {
    "vtkMultiBlockDataSet": "MultiBlockData",
    "vtkPartitionedDataSet": "PartitionedDataSet",
    "vtkPartitionedDataSetCollection": "PartitionedDataSetCollection",
}


def read(path: Path, options: ReadOptions) -> Flow:
    dataset, pieces = load(path)
    return with_files(flow_from_vtk(dataset, options), pieces)


def load(path: Path) -> tuple[Any, list[Path]]:
    """The data set, and the other files that it was made of. The content decides its type, not the suffix."""
    kind, pieces = _inspect(path, depth=0)
    if kind == "UnstructuredGrid" and (grid := vtu_binary.unpacked(path)):
        return grid, pieces
    from vtkmodules import vtkIOXML

    from hpst_io.vtk_pipeline import output_of

    reader_class = getattr(vtkIOXML, f"vtkXML{_READERS.get(kind, kind)}Reader", None)
    if reader_class is None:
        raise InputError(f"VTK files of type '{kind}' cannot be read")
    reader = reader_class()
    reader.SetFileName(str(path))
    return output_of(reader), pieces


def _inspect(path: Path, depth: int) -> tuple[str, list[Path]]:
    with path.open("rb") as file:
        header = file.read(_HEADER_BYTES).partition(b"<AppendedData")[0].decode(errors="replace")
    root = re.search(r"<VTKFile[^>]*?\stype\s*=\s*[\"'](\w+)", header)
    if not root:
        raise InputError("this is not a VTK XML file" if not depth else f"its piece {path.name} is not a VTK XML file")
    if root[1] in _READERS or re.match("P[A-Z]", root[1]):
        if depth > 3:
            raise InputError("its pieces refer to each other in a circle")
        names = (element.get("file") or element.get("Source") for element in ElementTree.parse(path).iter())
        pieces = [existing(path.parent / name) for name in names if name]
        return root[1], [found for piece in pieces for found in (piece, *_inspect(piece, depth + 1)[1])]
    bytes_each = 1 / _BEST_COMPRESSION if "compressor" in header else 1
    for count, what in _claims(header):
        check_claim(count, what, path.stat().st_size, bytes_each)
    return root[1], []


def _claims(header: str) -> list[tuple[int, str]]:
    counts = re.findall(r"NumberOf(Points|Cells|Polys|Lines|Verts|Tuples)\s*=\s*[\"']\s*(-?\d+)", header)
    claims = [(int(count), what.lower()) for what, count in counts]
    for extent in re.findall(r"<Piece[^>]*\sExtent\s*=\s*[\"']([-\d\s]+)", header) if "<DataArray" in header else []:
        bounds = [int(bound) for bound in extent.split()]
        claims.append(
            (math.prod(high - low for low, high in zip(bounds[::2], bounds[1::2], strict=True) if high > low), "cells")
        )
    return claims
