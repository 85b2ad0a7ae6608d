"""Find the polygon under each pixel, in one pass over the polygons."""

import math

import numpy as np

from hpst_desktop.data.arrays import Array
from hpst_desktop.derivatives.compiled import given, inlined, lean, unsigned

_Place = tuple[float, float]  # in pixels, whose centres are whole numbers
_SLACK = 1e-7  # of a pixel, so that rounding opens no crack between two polygons


def scan(
    points: Array, offsets: Array, indices: Array, low: Array, high: Array, counts: Array, *, between_points: bool
) -> tuple[Array, Array | None]:
    """Each pixel's polygon, shape (rows, columns); or three of its points and their weights, (3, rows, columns).

    Both have -1 where there is none. The pixels fill the box from `low` to `high`, along the points' x and y.
    """
    shape, step = (3 if between_points else 1, counts[1], counts[0]), (high - low) / counts
    found, weights = np.full(shape, -1, np.int32), np.zeros(shape if between_points else (0, 0, 0), np.float32)
    lists = given(offsets, np.int64), given(indices, np.int64)
    _scan(given(points), (*(low + step / 2), *(1 / step)), *lists, found, weights)
    return (found, weights) if between_points else (found[0], None)


@lean
def _scan(x: Array, view: tuple[float, ...], offsets: Array, indices: Array, found: Array, weights: Array) -> None:
    """A polygon is a fan of triangles, as OpenGL draws it."""
    _, height, width = found.shape
    for polygon in range(len(offsets) - 1):
        for k in range(offsets[polygon] + 1, offsets[polygon + 1] - 1):
            i, j, m = unsigned(indices[offsets[polygon]]), unsigned(indices[k]), unsigned(indices[k + 1])
            a, b, c = _in_pixels(x, i, view), _in_pixels(x, j, view), _in_pixels(x, m, view)
            area = _area(a, b, c)
            for y in _whole(min(a[1], b[1], c[1]), max(a[1], b[1], c[1]), height if area else 0):
                left, right = _crossed(a, b, y, _crossed(b, c, y, _crossed(c, a, y, (np.inf, -np.inf))))
                for column in _whole(left, right, width):
                    if not len(weights):
                        found[0, y, column] = polygon
                        continue
                    here = (float(column), float(y))
                    found[0, y, column], weights[0, y, column] = i, _area(here, b, c) / area
                    found[1, y, column], weights[1, y, column] = j, _area(a, here, c) / area
                    found[2, y, column], weights[2, y, column] = m, _area(a, b, here) / area


@inlined
def _in_pixels(x: Array, point: np.uint64, view: tuple[float, ...]) -> _Place:
    return (x[point, 0] - view[0]) * view[2], (x[point, 1] - view[1]) * view[3]


@inlined
def _area(a: _Place, b: _Place, c: _Place) -> float:
    return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])


@inlined
def _whole(low: float, high: float, count: int) -> range:
    """The pixels whose centres lie between two places."""
    return range(math.ceil(min(max(low - _SLACK, 0), count)), math.floor(max(min(high + _SLACK, count - 1), -1)) + 1)


@inlined
def _crossed(a: _Place, b: _Place, y: int, span: tuple[float, float]) -> tuple[float, float]:
    """The span of a row of pixels, widened to where an edge crosses it."""
    if a[1] == b[1] or not min(a[1], b[1]) - _SLACK <= y <= max(a[1], b[1]) + _SLACK:
        return span
    x = a[0] + (b[0] - a[0]) * min(max((y - a[1]) / (b[1] - a[1]), 0.0), 1.0)
    return min(span[0], x), max(span[1], x)
