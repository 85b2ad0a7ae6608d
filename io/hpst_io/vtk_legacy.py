"""The legacy VTK format."""

import mmap
import re
from pathlib import Path
from typing import Any

import numpy as np
from vtkmodules.vtkIOLegacy import vtkDataSetReader

from hpst_desktop.plugin import Flow, InputError, ReadOptions, flow_from_vtk
from hpst_io.files import check_claim
from hpst_io.vtk_pipeline import output_of

_COUNTS = re.compile(rb"\n(POINTS|CELLS|CELL_TYPES|POLYGONS|LINES|VERTICES|POINT_DATA|CELL_DATA)((?: +-?\d+)+)")


def read(path: Path, options: ReadOptions) -> Flow:
    return flow_from_vtk(load(path), options)


def load(path: Path) -> Any:
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        if not re.match(rb"(?i)\s*# *vtk", content[:80]):
            raise InputError("this is not a legacy VTK file")
        headings = filter(None, (_COUNTS.match(content, place) for place in _possible_headings(path)))
        declared = {heading[1].decode(): max(map(int, heading[2].split())) for heading in headings}
        # VTK only notices that ASCII numbers run out if white space follows the last of them.
        padded = content[:] + b"\n" if re.search(rb"(?im)^ASCII", content[:600]) and content[-1:].strip() else None
        last_line = content[-200:].rstrip().rpartition(b"\n")[2]
    for key, count in declared.items():
        check_claim(count, f"in {key}", path.stat().st_size, 1 / 8)
    reader = vtkDataSetReader()
    reader.SetFileName(str(path))
    if padded:
        reader.ReadFromInputStringOn()
        reader.SetBinaryInputString(padded, len(padded))
    for kind in ("Scalars", "Vectors", "Normals", "Tensors", "ColorScalars", "TCoords", "Fields"):
        getattr(reader, f"ReadAll{kind}On")()
    dataset = output_of(reader, warnings_too=True)
    # VTK says nothing of a file that ends in a section's heading, or between the cells and their types.
    cut_heading = re.match(rb"(POINT_D|CELL|SCALARS|VECTORS|LOOKUP_T|FIELD|NORMALS|TENSORS|OFFSETS|CONNECT)", last_line)
    if dataset is None or (cut_heading and not re.fullmatch(rb"\w+_DATA +\d+|CELL\w+( +0)+", last_line)):
        raise InputError("the file is truncated: it ends where data should follow")
    if declared.get("CELLS") and not dataset.GetNumberOfCells():
        raise InputError("the file is truncated: its cells have no types")
    return dataset


def _possible_headings(path: Path) -> list[int]:
    """The line ends before a P, C, L or V. Searching the whole file by pattern would take longer than reading it."""
    content = np.memmap(path, mode="r")
    ends = np.flatnonzero(content[:-1] == ord("\n"))
    return ends[np.isin(content[ends + 1], list(b"PCLV"))].tolist()
