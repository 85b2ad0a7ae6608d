"""Who is near whom: through the mesh where there is one, so that stencils never cross a body."""

from collections.abc import Callable

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree

from hpst_desktop.data.arrays import Array
from hpst_desktop.data.flow import Flow
from hpst_desktop.data.mesh import Cells

Neighbourhood = Callable[[Array], Array]
"""Maps M sample indices to their (M, K) neighbours. Short rows are padded with the sample itself."""


def neighbourhoods(flow: Flow, usable: Array) -> list[Neighbourhood]:
    """Ever wider neighbourhoods among the usable samples."""
    cells = flow.mesh.connected.cells
    if cells is None or (flow.dimension == 3 and flow.location == "cells" and cells.corners.sizes.max() == 1):
        return _nearest(flow.coordinates, usable)
    touches = sparse.diags_array(usable.astype(np.float32)) @ _incidence(flow, cells)
    touched_by = touches.T.tocsr()

    def ring(depth: int) -> Neighbourhood:
        def neighbours(samples: Array) -> Array:
            reached = touches[samples] @ touched_by
            for _ in range(depth - 1):
                reached = (reached @ touches) @ touched_by
            return _padded(reached, samples)

        return neighbours

    return [ring(depth) for depth in (1, 2, 3)]


def _incidence(flow: Flow, cells: Cells) -> sparse.csr_array:
    """Samples by the things that they share with their neighbours: points for cells, and cells for points."""
    # Zones repeat the points on their interfaces, so coincident points count as one.
    points = flow.mesh.points
    order = np.lexsort(points.T)
    place = np.empty(len(points), np.intp)
    place[order] = np.append(0, np.any(np.diff(points[order], axis=0) != 0, axis=1).cumsum())
    corners = cells.corners
    ones = np.ones(len(corners.indices), np.float32)
    cell_places = sparse.csr_array((ones, place[corners.indices], corners.offsets.copy()), (len(cells), len(points)))
    return cell_places if flow.location == "cells" else cell_places.T.tocsr()[place]


def _padded(reached: sparse.csr_array, samples: Array) -> Array:
    counts = np.diff(reached.indptr)
    table = np.repeat(samples[:, None], max(counts.max(), 1), axis=1)
    table[np.arange(table.shape[1]) < counts[:, None]] = reached.indices
    return table


def _nearest(coordinates: Array, usable: Array) -> list[Neighbourhood]:
    candidates = np.flatnonzero(usable)
    tree = KDTree(coordinates[candidates], balanced_tree=False)

    def nearest(count: int) -> Neighbourhood:
        ranks = range(1, min(count, len(candidates)) + 1)
        return lambda samples: candidates[tree.query(coordinates[samples], ranks, workers=-1)[1]]

    # Points taken from a stretched mesh have their nearest neighbours all on one line, hence the wide ones.
    return [nearest(count) for count in ((13, 40, 160) if coordinates.shape[1] == 2 else (27, 80, 240))]
