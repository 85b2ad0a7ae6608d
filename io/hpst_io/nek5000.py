"""Nek5000 and NekRS field files, alone or through their .nek5000 index.

VTK's reader needs the index, and does not check a file's length.
"""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from hpst_desktop.plugin import Array, Cells, Flow, InputError, Mesh, ReadOptions, Series, grid_cells, interpret
from hpst_io.files import check_claim, existing, with_files

_HEADER_BYTES = 132
_BYTE_ORDER_MARK = 6.54321
_NAMES = {"X": "X", "U": "velocity", "P": "pressure", "T": "temperature"}


@dataclass(frozen=True)
class _Header:
    real: np.dtype
    shape: tuple[int, ...]  # nodes of an element along x, y, z
    elements: int
    time: float
    widths: dict[str, int]  # components of each stored block, in file order


def read(path: Path, options: ReadOptions) -> Series:
    files = _listed(path) if path.suffix.lower() == ".nek5000" else [path]
    headers = [_header(existing(file)) for file in files]

    @cache
    def shared_mesh() -> tuple[Mesh, Path]:
        """Usually only a run's first file has the coordinates."""
        for file in sorted(files[0].parent.glob(f"*{files[0].suffix[:2]}" + "[0-9]" * 5)):
            if file.stem == files[0].stem and "X" in (header := _header(file)).widths:
                return _mesh(_blocks(file, header)["X"], header), file
        raise InputError("neither this file nor another of its run holds the coordinates")

    def load(step: int) -> Flow:
        blocks = _blocks(files[step], headers[step])
        mesh, source = (_mesh(blocks.pop("X"), headers[step]), path) if "X" in blocks else shared_mesh()
        return with_files(interpret(mesh, options, points=blocks), [*files, source])

    times = [header.time for header in headers]
    return Series(times, load) if len(set(times)) == len(times) else Series.numbered(len(times), load)


def _listed(index: Path) -> list[Path]:
    entries = dict(re.findall(r"(?m)^\s*(\w+):\s*(\S.*%\d*d\S*|\S+)", index.read_text("utf-8", "replace")))
    if not {"filetemplate", "numtimesteps"} <= entries.keys():
        raise InputError("the index needs filetemplate and numtimesteps")
    template, first = entries["filetemplate"], int(entries.get("firsttimestep", 1))
    if not re.fullmatch(r"([^%]*%0?\d?d){1,3}[^%]*", template):
        raise InputError(f"'{template}' is no template for file names")
    steps = range(first, first + int(entries["numtimesteps"]))
    return [existing(index.parent / (template % (*[0] * (template.count("%") - 1), step))) for step in steps]


def _header(path: Path) -> _Header:
    with path.open("rb") as file:
        start = file.read(_HEADER_BYTES + 4)
    words = start[:_HEADER_BYTES].decode(errors="replace").split()
    orders = [o for o in "<>" if start[_HEADER_BYTES:] == np.array(_BYTE_ORDER_MARK, f"{o}f4").tobytes()]
    if len(words) < 12 or words[0] != "#std" or words[1] not in ("4", "8") or not orders:
        raise InputError(f"{path.name} is not a Nek5000 field file, or its header is damaged")
    *shape, elements, all_elements = map(int, words[2:7])
    if elements != all_elements:
        raise InputError(f"{path.name} holds {elements} of {all_elements} elements; write the run to a single file")
    dimension = 3 if shape[2] > 1 else 2
    letters, _, scalars = words[11].partition("S")
    widths = {_NAMES[letter]: dimension if letter in "XU" else 1 for letter in letters}
    widths |= {f"scalar_{number + 1}": 1 for number in range(int(scalars or 0))}
    element_bytes = 4 + shape[0] * shape[1] * shape[2] * sum(widths.values()) * int(words[1])
    check_claim(elements, "elements", path.stat().st_size - len(start), element_bytes)
    return _Header(np.dtype(f"{orders[0]}f{words[1]}"), tuple(shape), elements, float(words[7]), widths)


def _blocks(path: Path, header: _Header) -> dict[str, Array]:
    """Each block with one row for each node. Elements are sorted, as their order depends on the partition."""
    nodes, blocks = int(np.prod(header.shape)), {}
    with path.open("rb") as file:
        file.seek(_HEADER_BYTES + 4)
        order = np.fromfile(file, np.dtype("i4").newbyteorder(header.real.byteorder), header.elements).argsort()
        for name, width in header.widths.items():
            stored = np.fromfile(file, header.real, header.elements * width * nodes).reshape(-1, width, nodes)
            values = stored[order].mT.reshape(-1, width).astype(header.real.newbyteorder("="))
            blocks[name] = values[:, 0] if width == 1 else values
    return blocks


def _mesh(points: Array, header: _Header) -> Mesh:
    nodes = int(np.prod(header.shape))
    element = grid_cells(np.arange(nodes).reshape(header.shape, order="F"))
    corners = element.corners.indices + nodes * np.arange(header.elements)[:, None]
    return Mesh(points, Cells.of_one_type(element.types[0], corners.reshape(-1, element.corners.sizes[0])))
