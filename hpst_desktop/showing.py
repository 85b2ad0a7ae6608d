"""Pictures and the window, each in a process of its own, away from torch."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from hpst_desktop.analysis import analyze
from hpst_desktop.data.flow import Flow
from hpst_desktop.errors import HpstError, InputError
from hpst_desktop.plugin.result import Result
from hpst_desktop.reading import Source, read
from hpst_desktop.scenes.colours import Colouring, colouring
from hpst_desktop.staging import staged
from hpst_desktop.worker import Crashed, Worker


def render(source: Source | Result, path: str | os.PathLike[str], field: str = "speed", *, width: int = 1400) -> Path:
    """Save a PNG of a field: one of the flow's own, or of the default analysis. No display is needed."""
    target = Path(path).expanduser()
    if target.suffix.lower() != ".png":
        raise InputError(f"{target}: pictures are written as .png")
    if not 100 <= width <= 8192:
        raise InputError(f"the width must be from 100 to 8192 pixels, not {width}")
    result = source if isinstance(source, Result) else Result(flow=read(source))
    if result.flow and field not in result.flow.field_names and result.flow.velocity is not None:
        result = analyze(result.flow)
    if result.flow is None:
        raise InputError("this result has no flow to draw")
    picture = pictures(result.flow, {field: colouring_of(result, field)}, width)[field]
    with staged(target, result.flow.origin.files) as temporary:
        temporary.write_bytes(picture)
    return target


def view(source: Source | Result | None = None, **options: Any) -> None:
    """Open the window, and return when it is closed. The options are those of `read`."""
    with Worker() as worker:
        worker.call("hpst_desktop.qt.launch:launch", source.flow if isinstance(source, Result) else source, options)


def colouring_of(result: Result, field: str) -> Colouring:
    assert result.flow
    flow = result.flow
    own = {
        "pressure": flow.units.pressure,
        **dict.fromkeys(("speed", "velocity", "error", "uncertainty"), flow.units.velocity),
    }
    return colouring(field, flow.require(field), flow.valid, result.units.get(field) or own.get(field))


def pictures(flow: Flow, colourings: Mapping[str, Colouring], width: int) -> dict[str, bytes]:
    try:
        with Worker(quiet=True) as worker:
            return worker.call("hpst_desktop.scenes.pictures:draw", flow, colourings, width)
    except Crashed as error:
        raise HpstError("drawing needs OpenGL; on Debian or Ubuntu: apt install libegl1 libgl1-mesa-dri") from error
