"""Check that EnSight Gold files hold all that they declare. VTK reads past their end, or never returns."""

import re
from pathlib import Path
from typing import BinaryIO

import numpy as np

from hpst_desktop.plugin import InputError

Counts = dict[tuple[int, str], int]
"""The nodes or elements in each section of each part."""


class _Stream:
    """A line of text is 80 bytes in a binary file. Numbers are four bytes there, and else separated by space."""

    def __init__(self, file: BinaryIO, path: Path, binary: bool) -> None:
        self._file, self._path, self._binary, self._order = file, path, binary, "<"

    def line(self) -> list[str]:
        text = self._file.read(80) if self._binary else self._file.readline()
        if self._binary and 0 < len(text) < 80:
            raise self.truncated()
        return text.partition(b"\0")[0].decode(errors="replace").lower().split()

    def part_number(self) -> int:
        number = self.total(1)
        if self._binary and not 0 <= number < 2**16:  # the only sign of the byte order
            self._order = ">"
            self._file.seek(-4, 1)
            number = self.total(1)
        return number

    def total(self, count: int) -> int:
        """The sum of the next integers."""
        if self._binary:
            return int(np.frombuffer(self._file.read(self._available(count)), f"{self._order}i4").sum())
        return sum(map(int, self._words(count)))

    def skip(self, count: int) -> None:
        self._file.seek(self._available(count), 1) if self._binary else self._words(count)

    def truncated(self) -> InputError:
        return InputError(f"{self._path.name} is truncated or damaged: it ends before all that it declares")

    def _available(self, count: int) -> int:
        if not 0 <= 4 * count <= self._path.stat().st_size - self._file.tell():
            raise self.truncated()
        return 4 * count

    def _words(self, count: int) -> list[bytes]:
        words: list[bytes] = []
        while len(words) < count:
            # Fixed-width numbers may touch, as in 1.0e+00-2.0e+00. One with half an exponent was cut.
            if not (line := self._file.readline()) or (b"." in line and not re.search(rb"(?i)(e[-+]\d\d|\s)$", line)):
                raise self.truncated()
            words += re.findall(rb"[-+]?[\d.]+(?:[eE][-+]?\d+)?|(?i:nan|inf)", line)
        return words


def check_geometry(path: Path) -> tuple[Counts, bool] | None:
    """The counts, and whether the case is binary. None for the rare layouts that are not checked."""
    with path.open("rb") as file:
        start = file.read(400).lower()
        if b"fortran binary" in start or b"begin time step" in start:
            return None
        binary = start.startswith(b"c binary")
        file.seek(80 * binary)
        stream, counts, part = _Stream(file, path, binary), Counts(), 0
        *_, node_ids, element_ids = (stream.line() for _ in range(4))
        has_node_ids, has_element_ids = (bool({"given", "ignore"} & set(line)) for line in (node_ids, element_ids))
        while words := stream.line():
            if words[0] == "extents":
                stream.skip(6)
            elif words[0] == "part":
                part = stream.part_number()
                stream.line()
                counts[part, "coordinates"] = 0
            elif words[0] == "block":
                return None
            elif words[0] == "coordinates":
                counts[part, words[0]] = count = stream.total(1)
                stream.skip(count * (3 + has_node_ids))
            else:
                counts[part, words[0]] = count = stream.total(1)
                stream.skip(count * has_element_ids)
                stream.skip(_node_entries(words[0].removeprefix("g_"), count, stream))
        if not counts or list(counts)[-1][1] == "coordinates":
            raise stream.truncated()
    return counts, binary


def _node_entries(kind: str, count: int, stream: _Stream) -> int:
    if kind in ("nsided", "nfaced"):
        return stream.total(stream.total(count) if kind == "nfaced" else count)
    if not (known := re.fullmatch(r"point|(?:bar|tria|quad|tetra|pyramid|penta|hexa)(\d+)", kind)):
        raise stream.truncated()
    return count * int(known[1] or 1)


def check_variable(path: Path, components: int, counts: Counts, binary: bool) -> None:
    with path.open("rb") as file:
        stream, part, complete = _Stream(file, path, binary), 0, False
        stream.line()
        while words := stream.line():
            if complete := words[0] != "part":
                if (part, words[0]) not in counts:
                    raise stream.truncated()
                if "partial" in words:
                    return
                stream.skip(counts[part, words[0]] * components + ("undef" in words))
            else:
                part = stream.part_number()
        if not complete and any(count for (number, _), count in counts.items() if part in (0, number)):
            raise stream.truncated()
