"""The array type used throughout, and the means to share one safely."""

from typing import Any

import numpy as np
import numpy.typing as npt

Array = npt.NDArray[Any]


def read_only(values: npt.ArrayLike) -> Array:
    """A view that cannot be written to."""
    view = np.asarray(values).view()
    view.flags.writeable = False
    return view


def three_wide(values: Array) -> Array:
    """Vectors of shape (N, 3), with zeros for the components that are absent."""
    return values if values.shape[1] == 3 else np.pad(values, ((0, 0), (0, 3 - values.shape[1])))


def floating(values: npt.ArrayLike) -> Array:
    """Single and double precision as they are, and anything else as double."""
    array = np.asarray(values)
    return array if array.dtype in (np.float32, np.float64) else array.astype(np.float64)


def side_by_side(columns: list[Array]) -> Array:
    """Columns as one (N, k) array. Each stays contiguous, which makes this a plain memory copy."""
    return np.stack(columns).T
