"""The samples within a few links of each sample."""

import numpy as np

from hpst_desktop.data.arrays import Array
from hpst_desktop.derivatives.compiled import kernel, row, unsigned
from hpst_desktop.derivatives.graph import Graph

_MOST = 160  # neighbours of one sample


def rings(
    coordinates: Array, graph: Graph, usable: Array, samples: Array, fewest: Array, deepest: int
) -> tuple[Array, Array]:
    """Offsets into a list of neighbours: the first whole rings that hold each sample's `fewest`, or else none."""
    offsets, found = np.zeros(len(samples) + 1, np.int64), np.empty(_MOST * len(samples), np.int32)
    _gather(coordinates, graph.offsets, graph.neighbours, usable, samples, fewest, deepest, offsets, found)
    return offsets, found


@kernel
def _gather(
    x: Array,
    starts: Array,
    linked: Array,
    usable: Array,
    samples: Array,
    fewest: Array,
    deepest: int,
    offsets: Array,
    found: Array,
) -> None:
    reached, free = np.empty(4 * _MOST, np.uint32), usable.copy()
    for m, i in enumerate(samples):
        reached[0], free[i], here = i, False, row(x, i)
        inner, outer, count = 0, 1, 0
        for _ in range(deepest):
            ring = outer
            for r in range(inner, ring):
                for k in range(starts[reached[r]], starts[reached[r] + 1]):
                    if linked[unsigned(k)] >= 0 and outer < len(reached):
                        j = unsigned(linked[unsigned(k)])
                        # No branch, which would be mispredicted: a sample that is not free is overwritten.
                        reached[outer], outer, free[j] = j, outer + free[j], False
            for r in range(ring, outer):
                if count < _MOST and row(x, reached[r]) != here:
                    found[offsets[m] + count], count = reached[r], count + 1
            inner = ring
            if count >= fewest[m]:
                break
        offsets[m + 1] = offsets[m] + (count if count >= fewest[m] else 0)
        for r in range(outer):
            free[reached[r]] = True
