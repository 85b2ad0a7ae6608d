"""A field at a point and along a line, as the window reads them. Scripts that it copies call these."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hpst_desktop.data.arrays import Array, three_wide
from hpst_desktop.data.flow import Flow
from hpst_desktop.errors import InputError
from hpst_desktop.options import build
from hpst_desktop.plugin.result import Result
from hpst_desktop.reading import Source, read
from hpst_desktop.scenes.colours import magnitude
from hpst_desktop.scenes.deriving import having_field
from hpst_desktop.scenes.drawing import surface_of
from hpst_desktop.scenes.look import Look
from hpst_desktop.scenes.scales import colouring_of, values_of
from hpst_desktop.scenes.surface import VALUES, Surface

_LINE_POINTS = 500


def value_near(source: Source, field: str, point: ArrayLike) -> Any:
    """At the sample nearest to the point. The field is one of the flow's own or of the default analysis."""
    flow = read(source)
    row = nearest_sample(flow, three_wide(np.atleast_2d(point)))
    return np.where(flow.valid[row], values_of(having_field(Result(flow=flow), field), field)[row], np.nan).tolist()


def values_along(source: Source, field: str, ends: ArrayLike, **look: Any) -> tuple[Array, Array]:
    """Distances from the first end, and the values there. In a volume, `slice` and `slice_at` name the plane."""
    flow = read(source)
    surface = surface_of(flow, build(Look, look))
    if surface.plane is None:
        raise InputError(f"{flow.origin.source} has no plane to draw a line on")
    return along(surface, colouring_of(having_field(Result(flow=flow), field), field).values, np.asarray(ends, float))


def along(surface: Surface, values: Array, ends: Array) -> tuple[Array, Array]:
    assert surface.plane
    first, last = surface.plane.flat(ends)
    found = surface.sampled({VALUES: values}, np.linspace(first, last, _LINE_POINTS))[VALUES]
    return np.linspace(0, np.linalg.norm(last - first), _LINE_POINTS), found


def nearest_sample(flow: Flow, point: Array) -> int:
    return int(magnitude(flow.positions - point).argmin())
