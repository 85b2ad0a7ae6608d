"""Tecplot ASCII, which DaVis, TSI Insight, PIVview and Dantec write too. VTK's reader scrambles block data."""

import math
import re
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from hpst_desktop.plugin import Array, Cells, Flow, InputError, ReadOptions, Series, encoding_of, grid_cells, joined
from hpst_io.tables.columns import one_flow
from hpst_io.tables.reader import given_names, named_columns
from hpst_io.tables.text import HEAD_BYTES
from hpst_io.tecplot_records import Record, numbers_in, records_in, variable_set, variables_in

# By element type: VTK's cell type, its corners and its dimension.
_ELEMENTS = {
    "lineseg": (3, 2, 1),
    "triangle": (5, 3, 2),
    "quadrilateral": (9, 4, 2),
    "tetrahedron": (10, 4, 3),
    "brick": (12, 8, 3),
}


@dataclass(frozen=True, eq=False)
class _Zone:
    title: str
    time: float | None
    dimension: int
    variables: list[Array]
    centred: set[int]
    cells: Cells | None


def read(path: Path, options: ReadOptions) -> Series:
    with path.open("rb") as file:
        start = file.read(HEAD_BYTES)
    if start.startswith(b"#!TDV"):
        raise InputError("this is binary Tecplot; export it as ASCII")
    text = path.read_text(encoding_of(start), errors="replace").lstrip("\ufeff")
    preamble, records = records_in(text)
    names = variables_in(preamble)
    names = given_names(options, len(names)) if options.columns else names
    zones: list[_Zone] = []
    for record in records:
        zones.append(_zone(record, len(names), zones))
    if not zones:
        raise InputError("there are no rows of numbers")

    flow_of = partial(_flow, names=names, options=options, preamble=preamble + records[0].header)
    steps: dict[float | None, list[_Zone]] = defaultdict(list)
    for zone in zones:
        steps[zone.time].append(zone)
    if times := sorted(time for time in steps if time is not None):
        return Series(times, lambda step: flow_of(steps[times[step]] + steps[None]))
    first = flow_of(zones[:1])
    if len(zones) > 1 and np.array_equal(first.mesh.points, flow_of(zones[-1:]).mesh.points):
        return Series.numbered(len(zones), lambda step: flow_of([zones[step]]))  # frames on one grid
    return Series.of(first if len(zones) == 1 else flow_of(zones))


def _flow(zones: list[_Zone], names: list[str], options: ReadOptions, preamble: str) -> Flow:
    def convert(zone: _Zone) -> Flow:
        at_points, at_cells = (
            named_columns([names[i] for i in chosen], [zone.variables[i] for i in chosen])
            for centred in (False, True)
            for chosen in [[i for i, name in enumerate(names) if name != "_" and (i in zone.centred) == centred]]
        )
        return one_flow(at_points, options, preamble, cells=zone.cells, cell_columns=at_cells)

    top = max(zone.dimension for zone in zones)
    patches: dict[str, list[Flow]] = defaultdict(list)
    for zone in zones:
        if zone.dimension < top:
            patches[zone.title].append(convert(zone))
    flow = joined([convert(zone) for zone in zones if zone.dimension == top])
    return replace(flow, patches={title: joined(parts) for title, parts in patches.items()})


def _zone(record: Record, width: int, earlier: list[_Zone]) -> _Zone:
    title, setting = record.settings.get("t", f"zone {len(earlier) + 1}"), record.setting
    element = (setting("et") or setting("zonetype") or "ordered").removeprefix("fe")
    if element != "ordered" and element not in _ELEMENTS:
        raise InputError(f"zone '{title}': {element} zones cannot be read; export as CGNS or VTK")
    centred = set().union(*map(variable_set, re.findall(r"\[([^\]]*)\]\s*=\s*cellcent", setting("varlocation"))))
    given = _shared(record, earlier)
    passive = variable_set(setting("passivevarlist").strip("[]"))
    stored = [index for index in range(width) if index not in given and index not in passive]
    shape = [int(setting(axis) or 1) for axis in "ijk"]
    shares_cells = setting("connectivitysharezone") or "feconnect" in setting("d")

    if element == "ordered":
        nodes, count, links = math.prod(shape), math.prod(max(size - 1, 1) for size in shape), 0
    else:
        nodes, count = (
            int(setting("n") or setting("nodes") or shape[0]),
            int(setting("e") or setting("elements") or shape[1]),
        )
        links = 0 if shares_cells else count * _ELEMENTS[element][1]
    counted = element != "ordered" or any(map(setting, "ijk"))
    values = numbers_in(record, sum(count if i in centred else nodes for i in stored) + links if counted else None)
    nodes = nodes if counted else len(values) // max(len(stored), 1)
    sizes = [count if index in centred else nodes for index in stored]
    if len(values) != sum(sizes) + links or not nodes:
        cause = "truncated" if len(values) < sum(sizes) + links or not counted else "damaged"
        raise InputError(
            f"the file is {cause}: zone '{title}' needs {sum(sizes) + links:,} numbers and has {len(values):,}"
        )

    packing = setting("datapacking") or setting("f") or ("block" if centred or _wraps(record, len(stored)) else "point")
    data = values[: sum(sizes)]
    columns = np.split(data, np.cumsum(sizes)[:-1]) if packing.endswith("block") else data.reshape(nodes, -1).T
    given |= dict(zip(stored, columns, strict=False)) | {i: np.zeros(count if i in centred else nodes) for i in passive}
    if element == "ordered":
        dimension = sum(size > 1 for size in shape)
        cells = grid_cells(np.arange(nodes).reshape(shape, order="F")) if dimension > 1 or centred else None
    else:
        kind, corners, dimension = _ELEMENTS[element]
        cells = Cells.of_one_type(kind, values[sum(sizes) :].reshape(-1, corners) - 1)
        cells = earlier[int(setting("connectivitysharezone") or 0) - 1].cells if shares_cells else cells
    time = float(setting("solutiontime")) if setting("solutiontime") else None
    return _Zone(title, time, dimension, [given[index] for index in range(width)], centred, cells)


def _wraps(record: Record, width: int) -> bool:
    """Where the packing is not stated, programs mean either. Rows of one value for each variable are points."""
    lines = [line for line in record.body[:5000].splitlines()[:-1] if line.strip()][:3]
    return any(width not in (len(line.split()), len(re.findall(r"[^\s,;]+", line))) for line in lines)


def _shared(record: Record, earlier: list[_Zone]) -> dict[int, Array]:
    """Variables that this zone takes from an earlier one; from the last, if it names none."""
    lists = re.findall(r"\[([^\]]*)\](?:\s*=\s*(\d+))?", record.setting("varsharelist"))
    lists += [(",".join(re.findall(r"\d+", record.setting("d"))), "")]
    return {i: earlier[int(zone or 0) - 1].variables[i] for listed, zone in lists for i in variable_set(listed)}
