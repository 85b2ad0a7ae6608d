"""Give a flow the field that is asked for, if the default analysis has it."""

from dataclasses import replace

import numpy as np

from hpst_desktop.analysis import DEFAULT_ANALYSIS, analyze
from hpst_desktop.plugin.result import Result
from hpst_desktop.scenes.drawing import surface_of
from hpst_desktop.scenes.geometry import geometry_of
from hpst_desktop.scenes.look import Look
from hpst_desktop.scenes.scales import has_field

_OF_THE_WHOLE = ("above_threshold",)  # its level comes from all samples


def having_field(result: Result, field: str) -> Result:
    assert result.flow
    if has_field(result, field) or result.flow.velocity is None:
        return result
    return analyze(result.flow, DEFAULT_ANALYSIS, only=[field.partition(".")[0]])


def having_drawn_field(result: Result, look: Look) -> Result:
    """Where only a slice shows the field, its derivatives are found on that slice alone, and are NaN elsewhere."""
    flow = result.flow
    assert flow
    needs_whole = look.slice == "none" or look.threshold or look.isosurface or look.field in _OF_THE_WHOLE
    if needs_whole or has_field(result, look.field) or flow.velocity is None or not geometry_of(flow).is_volume:
        return having_field(result, look.field)
    from hpst_desktop.derivatives.cropping import around

    shown = np.unique(surface_of(flow, look).rows)
    part, rows = around(flow, shown)
    near, fields = having_field(Result(flow=part), look.field), {}
    for name, values in near.fields.items():
        fields[name] = np.full((len(flow), *np.shape(values)[1:]), np.nan)
        fields[name][shown] = np.asarray(values)[np.searchsorted(rows, shown)]
    return replace(near, fields=fields, flow=flow.with_fields(fields))
