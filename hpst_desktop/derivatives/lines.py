"""Three-point differences along the lines of a mesh, where a sample has as many lines as dimensions.

Along each line, both f and x are differenced by distance, and grad f follows from t . grad f = df/ds. That is exact
for linear fields and of second order. It also follows a curved wall, where a polynomial in x and y cannot: there
the wall bends by more than the height of a cell within the cell's length.
"""

import math
from collections.abc import Iterator

import numpy as np

from hpst_desktop.data.arrays import Array
from hpst_desktop.derivatives.compiled import Vector, cross, dot, given, inlined, kernel, minus, plus, put, row, times
from hpst_desktop.derivatives.graph import Graph
from hpst_desktop.derivatives.stencil import Stencils

# The cosine of the sharpest kink in a line, by dimension. In 2D, the fit that takes over is a cubic and costs little.
STRAIGHT = {2: math.cos(0.03), 3: math.cos(0.1)}
_IN_LINE = math.cos(0.002)  # in a cloud, where points also line up by chance
_BENT = math.cos(0.6)  # in a stretched cell, even a line this bent is better than a polynomial
_STRETCHED = 4.0
_LEAST_VOLUME = 0.1  # that the unit tangents span


def along_lines(
    coordinates: Array, graph: Graph, usable: Array, samples: Array, *, short: bool = False
) -> Iterator[Stencils]:
    """`short` accepts a line of only two samples, which is of first order."""
    dimension = coordinates.shape[1]
    room = Stencils.room_for(len(samples), 2 * dimension, dimension)
    layered = usable if graph.layered is None else given(graph.layered, bool)
    kink = _BENT if short else STRAIGHT[dimension] if graph.layered is None else _IN_LINE
    count = _difference(coordinates, graph.offsets, graph.neighbours, usable, layered, kink, short, samples, *room)
    yield room.first(count)


@inlined
def three_point(a: Vector, b: Vector) -> tuple[float, float, Vector]:
    """The factors of the changes towards two offsets that give a slope along their line, and its tangent.

    They share an arbitrary scale, which cancels in the gradient. The offsets may lie on one side or on both.
    """
    first, second = dot(b, b), -dot(a, a)
    return first, second, plus(times(first, a), second, b)


@inlined
def duals(p: Vector, q: Vector, r: Vector) -> tuple[bool, tuple[Vector, Vector, Vector]]:
    """Whether three tangents span the space, and the vectors that turn slopes along them into a gradient."""
    normal = cross(q, r)
    volume = dot(p, normal)
    spans, scale = volume**2 > _LEAST_VOLUME**2 * dot(p, p) * dot(q, q) * dot(r, r), 1 / volume
    return spans, (times(scale, normal), times(scale, cross(r, p)), times(scale, cross(p, q)))


@inlined
def least_cosine(kink: float, shortest: float, longest: float) -> float:
    """Of the kink that a line may have, by the squared lengths of a sample's links."""
    return _BENT if longest > _STRETCHED**2 * shortest else kink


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
    owners: Array,
    neighbours: Array,
    weights: Array,
) -> int:
    dimension, kept = x.shape[1], 0
    near, units, lengths = np.empty(7, np.int32), np.empty((7, 3)), np.empty(7)
    tangents, factors = np.zeros((3, 3)), np.empty(6)
    tangents[2, 2] = 1.0
    for i in samples:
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
        straight = least_cosine(kink, shortest**2, longest**2) if layered[i] else kink
        lines = taken = 0
        for a in range(count):
            if taken >> a & 1:
                continue
            if lines == dimension:
                lines += 1
                break
            unit, h = row(units, a), lengths[a]
            other = -1  # the line's third sample
            for b in range(a + 1, count):
                cosine = dot(unit, row(units, b))
                if cosine > 1 - 1e-12 and lengths[b] == h:  # the same place again, in another zone
                    taken |= 1 << b
                elif other < 0 and cosine < -straight and not taken >> b & 1:
                    other, taken = near[b], taken | 1 << b
            if other < 0:
                best = straight
                for k in range(starts[near[a]], starts[near[a] + 1]):
                    j = linked[k]
                    if j >= 0 and usable[j]:
                        onward = minus(row(x, j), row(x, near[a]))
                        length = math.sqrt(dot(onward, onward))
                        if dot(unit, onward) > best * length:
                            other, best = j, dot(unit, onward) / length
            if other >= 0:
                first, second, tangent = three_point(times(h, unit), minus(row(x, other), here))
            elif short:
                other, first, second, tangent = near[a], 1 / h, 0.0, unit
            else:
                lines = 0
                break
            neighbours[kept, 2 * lines], neighbours[kept, 2 * lines + 1] = near[a], other
            factors[2 * lines], factors[2 * lines + 1] = first, second
            put(tangents, lines, tangent)
            lines += 1
        if lines == dimension:
            spans, across = duals(row(tangents, 0), row(tangents, 1), row(tangents, 2))
            for k in range(2 * dimension):
                put(weights[kept], k, times(factors[k], across[k // 2]))
            owners[kept], kept = i, kept + spans
    return kept
