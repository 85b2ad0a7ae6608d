"""What the workbench has its workers do. Each answer is plain data, so that no plugin's classes come back with it."""

import hashlib
import inspect
import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, Literal

import numpy as np

from hpst_desktop import analysis, pipeline
from hpst_desktop.data.arrays import Array
from hpst_desktop.data.flow import Flow
from hpst_desktop.data.series import Series
from hpst_desktop.designs.comparison import compare_cases
from hpst_desktop.designs.fitting import StaleCheckpoint, fit_cases
from hpst_desktop.designs.surrogate import DesignSurrogate
from hpst_desktop.designs.table import CaseTable
from hpst_desktop.errors import InputError
from hpst_desktop.extensions import trial_flows
from hpst_desktop.formatting import plain
from hpst_desktop.host import host
from hpst_desktop.learning import fitting
from hpst_desktop.learning.comparison import compare
from hpst_desktop.learning.surrogate import Surrogate
from hpst_desktop.options import split_inline
from hpst_desktop.plugin.records import Analysis, resolve
from hpst_desktop.plugin.result import Curve, Result
from hpst_desktop.progress import Progress
from hpst_desktop.settings import home

Mode = Literal["random", "blocks", "time", "step", "series"]
"""The split that a fit is scored on, or else whether it takes all of one step, or all the steps or cases."""


@dataclass(frozen=True, eq=False)
class Fitted:
    label: str
    surrogate: Surrogate | DesignSurrogate
    scores: Mapping[str, Any]
    held_out: Array | None = None


def analyse(series: Series, using: str, step: int, options: Mapping[str, Any], progress: Progress) -> Result:
    return _plain(analysis.analyze(series, using, step=step, progress=progress, **options))


def spans_the_series(using: str) -> bool:
    """Whether an analysis gives one answer for all steps, as a spectrum does."""
    wanted = inspect.signature(resolve(host().find(Analysis, using).run)).parameters
    return "series" in wanted and "step" not in wanted


def refusal_of_one_step(using: str) -> str:
    """What an analysis of the whole series says to a single step of a small trial flow, if it declines that."""
    try:
        if spans_the_series(using):
            analysis.analyze(trial_flows.single_step(), using)
    except InputError as error:
        try:
            analysis.analyze(trial_flows.plane(), using)
        except InputError:  # then the number of steps is not what it minds
            return ""
        return str(error)
    return ""


def run_tool(name: str, options: Mapping[str, Any]) -> Result:
    return _plain(analysis.run_tool(name, **options))


def fit(series: Series, labels: Sequence[str], mode: Mode, progress: Progress) -> list[Fitted]:
    if mode in ("step", "series"):
        return _unscored(partial(fitting.fit, series), labels, progress)
    scored = compare(series, labels, progress=progress, split=mode)
    return [Fitted(row["model"], scored.surrogates[row["model"]], row, scored.held_out) for row in scored["models"]]


def fit_table(
    table: CaseTable, reading: Mapping[str, Any], labels: Sequence[str], mode: Mode, scratch: str, progress: Progress
) -> list[Fitted]:
    """The cases are stored in `scratch`, which the caller removes even if this process is killed."""
    usual, tempfile.tempdir = tempfile.tempdir, scratch
    try:
        if mode == "series":
            return _unscored(partial(_fit_or_resume, table, **reading), labels, progress)
        scored = compare_cases(table, labels, progress=progress, **reading)
        return [Fitted(row["model"], scored.surrogates[row["model"]], row) for row in scored["models"]]
    finally:
        tempfile.tempdir = usual


def predict_design(
    token: object, fetch: Callable[[], DesignSurrogate], series: Series, parameters: Mapping[str, float]
) -> Flow:
    """The model is fetched once for its token, and the channel keeps the mesh, so only the values pass each time."""
    return _kept(token, fetch).predict(parameters, series[0])


def predict(surrogate: Surrogate, series: Series, step: int) -> Flow:
    return surrogate.predict(series[step])


def report(series: Series, folder: Path, label: str, progress: Progress) -> None:
    name, options = split_inline(label)
    given: dict[str, Any] = dict(options)
    pipeline.run(series, folder, name, progress=progress, **given)


@lru_cache(maxsize=4)
def _kept(_token: object, fetch: Callable[[], DesignSurrogate]) -> DesignSurrogate:
    return fetch()


def _unscored(fit_one: Callable[..., Any], labels: Sequence[str], progress: Progress) -> list[Fitted]:
    fits = []
    for label in labels:
        name, options = split_inline(label)
        surrogate = fit_one(name, progress=progress, **options)
        fits.append(Fitted(label, surrogate, {"fit_seconds": surrogate.provenance["fit_seconds"]}))
        if progress.cancelled:
            break
    return fits


def _fit_or_resume(table: CaseTable, name: str, progress: Progress, **options: Any) -> DesignSurrogate:
    key = hashlib.sha256(ascii((table.path, name, sorted(options.items()))).encode()).hexdigest()[:16]
    checkpoint = home() / "checkpoints" / f"{key}.checkpoint"
    attempt = partial(fit_cases, table, name, checkpoint=checkpoint, progress=progress, **options)
    try:
        return attempt()
    except StaleCheckpoint:  # the cases have changed since
        checkpoint.unlink()
    return attempt()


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
