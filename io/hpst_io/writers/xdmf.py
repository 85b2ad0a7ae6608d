"""XDMF 3, with the arrays in an HDF5 file beside it. Steps on one mesh share its arrays."""

from itertools import count
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

import h5py
import numpy as np

from hpst_desktop.plugin import LENGTH_SCALE, Array, Cells, Flow, InputError, Series, three_wide

_CACHE_BYTES = 1 << 17
# By VTK cell type: XDMF's name and number, and the order of the corners where it differs.
_TOPOLOGY: dict[int, tuple[str, int, list[int] | None]] = {
    1: ("Polyvertex", 1, None),
    3: ("Polyline", 2, None),
    5: ("Triangle", 4, None),
    7: ("Polygon", 3, None),
    8: ("Quadrilateral", 5, [0, 1, 3, 2]),
    9: ("Quadrilateral", 5, None),
    10: ("Tetrahedron", 6, None),
    11: ("Hexahedron", 9, [0, 1, 3, 2, 4, 5, 7, 6]),
    12: ("Hexahedron", 9, None),
    13: ("Wedge", 8, None),
    14: ("Pyramid", 7, None),
    22: ("Triangle_6", 36, None),
    23: ("Quadrilateral_8", 37, None),
    24: ("Tetrahedron_10", 38, None),
    25: ("Hexahedron_20", 48, None),
}


def write(series: Series, path: Path) -> None:
    root = Element("Xdmf", Version="3.0")
    parent = SubElement(root, "Domain")
    if len(series) > 1:
        parent = SubElement(parent, "Grid", Name="steps", GridType="Collection", CollectionType="Temporal")
    with h5py.File(path.with_name(f"{path.name}.h5"), "w") as file:
        store = _Store(file)
        for step, flow in enumerate(series):
            grid = SubElement(parent, "Grid", Name=f"step_{step}", GridType="Uniform")
            if len(series) > 1:
                SubElement(grid, "Time", Value=repr(series.times[step]))
            _add_flow(grid, flow, store)
    ElementTree.indent(root)
    ElementTree.ElementTree(root).write(path, "utf-8", xml_declaration=True)


class _Store:
    """Writes each array once for as long as it does not change."""

    def __init__(self, file: h5py.File) -> None:
        self._file, self._numbers = file, count()
        cache = file.id.get_mdc_config()  # which would otherwise grow with every step
        cache.set_initial_size, cache.initial_size, cache.min_size, cache.max_size = True, *[_CACHE_BYTES] * 3
        file.id.set_mdc_config(cache)
        self._latest: dict[str, tuple[Array, str]] = {}

    def add(self, parent: Element, role: str, values: Array) -> None:
        values = values.astype(np.int32) if values.dtype.itemsize < 4 else values
        if role not in self._latest or not np.array_equal(self._latest[role][0], values):
            self._latest[role] = values, self._file.create_dataset(f"array_{next(self._numbers)}", data=values).name
        SubElement(
            parent,
            "DataItem",
            Format="HDF",
            Dimensions=" ".join(map(str, values.shape)),
            DataType={"f": "Float", "u": "UInt"}.get(values.dtype.kind, "Int"),
            Precision=str(values.dtype.itemsize),
        ).text = f"./{Path(self._file.filename).name}:{self._latest[role][1]}"  # VTK trims a first letter such as ö


def _add_flow(grid: Element, flow: Flow, store: _Store) -> None:
    mesh = flow.mesh.connected
    store.add(SubElement(grid, "Geometry", GeometryType="XYZ"), "/points", mesh.points)
    cells = mesh.cells or Cells.of_one_type(1, np.arange(len(flow))[:, None])
    kind, connectivity = _topology(cells)
    topology = SubElement(grid, "Topology", TopologyType=kind, NumberOfElements=str(len(cells)))
    if connectivity.ndim == 2:
        topology.set("NodesPerElement", str(connectivity.shape[1]))
    store.add(topology, "/cells", connectivity)

    named = flow.stored_fields | ({} if flow.velocity is None else {"velocity": three_wide(flow.velocity)})
    if flow.units.length_scale != 1:
        named[LENGTH_SCALE] = np.full(len(flow), flow.units.length_scale)
    centres = ("Node", "Cell") if flow.location == "points" else ("Cell", "Node")
    for centre, fields in zip(centres, (named, flow.off_sample_fields), strict=True):
        for name, values in fields.items():
            shape = {(): "Scalar", (3,): "Vector", (9,): "Tensor"}.get(values.shape[1:], "Matrix")
            store.add(
                SubElement(grid, "Attribute", Name=name, AttributeType=shape, Center=centre), centre + name, values
            )


def _topology(cells: Cells) -> tuple[str, Array]:
    kinds, offsets, corners = (
        np.unique(cells.types).tolist(),
        cells.corners.offsets,
        cells.corners.indices.astype(np.int64),
    )
    if unknown := set(kinds) - _TOPOLOGY.keys():
        raise InputError(f"XDMF has no cells of VTK type {min(unknown)}, such as polyhedra; write .vtu or .pvd")
    numbers = np.zeros(len(cells), np.int64)
    for kind in kinds:
        _, numbers[cells.types == kind], order = _TOPOLOGY[kind]
        if order:
            places: Array = offsets[:-1][cells.types == kind, None] + np.arange(len(order), dtype=int)
            corners[places] = corners[places[:, order]]
    if len(kinds) == 1 and np.ptp(cells.corners.sizes) == 0:
        return _TOPOLOGY[kinds[0]][0], corners.reshape(len(cells), -1)
    # In a mixed list each cell begins with its type, and with its size too if the type does not fix that.
    sized = numbers <= 3
    places = np.concatenate([offsets[:-1], offsets[:-1][sized]])
    return "Mixed", np.insert(corners, places, np.concatenate([numbers, cells.corners.sizes[sized]]))
