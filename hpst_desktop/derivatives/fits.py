"""Weighted least-squares fits over rings of neighbours, for samples that lie on no mesh lines.

The fit is made in axes that make the stencil round, so a cell stretched 1000:1 is as well conditioned as a square
one. The weights fall with the true distance, so the close neighbours across a boundary layer decide the slope there.
"""

import math

import numpy as np

from hpst_desktop.data.arrays import Array
from hpst_desktop.derivatives.compiled import dot, kernel, minus, put, row
from hpst_desktop.derivatives.graph import Graph
from hpst_desktop.derivatives.stencil import Stencils

_FEWEST = {(2, 1): 2, (2, 2): 7, (2, 3): 16, (3, 1): 3, (3, 2): 14}  # neighbours, by dimension and degree
_MOST = 160  # neighbours in one stencil
_DEEPEST = 5  # rings
_FLATTEST = 1e-13  # variance across a stencil over that along it, below which it spans no space
_LEAST_PIVOT = 1e-3
_LARGEST_GAIN = 30.0  # of the noise variance, in a stencil of unit size


def fitted(coordinates: Array, graph: Graph, usable: Array, samples: Array, *, degree: int = 2) -> Stencils:
    """Each sample takes the fewest rings that determine a polynomial of the degree, which in 3D is at most 2."""
    dimension = coordinates.shape[1]
    offsets, room = np.zeros(len(samples) + 1, np.int64), _MOST * len(samples)
    neighbours, weights = np.empty(room, np.int32), np.empty((room, dimension))  # untouched room takes no memory
    fewest = _FEWEST[dimension, degree]
    _fit_all(
        coordinates, graph.offsets, graph.neighbours, usable, degree, fewest, samples, offsets, neighbours, weights
    )
    neighbours.resize(offsets[-1], refcheck=False)
    weights.resize((offsets[-1], dimension), refcheck=False)
    return Stencils(samples, offsets, neighbours, weights)


@kernel
def _fit_all(
    x: Array,
    starts: Array,
    linked: Array,
    usable: Array,
    degree: int,
    fewest: int,
    samples: Array,
    offsets: Array,
    neighbours: Array,
    weights: Array,
) -> None:
    reached, seen = np.empty(4 * _MOST, np.int32), np.zeros(len(x), np.bool_)
    terms, factors, normal, rounding = np.empty((9, _MOST)), np.empty(_MOST), np.empty((9, 9)), np.empty((3, 3))
    solved = np.empty((3, _MOST))
    for m in range(len(samples)):
        i, at = samples[m], offsets[m]
        offsets[m + 1], reached[0], seen[i] = at, i, True
        inner, outer, count = 0, 1, 0
        for _ in range(_DEEPEST if degree > 1 else 2):
            ring, before = outer, count
            for r in range(inner, ring):
                for k in range(starts[reached[r]], starts[reached[r] + 1]):
                    j = linked[k]
                    if j >= 0 and usable[j] and not seen[j] and outer < len(reached) and count < _MOST:
                        seen[j], reached[outer], outer = True, j, outer + 1
                        offset = minus(row(x, j), row(x, i))
                        if dot(offset, offset) > 0:
                            neighbours[at + count], count = j, count + 1
            inner = ring
            if count < fewest or count == before:
                continue
            for k in range(count):
                for a in range(x.shape[1]):
                    terms[a, k] = x[neighbours[at + k], a] - x[i, a]
            if _fit(x.shape[1], degree, count, terms, factors, normal, rounding, solved):
                for k in range(count):
                    put(weights, at + k, (solved[0, k], solved[1, k], solved[2, k]))
                offsets[m + 1] = at + count
                break
        for r in range(outer):
            seen[reached[r]] = False


@kernel
def _fit(
    dimension: int, degree: int, count: int, terms: Array, factors: Array, normal: Array, rounding: Array, solved: Array
) -> bool:
    """From offsets in the first rows of `terms` to gradient weights in `solved`. False if they determine none."""
    total = 0.0
    for k in range(count):
        factors[k] = 1 / count
    _gram(terms, factors, dimension, count, rounding)
    for a in range(dimension):
        total += rounding[a, a]
    if not _cholesky(rounding, dimension, _FLATTEST * total):
        return False
    thinnest = total
    for a in range(dimension):
        thinnest = min(thinnest, rounding[a, a] ** 2)
    lightest = np.inf
    for k in range(count):
        square = 0.3 * thinnest  # two samples that nearly coincide must not decide the slope alone
        for a in range(dimension):
            square += terms[a, k] ** 2
        # 1 / distance^4, easing off towards the very near so that the normal matrix keeps its digits.
        factors[k] = 1 / ((square / total + 1e-6) * (square / total + (0.02 if degree > 1 else 1e3)))
        lightest = min(lightest, factors[k])
    if degree == 1 and not _spans(terms, factors, dimension, count, normal):
        return False
    _forward(rounding, dimension, terms, count)
    size = dimension
    for a in range(dimension if degree > 1 else 0):
        for b in range(a + 1):
            for k in range(count):
                terms[size, k] = terms[a, k] * terms[b, k]
            size += 1
    for a in range(4 if degree == 3 else 0):  # x^3, x^2 y, x y^2 and y^3
        for k in range(count):
            terms[size, k] = terms[2 + a // 2 * 2, k] * terms[a % 2, k]
        size += 1
    _gram(terms, factors, size, count, normal)
    if not _cholesky(normal, size, _LEAST_PIVOT * lightest):
        return False
    _forward(normal, size, terms, count)
    _backward(normal, size, terms, count)
    gain = 0.0
    for a in range(dimension):
        for k in range(count):
            solved[a, k] = terms[a, k] * factors[k]
            gain += solved[a, k] ** 2 * math.sqrt(lightest / factors[k])
    _backward(rounding, dimension, solved, count)
    return gain < _LARGEST_GAIN


@kernel
def _spans(terms: Array, factors: Array, dimension: int, count: int, normal: Array) -> bool:
    """Whether the neighbours lie in several directions, and not merely along a curve."""
    _gram(terms, factors, dimension, count, normal)
    total = 0.0
    for a in range(dimension):
        total += normal[a, a]
    return _cholesky(normal, dimension, 1e-2 * total)


@kernel
def _gram(terms: Array, factors: Array, size: int, count: int, matrix: Array) -> None:
    for a in range(size):
        for b in range(a + 1):
            total = 0.0
            for k in range(count):
                total += terms[a, k] * factors[k] * terms[b, k]
            matrix[a, b] = total


@kernel
def _cholesky(matrix: Array, size: int, least_pivot: float) -> bool:
    for a in range(size):
        for b in range(a + 1):
            total = matrix[a, b]
            for c in range(b):
                total -= matrix[a, c] * matrix[b, c]
            if a == b and not total > least_pivot:
                return False
            matrix[a, b] = math.sqrt(total) if a == b else total / matrix[b, b]
    return True


@kernel
def _forward(lower: Array, size: int, columns: Array, count: int) -> None:
    for a in range(size):
        for b in range(a):
            factor = lower[a, b]
            for k in range(count):
                columns[a, k] -= factor * columns[b, k]
        factor = 1 / lower[a, a]
        for k in range(count):
            columns[a, k] *= factor


@kernel
def _backward(lower: Array, size: int, columns: Array, count: int) -> None:
    for a in range(size - 1, -1, -1):
        for b in range(a + 1, size):
            factor = lower[b, a]
            for k in range(count):
                columns[a, k] -= factor * columns[b, k]
        factor = 1 / lower[a, a]
        for k in range(count):
            columns[a, k] *= factor
