"""Unpack the usual kinds of binary .vtu file on all cores.

VTK's reader uses one core, spends most of its time on base64 and zlib, and aborts on a damaged size. It reads the rest.
"""

import os
import re
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple
from xml.etree import ElementTree

import numpy as np
from isal import isal_zlib
from pybase64 import b64decode
from vtkmodules.util.numpy_support import numpy_to_vtk
from vtkmodules.vtkCommonCore import VTK_TYPE_INT64, vtkPoints
from vtkmodules.vtkCommonDataModel import vtkCellArray, vtkUnstructuredGrid

from hpst_desktop.plugin import POLYHEDRON, Array, InputError, in_chunks

RENUMBERED_CELLS = 72, 79  # hexahedra of any order, whose points files before version 2.1 list otherwise
_BYTES_A_TASK = 1 << 21
_ZLIB, _BEST_ZLIB = "vtkZLibDataCompressor", 1032  # its ratio on constant data
_LONGEST_TAG = 4096
_TAG = re.compile(rb"(?P<tag><[^>]*>)\s*+(?P<text>_|(?=[^<]))?")  # appended data starts after an underscore


class _OtherKind(ValueError):
    pass


class _Damaged(Exception):
    pass


def unpacked(path: Path) -> Any | None:
    """The grid. None if it has pieces, polyhedra or text, or XML that is not understood here."""
    try:
        return _grid(_File(path))
    except (_Damaged, isal_zlib.error) as error:  # VTK would abort on some of these
        raise InputError("the file is truncated or damaged: an array is not as its header says") from error
    except (ValueError, TypeError, LookupError, ElementTree.ParseError):
        return None


class _File:
    """It is read a piece at a time, since holding it whole would cost as much as unpacking it."""

    def __init__(self, path: Path) -> None:
        self._path = path
        with path.open("rb") as file:
            self.root = _tags_of(file)
        self._word = np.dtype(self.root.get("header_type", "UInt32").lower())
        if self.root.get("byte_order") != "LittleEndian" or self.root.get("compressor") not in (None, _ZLIB):
            raise _OtherKind

    def array(self, element: ElementTree.Element, count: int | None = None) -> Array:
        if element.get("format") == "appended":
            (appended,) = self.root.findall("AppendedData")
            start, encoded = _start_of(appended) + int(element.attrib["offset"]), appended.get("encoding") != "raw"
        elif element.get("format") == "binary":
            start, encoded = _start_of(element), True
        else:
            raise _OtherKind
        stream = _Stream(self._path, start, encoded)
        first = int.from_bytes(stream.read(0, self._word.itemsize), "little")
        raw = self._inflated(stream, first) if self.root.get("compressor") else self._plain(stream, first)
        values = raw.view(element.attrib["type"].lower()).reshape(-1, int(element.get("NumberOfComponents") or 1))
        if count is not None and count != len(values):
            raise _OtherKind if 0 <= count < len(values) else _Damaged
        return values

    def _plain(self, stream: "_Stream", size: int) -> Array:
        """The bytes follow their count."""
        if size > self._path.stat().st_size:
            raise _Damaged
        raw, word = np.empty(size, np.uint8), self._word.itemsize

        def copy(some: slice) -> None:
            raw.data[some] = stream.read(word + some.start, word + some.stop)

        in_chunks(copy, size, _BYTES_A_TASK)
        return raw

    def _inflated(self, stream: "_Stream", blocks: int) -> Array:
        """A header counts the blocks, then gives their size, that of the last, and each one's compressed size."""
        header = stream.read(0, (3 + blocks) * self._word.itemsize)
        _, size, last, *lengths = np.frombuffer(header, self._word).tolist()
        total, starts = (blocks - 1) * size + (last or size) if blocks else 0, [0, *accumulate(lengths)]
        if total > _BEST_ZLIB * self._path.stat().st_size:
            raise _Damaged
        raw, body = np.empty(total, np.uint8), stream.after(len(header))

        def inflate(some: slice) -> None:
            own = starts[some.start : some.stop + 1]
            packed = body.read(own[0], own[-1])
            for block, (low, high) in enumerate(pairwise(own), some.start):
                inflated = isal_zlib.decompress(packed[low - own[0] : high - own[0]], bufsize=min(size, total))
                raw.data[block * size : (block + 1) * size] = inflated

        in_chunks(inflate, blocks, 1 + _BYTES_A_TASK // (size + 1))
        return raw


class _Stream(NamedTuple):
    """Bytes that were written together, as they are or as base64."""

    path: Path
    start: int
    encoded: bool

    def read(self, low: int, high: int) -> memoryview:
        skipped = low % 3 * self.encoded
        first, last = self.after(low - skipped).start, self.after(high).start
        if not 0 <= first <= last <= self.path.stat().st_size:
            raise _Damaged
        with self.path.open("rb") as file:
            file.seek(first)
            stored = file.read(last - first)
        found = memoryview(b64decode(stored, validate=True) if self.encoded else stored)[skipped : skipped + high - low]
        if len(found) < high - low:
            raise _OtherKind
        return found

    def after(self, count: int) -> "_Stream":
        return self._replace(start=self.start + (-(-count // 3) * 4 if self.encoded else count))


def _tags_of(file: BinaryIO) -> ElementTree.Element:
    """The XML tree, with each text replaced by the place where it starts."""
    parts, place = [], 0
    while (start := _next_tag(file, place)) >= 0:
        file.seek(start)
        if not (found := _TAG.match(file.read(_LONGEST_TAG))):
            raise _OtherKind
        place = start + found.end()
        parts += [found["tag"], b"" if found["text"] is None else b"%d" % place]
        if found["tag"].startswith(b"<AppendedData"):
            file.seek(-100, os.SEEK_END)
            parts += [b"</AppendedData>", *re.findall(rb"</VTKFile>", file.read())]
            break
    return ElementTree.fromstring(b"".join(parts))


def _next_tag(file: BinaryIO, place: int) -> int:
    size = _LONGEST_TAG
    file.seek(place)
    while chunk := file.read(size):
        if (index := chunk.find(b"<")) >= 0:
            return place + index
        place, size = place + len(chunk), min(2 * size, 1 << 18)
    return -1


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
    if (np.diff(offsets) < 0).any():
        raise _Damaged
    indices = file.array(lists["connectivity"], int(offsets[-1])).ravel()
    corners.SetData(
        *(numpy_to_vtk(x.astype(np.int64, copy=False), array_type=VTK_TYPE_INT64) for x in (offsets, indices))
    )
    types = file.array(lists["types"], cells).astype(np.uint8, copy=False).ravel()
    if np.isin(types, (POLYHEDRON, *RENUMBERED_CELLS)).any():
        raise _OtherKind
    grid.SetCells(numpy_to_vtk(types), corners)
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
