"""What the compiled loops share: how they are built, and arithmetic on three-vectors held as tuples."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys
from numpy.typing import ArrayLike, DTypeLike

from hpst_desktop.data.arrays import Array, read_only

F = TypeVar("F", bound=Callable[..., Any])
Vector = tuple[float, float, float]


class _Cache(FunctionCache):
    """numba's own first imports its whole compiler, which takes longer than a small analysis, and 70 MB."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        rtsys.initialize(context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)


def kernel(function: F, **options: bool) -> F:
    """Compile on first use, and keep the machine code for later runs."""
    reordering = {"reassoc", "contract"}  # lets sums use vector instructions, and leaves NaN and infinity as they are
    compiled = numba.njit(nogil=True, error_model="numpy", fastmath=reordering, **options)(function)
    with suppress(RuntimeError):  # neither the package's folder nor the user's can be written
        compiled._cache = _Cache(function)
    return cast(F, compiled)


def lean(function: F) -> F:
    """A kernel that makes no array, and so need not count references, which can cost more than its arithmetic."""
    return kernel(function, _nrt=False)


def inlined(function: F) -> F:
    """A lean kernel that becomes part of the loop that calls it."""
    return kernel(function, _nrt=False, forceinline=True)


def given(values: ArrayLike, dtype: DTypeLike = float) -> Array:
    """An input in the one layout that kernels are compiled for. Any other would be compiled anew."""
    return read_only(np.ascontiguousarray(values, dtype))


@inlined
def unsigned(index: int) -> np.uint64:
    """An index that needs no test for counting from the end."""
    return np.uint64(index)


@inlined
def row(table: Array, index: int) -> Vector:
    i = unsigned(index)
    return table[i, 0], table[i, 1], table[i, 2] if table.shape[1] > 2 else 0.0


@inlined
def put(table: Array, index: int, a: Vector) -> None:
    table[index, 0], table[index, 1] = a[0], a[1]
    if table.shape[1] > 2:
        table[index, 2] = a[2]


@inlined
def plus(a: Vector, factor: float, b: Vector) -> Vector:
    return a[0] + factor * b[0], a[1] + factor * b[1], a[2] + factor * b[2]


@inlined
def minus(a: Vector, b: Vector) -> Vector:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@inlined
def times(factor: float, a: Vector) -> Vector:
    return factor * a[0], factor * a[1], factor * a[2]


@inlined
def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@inlined
def cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]
