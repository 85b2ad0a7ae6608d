"""Weighted least-squares fits over rings of neighbours, for samples that lie on no mesh lines.

The fit is made in axes that make the stencil round, so a cell stretched 1000:1 is as well conditioned as a square
one. The weights fall with the true distance, so the close neighbours across a boundary layer decide the slope there.
"""

import math
from collections.abc import Iterator

import numpy as np

from hpst_desktop.data.arrays import Array
from hpst_desktop.derivatives.batched import cholesky, inner, product, substitute
from hpst_desktop.derivatives.compiled import given, kernel, lean, unsigned
from hpst_desktop.derivatives.graph import Graph
from hpst_desktop.derivatives.rings import rings
from hpst_desktop.derivatives.stencil import Stencils

_FEWEST = {(2, 1): 2, (2, 2): 7, (2, 3): 16, (3, 1): 3, (3, 2): 14}  # neighbours, by dimension and degree
_DEEPEST = 5  # rings
_FLATTEST = 1e-13  # variance across a stencil over that along it, below which it spans no space
_LEAST_PIVOT = 1e-3
_LARGEST_GAIN = 30.0  # of the noise variance, in a stencil of unit size
_BATCH = 96


def fitted(coordinates: Array, graph: Graph, usable: Array, samples: Array, *, degree: int) -> Iterator[Stencils]:
    """Each sample takes the fewest rings that determine a polynomial of the degree, which in 3D is at most 2."""
    dimension = coordinates.shape[1]
    fewest = np.full(len(samples), _FEWEST[dimension, degree])
    while len(samples):
        offsets, near = rings(coordinates, graph, usable, samples, fewest, _DEEPEST if degree > 1 else 2)
        counts, failed = np.diff(offsets), np.zeros(len(samples), bool)
        for count in np.unique(counts[counts > 0]).tolist():
            rows = np.flatnonzero(counts == count)
            room = Stencils.room_for(len(rows), count, dimension)
            yield room.first(_fit_all(coordinates, samples, offsets, near, rows, degree, failed, *room))
        samples, fewest = given(samples[failed], np.int64), counts[failed] + 1


@kernel
def _fit_all(
    x: Array,
    samples: Array,
    offsets: Array,
    near: Array,
    rows: Array,
    degree: int,
    failed: Array,
    owners: Array,
    neighbours: Array,
    weights: Array,
) -> int:
    """Fit the rows, which all have as many neighbours, and count the stencils found."""
    (_, count, dimension), batch, kept = weights.shape, min(_BATCH, len(rows)), 0
    terms, solved = np.empty((9, count, batch)), np.empty((dimension, count, batch))
    for first in range(0, len(rows), batch):
        members = rows[first : first + batch]
        for n in range(batch):
            m = members[min(n, len(members) - 1)]
            for k, j in enumerate(near[offsets[m] : offsets[m + 1]]):
                for a in range(dimension):
                    terms[a, k, n] = x[unsigned(j), a] - x[samples[m], a]
        good = _fit(degree, terms, solved)
        for n, m in enumerate(members):
            failed[m], owners[kept] = not good[n], samples[m]
            for k, j in enumerate(near[offsets[m] : offsets[m + 1]]):
                neighbours[kept, k] = j
                for a in range(dimension):
                    weights[kept, k, a] = solved[a, k, n]
            kept += good[n]
    return kept


@kernel
def _fit(degree: int, terms: Array, solved: Array) -> Array:
    """From offsets in the first rows of `terms` to gradient weights in `solved`. False where they determine none."""
    dimension, count, batch = solved.shape
    good, normal, rounding = np.ones(batch, np.bool_), np.empty((9, 9, batch)), np.empty((3, 3, batch))
    factors = np.full((count, batch), 1 / count)
    total = _gram(terms, factors, dimension, rounding)
    cholesky(rounding, dimension, _FLATTEST * total, good)
    lightest = _weigh(degree, terms[:dimension], rounding, total, factors)
    if degree == 1:  # the neighbours must lie in several directions, and not merely along a curve
        cholesky(normal, dimension, 1e-2 * _gram(terms, factors, dimension, normal), good)
    substitute(rounding, dimension, terms, False)
    size = _monomials(dimension, degree, terms)
    _gram(terms, factors, size, normal)
    cholesky(normal, size, _LEAST_PIVOT * lightest, good)

    inverse, gain = np.zeros((size, dimension, batch)), np.zeros(batch)  # only its columns for the slopes
    for a in range(dimension):
        inverse[a, a] = 1.0
    substitute(normal, size, inverse, False)
    substitute(normal, size, inverse, True)
    solved[:] = 0.0
    for k in range(count):
        for a in range(dimension):
            for b in range(size):
                for n in range(batch):
                    solved[a, k, n] += inverse[b, a, n] * terms[b, k, n]
        for n in range(batch):
            terms[0, k, n] = math.sqrt(lightest[n] / factors[k, n])
        for a in range(dimension):
            for n in range(batch):
                solved[a, k, n] *= factors[k, n]
                gain[n] += solved[a, k, n] ** 2 * terms[0, k, n]
    substitute(rounding, dimension, solved, True)
    return good & (gain < _LARGEST_GAIN)


@kernel
def _weigh(degree: int, offsets: Array, rounding: Array, total: Array, factors: Array) -> Array:
    """Fill `factors` with 1 / distance^4, and give the lightest.

    They ease off towards the very near, so that the normal matrix keeps its digits.
    """
    dimension, count, batch = offsets.shape
    thinnest, lightest, easing = total.copy(), np.full(batch, np.inf), 0.02 if degree > 1 else 1e3
    for a in range(dimension):
        for n in range(batch):
            thinnest[n] = min(thinnest[n], 1 / rounding[a, a, n] ** 2)
    for k in range(count):
        for n in range(batch):
            factors[k, n] = 0.3 * thinnest[n]  # two samples that nearly coincide must not decide the slope alone
        for a in range(dimension):
            for n in range(batch):
                factors[k, n] += offsets[a, k, n] ** 2
        for n in range(batch):
            square = factors[k, n] / total[n]
            factors[k, n] = 1 / ((square + 1e-6) * (square + easing))
            lightest[n] = min(lightest[n], factors[k, n])
    return lightest


@lean
def _monomials(dimension: int, degree: int, terms: Array) -> int:
    """Add the higher terms to the linear ones, and count them all."""
    size = dimension
    for a in range(dimension if degree > 1 else 0):
        for b in range(a + 1):
            product(terms[a], terms[b], terms[size])
            size += 1
    for a in range(4 if degree == 3 else 0):  # x^3, x^2 y, x y^2 and y^3
        product(terms[2 + a // 2 * 2], terms[a % 2], terms[size])
        size += 1
    return size


@kernel
def _gram(terms: Array, factors: Array, size: int, matrix: Array) -> Array:
    """Fill the lower triangle of the weighted normal matrix, and give its trace."""
    weighted, trace = np.empty_like(factors), np.zeros(factors.shape[1])
    for a in range(size):
        product(terms[a], factors, weighted)
        for b in range(a + 1):
            inner(weighted, terms[b], matrix[a, b])
        for n in range(len(trace)):
            trace[n] += matrix[a, a, n]
    return trace
