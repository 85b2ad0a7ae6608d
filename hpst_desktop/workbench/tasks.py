"""What the workbench has its workers do. Each answer is plain data, so that no plugin's classes come back with it."""

import inspect
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

import numpy as np

from hpst_desktop import analysis, pipeline
from hpst_desktop.data.arrays import Array
from hpst_desktop.data.flow import Flow
from hpst_desktop.data.series import Series
from hpst_desktop.formatting import plain
from hpst_desktop.host import host
from hpst_desktop.learning import fitting
from hpst_desktop.learning.comparison import compare
from hpst_desktop.learning.surrogate import Surrogate
from hpst_desktop.options import split_inline
from hpst_desktop.plugin.records import Analysis, resolve
from hpst_desktop.plugin.result import Curve, Result
from hpst_desktop.progress import Progress

Mode = Literal["random", "blocks", "time", "step", "series"]
"""The split that a fit is scored on, or else whether it takes all of one step or all of the series."""


@dataclass(frozen=True, eq=False)
class Fitted:
    label: str
    surrogate: Surrogate
    scores: Mapping[str, Any]
    held_out: Array | None = None


def analyse(series: Series, using: str, step: int, options: Mapping[str, Any], progress: Progress) -> Result:
    return _plain(analysis.analyze(series, using, step=step, progress=progress, **options))


def spans_the_series(using: str) -> bool:
    """Whether an analysis gives one answer for all steps, as a spectrum does."""
    wanted = inspect.signature(resolve(host().find(Analysis, using).run)).parameters
    return "series" in wanted and "step" not in wanted


def run_tool(name: str, options: Mapping[str, Any]) -> Result:
    return _plain(analysis.run_tool(name, **options))


def fit(series: Series, labels: Sequence[str], mode: Mode, progress: Progress) -> list[Fitted]:
    if mode in ("step", "series"):
        fits = []
        for label in labels:
            name, options = split_inline(label)
            given: dict[str, Any] = dict(options)
            surrogate = fitting.fit(series, name, progress=progress, **given)
            fits.append(Fitted(label, surrogate, {"fit_seconds": surrogate.provenance["fit_seconds"]}))
            if progress.cancelled:
                break
        return fits
    scored = compare(series, labels, progress=progress, split=mode)
    return [Fitted(row["model"], scored.surrogates[row["model"]], row, scored.held_out) for row in scored["models"]]


def predict(surrogate: Surrogate, series: Series, step: int) -> Flow:
    return surrogate.predict(series[step])


def report(series: Series, folder: Path, label: str, progress: Progress) -> None:
    name, options = split_inline(label)
    given: dict[str, Any] = dict(options)
    pipeline.run(series, folder, name, progress=progress, **given)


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
