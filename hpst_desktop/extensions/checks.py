"""The plugin contract, as small named checks. Each takes a record, and raises if the record breaks the contract.

An InputError is no fault: it is how a plugin says that an input does not suit it.
"""

import re
import tempfile
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, fields
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from hpst_desktop.analysis import analyze, run_tool
from hpst_desktop.data.flow import Flow
from hpst_desktop.data.read_options import ReadOptions
from hpst_desktop.data.series import Series
from hpst_desktop.designs.fitting import fit_cases
from hpst_desktop.designs.surrogate import DesignSurrogate
from hpst_desktop.errors import InputError, PluginError
from hpst_desktop.extensions import trial_flows
from hpst_desktop.formatting import plain
from hpst_desktop.host import blaming, call
from hpst_desktop.learning.fitting import fit
from hpst_desktop.learning.model_file import load_flow_model, load_model
from hpst_desktop.options import build, describe
from hpst_desktop.plugin.records import (
    FUNCTIONS,
    Analysis,
    DesignModel,
    Model,
    Reader,
    Record,
    Sample,
    Tool,
    Writer,
    resolve,
)
from hpst_desktop.progress import Progress, Update
from hpst_desktop.reading import read
from hpst_desktop.writing import write

Check = Callable[[Any], None]

_FLOWS: dict[str, Callable[[], Series]] = {
    "a plane": trial_flows.plane,
    "scattered points": trial_flows.scattered_points,
    "cell values": trial_flows.cell_values,
    "an xz plane": trial_flows.upright_plane,
    "a volume": trial_flows.volume,
    "a single step": trial_flows.single_step,
}


def checks_for(record: Record, example: Path | None = None) -> dict[str, Check]:
    """The checks of a record's kind, by name. `example` is a file for a reader to open."""
    checks: dict[str, Check] = {"is described": is_described, "imports": imports}
    if isinstance(record, Analysis):
        checks |= {f"runs on {name}": partial(runs_on, make) for name, make in _FLOWS.items()}
        checks |= {"leaves out invalid vectors": leaves_out_invalid_vectors, "is repeatable": is_repeatable}
    elif isinstance(record, Model):
        checks |= {f"fits {name}": partial(fits, _FLOWS[name]) for name in ("a plane", "a volume")}
    elif isinstance(record, DesignModel):
        checks["fits cases on one mesh"] = partial(fits_cases, False)
        checks["fits cases on different meshes"] = partial(fits_cases, True)
    elif isinstance(record, Reader):
        checks |= {"has suffixes": has_suffixes, "refuses junk": refuses_junk}
        checks |= {"reads the example": partial(reads, example)}
    elif isinstance(record, Writer):
        checks |= {"has suffixes": has_suffixes, "writes a plane": writes}
    elif isinstance(record, Sample):
        checks["makes a flow"] = lambda sample: _expect(len(read(sample.name)) > 0, "the flow is empty")
    elif isinstance(record, Tool):
        checks["runs"] = lambda tool: _expect(run_tool(tool.name).exit_code >= 0, "its exit code is negative")
    return checks


def is_described(record: Record) -> None:
    _expect(bool(re.fullmatch(r"\w[\w.-]*", record.name)), "the name must be one word, to serve on the command line")
    _expect(bool(record.summary.strip()), "it has no summary")
    for name, option in describe(record.options).items():
        _expect(bool(option.help), f"the option '{name}' has no help; declare it with option(default, help)")
    try:
        build(record.options, asdict(record.options()))
    except InputError as error:
        raise PluginError(f"a default breaks its own rule: {error}") from error


def imports(record: Record) -> None:
    for name in (field.name for field in fields(record) if field.name in FUNCTIONS):
        with blaming(record):
            function = getattr(record, name)
            _expect(function is None or callable(resolve(function)), f"its `{name}` is not a function")


def runs_on(make: Callable[[], Series], record: Analysis) -> None:
    result = analyze(make(), record.name)
    _expect(any([result.numbers, result.fields, result.tables, result.curves, result.notes]), "its result is empty")


