"""The scores that every model gets."""

import numpy as np

from hpst_desktop.data.arrays import Array
from hpst_desktop.learning.surrogate import Surrogate

DIVERGENCE_GRID = (100, 50)


def accuracy(predicted: Array, truth: Array) -> dict[str, float]:
    """R² is the mean over the components that vary. MAE and RMSE pool all components, in velocity units."""
    miss, variance = predicted - truth, truth.var(axis=0)
    varies = variance > 1e-12 * np.mean(truth**2)
    shares = np.mean(miss**2, axis=0)[varies] / variance[varies]
    return {
        "r2": float(1 - shares.mean()) if varies.any() else np.nan,
        "mae": float(np.abs(miss).mean()),
        "rmse": float(np.sqrt(np.mean(miss**2))),
    }


def divergence_probes(inputs: Array, dimension: int) -> tuple[Array, Array]:
    """The nodes of a 100 x 50 grid that lie among the samples, and a finite-difference step for each.

    The grid spans the first two axes, at the median of any other input. The step is a quarter of the local
    sample spacing: a vanishing one would score a piecewise constant model such as k-NN as divergence-free.
    """
    from scipy.spatial import KDTree

    lines = [np.linspace(x.min(), x.max(), count) for x, count in zip(inputs.T, DIVERGENCE_GRID, strict=False)]
    middle = [np.quantile(x, [0.5], method="lower") for x in inputs.T[2:]]
    nodes = np.column_stack([x.ravel() for x in np.meshgrid(*lines, *middle)])
    places = np.unique(inputs[:, :dimension], axis=0)
    tree = KDTree(places)
    distance, nearest = tree.query(nodes[:, :dimension])
    around = tree.query(places[nearest], range(2, min(10, len(places)) + 1))[0]
    among = distance <= around[:, -1]
    return nodes[among], around[among, : 2 * dimension].mean(axis=1) / 4


def mean_absolute_divergence(surrogate: Surrogate, nodes: Array, steps: Array) -> float:
    """By central differences, in the flow's physical units."""
    if not len(nodes):
        return np.nan
    space, dimension = surrogate.space, surrogate.space.frame.dimension
    shifts = np.eye(nodes.shape[1])[:dimension, None] * steps[:, None]
    probes = np.stack([nodes + shifts, nodes - shifts])
    velocity = surrogate.evaluate(probes.reshape(-1, nodes.shape[1]), details=False)["velocity"][:, :dimension]
    ahead, behind = velocity.reshape(2, dimension, len(nodes), dimension)
    divergence = np.einsum("ini->n", ahead - behind) / (2 * steps * space.length)
    return float(np.abs(divergence).mean())
