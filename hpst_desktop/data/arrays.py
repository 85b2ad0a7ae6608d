"""The array type used throughout, and the means to share one safely."""

from collections.abc import Mapping
from functools import lru_cache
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


@lru_cache(maxsize=4)
def some_rows(count: int, most: int = 50_000) -> Array | slice:
    """All of a few rows, and of many a random choice, since a stride can fall in step with a grid."""
    return slice(None) if count <= most else read_only(np.sort(np.random.default_rng(0).integers(count, size=most)))


def lengths(vectors: Array) -> Array:
    squares = np.einsum("ni,ni->n", vectors, vectors, dtype=float, order="F")  # that order loops over the long axis
    return np.sqrt(squares, out=squares)


def floating(values: npt.ArrayLike) -> Array:
    """Single and double precision as they are, and anything else as double."""
    array = np.asarray(values)
    return array if array.dtype in (np.float32, np.float64) else array.astype(np.float64)


def side_by_side(columns: Mapping[int, Array], width: int) -> Array:
    """Columns, by their place, as one (N, width) array with zeros elsewhere.

    Neighbouring columns of one table become a view of it, which spares a tenth of the time to read it.
    """
    first = next(iter(columns.values()))
    shifts = [x.ctypes.data - first.ctypes.data if x.base is first.base else None for x in columns.values()]
    in_order = list(columns) == list(range(width)) and shifts == [place * first.nbytes for place in columns]
    if in_order and first.base is not None and all(x.strides == (first.itemsize,) for x in columns.values()):
        return np.lib.stride_tricks.as_strided(first, (len(first), width), (first.itemsize, first.nbytes))
    joined = np.zeros((width, len(first)), np.result_type(*columns.values()))
    for place, values in columns.items():
        joined[place] = values
    return joined.T


def all_finite(values: Array) -> bool:
    """By their sum, in one pass. It may also say no to values so huge that this overflows."""
    return bool(np.isfinite(np.einsum(values, range(values.ndim), [])))
