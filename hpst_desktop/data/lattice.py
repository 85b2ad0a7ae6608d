"""Recognise points that fill an axis-aligned grid."""

from dataclasses import dataclass

import numpy as np

from hpst_desktop.data.arrays import Array


@dataclass(frozen=True, eq=False)
class Lattice:
    """Ascending grid lines along x, y and z, and the index of the point at each node, shape (nx, ny, nz)."""

    lines: tuple[Array, ...]
    index: Array

    @property
    def spacing(self) -> tuple[float, ...] | None:
        """The step along each axis, if all are even to within the rounding of a text export."""
        steps = tuple(float(np.ptp(line)) / (len(line) - 1) if len(line) > 1 else 1.0 for line in self.lines)
        drifts = (np.abs((x - x[0]) / h - np.arange(len(x))).max() for x, h in zip(self.lines, steps, strict=True))
        return steps if max(drifts) < 0.01 else None


def find_lattice(points: Array) -> Lattice | None:
    lines: list[Array] = []
    nodes = 1
    for values in points.T:
        lines.append(np.unique(values))
        nodes *= len(lines[-1])
        if nodes > len(points):
            return None
    if nodes != len(points) or sum(len(line) > 1 for line in lines) < 2:
        return None
    index = np.full([len(line) for line in lines], -1)
    index[tuple(map(np.searchsorted, lines, points.T))] = np.arange(nodes)
    return Lattice(tuple(lines), index) if index.min() >= 0 else None
