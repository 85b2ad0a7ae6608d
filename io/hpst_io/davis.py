"""DaVis vector files (.vc7), through LaVision's own lvpyio."""

from pathlib import Path
from typing import Any

import numpy as np

from hpst_desktop.plugin import Flow, InputError, Mesh, ReadOptions, Series, Units, interpret, standard_unit


def read(path: Path, options: ReadOptions) -> Series:
    try:
        import lvpyio
    except ImportError:
        raise InputError("reading .vc7 needs LaVision's library: pip install lvpyio") from None
    try:
        frames = lvpyio.read_buffer(str(path))
    except RuntimeError as error:
        raise InputError(f"the file is truncated or damaged: {error}") from error
    return Series.numbered(len(frames), lambda step: _flow(frames[step], options))


def _flow(frame: Any, options: ReadOptions) -> Flow:
    scales, grid = frame.scales, frame.grid
    vectors = np.ma.stack([frame.as_masked_array(plane) for plane in range(len(frame))]).data
    plane, row, column = np.indices(vectors.shape).reshape(3, -1)
    # A vector belongs to the middle of its interrogation window.
    x = scales.x.offset + scales.x.slope * (column + 0.5) * grid.x
    y = scales.y.offset + scales.y.slope * (row + 0.5) * grid.y
    z = scales.z.offset + scales.z.slope * (plane + 0.5) * grid.z if len(frame) > 1 else np.zeros_like(x)
    components = {name: vectors[name].ravel() for name in vectors.dtype.names or ()}
    units = Units(standard_unit(scales.x.unit), standard_unit(scales.i.unit))
    flow = interpret(Mesh(np.column_stack([x, y, z])), options, points=components, units=units)
    flow = flow.masked(np.ravel(frame.masks) == 0, "masked in DaVis", solid=True)
    return flow.masked(np.ravel(frame.enabled) == 0, "disabled in DaVis")
