"""The boundary zones of a legacy Fluent case. For these, VTK's reader returns the cells beside them."""

import re
from collections.abc import Iterator

import numpy as np

from hpst_desktop.plugin import Cells, IndexLists

_ZONE = re.compile(rb"\((?:39|45) \((\d+) (\S+) ([^\s)]+)")
_FACES = re.compile(rb"\(([23]0)?13 ?\(([\da-f]+) ([\da-f]+) ([\da-f]+) [\da-f]+ ([\da-f]+)\)\s*\(")
_ANY_SIZE = (0, 5)  # mixed and polygonal zones, where each face begins with its size


def boundary_zones(case: bytes) -> Iterator[tuple[str, Cells]]:
    names = {
        int(zone): name.decode(errors="replace") for zone, kind, name in _ZONE.findall(case) if kind != b"interior"
    }
    for section in _FACES.finditer(case):
        zone, first, last, size = (int(number, 16) for number in section.groups()[1:])
        if zone in names:
            if section[1]:
                end = case.index(b"End of Binary Section", section.end())
                numbers = np.frombuffer(case, "<i4", (end - section.end()) // 4, section.end()).tolist()
            else:
                numbers = [int(word, 16) for word in case[section.end() : case.index(b")", section.end())].split()]
            yield names[zone], Cells.of_faces(_corners(numbers, last - first + 1, size))


def _corners(numbers: list[int], count: int, size: int) -> IndexLists:
    """Each face lists its nodes, from 1, and then the cells on its two sides."""
    offsets, corners, position = [0], [], 0
    for _ in range(count):
        length, position = (numbers[position], position + 1) if size in _ANY_SIZE else (size, position)
        corners += numbers[position : position + length]
        offsets.append(len(corners))
        position += length + 2
    return IndexLists(np.array(offsets), np.array(corners) - 1)
