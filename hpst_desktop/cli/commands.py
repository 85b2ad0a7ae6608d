"""What each command does. Each returns the result to print, if any."""

import sys
from argparse import Namespace
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import hpst_desktop as hpst
from hpst_desktop import Flow, InputError, Result, Series
from hpst_desktop.analysis import run_tool
from hpst_desktop.cli import designs
from hpst_desktop.cli.flags import given
from hpst_desktop.cli.printing import progress_bar
from hpst_desktop.data.read_options import ReadOptions
from hpst_desktop.host import host
from hpst_desktop.learning.splits import SplitOptions
from hpst_desktop.options import build, grid_shape
from hpst_desktop.plugin.records import Analysis, Model, Tool
from hpst_desktop.qt.display import has_display
from hpst_desktop.scenes.look import Look
from hpst_desktop.sources import frames_of, is_sample
from hpst_desktop.staging import check_target
from hpst_desktop.writing import writer_for

Action = Callable[[Namespace], Result | None]


def view(arguments: Namespace) -> None:
    from hpst_desktop.qt.launch import launch

    source, options = arguments.source, given(arguments, ReadOptions)
    settings = build(ReadOptions, options)
    if source and not Path(source).expanduser().exists() and not is_sample(source):
        host().sync(host().discover())
        if not is_sample(source):
            frames_of(source)  # so that a mistyped name is one line, and not a window
    launch(source, {name: getattr(settings, name) for name in options}, arguments.step)


def run(arguments: Namespace) -> Result:
    flow, options = _flow(arguments), _model_options(arguments)
    with progress_bar() as progress:
        return hpst.run(flow, arguments.output, arguments.model, progress=progress, **options)


def after_run(arguments: Namespace) -> None:
    if getattr(arguments, "view", False) and has_display():
        hpst.view(arguments.output / "prediction.vtu")


def info(arguments: Namespace) -> Result:
    facts = hpst.info(arguments.source, arguments.step, **given(arguments, ReadOptions))
    if arguments.json:
        return Result(facts)
    return Result(facts, notes=facts.pop("notes"), units={"speed": facts["speed"] and facts["units"].get("velocity")})


def analyze(arguments: Namespace) -> Result:
    options = given(arguments, host().find(Analysis, arguments.using).options)
    series = hpst.read_series(arguments.source, **given(arguments, ReadOptions))
    writer = writer_for(arguments.output) if arguments.output else None
    if arguments.every_step:
        if not (writer and writer.series) or arguments.step is not None:
            raise InputError("--every-step needs -o with a .pvd or .xdmf file, and no --step")
        steps = Series(series.times, lambda step: _analysed(series, arguments.using, step, options), series.timed)
        return Result({"wrote": hpst.write(steps, arguments.output)})
    step = -1 if arguments.step is None else arguments.step
    with progress_bar() as progress:
        result = hpst.analyze(series, arguments.using, step=step, progress=progress, **options)
    numbers = {**result.numbers, **({"wrote": hpst.write(result, arguments.output)} if arguments.output else {})}
    unsaved = result.fields and not (numbers or result.tables or arguments.json)
    hint = [f"This gives the fields {', '.join(result.fields)}; -o FILE writes them."] if unsaved else []
    return replace(
        result, numbers=numbers, notes=[*hpst.read(result.flow or series).origin.notes, *result.notes, *hint]
    )


def render(arguments: Namespace) -> Result:
    data, look = _data(arguments), given(arguments, Look)
    with progress_bar() as progress:
        # Another plugin may have brought torch, which must not share a process with OpenGL.
        settings = {"width": arguments.width, "here": "torch" not in sys.modules, "progress": progress}
        return Result({"wrote": hpst.render(data, arguments.output, **settings, **look)})


def fit(arguments: Namespace) -> Result:
    if arguments.cases:
        return designs.fit(arguments)
    data, options = _data(arguments), _model_options(arguments)
    origin, units = (last := hpst.read(data)).origin, {"noise": last.units.velocity}
    check_target(arguments.output, origin.files)
    with progress_bar() as progress:
        model = hpst.fit(data, arguments.model, progress=progress, **options)
    facts = {"model": model.model, **model.provenance, "time_dependent": model.space.timed}
    facts.pop("note", None)
    return Result({**facts, "wrote": model.save(arguments.output)}, units=units, notes=[*origin.notes, *model.notes])


def predict(arguments: Namespace) -> Result:
    model, writer = hpst.load_model(arguments.file), writer_for(arguments.output)
    if isinstance(model, hpst.DesignSurrogate):
        return designs.predict(model, arguments)
    if arguments.settings:
        raise InputError(f"{arguments.file} was fitted to one flow, so it has no parameters to --set")
    if arguments.source is None and arguments.grid is None:
        raise InputError("say where to predict, with --at or --grid")
    at = _data(arguments) if arguments.grid is None else model.grid(grid_shape(arguments.grid))
    whole = writer.series and arguments.time is None
    predicted = model.predict_series(at) if whole else model.predict(at, time=arguments.time)
    return Result({"wrote": hpst.write(predicted, arguments.output)})


def compare(arguments: Namespace) -> Result:
    if arguments.cases:
        return designs.compare(arguments)
    data = _data(arguments)
    if arguments.output:
        check_target(arguments.output, hpst.read(data).origin.files)
    with progress_bar() as progress:
        scored = hpst.compare(data, arguments.models, progress=progress, **given(arguments, SplitOptions))
    saved = {"wrote": scored.surrogates[scored["best"]].save(arguments.output)} if arguments.output else {}
    return replace(scored, numbers={**scored.numbers, **saved})


def convert(arguments: Namespace) -> Result:
    series = Series.of(_data(arguments))
    one_of_many = len(series) > 1 and series.table is None and not writer_for(arguments.output).series
    notes = [f"This is the last of {len(series)} steps; .pvd and .xdmf hold them all."] if one_of_many else []
    return Result({"wrote": hpst.write(series[-1] if one_of_many else series, arguments.output)}, notes=notes)


def tool(record: Tool, arguments: Namespace) -> Result:
    return run_tool(record.name, **given(arguments, record.options))


def _analysed(series: Series, using: str, step: int, options: dict[str, Any]) -> Flow:
    flow = hpst.analyze(series, using, step=step, **options).flow
    assert flow is not None
    return flow


def _data(arguments: Namespace) -> Flow | Series:
    """The chosen step, or with none chosen, the whole series."""
    if arguments.source is None:
        raise InputError("name a SOURCE, or a table of cases with --cases")
    series = hpst.read_series(arguments.source, **given(arguments, ReadOptions))
    return series if arguments.step is None else series[arguments.step]


def _flow(arguments: Namespace) -> Flow:
    return hpst.read(_data(arguments))


def _model_options(arguments: Namespace) -> dict[str, str]:
    options = given(arguments, host().find(Model, arguments.model).options)
    return options | ({"preset": arguments.preset} if arguments.preset else {})
