"""Find the thin bodies in a cloud that its positions do not show, by what they do to the velocity."""

import math

import numpy as np

from hpst_desktop.data.arrays import Array
from hpst_desktop.data.chunks import in_chunks
from hpst_desktop.derivatives.compiled import Vector, dot, given, lean, minus, row

_STEEPER = 8.0


def through_walls(coordinates: Array, velocity: Array, neighbours: Array, least_jump: float) -> Array:
    """Which of a cloud's (N, K) links pass through a body.

    Such a link joins two samples at rest with flow behind each, or the velocity jumps along it and is smooth behind.
    """
    blocked, inputs = np.zeros(neighbours.shape, bool), (given(coordinates), given(velocity), neighbours, least_jump)
    in_chunks(lambda rows: _mark(*inputs, rows.start, rows.stop, blocked), len(neighbours))
    return blocked


@lean
def _mark(x: Array, u: Array, neighbours: Array, least_jump: float, first: int, last: int, blocked: Array) -> None:
    for i in range(first, last):
        for k in range(neighbours.shape[1]):
            j = int(neighbours[i, k])
            if j < 0:
                continue
            offset, jump = minus(row(x, j), row(x, i)), minus(row(u, j), row(u, i))
            at_rest = dot(row(u, i), row(u, i)) + dot(row(u, j), row(u, j)) < (1e-6 * least_jump) ** 2
            if at_rest or dot(jump, jump) > least_jump**2:
                behind = _slope(x, u, neighbours, i, minus(row(x, i), row(x, j)))
                ahead = _slope(x, u, neighbours, j, offset)
                slope = math.sqrt(dot(jump, jump) / dot(offset, offset))
                if at_rest:
                    blocked[i, k] = behind > _STEEPER * slope and ahead > _STEEPER * slope
                else:
                    blocked[i, k] = slope > _STEEPER * behind and slope > _STEEPER * ahead


@lean
def _slope(x: Array, u: Array, neighbours: Array, i: int, direction: Vector) -> float:
    """How fast the velocity changes along the link that best follows the direction; NaN if none does."""
    best, slope = 0.6 * math.sqrt(dot(direction, direction)), np.nan
    for k in range(neighbours.shape[1]):
        j = neighbours[i, k]
        if j >= 0:
            offset, change = minus(row(x, j), row(x, i)), minus(row(u, j), row(u, i))
            length = math.sqrt(dot(offset, offset))
            if dot(offset, direction) > best * length:
                best, slope = dot(offset, direction) / length, math.sqrt(dot(change, change)) / length
    return slope
