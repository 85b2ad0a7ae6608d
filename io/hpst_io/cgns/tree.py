"""The tree of nodes in a CGNS file, for what VTK leaves out: units and most boundary conditions."""

import mmap
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from hpst_desktop.plugin import Array, InputError
from hpst_io.hdf5 import open_hdf5


@dataclass(frozen=True)
class Node:
    """Children and data are read when they are asked for. Data is flat, with the first index fastest."""

    name: str
    label: str
    children: Callable[[], Iterator["Node"]]
    data: Callable[[], Array]

    def labelled(self, label: str) -> list["Node"]:
        return [child for child in self.children() if child.label == label]

    def named(self, *names: str) -> "Node | None":
        return next((child for child in self.children() if child.name in names), None)

    def words(self) -> list[str]:
        return self.data().tobytes().replace(b"\0", b" ").decode(errors="replace").split()


@contextmanager
def open_tree(path: Path) -> Iterator[Node]:
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        if content[4:24] == b"ADF Database Version":
            yield _Adf(content).root()
            return
        if content[:4] != b"\x89HDF":
            raise InputError("this is not a CGNS file: it is neither ADF nor HDF5")
    with open_hdf5(path) as file:
        yield _hdf5_node("", file)


def _hdf5_node(name: str, group: Any) -> Node:
    return Node(
        name.strip(),
        bytes(group.attrs.get("label", b"")).decode().strip("\0 "),
        lambda: (_hdf5_node(key, group[key]) for key in group if not key.startswith(" ")),
        lambda: group[" data"][()].ravel() if " data" in group else np.empty(0, np.uint8),
    )


class _Adf:
    """Version A stores its numbers as hexadecimal text, and version B as binary."""

    _BLOCK, _ROOT, _END_POINTER = 4096, 266, 146

    def __init__(self, content: mmap.mmap) -> None:
        self._content, self._hexadecimal = content, content[25:26] == b"A"
        self._big_endian = content[100:101] == b"B"

    def root(self) -> Node:
        if len(self._content) <= self._ROOT or len(self._content) <= self._pointer(self._END_POINTER):
            raise InputError("the file is truncated: it is shorter than its header says")
        return self._node(self._ROOT)

    def _node(self, at: int) -> Node:
        self._expect(at, b"NoDe")

        def children() -> Iterator[Node]:
            for index in range(int(self._content[at + 68 : at + 76], 16)):
                yield self._node(self._pointer(self._pointer(at + 84) + 16 + 44 * index + 32))

        return Node(self._text(at + 4), self._text(at + 36), children, lambda: self._data(at))

    def _data(self, at: int) -> Array:
        kind = {"I4": "i4", "I8": "i8", "R4": "f4", "R8": "f8", "C1": "u1"}.get(self._text(at + 96)[:2])
        chunks, start = int(self._content[at + 226 : at + 230], 16), self._pointer(at + 230)
        if not (kind and chunks):
            return np.empty(0, np.uint8)
        count = np.prod([self._number(at + 130 + 8 * i, 8) for i in range(int(self._content[at + 128 : at + 130], 16))])
        starts = [start] if chunks == 1 else [self._pointer(start + 16 + 24 * index) for index in range(chunks)]
        for start in starts:
            self._expect(start, b"DaTa")
        stored = b"".join(self._content[start + 16 : self._pointer(start + 4)] for start in starts)
        return np.frombuffer(stored, (">" if self._big_endian else "<") + kind, count).astype(kind)

    def _pointer(self, at: int) -> int:
        return self._number(at, 8) * self._BLOCK + self._number(at + 8, 4)

    def _number(self, at: int, size: int) -> int:
        stored = self._content[at : at + size]
        return int(stored, 16) if self._hexadecimal else int.from_bytes(stored, "big" if self._big_endian else "little")

    def _text(self, at: int) -> str:
        return self._content[at : at + 32].decode(errors="replace").strip("\0 ")

    def _expect(self, at: int, tag: bytes) -> None:
        if self._content[at : at + 4] != tag:
            raise InputError(f"the file is damaged at byte {at}")
