"""MATLAB files of every version, among them PIVlab's exports and sessions."""

import re
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from scipy.io import loadmat

from hpst_desktop.plugin import Array, Flow, ReadOptions, Series, Units, standard_unit
from hpst_io.hdf5 import open_hdf5
from hpst_io.named_arrays import series_from_arrays

# The rows of `resultslist` in a PIVlab session.
_SESSION_ROWS = {0: "x", 1: "y", 2: "u", 3: "v", 4: "typevector", 8: "typevector_filtered"}


def read(path: Path, options: ReadOptions) -> Flow | Series:
    if h5py.is_hdf5(path):
        with open_hdf5(path) as file:
            stored = {name: _from_hdf5(file[name], file) for name in file if not name.startswith("#")}
    else:
        stored = {name: _from_version_5(value) for name, value in loadmat(path).items() if not name.startswith("__")}
    for structure in [value for value in stored.values() if isinstance(value, dict)]:
        stored = structure | stored
    variables = {name: value for name, value in stored.items() if isinstance(value, np.ndarray)}
    units = _stated_units(stored.get("units"))
    if (session := variables.get("resultslist")) is not None:
        analysed = [bool(np.size(x)) for x in session[0]]
        variables = {name: session[row, analysed] for row, name in _SESSION_ROWS.items() if row < len(session)}
        units = Units("px", "px/frame")

    cells = {name: values.ravel() for name, values in variables.items() if values.dtype == object}
    count = next((len(frames) for name, frames in cells.items() if re.fullmatch(r"(?i)u(_\w+)?|[uv]x", name)), 0)
    if not count:
        return series_from_arrays(variables, options, units)

    def load(step: int) -> Flow:
        frame = {name: np.asarray(frames[step]) for name, frames in cells.items() if len(frames) == count}
        fixed = {name: values for name, values in variables.items() if name.lower() in ("x", "y", "z")}
        return Series.of(series_from_arrays(fixed | frame, options, units))[0]

    return Series.numbered(count, load)


def _from_version_5(value: Any) -> Any:
    if not isinstance(value, np.ndarray):
        return None
    if value.dtype.names:
        return {name: _from_version_5(value.flat[0][name]) for name in value.dtype.names} if value.size == 1 else None
    return "".join(value.ravel()) if value.dtype.kind == "U" else value


def _from_hdf5(node: Any, file: h5py.File) -> Any:
    """Version 7.3 stores arrays transposed, text as integers, and cell arrays as references."""
    if isinstance(node, h5py.Group):
        return {name: _from_hdf5(node[name], file) for name in node}
    if node.attrs.get("MATLAB_empty"):
        return np.empty(0)
    values: Array = np.asarray(node[()]).T
    if node.attrs.get("MATLAB_class") == b"char":
        return "".join(map(chr, values.ravel()))
    if values.dtype == object:
        for index in np.ndindex(values.shape):
            values[index] = _from_hdf5(file[values[index]], file)
    return values


def _stated_units(text: Any) -> Units:
    """PIVlab writes `[m] respectively [m/s]`."""
    stated = re.findall(r"\[([^\]]*)\]", text) if isinstance(text, str) else []
    return Units(standard_unit(stated[0]), standard_unit(stated[1])) if len(stated) == 2 else Units()
