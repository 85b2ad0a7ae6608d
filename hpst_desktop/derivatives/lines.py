"""Three-point differences along the lines of a mesh, where a sample has as many lines as dimensions.

Along each line, both f and x are differenced by arc length, and grad f follows from t . grad f = df/ds. That is exact
for linear fields and of second order. It also follows a curved wall, where a polynomial in x and y cannot: there
the wall bends by more than the height of a cell within the cell's length.
"""

import math

import numpy as np

from hpst_desktop.data.arrays import Array
from hpst_desktop.derivatives.compiled import cross, dot, given, kernel, minus, plus, put, row, times
from hpst_desktop.derivatives.graph import Graph
from hpst_desktop.derivatives.stencil import Stencils

# The cosine of the sharpest kink in a line, by dimension. In 2D, the fit that takes over is a cubic and costs little.
_STRAIGHT = {2: math.cos(0.03), 3: math.cos(0.1)}
_IN_LINE = math.cos(0.002)  # in a cloud, where points also line up by chance
_BENT = math.cos(0.6)  # in a stretched cell, even a line this bent is better than a polynomial
_STRETCHED = 4.0
_LEAST_VOLUME = 0.1  # that the unit tangents span


def along_lines(coordinates: Array, graph: Graph, usable: Array, samples: Array, *, short: bool = False) -> Stencils:
    """`short` accepts a line of only two samples, which is of first order."""
    dimension = coordinates.shape[1]
    size = 2 * dimension * len(samples)
    stencils = Stencils(
        samples, np.zeros(len(samples) + 1, np.int64), np.empty(size, np.int32), np.empty((size, dimension))
    )
    layered = usable if graph.layered is None else given(graph.layered, bool)
    kink = _BENT if short else _STRAIGHT[dimension] if graph.layered is None else _IN_LINE
    _difference(coordinates, graph.offsets, graph.neighbours, usable, layered, kink, short, *stencils)
    return stencils


@kernel
def _difference(
    x: Array,
    starts: Array,
    linked: Array,
    usable: Array,
    layered: Array,
    kink: float,
    short: bool,
    samples: Array,
    offsets: Array,
    neighbours: Array,
    weights: Array,
) -> None:
    dimension = x.shape[1]
    near, units, lengths = np.empty(7, np.int32), np.empty((7, 3)), np.empty(7)
    tangents, factors = np.zeros((3, 3)), np.empty(6)
    tangents[2, 2] = 1.0
    for m in range(len(samples)):
        i, at = samples[m], offsets[m]
        offsets[m + 1] = at
        here, count, shortest, longest = row(x, i), 0, np.inf, 0.0
        for k in range(starts[i], starts[i + 1]):
            j = linked[k]
            if j < 0 or not usable[j] or count > 2 * dimension:
                continue
            offset = minus(row(x, j), here)
            length = math.sqrt(dot(offset, offset))
            if length > 0:
                near[count], lengths[count] = j, length
                put(units, count, times(1 / length, offset))
                count, shortest, longest = count + 1, min(shortest, length), max(longest, length)
        if count > 2 * dimension:
            continue
        straight = _BENT if layered[i] and longest > _STRETCHED * shortest else kink
        lines = taken = 0
        for a in range(count):
            if taken >> a & 1:
                continue
            if lines == dimension:
                lines += 1
                break
            unit, h = row(units, a), lengths[a]
            other, s = -1, 0.0  # the line's third sample, and its arc length from ours
            for b in range(a + 1, count):
                cosine = dot(unit, row(units, b))
                if cosine > 1 - 1e-12 and lengths[b] == h:  # the same place again, in another zone
                    taken |= 1 << b
                elif other < 0 and cosine < -straight and not taken >> b & 1:
                    other, s, taken = near[b], -lengths[b], taken | 1 << b
            if other < 0:
                best = straight
                for k in range(starts[near[a]], starts[near[a] + 1]):
                    j = linked[k]
                    if j >= 0 and usable[j]:
                        onward = minus(row(x, j), row(x, near[a]))
                        length = math.sqrt(dot(onward, onward))
                        if dot(unit, onward) > best * length:
                            other, s, best = j, h + length, dot(unit, onward) / length
            if other >= 0:
                scale = 1 / (h * s * (s - h))
                first, second = s * s * scale, -h * h * scale
            elif short:
                other, first, second = near[a], 1 / h, 0.0
            else:
                lines = 0
                break
            neighbours[at + 2 * lines], neighbours[at + 2 * lines + 1] = near[a], other
            factors[2 * lines], factors[2 * lines + 1] = first, second
            put(tangents, lines, plus(times(first * h, unit), second, minus(row(x, other), here)))
            lines += 1
        if lines != dimension:
            continue
        p, q, r = row(tangents, 0), row(tangents, 1), row(tangents, 2)
        duals = cross(q, r), cross(r, p), cross(p, q)
        volume = dot(p, duals[0])
        if abs(volume) > _LEAST_VOLUME:
            for k in range(2 * dimension):
                put(weights, at + k, times(factors[k] / volume, duals[k // 2]))
            offsets[m + 1] = at + 2 * dimension
