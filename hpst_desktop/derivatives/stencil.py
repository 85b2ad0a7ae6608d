"""Weights that turn differences from neighbours into gradients."""

from typing import NamedTuple

from hpst_desktop.data.arrays import Array
from hpst_desktop.derivatives.compiled import kernel, plus, put, row


class Stencils(NamedTuple):
    """The gradient at `samples[m]` is the sum of `weights[k] * (f[neighbours[k]] - f[samples[m]])`, over k from
    `offsets[m]` to `offsets[m + 1]`. A sample with no entries has no stencil here."""

    samples: Array
    offsets: Array
    neighbours: Array
    weights: Array

    @property
    def failed(self) -> Array:
        return self.samples[self.offsets[1:] == self.offsets[:-1]]


@kernel
def apply(samples: Array, offsets: Array, neighbours: Array, weights: Array, values: Array, gradient: Array) -> None:
    """Fill rows of `gradient`, shape (N * components, dimension), from values of shape (N, components)."""
    components = values.shape[1]
    for m in range(len(samples)):
        i = samples[m]
        for c in range(components if offsets[m + 1] > offsets[m] else 0):
            total = (0.0, 0.0, 0.0)
            for k in range(offsets[m], offsets[m + 1]):
                total = plus(total, values[neighbours[k], c] - values[i, c], row(weights, k))
            put(gradient, i * components + c, total)
