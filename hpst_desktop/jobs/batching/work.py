"""What a worker does with one input or frame."""

import shutil
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from hpst_desktop.analysis import analyze
from hpst_desktop.data.flow import Flow
from hpst_desktop.data.series import Series
from hpst_desktop.errors import HpstError
from hpst_desktop.formatting import plain, title_of
from hpst_desktop.jobs.batching.inputs import named_files
from hpst_desktop.jobs.folder import digests_in
from hpst_desktop.jobs.stamps import stamp
from hpst_desktop.jobs.tables import flattened
from hpst_desktop.learning.fitting import fit
from hpst_desktop.plugin.result import Curve, Result
from hpst_desktop.reading import read_series
from hpst_desktop.writing import write, writer_for

Action = Literal["analyze", "fit", "convert"]


@dataclass(frozen=True)
class Task:
    source: str
    frame: int | None  # with --every-step; there, None asks only how many frames there are
    recipe: str  # a digest of the options, the code and the named files
    draft: Path
    name: str | None  # of the output


@dataclass
class Work:
    """The job of a batch. Its answers are the entries of the record."""

    action: Action
    using: str  # the analysis or model
    options: Mapping[str, Any]
    reading: Mapping[str, Any]
    step: int | None
    every_step: bool
    output: Path
    _opened: tuple[str, Series, set[Path], dict[str, str]] | None = field(default=None, init=False)
    _meshes: Flow | None = field(default=None, init=False)

    def __call__(self, task: Task) -> dict[str, Any]:
        started = time.perf_counter()
        series, known, shared = self._open(task.source)
        if self.every_step and task.frame is None:
            return {"frames": len(series), "inputs": shared, "outputs": {}}
        inputs: dict[str, str] = {}

        def load(step: int) -> Flow:
            flow = series.load(step)
            inputs.update(self._stamps(flow, known))
            # Writing would check each of a series' files for each frame, though it writes only to a draft.
            flow = replace(flow, origin=replace(flow.origin, files=()))
            return self._on_known_meshes(flow) if len(series) == 1 else flow

        inputs.update(self._stamps(series.table, known) if series.table else {})
        shutil.rmtree(task.draft, ignore_errors=True)  # what an attempt that crashed has left
        target = task.draft / task.name if task.name else None
        step = task.frame if self.every_step else self.step
        act: Callable[..., Result] = {"analyze": self._analyze, "fit": self._fit, "convert": self._convert}[self.action]
        result = act(replace(series, load=load), step, target)
        flow = result.flow
        assert flow is not None
        return {
            "time": flow.time if series.timed and (step is not None or self.action == "analyze") else None,
            "numbers": _columns(result.numbers, result.units),
            "tables": {name: [_columns(row, result.units) for row in rows] for name, rows in _tables(result).items()},
            "notes": plain([*flow.origin.notes, *result.notes]),
            "inputs": inputs,
            "outputs": digests_in(task.draft, task.name) if task.name else {},
            "seconds": round(time.perf_counter() - started, 3),
        }

    def _analyze(self, series: Series, step: int | None, target: Path | None) -> Result:
        result = analyze(series, self.using, step=-1 if step is None else step, **self.options)
        if target:
            write(result, target)
        return result

    def _fit(self, series: Series, step: int | None, target: Path) -> Result:
        flow = series[-1 if step is None else step]
        model = fit(series if step is None else flow, self.using, **self.options)
        model.save(target)
        facts = {name: fact for name, fact in model.provenance.items() if name not in ("source", "note")}
        return Result(facts, notes=model.notes, flow=flow)

    def _convert(self, series: Series, step: int | None, target: Path) -> Result:
        whole = step is None and len(series) > 1 and (series.table is not None or writer_for(target).series)
        flow = series[-1 if step is None else step]
        write(series if whole else flow, target)
        partly = step is None and len(series) > 1 and not whole
        notes = [f"This is the last of {len(series)} steps; --every-step writes them all."] if partly else []
        return Result({"samples": len(flow), "valid": int(flow.valid.sum())}, notes=notes, flow=flow)

    def _open(self, source: str) -> tuple[Series, set[Path], dict[str, str]]:
        """The series, the files whose stamps its tasks' recipes hold, and the stamps that its frames share."""
        if not self._opened or self._opened[0] != source:
            self._opened = None  # so that two inputs are never in memory
            series, known, shared = read_series(source, **self.reading), set(named_files(source)), {}
            if self.every_step:
                with suppress(HpstError):  # each frame then notes those files for itself
                    shared = self._stamps(series[0], known)
            self._opened = source, series, known | set(map(Path, shared)), shared
        return self._opened[1:]

    def _stamps(self, flow: Flow, known: set[Path]) -> dict[str, str]:
        return {str(path): stamp(path, self.output) for path in flow.origin.files if path not in known}

    def _on_known_meshes(self, flow: Flow) -> Flow:
        """Files on one grid, as PIV frames are, then share the stencils of their derivatives."""
        flow = flow.on_meshes_of(self._meshes) if self._meshes else flow
        self._meshes = Flow(flow.mesh)
        return flow


def _tables(result: Result) -> dict[str, Any]:
    return {**{name: _curve_rows(curve) for name, curve in result.curves.items()}, **result.tables}


def _curve_rows(curve: Curve) -> list[dict[str, Any]]:
    columns = {curve.x_label or "x": curve.x, **curve.lines}
    return [dict(zip(columns, values, strict=True)) for values in zip(*columns.values(), strict=True)]


def _columns(values: Mapping[str, Any], units: Mapping[str, str | None]) -> dict[str, Any]:
    """The unit is part of a heading, so that values in different units never share a column."""
    return {
        title_of(column, units.get(name)): cell
        for name, value in plain(values).items()
        for column, cell in flattened(name, value).items()
    }
