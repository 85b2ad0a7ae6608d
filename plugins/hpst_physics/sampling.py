"""Averages over a flow's samples, and over their neighbours."""

import math

import numpy as np
from scipy import sparse
from scipy.special import gammaincinv

from hpst_desktop.plugin import Array, Flow, InputError

NOISY = 0.005  # a `noise_share` above that of solvers' results


def require_vectors(flow: Flow) -> None:
    flow.require("velocity")
    if not flow.valid.any():
        raise InputError(f"{flow.origin.source} has no valid vector")


def require_gradient(flow: Flow) -> None:
    require_vectors(flow)
    if np.isnan(flow.velocity_gradient[:, 0, 0]).all():
        raise InputError(f"this needs a velocity gradient, but {' '.join(flow.gradient_notes).rstrip('.')}")


def weights_of(flow: Flow) -> Array:
    """Areas or volumes; on a curve, which has neither, the same for each valid sample."""
    return flow.weights if flow.weights.any() else flow.valid.astype(float)


def size_of(values: Array) -> Array:
    """The length of each sample's vector or tensor, or the absolute value of its scalar."""
    flat = values.reshape(len(values), math.prod(values.shape[1:])).astype(float, copy=False)
    return np.sqrt(np.einsum("ni,ni->n", flat, flat))


def mean_of(values: Array, weights: Array) -> float:
    """The weighted mean of the finite values; NaN if there are none."""
    known = np.isfinite(values) & (weights > 0)
    return float(np.average(values[known], weights=weights[known])) if known.any() else np.nan


def rms_of(values: Array, weights: Array) -> float:
    return float(np.sqrt(mean_of(size_of(values) ** 2, weights)))


def ratio(part: float, whole: float) -> float:
    return float(part / whole) if whole else np.nan


def adjacency(flow: Flow) -> sparse.csr_array:
    """Ones for each pair of neighbours, both ways."""
    one_way = sparse.coo_array((np.ones(len(flow.links)), tuple(flow.links.T)), (len(flow), len(flow)))
    return (one_way + one_way.T).tocsr()


def blurred(flow: Flow, values: Array, sweeps: int) -> Array:
    """Values averaged with their neighbours', several times over. Those that are not finite stay out, and stay NaN."""
    columns = values.reshape(len(flow), -1)
    weights = np.where(np.isfinite(columns).all(axis=1), weights_of(flow), 0)
    around = (adjacency(flow) + sparse.eye_array(len(flow))) * weights
    around = sparse.diags_array(1 / (around @ np.ones(len(flow))).clip(min=1e-300)) @ around
    result = np.nan_to_num(columns)
    for _ in range(sweeps):
        result = around @ result
    return np.where(weights[:, None] > 0, result, columns).reshape(values.shape)


def spread_of(flow: Flow) -> float:
    """The standard deviation in space of a velocity component."""
    return float(np.sqrt(flow.local_velocity[flow.valid].var(axis=0).mean()))


def noise_share(flow: Flow) -> float:
    """The velocity's white noise, over its spread.

    Along a link, the trapezoidal rule on the gradient gives the change of a smooth field to third order, so what it
    misses is noise. Noise is everywhere, and a coarse mesh errs in some places only, hence the low quantile.
    """
    (a, b), velocity = flow.links[:: 1 + len(flow.links) // 100_000].T, flow.local_velocity
    gradient, steps = flow.gradient(), flow.coordinates[b] - flow.coordinates[a]
    misses = size_of(velocity[b] - velocity[a] - np.einsum("eij,ej->ei", gradient[a] + gradient[b], steps) / 2)
    spread, misses = spread_of(flow), misses[np.isfinite(misses)]
    if not len(misses) or spread < 1e-6 * flow.top_speed or not spread:
        return 0.0
    for_unit_noise = np.sqrt(1.25 * 2 * gammaincinv(velocity.shape[1] / 2, 0.2))  # a chi quantile, on central stencils
    return float(np.quantile(misses, 0.2) / for_unit_noise / spread)
