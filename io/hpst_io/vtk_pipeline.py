"""Drive a VTK reader so that what it would only log becomes an error."""

import re
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from vtkmodules.vtkCommonCore import vtkLogger, vtkOutputWindow, vtkStringOutputWindow
from vtkmodules.vtkCommonExecutionModel import vtkStreamingDemandDrivenPipeline

from hpst_desktop.plugin import Flow, InputError, Series

_MESSAGE = re.compile(r"^(ERROR|Generic Warning|Warning): In [^\n]*\n(?:\w+ \((?:0x)?\w+\): )?(.*)", re.MULTILINE)
_output_window = threading.RLock()  # VTK has one for the whole process


@contextmanager
def checked(*, warnings_too: bool = False) -> Iterator[None]:
    """Raise the first error that VTK reports. Without this, a broken file loads as empty or partial."""
    with _output_window:
        log, previous = vtkStringOutputWindow(), vtkOutputWindow.GetInstance()
        vtkOutputWindow.SetInstance(log)
        vtkLogger.SetStderrVerbosity(vtkLogger.VERBOSITY_OFF)
        try:
            yield
        finally:
            vtkOutputWindow.SetInstance(previous)
    text = log.GetOutput()
    for kind, message in _MESSAGE.findall(text.decode(errors="replace") if isinstance(text, bytes) else text or ""):
        if warnings_too or kind == "ERROR":
            printable = "".join(filter(str.isprintable, message))
            raise InputError(f"the file is truncated or damaged: {printable.strip()[:200]}")


def output_of(reader: Any, time: float | None = None, *, warnings_too: bool = False) -> Any:
    with checked(warnings_too=warnings_too):
        reader.Update() if time is None else reader.UpdateTimeStep(time)
    return reader.GetOutputDataObject(0)


def series_of(reader: Any, convert: Callable[[Any], Flow], *, warnings_too: bool = False) -> Series:
    """Each of the reader's time steps, converted as it is asked for."""
    with checked(warnings_too=warnings_too):
        reader.UpdateInformation()
    times = reader.GetOutputInformation(0).Get(vtkStreamingDemandDrivenPipeline.TIME_STEPS())
    if not times:
        return Series.of(convert(output_of(reader, warnings_too=warnings_too)))
    return Series(times, lambda step: convert(output_of(reader, times[step], warnings_too=warnings_too)))
