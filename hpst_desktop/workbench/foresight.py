"""What an analysis will say before it is run. Only its own code can tell, so a worker tries it on a small flow."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from hpst_desktop.analysis import analyze
from hpst_desktop.data.flow import Flow
from hpst_desktop.data.series import Series
from hpst_desktop.errors import InputError
from hpst_desktop.extensions import trial_flows
from hpst_desktop.host import host
from hpst_desktop.options import describe
from hpst_desktop.plugin.records import Analysis
from hpst_desktop.workbench.tasks import spans_the_series


class Forecast(NamedTuple):
    of_one_step: str = ""  # how an analysis of the whole series refuses a single step, if it does
    lack: str = ""  # how it asks for an option that it has not been given


def specimen(flow: Flow) -> Flow:
    """One valid sample, which tells what the flow holds and is cheap to send."""
    row = [int(flow.valid.argmax())]
    known: dict[str, Any] = {name: x[row] for name, x in flow.stored_fields.items() if name not in flow.fields}
    bare = Flow.from_arrays(flow.positions[row], units=flow.units)
    return replace(bare, fields={name: x[row] for name, x in flow.fields.items()}, viscosity=flow.viscosity, **known)


def foresee(using: str, options: Mapping[str, Any], like: Flow, steps: int, timed: bool) -> Forecast:
    """For data that has that many steps, and holds what the specimen `like` holds."""
    trial = trial_flows.plane().map(lambda flow: _holding(flow, like))
    return Forecast(_of_one_step(using), _lack(Series(trial.times[:steps], trial.load, timed), using, options))


def _of_one_step(using: str) -> str:
    refusal = spans_the_series(using) and _refusal(trial_flows.single_step(), using, {})
    return refusal if refusal and not _refusal(trial_flows.plane(), using, {}) else ""  # or it minds something else


def _lack(trial: Series, using: str, options: Mapping[str, Any]) -> str:
    declared = describe(host().find(Analysis, using).options)
    blank = {option.flag for name, option in declared.items() if option.default is None and name not in options}
    if not blank or any(declared[name].names in ("file", "output") for name in options):  # a trial touches no file
        return ""
    refusal = _refusal(trial, using, options)
    return refusal if {*blank, "--time-step"} & set(re.findall(r"--[\w-]+", refusal)) else ""


def _holding(flow: Flow, like: Flow) -> Flow:
    fields = {name: np.repeat(values, len(flow), axis=0) for name, values in like.fields.items()}
    density = None if like.density is None else np.repeat(like.density, len(flow))
    pressure = None if like.pressure is None else flow.pressure
    return replace(flow, pressure=pressure, density=density, fields=fields, units=like.units, viscosity=like.viscosity)


def _refusal(series: Series, using: str, options: Mapping[str, Any]) -> str:
    try:
        analyze(series, using, **options)
    except InputError as error:
        return str(error)
    return ""
