"""The gradient of sample values, by a quadratic fit over the smallest neighbourhood that determines one."""

import numpy as np
from scipy import sparse

from hpst_desktop.data.arrays import Array
from hpst_desktop.data.flow import Flow
from hpst_desktop.derivatives.neighbours import neighbourhoods
from hpst_desktop.derivatives.stencils import gradient_weights

_BATCH = 4096

Stencils = list[tuple[Array, sparse.csr_array]]
"""Batches of M samples, each with the (M * dimension, N) matrix that maps values to their gradients."""


def gradient(flow: Flow, values: Array) -> Array:
    columns = values.reshape(len(flow), -1).astype(float)
    usable = flow.valid & np.isfinite(columns).all(axis=1)
    found = np.full((len(flow), flow.dimension, columns.shape[1]), np.nan)
    if usable.any():
        columns -= columns[usable].mean(axis=0)  # a large offset, as in absolute pressure, would cost digits
        for samples, matrix in _cached_stencils(flow, usable):
            found[samples] = (matrix @ columns).reshape(len(samples), flow.dimension, -1)
    return found[:, :, 0] if values.ndim == 1 else found.mT


def _cached_stencils(flow: Flow, usable: Array) -> Stencils:
    key = (flow.location, flow.units.length_scale, np.packbits(usable).tobytes())
    cached_key, stencils = flow.mesh.cache.get("stencils", (None, None))
    if cached_key != key:
        stencils = _stencils(flow, usable)
        flow.mesh.cache["stencils"] = key, stencils
    return stencils


def _stencils(flow: Flow, usable: Array) -> Stencils:
    coordinates, stencils = flow.coordinates, []
    rings = neighbourhoods(flow, usable)
    attempts = [(ring, 2) for ring in rings]
    # Cells vouch that a stencil spans the space. In a bare cloud, one with no quadratic lies along a curve.
    if flow.mesh.connected.cells is not None:
        attempts += [(ring, 1) for ring in rings[:2]]
    pending = np.flatnonzero(usable)
    for ring, degree in attempts:
        left = [pending[:0]]
        for start in range(0, len(pending), _BATCH):
            samples = pending[start : start + _BATCH]
            neighbours = ring(samples)
            weights, posed = gradient_weights(coordinates[neighbours] - coordinates[samples, None], degree)
            if posed.any():
                stencils.append((samples[posed], _matrix(samples[posed], neighbours[posed], weights[posed], len(flow))))
            left.append(samples[~posed])
        pending = np.concatenate(left)
    return stencils


def _matrix(samples: Array, neighbours: Array, weights: Array, count: int) -> sparse.csr_array:
    entries = np.concatenate([weights, -weights.sum(axis=2, keepdims=True)], axis=2)
    columns = np.broadcast_to(np.column_stack([neighbours, samples]).astype(np.int32)[:, None], entries.shape)
    starts = np.arange(0, entries.size + 1, entries.shape[2], dtype=np.int32)
    return sparse.csr_array((entries.ravel(), columns.ravel(), starts), (len(starts) - 1, count))
