"""Cut a mesh down to what the gradient at some of its samples depends on."""

from functools import partial

import numpy as np

from hpst_desktop.data.arrays import Array
from hpst_desktop.data.chunks import in_chunks
from hpst_desktop.data.flow import Flow
from hpst_desktop.data.joining import with_cells_only
from hpst_desktop.derivatives.compiled import given, lean, unsigned

_LAYERS = 2  # of cells. A stencil reaches further only where these determine no fit.


def around(flow: Flow, samples: Array) -> tuple[Flow, Array]:
    """The part of a flow that lies around the samples, and the row that each of its own has in the whole."""
    cells = flow.mesh.cells
    if cells is None or not samples.size:
        return flow, np.arange(len(flow))
    lists = given(cells.corners.offsets, np.int64), given(cells.corners.indices, np.int64)
    kept, points = np.zeros(len(cells), bool), np.zeros(len(flow.mesh.points), bool)
    (kept if flow.location == "cells" else points)[samples] = True
    for _ in range(_LAYERS + (flow.location == "cells")):
        in_chunks(partial(_spread, *lists, points.copy(), kept, points), len(cells))
    part = with_cells_only(flow, kept)
    return part, np.flatnonzero(kept if flow.location == "cells" else points)


@lean
def _spread(offsets: Array, corners: Array, before: Array, kept: Array, after: Array, cells: slice) -> None:
    """Keep the cells that touch a marked point, and mark the points of all kept cells."""
    for cell in range(cells.start, cells.stop):
        touches = kept[cell]
        for k in range(offsets[cell], offsets[cell + 1]):
            touches |= before[unsigned(corners[unsigned(k)])]
        if touches:
            kept[cell] = True
            for k in range(offsets[cell], offsets[cell + 1]):
                after[corners[k]] = True