def leaves_out_invalid_vectors(record: Analysis) -> None:
    whole, gappy = (analyze(make(), record.name) for make in (trial_flows.plane, trial_flows.missing_vectors))
    lost = [name for name, x in gappy.numbers.items() if plain(x) is None and plain(whole.numbers.get(name))]
    _expect(not lost, f"a few missing vectors make {', '.join(lost)} NaN; use flow.valid, or np.nanmean")


def is_repeatable(record: Analysis) -> None:
    first, second = (analyze(trial_flows.plane(), record.name) for _ in range(2))
    for name, values in first.fields.items():
        _expect(np.allclose(values, second.fields[name], equal_nan=True), f"two runs give different '{name}'")


def fits(make: Callable[[], Series], record: Model) -> None:
    """It predicts finite values, the same once saved and reopened, and the same for a point alone as in company."""
    flow = read(make())
    model = fit(flow, record.name)
    predicted = model(flow.positions)
    close = partial(np.allclose, rtol=1e-3, atol=1e-3)
    _expect(bool(np.isfinite(predicted).all()), "it predicts NaN at its own samples")
    _expect(close(model(flow.positions[5:6]), predicted[5:6]), "a prediction depends on the other points asked for")
    with tempfile.TemporaryDirectory() as folder, blaming(record):
        reopened = load_flow_model(model.save(Path(folder) / "model.hpst"))
        _expect(close(reopened.predict(flow).require("velocity"), predicted), "it predicts otherwise once saved")


def fits_cases(own_meshes: bool, record: DesignModel) -> None:
    """It predicts finite values, the same whatever was asked before, and the same once saved and reopened."""

    def stop_soon(update: Update) -> None:
        if update.loss is not None:  # its accuracy is not checked, and full training may take minutes
            progress.cancel()

    progress = Progress(stop_soon)
    with tempfile.TemporaryDirectory() as folder:
        model = fit_cases(trial_flows.table_of_cases(Path(folder), own_meshes), record.name, progress=progress)
        reopened = load_model(model.save(Path(folder) / "model.hpst"))
    assert isinstance(reopened, DesignSurrogate)
    at = trial_flows.case(1.7, 15) if own_meshes else None
    first, _, again = (model.predict({"inflow": x}, at).require("velocity") for x in (1.7, 2.9, 1.7))
    close = partial(np.allclose, first, rtol=1e-3, atol=1e-3)
    _expect(bool(np.isfinite(first).all()), "it predicts NaN between its cases")
    _expect(close(again), "a prediction depends on those that were asked for before")
    _expect(close(reopened.predict({"inflow": 1.7}, at).require("velocity")), "it predicts otherwise once saved")


def has_suffixes(record: Reader | Writer) -> None:
    well_formed = isinstance(record.suffixes, tuple) and all(x[:1] in "./" and x == x.lower() for x in record.suffixes)
    _expect(well_formed and bool(record.suffixes), "suffixes must be a tuple in lower case, such as ('.dat',)")


def refuses_junk(record: Reader) -> None:
    with tempfile.TemporaryDirectory() as folder:
        path, junk = Path(folder) / f"junk{record.suffixes[-1].replace('#', '0').strip('/')}", bytes(range(256))
        path.write_bytes(junk)
        accepted = False
        with suppress(Exception):
            if record.accepts is None or call(record.accepts, path, junk):
                accepted = len(Series.of(call(record.read, path, options=ReadOptions()))[0]) > 0
        _expect(not accepted, "it made a flow of 256 meaningless bytes")


def reads(example: Path | None, record: Reader) -> None:
    if example is None:
        raise InputError("--example names a file to read")
    try:
        with blaming(record):
            data = call(record.read, example, options=ReadOptions())
            _expect(isinstance(data, Flow | Series), f"it must return a Flow or a Series, not {type(data).__name__}")
            _expect(all(flow.valid.any() for flow in Series.of(data)), "a step has no valid sample")
    except InputError as error:
        raise PluginError(str(error)) from error


def writes(record: Writer) -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = write(trial_flows.single_step(), Path(folder) / f"plane{record.suffixes[0]}")
        _expect(path.is_file() and path.stat().st_size > 0, "it wrote nothing to the path that it was given")


def _expect(holds: bool, fault: str) -> None:
    if not holds:
        raise PluginError(fault)
