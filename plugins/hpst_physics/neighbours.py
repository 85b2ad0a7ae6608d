"""Averages over each sample's neighbours."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from hpst_desktop.plugin import Array, Flow
from hpst_physics.sampling import size_of, weights_of


def adjacency(flow: Flow) -> sparse.csr_array:
    """Ones for each pair of neighbours, both ways."""

    def make() -> sparse.csr_array:
        one_way = sparse.coo_array((np.ones(len(flow.links)), tuple(flow.links.T)), (len(flow), len(flow)))
        return (one_way + one_way.T).tocsr()

    return flow.derived("adjacency", make, flow.links)


def blurred(flow: Flow, values: Array, sweeps: int) -> Array:
    """Values averaged with their neighbours', several times over. Those that are not finite stay out, and stay NaN."""
    if not sweeps:
        return values
    columns = values.reshape(len(flow), -1)
    weights = np.where(np.isfinite(columns).all(axis=1), weights_of(flow), 0)
    around = (adjacency(flow) + sparse.eye_array(len(flow), format="csr")).tocsr()
    around.data = weights[around.indices] / np.repeat((around @ weights).clip(min=1e-300), np.diff(around.indptr))
    result = np.nan_to_num(columns)
    for _ in range(sweeps):
        result = around @ result
    return np.where(weights[:, None] > 0, result, columns).reshape(values.shape)


def filled(around: sparse.csr_array, values: Array, reach: int) -> Array:
    """The (N, components) values, whose NaN rows within `reach` links of known ones are their neighbours' mean."""
    given = known = np.isfinite(size_of(values))
    if given.all():
        return values
    result = np.where(known[:, None], values, 0.0)
    for sweep in range(4 * reach):
        counts = around @ known.astype(float)
        known = known | (counts > 0) if sweep < reach else known
        gaps = known & ~given
        result[gaps] = around[gaps] @ result / counts[gaps, None]
    return np.where(known[:, None], result, np.nan)


def without_gaps(flow: Flow, reach: int) -> Flow:
    """The flow with its missing vectors filled, but not those of a body."""
    everywhere = replace(flow, velocity=None)
    if np.array_equal(everywhere.valid, flow.valid):
        return flow
    velocity = np.where(flow.valid[:, None], flow.require("velocity"), np.nan)
    return replace(flow, velocity=filled(adjacency(everywhere), velocity, reach))
