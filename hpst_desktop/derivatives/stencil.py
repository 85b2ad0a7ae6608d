"""Weights that turn differences from neighbours into gradients."""

from typing import NamedTuple

import numpy as np

from hpst_desktop.data.arrays import Array
from hpst_desktop.derivatives.compiled import lean, plus, put, row, unsigned


class Stencils(NamedTuple):
    """The gradient at `samples[m]` is the sum over k of `weights[m, k] * (f[neighbours[m, k]] - f[samples[m]])`."""

    samples: Array
    neighbours: Array
    weights: Array

    @classmethod
    def room_for(cls, count: int, width: int, dimension: int) -> "Stencils":
        """Room that stays untouched takes no memory."""
        return cls(np.empty(count, np.int64), np.empty((count, width), np.int32), np.empty((count, width, dimension)))

    def first(self, count: int) -> "Stencils":
        return Stencils(*(part[:count] for part in self))


@lean
def apply(samples: Array, neighbours: Array, weights: Array, values: Array, gradient: Array) -> None:
    """Fill rows of `gradient`, shape (N, components, dimension), from values of shape (N, components)."""
    last = values.shape[1] - 1
    for m, i in enumerate(samples):
        own, found = weights[m], gradient[i]
        for a in range(0, last + 1, 3):  # three components share each pass over the weights
            b, c = min(a + 1, last), min(a + 2, last)
            p = q = r = (0.0, 0.0, 0.0)
            for k in range(neighbours.shape[1]):
                j, weight = unsigned(neighbours[m, k]), row(own, k)
                p = plus(p, values[j, a] - values[i, a], weight)
                q = plus(q, values[j, b] - values[i, b], weight)
                r = plus(r, values[j, c] - values[i, c], weight)
            put(found, a, p)
            put(found, b, q)
            put(found, c, r)
