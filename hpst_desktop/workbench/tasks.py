"""What the workbench has its workers do. Each answer is plain data, so that no plugin's classes come back with it."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, Literal

import numpy as np

from hpst_desktop import analysis
from hpst_desktop.data.arrays import Array
from hpst_desktop.data.flow import Flow
from hpst_desktop.data.series import Series
from hpst_desktop.designs.surrogate import DesignSurrogate
from hpst_desktop.formatting import plain
from hpst_desktop.host import host
from hpst_desktop.learning.surrogate import Surrogate
from hpst_desktop.plugin.records import Analysis, resolve
from hpst_desktop.plugin.result import Curve, Result
from hpst_desktop.progress import Progress

Mode = Literal["random", "blocks", "time", "step", "series"]
"""The split that a fit is scored on, or else whether it takes all of one step, or all the steps or cases."""


@dataclass(frozen=True, eq=False)
class Fitted:
    label: str
    surrogate: Surrogate | DesignSurrogate
    scores: Mapping[str, Any]
    held_out: Array | None = None


def analyse(
    series: Series, using: str, step: int, options: Mapping[str, Any], *inputs: Any, progress: Progress
) -> Result:
    """`inputs` are more options, as names and values in turn, since a worker is lent a series only as an argument."""
    given = dict(zip(inputs[::2], inputs[1::2], strict=True))
    return _plain(analysis.analyze(series, using, step=step, progress=progress, **options, **given))


def spans_the_series(using: str) -> bool:
    """Whether an analysis gives one answer for all steps, as a spectrum does."""
    wanted = inspect.signature(resolve(host().find(Analysis, using).run)).parameters
    return "series" in wanted and "step" not in wanted


def run_tool(name: str, options: Mapping[str, Any]) -> Result:
    return _plain(analysis.run_tool(name, **options))


def predict_design(
    token: object, fetch: Callable[[], DesignSurrogate], series: Series, parameters: Mapping[str, float]
) -> Flow:
    """The model is fetched once for its token, and the channel keeps the mesh, so only the values pass each time."""
    return _kept(token, fetch).predict(parameters, series[0])


def predict(surrogate: Surrogate, series: Series, step: int) -> Flow:
    return surrogate.predict(series[step])


@lru_cache(maxsize=4)
def _kept(_token: object, fetch: Callable[[], DesignSurrogate]) -> DesignSurrogate:
    return fetch()


def _plain(result: Result) -> Result:
    curves = {
        str(name): Curve(
            np.asarray(curve.x, float),
            {str(line): np.asarray(y, float) for line, y in curve.lines.items()},
            str(curve.x_label),
            str(curve.y_label),
            bool(curve.log_y),
        )
        for name, curve in result.curves.items()
    }
    bare = Result(plain(result.numbers), tables=plain(result.tables), units=plain(result.units), curves=curves)
    fields = {name: result.flow.require(name) for name in result.fields} if result.flow else {}
    return replace(bare, fields=fields, notes=plain(list(result.notes)), exit_code=result.exit_code, flow=result.flow)
