"""Averages over a flow's samples."""

import numpy as np

from hpst_desktop.plugin import Array, Flow, InputError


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
    axes = list(range(values.ndim))
    return np.sqrt(np.einsum(values, axes, values, axes, [0], dtype=float, order="F"))  # which loops over the samples


def mean_of(values: Array, weights: Array) -> float:
    """The weighted mean of the finite values; NaN if there are none."""
    if np.isfinite(total := np.einsum("n,n", values, weights, dtype=float)) and weights.any():
        return float(total / weights.sum())
    known = np.isfinite(values) & (weights > 0)
    return float(np.average(values[known], weights=weights[known])) if known.any() else np.nan


def rms_of(values: Array, weights: Array) -> float:
    return float(np.sqrt(mean_of(size_of(values) ** 2, weights)))


def ratio(part: float, whole: float) -> float:
    return float(part / whole) if whole else np.nan
