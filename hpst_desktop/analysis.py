"""Run analyses and tools."""

import os
from dataclasses import replace
from typing import Any

import numpy as np

from hpst_desktop.errors import InputError, PluginError
from hpst_desktop.host import blaming, call, host
from hpst_desktop.options import build, describe
from hpst_desktop.plugin.records import Analysis, Tool
from hpst_desktop.plugin.result import Result
from hpst_desktop.progress import Progress
from hpst_desktop.reading import Source, read_series

DEFAULT_ANALYSIS = "physics"


def analyze(
    source: Source, using: str = DEFAULT_ANALYSIS, *, step: int = -1, progress: Progress | None = None, **options: Any
) -> Result:
    """Run an analysis on a flow, or on one step of a source. `result.flow` is that step with the new fields."""
    analysis = host().find(Analysis, using)
    settings = _settings(analysis.options, options)
    series = read_series(source)
    flow = series[step]
    offered = {"series": series, "step": step % len(series), "options": settings, "progress": progress or Progress()}
    result = _run(analysis, flow, **offered)
    try:
        extended = flow.with_fields({name: np.asarray(values) for name, values in result.fields.items()}, result.units)
    except InputError as error:
        raise PluginError(f"the analysis '{using}' returned a wrong field: {error}") from error
    return replace(result, flow=extended)


def run_tool(name: str, **options: Any) -> Result:
    tool = host().find(Tool, name)
    return _run(tool, options=build(tool.options, options), progress=Progress())


def prove(claim: str | None = None, **options: Any) -> Result:
    """Check a claim such as `T(A @ B) = T(B) @ T(A)`, or with none, the built-in theorems."""
    return run_tool("prove", claim=claim, **options)


def _settings(declaration: type, options: dict[str, Any]) -> Any:
    """An option that names a file also takes what was already read from one, such as a Flow or a Surrogate."""
    files = [name for name, declared in describe(declaration).items() if declared.names == "file"]
    loaded = {name: options[name] for name in files if not isinstance(options.get(name), str | os.PathLike | None)}
    settings: Any = build(declaration, {name: value for name, value in options.items() if name not in loaded})
    return replace(settings, **loaded)


def _run(record: Analysis | Tool, *arguments: Any, **offered: Any) -> Result:
    with blaming(record):
        result = call(record.run, *arguments, **offered)
        if not isinstance(result, Result):
            raise TypeError(f"it must return a Result, not {type(result).__name__}")
    return result
