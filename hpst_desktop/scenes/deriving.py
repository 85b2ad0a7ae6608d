"""Give a flow the field that is asked for, if the default analysis has it."""

import re
from concurrent.futures import ThreadPoolExecutor
from copy import copy
from dataclasses import replace

import numpy as np

from hpst_desktop.analysis import DEFAULT_ANALYSIS, analyze
from hpst_desktop.data.arrays import Array
from hpst_desktop.data.flow import Flow
from hpst_desktop.plugin.result import Result
from hpst_desktop.scenes.drawing import surface_of
from hpst_desktop.scenes.geometry import geometry_of, is_volume
from hpst_desktop.scenes.look import Look
from hpst_desktop.scenes.scales import has_field

LARGE_VOLUME = 200_000  # samples
_OF_THE_WHOLE = ("above_threshold",)  # its level comes from all samples


def _needs_deriving(result: Result, field: str) -> bool:
    assert result.flow
    return not has_field(result, field) and result.flow.velocity is not None


def having_field(result: Result, field: str) -> Result:
    assert result.flow
    if not _needs_deriving(result, field):
        return result
    return analyze(result.flow, DEFAULT_ANALYSIS, only=[re.sub(r"\.[xyz]$", "", field)])


def having_drawn_field(result: Result, look: Look, *, again: bool = False) -> Result:
    """Where only a slice of a large volume shows the field, it is derived on that slice alone, and is NaN elsewhere.

    The mesh keeps its stencils only if it will need them `again`, since drawing needs the room.
    """
    flow = result.flow
    assert flow
    if not _needs_deriving(result, look.field):
        return result
    shows_more = look.slice == "none" or look.threshold or look.isosurface or look.field in _OF_THE_WHOLE
    if shows_more or len(flow) <= LARGE_VOLUME or not is_volume(flow):
        found = having_field(Result(flow=flow if again else replace(flow, mesh=copy(flow.mesh))), look.field)
        return replace(found, flow=flow.with_fields(found.fields))
    shown = np.unique(surface_of(flow, look).rows)
    with ThreadPoolExecutor(1) as pool:  # VTK finds the outer faces while Python loads the derivatives
        pool.submit(lambda: look.boundary and geometry_of(flow).boundary)
        return _derived_at(shown, flow, look.field)


def _derived_at(shown: Array, flow: Flow, field: str) -> Result:
    from hpst_desktop.derivatives.cropping import around

    part, rows = around(flow, shown)
    near, fields = having_field(Result(flow=part), field), {}
    for name, values in near.fields.items():
        fields[name] = np.full((len(flow), *np.shape(values)[1:]), np.nan)
        fields[name][shown] = np.asarray(values)[np.searchsorted(rows, shown)]
    return replace(near, fields=fields, flow=flow.with_fields(fields))
