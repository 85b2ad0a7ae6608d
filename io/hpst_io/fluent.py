"""Ansys Fluent: CFF (.cas.h5 with .dat.h5) and the legacy format (.cas with .dat)."""

import gzip
import re
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkIOFLUENTCFF import vtkFLUENTCFFReader
from vtkmodules.vtkIOGeometry import vtkFLUENTReader

from hpst_desktop.plugin import (
    LINE,
    Flow,
    InputError,
    Mesh,
    ReadOptions,
    Units,
    flow_from_blocks,
    leaves,
    with_cells_only,
)
from hpst_io.files import existing, with_files
from hpst_io.fluent_faces import boundary_zones
from hpst_io.hdf5 import open_hdf5
from hpst_io.vtk_pipeline import output_of

_SI = Units("m", "m/s", "Pa")  # Fluent stores SI, whatever it displays
_INTERIOR = 2  # the type of a face zone that is no boundary
_BINARY_FIELD = re.compile(rb"\(([23])300 \(\d+ \d+ (\d+) \d+ \d+ (\d+) (\d+)\)\s*\(")
_BINARY_END = re.compile(rb"\)\s*End of Binary Section")


def read_cff(path: Path, options: ReadOptions) -> Flow:
    case, data = _pair(path)
    for part in filter(None, (case, data)):
        open_hdf5(part).close()
    reader = vtkFLUENTCFFReader()
    reader.SetFileName(str(case))
    reader.ReadFacesOn()
    with open_hdf5(case) as file:
        zones = file["meshes/1/faces/zoneTopology"]
        names = zones["name"][0].decode().split(";")
        interior = {name for name, kind in zip(names, zones["zoneType"], strict=True) if kind == _INTERIOR}
    blocks = [(name, block) for name, block in leaves(output_of(reader)) if name not in interior]
    for _, block in blocks:
        if block.GetMaxCellSize() == 2:  # VTK calls a 2D mesh's edges polygons
            block.SetCells(LINE, block.GetCells())
    return _flow(blocks, options, case, data)


def read(path: Path, options: ReadOptions) -> Flow:
    case, data = _pair(path)
    content = _checked_content(case)
    with tempfile.TemporaryDirectory() as folder:  # VTK reads neither gzip nor a pair in mixed letter case
        (Path(folder) / "case.cas").write_bytes(content)
        if data:
            (Path(folder) / "case.dat").write_bytes(_checked_content(data))
        reader = vtkFLUENTReader()
        reader.SetFileName(str(Path(folder) / "case.cas"))
        blocks = list(leaves(output_of(reader)))
    zones = [(name, block) for name, block in blocks if name.endswith((":fluid", ":solid"))]
    if not zones:
        raise InputError("the case is truncated or damaged: it names no fluid zone")
    points = vtk_to_numpy(zones[0][1].GetPoints().GetData())  # every block has all of them
    patches = {name: with_cells_only(Flow(Mesh(points, faces), units=_SI)) for name, faces in boundary_zones(content)}
    return replace(with_cells_only(_flow(zones, options, case, data)), patches=patches)


def _flow(blocks: list[tuple[str, Any]], options: ReadOptions, case: Path, data: Path | None) -> Flow:
    flow = with_files(flow_from_blocks(blocks, options, _SI), filter(None, (case, data)))
    return flow if data else flow.with_notes("There is no data file of the same name beside the case.")


def _pair(path: Path) -> tuple[Path, Path | None]:
    """The case file, and its data file if there is one."""
    named = re.fullmatch(r"(?i)(.*)\.(cas|dat)(\.h5|\.gz)?", path.name)
    if not named:
        return path, None
    endings = [".h5"] if (named[3] or "").lower() == ".h5" else ["", ".gz"]
    other = "dat" if named[2].lower() == "cas" else "cas"
    names = [path.with_name(f"{named[1]}.{kind}{end}") for kind in (other, other.upper()) for end in endings]
    partner = next((name for name in names if name.exists()), None)
    if other == "dat":
        return path, partner and existing(partner)
    return existing(partner or names[0]), path


def _checked_content(path: Path) -> bytes:
    """VTK reads past a short section without a word, and returns whatever the next bytes decode to."""
    content = gzip.decompress(path.read_bytes()) if path.suffix.lower() == ".gz" else path.read_bytes()
    if not content.rstrip().endswith(b")"):
        raise InputError(f"{path.name} is truncated: its last section is not closed")
    for section in _BINARY_FIELD.finditer(content):
        precision, size, first, last = map(int, section.groups())
        if not _BINARY_END.match(content, section.end() + (last - first + 1) * size * (4 if precision == 2 else 8)):
            cause = "as happens when a binary file's line ends are converted"
            raise InputError(f"{path.name} is corrupt: a binary section is not of its declared length, {cause}")
    return content
