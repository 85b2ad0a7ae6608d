"""Baselines over many cases: take the nearest one, or interpolate between them over the parameters."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
from scipy.interpolate import RBFInterpolator
from scipy.spatial import KDTree

from hpst_desktop.plugin import Array, Case, DesignPredictor, Shape

_MOST_VALUES = 50_000_000  # that are kept of all cases together


def fit(cases: Sequence[Case]) -> dict[str, Array]:
    kept, parameters = [], []
    for case in cases:
        rows = np.hstack([case.shape.points, case.values])[case.valid]
        kept.append(rows[:: 1 + rows.size * len(cases) // _MOST_VALUES])
        parameters.append(case.parameters)
    ends = np.cumsum(list(map(len, kept)))
    return {"rows": np.concatenate(kept), "ends": ends, "parameters": np.array(parameters)}


def restore_nearest(arrays: Mapping[str, Array]) -> DesignPredictor:
    known = arrays["parameters"]
    return _mixing(arrays, lambda x: np.arange(len(known)) == np.linalg.norm(known - x, axis=1).argmin())


def restore_interpolation(arrays: Mapping[str, Array]) -> DesignPredictor:
    known = arrays["parameters"]
    if not known.size:
        return _mixing(arrays, lambda _: np.full(len(known), 1 / len(known)))
    # Too few cases to span the parameters cannot carry the cubic kernel's linear part.
    spanning = np.linalg.matrix_rank(known - known.mean(axis=0)) == known.shape[1]
    shares = RBFInterpolator(known, np.eye(len(known)), kernel="cubic" if spanning else "linear", smoothing=1e-9)
    return _mixing(arrays, lambda x: shares(x[None])[0])


def _mixing(arrays: Mapping[str, Array], shares_of: Callable[[Array], Array]) -> DesignPredictor:
    cases = np.split(arrays["rows"], arrays["ends"][:-1])

    def predict(shape: Shape, parameters: Array) -> Array:
        shared = zip(shares_of(parameters), cases, strict=True)
        return np.asarray(sum(share * _moved(rows, shape.points) for share, rows in shared if share))

    return predict


def _moved(rows: Array, points: Array) -> Array:
    """A case's values at other points, by inverse squared distance."""
    dimension = points.shape[1]
    distances, nearest = KDTree(rows[:, :dimension]).query(points, range(1, min(2 * dimension, len(rows)) + 1))
    weights = 1 / (distances**2 + 1e-30)
    return np.einsum("nk,nkc->nc", weights / weights.sum(axis=1, keepdims=True), rows[nearest, dimension:])
