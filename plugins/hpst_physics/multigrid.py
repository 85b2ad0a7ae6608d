"""An approximate inverse of a graph's Laplacian at a linear cost, by smoothed aggregation."""

from collections.abc import Callable

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

from hpst_desktop.plugin import Array

_COARSEST = 2_000  # unknowns
_STRONG = 0.25  # of a node's largest coupling; so thin cells are gathered only across their thickness


def factored(matrix: sparse.csr_array) -> Callable[[Array], Array]:
    """The exact inverse of a positive definite matrix."""
    return splu(matrix.tocsc(), "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True}).solve


def v_cycle(matrix: sparse.csr_array, spreads: list[sparse.csr_array], level: int = 0) -> Callable[[Array], Array]:
    """It is symmetric and positive definite, as conjugate gradients need.

    `spreads` keeps each level's prolongation, which costs the most, for later matrices of the same graph.
    """
    if matrix.shape[0] <= _COARSEST:
        return factored(matrix)
    if level == len(spreads):
        spreads.append(_prolongation(matrix))
    spread, gather = spreads[level], spreads[level].T.tocsr()
    coarse, damping = v_cycle(gather @ matrix @ spread, spreads, level + 1), 1.6 / abs(matrix).sum(axis=1)

    def cycle(sources: Array) -> Array:
        values = damping * sources
        values += spread @ coarse(gather @ (sources - matrix @ values))
        return values + damping * (sources - matrix @ values)

    return cycle


def _prolongation(matrix: sparse.csr_array) -> sparse.csr_array:
    """From each aggregate to its members, and then averaged once with their strong neighbours."""
    count = matrix.shape[0]
    rows = np.repeat(np.arange(count, dtype=matrix.indices.dtype), np.diff(matrix.indptr))
    couplings = np.where(rows == matrix.indices, 0, np.abs(matrix.data))
    kept = couplings > _STRONG * np.maximum.reduceat(couplings, matrix.indptr[:-1])[rows]
    strong = sparse.csr_array((couplings[kept], (rows[kept], matrix.indices[kept])), matrix.shape)
    labels = _aggregates((strong + strong.T + sparse.eye_array(count)).tocsr())
    totals = strong.sum(axis=1)
    linked = np.flatnonzero(totals)  # a node on its own needs no coarse level
    columns = np.unique(labels[linked], return_inverse=True)[1]
    places = linked.astype(rows.dtype), columns.astype(rows.dtype)
    members = sparse.csr_array((np.ones(len(linked)), places), (count, columns.max(initial=-1) + 1))
    return (members + 2 * sparse.diags_array(1 / totals.clip(min=1e-300)) @ (strong @ members)) / 3


def _aggregates(graph: sparse.csr_array) -> Array:
    """A label for each node: that of a root within two links. Roots lie at least three apart (Luby's method)."""

    def highest_around(values: Array) -> Array:
        return np.maximum.reduceat(values[graph.indices], graph.indptr[:-1])

    ranks = 1 + np.random.default_rng(0).permutation(graph.shape[0]).astype(np.int32)
    labels = np.zeros_like(ranks)
    while ranks.any():
        labels += ranks * (ranks == highest_around(highest_around(ranks)))
        ranks[highest_around(highest_around(labels)) > 0] = 0
    for _ in range(2):
        labels = np.where(labels > 0, labels, highest_around(labels))
    return labels
