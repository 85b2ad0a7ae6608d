"""The faces of a zone's boundary conditions. VTK skips all but those of type FamilySpecified."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from hpst_desktop.plugin import Array, Cells, IndexLists, grid_cells
from hpst_io.cgns.tree import Node

_MIXED, _NGON = 20, 22
# By CGNS element type: its nodes, and for edges and faces, how many of those are corners.
_NODES = {2: 1, 3: 2, 4: 3, 5: 3, 6: 6, 7: 4, 8: 8, 9: 9, 10: 4, 11: 10, 12: 5, 13: 14, 14: 6, 15: 15, 16: 18,
          17: 8, 18: 20, 19: 27, 21: 13}  # fmt: skip
_CORNERS = {3: 2, 4: 2, 5: 3, 6: 3, 7: 4, 8: 4, 9: 4}


@dataclass(frozen=True, eq=False)
class Boundary:
    """`points` index the zone's points. `cells`, where the file lists faces, index `points`."""

    name: str
    points: Array
    cells: Cells | None
    impermeable: bool


def boundaries_of(zone: Node, families: Mapping[str, Node]) -> Iterator[Boundary]:
    structured = any(node.words() == ["Structured"] for node in zone.labelled("ZoneType_t"))
    sizes = zone.data()
    sections: dict[str, tuple[Array, Array, Array]] = {}
    for condition in (node for group in zone.labelled("ZoneBC_t") for node in group.labelled("BC_t")):
        family, place = condition.labelled("FamilyName_t"), condition.labelled("GridLocation_t")
        name = " ".join(family[0].words()) if family else condition.name
        kinds = [condition, *(families[name].labelled("FamilyBC_t") if name in families else ())]
        listed = condition.named("PointRange", "PointList", "ElementRange", "ElementList")
        if listed is None:
            continue
        on_faces = listed.name.startswith("Element") or any(node.words() != ["Vertex"] for node in place)
        indices, is_range = listed.data().astype(np.int64), listed.name.endswith("Range")
        if structured:
            shape = sizes[: len(sizes) // 3]
            points = _block(indices, shape, on_faces) if is_range else _flat(indices, shape)
            cells = grid_cells(points) if is_range and points.size > 1 else None
        else:
            points = (np.arange(indices[0], indices[1] + 1) if is_range else indices) - 1
            cells = _faces(zone, points + 1, sections) if on_faces else None
            if on_faces and cells is None:
                continue
        if cells is not None:
            points, renumbered = np.unique(cells.corners.indices, return_inverse=True)
            cells = Cells(cells.types, IndexLists(cells.corners.offsets, renumbered))
        yield Boundary(name, points.ravel(), cells, any(map(_is_closed, kinds)))


def _is_closed(condition: Node) -> bool:
    return "".join(condition.words()).startswith(("BCWall", "BCSymmetry"))


def _flat(indices: Array, shape: Array) -> Array:
    return np.asarray(np.ravel_multi_index(tuple(indices.reshape(-1, len(shape)).T - 1), shape, order="F"))


def _block(bounds: Array, shape: Array, on_faces: bool) -> Array:
    """The point index at each node of a structured range. A range of faces has one more node each way."""
    low, high = np.sort(bounds.reshape(2, -1), axis=0) - 1
    if on_faces:
        across = np.flatnonzero((low == high) & ((low == 0) | (low == shape - 1)))
        high = np.minimum(high + (np.arange(len(shape)) != across[np.argmax(shape[across])]), shape - 1)
    nodes = np.meshgrid(*map(np.arange, low, high + 1), indexing="ij")
    return np.ravel_multi_index(tuple(nodes), shape, order="F")


def _faces(zone: Node, elements: Array, sections: dict[str, tuple[Array, Array, Array]]) -> Cells | None:
    sizes, corners = [np.zeros(1, int)], []
    for section in zone.labelled("Elements_t"):
        first, last = _child(section, "ElementRange")
        rows = elements[(elements >= first) & (elements <= last)] - first
        if len(rows):
            if section.name not in sections:
                sections[section.name] = _section(section, last - first + 1)
            connectivity, starts, counts = sections[section.name]
            rows = rows[counts[rows] > 0]
            within = np.arange(counts[rows].sum()) - np.repeat(counts[rows].cumsum() - counts[rows], counts[rows])
            corners.append(connectivity[np.repeat(starts[rows], counts[rows]) + within] - 1)
            sizes.append(counts[rows])
    size = np.concatenate(sizes)
    if len(size) == 1:
        return None
    return Cells.of_faces(IndexLists(size.cumsum(), np.concatenate(corners).astype(np.int64)))


def _section(section: Node, count: int) -> tuple[Array, Array, Array]:
    """The connectivity, where each element's nodes start in it, and its corners (0 if it is no face)."""
    kind, connectivity = int(section.data()[0]), _child(section, "ElementConnectivity")
    if kind not in (_MIXED, _NGON):
        return (connectivity, np.arange(count) * (len(connectivity) // count), np.full(count, _CORNERS.get(kind, 0)))
    if offsets := section.named("ElementStartOffset"):
        starts = offsets.data()
        if kind == _NGON:
            return connectivity, starts[:-1], np.diff(starts)
    else:  # before CGNS 4, each element only begins with its type or its size
        entries, walked = connectivity.tolist(), [0]
        for _ in range(count):
            walked.append(walked[-1] + 1 + (entries[walked[-1]] if kind == _NGON else _NODES[entries[walked[-1]]]))
        starts = np.array(walked)
    leading = connectivity[starts[:-1]]
    corners = np.select([leading == known for known in _CORNERS], list(_CORNERS.values()))
    return connectivity, starts[:-1] + 1, leading if kind == _NGON else corners


def _child(node: Node, name: str) -> Array:
    child = node.named(name)
    if child is None:
        raise ValueError(f"{node.name} has no {name}")
    return child.data()
