"""Unpack the usual kind of large .vtu file on all cores.

VTK's reader uses one core, and spends most of its time on base64 and zlib. It still reads every other kind.
"""

import os
import re
import zlib
from concurrent.futures import Executor, ThreadPoolExecutor
from itertools import pairwise
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np
from pybase64 import b64decode
from vtkmodules.util.numpy_support import numpy_to_vtk
from vtkmodules.vtkCommonCore import VTK_TYPE_INT64, vtkPoints
from vtkmodules.vtkCommonDataModel import vtkCellArray, vtkUnstructuredGrid

from hpst_desktop.plugin import Array

_BLOCKS_A_TASK = 64
_BEST_ZLIB = 1032  # its ratio on constant data
_BLANK = re.compile(rb"\s*_?")  # appended data starts with an underscore


class _OtherKind(ValueError):
    pass


def is_packed(header: str) -> bool:
    """Whether the start of a file shows arrays that are slow to unpack, in an encoding known here."""
    compressor = re.search(r'compressor="(\w+)"', header)
    encoded = re.search('format="binary"|encoding="base64"', header)
    return compressor[1] == "vtkZLibDataCompressor" if compressor else bool(encoded)


def unpacked(path: Path) -> Any | None:
    """The grid. None if it has pieces, polyhedra or text, or is damaged, which VTK's reader then puts into words."""
    try:
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            return _grid(_File(path.read_bytes(), pool))
    except (ValueError, TypeError, LookupError, zlib.error, ElementTree.ParseError):
        return None


class _File:
    def __init__(self, content: bytes, pool: Executor) -> None:
        self.root, self._content, self._pool = _tags_of(content), memoryview(content), pool
        self._word = np.dtype(self.root.get("header_type", "UInt32").lower())
        if self.root.get("byte_order") != "LittleEndian":
            raise _OtherKind

    def array(self, element: ElementTree.Element, count: int | None = None) -> Array:
        if element.get("format") == "appended":
            (appended,) = self.root.findall("AppendedData")
            start, encoded = _start_of(appended) + int(element.attrib["offset"]), appended.get("encoding") != "raw"
        elif element.get("format") == "binary":
            start, encoded = _start_of(element), True
        else:
            raise _OtherKind
        first = int(np.frombuffer(self._bytes(start, self._word.itemsize, encoded)[0], self._word)[0])
        if self.root.get("compressor"):
            raw = self._inflated(start, first, encoded)
        else:
            raw = np.array(self._bytes(start, self._word.itemsize + first, encoded)[0][self._word.itemsize :])
        values = raw.view(element.attrib["type"].lower()).reshape(-1, int(element.get("NumberOfComponents") or 1))
        if count not in (None, len(values)):
            raise _OtherKind
        return values

    def _bytes(self, start: int, count: int, encoded: bool) -> tuple[memoryview, int]:
        """That many bytes, and the place after them."""
        end = start + (-(-count // 3) * 4 if encoded else count)
        found = memoryview(b64decode(self._content[start:end], validate=True)) if encoded else self._content[start:end]
        if len(found) < count:
            raise _OtherKind
        return found[:count], end

    def _inflated(self, start: int, blocks: int, encoded: bool) -> Array:
        """A header counts the blocks, then gives their size, that of the last, and each one's compressed size."""
        header, start = self._bytes(start, (3 + blocks) * self._word.itemsize, encoded)
        _, size, last, *lengths = np.frombuffer(header, self._word).tolist()
        total = (blocks - 1) * size + (last or size) if blocks else 0
        packed = self._bytes(start, sum(lengths), encoded)[0]
        if total > _BEST_ZLIB * len(packed):
            raise _OtherKind
        raw, spans = np.empty(total, np.uint8), list(pairwise(np.cumsum([0, *lengths]).tolist()))

        def inflate(first: int) -> None:
            for block, (low, high) in enumerate(spans[first : first + _BLOCKS_A_TASK], first):
                raw.data[block * size : (block + 1) * size] = zlib.decompress(
                    packed[low:high], bufsize=min(size, total)
                )

        list(self._pool.map(inflate, range(0, blocks, _BLOCKS_A_TASK)))
        return raw


def _tags_of(content: bytes) -> ElementTree.Element:
    """The XML tree, with each text replaced by the place where it starts."""
    parts, place = [], 0
    while (start := content.find(b"<", place)) >= 0:
        place = content.index(b">", start) + 1
        parts.append(content[start:place])
        text = _BLANK.match(content, place).end()  # type: ignore[union-attr]
        if parts[-1].startswith(b"<AppendedData"):
            parts.append(b"%d</AppendedData></VTKFile>" % text)
            if b"</VTKFile>" not in content[-100:]:
                raise _OtherKind
            break
        if content[text : text + 1] not in (b"<", b""):
            parts.append(b"%d" % text)
    return ElementTree.fromstring(b"".join(parts))


def _start_of(element: ElementTree.Element) -> int:
    (text,) = filter(None, [element.text, *(child.tail for child in element)])
    return int(text)


def _grid(file: _File) -> Any:
    (piece,) = file.root.iter("Piece")
    points, cells = int(piece.attrib["NumberOfPoints"]), int(piece.attrib["NumberOfCells"])
    lists = {element.get("Name"): element for element in piece.iterfind("Cells/*")}
    # Up to version 1, ghosts were marked in another way.
    if len(lists) != 3 or piece.find("*/*[@Name='vtkGhostLevels']") is not None:
        raise _OtherKind
    grid, corners = vtkUnstructuredGrid(points=vtkPoints()), vtkCellArray()
    (positions,) = piece.findall("Points/*")
    if positions.get("NumberOfComponents") != "3":
        raise _OtherKind
    grid.GetPoints().SetData(numpy_to_vtk(file.array(positions, points)))
    offsets = np.append(0, file.array(lists["offsets"], cells))
    indices = file.array(lists["connectivity"], int(offsets[-1])).ravel()
    corners.SetData(
        *(numpy_to_vtk(x.astype(np.int64, copy=False), array_type=VTK_TYPE_INT64) for x in (offsets, indices))
    )
    grid.SetCells(numpy_to_vtk(file.array(lists["types"], cells).astype(np.uint8, copy=False).ravel()), corners)
    for attributes, elements, count in (
        (grid.GetPointData(), piece.iterfind("PointData/*"), points),
        (grid.GetCellData(), piece.iterfind("CellData/*"), cells),
        (grid.GetFieldData(), file.root.iterfind("*/FieldData/*"), None),
    ):
        for element in elements:
            array = numpy_to_vtk(file.array(element, count))
            array.SetName(element.attrib["Name"])
            attributes.AddArray(array)
    return grid
