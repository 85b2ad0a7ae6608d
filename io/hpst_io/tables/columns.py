"""Give named columns their meaning. Every format that is a table at heart ends here."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

from hpst_desktop.plugin import Array, Cells, Flow, Mesh, ReadOptions, Series, Units, interpret, parse_label
from hpst_io.tables import piv
from hpst_io.tables.positions import find_positions, find_time

_OLD_SU2 = {"Conservative_1": "Density", "Conservative_2": "Momentum_x", "Conservative_3": "Momentum_y"}
_AT_TIME = re.compile(r"(.*?)\s*@\s*t\s*=\s*([-+.\deE]+)(?: ?s)?")  # COMSOL: `u (m/s) @ t=0.5`


def flow_from_columns(
    columns: Mapping[str, Array], options: ReadOptions, preamble: str = "", units: Units | None = None
) -> Flow | Series:
    """A flow, or a series where the table has a time column or a set of columns for each time."""
    by_time: dict[float, dict[str, Array]] = defaultdict(dict)
    for name, values in columns.items():
        if stamped := _AT_TIME.fullmatch(name):
            by_time[float(stamped[2])][stamped[1]] = values
    if by_time:
        shared, times = ({name: x for name, x in columns.items() if not _AT_TIME.fullmatch(name)}, sorted(by_time))
        return Series(times, lambda step: one_flow(shared | by_time[times[step]], options, preamble, units))
    flow = one_flow(columns, options, preamble, units)
    in_frames = flow.origin.arrays.get("time", "").lower().startswith("frame")
    return replace(Series.of(flow), timed=False) if in_frames else flow


def one_flow(
    columns: Mapping[str, Array],
    options: ReadOptions,
    preamble: str = "",
    units: Units | None = None,
    cells: Cells | None = None,
    cell_columns: Mapping[str, Array] | None = None,
) -> Flow:
    """`preamble` is the text above the numbers, which may name the exporter and the unit of length."""
    columns, units = _renamed(columns), units or Units()
    positions = find_positions(columns)
    time = find_time(columns, positions) if cells is None else None
    flags = piv.flag_columns(columns, preamble)
    used = {*positions.names, *flags, *(time[:1] if time else ())}
    stated = re.search(r"Length unit:[\s,]*(\S+)", preamble)
    length = positions.unit or (parse_label(f"x [{stated[1]}]").unit if stated else units.length)
    flow = interpret(
        Mesh(positions.points, cells),
        options,
        points={name: values for name, values in columns.items() if name not in used},
        cells=cell_columns,
        units=replace(units, length=length),
    )
    arrays = {"positions": ",".join(positions.names), **({"time": time[0]} if time else {}), **flow.origin.arrays}
    flow = replace(flow, sample_times=time[1] if time else None, origin=replace(flow.origin, arrays=arrays))
    if flow.location == "cells":
        return flow
    return piv.masked(flow, flags, columns, options, zero_filled=_fills_with_zeros(flow, preamble))


def _fills_with_zeros(flow: Flow, preamble: str) -> bool:
    """DaVis and OpenPIV do. DaVis 10 leaves no name in the file, but its columns and grid give it away."""
    if re.search("(?i)davis|openpiv", preamble):
        return True
    davis_names = flow.origin.arrays.get("velocity", "").lower().startswith(("velocity u", "displacement u"))
    return davis_names and flow.units.length in ("mm", "px") and flow.mesh.lattice is not None


def _renamed(columns: Mapping[str, Array]) -> Mapping[str, Array]:
    if not _OLD_SU2.keys() <= columns.keys() or "Density" in columns:
        return columns
    names = _OLD_SU2 | ({"Conservative_4": "Momentum_z"} if "z" in columns else {})
    return {names.get(name, name): values for name, values in columns.items()}
