"""The differences of `lines` on a structured block, whose lines follow from its shape.

Nothing is searched or stored: finding the weights anew costs no more than reading them from memory would.
"""

import math
from typing import NamedTuple

import numpy as np

from hpst_desktop.data.arrays import Array
from hpst_desktop.data.chunks import in_chunks
from hpst_desktop.data.flow import Flow
from hpst_desktop.derivatives.compiled import Vector, dot, given, inlined, lean, minus, plus, put, row, times, unsigned
from hpst_desktop.derivatives.lines import STRAIGHT, duals, least_cosine, three_point


class _Line(NamedTuple):
    near: int
    far: int
    first: float
    second: float
    tangent: Vector
    straightness: float  # the squared cosine of its kink, with the cosine's sign
    shortest: float  # of its two links, squared
    longest: float


def on_grid(flow: Flow, usable: Array, values: Array, gradient: Array) -> Array:
    """Fill the gradient where a block's lines determine it, and tell which usable samples are left."""
    cells = flow.mesh.connected.cells
    if cells is None or cells.grid is None or (flow.location == "cells" and flow.patches):  # a patch may be a baffle
        return usable
    shape = tuple(count for count in np.subtract(cells.grid, flow.location == "cells").tolist() if count > 1)
    if len(shape) != flow.dimension or math.prod(shape) != len(flow):
        return usable
    left, inputs = np.empty(len(flow), bool), (given(flow.coordinates), usable, values, shape, STRAIGHT[len(shape)])
    in_chunks(lambda rows: _sweep(*inputs, rows.start, rows.stop, gradient, left), len(flow))
    return left


@lean
def _sweep(
    x: Array,
    usable: Array,
    values: Array,
    shape: tuple[int, ...],
    kink: float,
    start: int,
    stop: int,
    gradient: Array,
    left: Array,
) -> None:
    ni, nj = shape[0], shape[1]
    for line in range(start // ni, (stop - 1) // ni + 1):
        j, k = line % nj, line // nj
        for m in range(max(start, line * ni), min(stop, line * ni + ni)):
            p, q = _line(x, usable, m, m - line * ni, ni, 1), _line(x, usable, m, j, nj, ni)
            if len(shape) == 3:
                r = _line(x, usable, m, k, shape[-1], ni * nj)
            else:
                r = _Line(m, m, 0.0, 0.0, (0.0, 0.0, 1.0), 1.0, np.inf, 0.0)
            spans, across = duals(p.tangent, q.tangent, r.tangent)
            least = least_cosine(kink, min(p.shortest, q.shortest, r.shortest), max(p.longest, q.longest, r.longest))
            left[m] = usable[m] and not (spans and min(p.straightness, q.straightness, r.straightness) > least**2)
            for c in range(values.shape[1]):
                total = plus(times(_slope(values, m, c, p), across[0]), _slope(values, m, c, q), across[1])
                put(gradient[m], c, plus(total, _slope(values, m, c, r), across[2]))


@inlined
def _line(x: Array, usable: Array, m: int, at: int, count: int, stride: int) -> _Line:
    """Through sample m, which is number `at` of `count` along it. With no three usable samples it has no tangent."""
    ahead, behind = at + 1 < count and usable[m + stride], at > 0 and usable[m - stride]
    central, step = ahead and behind, 1 if ahead else -1
    if central:
        near, far = m + stride, m - stride
    elif (ahead or behind) and 0 <= at + 2 * step < count and usable[m + 2 * step * stride]:
        near, far = m + step * stride, m + 2 * step * stride
    else:
        near = far = m
    a, b = minus(row(x, near), row(x, m)), minus(row(x, far), row(x, m))
    onward = times(-1.0, b) if central else minus(b, a)
    first, second, tangent = three_point(a, b)
    along, h, g = dot(a, onward), dot(a, a), dot(onward, onward)
    return _Line(near, far, first, second, tangent, along * abs(along) / (h * g), min(h, g), max(h, g))


@inlined
def _slope(values: Array, m: int, c: int, line: _Line) -> float:
    here = values[unsigned(m), c]
    return line.first * (values[unsigned(line.near), c] - here) + line.second * (values[unsigned(line.far), c] - here)
